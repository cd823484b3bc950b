//! What names stand for: at the top level, and inside an expression.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::Checker;
use crate::data::{Type, Value};
use crate::diagnostic::Result;
use crate::eval::Function;
use crate::eval::{Expr, Slot};
use crate::syntax::ast::Lambda;

/// The top-level names.
pub type Scope = BTreeMap<String, Binding>;

#[derive(Clone)]
pub enum Binding {
    /// The value is absent while a script is only being checked.
    Value(Type, Option<Value>),
    /// A `def`, which reads outer names at each use; or a lambda, with the names as it saw them.
    Function(Arc<Lambda>, Option<Arc<Scope>>),
    /// A variable of a program that is being exported, which keeps its identity in what is checked.
    Variable(usize, Type, Option<Value>),
    /// Bound by a statement that could not be checked without running.
    Unchecked,
}

impl Binding {
    pub fn of(value: Value, ty: Type) -> Binding {
        Binding::Value(ty, Some(value))
    }

    /// The id of the RDD that it is, if it is one.
    pub fn rdd(&self) -> Option<usize> {
        if let Binding::Value(_, Some(Value::Rdd(id))) = self { Some(*id) } else { None }
    }
}

#[derive(Clone)]
pub(super) enum Local {
    Value(Slot, Type),
    Function(Arc<Lambda>, Env),
    /// A `def` of a class. It sees all the members, which end at [`END_OF_MEMBERS`].
    Method(Arc<Lambda>),
    Compiled(Arc<Function>),
    /// In a recipe: code that has been checked, and stands where the name does.
    Spliced(Expr),
    Native(Native),
}

pub(super) const END_OF_MEMBERS: &str = "`members";

/// The names in scope inside an expression. Cheap to copy, so that a local function can keep its own.
#[derive(Clone, Default)]
pub(super) struct Env {
    innermost: Option<Rc<Link>>,
    /// Top-level names as a lambda saw them, which hide the present ones.
    pub frozen: Option<Arc<Scope>>,
}

struct Link {
    name: String,
    local: Local,
    outer: Option<Rc<Link>>,
}

impl Env {
    pub fn top_level(frozen: Option<Arc<Scope>>) -> Env {
        Env { innermost: None, frozen }
    }

    pub fn is_top_level(&self) -> bool {
        self.innermost.is_none()
    }

    pub fn with(&self, name: &str, local: Local) -> Env {
        Env {
            innermost: Some(Rc::new(Link { name: name.into(), local, outer: self.innermost.clone() })),
            frozen: self.frozen.clone(),
        }
    }

    /// Without the names that were bound after `name`.
    pub fn up_to(&self, name: &str) -> Env {
        let mut links = std::iter::successors(self.innermost.clone(), |link| link.outer.clone());
        Env { innermost: links.find(|link| link.name == name), frozen: self.frozen.clone() }
    }

    pub fn locals(&self) -> impl Iterator<Item = (&str, &Local)> {
        std::iter::successors(self.innermost.as_deref(), |link| link.outer.as_deref())
            .map(|link| (link.name.as_str(), &link.local))
    }
}

/// Part of a recipe, which is written in Rust.
pub(super) type Native = Rc<dyn Fn(&mut Checker, Vec<Expr>) -> Result<Expr>>;
