//! Makes saved output appear whole or not at all.
//!
//! It is written in a hidden folder beside its place, and one rename puts it there.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::TempDir;

use super::{Layout, local_path};
use crate::syntax::{Diagnostic, Result};

pub struct Destination {
    target: PathBuf,
    staging: TempDir,
    layout: Layout,
    pub is_one_file: bool,
    overwrite: bool,
}

impl Destination {
    /// Refuses now what could not be committed later.
    pub fn prepare(path: &str, layout: Layout, overwrite: bool) -> Result<Destination> {
        let given = local_path(path);
        if given.file_name().is_none() || path.contains("://") && !path.starts_with("file:") {
            return Err(Diagnostic::error(format!("cannot save to \"{path}\""))
                .help("name a new file or folder on this machine"));
        }
        let extension = given.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_one_file = extensions(layout).contains(&extension.as_str());
        // Through a link, it is the linked file that is replaced.
        let target = if given.is_symlink() { fs::canonicalize(&given).unwrap_or(given) } else { given };
        check_target(&target, is_one_file, overwrite)?;
        let folder = target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let staging = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(".rddsh-saving-").tempdir_in(folder));
        let staging = staging.and_then(|staging| fs::create_dir(staging.path().join("parts")).map(|()| staging));
        Ok(Destination {
            staging: staging.map_err(|error| cannot_write(&target, &error))?,
            target,
            layout,
            is_one_file,
            overwrite,
        })
    }

    pub fn failure(&self, error: io::Error) -> Diagnostic {
        cannot_write(&self.target, &error)
    }

    fn part_path(&self, partition: usize) -> PathBuf {
        let extension =
            if self.layout == Layout::Text { String::new() } else { format!(".{}", extensions(self.layout)[0]) };
        self.staging.path().join(format!("parts/part-{partition:05}{extension}"))
    }

    /// A partition's file, and how to write it. A task that runs again starts it afresh.
    pub fn part(&self, partition: usize) -> Result<(File, Layout)> {
        let layout = match self.layout {
            Layout::Csv { guard_formulas, .. } if self.is_one_file => {
                let is_tabbed = self.target.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tsv"));
                Layout::Csv {
                    separator: if is_tabbed { '\t' } else { ',' },
                    has_header: partition == 0,
                    guard_formulas,
                }
            }
            layout => layout,
        };
        Ok((File::create(self.part_path(partition)).map_err(|error| self.failure(error))?, layout))
    }

    /// Puts `parts` files in place: joined into one, or as a folder.
    pub fn commit(self, parts: usize) -> Result<()> {
        check_target(&self.target, self.is_one_file, self.overwrite)?;
        self.put_in_place(parts).map_err(|error| self.failure(error))
    }

    fn put_in_place(&self, parts: usize) -> io::Result<()> {
        let staged = if self.is_one_file { self.part_path(0) } else { self.staging.path().join("parts") };
        if self.is_one_file {
            let mut whole = File::options().append(true).open(&staged)?;
            for part in (1..parts).map(|part| self.part_path(part)) {
                io::copy(&mut File::open(&part)?, &mut whole)?;
                fs::remove_file(part)?;
            }
        } else {
            File::create(staged.join("_SUCCESS"))?;
        }
        let Ok(old) = fs::metadata(&self.target) else { return fs::rename(staged, &self.target) };
        // The old output is about to go, so the new one must outlive a power cut.
        (0..if self.is_one_file { 1 } else { parts })
            .try_for_each(|part| File::open(self.part_path(part))?.sync_all())?;
        fs::set_permissions(&staged, old.permissions())?;
        if self.is_one_file {
            return fs::rename(staged, &self.target);
        }
        match renameat_with(CWD, &staged, CWD, &self.target, RenameFlags::EXCHANGE) {
            // Some file systems cannot swap. There, the old folder is moved aside first.
            Err(rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS | rustix::io::Errno::NOTSUP) => {
                let aside = self.staging.path().join("old");
                fs::rename(&self.target, &aside)?;
                fs::rename(staged, &self.target).or_else(|error| fs::rename(aside, &self.target).and(Err(error)))
            }
            swapped => Ok(swapped?),
        }
    }
}

fn extensions(layout: Layout) -> &'static [&'static str] {
    match layout {
        Layout::Text => &["txt"],
        Layout::Csv { .. } => &["csv", "tsv"],
        Layout::Json => &["json", "jsonl", "ndjson"],
        Layout::Parquet => &["parquet"],
    }
}

fn cannot_write(target: &Path, error: &io::Error) -> Diagnostic {
    let reason = error.to_string();
    let reason = reason.split(" at path ").next().unwrap_or("");
    Diagnostic::error(format!("cannot write {}: {reason}", target.display()))
        .note("nothing was saved, and nothing that was there has changed")
}

fn check_target(target: &Path, is_one_file: bool, overwrite: bool) -> Result<()> {
    let Ok(existing) = fs::symlink_metadata(target) else { return Ok(()) };
    let (problem, help) = if !overwrite {
        ("already exists", "pass overwrite = true to replace it, or save somewhere else")
    } else if is_one_file && !existing.is_file() {
        ("is not a file, so one cannot replace it", "save somewhere else")
    } else if !is_one_file && !is_job_output(target) {
        ("is not a folder that a job saved, so it will not be replaced", "remove it yourself, or save somewhere else")
    } else {
        return Ok(());
    };
    Err(Diagnostic::error(format!("{} {problem}", target.display())).help(help))
}

/// Whether the folder is empty, or holds `_SUCCESS` and nothing but parts and Hadoop's checksums.
fn is_job_output(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder).and_then(|entries| entries.collect::<io::Result<Vec<_>>>()) else {
        return false;
    };
    let is_ours = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let name = name.strip_prefix('.').and_then(|name| name.strip_suffix(".crc")).unwrap_or(&name);
        let is_part =
            name.strip_prefix("part-").is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= 5);
        entry.path().is_file() && (is_part || name == "_SUCCESS")
    };
    entries.is_empty() || folder.join("_SUCCESS").is_file() && entries.iter().all(is_ours)
}
