//! Recognises a line of SQL that did not parse, and says what its clauses are here.

use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::Diagnostic;

const START: &str = r"^\s*(select\s+[^\s=.(]|with\s+\w+\s+as\b|(insert\s+into|delete\s+from|show\s+tables)\b|(create|drop|alter)\s+(or\s+replace|table|view)\b|update\s+\w+\s+set\b|describe\s+\w)";

/// What a word is here, in the order in which the calls come.
const CLAUSES: [(&str, &str); 10] = [
    (r"\bjoin\b", "joinOn(other, _.key, _.key)"),
    (r"\bwhere\b", "filter(_.n > 1)"),
    (r"\bgroup\s+by\b", "summarize(_.key, g => (n = g.count))"),
    (r"\bover\s*\(", "window(_.key, _.day, (row, w) => …)"),
    (r"\border\s+by\b", "sortBy(_.n)"),
    (r"\bselect\s+[\w, ]+\bfrom\b", "select(\"a\", \"b\")"),
    (r"\bdistinct\b", "distinct"),
    (r"\blimit\b", "take(10)"),
    (r"\binsert\b", "saveAsParquet(path, mode = \"append\")"),
    (r"\bcreate\b", "saveAsParquet(path)"),
];

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("it is well formed")
}

/// The error to give in place of `error`, if that lies in a statement of SQL.
pub fn explain(error: &Diagnostic, text: &str) -> Option<Diagnostic> {
    let (span, _) = error.labels.first()?;
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |end| end + 1);
    let mut start = line_start(span.start);
    // After `SELECT *` the statement goes on.
    if start > 0 && text[start..].split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("from")) {
        start = line_start(start - 1);
    }
    let statement = text[start..].split(';').next()?.split("\n\n").next()?.to_lowercase();
    // Completion parses at every key, and most of that fails.
    static STARTS: LazyLock<Regex> = LazyLock::new(|| regex(START));
    if !STARTS.is_match(&statement) {
        return None;
    }
    let calls: Vec<&str> =
        CLAUSES.iter().filter(|(word, _)| regex(word).is_match(&statement)).map(|(_, call)| *call).collect();
    let help = match statement.split_whitespace().next() {
        Some("show") => ":vars lists the names that are bound".into(),
        Some("describe") => "write :describe rows, with its colon".into(),
        _ if calls.is_empty() => "read a table with csv(path) or parquet(path), and see it with take(10)".into(),
        _ => format!("write calls on an RDD of records, as in rows.{}", calls.join(".")),
    };
    Some(Diagnostic::error("this is SQL, and rddsh reads Spark's Scala").at(*span, "SQL").help(help))
}
