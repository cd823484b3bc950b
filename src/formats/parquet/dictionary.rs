//! Encoding a column of repeated whole numbers or texts, with the engine's table of keys as its dictionary.

use std::io;

use arrow_array::cast::AsArray;
use arrow_array::types::Decimal128Type;
use arrow_array::{Array, ArrayRef};
use arrow_schema::DataType;
use bytes::Bytes;
use parquet::basic::{Compression, Encoding, Type as PhysicalType};
use parquet::column::page::{CompressedPage, Page, PageWriter};
use parquet::data_type::ByteArray;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::statistics::Statistics;
use parquet::file::writer::{SerializedPageWriter, TrackedWrite};
use parquet::schema::types::ColumnDescPtr;

use super::runs::encode;
use crate::data::{Column, Decimals, KeyTable, Rows};

/// The values of a larger dictionary repeat too seldom.
const MAX_BYTES: usize = 2 << 20;
const PAGE_ROWS: usize = 20_000;
/// Longer texts would swell the footer.
const MAX_BOUND_BYTES: usize = 256;

/// One field of a row group.
pub struct Dictionary {
    /// Each value once.
    pub values: Column,
    /// For each row that is present.
    codes: Vec<u32>,
    /// For each row, 1 if it is present.
    levels: Vec<u32>,
}

/// A column's pages, and what the footer says of them.
pub struct Chunk {
    pub bytes: Bytes,
    pub metadata: ColumnChunkMetaData,
}

/// Whether a column of this type can be written here.
pub fn suits(ty: &DataType) -> bool {
    matches!(ty, DataType::Int32 | DataType::Int64 | DataType::Date32 | DataType::Utf8 | DataType::Decimal128(..=18, _))
}

impl Dictionary {
    /// Nothing if there is no value, there are too many, or they are not in their usual form.
    pub fn of(batches: impl Iterator<Item = Column>, ty: &DataType) -> Option<Dictionary> {
        let (mut table, mut distinct, mut codes, mut levels) = (KeyTable::default(), None, Vec::new(), Vec::new());
        for batch in batches {
            let (present, values) = batch.split_presence();
            match present {
                Some(present) => levels.extend(present.iter().map(|is| u32::from(*is))),
                None => levels.resize(levels.len() + batch.len(), 1),
            }
            let values = present.map_or_else(|| values.clone(), |present| values.filter(present));
            let (ids, firsts) = match (&values, ty) {
                _ if values.is_empty() => continue,
                (Column::Int(_) | Column::Str(_), _) => table.insert(&values),
                (Column::Decimal(Decimals::Narrow { unscaled, scale }), DataType::Decimal128(_, places))
                    if *scale == *places as u16 =>
                {
                    table.insert(&Column::Int(unscaled.clone()))
                }
                _ => return None,
            };
            let distinct = distinct.get_or_insert_with(|| values.emptied());
            distinct.append_rows(&values, &Rows::Picked(&firsts));
            if distinct.bytes() > MAX_BYTES {
                return None;
            }
            codes.extend(ids);
        }
        Some(Dictionary { values: distinct?, codes, levels })
    }

    /// `stored` are its values as the file has them.
    pub fn encode(&self, stored: &ArrayRef, column: ColumnDescPtr) -> io::Result<Chunk> {
        let (entries, statistics) = entries_of(stored, column.physical_type(), self.levels.len() - self.codes.len());
        let mut pages = Pages { out: TrackedWrite::new(Vec::new()), plain_bytes: 0 };
        let (num_values, encoding) = (stored.len() as u32, Encoding::PLAIN);
        pages.add(&entries, |buf| Page::DictionaryPage { buf, num_values, encoding, is_sorted: false })?;
        let first_data_page = pages.out.bytes_written();
        let mut codes = &self.codes[..];
        for levels in self.levels.chunks(PAGE_ROWS) {
            let (own, rest) = codes.split_at(levels.iter().sum::<u32>() as usize);
            codes = rest;
            let levels_written = Some(levels).filter(|_| column.max_def_level() > 0);
            pages.add(&data_page(levels_written, own, num_values), |buf| Page::DataPage {
                buf,
                num_values: levels.len() as u32,
                encoding: Encoding::RLE_DICTIONARY,
                def_level_encoding: Encoding::RLE,
                rep_level_encoding: Encoding::RLE,
                statistics: None,
            })?;
        }
        let metadata = ColumnChunkMetaData::builder(column)
            .set_compression(Compression::SNAPPY)
            .set_encodings(vec![Encoding::PLAIN, Encoding::RLE, Encoding::RLE_DICTIONARY])
            .set_num_values(self.levels.len() as i64)
            .set_total_compressed_size(pages.out.bytes_written() as i64)
            .set_total_uncompressed_size(pages.plain_bytes as i64)
            .set_dictionary_page_offset(Some(0))
            .set_data_page_offset(first_data_page as i64)
            .set_unencoded_byte_array_data_bytes(self.text_bytes())
            .set_statistics(statistics);
        Ok(Chunk { bytes: pages.out.into_inner()?.into(), metadata: metadata.build()? })
    }

