//! What the evaluators ask of the world outside an expression.

use std::sync::Arc;
use std::time::Duration;

use super::Function;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::library::{Effect, Operator, Signature};

/// Whoever runs an expression: the driver, or a task.
pub trait Host {
    fn effect(&mut self, effect: Effect) -> Result<Value>;

    fn is_interrupted(&self) -> bool;

    /// Whether it may stop early, so that no effect may run ahead of the rows that it has asked for.
    fn is_lazy(&self) -> bool {
        false
    }

    /// Only the driver has RDDs, and the checker keeps operators out of tasks.
    fn operator(&mut self, _: OperatorCall) -> Result<Value> {
        Err(Diagnostic::error("an RDD operator can only run on the driver"))
    }
}

/// Waits for `time`, or until the host is interrupted.
pub fn sleep(time: Duration, host: &dyn Host) -> Result<()> {
    const NAP: Duration = Duration::from_millis(20);
    let start = crate::system::now();
    while let Some(left) = time.checked_sub(crate::system::now() - start) {
        if host.is_interrupted() {
            return Err(Diagnostic::interrupted());
        }
        crate::system::sleep(left.min(NAP));
    }
    Ok(())
}

/// A host for expressions that have no effects. It may watch another for Ctrl-C.
pub struct Pure<'a>(pub Option<&'a dyn Host>);

impl Host for Pure<'_> {
    fn effect(&mut self, _: Effect) -> Result<Value> {
        Err(Diagnostic::error("this is only known when the statement runs"))
    }

    fn is_interrupted(&self) -> bool {
        self.0.is_some_and(Host::is_interrupted)
    }
}

/// A call of an RDD operator, with its arguments evaluated.
pub struct OperatorCall {
    pub operator: Operator,
    pub signature: &'static Signature,
    /// One for each parameter, the receiver first.
    pub args: Vec<Argument>,
    pub result: Type,
    pub span: Span,
}

pub enum Argument {
    Value(Value, Type, Span),
    Function(Arc<Function>),
}

impl OperatorCall {
    /// Whether this form of the operator has the parameter `name`.
    pub fn takes(&self, name: &str) -> bool {
        self.signature.parameters.iter().any(|parameter| parameter.name == name)
    }

    /// Asking for a parameter that the signature lacks is a bug.
    fn argument(&self, name: &str) -> Option<&Argument> {
        match self.signature.parameters.iter().position(|parameter| parameter.name == name) {
            Some(at) => self.args.get(at),
            None => panic!("{} has no parameter `{name}`", self.signature.text),
        }
    }

    /// The argument for the parameter `name`, with its type and place, unless it was left out.
    pub fn given(&self, name: &str) -> Option<(&Value, &Type, Span)> {
        match self.argument(name)? {
            Argument::Value(_, Type::Unit, _) | Argument::Function(_) => None,
            Argument::Value(value, ty, span) => Some((value, ty, *span)),
        }
    }

    /// The argument for `name`, or Unit if it was left out.
    pub fn value(&self, name: &str) -> &Value {
        self.given(name).map_or(&Value::Unit, |(value, ..)| value)
    }

    pub fn span_of(&self, name: &str) -> Span {
        self.given(name).map_or(self.span, |(.., span)| span)
    }

    /// Nothing if it was left out, or if this form takes none.
    pub fn optional_function(&self, name: &str) -> Option<Arc<Function>> {
        if !self.takes(name) {
            return None;
        }
        if let Argument::Function(function) = self.argument(name)? { Some(function.clone()) } else { None }
    }

    pub fn function(&self, name: &str) -> Arc<Function> {
        self.optional_function(name).unwrap_or_else(|| panic!("{} has no function `{name}`", self.signature.text))
    }
}
