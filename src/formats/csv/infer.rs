//! Works out from a sample how a CSV file was saved: separator, title, header, decimals and types.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::cells::decode;
use super::dialect::{CsvColumn, Dialect};
use super::sample::{Cell, Sample, TOP_ROWS, type_of};
use super::syntax::Syntax;
use super::{Options, doubts, guess};
use crate::data::Type;
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::formats::{InputFile, MAX_COLUMNS, SAMPLE_BYTES, scalar};

/// The text at the start of a file, after `skip` lines and up to a line's end, and its offset.
fn head(file: &InputFile, skip: usize, limit: usize, syntax: Syntax) -> Result<(String, u64)> {
    let mut limit = limit;
    loop {
        let (mut bytes, is_all) = file.head(limit)?;
        refuse_other_formats(file, &bytes)?;
        let mut start = 0;
        for _ in 0..skip.min(bytes.len()) {
            start += memchr::memchr2(b'\n', b'\r', &bytes[start..])
                .map_or(bytes.len() - start, |end| syntax.end_after(&bytes[start + end..], 0) + end);
        }
        if let Some(len) = if is_all || limit > 64 * SAMPLE_BYTES {
            Some(bytes.len() - start)
        } else {
            syntax.last_end(&bytes[start..])
        } {
            bytes.truncate(start + len);
            let offset = file.text_start() + start as u64;
            return Ok((decode(bytes.split_off(start), syntax.separator, file, offset)?, offset));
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

impl Dialect {
    pub fn infer(files: &[InputFile], options: Options) -> Result<Dialect> {
        let given = options.separator()?;
        let mut skip = options.skip.unwrap_or(0);
        // Until it is known how quotes are written, only line ends can be trusted.
        let lines = Syntax { quote: None, ..Syntax::plain(given.unwrap_or(b',')) };
        let mut heads = files.iter().map(|file| head(file, skip, SAMPLE_BYTES, lines));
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
        let mut doubts = Vec::new();
        let separator = match given.or(named) {
            Some(separator) => separator,
            None => guess::separator(&first, &options, &mut doubts)?,
        };
        let syntax = guess::syntax(&first, separator, &options)?;

        let (mut samples, mut budget) = (Vec::new(), SAMPLE_BYTES);
        for file in files {
            let (text, offset) = head(file, skip, budget.max(4096), syntax)?;
            samples
                .extend(Some(Sample::new(&text, offset, syntax, usize::MAX)).filter(|sample| !sample.rows.is_empty()));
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
        let is_padded = top.width(titles) > 1 && top.row(titles).skip(1).all(|cell| cell.is_after_space);
        let Options { nulls, ragged, .. } = &options;
        let mut dialect = Dialect {
            syntax,
            columns: Vec::new(),
            nulls: nulls.clone(),
            ragged: *ragged,
            quotes_mark_text: false,
            doubts,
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
        let has_row_names = self.lacks_first_name(&data, width);
        if has_row_names {
            width += 1;
            self.doubts.push(doubts::row_names());
        }
        if self.syntax.separator == b'\t' && options.quote.is_none() {
            let holds_rows =
                |cell: &Cell| cell.text.contains('\n') && cell.text.matches('\t').count() + 1 >= width.max(2);
            self.doubts
                .extend((0..width).flat_map(cells).find(holds_rows).map(|cell| doubts::swallowed_rows(cell.text)));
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
                self.syntax.separator == b';'
                    || cell.contains('.')
                    || cell.split_once(',').is_some_and(|(_, decimals)| decimals.len() != 3)
            };
            cells.iter().filter(|cell| cell.contains(',')).any(is_clear) && type_of(cells, b',') == Type::Double
        };
        let usual = given.unwrap_or(if texts.iter().any(shows_comma) { b',' } else { b'.' });
        let names = self.column_names(width, has_row_names);
        let (mut columns, mut doubt) = (Vec::new(), None);
        for (at, (texts, name)) in texts.iter().zip(names.clone()).enumerate() {
            let has_dots_only = given.is_none()
                && usual == b','
                && texts.iter().any(|cell| cell.contains('.'))
                && !texts.iter().any(|cell| cell.contains(','));
            let is_ambiguous = has_dots_only && type_of(texts, b',') == Type::Double;
            let is_marked = self.quotes_mark_text
                && cells(at)
                    .filter(is_given)
                    .all(|cell| cell.is_quoted && !cell.text.contains(char::from(self.syntax.separator)));
            let point = if has_dots_only { b'.' } else { usual };
            let ty = if is_ambiguous || is_marked { Type::Str } else { type_of(texts, point) };
            if ty == Type::Str && !is_marked && options.types.iter().all(|declared| declared.0 != name) {
                let why = || {
                    if is_ambiguous {
                        Some(doubts::ambiguous_dots(&name))
                    } else {
                        doubts::text_column(&name, texts, point)
                    }
                };
                doubt = doubt.or_else(why);
            }
            columns.push(CsvColumn { name, ty, point, is_declared: false });
        }
        for (name, ty) in &options.types {
            let Some(column) = columns.iter_mut().find(|column| column.name == *name) else {
                let help = nearest(name, &names).unwrap_or(format!("the first column is `{}`", columns[0].name));
                return Err(Diagnostic::error(format!("types names a column `{name}`, and there is none")).help(help));
            };
            (column.ty, column.is_declared) = (scalar::named_type(ty)?, true);
        }
        self.columns = columns;
        self.doubts.extend(doubt);
        Ok(())
    }

    /// R gives the column of row names, which are all different, no cell in the header.
    fn lacks_first_name(&self, data: &[(&Sample, usize)], named: usize) -> bool {
        let mut seen = HashSet::new();
        let mut first_cells = data.iter().filter_map(|(sample, row)| sample.cell(*row, 0));
        self.header.is_some()
            && !self.ragged
            && data.len() > 1
            && data.iter().all(|(sample, row)| sample.width(*row) == named + 1)
            && data.iter().any(|(sample, row)| sample.names(*row).len() > named)
            && first_cells.all(|cell| seen.insert(cell.text))
    }

    /// A missing name is `_1`, `_2`…, and a repeated one `name_2`.
    fn column_names(&self, width: usize, has_row_names: bool) -> Vec<String> {
        let header = self.header.as_deref().unwrap_or_default();
        let written: HashSet<&String> = header.iter().collect();
        let mut names = IndexSet::new();
        for at in 0..width {
            let given = at.checked_sub(usize::from(has_row_names)).and_then(|at| header.get(at));
            let name = given.filter(|name| !name.is_empty()).cloned().unwrap_or(format!("_{}", at + 1));
            let mut numbered = (2..).map(|n| format!("{name}_{n}")).filter(|other| !written.contains(other));
            let mut candidate = name.clone();
            while !names.insert(candidate) {
                candidate = numbered.next().expect("the numbers never end");
            }
        }
        names.into_iter().collect()
    }

    /// Nothing if the sample lacks the header.
    fn first_data_row(&self, sample: &Sample) -> Option<usize> {
        let Some(header) = &self.header else { return Some(self.titles.min(sample.rows.len())) };
        let is_above = |row: &usize| *row <= self.titles || sample.is_lone(row - 1) && header.len() > 1;
        (0..sample.rows.len()).take_while(is_above).find(|row| sample.names(*row) == *header).map(|row| row + 1)
    }

    /// Where a file's data starts, below its own title and header.
    pub fn data_start(&self, file: &InputFile) -> Result<u64> {
        let (text, offset) = head(file, self.skip, 32 << 10, self.syntax)?;
        let sample = Sample::new(&text, offset, self.syntax, TOP_ROWS + 1);
        match self.first_data_row(&sample) {
            Some(row) => Ok(row.checked_sub(1).map_or(offset, |above| sample.rows[above].end)),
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
}
