//! A row group that is being read. Plain columns are decoded here, and the others by Arrow.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::ArrayRef;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::basic::SortOrder;
use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};

use super::calendar::are_modern;
use super::from_arrow::{Conversion, nulls};
use super::pages::Pages;
use super::panics::caught;
use super::plain::{DAMAGED, Plain};
use super::source::{Source, bytes_of};
use super::{Parquet, ParquetFile, encrypted, footer, unreadable};
use crate::data::time::MICROS_PER_DAY;
use crate::data::{Column, Need, Rows, Type, Value, rows_per_batch};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Coded, RowGroup};

pub struct Group<'a> {
    file: &'a ParquetFile,
    index: usize,
    types: &'a [Type],
    declared: &'a [bool],
    need: &'a Need,
    /// One for each field, once the first batch is asked for.
    readers: Vec<Reader<'a>>,
    source: Option<Arc<Source>>,
    batch: Range<usize>,
    batch_rows: usize,
}

enum Reader<'a> {
    /// The field is not needed, or this file lacks it.
    None,
    Plain(Box<Pages<'a>>),
    Arrow(Box<Arrays>),
}

struct Arrays {
    reader: ParquetRecordBatchReader,
    rows: Range<usize>,
    array: Option<ArrayRef>,
    converted: Option<Column>,
}

impl<'a> Group<'a> {
    pub fn new(input: &'a Parquet, file: &'a ParquetFile, index: usize, need: &'a Need) -> Group<'a> {
        let (types, declared) = (input.row.fields(), &input.declared);
        Group { file, index, types, declared, need, readers: Vec::new(), source: None, batch: 0..0, batch_rows: 0 }
    }

    fn metadata(&self) -> &'a RowGroupMetaData {
        self.file.metadata.metadata().row_group(self.index)
    }

    fn len(&self) -> usize {
        self.metadata().num_rows().max(0) as usize
    }

    fn chunks(&self, field: usize) -> &'a [ColumnChunkMetaData] {
        &self.metadata().columns()[self.file.leaves[field].clone()]
    }

    fn stored(&self, field: usize) -> Option<&'a arrow_schema::Field> {
        Some(self.file.metadata.schema().field(self.file.roots[field]?))
    }

    /// The field's type in this file alone.
    fn own_type(&self, field: usize) -> &'a Type {
        self.file.roots[field].map_or(&Type::Nothing, |root| &self.file.types[root])
    }

    fn conversion(&self, field: usize) -> Conversion<'a> {
        Conversion { calendars: &self.file.calendars, is_declared: self.declared[field] }
    }

    fn plain(&self, field: usize) -> Option<(&'a ColumnChunkMetaData, Plain<'a>)> {
        let [chunk] = self.chunks(field) else { return None };
        let meaning = self.stored(field)?.data_type();
        Some((chunk, Plain::of(chunk, meaning, self.own_type(field), self.types[field].required())?))
    }

    /// How many rows to read at a time: fewer if the footer says that they are wide.
    fn rows_at_a_time(&self) -> usize {
        /// One read may take this many times the bytes of a usual batch.
        const SLACK: usize = 4;
        let read = (0..self.types.len()).filter(|at| self.need.reads(*at)).flat_map(|at| self.chunks(at));
        let sizes =
            read.map(|chunk| chunk.uncompressed_size().max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0)));
        let row_bytes = sizes.fold(0, i64::saturating_add) / self.metadata().num_rows().max(1);
        rows_per_batch(SLACK, row_bytes.max(1) as usize)
    }

    fn open_reader(&self, field: usize, file: &Arc<Source>) -> std::result::Result<Reader<'a>, String> {
        let Some(root) = self.file.roots[field].filter(|_| self.need.reads(field)) else {
            return Ok(Reader::None);
        };
        if let Some((chunk, plain)) = self.plain(field) {
            return Ok(Reader::Plain(Box::new(Pages::new(file.clone(), chunk, plain, self.len())?)));
        }
        let (file, metadata) = (Source::clone(file), &self.file.metadata);
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata.clone())
            .with_projection(ProjectionMask::roots(metadata.parquet_schema(), [root]))
            .with_row_groups(vec![self.index])
            .with_batch_size(self.batch_rows)
            .build()
            .map_err(|error| error.to_string())?;
        Ok(Reader::Arrow(Box::new(Arrays { reader, rows: 0..0, array: None, converted: None })))
    }

    /// Runs `step` on a field's reader, and words what goes wrong.
    fn with_reader<T>(
        &mut self,
        field: usize,
        step: impl FnOnce(&mut Reader, &Conversion) -> std::result::Result<T, String>,
    ) -> Result<T> {
        let conversion = self.conversion(field);
        let result = caught(DAMAGED, || step(&mut self.readers[field], &conversion));
        result.map_err(|error| self.failure(field, &error))
    }

    /// A file may have a plain footer, and columns that are encrypted.
    fn failure(&self, field: usize, error: &str) -> Diagnostic {
        if let Some(failure) = self.source.as_ref().and_then(|source| source.failure()) {
            return failure;
        }
        let input = &self.file.input;
        let error = if error.contains("CRC checksum") { "one of its pages does not match its checksum" } else { error };
        match self.chunks(field).iter().find(|chunk| footer::is_encrypted(input, chunk)) {
            Some(chunk) => encrypted(input, &format!("its column `{}`", chunk.column_path().string())),
            None => unreadable(input, format!("column `{}`: {error}", self.stored(field).map_or("", |it| it.name()))),
        }
    }
}

