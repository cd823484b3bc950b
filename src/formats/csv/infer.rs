//! Works out from a sample how a CSV file was saved: separator, title, header, decimals and types.

use std::collections::HashSet;

use indexmap::IndexSet;

use super::cells::decode;
use super::dialect::{Dialect, Layout, Origin};
use super::headers::column_names;
use super::sample::{Cell, Sample};
use super::stray_quotes::{Suspicion, swallowed_rows};
use super::syntax::Syntax;
use super::typing::{self, Sampled};
use super::{Options, doubts, guess, numbers};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{InputFile, MAX_COLUMNS, SAMPLE_BYTES};

/// The rows of data in the start of one file.
struct Part {
    /// Among the input's.
    file: usize,
    sample: Sample,
    rows: std::ops::Range<usize>,
    /// The rows that do not repeat the header, as those of joined files do.
    data: Vec<usize>,
}

/// The text at the start of a file, after `skip` lines and up to a line's end, and its offset.
pub fn head(file: &InputFile, skip: usize, limit: usize, syntax: Syntax) -> Result<(String, u64)> {
    let mut limit = limit;
    loop {
        let (mut bytes, is_all) = file.head(limit)?;
        refuse_unmarked_utf16(file, &bytes)?;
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

fn refuse_unmarked_utf16(file: &InputFile, head: &[u8]) -> Result<()> {
    let encoding = match head {
        [_, 0, _, 0, ..] => "utf-16le",
        [0, _, 0, _, ..] => "utf-16be",
        _ => return Ok(()),
    };
    let error = format!("{}, line 1, column 1: this file is in UTF-16 with no byte-order mark", file.name());
    Err(Diagnostic::error(error).help(format!("pass encoding = \"{encoding}\"")))
}

impl Dialect {
    /// It also gives each file's place among the layouts.
    pub fn infer(files: &[InputFile], options: Options) -> Result<(Dialect, Vec<usize>)> {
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
        let separator = match given.or(named) {
            Some(separator) => separator,
            None => guess::separator(&first, &options)?,
        };
        let syntax = guess::syntax(&first, separator, &options)?;

        let (mut samples, mut budget) = (Vec::new(), SAMPLE_BYTES);
        for (at, file) in files.iter().enumerate() {
            let (text, offset) = head(file, skip, budget.max(4096), syntax)?;
            let sample = Sample::new(&text, offset, syntax, usize::MAX);
            samples.extend((!sample.rows.is_empty()).then_some((at, sample)));
            budget = budget.saturating_sub(text.len() + 1024);
            if budget == 0 && !samples.is_empty() {
                break;
            }
        }
        let (_, top) = samples
            .first()
            .ok_or_else(|| format!("{} has only empty cells, so its columns are unknown", files[0].name()))?;
        let titles = if options.skip.is_some() { 0 } else { top.titles() };
        let mut dialect = Dialect {
            syntax,
            columns: Vec::new(),
            nulls: options.nulls.clone(),
            ragged: options.ragged,
            quotes_mark_text: false,
            doubts: Vec::new(),
            is_padded: top.width(titles) > 1 && top.row(titles).skip(1).all(|cell| cell.is_after_space),
            skip,
            titles,
            header: options.header.unwrap_or_else(|| top.is_header(titles)).then(|| top.names(titles)),
            layouts: Vec::new(),
            suspicion: Suspicion::Never,
        };
        if options.quote.is_none() && dialect.header_swallows_rows() {
            return Err(swallowed_rows(&files[samples[0].0].place(top.start)));
        }
        let mut parts: Vec<Part> = samples.into_iter().map(|(file, sample)| dialect.part(file, sample)).collect();
        let (names, layouts) = dialect.match_headers(files, &mut parts, &options)?;
        dialect.infer_columns(files, &parts, names, &layouts, &options)?;
        Ok((dialect, layouts))
    }

    fn part(&self, file: usize, sample: Sample) -> Part {
        let rows = self.first_data_row(&sample).map_or(0..0, |first| first..sample.rows.len());
        let header = self.header.as_deref().filter(|names| names.len() > 1);
        let is_header = |row: usize, names: &[String]| {
            sample.cell(row, 0).is_some_and(|cell| cell.text == names[0]) && sample.names(row) == names
        };
        let data = rows.clone().filter(|row| !header.is_some_and(|names| is_header(*row, names))).collect();
        Part { file, sample, rows, data }
    }

    /// The names of all columns, and each file's layout. A file with a header of its own joins the sample.
    fn match_headers(
        &mut self,
        files: &[InputFile],
        parts: &mut Vec<Part>,
        options: &Options,
    ) -> Result<(IndexSet<String>, Vec<usize>)> {
        let (mut names, mut headers, mut layouts) = (IndexSet::new(), IndexSet::new(), vec![0; files.len()]);
        let has_row_names = self.has_row_names(files, parts, options)?;
        let unsampled = parts[parts.len() - 1].file + 1..if self.header.is_some() { files.len() } else { 0 };
        // A file that cannot be read is an error only for a job that reads it.
        let tops = unsampled.filter_map(|file| Some(self.part(file, self.top(&files[file]).ok()?)));
        let (sampled, mut found) = (std::mem::take(parts), Vec::new());
        let count = sampled.len();
        for (at, part) in sampled.into_iter().chain(tops).enumerate() {
            let header = match (&self.header, part.rows.start.checked_sub(1)) {
                (Some(_), Some(row)) => part.sample.names(row),
                (header, _) => header.clone().unwrap_or_default(),
            };
            let (layout, is_new) = headers.insert_full(header.clone());
            layouts[part.file] = layout;
            if is_new {
                let width = self.width(&part) + usize::from(has_row_names);
                refuse_too_wide(width)?;
                let own = column_names(&header, width, has_row_names);
                found.push(Layout::matching(header, &own, &mut names));
                refuse_too_wide(names.len())?;
            }
            parts.extend((is_new || at < count).then_some(part));
        }
        found.iter_mut().for_each(|layout| layout.cells.resize(names.len(), None));
        self.layouts = found;
        Ok((names, layouts))
    }

    /// A separator at the end of every line makes no column.
    fn width(&self, Part { sample, rows, .. }: &Part) -> usize {
        let Some(header) = rows.start.checked_sub(1).filter(|_| self.header.is_some()) else {
            return sample.width(self.titles);
        };
        let used = rows.clone().map(|row| sample.used_width(row)).max().unwrap_or(0);
        sample.width(header).min(used.max(sample.names(header).len())).max(1)
    }

    /// R gives the column of row names, which are all different, no cell in the header. It puts both in quotes.
    fn has_row_names(&self, files: &[InputFile], parts: &[Part], options: &Options) -> Result<bool> {
        let Part { file, sample, rows, .. } = &parts[0];
        let (named, mut seen) = (self.width(&parts[0]), HashSet::new());
        let first_cells = || rows.clone().filter_map(|row| sample.cell(row, 0));
        let lacks_a_name = self.header.is_some()
            && !self.ragged
            && rows.len() > 1
            && rows.clone().all(|row| sample.width(row) == named + 1)
            && rows.clone().any(|row| sample.used_width(row) > named)
            && first_cells().all(|cell| seen.insert(cell.text));
        let is_from_r = || sample.row(self.titles).chain(first_cells()).all(|cell| cell.is_quoted);
        if lacks_a_name && !is_from_r() && options.types.iter().all(|(name, _)| name != "_1") {
            return Err(doubts::one_name_too_few(files[*file].name()));
        }
        Ok(lacks_a_name)
    }

    fn infer_columns(
        &mut self,
        files: &[InputFile],
        parts: &[Part],
        names: IndexSet<String>,
        layouts: &[usize],
        options: &Options,
    ) -> Result<()> {
        let places: Vec<_> = parts.iter().map(|part| &self.layouts[layouts[part.file]].cells).collect();
        let cells = |column: usize| {
            parts.iter().zip(&places).flat_map(move |(part, places)| {
                part.data.iter().filter_map(move |row| part.sample.cell(*row, places[column]?))
            })
        };
        let all_cells = || (0..names.len()).flat_map(cells);
        let (header, separator) = (|| parts[0].sample.row(self.titles), char::from(self.syntax.separator));
        // Swallowed rows would give a cell both a separator and a line end.
        let needs_quotes =
            |cell: Cell| cell.is_quoted && cell.text.contains(separator) != cell.text.contains(['\n', '\r']);
        let quotes_names = header().any(|cell| cell.is_quoted && !cell.text.contains(['\n', '\r']));
        self.suspicion = match options.quote {
            Some(_) => Suspicion::Never,
            None if quotes_names || all_cells().any(needs_quotes) => Suspicion::IfTyped,
            None => Suspicion::IfRare,
        };
        self.quotes_mark_text = header().any(|cell| !cell.is_quoted && !cell.text.is_empty())
            && (names.len() == 1 || all_cells().any(|cell| !cell.is_quoted));

        // Spreadsheets put `1,250` in quotes, whatever the separator.
        let is_marked = |cell: Cell| {
            let is_grouped = cell.text.contains(',') && numbers::double(cell.text, b'.').is_some();
            cell.is_quoted && !cell.text.contains(separator) && !is_grouped
        };
        let sampled = |(at, name): (usize, &String)| {
            let values = || cells(at).filter(|cell| self.has_value(cell));
            Sampled {
                name: name.clone(),
                cells: values().map(|cell| cell.text).collect(),
                is_marked: self.quotes_mark_text
                    && values().any(is_marked)
                    && values().all(|cell| typing::is_text(cell.text) || is_marked(cell)),
            }
        };
        let mut sampled: Vec<Sampled> = names.iter().enumerate().map(sampled).collect();
        let is_declared = |column: &Sampled| options.types.iter().any(|(name, _)| *name == column.name);
        let unseen = (0..names.len()).filter(|at| sampled[*at].cells.is_empty() && !is_declared(&sampled[*at]));
        let far = self.look_further(files, layouts, unseen.collect());
        for (column, cells) in &far.columns {
            sampled[*column].cells = cells.iter().map(String::as_str).collect();
        }
        let (columns, doubt) = typing::columns(&sampled, self.syntax.separator, options)?;
        (self.columns, self.doubts) = (columns, doubt.into_iter().collect());
        for (column, _) in far.columns.iter().filter(|(_, cells)| cells.is_empty() && !far.is_all) {
            self.columns[*column].origin = Origin::Assumed;
        }
        Ok(())
    }
}

fn refuse_too_wide(width: usize) -> Result<()> {
    if width <= MAX_COLUMNS {
        return Ok(());
    }
    let error = format!("the input has {width} columns, and at most {MAX_COLUMNS} can be read");
    Err(Diagnostic::error(error).help("read its lines with textFile"))
}
