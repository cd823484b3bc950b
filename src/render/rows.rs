//! The user's rows, in each format but JSON.

use super::tables::{Grid, markdown_row};
use super::{Format, Layout, Printer, Style};
use crate::data::text::{counted, to_cell, to_source, to_string};
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::formats::{columns_of, csv_header, csv_line};
use crate::output::ResultRows;
use crate::typeset;

/// Redirected rows are boxed so many at a time, so that they need not all be in memory.
const ROWS_IN_A_BOX: usize = 10_000;

/// A value as rows, unless it reads best as one piece of text.
pub fn of_value(value: &Value, ty: &Type, style: Style) -> Option<ResultRows> {
    let (items, ty) = match (value, ty.required()) {
        _ if matches!(ty, Type::Option(_)) && style.format == Format::Table => return None,
        (_, whole) if whole.hides_fields() && style.format != Format::Csv => return None,
        (Value::List(_), Type::List(item)) => (value.clone(), (**item).clone()),
        (Value::Map(set), Type::Set(item)) => (Value::list(set.keys()), (**item).clone()),
        (Value::Map(map), Type::Map(key, item)) => (
            Value::list(map.iter().map(|(key, item)| Value::pair(key, item))),
            Type::record([("key", (**key).clone()), ("value", (**item).clone())]),
        ),
        (Value::Tuple(_), row @ Type::Record(..)) => (Value::list([value]), row.clone()),
        (Value::Tuple(_), row @ Type::Tuple(_)) if style.format != Format::Table => (Value::list([value]), row.clone()),
        _ if style.format == Format::Csv => (Value::list([value]), ty.clone()),
        _ => return None,
    };
    let total = items.items().len();
    let limit = style.row_limit().filter(|limit| total > *limit);
    let (in_head, in_tail) = limit.map_or((total, 0), |limit| (limit - limit / 2, limit / 2));
    let tail = items.items()[total - in_tail..].to_vec();
    let head = Box::new((0..in_head).map(move |at| Ok(items.items()[at].clone())));
    Some(ResultRows { ty, total, head, tail })
}

/// A column: tuples and records spread into one for each field, however deep.
pub struct Leaf {
    title: String,
    path: Vec<usize>,
    ty: Type,
}

pub fn leaves(row: &Type) -> Vec<Leaf> {
    let (mut found, mut stack) = (Vec::new(), vec![Leaf { title: String::new(), path: Vec::new(), ty: row.clone() }]);
    while let Some(leaf) = stack.pop() {
        let ty = leaf.ty.required();
        let fields = if ty.hides_fields() { &[] } else { ty.fields() };
        for (at, (name, field)) in ty.field_names().into_iter().zip(fields).enumerate().rev() {
            let title = if leaf.path.is_empty() { name } else { format!("{}.{name}", leaf.title) };
            stack.push(Leaf { title, path: [&leaf.path[..], &[at]].concat(), ty: field.clone() });
        }
        if fields.is_empty() {
            found.push(if leaf.path.is_empty() { Leaf { title: "value".into(), ..leaf } } else { leaf });
        }
    }
    found
}

impl Leaf {
    fn value<'a>(&self, row: &'a Value) -> &'a Value {
        self.path.iter().fold(row, |value, at| value.field(*at))
    }

    /// For people. Past `limit` characters, a list need not be written out.
    fn shown(&self, row: &Value, limit: usize) -> String {
        let text = match self.value(row) {
            Value::Str(text) if !matches!(self.ty, Type::Option(_)) => crate::data::text::shorten(text, limit),
            number @ Value::Double(_) if !matches!(self.ty, Type::Option(_)) => to_cell(number, &self.ty),
            value => to_source(value, &self.ty, limit),
        };
        typeset::visible(&text).into()
    }
}

pub fn empty_grid(leaves: &[Leaf]) -> Grid {
    Grid {
        titles: leaves.iter().map(|leaf| typeset::visible(&leaf.title).into()).collect(),
        is_number: leaves.iter().map(|leaf| leaf.ty.is_number()).collect(),
        rows: Vec::new(),
    }
}

pub fn cells(leaves: &[Leaf], row: &Value, limit: usize) -> Vec<String> {
    leaves.iter().map(|leaf| leaf.shown(row, limit)).collect()
}

pub fn caption(total: usize, shown: usize) -> String {
    let all = counted(total, "row");
    if shown < total { format!("{all}, {shown} shown (:set rows N)") } else { all }
}

fn title_of_row(at: usize, total: usize) -> String {
    if total == 1 { "value".into() } else { format!("row {}", at + 1) }
}