impl RowGroup for Group<'_> {
    fn bounds(&self, field: usize) -> Option<[Value; 2]> {
        let (chunk, plain) = self.plain(field)?;
        let statistics = chunk.statistics()?;
        // Old writers compared bytes as signed, which orders neither text nor long decimals.
        let is_bytes = plain.width().is_none() || chunk.column_descr().type_length() > 0;
        if is_bytes && statistics.is_min_max_deprecated() || chunk.column_descr().sort_order() == SortOrder::UNDEFINED {
            return None;
        }
        let conversion = self.conversion(field);
        let least = plain.bound(statistics.min_bytes_opt()?, &conversion)?.value(0);
        let most = plain.bound(statistics.max_bytes_opt()?, &conversion)?.value(0);
        let unit = match plain.own.plain() {
            Type::Date if *plain.ty == Type::Date => MICROS_PER_DAY,
            Type::Date | Type::Timestamp => 1,
            _ => return Some([least, most]),
        };
        are_modern(least.double() as i64 * unit, most.double() as i64 * unit).then_some([least, most])
    }

    fn stored_at(&self) -> Vec<Range<u64>> {
        (0..self.types.len()).filter(|at| self.need.reads(*at)).flat_map(|at| self.chunks(at)).map(bytes_of).collect()
    }

    fn advance(&mut self, usual: usize) -> Result<Option<usize>> {
        let start = self.batch.end;
        if start == self.len() {
            return self.file.input.check_unchanged().map(|()| None);
        }
        if start == 0 {
            let file = Arc::new(Source::of_chunks(&self.file.input, &self.stored_at())?);
            self.source = Some(file.clone());
            self.batch_rows = self.rows_at_a_time();
            for field in 0..self.types.len() {
                let reader = caught(DAMAGED, || self.open_reader(field, &file));
                self.readers.push(reader.map_err(|error| self.failure(field, &error))?);
            }
        }
        // A batch lies in one page of each column.
        let mut end = self.len().min(start + usual * self.batch_rows);
        for field in 0..self.types.len() {
            end = end.min(self.with_reader(field, |reader, conversion| match reader {
                Reader::None => Ok(usize::MAX),
                Reader::Plain(pages) => pages.move_to(start, conversion),
                Reader::Arrow(arrays) => arrays.move_to(start),
            })?);
        }
        self.batch = start..end;
        Ok(Some(end - start))
    }

    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column> {
        let (batch, mut fields) = (self.batch.clone(), Vec::new());
        for (field, ty) in self.types.iter().enumerate() {
            if !need.reads(field) {
                fields.push(Column::units(rows.len()));
                continue;
            }
            let own = self.own_type(field);
            fields.push(self.with_reader(field, |reader, conversion| match reader {
                Reader::None => Ok(nulls(ty, rows.len())),
                Reader::Plain(pages) => pages.select(&batch, rows, conversion),
                Reader::Arrow(arrays) => arrays.select(&batch, rows, own, ty, conversion),
            })?);
        }
        Ok(Column::Struct(rows.len(), fields))
    }

    fn coded(&mut self, field: usize, rows: &Rows) -> Result<Option<Coded>> {
        let batch = self.batch.clone();
        self.with_reader(field, |reader, _| {
            let Reader::Plain(pages) = reader else { return Ok(None) };
            pages.load(&batch)?;
            pages.coded(rows)
        })
    }
}

impl Arrays {
    fn move_to(&mut self, row: usize) -> std::result::Result<usize, String> {
        while row >= self.rows.end {
            let batch = self.reader.next().ok_or("it has fewer values than the footer says")?;
            let batch = batch.map_err(|error| error.to_string())?;
            self.rows = self.rows.end..self.rows.end + batch.num_rows();
            self.array = batch.columns().first().cloned();
            self.converted = None;
        }
        Ok(self.rows.end)
    }

    fn select(
        &mut self,
        batch: &Range<usize>,
        rows: &Rows,
        own: &Type,
        ty: &Type,
        conversion: &Conversion,
    ) -> std::result::Result<Column, String> {
        if let Some(array) = self.array.take() {
            self.converted = Some(conversion.column(&array, own, ty)?);
        }
        let Some(all) = &self.converted else { return Ok(nulls(ty, rows.len())) };
        let batch = all.slice(batch.start - self.rows.start..batch.end - self.rows.start);
        Ok(if rows.len() == batch.len() { batch } else { batch.select(rows) })
    }
}
