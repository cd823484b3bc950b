//! Tuples of flags, short texts and small numbers: each fits one number, which is quick to look up.

use super::KeyTable;
use crate::data::{Column, Rows, Strings, View};

/// With more keys than this, the second table costs more than it saves.
const MAX_CODES: usize = 1 << 17;
const MAX_FIELDS: usize = 4;

/// Remembers the ids that such keys were given.
#[derive(Default)]
pub struct Codes {
    table: KeyTable,
    ids: Vec<u32>,
    /// For each field: numbers for the texts that are too long to be their own.
    texts: [KeyTable; MAX_FIELDS],
}

impl KeyTable {
    pub(super) fn coded_ids(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Option<Vec<u32>> {
        if self.len() > MAX_CODES {
            self.codes = None;
            return None;
        }
        let numbers = self.codes.get_or_insert_default().as_numbers(keys)?;
        let mut codes = self.codes.take()?;
        let mut rows = Vec::new();
        let places = codes.table.number_ids::<true>(&numbers, &mut rows);
        if !rows.is_empty() {
            let mut new = Vec::new();
            codes.ids.extend(self.encoded_ids::<true>(&keys.take(&rows), &mut new));
            firsts.extend(Rows::Picked(&new).gather(&rows));
        }
        let ids = Rows::Picked(&places).gather(&codes.ids);
        self.codes = Some(codes);
        Some(ids)
    }
}

impl Codes {
    pub fn bytes(&self) -> usize {
        self.table.bytes() + 8 * self.ids.len() + self.texts.iter().map(KeyTable::bytes).sum::<usize>()
    }

    /// Each field gets an equal share of the bits. Nothing if one does not fit its share.
    /// Different keys never get the same number, though one key may get several.
    fn as_numbers(&mut self, keys: &Column) -> Option<Vec<u64>> {
        let Column::Struct(len, fields) = keys else { return None };
        let bits = 64 / (2..=MAX_FIELDS).contains(&fields.len()).then_some(fields.len())?;
        let mut numbers = vec![0u64; *len];
        // Texts come last, as their work is the most to lose.
        let mut in_turn: Vec<_> = fields.iter().map(Column::split_presence).zip(&mut self.texts).collect();
        in_turn.sort_by_key(|((_, values), _)| matches!(values, Column::Str(_)));
        for (field, table) in in_turn {
            match field {
                (None, Column::Int(values)) => add(&mut numbers, values.iter().map(|n| *n as u64), bits),
                (None, Column::Bool(flags)) => add(&mut numbers, flags.iter().map(|is| u64::from(*is)), bits),
                (None, Column::Str(strings)) => add_texts(&mut numbers, strings, table, bits),
                _ => None,
            }?;
        }
        Some(numbers)
    }
}

/// Nothing if a part has more than `bits`.
#[inline(always)]
fn add(numbers: &mut [u64], parts: impl Iterator<Item = u64>, bits: usize) -> Option<()> {
    let mut all = 0;
    for (number, part) in numbers.iter_mut().zip(parts) {
        all |= part;
        *number = *number << bits | part;
    }
    (all >> bits == 0).then_some(())
}

/// The lowest bit says whether a part is a text's own bytes and length, or its id in `table`.
fn add_texts(numbers: &mut [u64], strings: &Strings, table: &mut KeyTable, bits: usize) -> Option<()> {
    let views = strings.views().iter();
    let longest = views.clone().map(|view| view.len()).max().unwrap_or(0);
    if 8 * longest + 3 <= bits {
        return add(numbers, views.map(|view| (view.bits() as u64 >> 32) << 3 | (view.len() as u64) << 1), bits);
    }
    if longest > View::INLINE || table.len() >> (bits - 1) > 0 {
        return None;
    }
    let ids = table.string_ids::<true>(strings, &mut Vec::new());
    add(numbers, ids.into_iter().map(|id| u64::from(id) << 1 | 1), bits)
}
