//! Written types, and type parameters.

use nom::Parser;
use nom::combinator::{cut, opt};
use nom::sequence::preceded;

use crate::syntax::ast::Type;
use crate::syntax::tokens::{Parsed, Spacing, Tokens, expected, in_parentheses, member_name, name, nested, token};

/// `: Type`, if it is there. Where `=>` may follow it, it is no function's type.
pub fn annotation(input: Tokens, allows_arrow: bool) -> Parsed<Option<Type>> {
    if input.at_line_end() {
        return Ok((input, None));
    }
    opt(preceded(token("`:`"), if allows_arrow { any_type } else { simple_type })).parse(input)
}

pub fn any_type(input: Tokens) -> Parsed<Type> {
    let (rest, first) = simple_type(opt(token("`=>`")).parse(input)?.0)?;
    if !rest.is("=>") {
        return Ok((rest, first));
    }
    let (rest, result) = nested(rest.advance(), rest.spacing, any_type)?;
    let parameters = if let Type::Tuple(parts) = first { parts } else { vec![first] };
    Ok((rest, Type::Function(parameters, Box::new(result))))
}

/// A part of a tuple's type, or `name: Type` of a record's.
fn part(input: Tokens) -> Parsed<Type> {
    (any_type, |input| annotation(input, true)).map(|(first, second)| second.unwrap_or(first)).parse(input)
}

pub fn simple_type(start: Tokens) -> Parsed<Type> {
    let (rest, ty) = if start.is("(") {
        in_parentheses(part)
            .map(|mut parts| if parts.len() == 1 { parts.remove(0) } else { Type::Tuple(parts) })
            .parse(start)?
    } else {
        let (mut input, mut last) = if start.is("_") { member_name(start)? } else { name(start)? };
        while input.is(".") {
            (input, last) = member_name(input.advance())?;
        }
        let (rest, arguments) = opt(arguments).parse(input)?;
        (rest, Type::Named(last.text, arguments.unwrap_or_default()))
    };
    Ok(if rest.is("?") { (rest.advance(), Type::of("?", [ty])) } else { (rest, ty) })
}

/// `[A, B]`
pub fn arguments(input: Tokens) -> Parsed<Vec<Type>> {
    nested(token("`[`")(input)?.0, Spacing::Free, |input| {
        let (mut input, first) = any_type(input)?;
        let mut types = vec![first];
        while input.is(",") {
            let (rest, next) = any_type(input.advance())?;
            types.push(next);
            input = rest;
        }
        Ok((cut(token("`]`")).parse(input)?.0, types))
    })
}

/// The names that `[T: ClassTag, U <: T]` declares, if it is there. Their bounds are passed over.
pub fn parameters<'a>(mut input: Tokens<'a>) -> Parsed<'a, Vec<&'a str>> {
    let (mut open, mut names) = (0, Vec::new());
    while input.is("[") || open > 0 {
        if input.at_end() {
            return expected("`]`", input);
        }
        open += i32::from(input.is("[")) - i32::from(input.is("]"));
        if open == 1 && (input.is("[") || input.is(",")) {
            names.push(input.advance().peek().text);
        }
        input = input.advance();
    }
    Ok((input, names))
}

/// Writes `_` for each type parameter. A function is typed at each use, and a class may have the same name.
pub fn erase(ty: &mut Type, parameters: &[&str]) {
    match ty {
        Type::Named(name, _) if parameters.contains(&name.as_str()) => *ty = Type::of("_", []),
        Type::Named(_, parts) | Type::Tuple(parts) | Type::Function(parts, _) => {
            parts.iter_mut().for_each(|part| erase(part, parameters));
        }
    }
}
