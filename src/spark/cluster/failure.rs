//! A JVM's exception as a diagnostic on the script's line, and the reason why a JVM has ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;

use regex::Regex;

use super::install::INSTALL_JAVA;
use super::messages::Failure;
use crate::data::text::shorten;
use crate::diagnostic::{Diagnostic, Span};
use crate::eval::NONE_HELP;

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
                format!(
                    "{text} is not {}",
                    if text.trim_matches('"').parse::<f64>().is_ok() { "an Int" } else { "a number" }
                ),
                Some("use toIntOption or toDoubleOption to get None for such text"),
            );
        }
        ("NoSuchElementException", _) if let Some(key) = message.strip_prefix("key not found: ") => {
            let key = key.strip_prefix("Some(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(key);
            return (format!("the map has no key {key}"), Some("use get or getOrElse"));
        }
        ("IndexOutOfBoundsException", _) if let Some(Ok(index)) = message.split(' ').next().map(str::parse::<i64>) => {
            return (
                format!("index {index} is outside its list"),
                Some("check its size first, or use lift to get None"),
            );
        }
        ("SparkUnsupportedOperationException" | "UnsupportedOperationException", "empty collection") => {
            ("this RDD is empty", "check isEmpty() first")
        }
        ("NoSuchElementException" | "UnsupportedOperationException", _) if message.starts_with("empty.") => {
            return (format!("{} of an empty list", &message["empty.".len()..]), Some("check nonEmpty first"));
        }
        ("RuntimeException", _) if message.ends_with("has changed since this RDD was made") => {
            return (message.into(), Some("read it again, to make a new RDD"));
        }
        ("RuntimeException", _) if message.contains(", column ") && message.contains("\" is not a") => {
            return (
                message.into(),
                Some("pass types or nulls; or onError = \"skip\", whose rejects have each bad row's line"),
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
    pub fn saying(message: String) -> Failure {
        Failure { causes: vec![("RuntimeException".into(), message)], lines: Vec::new(), site: None }
    }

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

    pub fn diagnostic(&self, place: Option<Span>) -> Diagnostic {
        let (mut message, help) = self.cause();
        if let Some(file) = self.file_being_read() {
            message = format!("cannot read {file}: {message}");
        }
        let mut error = Diagnostic::error(message).maybe_help(help);
        if let Some(span) = place {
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

pub fn no_start(master: &str, reason: &str) -> Diagnostic {
    if reason.contains("UnsupportedClassVersionError") {
        return Diagnostic::error("this Java is too old for this Spark").help(INSTALL_JAVA);
    }
    Diagnostic::error(format!("Spark could not start on {master}: {reason}"))
        .help("check the master and any --conf; a master is such as 'local[*]', spark://HOST:7077 or yarn")
}

/// For a JVM that ended without a word: its signal, or the last thing in its log that looks like the reason.
pub fn reason_for_end(status: ExitStatus, log: &str) -> String {
    let is_reason = |line: &&str| {
        ["Exception in", "Error", "Terminating due to"].iter().any(|start| line.starts_with(start))
            || line.contains(" ERROR ")
            || line.contains("UnsupportedClassVersionError")
    };
    // A JVM that handles a signal ends with this code.
    let signal = status.signal().or(status.code().filter(|code| (129..160).contains(code)).map(|code| code - 128));
    match (signal, log.lines().rfind(is_reason)) {
        (Some(9), _) => "it was killed, by someone or by a system that is short of memory".into(),
        (Some(signal), _) => format!("it was ended by signal {signal}"),
        (None, Some(line)) if line.contains("UnsupportedClassVersionError") => line.trim().into(),
        (None, Some(line)) => {
            let reason = line.split_once(": ").map_or(line, |(_, reason)| reason);
            shorten(&reason.replace("org.apache.spark.SparkException: ", ""), 300)
        }
        (None, None) => format!("it ended with the code {}", status.code().unwrap_or(0)),
    }
}
