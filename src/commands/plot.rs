//! `:plot`: bars for pairs, and a histogram for numbers.

use serde_json::{Value as Json, json};

use crate::data::as_json::to_json;
use crate::data::text::{approximately, counted, to_string};
use crate::data::{Column, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::{DriverHost, Job, run_job};
use crate::lineage::Site;
use crate::pictures::{Bars, round_step};

const MAX_BARS: usize = 30;
/// A histogram has about this many, so that their edges can be round numbers.
const BUCKETS: f64 = 16.0;

/// A row's number, unless it is None, infinite or NaN.
fn number(value: &Value) -> Option<f64> {
    Some(value.double()).filter(|x| !value.is_none() && x.is_finite())
}

fn left_out(rows: usize) -> String {
    if rows == 0 { String::new() } else { format!("; {} with no finite number left out", counted(rows, "row")) }
}

/// The pairs with the greatest numbers, and how many there were with and without a number.
#[derive(Clone, Default)]
struct Greatest {
    pairs: Vec<Value>,
    numbered: usize,
    left_out: usize,
}

impl Greatest {
    fn add(&mut self, pair: Value) {
        if number(pair.field(1)).is_none() {
            self.left_out += 1;
            return;
        }
        self.numbered += 1;
        self.pairs.push(pair);
        if self.pairs.len() >= 64 * MAX_BARS {
            self.trim();
        }
    }

    fn trim(&mut self) {
        self.pairs.sort_by(|a, b| b.field(1).cmp(a.field(1)));
        self.pairs.truncate(MAX_BARS);
    }
}

/// Folds each partition of an RDD, or the whole of a list.
fn scan<T: Clone + Send + Sync>(
    host: &mut DriverHost,
    rows: &Value,
    site: Site,
    zero: T,
    add: impl Fn(&mut T, Value) + Sync,
) -> Result<Vec<T>> {
    let Value::Rdd(rdd) = rows else {
        let mut state = zero;
        rows.clone().written_out()?.items().iter().for_each(|row| add(&mut state, row.clone()));
        return Ok(vec![state]);
    };
    run_job(host, Job::new(*rdd, site), |batches, _| {
        let mut state = zero.clone();
        batches.try_for_each(|batch| batch.map(|batch: Column| batch.values().for_each(|row| add(&mut state, row))))?;
        Ok(state)
    })
}

pub fn bars_of(host: &mut DriverHost, rows: &Value, row: &Type, site: Site) -> Result<(Bars, Json)> {
    match row.fields() {
        [label, value] if value.is_number() => {
            let axes = match row.required() {
                Type::Record(names, _) => [names[0].clone(), names[1].clone()],
                _ => ["key".into(), "value".into()],
            };
            bars(host, rows, [label, value], site).map(|(bars, json)| (Bars { axes, ..bars }, json))
        }
        [] if row.is_number() => histogram_bars(host, rows, row.is_whole(), site),
        fields => {
            let is_swapped = matches!(fields, [first, _] if first.is_number());
            let error = Diagnostic::error(format!(":plot needs numbers, or pairs of a label and a number, not {row}"));
            let help = if is_swapped {
                "turn them round with map(_.swap)"
            } else {
                "choose with map first, such as map(r => (r.name, r.total))"
            };
            Err(error.at(site.span, "here").help(help))
        }
    }
}

fn bars(host: &mut DriverHost, rows: &Value, [label, value]: [&Type; 2], site: Site) -> Result<(Bars, Json)> {
    let mut all = Greatest::default();
    for some in scan(host, rows, site, Greatest::default(), Greatest::add)? {
        all.pairs.extend(some.pairs);
        all.numbered += some.numbered;
        all.left_out += some.left_out;
    }
    let mut caption = counted(all.numbered, "row") + &left_out(all.left_out);
    if all.numbered > MAX_BARS {
        all.trim();
        caption = format!("the {MAX_BARS} greatest of {caption}");
    }
    let bar = |pair: &Value| {
        let text =
            if let Value::Int(n) = pair.field(1) { n.to_string() } else { approximately(pair.field(1).double()) };
        (to_string(pair.field(0), label), pair.field(1).double(), text)
    };
    let bars = all.pairs.iter().map(|pair| json!([to_json(pair.field(0), label), to_json(pair.field(1), value)]));
    let json = json!({"kind": "bars", "rows": all.numbered, "leftOut": all.left_out, "bars": bars.collect::<Json>()});
    Ok((Bars { bars: all.pairs.iter().map(bar).collect(), caption, ..Bars::default() }, json))
}

fn histogram_bars(host: &mut DriverHost, rows: &Value, is_whole: bool, site: Site) -> Result<(Bars, Json)> {
    let widen = |(low, high): (f64, f64), (a, b): (f64, f64)| (low.min(a), high.max(b));
    let none = (f64::INFINITY, f64::NEG_INFINITY);
    let ranges =
        scan(host, rows, site, none, |range, row| *range = number(&row).map_or(*range, |x| widen(*range, (x, x))))?;
    let (low, high) =
        Some(ranges.into_iter().fold(none, widen)).filter(|(low, high)| low <= high).unwrap_or((0.0, 0.0));
    // The step is round, and wide enough to tell neighbouring Doubles apart.
    let least =
        (high / BUCKETS - low / BUCKETS).max(if is_whole || low == high { 1.0 } else { 1e-300 }).max(low.abs() * 1e-14);
    let step = round_step(least);
    // Division may land just short of an edge, as 0.3 / 0.1 does.
    let slot = |x: f64| (x / step + if is_whole { 0.0 } else { 1e-9 }).floor();
    let buckets = (slot(high) - slot(low)) as usize + 1;
    let tally = |counts: &mut Vec<usize>, row: Value| {
        counts[number(&row).map_or(buckets, |x| (slot(x) - slot(low)) as usize).min(buckets)] += 1
    };
    let tallies = scan(host, rows, site, vec![0; buckets + 1], tally)?;
    let mut counts: Vec<usize> =
        (0..=buckets).map(|bucket| tallies.iter().map(|counts| counts[bucket]).sum()).collect();
    let (others, total) = (counts.pop().unwrap_or(0), counts.iter().sum());
    let edge = |bucket: usize| (slot(low) + bucket as f64) * step;
    let decimals = -step.log10().floor();
    let text = |x: f64| {
        if x.abs() < 1e15 && decimals < 10.0 { format!("{x:.*}", decimals.max(0.0) as usize) } else { approximately(x) }
    };
    let label = |bucket: usize| match is_whole {
        true if step == 1.0 => text(edge(bucket)),
        true => format!("{} to {}", text(edge(bucket)), text(edge(bucket + 1) - 1.0)),
        false => format!("[{}, {})", text(edge(bucket)), text(edge(bucket + 1))),
    };
    let bars = counts
        .iter()
        .enumerate()
        .take(if total > 0 { buckets } else { 0 })
        .map(|(bucket, count)| (label(bucket), *count as f64, count.to_string()));
    let edges: Vec<f64> = (0..=buckets).map(edge).collect();
    let json = json!({"kind": "histogram", "rows": total, "leftOut": others, "edges": edges, "counts": counts});
    let histogram = Bars {
        bars: bars.collect(),
        caption: counted(total, "number") + &left_out(others),
        axes: ["value".into(), "rows".into()],
        edges: edges.into_iter().map(text).collect(),
        ..Bars::default()
    };
    Ok((histogram, json))
}
