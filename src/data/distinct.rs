//! Dropping the repeats from lists.

use super::{Column, KeyTable, lay_out};

/// Whole numbers get a bit each if that takes no more than so many for each item.
const BITS_FOR_AN_ITEM: u64 = 64;

/// In Scala's collections -0.0 is 0.0, though as a key of an RDD it is not.
pub fn without_negative_zeros(values: &Column) -> Column {
    match values {
        Column::Double(numbers) => Column::doubles(numbers.iter().map(|x| x + 0.0)),
        Column::Option(present, inner) => Column::Option(present.clone(), Box::new(without_negative_zeros(inner))),
        other => other.clone(),
    }
}

/// Each of `lists` with each of its items once, where it first came.
pub fn distinct_items(lists: &Column) -> Column {
    let Column::List(extents, _) = lists else { return lists.clone() };
    let (items, lengths) = (lists.flatten(), extents.iter().map(|[start, end]| (end - start) as usize));
    let numbers = items.as_ints();
    let (least, most) = numbers.iter().fold((i64::MAX, i64::MIN), |(least, most), n| (least.min(*n), most.max(*n)));
    let (kept, lengths) = if most.abs_diff(least) < BITS_FOR_AN_ITEM * numbers.len() as u64 {
        first_of_each(lengths, most.abs_diff(least) as usize + 1, |item| numbers[item].abs_diff(least) as usize)
    } else {
        let (mut table, mut ids) = (KeyTable::default(), Vec::with_capacity(items.len()));
        items.clone().batches().for_each(|some| ids.extend(table.insert(&without_negative_zeros(&some)).0));
        first_of_each(lengths, table.len(), |item| ids[item] as usize)
    };
    let mut extents = Vec::new();
    lay_out(&mut extents, 0, lengths.into_iter());
    Column::lists(extents, if kept.len() == items.len() { items } else { items.copy_of(&kept) })
}

/// The items that are first in their list to have their number, which is below `count`; and how many each list has.
fn first_of_each(
    lengths: impl Iterator<Item = usize>,
    count: usize,
    number: impl Fn(usize) -> usize,
) -> (Vec<u32>, Vec<usize>) {
    let (mut seen, mut kept, mut kept_lengths, mut start) = (vec![0u64; count.div_ceil(64)], Vec::new(), Vec::new(), 0);
    for len in lengths {
        let (first, mut next) = (kept.len(), kept.len());
        kept.resize(first + len, 0);
        // Writing every item and advancing by the test has no branch to mispredict.
        for item in start..start + len {
            let (word, bit) = (&mut seen[number(item) / 64], 1 << (number(item) % 64));
            kept[next] = item as u32;
            next += usize::from(*word & bit == 0);
            *word |= bit;
        }
        kept.truncate(next);
        if seen.len() < next - first {
            seen.fill(0);
        } else {
            kept[first..].iter().for_each(|item| seen[number(*item as usize) / 64] = 0);
        }
        kept_lengths.push(next - first);
        start += len;
    }
    (kept, kept_lengths)
}
