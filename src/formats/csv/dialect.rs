//! Works out from a sample how a CSV file was saved: separator, title, header, decimals and types.

use std::collections::HashSet;

use super::Options;
use super::cells::decode;
use super::columns::{CsvColumn, stray_cells, type_of};
use super::records::{end_after, last_end};
use super::sample::{Cell, Sample, TOP_ROWS};
use crate::data::Type;
use crate::data::text::counted;
use crate::formats::{InputFile, SAMPLE_BYTES, scalar};
use crate::syntax::{Diagnostic, Result, nearest};

/// On a tie the earlier wins: a comma is the likeliest to be there for another reason.
const SEPARATORS: [(u8, &str); 4] = [(b'\t', "tab"), (b';', "semicolon"), (b'|', "bar"), (b',', "comma")];

const MAX_COLUMNS: usize = 9000;

pub struct Dialect {
    pub separator: u8,
    pub columns: Vec<CsvColumn>,
    pub nulls: Vec<String>,
    pub ragged: bool,
    /// The file quotes only some cells, so `""` is empty text and `"12"` is text.
    pub quotes_mark_text: bool,
    /// A space follows every separator in the header, so spaces around cells are only layout.
    pub is_padded: bool,
    /// About the first column that a few stray cells have made text.
    pub doubt: Option<Diagnostic>,
    /// Lines to pass over before anything else.
    pub skip: usize,
    /// Rows of title above the header, or above the data if there is no header.
    pub titles: usize,
    pub header: Option<Vec<String>>,
}

/// The text at the start of a file, after `skip` lines and up to a line's end, and its offset.
fn head(file: &InputFile, skip: usize, limit: usize, separator: u8) -> Result<(String, u64)> {
    let mut limit = limit;
    loop {
        let (mut bytes, is_all) = file.head(limit)?;
        refuse_other_formats(file, &bytes)?;
        let mut start = 0;
        for _ in 0..skip.min(bytes.len()) {
            start += memchr::memchr2(b'\n', b'\r', &bytes[start..])
                .map_or(bytes.len() - start, |end| end_after(&bytes[start + end..], 0, separator) + end);
        }
        if let Some(len) = if is_all || limit > 64 * SAMPLE_BYTES {
            Some(bytes.len() - start)
        } else {
            last_end(&bytes[start..], separator)
        } {
            bytes.truncate(start + len);
            let offset = file.text_start() + start as u64;
            return Ok((decode(bytes.split_off(start), separator, file, offset)?, offset));
        }
        limit *= 4;
    }
}

fn refuse_other_formats(file: &InputFile, head: &[u8]) -> Result<()> {
    let (what, help) = match head {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            ("a workbook or a zip archive", "save the sheet as CSV, or unpack it")
        }
        [b'P', b'A', b'R', b'1', 0x15, ..] => ("a Parquet file", "read it with parquet(path)"),
        [_, 0, _, 0, ..] => ("in UTF-16 with no byte-order mark", "pass encoding = \"utf-16le\""),
        [0, _, 0, _, ..] => ("in UTF-16 with no byte-order mark", "pass encoding = \"utf-16be\""),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("{}, line 1, column 1: this file is {what}", file.name())).help(help))
}

/// The separator that gives the most rows of one width.
fn guess_separator(text: &str) -> u8 {
    let regular_rows = |separator: u8| {
        let sample = Sample::new(text, 0, separator, TOP_ROWS);
        let (_, regular) = sample.usual_width();
        (regular > 0 && (sample.width(0) > 1 || 2 * regular >= sample.rows.len() && sample.titles() > 0))
            .then_some(regular)
    };
    let best =
        SEPARATORS.iter().rev().filter_map(|entry| Some((regular_rows(entry.0)?, entry.0))).max_by_key(|found| found.0);
    // In a file of one column, `1,5` is a number and not two cells.
    let is_numbers =
        || text.lines().skip(1).map(str::trim).all(|line| line.is_empty() || scalar::double(line, b',').is_some());
    best.map_or_else(|| if text.contains(',') && is_numbers() { b';' } else { b',' }, |(_, separator)| separator)
}

