//! Lambdas and `def`s. Neither has a type of its own: each is checked where it is used.

use std::sync::Arc;

use super::arg::{Arg, Callee, Given};
use super::scope::{Binding, Env, Local};
use super::{Checker, hints, tuple};
use crate::data::Type;
use crate::data::text::counted;
use crate::expr::table;
use crate::expr::tree::{Expr, Op};
use crate::syntax::ast::{self, ExprKind, LambdaForm, LinkKind, Name, Pattern, StatementKind};
use crate::syntax::{Diagnostic, Result, Span};

/// A function may be inside its own expansion this often, through arguments that call it.
const MAX_REENTRIES: usize = 8;

/// What a name stands for.
pub(super) enum Meaning {
    Value(Expr),
    Function(Callee),
    Unchecked,
}

impl Checker<'_> {
    pub(super) fn look_up(&self, name: &Name) -> Option<Meaning> {
        if let Some((_, local)) = self.env.locals().find(|(known, _)| *known == name.text) {
            return Some(match local {
                Local::Value(slot, ty) => Meaning::Value(Expr::local(*slot, ty.clone(), name.span)),
                Local::Function(lambda, env) => {
                    Meaning::Function(Callee::Lambda(lambda.clone(), env.clone(), Some(name.clone())))
                }
                Local::Compiled(function) => Meaning::Function(Callee::Compiled(function.clone())),
                Local::Spliced(expr) => Meaning::Value(expr.clone()),
                Local::Native(build) => Meaning::Function(Callee::Native(build.clone())),
            });
        }
        let known = |ty: &Type, value: &Option<crate::data::Value>| match value {
            Some(value) => Expr::constant(value.clone(), ty.clone(), name.span),
            None => Expr::new(Op::Unknown, Vec::new(), ty.clone(), name.span),
        };
        Some(match self.env.frozen.as_deref().unwrap_or(self.globals).get(&name.text)? {
            Binding::Value(ty, value) => Meaning::Value(known(ty, value)),
            Binding::Variable(id, ty, value) => {
                Meaning::Value(Expr::new(Op::Variable(*id), vec![known(ty, value)], ty.clone(), name.span))
            }
            Binding::Function(lambda, frozen) => {
                Meaning::Function(Callee::Lambda(lambda.clone(), Env::top_level(frozen.clone()), Some(name.clone())))
            }
            Binding::Unchecked => Meaning::Unchecked,
        })
    }

    /// The function that an argument is or names, if it is one.
    pub(super) fn callee(&self, expr: &ast::Expr) -> Option<Callee> {
        let from_table = |name: Name| {
            let takes_arguments =
                table::named(&name.text).any(|f| f.is_function() && f.parameters.first().is_some_and(|p| !p.repeats));
            takes_arguments.then_some(Callee::Builtin(name))
        };
        match &expr.kind {
            ExprKind::Lambda(lambda) => Some(Callee::Lambda(lambda.clone(), self.env.clone(), None)),
            ExprKind::Name(text) => {
                let name = Name { text: text.clone(), span: expr.span };
                match self.look_up(&name) {
                    Some(Meaning::Function(Callee::Lambda(lambda, ..))) if parameters(&lambda.pattern).is_empty() => {
                        None
                    }
                    Some(Meaning::Function(callee)) => Some(callee),
                    Some(_) => None,
                    None => from_table(name),
                }
            }
            ExprKind::Chain(head, links) => match (&head.kind, &links[..]) {
                (ExprKind::Name(prefix), [ast::Link { kind: LinkKind::Member(name), .. }])
                    if self.is_prefix(prefix) =>
                {
                    from_table(name.clone())
                }
                _ => None,
            },
            ExprKind::Block(statements) => match &statements[..] {
                [ast::Statement { kind: StatementKind::Expr(only), .. }] => self.callee(only),
                _ => None,
            },
            _ => None,
        }
    }

    /// `callee` as a lambda whose parameters have these types.
    pub(super) fn lambda(&mut self, callee: &Callee, types: &[Type], span: Span) -> Result<Expr> {
        let slots: Vec<_> = types.iter().map(|_| self.new_slot()).collect();
        let args =
            slots.iter().zip(types).map(|(slot, ty)| Arg::checked(Expr::local(*slot, ty.clone(), span))).collect();
        let body = self.apply(callee, args, span)?;
        Ok(Expr::new(Op::Lambda(slots), vec![body], Type::Tuple(types.into()), span))
    }

    /// A call of `callee`: its body, in a block that sets its parameters.
    pub(super) fn apply(&mut self, callee: &Callee, args: Vec<Arg>, span: Span) -> Result<Expr> {
        match callee {
            Callee::Builtin(name) => self.call_function(name, args, None, span).map(|(call, _)| call),
            Callee::Native(build) => build(self, args.into_iter().map(Arg::into_value).collect::<Result<_>>()?),
            Callee::Compiled(function) => {
                let first = self.slots;
                self.slots += function.slots;
                let mut body = function.body.clone();
                body.rewrite(&mut |part| part.slots_mut().iter_mut().for_each(|slot| *slot += first));
                let values = args.into_iter().map(Arg::into_value).collect::<Result<Vec<_>>>()?;
                Ok(Expr::block((first..).zip(values).collect(), body))
            }
            Callee::Lambda(lambda, env, name) => {
                if let Some(name) = name
                    && self.expanding.iter().filter(|active| Arc::ptr_eq(active, lambda)).count() >= MAX_REENTRIES
                {
                    return Err(hints::recursion(name));
                }
                let is_outermost = self.expanding.is_empty();
                self.expanding.extend(name.iter().map(|_| lambda.clone()));
                let body = self.scoped(|checker| {
                    checker.env = env.clone();
                    match name {
                        Some(name) if checker.notes.is_some() && env.is_top_level() && !checker.lifts_none => {
                            checker.expand_as_call(name, lambda, args, span)
                        }
                        _ => checker.expand(lambda, args, span),
                    }
                });
                let Some(name) = name else { return body };
                self.expanding.pop();
                body.map_err(|error| match error.labels.iter().any(|label| label.0 == span) {
                    false if is_outermost => error.at(name.span, format!("`{}` is used here", name.text)),
                    _ => error,
                })
            }
        }
    }

    /// Expands a function apart from its arguments, so that an export can write it once and call it.
    fn expand_as_call(&mut self, name: &Name, lambda: &ast::Lambda, args: Vec<Arg>, span: Span) -> Result<Expr> {
        if args.iter().any(|arg| matches!(arg.given, Given::Function(..))) {
            return self.expand(lambda, args, span);
        }
        let (mut steps, mut parameters) = (Vec::new(), Vec::new());
        for arg in args {
            let (name, value) = (arg.name.clone(), arg.into_value()?);
            let (ty, at) = (value.ty.clone(), value.span);
            parameters.push(Arg { name, given: Given::Value(Expr::local(self.add_step(value, &mut steps), ty, at)) });
        }
        if steps.is_empty() {
            self.add_step(tuple(Vec::new(), span), &mut steps);
        }
        if let Some(notes) = &mut self.notes {
            notes.calls.insert(steps[0].0, (name.text.clone(), lambda.body.span));
        }
        Ok(Expr::block(steps, self.expand(lambda, parameters, span)?))
    }

    fn expand(&mut self, lambda: &ast::Lambda, mut args: Vec<Arg>, span: Span) -> Result<Expr> {
        let mut patterns = parameters(&lambda.pattern);
        if let [Arg { given: Given::Value(only), .. }] = &args[..]
            && patterns.len() > 1
        {
            if lambda.form == LambdaForm::Underscores {
                return Err(hints::two_underscores(&lambda.pattern, &only.ty));
            }
            patterns = std::slice::from_ref(&lambda.pattern);
        }
        if patterns.len() != args.len() {
            let message =
                format!("this function takes {}, but gets {}", counted(patterns.len(), "argument"), args.len());
            let error = Diagnostic::error(message).at(span, format!("it gets {} here", args.len()));
            return Err(error.maybe_help(
                (args.len() == 2 && patterns.len() == 1).then_some("write (a, b) => …, or use two underscores: _ + _"),
            ));
        }
        let mut steps = Vec::new();
        for pattern in patterns {
            let is_named = |arg: &Arg| matches!((&arg.name, pattern), (Some(given), Pattern::Name(name)) if given.text == name.text);
            let Some(at) = args.iter().position(is_named).or_else(|| args.iter().position(|arg| arg.name.is_none()))
            else {
                let name = args[0].name.as_ref().map_or("", |name| &name.text);
                return Err(
                    Diagnostic::error(format!("this function has no parameter `{name}`")).at(span, "in this call")
                );
            };
            match (args.remove(at), pattern) {
                (Arg { given: Given::Function(Callee::Lambda(inner, env, _), _), .. }, Pattern::Name(name)) => {
                    self.env = self.env.with(&name.text, Local::Function(inner, env));
                }
                (arg, _) => match arg.into_value()? {
                    // A parameter that is just another variable needs no step of its own.
                    Expr { op: Op::Local(slot, _), ty, .. }
                        if self.notes.as_ref().is_none_or(|notes| !notes.slots.contains_key(&slot)) =>
                    {
                        self.bind_slot(pattern, slot, ty, &mut steps)?
                    }
                    value => self.bind(pattern, value, &mut steps).map(|_| ())?,
                },
            }
        }
        hints::check_repeated_names(&lambda.pattern)?;
        Ok(Expr::block(steps, self.expr(&lambda.body)?))
    }

    /// An argument that is evaluated only when it is needed, as a lambda of no parameters.
    pub(super) fn deferred(value: Expr) -> Expr {
        let (ty, span) = (tuple(Vec::new(), value.span).ty, value.span);
        Expr::new(Op::Lambda(Vec::new()), vec![value], ty, span)
    }
}

fn parameters(pattern: &Pattern) -> &[Pattern] {
    if let Pattern::Tuple(parts, _) = pattern { parts } else { std::slice::from_ref(pattern) }
}
