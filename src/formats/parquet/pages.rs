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
    next_row: usize,
    /// Which rows are present: their bytes, and the place in them.
    levels: Option<(Vec<u8>, Runs)>,
    body: Body,
}

enum Body {
    Codes(Vec<u8>, Runs),
    Plain { values: Values, next: usize },
}

/// Where the values of a batch's rows are.
struct Batch {
    first_row: usize,
    /// Nothing if all are.
    present: Option<Vec<bool>>,
    places: Places,
}

enum Places {
    From(usize),
    /// An absent row has the place of any value.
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
        let start = levels.end;
        let levels = Some(buf.get(levels).ok_or(DAMAGED)?.to_vec()).zip(Runs::new(0, 1)).filter(|_| self.has_levels);
        let body = match encoding {
            Encoding::PLAIN => {
                Body::Plain { values: Values::new(&self.plain, buf.into(), start, self.page_rows.len())?, next: 0 }
            }
            Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY => {
                let codes = Runs::new(start + 1, buf.get(start).copied().unwrap_or(0)).ok_or(DAMAGED)?;
                Body::Codes(buf.into(), codes)
            }
            other => return Err(format!("a page has the encoding {other}, which the footer does not list")),
        };
        Ok(OpenPage { next_row: self.page_rows.start, levels, body })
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
        let known = self.dictionary.as_ref().map_or(0, |dictionary| dictionary.len(&self.plain));
        self.batch = Some(page.read(batch, &self.plain, known).ok_or(DAMAGED)?);
        Ok(())
    }

    /// Some rows of `batch`, as an optional column.
    pub fn select(&mut self, batch: &Range<usize>, rows: &Rows, conversion: &Conversion) -> Result<Column> {
        self.load(batch)?;
        let (State::Open(page), Some(Batch { present, places, .. })) = (&self.page, &self.batch) else {
            unreachable!("it was just loaded")
        };
        let values = match &page.body {
            Body::Codes(..) => self.dictionary.as_ref(),
            Body::Plain { values, .. } => Some(values),
        };
        let Some(values) = values else { return Ok(nulls(&self.plain.ty.clone().optional(), rows.len())) };
        let select = |places: Rows| values.select(&self.plain, &places, conversion);
        let values = match (places, rows) {
            (Places::NoValues, _) => nulls(self.plain.ty, rows.len()),
            (Places::From(first), Rows::Range(rows)) => select(Rows::Range(first + rows.start..first + rows.end))?,
            (Places::From(first), Rows::Picked(rows)) => {
                select(Rows::Picked(&rows.iter().map(|row| row + *first as u32).collect::<Vec<_>>()))?
            }
            (Places::Listed(places), Rows::Range(rows)) => select(Rows::Picked(&places[rows.clone()]))?,
            (Places::Listed(places), picked) => select(Rows::Picked(&picked.gather(places)))?,
        };
        let present = present.as_ref().map_or_else(|| vec![true; rows.len()], |present| rows.gather(present));
        Ok(Column::optional(Arc::new(present), values))
    }

    /// The batch that was loaded last.
    pub fn coded(&self) -> Option<Coded<'_>> {
        let is_coded = matches!(self.page, State::Open(OpenPage { body: Body::Codes(..), .. }));
        match (&self.dictionary, &self.batch) {
            (Some(Values::Ready(dictionary)), Some(Batch { present: None, places: Places::Listed(codes), .. }))
                if is_coded && dictionary.len() * LEAST_REPEATS <= self.group_rows =>
            {
                Some(Coded { dictionary, codes })
            }
            _ => None,
        }
    }
}

impl OpenPage {
    /// Which of the next `count` rows are present, unless all are; and how many that is.
    fn presence(&mut self, count: usize) -> Option<(Option<Vec<bool>>, usize)> {
        self.next_row += count;
        let Some((bytes, levels)) = &mut self.levels else { return Some((None, count)) };
        if levels.skip_repeats(bytes, 1, count)? {
            return Some((None, count));
        }
        let present: Vec<bool> = levels.read(bytes, count)?.into_iter().map(|level| level != 0).collect();
        let values = present.iter().filter(|is| **is).count();
        Some(((values < count).then_some(present), values))
    }

    /// `known` is the size of the dictionary.
    fn read(&mut self, batch: &Range<usize>, plain: &Plain, known: usize) -> Option<Batch> {
        while self.next_row < batch.start {
            let (_, passed) = self.presence((batch.start - self.next_row).min(1 << 16))?;
            match &mut self.body {
                Body::Codes(bytes, codes) => codes.skip(bytes, passed)?,
                Body::Plain { next, .. } => *next += passed,
            }
        }
        let (present, count) = self.presence(batch.len())?;
        let dense = match &mut self.body {
            _ if count == 0 => Places::NoValues,
            Body::Codes(bytes, codes) => {
                let codes = codes.read(bytes, count)?;
                let known = u32::try_from(known).ok()?;
                codes.iter().fold(true, |all, code| all & (*code < known)).then_some(Places::Listed(codes))?
            }
            Body::Plain { values, next } => {
                *next += count;
                (*next <= values.len(plain)).then_some(Places::From(*next - count))?
            }
        };
        let places = match (&present, dense) {
            (Some(present), Places::From(first)) => spread(present, count, |at| (first + at) as u32),
            (Some(present), Places::Listed(codes)) => spread(present, count, |at| codes[at]),
            (_, dense) => dense,
        };
        Some(Batch { first_row: batch.start, present, places })
    }
}

/// A place for every row, from those of the `count` rows that are present.
fn spread(present: &[bool], count: usize, place: impl Fn(usize) -> u32) -> Places {
    let mut seen = 0;
    let places = present.iter().map(|is_present| {
        let at = seen.min(count - 1);
        seen += usize::from(*is_present);
        place(at)
    });
    Places::Listed(places.collect())
}
