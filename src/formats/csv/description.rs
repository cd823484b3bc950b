//! All that another engine must know to read CSV files as rddsh does.

use encoding_rs::UTF_8;

use super::dialect::{CsvColumn, Dialect, Layout, Origin};
use super::numbers::Notation;
use super::stray_quotes::Suspicion;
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
        // Only a file's first split knows its header.
        let headers_differ = self.dialect.layouts.len() > 1;
        let least_split =
            if headers_differ || first.encoding() != UTF_8 || self.dialect.syntax.has_quoted_line_end(&head) {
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
        let (decimal, encoding) = (options.decimal()?, options.encoding()?.unwrap_or(UTF_8));
        let separator = options.separator()?.unwrap_or(b',');
        let notation = Notation { point: decimal.unwrap_or(b'.'), is_sure: decimal.is_some() || separator == b',' };
        let column = |(name, ty): &(String, String)| {
            Ok(CsvColumn { name: name.clone(), ty: named_type(ty)?, notation, origin: Origin::Declared, places: None })
        };
        let header: Vec<String> = options.types.iter().map(|column| column.0.clone()).collect();
        let dialect = Dialect {
            syntax: options.syntax(separator)?,
            columns: options.types.iter().map(column).collect::<Result<_>>()?,
            header: options.header.unwrap_or(true).then(|| header.clone()),
            layouts: vec![Layout { width: header.len(), cells: (0..header.len()).map(Some).collect(), header }],
            suspicion: if options.quote.is_some() { Suspicion::Never } else { Suspicion::IfTyped },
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
