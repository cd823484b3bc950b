//! The types of the language.

use std::fmt;
use std::sync::Arc;

use super::{Digits, Stored};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// The element type of `List()` and `None`. It has no values and fits every type.
    Nothing,
    Unit,
    Int,
    /// The same values as an Int. A negative one hashes differently.
    Long,
    /// Held as a Double that 32 bits hold exactly.
    Float,
    Double,
    Decimal(Digits),
    Bool,
    Str,
    /// Held as a String of one character, which it may stand for. In arithmetic it is its code.
    Char,
    /// Held as days since 1970-01-01.
    Date,
    /// Held as microseconds since 1970-01-01T00:00Z.
    Timestamp,
    /// A Timestamp with nanoseconds, held as a Decimal of microseconds.
    NanoTimestamp,
    Stored(Stored),
    Tuple(Arc<[Type]>),
    Record(Labels, Arc<[Type]>),
    List(Arc<Type>),
    Map(Arc<Type>, Arc<Type>),
    /// Held as a map from its items to Unit.
    Set(Arc<Type>),
    /// `T?`, a cell that may be empty. It does not nest.
    Cell(Arc<Type>),
    /// Scala's Option. It is held as a cell is, but for [`Value::SomeNone`](super::Value::SomeNone).
    Option(Arc<Type>),
    Rdd(Arc<Type>),
    Broadcast(Arc<Type>),
    /// Held as `(id, description, partitions)`.
    Partitioner,
    /// Held as `(id, name)`.
    Accumulator,
    DoubleAccumulator,
    /// Held as a generator, or as Unit for the shared one.
    Random,
    /// A SparkContext, a logger or the like, by its class. Held as Unit, as nothing depends on it.
    Setup(&'static str),
    /// Held as its name.
    StorageLevel,
    /// A String that has been compiled as a regular expression.
    Regex,
    /// Rows that a table verb aggregates, by the number that the checker gave them. It is never a value.
    Group(usize, Arc<Type>),
    /// The same for the rows around one row.
    Window(usize, Arc<Type>),
}

pub(super) const STATS: &str = "StatCounter";

/// What `types` calls a Timestamp with nanoseconds, as SQL does.
pub const NANO_TIMESTAMP: &str = "Timestamp(9)";

const TRY: &str = "scala.util.Try";
const EXCEPTION: &str = "java.lang.Exception";

/// The definition of a class that has methods, which only the checker can read.
#[derive(Clone, Debug)]
pub struct Methods(pub Arc<dyn std::any::Any + Send + Sync>);

impl PartialEq for Methods {
    fn eq(&self, other: &Methods) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Methods {}

/// The names of a record's fields, and of its case class if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Labels {
    names: Arc<[String]>,
    pub class: Option<Arc<str>>,
    /// Those of a user's partitioner. Its second field is its text.
    pub methods: Option<Methods>,
}

impl std::ops::Deref for Labels {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.names
    }
}

impl Type {
    pub fn pair(first: Type, second: Type) -> Type {
        Type::Tuple([first, second].into())
    }

    pub fn record<N: Into<String>>(fields: impl IntoIterator<Item = (N, Type)>) -> Type {
        let (names, types): (Vec<String>, Vec<Type>) = fields.into_iter().map(|(name, ty)| (name.into(), ty)).unzip();
        Type::Record(Labels { names: names.into(), class: None, methods: None }, types.into())
    }

    /// A record type as that of a case class.
    pub fn of_class(mut self, name: &str) -> Type {
        if let Type::Record(labels, _) = &mut self {
            labels.class = Some(name.into());
        }
        self
    }

    pub fn class(&self) -> Option<&str> {
        if let Type::Record(labels, _) = self { labels.class.as_deref() } else { None }
    }

    pub fn methods(&self) -> Option<&Methods> {
        if let Type::Record(labels, _) = self { labels.methods.as_ref() } else { None }
    }

    /// `Try[T]`: the value, or None and the text of an exception.
    pub fn tried(self) -> Type {
        Type::record([("toOption", self.option()), ("exception text", Type::Str)]).of_class(TRY)
    }

    /// The `T` of a `Try[T]`.
    pub fn success(&self) -> Option<&Type> {
        (self.class() == Some(TRY)).then(|| self.fields()[0].element())
    }

    /// What a failed `Try` holds, as Java's `toString` writes it.
    pub fn exception() -> Type {
        Type::record([("exception text", Type::Str)]).of_class(EXCEPTION)
    }

    pub fn is_exception(&self) -> bool {
        self.class() == Some(EXCEPTION)
    }

    /// Whether it is a record only in how it is held, so that its fields are never shown.
    pub fn hides_fields(&self) -> bool {
        self.success().is_some() || self.is_exception() || self.methods().is_some()
    }

