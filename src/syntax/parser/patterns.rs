//! Parameters, which take any value, and the patterns of cases, which may not fit.

use nom::combinator::{cut, opt};
use nom::sequence::preceded;
use nom::{Err, Parser};

use super::expressions::expression;
use super::types::annotation;
use super::{literals, statements};
use crate::diagnostic::Diagnostic;
use crate::syntax::ast::{Case, CaseKind, CasePattern, Name, Pattern, Type};
use crate::syntax::build;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tokens::{
    Failure, Parsed, Spacing, Tokens, in_parentheses, member_name, name, nested, refuse, token,
};

/// Each case is one level deeper than the one before it, once it is checked.
const MAX_CASES: usize = 300;

/// A pattern that fits any value of its shape, with the types that were written in it.
pub struct Parameters {
    pub pattern: Pattern,
    pub types: Vec<(Name, Type)>,
}

fn together(mut parts: Vec<Parameters>, span: crate::diagnostic::Span) -> Parameters {
    if parts.len() == 1 {
        return parts.remove(0);
    }
    let types = parts.iter().flat_map(|part| part.types.clone()).collect();
    Parameters { pattern: Pattern::Tuple(parts.into_iter().map(|part| part.pattern).collect(), span), types }
}

pub fn parameters(input: Tokens) -> Parsed<Parameters> {
    parameter(input, false)
}

pub fn parameter(start: Tokens, allows_arrow: bool) -> Parsed<Parameters> {
    let alone = |pattern| Parameters { pattern, types: Vec::new() };
    let (input, mut parsed) = match start.peek().text {
        "_" => (start.advance(), alone(Pattern::Ignore(start.peek().span))),
        "(" => {
            let (rest, parts) = in_parentheses(|input| parameter(input, true))(start)?;
            (rest, together(parts, rest.since(start)))
        }
        _ => name.map(|name| alone(Pattern::Name(name))).parse(start)?,
    };
    let (rest, ty) = annotation(input, allows_arrow)?;
    if let (Pattern::Name(name), Some(ty)) = (&parsed.pattern, ty) {
        parsed.types.push((name.clone(), ty));
    }
    Ok((rest, parsed))
}

/// The same pattern as parameters, if it is only names and tuples.
pub fn plain(pattern: &CasePattern) -> Option<Parameters> {
    Some(match &pattern.kind {
        CaseKind::Ignore => Parameters { pattern: Pattern::Ignore(pattern.span), types: Vec::new() },
        CaseKind::Bind(name) => Parameters { pattern: Pattern::Name(name.clone()), types: Vec::new() },
        CaseKind::Typed(inner, ty) => {
            let mut parsed = plain(inner)?;
            if let Pattern::Name(name) = &parsed.pattern {
                parsed.types.push((name.clone(), ty.clone()));
            }
            parsed
        }
        CaseKind::Tuple(parts) => together(parts.iter().map(plain).collect::<Option<_>>()?, pattern.span),
        _ => return None,
    })
}

/// The pattern of a `val` or a generator, in which a name with a capital is a new one too.
pub fn binding_pattern(input: Tokens) -> Parsed<CasePattern> {
    fn bind_all(pattern: &mut CasePattern) {
        match &mut pattern.kind {
            CaseKind::Known(name) => pattern.kind = CaseKind::Bind(name.clone()),
            CaseKind::Tuple(parts) | CaseKind::Extract(_, parts) => parts.iter_mut().for_each(bind_all),
            CaseKind::Typed(inner, _) | CaseKind::Named(_, inner) => bind_all(inner),
            _ => {}
        }
    }
    let (rest, mut pattern) = infix(input)?;
    bind_all(&mut pattern);
    Ok((rest, pattern))
}

/// `case pattern if guard => statements`, as many as there are.
pub fn cases(mut input: Tokens) -> Parsed<Vec<Case>> {
    let mut cases = Vec::new();
    while input.is("case") || cases.is_empty() {
        if cases.len() == MAX_CASES {
            let error = Diagnostic::error(format!("a match has at most {MAX_CASES} cases"));
            return refuse(error.at(input.peek().span, "one too many").help("look the value up in a Map"));
        }
        let (rest, pattern) = preceded(token("`case`"), cut(alternatives)).parse(input)?;
        let test =
            |input| nested(input, Spacing::Free, |input| cut(expression).parse(Tokens { is_guard: true, ..input }));
        let (rest, guard) = opt(preceded(token("`if`"), test)).parse(rest)?;
        let first = cut(token("`=>`")).parse(rest)?.0;
        let (rest, body) = cut(statements).parse(first)?;
        cases.push(Case { pattern, guard, body: build::block(body, rest.since(first)) });
        input = rest;
    }
    Ok((input, cases))
}

