//! Int keys that come in rising order, as the ids of a table do, need no hashing.

use super::{KeyTable, NO_KEY};
use crate::data::Column;

/// Searching beats building a table as long as there are this many keys for each search.
const KEYS_FOR_EACH_SEARCH: usize = 16;

fn numbers(keys: &Column) -> Option<&[i64]> {
    if let (None, Column::Int(values)) = keys.split_presence() { Some(values) } else { None }
}

impl KeyTable {
    /// The keys so far, if they have only risen.
    fn rising(&self) -> Option<&[i64]> {
        match &self.keys {
            _ if self.is_indexed => None,
            Some(Column::Option(_, values)) => Some(values.as_ints()),
            keys => Some(keys.as_ref().map_or(&[], Column::as_ints)),
        }
    }

    pub(super) fn rising_ids(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Option<Vec<u32>> {
        let (last, keys) = (self.rising()?.last().copied(), numbers(keys)?);
        let first = *keys.first()?;
        if last > Some(first) || !keys.is_sorted() {
            return None;
        }
        firsts.resize(keys.len(), 0);
        let (mut before, mut count) = (last.unwrap_or(!first), 0);
        let id_of = |(row, key): (usize, &i64)| {
            firsts[count] = row as u32;
            count += usize::from(*key != before);
            before = *key;
            self.len + count as u32 - 1
        };
        let ids = keys.iter().enumerate().map(id_of).collect();
        firsts.truncate(count);
        self.len += count as u32;
        Some(ids)
    }

    pub(super) fn search_rising(&mut self, keys: &Column) -> Option<Vec<u32>> {
        self.searches += keys.len();
        let known = self.rising().filter(|known| self.searches * KEYS_FOR_EACH_SEARCH <= known.len())?;
        Some(numbers(keys)?.iter().map(|key| known.binary_search(key).map_or(NO_KEY, |id| id as u32)).collect())
    }
}
