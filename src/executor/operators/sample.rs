//! `sample`, `randomSplit` and `sampleByKey`.

use super::{Boxed, Yields, each_batch};
use crate::data::text::to_source;
use crate::data::{BATCH_ROWS, Column, KeyTable, Map, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::batches;
use crate::jvm::sampling::{KeyPicker, Picker};
use crate::lineage::{Rdd, Sampler};

pub fn new<'t>(sampler: &'t Sampler, seed: i64, rdd: &'t Rdd) -> Boxed<'t> {
    let mut counts_of = counts(sampler, seed, rdd);
    each_batch(move |batch| {
        let counts = counts_of(&batch)?;
        let mut rows = counts.into_iter().zip(0..).flat_map(|(times, row)| std::iter::repeat_n(row, times));
        Ok(batches(move || {
            Ok(Some(batch.take(&rows.by_ref().take(BATCH_ROWS).collect::<Vec<u32>>())).filter(|some| !some.is_empty()))
        }))
    })
}

/// How often each row is picked. It must be given all the batches of a partition, in order.
pub fn counts<'t>(sampler: &'t Sampler, seed: i64, rdd: &'t Rdd) -> Yields<'t> {
    let mut picker = match sampler {
        Sampler::Between(low, high) => Picker::between(*low, *high, seed),
        Sampler::Fraction { fraction, replaces } => Picker::of_fraction(*fraction, *replaces, seed),
        Sampler::ByKey { fractions, replaces } => return by_key(fractions, KeyPicker::new(*replaces, seed), rdd),
    };
    Box::new(move |rows| Ok(picker.counts(rows.len())))
}

fn by_key<'t>(fractions: &'t Map, mut picker: KeyPicker, rdd: &'t Rdd) -> Yields<'t> {
    // The map is asked once for each distinct key.
    let (mut table, mut by_id) = (KeyTable::default(), Vec::new());
    Box::new(move |rows: &Column| {
        let keys = rows.field(0);
        let (ids, new_rows) = table.insert(&keys);
        for row in new_rows {
            by_id.push(fraction_of(&keys.value(row as usize), fractions, rdd)?);
        }
        Ok(ids.into_iter().map(|id| picker.count(by_id[id as usize])).collect())
    })
}

fn fraction_of(key: &Value, fractions: &Map, rdd: &Rdd) -> Result<f64> {
    fractions.get(key).map(Value::double).ok_or_else(|| {
        let error = format!("sampleByKey has no fraction for the key {}", to_source(key, &rdd.part(0), 60));
        Diagnostic::error(error).at(rdd.site.span, "here")
    })
}
