//! A Spark event log, as a history. Lines are read one at a time, and only their figures are kept.

mod jobs;
mod listener;
mod naming;
mod plan_text;
mod plans;
mod properties;
mod queries;
mod resources;
mod schema;
mod tasks;

use std::io::{self, BufRead, BufReader, Read};
use std::time::Duration;

use super::History;
use super::text::mend_surrogates;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Found, LogFiles, LogPart, shown_path};
use crate::stores::{failure_in, is_url};
use listener::{Handler, Listener};

/// Of a longer line, the rest is kept only if its event is one that is read. Query plans can be huge.
const HEAD_BYTES: u64 = 1 << 16;
const MAX_LINE_BYTES: u64 = 256 << 20;
/// What has no event of Spark's in so many lines is not a log.
const LINES_TO_DOUBT: usize = 100;
/// An application's start comes within so many lines, after the executors that were there first.
const LINES_TO_START: usize = 10_000;
const LINES_BETWEEN_CHECKS: usize = 1024;

const WHERE_LOGS_ARE: &str = "Spark writes one to spark.eventLog.dir, if spark.eventLog.enabled is true";

/// One run of a Spark program. Times are since 1970.
#[derive(Default)]
pub struct Application {
    pub name: String,
    pub id: Option<String>,
    pub version: Option<String>,
    pub start: Duration,
    /// If it has not ended, the time of its last event.
    pub end: Duration,
    pub has_ended: bool,
    pub history: History,
    /// What is missing from the log, or could not be read.
    pub warnings: Vec<String>,
}

pub enum Opened {
    Application(Box<Application>),
    /// The logs in a folder.
    Folder(Vec<Heading>),
}

/// What the first lines of a log say.
pub struct Heading {
    pub path: String,
    pub bytes: u64,
    /// It has no jobs.
    pub application: Application,
}

/// `check` can stop it, as for Ctrl-C.
pub fn open_log(path: &str, check: &dyn Fn() -> Result<()>) -> Result<Opened> {
    let Found { mut candidates, is_zip } = Found::at(path)?;
    let (path, mut headings) = (&shown_path(path), Vec::new());
    if candidates.len() > 1 {
        let mut logs = Vec::new();
        for candidate in candidates {
            check()?;
            if let Some(heading) = heading(&candidate, check)? {
                headings.push(heading);
                logs.push(candidate);
            }
        }
        candidates = logs;
    }
    if headings.len() > 1 && !is_zip {
        headings.sort_by(|a, b| a.path.cmp(&b.path));
        return Ok(Opened::Folder(headings));
    }
    let Some(mut log) = candidates.pop() else {
        return Err(Diagnostic::error(format!("{path} holds no Spark event log")).help(WHERE_LOGS_ARE));
    };
    if headings.len() > 1 {
        let name = log.path.file_name().unwrap_or_default().display();
        log.warnings.insert(0, format!("{path} holds {} logs, and this is the last, {name}", headings.len()));
    }
    Ok(Opened::Application(Box::new(read_log(path, log, check)?)))
}

/// Nothing, if it is no log.
fn heading(log: &LogFiles, check: &dyn Fn() -> Result<()>) -> Result<Option<Heading>> {
    let mut reader = Reader { listener: Listener::new(), wants_only_the_start: true, ..Reader::default() };
    for part in &log.parts {
        // What cannot be unpacked is no log, but a store that fails says nothing of what the file is.
        reader.read(part, check).or_else(|error| if is_url(&log.path) { Err(error) } else { Ok(()) })?;
        if reader.listener.has_started {
            break;
        }
    }
    let (path, application) = (shown_path(&log.path.to_string_lossy()), reader.listener.application);
    Ok((reader.events > 0).then(|| Heading { path, bytes: log.bytes(), application }))
}

