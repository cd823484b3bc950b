//! One form of one function.

use super::{Effect, INTERNAL, LookUp, NUMBERS, Operation, Operator, Parameter, Recipe, Shape, Sweep, Tag, Variables};
use crate::data::{Column, Type, Value};
use crate::diagnostic::Result;

pub struct Signature {
    pub name: &'static str,
    /// Other names for the same function.
    pub aliases: Vec<&'static str>,
    /// Its name in lineage and jobs.
    pub spark_name: &'static str,
    /// As it is shown, such as `String.take(n: Int): String`.
    pub text: &'static str,
    pub is_method: bool,
    /// A method's first parameter is its receiver, `self`.
    pub parameters: Vec<Parameter>,
    pub result: Shape,
    /// The type of its result, where that takes more than the shapes can say.
    pub typing: Option<Typing>,
    pub body: Body,
    /// The same function on whole columns. It may give up.
    pub kernel: Option<Kernel>,
    pub tags: Vec<Tag>,
    /// For a list's function that was called on a map, a set or a string: text in the language that makes
    /// those of its `result` again, with `same(list)`.
    pub rebuilt: Option<&'static str>,
    /// The first that suits a call is used.
    pub(super) scala: Vec<ScalaForm>,
    pub section: &'static str,
    /// Empty for another form of the function before it, and for what only rddsh calls.
    pub about: &'static str,
    /// Statements, and the source form of what the last one gives.
    pub example: (&'static str, &'static str),
    /// A right use, for errors.
    pub usage: Option<&'static str>,
}

/// A call as Scala. In its text:
///
/// | | stands for |
/// |---|---|
/// | `$1`, `$*` | an argument, counted from 0, the receiver first; all of them |
/// | `#1` | the same as a 32-bit Int. A partitioner stays one |
/// | `@1`, `@*` | the same for a helper that shows it, with what its Scala type does not say |
/// | `~1`, `~*` | the same for one that must also tell an Int from a Long |
/// | `%T` | the type of a variable of the signature |
/// | `$sc` | the SparkContext |
/// | `{…}` | what is left out if its arguments were, or if Scala infers its types as they are |
/// | `Rddsh.name` | a helper, from `spark/scala/helpers/` |
pub(super) struct ScalaForm {
    pub suits: fn(&dyn Call) -> bool,
    pub text: &'static str,
}

/// What is known of a call before it runs.
pub trait Call {
    /// The type that an argument has been converted to. The receiver is the first.
    fn argument(&self, at: usize) -> &Type;

    /// Its type before that.
    fn given(&self, at: usize) -> &Type;

    /// Its value before that, if it is the same for every row.
    fn constant(&self, at: usize) -> Option<&Value>;

    fn result(&self) -> &Type;
}

impl dyn Call + '_ {
    pub fn is_given(&self, at: usize, value: impl Into<Value>) -> bool {
        self.constant(at) == Some(&value.into())
    }
}

pub type Kernel = fn(&[Column], usize) -> Option<Column>;

pub type Typing = fn(&dyn Call) -> Type;

/// Calls the lambda that was given to a function.
pub type Apply<'a> = &'a mut dyn FnMut(&mut [Value]) -> Result<Value>;

#[derive(Clone, Copy)]
pub enum Body {
    /// It gets its arguments, which it may move out, and its call, for the types.
    Plain(fn(&mut [Value], &dyn Call) -> std::result::Result<Value, String>),
    /// Its last parameter is a lambda.
    Higher(fn(&mut [Value], Apply) -> Result<Value>),
    Effect(fn(&[Value], &dyn Call) -> Effect),
    Operator(Operator),
    /// The checker expands a call into calls of other functions.
    Recipe(Recipe),
    /// The same, from this text in the language. It reads its parameters by name.
    Written(&'static str),
}

/// Whether Scala's `toString` writes a value of this type as rddsh does.
pub fn prints_as_in_scala(ty: &Type) -> bool {
    let is_simple = matches!(ty.plain(), Type::Bool | Type::Date) || ty.time_kind().is_some();
    match ty.plain() {
        Type::Option(held) => prints_as_in_scala(held),
        Type::Cell(_) | Type::Decimal(_) => false,
        _ => is_simple || ty.is_number() || ty.is_text(),
    }
}

impl Signature {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    pub fn has(&self, tag: Tag) -> bool {
        self.tags.contains(&tag)
    }

    pub fn operator(&self) -> Option<Operator> {
        if let Body::Operator(operator) = self.body { Some(operator) } else { None }
    }

    pub fn operation(&self) -> Option<Operation> {
        self.tags.iter().find_map(|tag| if let Tag::Computes(operation) = tag { Some(*operation) } else { None })
    }

    pub fn merge(&self) -> Option<super::Merge> {
        self.tags.iter().find_map(|tag| if let Tag::Merges(merge) = tag { Some(*merge) } else { None })
    }

    pub fn sweep(&self) -> Option<Sweep> {
        self.tags.iter().find_map(|tag| if let Tag::Sweep(sweep) = tag { Some(*sweep) } else { None })
    }

    pub fn look_up(&self) -> Option<LookUp> {
        self.tags.iter().find_map(|tag| if let Tag::LooksUp(look_up) = tag { Some(*look_up) } else { None })
    }

    /// Nothing if the checker expands it, or if its Scala depends on more than its arguments.
    pub fn scala_form(&self, call: &dyn Call) -> Option<&'static str> {
        self.scala.iter().find(|form| (form.suits)(call)).map(|form| form.text)
    }

    #[cfg(test)]
    pub fn has_scala_form(&self) -> bool {
        !self.scala.is_empty()
    }

    /// Whether a value of type `ty` has this method.
    pub fn takes_receiver(&self, ty: &Type) -> bool {
        self.is_method && Variables::default().bind_receiver(&self.parameters[0].shape, ty)
    }

    /// Whether it is a method of cells or Options themselves, and not of what they hold.
    pub fn is_of_optionals(&self) -> bool {
        self.is_method && matches!(self.parameters[0].shape, Shape::Cell(_) | Shape::Option(_))
    }

    /// Whether it can be called as `name(…)`.
    pub fn is_function(&self) -> bool {
        !self.is_method || self.section == NUMBERS
    }

    /// Whether users call it by a word, not by a symbol or by syntax.
    pub fn is_word(&self) -> bool {
        self.section != INTERNAL && self.name.starts_with(char::is_alphabetic)
    }
}