impl Printer<'_> {
    pub(super) fn rows(&mut self, mut rows: ResultRows) -> Result<()> {
        let leaves = leaves(&rows.ty);
        match self.style.format {
            Format::Csv => self.csv_rows(rows),
            Format::Plain => rows.head.try_for_each(|row| self.plain_row(&leaves, &row?)),
            Format::Markdown => {
                self.line(&empty_grid(&leaves).markdown_head())?;
                rows.head.try_for_each(|row| self.line(&markdown_row(&cells(&leaves, &row?, usize::MAX))))?;
                self.line("")
            }
            _ if rows.total == 0 => self.line("no rows"),
            _ if self.style.layout == Layout::Fields && leaves.len() > 1 => self.boxed_fields(&leaves, rows),
            _ => self.boxed_rows(&leaves, rows),
        }
    }

    fn plain_row(&mut self, leaves: &[Leaf], row: &Value) -> Result<()> {
        let breaks_the_row = |c: char| c == '\n' || c == '\r' || c == '\t' && leaves.len() > 1;
        let cell = |leaf: &Leaf| typeset::escaped(&to_string(leaf.value(row), &leaf.ty), breaks_the_row).into_owned();
        self.text(&leaves.iter().map(cell).collect::<Vec<_>>().join("\t"))
    }

    fn csv_rows(&mut self, mut rows: ResultRows) -> Result<()> {
        let (columns, is_one_column) = (columns_of(&rows.ty), rows.ty.fields().is_empty());
        let header = csv_header(&columns, ',', &mut self.formulas);
        self.text(&header)?;
        rows.head.try_for_each(|row| {
            let (row, mut line) = (row?, String::new());
            let cells = if is_one_column { std::slice::from_ref(&row) } else { row.items() };
            csv_line(cells, columns.fields(), ',', &mut self.formulas, &mut line);
            self.text(&line)
        })
    }

    fn boxed_rows(&mut self, leaves: &[Leaf], rows: ResultRows) -> Result<()> {
        let (mut grid, limit) = (empty_grid(leaves), self.longest_cell());
        for row in rows.head {
            if grid.rows.len() == ROWS_IN_A_BOX && self.style.terminal.is_none() {
                self.line(&std::mem::replace(&mut grid, empty_grid(leaves)).boxed())?;
            }
            grid.rows.push(cells(leaves, &row?, limit));
        }
        let Some(width) = self.style.terminal else { return self.line(&grid.boxed()) };
        let shown = grid.rows.len() + rows.tail.len();
        grid.rows.extend((shown < rows.total).then(|| vec!["⋮".to_string(); leaves.len()]));
        grid.rows.extend(rows.tail.iter().map(|row| cells(leaves, row, limit)));
        let mut caption = caption(rows.total, shown);
        if self.style.layout == Layout::Auto && leaves.len() > 1 && shown == rows.total && grid.width() > width {
            let titled = grid.rows.iter().enumerate().map(|(at, row)| (title_of_row(at, shown), row.clone()));
            let turned = grid.turned(&titled.collect::<Vec<_>>());
            if shown == 1 || turned.width() <= width {
                return self.wrapped(turned).and_then(|()| self.caption(&caption));
            }
        }
        let left_out = grid.cut_to(width);
        if left_out > 0 {
            caption += &format!(" · {} columns, {} shown (:set layout fields)", leaves.len(), leaves.len() - left_out);
        }
        self.line(&grid.boxed()).and_then(|()| self.caption(&caption))
    }

    /// A field to a line, with as many records side by side as fit.
    fn boxed_fields(&mut self, leaves: &[Leaf], rows: ResultRows) -> Result<()> {
        let (grid, limit, total) = (empty_grid(leaves), self.longest_cell(), rows.total);
        let tail = (total - rows.tail.len()..).zip(rows.tail.into_iter().map(Ok));
        let (mut waiting, mut shown) = (Vec::new(), 0);
        for (at, row) in rows.head.enumerate().chain(tail) {
            waiting.push((title_of_row(at, total), cells(leaves, &row?, limit)));
            shown += 1;
            if waiting.len() > 1 && grid.turned(&waiting).width() > self.style.width() {
                let next = waiting.split_off(waiting.len() - 1);
                self.wrapped(grid.turned(&std::mem::replace(&mut waiting, next)))?;
            }
        }
        self.wrapped(grid.turned(&waiting))?;
        if self.style.terminal.is_some() { self.caption(&caption(total, shown)) } else { Ok(()) }
    }

    fn longest_cell(&self) -> usize {
        self.style.terminal.map_or(usize::MAX, |width| 4 * width)
    }

    fn wrapped(&mut self, mut grid: Grid) -> Result<()> {
        if let Some(width) = self.style.terminal.filter(|width| grid.width() > *width) {
            grid.wrap_to(width);
        }
        self.line(&grid.boxed())
    }

    fn caption(&mut self, text: &str) -> Result<()> {
        self.line(&typeset::painted(&typeset::wrap(text, self.style.width()), "2", self.style.has_color))
    }
}
