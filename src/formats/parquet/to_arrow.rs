//! Writing Parquet.

use std::fs::File;
use std::io;
use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Date32Array, Float64Array, Int64Array, ListArray, MapArray, NullArray, RecordBatch,
    StringArray, StructArray, TimestampMicrosecondArray,
};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::Field;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use crate::data::{Column, Type, Value};
use crate::formats::saved_json::NONE_AS_KEY;

/// A row group is held in memory until it is written.
const ROW_GROUP_BYTES: usize = 8 << 20;

pub struct ParquetWriter {
    writer: ArrowWriter<File>,
    row: Type,
}

impl ParquetWriter {
    /// `row` is a record.
    pub fn new(file: File, row: Type) -> io::Result<ParquetWriter> {
        let schema = batch(&Column::new(&row), &row)?.schema();
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        Ok(ParquetWriter { writer: ArrowWriter::try_new(file, schema, Some(properties))?, row })
    }

    pub fn write(&mut self, rows: &Column) -> io::Result<()> {
        self.writer.write(&batch(rows, &self.row)?)?;
        if self.writer.in_progress_size() > ROW_GROUP_BYTES {
            self.writer.flush()?;
        }
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        Ok(self.writer.close().map(|_| ())?)
    }
}

fn batch(rows: &Column, row: &Type) -> io::Result<RecordBatch> {
    Ok(record(rows, row, &row.field_names(), None)?.into())
}

fn field(name: &str, array: &ArrayRef, ty: &Type) -> Arc<Field> {
    Arc::new(Field::new(name, array.data_type().clone(), ty.is_optional() || matches!(ty, Type::Unit | Type::Nothing)))
}

fn record(rows: &Column, ty: &Type, names: &[String], nulls: Option<NullBuffer>) -> io::Result<StructArray> {
    let arrays = ty
        .fields()
        .iter()
        .enumerate()
        .map(|(at, ty)| array(&rows.field(at), ty, None))
        .collect::<Result<Vec<_>, _>>()?;
    let fields = names.iter().zip(&arrays).zip(ty.fields()).map(|((name, array), ty)| field(name, array, ty));
    StructArray::try_new(fields.collect(), arrays, nulls).map_err(io::Error::other)
}

fn array(column: &Column, ty: &Type, nulls: Option<NullBuffer>) -> io::Result<ArrayRef> {
    Ok(match (column, ty) {
        (Column::Option(present, inner), _) => array(inner, ty.required(), Some(NullBuffer::from(&present[..])))?,
        (Column::Int(days), Type::Date) => {
            Arc::new(Date32Array::new(days.iter().map(|day| *day as i32).collect(), nulls))
        }
        (Column::Int(micros), Type::Timestamp) => {
            Arc::new(TimestampMicrosecondArray::new(micros.to_vec().into(), nulls).with_timezone("UTC"))
        }
        (Column::Int(values), _) => Arc::new(Int64Array::new(values.to_vec().into(), nulls)),
        (Column::Double(values), _) => Arc::new(Float64Array::new(values.to_vec().into(), nulls)),
        (Column::Bool(values), _) => Arc::new(BooleanArray::new(values.iter().copied().collect(), nulls)),
        (Column::Str(strings), _) => {
            let (offsets, text, _) = StringArray::from_iter_values(strings.iter()).into_parts();
            Arc::new(StringArray::try_new(offsets, text, nulls).map_err(io::Error::other)?)
        }
        (Column::List(extents, _), _) => {
            let items = array(&column.flatten(), ty.element(), None)?;
            let offsets = OffsetBuffer::from_lengths(extents.iter().map(|[start, end]| (end - start) as usize));
            Arc::new(
                ListArray::try_new(field("element", &items, ty.element()), offsets, items, nulls)
                    .map_err(io::Error::other)?,
            )
        }
        (Column::Boxed(_), Type::Set(_)) => {
            return Err(io::Error::other("Parquet has no sets; write toList first"));
        }
        (Column::Boxed(maps), Type::Map(key, value)) => {
            let entries = |map: &Value| {
                if let Value::Map(map) = map {
                    map.iter().map(|(k, v)| Value::pair(k, v)).collect()
                } else {
                    Vec::new()
                }
            };
            let entries: Vec<Vec<Value>> = maps.iter().map(entries).collect();
            if entries.iter().flatten().any(|entry| entry.items()[0].is_none()) {
                return Err(io::Error::other(NONE_AS_KEY));
            }
            // Parquet's keys are never optional, though a key that came from a cell has such a type.
            let key = if *key.required() == Type::Nothing { &Type::Str } else { key.required() };
            let pair = Type::pair(key.clone(), (**value).clone());
            let pairs = record(
                &Column::from_values(&pair, entries.iter().flatten()),
                &pair,
                &["key".into(), "value".into()],
                None,
            )?;
            let offsets = OffsetBuffer::from_lengths(entries.iter().map(Vec::len));
            let entry = field("key_value", &(Arc::new(pairs.clone()) as ArrayRef), &pair);
            Arc::new(MapArray::try_new(entry, offsets, pairs, nulls, false).map_err(io::Error::other)?)
        }
        (_, Type::Tuple(_) | Type::Record(..)) => Arc::new(record(column, ty, &ty.field_names(), nulls)?),
        _ => Arc::new(NullArray::new(column.len())),
    })
}
