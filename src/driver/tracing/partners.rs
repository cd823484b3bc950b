//! The keys of followed rows that find no partner in a join.

use indexmap::IndexSet;

use super::Tracer;
use crate::data::{Need, RowSet, Type, Value};
use crate::diagnostic::Result;
use crate::eval::{Expr, Function, Op, Pure};
use crate::lineage::{Compute, RddId};

pub const MOST_KEYS: usize = 100;

pub struct Unmatched {
    pub rows: u64,
    /// The first that are met, and one more if there are more than [`MOST_KEYS`].
    pub keys: IndexSet<Value>,
    pub ty: Type,
}

impl Unmatched {
    pub(super) fn of(ty: Type) -> Unmatched {
        Unmatched { rows: 0, keys: IndexSet::new(), ty }
    }

    pub(super) fn add(&mut self, rows: u64, key: impl FnOnce() -> Value) {
        self.rows += rows;
        if self.keys.len() <= MOST_KEYS {
            self.keys.insert(key());
        }
    }

    pub(super) fn append(&mut self, more: Unmatched) {
        self.rows += more.rows;
        more.keys.into_iter().for_each(|key| self.add(0, || key));
    }
}

/// The constant map that `expr` looks a key up in, and an expression for just that key.
fn look_up_in(expr: &Expr) -> Option<(Value, Expr)> {
    match &expr.op {
        Op::Call(f)
            if f.look_up().is_some()
                && let Some(table @ Value::Map(_)) = expr.args[0].as_constant() =>
        {
            Some((table.clone(), expr.args[1].clone()))
        }
        Op::Block(slots) => expr.args.iter().enumerate().find_map(|(at, arg)| {
            let (table, key) = look_up_in(arg)?;
            Some((table, Expr::block(slots.iter().copied().zip(expr.args[..at].to_vec()).collect(), key)))
        }),
        Op::Lambda(_) => None,
        _ => expr.args.iter().find_map(look_up_in),
    }
}

impl Tracer<'_, '_> {
    /// If `child` is the part of a verb that looks keys up in a broadcast table: that table, and a row's key.
    fn broadcast_side(&self, child: RddId) -> Option<(Value, Function)> {
        let (Compute::Map(f) | Compute::Filter(f)) = &self.lineage()[child].compute else { return None };
        let (table, body) = look_up_in(&f.body).filter(|_| self.verb_of(child) == Some("joinOn"))?;
        // The user's own key may look something up too, where `keyBy` is given it.
        let is_the_joins = !f.has_effects && self.lineage()[child].site.operator != "keyBy";
        is_the_joins.then(|| (table, Function { parameters: f.parameters.clone(), body, ..**f }))
    }

    pub fn is_broadcast_join(&self, rdd: RddId) -> bool {
        self.broadcast_side(rdd).is_some()
    }

    /// Of these `rows` of its parent, if `child` is a broadcast join.
    pub(super) fn unmatched_in_broadcast(&mut self, child: RddId, rows: &RowSet) -> Result<Option<Unmatched>> {
        let Some((Value::Map(table), key)) = self.broadcast_side(child) else { return Ok(None) };
        let need = key.needs(&Need::All);
        let partitions = self.scan(self.parents(child)[0], rows.partitions(), need, |batches, context| {
            let (mut cursor, mut unmatched) = (rows.cursor(context.partition), Unmatched::of(key.result().clone()));
            while !cursor.is_done()
                && let Some(batch) = batches.next().transpose()?
            {
                let keys = key.call_on_all(&batch.take(&cursor.pick(batch.len())), &mut Pure(None))?;
                keys.values().filter(|key| !table.contains_key(key)).for_each(|key| unmatched.add(1, || key));
            }
            Ok(unmatched)
        })?;
        let mut all = Unmatched::of(key.result().clone());
        partitions.into_iter().for_each(|more| all.append(more));
        Ok(Some(all))
    }
}
