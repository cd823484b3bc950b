//! Comparing the rows of columns, in the same order as their values.

use std::cmp::Ordering;

use super::value::double_rank;
use super::{Column, Decimals, Strings};

/// Row `i` of `a` against row `j` of `b`, which has the same type.
pub fn compare(a: &Column, i: usize, b: &Column, j: usize) -> Ordering {
    match (a, b) {
        (Column::Int(a), Column::Int(b)) => a[i].cmp(&b[j]),
        (Column::Str(a), Column::Str(b)) => a.bytes_at(i).cmp(b.bytes_at(j)),
        (Column::Double(a), Column::Double(b)) => double_rank(a[i]).cmp(&double_rank(b[j])),
        (Column::Decimal(a), Column::Decimal(b)) => a.get(i).cmp(&b.get(j)),
        (Column::Bool(a), Column::Bool(b)) => a[i].cmp(&b[j]),
        (Column::Struct(_, a), Column::Struct(_, b)) => {
            first_difference(a.iter().zip(b).map(|(a, b)| compare(a, i, b, j)))
        }
        (Column::Option(p, a), Column::Option(q, b)) if p[i] && q[j] => compare(a, i, b, j),
        (Column::Option(p, _), Column::Option(q, _)) => p[i].cmp(&q[j]),
        (Column::List(p, a), Column::List(q, b)) => {
            let [left, right] = [p[i], q[j]].map(|[start, end]| start as usize..end as usize);
            let lengths = left.len().cmp(&right.len());
            first_difference(left.zip(right).map(|(i, j)| compare(a, i, b, j))).then(lengths)
        }
        _ => a.value(i).cmp(&b.value(j)),
    }
}

fn first_difference(mut orderings: impl Iterator<Item = Ordering>) -> Ordering {
    orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
}

/// A number for each row that never contradicts the rows' order; equal numbers decide nothing.
pub fn sort_prefixes(keys: &Column) -> Vec<u64> {
    match keys {
        Column::Int(values) => values.iter().map(|n| *n as u64 ^ 1 << 63).collect(),
        Column::Double(values) => values.iter().map(|x| double_rank(*x)).collect(),
        // Rounding never turns an order round, and gives numbers that hold across batches of any scale.
        Column::Decimal(numbers) => numbers.to_doubles().into_iter().map(double_rank).collect(),
        Column::Bool(values) => values.iter().map(|flag| u64::from(*flag)).collect(),
        Column::Str(strings) => string_prefixes(strings, 0),
        Column::Struct(_, fields) if !fields.is_empty() => sort_prefixes(&fields[0]),
        Column::Option(present, inner) => sort_prefixes(inner)
            .into_iter()
            .zip(present.iter())
            .map(|(prefix, is)| if *is { prefix } else { 0 })
            .collect(),
        other => vec![0; other.len()],
    }
}

pub(super) fn string_prefixes(strings: &Strings, skip: usize) -> Vec<u64> {
    let prefix = |bytes: &[u8]| match bytes.first_chunk::<8>() {
        Some(head) => u64::from_be_bytes(*head),
        None => bytes.iter().enumerate().fold(0, |prefix, (at, byte)| prefix | u64::from(*byte) << (56 - 8 * at)),
    };
    (0..strings.len()).map(|row| prefix(&strings.bytes_at(row)[skip..])).collect()
}

/// For each row, whether it differs from the one before. The first does.
pub fn changes(column: &Column) -> Vec<bool> {
    let mut changed = vec![false; column.len()];
    if let Some((first, rest)) = changed.split_first_mut() {
        *first = true;
        mark_changes(column, rest);
    }
    changed
}

/// `changed` has a flag for each row but the first.
fn mark_changes(column: &Column, changed: &mut [bool]) {
    fn mark(changed: &mut [bool], differs: impl Fn(usize) -> bool) {
        changed.iter_mut().enumerate().for_each(|(row, flag)| *flag |= differs(row));
    }
    match column.split_presence() {
        (None, Column::Int(values) | Column::Decimal(Decimals::Narrow { unscaled: values, .. })) => {
            mark(changed, |row| values[row] != values[row + 1]);
        }
        (None, Column::Double(values)) => mark(changed, |row| double_rank(values[row]) != double_rank(values[row + 1])),
        (None, Column::Str(strings)) => mark(changed, |row| strings.bytes_at(row) != strings.bytes_at(row + 1)),
        (None, Column::Struct(_, fields)) => fields.iter().for_each(|field| mark_changes(field, changed)),
        _ => mark(changed, |row| compare(column, row, column, row + 1).is_ne()),
    }
}
