//! The wide operators, and the partitioners that put rows where rddsh does.
//!
//! A cell is an Option in Scala, a record a case class and an Int a Long, and the JVM hashes each of those
//! in another way. For such keys the operator is given a partitioner that hashes as rddsh does.

use super::code::{Code, Tightness, indent};
use super::forms::{Filling, narrowed};
use super::kinds::{Need, kind_argument};
use super::types::{is_class, type_name};
use super::{Purpose, Writer};
use crate::data::Type;
use crate::eval::{Expr, Op};
use crate::library::{Join, Shape, Signature, Wide};

pub(super) fn shuffle(
    writer: &mut Writer,
    wide: Wide,
    signature: &'static Signature,
    call: &Expr,
    mut filling: Filling,
) -> Code {
    ascribe_functions(writer, wide, call, &mut filling);
    let key = filling.variables.get('K');
    if wide == Wide::SortInGroups {
        let kind = kind_argument(&key.fields()[0], Need::Bits);
        let form = format!("$0.through(Rddsh.sortInGroups(_, ascending = $1{kind}))");
        return writer.filled(signature, call, Some(&form), filling);
    }
    let (is_by_value, kind) = (is_hashed_otherwise(&key), kind_argument(&key, Need::Bits));
    if wide == Wide::Distinct && is_by_value {
        let form = format!("$0.through(Rddsh.distinctByValue(_{{, #1}}{kind}))");
        return writer.filled(signature, call, Some(&form), filling);
    }
    let takes_partitioner = |shape: &Shape| matches!(shape, Shape::Split | Shape::Exact(Type::Partitioner));
    let Some(at) = signature.parameters.iter().position(|parameter| takes_partitioner(&parameter.shape)) else {
        return writer.filled(signature, call, None, filling);
    };
    // A partitioner that was taken from another RDD may have been made for Ints.
    let may_be_for_ints = *key.plain() == Type::Long && call.args[at].ty == Type::Partitioner;
    let partitioner = match &filling.args[at] {
        Some((count, Type::Int | Type::Long)) if is_by_value => {
            format!("new Rddsh.ValuePartitioner({}{kind})", narrowed(count))
        }
        Some((count, Type::Int | Type::Long)) if matches!(wide, Wide::PartitionBy | Wide::RepartitionAndSort) => {
            format!("new HashPartitioner({})", narrowed(count))
        }
        Some((given, _)) if is_by_value || may_be_for_ints => format!("Rddsh.byValue({}{kind})", given.text),
        None if is_by_value => return with_default_partitioner(writer, wide, at, signature, call, filling),
        _ => return writer.filled(signature, call, None, filling),
    };
    filling.args[at] = Some((Code::call(partitioner), Type::Partitioner));
    writer.filled(signature, call, form_with_partitioner(wide, at), filling)
}

/// Whether the JVM's hash code of such a key, as Scala holds it, is not rddsh's.
fn is_hashed_otherwise(key: &Type) -> bool {
    *key.plain() == Type::Int || key.contains(&|part| matches!(part, Type::Cell(_)) || is_class(part))
}

/// `reduceByKey` takes a count after its function, and a partitioner before it.
fn form_with_partitioner(wide: Wide, at: usize) -> Option<&'static str> {
    (wide == Wide::ReduceByKey && at == 2).then_some("$0.reduceByKey($2, $1)")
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

/// These methods are overloaded. Scala then cannot infer the two parameters of a `case` function, nor Scala 2.12 any
/// once a type argument is given.
fn ascribe_functions(writer: &mut Writer, wide: Wide, call: &Expr, filling: &mut Filling) {
    for (arg, given) in call.args.iter().zip(&mut filling.args) {
        let (Op::Lambda(_), Some((code, _))) = (&arg.op, given) else { continue };
        if matches!(wide, Wide::CombineByKey | Wide::GroupBy)
            || wide == Wide::ReduceByKey && code.text.starts_with("{ case")
        {
            let parameters: Vec<String> = arg.ty.fields().iter().map(|ty| type_name(writer, ty)).collect();
            let ty = format!("({}) => {}", parameters.join(", "), type_name(writer, &arg.args[0].ty));
            *code = Code::new(format!("{}: ({ty})", code.left_of(Tightness::Braced)), Tightness::Loose);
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
    let kind = kind_argument(&filling.variables.get('K'), Need::Bits);
    let partitioner = match (wide, &sides[..]) {
        (Wide::Subtract | Wide::SubtractByKey, [left, _]) => {
            format!("Rddsh.byValue({left}.partitioner.getOrElse(new HashPartitioner({left}.getNumPartitions)){kind})")
        }
        (Wide::Intersection, [left, right]) => {
            format!("new Rddsh.ValuePartitioner({left}.getNumPartitions max {right}.getNumPartitions{kind})")
        }
        _ => format!("Rddsh.byValue(Partitioner.defaultPartitioner({}){kind})", sides.join(", ")),
    };
    filling.args[at] = Some((Code::call(partitioner), Type::Partitioner));
    let body = writer.filled(signature, call, form_with_partitioner(wide, at), filling);
    named.iter().for_each(|(name, _)| writer.names.release(name));
    let Some(((name, first), others)) = named.split_first() else { return body };
    let lines: Vec<String> =
        others.iter().map(|(name, rdd)| format!("val {name} = {}", rdd.text)).chain([body.text]).collect();
    Code {
        tightness: Tightness::Pipeline,
        ..first.then(&format!(".through {{ {name} =>\n{}\n}}", indent(&lines.join("\n"))))
    }
}
