//! `select` and `rename`, of one record or of each row of an RDD.

use std::collections::{HashMap, HashSet};

use super::{Call, closed, slot_of, spliced};
use crate::check::records::{Fields, no_such_field};
use crate::check::{Checker, hints, record, required};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;

/// A field that a call names, by its number.
pub struct Named {
    pub at: usize,
    /// What follows its `->`, if anything does.
    new_name: Option<String>,
    span: Span,
}

type Reshaping = fn(Fields, &[Named]) -> Result<Fields>;

pub fn selected(fields: Fields, named: &[Named]) -> Result<Fields> {
    Ok(named.iter().map(|field| fields[field.at].clone()).collect())
}

pub fn renamed(mut fields: Fields, named: &[Named]) -> Result<Fields> {
    let changing: HashSet<usize> = named.iter().map(|field| field.at).collect();
    let staying = fields.iter().enumerate().filter(|(at, _)| !changing.contains(at));
    let mut taken: HashSet<String> = staying.map(|(_, field)| field.0.clone()).collect();
    for Named { at, new_name, span } in named {
        let name = new_name.clone().unwrap_or_default();
        check_new_name(&name, &mut taken, *span)?;
        fields[*at].0 = name;
    }
    Ok(fields)
}

/// Adds it to the names that are `taken`.
pub fn check_new_name(name: &str, taken: &mut HashSet<String>, span: Span) -> Result<()> {
    if name.is_empty() {
        return Err(Diagnostic::error("a field's name cannot be empty").at(span, "here"));
    }
    if !taken.insert(name.into()) {
        let error = Diagnostic::error(format!("two fields would be called `{name}`")).at(span, "this name is taken");
        return Err(error.help("choose another name, or rename the other field"));
    }
    Ok(())
}

impl Checker<'_> {
    pub(super) fn reshape(&mut self, call: &Call, change: Reshaping) -> Result<Expr> {
        let (receiver, span) = (call.value("self"), call.span);
        if !matches!(receiver.ty.required(), Type::Rdd(_)) {
            return self.reshaped(receiver, call, change);
        }
        let rows = required(receiver);
        let row = self.row_of_records(&rows, call)?;
        let reshaped = closed("reshaped", vec![slot_of(&row)], self.reshaped(row.clone(), call, change)?);
        self.expand_text("rows.map(reshaped)", vec![spliced("rows", rows), reshaped], span)
    }

    fn reshaped(&mut self, row: Expr, call: &Call, change: Reshaping) -> Result<Expr> {
        let (named, mut steps) = (self.named_fields(&row.ty, "names", call)?, Vec::new());
        let fields = self.parts(row, &mut steps);
        Ok(Expr::block(steps, record(change(fields, &named)?, call.span)))
    }

    /// A variable for each of the `rows`, which must have fields.
    pub(super) fn row_of_records(&mut self, rows: &Expr, call: &Call) -> Result<Expr> {
        if rows.ty.element().required().fields().is_empty() {
            return call.refuse(format!("{} needs an RDD of records", call.signature.name), rows);
        }
        Ok(self.variable("row", rows.ty.element(), call.span))
    }

    /// The fields of `row` that the arguments for `parameter` name: at least one, and each once.
    pub(super) fn named_fields(&self, row: &Type, parameter: &str, call: &Call) -> Result<Vec<Named>> {
        let all = row.required().field_names();
        let numbers: HashMap<&str, usize> = all.iter().map(String::as_str).zip(0..).collect();
        let (mut named, mut seen) = (Vec::new(), HashSet::new());
        for argument in call.values(parameter) {
            let (value, span) = (self.written_out(&argument, "the name of a field")?, argument.span);
            for item in if let Value::List(_) = value { value.items() } else { std::slice::from_ref(&value) } {
                let (name, new_name) = match item.items() {
                    [old, new] => (old.str(), Some(new.str().into())),
                    _ => (item.str(), None),
                };
                let at = *numbers.get(name).ok_or_else(|| no_such_field(name, &all, span))?;
                if !seen.insert(at) {
                    return Err(Diagnostic::error(format!("the field `{name}` is named twice")).at(span, "again here"));
                }
                named.push(Named { at, new_name, span });
            }
        }
        if named.is_empty() {
            let error = Diagnostic::error(format!("{} needs the name of at least one field", call.signature.name));
            return Err(error.at(call.span, "here").maybe_help(hints::usage(call.signature)));
        }
        Ok(named)
    }
}
