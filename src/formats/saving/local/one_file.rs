//! One file from many parts. To append, a copy of the old file goes before them and then replaces it.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use super::contents::table_files;
use super::lock::Lock;
use super::{Destination, Step, check_target, is_taken};
use crate::data::{Column, Need, Type, Value};
use crate::diagnostic::Result;
use crate::formats::parquet::Parquet;
use crate::formats::{InputFile, InputFormat, Layout, Reading, RowWriter};

/// How much is copied between two looks for Ctrl-C.
const COPIED_AT_A_TIME: u64 = 16 << 20;

/// Waits until no other save is appending to the file.
pub fn lock_file(target: &Path, step: Step) -> io::Result<Lock> {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    Lock::take(target.with_file_name(format!(".{name}.rddsh-lock")), step)
}

fn copy_to_end(from: &Path, whole: &Path, step: Step) -> io::Result<()> {
    let (from, mut whole) = (File::open(from)?, opened_at_end(whole)?);
    while io::copy(&mut (&from).take(COPIED_AT_A_TIME), &mut whole)? > 0 {
        step()?;
    }
    Ok(())
}

fn opened_at_end(path: &Path) -> io::Result<File> {
    File::options().append(true).create(true).open(path)
}

fn lacks_last_line_end(file: &InputFile) -> Result<bool> {
    let (mut text, mut buffer, mut last) = (file.text(file.len - 1..file.len)?, vec![0; 64 << 10], b'\n');
    loop {
        match text.read(&mut buffer).map_err(|error| file.failure(error))? {
            0 => return Ok(!matches!(last, b'\n' | b'\r')),
            read => last = buffer[read - 1],
        }
    }
}

impl Destination {
    /// Moves these parts to the end of `whole`.
    pub(super) fn join(&self, whole: &Path, parts: Range<usize>, step: Step) -> io::Result<()> {
        parts.map(|part| self.part_path("", part)).try_for_each(|part| {
            copy_to_end(&part, whole, step)?;
            fs::remove_file(part)
        })
    }

    pub(super) fn append_to_file(&self, parts: usize, step: Step) -> Result<()> {
        let failure = |error| self.failure(error);
        let _lock = lock_file(&self.target, step).map_err(failure)?;
        let mut old = Vec::new();
        if is_taken(&self.target) {
            check_target(&self.save, &self.target)?;
            old = table_files(&self.target)?;
            self.save.check_still_fits(&old)?;
        }
        let whole = self.staging.path.join("whole");
        match (old.pop().filter(|old| old.len > 0), self.save.layout) {
            (None, Layout::Parquet) => fs::rename(self.part_path("", 0), &whole).map_err(failure)?,
            (Some(old), Layout::Parquet) => self.write_anew(old, &whole, step)?,
            (old, _) => {
                self.start_text(old, &whole, step)?;
                self.join(&whole, 0..parts, step).map_err(failure)?;
            }
        }
        self.put_in_place(&whole, step)
    }

    /// With the old lines, or else with the header if there is one.
    fn start_text(&self, old: Option<InputFile>, whole: &Path, step: Step) -> Result<()> {
        let failure = |error| self.failure(error);
        let writer = |layout, row| RowWriter::new(opened_at_end(whole)?, layout, self.save.compression, row);
        let Some(old) = old else {
            return writer(self.save.layout, &self.save.row).and_then(RowWriter::finish).map_err(failure);
        };
        copy_to_end(&old.path, whole, step).map_err(failure)?;
        if lacks_last_line_end(&old)? {
            let mut line_end = writer(Layout::Text, &Type::Str).map_err(failure)?;
            line_end.write(&Column::from_values(&Type::Str, [&Value::from("")])).map_err(failure)?;
            line_end.finish().map_err(failure)?;
        }
        Ok(())
    }

    /// Parquet files cannot be joined end to end, so the rows of both are read and written again.
    fn write_anew(&self, old: InputFile, whole: &Path, step: Step) -> Result<()> {
        let failure = |error| self.failure(error);
        let both = Parquet::new(vec![old, InputFile::open(self.part_path("", 0))?], &[], &[], 1)?;
        let writer = File::create(whole).and_then(|file| RowWriter::new(file, Layout::Parquet, None, &both.row_type()));
        let mut writer = writer.map_err(failure)?;
        let reading = Reading { need: &Need::All, room: &usize::MAX, warnings: &RefCell::default() };
        for partition in 0..both.partitions() {
            for piece in both.pieces(partition, reading.room)? {
                for batch in both.read(partition, piece?, reading)? {
                    let batch = batch?;
                    step().and_then(|()| writer.write(&batch)).map_err(failure)?;
                }
            }
        }
        writer.finish().map_err(failure)
    }
}
