//! The checker's longer errors: what probably happened, and the way out.

mod foreign;

pub use foreign::{absent_setup, dataframe};

use super::arg::{Arg, Given};
use super::{Binding, Scope};
use crate::data::{Type, quoted_field};
use crate::diagnostic::{Diagnostic, Result, Span, nearest};
use crate::eval::Expr;
use crate::library::{self, Body, Parameter, Shape, Signature, Variables};
use crate::syntax::NO_MUTATION;
use crate::syntax::ast::{
    ExprKind, Lambda, LambdaForm, Link, LinkKind, Name, Operator, Pattern, Statement, StatementKind,
};

pub fn unknown_name(name: &Name, links: &[Link], in_scope: Vec<String>) -> Diagnostic {
    if let Some(error) = foreign::absent_name(name, links) {
        return error;
    }
    let functions =
        library::all().iter().filter(|f| f.is_function() && f.is_word()).flat_map(Signature::names).map(String::from);
    let is_called = matches!(links.first(), Some(Link { kind: LinkKind::Call(_), .. }));
    let is_method = is_called && library::named(&name.text).next().is_some();
    let help = match name.text.as_str() {
        text if is_method => Some(format!("`{text}` is a method: write x.{text} or x |> {text}")),
        "it" => Some("`it` is the last value shown, and none has been".into()),
        text if text.starts_with("StorageLevel") => Some(":help persist lists the levels".into()),
        text if text.strip_prefix("res").is_some_and(|number| number.parse::<usize>().is_ok()) => {
            Some("results are numbered from res0, and the prompt keeps the last 20; bind the value to a name".into())
        }
        text => nearest(text, in_scope.into_iter().chain(functions)),
    };
    Diagnostic::error(format!("unknown name `{}`", name.text)).at(name.span, "not defined").maybe_help(help)
}

pub fn unknown_member(name: &Name, value: &Expr, globals: &Scope) -> Diagnostic {
    let (ty, text) = (&value.ty, name.text.as_str());
    if let Some(error) = foreign::absent_member(name, ty) {
        return error;
    }
    let fields = ty.required().field_names();
    let on_rdds = library::named(text).find(|f| f.is_method && matches!(f.parameters[0].shape, Shape::Rdd(_)));
    if let (Type::Rdd(rows), Some(Shape::Rdd(wanted))) = (ty, on_rdds.map(|f| &f.parameters[0].shape)) {
        let (needs, help) = match **wanted {
            Shape::Tuple(_) if rows.is_optional() => ("(key, value) pairs", "drop the Nones first: flatMap(identity)"),
            Shape::Tuple(_) => ("(key, value) pairs", "make pairs first: map(x => (x, 1)) or keyBy(…)"),
            _ => ("numbers", "map each row to a number first"),
        };
        let error = Diagnostic::error(format!("{text} needs an RDD of {needs}, but this is {ty}"));
        return error.at(name.span, format!("its rows are {rows}")).help(help);
    }
    let methods = library::all()
        .iter()
        .filter(|f| f.is_word() && f.takes_receiver(ty))
        .flat_map(Signature::names)
        .map(String::from);
    let defs =
        globals.iter().filter(|(_, binding)| matches!(binding, Binding::Function(..))).map(|(name, _)| name.clone());
    let has = |ty: Type| library::named(text).any(|f| f.takes_receiver(&ty));
    let help = match ty.required() {
        _ if ["getOrElse", "isDefined", "get"].contains(&text) => Some(format!(
            "{ty} is never None, so leave out .{text}; if it is computed from a cell, put that on the cell"
        )),
        _ if text == "desc" => Some("write desc(_.price), or r => (desc(r.day), r.name)".into()),
        Type::Group(_, rows) if rows.field_names().iter().any(|field| field == text) => Some(format!(
            "that is a field of its rows: write g.sum(_.{0}), g.max(_.{0}) or g.list(_.{0})",
            quoted_field(text)
        )),
        Type::Group(..) if ["size", "length"].contains(&text) => Some("write g.count".into()),
        Type::Group(..) if ["avg", "average"].contains(&text) => Some("write g.mean(_.price)".into()),
        Type::Group(..) if text == "map" => Some("write g.list(_.price), or g.sum(_.price) and the like".into()),
        Type::Window(_, rows) if has(Type::Group(0, rows.clone())) => {
            Some(format!("say over which rows: w.soFar.{text}, w.last(3).{text} or w.all.{text}"))
        }
        Type::Rdd(_) if text == "size" || text == "length" => Some("write count()".into()),
        Type::Rdd(rows) if rows.field_names().iter().any(|field| field == text) => {
            Some(format!("that is a field of its rows: map(_.{})", quoted_field(text)))
        }
        Type::List(_) if on_rdds.is_some() && !has(Type::Int.list()) => {
            Some("this is a list on the driver; parallelize(…) makes an RDD of it".into())
        }
        Type::List(_) if text.starts_with('_') => Some("a list is read by index, from 0: xs(0)".into()),
        // A name that some other type has is no slip.
        _ if fields.is_empty() && library::named(text).next().is_some() => None,
        _ => nearest(text, fields.iter().cloned().chain(methods).chain(defs)),
    };
    let help = help.or_else(|| match ty.required() {
        Type::Rdd(_) if has(Type::Int.list()) => Some("that works on a list; collect() or take(n) gives one".into()),
        Type::Rdd(rows) if has((**rows).clone()) => Some(format!("to apply it to each row, write map(_.{text})")),
        whole if whole.hides_fields() => None,
        _ if !fields.is_empty() => Some(format!(
            "its fields are {}",
            fields.iter().map(|field| quoted_field(field)).collect::<Vec<_>>().join(", ")
        )),
        _ => None,
    });
    let kind = if fields.is_empty() || ty.required().hides_fields() { "method" } else { "field" };
    let whole = if matches!(ty.required(), Type::Record(..)) && ty.required().class().is_none() {
        "this record".into()
    } else {
        ty.to_string()
    };
    Diagnostic::error(format!("{whole} has no {kind} `{text}`"))
        .at(name.span, format!("not a {kind} of {whole}"))
        .maybe_help(help)
}

