//! What names stand for at the top level, and inside loops and branches.

use std::collections::HashSet;
use std::sync::Arc;

use crate::check::{Binding, Scope};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::lineage::RddId;
use crate::syntax::ast::{Lambda, Name, unqualified};
use crate::syntax::names::{Role, with_role};

/// A statement that fails gives all of this back.
#[derive(Clone)]
pub struct Names {
    pub scope: Scope,
    /// The name that a line starting with `|>` goes on from.
    pub subject: String,
    /// What a command with no argument takes.
    pub latest: Option<RddId>,
    /// How many results have been numbered.
    pub results: usize,
}

/// The loops and branches being run.
#[derive(Default)]
pub(super) struct Blocks {
    /// For each, innermost last: its local names.
    locals: Vec<Vec<Local>>,
    /// Values that the driver holds outside any name, such as the list that a loop goes through.
    pub held: Vec<Value>,
}

struct Local {
    name: String,
    /// What the name stands for outside the block.
    hidden: Option<Binding>,
}

impl Names {
    pub fn new(args: &[String]) -> Names {
        let args = Binding::of(Value::list(args.iter().map(String::as_str)), Type::Str.list());
        Names { scope: Scope::from([("args".into(), args)]), subject: "it".into(), latest: None, results: 0 }
    }

    /// The RDDs that a name, a lambda or a loop still holds.
    pub(super) fn reachable_rdds(&self, blocks: &Blocks) -> Vec<RddId> {
        let mut values: Vec<&Value> = blocks.held.iter().collect();
        let hidden = blocks.locals.iter().flatten().flat_map(|local| &local.hidden);
        let mut bindings: Vec<&Binding> = self.scope.values().chain(hidden).collect();
        let mut frozen = HashSet::new();
        while let Some(binding) = bindings.pop() {
            match binding {
                Binding::Value(ty, Some(value)) if holds_rdds(ty) => values.push(value),
                Binding::Function(_, Some(scope)) if frozen.insert(Arc::as_ptr(scope)) => {
                    bindings.extend(scope.values())
                }
                _ => {}
            }
        }
        let mut rdds = Vec::from_iter(self.latest);
        while let Some(value) = values.pop() {
            match value {
                Value::Rdd(id) => rdds.push(*id),
                Value::Map(map) => values.extend(map.values()),
                other => values.extend(other.items()),
            }
        }
        rdds
    }
}

impl Blocks {
    pub fn depth(&self) -> usize {
        self.locals.len()
    }

    /// Starts a block, with `bindings` in it over any outer ones.
    pub fn enter(&mut self, bindings: impl Iterator<Item = (String, Binding)>, scope: &mut Scope) {
        let local = |(name, binding): (String, Binding)| Local { hidden: scope.insert(name.clone(), binding), name };
        self.locals.push(bindings.map(local).collect());
    }

    pub fn leave(&mut self, scope: &mut Scope) {
        for Local { name, hidden } in self.locals.pop().into_iter().flatten().rev() {
            match hidden {
                Some(binding) => scope.insert(name, binding),
                None => scope.remove(&name),
            };
        }
    }

    /// A new name inside a block is local to it.
    pub fn define(&mut self, name: &str, binding: Binding, scope: &mut Scope) {
        if scope.insert(name.into(), binding).is_none()
            && let Some(locals) = self.locals.last_mut()
        {
            locals.push(Local { name: name.into(), hidden: None });
        }
    }

    /// Makes `name` local to the innermost block, so that binding it leaves an outer one alone.
    pub fn declare(&mut self, name: &str, scope: &mut Scope) {
        if self.is_outer(name)
            && let Some(hidden) = scope.get(name)
            && let Some(locals) = self.locals.last_mut()
        {
            locals.push(Local { name: name.into(), hidden: Some(hidden.clone()) });
        }
    }

    /// Whether binding `name` would change it for the code around the innermost block.
    pub fn is_outer(&self, name: &str) -> bool {
        self.locals.last().is_some_and(|locals| locals.iter().all(|local| local.name != name))
    }
}

pub(super) fn holds_rdds(ty: &Type) -> bool {
    ty.contains(&|ty| matches!(ty, Type::Rdd(_)))
}

/// The type of an outer name after it is rebound, if that is the same type. `List()` and `None`
/// only learn theirs then, and an option may come or go.
pub fn rebound_type(name: &Name, old: &Type, new: &Type) -> Result<Type> {
    let kept = match (old, new) {
        (Type::Rdd(a), Type::Rdd(b)) if a.widens_to(b) || b.widens_to(a) => None,
        (Type::Rdd(a), Type::Rdd(b)) => a.join(b).map(|_| new.clone()),
        _ => old.after_steps(new).filter(|joined| !old.widens_to(joined)),
    };
    kept.ok_or_else(|| {
        Diagnostic::error(format!("`{}` is {old}, and inside a loop or branch it must stay so", name.text))
            .at(name.span, format!("this would make it {new}"))
            .help(if old.widens_to(new) {
                "start it as a Double, such as 0.0"
            } else {
                "use a new name, or start it with a value of the later type"
            })
    })
}

/// The names that a lambda may use, as they are now. A member of an object may be reached by its last word.
pub fn mentioned(scope: &Scope, lambda: &Lambda) -> Scope {
    let names = [Role::Read, Role::Member, Role::Bound].map(|role| with_role(lambda, role));
    let words: HashSet<&str> = names.iter().flatten().map(|name| unqualified(name)).collect();
    scope
        .iter()
        .filter(|(name, _)| words.contains(unqualified(name)) || words.contains(name.trim_start_matches('`')))
        .map(|(name, binding)| (name.clone(), binding.clone()))
        .collect()
}
