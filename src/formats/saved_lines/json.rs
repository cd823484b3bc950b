//! Lines of JSON.

use super::cells::{Cells, Field};
use crate::data::{Column, Extent, Type};
use crate::formats::saved_json::{Place, saved_json};

struct Part<'c> {
    field: Field<'c>,
    shape: Shape<'c>,
}

enum Shape<'c> {
    /// Each field with all that comes before its value: a brace or a comma, its name and a colon.
    Object(Vec<(String, Part<'c>)>),
    Array(&'c [Extent], Box<Part<'c>>),
    Other,
}

/// Nothing if a Map has the key None.
pub fn json_lines(records: &Column, ty: &Type, out: &mut String) -> Option<()> {
    let record = Part::new(records, ty);
    for row in 0..records.len() {
        record.write(row, out)?;
        out.push('\n');
    }
    Some(())
}

impl<'c> Part<'c> {
    fn new(column: &'c Column, ty: &'c Type) -> Part<'c> {
        let field = Field::new((column, ty));
        let shape = match (field.values, ty.required()) {
            (Column::Struct(_, columns), whole @ (Type::Tuple(_) | Type::Record(..))) if !columns.is_empty() => {
                let start = |(at, name): (usize, String)| {
                    format!("{}{}:", if at == 0 { '{' } else { ',' }, serde_json::Value::from(name))
                };
                let parts = columns.iter().zip(whole.fields()).map(|(column, ty)| Part::new(column, ty));
                Shape::Object(whole.field_names().into_iter().enumerate().map(start).zip(parts).collect())
            }
            (Column::List(extents, items), Type::List(item)) => Shape::Array(extents, Part::new(items, item).into()),
            _ => Shape::Other,
        };
        Part { field, shape }
    }

    fn write(&self, row: usize, out: &mut String) -> Option<()> {
        match &self.shape {
            _ if !self.field.has(row) => out.push_str("null"),
            Shape::Object(parts) => {
                for (start, part) in parts {
                    out.push_str(start);
                    part.write(row, out)?;
                }
                out.push('}');
            }
            Shape::Array(extents, items) => {
                let [start, end] = extents[row];
                out.push('[');
                for item in start..end {
                    out.extend((item > start).then_some(','));
                    items.write(item as usize, out)?;
                }
                out.push(']');
            }
            Shape::Other if self.write_quickly(row, out).is_some() => {}
            Shape::Other => out.push_str(&saved_json(&self.field.values.value(row), self.field.ty, Place::Line)?),
        }
        Some(())
    }

    /// Does nothing for a value that is unusual.
    fn write_quickly(&self, row: usize, out: &mut String) -> Option<()> {
        let start = out.len();
        match self.field.cells {
            Cells::Texts(strings) => {
                let is_plain = |all: bool, byte: u8| all & (byte >= b' ') & (byte != b'"') & (byte != b'\\');
                let text = Some(strings.get(row)).filter(|text| text.bytes().fold(true, is_plain))?;
                out.push('"');
                out.push_str(text);
            }
            Cells::Dates(_) | Cells::Times { .. } => {
                out.push('"');
                if self.field.write_quickly(row, out).is_none() {
                    out.truncate(start);
                    return None;
                }
            }
            _ => return self.field.write_quickly(row, out),
        }
        out.push('"');
        Some(())
    }
}
