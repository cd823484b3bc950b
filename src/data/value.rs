//! One value. It carries no type: a date is an Int, a record a tuple, and `Some(x)` just `x`.

use std::any::Any;
use std::cmp::Ordering;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use super::Decimal;

/// The most items that a range or `List.fill` will put in memory.
pub const MAX_LIST_ITEMS: usize = 50_000_000;

/// Keeps its entries in the order in which they were added.
pub type Map = indexmap::IndexMap<Value, Value, foldhash::fast::RandomState>;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Unit,
    None,
    /// None inside so many `Some`s. No other value needs to show that it is in one.
    SomeNone(u32),
    Bool(bool),
    Int(i64),
    Double(f64),
    Decimal(Decimal),
    Str(Arc<String>),
    Tuple(Arc<[Value]>),
    List(Arc<Items>),
    Map(Arc<Map>),
    /// A list of Ints that is not written out. Only a binding, `for` and `parallelize` see one.
    Range(Arc<Range>),
    Rdd(usize),
    /// Something that a higher layer prepared, such as a compiled regex.
    Opaque(Arc<dyn Any + Send + Sync>),
}

// The checker has proved the type of every value, so these accessors need no error path.
impl Value {
    pub fn int(&self) -> i64 {
        if let Value::Int(n) = self { *n } else { 0 }
    }

    pub fn double(&self) -> f64 {
        match self {
            Value::Double(x) => *x,
            Value::Decimal(number) => number.to_double(),
            other => other.int() as f64,
        }
    }

    pub fn decimal(&self) -> Decimal {
        if let Value::Decimal(number) = self { *number } else { self.int().into() }
    }

    /// `Some` of this value.
    pub fn into_some(self) -> Value {
        match self {
            Value::None => Value::SomeNone(1),
            Value::SomeNone(depth) => Value::SomeNone(depth + 1),
            other => other,
        }
    }

    /// What this Option or cell holds, if it is not None.
    pub fn into_held(self) -> Value {
        match self {
            Value::SomeNone(1) => Value::None,
            Value::SomeNone(depth) => Value::SomeNone(depth - 1),
            other => other,
        }
    }

    /// Scala's Option of a value that may itself be None.
    pub fn option(value: Option<&Value>) -> Value {
        value.map_or(Value::None, |value| value.clone().into_some())
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Bool(true))
    }

    pub fn is_none(&self) -> bool {
        matches!(self, Value::None)
    }

    pub fn str(&self) -> &str {
        if let Value::Str(text) = self { text } else { "" }
    }

    /// The items of a list, or the fields of a tuple.
    pub fn items(&self) -> &[Value] {
        match self {
            Value::List(items) => items,
            Value::Tuple(fields) => fields,
            _ => &[],
        }
    }

    /// A field of a tuple. A field of None is None.
    pub fn field(&self, index: usize) -> &Value {
        self.items().get(index).unwrap_or(self)
    }

    pub fn pair(first: impl Into<Value>, second: impl Into<Value>) -> Value {
        Value::Tuple([first.into(), second.into()].into())
    }

    pub fn tuple(fields: impl IntoIterator<Item = Value>) -> Value {
        Value::Tuple(fields.into_iter().collect())
    }

    pub fn list<T: Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
        Value::List(Arc::new(Items { slots: items.into_iter().map(Into::into).collect(), start: 0 }))
    }

    /// A map of the given pairs. A later pair replaces an earlier one with its key.
    pub fn map<'a>(pairs: impl IntoIterator<Item = &'a Value>) -> Value {
        let entries = pairs.into_iter().map(|pair| (pair.field(0).clone(), pair.field(1).clone()));
        Value::Map(Arc::new(entries.collect()))
    }

    /// A set of the items, in the order in which they first come.
    pub fn set(items: impl IntoIterator<Item = Value>) -> Value {
        Value::Map(Arc::new(items.into_iter().map(|item| (item, Value::Unit)).collect()))
    }

    /// Scala's `==`, by which NaN equals nothing. Keys are compared with `Eq`, by which it equals itself.
    pub fn equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Double(a), Value::Double(b)) => a == b,
            (Value::Tuple(_), Value::Tuple(_)) | (Value::List(_), Value::List(_)) => {
                let (a, b) = (self.items(), other.items());
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals(b))
            }
            (Value::Map(a), Value::Map(b)) => {
                a.len() == b.len() && a.iter().all(|(key, value)| b.get(key).is_some_and(|other| value.equals(other)))
            }
            _ => self == other,
        }
    }

    /// Whether both are one list or map in memory.
    pub fn shares_items_with(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::List(a), Value::List(b)) => Arc::ptr_eq(a, b),
            (Value::Map(a), Value::Map(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// A range as a list, and any other value as it is.
    pub fn written_out(self) -> Result<Value, String> {
        match self {
            Value::Range(range) if range.len > MAX_LIST_ITEMS as u64 => Err(format!(
                "this range has {} items, and a list holds at most {MAX_LIST_ITEMS}; give it to parallelize",
                range.len
            )),
            Value::Range(range) => Ok(Value::list((0..range.len).map(|index| range.at(index)))),
            other => Ok(other),
        }
    }

    /// Roughly how much memory the value takes. Long lists are judged by a few of their items.
    pub fn bytes(&self) -> usize {
        size_of::<Value>()
            + match self {
                Value::Str(text) => 40 + text.len(),
                Value::Tuple(fields) => 16 + fields.iter().map(Value::bytes).sum::<usize>(),
                Value::List(items) => 48 + Value::bytes_of(items),
                Value::Map(map) => {
                    map.last().map_or(0, |(key, value)| map.len().saturating_mul(16 + key.bytes() + value.bytes()))
                }
                _ => 0,
            }
    }

    /// Roughly how much memory the values take, from an even sample.
    pub fn bytes_of(values: &[Value]) -> usize {
        let stride = values.len().div_ceil(32).max(1);
        values.iter().step_by(stride).map(Value::bytes).fold(0, usize::saturating_add).saturating_mul(stride)
    }
}

/// A Double's place in the JVM's total order, in which -0.0 < 0.0 and NaN is greatest.
pub(super) fn double_rank(x: f64) -> u64 {
    let bits = if x.is_nan() { f64::NAN.to_bits() } else { x.to_bits() };
    if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
}

/// The same for a key of a Scala collection, where -0.0 is 0.0.
pub(super) fn key_rank(x: f64) -> u64 {
    double_rank(x + 0.0)
}

/// In an order that does not depend on how they were added.
pub(super) fn sorted_entries(map: &Map) -> Vec<(&Value, &Value)> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    entries
}

