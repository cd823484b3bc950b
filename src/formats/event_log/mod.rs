//! The text of a Spark event log, however it is stored: one file, a rolling folder or a zip, in any codec.

mod archive;

use std::collections::BTreeMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::files::cannot_read;
use super::{InputFile, Pipes, codec, encoding, list_files, shown_path};
use crate::diagnostic::{Diagnostic, Result};

/// The files of one application, in the order in which Spark wrote them.
pub struct LogFiles {
    pub parts: Vec<LogPart>,
    pub warnings: Vec<String>,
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

    /// What the parts of one application have in common.
    fn application(&self) -> PathBuf {
        match self.path.parent() {
            Some(folder) if self.number().is_some() => folder.into(),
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

impl LogFiles {
    pub fn find(path: &str) -> Result<LogFiles> {
        let one_only = "name one application: its file, its eventlog_v2_ folder or its zip";
        let files = list_files(path, &mut Pipes::default())
            .map_err(|error| if error.message.ends_with("inside a folder") { error.help(one_only) } else { error })?;
        let path = shown_path(path);
        let is_zip = matches!(&files[..], [only] if archive::is_zip(only));
        let mut parts: Vec<LogPart> = if is_zip {
            archive::parts(&files[0])?
        } else {
            files.into_iter().map(|file| LogPart { path: file.path.clone(), file, entry: None }).collect()
        };
        parts.retain(|part| !part.is_incidental());
        // With the shorter name first, attempt 10 follows attempt 9.
        let mut applications: BTreeMap<(usize, PathBuf), Vec<LogPart>> = BTreeMap::new();
        for part in parts {
            let name = part.application();
            let stem = file_name(&name).split('.').next().map_or(0, str::len);
            applications.entry((stem, name)).or_default().push(part);
        }
        let count = applications.len();
        let Some(((_, name), parts)) = applications.pop_last() else {
            return Err(Diagnostic::error(format!("{path} holds no Spark event log")));
        };
        let mut log = LogFiles { parts, warnings: Vec::new() };
        if count > 1 && !is_zip {
            let help = format!("{one_only}, such as {}", name.display());
            return Err(Diagnostic::error(format!("{path} holds {count} files, and is no rolling log")).help(help));
        } else if count > 1 {
            log.warnings.push(format!("{path} holds {count} logs, and this is the last, {}", file_name(&name)));
        }
        log.put_in_order();
        Ok(log)
    }

    fn put_in_order(&mut self) {
        let is_compact = |part: &LogPart| part.name().ends_with(".compact");
        self.parts.sort_by_key(|part| (part.number(), is_compact(part)));
        // A compacted file stands for all those before it.
        if let Some(last) = self.parts.iter().rposition(is_compact) {
            self.parts.drain(..last);
            self.warnings.push("the History Server has compacted this log, which drops the jobs that had ended".into());
        }
        // A part may have been unpacked beside itself.
        self.parts.dedup_by_key(|part| part.number());
        let numbers: Vec<u64> = self.parts.iter().filter_map(LogPart::number).collect();
        if numbers.first().is_some_and(|first| *first > 1) && !is_compact(&self.parts[0]) {
            self.warnings.push(format!("the parts before events_{} are missing", numbers[0]));
        }
        if let Some(gap) = numbers.windows(2).find(|pair| pair[0] + 1 < pair[1]) {
            self.warnings.push(format!("events_{} is missing from the rolling log", gap[0] + 1));
        }
    }
}
