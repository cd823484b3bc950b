//! A join's key filter, applied while a row group is read: a row that cannot match has only its key decoded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::data::{Column, Need, Rows, Type, positions};
use crate::eval::Pure;
use crate::executor::TaskContext;
use crate::executor::key_filter::{Dropped, KeyFilter};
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

    /// Those of `rows` that may match. Nothing if a function fails, as its own operator must say why.
    pub(super) fn candidates(&self, rows: &Column) -> Option<Vec<u32>> {
        let pairs = self.keys.keying.try_on_columns(rows, &Pure(None))?;
        let passed = match &self.keys.test {
            Some(test) => {
                Some(test.try_on_columns(&pairs, &Pure(None))?).filter(|flags| flags.as_bools().contains(&false))
            }
            None => None,
        };
        let passed = passed.map(|flags| positions(flags.as_bools(), true));
        let keys = passed.as_ref().map_or(pairs.field(0), |rows| pairs.field(0).take(rows));
        let hashes = hash_codes(&keys, &self.key_type);
        let (places, kept) = (self.partitioner.place_hashes(&hashes)?, self.filter.candidates(&hashes));
        self.dropped().add(&places, &Rows::Picked(&kept).gather(&places), self.partitioner.partitions());
        Some(if let Some(passed) = passed { Rows::Picked(&kept).gather(&passed) } else { kept })
    }

    pub fn dropped(&self) -> MutexGuard<'_, Dropped> {
        self.dropped.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