pub fn not_indexable(value: &Expr, span: Span) -> Diagnostic {
    let help = match value.ty.required() {
        Type::Tuple(_) => "a tuple's fields are _1, _2 and so on",
        Type::Record(..) => "write row.name, or row.`two words`",
        Type::Rdd(_) => "write first(), take(n) or lookup(key)",
        _ => "only a list, a map, a string or a function takes arguments",
    };
    Diagnostic::error(format!("{} takes no arguments", value.ty))
        .at(span, format!("this is applied to {}", value.ty))
        .help(help)
}

pub fn conversion(have: &Type, want: &Type) -> Option<&'static str> {
    Some(match (have.required(), want.required()) {
        (Type::Double | Type::Float, Type::Decimal(_)) => {
            "write BigDecimal(x); or make the other side a Double with toDouble"
        }
        (Type::Double, Type::Float) => "use toFloat, or write 1.5f",
        (Type::Double | Type::Float | Type::Decimal(_), Type::Int | Type::Long) => {
            "use toInt or round; or make the other side a Double with toDouble"
        }
        (Type::Str, Type::Int | Type::Long) => "read the number with toInt",
        (Type::Str, Type::Double) => "read the number with toDouble",
        (Type::Str, Type::Date) => "read the date with toDate",
        (Type::Str, Type::Timestamp) => "read the time with toTimestamp",
        (number, Type::Str) if number.is_number() => "turn the number into text with toString",
        (number, Type::Bool) if number.is_number() => "compare it: x != 0",
        (Type::Str | Type::List(_), Type::Bool) => "write nonEmpty, or compare it",
        _ => return None,
    })
}

const BY_NAME: &str = "their fields differ, or come in another order; a.unionByName(b) matches them by name";

fn have_records(left: &Type, right: &Type) -> bool {
    [left, right].iter().all(|side| matches!(side, Type::Rdd(rows) if matches!(**rows, Type::Record(..))))
}

