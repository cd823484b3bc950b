//! How a CSV file was saved.

use super::numbers::Notation;
use super::stray_quotes::Suspicion;
use super::syntax::{Syntax, separator_name};
use crate::data::Type;
use crate::data::text::counted;
use crate::diagnostic::Diagnostic;
use crate::formats::fractions::FixedPlaces;

pub struct Dialect {
    pub syntax: Syntax,
    pub columns: Vec<CsvColumn>,
    pub nulls: Vec<String>,
    pub ragged: bool,
    /// The file quotes only some cells, so `""` is empty text and `"12"` is text.
    pub quotes_mark_text: bool,
    /// A space follows every separator in the header, so spaces around cells are only layout.
    pub is_padded: bool,
    pub doubts: Vec<Diagnostic>,
    /// Lines to pass over before anything else.
    pub skip: usize,
    /// Rows of title above the header, or above the data if there is no header.
    pub titles: usize,
    /// The first file's.
    pub header: Option<Vec<String>>,
    /// One for each header that some file has, the first file's first.
    pub layouts: Vec<Layout>,
    pub suspicion: Suspicion,
}

/// Which cells of a file's rows are which columns.
pub struct Layout {
    pub header: Vec<String>,
    pub width: usize,
    /// For each column, its place in a row, if the file has it.
    pub cells: Vec<Option<usize>>,
}

pub struct CsvColumn {
    pub name: String,
    pub ty: Type,
    pub notation: Notation,
    pub origin: Origin,
    /// Those of sampled Doubles, if all had as many.
    pub places: Option<FixedPlaces>,
}

/// Where a column's type comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Sampled,
    /// The user named it, so `007` may be read as 7.
    Declared,
    /// The sample has no value of it. It is taken for text, so a number or a time further on is an error.
    Assumed,
}

impl Dialect {
    pub fn row_type(&self) -> Type {
        Type::record(self.columns.iter().map(|column| (&column.name, column.ty.clone().optional())))
    }

    pub fn is_null(&self, cell: &str) -> bool {
        self.nulls.iter().any(|null| null == cell)
    }

    pub fn summary(&self) -> String {
        let facts = [
            Some(format!("{}-separated", separator_name(self.syntax.separator))),
            self.syntax.escape.map(|escape| format!("quotes escaped with {}", char::from(escape))),
            Some(if self.header.is_some() { "with a header" } else { "no header" }.into()),
            (self.titles > 0).then(|| format!("{} of title passed over", counted(self.titles, "row"))),
            self.columns
                .iter()
                .any(|column| column.ty.is_number() && !column.ty.is_whole() && column.notation.point == b',')
                .then(|| "decimal commas".into()),
        ];
        facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}
