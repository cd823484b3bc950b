//! Lets a function be written once, on Rust types, and run on both values and columns.

use std::sync::Arc;

use crate::data::{Column, Decimal, Decimals, MAX_BATCH_BYTES, Strings, Value, lay_out};
use crate::jvm::regexes::Pattern;

/// `lift!(|text: &str, n: i64| …)` is that function's [`super::table::Code`].
macro_rules! lift {
    (|$($name:ident: $ty:ty),*| $body:expr) => {{
        use $crate::library::lift::{Lifted, Returned};
        $crate::library::table::plain(|args, _| {
            let mut args = args.iter();
            $(let $name = <$ty as Lifted>::of(args.next().unwrap_or(&$crate::data::Value::Unit));)*
            Returned::value($body)
        })
        .with_kernel(|columns, len| {
            let mut rest = columns.iter();
            $(let $name = <$ty as Lifted>::reader(rest.next()?, len)?;)*
            let results = (0..len).map(|row| {
                $(let $name = <$ty as Lifted>::at($name, row);)*
                $body
            });
            Returned::column(results, &columns[0])
        })
    }};
}
pub(super) use lift;

pub trait Lifted<'a> {
    type Reader: Copy;
    fn of(value: &'a Value) -> Self;
    fn reader(column: &'a Column, len: usize) -> Option<Self::Reader>;
    fn at(reader: Self::Reader, row: usize) -> Self;
}

pub trait Returned: Sized {
    fn value(self) -> Result<Value, String>;

    /// A column of the results, or a shorter one if one failed or they outgrew a batch. Strings that
    /// are borrowed are parts of those in `first`, the first argument.
    fn column(results: impl Iterator<Item = Self>, first: &Column) -> Option<Column>;
}

macro_rules! primitive {
    ($($ty:ty: $variant:ident, $read:ident;)*) => {$(
        impl<'a> Lifted<'a> for $ty {
            type Reader = &'a [$ty];

            fn of(value: &Value) -> $ty {
                value.$read()
            }

            fn reader(column: &'a Column, len: usize) -> Option<&'a [$ty]> {
                if let Column::$variant(values) = column { values.get(..len) } else { None }
            }

            #[inline(always)]
            fn at(reader: &[$ty], row: usize) -> $ty {
                reader[row]
            }
        }

        impl Returned for $ty {
            fn value(self) -> Result<Value, String> {
                Ok(self.into())
            }

            #[inline(always)]
            fn column(results: impl Iterator<Item = $ty>, first: &Column) -> Option<Column> {
                let mut values = Vec::with_capacity(first.len());
                values.extend(results);
                Some(Column::$variant(Arc::new(values)))
            }
        }
    )*};
}

primitive! {
    i64: Int, int;
    f64: Double, double;
    bool: Bool, is_true;
}

impl<'a> Lifted<'a> for Decimal {
    type Reader = &'a Decimals;

    fn of(value: &Value) -> Decimal {
        value.decimal()
    }

    fn reader(column: &'a Column, _: usize) -> Option<&'a Decimals> {
        if let Column::Decimal(numbers) = column { Some(numbers) } else { None }
    }

    #[inline(always)]
    fn at(reader: &Decimals, row: usize) -> Decimal {
        reader.get(row)
    }
}

impl Returned for Decimal {
    fn value(self) -> Result<Value, String> {
        Ok(self.into())
    }

    fn column(results: impl Iterator<Item = Decimal>, _: &Column) -> Option<Column> {
        Some(Column::Decimal(results.collect()))
    }
}

impl<'a> Lifted<'a> for &'a str {
    type Reader = &'a Strings;

    fn of(value: &'a Value) -> &'a str {
        value.str()
    }

    fn reader(column: &'a Column, _: usize) -> Option<&'a Strings> {
        if let Column::Str(strings) = column { Some(strings) } else { None }
    }

    #[inline(always)]
    fn at(reader: &'a Strings, row: usize) -> &'a str {
        reader.get(row)
    }
}

impl<'a> Lifted<'a> for &'a Pattern {
    type Reader = &'a Pattern;

    fn of(value: &'a Value) -> &'a Pattern {
        let pattern = if let Value::Opaque(any) = value { any.downcast_ref() } else { None };
        pattern.expect("the checker compiles what is given for a Regex")
    }

    fn reader(column: &'a Column, _: usize) -> Option<&'a Pattern> {
        if let Column::Boxed(values) = column { values.first().map(Lifted::of) } else { None }
    }

    fn at(reader: &'a Pattern, _: usize) -> &'a Pattern {
        reader
    }
}

impl Returned for String {
    fn value(self) -> Result<Value, String> {
        Ok(self.into())
    }

    fn column(results: impl Iterator<Item = String>, _: &Column) -> Option<Column> {
        let mut bytes = 0;
        let fits = |text: &String| {
            bytes += text.len();
            bytes <= MAX_BATCH_BYTES
        };
        Some(Column::Str(results.take_while(fits).collect()))
    }
}

impl Returned for &str {
    fn value(self) -> Result<Value, String> {
        Ok(self.into())
    }

    #[inline(always)]
    fn column(results: impl Iterator<Item = Self>, first: &Column) -> Option<Column> {
        let source = <&str>::reader(first, 0)?;
        Some(Column::Str(source.with_views(results.map(|piece| source.view_of(piece)).collect())))
    }
}

impl Returned for Vec<&str> {
    fn value(self) -> Result<Value, String> {
        Ok(Value::list(self))
    }

    fn column(results: impl Iterator<Item = Self>, first: &Column) -> Option<Column> {
        let mut lengths = Vec::new();
        let items = Returned::column(results.inspect(|pieces| lengths.push(pieces.len())).flatten(), first)?;
        let mut extents = Vec::new();
        lay_out(&mut extents, 0, lengths.into_iter());
        Some(Column::lists(extents, items))
    }
}

impl<T: Returned + Default> Returned for Option<T> {
    fn value(self) -> Result<Value, String> {
        self.map_or(Ok(Value::None), T::value)
    }

    fn column(results: impl Iterator<Item = Self>, first: &Column) -> Option<Column> {
        let mut present = Vec::new();
        let values =
            T::column(results.inspect(|result| present.push(result.is_some())).map(Option::unwrap_or_default), first)?;
        Some(Column::optional(Arc::new(present), values))
    }
}

impl<T: Returned, E: Into<String>> Returned for Result<T, E> {
    fn value(self) -> Result<Value, String> {
        self.map_err(Into::into)?.value()
    }

    #[inline(always)]
    fn column(results: impl Iterator<Item = Self>, first: &Column) -> Option<Column> {
        T::column(results.map_while(Result::ok), first)
    }
}