    pub fn set(self) -> Type {
        Type::Set(Arc::new(self))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.required(), Type::Str | Type::Char)
    }

    /// A map or a set as the list that it can stand for.
    pub fn listed(&self) -> Option<Type> {
        match self {
            Type::Map(key, value) => Some(Type::pair((**key).clone(), (**value).clone()).list()),
            Type::Set(item) => Some((**item).clone().list()),
            _ => None,
        }
    }

    /// The type that a user's text names, such as `Int` or `Map[String, List[Double]]`.
    pub fn named(name: &str) -> Option<Type> {
        const MAX_NAME_BYTES: usize = 200;
        let name = Some(name.trim()).filter(|name| name.len() <= MAX_NAME_BYTES)?;
        let inside = |start: &str| name.strip_prefix(start)?.strip_suffix(']');
        if let Some(item) = inside("List[") {
            return Some(Type::named(item)?.list());
        }
        if let Some((key, value)) = inside("Map[").and_then(|both| both.split_once(',')) {
            return (key.trim() == "String").then(|| Some(Type::Map(Type::Str.into(), Type::named(value)?.into())))?;
        }
        if let Some(digits) = name.strip_prefix("Decimal(").and_then(|rest| rest.strip_suffix(')')) {
            let (precision, scale) = digits.split_once(',').unwrap_or((digits, "0"));
            return Digits::checked(precision.trim().parse().ok()?, scale.trim().parse().ok()?).map(Type::Decimal);
        }
        if name == NANO_TIMESTAMP {
            return Some(Type::NanoTimestamp);
        }
        Type::SCALARS.into_iter().chain([Type::Long, Type::Float]).find(|ty| ty.to_string() == name)
    }

    /// Those that a cell of a text file may turn out to have.
    pub const SCALARS: [Type; 6] = [Type::Str, Type::Int, Type::Double, Type::Bool, Type::Date, Type::Timestamp];

    /// What `stats()` gives.
    pub fn stats() -> Type {
        let measures = ["mean", "stdev", "max", "min", "sum", "variance"].map(|name| (name, Type::Double));
        Type::record([("count", Type::Long)].into_iter().chain(measures)).of_class(STATS)
    }

    /// What `jobStats()` gives.
    pub fn job_stats() -> Type {
        let counts = ["stages", "skippedStages", "tasks"].map(|name| (name, Type::Int));
        Type::record(counts.into_iter().chain([("shuffleRecords", Type::Long)]))
    }

    /// A row that a reader skipped.
    pub fn reject() -> Type {
        Type::record([("file", Type::Str), ("line", Type::Int), ("reason", Type::Str), ("text", Type::Str)])
    }

    pub fn list(self) -> Type {
        Type::List(Arc::new(self))
    }

    pub fn rdd(self) -> Type {
        Type::Rdd(Arc::new(self))
    }

    /// `T?`. A type that may be None already stays as it is.
    pub fn optional(self) -> Type {
        if self.is_optional() { self } else { Type::Cell(Arc::new(self)) }
    }

    /// `Option[T]`
    pub fn option(self) -> Type {
        Type::Option(Arc::new(self))
    }

    /// `T?`, also in place of an Option.
    pub fn cell(&self) -> Type {
        self.present().clone().optional()
    }

    /// What a cell or an Option holds at last, and any other type itself.
    pub fn present(&self) -> &Type {
        if self.is_optional() { self.element().present() } else { self }
    }

    /// Without what a file said of how it is stored.
    pub fn plain(&self) -> &Type {
        if let Type::Stored(stored) = self { stored.plain() } else { self }
    }

    /// What a value of this type counts as where it is computed with: present, and plain.
    pub fn required(&self) -> &Type {
        self.present().plain()
    }

    /// Whether it may be None: a cell or an Option.
    pub fn is_optional(&self) -> bool {
        matches!(self, Type::Cell(_) | Type::Option(_))
    }

    pub fn is_number(&self) -> bool {
        self.is_whole() || matches!(self.required(), Type::Float | Type::Double | Type::Decimal(_))
    }

    pub fn is_whole(&self) -> bool {
        matches!(self.required(), Type::Int | Type::Long)
    }

    /// Whether one cell of a table can show it: a number, text, a truth value or a time.
    pub fn is_plain_cell(&self) -> bool {
        let ty = self.required();
        ty.is_number() || ty.is_text() || ty.time_kind().is_some() || matches!(ty, Type::Bool | Type::Date)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.required(), Type::List(_) | Type::Map(..) | Type::Set(_))
    }

    /// Those of an exact number.
    pub fn digits(&self) -> Option<Digits> {
        match self.required() {
            Type::Decimal(digits) => Some(*digits),
            other => other.is_whole().then_some(Digits::OF_INTS),
        }
    }

    /// The fields of a tuple or record; nothing for other types.
    pub fn fields(&self) -> &[Type] {
        match self {
            Type::Tuple(types) | Type::Record(_, types) => types,
            _ => &[],
        }
    }

    /// What a tuple's or record's fields are called after a dot.
    pub fn field_names(&self) -> Vec<String> {
        match self {
            Type::Record(names, _) => names.to_vec(),
            other => (1..=other.fields().len()).map(|n| format!("_{n}")).collect(),
        }
    }

    /// What a list, set, cell, Option, RDD or broadcast holds.
    pub fn element(&self) -> &Type {
        self.only_part().unwrap_or(&Type::Nothing)
    }

    fn only_part(&self) -> Option<&Type> {
        match self {
            Type::List(inner) | Type::Set(inner) | Type::Rdd(inner) | Type::Broadcast(inner) => Some(inner),
            Type::Cell(inner) | Type::Option(inner) => Some(inner),
            _ => None,
        }
    }

    /// The types that this one is directly made of.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Map(key, value) => vec![key, value],
            other => other.only_part().into_iter().chain(other.fields()).collect(),
        }
    }

    /// The same kind of type, made of as many other parts.
    pub fn with_parts(&self, mut parts: Vec<Type>) -> Type {
        match self {
            Type::Tuple(_) => Type::Tuple(parts.into()),
            Type::Record(labels, _) => Type::Record(labels.clone(), parts.into()),
            Type::Map(..) => Type::Map(parts.remove(0).into(), parts.remove(0).into()),
            Type::List(_) => parts.remove(0).list(),
            Type::Set(_) => parts.remove(0).set(),
            Type::Cell(_) => parts.remove(0).optional(),
            Type::Option(_) => parts.remove(0).option(),
            Type::Rdd(_) => parts.remove(0).rdd(),
            Type::Broadcast(_) => Type::Broadcast(parts.remove(0).into()),
            plain => plain.clone(),
        }
    }

    pub fn contains(&self, test: &impl Fn(&Type) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.contains(test))
    }

    /// Whether values of this type can be compared and sorted.
    pub fn is_ordered(&self) -> bool {
        !self.contains(&|ty| matches!(ty, Type::Map(..) | Type::Set(_) | Type::Rdd(_)))
    }

    pub fn can_be_a_key(&self) -> bool {
        !self.contains(&|ty| matches!(ty, Type::Rdd(_)))
    }

    /// Whether the type has at most `nodes` parts and `depth` levels. Stops as soon as it has more.
    pub fn is_within(&self, nodes: &mut usize, depth: usize) -> bool {
        if *nodes == 0 || depth == 0 {
            return false;
        }
        *nodes -= 1;
        self.parts().into_iter().all(|part| part.is_within(nodes, depth - 1))
    }
}

