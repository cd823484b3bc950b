//! Text, CSV, JSON and Parquet, in and out, and Delta tables. RDDs are unknown here: an input is so many partitions.

mod braces;
mod changes;
mod codec;
pub mod csv;
#[cfg(feature = "native")]
mod delta;
mod encoding;
mod event_log;
mod files;
mod findings;
mod folder_columns;
mod folders;
mod formulas;
mod fractions;
mod globs;
mod hive;
pub mod json;
mod lenient;
mod listing;
mod magic;
mod own_file;
#[cfg(feature = "native")]
pub mod parquet;
mod pieces;
mod places;
mod row_group;
mod saved_json;
mod saved_lines;
mod saving;
mod scalar;
mod sinks;
mod splits;
mod table;
mod table_formats;
pub mod text;
mod tree;
mod writer;

pub use encoding::{decode_script, read_script};
pub use event_log::{Found, LogFiles, LogPart};
pub use files::InputFile;
pub use findings::{Findings, skipped_rows};
pub use folder_columns::{FolderColumns, with_folder_columns};
pub use folders::{Constants, Foldered, Unopened};
pub use formulas::Formulas;
pub use hive::folder_name;
pub use lenient::Lenient;
pub use listing::{Listing, Pipes, list_files, local_path, look_for_files, nested_folder, path_exists, shown_path};
pub use own_file::write_own_file;
pub use places::{LineCounter, Numbering};
pub use row_group::{Coded, RowGroup};
#[cfg(feature = "native")]
pub use saving::{Destination, mend_tables};
pub use saving::{Mode, Output, Save};
pub use scalar::named_type;
pub use table::{columns_of, csv_header, csv_line};
pub use writer::{Layout, RowWriter};

use std::sync::Arc;

use crate::data::{Column, Need, Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity};

pub type Batches<'a> = Box<dyn Iterator<Item = Result<Column>> + 'a>;

/// Files, cut into partitions that can be read at the same time.
pub trait InputFormat: Send + Sync {
    fn partitions(&self) -> usize;

    fn row_type(&self) -> Type;

    fn files(&self) -> Vec<&InputFile>;

    /// For a format of records.
    fn file_of(&self, _partition: usize) -> &InputFile {
        unreachable!("only a format of records is asked")
    }

    /// Roughly how many rows there are in all.
    fn estimated_rows(&self) -> usize {
        const USUAL_LINE_BYTES: u64 = 64;
        (self.files().iter().map(|file| file.len).sum::<u64>() / USUAL_LINE_BYTES) as usize
    }

    /// How much of it is in stores.
    fn bytes_in_stores(&self) -> u64 {
        self.files().iter().filter(|file| file.object().is_some()).map(|file| file.len).sum()
    }

    /// If it opens a file only when that is read: opens those of these partitions that are in a store, all at once.
    fn open_ahead(&self, _partitions: &mut dyn Iterator<Item = usize>) {}

    /// Cuts a partition up. This must go in order, but the pieces can then be read on any thread.
    fn pieces<'a>(&'a self, _partition: usize, _room: &'a dyn Room) -> Result<PieceList<'a>> {
        Ok(Box::new(std::iter::once(Ok(Piece::Whole))))
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>>;

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        Numbering::Lines(self.file_of(partition))
    }

    /// Where a row is among those that are stored for its partition, of which some may be deleted.
    fn stored_position(&self, _partition: usize, position: u64) -> u64 {
        position
    }

    /// Where in its file's text each row of a piece starts.
    fn row_offsets(&self, _partition: usize, _piece: Piece, _room: &dyn Room) -> Result<Vec<u64>> {
        unreachable!("only a format that is numbered by lines is asked")
    }

    /// Whether a filter can spare it work: it has row groups, or fields that come from folders.
    fn takes_filters(&self) -> bool {
        false
    }

    fn folder_fields(&self, _partition: usize) -> Option<Constants> {
        None
    }

    /// What a table's log says of a partition's file: no value of the field, NaN aside, is outside these.
    fn logged_bounds(&self, _partition: usize, _field: usize) -> Option<[Value; 2]> {
        None
    }

    /// The first partition of each file that a table's log lists.
    fn logged_files(&self) -> Vec<usize> {
        Vec::new()
    }

    /// Where the first record of a piece of text ends.
    fn record_end(&self, bytes: &[u8]) -> usize {
        pieces::line_end(bytes)
    }

    /// Whether a quote leaves it unclear where this record ends.
    fn has_loose_quote(&self, _record: &[u8]) -> bool {
        false
    }

    /// The rows that it skips, if it was told to skip bad ones.
    fn rejects(&self) -> Option<Arc<dyn InputFormat>> {
        None
    }

