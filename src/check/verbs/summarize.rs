//! `summarize`: each row becomes a key and a state, and `reduceByKey` merges the states.

use super::drop_none::plain_fields;
use super::gathering::Frame;
use super::layout::{Layout, merging, packed, reading};
use super::{Binding, Call, Steps, closed, slot_of, spliced};
use crate::check::records::{Fields, fields_of};
use crate::check::{Checker, record, required, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Result, Span};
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

/// A verb's function of a group, taken apart.
pub struct Summary {
    /// What the function gives. It reads the variables that `reads` sets from `state`.
    pub results: Expr,
    pub reads: Steps,
    pub state: Expr,
    /// What sets the same variables for a group with no rows.
    pub zeros: Steps,
    pub states: States,
}

/// Each row as a key and a state.
pub struct States {
    names: Vec<Binding<'static>>,
    uses_place: bool,
    steps: Steps,
}

impl Checker<'_> {
    pub(super) fn summarize(&mut self, call: &Call) -> Result<Expr> {
        let (input, span) = (required(call.value("self")), call.span);
        let row = self.variable("row", input.ty.element(), span);
        let has_key = call.optional_function("key").is_some();
        let key = if has_key { self.key("key", &row, call)? } else { Expr::constant(Value::Int(0), Type::Int, span) };
        let Summary { results, mut reads, state, zeros, states } = self.summary(input, &row, key.clone(), call)?;
        let is_a_whole_row = *results.ty.present() == row.ty && matches!(row.ty, Type::Record(..));
        if !is_a_whole_row && !matches!(results.ty, Type::Record(..)) {
            return call
                .refuse("the function of summarize must give a record, which names each result".into(), &results);
        }

        let merged_key = self.variable("key", &key.ty, span);
        let mut fields = self.result_fields(results.clone(), &mut reads);
        let key_fields = if has_key { key_beside(&mut fields, &key, &merged_key, &row) } else { Vec::new() };
        if let Some((name, _)) = key_fields.iter().find(|(name, _)| fields.iter().any(|field| field.0 == *name)) {
            return call.refuse(format!("`{name}` names both a field of the key and a result; rename one"), &results);
        }
        let finish = Expr::block(reads, record([key_fields, fields].concat(), span));
        let merged = if has_key {
            ".reduceByKey(merge)"
        } else {
            ".union(parallelize(List((0, zero)), 1)).reduceByKey(merge, 1)"
        };
        let zero = packed(zeros.into_iter().map(|(_, zero)| zero).collect(), span);
        let names = vec![closed("finish", vec![slot_of(&merged_key), slot_of(&state)], finish), spliced("zero", zero)];
        self.after_states(states, &format!("{merged}.map((key, state) => finish(key, state))"), names, span)
    }

    /// Checks the function `f` of a call, for the groups that `key` makes of each `row` of `input`.
    pub(super) fn summary(&mut self, input: Expr, row: &Expr, key: Expr, call: &Call) -> Result<Summary> {
        let (span, mut steps) = (call.span, Vec::new());
        let group = self.begin_gathering(row).add_group(Frame::All, span);
        let results = self.lifted_call(&call.function("f"), &[group], call);
        let (mut gathering, results) = (self.end_gathering(), results?);

        let row_steps = std::mem::take(&mut gathering.row_steps);
        let leaves = gathering.leaves_of(Frame::All);
        let starts = packed(leaves.iter().map(|leaf| leaf.start.clone()).collect(), span);
        let zeros = leaves.iter().map(|leaf| (slot_of(&leaf.variable), leaf.zero.clone())).collect();
        let state = self.variable("state", &starts.ty, span);
        let start = Expr::block(row_steps, tuple(vec![key, starts], span));
        let (rows, parameters) = if gathering.uses_place {
            (self.add_named("rows", input, &mut steps), vec![slot_of(row), slot_of(&gathering.place)])
        } else {
            (input, vec![slot_of(row)])
        };
        let names = vec![
            merging("merge", &leaves, Layout::Packed, span),
            spliced("rows", rows),
            closed("start", parameters, start),
        ];
        let states = States { names, uses_place: gathering.uses_place, steps };
        Ok(Summary { results, reads: reading(&leaves, Layout::Packed, &state), state, zeros, states })
    }

    /// The RDD of `states`, and then the calls in `text`. Those may use `merge`, and `names`.
    pub(super) fn after_states(&mut self, states: States, text: &str, names: Vec<Binding>, span: Span) -> Result<Expr> {
        let text = if states.uses_place {
            format!("{{ {}\nplaced{text} }}", with_places())
        } else {
            format!("rows.map(start){text}")
        };
        Ok(Expr::block(states.steps, self.expand_text(&text, [states.names, names].concat(), span)?))
    }

    /// The fields of a record, which are None if it is. The steps that they need are added.
    fn result_fields(&mut self, mut results: Expr, steps: &mut Steps) -> Fields {
        while let Op::Block(slots) = results.op {
            let inner = results.args.pop().expect("a block has a result");
            steps.extend(slots.into_iter().zip(results.args));
            results = inner;
        }
        if let Op::Tuple = results.op {
            return results.ty.field_names().into_iter().zip(results.args).collect();
        }
        fields_of(&self.named(results, steps))
    }
}

/// The fields of the key that come before the `results`. Where those hold a row of the group, as `g.maxBy` gives one,
/// they have the key's plain fields already, and are given its values, which are there even if the row is not.
fn key_beside(results: &mut Fields, key: &Expr, merged: &Expr, row: &Expr) -> Fields {
    let (names, plain) = (row.ty.field_names(), plain_fields(key, row));
    let mut held = Vec::new();
    for (name, value) in results.iter_mut() {
        let Op::Field(index) = value.op else { continue };
        let is_of_a_row = *value.args[0].ty.present() == row.ty && names.get(index) == Some(name);
        if let Some(part) = plain.iter().position(|field| *field == Some(index)).filter(|_| is_of_a_row) {
            *value = if let Op::Tuple = key.op { merged.clone().field(part, merged.span) } else { merged.clone() };
            held.push((name.clone(), part));
        }
    }
    if matches!(key.ty, Type::Tuple(_)) && held.len() == plain.len() {
        return Vec::new();
    }
    let fields = named_key(key, merged, row).into_iter().enumerate();
    fields.filter(|(part, (name, _))| !held.contains(&(name.clone(), *part))).map(|(_, field)| field).collect()
}

/// The fields that a key gives its summary. `key` is how it is made from `row`, and `merged` holds it.
pub fn named_key(key: &Expr, merged: &Expr, row: &Expr) -> Fields {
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
