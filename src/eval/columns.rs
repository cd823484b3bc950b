//! The evaluator on columns. It gives what the one on values would, or gives up: on an error, and
//! on a result too large for one batch. The caller then goes through the batch a row at a time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::choice::{blend, interleave, is_cheap};
use super::lookups::table_of;
use super::tree::{ConstantTable, Expr, Op, Slot};
use super::{Function, Host, Pure, Rows, need};
use crate::data::{BATCH_ROWS, Column, MAX_BATCH_BYTES, NO_KEY, Need, Type, Value, all_present, lay_out, positions};
use crate::library::{LookUp, MAX_BATCH_ITEMS, Signature, Sweep, Tag};

/// Values this small count only by their number: they take far less once they are in a column.
const SMALL_VALUE_BYTES: usize = 64;

/// When a `Try` fails for some row, the rows are tried again in groups of this size.
const RETRIED_ROWS: usize = 64;

pub struct Evaluated {
    pub results: Column,
    /// What the rows add to each accumulator, which has not been told yet.
    pub added: BTreeMap<usize, i64>,
}

/// `arguments` has a column for each parameter.
pub fn on_columns(function: &Function, arguments: &[Column], host: &dyn Host) -> Option<Evaluated> {
    let added = RefCell::default();
    let mut slots: Vec<Option<Column>> = arguments.iter().cloned().map(Some).collect();
    slots.resize(function.slots, None);
    let results = Frame { slots, len: arguments[0].len(), host, added: &added }.eval(&function.body)?;
    Some(Evaluated { results, added: added.into_inner() })
}

/// The variables, each with `len` rows.
struct Frame<'h> {
    slots: Vec<Option<Column>>,
    len: usize,
    host: &'h dyn Host,
    added: &'h RefCell<BTreeMap<usize, i64>>,
}

/// A part of a variable, and which rows have each of the optional records that it lies within.
struct Held<'c> {
    column: &'c Column,
    within: Vec<&'c Arc<Vec<bool>>>,
}

