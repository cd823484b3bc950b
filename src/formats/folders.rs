//! Files in `name=value` folders, as one input whose rows have the folders' columns too.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::{
    Batches, Coded, FolderColumns, InputFile, InputFormat, Numbering, Piece, PieceList, Reading, Room, RowGroup,
    with_folder_columns,
};
use crate::data::{Column, Need, Rows, Type, Value};
use crate::diagnostic::{Diagnostic, Result};

/// A file that could not be opened. It is an error only for a job that reads its folder.
pub struct Unopened {
    pub file: InputFile,
    pub error: Diagnostic,
}

pub struct Foldered {
    inner: Arc<dyn InputFormat>,
    /// Each is a partition, after those of the others.
    unopened: Vec<Unopened>,
    folders: FolderColumns,
    row: Type,
    /// Which field of a row each of the folders' columns is.
    places: Vec<usize>,
}

impl Foldered {
    pub fn new(inner: Arc<dyn InputFormat>, unopened: Vec<Unopened>, folders: FolderColumns) -> Foldered {
        let (row, places) = with_folder_columns(&inner.row_type(), &folders.columns);
        Foldered { inner, unopened, folders, row, places }
    }

    fn unopened(&self, partition: usize) -> Option<&Unopened> {
        self.unopened.get(partition.checked_sub(self.inner.partitions())?)
    }

    fn constants(&self, partition: usize) -> Constants {
        let columns = self.places.iter().copied().zip(self.folders.of_file(&self.file_of(partition).path));
        Constants::new(self.row.fields().len(), columns)
    }
}

/// The fields that are the same in all the rows of a partition.
pub struct Constants {
    /// How many fields a row has in all.
    fields: usize,
    /// A column of one row for each, by field.
    columns: BTreeMap<usize, Column>,
}

impl Constants {
    pub(super) fn new(fields: usize, columns: impl Iterator<Item = (usize, Column)>) -> Constants {
        Constants { fields, columns: columns.collect() }
    }

    /// Whether `need` reads some of these fields, and no other.
    pub fn suffice_for(&self, need: &Need) -> bool {
        matches!(need, Need::Parts(read) if !read.is_empty() && read.keys().all(|at| self.columns.contains_key(at)))
    }

    /// A file's `own` rows, with these put in.
    pub(super) fn around<'a>(self, own: Box<dyn RowGroup + 'a>) -> Box<dyn RowGroup + 'a> {
        Box::new(FolderedGroup { own, constants: self })
    }

    /// `own` with these put in.
    pub fn after(&self, own: Column, need: &Need) -> Column {
        let len = own.len();
        let mut fields = if let Column::Struct(_, fields) = own { fields } else { Vec::new() };
        fields.resize(self.fields, Column::units(len));
        for (at, one) in self.columns.iter().filter(|(at, _)| need.reads(**at)) {
            fields[*at] = one.repeat(0, len);
        }
        Column::Struct(len, fields)
    }
}

impl InputFormat for Foldered {
    fn partitions(&self) -> usize {
        self.inner.partitions() + self.unopened.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn files(&self) -> Vec<&InputFile> {
        self.inner.files()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        self.unopened(partition).map_or_else(|| self.inner.file_of(partition), |unopened| &unopened.file)
    }

    fn estimated_rows(&self) -> usize {
        self.inner.estimated_rows()
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        match self.unopened(partition) {
            Some(unopened) => Err(unopened.error.clone()),
            None => self.inner.pieces(partition, room),
        }
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let constants = self.constants(partition);
        let own = self.inner.read(partition, piece, reading)?;
        Ok(Box::new(own.map(move |own| Ok(constants.after(own?, reading.need)))))
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        match self.unopened(partition) {
            Some(unopened) => Numbering::Rows { file: Some(&unopened.file), before: 0 },
            None => self.inner.numbering(partition),
        }
    }

    fn row_offsets(&self, partition: usize, piece: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        self.inner.row_offsets(partition, piece, room)
    }

    fn takes_filters(&self) -> bool {
        true
    }

    fn folder_fields(&self, partition: usize) -> Option<Constants> {
        Some(self.constants(partition))
    }

    fn open_group<'a>(&'a self, partition: usize, group: usize, reading: Reading<'a>) -> Box<dyn RowGroup + 'a> {
        self.constants(partition).around(self.inner.open_group(partition, group, reading))
    }

    fn inferred(&self) -> Option<String> {
        self.folders.added_to(self.inner.inferred())
    }

    fn doubts(&self) -> &[Diagnostic] {
        self.inner.doubts()
    }

    fn rejects(&self) -> Option<Arc<dyn InputFormat>> {
        self.inner.rejects()
    }
}

struct FolderedGroup<'a> {
    own: Box<dyn RowGroup + 'a>,
    constants: Constants,
}

impl RowGroup for FolderedGroup<'_> {
    fn bounds(&self, field: usize) -> Option<[Value; 2]> {
        if self.constants.columns.contains_key(&field) { None } else { self.own.bounds(field) }
    }

    fn stored_at(&self) -> Vec<Range<u64>> {
        self.own.stored_at()
    }

    fn advance(&mut self, usual: usize) -> Result<Option<usize>> {
        self.own.advance(usual)
    }

    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column> {
        Ok(self.constants.after(self.own.rows(need, rows)?, need))
    }

    fn coded(&mut self, field: usize, rows: &Rows) -> Result<Option<Coded>> {
        if self.constants.columns.contains_key(&field) { Ok(None) } else { self.own.coded(field, rows) }
    }
}
