//! `:partitions` and `:describe`, which run a job to look at the rows.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value as Json, json};

use crate::data::text::{self, counted, to_json, to_source};
use crate::data::{Column, KeyTable, Type, Value, compare, key_hashes};
use crate::formats::columns_of;
use crate::lineage::{RddId, Site};
use crate::session::jobs::Job;
use crate::session::{CellFormat, Col, Report, Session};
use crate::syntax::Result;

/// A tally is exact up to this many distinct values, or this many bytes of them.
const EXACT_VALUES: usize = 100_000;
const EXACT_BYTES: usize = 8 << 20;

const SKETCH_BITS: u32 = 14;

/// How often each value occurs. Past its limit it forgets the rarer half, so common values stay,
/// and a HyperLogLog sketch estimates how many distinct ones there were.
#[derive(Default)]
pub(in crate::session) struct Tally {
    table: KeyTable,
    counts: Vec<usize>,
    /// Empty while the tally is exact.
    sketch: Vec<u8>,
}

impl Tally {
    pub fn add(&mut self, values: &Column, weights: impl IntoIterator<Item = usize>) {
        self.sketch_values(values);
        let (ids, _) = self.table.insert(values);
        self.counts.resize(self.table.len(), 0);
        ids.into_iter().zip(weights).for_each(|(id, weight)| self.counts[id as usize] += weight);
        if self.counts.len() > EXACT_VALUES || self.table.bytes() > EXACT_BYTES && self.counts.len() > 16 {
            let (counts, Some(values)) =
                (std::mem::take(&mut self.counts), std::mem::take(&mut self.table).into_keys())
            else {
                return;
            };
            self.sketch.resize(1 << SKETCH_BITS, 0);
            self.sketch_values(&values);
            let mut commonest: Vec<u32> = (0..counts.len() as u32).collect();
            commonest.sort_by_key(|id| std::cmp::Reverse(counts[*id as usize]));
            commonest.truncate(counts.len() / 8);
            let weights: Vec<usize> = commonest.iter().map(|id| counts[*id as usize]).collect();
            self.add(&values.take(&commonest), weights);
        }
    }

    fn sketch_values(&mut self, values: &Column) {
        for hash in if self.sketch.is_empty() { Vec::new() } else { key_hashes(values, 0) } {
            let register = &mut self.sketch[hash as usize % (1 << SKETCH_BITS)];
            *register = (*register).max(hash.leading_zeros() as u8 + 1);
        }
    }

    pub fn merge(&mut self, other: Tally) {
        if !other.sketch.is_empty() {
            let was_exact = self.sketch.is_empty();
            self.sketch.resize(1 << SKETCH_BITS, 0);
            self.sketch.iter_mut().zip(&other.sketch).for_each(|(ours, theirs)| *ours = (*ours).max(*theirs));
            self.table.keys().filter(|_| was_exact).cloned().iter().for_each(|values| self.sketch_values(values));
        }
        other.table.keys().iter().for_each(|values| self.add(values, other.counts.iter().copied()));
    }

    fn is_exact(&self) -> bool {
        self.sketch.is_empty()
    }

    fn distinct(&self) -> usize {
        let registers = self.sketch.len() as f64;
        let unused = self.sketch.iter().filter(|register| **register == 0).count() as f64;
        let estimate = 0.7213 * registers * registers
            / self.sketch.iter().map(|register| 0.5f64.powi(i32::from(*register))).sum::<f64>();
        match () {
            () if self.is_exact() => self.counts.len(),
            () if estimate < 2.5 * registers && unused > 0.0 => (registers * (registers / unused).ln()) as usize,
            () => estimate as usize,
        }
    }

    /// The `n` commonest values with their counts; the lesser value first, on a tie.
    pub fn commonest(&self, n: usize) -> Vec<(Value, usize)> {
        let Some(values) = self.table.keys() else { return Vec::new() };
        let mut ids: Vec<usize> = (0..self.counts.len()).collect();
        ids.sort_unstable_by(|a, b| {
            self.counts[*b].cmp(&self.counts[*a]).then_with(|| compare(values, *a, values, *b))
        });
        ids.into_iter().take(n).map(|id| (values.value(id), self.counts[id])).collect()
    }
}

