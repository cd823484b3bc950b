//! `dropNone`: a filter, and a map that makes the fields that it tested no longer optional.

use std::collections::HashSet;

use super::{Call, closed, slot_of, spliced};
use crate::check::records::fields_of;
use crate::check::{Checker, required};
use crate::data::Type;
use crate::diagnostic::Result;
use crate::eval::{Expr, Op};

/// For each part of a key or a test: the field of `row` that it is, if it is just that.
pub fn plain_fields(value: &Expr, row: &Expr) -> Vec<Option<usize>> {
    let parts = if let Op::Tuple = value.op { &value.args[..] } else { std::slice::from_ref(value) };
    let field = |part: &Expr| if let [index] = part.path_from(slot_of(row))?[..] { Some(index) } else { None };
    parts.iter().map(field).collect()
}

impl Checker<'_> {
    pub(super) fn drop_none(&mut self, call: &Call) -> Result<Expr> {
        let (input, span, mut steps) = (required(call.value("self")), call.span, Vec::new());
        let [row, kept] = [(); 2].map(|()| self.variable("row", input.ty.element(), span));
        let (test, settled) = match call.optional_function("f") {
            None => (self.is_whole(&row, 1)?, (0..row.ty.required().fields().len()).map(Some).collect()),
            Some(function) => {
                let value = self.lifted_call(&function, std::slice::from_ref(&row), call)?;
                // Of a field that is a record, only the field itself is asked about.
                let (settled, depth) = (plain_fields(&value, &row), usize::from(matches!(value.op, Op::Tuple)));
                let value = self.named(value, &mut steps);
                (self.is_whole(&value, depth)?, settled)
            }
        };
        let Some(test) = test else { return Ok(input) };

        let is_row_there = call.optional_function("f").is_none() || settled.iter().any(Option::is_some);
        let whole = if is_row_there { required(kept.clone()) } else { kept.clone() };
        let mut narrowed = whole.clone();
        if is_row_there && !whole.ty.fields().is_empty() {
            let settled: HashSet<Option<usize>> = settled.into_iter().collect();
            let field = |(at, (_, field))| if settled.contains(&Some(at)) { required(field) } else { field };
            let fields: Vec<Expr> = fields_of(&whole).into_iter().enumerate().map(field).collect();
            let types = fields.iter().map(|field| field.ty.clone()).collect();
            let ty = if let Type::Record(names, _) = &whole.ty {
                Type::Record(names.clone(), types)
            } else {
                Type::Tuple(types)
            };
            narrowed = Expr::new(Op::Tuple, fields, ty, span);
        }
        let text = if narrowed.ty == row.ty { "rows.filter(isWhole)" } else { "rows.filter(isWhole).map(narrowed)" };
        let names = vec![
            spliced("rows", input),
            closed("isWhole", vec![slot_of(&row)], Expr::block(steps, test)),
            closed("narrowed", vec![slot_of(&kept)], narrowed),
        ];
        self.expand_text(text, names, span)
    }
}
