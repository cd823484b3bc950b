//! The evaluator on single values. It defines what an expression means, and words its errors.

use std::sync::Arc;

use super::tree::{Expr, Op, Slot, Use};
use super::{Argument, Function, Host, OperatorCall};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::jvm::regexes::Pattern;
use crate::library::{Body, Signature, Tag};

/// The cures for a None where a value is needed, on either engine.
pub const NONE_HELP: &str =
    "drop such rows first with dropNone(_.field), or give a default with getOrElse(…); summarize skips them by itself";

pub struct Rows<'h> {
    frame: Vec<Value>,
    /// The arguments of the calls in progress.
    stack: Vec<Value>,
    host: &'h mut dyn Host,
}

impl<'h> Rows<'h> {
    pub fn new(slots: usize, host: &'h mut dyn Host) -> Rows<'h> {
        Rows { frame: vec![Value::Unit; slots], stack: Vec::new(), host }
    }

    pub fn set(&mut self, slot: Slot, value: Value) {
        if slot >= self.frame.len() {
            self.frame.resize(slot + 1, Value::Unit);
        }
        self.frame[slot] = value;
    }

    /// Runs a lambda's body, moving `args` into its parameters.
    pub fn apply(&mut self, parameters: impl Iterator<Item = Slot>, body: &Expr, args: &mut [Value]) -> Result<Value> {
        if self.host.is_interrupted() {
            return Err(Diagnostic::interrupted());
        }
        parameters.zip(args).for_each(|(slot, arg)| self.set(slot, std::mem::take(arg)));
        self.eval(body)
    }

    pub fn eval(&mut self, expr: &Expr) -> Result<Value> {
        match self.eval_lazily(expr)? {
            range @ Value::Range(_) => range.written_out().map_err(|message| failure(message, expr)),
            value => Ok(value),
        }
    }

    /// As [`Rows::eval`], but a range is not written out.
    pub fn eval_lazily(&mut self, expr: &Expr) -> Result<Value> {
        let args = &expr.args;
        Ok(match &expr.op {
            Op::Const(constant) => constant.value.clone(),
            Op::Local(slot, Use::Last) => std::mem::take(&mut self.frame[*slot]),
            Op::Local(slot, Use::Copy) => self.frame[*slot].clone(),
            Op::Field(index) => match self.read_field(expr) {
                Some(value) => value,
                None => self.eval(&args[0])?.field(*index).clone(),
            },
            Op::Tuple if args.is_empty() => Value::Unit,
            Op::Tuple => {
                let base = self.push_all(args)?;
                Value::tuple(self.stack.drain(base..))
            }
            Op::If => {
                let branch = if self.eval(&args[0])?.is_true() { 1 } else { 2 };
                self.eval_lazily(&args[branch])?
            }
            Op::Block(slots) => {
                for (slot, value) in slots.iter().zip(args) {
                    let value = self.eval(value)?;
                    self.set(*slot, value);
                }
                self.eval_lazily(&args[slots.len()])?
            }
            Op::Convert { changes_values: false } if expr.ty != Type::Regex => self.eval_lazily(&args[0])?,
            Op::Convert { changes_values } => convert(self.eval(&args[0])?, *changes_values, expr)?,
            Op::Call(signature) => self.call(signature, expr)?,
            Op::Variable(_) => self.eval_lazily(&args[0])?,
            Op::Lambda(_) => Value::Unit,
            Op::Unknown => return Err(failure("this value is only known when the script runs".into(), expr)),
        })
    }

    /// A field of a variable, without copying the rest of it.
    fn read_field(&mut self, expr: &Expr) -> Option<Value> {
        let mut root = expr;
        while let Op::Field(_) = root.op {
            root = &root.args[0];
        }
        let Op::Local(slot, used) = root.op else { return None };
        if used == Use::Last
            && let Some(owned) = owned_field(&mut self.frame[slot], expr)
        {
            return Some(std::mem::take(owned));
        }
        Some(shared_field(&self.frame[slot], expr).clone())
    }

    fn push_all(&mut self, args: &[Expr]) -> Result<usize> {
        let base = self.stack.len();
        for arg in args {
            let value = self.eval(arg)?;
            self.stack.push(value);
        }
        Ok(base)
    }

    fn call(&mut self, signature: &'static Signature, call: &Expr) -> Result<Value> {
        if let Body::Operator(operator) = signature.body {
            let args = call.args.iter().enumerate().map(|(at, arg)| {
                Ok(match arg.op {
                    Op::Lambda(_) => Argument::Function(Function::close(arg, &self.frame)),
                    _ if at == 0 && signature.has(Tag::TakesRange) => {
                        Argument::Value(self.eval_lazily(arg)?, arg.ty.clone(), arg.span)
                    }
                    _ => Argument::Value(self.eval(arg)?, arg.ty.clone(), arg.span),
                })
            });
            let args = args.collect::<Result<_>>()?;
            let done = self.host.operator(OperatorCall {
                operator,
                signature,
                args,
                result: call.ty.clone(),
                span: call.span,
            });
            return done.map_err(|error| error.or_at(call.span, format!("in this {}", signature.name)));
        }
        let base = self.stack.len();
        for (at, arg) in call.args.iter().enumerate() {
            let value =
                if at == 0 && signature.has(Tag::TakesRange) { self.eval_lazily(arg)? } else { self.eval(arg)? };
            self.stack.push(value);
        }
        let mut stack = std::mem::take(&mut self.stack);
        let result = self.call_with(signature, call, &mut stack[base..]);
        stack.truncate(base);
        self.stack = stack;
        result
    }

    /// Runs a function whose arguments are evaluated.
    pub fn call_with(&mut self, signature: &Signature, call: &Expr, args: &mut [Value]) -> Result<Value> {
        match (&signature.body, call.args.last()) {
            (Body::Plain(function), _) => function(args, call).map_err(|message| failure(message, call)),
            (Body::Effect(effect), _) => {
                self.host.effect(effect(args, call)).map_err(|error| error.or_at(call.span, "here"))
            }
            (Body::Higher(function), Some(Expr { op: Op::Lambda(slots), args: body, .. })) => {
                function(args, &mut |values| self.apply(slots.iter().copied(), &body[0], values))
                    .map_err(|error| error.or_at(call.span, "this failed"))
            }
            _ => unreachable!("operators run on the driver, and a higher function ends in a lambda"),
        }
    }
}

fn shared_field<'v>(root: &'v Value, place: &Expr) -> &'v Value {
    if let Op::Field(index) = place.op { shared_field(root, &place.args[0]).field(index) } else { root }
}

