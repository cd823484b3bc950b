//! Medians and quantiles, interpolated. NaN is the greatest number, whatever its sign.

use super::Outcome;
use super::numbers::numbers;
use crate::data::{Column, Value};
use crate::library::table::{Code, plain};

pub(super) fn median() -> Code {
    plain(|a, _| of_list(&a[0], 0.5)).with_kernel(|args, _| of_lists(&args[0], |_| 0.5))
}

pub(super) fn quantile() -> Code {
    plain(|a, _| of_list(&a[0], a[1].double())).with_kernel(|args, _| {
        let Column::Double(shares) = &args[1] else { return None };
        of_lists(&args[0], |row| shares[row])
    })
}

pub fn check_share(share: f64) -> Result<f64, String> {
    if !(0.0..=1.0).contains(&share) {
        return Err(format!("a quantile's share is from 0 to 1, not {share}; write 0.9 for the 90th percentile"));
    }
    Ok(share)
}

/// `x` in the form that `total_cmp` puts in its place.
pub fn orderable(x: f64) -> f64 {
    if x.is_nan() { f64::NAN.abs() } else { x }
}

/// Of `len` numbers. `pair_at` gives the one with some place in their order, and the next if there is one.
pub fn interpolated(len: usize, share: f64, pair_at: impl FnOnce(usize) -> (f64, Option<f64>)) -> Option<f64> {
    let place = share * len.checked_sub(1)? as f64;
    let (low, high) = pair_at(place as usize);
    let Some(high) = high.filter(|high| place.fract() > 0.0 && *high != low) else { return Some(low) };
    let (distance, way) = (high - low, place.fract());
    Some(if distance.is_finite() { low + distance * way } else { low * (1.0 - way) + high * way })
}

fn selected(numbers: &mut [f64], share: f64) -> Option<f64> {
    numbers.iter_mut().for_each(|x| *x = orderable(*x));
    interpolated(numbers.len(), share, |place| {
        let (_, low, above) = numbers.select_nth_unstable_by(place, f64::total_cmp);
        (*low, above.iter().copied().min_by(f64::total_cmp))
    })
}

fn of_list(list: &Value, share: f64) -> Outcome {
    Ok(selected(&mut numbers(list), check_share(share)?).into())
}

fn of_lists(lists: &Column, share: impl Fn(usize) -> f64) -> Option<Column> {
    let Column::List(extents, items) = lists else { return None };
    let (present, Column::Double(items)) = items.split_presence() else { return None };
    let (mut numbers, mut found, mut results) = (Vec::new(), Vec::new(), Vec::new());
    for (row, [start, end]) in extents.iter().enumerate() {
        let range = *start as usize..*end as usize;
        numbers.clear();
        match present {
            Some(present) => numbers.extend(range.filter(|at| present[*at]).map(|at| items[at])),
            None => numbers.extend_from_slice(&items[range]),
        }
        let result = selected(&mut numbers, check_share(share(row)).ok()?);
        found.push(result.is_some());
        results.push(result.unwrap_or(0.0));
    }
    Some(Column::optional(found.into(), Column::doubles(results)))
}
