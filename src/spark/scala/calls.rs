//! Calls of the table's functions. Most only fill in their form from `forms.txt`.

use super::code::{Code, Tightness, escaped};
use super::convert::converted;
use super::files::{file_call, filter};
use super::forms::{Filling, fill, form_of, tightness};
use super::lookups::lookup;
use super::marks::{announced, marked, marked_receiver};
use super::shuffles::{shuffle, watched_for_nones};
use super::types::{is_plain, type_of};
use super::{Purpose, Writer};
use crate::data::{Type, Value};
use crate::eval::{Expr, Op};
use crate::library::{Action, Body, Fact, Operator, Shape, Signature, Source, Variables};

const INTERPOLATION: &str = "s\"\"";

/// Whether its Scala is made here or in `files.rs`, and not from a template. `rdd(id)`, `sources` and recipes never get this far.
pub fn is_written_by_hand(signature: &Signature) -> bool {
    let reads = matches!(
        signature.body,
        Body::Operator(Operator::Source(Source::Csv | Source::Json | Source::Parquet | Source::Rejects | Source::ById))
    );
    reads
        || matches!(signature.body, Body::Operator(Operator::Action(Action::Save(_))) | Body::Recipe | Body::Written(_))
        || [INTERPOLATION, "sources", "random", "println", "print", "parse json"].contains(&signature.name)
}

fn has_operator(expr: &Expr) -> bool {
    expr.any(&|part| matches!(part.op, Op::Call(Signature { body: Body::Operator(_), .. })))
}

/// An Int that is written out.
fn integer(expr: &Expr) -> Option<i64> {
    match (&expr.op, expr.as_constant()) {
        (_, Some(Value::Int(n))) => Some(*n),
        (Op::Call(function), _) if function.name == "unary -" => integer(&expr.args[0])?.checked_neg(),
        _ => None,
    }
}

