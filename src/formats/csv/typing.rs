//! The type of each column of a CSV file and its decimal mark, from a sample of its cells.

use super::dialect::{CsvColumn, Origin};
use super::numbers::{self, Notation, other_point};
use super::strays::{numbers_among, why_text, without_strays};
use super::{Options, doubts};
use crate::data::{Type, time};
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::formats::fractions::FixedPlaces;
use crate::formats::scalar;

/// What the sample has of one column.
pub struct Sampled<'a> {
    pub name: String,
    /// Trimmed, and without those that have no value.
    pub cells: Vec<&'a str>,
    /// Its cells are plainly text, or in quotes that only mark them as that.
    pub is_marked: bool,
}

/// The narrowest type that reads all of `cells`, which are trimmed and not empty.
pub fn type_of(cells: &[&str], point: u8) -> Type {
    let reads = |ty: &Type, cell: &str| match ty {
        Type::Int => numbers::int(cell, point).is_some(),
        Type::Double => numbers::double(cell, point).is_some(),
        _ if scalar::is_nan(cell) => true,
        Type::Bool => scalar::boolean(cell).is_some(),
        Type::Date => time::parse_iso_date(cell).is_some(),
        _ => scalar::timestamp(cell).is_some(),
    };
    let types = [Type::Int, Type::Double, Type::Bool, Type::Date, Type::Timestamp];
    match types.into_iter().find(|ty| !cells.is_empty() && cells.iter().all(|cell| reads(ty, cell))) {
        Some(ty) if !ty.is_number() || !numbers::are_codes(cells, point) => ty,
        _ => Type::Str,
    }
}

/// Whether a cell alone would be read as text.
pub fn is_text(cell: &str) -> bool {
    !numbers::is_number(cell) && scalar::boolean(cell).is_none() && scalar::time_type(cell) == Type::Str
}

/// Whether a trimmed cell says anything about its column's type.
pub fn has_value(cell: &str) -> bool {
    !cell.is_empty() && !scalar::is_missing(cell) && !is_placeholder(cell)
}

/// Whether it stands in for a value. It may mean none or zero, so among numbers it is an error.
fn is_placeholder(cell: &str) -> bool {
    const SIGNS: [&str; 9] = ["-", "--", "---", "–", "—", "?", ".", "..", "..."];
    const WORDS: [&str; 4] = ["missing", "unknown", "n.a.", "nil"];
    const SPREADSHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"];
    SIGNS.iter().chain(&WORDS).chain(&SPREADSHEET_ERRORS).any(|known| known.eq_ignore_ascii_case(cell))
}

/// What a column's cells say about its decimal mark.
#[derive(Clone, Copy, PartialEq)]
enum Shown {
    Nothing,
    Point(u8),
    /// Its only mark has three digits after it each time, as in `1.200`.
    Unclear(u8),
}

impl Shown {
    fn by(cells: &[&str]) -> Shown {
        let has = |mark: &u8| cells.iter().any(|cell| cell.as_bytes().contains(mark));
        let Some(mark) = b".,".iter().copied().find(has) else { return Shown::Nothing };
        match b".,".map(|point| type_of(cells, point).is_number()) {
            [true, true] => Shown::Unclear(mark),
            [true, false] => Shown::Point(b'.'),
            [false, true] => Shown::Point(b','),
            [false, false] => Shown::Nothing,
        }
    }
}

/// What the file as a whole says about decimal marks.
struct Evidence {
    given: Option<u8>,
    separator: u8,
    is_one_column: bool,
    shows_dot: bool,
    shows_comma: bool,
}

impl Evidence {
    /// The decimal mark of `cells`, in which `mark` could part thousands or decimals.
    fn settle(&self, mark: u8, cells: &[&str]) -> Option<u8> {
        if self.given.is_some() {
            return self.given;
        }
        // The separator of one column is only a guess, unless a comma had to be put in quotes.
        let has_commas = self.separator == b',' && (!self.is_one_column || mark == b',');
        let has_semicolons = self.separator == b';' && !self.is_one_column;
        // What writes 1.200 for 1.2 would write 950 as 950.000.
        let looks_grouped = cells.iter().any(|cell| cell.contains(char::from(mark)) && cell.ends_with('0'))
            && cells.iter().any(|cell| cell.parse().is_ok_and(|whole: i64| whole != 0));
        match (self.shows_dot, self.shows_comma) {
            (true, false) => Some(b'.'),
            (_, false) | (true, _) if has_commas => Some(b'.'),
            // Between commas, `"1,2"` may as well be a list.
            (false, true) if has_commas && mark == b'.' => None,
            (false, true) => Some(b','),
            (false, false) if has_semicolons == (mark == b',') && !looks_grouped => Some(mark),
            _ => None,
        }
    }

