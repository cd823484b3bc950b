//! Lines of CSV.

use super::cells::{Cells, Field};
use crate::data::{Column, Type};
use crate::formats::Formulas;
use crate::formats::table::{csv_line, write_cell, write_text};

pub fn csv_lines(records: &Column, types: &[Type], separator: char, formulas: &mut Formulas, out: &mut String) {
    let Column::Struct(len, columns) = records else { unreachable!("the rows are records") };
    let fields: Vec<Field> = columns.iter().zip(types).map(Field::new).collect();
    let has_nested_options = fields.iter().any(|field| matches!(field.values, Column::Option(..)));
    for row in 0..*len {
        if has_nested_options || fields.iter().all(|field| !field.has(row)) {
            csv_line(records.value(row).items(), types, separator, formulas, out);
        } else {
            for field in &fields {
                match field.cells {
                    _ if !field.has(row) => {}
                    Cells::Texts(strings) => write_text(strings.get(row), formulas, out),
                    _ if field.write_quickly(row, out).is_some() => {}
                    _ => write_cell(&field.values.value(row), field.ty, formulas, out),
                }
                out.push(separator);
            }
            out.pop();
        }
        out.push('\n');
    }
}