/// What `toString` is called on, if Scala would write that as rddsh does.
fn without_to_string(expr: &Expr) -> &Expr {
    let is_to_string = matches!(expr.op, Op::Call(function) if ["toString", "as text"].contains(&function.name));
    if is_to_string && is_plain(&expr.args[0].ty) { &expr.args[0] } else { expr }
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

/// The type of a result in Scala, where options nest.
fn nested(shape: &Shape, ty: &Type, variables: &Variables) -> Type {
    match (shape, ty) {
        (Shape::Option(held), _) if matches!(**held, Shape::Row) => ty.clone(),
        (Shape::Option(held), _) => Type::Option(variables.resolve(held, ty).into()),
        (Shape::Rdd(row), Type::Rdd(rows)) => nested(row, rows, variables).rdd(),
        (Shape::Tuple(shapes), Type::Tuple(types)) => {
            Type::Tuple(shapes.iter().zip(types.iter()).map(|(shape, ty)| nested(shape, ty, variables)).collect())
        }
        _ => ty.clone(),
    }
}

/// A form that is plainer than the table's, or that keeps a meaning which depends on the types.
fn particular_form(signature: &Signature, args: &[Expr], filling: &Filling) -> Option<&'static str> {
    let ty = args.first().map_or(&Type::Unit, |first| &first.ty);
    let is_literal_text = |regex: &Expr| {
        let text = regex.args.first().and_then(Expr::as_constant).map_or("", Value::str);
        !text.is_empty() && text.chars().all(|c| c.is_ascii() && !r"\^$.|?*+()[]{}".contains(c))
    };
    Some(match (signature.name, ty) {
        ("<", Type::Int | Type::Double) => "$0 < $1",
        ("<=", Type::Int | Type::Double) => "$0 <= $1",
        (">", Type::Int | Type::Double) => "$0 > $1",
        (">=", Type::Int | Type::Double) => "$0 >= $1",
        ("/", Type::Int) if integer(&args[1]).is_some_and(|by| by > 0) => "$0 / $1",
        ("unary -", Type::Int) if integer(&args[0]).is_some_and(|n| n >= 0) => "-$0",
        ("to", _) if integer(&args[2]) == Some(1) => "$0 to $1",
        ("until", _) if integer(&args[2]) == Some(1) => "$0 until $1",
        ("split", _) if is_literal_text(&args[1]) && integer(&args[2]) == Some(0) => "$0.split($1).toVector",
        ("apply", Type::List(_)) if filling.args[0].as_ref()?.0.tightness == Tightness::Path => "$0(#1)",
        ("apply", Type::Map(..)) if filling.args[0].as_ref()?.0.tightness == Tightness::Path => "$0($1)",
        ("isEmpty", Type::Option(held))
            if matches!(**held, Type::Str | Type::List(_) | Type::Map(..) | Type::Set(_)) =>
        {
            "$0.forall(_.isEmpty)"
        }
        ("nonEmpty", Type::Option(held))
            if matches!(**held, Type::Str | Type::List(_) | Type::Map(..) | Type::Set(_)) =>
        {
            "$0.exists(_.nonEmpty)"
        }
        ("toTimestamp", Type::Int) if args[1].as_constant() == Some(&"s".into()) => "Instant.ofEpochSecond($0)",
        ("toString", _) if is_plain(ty) => "$0.toString",
        ("mkString", Type::List(item)) if !is_plain(item) && args.len() == 2 => "$0.map(Rddsh.show).mkString($1)",
        ("mkString", Type::List(item)) if !is_plain(item) => "$0.map(Rddsh.show).mkString($1, $2, $3)",
        ("assert", _) if args[1].as_constant().is_some_and(|message| *message == "".into()) => "assert($0)",
        ("assert", _) if !is_plain(&args[1].ty) => "assert($0, Rddsh.show($1))",
        ("coalesce", _) if args[2].as_constant() == Some(&Value::Bool(false)) => "$0.coalesce(#1)",
        ("sortByKey", _) if args[1].as_constant() == Some(&Value::Bool(true)) && filling.args[2].is_none() => {
            "~$0.sortByKey()"
        }
        ("sortBy", Type::Rdd(_)) if args[2].as_constant() == Some(&Value::Bool(true)) && filling.args[3].is_none() => {
            "~$0.sortBy{[%K]}($1)"
        }
        ("reduceByKey", _) if matches!(filling.args[2], Some((_, Type::Partitioner))) => "$0.reduceByKey($2, $1)",
        ("parallelize" | "makeRDD", _) if may_be_a_long_range(&args[0]) => match filling.args[1] {
            Some(_) => "Rddsh.parallelizeRange($sc, $0, #1)",
            None => "Rddsh.parallelizeRange($sc, $0, sc.defaultParallelism)",
        },
        _ => return None,
    })
}

fn may_be_a_long_range(items: &Expr) -> bool {
    let is_small = |end: &Expr| integer(end).is_some_and(|n| n.unsigned_abs() < 1 << 30);
    matches!(items.op, Op::Call(function) if ["to", "until"].contains(&function.name))
        && !items.args.iter().all(is_small)
}

