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
    let mut is_discarded = false;
    while let [before @ .., Link { kind: LinkKind::Ascribe(ty), .. }] = links
        && ty.is("Unit")
    {
        (links, is_discarded) = (before, true);
    }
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
    let body = match &lambda.written.result {
        result if is_discarded || result.as_ref().is_some_and(|ty| ty.is("Unit")) => {
            build::discarded(lambda.body.clone())
        }
        Some(ty) => build::with_each_result(lambda.body.clone(), &|result| build::ascribed(result, ty.clone())),
        None => lambda.body.clone(),
    };
    let mut body = build::statements_of(body);
    discard_values(&mut body);
    Ok(Some(Statement { kind: StatementKind::For(pattern, build::list_of(all), body), span: call.span }))
}

/// A statement's value would be shown, and inside a function only the last one's counts.
fn discard_values(statements: &mut [Statement]) {
    let count = statements.len();
    for (at, statement) in statements.iter_mut().enumerate() {
        match &mut statement.kind {
            StatementKind::Expr(expr) if at + 1 < count => discard(expr),
            StatementKind::Expr(expr) => discard_inside(expr),
            StatementKind::For(_, _, body) | StatementKind::While(_, body) => {
                if let Some(Statement { kind: StatementKind::Expr(last), .. }) = body.last_mut() {
                    *last = build::discarded(last.clone());
                }
                discard_values(body);
            }
            _ => {}
        }
    }
}

fn discard(expr: &mut Expr) {
    *expr = build::discarded(expr.clone());
    discard_inside(expr);
}

fn discard_inside(expr: &mut Expr) {
    match &mut expr.kind {
        ExprKind::Block(statements) => discard_values(statements),
        ExprKind::If(_, then, otherwise) => [then].into_iter().chain(otherwise).for_each(|side| discard_inside(side)),
        _ => {}
    }
}
