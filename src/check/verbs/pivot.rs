//! `pivot`: a summary for each key and value of the column, and a second `reduceByKey` that gathers each key's.
//!
//! The job that finds the values reads the first shuffle, so the input is read only once.

use std::collections::{HashMap, HashSet};

use super::summarize::{Summary, named_key};
use super::{Call, Steps, closed, free_name, is_fraction, native, slot_of, spliced};
use crate::check::records::{Fields, fields_of};
use crate::check::{Checker, record, required, tuple};
use crate::data::{Type, Value, text};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Expr, Op, Slot};
use crate::library::MAX_PIVOT_VALUES;

/// The values that get a field.
struct Headings {
    /// The driver's variable for their list.
    values: Expr,
    names: Vec<String>,
}

impl Checker<'_> {
    pub(super) fn pivot(&mut self, call: &Call) -> Result<Expr> {
        let (input, span, mut steps) = (required(call.value("self")), call.span, Vec::new());
        let row = self.variable("row", input.ty.element(), span);
        let (key, column) = (self.key("key", &row, call)?, self.column(&row, call)?);
        let both = tuple(vec![key.clone(), self.as_key(column.clone())?], span);
        let Summary { results, reads, state, zeros, states } = self.summary(input, &row, both, call)?;
        let cells = self.after_states(states, ".reduceByKey(merge)", Vec::new(), span)?;
        let cells = self.add_named("cells", cells, &mut steps);
        let Headings { values, names } = self.headings(&cells, &column, call, &mut steps)?;

        let has_parts = matches!(results.ty, Type::Record(..));
        let of_no_rows = self.of_no_rows(Expr::block(zeros, results.clone()));
        let finish = Expr::block(reads, results).converted(&of_no_rows.ty);
        let merged_key = self.variable("key", &key.ty, span);
        let spread = self.variable("spread", &finish.ty.clone().list(), span);
        let wide = self.wide_record(named_key(&key, &merged_key, &row), &names, &spread, has_parts)?;
        let as_key =
            move |checker: &mut Checker, mut value: Vec<Expr>| checker.as_key(value.remove(0).converted(&column.ty));
        let count = names.len();
        let filler = if count == 0 {
            "ofNoRows".into()
        } else {
            format!("if (known.size == {count}) known.head._2 else ofNoRows")
        };
        let text = format!(
            "{{ places = values.map(asKey).zipWithIndex.toMap
              cells.map(((key, column), state) => {{
                place = places.getOrElse(column, -1)
                (key, if (place < 0) Nil else List((place, finish(state))))
              }}).reduceByKey((a, b) => a ++ b).map((key, known) => wide(key, known.`spread over`({count}, {filler}))) }}"
        );
        let names = vec![
            spliced("cells", cells),
            spliced("values", values),
            spliced("ofNoRows", of_no_rows),
            native("asKey", as_key),
            closed("finish", vec![slot_of(&state)], finish),
            closed("wide", vec![slot_of(&merged_key), slot_of(&spread)], wide),
        ];
        Ok(Expr::block(steps, self.expand_text(&text, names, span)?))
    }

    /// The column of a `row`, with a type that also holds any `values` that were given.
    fn column(&mut self, row: &Expr, call: &Call) -> Result<Expr> {
        let column = self.key("column", row, call)?;
        if !column.ty.is_plain_cell() {
            let error =
                Diagnostic::error(format!("the values of pivot's `column` name fields, so it cannot be {}", column.ty));
            return Err(error.at(column.span, "here").help("make text of it, as in r => s\"${r.year}_${r.month}\""));
        }
        let mut ty = column.ty.clone();
        if let Some(given) = call.values("values").pop() {
            let Some(both) = ty.join(given.ty.present().element()) else {
                return call.refuse(format!("pivot's `values` must be {}, as its `column` is", ty.present()), &given);
            };
            ty = both;
        }
        Ok(column.converted(&if ty.is_optional() { ty.cell() } else { ty }))
    }

    /// A value of the column as rows are grouped by it. To Scala no NaN equals another, so a fraction is a flag and a number.
    fn as_key(&mut self, value: Expr) -> Result<Expr> {
        if !is_fraction(&value.ty) {
            return Ok(value);
        }
        let (span, pair) = (value.span, "(x.isNaN, if (x.isNaN) 0f else x + 0f)");
        let text =
            if value.ty.is_optional() { format!("value.map(x => {pair})") } else { format!("{{ x = value; {pair} }}") };
        self.expand_text(&text, vec![spliced("value", value)], span)
    }

    /// Those that were given, or else those in `cells`, whose keys end with a value of the `column`.
    fn headings(&mut self, cells: &Expr, column: &Expr, call: &Call, steps: &mut Steps) -> Result<Headings> {
        let (given, span) = (call.values("values").pop(), call.span);
        let values = match &given {
            Some(given) => self.as_list(required(given.clone()))?,
            None => {
                let each = if column.ty.is_optional() { "flatMap" } else { "map" };
                let mut text = format!("cells.{each}(_._1._2).distinct().takeOrdered({})", MAX_PIVOT_VALUES + 1);
                if is_fraction(&column.ty) {
                    text += ".map((isNaN, x) => if (isNaN) x / 0f else x)";
                }
                self.expand_text(&text, vec![spliced("cells", cells.clone())], span)?
            }
        };
        let is_written_out =
            !values.has_effects() && !values.any(&|part| matches!(part.op, Op::Variable(_) | Op::Local(..)));
        let values = self.add_named("values", values, steps);
        let found = self.value_ahead(&values).map_err(|error| error.or_at(span, "its fields are found here"))?;
        let names: Vec<String> =
            found.items().iter().map(|value| text::to_string(value, values.ty.element())).collect();
        if names.len() > MAX_PIVOT_VALUES {
            let error =
                Diagnostic::error(format!("this pivot would make fields of more than {MAX_PIVOT_VALUES} values"));
            return Err(error
                .at(given.as_ref().unwrap_or(column).span, "too many values")
                .help("list the wanted ones with values = List(…); or keep them as rows, with summarize"));
        }
        let mut seen = HashSet::new();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name)) {
            return call.refuse(format!("{name} is among pivot's `values` twice"), &values);
        }
        // An exported program may meet other data than its fields were found in.
        if self.notes.is_some() && !is_written_out {
            let text = r#"assert(values.mkString(", ") == expected,
              s"this pivot was compiled for the values $expected, and now has ${values.mkString(", ")}; pass values = List(…)")"#;
            let expected = Expr::constant(names.join(", ").into(), Type::Str, span);
            let expected = self.add_named("expected", expected, steps);
            let check =
                self.expand_text(text, vec![spliced("values", values.clone()), spliced("expected", expected)], span)?;
            steps.push((self.new_slot(), check));
        }
        Ok(Headings { values, names })
    }

    /// The `fields` of the key, and then each item of `spread` under its name; or each of its parts, if it `has_parts`.
    fn wide_record(&mut self, mut fields: Fields, names: &[String], spread: &Expr, has_parts: bool) -> Result<Expr> {
        let (span, mut steps, mut results) = (spread.span, Vec::new(), Vec::new());
        for (at, name) in names.iter().enumerate() {
            let name = if name.is_empty() { "''" } else { name };
            let item =
                self.builtin("apply", vec![spread.clone(), Expr::constant(Value::from(at), Type::Int, span)], span)?;
            if has_parts {
                let parts = fields_of(&self.named(item, &mut steps)).into_iter();
                results.extend(parts.map(|(part, value)| (format!("{name}_{part}"), value)));
            } else {
                results.push((name.to_string(), item));
            }
        }
        let wanted: HashSet<String> = results.iter().map(|result| result.0.clone()).collect();
        let mut taken: HashSet<String> = fields.iter().map(|field| field.0.clone()).collect();
        for (name, value) in results {
            let is_taken = |new: &String| taken.contains(new) || wanted.contains(new);
            let name = if taken.contains(&name) { free_name(&name, 1, is_taken) } else { name };
            taken.insert(name.clone());
            fields.push((name, value));
        }
        Ok(Expr::block(steps, record(fields, span)))
    }

    /// The result for a key that lacks a value. If that is an error, as a division by `g.count` is, it is None.
    fn of_no_rows(&mut self, results: Expr) -> Expr {
        match self.known_value(&results) {
            Some(Err(_)) => Expr::constant(Value::None, results.ty.optional(), results.span),
            _ => self.with_new_slots(results),
        }
    }

    /// A copy of code that is used elsewhere too. An export needs each slot to be set in one place.
    fn with_new_slots(&mut self, mut code: Expr) -> Expr {
        let mut new: HashMap<Slot, Slot> = HashMap::new();
        code.rewrite(&mut |part| {
            if let Op::Block(slots) | Op::Lambda(slots) = &part.op {
                new.extend(slots.iter().map(|slot| (*slot, self.new_slot())));
            }
        });
        code.rewrite(&mut |part| part.slots_mut().iter_mut().for_each(|slot| *slot = *new.get(slot).unwrap_or(slot)));
        code
    }
}
