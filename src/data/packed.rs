//! Columns at rest. Fresh memory costs more to touch than packing and unpacking do.

use std::sync::Arc;

use super::offsets::Offsets;
use super::strings::Narrowed;
use super::{Column, Decimals, Need, Strings, View, all_present, lay_out};

pub enum Packed {
    Ints(Offsets),
    /// With their scale.
    Decimals(Offsets, u16),
    /// The strings end to end, and the length of each.
    Text(Arc<String>, Offsets),
    Short(Narrowed),
    /// The lists' items end to end, and the length of each.
    Lists(Box<Packed>, Offsets),
    Struct(usize, Vec<Packed>),
    /// Which rows are present, unless all are.
    Option(Option<Arc<Vec<bool>>>, Box<Packed>),
    Plain(Column),
}

/// With no spare room at its end, which a column that grew row by row has.
fn exact<T: Clone>(values: &Arc<Vec<T>>) -> Arc<Vec<T>> {
    if values.capacity() > values.len() + values.len() / 8 { Arc::new(values.to_vec()) } else { values.clone() }
}

impl Packed {
    /// It keeps little alive that the rows do not use.
    pub fn new(column: &Column) -> Packed {
        match column {
            Column::Int(values) => Packed::Ints(Offsets::new(values.iter().copied())),
            Column::Double(values) => Packed::Plain(Column::Double(exact(values))),
            Column::Decimal(Decimals::Narrow { unscaled, scale }) => {
                Packed::Decimals(Offsets::new(unscaled.iter().copied()), *scale)
            }
            Column::Str(strings) if let Some(narrowed) = strings.narrowed() => Packed::Short(narrowed),
            // Short strings lie in their views, where they are quicker to leave.
            Column::Str(strings) if strings.used_text() < View::INLINE * strings.len() => {
                Packed::Plain(Column::Str(strings.compact()))
            }
            Column::Str(strings) => {
                let lengths = Offsets::new(strings.views().iter().map(|view| view.len() as i64));
                Packed::Text(Arc::new(strings.joined().into_owned()), lengths)
            }
            Column::List(extents, _) => Packed::Lists(
                Box::new(Packed::new(&column.flatten())),
                Offsets::new(extents.iter().map(|[start, end]| i64::from(end - start))),
            ),
            Column::Struct(len, fields) => Packed::Struct(*len, fields.iter().map(Packed::new).collect()),
            Column::Option(present, inner) => {
                Packed::Option((!all_present(present)).then(|| exact(present)), Box::new(Packed::new(inner)))
            }
            Column::Bool(_) | Column::Decimal(_) | Column::Boxed(_) => Packed::Plain(column.clone()),
        }
    }

    pub fn unpack(&self) -> Column {
        match self {
            Packed::Ints(offsets) => Column::Int(Arc::new(offsets.values())),
            Packed::Decimals(offsets, scale) => Column::Decimal(Decimals::narrow(offsets.values(), *scale)),
            Packed::Text(text, lengths) => Column::Str(Strings::end_to_end(text.clone(), &lengths.values())),
            Packed::Short(narrowed) => Column::Str(narrowed.strings()),
            Packed::Lists(items, lengths) => {
                let mut extents = Vec::new();
                lay_out(&mut extents, 0, lengths.lengths());
                Column::lists(extents, items.unpack())
            }
            Packed::Struct(len, fields) => Column::Struct(*len, fields.iter().map(Packed::unpack).collect()),
            Packed::Option(present, inner) => {
                let inner = inner.unpack();
                Column::Option(present.clone().unwrap_or_else(|| Arc::new(vec![true; inner.len()])), Box::new(inner))
            }
            Packed::Plain(column) => column.clone(),
        }
    }

    /// With Units for the fields of a record that are not needed.
    pub fn unpack_only(&self, need: &Need) -> Column {
        let Packed::Struct(len, fields) = self else { return self.unpack() };
        let field = |(at, field): (usize, &Packed)| {
            if need.reads(at) { field.unpack_only(need.of_field(at)) } else { Column::units(*len) }
        };
        Column::Struct(*len, fields.iter().enumerate().map(field).collect())
    }

    pub fn bytes(&self) -> usize {
        match self {
            Packed::Ints(offsets) | Packed::Decimals(offsets, _) => offsets.bytes.len(),
            Packed::Text(text, lengths) => text.len() + lengths.bytes.len(),
            Packed::Short(narrowed) => narrowed.size(),
            Packed::Lists(items, lengths) => items.bytes() + lengths.bytes.len(),
            Packed::Struct(_, fields) => fields.iter().map(Packed::bytes).sum(),
            Packed::Option(present, inner) => present.as_ref().map_or(0, |present| present.len()) + inner.bytes(),
            Packed::Plain(column) => column.bytes(),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::data::{Column, Packed, Type, Value};

    proptest! {
        #[test]
        fn rows_come_back_from_memory_and_from_disk(
            rows in prop::collection::vec((any::<i64>(), prop::collection::vec(prop::option::of("[aé]{0,30}"), 0..3)), 0..9),
            shift in 0..64,
        ) {
            let rows: Vec<Value> = rows.into_iter().map(|(n, texts)| Value::pair(n >> shift, Value::list(texts))).collect();
            let column = Column::from_values(&Type::pair(Type::Int, Type::Str.optional().list()), &rows);
            let mut bytes = Vec::new();
            column.write(&mut bytes);
            for back in [Packed::new(&column).unpack(), Column::read(&mut &bytes[..]).unwrap()] {
                prop_assert_eq!(&back.values().collect::<Vec<_>>(), &rows);
            }
        }
    }
}