const TEXT_BESIDE_A_NUMBER: &str =
    "compare its length, as in _.length > 4; or, if the text is a number, read it with toInt";

pub fn bad_operands(operator: Operator, sides: &[(Type, Span)]) -> Diagnostic {
    let ((left, left_span), (right, right_span)) = (&sides[0], &sides[1]);
    let compares =
        matches!(operator, Operator::Less | Operator::LessOrEqual | Operator::Greater | Operator::GreaterOrEqual);
    let help = match (left.required(), operator) {
        (Type::List(_), Operator::Add) => Some("join lists with ++, and add an item with :+"),
        (_, Operator::BitOr) => Some("write |> to pipe").filter(|_| matches!(left, Type::Rdd(_))),
        (Type::Accumulator | Type::DoubleAccumulator, _) => Some("write add(n) to add to it, and value to read it"),
        (Type::Rdd(_), Operator::Add) => Some("join RDDs with ++"),
        (Type::Rdd(_), Operator::Concat) if have_records(left, right) => Some(BY_NAME),
        (Type::Rdd(_), Operator::Concat) => Some("map one side so that both have the same rows"),
        (Type::Tuple(_), Operator::Add) => Some("add field by field: (a._1 + b._1, a._2 + b._2)"),
        (Type::Date | Type::Timestamp, Operator::Add | Operator::Subtract) => {
            Some("use daysBetween(a, b), plusDays(n) or epochSeconds")
        }
        (_, Operator::To | Operator::Until) => Some("a range's ends and step are Ints"),
        (Type::Str, _) if compares && right.is_number() => Some(TEXT_BESIDE_A_NUMBER),
        (number, _) if compares && number.is_number() && right.is_text() => Some(TEXT_BESIDE_A_NUMBER),
        (Type::List(_) | Type::Set(_) | Type::Map(..), _) if compares && right.is_number() => {
            Some("compare its size, as in xs.size > 4; or its items, as in xs.exists(_ > 4)")
        }
        (Type::Str, _) => conversion(left, right),
        _ => conversion(right, left),
    };
    Diagnostic::error(format!("{} cannot be used on {left} and {right}", operator.symbol()))
        .at(*right_span, format!("this is {right}"))
        .at(*left_span, format!("this is {left}"))
        .maybe_help(help)
}

pub fn with_signature(error: Diagnostic, signature: &Signature) -> Diagnostic {
    let error = error.note(format!("it is {}", signature.text.trim()));
    error.maybe_help(usage(signature))
}

pub fn usage(signature: &Signature) -> Option<String> {
    signature.usage.map(|usage| format!("write it as in {usage}"))
}

pub fn unknown_parameter(name: &Name, signature: &Signature) -> Diagnostic {
    let names = || signature.parameters.iter().map(|parameter| parameter.name);
    let known_as = foreign::parameter_for(&name.text).filter(|own| names().any(|name| name == *own));
    let help = known_as.map(|own| format!("did you mean `{own}`?")).or_else(|| nearest(&name.text, names()));
    // Where a function has many options, an unknown one is most likely meant as one.
    let has_options = signature.parameters.iter().filter(|parameter| parameter.default.is_some()).count() > 1;
    let other_reading = (!has_options).then(|| "to compare, write ==; to pass a record, write ((name = …))".into());
    Diagnostic::error(format!("{} has no parameter `{}`", signature.name, name.text))
        .at(name.span, "unknown parameter")
        .maybe_help(help.or(other_reading))
}

