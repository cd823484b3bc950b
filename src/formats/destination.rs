//! Makes saved output appear whole or not at all.
//!
//! It is written in a hidden folder beside its place, and one rename puts it there.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};
use tempfile::{TempDir, TempPath};

use super::writer::Compression;
use super::{Layout, RowWriter, hive, local_path};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result};

/// The path that means standard output.
const STANDARD_OUTPUT: &str = "-";

/// How much of a part is copied between two looks for Ctrl-C.
const JOINED_AT_A_TIME: u64 = 16 << 20;

pub struct Destination {
    target: PathBuf,
    staging: TempDir,
    layout: Layout,
    compression: Option<Compression>,
    pub is_one_file: bool,
    pub is_standard_output: bool,
    overwrite: bool,
}

fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

impl Destination {
    /// Refuses now what could not be committed later. If it `has_folders`, they are `name=value` ones.
    pub fn prepare(path: &str, mut layout: Layout, overwrite: bool, has_folders: bool) -> Result<Destination> {
        let given = local_path(path);
        let refuse = |help: &str| Err(Diagnostic::error(format!("cannot save to \"{path}\"")).help(help));
        if given.file_name().is_none() || path.contains("://") && !path.starts_with("file:") {
            return refuse("name a new file or folder on this machine");
        }
        let (compression, extension) = match extension_of(&given).as_str() {
            "gz" => (Some(Compression::Gzip), extension_of(&given.with_extension(""))),
            "zst" => (Some(Compression::Zstd), extension_of(&given.with_extension(""))),
            plain => (None, plain.into()),
        };
        let is_standard_output = path == STANDARD_OUTPUT;
        let is_one_stream = is_standard_output || compression.is_some();
        if is_one_stream && has_folders {
            return refuse("partitionBy makes folders, so name a folder");
        }
        if is_one_stream && layout == Layout::Parquet {
            return refuse(
                "Parquet is not text, and is compressed already; name a folder or a file that ends in .parquet",
            );
        }
        let is_one_file = is_one_stream || !has_folders && extensions(layout).contains(&extension.as_str());
        if let Layout::Csv { separator, .. } = &mut layout
            && is_one_file
            && extension == "tsv"
        {
            *separator = '\t';
        }
        // Through a link, it is the linked file that is replaced.
        let target = if given.is_symlink() { fs::canonicalize(&given).unwrap_or(given) } else { given };
        let folder = if is_standard_output {
            &std::env::temp_dir()
        } else {
            check_target(&target, is_one_file, overwrite)?;
            target.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
        };
        let staging = fs::create_dir_all(folder)
            .and_then(|()| tempfile::Builder::new().prefix(".rddsh-saving-").tempdir_in(folder));
        let staging = staging.and_then(|staging| fs::create_dir(staging.path().join("parts")).map(|()| staging));
        let staging = staging.map_err(|error| cannot_write(&target, &error))?;
        Ok(Destination { staging, target, layout, compression, is_one_file, is_standard_output, overwrite })
    }

    pub fn failure(&self, error: io::Error) -> Diagnostic {
        cannot_write(&self.target, &error)
    }

    fn part_path(&self, folders: &str, partition: usize) -> PathBuf {
        let extension =
            if self.layout == Layout::Text { String::new() } else { format!(".{}", extensions(self.layout)[0]) };
        self.staging.path().join("parts").join(folders).join(format!("part-{partition:05}{extension}"))
    }

    /// Starts a partition's file in these `name=value` folders. A task that runs again starts it afresh.
    pub fn part(&self, folders: &str, partition: usize, row: &Type) -> io::Result<RowWriter> {
        let mut layout = self.layout;
        if let Layout::Csv { has_header, .. } = &mut layout {
            *has_header = partition == 0 || !self.is_one_file;
        }
        fs::create_dir_all(self.staging.path().join("parts").join(folders))?;
        RowWriter::new(File::create(self.part_path(folders, partition))?, layout, self.compression, row)
    }

    /// For one Parquet file: moves the rows of a finished part to the end of `whole`.
    pub fn move_part(&self, partition: usize, whole: &mut RowWriter) -> io::Result<()> {
        let path = self.part_path("", partition);
        whole.copy_from(&path)?;
        fs::remove_file(path)
    }

    /// For standard output: gives the text of `parts` files, some whole lines at a time.
    pub fn pour(&self, parts: usize, mut give: impl FnMut(String) -> Result<()>) -> Result<()> {
        for part in 0..parts {
            let mut file = BufReader::new(File::open(self.part_path("", part)).map_err(|error| self.failure(error))?);
            loop {
                let mut lines = String::new();
                while lines.len() < 64 << 10 && file.read_line(&mut lines).map_err(|error| self.failure(error))? > 0 {}
                if lines.pop().is_none() {
                    break;
                }
                give(lines)?;
            }
        }
        Ok(())
    }

