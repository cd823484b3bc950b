//! Numbering distinct keys, a batch at a time. Combiners, groups and joins all start here.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::simd::prefetch;
use super::strings::inline_bits;
use super::value::double_rank;
use super::{Column, Rows, View, all_present, positions};

/// The id of a key that is not in the table.
pub const NO_KEY: u32 = u32::MAX;

/// How many rows ahead a probe asks for its slot.
const LOOK_AHEAD: usize = 16;

/// Gives each distinct key an id: 0, 1, 2… in order of first appearance.
#[derive(Default)]
pub struct KeyTable {
    keys: Option<Column>,
    numbers: Slots<1>,
    texts: Slots<2>,
    /// The bytes of keys that are too long for a slot.
    long_keys: Vec<u8>,
    len: u32,
}

/// An open-addressed table whose slots hold their keys, so that most probes touch one cache line.
#[derive(Default)]
struct Slots<const WORDS: usize> {
    slots: Vec<Slot<WORDS>>,
    used: usize,
}

#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Slot<const WORDS: usize> {
    key: [u64; WORDS],
    id: u32,
}

#[inline(always)]
fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd6e8_feb8_6659_fd93);
    (product as u64 ^ (product >> 64) as u64).wrapping_mul(0x2545_f491_4f6c_dd1d)
}

impl<const WORDS: usize> Slots<WORDS> {
    /// Makes room for `more` keys, keeping the table at most two thirds full.
    fn reserve(&mut self, more: usize, hash: impl Fn([u64; WORDS]) -> u64) {
        let wanted = ((self.used + more) * 3 / 2 + 2).next_power_of_two();
        if wanted <= self.slots.len() {
            return;
        }
        let old = std::mem::replace(&mut self.slots, vec![Slot { key: [0; WORDS], id: NO_KEY }; wanted]);
        for slot in old.into_iter().filter(|slot| slot.id != NO_KEY) {
            let at = self.probe(hash(slot.key), |_| false);
            self.slots[at] = slot;
        }
    }

    /// The top bits of the hash choose the slot, so growing the table reads and writes in order.
    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds the key, or the free one where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u64, is_key: impl Fn([u64; WORDS]) -> bool) -> usize {
        let mut at = self.home(hash);
        while self.slots[at].id != NO_KEY && !is_key(self.slots[at].key) {
            at = (at + 1) & (self.slots.len() - 1);
        }
        at
    }

    #[inline(always)]
    fn look_ahead(&self, hashes: &[u64], row: usize) {
        if let Some(hash) = hashes.get(row + LOOK_AHEAD) {
            prefetch(&self.slots[self.home(*hash)]);
        }
    }
}

/// A text key's slot is an inline view; or its length and hash, then its place in `long_keys`.
#[inline(always)]
fn is_long(key: [u64; 2]) -> bool {
    key[0] as u32 as usize > View::INLINE
}

#[inline(always)]
fn text_hash(key: [u64; 2]) -> u64 {
    mix(key[0], if is_long(key) { 0 } else { key[1] })
}

#[inline(always)]
fn halves(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> 64) as u64]
}

#[inline]
fn text_key(bytes: &[u8]) -> [u64; 2] {
    match bytes.len() {
        0..=View::INLINE => halves(inline_bits(bytes)),
        len => [FixedState::default().hash_one(bytes) << 32 | len as u64, 0],
    }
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
        size_of_val(&self.numbers.slots[..])
            + size_of_val(&self.texts.slots[..])
            + self.long_keys.len()
            + self.keys.as_ref().map_or(0, Column::bytes)
    }

    /// The id of each key, and the rows at which new keys first appear.
    pub fn insert(&mut self, keys: &Column) -> (Vec<u32>, Vec<u32>) {
        let mut firsts = Vec::new();
        let ids = self.ids::<true>(keys, &mut firsts);
        self.keys.get_or_insert_with(|| keys.emptied()).append_rows(keys, &Rows::Picked(&firsts));
        (ids, firsts)
    }

    /// The id of each key, or [`NO_KEY`].
    pub fn find(&mut self, keys: &Column) -> Vec<u32> {
        self.ids::<false>(keys, &mut Vec::new())
    }

    fn ids<const INSERT: bool>(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Vec<u32> {
        match keys {
            Column::Int(values) => self.number_ids::<INSERT>(bytemuck::cast_slice(values), firsts),
            Column::Double(values) => {
                self.number_ids::<INSERT>(&values.iter().map(|x| double_rank(*x)).collect::<Vec<_>>(), firsts)
            }
            Column::Str(strings) => {
                let views = strings.views();
                let key = |row: usize| match views[row].len() {
                    0..=View::INLINE => halves(views[row].bits()),
                    _ => text_key(strings.bytes_at(row)),
                };
                self.text_ids::<INSERT>(views.len(), key, |row| strings.bytes_at(row), firsts)
            }
            Column::Option(present, inner)
                if matches!(**inner, Column::Int(_) | Column::Double(_) | Column::Str(_)) =>
            {
                self.optional_ids::<INSERT>(present, inner, firsts)
            }
            other => {
                let encoded = Encoded::new(other);
                self.text_ids::<INSERT>(other.len(), |row| encoded.key(row), |row| encoded.get(row), firsts)
            }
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
        let table = &mut self.numbers;
        table.reserve(if INSERT { keys.len() } else { 0 }, |[key]| mix(key, 0));
        let hashes: Vec<u64> = keys.iter().map(|key| mix(*key, 0)).collect();
        let id_of = |(row, key): (usize, &u64)| {
            table.look_ahead(&hashes, row);
            let at = table.probe(hashes[row], |[held]| held == *key);
            if INSERT && table.slots[at].id == NO_KEY {
                table.slots[at] = Slot { key: [*key], id: self.len };
                table.used += 1;
                self.len += 1;
                firsts.push(row as u32);
            }
            table.slots[at].id
        };
        keys.iter().enumerate().map(id_of).collect()
    }

    fn text_ids<'a, const INSERT: bool>(
        &mut self,
        len: usize,
        key: impl Fn(usize) -> [u64; 2],
        bytes: impl Fn(usize) -> &'a [u8],
        firsts: &mut Vec<u32>,
    ) -> Vec<u32> {
        let table = &mut self.texts;
        table.reserve(if INSERT { len } else { 0 }, text_hash);
        let keys: Vec<[u64; 2]> = (0..len).map(key).collect();
        let hashes: Vec<u64> = keys.iter().map(|key| text_hash(*key)).collect();
        let id_of = |(row, mut key): (usize, [u64; 2])| {
            table.look_ahead(&hashes, row);
            let at = if is_long(key) {
                let is_key =
                    |held: [u64; 2]| held[0] == key[0] && self.long_keys[held[1] as usize..].starts_with(bytes(row));
                table.probe(hashes[row], is_key)
            } else {
                table.probe(hashes[row], |held| (held[0] ^ key[0]) | (held[1] ^ key[1]) == 0)
            };
            if INSERT && table.slots[at].id == NO_KEY {
                if is_long(key) {
                    key[1] = self.long_keys.len() as u64;
                    self.long_keys.extend_from_slice(bytes(row));
                }
                table.slots[at] = Slot { key, id: self.len };
                table.used += 1;
                self.len += 1;
                firsts.push(row as u32);
            }
            table.slots[at].id
        };
        keys.into_iter().enumerate().map(id_of).collect()
    }
}

