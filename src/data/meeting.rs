//! How two types meet: what holds both, and when one may stand for the other.

use std::sync::Arc;

use super::{Digits, Type};

impl Type {
    /// The narrowest type that holds the values of both, if there is one.
    pub fn join(&self, other: &Type) -> Option<Type> {
        let both = |a: &[Type], b: &[Type]| -> Option<Arc<[Type]>> {
            (a.len() == b.len()).then(|| a.iter().zip(b).map(|(a, b)| a.join(b)).collect())?
        };
        Some(match (self, other) {
            _ if self == other => self.clone(),
            (Type::Nothing, ty) | (ty, Type::Nothing) => ty.clone(),
            (Type::Option(a), Type::Option(b)) => a.join(b)?.option(),
            // `null` beside an Option is its None.
            (option @ Type::Option(_), Type::Cell(held)) | (Type::Cell(held), option @ Type::Option(_))
                if **held == Type::Nothing =>
            {
                option.clone()
            }
            _ if self.is_optional() || other.is_optional() => self.present().join(other.present())?.optional(),
            _ if let Some(((ours, has_zone), (theirs, they_have))) = self.time_kind().zip(other.time_kind()) => {
                Type::timestamp(ours.max(theirs), has_zone || they_have)
            }
            (Type::Stored(_), _) | (_, Type::Stored(_)) => self.plain().join(other.plain())?,
            _ if self.is_number() && other.is_number() => join_numbers(self, other),
            (Type::Char, Type::Str) | (Type::Str, Type::Char) => Type::Str,
            (Type::Set(a), Type::Set(b)) => a.join(b)?.set(),
            (Type::List(a), Type::List(b)) => a.join(b)?.list(),
            (Type::Map(k, v), Type::Map(l, w)) => Type::Map(k.join(l)?.into(), v.join(w)?.into()),
            (Type::Tuple(a), Type::Tuple(b)) => Type::Tuple(both(a, b)?),
            (Type::Record(names, a), Type::Record(others, b)) if names == others => {
                Type::Record(names.clone(), both(a, b)?)
            }
            _ => return None,
        })
    }

    /// Whether a value of this type may stand where `wanted` is. One that may be None counts as a `T`.
    pub fn fits(&self, wanted: &Type) -> bool {
        match (self.required(), wanted.required()) {
            (Type::Nothing, _) | (Type::Long, Type::Int) => true,
            (Type::Timestamp | Type::NanoTimestamp, Type::Timestamp | Type::NanoTimestamp) => true,
            (Type::Str | Type::Char, Type::Str | Type::Char | Type::Regex) => true,
            (Type::Int | Type::Long | Type::Decimal(_), Type::Decimal(Digits { is_fixed: false, .. })) => true,
            (have, want) if have.is_number() && want.is_number() => join_numbers(have, want) == *want,
            (have @ Type::Rdd(_), want) => have == want,
            (have, want) => have.has_shape_of(want) && have.parts().iter().zip(want.parts()).all(|(a, b)| a.fits(b)),
        }
    }

    /// Whether `test` holds for any plain part of this type and the part of `other` in its place.
    fn any_pair(&self, other: &Type, test: fn(&Type, &Type) -> bool) -> bool {
        let (have, want) = (self.required(), other.required());
        test(have, want) || have.parts().iter().zip(want.parts()).any(|(a, b)| a.any_pair(b, test))
    }

    /// Whether going from this type to `wanted` makes a Float or a Double of an exact number somewhere.
    pub fn widens_to(&self, wanted: &Type) -> bool {
        self.any_pair(wanted, |have, want| have.digits().is_some() && matches!(want, Type::Float | Type::Double))
    }

