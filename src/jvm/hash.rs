//! The JVM's and Scala's hash codes. They decide in which partition Spark puts a key.

use crate::data::{Column, Decimal, NANO_SCALE, Type, Value, all_present, time};

/// Scala hashes a number differently inside a tuple or list (`##`) than alone (`hashCode`).
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Alone,
    Inside,
}

/// The `hashCode` of each key.
pub fn hash_codes(keys: &Column, ty: &Type) -> Vec<i32> {
    hashes(keys, ty, Position::Alone)
}

fn hashes(keys: &Column, ty: &Type, position: Position) -> Vec<i32> {
    let (inside, of_parts, ty) = (position == Position::Inside, Position::Inside, ty.plain());
    match keys {
        Column::Int(values) => match ty {
            Type::Date => values.iter().map(|days| date_hash(*days)).collect(),
            Type::Timestamp => values.iter().map(|micros| instant_hash(i128::from(*micros) * 1000)).collect(),
            Type::Long if !inside => values.iter().map(|n| long_hash(*n)).collect(),
            // An Int that fits 32 bits is the JVM's Int.
            _ => values.iter().map(|n| scala_long_hash(*n)).collect(),
        },
        Column::Double(values) if inside => values.iter().map(|x| scala_double_hash(*x)).collect(),
        Column::Double(values) if *ty == Type::Float => values.iter().map(|x| float_hash(*x as f32)).collect(),
        Column::Double(values) => values.iter().map(|x| double_hash(*x)).collect(),
        Column::Decimal(times) if *ty == Type::NanoTimestamp => {
            times.iter().map(|micros| instant_hash(micros.at_scale(NANO_SCALE).unscaled())).collect()
        }
        Column::Decimal(numbers) => numbers.iter().map(decimal_hash).collect(),
        Column::Boxed(values) if let Some(list) = ty.listed() => {
            values.iter().map(|value| unordered_hash(value, ty, list.element())).collect()
        }
        Column::Bool(values) => values.iter().map(|flag| if *flag { 1231 } else { 1237 }).collect(),
        Column::Str(strings) => strings.iter().map(string_hash).collect(),
        Column::Option(present, inner) => {
            let is_option = matches!(ty, Type::Option(_));
            let hashes = hashes(inner, ty.element(), if is_option { of_parts } else { position });
            if is_option {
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
fn instant_hash(nanos: i128) -> i32 {
    let (seconds, nanos) = (nanos.div_euclid(1_000_000_000) as i64, nanos.rem_euclid(1_000_000_000) as i32);
    long_hash(seconds).wrapping_add(nanos.wrapping_mul(51))
}

fn float_hash(x: f32) -> i32 {
    (if x.is_nan() { f32::NAN } else { x }).to_bits() as i32
}

/// As Scala's BigDecimal, which hashes as the whole number or the Double that it equals, if there is one.
fn decimal_hash(number: Decimal) -> i32 {
    let number = number.stripped();
    let (unscaled, scale) = (number.unscaled(), number.scale());
    if scale == 0 {
        return i64::try_from(unscaled).map_or_else(|_| big_integer_hash(unscaled), scala_long_hash);
    }
    // Fifteen digits always survive as a Double.
    if unscaled.unsigned_abs() < 10u128.pow(15) || Decimal::of_double(number.to_double()) == Some(number) {
        return scala_double_hash(number.to_double());
    }
    big_integer_hash(unscaled) ^ scrambled(scale.into()) as i32
}

fn big_integer_hash(n: i128) -> i32 {
    let words = [96, 64, 32, 0].map(|shift| (n.unsigned_abs() >> shift) as i32);
    words.into_iter().fold(0i32, |hash, word| hash.wrapping_mul(31).wrapping_add(word)).wrapping_mul(n.signum() as i32)
}

/// As a Scala Set or Map, whatever the order of its items.
fn unordered_hash(collection: &Value, ty: &Type, item: &Type) -> i32 {
    let Value::Map(map) = collection else { return 0 };
    let (class, items): (&str, Vec<Value>) = match ty {
        Type::Set(_) => ("Set", map.keys().cloned().collect()),
        _ => ("Map", map.iter().map(|(key, value)| Value::pair(key, value)).collect()),
    };
    let (mut sum, mut xor, mut product) = (0u32, 0u32, 1u32);
    for hash in hashes(&Column::from_values(item, &items), item, Position::Inside) {
        let hash = hash as u32;
        (sum, xor, product) = (sum.wrapping_add(hash), xor ^ hash, product.wrapping_mul(hash | 1));
    }
    avalanche(mix(mix(string_hash(class) as u32, sum), xor) ^ scrambled(product) ^ items.len() as u32) as i32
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

fn scrambled(word: u32) -> u32 {
    word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

pub(super) fn mix(state: u32, word: u32) -> u32 {
    (state ^ scrambled(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

pub(super) fn avalanche(state: u32) -> u32 {
    let state = (state ^ state >> 16).wrapping_mul(0x85eb_ca6b);
    let state = (state ^ state >> 13).wrapping_mul(0xc2b2_ae35);
    state ^ state >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hash(value: Value, ty: Type) -> i32 {
        hash_codes(&Column::from_values(&ty, [&value]), &ty)[0]
    }

    #[test]
    fn hashes_are_the_jvms() {
        assert_eq!(hash("hello".into(), Type::Str), 99162322);
        assert_eq!(hash(Value::Int(-7), Type::Int), -7);
        assert_eq!(hash(Value::Int(-7), Type::Long), 6);
        assert_eq!(hash(2.5.into(), Type::Double), 1074003968);
        assert_eq!(hash(Value::pair("a", 1i64), Type::pair(Type::Str, Type::Int)), -1734940110);
        assert_eq!(hash(Value::None, Type::Str.optional()), 0);
    }
}
