//! A shuffle's records from each map partition to each reduce partition, as a heat map.

use super::svg::{BOLD, CENTRED, CHAR, GREY, INK, PAPER, Svg, TO_THE_LEFT};
use crate::data::text::short_count;
use crate::typeset::{UnicodeWidthStr, painted, visible, wrap};

const MAX_ROWS: usize = 24;
const SHADES: [&str; 4] = ["░", "▒", "▓", "█"];

#[derive(Clone)]
pub struct Heat {
    pub title: String,
    pub maps: usize,
    pub reduces: usize,
    /// Map partition, reduce partition, and records.
    pub cells: Vec<(usize, usize, usize)>,
}

/// The matrix with neighbouring partitions summed, so that it has at most so many rows and columns.
struct Binned {
    rows: Vec<String>,
    columns: Vec<String>,
    records: Vec<Vec<usize>>,
    most: usize,
}

impl Heat {
    fn binned(&self, most_columns: usize) -> Binned {
        let steps = [self.maps.div_ceil(MAX_ROWS), self.reduces.div_ceil(most_columns)];
        let labels = |count: usize, step: usize| -> Vec<String> {
            (0..count)
                .step_by(step)
                .map(|first| if step > 1 { format!("{first}+") } else { first.to_string() })
                .collect()
        };
        let (rows, columns) = (labels(self.maps, steps[0]), labels(self.reduces, steps[1]));
        let mut records = vec![vec![0; columns.len()]; rows.len()];
        self.cells.iter().for_each(|(map, reduce, count)| records[map / steps[0]][reduce / steps[1]] += count);
        Binned { rows, columns, most: records.iter().flatten().copied().max().unwrap_or(0).max(1), records }
    }

    pub(super) fn lines(&self, width: usize, has_color: bool) -> Vec<String> {
        const CELL: usize = 8;
        let margin = 6 + self.maps.to_string().len();
        let has_numbers = margin + CELL * self.reduces <= width;
        let matrix = self.binned((width - margin) / if has_numbers { CELL } else { 2 });
        let shade = |records: usize| match records {
            0 => "· ".into(),
            _ => painted(&SHADES[(4 * records).div_ceil(matrix.most) - 1].repeat(2), "33", has_color),
        };
        let cell = |records: &usize| {
            shade(*records) + &if has_numbers { format!("{:>5} ", short_count(*records)) } else { String::new() }
        };
        let heading: String = match has_numbers {
            true => matrix.columns.iter().map(|label| format!("{label:>7} ")).collect(),
            false => matrix
                .columns
                .chunks(4)
                .filter(|four| four.len() == 4)
                .map(|four| format!("{:CELL$}", four[0]))
                .collect(),
        };
        let mut lines = vec![wrap(&visible(&self.title), width), format!("{:margin$}{heading}", "reduce")];
        for (label, records) in matrix.rows.iter().zip(&matrix.records) {
            lines.push(format!("{:margin$}{}", format!("map {label}"), records.iter().map(cell).collect::<String>()));
        }
        let totals = (0..matrix.columns.len()).map(|column| matrix.records.iter().map(|row| row[column]).sum());
        lines.push(match has_numbers {
            true => format!(
                "{:margin$}{}",
                "all",
                totals.map(|total| format!("{:>7} ", short_count(total))).collect::<String>()
            ),
            false => format!("· none, ░ a few, █ up to {} records", matrix.most),
        });
        lines
    }

    pub(super) fn svg(&self) -> String {
        const LEFT: f64 = 90.0;
        const TOP: f64 = 58.0;
        const ROW: f64 = 26.0;
        let (mut svg, matrix, cell) = (Svg::default(), self.binned(20), 50.0);
        svg.text((12.0, 20.0), &self.title, INK, BOLD);
        svg.text((LEFT - 8.0, TOP - 8.0), "reduce", GREY, TO_THE_LEFT);
        for (column, label) in matrix.columns.iter().enumerate() {
            svg.text((LEFT + cell * (column as f64 + 0.5), TOP - 8.0), label, GREY, CENTRED);
        }
        for (row, (label, records)) in matrix.rows.iter().zip(&matrix.records).enumerate() {
            let y = TOP + ROW * row as f64;
            svg.text((LEFT - 8.0, y + 17.0), &format!("map {label}"), GREY, TO_THE_LEFT);
            for (column, records) in records.iter().enumerate() {
                let (x, share) = (LEFT + cell * column as f64, *records as f64 / matrix.most as f64);
                svg.rect(
                    (x, y),
                    (cell - 1.0, ROW - 1.0),
                    "#9a3412",
                    &format!("fill-opacity=\"{:.2}\"", 0.04 + 0.96 * share),
                );
                svg.text(
                    (x + cell / 2.0, y + 17.0),
                    &short_count(*records),
                    if share > 0.55 { PAPER } else { INK },
                    CENTRED,
                );
            }
        }
        let width = (LEFT + cell * matrix.columns.len() as f64).max(12.0 + CHAR * self.title.width() as f64);
        svg.finish((width + 12.0, TOP + ROW * matrix.rows.len() as f64 + 12.0), &self.title)
    }
}
