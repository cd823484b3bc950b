//! Files as lines, and files as wholes.

use std::io::Read;
use std::sync::Arc;

use super::pieces::{Pieces, into_text};
use super::places::{Numbering, line_starts};
use super::splits::{Split, splits};
use super::{Batches, InputFile, InputFormat, Piece, PieceList, Reading, Room, just};
use crate::data::simd::find_all;
use crate::data::text::byte_size;
use crate::data::{Column, Strings, Type, View};
use crate::diagnostic::{Diagnostic, Result};
use crate::system::MEMORY_SETTING;
use crate::system::fs;

pub struct Lines {
    files: Vec<InputFile>,
    splits: Vec<Split>,
}

impl Lines {
    pub fn new(files: Vec<InputFile>, min_partitions: usize) -> Lines {
        Lines { splits: splits(&files, min_partitions, |_| true), files }
    }
}

impl InputFormat for Lines {
    fn partitions(&self) -> usize {
        self.splits.len()
    }

    fn row_type(&self) -> Type {
        Type::Str
    }

    fn files(&self) -> Vec<&InputFile> {
        self.files.iter().collect()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        &self.files[self.splits[partition].file]
    }

    fn row_offsets(&self, _: usize, piece: Piece, _: &dyn Room) -> Result<Vec<u64>> {
        let (bytes, offset) = piece.into_bytes();
        Ok(line_starts(&bytes, offset))
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        let split = &self.splits[partition];
        let file = &self.files[split.file];
        let bytes = split.lines(file)?;
        Ok(Pieces::new(file, file.text_until(bytes.clone(), bytes.end)?, bytes.start, room).of_lines())
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let text = decode(piece.into_bytes().0, &self.files[self.splits[partition].file], &reading);
        Ok(just(Column::Str(lines(text))))
    }
}

/// Bytes that are not UTF-8 are replaced, as Spark does.
fn decode(bytes: Vec<u8>, file: &InputFile, reading: &Reading) -> String {
    into_text(bytes).unwrap_or_else(|(bytes, _)| {
        reading.warnings.borrow_mut().insert(format!(
            "{} is not all valid UTF-8; the bytes that are not were replaced by \u{fffd}",
            file.name()
        ));
        String::from_utf8_lossy(&bytes).into_owned()
    })
}

/// Lines end in LF, CRLF or CR.
fn lines(text: String) -> Strings {
    let ends = find_all(text.as_bytes(), [b'\n', b'\r']);
    let mut views = Vec::with_capacity(ends.len() + 1);
    let mut start = 0;
    for end in ends.into_iter().map(|end| end as usize) {
        if end >= start {
            views.push(View::cut(&text, start, end));
            start = end + if text.as_bytes()[end..].starts_with(b"\r\n") { 2 } else { 1 };
        }
    }
    if start < text.len() {
        views.push(View::cut(&text, start, text.len()));
    }
    Strings::new(views, Arc::new(text))
}

/// Each file as one row: its path and its text.
pub struct WholeFiles(Vec<Vec<InputFile>>);

impl WholeFiles {
    /// A partition takes files until it has its share of the bytes.
    pub fn new(files: Vec<InputFile>, min_partitions: usize) -> WholeFiles {
        let share = files.iter().map(|file| file.len).sum::<u64>().div_ceil(min_partitions as u64).max(1);
        let mut groups: Vec<Vec<InputFile>> = Vec::new();
        let mut bytes = share;
        for file in files {
            if bytes >= share {
                groups.push(Vec::new());
                bytes = 0;
            }
            bytes += file.len;
            groups.last_mut().expect("a group was started").push(file);
        }
        WholeFiles(groups)
    }
}

impl InputFormat for WholeFiles {
    fn partitions(&self) -> usize {
        self.0.len()
    }

    fn row_type(&self) -> Type {
        Type::pair(Type::Str, Type::Str)
    }

    fn files(&self) -> Vec<&InputFile> {
        self.0.iter().flatten().collect()
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        Numbering::Files(&self.0[partition])
    }

    fn read<'a>(&'a self, partition: usize, _: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let largest = reading.room.largest().min(1 << 30);
        Ok(Box::new(self.0[partition].iter().map(move |file| {
            let mut bytes = Vec::new();
            file.text_until(0..file.len, file.len)?
                .take(largest as u64 + 1)
                .read_to_end(&mut bytes)
                .map_err(|error| file.failure(error))?;
            if bytes.len() > largest || !reading.room.can_hold(bytes.len()) {
                let error = Diagnostic::error(format!(
                    "{} is larger than the {} that one row may take",
                    file.name(),
                    byte_size(largest)
                ));
                return Err(error.help(format!("read it by lines with textFile, or raise {MEMORY_SETTING}")));
            }
            file.check_unchanged()?;
            let path = match file.object() {
                Some(object) => object.name().into(),
                None => format!("file:{}", fs::absolute(&file.path).map_err(|error| file.failure(error))?.display()),
            };
            let [path, text] = [path, decode(bytes, file, &reading)]
                .map(|text| Strings::new(vec![View::cut(&text, 0, text.len())], Arc::new(text)));
            Ok(Column::pair(Column::Str(path), Column::Str(text)))
        })))
    }
}
