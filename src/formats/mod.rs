//! Text, CSV, JSON and Parquet, in and out. RDDs are unknown here: an input is so many partitions.

mod codec;
pub mod csv;
#[cfg(feature = "native")]
mod destination;
mod files;
mod globs;
pub mod json;
mod listing;
mod own_file;
#[cfg(feature = "native")]
pub mod parquet;
mod pieces;
mod scalar;
mod splits;
mod table;
pub mod text;
#[cfg(feature = "native")]
mod writer;

#[cfg(feature = "native")]
pub use destination::Destination;
pub use files::{InputFile, decode_script, read_script};
pub use listing::{Pipes, list_files, local_path};
pub use own_file::write_own_file;
pub use scalar::named_type;
pub use table::{columns_of, csv_header, csv_line};
#[cfg(feature = "native")]
pub use writer::{Layout, RowWriter};

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::data::{Column, Type};
use crate::syntax::{Diagnostic, Result};

pub type Batches<'a> = Box<dyn Iterator<Item = Result<Column>> + 'a>;

/// Files, cut into partitions that can be read at the same time.
pub trait InputFormat: Send + Sync {
    fn partitions(&self) -> usize;

    fn row_type(&self) -> Type;

    fn read<'a>(&'a self, partition: usize, reading: Reading<'a>) -> Result<Batches<'a>>;

    /// What was inferred about the files, in a few words.
    fn inferred(&self) -> Option<String> {
        None
    }

    /// Warnings about inferences that are probably not what the user expects.
    fn doubts(&self) -> &[Diagnostic] {
        &[]
    }
}

/// What one task asks of a reader.
pub struct Reading<'a> {
    /// For each field of a record, whether anything reads it. The others come as Units.
    pub fields: Vec<bool>,
    pub room: &'a dyn Room,
    pub warnings: &'a std::cell::RefCell<BTreeSet<String>>,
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

#[cfg(feature = "native")]
pub fn open_parquet(
    files: Vec<InputFile>,
    types: &[(String, String)],
    min_partitions: usize,
) -> Result<Arc<dyn InputFormat>> {
    Ok(Arc::new(parquet::Parquet::new(files, types, min_partitions)?))
}

#[cfg(not(feature = "native"))]
pub fn open_parquet(_: Vec<InputFile>, _: &[(String, String)], _: usize) -> Result<Arc<dyn InputFormat>> {
    Err(Diagnostic::error(crate::system::needs_native().to_string()))
}

/// Batches from `next`, until it gives none or an error.
pub fn batches<'a>(mut next: impl FnMut() -> Result<Option<Column>> + 'a) -> Batches<'a> {
    Box::new(std::iter::from_fn(move || next().transpose()))
}
