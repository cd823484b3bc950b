//! A `var` inside a function. A statement that changes some of them becomes a binding of their new values.

use crate::diagnostic::Span;
use crate::syntax::ast::{Expr, ExprKind, Keyword, Literal, Name, Pattern, Statement, StatementKind};
use crate::syntax::build::{self, Bundle};
use crate::syntax::names;

/// If `statement` changes any of the block's `variables`: those, and what they become.
pub fn assignment(statement: &Statement, variables: &[&Name]) -> Option<(Pattern, Expr)> {
    if variables.is_empty() {
        return None;
    }
    let mut changed = names::assigned(std::slice::from_ref(statement));
    changed.retain(|name| variables.iter().any(|variable| variable.text == name.text));
    changed.first()?;
    let span = statement.span;
    let Bundle { value: state, pattern } = build::bundle(&changed, span);
    let after = |body: Vec<Statement>| state_after(body, &changed, span);
    let value = match &statement.kind {
        StatementKind::Update(_, value) => value.clone(),
        StatementKind::For(item, items, body) => {
            let step =
                build::lambda(Pattern::Tuple(vec![pattern.clone(), item.clone()], span), after(body.clone()), span);
            let items = build::followed_by(items.clone(), [build::member("toList", items.span)]);
            build::followed_by(build::method(items, "foldLeft", [state], span), [build::arguments([step], span)])
        }
        StatementKind::While(condition, body) => {
            let next = |goes_on, state| Expr {
                kind: ExprKind::Tuple(vec![build::literal(Literal::Bool(goes_on), span), state]),
                span,
            };
            let step = build::conditional(
                condition.clone(),
                next(true, after(body.clone())),
                Some(next(false, state.clone())),
                span,
            );
            build::call("repeat while", [state, build::lambda(pattern.clone(), step, span)], span)
        }
        StatementKind::Expr(Expr { kind: ExprKind::If(condition, then, otherwise), .. }) => {
            let side = |side: &Expr| after(build::statements_of(side.clone()));
            build::conditional((**condition).clone(), side(then), Some(otherwise.as_deref().map_or(state, side)), span)
        }
        StatementKind::Expr(block) => after(build::statements_of(block.clone())),
        // A plain binding already hides the old value.
        StatementKind::Bind(own, value, _) => return Some((own.clone(), value.clone())),
        _ => return None,
    };
    Some((pattern, value))
}

/// A block that has the variables as its own, runs `body`, and gives them.
fn state_after(body: Vec<Statement>, variables: &[&Name], span: Span) -> Expr {
    let Bundle { value, pattern } = build::bundle(variables, span);
    let start = build::binding(pattern, value.clone(), Keyword::Var);
    build::block([vec![start], body, vec![build::statement(value)]].concat(), span)
}