/// One partition of one column, without its tally.
#[derive(Clone, Default)]
struct Summary {
    empties: usize,
    sum: f64,
    range: Option<(Value, Value)>,
}

impl Summary {
    fn merge(&mut self, other: Summary) {
        (self.empties, self.sum) = (self.empties + other.empties, self.sum + other.sum);
        self.range = self.range.take().into_iter().chain(other.range).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    }

    /// Also gives the column's values without the Nones.
    fn of(column: &Column) -> (Summary, Column) {
        let values = if matches!(column, Column::Option(..)) { column.flatten() } else { column.clone() };
        let by_value = |a: &usize, b: &usize| compare(&values, *a, &values, *b);
        let range = (0..values.len())
            .min_by(by_value)
            .zip((0..values.len()).max_by(by_value))
            .map(|(min, max)| (values.value(min), values.value(max)));
        let sum = match &values {
            Column::Double(values) => values.iter().sum(),
            other => other.as_ints().iter().map(|n| *n as f64).sum(),
        };
        (Summary { empties: column.len() - values.len(), sum, range }, values)
    }
}

/// A partition's size, and its first rows.
type Glimpse = (usize, Vec<Value>);

impl Session {
    /// A glimpse of each partition; and for pairs, a tally of the keys.
    pub(in crate::session) fn survey(&mut self, rdd: RddId, site: Site) -> Result<(Vec<Glimpse>, Tally)> {
        let has_keys =
            matches!(&self.lineage[rdd].row, Type::Tuple(parts) if parts.len() == 2 && parts[0].is_ordered());
        let keys = Mutex::new(Tally::default());
        let partitions = self.run_job(Job::new(rdd, site), |rows, _| {
            let (mut sample, mut tally) = (Vec::new(), Tally::default());
            for batch in rows.by_ref() {
                let batch = batch?;
                sample.extend(batch.values().take(3 - sample.len()));
                if has_keys {
                    tally.add(&batch.field(0), std::iter::repeat(1));
                }
            }
            keys.lock().unwrap_or_else(PoisonError::into_inner).merge(tally);
            Ok((rows.count_so_far(), sample))
        })?;
        Ok((partitions, keys.into_inner().unwrap_or_else(PoisonError::into_inner)))
    }

    pub(super) fn partitions_report(&mut self, rdd: RddId, site: Site) -> Result<Report> {
        let (partitions, keys) = self.survey(rdd, site)?;
        let (rdd, total) = (&self.lineage[rdd], partitions.iter().map(|partition| partition.0).sum::<usize>());
        let key_type = rdd.part(0);
        let heaviest = keys.commonest(5);
        let home = |key: &Value| {
            rdd.partitioner.as_ref().map(|by| by.place(&Column::from_values(&key_type, [key]), &key_type)[0])
        };
        let json = json!({
            "rdd": rdd.id,
            "sizes": partitions.iter().map(|partition| partition.0).collect::<Vec<_>>(),
            "samples": partitions.iter().map(|(_, rows)| rows.iter().map(|row| to_json(row, &rdd.row)).collect::<Json>()).collect::<Json>(),
            "heaviestKeys": heaviest.iter().map(|(key, rows)| json!({"key": to_json(key, &key_type), "rows": rows, "partition": home(key)})).collect::<Json>(),
            "exact": keys.is_exact(),
        });
        let row = |(at, (rows, sample)): (usize, &(usize, Vec<Value>))| {
            let sample = sample.iter().map(|row| to_source(row, &rdd.row, 30)).collect::<Vec<_>>().join(" ");
            json!({"part": at, "rows": rows, "first rows": text::shorten(&sample, 32)})
        };
        let bar = Col::new("rows", "", CellFormat::Bar);
        let report = Report::new("partitions", json).table(
            &[Col::plain("part"), Col::plain("rows"), bar, Col::plain("first rows")],
            partitions.iter().enumerate().map(row).collect(),
        );
        let key_row = |(key, rows): &(Value, usize)| json!({"heaviest keys": to_source(key, &key_type, 30), "rows": rows, "share": format!("{:.1}%", 100.0 * *rows as f64 / total as f64), "part": home(key)});
        Ok(match heaviest.first() {
            None => report,
            Some((_, 1)) if keys.is_exact() => report.text("Every key occurs once."),
            Some(_) => report.table(
                &[Col::plain("heaviest keys"), Col::plain("rows"), Col::plain("share"), Col::plain("part")],
                heaviest.iter().map(key_row).collect(),
            ),
        })
    }

