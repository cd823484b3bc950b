//! The operators that an expression called in the driver, noted as the local engine notes them, for advice.

use std::ops::Range;

use crate::data::{Need, StorageLevel, Type, Value};
use crate::diagnostic::Span;
use crate::driver::Driver;
use crate::eval::{Argument, Expr, Function, Op, OperatorCall, cheap_value, need};
use crate::library::{Narrow, Operator, Signature, Storage, Wide};
use crate::lineage::{Class, Compute, Persisted, RddId};

struct Walk<'a> {
    driver: &'a mut Driver,
    statement: Span,
    /// The RDDs from this one on are the expression's, and no call has claimed them yet.
    unclaimed: RddId,
    /// What is known of its variables, by slot.
    frame: Vec<Option<Value>>,
}

/// `expr` has run, and made the RDDs from `first_new` on.
pub fn note_calls(driver: &mut Driver, expr: &Expr, first_new: RddId, statement: Span) {
    Walk { driver, statement, unclaimed: first_new, frame: Vec::new() }.value(expr);
}

impl Walk<'_> {
    /// Nothing if only the driver knows.
    fn value(&mut self, expr: &Expr) -> Option<Value> {
        match &expr.op {
            Op::Const(constant) => Some(constant.value.clone()),
            Op::Local(slot, _) => self.frame.get(*slot)?.clone(),
            Op::Convert { .. } if matches!(expr.ty, Type::Rdd(_)) => self.value(&expr.args[0]),
            Op::Block(slots) => {
                for (slot, step) in slots.iter().zip(&expr.args) {
                    let value = self.value(step);
                    self.frame.resize(self.frame.len().max(slot + 1), None);
                    self.frame[*slot] = value;
                }
                self.value(&expr.args[slots.len()])
            }
            Op::Call(signature) if let Some(operator) = signature.operator() => self.call(operator, signature, expr),
            // They may not have run.
            Op::Lambda(_) | Op::If => None,
            _ if expr.ty == Type::Bool
                && !expr.any(&|part| matches!(part.op, Op::Local(..)))
                && !expr.has_effects() =>
            {
                cheap_value(expr)
            }
            _ => {
                expr.args.iter().for_each(|arg| drop(self.value(arg)));
                None
            }
        }
    }

    /// The rules read RDDs, functions and flags. Of other arguments they need only the place.
    fn argument(&mut self, arg: &Expr) -> Option<Argument> {
        if let Op::Lambda(_) = arg.op {
            let is_known = |slot: usize| self.frame.get(slot).is_some_and(Option::is_some);
            let frame: Vec<Value> = self.frame.iter().map(|value| value.clone().unwrap_or_default()).collect();
            let is_closed = need::of_slots(arg, &Need::All).into_keys().all(is_known);
            return is_closed.then(|| Argument::Function(Function::close(arg, &frame)));
        }
        let value = self.value(arg).or((!matches!(arg.ty, Type::Rdd(_) | Type::Bool)).then_some(Value::Unit))?;
        Some(Argument::Value(value, arg.ty.clone(), arg.span))
    }

    fn call(&mut self, operator: Operator, signature: &'static Signature, expr: &Expr) -> Option<Value> {
        let args: Vec<Option<Argument>> = expr.args.iter().map(|arg| self.argument(arg)).collect();
        let args = args.into_iter().collect::<Option<Vec<_>>>()?;
        let call = OperatorCall { operator, signature, args, result: expr.ty.clone(), span: expr.span };
        let (value, made) = match (operator, &expr.ty) {
            (Operator::Storage(how), Type::Rdd(_)) => {
                let mark = self.driver.lineage.marks.get_mut(call.rdd("self"));
                // The driver tells the true level when it is next asked what it holds, but not the call's place.
                if how == Storage::Persist {
                    mark.storage.get_or_insert(Persisted { level: StorageLevel::named(""), span: call.span });
                } else if how == Storage::Unpersist {
                    mark.unpersist();
                }
                return Some(call.value("self").clone());
            }
            (_, Type::Rdd(_)) => {
                let made = self.claim(&call)?;
                self.say_how_it_computes(&call, &made);
                (Value::Rdd(made.end - 1), made)
            }
            _ => (Value::Unit, 0..0),
        };
        self.driver.calls.note(call, &value, made, self.statement);
        Some(value).filter(|value| matches!(value, Value::Rdd(_)))
    }

    /// The RDDs that a call made. Those of a sort's sample lie between them, and are not known here.
    fn claim(&mut self, call: &OperatorCall) -> Option<Range<RddId>> {
        let lineage = &self.driver.lineage;
        let known = (self.unclaimed..lineage.len()).filter(|id| lineage.has_rdd(*id));
        let is_its = |id: &RddId| lineage[*id].site == call.site();
        let own: Vec<RddId> = known.skip_while(|id| !is_its(id)).take_while(is_its).collect();
        self.unclaimed = own.last()? + 1;
        Some(own[0]..self.unclaimed)
    }

    fn say_how_it_computes(&mut self, call: &OperatorCall, made: &Range<RddId>) {
        let lineage = &mut self.driver.lineage;
        let cogrouped = made.clone().find(|id| lineage[*id].class == Class::Reported("CoGroupedRDD"));
        lineage[made.end - 1].compute = match (call.operator, cogrouped) {
            (Operator::Narrow(Narrow::Map), _) => Compute::Map(call.function("f")),
            (Operator::Narrow(Narrow::Filter), _) => Compute::Filter(call.function("f")),
            (Operator::Narrow(Narrow::FlatMap), _) => Compute::FlatMap(call.function("f")),
            (Operator::Wide(Wide::Join(kind)), Some(cogrouped)) => Compute::Join(kind, cogrouped),
            _ => return,
        };
    }
}