    /// Whether a key of this type may belong in another partition once it is a `wanted`.
    pub fn moves_as(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            _ if self == wanted => false,
            (Type::Nothing, _) => false,
            (Type::Option(a), Type::Option(b)) => a.moves_as(b),
            (Type::Option(_), _) | (_, Type::Option(_)) => true,
            (Type::Cell(held), _) => held.moves_as(wanted),
            (_, Type::Cell(held)) => self.moves_as(held),
            (Type::Decimal(a), Type::Decimal(b)) => a.scale != b.scale,
            _ if self.is_number() => {
                let (have, want) = (self.plain(), wanted.plain());
                (have, want) == (self, wanted) || have.moves_as(want)
            }
            _ => self.parts().iter().zip(wanted.parts()).any(|(a, b)| a.moves_as(b)),
        }
    }

    /// Whether converting a value from this type to `to` could change it or fail.
    pub fn needs_conversion(&self, to: &Type) -> bool {
        match (self.plain(), to.plain()) {
            (Type::Nothing, _) => false,
            (Type::Option(a), Type::Option(b)) => a.needs_conversion(b),
            (Type::Cell(a) | Type::Option(a), Type::Cell(b) | Type::Option(b)) => a.needs_conversion(b),
            (Type::Cell(_) | Type::Option(_), _) => true,
            (have, Type::Cell(b) | Type::Option(b)) => have.needs_conversion(b),
            (Type::Decimal(a), Type::Decimal(b)) => b.is_fixed && (a.scale != b.scale || !a.is_fixed),
            (Type::Int | Type::Long | Type::Decimal(_), Type::Float | Type::Double | Type::Decimal(_)) => true,
            (Type::Timestamp, Type::NanoTimestamp) | (Type::NanoTimestamp, Type::Timestamp) => true,
            (have, want) => have.parts().iter().zip(want.parts()).any(|(a, b)| a.needs_conversion(b)),
        }
    }

    /// The type of a state that was `self`, and that a step has made a `result`. It has room for any
    /// number of such steps, where joining the two would grow by a digit with each.
    pub fn after_steps(&self, result: &Type) -> Option<Type> {
        Some(self.join(result)?.zipped(self, &|joined, before| match (joined, before.required()) {
            (Type::Decimal(now), Type::Decimal(was)) if now.scale > was.scale && *was == was.widest() => {
                Some(Type::Decimal(Digits::UNKNOWN))
            }
            (Type::Decimal(now), was @ (Type::Decimal(_) | Type::Int | Type::Long)) if joined != was => {
                Some(Type::Decimal(now.widest()))
            }
            _ => None,
        }))
    }

    /// This type with room for a `result` that was computed from it, as far as no value has to change for that:
    /// a Decimal gets more digits, and a number is no longer tied to the width that a file gave it.
    pub fn with_room_for(&self, result: &Type) -> Type {
        self.zipped(result, &|own, result| match (own.plain(), result.required()) {
            _ if own == result.present() || *result.required() == Type::Nothing => None,
            (Type::Decimal(was), now) if let Some(now) = now.digits() => {
                let keeps_scale = was.is_fixed && now.is_fixed && now.scale <= was.scale;
                Some(Type::Decimal(if keeps_scale { was.widest() } else { was.join(now).widest().loose() }))
            }
            _ if own.time_kind().is_some() => own.join(result.present()).filter(|both| !own.needs_conversion(both)),
            (plain, _) => (plain != own).then(|| plain.clone()),
        })
    }

    /// This type with each part replaced for which `change` has another, given the part of `other` in its place.
    fn zipped(&self, other: &Type, change: &impl Fn(&Type, &Type) -> Option<Type>) -> Type {
        if self.is_optional() {
            return self.with_parts(vec![self.element().zipped(other, change)]);
        }
        let (parts, others) = (self.parts(), other.required().parts());
        if parts.is_empty() || parts.len() != others.len() {
            return change(self, other).unwrap_or_else(|| self.clone());
        }
        self.with_parts(parts.iter().zip(others).map(|(part, other)| part.zipped(other, change)).collect())
    }

    fn has_shape_of(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Record(a, _), Type::Record(b, _)) => a == b,
            (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
            (Type::Setup(a), Type::Setup(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

fn join_numbers(a: &Type, b: &Type) -> Type {
    match (a, b) {
        _ if a == b => a.clone(),
        (Type::Int | Type::Long, Type::Int | Type::Long) => Type::Long,
        (Type::Int | Type::Long, Type::Float) | (Type::Float, Type::Int | Type::Long) => Type::Float,
        _ => a.digits().zip(b.digits()).map_or(Type::Double, |(a, b)| Type::Decimal(a.join(b))),
    }
}
