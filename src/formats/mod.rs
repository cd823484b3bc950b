//! Text, CSV, JSON and Parquet, in and out. RDDs are unknown here: an input is so many partitions.

pub mod csv;
mod files;
pub mod json;
mod output;
mod own_file;
pub mod parquet;
mod pieces;
mod scalar;
pub mod text;
mod writer;

pub use files::{InputFile, decode_script, list_files, local_path, read_script};
pub use output::Output;
pub use own_file::write_own_file;
pub use scalar::named_type;
pub use writer::{Layout, RowWriter, columns_of, csv_header, csv_line};

use std::collections::BTreeSet;

use crate::data::{Column, Type};
use crate::syntax::{Diagnostic, Result};

pub type Batches<'a> = Box<dyn Iterator<Item = Result<Column>> + 'a>;

/// Files, cut into partitions that can be read at the same time.
pub trait Input: Send + Sync {
    fn partitions(&self) -> usize;

    fn row_type(&self) -> Type;

    fn read<'a>(&'a self, partition: usize, reading: Reading<'a>) -> Result<Batches<'a>>;

    /// What was inferred about the files, in a few words.
    fn inferred(&self) -> Option<String> {
        None
    }

    /// A warning about an inference that is safe, but is probably not what the user expects.
    fn doubt(&self) -> Option<Diagnostic> {
        None
    }
}

/// What one task asks of a reader.
pub struct Reading<'a> {
    /// For each field of a record, whether anything reads it. The others come as Units.
    pub fields: Vec<bool>,
    /// The most bytes that one line or record may have.
    pub largest: usize,
    pub warnings: &'a std::cell::RefCell<BTreeSet<String>>,
}

/// How much of the start of the input decides the types of its columns.
pub const SAMPLE_BYTES: usize = 512 << 10;

/// Batches from `next`, until it gives none or an error.
pub fn batches<'a>(mut next: impl FnMut() -> Result<Option<Column>> + 'a) -> Batches<'a> {
    Box::new(std::iter::from_fn(move || next().transpose()))
}
