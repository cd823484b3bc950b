//! Turns an argument with underscores, such as `_ + _`, into the lambda that it stands for.

use std::sync::Arc;

use super::ast::{Expr, ExprKind, Lambda, LambdaForm, LinkKind, Name, Pattern, StatementKind, Written};

/// A lambda with one parameter for each `_` in `argument`. A bare `_` is left for the enclosing
/// argument, so `abs(_)` is `x => abs(x)`.
pub fn close(mut argument: Expr) -> Expr {
    let mut parameters = Vec::new();
    if !is_bare(&argument) {
        fill(&mut argument, &mut parameters);
    }
    // `_ :: _` is stored right side first.
    parameters.sort_by_key(Pattern::span);
    let span = argument.span;
    let pattern = match parameters.len() {
        0 => return argument,
        1 => parameters.remove(0),
        _ => Pattern::Tuple(parameters, span),
    };
    let lambda = Lambda { pattern, body: argument, form: LambdaForm::Underscores, written: Written::default() };
    Expr { kind: ExprKind::Lambda(Arc::new(lambda)), span }
}

fn fill(expr: &mut Expr, parameters: &mut Vec<Pattern>) {
    match &mut expr.kind {
        ExprKind::Hole => {
            // No name that a user can type holds a backtick, so this one hides none of theirs.
            let text = format!("`{}", expr.span.start);
            parameters.push(Pattern::Name(Name { text: text.clone(), span: expr.span }));
            expr.kind = ExprKind::Name(text);
        }
        ExprKind::Interpolation(parts) | ExprKind::Tuple(parts) => {
            parts.iter_mut().for_each(|part| fill(part, parameters))
        }
        ExprKind::Record(fields) => fields.iter_mut().for_each(|(_, value)| fill(value, parameters)),
        ExprKind::Not(operand) | ExprKind::Negate(operand) => fill(operand, parameters),
        ExprKind::If(condition, then, otherwise) => {
            [condition, then].into_iter().chain(otherwise).for_each(|part| fill(part, parameters));
        }
        ExprKind::Block(statements) => {
            if let [only] = &mut statements[..]
                && let StatementKind::Expr(result) = &mut only.kind
            {
                fill(result, parameters);
            }
        }
        ExprKind::Chain(head, links) => {
            fill(head, parameters);
            for link in links {
                match &mut link.kind {
                    LinkKind::Binary(_, right) => fill(right, parameters),
                    LinkKind::Call(arguments) => {
                        arguments.iter_mut().for_each(|argument| fill(&mut argument.value, parameters))
                    }
                    LinkKind::Member(_)
                    | LinkKind::Pipe(_)
                    | LinkKind::Ascribe(_)
                    | LinkKind::Types(_)
                    | LinkKind::Match(_) => {}
                }
            }
        }
        ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Lambda(_) => {}
    }
}

/// `_` or `_: Type`
fn is_bare(argument: &Expr) -> bool {
    match &argument.kind {
        ExprKind::Chain(head, links) => {
            is_bare(head) && links.iter().all(|link| matches!(link.kind, LinkKind::Ascribe(_)))
        }
        kind => matches!(kind, ExprKind::Hole),
    }
}