/// A hash of each key. Each `seed` spreads the keys independently of the others.
pub fn key_hashes(keys: &Column, seed: u64) -> Vec<u64> {
    let hasher = foldhash::quality::FixedState::with_seed(seed + 1);
    match keys {
        Column::Int(values) => values.iter().map(|n| hasher.hash_one(n)).collect(),
        Column::Str(strings) => (0..strings.len()).map(|row| hasher.hash_one(strings.bytes_at(row))).collect(),
        other => {
            let encoded = Encoded::new(other);
            (0..other.len()).map(|row| hasher.hash_one(encoded.get(row))).collect()
        }
    }
}

/// Keys of any type as bytes that are equal exactly when the keys are.
struct Encoded {
    bytes: Vec<u8>,
    starts: Vec<usize>,
}

impl Encoded {
    fn new(keys: &Column) -> Encoded {
        let mut encoded = Encoded { bytes: Vec::with_capacity(16 * keys.len()), starts: vec![0] };
        for row in 0..keys.len() {
            encode(keys, row, &mut encoded.bytes);
            encoded.starts.push(encoded.bytes.len());
        }
        encoded.bytes.extend([0; 16]);
        encoded
    }

    fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.starts[row]..self.starts[row + 1]]
    }

    fn key(&self, row: usize) -> [u64; 2] {
        let len = self.starts[row + 1] - self.starts[row];
        match self.bytes[self.starts[row]..].first_chunk::<16>() {
            Some(wide) if len <= View::INLINE => {
                halves((u128::from_le_bytes(*wide) & ((1 << (8 * len)) - 1)) << 32 | len as u128)
            }
            _ => text_key(self.get(row)),
        }
    }
}

fn encode(keys: &Column, row: usize, out: &mut Vec<u8>) {
    match keys {
        Column::Int(values) => encode_number(values[row], out),
        Column::Double(values) => out.extend(double_rank(values[row]).to_le_bytes()),
        Column::Bool(values) => out.push(u8::from(values[row])),
        Column::Str(strings) => {
            out.extend_from_slice(strings.bytes_at(row));
            out.push(0xff); // Never part of UTF-8.
        }
        Column::Struct(_, fields) => fields.iter().for_each(|field| match field {
            Column::Int(values) => encode_number(values[row], out),
            other => encode(other, row, out),
        }),
        Column::List(extents, items) => {
            let [start, end] = extents[row];
            encode_number(i64::from(end - start), out);
            (start..end).for_each(|item| encode(items, item as usize, out));
        }
        Column::Option(present, inner) => {
            out.push(u8::from(present[row]));
            if present[row] {
                encode(inner, row, out);
            }
        }
        Column::Boxed(values) => super::codec::write_value(&values[row], out),
    }
}

/// A length and then only the bytes that matter, so that a pair of small numbers fits a slot.
#[inline(always)]
fn encode_number(n: i64, out: &mut Vec<u8>) {
    let folded = (n << 1 ^ n >> 63) as u64;
    let len = 8 - folded.leading_zeros() as usize / 8;
    let end = out.len() + 1 + len;
    out.extend_from_slice(&(u128::from(folded) << 8 | len as u128).to_le_bytes());
    out.truncate(end);
}
