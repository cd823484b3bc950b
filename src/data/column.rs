//! Many values of one type. A batch of rows is one column; cloning it copies no data.

use std::ops::Range;
use std::sync::Arc;

use super::{Decimals, NANO_SCALE, Strings, Type, Value, positions};

/// How many rows an operator hands on at a time, where it has the choice.
pub const BATCH_ROWS: usize = 4096;

pub const BATCH_BYTES: usize = 256 << 10;

/// A batch of several rows may outgrow [`BATCH_BYTES`], but is cut before it passes this by much.
pub const MAX_BATCH_BYTES: usize = 32 * BATCH_BYTES;

/// How many rows make a batch, if `rows` of them take `bytes`: [`BATCH_ROWS`], or fewer if they are large.
pub fn rows_per_batch(rows: usize, bytes: usize) -> usize {
    (BATCH_BYTES as u64 * rows as u64 / bytes.max(1) as u64).clamp(1, BATCH_ROWS as u64) as usize
}

/// Where one list lies in its column of items: `[start, end)`.
pub type Extent = [u32; 2];

#[derive(Clone, Debug)]
pub enum Column {
    /// Ints, dates and timestamps.
    Int(Arc<Vec<i64>>),
    Double(Arc<Vec<f64>>),
    Decimal(Decimals),
    Bool(Arc<Vec<bool>>),
    Str(Strings),
    /// Tuples and records, a column for each field. With no fields, it is so many Units.
    Struct(usize, Vec<Column>),
    /// Lists may overlap and leave gaps, so slicing or repeating one copies no items.
    List(Arc<Vec<Extent>>, Box<Column>),
    /// Which rows are present, and their values. An absent row holds a meaningless one. Only Options nest.
    Option(Arc<Vec<bool>>, Box<Column>),
    /// Maps and other values with no columnar form.
    Boxed(Arc<Vec<Value>>),
}

/// Some rows of a column.
#[derive(Clone)]
pub enum Rows<'a> {
    Range(Range<usize>),
    Picked(&'a [u32]),
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        match self {
            Rows::Range(range) => range.len(),
            Rows::Picked(rows) => rows.len(),
        }
    }

    pub(super) fn copy<T: Clone>(&self, from: &[T], to: &mut Vec<T>) {
        match self {
            Rows::Range(range) => to.extend_from_slice(&from[range.clone()]),
            Rows::Picked(rows) => to.extend(rows.iter().map(|row| from[*row as usize].clone())),
        }
    }

    pub fn gather<T: Clone>(&self, from: &[T]) -> Vec<T> {
        let mut picked = Vec::with_capacity(self.len());
        self.copy(from, &mut picked);
        picked
    }
}

impl Column {
    pub fn new(ty: &Type) -> Column {
        match ty.plain() {
            Type::Int | Type::Long | Type::Date | Type::Timestamp => Column::Int(Arc::default()),
            Type::Float | Type::Double => Column::Double(Arc::default()),
            Type::Decimal(digits) => Column::Decimal(Decimals::narrow(Vec::new(), digits.scale)),
            Type::NanoTimestamp => Column::Decimal(Decimals::narrow(Vec::new(), NANO_SCALE)),
            Type::Bool => Column::Bool(Arc::default()),
            Type::Str | Type::Char => Column::Str(Strings::default()),
            Type::Unit | Type::Nothing | Type::Tuple(_) | Type::Record(..) => {
                Column::Struct(0, ty.fields().iter().map(Column::new).collect())
            }
            Type::List(item) => Column::List(Arc::default(), Box::new(Column::new(item))),
            Type::Cell(inner) | Type::Option(inner) => Column::Option(Arc::default(), Box::new(Column::new(inner))),
            Type::Broadcast(inner) => Column::new(inner),
            _ => Column::Boxed(Arc::default()),
        }
    }

