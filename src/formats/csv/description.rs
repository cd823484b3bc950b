//! All that another engine must know to read CSV files as rddsh does.

use encoding_rs::UTF_8;

use super::dialect::{CsvColumn, Dialect};
use super::{Csv, Options};
use crate::data::Type;
use crate::diagnostic::Result;
use crate::formats::{SAMPLE_BYTES, named_type};

pub struct Description {
    pub dialect: Dialect,
    pub charset: &'static str,
    /// A reader that starts at any line is right only if no split is shorter than this.
    pub least_split: u64,
}

impl Csv {
    pub fn describe(self) -> Result<Description> {
        let first = &self.files[0];
        let (head, _) = first.head(SAMPLE_BYTES)?;
        let data_start = self.dialect.data_start(first)?;
        let above_data = head[..head.len().min((data_start - first.text_start()) as usize)].trim_ascii_end();
        let least_split = if first.encoding() != UTF_8 || self.dialect.syntax.has_quoted_line_end(&head) {
            u64::MAX
        } else if above_data.contains(&b'\n') || self.dialect.header.is_none() {
            data_start.max(1)
        } else {
            1
        };
        Ok(Description { charset: first.encoding().name(), least_split, dialect: self.dialect })
    }
}

impl Description {
    /// For files that cannot be sampled: `options.types` lists every column, in order.
    pub fn declared(options: Options) -> Result<Description> {
        let (point, encoding) = (options.decimal()?.unwrap_or(b'.'), options.encoding()?.unwrap_or(UTF_8));
        let column = |(name, ty): &(String, String)| {
            Ok(CsvColumn { name: name.clone(), ty: named_type(ty)?, point, is_declared: true })
        };
        let dialect = Dialect {
            syntax: options.syntax(options.separator()?.unwrap_or(b','))?,
            columns: options.types.iter().map(column).collect::<Result<_>>()?,
            header: options
                .header
                .unwrap_or(true)
                .then(|| options.types.iter().map(|column| column.0.clone()).collect()),
            skip: options.skip.unwrap_or(0),
            nulls: options.nulls,
            ragged: options.ragged,
            quotes_mark_text: false,
            is_padded: false,
            titles: 0,
            doubts: Vec::new(),
        };
        let least_split = if encoding != UTF_8 {
            u64::MAX
        } else if dialect.skip > 0 {
            SAMPLE_BYTES as u64
        } else {
            1
        };
        Ok(Description { dialect, charset: encoding.name(), least_split })
    }

    pub fn row_type(&self) -> Type {
        self.dialect.row_type()
    }
}
