//! `joinOn`: a pair join, from which keys that hold None are kept away, and a map to flat records.

use std::collections::HashSet;

use super::drop_none::plain_fields;
use super::{Binding, Call, closed, free_name, native, slot_of, spliced};
use crate::check::records::fields_of;
use crate::check::{Checker, record, required};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, nearest};
use crate::eval::{Expr, Op};

const HOWS: [&str; 6] = ["inner", "left", "right", "full", "semi", "anti"];

/// The keys of a join's two rows, with one type.
pub struct Keys {
    pub left_key: Expr,
    pub right_key: Expr,
    /// Where both are plain fields of one name: that field's number on each side.
    pub shared: Vec<[usize; 2]>,
}

/// The function that says whether a key holds no None.
pub fn whole_test(name: &str) -> Binding<'_> {
    native(name, |checker, key| {
        Ok(checker.is_whole(&key[0], usize::MAX)?.unwrap_or(Expr::constant(Value::Bool(true), Type::Bool, key[0].span)))
    })
}

/// Records of any names match by position, as tuples do.
fn as_tuple(ty: &Type) -> Type {
    match ty {
        Type::Record(_, types) if types.len() > 1 => Type::Tuple(types.clone()),
        other => other.clone(),
    }
}

fn recipe(how: &str, is_broadcast: bool, may_hold_none: bool) -> Option<String> {
    let (all_left, all_right) = ("left.keyBy(leftKey)", "right.keyBy(rightKey)");
    let only_whole = if may_hold_none { ".filter(pair => isWhole(pair._1))" } else { "" };
    let (left, right) = (format!("{all_left}{only_whole}"), format!("{all_right}{only_whole}"));
    let flat = ".map((_, (l, r)) => flat(l, r))";
    if is_broadcast {
        let keys = format!("keys = broadcast({right}.map(pair => (pair._1, true)).collectAsMap)");
        let table = format!("table = broadcast({right}.collect.groupBy(_._1).mapValues(_.map(_._2)))");
        let matches = "left.map(l => (l, table.value.getOrElse(leftKey(l), Nil)))";
        let each = ".map((l, r) => flat(l, r))";
        return Some(match how {
            "inner" => format!("{{ {table}\n{matches}.flatMapValues(found => found){each} }}"),
            "left" => format!(
                "{{ {table}\n{matches}.flatMapValues(found => if (found.isEmpty) List(None) else found){each} }}"
            ),
            "semi" => format!("{{ {keys}\nleft.filter(l => keys.value.contains(leftKey(l))) }}"),
            "anti" => format!("{{ {keys}\nleft.filter(l => !keys.value.contains(leftKey(l))) }}"),
            _ => return None,
        });
    }
    // Where both sides keep their rows, a mark for each side keeps such keys apart.
    let marked =
        |side: &str, mark: u8| format!("{side}.map((key, row) => ((key, if (isWhole(key)) 0 else {mark}), row))");
    Some(match how {
        "inner" => format!("{left}.join({right}){flat}"),
        "left" => format!("{all_left}.leftOuterJoin({right}){flat}"),
        "right" => format!("{left}.rightOuterJoin({all_right}){flat}"),
        "full" if may_hold_none => format!("{}.fullOuterJoin({}){flat}", marked(all_left, 1), marked(all_right, 2)),
        "full" => format!("{all_left}.fullOuterJoin({all_right}){flat}"),
        "semi" => {
            format!("{left}.join({right}.mapValues(row => true).reduceByKey((a, b) => a)).map(pair => pair._2._1)")
        }
        _ => format!("{all_left}.subtractByKey({right}).values"),
    })
}

