//! Calls of the table's functions. Most only fill in their form.

use super::code::{Code, Tightness, interpolated};
use super::convert::converted;
use super::expr::is_named;
use super::files::{file_call, filter};
use super::forms::{Filling, fill, tightness};
use super::kinds::{Need, with_kind};
use super::lookups::lookup;
use super::marks::{announced, marked, marked_receiver};
use super::shuffles::{shuffle, watched_for_nones};
use super::types::type_of;
use super::{Purpose, Writer};
use crate::data::{Type, Value};
use crate::eval::{Expr, Op};
use crate::library::{
    Action, Aggregate, Body, Fact, Narrow, Operator, Shape, Signature, Source, Sweep, Tag, Variables,
    prints_as_in_scala,
};
use crate::lineage::Site;

/// Whether its Scala is made here or in `files.rs`, and not from a form. `rdd(id)`, `sources` and recipes never get this far.
pub fn is_written_by_hand(signature: &Signature) -> bool {
    let is_operator = matches!(
        signature.operator(),
        Some(
            Operator::Source(
                Source::Csv | Source::Json | Source::Parquet | Source::Delta | Source::Rejects | Source::ById
            ) | Operator::Narrow(Narrow::Sources)
                | Operator::Action(Action::Save(_))
                | Operator::Fact(Fact::JobStats | Fact::LastJobStats)
        )
    );
    is_operator
        || matches!(signature.body, Body::Recipe(_) | Body::Written(_))
        || [Tag::Interpolates, Tag::DrawsAFraction, Tag::Prints, Tag::ParsesJson]
            .into_iter()
            .any(|tag| signature.has(tag))
}

fn has_operator(expr: &Expr) -> bool {
    expr.any(&|part| matches!(part.op, Op::Call(Signature { body: Body::Operator(_), .. })))
}

/// What `toString` is called on, if Scala would write that as rddsh does.
fn without_to_string(expr: &Expr) -> &Expr {
    if expr.calls(Tag::ToText) && prints_as_in_scala(&expr.args[0].ty) { &expr.args[0] } else { expr }
}

/// What each variable of the signature stands for in this call.
fn variables(signature: &Signature, call: &Expr) -> Variables {
    let mut variables = Variables::default();
    variables.bind(&signature.result, &call.ty);
    for (parameter, arg) in signature.parameters.iter().zip(&call.args) {
        match (&parameter.shape, &arg.op) {
            (Shape::Function(_, result), Op::Lambda(_)) => variables.bind(result, &arg.args[0].ty),
            (shape, _) => variables.bind(shape, &arg.ty),
        };
    }
    variables
}

/// A cell does not nest, so its `map` is a `flatMap` if the lambda may give None.
fn form_for_a_cell(signature: &Signature, call: &Expr) -> Option<&'static str> {
    let maps_a_cell = signature.sweep() == Some(Sweep::Map) && matches!(signature.result, Shape::Cell(_));
    (maps_a_cell && call.args[1].args[0].ty.is_optional()).then_some("$0.flatMap($1)")
}

/// Scala 2.12 cannot infer its types as an argument of an overloaded method.
fn form_for_an_empty_map(call: &Expr) -> Option<&'static str> {
    let is_one = call.calls(Tag::MakesOfArguments) && call.args.is_empty() && matches!(call.ty, Type::Map(..));
    is_one.then_some("Rddsh.OrderedMap.empty[%K, %V]")
}

/// At a prompt, a file may well be saved again between the making of its RDD and a job.
fn form_for_a_session(signature: &Signature, purpose: Purpose) -> Option<&'static str> {
    let reads_text = signature.operator() == Some(Operator::Source(Source::TextFile));
    (reads_text && purpose == Purpose::Run).then_some("Rddsh.textFile($sc, Rddsh.textPath($sc, $0){, Some(#1)})")
}

/// The type that the form of a call gives. A sum of no Decimals has no scale yet.
fn type_in_scala(signature: &Signature, call: &Expr) -> Type {
    let is_a_sum =
        signature.has(Tag::Aggregates(Aggregate::Sum)) || signature.operator() == Some(Operator::Action(Action::Sum));
    match call.ty {
        Type::Decimal(digits) if is_a_sum => Type::Decimal(digits.loose()),
        _ => call.ty.clone(),
    }
}