pub fn wrong_argument(signature: &Signature, parameter: &Parameter, arg: &Arg, variables: &Variables) -> Diagnostic {
    let shape = match &parameter.shape {
        Shape::Function(inputs, result) if inputs.is_empty() => result,
        other => other,
    };
    let (found, help) = match (&arg.given, shape) {
        (Given::Function(..), _) => (
            "a function".into(),
            Some("an _ makes a lambda of the nearest argument around it; write x => … to reach further"),
        ),
        (Given::Value(value), Shape::Function(..)) => {
            (value.ty.to_string(), Some("write a lambda, such as x => x + 1 or _ + 1"))
        }
        (Given::Value(value), _) => {
            (value.ty.to_string(), conversion(&value.ty, &variables.resolve(shape, &Type::Nothing)))
        }
    };
    let wanted = variables.describe(shape);
    let message = match (parameter.name, signature.name) {
        _ if parameter.repeats && !matches!(shape, Shape::Any) && !matches!(signature.body, Body::Recipe(_)) => {
            format!(
                "the {} of a {} must have one type, and {found} does not go with {wanted}",
                parameter.name, signature.name
            )
        }
        (name, "apply") => format!("the {name} must be {wanted}, not {found}"),
        ("self", function) => format!("{function} needs {wanted}, not {found}"),
        (name, function) => format!("{function}'s `{name}` must be {wanted}, not {found}"),
    };
    let error = Diagnostic::error(message).at(arg.span(), format!("this is {found}")).maybe_help(help);
    if parameter.repeats || signature.name == "apply" {
        return error.maybe_help(usage(signature));
    }
    let better = match &arg.given {
        Given::Value(value) if parameter.name == "ascending" && !value.ty.parts().is_empty() => {
            Some("give each part of the key its own direction: r => (desc(r.a), r.b)")
        }
        Given::Value(value)
            if signature.name == "union" && have_records(&value.ty, &variables.resolve(shape, &Type::Nothing)) =>
        {
            Some(BY_NAME)
        }
        _ => None,
    };
    with_signature(error, signature).maybe_help(better)
}

pub fn wrong_result(signature: &Signature, body: &Expr, result: &Shape, variables: &Variables) -> Diagnostic {
    let wanted = variables.resolve(result, &Type::Nothing);
    let help = match result {
        Shape::Many(_) => Some("use map for one result a row, or wrap it in List(…)"),
        _ if wanted.widens_to(&body.ty) => {
            Some("convert the rows with toDouble first, or use aggregate for a state of another type")
        }
        Shape::Variable(_) if matches!(signature.body, Body::Operator(_)) => {
            Some("aggregate and aggregateByKey keep a state of another type")
        }
        _ => conversion(&body.ty, &wanted),
    };
    let message =
        format!("the function given to {} must give {}, not {}", signature.name, variables.describe(result), body.ty);
    Diagnostic::error(message).at(body.span, format!("this is {}", body.ty)).maybe_help(help)
}

pub fn rdd_in_task(name: &Name, (operator, span): (&str, Span)) -> Diagnostic {
    Diagnostic::error(format!("the RDD `{}` is used inside a lambda", name.text))
        .at(name.span, "only the driver can reach an RDD")
        .at(Span { end: span.start + operator.len(), ..span }, format!("the lambda of this {operator} runs in tasks"))
        .help("run the action first and bind its result to a name, or join the two RDDs")
}

pub fn operator_in_task(signature: &Signature, span: Span, (operator, _): (&str, Span)) -> Diagnostic {
    let help = if signature.name == "value" {
        "tasks can only add; read it after the action"
    } else {
        "do this first, and bind the result to a name"
    };
    Diagnostic::error(format!("{} cannot be used inside the lambda of {operator}, which runs in tasks", signature.name))
        .at(span, "only the driver can do this")
        .help(help)
}

/// An RDD's rows go to tasks and to disk, so they cannot be what only the driver has.
pub fn check_rows(ty: &Type, span: Span) -> Result<()> {
    let is_drivers = |ty: &Type| {
        matches!(
            ty,
            Type::Rdd(_)
                | Type::Partitioner
                | Type::Accumulator
                | Type::DoubleAccumulator
                | Type::StorageLevel
                | Type::Broadcast(_)
                | Type::Random
        )
    };
    match ty {
        Type::Rdd(rows) if rows.contains(&|ty| matches!(ty, Type::Group(..) | Type::Window(..))) => {
            Err(Diagnostic::error("a group or a window cannot be a result itself")
                .at(span, "the function of this gives one")
                .help("ask it for something: g.count, g.list(_.id) or w.soFar.sum(_.price)"))
        }
        Type::Rdd(rows) if rows.contains(&is_drivers) => {
            Err(Diagnostic::error(format!("an RDD's rows cannot be {rows}"))
                .at(span, "only the driver can hold these")
                .maybe_help(
                    rows.contains(&|ty| matches!(ty, Type::Broadcast(_))).then_some("read a broadcast with .value"),
                ))
        }
        _ => Ok(()),
    }
}

