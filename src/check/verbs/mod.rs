//! Table verbs. Each is a recipe: it expands to calls of plain RDD operators, with the verb's span.
//!
//! A recipe is text in the language, in which some names stand for code that has been checked.

mod aggregates;
mod as_of;
mod drop_none;
mod fields;
mod gathering;
mod join;
mod layout;
mod pivot;
mod summarize;
mod union;
mod unpivot;
mod ways;
mod window;

use std::collections::HashMap;
use std::rc::Rc;

use super::arg::{Arg, Callee, Given};
use super::scope::Local;
use super::{Checker, Origin, hints};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library::{Body, Recipe, Signature};
use gathering::Gathering;
pub(super) use layout::packed;

type Steps = Vec<(Slot, Expr)>;

#[derive(Default)]
pub(super) struct Verbs {
    /// What the function of the verb that is being checked has asked for so far.
    gathering: Option<Gathering>,
    /// What the names inside that function were bound to.
    bound: HashMap<Slot, Expr>,
}

impl Verbs {
    pub fn note_step(&mut self, slot: Slot, value: &Expr) {
        if self.gathering.is_some() {
            self.bound.insert(slot, value.clone());
        }
    }
}

/// A call of a recipe.
struct Call {
    signature: &'static Signature,
    /// Each with the number of its parameter.
    args: Vec<(Arg, usize)>,
    span: Span,
}

impl Call {
    fn given(&self, name: &str) -> impl Iterator<Item = &Given> {
        let args = self.args.iter().filter(move |(_, at)| self.signature.parameters[*at].name == name);
        args.map(|(arg, _)| &arg.given)
    }

    fn values(&self, name: &str) -> Vec<Expr> {
        self.given(name)
            .filter_map(|given| if let Given::Value(value) = given { Some(value.clone()) } else { None })
            .collect()
    }

    /// The argument, or else its parameter's default.
    fn value(&self, name: &str) -> Expr {
        self.values(name).pop().unwrap_or_else(|| {
            let parameter = self.signature.parameters.iter().find(|parameter| parameter.name == name);
            let (value, ty) = parameter.and_then(|it| it.default.clone()).expect("it was given, or has a default");
            Expr::constant(value, ty, self.span)
        })
    }

    fn optional_function(&self, name: &str) -> Option<Function> {
        match self.given(name).next()? {
            Given::Function(callee, span) => Some(Function { callee: callee.clone(), span: *span }),
            Given::Value(_) => None,
        }
    }

    fn function(&self, name: &str) -> Function {
        self.optional_function(name).expect("the arguments fit the signature")
    }

    /// An error that shows a right use.
    fn refuse<T>(&self, message: String, at: &Expr) -> Result<T> {
        let error = Diagnostic::error(message).at(at.span, format!("this is {}", at.ty));
        Err(error.maybe_help(hints::usage(self.signature)))
    }
}

struct Function {
    callee: Callee,
    span: Span,
}

/// A name in a recipe, and what it stands for.
pub(super) type Binding<'n> = (&'n str, Local);

pub(super) fn spliced(name: &str, value: Expr) -> Binding<'_> {
    (name, Local::Spliced(value))
}

pub(super) fn native(name: &str, build: impl Fn(&mut Checker, Vec<Expr>) -> Result<Expr> + 'static) -> Binding<'_> {
    (name, Local::Native(Rc::new(build)))
}

/// A function whose arguments are put in `parameters`, which `body` reads.
fn closed(name: &str, parameters: Vec<Slot>, body: Expr) -> Binding<'_> {
    native(name, move |_, args| Ok(Expr::block(parameters.iter().copied().zip(args).collect(), body.clone())))
}

/// An export keeps the names of a lambda's parameters, which would hide that its body is plain fields.
fn without_aliases(mut body: Expr) -> Expr {
    let Op::Block(slots) = body.op.clone() else { return body };
    if !body.args[..slots.len()].iter().all(|value| matches!(value.op, Op::Local(..))) {
        return body;
    }
    let mut result = body.args.remove(slots.len());
    for (slot, value) in slots.into_iter().zip(body.args).rev() {
        result.rewrite(&mut |part| {
            if matches!(part.op, Op::Local(read, _) if read == slot) {
                part.op = value.op.clone();
            }
        });
    }
    result
}

fn is_fraction(ty: &Type) -> bool {
    matches!(ty.required(), Type::Float | Type::Double)
}

fn slot_of(local: &Expr) -> Slot {
    local.place().expect("it is a name").0
}