    /// A column of no rows, of the same type.
    pub fn emptied(&self) -> Column {
        match self {
            Column::Int(_) => Column::Int(Arc::default()),
            Column::Double(_) => Column::Double(Arc::default()),
            Column::Decimal(numbers) => Column::Decimal(numbers.emptied()),
            Column::Bool(_) => Column::Bool(Arc::default()),
            Column::Str(_) => Column::Str(Strings::default()),
            Column::Struct(_, fields) => Column::Struct(0, fields.iter().map(Column::emptied).collect()),
            Column::List(_, items) => Column::List(Arc::default(), Box::new(items.emptied())),
            Column::Option(_, inner) => Column::Option(Arc::default(), Box::new(inner.emptied())),
            Column::Boxed(_) => Column::Boxed(Arc::default()),
        }
    }

    /// Drops the rows, and keeps their room.
    pub fn clear(&mut self) {
        match self {
            Column::Int(values) => Arc::make_mut(values).clear(),
            Column::Double(values) => Arc::make_mut(values).clear(),
            Column::Bool(values) => Arc::make_mut(values).clear(),
            Column::Boxed(values) => Arc::make_mut(values).clear(),
            Column::Decimal(numbers) => *numbers = numbers.emptied(),
            Column::Str(strings) => strings.clear(),
            Column::Struct(len, fields) => {
                *len = 0;
                fields.iter_mut().for_each(Column::clear);
            }
            Column::List(extents, items) => {
                Arc::make_mut(extents).clear();
                items.clear();
            }
            Column::Option(present, inner) => {
                Arc::make_mut(present).clear();
                inner.clear();
            }
        }
    }

