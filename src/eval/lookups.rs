//! A map or list that a lambda captured, made ready for looking up whole columns.

use super::tree::{ConstantTable, Expr, Op};
use crate::data::{Column, Lookup, Type, Value};
use crate::library::Signature;

/// The table that `call` looks its second argument up in, if that is what it does.
pub fn table_of<'e>(signature: &Signature, call: &'e Expr) -> Option<&'e ConstantTable> {
    let holder = call.args.first()?;
    let Op::Const(constant) = &holder.op else { return None };
    // A table of keys tells -0.0 from 0.0, which a collection does not.
    let has_fractions = |ty: &Type| ty.contains(&|ty| matches!(ty.plain(), Type::Float | Type::Double));
    if signature.look_up().is_none() || has_fractions(&call.args[1].ty) || *holder.ty.parts()[0] != call.args[1].ty {
        return None;
    }
    constant.table.get_or_init(|| ConstantTable::new(&constant.value, &holder.ty)).as_ref()
}

impl ConstantTable {
    fn new(holder: &Value, ty: &Type) -> Option<ConstantTable> {
        let parts = ty.parts();
        if !parts[0].is_ordered() {
            return None;
        }
        let (keys, values) = match holder {
            Value::Map(set) if parts.len() == 1 => (Column::from_values(parts[0], set.keys()), Column::units(0)),
            Value::Map(map) => {
                let values = map.values().chain([&Value::None]);
                (Column::from_values(parts[0], map.keys()), Column::from_values(parts[1], values))
            }
            Value::List(items) => (Column::from_values(parts[0], items.iter()), Column::units(0)),
            _ => return None,
        };
        Some(ConstantTable { keys: Lookup::new(&keys), values })
    }

    pub fn values_at(&self, mut places: Vec<u32>) -> Column {
        let blank = self.values.len() as u32 - 1;
        places.iter_mut().for_each(|place| *place = blank.min(*place));
        self.values.take(&places)
    }
}