    /// For a column that shows no mark of its own.
    fn usual(&self) -> Notation {
        let is_comma = !self.shows_dot && (self.shows_comma || self.separator == b';');
        let point = self.given.unwrap_or(if is_comma { b',' } else { b'.' });
        Notation { point, is_sure: self.settle(other_point(point), &[]) == Some(point) }
    }
}

/// The columns, and a warning about the first one that is text for the sake of a few cells.
pub fn columns(sampled: &[Sampled], separator: u8, options: &Options) -> Result<(Vec<CsvColumn>, Option<Diagnostic>)> {
    let declared = declared_types(sampled, options)?;
    let telling: Vec<Vec<&str>> = sampled.iter().zip(&declared).map(telling_cells).collect();
    let shown: Vec<Shown> = telling.iter().map(|cells| Shown::by(cells)).collect();
    let evidence = Evidence {
        given: options.decimal()?,
        separator,
        is_one_column: sampled.len() == 1,
        shows_dot: shown.contains(&Shown::Point(b'.')),
        shows_comma: shown.contains(&Shown::Point(b',')),
    };
    let (mut columns, mut doubt) = (Vec::new(), None);
    for (at, Sampled { name, .. }) in sampled.iter().enumerate() {
        let (cells, declared) = (&telling[at], &declared[at]);
        let notation = match shown[at] {
            Shown::Point(point) if evidence.given.is_none() || declared.is_some() => Notation { point, is_sure: true },
            Shown::Unclear(mark) => {
                let as_whole = declared.as_ref().is_some_and(Type::is_whole).then_some(other_point(mark));
                let point = evidence.settle(mark, cells).or(as_whole);
                Notation { point: point.ok_or_else(|| doubts::unclear_column(name, cells, mark))?, is_sure: true }
            }
            _ => evidence.usual(),
        };
        let mut ty = declared.clone().unwrap_or_else(|| type_of(cells, notation.point));
        let mut places = None;
        if ty.time_kind().is_some() {
            ty = scalar::named_time(&ty, &scalar::type_of_times(sampled[at].cells.iter().copied()));
        } else if ty == Type::Double && declared.is_none() {
            places = FixedPlaces::of_all(cells.iter().filter_map(|cell| numbers::standard(cell, notation.point)));
            ty = places.map_or(ty, FixedPlaces::ty);
        }
        if ty == Type::Str && doubt.is_none() {
            doubt = why_text(name, cells);
        }
        // Only a declared number may start with a `+`.
        let is_signed = ty.is_number() && without_plus_signs(&sampled[at].cells).is_some();
        let origin = if declared.is_some() || is_signed { Origin::Declared } else { Origin::Sampled };
        columns.push(CsvColumn { name: name.clone(), ty, notation, origin, places });
    }
    Ok((columns, doubt))
}

/// The cells that say what type a column has, or how its numbers are written.
fn telling_cells<'a>((column, declared): (&Sampled<'a>, &Option<Type>)) -> Vec<&'a str> {
    match declared {
        Some(ty) if ty.is_number() => numbers_among(&column.cells),
        Some(_) => Vec::new(),
        None if column.is_marked => Vec::new(),
        None if let Some(signed) = without_plus_signs(&column.cells) => signed,
        None => without_strays(&column.cells).unwrap_or_else(|| column.cells.clone()),
    }
}

/// The cells of a column of changes, such as `+3` and `-2`, or `+1.5`. By itself, `+44` is a code.
fn without_plus_signs<'a>(cells: &[&'a str]) -> Option<Vec<&'a str>> {
    const LONGEST_CHANGE: usize = 8;
    if !cells.iter().any(|cell| cell.starts_with('+')) {
        return None;
    }
    let plain: Vec<&str> = cells.iter().map(|cell| cell.strip_prefix('+').unwrap_or(cell)).collect();
    let is_a_change = |cell: &&str| {
        numbers::is_number(cell.trim_start_matches('+'))
            && (cell.starts_with('-') || cell.len() <= LONGEST_CHANGE && cell.contains(['.', ',']))
    };
    without_strays(&plain).filter(|_| cells.iter().any(is_a_change))
}

fn declared_types(sampled: &[Sampled], options: &Options) -> Result<Vec<Option<Type>>> {
    let mut types = vec![None; sampled.len()];
    for (name, ty) in &options.types {
        let Some(at) = sampled.iter().position(|column| column.name == *name) else {
            let help = nearest(name, sampled.iter().map(|column| &column.name))
                .unwrap_or(format!("the first column is `{}`", sampled[0].name));
            return Err(Diagnostic::error(format!("types names a column `{name}`, and there is none")).help(help));
        };
        types[at] = Some(scalar::named_type(ty)?);
    }
    Ok(types)
}
