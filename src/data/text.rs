//! Values as text: as Scala's `toString`, as source code, and as a table's cells.

use std::fmt::Write;

use super::types::STATS;
use super::{Decimal, Rounding, StorageLevel, Type, Value, quoted_field, time};

/// How strings and tuples are written.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Scala,
    Source,
}

/// What `toString` gives: `(a,1)`, `List(1, 2)`.
pub fn to_string(value: &Value, ty: &Type) -> String {
    let mut out = String::new();
    write(value, ty, Style::Scala, usize::MAX, &mut out);
    out
}

/// The value as it would be typed, `("a", 1)`, cut to about `limit` characters.
pub fn to_source(value: &Value, ty: &Type, limit: usize) -> String {
    let mut out = String::new();
    write(value, ty, Style::Source, limit.saturating_mul(4), &mut out);
    shorten(&out, limit)
}

pub fn shorten(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_string(),
    }
}

/// A string in quotes, for a message.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(shorten(text, 60)).to_string()
}

/// "1 row", "2 rows".
pub fn counted(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// Rising numbers, with runs written as `1-4`.
pub fn id_runs(ids: impl IntoIterator<Item = usize>) -> String {
    let ids: Vec<usize> = ids.into_iter().collect();
    let run = |run: &[usize]| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        few => few.iter().map(usize::to_string).collect::<Vec<_>>().join(", "),
    };
    ids.chunk_by(|a, b| a + 1 == *b).map(run).collect::<Vec<_>>().join(", ")
}

/// In at most five columns: "9999", "12.3k", "456M".
pub fn short_count(count: usize) -> String {
    let power = if count < 10_000 { 0 } else { (count.ilog(1000) as usize).min(4) };
    let scaled = count as f64 / 1000f64.powi(power as i32);
    format!("{scaled:.*}{}", usize::from(power > 0 && scaled < 99.9), ["", "k", "M", "G", "T"][power])
}

/// "3.2 ms", "1.25 s", "12.5 min", "2.25 h".
pub fn duration(millis: f64) -> String {
    if millis < 1000.0 {
        format!("{millis:.*} ms", if millis < 1.0 { 2 } else { 1 })
    } else if millis < 120e3 {
        format!("{:.2} s", millis / 1000.0)
    } else if millis < 7200e3 {
        format!("{:.1} min", millis / 60e3)
    } else {
        format!("{:.2} h", millis / 3600e3)
    }
}

/// A number to five figures, for a label.
pub fn approximately(x: f64) -> String {
    let rounded = format!("{x:.4e}").parse::<f64>().unwrap_or(x);
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

/// "1.5 MiB".
pub fn byte_size(bytes: usize) -> String {
    large_byte_size(bytes as u64)
}

/// For a cluster's figures, which a 32-bit build could not hold in a `usize`.
pub fn large_byte_size(bytes: u64) -> String {
    match (bytes.max(1).ilog(1024) as usize).min(4) {
        0 => format!("{bytes} B"),
        power => format!("{:.1} {}iB", bytes as f64 / 1024f64.powi(power as i32), ["K", "M", "G", "T"][power - 1]),
    }
}

/// `512M`, `1.5 GiB` or a number of bytes.
pub fn parse_byte_size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit = unit.trim().to_uppercase();
    let power =
        ["", "K", "M", "G", "T"].iter().position(|known| *known == unit.trim_end_matches('B').trim_end_matches('I'));
    let bytes =
        number.parse::<f64>().ok().zip(power).map(|(number, power)| (number * 1024f64.powi(power as i32)) as usize);
    bytes.filter(|bytes| *bytes > 0).ok_or("give a size, such as 512M or 4G".into())
}

