//! Reading a column as another type than its own: the one that `types` names, or that it has with the other files.

use crate::data::time::MICROS_PER_DAY;
use crate::data::{Column, Decimal, Rounding, Stored, Type};
use crate::formats::scalar::with_article;

/// Whether `types` may ask for a column of type `own` as a `wanted`.
pub fn can_be_declared(own: &Type, wanted: &Type) -> bool {
    match wanted {
        Type::Int | Type::Long => own.digits().is_some_and(|digits| digits.scale == 0),
        Type::Decimal(_) => own.digits().is_some(),
        Type::Double => own.is_number(),
        Type::Str => matches!(own.required(), Type::Decimal(_)),
        Type::NanoTimestamp => own.time_kind().is_some(),
        _ => false,
    }
}

/// Whether a file's plain column of type `own` may be part of a table's that is a `wanted`.
pub fn can_be_widened(own: &Type, wanted: &Type) -> bool {
    match wanted {
        _ if *own == Type::Nothing => true,
        _ if wanted.is_whole() => own.is_whole(),
        _ if let Some((_, has_zone)) = wanted.time_kind() => {
            own.time_kind().is_some() || *own == Type::Date && !has_zone
        }
        Type::Double => matches!(own.plain(), Type::Int | Type::Float | Type::Double),
        Type::Decimal(digits) => own.digits().is_some_and(|own| own.scale <= digits.scale),
        Type::Str => matches!(own, Type::Str | Type::Stored(Stored::Json | Stored::Enum)),
        Type::Stored(Stored::Binary(_)) => matches!(own, Type::Stored(Stored::Binary(_))),
        _ => own == wanted,
    }
}

/// Plain `values` of type `own` as `wanted`. Only a Double that `is_declared` may lose a digit.
pub fn retyped(values: Column, own: &Type, wanted: &Type, is_declared: bool) -> Result<Column, String> {
    let (own, wanted) = (own.plain(), wanted.plain());
    if own == wanted || own.is_whole() && wanted.is_whole() {
        return Ok(values);
    }
    if (own, wanted) == (&Type::Date, &Type::Timestamp) {
        return Ok(Column::ints(values.as_ints().iter().map(|days| days.saturating_mul(MICROS_PER_DAY))));
    }
    if own.digits().is_some() {
        let numbers = || values.values().map(|value| value.decimal());
        let refuse_unless = |fits: &dyn Fn(Decimal) -> bool| numbers().find(|n| !fits(*n)).map_or(Ok(()), Err);
        let misfit = |number| format!("it has {number}, which is not {}", with_article(wanted));
        match wanted {
            Type::Str => return Ok(Column::Str(numbers().map(|number| number.to_string()).collect())),
            Type::Int | Type::Long => {
                let whole = numbers().map(|number| number.to_int(Rounding::Unnecessary).ok_or_else(|| misfit(number)));
                return whole.collect::<Result<Vec<_>, _>>().map(Column::ints);
            }
            Type::Decimal(digits) if is_declared => refuse_unless(&|number| digits.hold(number)).map_err(misfit)?,
            Type::Double if !is_declared => refuse_unless(&Decimal::survives_as_double).map_err(|number| {
                format!(
                    "another file has Doubles there, and a Double would round {number}; \
                     name it in types as \"Double\" to allow that, or read the files one by one"
                )
            })?,
            _ => {}
        }
    }
    Ok(values.convert(wanted).unwrap_or(values))
}