    pub fn from_values<'a>(ty: &Type, values: impl IntoIterator<Item = &'a Value>) -> Column {
        let mut column = Column::new(ty);
        column.extend(&values.into_iter().collect::<Vec<_>>());
        column
    }

    pub fn units(len: usize) -> Column {
        Column::Struct(len, Vec::new())
    }

    pub fn ints(values: impl IntoIterator<Item = i64>) -> Column {
        Column::Int(Arc::new(values.into_iter().collect()))
    }

    pub fn doubles(values: impl IntoIterator<Item = f64>) -> Column {
        Column::Double(Arc::new(values.into_iter().collect()))
    }

    pub fn bools(values: impl IntoIterator<Item = bool>) -> Column {
        Column::Bool(Arc::new(values.into_iter().collect()))
    }

    pub fn pair(first: Column, second: Column) -> Column {
        Column::Struct(first.len(), vec![first, second])
    }

    pub fn lists(extents: Vec<Extent>, items: Column) -> Column {
        Column::List(Arc::new(extents), Box::new(items))
    }

    /// `Some` of each value.
    pub fn all_some(values: Column) -> Column {
        Column::Option(Arc::new(vec![true; values.len()]), Box::new(values))
    }

    /// `values` as cells, which are also empty wherever `present` is false.
    pub fn optional(present: Arc<Vec<bool>>, values: Column) -> Column {
        match values {
            Column::Option(inner, values) => {
                Column::Option(Arc::new(present.iter().zip(inner.iter()).map(|(a, b)| a & b).collect()), values)
            }
            values => Column::Option(present, Box::new(values)),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Column::Int(values) => values.len(),
            Column::Double(values) => values.len(),
            Column::Bool(values) | Column::Option(values, _) => values.len(),
            Column::Decimal(numbers) => numbers.len(),
            Column::Str(strings) => strings.len(),
            Column::Struct(len, _) => *len,
            Column::List(extents, _) => extents.len(),
            Column::Boxed(values) => values.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A field of a column of tuples. A field of an optional tuple is optional.
    pub fn field(&self, index: usize) -> Column {
        match self {
            Column::Struct(_, fields) if index < fields.len() => fields[index].clone(),
            Column::Option(present, inner) => Column::optional(present.clone(), inner.field(index)),
            unread => Column::units(unread.len()),
        }
    }

    /// Which rows are present, unless all are; and their values.
    pub fn split_presence(&self) -> (Option<&[bool]>, &Column) {
        match self {
            Column::Option(present, values) => ((!all_present(present)).then_some(&present[..]), values),
            required => (None, required),
        }
    }

    pub fn as_ints(&self) -> &[i64] {
        if let Column::Int(values) = self { values } else { &[] }
    }

    pub fn as_bools(&self) -> &[bool] {
        if let Column::Bool(values) = self { values } else { &[] }
    }

    pub fn value(&self, row: usize) -> Value {
        match self {
            Column::Int(values) => Value::Int(values[row]),
            Column::Double(values) => Value::Double(values[row]),
            Column::Decimal(numbers) => Value::Decimal(numbers.get(row)),
            Column::Bool(values) => Value::Bool(values[row]),
            Column::Str(strings) => strings.get(row).into(),
            Column::Struct(_, fields) if fields.is_empty() => Value::Unit,
            Column::Struct(_, fields) => Value::tuple(fields.iter().map(|field| field.value(row))),
            Column::List(extents, items) => {
                Value::list((extents[row][0]..extents[row][1]).map(|item| items.value(item as usize)))
            }
            Column::Option(present, inner) if present[row] => inner.value(row).into_some(),
            Column::Option(..) => Value::None,
            Column::Boxed(values) => values[row].clone(),
        }
    }

    pub fn values(&self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.len()).map(|row| self.value(row))
    }

    /// Adds values. One of another type, such as None, becomes a blank.
    pub fn extend(&mut self, values: &[&Value]) {
        match self {
            Column::Int(to) => Arc::make_mut(to).extend(values.iter().map(|value| value.int())),
            Column::Double(to) => Arc::make_mut(to).extend(values.iter().map(|value| value.double())),
            Column::Bool(to) => Arc::make_mut(to).extend(values.iter().map(|value| value.is_true())),
            Column::Decimal(to) => {
                to.extend(values.iter().map(|value| if let Value::Decimal(n) = value { Some(*n) } else { None }));
            }
            Column::Str(to) => to.extend(values.iter().map(|value| value.str())),
            Column::Boxed(to) => Arc::make_mut(to).extend(values.iter().map(|value| (*value).clone())),
            Column::Struct(len, fields) => {
                *len += values.len();
                for (index, field) in fields.iter_mut().enumerate() {
                    field.extend(&values.iter().map(|value| value.field(index)).collect::<Vec<_>>());
                }
            }
            Column::List(extents, items) => {
                lay_out(Arc::make_mut(extents), items.len(), values.iter().map(|value| value.items().len()));
                items.extend(&values.iter().flat_map(|value| value.items()).collect::<Vec<_>>());
            }
            Column::Option(present, inner) => {
                Arc::make_mut(present).extend(values.iter().map(|value| !value.is_none()));
                if let Column::Option(..) = **inner {
                    let held: Vec<Value> = values.iter().map(|value| (*value).clone().into_held()).collect();
                    return inner.extend(&held.iter().collect::<Vec<_>>());
                }
                inner.extend(values);
            }
        }
    }

    /// The items of every list, or every value that is present, in order.
    pub fn flatten(&self) -> Column {
        match self {
            Column::List(extents, items) => match contiguous(extents) {
                Some(range) => items.slice(range),
                None => items.take(&item_rows(extents)),
            },
            Column::Option(present, inner) => inner.filter(present),
            other => other.clone(),
        }
    }

    /// For each row of [`Column::flatten`], the row that it came from.
    pub fn owners(&self) -> Vec<u32> {
        match self {
            Column::List(extents, _) => {
                let mut owners = Vec::with_capacity(self.item_count());
                for (row, [start, end]) in extents.iter().enumerate() {
                    owners.resize(owners.len() + (end - start) as usize, row as u32);
                }
                owners
            }
            Column::Option(present, _) => positions(present, true),
            other => (0..other.len() as u32).collect(),
        }
    }

    /// How many items all the lists have.
    pub fn item_count(&self) -> usize {
        match self {
            Column::List(extents, _) => extents.iter().map(|[start, end]| (end - start) as usize).sum(),
            other => other.len(),
        }
    }

    /// The memory that the column keeps alive.
    pub fn bytes(&self) -> usize {
        match self {
            Column::Int(_) | Column::Double(_) => 8 * self.len(),
            Column::Decimal(numbers) => numbers.bytes(),
            Column::Bool(values) => values.len(),
            Column::Str(strings) => 16 * strings.len() + strings.text().len(),
            Column::Struct(_, fields) => fields.iter().map(Column::bytes).sum(),
            Column::List(extents, items) => 8 * extents.len() + items.bytes(),
            Column::Option(present, inner) => present.len() + inner.bytes(),
            Column::Boxed(values) => Value::bytes_of(values),
        }
    }

    /// Whether it has several rows, and a copy of them would be too large for a batch.
    pub fn is_too_wide(&self) -> bool {
        self.len() > 1 && self.copied_bytes() > MAX_BATCH_BYTES
    }

    /// Roughly the memory that a copy would take. Rows that share one text or list each count it.
    fn copied_bytes(&self) -> usize {
        fn sampled_sum<T>(rows: &[T], size: impl Fn(&T) -> usize) -> usize {
            // An odd stride, so that it does not fall in step with rows that alternate.
            let stride = (rows.len() / 32) | 1;
            stride * rows.iter().step_by(stride).map(size).sum::<usize>()
        }
        match self {
            Column::Str(strings) => sampled_sum(strings.views(), |view| 16 + view.len()),
            Column::Struct(_, fields) => fields.iter().map(Column::copied_bytes).fold(0, usize::saturating_add),
            Column::List(extents, items) => sampled_sum(extents, |[start, end]| (end - start) as usize)
                .saturating_mul(items.copied_bytes() / items.len().max(1) + 1),
            Column::Option(_, inner) => inner.copied_bytes(),
            other => other.bytes(),
        }
    }

    /// How many of its rows make a batch.
    pub fn batch_rows(&self) -> usize {
        rows_per_batch(self.len(), self.bytes())
    }

    /// The column in slices of at most [`BATCH_ROWS`].
    pub fn batches(self) -> impl Iterator<Item = Column> {
        let len = self.len();
        (0..len).step_by(BATCH_ROWS).map(move |start| self.slice(start..len.min(start + BATCH_ROWS)))
    }
}

