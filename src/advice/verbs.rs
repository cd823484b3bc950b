//! Advice about table verbs.

use super::lambdas::essence;
use super::{Advice, Evidence};
use crate::data::{Type, quoted_field};
use crate::diagnostic::Span;
use crate::eval::{Expr, Op};
use crate::library::{self, Aggregate, Body, Narrow, Operator, Sweep, Tag, Wide};
use crate::lineage::RddId;

/// The operators of a verb all have its span, and none of them is in the text.
pub fn edits_a_verb(evidence: &Evidence, advice: &Advice) -> bool {
    let is_verb = |span: Span| {
        let name = evidence.text(span).trim_start_matches(['.', '|', '>', ' ', '\n']).split('(').next().unwrap_or("");
        library::named(name).any(|form| matches!(form.body, Body::Recipe(_)) && form.takes_receiver(&Type::Int.rdd()))
    };
    advice.edits.iter().any(|edit| is_verb(edit.span))
}

/// The lambda of a `groupBy`'s next step, and which of its names are the key and the rows.
struct Summary<'a> {
    evidence: &'a Evidence<'a>,
    known: Vec<(usize, Vec<usize>)>,
    rows_path: Vec<usize>,
}

impl Summary<'_> {
    fn is_at(&mut self, expr: &Expr, path: &[usize]) -> bool {
        expr.path_among(&mut self.known).is_some_and(|found| found == path)
    }

    /// If `expr` only aggregates the rows: the same as a call on a group `g`.
    fn aggregate(&mut self, expr: &Expr) -> Option<String> {
        let Op::Call(function) = &expr.unconverted().op else { return None };
        let (args, rows_path) = (&expr.unconverted().args, self.rows_path.clone());
        let receiver = args.first()?.unconverted();
        let aggregates = function.tags.iter().any(|tag| matches!(tag, Tag::Aggregates(_)));
        match &args[1..] {
            [] if function.has(Tag::Size) && self.is_at(receiver, &rows_path) => Some("g.count".into()),
            [test] if function.has(Tag::Aggregates(Aggregate::Count)) && self.is_at(receiver, &rows_path) => {
                Some(format!("g.count({})", self.evidence.text(test.span)))
            }
            [] if aggregates => {
                let (Op::Call(map), [rows, f]) = (&receiver.op, &receiver.args[..]) else { return None };
                let is_of_rows = map.sweep() == Some(Sweep::Map) && self.is_at(rows, &rows_path);
                is_of_rows.then(|| format!("g.{}({})", function.name, self.evidence.text(f.span)))
            }
            _ => None,
        }
    }
}

pub fn group_for_summary(evidence: &Evidence, grouped: RddId) -> Option<Advice> {
    let group = evidence.calls.maker(grouped).filter(|call| call.operator == Operator::Wide(Wide::GroupBy))?;
    let (next, key) = (evidence.calls.only_use(grouped)?, group.function("f"));
    let f = next.optional_function("f").filter(|f| !f.has_effects)?;
    let is_of_values = match next.operator {
        Operator::Narrow(Narrow::MapValues) => true,
        Operator::Narrow(Narrow::Map) => false,
        _ => return None,
    };
    let (body, known) = essence(&f);
    let mut summary = Summary { evidence, known, rows_path: if is_of_values { vec![] } else { vec![1] } };
    let parts = if let Op::Tuple = body.op { &body.args[..] } else { std::slice::from_ref(body) };
    // The rewritten line gives the same rows as the old one, so that what follows it still fits.
    let (mut results, mut reads) = (Vec::new(), Vec::new());
    for (at, part) in parts.iter().enumerate() {
        let label = if let Type::Record(names, _) = &body.ty {
            format!("{} = ", quoted_field(names.get(at)?))
        } else {
            String::new()
        };
        if !is_of_values && summary.is_at(part, &[0]) {
            reads.push(format!("{label}s.key"));
            continue;
        }
        let aggregate = summary.aggregate(part)?;
        let unwrap = if aggregate.starts_with("g.count") || part.ty.is_optional() { "" } else { ".get" };
        results.push(format!("value{} = {aggregate}", results.len() + 1));
        reads.push(format!("{label}s.value{}{unwrap}", results.len()));
    }
    let mut row = if let Op::Tuple = body.op { format!("({})", reads.join(", ")) } else { reads.concat() };
    if is_of_values {
        row = format!("(s.key, {row})");
    }
    let key_name = key_name(&key.body, &key.parameters[0]).filter(|_| !results.is_empty())?;
    let summarize = format!("summarize({}, g => ({}))", evidence.text(key.span), results.join(", "));
    let reshape = format!("map(s => {})", row.replace("s.key", &format!("s.{}", quoted_field(&key_name))));
    let shuffles = evidence.shuffles(group);
    Some(Advice {
        rule: "group-for-summary",
        message: "groupBy gathers every row, but they are only aggregated, which summarize does".into(),
        labels: vec![(group.span, "every row is shuffled here".into()), (next.span, "and aggregated here".into())],
        saves: format!(
            "summarize combines first, so it shuffles one record for each key and partition in place of every row{}",
            evidence.measured(&shuffles)
        ),
        edits: vec![evidence.replace_with(group.span, &[&summarize, &reshape])?, evidence.remove(next.span)?],
    })
}

/// What summarize calls the key, unless it takes it apart.
fn key_name(key: &Expr, row: &Type) -> Option<String> {
    match key.path_from(0).as_deref() {
        Some([field]) => row.field_names().get(*field).cloned(),
        Some([_, _, ..]) => None,
        _ => (!matches!(key.ty, Type::Record(..))).then(|| "key".into()),
    }
}
