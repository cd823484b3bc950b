//! A join's key filter, applied while a row group is read: a row that cannot match has only its key decoded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::data::{Column, Need, Type, positions};
use crate::eval::Pure;
use crate::executor::TaskContext;
use crate::executor::key_filter::{Dropped, Fate, KeyFilter};
use crate::jvm::hash::hash_codes;
use crate::lineage::{Partitioner, Shuffle};
use crate::plan::EarlyKeys;

pub struct Sieve {
    keys: EarlyKeys,
    key_type: Type,
    filter: Arc<KeyFilter>,
    partitioner: Arc<Partitioner>,
    /// They still count as records of the shuffle.
    dropped: Mutex<Dropped>,
}

impl Sieve {
    pub fn of<'t>(shuffle: &Shuffle, context: &'t TaskContext<'t>) -> Option<Sieve> {
        Some(Sieve {
            keys: context.plan.early_keys.get(&shuffle.id)?.clone(),
            key_type: shuffle.row.fields()[0].clone(),
            filter: context.key_filter(shuffle.id)?.clone(),
            partitioner: shuffle.partitioner.clone(),
            dropped: Mutex::default(),
        })
    }

    /// What it must be shown of the rows.
    pub(super) fn need(&self) -> &Need {
        &self.keys.need
    }

    /// What becomes of each of `rows`. Nothing if a function fails, as its own operator must say why.
    pub(super) fn fates(&self, rows: &Column) -> Option<Vec<Fate>> {
        let pairs = self.keys.keying.try_on_columns(rows, &Pure(None))?;
        let hashes = hash_codes(&pairs.field(0), &self.key_type);
        let mut fates = self.filter.fates(&hashes, &self.partitioner.place_hashes(&hashes)?);
        if let Some(test) = &self.keys.test {
            let refused = positions(test.try_on_columns(&pairs, &Pure(None))?.as_bools(), false);
            refused.into_iter().for_each(|row| fates[row as usize] = Fate::NEVER_SHUFFLED);
        }
        Some(fates)
    }

    /// Counts the rows that are dropped, and says which are kept.
    pub(super) fn carry_out(&self, fates: &[Fate]) -> Vec<bool> {
        self.dropped().add(fates, self.partitioner.partitions());
        Fate::kept(fates)
    }

    pub fn dropped(&self) -> MutexGuard<'_, Dropped> {
        self.dropped.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
