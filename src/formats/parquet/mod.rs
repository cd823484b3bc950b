//! Parquet files, through Arrow, which goes no further into rddsh than this folder.

mod calendar;
mod dictionary;
mod fitting;
mod footer;
mod from_arrow;
mod group;
mod int96;
mod leaves;
mod mistakes;
mod own_types;
mod pages;
mod panics;
mod plain;
mod retyping;
mod runs;
mod schema;
mod source;
mod texts;
mod to_arrow;
mod writer;

use std::ops::Range;

use parquet::arrow::arrow_reader::ArrowReaderMetadata;

pub(super) use calendar::are_modern;
pub(super) use fitting::{Key, Mapping};
pub(super) use texts::{hex, uuid};
pub use writer::ParquetWriter;

use super::row_group::all_rows;
use super::{Batches, InputFile, InputFormat, Numbering, Piece, PieceList, Reading, Room, RowGroup};
use crate::data::{Type, quoted_field};
use crate::diagnostic::{Diagnostic, Result};
use calendar::Calendars;
use footer::Footer;
use group::Group;
use mistakes::why_no_footer;
use schema::Schema;
use source::Source;

const MAX_PARTITION_BYTES: i64 = 32 << 20;

pub struct Parquet {
    files: Vec<ParquetFile>,
    partitions: Vec<RowGroups>,
    row: Type,
    /// For each field, whether the user named its type.
    declared: Vec<bool>,
    /// The columns that only some of the files have.
    lacking: Vec<String>,
}

struct ParquetFile {
    input: InputFile,
    metadata: ArrowReaderMetadata,
    /// Those of its own columns.
    types: Vec<Type>,
    calendars: Calendars,
    /// For each field of a row, which of this file's columns holds it.
    roots: Vec<Option<usize>>,
    /// For each field, the chunks of a row group that hold it.
    leaves: Vec<Range<usize>>,
}

struct RowGroups {
    file: usize,
    groups: Range<usize>,
}

fn unreadable(file: &InputFile, error: impl std::fmt::Display) -> Diagnostic {
    file.check_unchanged()
        .err()
        .unwrap_or_else(|| Diagnostic::error(format!("cannot read {} as Parquet: {error}", file.name())))
}

fn encrypted(file: &InputFile, part: &str) -> Diagnostic {
    unreadable(file, format!("{part} is encrypted")).help("save a plain copy with a program that has its keys")
}

fn footer_of(input: &InputFile) -> Result<Footer> {
    if input.magic.starts_with(b"PARE") {
        return Err(encrypted(input, "it"));
    }
    input.check_is_parquet()?;
    if input.is_piped() {
        return Err(unreadable(input, "it is a pipe").help("save it to a file first"));
    }
    let source = Source::whole(input)?;
    let footer =
        footer::load(&source).map_err(|error| why_no_footer(input).unwrap_or_else(|| unreadable(input, error)));
    source.failure().map_or(footer, Err)
}

impl Parquet {
    /// The values of the columns that come `from_folders` are not read.
    pub fn new(
        mut inputs: Vec<InputFile>,
        types: &[(String, String)],
        from_folders: &[String],
        min_partitions: usize,
    ) -> Result<Parquet> {
        // Hive leaves files of no bytes for tasks that had no rows.
        if inputs.iter().any(|input| input.len > 0) {
            inputs.retain(|input| input.len > 0);
        }
        let mut schema = Schema::new(from_folders.to_vec());
        let mut footers = Vec::new();
        for input in inputs {
            let footer = footer_of(&input)?;
            schema.add(&footer).map_err(|error| unreadable(&input, error))?;
            footers.push((input, footer));
        }
        let mut files = Vec::new();
        for (input, footer) in footers {
            let (roots, Footer { metadata, types }) = (schema.roots_in(&footer), footer);
            let (leaves, calendars) =
                (leaves_of(&roots, &metadata), Calendars::of(metadata.metadata().file_metadata()));
            files.push(ParquetFile { input, metadata, types, calendars, roots, leaves });
        }
        for (name, ty) in types {
            schema.declare(name, super::named_type(ty)?)?;
        }
        let lacking = schema.lacking(&files.iter().map(|file| &file.roots[..]).collect::<Vec<_>>());
        let (row, declared) = (schema.row_type(), schema.declared());
        Ok(Parquet { partitions: partitions(&files, min_partitions), files, row, declared, lacking })
    }
}