    /// That of all its rows, which tells a reader how wide they are.
    fn text_bytes(&self) -> Option<i64> {
        let Column::Str(texts) = &self.values else { return None };
        Some(self.codes.iter().map(|code| texts.views()[*code as usize].len() as i64).sum())
    }
}

struct Pages {
    out: TrackedWrite<Vec<u8>>,
    /// Their size before they were compressed.
    plain_bytes: usize,
}

impl Pages {
    fn add(&mut self, body: &[u8], page_of: impl FnOnce(Bytes) -> Page) -> io::Result<()> {
        let page = CompressedPage::new(page_of(snap::raw::Encoder::new().compress_vec(body)?.into()), body.len());
        self.plain_bytes += SerializedPageWriter::new(&mut self.out).write_page(page)?.uncompressed_size;
        Ok(())
    }
}

fn data_page(levels: Option<&[u32]>, codes: &[u32], entries: u32) -> Vec<u8> {
    let mut body = Vec::new();
    if let Some(levels) = levels {
        body.extend([0; 4]);
        encode(levels, 1, &mut body);
        let len = body.len() as u32 - 4;
        body[..4].copy_from_slice(&len.to_le_bytes());
    }
    let width = (u32::BITS - (entries - 1).leading_zeros()).max(1);
    body.push(width as u8);
    encode(codes, width as usize, &mut body);
    body
}

/// The body of the dictionary's page, and its statistics.
fn entries_of(stored: &ArrayRef, physical: PhysicalType, nulls: usize) -> (Vec<u8>, Statistics) {
    let (mut body, nulls) = (Vec::new(), Some(nulls as u64));
    let numbers: Vec<i64> = match stored.data_type() {
        DataType::Utf8 => {
            let texts = || stored.as_string::<i32>().iter().flatten();
            for text in texts() {
                body.extend((text.len() as u32).to_le_bytes());
                body.extend(text.as_bytes());
            }
            let bounds = texts().min().zip(texts().max()).filter(|(a, b)| a.len().max(b.len()) <= MAX_BOUND_BYTES);
            let (least, most) = bounds.map(|(a, b)| (ByteArray::from(a), ByteArray::from(b))).unzip();
            return (body, Statistics::byte_array(least, most, None, nulls, false));
        }
        DataType::Decimal128(..) => {
            stored.as_primitive::<Decimal128Type>().values().iter().map(|n| *n as i64).collect()
        }
        DataType::Int64 => stored.to_data().buffer::<i64>(0)[..stored.len()].to_vec(),
        _ => stored.to_data().buffer::<i32>(0)[..stored.len()].iter().map(|n| i64::from(*n)).collect(),
    };
    let (least, most) = (numbers.iter().min().copied(), numbers.iter().max().copied());
    if physical == PhysicalType::INT64 {
        numbers.iter().for_each(|n| body.extend(n.to_le_bytes()));
        return (body, Statistics::int64(least, most, None, nulls, false));
    }
    numbers.iter().for_each(|n| body.extend((*n as i32).to_le_bytes()));
    (body, Statistics::int32(least.map(|n| n as i32), most.map(|n| n as i32), None, nulls, false))
}
