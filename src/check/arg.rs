//! An argument before it is matched with a parameter.

use std::sync::Arc;

use super::scope::{Env, Native};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::Expr;
use crate::eval::Function;
use crate::syntax::ast::{self, Name};

pub(super) struct Arg {
    pub name: Option<Name>,
    pub given: Given,
}

pub(super) enum Given {
    Value(Expr),
    /// It is checked once the types of its parameters are known.
    Function(Callee, Span),
}

impl Arg {
    pub fn checked(value: Expr) -> Arg {
        Arg { name: None, given: Given::Value(value) }
    }

    /// Whether it is given by the name of this parameter.
    pub fn is_for(&self, parameter: &Name) -> bool {
        self.name.as_ref().is_some_and(|name| ast::unqualified(&name.text) == ast::unqualified(&parameter.text))
    }

    pub fn span(&self) -> Span {
        match &self.given {
            Given::Value(Expr { span, .. }) | Given::Function(_, span) => *span,
        }
    }

    pub fn into_value(self) -> Result<Expr> {
        match self.given {
            Given::Value(value) => Ok(value),
            Given::Function(_, span) => {
                Err(Diagnostic::error("a function is not a value").at(span, "a value is needed here"))
            }
        }
    }
}

/// Something that can be called.
#[derive(Clone)]
pub(super) enum Callee {
    /// With the names that its body sees, and its own name if it has one.
    Lambda(Arc<ast::Lambda>, Env, Option<Name>),
    Compiled(Arc<Function>),
    Builtin(Name),
    /// Part of a recipe, which is written in Rust.
    Native(Native),
}
