//! Numbering distinct keys, a batch at a time. Combiners, groups and joins all start here.

mod codes;
mod rising;
mod slots;
mod texts;

use super::limits::saturated;
use super::value::double_rank;
use super::{BATCH_ROWS, Column, Rows, all_present, positions};
use codes::Codes;
use slots::{Slot, Slots, mix};

/// The id of a key that is not in the table.
pub const NO_KEY: u32 = u32::MAX;

/// Numbers index an array if one in so many of those below the largest may be a key.
const DENSITY: usize = 16;

/// Gives each distinct key an id: 0, 1, 2… in order of first appearance.
#[derive(Default)]
pub struct KeyTable {
    keys: Option<Column>,
    /// The ids of small whole numbers, by the number, where the keys fill enough of that range.
    dense: Vec<u32>,
    numbers: Slots<1>,
    texts: Slots<2>,
    /// The bytes of keys that are too long for a slot. If the keys are strings, `keys` has those of
    /// earlier batches in the same order, and this only goes on from there.
    long_keys: Vec<u8>,
    len: u32,
    /// Until this is set, the keys are Ints that have only risen, and are in none of the tables.
    is_indexed: bool,
    /// How many keys have been looked for among the rising ones.
    searches: usize,
    codes: Option<Box<Codes>>,
}

impl KeyTable {
    pub fn len(&self) -> usize {
        self.len as usize
    }

    /// The distinct keys, in id order. There are none before the first batch.
    pub fn keys(&self) -> Option<&Column> {
        self.keys.as_ref()
    }

