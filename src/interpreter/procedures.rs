//! A call of `main`, or of a function that changes variables or gives commands. Its body runs as statements.

use crate::check::{Binding, Scope, member_of_object};
use crate::diagnostic::{Diagnostic, Result};
use crate::syntax::ast::{Expr, ExprKind, Link, LinkKind, Name, Pattern, Statement, StatementKind, unqualified};
use crate::syntax::{build, names};

const MAX_DEPTH: usize = 100;

/// If `call` is one: a loop of one round that binds its parameters. It stands inside `depth` blocks.
pub fn procedure_call(call: &Expr, scope: &Scope, depth: usize) -> Result<Option<Statement>> {
    let (head, mut links) = match &call.kind {
        ExprKind::Chain(head, links) => (&**head, &links[..]),
        _ => (call, &[][..]),
    };
    let ExprKind::Name(text) = &head.kind else { return Ok(None) };
    let name = member_of_object(scope, Name { text: text.clone(), span: head.span }, &mut links);
    let Some(Binding::Function(lambda, None)) = scope.get(&name.text) else { return Ok(None) };
    let arguments = match links {
        [] => &[][..],
        [Link { kind: LinkKind::Call(arguments), .. }] => arguments,
        _ => return Ok(None),
    };
    let is_main = unqualified(&name.text) == "main" && name.text != "main";
    let is_plain = arguments.len() == lambda.parameters().len()
        && arguments
            .iter()
            .all(|argument| argument.name.is_none() && !matches!(argument.value.kind, ExprKind::Lambda(_)));
    if !is_plain || !is_main && !names::acts(&lambda.body) {
        return Ok(None);
    }
    if depth >= MAX_DEPTH {
        let error = Diagnostic::error(format!("`{}` calls itself, and functions cannot be recursive", name.text));
        return Err(error.at(name.span, "it is called again here").help("use a while loop"));
    }
    let typed = |(parameter, value): (&Pattern, Expr)| {
        let written = lambda.written.types.iter().find(|(name, _)| name.span == parameter.span());
        written.map_or(value.clone(), |(_, ty)| build::ascribed(value, ty.clone()))
    };
    let mut values: Vec<Expr> =
        lambda.parameters().iter().zip(arguments.iter().map(|it| it.value.clone())).map(typed).collect();
    let pattern = if values.is_empty() { Pattern::Ignore(call.span) } else { lambda.pattern.clone() };
    let all =
        if values.len() == 1 { values.remove(0) } else { Expr { kind: ExprKind::Tuple(values), span: call.span } };
    let body = build::statements_of(lambda.body.clone());
    Ok(Some(Statement { kind: StatementKind::For(pattern, build::list_of(all), body), span: call.span }))
}