/// `parallelize` cannot slice a range that is very long.
fn form_for_a_long_range(signature: &Signature, call: &Expr, filling: &Filling) -> Option<&'static str> {
    let items = call.args.first().filter(|_| signature.operator() == Some(Operator::Source(Source::Parallelize)))?;
    let is_small = |end: &Expr| end.unconverted().as_constant().is_some_and(|n| n.int().unsigned_abs() < 1 << 30);
    (items.calls(Tag::MakesRange) && !items.args.iter().all(is_small)).then_some(match filling.args[1] {
        Some(_) => "Rddsh.parallelizeRange($sc, $0, #1)",
        None => "Rddsh.parallelizeRange($sc, $0, sc.defaultParallelism)",
    })
}

impl Writer<'_> {
    pub(super) fn call(&mut self, signature: &'static Signature, call: &Expr) -> Code {
        if signature.has(Tag::Interpolates) {
            return self.interpolation(&call.args);
        }
        if signature.has(Tag::DrawsAFraction) {
            return self.dice().then(".roll()");
        }
        if signature.has(Tag::ToStandardError) {
            return self.print(if self.purpose == Purpose::Run { "log" } else { "System.err.print" }, &call.args[0]);
        }
        if signature.has(Tag::Exits) && self.purpose == Purpose::Run {
            return Code::call(format!("shell.exit({})", self.expr(&call.args[0]).text));
        }
        if signature.has(Tag::Prints) {
            return self.print(signature.name, &call.args[0]);
        }
        if let Some(code) = lookup(self, signature, call) {
            return code;
        }
        self.reads_text |= matches!(
            signature.operator(),
            Some(Operator::Source(Source::TextFile | Source::WholeTextFiles | Source::Csv | Source::Json))
        );
        let filling = self.filling(signature, call);
        match signature.body {
            Body::Operator(Operator::Fact(Fact::DefaultParallelism)) if self.cores.is_some() => {
                Code::call(format!("{}L", self.cores.unwrap_or(1)))
            }
            Body::Operator(Operator::Source(Source::Stdin)) if self.purpose == Purpose::Run => self.filled(
                signature,
                call,
                Some("$sc.parallelize(shell.pipedLines, sc.defaultMinPartitions)"),
                filling,
            ),
            Body::Operator(Operator::Wide(wide)) => {
                let code = shuffle(self, wide, signature, call, filling);
                watched_for_nones(self, wide, signature, call, code)
            }
            Body::Operator(Operator::Narrow(Narrow::Filter)) => filter(self, signature, call, filling),
            _ if is_written_by_hand(signature) => file_call(self, signature, call, filling),
            _ => self.filled(signature, call, None, filling),
        }
    }

    fn filling(&mut self, signature: &Signature, call: &Expr) -> Filling {
        let is_lazy = matches!(signature.body, Body::Operator(operator) if !matches!(operator, Operator::Action(_)));
        let was_lazy = self.statement.is_lazy;
        let mut args = Vec::new();
        for (at, arg) in call.args.iter().enumerate() {
            let parameter = &signature.parameters[at.min(signature.parameters.len() - 1)];
            let is_left_out = matches!((&arg.op, &arg.ty), (Op::Const(_), Type::Unit));
            self.statement.is_lazy = was_lazy || is_lazy && matches!(arg.op, Op::Lambda(_));
            args.push(match parameter.name {
                "types" | "nulls" => None,
                _ if is_left_out => self.usual(signature, parameter.name).map(|code| (code, Type::Int)),
                "self" => Some((self.fully_typed(arg), arg.ty.clone())),
                _ => Some((self.expr(arg), arg.ty.clone())),
            });
        }
        self.statement.is_lazy = was_lazy;
        Filling { args, variables: variables(signature, call), context: "sc".into() }
    }

    /// What stands for an argument that was left out, where Spark's own default would not do.
    fn usual(&self, signature: &Signature, parameter: &str) -> Option<Code> {
        let count = match (signature.operator(), parameter) {
            (None, "seed") => return Some(Code::call("scala.util.Random.nextLong()")),
            (_, "seed") => return Some(Code::call(self.next_seed())),
            (Some(Operator::Source(Source::TextFile | Source::WholeTextFiles)), "minPartitions") => self.cores?.min(2),
            (_, "minPartitions" | "numSlices") => self.cores?,
            _ => return None,
        };
        Some(Code::call(format!("{count}L")))
    }

    /// The call in `form`, or else in the form that the table has for it.
    pub(super) fn filled(
        &mut self,
        signature: &'static Signature,
        call: &Expr,
        form: Option<&str>,
        mut filling: Filling,
    ) -> Code {
        let form = form
            .or(form_for_a_long_range(signature, call, &filling))
            .or(form_for_a_cell(signature, call))
            .or(form_for_an_empty_map(call))
            .or(form_for_a_session(signature, self.purpose))
            .or(signature.scala_form(call))
            .expect("every signature has a form");
        // Scala 2.12 has no place for NaN in its order of Doubles.
        let sorts_alike =
            |ty: Type| ty.is_number() && !ty.is_optional() && !matches!(ty.plain(), Type::Double | Type::Float);
        self.needs_ordering |=
            signature.has(Tag::Sorts) && !['K', 'R'].iter().any(|key| sorts_alike(filling.variables.get(*key).clone()));
        if signature.operator().is_some() {
            self.announce(signature, call, &mut filling);
        }
        let receiver = filling.args.first().cloned().flatten().map(|arg| arg.0);
        let mut code = match (form.strip_prefix("$0"), receiver) {
            (Some(""), Some(receiver)) => receiver,
            (Some(members), Some(receiver))
                if receiver.tightness == Tightness::Path
                    && let Some(index) = members.strip_prefix(".apply") =>
            {
                let code = Code::call(format!("{}{}", receiver.text, fill(self, index, &filling)));
                marked(self, code, call.span)
            }
            (Some(members), Some(receiver)) if members.starts_with('.') => {
                let members = fill(self, members, &filling);
                marked_receiver(self, receiver, call.span).then(&members)
            }
            _ => {
                let code = Code::new(fill(self, form, &filling), tightness(form));
                if code.tightness < Tightness::Call && !call.ty.is_whole() || form == "-$0" {
                    code
                } else {
                    marked(self, code, call.span)
                }
            }
        };
        if matches!(call.ty, Type::Rdd(_)) && code.tightness == Tightness::Call {
            code.tightness = Tightness::Pipeline;
        }
        if signature.operator() == Some(Operator::Action(Action::Stats)) {
            code = code.then(&format!(".pipe({}.tupled)", type_of(self, "Summary", &call.ty)));
        }
        converted(self, code, &type_in_scala(signature, call), &call.ty)
    }

    /// In a program that rddsh runs, tells Spark which operator is next, after all that come before it.
    fn announce(&mut self, signature: &'static Signature, call: &Expr, filling: &mut Filling) {
        if self.purpose != Purpose::Run {
            return;
        }
        let site = Site { operator: signature.spark_name, span: call.span };
        filling.context = announced(self, site, "sc", &Type::Unit);
        for (at, (arg, given)) in call.args.iter().zip(&mut filling.args).enumerate() {
            let is_receiver = at == 0 && matches!(arg.ty, Type::Rdd(_));
            if (is_receiver || has_operator(arg))
                && let Some((code, _)) = given.as_mut()
            {
                *code = Code::call(announced(self, site, &code.text, &arg.ty));
            }
        }
    }

    fn interpolation(&mut self, parts: &[Expr]) -> Code {
        let mut text = String::new();
        for (at, part) in parts.iter().enumerate() {
            match part.as_constant() {
                Some(Value::Str(piece)) if piece.len() < 10_000 && !is_named(part) => text += &interpolated(piece),
                _ => {
                    let code = self.expr(without_to_string(part)).text;
                    let next = parts.get(at + 1).and_then(Expr::as_constant).map_or("", Value::str);
                    let is_word = |c: char| !c.is_ascii() || c.is_ascii_alphanumeric() || c == '_';
                    let is_name = matches!(without_to_string(part).op, Op::Local(..) | Op::Variable(_));
                    let is_bare =
                        is_name && code.chars().all(|c| c.is_ascii_alphanumeric()) && !next.starts_with(is_word);
                    text += &if is_bare { format!("${code}") } else { format!("${{{code}}}") };
                }
            }
        }
        Code::call(format!("s\"{text}\""))
    }

    fn print(&mut self, function: &str, value: &Expr) -> Code {
        let code = self.expr(value);
        let text = format!("Rddsh.show({})", with_kind(&code, &value.ty, Need::Text));
        Code::call(match self.purpose {
            Purpose::Run if value.ty == Type::Str => format!("shell.{function}({})", code.text),
            Purpose::Run => format!("shell.{function}({text})"),
            _ if prints_as_in_scala(&value.ty) => format!("{function}({})", code.text),
            Purpose::Review | Purpose::ReviewAlone => format!("{function}({text})"),
        })
    }
}
