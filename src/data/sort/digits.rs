//! A sort key as a run of numbers, each with no more bits than its values need.

use std::borrow::Cow;

use crate::data::order::{sort_prefixes, string_prefixes};
use crate::data::value::double_rank;
use crate::data::{BATCH_ROWS, Column, Decimals, KeyTable, Strings, all_present};

/// At most so many strings are looked at to tell whether some repeat.
const SAMPLE: usize = 2048;

/// A part of a key that has no parts itself.
pub struct Leaf<'c> {
    column: Cow<'c, Column>,
    /// Which rows have it, unless all do.
    present: Option<Vec<bool>>,
}

/// The leaves of `keys`, the one that counts most first.
pub fn leaves<'c>(keys: &'c Column, present: Option<Vec<bool>>, out: &mut Vec<Leaf<'c>>) {
    match keys {
        Column::Struct(_, fields) => fields.iter().for_each(|field| leaves(field, present.clone(), out)),
        Column::Option(flags, inner) if all_present(flags) => leaves(inner, present, out),
        Column::Option(flags, inner) => {
            let is_held = |row: usize| flags[row] && present.as_ref().is_none_or(|outer| outer[row]);
            let held = (0..flags.len()).map(is_held).collect();
            out.push(Leaf { column: Cow::Owned(Column::Bool(flags.clone())), present });
            leaves(inner, Some(held), out);
        }
        leaf => out.push(Leaf { column: Cow::Borrowed(leaf), present }),
    }
}

impl<'c> Leaf<'c> {
    /// Whether the rows are in its order already, so that a stable sort need not look at it last.
    pub fn is_in_order(&self, ascending: bool) -> bool {
        let Column::Int(values) = &*self.column else { return false };
        self.present.is_none() && values.is_sorted_by(|a, b| if ascending { a <= b } else { a >= b })
    }

    pub fn is_text(&self) -> bool {
        matches!(*self.column, Column::Str(_))
    }

    /// `is_last` if no leaf follows, so that nothing is gained by knowing which of its values are equal.
    pub fn digit(&self, is_last: bool, ascending: bool) -> Digit<'c> {
        let (mut numbers, is_exact) = match &self.column {
            Cow::Borrowed(Column::Int(values) | Column::Decimal(Decimals::Narrow { unscaled: values, .. })) => {
                (Numbers::Ints(values), true)
            }
            Cow::Borrowed(Column::Double(values)) => (Numbers::Doubles(values), true),
            Cow::Borrowed(column @ Column::Str(_)) if !is_last && has_repeats(column) => {
                (Numbers::Listed(ranks(column)), true)
            }
            Cow::Borrowed(Column::Str(strings)) => {
                (Numbers::Listed(string_prefixes(strings, common_start(strings))), false)
            }
            other => (Numbers::Listed(sort_prefixes(other)), matches!(**other, Column::Bool(_))),
        };
        let len = self.column.len();
        if let Some(present) = &self.present {
            // Absent rows must tie, and with any value that is there they take no more bits.
            let any = present.iter().position(|is| *is).unwrap_or(0);
            numbers = Numbers::Listed((0..len).map(|row| numbers.get(if present[row] { row } else { any })).collect());
        }
        let (mut least, mut most) = (u64::MAX, 0);
        for number in (0..len).map(|row| numbers.get(row)) {
            (least, most) = (least.min(number), most.max(number));
        }
        let bits = u64::BITS - (most - least).leading_zeros();
        Digit { numbers, origin: if ascending { least } else { most }, bits, is_exact }
    }
}

/// A number for each row, which never contradicts the order that is wanted.
pub struct Digit<'c> {
    numbers: Numbers<'c>,
    /// The number that comes first.
    origin: u64,
    pub bits: u32,
    /// Rows with one number have one value.
    pub is_exact: bool,
}

enum Numbers<'c> {
    Ints(&'c [i64]),
    Doubles(&'c [f64]),
    Listed(Vec<u64>),
}

impl Numbers<'_> {
    #[inline(always)]
    fn get(&self, row: usize) -> u64 {
        match self {
            Numbers::Ints(values) => values[row] as u64 ^ 1 << 63,
            Numbers::Doubles(values) => double_rank(values[row]),
            Numbers::Listed(numbers) => numbers[row],
        }
    }
}

impl Digit<'_> {
    #[inline(always)]
    pub fn get(&self, row: usize) -> u64 {
        self.numbers.get(row).abs_diff(self.origin)
    }
}

fn has_repeats(strings: &Column) -> bool {
    let rows: Vec<u32> = (0..strings.len() as u32).step_by((strings.len() / SAMPLE).max(8)).collect();
    KeyTable::default().insert(&strings.take(&rows)).1.len() < rows.len()
}

/// Each string's place among the distinct ones.
fn ranks(strings: &Column) -> Vec<u64> {
    let (mut table, mut ids) = (KeyTable::default(), Vec::with_capacity(strings.len()));
    for start in (0..strings.len()).step_by(BATCH_ROWS) {
        let some = strings.slice(start..strings.len().min(start + BATCH_ROWS));
        ids.extend(table.insert(&some).0.into_iter().map(u64::from));
    }
    let mut places = vec![0u32; table.len()];
    let order = table.keys().map_or(Vec::new(), |keys| super::sort_order(keys, true));
    order.into_iter().zip(0..).for_each(|(id, place)| places[id as usize] = place);
    ids.iter_mut().for_each(|id| *id = places[*id as usize].into());
    ids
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