impl Writer<'_> {
    pub(super) fn call(&mut self, signature: &'static Signature, call: &Expr) -> Code {
        match signature.name {
            INTERPOLATION => return self.interpolation(&call.args),
            "random" => return self.dice().then(".roll()"),
            "println" | "print" => return self.print(signature.name, &call.args[0]),
            _ => {}
        }
        if let Some(code) = lookup(self, signature, call) {
            return code;
        }
        self.reads_text |= ["textFile", "wholeTextFiles", "csv", "json"].contains(&signature.name);
        let filling = self.filling(signature, call);
        match signature.body {
            Body::Operator(Operator::Fact(Fact::DefaultParallelism)) if self.cores.is_some() => {
                Code::call(format!("{}L", self.cores.unwrap_or(1)))
            }
            Body::Operator(Operator::Wide(wide)) => {
                let code = shuffle(self, wide, signature, call, filling);
                watched_for_nones(self, signature, call, code)
            }
            Body::Operator(_) if signature.name == "filter" => filter(self, signature, call, filling),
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
                _ if is_left_out => self.usual(signature.name, parameter.name).map(|code| (code, Type::Int)),
                _ => Some((self.expr(arg), arg.ty.clone())),
            });
        }
        self.statement.is_lazy = was_lazy;
        Filling { args, variables: variables(signature, call), context: "sc".into() }
    }

    /// What stands for an argument that was left out, where Spark's own default would not do.
    fn usual(&self, function: &str, parameter: &str) -> Option<Code> {
        let count = match (function, parameter) {
            ("Random", "seed") => return Some(Code::call("scala.util.Random.nextLong()")),
            (_, "seed") => return Some(Code::call("Rddsh.seeds.nextLong()")),
            ("textFile" | "wholeTextFiles", "minPartitions") => self.cores?.min(2),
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
            .or(particular_form(signature, &call.args, &filling))
            .or(form_of(signature))
            .expect("every signature has a form");
        let is_number =
            |key: &char| filling.variables.get(*key).is_number() && !filling.variables.get(*key).is_optional();
        self.needs_ordering |= form.starts_with('~') && !['K', 'R'].iter().any(is_number);
        let (form, is_operator) = (form.trim_start_matches('~'), matches!(signature.body, Body::Operator(_)));
        if is_operator {
            self.announce(signature, call, &mut filling);
        }
        let receiver = filling.args.first().cloned().flatten().map(|arg| arg.0);
        let mut code = match (form.strip_prefix("$0"), receiver) {
            (Some(""), Some(receiver)) => receiver,
            (Some(members), Some(receiver)) if members.starts_with('.') => {
                let members = fill(self, members, &filling);
                marked_receiver(self, receiver, call.span).then(&members)
            }
            _ => {
                let code = Code::new(fill(self, form, &filling), tightness(form));
                if code.tightness < Tightness::Call && call.ty != Type::Int || form == "-$0" {
                    code
                } else {
                    marked(self, code, call.span)
                }
            }
        };
        if matches!(call.ty, Type::Rdd(_)) && code.tightness == Tightness::Call {
            code.tightness = Tightness::Pipeline;
        }
        if signature.name == "stats" {
            code = code.then(&format!(".pipe({}.tupled)", type_of(self, "Summary", &call.ty)));
        }
        converted(self, code, &nested(&signature.result, &call.ty, &filling.variables), &call.ty)
    }

    /// In a program that rddsh runs, tells Spark which operator is next, after all that come before it.
    fn announce(&mut self, signature: &'static Signature, call: &Expr, filling: &mut Filling) {
        if self.purpose != Purpose::Run {
            return;
        }
        filling.context = announced(self, signature.spark_name(), call.span, "sc");
        for (at, (arg, given)) in call.args.iter().zip(&mut filling.args).enumerate() {
            let is_receiver = at == 0 && matches!(arg.ty, Type::Rdd(_));
            if (is_receiver || has_operator(arg))
                && let Some((code, _)) = given.as_mut()
            {
                *code = Code::call(announced(self, signature.spark_name(), call.span, &code.text));
            }
        }
    }

    fn interpolation(&mut self, parts: &[Expr]) -> Code {
        let mut text = String::new();
        for (at, part) in parts.iter().enumerate() {
            match part.as_constant() {
                Some(Value::Str(piece)) if piece.len() < 10_000 => text += &escaped(piece).replace('$', "$$"),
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
        Code::call(match self.purpose {
            Purpose::Run if value.ty == Type::Str => format!("shell.{function}({})", code.text),
            Purpose::Run => format!("shell.{function}(Rddsh.show({}))", code.text),
            _ if is_plain(&value.ty) => format!("{function}({})", code.text),
            Purpose::Review | Purpose::ReviewAlone => format!("{function}(Rddsh.show({}))", code.text),
        })
    }
}