    /// Puts `parts` files in place: joined into one, or as a folder. An error from `go_on` calls that off.
    pub fn commit(self, parts: usize, go_on: impl Fn() -> Result<()>) -> Result<()> {
        let failure = |error| self.failure(error);
        let staged = if self.is_one_file { self.part_path("", 0) } else { self.staging.path().join("parts") };
        if self.is_one_file {
            self.join(parts, &go_on)?;
        } else {
            File::create(staged.join("_SUCCESS")).map_err(failure)?;
        }
        go_on()?;
        if fs::symlink_metadata(&self.target).is_err() {
            match self.put_in_new_place(&staged) {
                // Another save came first.
                Err(_) if fs::symlink_metadata(&self.target).is_ok() => {}
                put => return put.map_err(failure),
            }
        }
        check_target(&self.target, self.is_one_file, self.overwrite)?;
        // The old output is about to go, so the new one must outlive a power cut.
        sync(&staged).map_err(failure)?;
        go_on()?;
        self.replace(&staged).map_err(failure)
    }

    /// Appends the other parts to the first.
    fn join(&self, parts: usize, go_on: &impl Fn() -> Result<()>) -> Result<()> {
        let failure = |error| self.failure(error);
        let mut whole = File::options().append(true).open(self.part_path("", 0)).map_err(failure)?;
        for path in (1..parts).map(|part| self.part_path("", part)) {
            let part = File::open(&path).map_err(failure)?;
            while io::copy(&mut (&part).take(JOINED_AT_A_TIME), &mut whole).map_err(failure)? > 0 {
                go_on()?;
            }
            fs::remove_file(path).map_err(failure)?;
        }
        Ok(())
    }

    /// In one step that fails if another save has taken the place.
    fn put_in_new_place(&self, staged: &Path) -> io::Result<()> {
        if !self.is_one_file {
            // A folder is never renamed onto a file, nor onto a folder that holds anything.
            return fs::rename(staged, &self.target);
        }
        let mut file = TempPath::try_from_path(staged)?;
        file.disable_cleanup(true);
        Ok(file.persist_noclobber(&self.target)?)
    }

    fn replace(&self, staged: &Path) -> io::Result<()> {
        if let Ok(old) = fs::metadata(&self.target) {
            fs::set_permissions(staged, old.permissions())?;
        }
        if self.is_one_file {
            return fs::rename(staged, &self.target);
        }
        match renameat_with(CWD, staged, CWD, &self.target, RenameFlags::EXCHANGE) {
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

fn sync(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        fs::read_dir(path)?.try_for_each(|entry| sync(&entry?.path()))
    } else {
        File::open(path)?.sync_all()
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

/// Whether the folder is empty, or holds `_SUCCESS` and nothing that a job would not write.
fn is_job_output(folder: &Path) -> bool {
    let is_empty = fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_none());
    is_empty || folder.join("_SUCCESS").is_file() && has_only_parts(folder)
}

/// Parts and Hadoop's checksums, perhaps in `name=value` folders.
fn has_only_parts(folder: &Path) -> bool {
    let is_ours = |entry: fs::DirEntry| {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            return hive::name_and_value(&entry.path()).is_some() && has_only_parts(&entry.path());
        }
        let name = entry.file_name().to_string_lossy().into_owned();
        let name = name.strip_prefix('.').and_then(|name| name.strip_suffix(".crc")).unwrap_or(&name);
        let is_part =
            name.strip_prefix("part-").is_some_and(|rest| rest.bytes().take_while(u8::is_ascii_digit).count() >= 5);
        entry.path().is_file() && (is_part || name == "_SUCCESS")
    };
    fs::read_dir(folder).is_ok_and(|mut entries| entries.all(|entry| entry.is_ok_and(is_ours)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Column;

    /// Ready to commit, with `line` in each of two parts.
    fn staged(path: &Path, overwrite: bool, line: i64) -> Destination {
        let output = Destination::prepare(path.to_str().unwrap(), Layout::Text, overwrite, false).unwrap();
        for part in 0..2 {
            let mut writer = output.part("", part, &Type::Int).unwrap();
            writer.write(&Column::ints([line])).unwrap();
            writer.finish().unwrap();
        }
        output
    }

    #[test]
    fn a_save_that_is_overtaken_at_the_last_moment_replaces_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        let late = staged(&path, false, 1);
        fs::write(&path, "first\n").unwrap();
        assert!(late.put_in_new_place(&late.part_path("", 0)).is_err());
        assert!(late.commit(2, || Ok(())).is_err_and(|error| error.message.contains("already exists")));
        assert_eq!(fs::read_to_string(path).unwrap(), "first\n");
    }

    #[test]
    fn ctrl_c_while_parts_are_joined_leaves_the_old_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("out.txt");
        fs::write(&path, "old\n").unwrap();
        let output = staged(&path, true, 1);
        let second = output.part_path("", 1);
        let go_on = || if second.exists() { Ok(()) } else { Err(Diagnostic::interrupted()) };
        assert!(output.commit(2, go_on).is_err());
        assert_eq!(fs::read_to_string(path).unwrap(), "old\n");
    }
}