fn leaves_of(roots: &[Option<usize>], metadata: &ArrowReaderMetadata) -> Vec<Range<usize>> {
    let schema = metadata.parquet_schema();
    let owners: Vec<usize> = (0..schema.num_columns()).map(|leaf| schema.get_column_root_idx(leaf)).collect();
    let start_of = |root: usize| owners.partition_point(|owner| *owner < root);
    roots.iter().map(|root| root.map_or(0..0, |root| start_of(root)..start_of(root + 1))).collect()
}

fn partitions(files: &[ParquetFile], min_partitions: usize) -> Vec<RowGroups> {
    let total: i64 = files.iter().map(|file| file.input.len as i64).sum();
    let share = (total / min_partitions as i64).min(MAX_PARTITION_BYTES);
    let mut partitions = Vec::new();
    for (file, ParquetFile { metadata, .. }) in files.iter().enumerate() {
        let groups = metadata.metadata().row_groups();
        let (mut start, mut bytes) = (0, 0i64);
        for (at, group) in groups.iter().enumerate().take(groups.len().saturating_sub(1)) {
            bytes = bytes.saturating_add(group.compressed_size());
            if bytes.saturating_add(groups[at + 1].compressed_size() / 2) >= share {
                partitions.push(RowGroups { file, groups: start..at + 1 });
                (start, bytes) = (at + 1, 0);
            }
        }
        partitions.push(RowGroups { file, groups: start..groups.len() });
    }
    partitions
}

impl InputFormat for Parquet {
    fn partitions(&self) -> usize {
        self.partitions.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn inferred(&self) -> Option<String> {
        let lacking: Vec<String> = self.lacking.iter().map(|name| quoted_field(name)).collect();
        (!lacking.is_empty()).then(|| format!("None where a file lacks {}", lacking.join(", ")))
    }

    fn files(&self) -> Vec<&InputFile> {
        self.files.iter().map(|file| &file.input).collect()
    }

    fn estimated_rows(&self) -> usize {
        let rows = self.files.iter().map(|file| file.metadata.metadata().file_metadata().num_rows().max(0) as usize);
        rows.fold(0, usize::saturating_add)
    }

    fn pieces<'a>(&'a self, partition: usize, _: &'a dyn Room) -> Result<PieceList<'a>> {
        let RowGroups { file, groups } = &self.partitions[partition];
        let file = &self.files[*file];
        file.input.check_unchanged()?;
        Ok(Box::new(groups.clone().map(|index| {
            let group = file.metadata.metadata().row_group(index);
            let largest = group.columns().iter().map(|column| column.uncompressed_size()).max().unwrap_or(0);
            let column_bytes = largest.saturating_add(group.num_rows().saturating_mul(16)).max(0) as usize;
            Ok(Piece::Group { index, column_bytes })
        })))
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let Piece::Group { index, .. } = piece else { unreachable!("a format is given only its own pieces") };
        Ok(all_rows(self.open_group(partition, index, reading), reading.need))
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        let RowGroups { file, groups } = &self.partitions[partition];
        let earlier = &self.files[*file].metadata.metadata().row_groups()[..groups.start];
        let before = earlier.iter().map(|group| group.num_rows().max(0) as u64).fold(0, u64::saturating_add);
        Numbering::Rows { file: Some(self.file_of(partition)), before }
    }

    fn takes_filters(&self) -> bool {
        true
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        &self.files[self.partitions[partition].file].input
    }

    fn open_group<'a>(&'a self, partition: usize, group: usize, reading: Reading<'a>) -> Box<dyn RowGroup + 'a> {
        Box::new(Group::new(self, &self.files[self.partitions[partition].file], group, reading.need))
    }
}
