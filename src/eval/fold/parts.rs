//! What a step that merges two states is made of.

use std::sync::Arc;

use crate::data::Type;
use crate::eval::{Expr, Function, Op};
use crate::library::Merge;

/// Its body, with the parameters in place of any other names for them.
fn plain_body(step: &Function) -> Expr {
    let mut body = step.body.clone();
    while let Op::Block(slots) = &body.op
        && body.args[..slots.len()].iter().all(|value| value.place().is_some())
    {
        let (slots, mut result) = (slots.clone(), body.args.pop().expect("a block has a result"));
        for (slot, value) in slots.into_iter().zip(body.args).rev() {
            result.rewrite(&mut |part| {
                if matches!(part.op, Op::Local(read, _) if read == slot) {
                    *part = value.clone();
                }
            });
        }
        body = result;
    }
    body
}

/// The kind of merge, if the step is one call of such a function on its two parameters.
pub fn merge_of(step: &Function) -> Option<Merge> {
    let Expr { op: Op::Call(function), args, .. } = plain_body(step) else { return None };
    let is_parameter = |(at, arg): (usize, &Expr)| matches!(arg.op, Op::Local(slot, _) if slot == at);
    function.merge().filter(|_| args.iter().enumerate().all(is_parameter))
}

/// A step for each field of a tuple, if no field's merge looks at another field.
pub fn parts_of(step: &Function) -> Option<Vec<Arc<Function>>> {
    let [state @ (Type::Tuple(_) | Type::Record(..)), other] = &step.parameters[..] else { return None };
    let Expr { op: Op::Tuple, args, .. } = plain_body(step) else { return None };
    if step.has_effects || state != other {
        return None;
    }
    let part = |(at, (mut body, ty)): (usize, (Expr, &Type))| {
        narrow_to(&mut body, at).then(|| Arc::new(Function::of(vec![ty.clone(); 2], body, step.slots, step.span)))
    };
    args.into_iter().zip(state.fields()).enumerate().map(part).collect()
}

/// Makes each read of field `at` of a parameter a read of the parameter. Says whether they had no other use.
fn narrow_to(expr: &mut Expr, at: usize) -> bool {
    let is_parameter = |expr: &Expr| matches!(expr.op, Op::Local(0 | 1, _));
    if matches!(expr.op, Op::Field(index) if index == at) && is_parameter(&expr.args[0]) {
        expr.op = expr.args.remove(0).op;
        return true;
    }
    !is_parameter(expr) && expr.args.iter_mut().all(|arg| narrow_to(arg, at))
}
