//! Tuples of flags, short codes and small numbers: each fits one number, which is quick to look up.

use super::KeyTable;
use crate::data::{Column, Rows};

/// With more keys than this, the second table costs more than it saves.
const MAX_CODES: usize = 1 << 14;

/// Remembers the ids that such keys were given.
#[derive(Default)]
pub struct Codes {
    table: KeyTable,
    ids: Vec<u32>,
}

impl KeyTable {
    pub(super) fn coded_ids(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Option<Vec<u32>> {
        if self.len() > MAX_CODES {
            return None;
        }
        let numbers = as_numbers(keys)?;
        let mut codes = self.codes.take().unwrap_or_default();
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

/// Each field gets an equal share of the bits. Nothing if one does not fit its share.
fn as_numbers(keys: &Column) -> Option<Vec<u64>> {
    let Column::Struct(len, fields) = keys else { return None };
    let bits = 64 / (2..=4).contains(&fields.len()).then_some(fields.len())?;
    let mut numbers = vec![0u64; *len];
    for field in fields {
        let mut all = 0;
        let mut add = |number: &mut u64, part: u64| {
            all |= part;
            *number = *number << bits | part;
        };
        match field.split_presence() {
            (None, Column::Int(values)) => numbers.iter_mut().zip(values.iter()).for_each(|(to, n)| add(to, *n as u64)),
            (None, Column::Bool(flags)) => {
                numbers.iter_mut().zip(flags.iter()).for_each(|(to, is)| add(to, (*is).into()))
            }
            (None, Column::Str(strings)) => {
                for (to, view) in numbers.iter_mut().zip(strings.views()) {
                    // The first bytes, then the length in two bits. A longer string overflows any share.
                    let length = view.len() as u64;
                    add(to, (view.bits() as u64 >> 32) << 2 | length | (length >> 2) << 32);
                }
            }
            _ => return None,
        }
        if all >> bits != 0 {
            return None;
        }
    }
    Some(numbers)
}