impl Dialect {
    pub fn infer(files: &[InputFile], options: Options) -> Result<Dialect> {
        let given = options.separator()?;
        let mut skip = options.skip.unwrap_or(0);
        let mut heads = files.iter().map(|file| head(file, skip, 32 << 10, given.unwrap_or(b',')));
        let Some(first) = heads.find(|head| !head.as_ref().is_ok_and(|(text, _)| text.trim().is_empty())) else {
            return Err(Diagnostic::error(format!("{} has no rows, so its columns are unknown", files[0].name())));
        };
        let (first, _) = first?;
        // Excel reads, and some programs write, a first line that names the separator.
        let named = first
            .lines()
            .next()
            .and_then(|line| line.strip_prefix("sep="))
            .filter(|rest| rest.len() == 1)
            .map(|rest| rest.as_bytes()[0]);
        skip += usize::from(named.is_some());
        let separator = given.or(named).unwrap_or_else(|| guess_separator(&first));

        let (mut samples, mut budget) = (Vec::new(), SAMPLE_BYTES);
        for file in files {
            let (text, offset) = head(file, skip, budget.max(4096), separator)?;
            samples.extend(
                Some(Sample::new(&text, offset, separator, usize::MAX)).filter(|sample| !sample.rows.is_empty()),
            );
            budget = budget.saturating_sub(text.len() + 1024);
            if budget == 0 && !samples.is_empty() {
                break;
            }
        }
        let top = samples
            .first()
            .ok_or_else(|| format!("{} has only empty cells, so its columns are unknown", files[0].name()))?;
        let titles = if options.skip.is_some() { 0 } else { top.titles() };
        let header = options.header.unwrap_or_else(|| top.is_header(titles)).then(|| top.names(titles));
        let is_padded =
            top.width(titles) > 1 && top.row(titles).skip(1).all(|cell| cell.raw.starts_with(' ') && !cell.is_quoted);
        let Options { nulls, ragged, .. } = &options;
        let mut dialect = Dialect {
            separator,
            columns: Vec::new(),
            nulls: nulls.clone(),
            ragged: *ragged,
            quotes_mark_text: false,
            doubt: None,
            is_padded,
            skip,
            titles,
            header,
        };
        dialect.infer_columns(&samples, &options)?;
        Ok(dialect)
    }

    fn infer_columns(&mut self, samples: &[Sample], options: &Options) -> Result<()> {
        let top = &samples[0];
        let data: Vec<(&Sample, usize)> = samples
            .iter()
            .flat_map(|sample| {
                (self.first_data_row(sample).unwrap_or(usize::MAX)..sample.rows.len()).map(move |row| (sample, row))
            })
            .collect();
        let cells = |column: usize| data.iter().filter_map(move |(sample, row)| sample.cell(*row, column));
        let mut width = top.width(self.titles);
        if width > MAX_COLUMNS {
            return Err(Diagnostic::error(format!(
                "the input has {width} columns, and at most {MAX_COLUMNS} can be read"
            ))
            .help("read its lines with textFile"));
        }
        // A separator at the end of every line makes no column.
        while width > top.names(self.titles).len()
            && self.header.is_some()
            && cells(width - 1).all(|cell| cell.text.is_empty())
        {
            width -= 1;
        }
        let is_bare = |cell: Cell| !cell.is_quoted && !cell.text.is_empty();
        self.quotes_mark_text = top.row(self.titles).any(is_bare)
            && (width == 1 || (0..width).any(|column| cells(column).any(|cell| !cell.is_quoted)));

        let is_given = |cell: &Cell| !cell.text.is_empty() && !self.is_null(cell.text);
        let texts: Vec<Vec<&str>> =
            (0..width).map(|column| cells(column).filter(is_given).map(|cell| cell.text).collect()).collect();
        let given = options.decimal()?;
        // `1,234` alone could be a thousand and more, so a decimal comma needs other evidence.
        let shows_comma = |cells: &Vec<&str>| {
            let is_clear = |cell: &&str| {
                self.separator == b';'
                    || cell.contains('.')
                    || cell.split_once(',').is_some_and(|(_, decimals)| decimals.len() != 3)
            };
            cells.iter().filter(|cell| cell.contains(',')).any(is_clear) && type_of(cells, b',') == Type::Double
        };
        let usual = given.unwrap_or(if texts.iter().any(shows_comma) { b',' } else { b'.' });
        let mut taken = HashSet::new();
        let (mut columns, mut doubt) = (Vec::new(), None);
        for (at, texts) in texts.iter().enumerate() {
            let has_dots_only = given.is_none()
                && usual == b','
                && texts.iter().any(|cell| cell.contains('.'))
                && !texts.iter().any(|cell| cell.contains(','));
            let is_ambiguous = has_dots_only && type_of(texts, b',') == Type::Double;
            let is_marked = self.quotes_mark_text
                && cells(at)
                    .filter(is_given)
                    .all(|cell| cell.is_quoted && !cell.text.contains(char::from(self.separator)));
            let point = if has_dots_only { b'.' } else { usual };
            let ty = if is_ambiguous || is_marked { Type::Str } else { type_of(texts, point) };
            let name = self
                .header
                .iter()
                .flat_map(|names| names.get(at))
                .find(|name| !name.is_empty())
                .cloned()
                .unwrap_or(format!("_{}", at + 1));
            let is_free = |candidate: &String| {
                *candidate == name || !self.header.iter().flatten().any(|other| other == candidate)
            };
            let mut candidates = std::iter::once(name.clone()).chain((2..).map(|n| format!("{name}_{n}")));
            let name = candidates
                .find(|candidate| !taken.contains(candidate) && is_free(candidate))
                .expect("the candidates never end");
            taken.insert(name.clone());
            if ty == Type::Str && !is_marked && options.types.iter().all(|declared| declared.0 != name) {
                doubt = doubt.or_else(|| stray_cells(&name, texts, point));
            }
            columns.push(CsvColumn { name, ty, point, is_declared: false });
        }
        for (name, ty) in &options.types {
            let Some(column) = columns.iter_mut().find(|column| column.name == *name) else {
                let help = nearest(name, &taken).unwrap_or(format!("the first column is `{}`", columns[0].name));
                return Err(Diagnostic::error(format!("types names a column `{name}`, and there is none")).help(help));
            };
            (column.ty, column.is_declared) = (scalar::named_type(ty)?, true);
        }
        (self.columns, self.doubt) = (columns, doubt);
        Ok(())
    }

