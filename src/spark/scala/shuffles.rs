//! The wide operators, and the partitioners that put rows where rddsh does.
//!
//! The JVM hashes `Some(x)` and a case class differently from `x` and a tuple. Where a key holds
//! either, the operator is given a partitioner that looks through them.

use super::code::{Code, Tightness, indent};
use super::forms::{Filling, narrowed};
use super::types::{is_class, type_name};
use super::{Purpose, Writer};
use crate::data::Type;
use crate::eval::Expr;
use crate::library::{Join, Shape, Signature, Wide};

pub(super) fn shuffle(
    writer: &mut Writer,
    wide: Wide,
    signature: &'static Signature,
    call: &Expr,
    mut filling: Filling,
) -> Code {
    if matches!(wide, Wide::ReduceByKey | Wide::CombineByKey) {
        ascribe_case_functions(writer, call, &mut filling);
    }
    let is_by_value = filling.variables.get('K').contains(&|part| part.is_optional() || is_class(part));
    if wide == Wide::Distinct && is_by_value {
        return writer.filled(signature, call, Some("$0.through(Rddsh.distinctByValue(_{, #1}))"), filling);
    }
    let takes_partitioner = |shape: &Shape| matches!(shape, Shape::Split | Shape::Exact(Type::Partitioner));
    let Some(at) = signature.parameters.iter().position(|parameter| takes_partitioner(&parameter.shape)) else {
        return writer.filled(signature, call, None, filling);
    };
    let partitioner = match &filling.args[at] {
        Some((count, Type::Int)) if is_by_value => format!("new Rddsh.ValuePartitioner({})", narrowed(count)),
        Some((count, Type::Int)) if matches!(wide, Wide::PartitionBy | Wide::RepartitionAndSort) => {
            format!("new HashPartitioner({})", narrowed(count))
        }
        Some((given, _)) if is_by_value => format!("Rddsh.byValue({})", given.text),
        None if is_by_value => return with_default_partitioner(writer, wide, at, signature, call, filling),
        _ => return writer.filled(signature, call, None, filling),
    };
    filling.args[at] = Some((Code::call(partitioner), Type::Partitioner));
    writer.filled(signature, call, None, filling)
}

/// In a program that rddsh runs, a join whose keys may hold None warns if it pairs any.
pub(super) fn watched_for_nones(writer: &Writer, wide: Wide, signature: &Signature, call: &Expr, joined: Code) -> Code {
    let optional_sides = match wide {
        Wide::Join(Join::Inner) => "",
        Wide::Join(Join::Left) => "1",
        Wide::Join(Join::Right) => "0",
        Wide::Join(Join::Full) => "0, 1",
        _ => return joined,
    };
    if writer.purpose != Purpose::Run || !call.ty.element().fields()[0].contains(&Type::is_optional) {
        return joined;
    }
    let warn = format!("() => shell.notePairedNones(\"{}\")", signature.name);
    joined.then(&format!(".through(Rddsh.watchNones(_, Seq({optional_sides}))({warn}))"))
}

/// Scala cannot infer the two parameters of a `case` function for an overloaded method.
fn ascribe_case_functions(writer: &mut Writer, call: &Expr, filling: &mut Filling) {
    for (arg, given) in call.args.iter().zip(&mut filling.args) {
        let Some((code, _)) = given else { continue };
        if arg.ty.fields().len() == 2 && code.text.starts_with("{ case") {
            let (parameters, result) = (type_name(writer, &arg.ty), type_name(writer, &arg.args[0].ty));
            *code = Code::new(format!("{}: ({parameters} => {result})", code.text), Tightness::Loose);
        }
    }
}

/// The default depends on the RDDs, so any that has no name is given one.
fn with_default_partitioner(
    writer: &mut Writer,
    wide: Wide,
    at: usize,
    signature: &'static Signature,
    call: &Expr,
    mut filling: Filling,
) -> Code {
    let (mut sides, mut named) = (Vec::new(), Vec::new());
    for (index, (code, _)) in filling.args.iter_mut().flatten().filter(|arg| matches!(arg.1, Type::Rdd(_))).enumerate()
    {
        if code.tightness != Tightness::Path {
            let name = writer.names.outer(if index == 0 { "rows" } else { "others" });
            named.push((name.clone(), std::mem::replace(code, Code::path(name))));
        }
        sides.push(code.text.clone());
    }
    let partitioner = match (wide, &sides[..]) {
        (Wide::Subtract | Wide::SubtractByKey, [left, _]) => {
            format!("Rddsh.byValue({left}.partitioner.getOrElse(new HashPartitioner({left}.getNumPartitions)))")
        }
        (Wide::Intersection, [left, right]) => {
            format!("new Rddsh.ValuePartitioner({left}.getNumPartitions max {right}.getNumPartitions)")
        }
        _ => format!("Rddsh.byValue(Partitioner.defaultPartitioner({}))", sides.join(", ")),
    };
    filling.args[at] = Some((Code::call(partitioner), Type::Partitioner));
    let body = writer.filled(signature, call, None, filling);
    named.iter().for_each(|(name, _)| writer.names.release(name));
    let Some(((name, first), others)) = named.split_first() else { return body };
    let lines: Vec<String> =
        others.iter().map(|(name, rdd)| format!("val {name} = {}", rdd.text)).chain([body.text]).collect();
    Code {
        tightness: Tightness::Pipeline,
        ..first.then(&format!(".through {{ {name} =>\n{}\n}}", indent(&lines.join("\n"))))
    }
}
