//! Columns at rest. Fresh memory costs more to touch than packing and unpacking do.

use std::sync::Arc;

use super::{Column, Strings, View, all_present, lay_out};

pub enum Packed {
    /// Ints as their distances from the least of them.
    Offsets(i64, Offsets),
    /// The strings end to end, and the length of each.
    Text(Arc<String>, Box<Packed>),
    /// The lists' items end to end, and the length of each.
    Lists(Box<Packed>, Box<Packed>),
    Struct(usize, Vec<Packed>),
    /// Which rows are present, unless all are.
    Option(Option<Arc<Vec<bool>>>, Box<Packed>),
    Plain(Column),
}

pub enum Offsets {
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    Words(Vec<u32>),
}

/// With no spare room at its end, which a column that grew row by row has.
fn exact<T: Clone>(values: &Arc<Vec<T>>) -> Arc<Vec<T>> {
    if values.capacity() > values.len() + values.len() / 8 { Arc::new(values.to_vec()) } else { values.clone() }
}

impl Packed {
    /// It keeps little alive that the rows do not use.
    pub fn new(column: &Column) -> Packed {
        let lengths = |lengths: &mut dyn Iterator<Item = usize>| {
            Box::new(Packed::ints(&Arc::new(lengths.map(|len| len as i64).collect())))
        };
        match column {
            Column::Int(values) => Packed::ints(values),
            Column::Double(values) => Packed::Plain(Column::Double(exact(values))),
            // Short strings lie in their views, where they are quicker to leave.
            Column::Str(strings) if strings.used_text() < View::INLINE * strings.len() => {
                Packed::Plain(Column::Str(strings.compact()))
            }
            Column::Str(strings) => {
                let mut text = String::with_capacity(strings.views().iter().map(|view| view.len()).sum());
                text.extend(strings.iter());
                Packed::Text(Arc::new(text), lengths(&mut strings.views().iter().map(|view| view.len())))
            }
            Column::List(extents, _) => Packed::Lists(
                Box::new(Packed::new(&column.flatten())),
                lengths(&mut extents.iter().map(|[start, end]| (end - start) as usize)),
            ),
            Column::Struct(len, fields) => Packed::Struct(*len, fields.iter().map(Packed::new).collect()),
            Column::Option(present, inner) => {
                Packed::Option((!all_present(present)).then(|| exact(present)), Box::new(Packed::new(inner)))
            }
            Column::Bool(_) | Column::Boxed(_) => Packed::Plain(column.clone()),
        }
    }

    fn ints(values: &Arc<Vec<i64>>) -> Packed {
        let (least, most) = values.iter().fold((i64::MAX, i64::MIN), |(least, most), n| (least.min(*n), most.max(*n)));
        let offsets = values.iter().map(|n| n.wrapping_sub(least));
        let offsets = match most.abs_diff(least) {
            0..=0xff => Offsets::Bytes(offsets.map(|n| n as u8).collect()),
            0x100..=0xffff => Offsets::Shorts(offsets.map(|n| n as u16).collect()),
            0x1_0000..=0xffff_ffff => Offsets::Words(offsets.map(|n| n as u32).collect()),
            _ => return Packed::Plain(Column::Int(exact(values))),
        };
        Packed::Offsets(least, offsets)
    }

    pub fn unpack(&self) -> Column {
        match self {
            Packed::Offsets(least, Offsets::Bytes(offsets)) => {
                Column::ints(offsets.iter().map(|n| least + i64::from(*n)))
            }
            Packed::Offsets(least, Offsets::Shorts(offsets)) => {
                Column::ints(offsets.iter().map(|n| least + i64::from(*n)))
            }
            Packed::Offsets(least, Offsets::Words(offsets)) => {
                Column::ints(offsets.iter().map(|n| least + i64::from(*n)))
            }
            Packed::Text(text, lengths) => Column::Str(Strings::end_to_end(
                text.clone(),
                lengths.unpack().as_ints().iter().map(|len| *len as usize),
            )),
            Packed::Lists(items, lengths) => {
                let mut extents = Vec::new();
                lay_out(&mut extents, 0, lengths.unpack().as_ints().iter().map(|len| *len as usize));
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

    pub fn bytes(&self) -> usize {
        match self {
            Packed::Offsets(_, Offsets::Bytes(offsets)) => offsets.len(),
            Packed::Offsets(_, Offsets::Shorts(offsets)) => 2 * offsets.len(),
            Packed::Offsets(_, Offsets::Words(offsets)) => 4 * offsets.len(),
            Packed::Text(text, lengths) => text.len() + lengths.bytes(),
            Packed::Lists(items, lengths) => items.bytes() + lengths.bytes(),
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
        fn unpacking_gives_the_rows_back(
            rows in prop::collection::vec((any::<i64>(), prop::collection::vec(prop::option::of("[aé]{0,30}"), 0..3)), 0..9),
            shift in 0..64,
        ) {
            let rows: Vec<Value> = rows.into_iter().map(|(n, texts)| Value::pair(n >> shift, Value::list(texts))).collect();
            let column = Column::from_values(&Type::pair(Type::Int, Type::Str.optional().list()), &rows);
            prop_assert_eq!(Packed::new(&column).unpack().values().collect::<Vec<_>>(), rows);
        }
    }
}
