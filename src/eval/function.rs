//! A lambda that has been given to an RDD operator: closed over what it saw, and ready for tasks.

use std::collections::HashMap;
use std::sync::Arc;

use super::last_uses::mark_last_uses;
use super::tree::{Expr, Op, Slot};
use super::{Effect, Host, Pure, need};
use crate::data::{Column, Need, Type, Value, text};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval;

pub struct Function {
    /// Parameter `i` is slot `i`.
    pub parameters: Vec<Type>,
    pub body: Expr,
    pub span: Span,
    pub slots: usize,
    /// It prints, counts or draws random numbers, so it must see each row just once, in order.
    pub has_effects: bool,
}

impl Function {
    /// Closes `lambda` over `frame`, which holds the values of the slots around it.
    pub fn close(lambda: &Expr, frame: &[Value]) -> Arc<Function> {
        let mut lambda = lambda.clone();
        let mut own: HashMap<Slot, Slot> = HashMap::new();
        let mut claim = |slots: &mut [Slot]| {
            for slot in slots {
                let next = own.len();
                own.entry(*slot).or_insert(next);
            }
        };
        claim(lambda.slots_mut());
        lambda.rewrite(&mut |expr| {
            if !matches!(expr.op, Op::Local(..)) {
                claim(expr.slots_mut());
            }
        });
        lambda.rewrite(&mut |expr| {
            match expr.op {
                Op::Local(slot, _) if !own.contains_key(&slot) => {
                    *expr = Expr::constant(frame[slot].clone(), expr.ty.clone(), expr.span);
                }
                _ => expr.slots_mut().iter_mut().for_each(|slot| *slot = own[slot]),
            }
            fold_constant(expr);
        });
        Arc::new(Function::of(lambda.ty.fields().to_vec(), lambda.args.remove(0), own.len(), lambda.span))
    }

    /// `body` uses so many `slots`, and none that it does not set but the parameters.
    pub(super) fn of(parameters: Vec<Type>, mut body: Expr, slots: usize, span: Span) -> Function {
        mark_last_uses(&mut body);
        Function { parameters, has_effects: body.has_effects(), body, span, slots }
    }

    pub fn result(&self) -> &Type {
        &self.body.ty
    }

    /// What it reads of its first parameter, if `need` is what is read of its result.
    pub fn needs(&self, need: &Need) -> Need {
        need::of_slots(&self.body, need).remove(&0).unwrap_or_default()
    }

    /// If it gives `(key, row)`, where the key is the row or a field of it: the path to that field.
    pub fn key_in_value(&self) -> Option<Vec<usize>> {
        let (Op::Tuple, [key, value]) = (&self.body.op, &self.body.args[..]) else { return None };
        value.path_from(0).filter(Vec::is_empty).and(key.path_from(0))
    }

    pub fn call(&self, args: &mut [Value], host: &mut dyn Host) -> Result<Value> {
        eval::Rows::new(self.slots, host).apply(0..args.len(), &self.body, args)
    }

    /// The result for every row of a batch, if the column evaluator can give it.
    pub fn call_on_columns(&self, rows: &Column, host: &mut dyn Host) -> Result<Option<Column>> {
        if self.has_effects && (host.is_lazy() || !self.body.only_adds()) {
            return Ok(None);
        }
        let Some(evaluated) = eval::on_columns(self, std::slice::from_ref(rows), host) else { return Ok(None) };
        for (accumulator, amount) in evaluated.added {
            host.effect(Effect::Add(accumulator, amount)).map_err(|error| error.or_at(self.span, "here"))?;
        }
        Ok(Some(evaluated.results))
    }

    /// The same, for a function that has no effects.
    pub fn try_on_columns(&self, rows: &Column, host: &dyn Host) -> Option<Column> {
        eval::on_columns(self, std::slice::from_ref(rows), host).map(|evaluated| evaluated.results)
    }

    /// The result for one row of a batch. An error shows the row.
    pub fn call_on_row(&self, rows: &Column, row: usize, host: &mut dyn Host) -> Result<Value> {
        self.call(&mut [rows.value(row)], host).map_err(|error| with_row(error, &rows.value(row), &self.parameters[0]))
    }

    /// The result for every row of a batch, or the first row's error.
    pub fn call_on_all(&self, rows: &Column, host: &mut dyn Host) -> Result<Column> {
        if let Some(results) = self.call_on_columns(rows, host)? {
            return Ok(results);
        }
        let results: Vec<Value> =
            (0..rows.len()).map(|row| self.call_on_row(rows, row, host)).collect::<Result<_>>()?;
        Ok(Column::from_values(self.result(), &results))
    }
}

pub(super) fn with_row(error: Diagnostic, row: &Value, ty: &Type) -> Diagnostic {
    error.note(format!("the row is {}", text::to_source(row, ty, 200)))
}

/// Works out now what depends on no row: a regex is compiled once, a broadcast map read once.
/// What fails is left, as the rows may never reach it.
fn fold_constant(expr: &mut Expr) {
    let is_range = matches!(expr.as_constant(), Some(Value::Range(_)));
    let foldable = matches!(expr.op, Op::Call(_) | Op::Field(_) | Op::Tuple | Op::Convert { .. })
        && expr.args.iter().all(|arg| arg.as_constant().is_some())
        && !expr.has_effects();
    if (foldable || is_range)
        && let Ok(value) = eval::Rows::new(0, &mut Pure(None)).eval(expr)
    {
        *expr = Expr::constant(value, expr.ty.clone(), expr.span);
    }
}
