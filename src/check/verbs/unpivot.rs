//! `unpivot`: each row's cells as a list, a row for each item, and a filter for those that are not None.

use std::collections::HashSet;

use super::fields::check_new_name;
use super::layout::{packed, unpacked};
use super::union::widened;
use super::{Call, closed, native, slot_of, spliced};
use crate::check::records::{Fields, fields_of};
use crate::check::{Checker, record, required, tuple};
use crate::data::{Type, quoted_field};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::Expr;

impl Checker<'_> {
    pub(super) fn unpivot(&mut self, call: &Call) -> Result<Expr> {
        let (rows, span) = (required(call.value("self")), call.span);
        let row = self.row_of_records(&rows, call)?;
        let mut fields: Vec<_> = fields_of(&required(row.clone())).into_iter().map(Some).collect();
        let named = self.named_fields(&row.ty, "fields", call)?;
        let turned: Fields = named.iter().filter_map(|field| fields[field.at].take()).collect();
        let (mut names, kept): (Vec<String>, Vec<Expr>) = fields.into_iter().flatten().unzip();
        let mut taken: HashSet<String> = names.iter().cloned().collect();
        for parameter in ["name", "value"] {
            let argument = call.value(parameter);
            let name = self.written_out(&argument, &format!("`{parameter}`"))?;
            check_new_name(name.str(), &mut taken, argument.span)
                .map_err(|error| error.help(format!("pass another: {parameter} = \"…\"")))?;
            names.push(name.str().into());
        }

        let ty = common_type(&turned, call)?;
        let cell = |(name, value): (String, Expr)| {
            Ok(tuple(vec![Expr::constant(name.into(), Type::Str, span), self.fitted(value, &ty)?], span))
        };
        let cells = turned.into_iter().map(cell).collect::<Result<_>>()?;
        let (cells, count) = (self.builtin("List", cells, span)?, kept.len());
        let flat = move |_: &mut Checker, parts: Vec<Expr>| {
            let kept = (0..count).map(|at| unpacked(&parts[0], at, count));
            let values = kept.chain([parts[1].clone(), required(parts[2].clone())]);
            Ok(record(names.iter().cloned().zip(values).collect(), span))
        };
        let text = format!(
            "rows.map(split).flatMapValues(cells => cells){}.map((kept, (name, value)) => flat(kept, name, value))",
            if ty.is_optional() { ".filter((_, (_, value)) => value.isDefined)" } else { "" }
        );
        let split = closed("split", vec![slot_of(&row)], tuple(vec![packed(kept, span), cells], span));
        self.expand_text(&text, vec![spliced("rows", rows), split, native("flat", flat)], span)
    }
}

fn common_type(fields: &Fields, call: &Call) -> Result<Type> {
    let mut common = Type::Nothing;
    for (name, value) in fields {
        common = widened(&common, &value.ty).ok_or_else(|| {
            let (name, ty) = (quoted_field(name), value.ty.present());
            Diagnostic::error(format!("the field {name} is {ty}, and those before it are {}", common.present()))
                .at(call.value("fields").span, "their values must share one field")
                .help("convert them to one type with map first")
        })?;
    }
    Ok(if common.is_optional() { common.cell() } else { common })
}
