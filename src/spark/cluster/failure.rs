//! A JVM's exception as a diagnostic on the script's line.

use regex::Regex;

use super::messages::Failure;
use crate::data::text::shorten;
use crate::diagnostic::Diagnostic;
use crate::eval::NONE_HELP;
use crate::spark::Scala;

/// The commonest exceptions, in the words of the local engine.
fn reworded(class: &str, message: &str) -> (String, Option<&'static str>) {
    let (text, help) = match (class, message) {
        ("ArithmeticException", "/ by zero") => ("division of an Int by zero", "test for it with if, or use toDouble"),
        ("ArithmeticException", _) if message.to_lowercase().contains("overflow") => {
            ("integer overflow: the result does not fit an Int's 64 bits", "use toDouble if it may be approximate")
        }
        ("NoSuchElementException" | "MatchError", _) if message.starts_with("None") => {
            ("a None arrived where a value is needed", NONE_HELP)
        }
        ("NumberFormatException", _) => {
            let text = message.strip_prefix("For input string: ").unwrap_or("\"\"");
            return (
                format!("{text} is not a number"),
                Some("use toIntOption or toDoubleOption to get None for such text"),
            );
        }
        ("StackOverflowError", _) => {
            ("the lineage is too deep for Spark", "call checkpoint() and an action every few dozen rounds")
        }
        ("OutOfMemoryError", _) => (
            "Spark ran out of memory",
            "use more partitions, or pass --conf spark.executor.memory=… or spark.driver.memory=…",
        ),
        ("UnsupportedFileSystemException" | "ClassNotFoundException", _) => {
            return (
                format!("Spark lacks a library: {message}"),
                Some("add it with --conf spark.jars=… or spark.jars.packages=…"),
            );
        }
        ("RuntimeException" | "AssertionError" | "SparkException" | "IOException" | "InvalidInputException", _) => {
            return (message.into(), None);
        }
        _ => return (format!("{class}: {message}"), None),
    };
    (text.into(), Some(help))
}

impl Failure {
    /// The innermost exception, in a line.
    pub fn cause(&self) -> (String, Option<&'static str>) {
        let (class, message) = self.causes.last().map_or(("", ""), |(class, message)| (class, message));
        reworded(class.rsplit('.').next().unwrap_or(""), &shorten(message.lines().next().unwrap_or(""), 300))
    }

    /// Spark names a Parquet file only in an outer exception.
    fn file_being_read(&self) -> Option<&str> {
        let reading =
            Regex::new(r"(?:while reading file|footer for file:) (\S+?)\.?(?:\s|$)").expect("it is well formed");
        self.causes.iter().find_map(|(_, message)| Some(reading.captures(message)?.get(1)?.as_str()))
    }

    pub fn diagnostic(&self, scala: &Scala) -> Diagnostic {
        let (mut message, help) = self.cause();
        if let Some(file) = self.file_being_read() {
            message = format!("cannot read {file}: {message}");
        }
        let mut error = Diagnostic::error(message).maybe_help(help);
        let on_line = self.lines.iter().find_map(|line| *scala.lines.get(line.checked_sub(1)?)?);
        if let Some(span) = on_line.or(self.site.and_then(|site| scala.sites.get_index(site)).map(|site| site.1)) {
            error = error.at(span, "this failed on Spark");
        }
        let task = Regex::new(r"Task (\d+) in stage (\d+)\.\d+ failed (\d+) times").expect("it is well formed");
        match self.causes.iter().find_map(|(_, message)| task.captures(message)).map(|found| found.extract().1) {
            Some([task, stage, "1"]) => error.note(format!("it failed in task {task} of stage {stage}")),
            Some([task, stage, times]) => error.note(format!("task {task} of stage {stage} failed {times} times")),
            None => error,
        }
    }
}
