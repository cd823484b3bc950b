//! Ranks the rows of a group by the values that were aggregated.

use std::cmp::Ordering;

use super::Tracer;
use super::leads::Lead;
use super::measures::{Measure, Role, need_of};
use super::paths::SAMPLE_ROWS;
use crate::data::text::to_source;
use crate::data::{Need, RowId, RowSet, Type, Value};
use crate::diagnostic::Result;
use crate::lineage::RddId;

/// A measure, with its value's place in a row of the parent.
pub struct Named {
    pub measure: Measure,
    /// That of the result's field.
    pub name: Option<String>,
}

impl Named {
    fn reason(&self, rank: usize, mut value: &Value, row: &Type) -> Option<String> {
        let part = |ty: &Type, at: usize| ty.required().fields().get(at).cloned().unwrap_or(Type::Nothing);
        let mut ty = self.measure.value.iter().fold(row.clone(), |ty, at| part(&ty, *at));
        // `minBy` and `maxBy` break ties by a row's place.
        if matches!(ty.required().fields(), [_, Type::Long]) {
            (value, ty) = (value.field(0), part(&ty, 0));
        }
        let value = to_source(value, ty.present(), 60);
        let name = self.name.as_ref().map(|name| format!("`{name}`"));
        match (self.measure.role, name) {
            (Role::Added, name) => Some(format!("contributes {value} to {}", name.as_deref().unwrap_or("the sum"))),
            _ if rank > 0 => None,
            (_, Some(name)) => Some(format!("decides {name}, with {value}")),
            (Role::Least, None) => Some(format!("has the least value, {value}")),
            (Role::Greatest, None) => Some(format!("has the greatest value, {value}")),
        }
    }
}

/// Which of two values matters more.
fn precedence(role: Role, a: &Value, b: &Value) -> Ordering {
    match role {
        Role::Least => a.cmp(b),
        Role::Greatest => b.cmp(a),
        Role::Added => b.double().abs().total_cmp(&a.double().abs()),
    }
}

/// None, and what an aggregation puts in its place.
fn is_blank(role: Role, value: &Value) -> bool {
    match (role, value) {
        (_, Value::None | Value::SomeNone(_)) => true,
        (Role::Least, Value::Int(i64::MAX)) | (Role::Greatest, Value::Int(i64::MIN)) => true,
        (Role::Least, Value::Double(x)) => *x == f64::INFINITY,
        (Role::Greatest, Value::Double(x)) => *x == f64::NEG_INFINITY,
        (Role::Added, number) => number.double() == 0.0,
        _ => false,
    }
}

/// Keeps the few that matter most. Of equal ones, the earlier stays.
fn admit(best: &mut Vec<(RowId, Value)>, role: Role, row: RowId, value: Value) {
    let place = best.partition_point(|(_, kept)| precedence(role, kept, &value).is_le());
    if place < SAMPLE_ROWS && !is_blank(role, &value) {
        best.insert(place, (row, value));
        best.truncate(SAMPLE_ROWS);
    }
}

impl Tracer<'_, '_> {
    pub(super) fn leads_among(&mut self, rdd: RddId, members: &RowSet, measures: &[Named]) -> Result<Vec<Lead>> {
        let need = measures.iter().fold(Need::Nothing, |all, it| all.and(need_of(&it.measure.value)));
        let partitions = self.scan(rdd, members.partitions(), need, |batches, context| {
            let (mut cursor, mut start, mut best) =
                (members.cursor(context.partition), 0, vec![Vec::new(); measures.len()]);
            while !cursor.is_done()
                && let Some(batch) = batches.next().transpose()?
            {
                let picked = cursor.pick(batch.len());
                for (Named { measure, .. }, best) in measures.iter().zip(&mut best) {
                    let values = measure.value.iter().fold(batch.clone(), |part, index| part.field(*index));
                    for row in &picked {
                        let id = RowId { partition: context.partition, position: start + u64::from(*row) };
                        admit(best, measure.role, id, values.value(*row as usize));
                    }
                }
                start += batch.len() as u64;
            }
            Ok(best)
        })?;
        let (row_type, mut leads) = (&self.lineage()[rdd].row, Vec::new());
        for (at, named) in measures.iter().enumerate() {
            let mut best = Vec::new();
            for (row, value) in partitions.iter().flat_map(|partition| partition[at].clone()) {
                admit(&mut best, named.measure.role, row, value);
            }
            let ranked = best.iter().enumerate();
            leads.extend(ranked.map(|(rank, (row, value))| Lead {
                row: *row,
                reason: named.reason(rank, value, row_type),
                rank,
            }));
        }
        Ok(leads)
    }
}
