//! Writing the table: `add` starts a signature, and the other methods say more of it.

use super::signature::{Kernel, ScalaForm, Typing};
use super::{
    Action, Apply, Body, Call, Effect, Fact, Narrow, Operator, Recipe, Signature, Source, Storage, Tag, Wide, shape,
};
use crate::data::{Column, Value};
use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Table {
    pub signatures: Vec<Signature>,
    pub section: &'static str,
}

impl Table {
    pub fn add(&mut self, text: &'static str, Code { body, kernel }: Code) -> &mut Signature {
        let shape::Parsed { mut names, is_method, parameters, result } = shape::parse(text);
        let name = names.remove(0);
        self.signatures.push_mut(Signature {
            name,
            aliases: names,
            spark_name: name,
            text,
            is_method,
            parameters,
            result,
            typing: None,
            body,
            kernel,
            tags: Vec::new(),
            rebuilt: None,
            scala: Vec::new(),
            section: self.section,
            about: "",
            example: ("", ""),
            usage: None,
        })
    }
}

impl Signature {
    pub(super) fn doc(&mut self, about: &'static str, example: &'static str, gives: &'static str) -> &mut Self {
        (self.about, self.example) = (about, (example, gives));
        self
    }

    pub(super) fn usage(&mut self, usage: &'static str) -> &mut Self {
        self.usage = Some(usage);
        self
    }

    pub(super) fn scala(&mut self, text: &'static str) -> &mut Self {
        self.scala.push(ScalaForm { suits: |_| true, text });
        self
    }

    /// A form that is plainer, or that keeps a meaning which depends on the types. It goes before the usual one.
    pub(super) fn scala_if(&mut self, suits: fn(&dyn Call) -> bool, text: &'static str) -> &mut Self {
        self.scala.insert(self.scala.len() - 1, ScalaForm { suits, text });
        self
    }

    pub(super) fn typed(&mut self, typing: Typing) -> &mut Self {
        self.typing = Some(typing);
        self
    }

    pub(super) fn rebuilt(&mut self, text: &'static str) -> &mut Self {
        self.rebuilt = Some(text);
        self
    }

    pub(super) fn known_as(&mut self, spark_name: &'static str) -> &mut Self {
        self.spark_name = spark_name;
        self
    }

    pub(super) fn tag(&mut self, tag: Tag) -> &mut Self {
        self.tags([tag])
    }

    pub(super) fn tags(&mut self, tags: impl IntoIterator<Item = Tag>) -> &mut Self {
        self.tags.extend(tags);
        self
    }
}

/// A body, and its columnar form if it has one.
pub struct Code {
    body: Body,
    kernel: Option<Kernel>,
}

impl Code {
    fn of(body: Body) -> Code {
        Code { body, kernel: None }
    }

    pub fn with_kernel(self, kernel: Kernel) -> Code {
        Code { kernel: Some(kernel), ..self }
    }
}

pub fn plain(function: fn(&mut [Value], &dyn Call) -> Result<Value, String>) -> Code {
    Code::of(Body::Plain(function))
}

/// For a function that changes only the type of its first argument.
pub fn unchanged() -> Code {
    plain(|args, _| Ok(std::mem::take(&mut args[0]))).with_kernel(|args: &[Column], _| args.first().cloned())
}

pub fn higher(function: fn(&mut [Value], Apply) -> Result<Value, Diagnostic>) -> Code {
    Code::of(Body::Higher(function))
}

pub fn written(text: &'static str) -> Code {
    Code::of(Body::Written(text))
}

pub fn recipe(recipe: Recipe) -> Code {
    Code::of(Body::Recipe(recipe))
}

pub fn effect(function: fn(&[Value], &dyn Call) -> Effect) -> Code {
    Code::of(Body::Effect(function))
}

pub fn source(kind: Source) -> Code {
    Code::of(Body::Operator(Operator::Source(kind)))
}

pub fn narrow(kind: Narrow) -> Code {
    Code::of(Body::Operator(Operator::Narrow(kind)))
}

pub fn wide(kind: Wide) -> Code {
    Code::of(Body::Operator(Operator::Wide(kind)))
}

pub fn storage(kind: Storage) -> Code {
    Code::of(Body::Operator(Operator::Storage(kind)))
}

pub fn action(kind: Action) -> Code {
    Code::of(Body::Operator(Operator::Action(kind)))
}

pub fn fact(kind: Fact) -> Code {
    Code::of(Body::Operator(Operator::Fact(kind)))
}