impl Checker<'_> {
    pub(super) fn join_on(&mut self, call: &Call) -> Result<Expr> {
        let span = call.span;
        let (left, right) = (required(call.value("self")), required(call.value("other")));
        let how = self.how(call, &HOWS)?;
        let is_broadcast = self.written_out(&call.value("broadcast"), "`broadcast`")?.is_true();
        let keeps_left_as_it_is = matches!(how, "semi" | "anti");
        if let Some(side) =
            [&left, &right].into_iter().find(|side| side.ty.element().fields().is_empty() && !keeps_left_as_it_is)
        {
            return call.refuse("joinOn needs two RDDs of records".into(), side);
        }
        let [left_row, right_row] = [&left, &right].map(|side| self.variable("row", side.ty.element(), span));
        let Keys { left_key, right_key, shared } = self.join_keys(&left_row, &right_row, call)?;
        let Some(text) = recipe(how, is_broadcast, left_key.ty.contains(&Type::is_optional)) else {
            return Err(Diagnostic::error(format!("a {how} join cannot broadcast its right side"))
                .at(call.value("broadcast").span, "no task could tell that a right row has no partner anywhere")
                .help("leave broadcast out; or swap the sides, and use how = \"left\""));
        };
        let names = vec![
            spliced("left", left),
            spliced("right", right),
            closed("leftKey", vec![slot_of(&left_row)], left_key),
            closed("rightKey", vec![slot_of(&right_row)], right_key),
            whole_test("isWhole"),
            native("flat", move |checker, sides| checker.side_by_side(&sides[0], &sides[1], &shared)),
        ];
        self.expand_text(&text, names, span)
    }

    pub(super) fn join_keys(&mut self, left_row: &Expr, right_row: &Expr, call: &Call) -> Result<Keys> {
        let (left_key, right_key) = (self.key("leftKey", left_row, call)?, self.key("rightKey", right_row, call)?);
        let Some(key_type) = as_tuple(&left_key.ty).join(&as_tuple(&right_key.ty)) else {
            let message =
                format!("the two keys of this {} have different types, so no rows could match", call.signature.name);
            return Err(Diagnostic::error(message)
                .at(right_key.span, format!("this is {}", right_key.ty))
                .at(left_key.span, format!("this is {}", left_key.ty))
                .help("convert one, as in _.id.toInt or _.id.map(_.toString); or read its column with types = (id = \"String\")"));
        };
        let shared = shared_fields([&left_key, &right_key], [left_row, right_row]);
        Ok(Keys { left_key: self.key_as(left_key, &key_type), right_key: self.key_as(right_key, &key_type), shared })
    }

    pub(super) fn how(&self, call: &Call, hows: &[&'static str]) -> Result<&'static str> {
        let argument = call.value("how");
        let given = self.written_out(&argument, "`how`")?;
        hows.iter().copied().find(|how| *how == given.str()).ok_or_else(|| {
            let help = nearest(given.str(), hows).unwrap_or(format!("write one of {}", hows.join(", ")));
            let message = if HOWS.contains(&given.str()) {
                format!("{} has no {} join", call.signature.name, given.str())
            } else {
                format!("there is no join called \"{}\"", given.str())
            };
            Diagnostic::error(message).at(argument.span, "here").help(help)
        })
    }

    fn key_as(&mut self, key: Expr, ty: &Type) -> Expr {
        let (tuple, span, mut steps) = (as_tuple(&key.ty), key.span, Vec::new());
        if tuple == key.ty {
            return key.converted(ty);
        }
        let parts = fields_of(&self.named(key, &mut steps)).into_iter().map(|(_, part)| part).collect();
        Expr::block(steps, Expr::new(Op::Tuple, parts, tuple, span).converted(ty))
    }

    /// The fields of both rows. A side is optional if it may be missing.
    pub(super) fn side_by_side(&mut self, left: &Expr, right: &Expr, shared: &[[usize; 2]]) -> Result<Expr> {
        let mut fields = fields_of(left);
        let right_names: HashSet<String> = right.ty.required().field_names().into_iter().collect();
        let mut taken: HashSet<String> = fields.iter().map(|field| field.0.clone()).collect();
        for (at, (name, value)) in fields_of(right).into_iter().enumerate() {
            if let Some([ours, _]) = shared.iter().find(|[_, theirs]| *theirs == at) {
                if left.ty.is_optional() {
                    let names = vec![
                        spliced("left", left.clone()),
                        spliced("ours", fields[*ours].1.clone()),
                        spliced("theirs", value),
                    ];
                    fields[*ours].1 = self.expand_text("if (left.isDefined) ours else theirs", names, left.span)?;
                }
                continue;
            }
            let is_taken = |new: &String| taken.contains(new) || right_names.contains(new);
            let name = if taken.contains(&name) { free_name(&name, 2, is_taken) } else { name };
            taken.insert(name.clone());
            fields.push((name, value));
        }
        Ok(record(fields, left.span))
    }
}

fn shared_fields(keys: [&Expr; 2], rows: [&Expr; 2]) -> Vec<[usize; 2]> {
    let names = rows.map(|row| row.ty.field_names());
    let parts = plain_fields(keys[0], rows[0]).into_iter().zip(plain_fields(keys[1], rows[1]));
    let both = parts.filter_map(|(left, right)| Some([left?, right?]));
    both.filter(|[left, right]| names[0].get(*left) == names[1].get(*right)).collect()
}
