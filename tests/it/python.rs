//! Python is recognised, and what is offered in its place gives Python's answer.

use serde_json::{Value, json};

use crate::support::Folder;
use crate::terminal::Terminal;

const PROGRAMS: [&str; 9] = [
    "from operator import add\nx = 1",
    "import sys\nx = 1",
    "x = 1\nfor (word, n) in counts.collect():\n    print(word)",
    "if __name__ == \"__main__\":\n    main()",
    ">>> x = 1\n>>> x\n1",
    "\"\"\"Halves it.\"\"\"\nx = 7\nprint(x / 2)",
    "'''It's a count.'''\nx = 7",
    "def half(x):\n    return x / 2",
    "a = sc.textFile(\"a\").map(lambda x: x)\nb = a.filter(lambda x: x)",
];

#[test]
fn a_program_is_refused_once_and_none_of_it_runs() {
    for program in PROGRAMS {
        let ran = Folder::new().run(&[], program);
        assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""), "{program}");
        assert!(ran.err.contains("a Python program") && ran.err.contains(":help pyspark"), "{}", ran.err);
    }
    let folder = Folder::new();
    let shell = Terminal::start(&folder, &[], &[]);
    shell.press(&format!("\x1b[200~{}\n{}\x1b[201~\r", PROGRAMS[2], PROGRAMS[8])).expect(":help pyspark");
    shell.enter("x");
    assert_eq!(shell.screen().matches("Error").count(), 2, "{}", shell.screen());
}

#[test]
fn what_would_give_another_answer_is_refused_only_where_it_is_plainly_python() {
    let folder = Folder::new();
    folder.fails(&[], "word = \"a\"\nf\"{word}!\"", &["f-string", "write s\"${word}!\""]);
    for script in ["7 // 2", "x = 7 // 2", "n = 7\nn//2", "print(7 // 2)", "n = 7\nhalf = n // 2\nprint(half)"] {
        folder.fails(&[], script, &["// divides in Python"]);
    }
    for script in ["n = 7\nhalf = n // 2", "q = total // n", "total = 17\nboats = 5\nq = total // boats"] {
        folder.fails(&[], script, &["// divides in Python"]);
    }
    folder.fails(&[], "sc.parallelize(range(10)).count()", &["Python's range", "0 until 10"]);
    let scala = [
        ("x = 7\nkept = x // spare\nweight = x // g\nweight", json!(7)),
        ("parallelize(range(0, 4).collect()).count", json!(4)),
        ("def range(n) = 0 until n\nparallelize(range(3)).count", json!(3)),
        ("List(1, 2, 3).size // 3", json!(3)),
        ("1 + 1 // 2", json!(2)),
        ("val x = 7 // 2\nx", json!(7)),
        ("x = 7 // 2 boats\nx", json!(7)),
        ("x = 7 // seven\nprint(\"\")\nx", json!(7)),
        ("max(1, // 2\n3)", json!(3)),
        ("x = 1.5\nf\"{$x%.1f}\"", json!("{1.5}")),
        ("\"\"\"\nfrom a import b\nfor x in y:\"\"\".size", json!(28)),
        ("\"\"\"raw\"\"\"\n1", json!(1)),
    ];
    for (script, expected) in scala {
        assert_eq!(folder.value(script), expected, "{script}");
    }
}

/// The line that an error offers, if it offers one.
fn offered(python: &str) -> Option<String> {
    let ran = Folder::new().run(&[], python);
    assert_eq!(ran.code, Some(1), "{python}");
    ran.err.lines().find_map(|line| Some(line.split_once("Help: write ")?.1.to_string()))
}

#[test]
fn an_offered_line_gives_pythons_answer() {
    let cases = [
        ("[7, -7]", "x / 2", json!([3.5, -3.5])),
        ("[7, -7]", "(x + 2) * 3 / 4", json!([6.75, -3.75])),
        ("[7, -7]", "x % 3", json!([1, 2])),
        ("[7, -7]", "x % 2 == 1", json!([true, true])),
        ("[7, -8]", "x % 2 == 0", json!([false, true])),
        ("['a,b,,']", "x.split(',')", json!([["a", "b", "", ""]])),
        ("['a.b', 'c|d']", "x.split('.')[0]", json!(["a", "c|d"])),
        ("[' a  b', '']", "len(x.split())", json!([2, 0])),
    ];
    for (rows, body, expected) in cases {
        let line = offered(&format!("parallelize({rows}).map(lambda x: {body}).collect()")).expect(body);
        assert_eq!(Folder::new().value(&line), expected, "{line}");
    }
    for body in ["x // 2", "round(x)", "str(x)", "-x % 3", "(x + 1) % 3", "x & 1 == 1", "1 < x < 3", "f\"{x}\""] {
        let line = offered(&format!("parallelize([1]).map(lambda x: {body})"));
        assert!(line.as_ref().is_none_or(|line| !line.contains("parallelize")), "{line:?}");
    }
    for call in ["filter(lambda x: x % 2)", "reduce(lambda a, b: a / b)"] {
        assert_eq!(offered(&format!("parallelize([1]).{call}")), None);
    }
}

#[test]
fn each_line_of_the_table_gives_pythons_answer() {
    let table = Folder::new().objects(&[], ":help pyspark").remove(0);
    let lines: Vec<&str> = table["help"].as_array().unwrap().iter().map(|row| row["rddsh"].as_str().unwrap()).collect();
    let names = "rdd = parallelize(1 to 3); xs = List(1, 2, 3); pair = (4, 5); a = -7; b = 2; line = \" A b,,\"";
    let values = Folder::new().values(&[], &format!("{names}\n{}", lines.join(";\n")));
    let expected = json!([
        [1, 2, 3, 4, 5, 6, 7, 8, 9],
        6,
        [1, 2],
        [4, 5],
        [1, 3, 3],
        [4, 6],
        ["A", "b,,"],
        [" A b", "", ""],
        "a b,,",
        false,
        " A b,,!",
        [7, 7.0],
        -3.5,
        -4,
        1,
        49.0,
        true,
        2
    ]);
    assert_eq!(Value::from(values), expected);
}
