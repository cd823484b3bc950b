//! Looks further for values of the columns that have none at the start of the input.

use super::dialect::{Dialect, Layout};
use super::sample::{Cell, Sample};
use super::typing::has_value;
use crate::diagnostic::Result;
use crate::formats::pieces::Pieces;
use crate::formats::{FAR_SAMPLE_BYTES, InputFile};

/// So many values decide the type of a column that has none at the start of the input.
const ENOUGH_VALUES: usize = 100;

/// Values from past the start of the input, for each column that has none there.
pub struct FarCells {
    pub columns: Vec<(usize, Vec<String>)>,
    /// Whether the input has no others.
    pub is_all: bool,
}

impl Dialect {
    pub(super) fn has_value(&self, cell: &Cell) -> bool {
        has_value(cell.text) && !self.is_null(cell.text)
    }

    pub(super) fn look_further(&self, files: &[InputFile], layouts: &[usize], columns: Vec<usize>) -> FarCells {
        let columns = columns.into_iter().map(|column| (column, Vec::new())).collect();
        let (mut far, mut budget) = (FarCells { columns, is_all: true }, FAR_SAMPLE_BYTES);
        for (file, layout) in files.iter().zip(layouts) {
            // A file that cannot be read is an error only for a job that reads it.
            far.is_all &= self.look_in(file, &self.layouts[*layout], &mut far.columns, &mut budget).unwrap_or(false);
        }
        far
    }

    /// Adds a file's values to the `columns`, and says whether it has no more that they need.
    fn look_in(
        &self,
        file: &InputFile,
        layout: &Layout,
        columns: &mut [(usize, Vec<String>)],
        budget: &mut usize,
    ) -> Result<bool> {
        let is_wanted =
            |(column, values): &(usize, Vec<String>)| values.len() < ENOUGH_VALUES && layout.cells[*column].is_some();
        if *budget == 0 || !columns.iter().any(is_wanted) {
            return Ok(!columns.iter().any(is_wanted));
        }
        let start = self.data_start(file)?;
        let mut pieces = Pieces::new(file, super::text_from(file, start, start)?, start, &FAR_SAMPLE_BYTES);
        *budget = budget.saturating_sub(4096);
        while *budget > 0 && columns.iter().any(is_wanted) {
            let Some((piece, offset)) = pieces.next(|bytes| self.syntax.last_end(bytes))? else { return Ok(true) };
            *budget = budget.saturating_sub(piece.len());
            let sample = Sample::new(&String::from_utf8_lossy(&piece), offset, self.syntax, usize::MAX);
            for (column, values) in columns.iter_mut().filter(|column| is_wanted(column)) {
                let cells = (0..sample.rows.len()).filter_map(|row| sample.cell(row, layout.cells[*column]?));
                // Quotes that mark a cell as text are kept, so that it reads as nothing else.
                let is_marked = |cell: &Cell| self.quotes_mark_text && cell.is_quoted && !cell.text.contains(',');
                let text = |cell: Cell| if is_marked(&cell) { format!("\"{}\"", cell.text) } else { cell.text.into() };
                values.extend(cells.filter(|cell| self.has_value(cell)).map(text));
            }
        }
        Ok(!columns.iter().any(is_wanted))
    }
}