impl Checker<'_> {
    pub(super) fn recipe(
        &mut self,
        recipe: Recipe,
        signature: &'static Signature,
        args: Vec<(Arg, usize)>,
        span: Span,
    ) -> Result<Expr> {
        let call = Call { signature, args, span };
        if recipe == Recipe::Printf {
            let text = self.builtin("f\"\"", [call.values("format"), call.values("values")].concat(), span)?;
            let print = if signature.has(crate::library::Tag::ToStandardError) { "write to log" } else { "print" };
            return self.builtin(print, vec![text], span);
        }
        if recipe == Recipe::Descending {
            return self.descending(call.value("value"), span);
        }
        let receiver = call.value("self");
        if let (Type::Rdd(_), Some(task)) = (receiver.ty.required(), self.task) {
            return Err(hints::operator_in_task(signature, span, task));
        }
        match (recipe, receiver.ty.required()) {
            (Recipe::OfGroup(aggregate), Type::Group(id, _)) => self.of_group(*id, aggregate, &call),
            (Recipe::OfWindow(asked), _) => self.of_window(asked, &call),
            (Recipe::Summarize, _) => self.summarize(&call),
            (Recipe::JoinOn, _) => self.join_on(&call),
            (Recipe::JoinAsOf, _) => self.join_as_of(&call),
            (Recipe::Pivot, _) => self.pivot(&call),
            (Recipe::Unpivot, _) => self.unpivot(&call),
            (Recipe::UnionByName, _) => self.union_by_name(&call),
            (Recipe::SelectFields, _) => self.reshape(&call, fields::selected),
            (Recipe::RenameFields, _) => self.reshape(&call, fields::renamed),
            (Recipe::Window, _) => self.window(&call),
            (Recipe::DropNone, _) => self.drop_none(&call),
            (Recipe::AddFields, _) => Ok(self.concatenated(receiver, call.value("other"), span)),
            (Recipe::DropFields, _) => self.without_fields(receiver, &call.values("names"), span),
            (Recipe::ParseJson, _) => self.parse_json(receiver, &call.value("types"), span),
            (Recipe::OfGroup(_) | Recipe::Printf | Recipe::Descending, _) => {
                unreachable!("the arguments fit the signature")
            }
        }
    }

    /// As `template`, where a None is an error again.
    pub(super) fn expand_text(&mut self, text: &str, names: Vec<Binding>, span: Span) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.lifts_none, false);
        let expanded = self.template(text, names, span);
        self.lifts_none = outer;
        expanded
    }

    /// The user's function on `args`, as it runs in the tasks of a verb.
    fn lifted_call(&mut self, function: &Function, args: &[Expr], call: &Call) -> Result<Expr> {
        let outer = (self.task, std::mem::replace(&mut self.lifts_none, true));
        self.task = self.task.or(Some((call.signature.name, call.span)));
        let args = args.iter().map(|arg| Arg::checked(Expr { span: function.span, ..arg.clone() })).collect();
        let body = self.apply(&function.callee, args, function.span);
        (self.task, self.lifts_none) = outer;
        body.map(without_aliases)
    }

    /// A variable that the recipe will set. An export gives it this name.
    fn variable(&mut self, name: &str, ty: &Type, span: Span) -> Expr {
        let slot = self.new_slot();
        self.note(slot, || Origin::Name(name.into()));
        Expr::local(slot, ty.clone(), span)
    }

    fn add_named(&mut self, name: &str, value: Expr, steps: &mut Steps) -> Expr {
        let variable = self.variable(name, &value.ty, value.span);
        self.push_step(slot_of(&variable), value, steps);
        variable
    }

    /// A key or an order of the user's, which must compare.
    fn key(&mut self, name: &str, row: &Expr, call: &Call) -> Result<Expr> {
        let key = self.lifted_call(&call.function(name), std::slice::from_ref(row), call)?;
        let is_sorted = matches!(call.signature.body, Body::Recipe(Recipe::Window | Recipe::JoinAsOf));
        if !key.ty.can_be_a_key() || is_sorted && !key.ty.is_ordered() {
            return call.refuse(
                format!("{}'s `{name}` cannot be {}, which does not compare", call.signature.name, key.ty),
                &key,
            );
        }
        Ok(key)
    }

    /// A sort and a shuffle tell -0.0 from 0.0, which SQL does not.
    fn without_negative_zero(&mut self, value: Expr) -> Result<Expr> {
        if !is_fraction(&value.ty) {
            return Ok(value);
        }
        let (text, span) = (if value.ty.is_optional() { "value.map(x => x + 0f)" } else { "value + 0f" }, value.span);
        self.expand_text(text, vec![spliced("value", value)], span)
    }

    /// Whether `value`, which is cheap to repeat, is not None and holds none. Nothing if it cannot.
    fn is_whole(&mut self, value: &Expr, depth: usize) -> Result<Option<Expr>> {
        let mut tests = Vec::new();
        if value.ty.is_optional() {
            let flat = if value.ty.element().is_optional() { value.ty.cell() } else { value.ty.clone() };
            tests.push(self.builtin("isDefined", vec![value.clone().converted(&flat)], value.span)?);
        }
        for (index, field) in value.ty.required().fields().iter().enumerate() {
            if depth > 0 && field.contains(&Type::is_optional) {
                tests.extend(self.is_whole(&value.clone().field(index, value.span), depth - 1)?);
            }
        }
        Ok(all_of(tests))
    }
}

/// For a name that is taken: the first such as `name_2` that is free, counted from `first`.
fn free_name(name: &str, first: usize, is_taken: impl Fn(&String) -> bool) -> String {
    (first..).map(|n| format!("{name}_{n}")).find(|new| !is_taken(new)).expect("the numbers never end")
}

/// Halves, so that a table of thousands of columns makes no deep tree.
pub(super) fn all_of(mut tests: Vec<Expr>) -> Option<Expr> {
    if tests.len() <= 1 {
        return tests.pop();
    }
    let second = all_of(tests.split_off(tests.len() / 2))?;
    let (first, span) = (all_of(tests)?, second.span);
    Some(Expr::new(Op::If, vec![first, second, Expr::constant(Value::Bool(false), Type::Bool, span)], Type::Bool, span))
}