    fn open_group<'a>(&'a self, _partition: usize, _group: usize, _: Reading<'a>) -> Box<dyn RowGroup + 'a> {
        unreachable!("only a format that has row groups is asked for one")
    }

    /// What was inferred about the files, in a few words.
    fn inferred(&self) -> Option<String> {
        None
    }

    /// Warnings about inferences that are probably not what the user expects.
    fn doubts(&self) -> &[Diagnostic] {
        &[]
    }
}

pub enum Piece {
    /// A partition that cannot be cut.
    Whole,
    /// Whole records, and where they start in their file.
    Text { bytes: Vec<u8>, offset: u64 },
    /// A row group, and roughly the memory that one of its columns takes.
    Group { index: usize, column_bytes: usize },
}

pub type PieceList<'a> = Box<dyn Iterator<Item = Result<Piece>> + 'a>;

/// What one task asks of a reader.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// What is read of the rows. The rest may come as Units.
    pub need: &'a Need,
    pub room: &'a dyn Room,
    pub warnings: &'a std::cell::RefCell<Findings>,
}

/// The memory for one line or record.
pub trait Room {
    fn largest(&self) -> usize;

    /// Whether so many bytes may be held. It may wait until they can.
    fn can_hold(&self, bytes: usize) -> bool {
        bytes <= self.largest()
    }
}

/// So many bytes, with no waiting.
impl Room for usize {
    fn largest(&self) -> usize {
        *self
    }
}

/// The most columns that a CSV or JSON input may have.
const MAX_COLUMNS: usize = 9000;

/// How much of the start of the input decides the types of its columns.
pub const SAMPLE_BYTES: usize = 512 << 10;

/// How far to look for values of a column that has none in that sample.
const FAR_SAMPLE_BYTES: usize = 4 << 20;

/// Of files in `name=value` folders, those that cannot be opened are set aside.
pub fn open_parquet(
    files: Vec<InputFile>,
    types: &[(String, String)],
    folders: Option<&FolderColumns>,
    min_partitions: usize,
) -> Result<(Arc<dyn InputFormat>, Vec<Unopened>)> {
    let names: Vec<String> =
        folders.iter().flat_map(|folders| &folders.columns).map(|(name, _)| name.clone()).collect();
    let error = match parquet_input(files.clone(), types, &names, min_partitions) {
        Ok(input) => return Ok((input, Vec::new())),
        Err(error) if folders.is_none() || is_no_fault_of_the_file(&error) => return Err(error),
        Err(error) => error,
    };
    let (mut sound, mut unopened) = (Vec::new(), Vec::new());
    for file in files.into_iter().filter(|file| file.len > 0) {
        match parquet_input(vec![file.clone()], &[], &names, 1) {
            Ok(_) => sound.push(file),
            Err(error) if is_no_fault_of_the_file(&error) => return Err(error),
            Err(error) => unopened.push(Unopened { file, error }),
        }
    }
    if sound.is_empty() { Err(error) } else { Ok((parquet_input(sound, types, &names, min_partitions)?, unopened)) }
}

fn is_no_fault_of_the_file(error: &Diagnostic) -> bool {
    error.is_fatal || error.severity == Severity::Interrupted
}

#[cfg(feature = "native")]
fn parquet_input(
    files: Vec<InputFile>,
    types: &[(String, String)],
    from_folders: &[String],
    min_partitions: usize,
) -> Result<Arc<dyn InputFormat>> {
    Ok(Arc::new(parquet::Parquet::new(files, types, from_folders, min_partitions)?))
}

#[cfg(not(feature = "native"))]
fn parquet_input(_: Vec<InputFile>, _: &[(String, String)], _: &[String], _: usize) -> Result<Arc<dyn InputFormat>> {
    Err(Diagnostic::error(crate::system::needs_native("reading Parquet")))
}

/// A Delta table, as the user named it.
#[cfg_attr(not(feature = "native"), expect(dead_code))]
pub struct DeltaTable<'a> {
    pub path: &'a str,
    /// Otherwise the latest.
    pub version: Option<u64>,
    /// What some columns must be.
    pub types: Vec<(String, String)>,
}

#[cfg(not(feature = "native"))]
impl DeltaTable<'_> {
    pub fn open(&self, _min_partitions: usize) -> Result<Arc<dyn InputFormat>> {
        Err(Diagnostic::error(crate::system::needs_native("reading a Delta table")))
    }

    pub fn row_type_if_here(&self) -> Result<Option<Type>> {
        Ok(None)
    }
}

pub fn just<'a>(batch: Column) -> Batches<'a> {
    Box::new(std::iter::once(Ok(batch)))
}

/// Batches from `next`, until it gives none or an error.
pub fn batches<'a>(mut next: impl FnMut() -> Result<Option<Column>> + 'a) -> Batches<'a> {
    Box::new(std::iter::from_fn(move || next().transpose()))
}
