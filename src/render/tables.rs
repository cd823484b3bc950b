//! Cells of text as a table, with comfy-table.

use comfy_table::{CellAlignment, ContentArrangement, ContentLineStyle, LineStyle, Table, TableStyle};

use crate::typeset::{self, UnicodeWidthStr};

/// A column is cut no narrower than this. If that is not enough, columns are left out.
const NARROWEST: usize = 11;

#[derive(Clone, Default)]
pub struct Grid {
    pub titles: Vec<String>,
    pub is_number: Vec<bool>,
    pub rows: Vec<Vec<String>>,
}

impl Grid {
    fn widths(&self) -> Vec<usize> {
        let widest = |cell: &String| cell.lines().map(str::width).max().unwrap_or(0);
        let column = |at: usize| self.rows.iter().map(|row| &row[at]).chain([&self.titles[at]]).map(widest).max();
        (0..self.titles.len()).map(|at| column(at).unwrap_or(0).max(1)).collect()
    }

    /// How wide it is when it is boxed.
    pub fn width(&self) -> usize {
        outer_width(&self.widths())
    }

    /// With a line for each column, and a column for each of these rows, under its title.
    pub fn turned(&self, rows: &[(String, Vec<String>)]) -> Grid {
        let line = |(at, name): (usize, &String)| {
            [name].into_iter().chain(rows.iter().map(|(_, cells)| &cells[at])).cloned().collect()
        };
        Grid {
            titles: ["field".into()].into_iter().chain(rows.iter().map(|(title, _)| title.clone())).collect(),
            is_number: vec![false; 1 + rows.len()],
            rows: self.titles.iter().enumerate().map(line).collect(),
        }
    }

    /// Cuts cells short, and then leaves out middle columns, until it fits. Gives how many it left out.
    pub fn cut_to(&mut self, width: usize) -> usize {
        let mut widths = self.widths();
        let floor = |at: usize| if self.is_number[at] { widths[at] } else { widths[at].min(NARROWEST) };
        let floors: Vec<usize> = (0..widths.len()).map(floor).collect();
        let (mut from, mut to) = (floors.len().div_ceil(2), floors.len().div_ceil(2));
        let mut least = outer_width(&floors);
        while least + if to > from { 4 } else { 0 } > width && floors.len() - (to - from) > 1 {
            let left_out = if from > floors.len() - to { from - 1 } else { to };
            (from, to) = (from.min(left_out), to.max(left_out + 1));
            least -= floors[left_out] + 3;
        }
        let mut floors = floors;
        if to > from {
            for cells in self.rows.iter_mut().chain([&mut self.titles]) {
                cells.splice(from..to, ["…".to_string()]);
            }
            self.is_number.splice(from..to, [false]);
            widths.splice(from..to, [1]);
            floors.splice(from..to, [1]);
        }
        let widths = narrowed(&widths, &floors, width);
        for cells in self.rows.iter_mut().chain([&mut self.titles]) {
            cells.iter_mut().zip(&widths).for_each(|(cell, width)| *cell = typeset::fit(cell, *width).into());
        }
        to - from
    }

    /// Wraps the widest columns' text until it fits. Words stay whole where they can.
    pub fn wrap_to(&mut self, width: usize) {
        let widths = self.widths();
        let longest_word = |at: usize| {
            let cells = self.rows.iter().map(|row| &row[at]).chain([&self.titles[at]]);
            cells.flat_map(|cell| cell.split([' ', '\n'])).map(str::width).max().unwrap_or(0).clamp(1, 24)
        };
        let mut floors: Vec<usize> = (0..widths.len()).map(longest_word).collect();
        if outer_width(&floors) > width {
            let least: Vec<usize> = floors.iter().map(|floor| 7.min(*floor)).collect();
            floors = narrowed(&floors, &least, width);
        }
        let widths = narrowed(&widths, &floors, width);
        for cells in self.rows.iter_mut().chain([&mut self.titles]) {
            for (cell, width) in cells.iter_mut().zip(&widths) {
                let wrapped = typeset::wrap(cell, *width);
                let lines = wrapped.lines().flat_map(|line| typeset::pieces(line, *width));
                *cell = lines.collect::<Vec<_>>().join("\n").replace('\u{a0}', " ");
            }
        }
    }

    pub fn boxed(&self) -> String {
        let sides = ContentLineStyle::new('│', '│', '│');
        let style = TableStyle::new()
            .top_border(LineStyle::new('┌', '─', '┬', '┐'))
            .header_lines(sides)
            .header_separator(LineStyle::new('├', '─', '┼', '┤'))
            .content_lines(sides)
            .bottom_border(LineStyle::new('└', '─', '┴', '┘'));
        let mut table = Table::new();
        table.load_style(style).set_content_arrangement(ContentArrangement::Disabled);
        table.set_header(&self.titles).add_rows(&self.rows);
        for (column, _) in table.column_iter_mut().zip(&self.is_number).filter(|(_, is_number)| **is_number) {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table.to_string()
    }

    pub fn markdown_head(&self) -> String {
        let rules: Vec<&str> = self.is_number.iter().map(|right| if *right { "---:" } else { "---" }).collect();
        format!("{}\n|{}|", markdown_row(&self.titles), rules.join("|"))
    }
}

pub fn markdown_row(cells: &[String]) -> String {
    let cells: Vec<String> = cells.iter().map(|cell| typeset::markdown(cell).replace('\n', "<br>")).collect();
    format!("| {} |", cells.join(" | "))
}

/// With the rules and the padding.
fn outer_width(widths: &[usize]) -> usize {
    widths.iter().map(|width| width + 3).sum::<usize>() + 1
}

/// Caps the widest columns, but not below their floors, so that all fit in `total` if they can.
fn narrowed(widths: &[usize], floors: &[usize], total: usize) -> Vec<usize> {
    let capped =
        |cap: usize| -> Vec<usize> { widths.iter().zip(floors).map(|(w, floor)| cap.max(*floor).min(*w)).collect() };
    (1..=total).rev().map(capped).find(|widths| outer_width(widths) <= total).unwrap_or_else(|| capped(1))
}
