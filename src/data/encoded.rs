//! Keys of any type as bytes, for hashing and comparing.

use std::hash::BuildHasher;
use std::ops::Range;

use super::value::{key_rank, sorted_entries};
use super::{Column, Decimal, Strings, Value};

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
    /// Where each key lies. At least 16 bytes follow the start of each.
    pub spans: Vec<Range<usize>>,
}

/// Stands for a None among Ints or strings, neither of which can start with it.
const NONE: u8 = 0xfe;
/// Never part of UTF-8.
const END_OF_TEXT: u8 = 0xff;
const WIDE: usize = 16;
/// Longer keys are not given equal room each.
const MAX_STRIDE: usize = 256;

impl Encoded {
    pub fn new(keys: &Column) -> Encoded {
        if let Some(encoded) = Encoded::by_fields(keys) {
            return encoded;
        }
        let (mut bytes, mut spans) = (Vec::with_capacity(WIDE * keys.len()), Vec::with_capacity(keys.len()));
        for row in 0..keys.len() {
            let start = bytes.len();
            encode(keys, row, &mut bytes);
            spans.push(start..bytes.len());
        }
        bytes.extend([0; WIDE]);
        Encoded { bytes, spans }
    }

    /// The same bytes for tuples of Ints and strings with no None, written a field at a time.
    fn by_fields(keys: &Column) -> Option<Encoded> {
        let Column::Struct(len, fields) = keys else { return None };
        let mut stride = WIDE;
        for field in fields {
            stride += match field.split_presence() {
                (None, Column::Int(_)) => 9,
                (None, Column::Str(strings)) => 1 + strings.views().iter().map(|view| view.len()).max()?,
                _ => return None,
            };
        }
        let mut bytes = vec![0; (stride <= MAX_STRIDE).then_some(stride * len)?];
        let mut spans: Vec<Range<usize>> = (0..*len).map(|row| row * stride..row * stride).collect();
        for field in fields {
            match field.split_presence().1 {
                Column::Str(strings) => write_strings(strings, &mut bytes, &mut spans),
                numbers => {
                    for (n, span) in numbers.as_ints().iter().zip(&mut spans) {
                        let (wide, len) = number_bytes(*n);
                        bytes[span.end..span.end + WIDE].copy_from_slice(&wide);
                        span.end += len;
                    }
                }
            }
        }
        Some(Encoded { bytes, spans })
    }

    pub fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.spans[row].clone()]
    }
}

fn write_strings(strings: &Strings, bytes: &mut [u8], spans: &mut [Range<usize>]) {
    for (row, (view, span)) in strings.views().iter().zip(spans).enumerate() {
        let end = span.end + view.len();
        match view.inline_text() {
            Some(wide) => bytes[span.end..span.end + WIDE].copy_from_slice(&wide.to_le_bytes()),
            None => bytes[span.end..end].copy_from_slice(strings.bytes_at(row)),
        }
        bytes[end] = END_OF_TEXT;
        span.end = end + 1;
    }
}

fn encode(keys: &Column, row: usize, out: &mut Vec<u8>) {
    match keys {
        Column::Int(values) => encode_number(values[row], out),
        Column::Double(values) => out.extend(key_rank(values[row]).to_le_bytes()),
        Column::Decimal(numbers) => encode_decimal(numbers.get(row), out),
        Column::Bool(values) => out.push(u8::from(values[row])),
        Column::Str(strings) => {
            out.extend_from_slice(strings.bytes_at(row));
            out.push(END_OF_TEXT);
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
        Column::Option(present, inner) if matches!(**inner, Column::Int(_) | Column::Str(_)) => {
            if present[row] {
                encode(inner, row, out)
            } else {
                out.push(NONE)
            }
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

fn encode_decimal(number: Decimal, out: &mut Vec<u8>) {
    let number = number.stripped();
    let low = number.unscaled() as i64;
    let high = ((number.unscaled() - i128::from(low)) >> 64) as i64;
    [low, high, number.scale().into()].into_iter().for_each(|part| encode_number(part, out));
}

/// Two maps are equal whatever the order of their entries.
fn encode_value(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Map(map) => {
            encode_number(map.len() as i64, out);
            for (key, value) in sorted_entries(map) {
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
            match plain {
                Value::Double(x) => super::codec::write_value(&Value::Double(x + 0.0), out),
                Value::Decimal(number) => super::codec::write_value(&number.stripped().into(), out),
                other => super::codec::write_value(other, out),
            }
        }
    }
}

/// A length and then only the bytes that matter, so that a pair of small numbers fits a slot.
#[inline(always)]
fn number_bytes(n: i64) -> ([u8; WIDE], usize) {
    let folded = (n << 1 ^ n >> 63) as u64;
    let len = 8 - folded.leading_zeros() as usize / 8;
    ((u128::from(folded) << 8 | len as u128).to_le_bytes(), 1 + len)
}

#[inline(always)]
fn encode_number(n: i64, out: &mut Vec<u8>) {
    let (wide, len) = number_bytes(n);
    let end = out.len() + len;
    out.extend_from_slice(&wide);
    out.truncate(end);
}
