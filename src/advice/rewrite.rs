//! Edits to the user's text, in the user's own style.

use std::sync::Arc;

use super::Evidence;
use crate::diagnostic::{Sources, Span};
use crate::driver::Call;
use crate::syntax;
use crate::syntax::ast::{self, ExprKind, Lambda, LambdaForm, Pattern, StatementKind};

pub struct Edit {
    pub span: Span,
    pub text: String,
}

pub fn replace(span: Span, text: impl Into<String>) -> Edit {
    Edit { span, text: text.into() }
}

/// The lines that the edits touch, by number, as they would be afterwards.
pub fn rewritten(edits: &[Edit], sources: &Sources) -> Vec<(usize, String)> {
    let mut edits: Vec<&Edit> = edits.iter().collect();
    edits.sort_by_key(|edit| edit.span);
    // An edit that removes a whole line starts at the end of the line before.
    let lines = |edit: &Edit| {
        let text = sources.text(edit.span);
        let blank = text.len() - text.trim_start().len();
        sources.lines_around(Span { start: edit.span.start + blank, ..edit.span })
    };
    let share_a_line = |a: &&Edit, b: &&Edit| a.span.source == b.span.source && lines(b).start <= lines(a).end;
    let apply = |edits: &[&Edit]| {
        let whole = lines(edits[0]).to(lines(edits[edits.len() - 1]));
        let mut text = sources.text(whole).to_string();
        for edit in edits.iter().rev() {
            text.replace_range(edit.span.start.saturating_sub(whole.start)..edit.span.end - whole.start, &edit.text);
        }
        (sources.line(whole), text)
    };
    edits.chunk_by(share_a_line).map(apply).collect()
}

/// A lambda `(key, value) => body`, with its own text, which its spans count from.
pub struct PairLambda<'a> {
    pub text: &'a str,
    pub value: Pattern,
    lambda: Arc<Lambda>,
}

impl PairLambda<'_> {
    /// The second part of a body that is just a pair.
    pub fn new_value(&self) -> Option<&str> {
        let ExprKind::Tuple(parts) = &unwrapped(&self.lambda.body).kind else { return None };
        self.text.get(parts.get(1)?.span.range())
    }
}

fn unwrapped(expr: &ast::Expr) -> &ast::Expr {
    match &expr.kind {
        ExprKind::Block(statements) => match &statements[..] {
            [ast::Statement { kind: StatementKind::Expr(only), .. }] => unwrapped(only),
            _ => expr,
        },
        _ => expr,
    }
}

impl Evidence<'_> {
    /// The `|>` or `.` before a call, with the space around it; and the call.
    fn link(&self, call: Span) -> Option<(Span, &'static str)> {
        let before = self.text(Span { start: 0, end: call.start, ..call }).trim_end();
        let (rest, joiner) = before
            .strip_suffix("|>")
            .map(|rest| (rest, " |> "))
            .or(before.strip_suffix('.').map(|rest| (rest, ".")))?;
        // A comment may end the line before, and must keep its line end.
        let has_comment =
            rest.trim_end().rsplit('\n').next().is_some_and(|line| line.contains("//") || line.contains('#'));
        let start = if has_comment && rest[rest.trim_end().len()..].contains('\n') {
            rest.len()
        } else {
            rest.trim_end().len()
        };
        Some((Span { start, ..call }, joiner))
    }

    /// How the user joins calls here.
    pub(super) fn joiner(&self, call: Span) -> &'static str {
        self.link(call).map_or(" |> ", |(_, joiner)| joiner)
    }

    pub(super) fn remove(&self, call: Span) -> Option<Edit> {
        Some(replace(self.link(call)?.0, ""))
    }

    /// Puts `calls` in the place of one.
    pub(super) fn replace_with(&self, call: Span, calls: &[&str]) -> Option<Edit> {
        Some(replace(call, calls.join(self.link(call)?.1)))
    }

    pub(super) fn append(&self, call: &Call, calls: &[&str]) -> Edit {
        let joiner = if self.link(call.span).is_none() && !call.signature.has(crate::library::Tag::IsInfix) {
            "."
        } else {
            self.joiner(call.span)
        };
        let end = Span { start: call.span.end, ..call.span };
        replace(end, calls.iter().map(|call| format!("{joiner}{call}")).collect::<String>())
    }

    /// `, 8` if the call gave a partition count or a partitioner.
    pub(super) fn split_argument(&self, call: &Call) -> String {
        let after_name = self.text(call.span).split_once('(').and_then(|(_, rest)| rest.strip_suffix(')'));
        match call.given("numPartitions") {
            Some(_) if call.signature.parameters.len() == 2 => format!(", {}", after_name.unwrap_or("")),
            Some((.., span)) => format!(", {}", self.argument(call, span)),
            None => String::new(),
        }
    }

    /// The whole text of the argument that `part` lies in. An RDD's own span is only its last call.
    pub(super) fn argument(&self, call: &Call, part: Span) -> &str {
        let text = self.text(call.span);
        let written = syntax::parse(text, part.source).ok().and_then(|statements| {
            let StatementKind::Expr(ast::Expr { kind: ExprKind::Chain(_, links), .. }) = &statements.first()?.kind
            else {
                return None;
            };
            let ast::LinkKind::Call(arguments) = &links.first()?.kind else { return None };
            let at = part.start.checked_sub(call.span.start)?;
            text.get(arguments.iter().find(|argument| argument.value.span.range().contains(&at))?.value.span.range())
        });
        written.unwrap_or(self.text(part))
    }

    pub(super) fn pair_lambda(&self, function: Span) -> Option<PairLambda<'_>> {
        let text = self.text(function);
        let statements = syntax::parse(text, function.source).ok()?;
        let StatementKind::Expr(expr) = &statements.first()?.kind else { return None };
        let ExprKind::Lambda(lambda) = &unwrapped(expr).kind else { return None };
        let (Pattern::Tuple(parts, _), LambdaForm::Arrow) = (&lambda.pattern, &lambda.form) else { return None };
        Some(PairLambda { text, value: parts.get(1)?.clone(), lambda: lambda.clone() })
    }
}
