//! The actions on RDDs of numbers.

use super::call::read_as;
use super::host::DriverHost;
use super::jobs::{Job, run_job};
use crate::data::{Column, Decimal, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::OperatorCall;
use crate::library::{Action, TOO_MANY_DIGITS};

const MAX_BUCKETS: i64 = 1_000_000;

/// Spark's StatCounter: Welford's method, which loses no precision to large means.
#[derive(Clone, Copy)]
struct Stats {
    count: f64,
    mean: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
    sum: f64,
    min: f64,
    max: f64,
}

impl Stats {
    const NONE: Stats =
        Stats { count: 0.0, mean: 0.0, squares: 0.0, sum: 0.0, min: f64::INFINITY, max: f64::NEG_INFINITY };

    fn of(x: f64) -> Stats {
        Stats { count: 1.0, mean: x, squares: 0.0, sum: x, min: x, max: x }
    }

    #[inline]
    fn merge(self, other: Stats) -> Stats {
        if self.count == 0.0 || other.count == 0.0 {
            return if self.count == 0.0 { other } else { self };
        }
        let (count, distance) = (self.count + other.count, other.mean - self.mean);
        let share = other.count / count;
        // Java's least and greatest of a NaN are NaN, and it tells -0.0 from 0.0.
        let has_nan = self.min.is_nan() || other.min.is_nan();
        Stats {
            count,
            mean: self.mean + distance * share,
            squares: self.squares + other.squares + distance * distance * share * self.count,
            sum: self.sum + other.sum,
            min: if has_nan { f64::NAN } else { std::cmp::min_by(self.min, other.min, f64::total_cmp) },
            max: if has_nan { f64::NAN } else { std::cmp::max_by(self.max, other.max, f64::total_cmp) },
        }
    }
}

fn doubles(batch: &Column) -> &[f64] {
    if let Column::Double(values) = batch { values } else { &[] }
}

pub fn numeric_action(host: &mut DriverHost, action: Action, call: &OperatorCall) -> Result<Value> {
    match action {
        Action::Sum if let Type::Decimal(digits) = &call.result => {
            let zero = Some(Decimal::small(0, if digits.is_fixed { digits.scale } else { 0 }));
            let sums = fold_numbers(host, call, zero, |sum, batch| match batch {
                Column::Decimal(numbers) => numbers.added_to(sum?),
                _ => sum,
            })?;
            let total = sums.into_iter().fold(zero, |total, sum| total?.plus(sum?));
            Ok(total.ok_or(TOO_MANY_DIGITS.to_string())?.into())
        }
        Action::Sum => {
            let sums = fold_numbers(host, call, 0.0, |sum, batch| match batch {
                Column::Int(numbers) => numbers.iter().fold(sum, |sum, n| sum + *n as f64),
                fractions => doubles(fractions).iter().fold(sum, |sum, x| sum + x),
            })?;
            Ok(sums.into_iter().fold(0.0, |sum, x| sum + x).into())
        }
        Action::Histogram => histogram(host, call),
        _ => {
            let Stats { count, mean, squares, sum, min, max } = stats(host, call)?;
            // The sum gives a mean such as 2.5 exactly, where the running one may be a last digit off.
            let has_overflowed = !sum.is_finite() && min.is_finite() && max.is_finite();
            let mean = if has_overflowed { mean } else { sum / count };
            let variance = squares / count;
            Ok(match action {
                Action::Mean => mean.into(),
                Action::Variance => variance.into(),
                Action::Stdev => variance.sqrt().into(),
                _ => Value::tuple(
                    [Value::Int(count as i64)]
                        .into_iter()
                        .chain([mean, variance.sqrt(), max, min, sum, variance].map(Value::Double)),
                ),
            })
        }
    }
}

/// Each partition's state after `step` has seen all its batches.
fn fold_numbers<T: Clone + Send + Sync>(
    host: &mut DriverHost,
    call: &OperatorCall,
    zero: T,
    step: impl Fn(T, &Column) -> T + Sync,
) -> Result<Vec<T>> {
    run_job(host, Job::new(call.rdd("self"), call.site()), |rows, _| {
        rows.try_fold(zero.clone(), |state, batch| Ok(step(state, &read_as(batch?, call)?)))
    })
}

fn stats(host: &mut DriverHost, call: &OperatorCall) -> Result<Stats> {
    let partitions = fold_numbers(host, call, Stats::NONE, |stats, batch| {
        doubles(batch).iter().map(|x| Stats::of(*x)).fold(stats, Stats::merge)
    })?;
    Ok(partitions.into_iter().fold(Stats::NONE, Stats::merge))
}

fn histogram(host: &mut DriverHost, call: &OperatorCall) -> Result<Value> {
    if call.takes("buckets") {
        let edges: Vec<f64> = call.value("buckets").items().iter().map(Value::double).collect();
        if edges.len() < 2 || !edges.is_sorted_by(|a, b| a < b) {
            return call.refuse("buckets", "a histogram needs two or more edges, in rising order");
        }
        return bucket_counts(host, call, &edges);
    }
    let count @ 1..=MAX_BUCKETS = call.value("bucketCount").int() else {
        return call.refuse("bucketCount", format!("a histogram has from 1 to {MAX_BUCKETS} buckets"));
    };
    let Stats { min, max, .. } = stats(host, call)?;
    if !min.is_finite() || !max.is_finite() {
        return Err(Diagnostic::error("even buckets need an RDD that has rows, and no NaN or infinity")
            .help("give the edges: histogram(List(0, 10, 100))"));
    }
    let count = if min == max { 1 } else { count };
    let edges: Vec<f64> = (0..count).map(|at| min + at as f64 * (max - min) / count as f64).chain([max]).collect();
    Ok(Value::pair(Value::list(edges.iter().copied()), bucket_counts(host, call, &edges)?))
}

fn bucket_counts(host: &mut DriverHost, call: &OperatorCall, edges: &[f64]) -> Result<Value> {
    let (lower_edges, last) = (&edges[..edges.len() - 1], edges[edges.len() - 1]);
    let partitions = fold_numbers(host, call, vec![0usize; lower_edges.len()], |mut counts, batch| {
        for x in doubles(batch).iter().filter(|x| (edges[0]..=last).contains(*x)) {
            counts[lower_edges.partition_point(|edge| edge <= x) - 1] += 1;
        }
        counts
    })?;
    Ok(Value::list((0..lower_edges.len()).map(|bucket| partitions.iter().map(|counts| counts[bucket]).sum::<usize>())))
}