/// `{ case … }` after `match`.
pub fn cases_in_braces(start: Tokens) -> Parsed<Vec<Case>> {
    let (input, opened) = token("`{`")(start)?;
    nested(input, Spacing::Lines, |input| match cut(cases).parse(Tokens { is_guard: false, ..input })? {
        (rest, cases) if rest.is("}") => Ok((rest.advance(), cases)),
        (rest, _) => Err(Err::Failure(Failure::Expected("`}`", rest, Some(opened)))),
    })
}

fn alternatives(start: Tokens) -> Parsed<CasePattern> {
    let (mut input, first) = typed(start)?;
    if !input.is("|") {
        return Ok((input, first));
    }
    let mut ways = vec![first];
    while input.is("|") {
        let (rest, way) = typed(input.advance())?;
        ways.push(way);
        input = rest;
    }
    if let Some(name) = ways.iter().flat_map(CasePattern::names).next() {
        return refuse(Diagnostic::error("a pattern with | cannot bind a name").at(name.span, "write _ here"));
    }
    Ok((input, CasePattern { kind: CaseKind::Either(ways), span: input.since(start) }))
}

fn typed(start: Tokens) -> Parsed<CasePattern> {
    let (input, pattern) = infix(start)?;
    Ok(match annotation(input, false)? {
        (rest, Some(ty)) => {
            (rest, CasePattern { kind: CaseKind::Typed(Box::new(pattern), ty), span: rest.since(start) })
        }
        (rest, None) => (rest, pattern),
    })
}

fn infix(start: Tokens) -> Parsed<CasePattern> {
    let (input, left) = simple(start)?;
    let symbol = input.peek();
    if !["::", "+:", ":+", "->"].contains(&symbol.text) {
        return Ok((input, left));
    }
    let (rest, right) = nested(input.advance(), input.spacing, infix)?;
    let kind = match symbol.text {
        "->" => CaseKind::Tuple(vec![left, right]),
        text => CaseKind::Extract(Name { text: text.into(), span: symbol.span }, vec![left, right]),
    };
    Ok((rest, CasePattern { kind, span: rest.since(start) }))
}

fn simple(start: Tokens) -> Parsed<CasePattern> {
    let (rest, kind) = match start.peek().text {
        "_" if start.advance().is("*") => (start.advance().advance(), CaseKind::Rest),
        "_" => (start.advance(), CaseKind::Ignore),
        "(" => {
            let (rest, mut parts) = in_parentheses(alternatives)(start)?;
            (rest, if parts.len() == 1 { parts.remove(0).kind } else { CaseKind::Tuple(parts) })
        }
        _ => match opt(literals::literal).parse(start)? {
            (rest, Some(value)) => (rest, CaseKind::Equal(value)),
            (_, None) => named(start)?,
        },
    };
    Ok((rest, CasePattern { kind, span: rest.since(start) }))
}

fn named(start: Tokens) -> Parsed<CaseKind> {
    let (mut input, first) = name(start)?;
    if input.is("@") {
        let (rest, inner) = nested(input.advance(), input.spacing, simple)?;
        return Ok((rest, CaseKind::Named(first, Box::new(inner))));
    }
    let mut path = Vec::new();
    while input.is(".") {
        let (rest, member) = member_name(input.advance())?;
        path.push(member);
        input = rest;
    }
    if input.is("(") && !input.at_line_end() {
        let text = std::iter::once(&first).chain(&path).map(|part| part.text.as_str()).collect::<Vec<_>>().join(".");
        let text = ["scala.util.control.", "scala.util."]
            .iter()
            .find_map(|package| text.strip_prefix(package))
            .unwrap_or(&text)
            .into();
        let whole = Name { text, span: input.since(start) };
        return in_parentheses(alternatives)(input).map(|(rest, parts)| (rest, CaseKind::Extract(whole, parts)));
    }
    let is_quoted = matches!(start.peek().kind, TokenKind::QuotedName);
    let is_bound_alone = input.is("=") && !is_quoted;
    let kind = match first.text.as_str() {
        _ if !path.is_empty() => {
            let links = path.iter().map(|member| build::member(&member.text, member.span)).collect();
            CaseKind::Equal(build::chain(build::read(&first), links, input.since(start)))
        }
        "Nil" if !is_bound_alone => CaseKind::Extract(Name { text: "List".into(), ..first }, Vec::new()),
        "null" if !is_bound_alone => CaseKind::Equal(build::literal(crate::syntax::ast::Literal::None, first.span)),
        text if is_quoted || text.starts_with(char::is_uppercase) => CaseKind::Known(first),
        _ => CaseKind::Bind(first),
    };
    Ok((input, kind))
}
