//! A list's sum, mean, spread and quantiles. The last three pass over Nones, and give None for too few numbers.

use super::quantiles::{median, quantile};
use super::{Outcome, columns};
use crate::data::{Decimal, Value};
use crate::library::numbers::{OVERFLOW, TOO_MANY_DIGITS, total_of_items};
use crate::library::table::{plain, written};
use crate::library::{Aggregate, Call, Table, Tag};

pub fn add(t: &mut Table) {
    t.add("List[I].sum: I", plain(sum_ints).with_kernel(columns::sum))
        .doc("The total, of the same kind as the items.", "List(1, 2, 3).sum", "6")
        .scala("$0.foldLeft(0L)(Math.addExact(_, _))")
        .tag(Tag::Aggregates(Aggregate::Sum));
    t.add("List[Decimal].sum: Decimal", plain(sum_decimals).with_kernel(columns::sum))
        .scala("$0.foldLeft(BigDecimal(0))(Rddsh.plus)")
        .typed(total_of_items)
        .tag(Tag::Aggregates(Aggregate::Sum));
    t.add("List[Float].sum: Float", written("self.foldLeft(0f)(_ + _)"));
    t.add(
        "List[Double].sum: Double",
        plain(|a, _| Ok(a[0].items().iter().fold(0.0, |sum, x| sum + x.double()).into())).with_kernel(columns::sum),
    )
    .scala("$0.foldLeft(0.0)(_ + _)")
    .tag(Tag::Aggregates(Aggregate::Sum));
    t.add("List[I].product: I", written("self.foldLeft(1)(_ * _)")).doc(
        "Its items multiplied.",
        "List(2, 3).product",
        "6",
    );
    t.add("List[Decimal].product: Decimal", written("self.foldLeft(BigDecimal(1))(_ * _)"));
    t.add("List[Float].product: Float", written("self.foldLeft(1f)(_ * _)"));
    t.add("List[Double].product: Double", written("self.foldLeft(1.0)(_ * _)"));
    t.add("List[Double?].mean: Double?", plain(|a, _| Ok(mean(&numbers(&a[0])).into())))
        .doc("The average of the items that are not None.", "List(1, 2).mean", "1.5")
        .scala("Rddsh.average($0.flatten)")
        .tag(Tag::Aggregates(Aggregate::Mean));
    t.add("List[Double].mean: Double?", plain(|a, _| Ok(mean(&numbers(&a[0])).into())))
        .scala("Rddsh.average($0)")
        .tag(Tag::Aggregates(Aggregate::Mean));
    t.add("List[Double?].stdev: Double?", plain(|a, _| Ok(stdev(&numbers(&a[0])).into())))
        .doc("The standard deviation of a sample. An RDD's `stdev` is a population's.", "List(1, 3, 5).stdev", "2.0")
        .scala("Rddsh.sampleStdev($0.flatten)");
    t.add("List[Double].stdev: Double?", plain(|a, _| Ok(stdev(&numbers(&a[0])).into())))
        .scala("Rddsh.sampleStdev($0)");
    t.add("List[Double?].median: Double?", median())
        .doc("The middle item, or the mean of the two in the middle.", "List(1, 9, 2, 3).median", "2.5")
        .scala("Rddsh.quantile($0.flatten, 0.5)");
    t.add("List[Double].median: Double?", median()).scala("Rddsh.quantile($0, 0.5)");
    t.add("List[Double?].quantile(share: Double): Double?", quantile())
        .doc("The value below which this share of the items lies, interpolated.", "List(0, 10).quantile(0.9)", "9.0")
        .scala("Rddsh.quantile($0.flatten, $1)");
    t.add("List[Double].quantile(share: Double): Double?", quantile()).scala("Rddsh.quantile($0, $1)");
}

fn sum_ints(args: &mut [Value], _: &dyn Call) -> Outcome {
    Ok(args[0].items().iter().try_fold(0i64, |sum, n| sum.checked_add(n.int())).ok_or(OVERFLOW)?.into())
}

fn sum_decimals(args: &mut [Value], call: &dyn Call) -> Outcome {
    let scale = call.result().digits().filter(|digits| digits.is_fixed).map_or(0, |digits| digits.scale);
    let sum = args[0].items().iter().map(Value::decimal).try_fold(Decimal::small(0, scale), Decimal::plus);
    Ok(sum.ok_or(TOO_MANY_DIGITS)?.into())
}

pub(super) fn numbers(list: &Value) -> Vec<f64> {
    list.items().iter().filter(|item| !item.is_none()).map(Value::double).collect()
}

fn mean(numbers: &[f64]) -> Option<f64> {
    let (sum, count) = (numbers.iter().sum::<f64>(), numbers.len() as f64);
    // Huge numbers may have a mean, though they have no sum.
    (!numbers.is_empty()).then(|| if sum.is_finite() { sum / count } else { numbers.iter().map(|x| x / count).sum() })
}

fn stdev(numbers: &[f64]) -> Option<f64> {
    let mean = mean(numbers).filter(|_| numbers.len() > 1)?;
    let in_units_of = |unit: f64| {
        let squares = numbers.iter().map(|x| (x / unit - mean / unit).powi(2)).sum::<f64>();
        (squares / (numbers.len() - 1) as f64).sqrt() * unit
    };
    let usual = in_units_of(1.0);
    Some(if usual.is_finite() { usual } else { in_units_of(1e160) })
}