fn read_log(path: &str, log: LogFiles, check: &dyn Fn() -> Result<()>) -> Result<Application> {
    let mut reader = Reader { warnings: log.warnings.clone(), listener: Listener::new(), ..Reader::default() };
    for part in &log.parts {
        reader.read(part, check)?;
    }
    if reader.events == 0 {
        let why = if reader.lines == 0 { "it is empty" } else { "it has none of Spark's events" };
        return Err(Diagnostic::error(format!("{path} is not a Spark event log: {why}")).help(WHERE_LOGS_ARE));
    }
    let lone_part = log.lone_part(path, reader.listener.has_started, reader.listener.application.has_ended);
    reader.warnings.extend(lone_part.map(|name| format!("{name} is only one part of a rolled log: open its folder")));
    if let Some(first) = reader.first_unreadable {
        reader.warnings.push(format!("{} could not be read, from {first}", counted(reader.unreadable, "line")));
    }
    let mut application = reader.listener.finish();
    application.warnings.splice(..0, reader.warnings);
    Ok(application)
}

#[derive(Default)]
struct Reader {
    listener: Listener,
    wants_only_the_start: bool,
    lines: usize,
    /// How many of them were Spark's events.
    events: usize,
    unreadable: usize,
    first_unreadable: Option<String>,
    warnings: Vec<String>,
}

impl Reader {
    fn read(&mut self, part: &LogPart, check: &dyn Fn() -> Result<()>) -> Result<()> {
        let mut text = BufReader::with_capacity(1 << 18, part.text()?);
        let mut line = Vec::new();
        for number in 1.. {
            if number % LINES_BETWEEN_CHECKS == 1 {
                check()?;
            }
            let is_understood = match read_line(&mut text, &mut line) {
                Ok(()) if line.is_empty() => break,
                Ok(()) if line.trim_ascii().is_empty() => continue,
                Ok(()) => self.hear(&line),
                Err(error) if self.events == 0 || failure_in(&error).is_some() => return Err(part.failure(&error)),
                Err(error) => {
                    let what = if error.kind() == io::ErrorKind::UnexpectedEof { "is cut short" } else { "is damaged" };
                    self.warnings.push(format!("{} {what} at line {number}: {error}", part.name()));
                    break;
                }
            };
            self.lines += 1;
            let has_the_start = self.listener.has_started || self.lines >= LINES_TO_START;
            if self.events == 0 && self.lines >= LINES_TO_DOUBT || self.wants_only_the_start && has_the_start {
                break;
            } else if is_understood {
                continue;
            } else if line.ends_with(b"\n") {
                self.unreadable += 1;
                self.first_unreadable.get_or_insert_with(|| format!("line {number} of {}", part.name()));
            } else {
                self.warnings.push(format!("{} is cut short at line {number}", part.name()));
            }
        }
        Ok(())
    }

    /// Says whether the line was an event. A parser's error could quote a secret, so none is passed on.
    fn hear(&mut self, line: &[u8]) -> bool {
        let text = simdutf8::basic::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Into::into);
        let parsed = || serde_json::from_str::<schema::Kind>(&text).ok().map(|kind| kind.name);
        let Some(kind) = leading_kind(line).map(Into::into).or_else(parsed) else { return false };
        self.events += usize::from(kind.contains("SparkListener") || kind.starts_with("DBCEventLogging"));
        match Listener::handler(&kind) {
            Some(handler) => handler(&mut self.listener, &text)
                .or_else(|_| handler(&mut self.listener, &mend_surrogates(&text)))
                .is_ok(),
            None => text.trim_end().ends_with('}'),
        }
    }
}

/// Spark writes an event's kind first, so it is known without parsing the line.
fn leading_kind(line: &[u8]) -> Option<&str> {
    let rest = line.strip_prefix(b"{\"Event\":\"")?;
    str::from_utf8(&rest[..memchr::memchr(b'"', rest)?]).ok()
}

/// Leaves `line` empty at the end of the text.
fn read_line(text: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<()> {
    line.clear();
    if (text.take(HEAD_BYTES).read_until(b'\n', line)? as u64) < HEAD_BYTES || line.ends_with(b"\n") {
        return Ok(());
    }
    let handler: Option<Option<Handler>> = leading_kind(line).map(Listener::handler);
    let is_passed_over = matches!(handler, Some(None));
    if !is_passed_over && line.starts_with(b"{") {
        let rest = text.take(MAX_LINE_BYTES).read_until(b'\n', line)?;
        if (rest as u64) < MAX_LINE_BYTES || line.ends_with(b"\n") {
            return Ok(());
        }
    }
    text.skip_until(b'\n')?;
    line.extend(if is_passed_over { &b"}\n"[..] } else { b"\n" });
    Ok(())
}