pub fn stray_underscore(span: Span) -> Diagnostic {
    Diagnostic::error("this _ belongs to no lambda")
        .at(span, "a bare _ is not a function")
        .help("write identity or x => x; inside x => …, use x")
}

pub fn stray_lambda(lambda: &Lambda, span: Span) -> Diagnostic {
    let help = match lambda.form {
        LambdaForm::Underscores => {
            "an _ makes a lambda of the nearest argument around it; write x => … to reach further"
        }
        _ => "pass it to a function such as map, or name it: def f(x) = …",
    };
    Diagnostic::error("a lambda is not a value").at(span, "a value is needed here").help(help)
}

pub fn two_underscores(pattern: &Pattern, ty: &Type) -> Diagnostic {
    let help = match (ty.required(), &ty.required().field_names()[..]) {
        (Type::Record(..), [first, .., last]) => {
            format!("name it to use it twice: row => row.{} … row.{}", quoted_field(first), quoted_field(last))
        }
        (Type::Tuple(_), _) => "name its parts: (a, b) => …".into(),
        _ => "name it to use it twice: x => x * x".into(),
    };
    Diagnostic::error("each _ is a parameter of its own, but this function gets one value")
        .at(pattern.span(), format!("it gets one {ty}"))
        .help(help)
}

pub fn recursion(name: &Name) -> Diagnostic {
    Diagnostic::error(format!("`{}` calls itself, and functions cannot be recursive", name.text))
        .at(name.span, "it is called again here")
        .help("use foldLeft over a range, or a while loop")
}

pub fn check_repeated_names(pattern: &Pattern) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    match pattern.names().into_iter().find(|name| !seen.insert(&name.text)) {
        Some(name) => Err(Diagnostic::error(format!("`{}` is in this pattern twice", name.text))
            .at(name.span, "again here")
            .help("rename one, or write _")),
        None => Ok(()),
    }
}

/// For an error in the argument of `Try`, which is no lambda to its user.
pub fn in_a_try(error: Diagnostic, links: &[Link]) -> Diagnostic {
    let Some(Link { kind: LinkKind::Call(arguments), .. }) = links.first() else { return error };
    let Some(ExprKind::Block(statements)) = arguments.first().map(|argument| &argument.value.kind) else {
        return error;
    };
    let failed =
        statements.iter().find(|statement| error.labels.first().is_some_and(|label| label.0 == statement.span));
    match failed {
        Some(Statement {
            kind: StatementKind::Update(name, _) | StatementKind::Bind(Pattern::Name(name), ..),
            span,
        }) => Diagnostic::error("a Try gives a value, and cannot set a variable")
            .at(*span, "not allowed here")
            .help(format!("set it outside: {0} = Try(…).getOrElse({0})", name.text)),
        _ => error,
    }
}

pub fn not_in_a_block(statement: &Statement) -> Diagnostic {
    let (message, help) = match statement.kind {
        StatementKind::Update(..) => ("a function cannot change a variable from outside it", NO_MUTATION),
        StatementKind::While(..) => (
            "inside a function, a while loop must change one of that function's own variables",
            "an iterator is a list here: in place of while (it.hasNext), write for (x <- it) or it.map(…)",
        ),
        StatementKind::Object(..) => ("an object cannot be inside an expression", "put it on a line of its own"),
        StatementKind::Def(..) => ("a block must end with its result, not a function", "call it, or define it outside"),
        StatementKind::Command(_) => ("a command cannot be inside an expression", "put it on a line of its own"),
        _ => ("a block must end with its result, not a binding", NO_MUTATION),
    };
    Diagnostic::error(message).at(statement.span, "not allowed here").help(help)
}
