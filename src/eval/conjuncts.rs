//! A filter as the tests that its `&&`s join, so that a reader can apply them one by one.

use std::cmp::Ordering;

use super::Function;
use super::tree::{Expr, Op};
use crate::data::{Need, Type, Value};
use crate::library::Outcomes;

/// It is tried only on the rows that passed the tests before it.
pub struct Test {
    pub function: Function,
    pub need: Need,
    /// It cannot fail, unless a field that it reads is None.
    pub is_total: bool,
    pub comparison: Option<Comparison>,
}

/// A field of the row against a constant.
pub struct Comparison {
    pub field: usize,
    value: Value,
    outcomes: Outcomes,
    is_constant_first: bool,
}

impl Test {
    /// `filter` must have no effects.
    pub fn all_of(filter: &Function) -> Vec<Test> {
        conjuncts(&filter.body).into_iter().map(|body| Test::new(filter, body)).collect()
    }

    pub fn count_in(filter: &Function) -> usize {
        conjuncts(&filter.body).len()
    }

    fn new(filter: &Function, body: &Expr) -> Test {
        let function = Function { parameters: filter.parameters.clone(), body: body.clone(), ..*filter };
        let need = function.needs(&Need::All);
        Test { function, need, is_total: !body.any(&may_fail), comparison: Comparison::of(body) }
    }

    /// The field that it reads, if it reads just one.
    pub fn only_field(&self) -> Option<usize> {
        match &self.need {
            Need::Parts(fields) if fields.len() == 1 => fields.keys().next().copied(),
            _ => None,
        }
    }
}

fn conjuncts(body: &Expr) -> Vec<&Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![body]);
    while let Some(expr) = pending.pop() {
        match (&expr.op, &expr.args[..]) {
            (Op::If, [first, second, no]) if no.as_constant() == Some(&Value::Bool(false)) => {
                pending.extend([second, first]);
            }
            _ => found.push(expr),
        }
    }
    found
}

fn may_fail(expr: &Expr) -> bool {
    match &expr.op {
        Op::Const(_) | Op::Local(..) | Op::Field(_) | Op::If => false,
        Op::Convert { .. } => field_of_row(expr).is_none() || expr.ty == Type::Regex,
        Op::Call(signature) => {
            let never_fails = ["!", "contains", "startsWith", "endsWith", "isDefined", "isEmpty", "nonEmpty"];
            Outcomes::of(signature.name).is_none() && !never_fails.contains(&signature.name)
        }
        _ => true,
    }
}

/// A filter's lambda with only those of its tests that read no field before `first`, if it has any.
pub fn tests_of_fields_from(filter: &Expr, first: usize) -> Option<Expr> {
    let Op::Lambda(slots) = &filter.op else { return None };
    let is_wanted = |test: &&Expr| {
        super::need::of_slots(test, &Need::All).get(&slots[0]).is_some_and(|need| need.reads_only_from(first))
    };
    let no = Expr::constant(Value::Bool(false), Type::Bool, filter.span);
    let both = |a, b| Expr::new(Op::If, vec![a, b, no.clone()], Type::Bool, filter.span);
    let body = conjuncts(&filter.args[0]).into_iter().filter(is_wanted).cloned().reduce(both)?;
    (!filter.args[0].has_effects()).then(|| Expr { args: vec![body], ..filter.clone() })
}

fn field_of_row(expr: &Expr) -> Option<usize> {
    match (&expr.op, expr.args.first()?) {
        (Op::Convert { .. }, inner) => field_of_row(inner),
        (Op::Field(index), Expr { op: Op::Local(0, _), .. }) => Some(*index),
        _ => None,
    }
}

impl Comparison {
    fn of(expr: &Expr) -> Option<Comparison> {
        let (Op::Call(signature), [left, right]) = (&expr.op, &expr.args[..]) else { return None };
        // Bounds say nothing of NaN, for which only `!=` holds.
        let outcomes = Outcomes::of(signature.name).filter(|outcomes| !outcomes.holds(None))?;
        let is_constant_first = left.as_constant().is_some();
        let (field, constant) = if is_constant_first { (right, left) } else { (left, right) };
        let value = constant.as_constant()?.clone();
        Some(Comparison { field: field_of_row(field)?, value, outcomes, is_constant_first })
    }

    /// Whether it may hold for a value from `least` to `most`.
    pub fn may_hold(&self, least: &Value, most: &Value) -> bool {
        let (Some(from), Some(to)) = (self.order(least), self.order(most)) else { return true };
        let holds =
            |order: Ordering| self.outcomes.holds(Some(if self.is_constant_first { order.reverse() } else { order }));
        let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
        from > to || orders.into_iter().any(|order| (from..=to).contains(&order) && holds(order))
    }

    fn order(&self, bound: &Value) -> Option<Ordering> {
        match (bound, &self.value) {
            (Value::Int(_), Value::Int(_)) | (Value::Str(_), Value::Str(_)) => Some(bound.cmp(&self.value)),
            (Value::Int(_) | Value::Double(_), Value::Double(x)) => bound.double().partial_cmp(x),
            _ => None,
        }
    }
}
