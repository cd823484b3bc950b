//! `:help pyspark`: the same things in PySpark and here.

use serde_json::json;

use crate::output::{CellFormat, Col, Report};

const LINES: &[(&str, &str)] = &[
    ("sc.parallelize([1, 2, 3])", "sc.parallelize(List(1, 2, 3))"),
    ("range(1, 10)", "1 until 10"),
    ("rdd.map(lambda x: x + 1)", "rdd.map(x => x + 1)"),
    ("rdd.reduce(lambda a, b: a + b)", "rdd.reduce((a, b) => a + b)"),
    ("rdd.top(2, key=lambda x: -x)", "rdd.top(2, by = x => -x)"),
    ("pair[0], pair[1]", "(pair._1, pair._2)"),
    ("xs[0], xs[-1], len(xs)", "(xs(0), xs.last, xs.size)"),
    ("[x * 2 for x in xs if x > 1]", "xs.filter(_ > 1).map(_ * 2)"),
    ("line.split()", r#"line.split("\\s+").filter(_.nonEmpty)"#),
    ("line.split(',')", r#"line.split(",", -1)"#),
    ("line.strip().lower()", "line.trim.toLowerCase"),
    ("'a' in line", r#"line.contains("a")"#),
    ("f\"{line}!\"", r#"s"${line}!""#),
    ("int('7'), float('7')", r#"("7".toInt, "7".toDouble)"#),
    ("a / b", "a.toDouble / b"),
    ("a // b", "(a - Math.floorMod(a, b)) / b"),
    ("a % b", "Math.floorMod(a, b)"),
    ("a ** b", "math.pow(a, b)"),
    ("a > 0 and not b > 0 or True", "a > 0 && !(b > 0) || true"),
    ("a if a > b else b", "if (a > b) a else b"),
    ("def double(x): return 2 * x", "def double(x: Int) = 2 * x"),
    ("for x in xs: print(x)", "for (x <- xs) println(x)"),
];

pub fn table() -> Report {
    let rows = LINES.iter().map(|(python, here)| json!({"pyspark": python, "rddsh": here})).collect();
    let columns = [Col::new("pyspark", "PySpark", CellFormat::Plain), Col::plain("rddsh")];
    Report::of_rows("help", &columns, rows, "").text(
        "The operators have the same names. Leave out the imports and the SparkContext: sc is there already.\n\
         Blocks go in braces, and // starts a comment.",
    )
}
