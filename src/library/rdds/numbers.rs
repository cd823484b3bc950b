//! The actions on RDDs of numbers, and those that Spark estimates.

use crate::library::numbers::total_of_items;
use crate::library::table::{action, written};
use crate::library::{Action, Table};

pub fn add(t: &mut Table) {
    t.section = "Sums and estimates";
    t.add("RDD[I].sum(): Double", action(Action::Sum))
        .doc(
            "The total. It is a Double, as in Spark, but exact for Decimals. `reduce(_ + _)` keeps the type.",
            "parallelize(1 to 4).sum()",
            "10.0",
        )
        .scala("$0.sum()");
    t.add("RDD[Decimal].sum(): Decimal", action(Action::Sum))
        .scala("$0.fold(BigDecimal(0))(Rddsh.plus)")
        .typed(total_of_items);
    t.add("RDD[Double].sum(): Double", action(Action::Sum)).scala("$0.sum()");
    t.add("RDD[Double].mean(): Double", action(Action::Mean))
        .doc("The average.", "parallelize(1 to 4).mean()", "2.5")
        .scala("$0.stats().pipe(Rddsh.meanOf)");
    t.add("RDD[Double].stdev(): Double", action(Action::Stdev))
        .doc("The population's standard deviation.", "parallelize(List(1, 5)).stdev()", "2.0")
        .scala("$0.stdev()");
    t.add("RDD[Double].variance(): Double", action(Action::Variance))
        .doc("The population's variance.", "parallelize(List(1, 5)).variance()", "4.0")
        .scala("$0.variance()");
    t.add("RDD[Double].stats(): Stats", action(Action::Stats))
        .doc(
            "The count, mean, stdev, max, min, sum and variance, from one job.",
            "parallelize(List(1, 5)).stats().max",
            "5.0",
        )
        .scala("$0.stats().pipe(Rddsh.figures)");
    t.add("RDD[Double].histogram(bucketCount: Int): (List[Double], List[Long])", action(Action::Histogram))
        .doc(
            "Counts in even buckets, with their edges; or between given edges. The last includes its upper edge.",
            "parallelize(0 to 4).histogram(2)",
            "(List(0.0, 2.0, 4.0), List(2, 3))",
        )
        .scala("$0.histogram(#1).pipe(found => (found._1.toVector, found._2.toVector))");
    t.add("RDD[Double].histogram(buckets: List[Double]): List[Long]", action(Action::Histogram))
        .scala("$0.histogram($1.toArray).toVector");
    t.add(
        "RDD[Double].sampleVariance(): Double",
        written("{ s = self.stats(); s.variance * s.count / (s.count - 1) }"),
    )
    .doc(
        "The variance or deviation of a sample, which divides by one row fewer; or of the population.",
        "parallelize(List(1, 5)).sampleVariance()",
        "8.0",
    );
    t.add("RDD[Double].sampleStdev(): Double", written("self.sampleVariance().sqrt"));
    t.add("RDD[Double].popVariance(): Double", written("self.variance()"));
    t.add("RDD[Double].popStdev(): Double", written("self.stdev()"));
    t.add(
        "RDD[K].countApproxDistinct(relativeSD: Double = 0.05): Long",
        written(
            "`sketch count`(self.aggregate(List())((s, v) => `sketch union`(s, `sketch of`(v), relativeSD), \
         `sketch union`(_, _, relativeSD)), relativeSD)",
        ),
    )
    .doc(
        "About how many different rows there are, without a shuffle. It is exact up to 1,024, or 1 / \
         `relativeSD`² if that is more.",
        "parallelize(List(1, 1, 2)).countApproxDistinct()",
        "2",
    );
    t.add(
        "RDD[T].countApprox(timeout: Int, confidence: Double = 0.95): Record",
        written(
            "{ x = self.count().toDouble; b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = \
         b, getFinalValue = b, isInitialValueFinal = true) }",
        ),
    )
    .doc(
        "The exact result, however long it takes, in the shape of Spark's estimate.",
        "parallelize(1 to 3).countApprox(100).getFinalValue().mean",
        "3.0",
    );
    t.add(
        "RDD[Double].sumApprox(timeout: Int, confidence: Double = 0.95): Record",
        written(
            "{ x = self.sum().toDouble; b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = b, \
         getFinalValue = b, isInitialValueFinal = true) }",
        ),
    );
    t.add(
        "RDD[Double].meanApprox(timeout: Int, confidence: Double = 0.95): Record",
        written(
            "{ x = self.mean(); b = (mean = x, confidence = 1.0, low = x, high = x); (initialValue = b, \
         getFinalValue = b, isInitialValueFinal = true) }",
        ),
    );
    t.add(
        "RDD[(K, V)].countByKeyApprox(timeout: Int, confidence: Double = 0.95): Record",
        written(
            "{ m = self.countByKey().mapValues(n => (mean = n.toDouble, confidence = 1.0, low = n.toDouble, high \
         = n.toDouble)); (initialValue = m, getFinalValue = m, isInitialValueFinal = true) }",
        ),
    );
    t.add(
        "RDD[K].countByValueApprox(timeout: Int, confidence: Double = 0.95): Record",
        written(
            "{ m = self.countByValue().mapValues(n => (mean = n.toDouble, confidence = 1.0, low = n.toDouble, \
         high = n.toDouble)); (initialValue = m, getFinalValue = m, isInitialValueFinal = true) }",
        ),
    );
}