fn owned_field<'v>(root: &'v mut Value, place: &Expr) -> Option<&'v mut Value> {
    let Op::Field(index) = place.op else { return Some(root) };
    let Value::Tuple(fields) = owned_field(root, &place.args[0])? else { return None };
    Arc::get_mut(fields)?.get_mut(index)
}

/// A function's message may carry its way out after a semicolon.
fn failure(message: String, at: &Expr) -> Diagnostic {
    let has_help = |(_, help): &(&str, &str)| !at.calls(Tag::QuotesUser) && help.matches('"').count() % 2 == 0;
    let split = message.rsplit_once("; ").filter(has_help);
    let (message, help) = split.map_or((&*message, None), |(message, help)| (message, Some(help)));
    Diagnostic::error(message).at(at.span, "this failed").maybe_help(help)
}

fn convert(value: Value, changes_values: bool, expr: &Expr) -> Result<Value> {
    match &value {
        Value::Str(source) if expr.ty == Type::Regex => match Pattern::new(source) {
            Ok(pattern) => Ok(Value::Opaque(Arc::new(pattern))),
            Err(error) => Err(error.at(expr.span, "this is read as a regex")),
        },
        _ if !changes_values => Ok(value),
        _ => value.convert(&expr.ty).ok_or_else(|| {
            let label = if value.is_none() { "this is None" } else { "this holds a None" };
            Diagnostic::error(format!("a None arrived where {} is needed", expr.ty))
                .at(expr.span, label)
                .help(NONE_HELP)
        }),
    }
}
