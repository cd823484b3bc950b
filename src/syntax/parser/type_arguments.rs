//! What `[T]` after a name means: mostly nothing, but it may make Doubles of Ints, or say what an array holds.

use crate::diagnostic::Span;
use crate::syntax::ast::{Expr, ExprKind, Link, LinkKind, Literal, Type};
use crate::syntax::build;

/// Gives the types that were written after `name` to what they describe. `links` are all that follow them.
pub fn apply(name: &str, types: Vec<Type>, span: Span, links: &mut Vec<Link>) {
    let Some(first) = types.first().cloned() else { return };
    let is_called = matches!(links.first(), Some(Link { kind: LinkKind::Call(_), .. }));
    match name {
        "asInstanceOf" => links.insert(0, Link { kind: LinkKind::Ascribe(first), span }),
        "emptyRDD" => {
            let rows = build::ascribed(build::call("no items", [], span), Type::of("List", [first]));
            links.splice(..usize::from(is_called), [build::arguments([rows], span)]);
        }
        "ofDim" if is_called => links.insert(1, build::arguments([zero_of(&first, span)], span)),
        "Map" if types.len() == 2 => ascribe(links, 0, usize::MAX, &Type::Tuple(types)),
        "List" | "Seq" | "Array" | "Vector" | "Set" | "Iterator" | "Some" | "Option" => {
            ascribe(links, 0, usize::MAX, &first)
        }
        "parallelize" | "makeRDD" => ascribe(links, 0, 1, &Type::of("List", [first])),
        "fold" | "foldLeft" | "scanLeft" | "aggregate" | "aggregateByKey" | "treeAggregate" | "broadcast" => {
            ascribe(links, 0, 1, &first)
        }
        "fill" => ascribe(links, 1, 1, &first),
        _ => {}
    }
}

/// Of argument list `list`, the first `count` arguments.
fn ascribe(links: &mut [Link], list: usize, count: usize, ty: &Type) {
    let Some(Link { kind: LinkKind::Call(arguments), .. }) = links.get_mut(list) else { return };
    if !ty.mentions_double() {
        return;
    }
    for argument in
        arguments.iter_mut().take(count).filter(|argument| !matches!(argument.value.kind, ExprKind::Lambda(_)))
    {
        argument.value = build::ascribed(argument.value.clone(), ty.clone());
    }
}

/// What a new array holds.
fn zero_of(ty: &Type, span: Span) -> Expr {
    let name = if let Type::Named(name, _) = ty { name.as_str() } else { "" };
    let zero = match name {
        "Int" | "Long" | "Short" | "Byte" | "Double" | "Float" => Literal::Int(0),
        "Boolean" => Literal::Bool(false),
        "Char" => Literal::Char("\0".into()),
        _ => Literal::None,
    };
    build::ascribed(build::literal(zero, span), ty.clone())
}
