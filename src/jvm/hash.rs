//! The JVM's and Scala's hash codes. They decide in which partition Spark puts a key.

use crate::data::{Column, Type, all_present, time};

/// Scala hashes a number differently inside a tuple or list (`##`) than alone (`hashCode`).
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Alone,
    Inside,
    /// The same inside a case class, where an option hashes as `Some` or `None`.
    InClass,
}

/// The `hashCode` of each key.
pub fn hash_codes(keys: &Column, ty: &Type) -> Vec<i32> {
    hashes(keys, ty, Position::Alone)
}

fn hashes(keys: &Column, ty: &Type, position: Position) -> Vec<i32> {
    let inside = position != Position::Alone;
    let of_parts =
        if position == Position::InClass || ty.class().is_some() { Position::InClass } else { Position::Inside };
    match keys {
        Column::Int(values) => match ty {
            Type::Date => values.iter().map(|days| date_hash(*days)).collect(),
            Type::Timestamp => values.iter().map(|micros| instant_hash(*micros)).collect(),
            _ if inside => values.iter().map(|n| scala_long_hash(*n)).collect(),
            _ => values.iter().map(|n| long_hash(*n)).collect(),
        },
        Column::Double(values) if inside => values.iter().map(|x| scala_double_hash(*x)).collect(),
        Column::Double(values) => values.iter().map(|x| double_hash(*x)).collect(),
        Column::Bool(values) => values.iter().map(|flag| if *flag { 1231 } else { 1237 }).collect(),
        Column::Str(strings) => strings.iter().map(string_hash).collect(),
        Column::Option(present, inner) => {
            let hashes = hashes(inner, ty.required(), position);
            if position == Position::InClass {
                let some = |hash: i32| avalanche(mix(product_seed("Some"), hash as u32) ^ 1) as i32;
                let each = hashes.into_iter().zip(present.iter());
                return each.map(|(hash, is)| if *is { some(hash) } else { string_hash("None") }).collect();
            }
            if all_present(present) {
                return hashes;
            }
            hashes.into_iter().zip(present.iter()).map(|(hash, is)| if *is { hash } else { 0 }).collect()
        }
        Column::Struct(len, fields) if !fields.is_empty() => {
            let mut states = vec![product_seed(ty.class().unwrap_or(&format!("Tuple{}", fields.len()))); *len];
            for (field, ty) in fields.iter().zip(ty.fields()) {
                for (state, hash) in states.iter_mut().zip(hashes(field, ty, of_parts)) {
                    *state = mix(*state, hash as u32);
                }
            }
            states.into_iter().map(|state| avalanche(state ^ fields.len() as u32) as i32).collect()
        }
        Column::List(extents, _) => {
            let items = hashes(&keys.flatten(), ty.element(), of_parts);
            let mut rest = &items[..];
            extents
                .iter()
                .map(|[start, end]| list_hash(rest.split_off(..(end - start) as usize).unwrap_or(&[])))
                .collect()
        }
        other => vec![0; other.len()],
    }
}

fn product_seed(class: &str) -> u32 {
    mix(0xcafe_babe, string_hash(class) as u32)
}

fn long_hash(n: i64) -> i32 {
    (n ^ n >> 32) as i32
}

fn double_hash(x: f64) -> i32 {
    long_hash(if x.is_nan() { f64::NAN } else { x }.to_bits() as i64)
}

fn scala_long_hash(n: i64) -> i32 {
    i32::try_from(n).unwrap_or(long_hash(n))
}

fn scala_double_hash(x: f64) -> i32 {
    if x as i64 as f64 == x {
        scala_long_hash(x as i64)
    } else if f64::from(x as f32) == x {
        (x as f32).to_bits() as i32
    } else {
        double_hash(x)
    }
}

fn string_hash(text: &str) -> i32 {
    let step = |hash: i32, unit: u16| hash.wrapping_mul(31).wrapping_add(i32::from(unit));
    if text.is_ascii() { text.bytes().map(u16::from).fold(0, step) } else { text.encode_utf16().fold(0, step) }
}

/// As `java.time.LocalDate`.
fn date_hash(days: i64) -> i32 {
    let date = time::date(days);
    let year = i32::from(date.year());
    year & !0x7ff ^ ((year << 11) + (i32::from(date.month()) << 6) + i32::from(date.day()))
}

/// As `java.time.Instant`.
fn instant_hash(micros: i64) -> i32 {
    let nanos = micros.rem_euclid(1_000_000) as i32 * 1000;
    long_hash(micros.div_euclid(1_000_000)).wrapping_add(nanos.wrapping_mul(51))
}

/// As a Scala `Seq`, which hashes evenly spaced items like the range that they spell.
fn list_hash(items: &[i32]) -> i32 {
    let seed = string_hash("Seq") as u32;
    if let [first, second, ..] = *items {
        let step = second.wrapping_sub(first);
        if items.windows(2).all(|two| two[1].wrapping_sub(two[0]) == step) {
            return avalanche([first, step, items[items.len() - 1]].iter().fold(seed, |h, n| mix(h, *n as u32))) as i32;
        }
    }
    avalanche(items.iter().fold(seed, |state, item| mix(state, *item as u32)) ^ items.len() as u32) as i32
}

pub(super) fn mix(state: u32, word: u32) -> u32 {
    let word = word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    (state ^ word).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

pub(super) fn avalanche(state: u32) -> u32 {
    let state = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
    let state = (state ^ state >> 13).wrapping_mul(0xc2b2_ae35);
    state ^ state >> 16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Value;

    fn hash(value: Value, ty: Type) -> i32 {
        hash_codes(&Column::from_values(&ty, [&value]), &ty)[0]
    }

    #[test]
    fn hashes_are_the_jvms() {
        assert_eq!(hash("hello".into(), Type::Str), 99162322);
        assert_eq!(hash(Value::Int(-7), Type::Int), 6);
        assert_eq!(hash(2.5.into(), Type::Double), 1074003968);
        assert_eq!(hash(Value::pair("a", 1i64), Type::pair(Type::Str, Type::Int)), -1734940110);
        assert_eq!(hash(Value::None, Type::Str.optional()), 0);
    }
}
