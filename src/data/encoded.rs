//! Keys of any type as bytes, for hashing and comparing.

use std::hash::BuildHasher;

use super::value::double_rank;
use super::{Column, Value};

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
pub(super) struct Encoded {
    pub bytes: Vec<u8>,
    pub starts: Vec<usize>,
}

impl Encoded {
    pub fn new(keys: &Column) -> Encoded {
        let mut encoded = Encoded { bytes: Vec::with_capacity(16 * keys.len()), starts: vec![0] };
        for row in 0..keys.len() {
            encode(keys, row, &mut encoded.bytes);
            encoded.starts.push(encoded.bytes.len());
        }
        encoded.bytes.extend([0; 16]);
        encoded
    }

    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.starts[row]..self.starts[row + 1]]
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
        Column::Boxed(values) => encode_value(&values[row], out),
    }
}

/// Two maps are equal whatever the order of their entries.
fn encode_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Map(map) => {
            encode_number(map.len() as i64, out);
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            for (key, value) in entries {
                encode_value(key, out);
                encode_value(value, out);
            }
        }
        Value::Tuple(_) | Value::List(_) => {
            encode_number(value.items().len() as i64, out);
            value.items().iter().for_each(|item| encode_value(item, out));
        }
        // No length starts with this byte.
        plain => {
            out.push(0xff);
            super::codec::write_value(plain, out);
        }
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