fn write(value: &Value, ty: &Type, style: Style, limit: usize, out: &mut String) {
    let mut each = |open: &str, separator: &str, len: usize, item: &dyn Fn(usize, &mut String)| {
        out.push_str(open);
        for index in 0..len {
            if out.len() > limit {
                break;
            }
            out.push_str(if index > 0 { separator } else { "" });
            item(index, out);
        }
        out.push(')');
    };
    match (value, ty.required()) {
        (Value::None, _) => out.push_str("None"),
        _ if is_unread(value, ty) => out.push('…'),
        _ if let Type::Option(held) = ty => {
            each("Some(", "", 1, &|_, out| write(&value.clone().into_held(), held, style, limit, out));
        }
        (Value::Tuple(figures), stats) if stats.class() == Some(STATS) && *stats == Type::stats() => {
            let [mean, stdev, max, min] = [1, 2, 3, 4].map(|at| six_places(figures[at].double()));
            let _ = write!(out, "(count: {}, mean: {mean}, stdev: {stdev}, max: {max}, min: {min})", figures[0].int());
        }
        (Value::Tuple(fields), _) if let Some(held) = ty.success() => match &fields[0] {
            Value::None => each("Failure(", "", 1, &|_, out| out.push_str(fields[1].str())),
            some => each("Success(", "", 1, &|_, out| write(&some.clone().into_held(), held, style, limit, out)),
        },
        (Value::Tuple(fields), _) if ty.is_exception() => out.push_str(fields[0].str()),
        (Value::Tuple(fields), _) if ty.methods().is_some() => out.push_str(fields[1].str()),
        (_, Type::Setup(_) | Type::Random) => out.push_str(&ty.to_string()),
        (Value::Str(name), Type::StorageLevel) if style != Style::Source => {
            out.push_str(&StorageLevel::named(name).to_string());
        }
        (Value::Tuple(fields), record @ Type::Record(_, types)) if record.class().is_some() => {
            let separator = if style == Style::Source { ", " } else { "," };
            each(&format!("{record}("), separator, fields.len(), &|at, out| {
                write(&fields[at], &types[at], style, limit, out)
            });
        }
        (Value::Map(set), Type::Set(item)) => each("Set(", ", ", set.len(), &|at, out| {
            if let Some((member, _)) = set.get_index(at) {
                write(member, item, style, limit, out);
            }
        }),
        (_, Type::Broadcast(inner)) => each("Broadcast(", "", 1, &|_, out| write(value, inner, style, limit, out)),
        (Value::Tuple(fields), Type::Partitioner | Type::Accumulator | Type::DoubleAccumulator) => {
            out.push_str(fields[1].str())
        }
        (Value::Tuple(fields), Type::Record(names, types)) => {
            // A field that no step reads is not parsed, and so has no value to show.
            let read: Vec<_> = (0..fields.len()).filter(|at| !is_unread(&fields[*at], &types[*at])).collect();
            each("(", ", ", read.len() + usize::from(read.len() < fields.len()), &|index, out| match read.get(index) {
                Some(&at) => {
                    let _ = write!(out, "{} = ", quoted_field(&names[at]));
                    write(&fields[at], &types[at], style, limit, out);
                }
                None => out.push('…'),
            });
        }
        (Value::Tuple(fields), ty) => {
            let separator = if style == Style::Source { ", " } else { "," };
            each("(", separator, ty.fields().len(), &|at, out| write(&fields[at], &ty.fields()[at], style, limit, out));
        }
        (Value::List(items), ty) => {
            each("List(", ", ", items.len(), &|at, out| write(&items[at], ty.element(), style, limit, out));
        }
        (Value::Map(map), Type::Map(key, item)) => each("Map(", ", ", map.len(), &|at, out| {
            if let Some((k, v)) = map.get_index(at) {
                write(k, key, style, limit, out);
                out.push_str(" -> ");
                write(v, item, style, limit, out);
            }
        }),
        (Value::Str(text), Type::Str | Type::Char) if style == Style::Source => out.push_str(&json_string(text)),
        (Value::Str(text), _) => out.push_str(text),
        (Value::Double(x), Type::Float) => write_float(*x as f32, out),
        (Value::Decimal(micros), Type::NanoTimestamp) => {
            let _ = write!(out, "{}Z", clock_time(time::of_nanos(*micros)));
        }
        (Value::Decimal(number), _) => out.push_str(&number.to_string()),
        (Value::Double(x), _) => write_double(*x, out),
        (Value::Int(days), Type::Date) => out.push_str(&time::date(*days).to_string()),
        (Value::Int(micros), Type::Timestamp) => {
            let _ = write!(out, "{}Z", clock_time(time::date_time(*micros)));
        }
        (Value::Int(n), _) => out.push_str(itoa::Buffer::new().format(*n)),
        (Value::Bool(flag), _) => out.push_str(if *flag { "true" } else { "false" }),
        (Value::Rdd(id), _) => out.push_str(&format!("RDD[{id}]")),
        (Value::Range(range), _) if range.len > 0 => {
            out.push_str(&format!("{} to {} by {}", range.start, range.at(range.len - 1), range.step));
        }
        (Value::Range(_), _) => out.push_str("List()"),
        _ => out.push_str("()"),
    }
}

