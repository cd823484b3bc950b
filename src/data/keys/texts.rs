//! Keys that are strings, or are encoded as bytes.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::slots::{Slot, mix};
use super::{KeyTable, NO_KEY};
use crate::data::encoded::Encoded;
use crate::data::strings::{inline_bits, masked_bits};
use crate::data::{Column, Strings, View, positions};

/// Up to this many keys, the table is in the cache, and most of a batch's keys are usually in it.
const FEW_KEYS: usize = 1 << 16;
/// Up to this length, four words cover a long key.
const MEDIUM: usize = 32;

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

#[inline(always)]
fn text_key(bytes: &[u8]) -> [u64; 2] {
    match bytes.len() {
        0..=View::INLINE => halves(inline_bits(bytes)),
        len => [long_hash(bytes) << 32 | len as u64, 0],
    }
}

impl Encoded {
    #[inline(always)]
    fn key(&self, row: usize) -> [u64; 2] {
        let span = &self.spans[row];
        match self.bytes[span.start..].first_chunk::<16>() {
            Some(wide) if span.len() <= View::INLINE => halves(masked_bits(wide, span.len())),
            _ => text_key(self.get(row)),
        }
    }
}

/// Words that may overlap, so that reading them has no branch on the length, which is from 8 to 32.
#[inline(always)]
fn words(bytes: &[u8]) -> [u64; 4] {
    let last = bytes.len() - 8;
    let word = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().expect("there are 8 bytes"));
    [word(0), word(last.min(8)), word(last.min(16)), word(last)]
}

#[inline(always)]
fn long_hash(bytes: &[u8]) -> u64 {
    if bytes.len() > MEDIUM {
        return FixedState::default().hash_one(bytes);
    }
    let [a, b, c, d] = words(bytes);
    (mix(a, b) ^ mix(d, c).rotate_left(23)) >> 16
}

#[inline(always)]
fn long_keys_equal(a: &[u8], b: &[u8]) -> bool {
    if a.len() > MEDIUM {
        return a == b;
    }
    words(a).into_iter().zip(words(b)).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0
}

impl KeyTable {
    pub(super) fn string_ids<const INSERT: bool>(&mut self, strings: &Strings, firsts: &mut Vec<u32>) -> Vec<u32> {
        let views = strings.views();
        let key = |row: usize| match views[row].len() {
            0..=View::INLINE => halves(views[row].bits()),
            _ => text_key(strings.bytes_at(row)),
        };
        let sorted_out = if self.len() > FEW_KEYS { &[] } else { views };
        let is_long: Vec<bool> = sorted_out.iter().map(|view| view.len() > View::INLINE).collect();
        let long_count = is_long.iter().filter(|is| **is).count();
        let is_mixed = long_count.min(views.len() - long_count) > views.len() / 8;
        if !is_mixed {
            return self.text_ids::<INSERT>(views.len(), key, |row| strings.bytes_at(row), firsts);
        }
        // Short and long keys take different branches, which are guessed right if they come sorted.
        let mut ids = vec![NO_KEY; views.len()];
        for rows in [positions(&is_long, false), positions(&is_long, true)] {
            let row = |at: usize| rows[at] as usize;
            let found = self.text_ids::<false>(rows.len(), |at| key(row(at)), |at| strings.bytes_at(row(at)), firsts);
            rows.iter().zip(found).for_each(|(row, id)| ids[*row as usize] = id);
        }
        if INSERT && ids.contains(&NO_KEY) {
            let rows = positions(&ids.iter().map(|id| *id == NO_KEY).collect::<Vec<_>>(), true);
            let (row, mut new) = (|at: usize| rows[at] as usize, Vec::new());
            let given = self.text_ids::<true>(rows.len(), |at| key(row(at)), |at| strings.bytes_at(row(at)), &mut new);
            rows.iter().zip(given).for_each(|(row, id)| ids[*row as usize] = id);
            firsts.extend(new.into_iter().map(|at| rows[at as usize]));
        }
        ids
    }

    pub(super) fn encoded_ids<const INSERT: bool>(&mut self, keys: &Column, firsts: &mut Vec<u32>) -> Vec<u32> {
        let encoded = Encoded::new(keys);
        self.text_ids::<INSERT>(keys.len(), |row| encoded.key(row), |row| encoded.get(row), firsts)
    }

    fn text_ids<'a, const INSERT: bool>(
        &mut self,
        len: usize,
        key: impl Fn(usize) -> [u64; 2],
        bytes: impl Fn(usize) -> &'a [u8],
        firsts: &mut Vec<u32>,
    ) -> Vec<u32> {
        let table = &mut self.texts;
        let earlier = if let Some(Column::Str(strings)) = &self.keys { strings.text().as_bytes() } else { &[] };
        table.reserve(if INSERT { len } else { 0 }, text_hash);
        let keys: Vec<[u64; 2]> = (0..len).map(key).collect();
        let hashes: Vec<u64> = keys.iter().map(|key| text_hash(*key)).collect();
        let id_of = |(row, mut key): (usize, [u64; 2])| {
            table.look_ahead(&hashes, row);
            let at = if is_long(key) {
                let wanted = bytes(row);
                let stored = |at: usize| {
                    let rest = at.checked_sub(earlier.len()).map_or_else(|| &earlier[at..], |at| &self.long_keys[at..]);
                    &rest[..wanted.len()]
                };
                table.probe(hashes[row], |held| held[0] == key[0] && long_keys_equal(wanted, stored(held[1] as usize)))
            } else {
                table.probe(hashes[row], |held| (held[0] ^ key[0]) | (held[1] ^ key[1]) == 0)
            };
            if INSERT && table.slots[at].id == NO_KEY {
                if is_long(key) {
                    key[1] = (earlier.len() + self.long_keys.len()) as u64;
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
