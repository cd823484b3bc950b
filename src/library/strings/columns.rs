//! Columnar forms of the string functions that would otherwise allocate for every row.

use std::sync::Arc;

use crate::data::simd::find_all;
use crate::data::{Column, MAX_BATCH_BYTES, Strings, View, digits};
use crate::jvm::regexes::Pattern;
use crate::library::lift::Lifted;

pub fn concatenate(args: &[Column], len: usize) -> Option<Column> {
    let parts: Vec<&Strings> = args.iter().map(|arg| <&str>::reader(arg, len)).collect::<Option<_>>()?;
    let total: usize = parts.iter().flat_map(|part| part.views()).map(|view| view.len()).sum();
    let mut text = String::with_capacity((total <= MAX_BATCH_BYTES).then_some(total)?);
    let mut ends = vec![0];
    for row in 0..len {
        parts.iter().for_each(|part| text.push_str(part.get(row)));
        ends.push(text.len());
    }
    Some(cut_at(&ends, text))
}

fn cut_at(ends: &[usize], text: String) -> Column {
    Column::Str(Strings::new(ends.windows(2).map(|two| View::cut(&text, two[0], two[1])).collect(), Arc::new(text)))
}

pub fn recase(args: &[Column], ascii: fn(&mut str), unicode: fn(&str) -> String) -> Option<Column> {
    if args[0].is_too_wide() {
        return None;
    }
    let (mut text, mut ends) = (String::new(), vec![0]);
    for row in <&str>::reader(&args[0], 0)?.iter() {
        if row.is_ascii() {
            let start = text.len();
            text.push_str(row);
            ascii(&mut text[start..]);
        } else {
            text.push_str(&unicode(row));
        }
        ends.push(text.len());
    }
    Some(cut_at(&ends, text))
}

pub fn split(args: &[Column], len: usize) -> Option<Column> {
    let (strings, regex, limits) =
        (<&str>::reader(&args[0], len)?, <&Pattern>::reader(&args[1], len)?, args[2].as_ints());
    let separators = regex.single_byte().and_then(|byte| Separators::find(strings, byte));
    let mut views = Vec::with_capacity(separators.as_ref().map_or(0, |found| found.positions.len()) + len);
    let (mut extents, mut pieces, mut groups) = (Vec::with_capacity(len), Vec::new(), regex.new_groups());
    let (mut separators, single_byte) = (separators, regex.single_byte());
    for (row, limit) in limits.iter().enumerate() {
        let first = views.len();
        match (&mut separators, strings.offset_of(row), single_byte) {
            (Some(separators), Some(start), _) if *limit <= 0 => {
                separators.cut(strings.text(), start, start + strings.views()[row].len(), &mut views);
            }
            (_, None, Some(byte)) if *limit <= 0 => strings.views()[row].split_inline(byte, &mut views),
            (_, _, Some(byte)) if *limit <= 0 => cut_short(strings.get(row), byte, strings, &mut views),
            _ => {
                regex.split(strings.get(row), *limit, &mut groups, &mut pieces).ok()?;
                views.extend(pieces.drain(..).map(|piece| strings.view_of(piece)));
            }
        }
        while *limit == 0 && views[first..].last().is_some_and(|view| view.len() == 0) && strings.views()[row].len() > 0
        {
            views.pop();
        }
        extents.push([first as u32, u32::try_from(views.len()).ok()?]);
    }
    Some(Column::lists(extents, Column::Str(strings.with_views(views))))
}

fn cut_short(text: &str, separator: u8, strings: &Strings, views: &mut Vec<View>) {
    let mut start = 0;
    for (at, _) in text.bytes().enumerate().filter(|(_, byte)| *byte == separator) {
        views.push(strings.view_of(&text[start..at]));
        start = at + 1;
    }
    views.push(strings.view_of(&text[start..]));
}

/// Every separator in a column's shared text, found in one pass and not by a search for each piece.
struct Separators {
    positions: Vec<u32>,
    next: usize,
}

impl Separators {
    /// Nothing if the rows use too little of the text for one pass over it to pay.
    fn find(strings: &Strings, byte: u8) -> Option<Separators> {
        let (text, used) = (strings.text(), strings.views().iter().map(|view| view.len()).sum::<usize>());
        (text.len() <= 8 * used && u32::try_from(text.len()).is_ok())
            .then(|| Separators { positions: find_all(text.as_bytes(), [byte]), next: 0 })
    }

    #[inline(always)]
    fn cut(&mut self, text: &str, mut start: usize, end: usize, views: &mut Vec<View>) {
        /// So many may belong to short rows, which are cut without them.
        const NEAR: usize = 16;
        let is_before = |position: &u32| (*position as usize) < start;
        // Rows usually lie in order, and then the search goes on where the last one stopped.
        if self.positions.get(self.next + NEAR).is_some_and(is_before)
            || self.positions[..self.next].last().is_some_and(|last| !is_before(last))
        {
            self.next = self.positions.partition_point(is_before);
        }
        while self.positions.get(self.next).is_some_and(is_before) {
            self.next += 1;
        }
        for position in
            self.positions[self.next..].iter().map(|position| *position as usize).take_while(|position| *position < end)
        {
            views.push(View::cut(text, start, position));
            start = position + 1;
            self.next += 1;
        }
        views.push(View::cut(text, start, end));
    }
}

pub fn captures(args: &[Column], len: usize) -> Option<Column> {
    let (strings, regex) = (<&str>::reader(&args[0], len)?, <&Pattern>::reader(&args[1], len)?);
    let (mut views, mut groups) = (Vec::with_capacity(len * regex.group_count()), regex.new_groups());
    let (mut extents, mut present) = (Vec::with_capacity(len), Vec::with_capacity(len));
    for text in strings.iter() {
        let (first, found) = (views.len(), regex.search(text, &mut groups).ok()?);
        if found {
            views.extend(super::regexes::captured(text, regex, &groups).map(|piece| strings.view_of(piece)));
        }
        present.push(found);
        extents.push([first as u32, views.len() as u32]);
    }
    Some(Column::optional(Arc::new(present), Column::lists(extents, Column::Str(strings.with_views(views)))))
}

pub fn to_int(args: &[Column], len: usize) -> Option<Column> {
    let numbers = parse_all(
        <&str>::reader(&args[0], len)?,
        // A function's name would be called through a shim that is not inlined.
        #[allow(clippy::redundant_closure)]
        #[inline(always)]
        |wide, len| digits::signed_int(wide, len),
        |text| text.parse().ok(),
    )?;
    Some(Column::Int(Arc::new(numbers)))
}

pub fn to_double(args: &[Column], len: usize) -> Option<Column> {
    let quick = |wide, len| digits::signed_double(wide, len, b'.');
    Some(Column::Double(Arc::new(parse_all(<&str>::reader(&args[0], len)?, quick, super::parsing::parse_fraction)?)))
}

/// `quick` reads a short string straight from its view.
#[inline(always)]
fn parse_all<T: Default + Clone>(
    strings: &Strings,
    quick: impl Fn(u128, usize) -> Option<T>,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<Vec<T>> {
    let mut numbers = vec![T::default(); strings.len()];
    for (row, (view, number)) in strings.views().iter().zip(&mut numbers).enumerate() {
        *number = match view.inline_text().and_then(|wide| quick(wide, view.len())) {
            Some(read) => read,
            None => parse(strings.get(row))?,
        };
    }
    Some(numbers)
}
