//! `:partitions` and `:describe`, which run a job to look at the rows.

use std::sync::{Mutex, PoisonError};

use serde_json::{Value as Json, json};

use crate::data::as_json::to_json;
use crate::data::text::{self, counted, to_source};
use crate::data::{Column, Value, compare};
use crate::diagnostic::Result;
use crate::driver::{DriverHost, Job, Look, Parts, Profile, Survey, Tally, run_job, survey};
use crate::eval::Pure;
use crate::formats::columns_of;
use crate::interpreter::{Arguments, Context};
use crate::lineage::{RddId, Site};
use crate::output::{CellFormat, Col, Report};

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
        let mut values = column.clone();
        while let Column::Option(..) = values {
            values = values.flatten();
        }
        let by_value = |a: &usize, b: &usize| compare(&values, *a, &values, *b);
        let range = (0..values.len())
            .min_by(by_value)
            .zip((0..values.len()).max_by(by_value))
            .map(|(min, max)| (values.value(min), values.value(max)));
        let sum = match &values {
            Column::Double(values) => values.iter().sum(),
            Column::Decimal(numbers) => numbers.to_doubles().iter().sum(),
            other => other.as_ints().iter().map(|n| *n as f64).sum(),
        };
        (Summary { empties: column.len() - values.len(), sum, range }, values)
    }
}

pub fn partitions(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let Survey { sizes, samples, keys } =
        context.host().look(|host| survey(host, arguments.rdd(), arguments.site()))?;
    let rdd = &context.driver.lineage[arguments.rdd()];
    let total: usize = sizes.iter().sum();
    let key_type = rdd.part(0);
    let heaviest = &keys.commonest;
    let home = |key: &Value| rdd.partitioner.as_ref().and_then(|by| by.place_one(key, &key_type, &Pure(None)).ok());
    let json = json!({
        "rdd": rdd.id,
        "sizes": sizes,
        "samples": samples.iter().map(|rows| rows.iter().map(|row| to_json(row, &rdd.row)).collect::<Json>()).collect::<Json>(),
        "heaviestKeys": heaviest.iter().map(|(key, rows)| json!({"key": to_json(key, &key_type), "rows": rows, "partition": home(key)})).collect::<Json>(),
        "exact": !keys.is_estimated,
    });
    let row = |(at, sample): (usize, &Vec<Value>)| {
        let sample = sample.iter().map(|row| to_source(row, &rdd.row, 30)).collect::<Vec<_>>().join(" ");
        json!({"part": at, "rows": sizes[at], "first rows": text::shorten(&sample, 32)})
    };
    let bar = Col::new("rows", "", CellFormat::Bar);
    let report = Report::new("partitions", json).table(
        &[Col::plain("part"), Col::plain("rows"), bar, Col::plain("first rows")],
        samples.iter().enumerate().map(row).collect(),
    );
    let key_row = |(key, rows): &(Value, usize)| json!({"heaviest keys": to_source(key, &key_type, 30), "rows": rows, "share": format!("{:.1}%", 100.0 * *rows as f64 / total as f64), "part": home(key)});
    Ok(match heaviest.first() {
        None => report,
        Some((_, 1)) if !keys.is_estimated => report.text("Every key occurs once."),
        Some(_) => report.table(
            &[Col::plain("heaviest keys"), Col::plain("rows"), Col::plain("share"), Col::plain("part")],
            heaviest.iter().map(key_row).collect(),
        ),
    })
}

/// How many rows there are, and a profile of each of their `width` columns.
fn profile_columns(host: &mut DriverHost, rdd: RddId, site: Site, width: usize) -> Result<(usize, Vec<Profile>)> {
    let is_one_column = host.driver.lineage[rdd].row.fields().is_empty();
    let parts = if is_one_column { Parts::Whole } else { Parts::Fields };
    if let Some(Look { partitions, mut profiles }) =
        host.on_remote(|remote, host| remote.look(host, rdd, site, parts))?
    {
        profiles.resize_with(width, Profile::default);
        return Ok((partitions.iter().map(|slice| slice.size).sum(), profiles));
    }
    let tallies = Mutex::new(Vec::from_iter((0..width).map(|_| Tally::default())));
    let partitions = run_job(host, Job::new(rdd, site), |rows, _| {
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
    let profile = |(at, tally): (usize, &Tally)| {
        let mut summary = Summary::default();
        partitions.iter().for_each(|partition| summary.merge(partition.1[at].clone()));
        Profile { empties: summary.empties, sum: summary.sum, range: summary.range, ..tally.profile() }
    };
    Ok((total, tallies.iter().enumerate().map(profile).collect()))
}

pub fn describe(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    let columns = columns_of(&context.driver.lineage[arguments.rdd()].row);
    let width = columns.fields().len();
    let (total, found) = context.host().look(|host| profile_columns(host, arguments.rdd(), arguments.site(), width))?;
    let (mut profiles, mut rows) = (Vec::new(), Vec::new());
    for ((name, ty), summary) in columns.field_names().into_iter().zip(columns.fields()).zip(found) {
        let range = if ty.is_ordered() { summary.range } else { None };
        let mean = (ty.is_number() && total > summary.empties).then(|| summary.sum / (total - summary.empties) as f64);
        let commonest = &summary.commonest[..summary.commonest.len().min(3)];
        profiles.push(json!({
            "name": name, "type": ty.to_string(), "empties": summary.empties, "distinct": summary.distinct, "exact": !summary.is_estimated, "mean": mean,
            "min": range.as_ref().map(|range| to_json(&range.0, ty)), "max": range.as_ref().map(|range| to_json(&range.1, ty)),
            "commonest": commonest.iter().map(|(value, rows)| json!([to_json(value, ty), rows])).collect::<Json>(),
        }));
        // A time or a number that is cut short reads as another.
        let longest = if ty.is_plain_cell() && !ty.is_text() { usize::MAX } else { 11 };
        let short = |value: &Value| text::shorten(&text::to_string(value, ty), longest);
        let repeated =
            commonest.iter().filter(|(_, rows)| *rows > 1).map(|(value, rows)| format!("{} ×{rows}", short(value)));
        let mean = mean.map(|mean| format!("mean {}", text::approximately(mean)));
        let range = range.iter().flat_map(|(min, max)| [format!("min {}", short(min)), format!("max {}", short(max))]);
        rows.push(json!({
            "column": format!("{name}\n{}", ty.required()), "empty": summary.empties,
            "distinct": if !summary.is_estimated { Json::from(summary.distinct) } else { format!("≈{}", summary.distinct).into() },
            "range": range.chain(mean).collect::<Vec<_>>().join("\n"), "commonest": repeated.collect::<Vec<_>>().join("\n"),
        }));
    }
    let columns = ["column", "empty", "distinct", "range", "commonest"].map(Col::plain);
    Ok(Report::new("describe", json!({"rows": total, "columns": profiles}))
        .table(&columns, rows)
        .text(counted(total, "row")))
}
