//! Keys that never change, so that any number of threads can look up in them at once.

use foldhash::HashMap;

use super::encoded::Encoded;
use super::{Column, NO_KEY, View};

#[derive(Default)]
pub struct Lookup {
    numbers: HashMap<i64, u32>,
    short_texts: HashMap<u128, u32>,
    others: HashMap<Box<[u8]>, u32>,
    none: Option<u32>,
}

impl Lookup {
    pub fn new(keys: &Column) -> Lookup {
        let mut lookup = Lookup::default();
        let (present, keys) = keys.split_presence();
        let encoded = Encoded::new(keys);
        for row in 0..keys.len() {
            let place = row as u32;
            match keys {
                _ if present.is_some_and(|present| !present[row]) => lookup.none.replace(place),
                Column::Int(values) => lookup.numbers.insert(values[row], place),
                Column::Str(strings) if strings.views()[row].len() <= View::INLINE => {
                    lookup.short_texts.insert(strings.views()[row].bits(), place)
                }
                Column::Str(strings) => lookup.others.insert(strings.bytes_at(row).into(), place),
                _ => lookup.others.insert(encoded.get(row).into(), place),
            };
        }
        lookup
    }

    /// For each of `wanted`, which have the keys' type: the row of an equal key, or [`NO_KEY`].
    pub fn places(&self, wanted: &Column) -> Vec<u32> {
        let (present, wanted) = wanted.split_presence();
        let place = |found: Option<&u32>| found.copied().unwrap_or(NO_KEY);
        let mut places: Vec<u32> = match wanted {
            Column::Int(values) => values.iter().map(|n| place(self.numbers.get(n))).collect(),
            Column::Str(strings) => {
                let find = |(row, view): (usize, &View)| match view.len() {
                    0..=View::INLINE => place(self.short_texts.get(&view.bits())),
                    _ => place(self.others.get(strings.bytes_at(row))),
                };
                strings.views().iter().enumerate().map(find).collect()
            }
            other => {
                let encoded = Encoded::new(other);
                (0..other.len()).map(|row| place(self.others.get(encoded.get(row)))).collect()
            }
        };
        for (found, is_present) in places.iter_mut().zip(present.unwrap_or(&[])) {
            if !is_present {
                *found = place(self.none.as_ref());
            }
        }
        places
    }
}
