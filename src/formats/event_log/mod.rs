//! The text of a Spark event log, however it is stored: one file, a rolling folder or a zip, in any codec.

mod archive;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::files::cannot_read;
use super::{InputFile, Pipes, codec, encoding, list_files};
use crate::diagnostic::{Diagnostic, Result};

/// The files of one application, in the order in which Spark wrote them.
pub struct LogFiles {
    /// What opens it: a file, a folder or a zip.
    pub path: PathBuf,
    pub parts: Vec<LogPart>,
    pub warnings: Vec<String>,
}

/// What a path holds. Not all of it need be logs.
pub struct Found {
    /// In order of name, with attempt 10 after attempt 9.
    pub candidates: Vec<LogFiles>,
    pub is_zip: bool,
}

pub struct LogPart {
    /// On disk, or inside a zip.
    path: PathBuf,
    file: InputFile,
    entry: Option<archive::Entry>,
}

impl LogPart {
    pub fn name(&self) -> String {
        file_name(&self.path)
    }

    /// Unpacked, and with no byte-order mark.
    pub fn text(&self) -> Result<Box<dyn Read>> {
        let stored: Box<dyn Read> = match &self.entry {
            Some(entry) => entry.open(&self.file)?,
            None => self.file.raw(0..self.file.len)?,
        };
        // Names such as `app.zstd.inprogress` or `download` say nothing sure about the codec.
        let plain = codec::unpack(stored, Path::new("")).map_err(|error| self.failure(&error))?;
        Ok(encoding::as_utf8(plain.bytes, None))
    }

    pub fn failure(&self, error: &io::Error) -> Diagnostic {
        cannot_read(&self.path, error)
    }

    /// The N of a rolling log's `events_N_APPLICATION`.
    fn number(&self) -> Option<u64> {
        self.name().strip_prefix("events_")?.split_once('_')?.0.parse().ok()
    }

    /// Databricks rolls a log into `eventlog-2024-05-31--14-00.gz` and so on. The latest, `eventlog`, sorts last.
    fn date(&self) -> Option<String> {
        let name = self.name();
        let date = name.split('.').next()?.strip_prefix("eventlog")?;
        let shape = date.replace(|next: char| next.is_ascii_digit(), "0");
        if date.is_empty() { Some("now".into()) } else { shape.starts_with("-0000-00-00--00").then(|| date.into()) }
    }

    /// What the parts of one application have in common.
    fn application(&self) -> PathBuf {
        match self.path.parent() {
            Some(folder) if self.number().is_some() || self.date().is_some() => folder.into(),
            _ => self.path.clone(),
        }
    }

    /// A rolling log's marker, a checksum, or what an archiver adds.
    fn is_incidental(&self) -> bool {
        let name = self.name();
        name.starts_with("appstatus_") || name.starts_with('.') || name.ends_with(".compact.inprogress")
    }
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

impl Found {
    pub fn at(path: &str) -> Result<Found> {
        let list = |path: &str| list_files(path, &mut Pipes::default());
        // Each rolled log in a folder is a folder too.
        let files = list(path).or_else(|error| match error.message.ends_with("inside a folder") {
            true => list(&format!("{}/**", path.trim_end_matches('/'))),
            false => Err(error),
        })?;
        if let [only] = &files[..]
            && archive::is_zip(only)
        {
            return Ok(Found { candidates: grouped(archive::parts(only)?), is_zip: true });
        }
        let (zips, plain): (Vec<InputFile>, Vec<InputFile>) = files.into_iter().partition(archive::is_zip);
        let part = |file: InputFile| LogPart { path: file.path.clone(), file, entry: None };
        let mut candidates = grouped(plain.into_iter().map(part).collect());
        for zip in zips {
            let fullest = grouped(archive::parts(&zip).unwrap_or_default()).into_iter().max_by_key(LogFiles::bytes);
            candidates.extend(fullest.map(|log| LogFiles { path: zip.path.clone(), ..log }));
        }
        Ok(Found { candidates, is_zip: false })
    }
}

fn grouped(parts: Vec<LogPart>) -> Vec<LogFiles> {
    // With the shorter name first, attempt 10 follows attempt 9.
    let mut applications: BTreeMap<(usize, PathBuf), Vec<LogPart>> = BTreeMap::new();
    for part in parts.into_iter().filter(|part| !part.is_incidental()) {
        let name = part.application();
        let stem = file_name(&name).split('.').next().map_or(0, str::len);
        applications.entry((stem, name)).or_default().push(part);
    }
    let log = |((_, path), parts)| {
        let mut log = LogFiles { path, parts, warnings: Vec::new() };
        log.put_in_order();
        // One file that is called `eventlog` may lie among other logs.
        if let [only] = &log.parts[..]
            && only.number().is_none()
        {
            log.path = only.path.clone();
        }
        log
    };
    applications.into_iter().map(log).collect()
}

impl LogFiles {
    /// As they are stored.
    pub fn bytes(&self) -> u64 {
        let stored = |part: &LogPart| part.entry.as_ref().map_or(part.file.len, archive::Entry::len);
        self.parts.iter().map(stored).fold(0, u64::saturating_add)
    }

    /// The name of its only file, if that is one part of a rolled log and `path` is that file.
    pub fn lone_part(&self, path: &str, has_start: bool, has_end: bool) -> Option<String> {
        let [only] = &self.parts[..] else { return None };
        let is_whole = match only.date().as_deref() {
            Some("now") => has_start,
            Some(_) => false,
            None => only.number().is_none() || has_start && has_end,
        };
        (!is_whole && path.contains(&only.name())).then(|| only.name())
    }

    fn put_in_order(&mut self) {
        let is_compact = |part: &LogPart| part.name().ends_with(".compact");
        self.parts.sort_by_key(|part| (part.number(), part.date(), is_compact(part)));
        // A compacted file stands for all those before it.
        if let Some(last) = self.parts.iter().rposition(is_compact) {
            self.parts.drain(..last);
            self.warnings.push("the History Server has compacted this log, which drops the jobs that had ended".into());
        }
        // A part may have been unpacked beside itself.
        self.parts.dedup_by_key(|part| (part.number(), part.date()));
        let numbers: Vec<u64> = self.parts.iter().filter_map(LogPart::number).collect();
        if numbers.first().is_some_and(|first| *first > 1) && !is_compact(&self.parts[0]) {
            self.warnings.push(format!("the parts before events_{} are missing", numbers[0]));
        }
        if let Some(gap) = numbers.windows(2).find(|pair| pair[0] + 1 < pair[1]) {
            self.warnings.push(format!("events_{} is missing from the rolling log", gap[0] + 1));
        }
    }
}
