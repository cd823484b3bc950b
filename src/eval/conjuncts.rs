//! A filter as the tests that its `&&`s join, so that a reader can apply them one by one.

use std::cmp::Ordering;

use super::Function;
use super::tree::{Expr, Op, Slot};
use crate::data::{Need, Type, Value};
use crate::library::{Operation, Outcomes, Tag};

/// A variable, and the fields that lead into it.
type Place = (Slot, Vec<usize>);

/// It is tried only on the rows that passed the tests before it.
pub struct Test {
    pub function: Function,
    pub need: Need,
    /// It cannot fail. Where a field that it reads is None, it is false.
    pub is_total: bool,
    pub comparison: Option<Comparison>,
}

/// A field of the row against a constant.
pub struct Comparison {
    pub field: usize,
    value: Value,
    /// What the field is converted to for the comparison.
    ty: Type,
    outcomes: Outcomes,
    is_constant_first: bool,
}

impl Test {
    /// `filter` must have no effects.
    pub fn all_of(filter: &Function) -> Vec<Test> {
        conjuncts(&filter.body).into_iter().map(|body| Test::new(filter, body)).collect()
    }

    /// A guess at the share of rows that pass all the tests of `filter`.
    pub fn likely_share(filter: &Function) -> f64 {
        conjuncts(&filter.body).into_iter().map(likely_share).product()
    }

    fn new(filter: &Function, body: &Expr) -> Test {
        let function = Function { parameters: filter.parameters.clone(), body: body.clone(), ..*filter };
        let need = function.needs(&Need::All);
        let (present, test) = behind_guard(body);
        let is_total = !test.any(&|part| may_fail(part, &present));
        Test { function, need, is_total, comparison: Comparison::of(test) }
    }
}

fn likely_share(test: &Expr) -> f64 {
    /// For a test that names the values that it wants, as `==` and `contains` do, and for any other.
    const NAMED: f64 = 0.1;
    const OTHER: f64 = 0.4;
    match &behind_guard(test).1.op {
        _ if fields_asked_for(test).is_some() => 1.0,
        Op::Call(signature) => match signature.operation() {
            None | Some(Operation::Compare(Outcomes::EQUAL)) => NAMED,
            Some(_) => OTHER,
        },
        _ => OTHER,
    }
}

fn conjuncts(body: &Expr) -> Vec<&Expr> {
    let (mut found, mut pending) = (Vec::new(), vec![body]);
    while let Some(expr) = pending.pop() {
        match (&expr.op, &expr.args[..]) {
            (Op::If, [first, second, _]) if is_conjunction(expr) && fields_asked_for(first).is_none() => {
                pending.extend([second, first]);
            }
            _ => found.push(expr),
        }
    }
    found
}

fn is_conjunction(expr: &Expr) -> bool {
    matches!(expr.op, Op::If) && expr.args[2].as_constant() == Some(&Value::Bool(false))
}

/// If it only asks whether some variables or their fields are there: those.
fn fields_asked_for(expr: &Expr) -> Option<Vec<Place>> {
    if is_conjunction(expr) {
        return Some([fields_asked_for(&expr.args[0])?, fields_asked_for(&expr.args[1])?].concat());
    }
    expr.calls(Tag::IsDefined).then(|| expr.args[0].place().map(|place| vec![place]))?
}

/// A test of fields that may be None first asks whether they are there. Gives those, and the test itself.
fn behind_guard(test: &Expr) -> (Vec<Place>, &Expr) {
    match is_conjunction(test).then(|| fields_asked_for(&test.args[0])).flatten() {
        Some(present) => (present, &test.args[1]),
        None => (Vec::new(), test),
    }
}

fn may_fail(expr: &Expr, present: &[Place]) -> bool {
    match &expr.op {
        Op::Const(_) | Op::Local(..) | Op::Field(_) | Op::If => false,
        Op::Convert { .. } if expr.ty == Type::Regex || field_of_row(expr).is_none() => true,
        Op::Convert { .. } if expr.ty.is_collection() && expr.args[0].ty.present() != expr.ty.present() => true,
        Op::Convert { .. } => expr.unwraps() && expr.args[0].place().is_none_or(|place| !present.contains(&place)),
        Op::Call(signature) => !signature.has(Tag::NeverFails),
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
        let Some(Operation::Compare(outcomes)) = signature.operation() else { return None };
        if outcomes.holds(None) {
            return None;
        }
        let is_constant_first = left.as_constant().is_some();
        let (field, constant) = if is_constant_first { (right, left) } else { (left, right) };
        let value = constant.as_constant().filter(|value| !value.is_none())?.clone();
        Some(Comparison { field: field_of_row(field)?, value, ty: field.ty.clone(), outcomes, is_constant_first })
    }

    /// If it compares whole numbers: one above which it holds for none.
    pub fn at_most(&self) -> Option<i64> {
        let above = if self.is_constant_first { Ordering::Less } else { Ordering::Greater };
        let Value::Int(bound) = self.value else { return None };
        (!self.outcomes.holds(Some(above))).then_some(bound)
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
        match (&bound.convert(&self.ty)?, &self.value) {
            (Value::Double(bound), Value::Double(x)) => bound.partial_cmp(x),
            (bound @ Value::Int(_), Value::Int(_))
            | (bound @ Value::Decimal(_), Value::Decimal(_))
            | (bound @ Value::Str(_), Value::Str(_)) => Some(bound.cmp(&self.value)),
            _ => None,
        }
    }
}
