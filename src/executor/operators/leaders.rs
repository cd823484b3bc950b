//! Drops the rows of a window that cannot be among the first few of their key, before they are sorted.

use crate::data::{Column, KeyTable, sort_prefixes};
use crate::plan::FirstRanks;

pub struct Leaders {
    wanted: FirstRanks,
    ascending: bool,
    table: KeyTable,
    /// For each key, the least prefixes of its rows' orders so far, rising. Unfilled places hold the greatest.
    prefixes: Vec<u64>,
}

impl Leaders {
    pub fn new(wanted: FirstRanks, ascending: bool) -> Leaders {
        Leaders { wanted, ascending, table: KeyTable::default(), prefixes: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.table.bytes() + size_of_val(&self.prefixes[..])
    }

    /// Of pairs of `((key, order, place), value)`, those that may yet be wanted.
    pub fn among(&mut self, pairs: &Column) -> Column {
        let (keys, count) = (pairs.field(0), self.wanted.count);
        let (ids, _) = self.table.insert(&keys.field(0));
        self.prefixes.resize(self.table.len() * count, u64::MAX);
        let mut kept = Vec::new();
        for (row, (id, prefix)) in ids.into_iter().zip(sort_prefixes(&keys.field(1))).enumerate() {
            let prefix = if self.ascending { prefix } else { !prefix };
            let least = &mut self.prefixes[id as usize * count..][..count];
            // Equal prefixes decide nothing.
            if prefix > least[count - 1] {
                continue;
            }
            kept.push(row as u32);
            let at = least.partition_point(|held| *held < prefix);
            if !self.wanted.is_dense || least[at] != prefix {
                least.copy_within(at..count - 1, at + 1);
                least[at] = prefix;
            }
        }
        pairs.take(&kept)
    }
}
