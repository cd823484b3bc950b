//! Delta tables: Parquet files, and a log that says which of them and of their rows count.
//!
//! Only the log is read when an RDD is made. A file is opened by the first task that needs it.

mod actions;
mod entries;
mod log;
mod root;
mod schema;
mod snapshot;
mod statistics;
mod surviving;
mod vectors;
mod web;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use roaring::RoaringBitmap;

use super::parquet::Parquet;
use super::row_group::all_rows;
use super::tree::Tree;
use super::{
    Batches, Constants, DeltaTable, InputFile, InputFormat, Numbering, Piece, PieceList, Reading, Room, RowGroup,
};
use crate::data::text::counted;
use crate::data::{Column, Type, Value};
use crate::diagnostic::Result;
use crate::stores::is_url;
use actions::Vector;
use root::{FILES_AT_ONCE, Root};
use schema::Schema;
use snapshot::Snapshot;
use surviving::Surviving;

/// A file is cut so that every core has work, into partitions of about this size.
const PARTITION_BYTES: std::ops::RangeInclusive<u64> = 4 << 20..=32 << 20;

/// A file's size is only the log's word, so it must not decide how much memory is taken.
const MOST_PARTITIONS_OF_A_FILE: u64 = 256;

pub struct Delta {
    root: Root,
    version: u64,
    schema: Schema,
    /// From the oldest to the newest.
    files: Vec<DataFile>,
    partitions: usize,
    estimated_rows: OnceLock<usize>,
    /// Held while files are opened ahead, so that no two tasks fetch the same.
    opening: Mutex<()>,
}

struct DataFile {
    path: PathBuf,
    size: u64,
    /// Which of the table's are its own.
    partitions: std::ops::Range<usize>,
    partition_values: Vec<Value>,
    stats: Option<String>,
    vector: Option<Vector>,
    opened: OnceLock<Box<Opened>>,
}

struct Opened {
    parquet: Parquet,
    deleted: RoaringBitmap,
}

impl DataFile {
    fn opened(&self) -> &Opened {
        self.opened.get().expect("it was opened for its pieces")
    }
}

impl DeltaTable<'_> {
    pub fn open(&self, min_partitions: usize) -> Result<Arc<dyn InputFormat>> {
        Ok(Arc::new(Delta::new(self, min_partitions)?))
    }

    /// For Spark, which may have reader features that are lacking here.
    pub fn row_type_if_here(&self) -> Result<Option<Type>> {
        let root = Root::new(self.path);
        if !root.is_here(&mut Tree::default())? {
            return Ok(None);
        }
        let schema = Schema::of(&root, &Snapshot::of(&root, self.version)?.metadata)?;
        schema.check_declared(&self.types)?;
        Ok(Some(schema.row))
    }
}

impl Delta {
    fn new(table: &DeltaTable, min_partitions: usize) -> Result<Delta> {
        let root = Root::new(table.path);
        let snapshot = Snapshot::of(&root, table.version)?;
        snapshot.check_can_read(&root)?;
        let schema = Schema::of(&root, &snapshot.metadata)?;
        schema.check_declared(&table.types)?;

        let mut added: Vec<_> = snapshot.files.into_iter().collect();
        added.sort_by(|(path, add), (other, more)| (add.modification_time, path).cmp(&(more.modification_time, other)));
        let total = added.iter().map(|(_, add)| add.size).fold(0, u64::saturating_add);
        let share = (total / min_partitions as u64).clamp(*PARTITION_BYTES.start(), *PARTITION_BYTES.end());
        let (mut files, mut partitions) = (Vec::new(), 0);
        for (path, add) in added {
            let count = (add.size.saturating_add(share / 2) / share).clamp(1, MOST_PARTITIONS_OF_A_FILE) as usize;
            files.push(DataFile {
                path,
                size: add.size,
                partitions: partitions..partitions + count,
                partition_values: schema.partition_values(&root, &add)?,
                stats: add.stats,
                vector: add.deletion_vector,
                opened: OnceLock::new(),
            });
            partitions += count;
        }
        Ok(Delta {
            root,
            version: snapshot.version,
            schema,
            files,
            partitions,
            estimated_rows: OnceLock::new(),
            opening: Mutex::default(),
        })
    }

    fn file(&self, partition: usize) -> &DataFile {
        &self.files[self.files.partition_point(|file| file.partitions.end <= partition)]
    }

