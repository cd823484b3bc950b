//! Making the RDDs that names hold again, in a new driver.
//!
//! Other values live here, so only the expressions that gave RDDs or handles are run again, and without their saves.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::values::{Thing, holds_things, things_in, with_things};
use crate::check::{Binding, Scope};
use crate::data::{Type, Value};
use crate::diagnostic::Diagnostic;
use crate::eval::{Expr, Op};
use crate::library::{Action, Operator, Tag};
use crate::spark::program::Checked;

/// An expression that made things, or that said how one is to be stored.
pub struct Recipe {
    pub checked: Checked,
    pub seed: i64,
    /// All that its value held, in order.
    pub gave: Vec<Thing>,
    took: Vec<Thing>,
}

#[derive(Default)]
pub struct Recipes(Vec<Recipe>);

fn operator(expr: &Expr) -> Option<Operator> {
    if let Op::Call(function) = expr.op { function.operator() } else { None }
}

fn things_read(expr: &Expr) -> Vec<Thing> {
    let own = expr.as_constant().map_or(Vec::new(), |value| things_in(value, &expr.ty));
    own.into_iter().map(|(thing, _)| thing).chain(expr.args.iter().flat_map(things_read)).collect()
}

/// The calls such as `cache()` that are made on names.
fn storage_calls(expr: &Expr) -> Vec<&Expr> {
    let is_other = |part: &Expr| match operator(part) {
        Some(operator) => !matches!(operator, Operator::Storage(_)),
        None => matches!(part.op, Op::Local(..)),
    };
    if operator(expr).is_some() && !expr.any(&is_other) {
        vec![expr]
    } else {
        expr.args.iter().flat_map(storage_calls).collect()
    }
}

/// A lambda reads it anew in each job in any case.
fn reads_the_clock_once(expr: &Expr) -> bool {
    !matches!(expr.op, Op::Lambda(_)) && (expr.calls(Tag::ReadsClock) || expr.args.iter().any(reads_the_clock_once))
}

impl Recipes {
    /// For an expression that has given `value`.
    pub fn note(&mut self, checked: &Checked, seed: i64, value: &Value) {
        let took = things_read(&checked.expr);
        let gave: Vec<Thing> = things_in(value, &checked.expr.ty).into_iter().map(|(thing, _)| thing).collect();
        if gave.iter().any(|thing| !took.contains(thing)) {
            self.0.push(Recipe { checked: checked.clone(), seed, gave, took });
        }
        for call in storage_calls(&checked.expr) {
            let checked = Checked { expr: call.clone(), notes: checked.notes.clone(), readings: Vec::new() };
            self.0.push(Recipe { checked, seed, gave: Vec::new(), took: things_read(call) });
        }
    }

    /// Those that `scope` needs, in their order.
    pub fn needed_by(&self, scope: &Scope) -> Vec<&Recipe> {
        let mut wanted = HashSet::new();
        for binding in scope.values() {
            replaced(binding, &mut |thing, value, _| {
                wanted.insert(thing);
                value.clone()
            });
        }
        let mut is_needed = vec![false; self.0.len()];
        for (at, recipe) in self.0.iter().enumerate().rev() {
            is_needed[at] = recipe.gave.iter().any(|thing| wanted.contains(thing) && !recipe.took.contains(thing));
            wanted.extend(recipe.took.iter().filter(|_| is_needed[at]));
        }
        let is_on_wanted = |recipe: &Recipe| recipe.gave.is_empty() && recipe.took.iter().all(|it| wanted.contains(it));
        self.0
            .iter()
            .zip(is_needed)
            .filter(|(recipe, is_needed)| *is_needed || is_on_wanted(recipe))
            .map(|it| it.0)
            .collect()
    }
}

fn replaced(binding: &Binding, change: &mut dyn FnMut(Thing, &Value, &Type) -> Value) -> Binding {
    match binding {
        Binding::Value(ty, Some(value)) => Binding::of(with_things(value, ty, change), ty.clone()),
        Binding::Function(lambda, Some(seen)) => {
            let seen = seen.iter().map(|(name, binding)| (name.clone(), replaced(binding, change))).collect();
            Binding::Function(lambda.clone(), Some(Arc::new(seen)))
        }
        other => other.clone(),
    }
}

/// What each of the old driver's things is in the new one, or why it is not there.
#[derive(Default)]
pub struct Successors(HashMap<Thing, Result<Value, Diagnostic>>);

impl Successors {
    fn of(&self, thing: Thing, lack: &mut Option<Diagnostic>) -> Value {
        let unknown = || Err(Diagnostic::error("the statement that made it did not end"));
        self.0.get(&thing).cloned().unwrap_or_else(unknown).unwrap_or_else(|error| {
            lack.get_or_insert(error);
            Value::Unit
        })
    }

    /// A recipe's expression for the new driver, without the actions that are only done for their effects.
    pub fn expression(&self, recipe: &Recipe) -> Result<Checked, Diagnostic> {
        if reads_the_clock_once(&recipe.checked.expr) {
            return Err(Diagnostic::error("the statement that made it read the clock"));
        }
        let (mut checked, mut lack) = (recipe.checked.clone(), None);
        checked.expr.rewrite(&mut |part| {
            if let Some(Operator::Action(Action::Save(_) | Action::Foreach | Action::ForeachPartition)) = operator(part)
            {
                *part = Expr::constant(Value::Unit, Type::Unit, part.span);
            } else if let Some(value) = part.as_constant().filter(|_| holds_things(&part.ty)) {
                let value = with_things(value, &part.ty, &mut |thing, _, _| self.of(thing, &mut lack));
                *part = Expr::named(value, part.ty.clone(), part.span);
            }
        });
        lack.map_or(Ok(checked), Err)
    }

    pub fn note(&mut self, recipe: &Recipe, outcome: Result<Value, Diagnostic>) {
        let made = outcome.map(|value| things_in(&value, &recipe.checked.expr.ty));
        for (at, old) in recipe.gave.iter().enumerate() {
            let new = match &made {
                Ok(new) if new.len() == recipe.gave.len() => Ok(new[at].1.clone()),
                Ok(_) => Err(Diagnostic::error("its statement now gives another number of RDDs")),
                Err(error) => Err(error.clone()),
            };
            self.0.entry(*old).or_insert(new);
        }
    }

    /// Takes out the names that cannot be bound again, and gives them.
    pub fn bind(&self, scope: &mut Scope) -> Vec<(String, Diagnostic)> {
        let mut lost = Vec::new();
        scope.retain(|name, binding| {
            let mut lack = None;
            *binding = replaced(binding, &mut |thing, _, _| self.of(thing, &mut lack));
            let is_kept = lack.is_none();
            lost.extend(lack.map(|error| (name.clone(), error)));
            is_kept
        });
        lost
    }
}