fn is_unread(value: &Value, ty: &Type) -> bool {
    matches!(value, Value::Unit)
        && !matches!(ty.required(), Type::Unit | Type::Setup(_) | Type::Broadcast(_) | Type::Nothing)
}

/// As Java's `%f`, which rounds the digits that the number prints with.
fn six_places(x: f64) -> String {
    match Decimal::of_double(x).and_then(|exact| exact.rounded(6, Rounding::HalfUp)) {
        Some(rounded) if rounded.unscaled() != 0 => rounded.to_string(),
        _ if x.is_finite() => format!("{x:.6}"),
        _ => to_string(&x.into(), &Type::Double),
    }
}

/// As Java's `Instant`, without its Z: no fraction, or three digits, or six, or nine.
fn clock_time(moment: jiff::civil::DateTime) -> String {
    let is_whole = |unit: &i32| moment.subsec_nanosecond() % unit == 0;
    let digits = [1_000_000_000, 1_000_000, 1000].iter().position(is_whole).unwrap_or(3) * 3;
    format!("{moment:.digits$}")
}

/// `zmij` writes these with no exponent.
pub const USUAL_DOUBLES: std::ops::Range<f64> = 1e-4..1e15;

/// What a table or a CSV file shows for a value that is there. An ordinary amount has no exponent.
pub fn to_cell(value: &Value, ty: &Type) -> String {
    const ORDINARY: std::ops::Range<f64> = 1e-6..1e16;
    match (value, ty.required()) {
        (Value::SomeNone(_), _) => "None".into(),
        (Value::Double(x), Type::Double) if USUAL_DOUBLES.contains(&x.abs()) => {
            zmij::Buffer::new().format_finite(*x).into()
        }
        (Value::Double(x), kind) if ORDINARY.contains(&x.abs()) => {
            let digits = if *kind == Type::Float { (*x as f32).to_string() } else { x.to_string() };
            if digits.contains('.') { digits } else { digits + ".0" }
        }
        (_, plain) => to_string(value, plain),
    }
}

/// As Java, with the fewest digits that tell it from other Floats.
fn write_float(x: f32, out: &mut String) {
    write_double(format!("{x:e}").parse().unwrap_or(f64::NAN), out);
}

/// As Java: `1.0`, `0.001`, `1.0E-4`, `1.0E7`.
pub fn write_double(x: f64, out: &mut String) {
    if x.is_infinite() {
        out.push_str(if x > 0.0 { "Infinity" } else { "-Infinity" });
    } else if x.is_nan() || x == 0.0 || (1e-3..1e7).contains(&x.abs()) {
        let _ = write!(out, "{x:?}");
    } else {
        let scientific = format!("{x:E}");
        out.push_str(&if scientific.contains('.') { scientific } else { scientific.replace('E', ".0E") });
    }
}

fn json_string(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
