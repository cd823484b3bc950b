//! One plain column of a row group, decoded only for the rows that are asked for.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Encoding;
use parquet::column::page::{Page, PageReader};
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::from_arrow::{Conversion, nulls};
use super::plain::{DAMAGED, Plain, strings};
use super::runs::Runs;
use super::source::Source;
use crate::data::{Column, Rows};
use crate::formats::Coded;

type Result<T> = std::result::Result<T, String>;

/// A dictionary is small if its values come this many times each.
const LEAST_REPEATS: usize = 3;

pub struct Pages<'a> {
    reader: SerializedPageReader<Source>,
    plain: Plain<'a>,
    has_levels: bool,
    group_rows: usize,
    dictionary: Option<Values>,
    /// The rows of the page that the reader has come to.
    page_rows: Range<usize>,
    page: State,
    batch: Option<Batch>,
}

enum State {
    None,
    /// Only its header has been read, and it may never be decompressed.
    Closed,
    Open(OpenPage),
}

enum Values {
    /// Numbers from this byte on, converted when they are picked.
    Stored(Vec<u8>, usize),
    Ready(Column),
}

struct OpenPage {
    /// How many of its rows, and how many of its values, lie before the next batch.
    rows_done: usize,
    values_done: usize,
    /// Which rows are present, unless all are.
    levels: Option<Runs>,
    body: Body,
}

enum Body {
    Codes(Runs),
    Plain(Values),
}

/// Where in their page the values of a batch's rows are.
struct Batch {
    first_row: usize,
    /// Nothing if all are.
    present: Option<Vec<bool>>,
    places: Places,
}

enum Places {
    From(usize),
    /// An absent row has the place of a neighbour's value.
    Listed(Vec<u32>),
    NoValues,
}

impl Values {
    fn new(plain: &Plain, bytes: Vec<u8>, start: usize, most: usize) -> Result<Values> {
        match plain.width() {
            Some(_) if start <= bytes.len() => Ok(Values::Stored(bytes, start)),
            _ => strings(bytes, start, most).map(Values::Ready),
        }
    }

    fn len(&self, plain: &Plain) -> usize {
        match self {
            Values::Stored(bytes, start) => (bytes.len() - start) / plain.width().unwrap_or(1),
            Values::Ready(column) => column.len(),
        }
    }

    fn select(&self, plain: &Plain, rows: &Rows, conversion: &Conversion) -> Result<Column> {
        match self {
            Values::Stored(bytes, start) => plain.numbers(&bytes[*start..], rows, conversion),
            Values::Ready(column) => Ok(column.select(rows)),
        }
    }
}