    /// Nothing if the sample lacks the header.
    fn first_data_row(&self, sample: &Sample) -> Option<usize> {
        let Some(header) = &self.header else { return Some(self.titles.min(sample.rows.len())) };
        let is_above = |row: &usize| *row <= self.titles || sample.names(row - 1).len() == 1 && header.len() > 1;
        (0..sample.rows.len()).take_while(is_above).find(|row| sample.names(*row) == *header).map(|row| row + 1)
    }

    /// Where a file's data starts, below its own title and header.
    pub fn data_start(&self, file: &InputFile) -> Result<u64> {
        let (text, offset) = head(file, self.skip, 32 << 10, self.separator)?;
        let sample = Sample::new(&text, offset, self.separator, TOP_ROWS + 1);
        match self.first_data_row(&sample) {
            Some(row) => Ok(row.checked_sub(1).map_or(offset, |above| sample.rows[above].1)),
            None if sample.rows.is_empty() => Ok(offset),
            None => {
                let (found, wanted) = (sample.names(0), self.header.clone().unwrap_or_default());
                let at = (0..).find(|at| found.get(*at) != wanted.get(*at)).unwrap_or(0);
                let [found, wanted] =
                    [found, wanted].map(|names| names.get(at).map_or("nothing".into(), |name| format!("`{name}`")));
                Err(Diagnostic::error(format!(
                    "{}, column {}: the header has {found} where the first file's has {wanted}",
                    file.place(offset),
                    at + 1
                ))
                .help("read files with different columns one by one; or pass header = false, if they have no header"))
            }
        }
    }

    pub fn row_type(&self) -> Type {
        Type::record(self.columns.iter().map(|column| (&column.name, column.ty.clone().optional())))
    }

    pub fn is_null(&self, cell: &str) -> bool {
        self.nulls.iter().any(|null| null == cell)
    }

    pub fn summary(&self) -> String {
        let name = SEPARATORS
            .iter()
            .find(|entry| entry.0 == self.separator)
            .map_or(format!("{:?}", char::from(self.separator)), |entry| entry.1.into());
        let facts = [
            Some(format!("{name}-separated")),
            Some(if self.header.is_some() { "with a header" } else { "no header" }.into()),
            (self.titles > 0).then(|| format!("{} of title passed over", counted(self.titles, "row"))),
            self.columns
                .iter()
                .any(|column| column.ty == Type::Double && column.point == b',')
                .then(|| "decimal commas".into()),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
