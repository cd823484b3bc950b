//! A list's mean, spread and quantiles. Nones are passed over, and too few numbers give None.

use super::{Table, plain};
use crate::data::Value;

pub fn add(t: &mut Table) {
    t.add("List[Double?].mean: Double?", plain(|a, _| Ok(mean(&numbers(&a[0])).into())))
        .doc("The average of the items that are not None.", "List(1, 2).mean", "1.5")
        .add("List[Double].mean: Double?", plain(|a, _| Ok(mean(&numbers(&a[0])).into())));
    t.add("List[Double?].stdev: Double?", plain(|a, _| Ok(stdev(&numbers(&a[0])).into())))
        .doc("The standard deviation of a sample. An RDD's `stdev` is a population's.", "List(1, 3, 5).stdev", "2.0")
        .add("List[Double].stdev: Double?", plain(|a, _| Ok(stdev(&numbers(&a[0])).into())));
    t.add("List[Double?].median: Double?", plain(|a, _| quantile(&a[0], 0.5)))
        .doc("The middle item, or the mean of the two in the middle.", "List(1, 9, 2, 3).median", "2.5")
        .add("List[Double].median: Double?", plain(|a, _| quantile(&a[0], 0.5)));
    t.add("List[Double?].quantile(share: Double): Double?", plain(|a, _| quantile(&a[0], a[1].double())))
        .doc("The value below which this share of the items lies, interpolated.", "List(0, 10).quantile(0.9)", "9.0")
        .add("List[Double].quantile(share: Double): Double?", plain(|a, _| quantile(&a[0], a[1].double())));
}

fn numbers(list: &Value) -> Vec<f64> {
    list.items().iter().filter(|item| !item.is_none()).map(Value::double).collect()
}

fn mean(numbers: &[f64]) -> Option<f64> {
    (!numbers.is_empty()).then(|| numbers.iter().sum::<f64>() / numbers.len() as f64)
}

fn stdev(numbers: &[f64]) -> Option<f64> {
    let mean = mean(numbers).filter(|_| numbers.len() > 1)?;
    Some((numbers.iter().map(|x| (x - mean) * (x - mean)).sum::<f64>() / (numbers.len() - 1) as f64).sqrt())
}

fn quantile(list: &Value, share: f64) -> Result<Value, String> {
    if !(0.0..=1.0).contains(&share) {
        return Err(format!("a quantile's share is from 0 to 1, not {share}; write 0.9 for the 90th percentile"));
    }
    let mut numbers = numbers(list);
    if numbers.is_empty() {
        return Ok(Value::None);
    }
    // NaN is the greatest, whatever its sign.
    let order = |a: &f64, b: &f64| a.partial_cmp(b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()));
    let place = share * (numbers.len() - 1) as f64;
    let (_, low, above) = numbers.select_nth_unstable_by(place as usize, order);
    Ok(match above.iter().copied().min_by(order) {
        Some(high) if place.fract() > 0.0 && high != *low => *low + (high - *low) * place.fract(),
        _ => *low,
    }
    .into())
}