/// A field's name as it is typed: in backticks unless it is a plain word.
pub fn quoted_field(name: &str) -> String {
    let plain =
        name.chars().all(|c| c.is_alphanumeric() || c == '_') && name.chars().next().is_some_and(|c| !c.is_numeric());
    if plain { name.to_string() } else { format!("`{name}`") }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Bool => f.write_str("Boolean"),
            Type::Str | Type::Regex => f.write_str("String"),
            Type::Tuple(types) => {
                write!(f, "({})", types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
            }
            _ if let Some(held) = self.success() => write!(f, "Try[{held}]"),
            _ if self.is_exception() => f.write_str("Exception"),
            Type::Record(Labels { class: Some(class), .. }, _) => f.write_str(class),
            Type::Setup(class) => f.write_str(class),
            Type::Set(inner) => write!(f, "Set[{inner}]"),
            Type::Record(names, types) => {
                let fields = names.iter().zip(types.iter());
                let fields: Vec<_> = fields.map(|(name, ty)| format!("{}: {ty}", quoted_field(name))).collect();
                write!(f, "({})", fields.join(", "))
            }
            Type::List(inner) => write!(f, "List[{inner}]"),
            Type::Map(key, value) => write!(f, "Map[{key}, {value}]"),
            Type::Cell(inner) => write!(f, "{inner}?"),
            Type::Option(inner) => write!(f, "Option[{inner}]"),
            Type::Decimal(digits) => digits.fmt(f),
            Type::NanoTimestamp => f.write_str("Timestamp"),
            Type::Stored(stored) => stored.plain().fmt(f),
            Type::Rdd(inner) => write!(f, "RDD[{inner}]"),
            Type::Broadcast(inner) => write!(f, "Broadcast[{inner}]"),
            Type::Group(..) => f.write_str("a group"),
            Type::Window(..) => f.write_str("a window"),
            plain => write!(f, "{plain:?}"),
        }
    }
}
