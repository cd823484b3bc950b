//! The one kind of class that has methods: `class X(…) extends Partitioner { … }`.

use super::definitions::{Head, defined, head};
use super::expressions::block;
use super::types::simple_type;
use crate::diagnostic::{Diagnostic, Span};
use crate::syntax::ast::{Expr, Keyword, LambdaForm, Name, Pattern, Statement, StatementKind, Type};
use crate::syntax::build;
use crate::syntax::tokens::{Parsed, Tokens, expected, name, refuse};

/// A definition up to the brace before its members.
struct Heading<'a> {
    name: Name,
    head: Head,
    is_case_class: bool,
    is_object: bool,
    members: Tokens<'a>,
}

fn heading(start: Tokens) -> Option<Heading> {
    let is_case_class = start.is("case");
    let keyword = if is_case_class { start.advance() } else { start };
    if !keyword.is("class") && !keyword.is("object") {
        return None;
    }
    let (input, name) = name(keyword.advance()).ok()?;
    let (input, head) = head(input).ok()?;
    let members = past_parent(input.advance()).filter(|_| input.is("extends"))?;
    Some(Heading { name, head, is_case_class, is_object: keyword.is("object"), members })
}

/// What follows `Partitioner with Serializable`, if the tokens start so.
pub fn past_parent(start: Tokens) -> Option<Tokens> {
    let (mut input, _) = simple_type(start).ok().filter(|(_, parent): &(_, Type)| parent.is("Partitioner"))?;
    if input.is("(") && input.advance().is(")") {
        input = input.advance().advance();
    }
    while input.is("with") {
        input = simple_type(input.advance()).ok()?.0;
    }
    Some(input)
}

pub fn starts_here(input: Tokens) -> bool {
    heading(input).is_some()
}

/// A class is the function that makes its instances, and an object is its only one.
pub fn definition(start: Tokens) -> Parsed<StatementKind> {
    let Some(Heading { name, head, is_case_class, is_object, members }) = heading(start) else {
        return expected("a class", start);
    };
    if is_object {
        let (rest, instance) = anonymous(members, &name.text, name.span)?;
        return Ok((rest, StatementKind::Bind(Pattern::Name(name), instance, Keyword::Val)));
    }
    let form = LambdaForm::Partitioner { name: name.text.clone(), is_case_class };
    class(members, name, head, form)
}

/// An instance of a class that no name reaches.
pub fn anonymous<'a>(members: Tokens<'a>, shown_as: &str, at: Span) -> Parsed<'a, Expr> {
    let name = build::hidden("class", at);
    let form = LambdaForm::Partitioner { name: shown_as.into(), is_case_class: false };
    let (rest, kind) = class(members, name.clone(), Head::default(), form)?;
    let span = at.to(rest.previous);
    Ok((rest, build::block(vec![Statement { kind, span }, build::statement(build::read(&name))], span)))
}

fn class(members: Tokens, name: Name, head: Head, form: LambdaForm) -> Parsed<StatementKind> {
    let (rest, body) = block(members)?;
    let class = head.lambda(body, form, name.span);
    for member in class.members() {
        if !matches!(
            member.kind,
            StatementKind::Def(..) | StatementKind::Bind(_, _, Keyword::Val) | StatementKind::Expr(_)
        ) {
            let error = Diagnostic::error("a partitioner never changes, so its members are vals and defs");
            return refuse(
                error.at(member.span, "this is neither").help("a key must go to the same partition every time"),
            );
        }
    }
    let is_method = |member: &&Statement| matches!(member.kind, StatementKind::Def(..));
    let has = |names: Vec<&Name>, wanted: &str| names.iter().any(|name| name.text == wanted);
    let all = class.members().iter().flat_map(defined).chain(class.pattern.names()).collect();
    let missing = if !has(all, "numPartitions") {
        "def numPartitions: Int"
    } else if !has(class.members().iter().filter(is_method).flat_map(defined).collect(), "getPartition") {
        "def getPartition(key: Any): Int"
    } else {
        return Ok((rest, StatementKind::Def(name, class)));
    };
    refuse(Diagnostic::error(format!("a partitioner needs {missing}")).at(name.span, "this has none"))
}