impl Ord for Value {
    fn cmp(&self, other: &Value) -> Ordering {
        match (self, other) {
            (Value::Int(a), Value::Int(b)) => a.cmp(b),
            (Value::Str(a), Value::Str(b)) => a.cmp(b),
            (Value::Double(a), Value::Double(b)) => double_rank(*a).cmp(&double_rank(*b)),
            (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
            (Value::Rdd(a), Value::Rdd(b)) => a.cmp(b),
            (Value::Decimal(a), Value::Decimal(b)) => a.cmp(b),
            (Value::Map(a), Value::Map(b)) => sorted_entries(a).cmp(&sorted_entries(b)),
            (Value::None, _) | (_, Value::None) => other.is_none().cmp(&self.is_none()),
            (Value::SomeNone(a), Value::SomeNone(b)) => a.cmp(b),
            (Value::SomeNone(_), _) => Ordering::Less,
            (_, Value::SomeNone(_)) => Ordering::Greater,
            _ => self.items().cmp(other.items()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Value) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        match (self, other) {
            (Value::Double(a), Value::Double(b)) => key_rank(*a) == key_rank(*b),
            (Value::Map(a), Value::Map(b)) => a == b,
            (Value::Tuple(_), Value::Tuple(_)) | (Value::List(_), Value::List(_)) => self.items() == other.items(),
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Value::Int(n) => n.hash(state),
            Value::Double(x) => key_rank(*x).hash(state),
            Value::Decimal(number) => number.hash(state),
            Value::Map(map) => {
                let hashes = map.iter().map(|entry| foldhash::fast::FixedState::default().hash_one(entry));
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            Value::Bool(flag) => flag.hash(state),
            Value::Str(text) => text.hash(state),
            other => other.items().hash(state),
        }
    }
}

macro_rules! value_from {
    ($($ty:ty => |$x:ident| $value:expr;)*) => {
        $(impl From<$ty> for Value {
            fn from($x: $ty) -> Value {
                $value
            }
        })*
    };
}

value_from! {
    i64 => |n| Value::Int(n);
    usize => |n| Value::Int(n as i64);
    f64 => |x| Value::Double(x);
    Decimal => |number| Value::Decimal(number);
    bool => |flag| Value::Bool(flag);
    String => |text| Value::Str(Arc::new(text));
    &str => |text| Value::from(text.to_string());
    &Value => |value| value.clone();
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Value {
        option.map_or(Value::None, Into::into)
    }
}

/// A list's items, with room at both ends so that a fold can grow it either way in linear time.
#[derive(Clone, Debug, Default)]
pub struct Items {
    slots: Vec<Value>,
    start: usize,
}

impl Items {
    pub fn append(&mut self, items: &[Value]) {
        self.slots.extend_from_slice(items);
    }

    pub fn prepend(&mut self, items: &[Value]) {
        if self.start < items.len() {
            let room = items.len() + self.len();
            self.slots.splice(0..0, std::iter::repeat_n(Value::Unit, room));
            self.start += room;
        }
        self.start -= items.len();
        self.slots[self.start..][..items.len()].clone_from_slice(items);
    }
}

impl Deref for Items {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.slots[self.start..]
    }
}

/// `len` Ints, `step` apart.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub start: i64,
    pub step: i64,
    pub len: u64,
}

impl Range {
    pub fn new(start: i64, end: i64, step: i64, inclusive: bool) -> Result<Range, String> {
        if step == 0 {
            return Err("a range's step cannot be 0".into());
        }
        let distance = (i128::from(end) - i128::from(start)) * i128::from(step.signum()) - i128::from(!inclusive);
        let len = if distance < 0 { 0 } else { distance / i128::from(step).abs() + 1 };
        match i64::try_from(len) {
            Ok(len) => Ok(Range { start, step, len: len as u64 }),
            Err(_) => Err("this range has more items than an Int can count".into()),
        }
    }

    pub fn at(&self, index: u64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(index as i64))
    }
}