impl<'a> Pages<'a> {
    pub fn new(
        file: Arc<Source>,
        chunk: &ColumnChunkMetaData,
        plain: Plain<'a>,
        group_rows: usize,
    ) -> Result<Pages<'a>> {
        let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
        if start < 0 || chunk.compressed_size() < 0 {
            return Err(DAMAGED.into());
        }
        Ok(Pages {
            reader: SerializedPageReader::new(file, chunk, group_rows, None).map_err(|error| error.to_string())?,
            plain,
            has_levels: chunk.column_descr().max_def_level() > 0,
            group_rows,
            dictionary: None,
            page_rows: 0..0,
            page: State::None,
            batch: None,
        })
    }

    /// Moves to the page that holds `row`, and says where that ends.
    pub fn move_to(&mut self, row: usize, conversion: &Conversion) -> Result<usize> {
        while row >= self.page_rows.end {
            if let State::Closed = std::mem::replace(&mut self.page, State::None) {
                self.reader.skip_next_page().map_err(|error| error.to_string())?;
            }
            let header = self.reader.peek_next_page().map_err(|error| error.to_string())?;
            let header = header.ok_or("it has fewer values than the footer says")?;
            if header.is_dict {
                self.read_dictionary(conversion)?;
                continue;
            }
            self.page = State::Closed;
            self.page_rows = self.page_rows.end..self.page_rows.end.saturating_add(header.num_levels.unwrap_or(0));
            if self.page_rows.end > self.group_rows {
                return Err("it has more values than the footer says".into());
            }
        }
        Ok(self.page_rows.end)
    }

    fn next_page(&mut self) -> Result<Page> {
        Ok(self.reader.get_next_page().map_err(|error| error.to_string())?.ok_or(DAMAGED)?)
    }

    fn read_dictionary(&mut self, conversion: &Conversion) -> Result<()> {
        let Page::DictionaryPage { buf, num_values, .. } = self.next_page()? else { return Err(DAMAGED.into()) };
        let mut values = Values::new(&self.plain, buf.into(), 0, num_values as usize)?;
        let len = values.len(&self.plain).min(num_values as usize);
        if matches!(values, Values::Stored(..)) && len * LEAST_REPEATS <= self.group_rows {
            values = Values::Ready(values.select(&self.plain, &Rows::Range(0..len), conversion)?);
        }
        self.dictionary = Some(values);
        Ok(())
    }

    fn open_page(&mut self) -> Result<OpenPage> {
        let (buf, encoding, levels) = match self.next_page()? {
            Page::DataPage { buf, encoding, .. } if !self.has_levels => (buf, encoding, 0..0),
            Page::DataPage { buf, encoding, def_level_encoding: Encoding::RLE, .. } => {
                let len = u32::from_le_bytes(*buf.first_chunk().ok_or(DAMAGED)?) as usize;
                (buf, encoding, 4..4 + len)
            }
            Page::DataPageV2 { buf, encoding, rep_levels_byte_len: start, def_levels_byte_len: len, .. } => {
                (buf, encoding, start as usize..start as usize + len as usize)
            }
            _ => return Err(DAMAGED.into()),
        };
        let (start, rows) = (levels.end, self.page_rows.len());
        let levels = Runs::new(buf.get(levels).ok_or(DAMAGED)?.to_vec(), 0, 1, rows).ok_or(DAMAGED)?;
        if self.has_levels && levels.len() < rows {
            return Err(DAMAGED.into());
        }
        let body = match encoding {
            Encoding::PLAIN => Body::Plain(Values::new(&self.plain, buf.into(), start, rows)?),
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let width = buf.get(start).copied().unwrap_or(0);
                Body::Codes(Runs::new(buf.into(), start + 1, width, rows).ok_or(DAMAGED)?)
            }
            other => return Err(format!("a page has the encoding {other}, which the footer does not list")),
        };
        let levels = Some(levels).filter(|levels| self.has_levels && !levels.repeats_only(1));
        Ok(OpenPage { rows_done: 0, values_done: 0, levels, body })
    }

    /// Finds the values of `batch`, which lies in the current page.
    pub fn load(&mut self, batch: &Range<usize>) -> Result<()> {
        if self.batch.as_ref().is_some_and(|loaded| loaded.first_row == batch.start) {
            return Ok(());
        }
        if let State::Closed = self.page {
            self.page = State::Open(self.open_page()?);
        }
        let State::Open(page) = &mut self.page else { unreachable!("`move_to` has found a page") };
        while page.rows_done < batch.start - self.page_rows.start {
            page.pass((batch.start - self.page_rows.start - page.rows_done).min(1 << 16));
        }
        let (first, present) = (page.values_done, page.pass(batch.len()));
        let stored = match &page.body {
            Body::Codes(codes) => codes.len(),
            Body::Plain(values) => values.len(&self.plain),
        };
        let places = match &present {
            _ if page.values_done > stored => return Err(DAMAGED.into()),
            _ if page.values_done == first => Places::NoValues,
            Some(present) => spread(present, first..page.values_done),
            None => Places::From(first),
        };
        self.batch = Some(Batch { first_row: batch.start, present, places });
        Ok(())
    }

    /// Some rows of `batch`, as an optional column.
    pub fn select(&mut self, batch: &Range<usize>, rows: &Rows, conversion: &Conversion) -> Result<Column> {
        self.load(batch)?;
        let (State::Open(page), Some(Batch { present, places, .. })) = (&self.page, &self.batch) else {
            unreachable!("it was just loaded")
        };
        let values = match places {
            Places::NoValues => nulls(self.plain.ty, rows.len()),
            Places::From(first) => self.values_at(&page.body, *first, rows, conversion)?,
            Places::Listed(places) => self.values_at(&page.body, 0, &Rows::Picked(&rows.gather(places)), conversion)?,
        };
        let present = present.as_ref().map_or_else(|| vec![true; rows.len()], |present| rows.gather(present));
        Ok(Column::optional(Arc::new(present), values))
    }

    /// Those at `places` after the first `skipped`.
    fn values_at(&self, body: &Body, skipped: usize, places: &Rows, conversion: &Conversion) -> Result<Column> {
        let select = |values: &Values, places: Rows| values.select(&self.plain, &places, conversion);
        match (body, places) {
            (Body::Codes(codes), _) => {
                select(self.dictionary.as_ref().ok_or(DAMAGED)?, Rows::Picked(&self.checked(codes, skipped, places)?))
            }
            (Body::Plain(values), Rows::Range(range)) => {
                select(values, Rows::Range(skipped + range.start..skipped + range.end))
            }
            (Body::Plain(values), Rows::Picked(places)) => {
                select(values, Rows::Picked(&places.iter().map(|place| place + skipped as u32).collect::<Vec<_>>()))
            }
        }
    }

    /// Codes that are all in the dictionary.
    fn checked(&self, codes: &Runs, skipped: usize, places: &Rows) -> Result<Vec<u32>> {
        let known = self.dictionary.as_ref().map_or(0, |dictionary| dictionary.len(&self.plain));
        let (known, codes) = (u32::try_from(known).map_err(|_| DAMAGED)?, codes.numbers(skipped, places));
        if codes.iter().fold(true, |all, code| all & (*code < known)) { Ok(codes) } else { Err(DAMAGED.into()) }
    }

    /// Some rows of the batch that was loaded last.
    pub fn coded(&self, rows: &Rows) -> Result<Option<Coded>> {
        if let State::Open(OpenPage { body: Body::Codes(codes), .. }) = &self.page
            && let Some(Batch { places: Places::From(first), .. }) = self.batch
            && let Some(Values::Ready(dictionary)) = &self.dictionary
            && dictionary.len() * LEAST_REPEATS <= self.group_rows
        {
            return Ok(Some(Coded { dictionary: dictionary.clone(), codes: self.checked(codes, first, rows)? }));
        }
        Ok(None)
    }
}

impl OpenPage {
    /// Moves past `count` rows, and says which of them are present, unless all are.
    fn pass(&mut self, count: usize) -> Option<Vec<bool>> {
        let levels = self.levels.as_ref().map(|levels| levels.numbers(self.rows_done, &Rows::Range(0..count)));
        let present: Option<Vec<bool>> = levels.map(|levels| levels.into_iter().map(|level| level != 0).collect());
        let values = present.as_ref().map_or(count, |present| present.iter().filter(|is| **is).count());
        self.rows_done += count;
        self.values_done += values;
        present.filter(|_| values < count)
    }
}

/// A place for every row, from the `places` of those that are present.
fn spread(present: &[bool], places: Range<usize>) -> Places {
    let mut next = places.start;
    let place_of = |is_present: &bool| {
        let place = next.min(places.end - 1);
        next += usize::from(*is_present);
        place as u32
    };
    Places::Listed(present.iter().map(place_of).collect())
}
