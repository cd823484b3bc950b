//! Comparing and sorting the rows of columns, in the same order as their values.

use std::cmp::Ordering;

use super::value::double_rank;
use super::{Column, Decimals, Rows, Strings, all_present};

/// So many rows for each prefix are too many to sort by comparing.
const MANY_TIES: usize = 16;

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

fn string_prefixes(strings: &Strings, skip: usize) -> Vec<u64> {
    let prefix = |bytes: &[u8]| match bytes.first_chunk::<8>() {
        Some(head) => u64::from_be_bytes(*head),
        None => bytes.iter().enumerate().fold(0, |prefix, (at, byte)| prefix | u64::from(*byte) << (56 - 8 * at)),
    };
    (0..strings.len()).map(|row| prefix(&strings.bytes_at(row)[skip..])).collect()
}

/// How many bytes all the strings start with alike, as URLs and timestamps do.
fn common_start(strings: &Strings) -> usize {
    let mut common = strings.bytes_at(0);
    for row in 1..strings.len() {
        common = &common[..common.iter().zip(strings.bytes_at(row)).take_while(|(a, b)| a == b).count()];
        if common.is_empty() {
            break;
        }
    }
    common.len()
}

/// The rows in order of `keys`. Equal keys keep their order, also when descending.
pub fn sort_order(keys: &Column, ascending: bool) -> Vec<u32> {
    let mut prefixes = match keys {
        Column::Option(present, values) if all_present(present) => return sort_order(values, ascending),
        Column::Decimal(Decimals::Narrow { unscaled, .. }) => {
            return sort_order(&Column::Int(unscaled.clone()), ascending);
        }
        _ if keys.is_empty() => return Vec::new(),
        Column::Str(strings) => string_prefixes(strings, common_start(strings)),
        other => sort_prefixes(other),
    };
    if !ascending {
        prefixes.iter_mut().for_each(|prefix| *prefix = !*prefix);
    }
    // Plain 64-bit numbers sort fastest, so each row's number shares one with what fits of its prefix.
    let (least, most) = prefixes.iter().fold((u64::MAX, 0), |(least, most), p| (least.min(*p), most.max(*p)));
    let row_bits = usize::BITS - keys.len().leading_zeros();
    let dropped = row_bits.saturating_sub((most - least).leading_zeros());
    let mut packed = prefixes;
    for (row, prefix) in packed.iter_mut().enumerate() {
        *prefix = (*prefix - least) >> dropped << row_bits | row as u64;
    }
    packed.sort_unstable();
    if let Column::Struct(len, fields) = keys
        && let [first, rest @ ..] = &fields[..]
        && !rest.is_empty()
        && packed.chunk_by(|a, b| a >> row_bits == b >> row_bits).count() * MANY_TIES < *len
    {
        // Sorting by the other fields and then stably by the first compares no whole rows.
        let rest = if let [only] = rest { only.clone() } else { Column::Struct(*len, rest.to_vec()) };
        let by_rest = sort_order(&rest, ascending);
        return Rows::Picked(&sort_order(&first.take(&by_rest), ascending)).gather(&by_rest);
    }
    let mut order: Vec<u32> = packed.iter().map(|entry| (entry & ((1 << row_bits) - 1)) as u32).collect();
    if dropped > 0 || !matches!(keys, Column::Int(_) | Column::Double(_)) {
        let mut start = 0;
        for ties in packed.chunk_by(|a, b| a >> row_bits == b >> row_bits) {
            if ties.len() > 1 {
                order[start..start + ties.len()].sort_by(|i, j| {
                    let ordering = compare(keys, *i as usize, keys, *j as usize);
                    if ascending { ordering } else { ordering.reverse() }
                });
            }
            start += ties.len();
        }
    }
    order
}
