//! Columns as bytes, for temporary files that only the process that wrote them reads.

use std::sync::Arc;

use bytemuck::Pod;

use super::offsets::Offsets;
use super::{Column, Decimals, Strings, Value, lay_out};

impl Column {
    /// The bytes name their own type, so nothing about them need stay in memory.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.push(self.tag());
        match self {
            Column::Int(values) => write_ints(values.iter().copied(), out),
            Column::Double(values) => write_slice(values, out),
            Column::Decimal(Decimals::Narrow { unscaled, scale }) => {
                write_len((*scale).into(), out);
                write_ints(unscaled.iter().copied(), out);
            }
            Column::Decimal(Decimals::Any(numbers)) => write_slice(numbers, out),
            Column::Bool(values) => write_slice::<u8>(bytemuck::cast_slice(values), out),
            Column::Str(strings) => {
                write_ints(strings.views().iter().map(|view| view.len() as i64), out);
                write_slice(strings.joined().as_bytes(), out);
            }
            Column::Struct(len, fields) => {
                write_len(*len, out);
                write_len(fields.len(), out);
                fields.iter().for_each(|field| field.write(out));
            }
            Column::List(extents, _) => {
                write_ints(extents.iter().map(|[start, end]| i64::from(end - start)), out);
                self.flatten().write(out);
            }
            Column::Option(present, inner) => {
                write_slice::<u8>(bytemuck::cast_slice(present), out);
                inner.write(out);
            }
            Column::Boxed(values) => write_values(values.iter(), out),
        }
    }

    fn tag(&self) -> u8 {
        match self {
            Column::Int(_) => b'i',
            Column::Double(_) => b'd',
            Column::Decimal(Decimals::Narrow { .. }) => b'm',
            Column::Decimal(Decimals::Any(_)) => b'M',
            Column::Bool(_) => b'b',
            Column::Str(_) => b's',
            Column::Struct(..) => b'(',
            Column::List(..) => b'[',
            Column::Option(..) => b'?',
            Column::Boxed(_) => b'v',
        }
    }

    /// Reads what [`Column::write`] wrote.
    pub fn read(input: &mut &[u8]) -> Option<Column> {
        let flags = |input: &mut &[u8]| Some(Arc::new(read_bytes(input)?.iter().map(|byte| *byte != 0).collect()));
        Some(match input.split_off_first()? {
            b'i' => Column::Int(Arc::new(read_ints(input)?.values())),
            b'd' => Column::Double(Arc::new(bytemuck::pod_collect_to_vec(read_bytes(input)?))),
            b'm' => {
                let scale = read_len(input)? as u16;
                Column::Decimal(Decimals::narrow(read_ints(input)?.values(), scale))
            }
            b'M' => Column::Decimal(Decimals::Any(Arc::new(bytemuck::pod_collect_to_vec(read_bytes(input)?)))),
            b'b' => Column::Bool(flags(input)?),
            b's' => {
                let lengths = read_ints(input)?.values();
                let text = simdutf8::basic::from_utf8(read_bytes(input)?).ok()?;
                Column::Str(Strings::end_to_end(Arc::new(text.into()), &lengths))
            }
            b'(' => Column::Struct(
                read_len(input)?,
                (0..read_len(input)?).map(|_| Column::read(input)).collect::<Option<_>>()?,
            ),
            b'[' => {
                let mut extents = Vec::new();
                lay_out(&mut extents, 0, read_ints(input)?.lengths());
                Column::lists(extents, Column::read(input)?)
            }
            b'?' => Column::Option(flags(input)?, Box::new(Column::read(input)?)),
            b'v' => Column::Boxed(Arc::new(read_values(input)?)),
            _ => return None,
        })
    }
}

fn write_len(len: usize, out: &mut Vec<u8>) {
    out.extend(len.to_ne_bytes());
}

fn write_slice<T: Pod>(values: &[T], out: &mut Vec<u8>) {
    write_len(size_of_val(values), out);
    out.extend_from_slice(bytemuck::cast_slice(values));
}

fn read_len(input: &mut &[u8]) -> Option<usize> {
    Some(usize::from_ne_bytes(input.split_off(..size_of::<usize>())?.try_into().ok()?))
}

fn read_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let len = read_len(input)?;
    input.split_off(..len)
}

fn write_ints(values: impl Iterator<Item = i64> + Clone, out: &mut Vec<u8>) {
    let Offsets { least, width, bytes } = Offsets::new(values);
    out.extend(least.to_ne_bytes());
    write_len(width, out);
    write_slice(&bytes, out);
}

fn read_ints<'a>(input: &mut &'a [u8]) -> Option<Offsets<&'a [u8]>> {
    let least = i64::from_ne_bytes(input.split_off(..size_of::<i64>())?.try_into().ok()?);
    Some(Offsets { least, width: read_len(input)?, bytes: read_bytes(input)? })
}

fn write_values<'a>(values: impl ExactSizeIterator<Item = &'a Value>, out: &mut Vec<u8>) {
    write_len(values.len(), out);
    values.for_each(|value| write_value(value, out));
}

fn read_values(input: &mut &[u8]) -> Option<Vec<Value>> {
    (0..read_len(input)?).map(|_| read_value(input)).collect()
}

pub(super) fn write_value(value: &Value, out: &mut Vec<u8>) {
    let mut tagged = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        write_slice(bytes, out);
    };
    match value {
        Value::None => out.push(b'n'),
        Value::Bool(flag) => out.push(if *flag { b't' } else { b'f' }),
        Value::Int(n) => tagged(b'i', &n.to_ne_bytes()),
        Value::Double(x) => tagged(b'd', &x.to_ne_bytes()),
        Value::Decimal(number) => tagged(b'M', bytemuck::bytes_of(number)),
        Value::SomeNone(depth) => tagged(b'N', &depth.to_ne_bytes()),
        Value::Str(text) => tagged(b's', text.as_bytes()),
        Value::Tuple(_) | Value::List(_) => {
            out.push(if matches!(value, Value::Tuple(_)) { b'(' } else { b'[' });
            write_values(value.items().iter(), out);
        }
        Value::Map(map) => {
            out.push(b'{');
            write_values(map.keys(), out);
            write_values(map.values(), out);
        }
        // Rows never hold the last three.
        Value::Unit | Value::Range(_) | Value::Rdd(_) | Value::Opaque(_) => out.push(b'u'),
    }
}

fn read_value(input: &mut &[u8]) -> Option<Value> {
    Some(match input.split_off_first()? {
        b'n' => Value::None,
        b't' => Value::Bool(true),
        b'f' => Value::Bool(false),
        b'i' => Value::Int(i64::from_ne_bytes(read_bytes(input)?.try_into().ok()?)),
        b'd' => Value::Double(f64::from_ne_bytes(read_bytes(input)?.try_into().ok()?)),
        b'M' => Value::Decimal(bytemuck::try_pod_read_unaligned(read_bytes(input)?).ok()?),
        b'N' => Value::SomeNone(u32::from_ne_bytes(read_bytes(input)?.try_into().ok()?)),
        b's' => str::from_utf8(read_bytes(input)?).ok()?.into(),
        b'(' => Value::tuple(read_values(input)?),
        b'[' => Value::list(read_values(input)?),
        b'{' => Value::Map(Arc::new(read_values(input)?.into_iter().zip(read_values(input)?).collect())),
        _ => Value::Unit,
    })
}
