//! Putting the results of an `if`'s two sides together.

use std::sync::Arc;

use super::tree::{Expr, Op};
use crate::data::{Column, Decimals, Type};
use crate::library::MAX_BATCH_ITEMS;

/// Whether it is a few operations on plain values, with no effects.
pub fn is_cheap(expr: &Expr) -> bool {
    fn fits(expr: &Expr, budget: &mut usize) -> bool {
        let is_plain = match &expr.op {
            Op::Const(_) | Op::Convert { .. } => {
                !expr.ty.contains(&|ty| matches!(ty, Type::List(_) | Type::Map(..) | Type::Set(_)))
            }
            Op::Local(..) | Op::Field(_) | Op::Tuple | Op::If => true,
            Op::Call(signature) => signature.operation().is_some() && expr.args[0].ty.required().parts().is_empty(),
            _ => false,
        };
        *budget = budget.saturating_sub(1);
        is_plain && *budget > 0 && expr.args.iter().all(|arg| fits(arg, budget))
    }
    let is_numbers = !expr.ty.contains(&|ty| {
        matches!(ty, Type::Str | Type::Char | Type::List(_) | Type::Map(..) | Type::Set(_)) || ty.is_optional()
    });
    is_numbers && fits(expr, &mut 40)
}

/// Each row from `then` where `flags` holds, and else from `otherwise`.
pub fn blend(flags: &[bool], then: &Column, otherwise: &Column) -> Option<Column> {
    fn pick<T: Copy>(flags: &[bool], then: &[T], otherwise: &[T]) -> Arc<Vec<T>> {
        let sides = flags.iter().zip(then.iter().zip(otherwise));
        Arc::new(sides.map(|(flag, (a, b))| std::hint::select_unpredictable(*flag, *a, *b)).collect())
    }
    Some(match (then, otherwise) {
        (Column::Bool(a), Column::Bool(b)) => Column::Bool(pick(flags, a, b)),
        (Column::Int(a), Column::Int(b)) => Column::Int(pick(flags, a, b)),
        (Column::Double(a), Column::Double(b)) => Column::Double(pick(flags, a, b)),
        (Column::Decimal(a @ Decimals::Narrow { scale, .. }), Column::Decimal(b)) => {
            let [a, b] = a.as_comparable(b)?;
            Column::Decimal(Decimals::Narrow { unscaled: pick(flags, a, b), scale: *scale })
        }
        (Column::Struct(len, a), Column::Struct(_, b)) => {
            Column::Struct(*len, a.iter().zip(b).map(|(a, b)| blend(flags, a, b)).collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// One column from two, each with the rows at which its values belong.
pub fn interleave(sides: [(Column, Vec<u32>); 2]) -> Option<Column> {
    let mut both = sides[0].0.emptied();
    let mut order = vec![0; sides[0].1.len() + sides[1].1.len()];
    for (values, rows) in &sides {
        if values.item_count() > MAX_BATCH_ITEMS || values.is_too_wide() {
            return None;
        }
        rows.iter().zip(both.len() as u32..).for_each(|(row, at)| order[*row as usize] = at);
        both.append(values);
    }
    Some(both.take(&order))
}
