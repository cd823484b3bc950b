//! Reading a column as another type than its own: the one that `types` names, or that it has with the other files.

use crate::data::{Column, Decimal, Rounding, Type};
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

/// Plain `values` of type `own` as `wanted`. Only a Double that `is_declared` may lose a digit.
pub fn retyped(values: Column, own: &Type, wanted: &Type, is_declared: bool) -> Result<Column, String> {
    let (own, wanted) = (own.plain(), wanted.plain());
    if own == wanted || own.is_whole() && wanted.is_whole() {
        return Ok(values);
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