/// Whether no row is absent.
pub fn all_present(flags: &[bool]) -> bool {
    memchr::memchr(0, bytemuck::cast_slice(flags)).is_none()
}

/// Adds the extents of lists that lie end to end from item `start`.
pub fn lay_out(extents: &mut Vec<Extent>, mut start: usize, lengths: impl Iterator<Item = usize>) {
    extents.extend(lengths.map(|len| {
        start += len;
        [(start - len) as u32, start as u32]
    }));
    assert!(u32::try_from(start).is_ok(), "a batch holds fewer than 2^32 list items");
}

pub(super) fn contiguous(extents: &[Extent]) -> Option<Range<usize>> {
    let (Some(first), Some(last)) = (extents.first(), extents.last()) else { return Some(0..0) };
    extents.windows(2).all(|two| two[0][1] == two[1][0]).then_some(first[0] as usize..last[1] as usize)
}

pub(super) fn item_rows(extents: &[Extent]) -> Vec<u32> {
    const SHORT: u32 = 4;
    let mut rows = Vec::with_capacity(2 * extents.len());
    for [start, end] in extents {
        // Writing a fixed number and cutting off the spare ones has no loop to mispredict.
        if end - start <= SHORT {
            let len = rows.len() + (end - start) as usize;
            rows.extend_from_slice(&[0, 1, 2, 3].map(|step| start.wrapping_add(step)));
            rows.truncate(len);
        } else {
            rows.extend(*start..*end);
        }
    }
    rows
}