impl Frame<'_> {
    fn eval(&mut self, expr: &Expr) -> Option<Column> {
        let args = &expr.args;
        match &expr.op {
            Op::Const(constant) if !matches!(constant.value, Value::Range(_)) => {
                Some(constant.column(&expr.ty).repeat(0, self.len))
            }
            Op::Local(slot, _) => self.slots[*slot].clone(),
            Op::Tuple => Some(Column::Struct(self.len, args.iter().map(|arg| self.eval(arg)).collect::<Option<_>>()?)),
            Op::Field(_) if let Some(Held { column, within }) = self.held(expr) => {
                Some(within.into_iter().fold(column.clone(), |part, present| Column::optional(present.clone(), part)))
            }
            Op::Field(index) => Some(self.eval(&args[0])?.field(*index)),
            Op::If => self.choose(&args[0], &args[1], &args[2]),
            Op::Block(slots) => {
                for (slot, value) in slots.iter().zip(args) {
                    self.slots[*slot] = Some(self.eval(value)?);
                }
                self.eval(&args[slots.len()])
            }
            Op::Convert { changes_values: false }
                if matches!((&args[0].ty, &expr.ty), (Type::Map(..), Type::Map(..)) | (Type::Set(_), Type::Set(_))) =>
            {
                self.eval(&args[0])
            }
            Op::Convert { .. }
                if args[0].ty.is_optional() && *args[0].ty.element() == expr.ty && !expr.ty.is_optional() =>
            {
                match self.eval(&args[0])? {
                    Column::Option(present, values) if all_present(&present) => Some(*values),
                    _ => None,
                }
            }
            Op::Convert { .. }
                if expr.ty.is_optional() && *expr.ty.element() == args[0].ty && !args[0].ty.is_optional() =>
            {
                Some(Column::all_some(self.eval(&args[0])?))
            }
            Op::Convert { .. } if expr.ty != Type::Regex => self.eval(&args[0])?.convert(&expr.ty),
            Op::Call(_) if expr.is_an_addition() => self.add_to_accumulator(&args[0], &args[1]),
            Op::Call(signature) if signature.has(Tag::Catches) => self.catch_errors(signature, expr),
            Op::Call(signature) => match table_of(signature, expr) {
                Some(table) => self.look_up(signature, expr, table),
                None => self.call(signature, expr),
            },
            _ => None,
        }
    }

    /// A variable or a part of one. Evaluating it would copy a wide record for each field that is read.
    fn held(&self, place: &Expr) -> Option<Held<'_>> {
        match place.op {
            Op::Local(slot, _) => Some(Held { column: self.slots[slot].as_ref()?, within: Vec::new() }),
            Op::Field(index) => {
                let Held { mut column, mut within } = self.held(&place.args[0])?;
                while let Column::Option(present, inner) = column {
                    within.push(present);
                    column = inner;
                }
                let Column::Struct(_, fields) = column else { return None };
                Some(Held { column: fields.get(index)?, within })
            }
            _ => None,
        }
    }

    /// A frame of the given rows, with what `expr` reads of this one.
    fn narrowed(&self, expr: &Expr, rows: &[u32]) -> Frame<'_> {
        let mut slots = vec![None; self.slots.len()];
        for (slot, need) in need::of_slots(expr, &Need::All) {
            slots[slot] = self.slots[slot].as_ref().map(|column| need.prune(column).take(rows));
        }
        Frame { slots, len: rows.len(), host: self.host, added: self.added }
    }

    /// Each side sees only its own rows, so a guard such as `n != 0 && 1 / n > 0` holds.
    fn choose(&mut self, condition: &Expr, then: &Expr, otherwise: &Expr) -> Option<Column> {
        let condition = self.eval(condition)?;
        let flags = condition.as_bools();
        if all_present(flags) {
            return self.eval(then);
        }
        if !flags.contains(&true) {
            return self.eval(otherwise);
        }
        // Picking rows costs more than a little needless arithmetic does.
        if is_cheap(then)
            && is_cheap(otherwise)
            && let Some(blended) = self.eval(then).zip(self.eval(otherwise)).and_then(|(a, b)| blend(flags, &a, &b))
        {
            return Some(blended);
        }
        let (yes, no) = (positions(flags, true), positions(flags, false));
        let then = self.narrowed(then, &yes).eval(then)?;
        let otherwise = self.narrowed(otherwise, &no).eval(otherwise)?;
        interleave([(then, yes), (otherwise, no)])
    }

    /// Only a group of rows that holds a failure leaves the columns, and only for this call.
    fn catch_errors(&mut self, signature: &Signature, call: &Expr) -> Option<Column> {
        let lambda = &call.args[0];
        if let Some(values) = self.eval(&lambda.args[0]) {
            let no_errors = Column::from_values(&Type::Str, [&Value::from("")]).repeat(0, self.len);
            return Some(Column::pair(Column::all_some(values), no_errors));
        }
        if self.len <= RETRIED_ROWS {
            return self.call_by_rows(signature, call, vec![None]);
        }
        let (rows, mut outcomes) = (Vec::from_iter(0..self.len as u32), Column::new(&call.ty));
        for group in rows.chunks(RETRIED_ROWS) {
            let part = self.narrowed(lambda, group).catch_errors(signature, call)?;
            if outcomes.is_too_wide() || outcomes.bytes() > MAX_BATCH_BYTES {
                return None;
            }
            outcomes.append(&part);
        }
        Some(outcomes)
    }

    fn add_to_accumulator(&mut self, accumulator: &Expr, amounts: &Expr) -> Option<Column> {
        let id = accumulator.as_constant()?.field(0).int() as usize;
        let amounts = self.eval(amounts)?;
        // With large amounts, whether the total overflows depends on their order.
        let amounts = Some(amounts.as_ints()).filter(|all| all.iter().all(|n| i32::try_from(*n).is_ok()))?;
        *self.added.borrow_mut().entry(id).or_default() += amounts.iter().sum::<i64>();
        Some(Column::units(self.len))
    }

    /// `contains`, `apply`, `get` or `getOrElse` of a map or list that is the same for every row.
    fn look_up(&mut self, signature: &Signature, call: &Expr, table: &ConstantTable) -> Option<Column> {
        let places = table.keys.places(&self.eval(&call.args[1])?);
        let found: Vec<bool> = places.iter().map(|place| *place != NO_KEY).collect();
        if signature.look_up() == Some(LookUp::Contains) {
            return Some(Column::Bool(Arc::new(found)));
        }
        let values = table.values_at(places);
        match (signature.look_up(), call.args.get(2)) {
            (Some(LookUp::Get), _) => Some(Column::Option(Arc::new(found), Box::new(values))),
            _ if all_present(&found) => Some(values),
            (_, Some(default)) => {
                let (yes, no) = (positions(&found, true), positions(&found, false));
                let defaults = self.narrowed(default, &no).eval(&default.args[0])?;
                interleave([(values.take(&yes), yes), (defaults, no)])
            }
            _ => None,
        }
    }

    fn call(&mut self, signature: &Signature, call: &Expr) -> Option<Column> {
        match (signature.sweep(), signature.kernel, &call.args[..]) {
            (Some(sweep), _, [holder, lambda]) => {
                let holder = self.eval(holder)?;
                self.sweep(sweep, holder, lambda, &call.ty)
            }
            (_, Some(kernel), args) => {
                let columns = args.iter().map(|arg| match &arg.op {
                    // Repeating a regex would have the threads fight over its reference count.
                    Op::Const(constant) if arg.ty == Type::Regex => Some(constant.column(&arg.ty).clone()),
                    _ => self.eval(arg),
                });
                let columns: Vec<Column> = columns.collect::<Option<_>>()?;
                let result = kernel(&columns, self.len).filter(|result| result.len() == self.len);
                result.or_else(|| self.call_by_rows(signature, call, columns.into_iter().map(Some).collect()))
            }
            (_, _, args) => {
                let is_column = |arg: &Expr| match arg.as_constant() {
                    Some(value) => matches!(value, Value::Range(_)),
                    None => !matches!(arg.op, Op::Lambda(_)),
                };
                let columns = args.iter().map(|arg| if is_column(arg) { self.eval(arg).map(Some) } else { Some(None) });
                let columns = columns.collect::<Option<_>>()?;
                self.call_by_rows(signature, call, columns)
            }
        }
    }

    /// For functions with no columnar form: this one call runs on values, the rest stays on columns.
    fn call_by_rows(&self, signature: &Signature, call: &Expr, columns: Vec<Option<Column>>) -> Option<Column> {
        let mut readers: Vec<_> =
            columns.into_iter().zip(&call.args).map(|(column, arg)| Reader::new(column, arg)).collect();
        let lambda = call.args.last().filter(|arg| matches!(arg.op, Op::Lambda(_)));
        let captured = lambda.into_iter().flat_map(|lambda| need::of_slots(lambda, &Need::All));
        let captured = captured.map(|(slot, need)| Some((slot, Reader::of(need.prune(self.slots[slot].as_ref()?)))));
        let mut captured: Vec<(Slot, Reader)> = captured.collect::<Option<_>>()?;
        let mut args: Vec<Value> = call.args.iter().map(|arg| arg.as_constant().cloned().unwrap_or_default()).collect();
        let mut host = Pure(Some(self.host));
        let mut rows = Rows::new(self.slots.len(), &mut host);
        let (mut results, mut items, mut bytes) = (Vec::with_capacity(self.len), 0, 0);
        for row in 0..self.len {
            for ((arg, reader), expr) in args.iter_mut().zip(&mut readers).zip(&call.args) {
                match reader {
                    Some(reader) => *arg = reader.read(row),
                    // The function moved its argument out.
                    None if matches!(arg, Value::Unit) => *arg = expr.as_constant().cloned().unwrap_or_default(),
                    None => {}
                }
            }
            captured.iter_mut().for_each(|(slot, reader)| rows.set(*slot, reader.read(row)));
            let result = rows.call_with(signature, call, &mut args).ok()?.written_out().ok()?;
            items += result.items().len();
            bytes += result.bytes();
            let is_too_large = items > MAX_BATCH_ITEMS || bytes > MAX_BATCH_BYTES + SMALL_VALUE_BYTES * (row + items);
            if is_too_large && self.len > 1 || self.host.is_interrupted() {
                return None;
            }
            results.push(result);
        }
        Some(Column::from_values(&call.ty, &results))
    }

    /// Runs a lambda over the items of lists or options: flattened, with the same evaluator.
    fn sweep(&mut self, sweep: Sweep, holder: Column, lambda: &Expr, ty: &Type) -> Option<Column> {
        if let (Sweep::OrElse, Column::Option(present, _)) = (sweep, &holder) {
            let values = holder.flatten().convert(ty)?;
            if all_present(present) {
                return Some(values);
            }
            let absent = positions(present, false);
            let defaults = self.narrowed(lambda, &absent).eval(&lambda.args[0])?;
            return interleave([(values, holder.owners()), (defaults, absent)]);
        }
        if let Sweep::DecidedBy(decisive) = sweep {
            return self.three_valued(&holder, lambda, decisive);
        }
        if holder.item_count() > MAX_BATCH_ITEMS && self.len > 1 {
            return None;
        }
        let (items, owners) = (holder.flatten(), holder.owners());
        let results = self.apply(lambda, &items, &owners)?;
        let per_row = |weights: &mut dyn Iterator<Item = usize>| {
            let mut totals = vec![0; self.len];
            owners.iter().zip(weights).for_each(|(owner, weight)| totals[*owner as usize] += weight);
            totals.into_iter()
        };
        let passed = |wanted: bool| per_row(&mut results.as_bools().iter().map(|flag| usize::from(*flag == wanted)));
        let lists = |lengths, items| {
            let mut extents = Vec::new();
            lay_out(&mut extents, 0, lengths);
            Column::lists(extents, items)
        };
        Some(match (sweep, &holder, &results) {
            (Sweep::Count, ..) => Column::ints(passed(true).map(|count| count as i64)),
            (Sweep::Exists, ..) => Column::bools(passed(true).map(|count| count > 0)),
            (Sweep::Forall, ..) => Column::bools(passed(false).map(|count| count == 0)),
            (Sweep::Filter, Column::Option(_, inner), _) => {
                Column::Option(Arc::new(passed(true).map(|count| count > 0).collect()), inner.clone())
            }
            (Sweep::Map, Column::Option(present, _), _) => {
                let absent = positions(present, false);
                let blanks = Column::from_values(&lambda.args[0].ty, absent.iter().map(|_| &Value::None));
                let (present, values) = (present.clone(), interleave([(results, owners), (blanks, absent)])?);
                let nests = *ty.element() == lambda.args[0].ty;
                if nests { Column::Option(present, Box::new(values)) } else { Column::optional(present, values) }
            }
            (Sweep::Filter, ..) => lists(passed(true), items.filter(results.as_bools())),
            (Sweep::Map, Column::List(extents, _), _) => lists(
                extents.iter().map(|[start, end]| (end - start) as usize).collect::<Vec<_>>().into_iter(),
                results,
            ),
            (Sweep::FlatMap, _, Column::List(extents, _))
                if results.item_count() <= MAX_BATCH_ITEMS || self.len == 1 =>
            {
                lists(per_row(&mut extents.iter().map(|[start, end]| (end - start) as usize)), results.flatten())
            }
            _ => return None,
        })
    }

    /// `&&` or `||` on Booleans that may be None. The second side sees only the rows that the first left open.
    fn three_valued(&self, first: &Column, second: &Expr, decisive: bool) -> Option<Column> {
        let Column::Option(known, flags) = first else { return None };
        let (mut known, mut flags) = (known.to_vec(), flags.as_bools().to_vec());
        let is_decided: Vec<bool> = known.iter().zip(&flags).map(|(known, flag)| known & (*flag == decisive)).collect();
        let open = positions(&is_decided, false);
        let Column::Option(also_known, others) = self.narrowed(second, &open).eval(&second.args[0])? else {
            return None;
        };
        for (row, (is_known, other)) in open.iter().zip(also_known.iter().zip(others.as_bools())) {
            known[*row as usize] = is_known & (known[*row as usize] | (*other == decisive));
            flags[*row as usize] = *other;
        }
        Some(Column::Option(Arc::new(known), Box::new(Column::bools(flags))))
    }

    /// The lambda's result for each item. `owners` says which of this frame's rows each belongs to.
    fn apply(&self, lambda: &Expr, items: &Column, owners: &[u32]) -> Option<Column> {
        let (Op::Lambda(parameters), body) = (&lambda.op, &lambda.args[0]) else { return None };
        let mut results = Column::new(&body.ty);
        let mut at_once = 16 * BATCH_ROWS;
        while results.len() < owners.len() {
            let part = results.len()..owners.len().min(results.len() + at_once);
            let mut frame = self.narrowed(lambda, &owners[part.clone()]);
            frame.slots[parameters[0]] = Some(items.slice(part.clone()));
            match frame.eval(body) {
                _ if self.host.is_interrupted() => return None,
                Some(result) if part.len() == owners.len() => return Some(result),
                Some(result) if self.len == 1 || !result.is_too_wide() => results.append(&result),
                // One row, such as a whole partition, would be no smaller as values: take fewer of its items.
                None if self.len == 1 && part.len() > 1 => at_once = part.len() / 2,
                _ => return None,
            }
        }
        Some(results)
    }
}

/// Reads a column as values. A list that a nested lambda captured repeats, and is built only once.
struct Reader {
    column: Column,
    last: Option<([u32; 2], Value)>,
}

impl Reader {
    fn of(column: Column) -> Reader {
        Reader { column, last: None }
    }

    fn new(column: Option<Column>, arg: &Expr) -> Option<Reader> {
        if arg.as_constant().is_some() { None } else { column.map(Reader::of) }
    }

    fn read(&mut self, row: usize) -> Value {
        let Column::List(extents, _) = &self.column else { return self.column.value(row) };
        let value = match self.last.take() {
            Some((extent, value)) if extent == extents[row] => value,
            _ => self.column.value(row),
        };
        if extents.get(row + 1) == Some(&extents[row]) {
            self.last = Some((extents[row], value.clone()));
        }
        value
    }
}