    pub fn into_keys(self) -> Option<Column> {
        self.keys
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.dense[..])
            + size_of_val(&self.numbers.slots[..])
            + size_of_val(&self.texts.slots[..])
            + self.long_keys.len()
            + self.codes.as_ref().map_or(0, |codes| codes.bytes())
            // Rising keys may yet need their table.
            + if self.is_indexed { 0 } else { 16 * self.len() }
            + self.keys.as_ref().map_or(0, Column::bytes)
    }

    /// The id of each key, and the rows at which new keys first appear.
    pub fn insert(&mut self, keys: &Column) -> (Vec<u32>, Vec<u32>) {
        let mut firsts = Vec::new();
        let ids = match self.rising_ids(keys, &mut firsts) {
            Some(ids) => ids,
            None => {
                self.index();
                self.ids::<true>(keys, &mut firsts)
            }
        };
        self.keys.get_or_insert_with(|| keys.emptied()).append_rows(keys, &Rows::Picked(&firsts));
        if matches!(keys, Column::Str(_)) {
            self.long_keys.clear();
        }
        (ids, firsts)
    }

    /// The id of each key, or [`NO_KEY`].
    pub fn find(&mut self, keys: &Column) -> Vec<u32> {
        if let Some(ids) = self.search_rising(keys) {
            return ids;
        }
        self.index();
        self.ids::<false>(keys, &mut Vec::new())
    }

    fn index(&mut self) {
        if std::mem::replace(&mut self.is_indexed, true) {
            return;
        }
        let Some(keys) = self.keys.clone() else { return };
        let largest = keys.split_presence().1.as_ints().last().map_or(usize::MAX, |last| saturated(*last));
        if largest < DENSITY * keys.len() {
            self.widen_dense(largest);
        } else {
            self.numbers.reserve(keys.len(), |[key]| mix(key, 0));
        }
        self.len = 0;
        for start in (0..keys.len()).step_by(BATCH_ROWS) {
            self.ids::<true>(&keys.slice(start..keys.len().min(start + BATCH_ROWS)), &mut Vec::new());
        }
    }

    fn ids<const INSERT: bool>(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Vec<u32> {
        match keys {
            Column::Int(values) => self.number_ids::<INSERT>(bytemuck::cast_slice(values), firsts),
            Column::Double(values) => {
                self.number_ids::<INSERT>(&values.iter().map(|x| double_rank(*x)).collect::<Vec<_>>(), firsts)
            }
            Column::Str(strings) => self.string_ids::<INSERT>(strings, firsts),
            Column::Option(present, inner)
                if matches!(**inner, Column::Int(_) | Column::Double(_) | Column::Str(_)) =>
            {
                self.optional_ids::<INSERT>(present, inner, firsts)
            }
            other => match small_pairs(other) {
                Some(pairs) => self.pair_ids::<INSERT>(other, &pairs, firsts),
                None if INSERT && let Some(ids) = self.coded_ids(other, firsts) => ids,
                None => self.encoded_ids::<INSERT>(other, firsts),
            },
        }
    }

    /// A pair that fits one number is kept as that, and any other as text.
    fn pair_ids<const INSERT: bool>(&mut self, keys: &Column, pairs: &[u64], firsts: &mut Vec<u32>) -> Vec<u32> {
        let mut ids = Vec::with_capacity(pairs.len());
        for run in pairs.chunk_by(|a, b| (*a == NOT_SMALL) == (*b == NOT_SMALL)) {
            let (start, mut new) = (ids.len(), Vec::new());
            ids.extend(match run[0] {
                NOT_SMALL => self.encoded_ids::<INSERT>(&keys.slice(start..start + run.len()), &mut new),
                _ => self.number_ids::<INSERT>(run, &mut new),
            });
            firsts.extend(new.iter().map(|row| start as u32 + row));
        }
        ids
    }

    /// Makes the array reach `largest`, and moves into it the keys that then belong there.
    fn widen_dense(&mut self, largest: usize) {
        self.dense.resize((largest + 1).next_power_of_two(), NO_KEY);
        for Slot { key: [key], id } in self.numbers.slots.iter().copied().filter(|slot| slot.id != NO_KEY) {
            if let Some(held) = self.dense.get_mut(saturated(key)).filter(|held| **held == NO_KEY) {
                *held = id;
                self.numbers.used -= 1;
            }
        }
        let is_left = |slot: &Slot<1>| slot.id != NO_KEY && slot.key[0] >= self.dense.len() as u64;
        let left: Vec<Slot<1>> = std::mem::take(&mut self.numbers.slots).into_iter().filter(is_left).collect();
        self.numbers.reserve(0, |[key]| mix(key, 0));
        for slot in left {
            let at = self.numbers.probe(mix(slot.key[0], 0), |_| false);
            self.numbers.slots[at] = slot;
        }
    }

    /// None is kept as a key of the kind that the column's values are not, so it meets none of them.
    fn optional_ids<const INSERT: bool>(
        &mut self,
        present: &[bool],
        inner: &Column,
        firsts: &mut Vec<u32>,
    ) -> Vec<u32> {
        if all_present(present) {
            return self.ids::<INSERT>(inner, firsts);
        }
        let none = if matches!(inner, Column::Str(_)) { Column::ints([0]) } else { Column::units(1) };
        let rows = positions(present, true);
        let first_none = present.iter().take_while(|is| **is).count();
        let mut ids = vec![NO_KEY; present.len()];
        // In three steps, so that ids still rise in order of first appearance.
        let steps = [
            (inner.slice(0..first_none), &rows[..first_none]),
            (none, &[first_none as u32][..]),
            (inner.take(&rows[first_none..]), &rows[first_none..]),
        ];
        for (keys, rows) in steps {
            let mut new = Vec::new();
            for (id, row) in self.ids::<INSERT>(&keys, &mut new).into_iter().zip(rows) {
                ids[*row as usize] = id;
            }
            firsts.extend(new.iter().map(|at| rows[*at as usize]));
        }
        positions(present, false).into_iter().for_each(|row| ids[row as usize] = ids[first_none]);
        ids
    }

    fn number_ids<const INSERT: bool>(&mut self, keys: &[u64], firsts: &mut Vec<u32>) -> Vec<u32> {
        let largest = saturated(keys.iter().fold(0, |bits, key| bits | key));
        if INSERT && (self.dense.len()..DENSITY * (self.len() + keys.len())).contains(&largest) {
            self.widen_dense(largest);
        }
        let mut settle = |held: &mut u32, row: usize| {
            if INSERT && *held == NO_KEY {
                *held = self.len;
                self.len += 1;
                firsts.push(row as u32);
            }
            *held
        };
        if largest < self.dense.len() {
            return keys.iter().enumerate().map(|(row, key)| settle(&mut self.dense[*key as usize], row)).collect();
        }
        let table = &mut self.numbers;
        table.reserve(if INSERT { keys.len() } else { 0 }, |[key]| mix(key, 0));
        let hashes: Vec<u64> = keys.iter().map(|key| mix(*key, 0)).collect();
        let id_of = |(row, key): (usize, &u64)| {
            table.look_ahead(&hashes, row);
            if let Some(held) = self.dense.get_mut(saturated(*key)) {
                return settle(held, row);
            }
            let at = table.probe(hashes[row], |[held]| held == *key);
            if INSERT && table.slots[at].id == NO_KEY {
                table.slots[at].key = [*key];
                table.used += 1;
            }
            settle(&mut table.slots[at].id, row)
        };
        keys.iter().enumerate().map(id_of).collect()
    }
}

