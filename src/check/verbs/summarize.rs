//! `summarize`: each row becomes a key and a state, and `reduceByKey` merges the states.

use super::aggregates::{Frame, Gathering, Layout, merging, packed, reading};
use super::{Call, closed, slot_of, spliced};
use crate::check::records::{Fields, fields_of};
use crate::check::{Checker, record, required, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::eval::{Expr, Op};

/// More rows than any partition has, so that places rise from one partition to the next.
const ROWS_PER_PARTITION: i64 = 1 << 40;

/// Each row with its place: its partition's number, and then its number there. This takes no job.
pub fn with_places() -> String {
    format!(
        "count = rows.getNumPartitions
         placed = rows.zipWithUniqueId.map((row, id) => start(row, id % count * {ROWS_PER_PARTITION} + id / count))"
    )
}

impl Checker<'_> {
    pub(super) fn summarize(&mut self, call: &Call) -> Result<Expr> {
        let (span, mut steps) = (call.span, Vec::new());
        let input = required(call.value("self"));
        let row = self.variable("row", input.ty.element(), span);
        let has_key = call.optional_function("key").is_some();
        let key = if has_key { self.key("key", &row, call)? } else { Expr::constant(Value::Int(0), Type::Int, span) };

        let group = self.begin_gathering(&row).add_group(Frame::All, span);
        let results = self.lifted_call(&call.function("f"), &[group], call);
        let (mut gathering, results) = (self.end_gathering(), results?);
        if !matches!(results.ty, Type::Record(..)) {
            return call
                .refuse("the function of summarize must give a record, which names each result".into(), &results);
        }

        let leaves = gathering.leaves_of(Frame::All);
        let starts = packed(leaves.iter().map(|leaf| leaf.start.clone()).collect(), span);
        let zero = packed(leaves.iter().map(|leaf| leaf.zero.clone()).collect(), span);
        let [merged_key, state] =
            [("key", &key.ty), ("state", &starts.ty)].map(|(name, ty)| self.variable(name, ty, span));
        let key_fields = if has_key { named_key(&key, &merged_key, &row) } else { Vec::new() };
        let finish = self.flat_record(key_fields, results, call)?;
        let finish = Expr::block(reading(&leaves, Layout::Packed, &state), finish);
        let mut names = vec![
            merging("merge", &leaves, Layout::Packed, span),
            closed("finish", vec![slot_of(&merged_key), slot_of(&state)], finish),
            spliced("zero", zero),
        ];
        let start = Expr::block(std::mem::take(&mut gathering.row_steps), tuple(vec![key, starts], span));
        let Gathering { place, uses_place, .. } = gathering;

        let states = if uses_place { "placed" } else { "rows.map(start)" };
        let merged = if has_key {
            ".reduceByKey(merge)"
        } else {
            ".union(parallelize(List((0, zero)), 1)).reduceByKey(merge, 1)"
        };
        let mut text = format!("{states}{merged}.map((key, state) => finish(key, state))");
        if uses_place {
            text = format!("{{ {}\n{text} }}", with_places());
            names.push(spliced("rows", self.add_named("rows", input, &mut steps)));
            names.push(closed("start", vec![slot_of(&row), slot_of(&place)], start));
        } else {
            names.extend([spliced("rows", input), closed("start", vec![slot_of(&row)], start)]);
        }
        Ok(Expr::block(steps, self.expand_text(&text, names, span)?))
    }

    fn flat_record(&mut self, mut fields: Fields, results: Expr, call: &Call) -> Result<Expr> {
        if let Some((name, _)) = fields.iter().find(|(name, _)| results.ty.field_names().contains(name)) {
            return call.refuse(format!("`{name}` names both a field of the key and a result; rename one"), &results);
        }
        let mut steps = Vec::new();
        if let Op::Tuple = results.op {
            fields.extend(results.ty.field_names().into_iter().zip(results.args));
        } else {
            fields.extend(fields_of(&self.named(results, &mut steps)));
        }
        Ok(Expr::block(steps, record(fields, call.span)))
    }
}

/// The fields that a key gives its summary. `key` is how it is made from `row`, and `merged` holds it.
fn named_key(key: &Expr, merged: &Expr, row: &Expr) -> Fields {
    let path = key.path_from(slot_of(row)).filter(|path| !path.is_empty());
    let field = path.map(|path| {
        let (last, outer) = path.split_last().expect("it is not empty");
        let holder =
            outer.iter().fold(&row.ty, |ty, index| ty.required().fields().get(*index).unwrap_or(&Type::Nothing));
        holder.required().field_names().get(*last).cloned().unwrap_or("key".into())
    });
    match field {
        Some(name) => vec![(name, merged.clone())],
        None if matches!(key.ty, Type::Record(..)) => fields_of(merged),
        None => vec![("key".into(), merged.clone())],
    }
}