    /// A failure is not kept, as it may pass.
    fn open<'a>(&self, file: &'a DataFile, tree: &mut Tree) -> Result<&'a Opened> {
        if let Some(opened) = file.opened.get() {
            return Ok(opened);
        }
        self.expect_open(file, tree);
        let input = self.root.open_listed(&file.path, tree)?;
        let parquet = Parquet::fitted(input, &self.schema.row, &self.schema.mapping, file.partitions.len())?;
        parquet.file_of(0).object().inspect(|object| object.end_opening());
        let rows = parquet.group_sizes().fold(0, u64::saturating_add);
        let deleted = match &file.vector {
            Some(vector) => vectors::deleted_rows(&self.root, vector, parquet.file_of(0), rows, tree)?,
            None => RoaringBitmap::new(),
        };
        Ok(file.opened.get_or_init(|| Box::new(Opened { parquet, deleted })))
    }

    fn expect_open(&self, file: &DataFile, tree: &mut Tree) {
        let vector_file = file.vector.as_ref().and_then(|vector| vectors::file_of(&self.root, vector));
        for path in [&file.path].into_iter().chain(&vector_file) {
            self.root.expect_open(path, tree);
        }
    }

    fn constants(&self, file: &DataFile) -> Constants {
        let types = self.schema.row.fields();
        let values = self.schema.partitioning.iter().zip(&file.partition_values);
        Constants::new(types.len(), values.map(|(at, value)| (*at, Column::from_values(&types[*at], [value]))))
    }
}

impl InputFormat for Delta {
    fn partitions(&self) -> usize {
        self.partitions
    }

    fn row_type(&self) -> Type {
        self.schema.row.clone()
    }

    fn inferred(&self) -> Option<String> {
        Some(format!("version {}, in {}", self.version, counted(self.files.len(), "file")))
    }

    /// Those that have been read.
    fn files(&self) -> Vec<&InputFile> {
        self.files.iter().filter_map(|file| Some(file.opened.get()?.parquet.file_of(0))).collect()
    }

    fn estimated_rows(&self) -> usize {
        const USUAL_ROW_BYTES: u64 = 32;
        let rows =
            |file: &DataFile| file.stats.as_deref().and_then(statistics::rows).unwrap_or(file.size / USUAL_ROW_BYTES);
        *self.estimated_rows.get_or_init(|| self.files.iter().map(rows).fold(0, u64::saturating_add) as usize)
    }

    fn bytes_in_stores(&self) -> u64 {
        self.files.iter().filter(|file| is_url(&file.path)).map(|file| file.size).fold(0, u64::saturating_add)
    }

    fn open_ahead(&self, partitions: &mut dyn Iterator<Item = usize>) {
        let _turn = self.opening.lock();
        let files = partitions.map(|partition| self.file(partition));
        let closed: Vec<_> = files.filter(|file| is_url(&file.path) && file.opened.get().is_none()).collect();
        for files in closed.chunks(FILES_AT_ONCE) {
            let mut tree = Tree::default();
            files.iter().for_each(|file| self.expect_open(file, &mut tree));
            // An error is for the task that reads the file.
            if files.iter().any(|file| self.open(file, &mut tree).is_err()) {
                return;
            }
        }
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        let file = self.file(partition);
        self.open(file, &mut Tree::default())?.parquet.pieces(partition - file.partitions.start, room)
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let Piece::Group { index, .. } = piece else { unreachable!("a format is given only its own pieces") };
        Ok(all_rows(self.open_group(partition, index, reading), reading.need))
    }

    fn open_group<'a>(&'a self, partition: usize, group: usize, reading: Reading<'a>) -> Box<dyn RowGroup + 'a> {
        let file = self.file(partition);
        let Opened { parquet, deleted } = file.opened();
        let mut rows = parquet.open_group(partition - file.partitions.start, group, reading);
        if !deleted.is_empty() {
            let first_row = parquet.group_sizes().take(group).sum::<u64>() as u32;
            rows = Box::new(Surviving::new(rows, deleted, first_row));
        }
        self.constants(file).around(rows)
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        self.file(partition).opened().parquet.file_of(0)
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        let file = self.file(partition);
        match file.opened.get() {
            Some(opened) => opened.parquet.numbering(partition - file.partitions.start),
            None => Numbering::Rows { file: None, before: 0 },
        }
    }

    fn stored_position(&self, partition: usize, position: u64) -> u64 {
        match (self.numbering(partition), self.file(partition).opened.get()) {
            (Numbering::Rows { before, .. }, Some(opened)) if !opened.deleted.is_empty() => {
                surviving::stored_position(&opened.deleted, before, position)
            }
            _ => position,
        }
    }

    fn takes_filters(&self) -> bool {
        true
    }

    fn folder_fields(&self, partition: usize) -> Option<Constants> {
        Some(self.constants(self.file(partition)))
    }

    fn logged_bounds(&self, partition: usize, field: usize) -> Option<[Value; 2]> {
        let stats = self.file(partition).stats.as_deref().filter(|_| !self.schema.partitioning.contains(&field))?;
        statistics::bounds(stats, &self.schema.stored_names[field], self.schema.row.fields()[field].present())
    }

    fn logged_files(&self) -> Vec<usize> {
        self.files.iter().map(|file| file.partitions.start).collect()
    }
}