const NOT_SMALL: u64 = u64::MAX;

/// If the keys are pairs of Ints, such as a graph's edges: each as one number, or else `NOT_SMALL`.
fn small_pairs(keys: &Column) -> Option<Vec<u64>> {
    let Column::Struct(len, fields) = keys else { return None };
    let mut pairs = vec![0; (fields.len() == 2).then_some(*len)?];
    for (field, shift) in fields.iter().zip([32, 0]) {
        let (present, values) =
            if let Column::Option(present, inner) = field { (&present[..], &**inner) } else { (&[][..], field) };
        let Column::Int(values) = values else { return None };
        for (row, (pair, n)) in pairs.iter_mut().zip(values.iter()).enumerate() {
            let is_small = (0..i64::from(u32::MAX)).contains(n) && present.get(row) != Some(&false);
            *pair |= if is_small { (*n as u64) << shift } else { NOT_SMALL };
        }
    }
    Some(pairs)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::data::{Column, KeyTable, NO_KEY, Type, Value};

    proptest! {
        #[test]
        fn ids_are_those_of_a_plain_map(batches in prop::collection::vec(prop::collection::vec((-1i64..400, 0u32..3, any::<bool>()), 0..40), 1..9)) {
            type MakeKey = fn(Value, Value) -> Value;
            let kinds: [(Type, MakeKey); 5] = [
                (Type::pair(Type::Int, Type::Str), |n, m| Value::pair(m, "ab".repeat(n.int().rem_euclid(400) as usize / 60))),
                (Type::pair(Type::Str, Type::Int), |n, m| Value::pair("a\0".repeat(n.int().rem_euclid(400) as usize / 190), m)),
                (Type::Int.optional(), |n, _| n),
                (Type::pair(Type::Int.optional(), Type::Int), Value::pair),
                (Type::Str, |n, m| "ab".repeat((n.int() + m.int()).rem_euclid(9) as usize).into()),
            ];
            for (ty, key) in kinds {
                let (mut table, mut plain) = (KeyTable::default(), indexmap::IndexSet::new());
                for (at, batch) in batches.iter().enumerate() {
                    // Some batches have only small numbers, so that the array comes into use.
                    let number = |n: i64, scale: u32| if at % 2 == 0 { n.abs() } else { n << (16 * scale) };
                    let mut keys: Vec<Value> = batch.iter().map(|&(n, scale, flag)| key((flag || n > 40).then(|| number(n, scale)).into(), i64::from(scale).into())).collect();
                    if at < batches.len() / 2 {
                        keys.retain(|key| !key.is_none() && plain.last().is_none_or(|last| key >= last));
                        keys.sort();
                    }
                    let column = Column::from_values(&ty, &keys);
                    let found: Vec<u32> = keys.iter().map(|key| plain.get_index_of(key).map_or(NO_KEY, |id| id as u32)).collect();
                    if at >= batches.len() / 2 {
                        prop_assert_eq!(&table.find(&column.slice(0..keys.len().min(1)))[..], &found[..keys.len().min(1)]);
                        prop_assert_eq!(table.find(&column), found);
                    }
                    let inserted: Vec<u32> = keys.into_iter().map(|key| plain.insert_full(key).0 as u32).collect();
                    prop_assert_eq!(table.insert(&column).0, inserted);
                }
                prop_assert_eq!(table.into_keys().unwrap().values().collect::<Vec<_>>(), Vec::from_iter(plain));
            }
        }
    }
}