    pub(super) fn describe(&mut self, rdd: RddId, site: Site) -> Result<Report> {
        let (columns, is_one_column) = (columns_of(&self.lineage[rdd].row), self.lineage[rdd].row.fields().is_empty());
        let width = columns.fields().len();
        let tallies = Mutex::new(Vec::from_iter((0..width).map(|_| Tally::default())));
        let partitions = self.run_job(Job::new(rdd, site), |rows, _| {
            let mut ours: Vec<(Summary, Tally)> = (0..width).map(|_| Default::default()).collect();
            for batch in rows.by_ref() {
                let batch = batch?;
                for (at, (summary, tally)) in ours.iter_mut().enumerate() {
                    let (more, values) = Summary::of(&if is_one_column { batch.clone() } else { batch.field(at) });
                    summary.merge(more);
                    tally.add(&values, std::iter::repeat(1));
                }
            }
            let mut tallies = tallies.lock().unwrap_or_else(PoisonError::into_inner);
            let summaries = ours.into_iter().zip(tallies.iter_mut()).map(|((summary, tally), all)| {
                all.merge(tally);
                summary
            });
            Ok((rows.count_so_far(), summaries.collect::<Vec<_>>()))
        })?;
        let total: usize = partitions.iter().map(|partition| partition.0).sum();
        let tallies = tallies.into_inner().unwrap_or_else(PoisonError::into_inner);
        let (mut profiles, mut rows) = (Vec::new(), Vec::new());
        for (at, ((name, ty), tally)) in
            columns.field_names().into_iter().zip(columns.fields()).zip(&tallies).enumerate()
        {
            let mut summary = Summary::default();
            partitions.iter().for_each(|partition| summary.merge(partition.1[at].clone()));
            let range = summary.range.filter(|_| ty.is_ordered());
            let mean =
                (ty.is_number() && total > summary.empties).then(|| summary.sum / (total - summary.empties) as f64);
            let commonest = tally.commonest(3);
            profiles.push(json!({
                "name": name, "type": ty.to_string(), "empties": summary.empties, "distinct": tally.distinct(), "exact": tally.is_exact(), "mean": mean,
                "min": range.as_ref().map(|range| to_json(&range.0, ty)), "max": range.as_ref().map(|range| to_json(&range.1, ty)),
                "commonest": commonest.iter().map(|(value, rows)| json!([to_json(value, ty), rows])).collect::<Json>(),
            }));
            let short = |value: &Value| text::shorten(&text::to_string(value, ty), 11);
            let repeated =
                commonest.iter().filter(|(_, rows)| *rows > 1).map(|(value, rows)| format!("{} ×{rows}", short(value)));
            let mean = mean.map(|mean| format!("mean {}", text::approximately(mean)));
            let range =
                range.iter().flat_map(|(min, max)| [format!("min {}", short(min)), format!("max {}", short(max))]);
            rows.push(json!({
                "column": format!("{name}\n{}", ty.required()), "empty": summary.empties,
                "distinct": if tally.is_exact() { Json::from(tally.distinct()) } else { format!("≈{}", tally.distinct()).into() },
                "range": range.chain(mean).collect::<Vec<_>>().join("\n"), "commonest": repeated.collect::<Vec<_>>().join("\n"),
            }));
        }
        let columns = ["column", "empty", "distinct", "range", "commonest"].map(Col::plain);
        Ok(Report::new("describe", json!({"rows": total, "columns": profiles}))
            .table(&columns, rows)
            .text(counted(total, "row")))
    }
}
