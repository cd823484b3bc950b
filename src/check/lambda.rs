//! Lambdas and `def`s. Neither has a type of its own: each is checked where it is used.

use std::sync::Arc;

use super::arg::{Arg, Callee, Given};
use super::links::take_types;
use super::names::{Meaning, Resolved};
use super::scope::{Binding, END_OF_MEMBERS, Env, Local, Scope};
use super::{Checker, descending, hints, tuple};
use crate::data::Type;
use crate::data::text::counted;
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::library::{self, Body, Recipe};
use crate::syntax::ast::{self, ExprKind, LambdaForm, LinkKind, Name, Pattern, StatementKind};
use crate::syntax::build;

/// A function may be inside its own expansion this often, through arguments that call it.
const MAX_REENTRIES: usize = 8;

impl Checker<'_> {
    pub(super) fn top_level(&self) -> &Scope {
        self.env.frozen.as_deref().unwrap_or(self.globals)
    }

    pub(super) fn look_up(&self, name: &Name) -> Option<Meaning> {
        if let Some((_, local)) = self.env.locals().find(|(known, _)| *known == name.text) {
            return Some(match local {
                Local::Value(slot, ty) => Meaning::Value(Expr::local(*slot, ty.clone(), name.span)),
                Local::Function(lambda, env) => {
                    Meaning::Function(Callee::Lambda(lambda.clone(), env.clone(), Some(name.clone())))
                }
                Local::Method(lambda) => Meaning::Function(Callee::Lambda(
                    lambda.clone(),
                    self.env.up_to(END_OF_MEMBERS),
                    Some(name.clone()),
                )),
                Local::Compiled(function) => Meaning::Function(Callee::Compiled(function.clone())),
                Local::Spliced(expr) => Meaning::Value(expr.clone()),
                Local::Native(build) => Meaning::Function(Callee::Native(build.clone())),
            });
        }
        let known = |ty: &Type, value: &Option<crate::data::Value>| match value {
            Some(value) => Expr::named(value.clone(), ty.clone(), name.span),
            None => Expr::new(Op::Unknown, Vec::new(), ty.clone(), name.span),
        };
        Some(match self.top_level().get(&name.text)? {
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
        match &expr.kind {
            ExprKind::Lambda(lambda) => Some(Callee::Lambda(lambda.clone(), self.env.clone(), None)),
            ExprKind::Name(_) => self.named_callee(expr, expr, &[]),
            ExprKind::Chain(head, links) => self.named_callee(expr, head, links),
            ExprKind::Block(statements) => match &statements[..] {
                [ast::Statement { kind: StatementKind::Expr(only), .. }] => self.callee(only),
                _ => None,
            },
            _ => None,
        }
    }

    fn named_callee(&self, whole: &ast::Expr, head: &ast::Expr, mut links: &[ast::Link]) -> Option<Callee> {
        let ExprKind::Name(text) = &head.kind else { return None };
        let Resolved { name, meaning } = self.resolved(Name { text: text.clone(), span: head.span }, &mut links);
        take_types(&mut links);
        let takes_arguments = |form: &library::Signature| {
            // A bare `Random` or `doubleAccumulator` is a call, where `println` stands for the function.
            let is_needed = |first: &library::Parameter| first.default.is_none() || form.has(library::Tag::Prints);
            form.is_function() && form.parameters.first().is_some_and(|first| !first.repeats && is_needed(first))
        };
        match (meaning, links) {
            (Some(Meaning::Function(Callee::Lambda(lambda, ..))), _) if lambda.parameters().is_empty() => None,
            (Some(Meaning::Function(callee)), []) => Some(callee),
            (Some(Meaning::Function(callee)), [ast::Link { kind: LinkKind::Member(member), .. }])
                if ["tupled", "apply"].contains(&member.text.as_str()) =>
            {
                Some(callee)
            }
            // A function that has been given all but its last list of arguments.
            (Some(Meaning::Function(Callee::Lambda(lambda, ..))), _)
                if lambda.written.later_lists.len() == links.len()
                    && links.iter().all(|link| matches!(link.kind, LinkKind::Call(_))) =>
            {
                Some(self.with_more_arguments(whole, *lambda.written.later_lists.last()?))
            }
            (None, [ast::Link { kind: LinkKind::Call(arguments), .. }])
                if let [only] = &arguments[..]
                    && library::named(&name.text).any(|form| matches!(form.body, Body::Recipe(Recipe::Descending))) =>
            {
                self.callee(&only.value).map(|key| descending::of_function(key, whole.span))
            }
            (None, []) => library::named(&name.text).any(takes_arguments).then_some(Callee::Builtin(name)),
            _ => None,
        }
    }

    /// `stopWords.contains`, where a function is needed.
    pub(super) fn method_as_function(&mut self, expr: &ast::Expr) -> Option<Callee> {
        let ExprKind::Chain(head, links) = &expr.kind else { return None };
        let (ast::Link { kind: LinkKind::Member(name), .. }, path) = links.split_last()? else { return None };
        let needs_one = |form: &library::Signature| {
            form.is_method && form.parameters.get(1).is_some_and(|it| it.default.is_none() && !it.repeats)
        };
        let is_path =
            matches!(head.kind, ExprKind::Name(_)) && path.iter().all(|link| matches!(link.kind, LinkKind::Member(_)));
        if !is_path || !library::named(&name.text).any(needs_one) {
            return None;
        }
        let receiver = self.chain(head, path).ok()?.ty;
        let forms: Vec<_> = self.methods(&name.text, &receiver).collect();
        let is_field = *receiver.required() == Type::Nothing || receiver.required().field_names().contains(&name.text);
        (!is_field && !forms.is_empty() && forms.into_iter().all(needs_one)).then(|| self.with_more_arguments(expr, 1))
    }

    /// `(a, b) => start(a, b)`
    fn with_more_arguments(&self, start: &ast::Expr, count: usize) -> Callee {
        let names: Vec<Name> = (0..count).map(|at| build::hidden(&format!("argument {at}"), start.span)).collect();
        let body = build::followed_by(start.clone(), [build::arguments(names.iter().map(build::read), start.span)]);
        let pattern = build::bundle(&Vec::from_iter(&names), start.span).pattern;
        let lambda = ast::Lambda { pattern, body, form: LambdaForm::Arrow, written: ast::Written::default() };
        Callee::Lambda(Arc::new(lambda), self.env.clone(), None)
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
                    if let LambdaForm::Constructor(class) = &lambda.form {
                        return checker.construct(class, lambda, args, span);
                    }
                    let args = checker.with_defaults(lambda, args)?;
                    match name {
                        _ if matches!(lambda.form, LambdaForm::Partitioner { .. }) => {
                            checker.instantiate(lambda, args, span)
                        }
                        Some(name)
                            if checker.notes.is_some()
                                && env.is_top_level()
                                && !checker.lifts_none
                                && !checker.is_in_test =>
                        {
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

    /// Adds the default of each parameter that has no argument.
    pub(super) fn with_defaults(&mut self, lambda: &ast::Lambda, mut args: Vec<Arg>) -> Result<Vec<Arg>> {
        let unnamed = args.iter().filter(|arg| arg.name.is_none()).count();
        for (name, default) in &lambda.written.defaults {
            let is_it = |pattern: &Pattern| matches!(pattern, Pattern::Name(own) if own.text == name.text);
            if !lambda.parameters().iter().take(unnamed).any(is_it) && !args.iter().any(|arg| arg.is_for(name)) {
                args.push(Arg { name: Some(name.clone()), given: Given::Value(self.expr(default)?) });
            }
        }
        Ok(args)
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

    fn expand(&mut self, lambda: &ast::Lambda, args: Vec<Arg>, span: Span) -> Result<Expr> {
        let steps = self.bind_parameters(lambda, args, span)?;
        let result = match &lambda.written.result {
            Some(ty) if ty.is("Unit") => self.expr(&build::discarded(lambda.body.clone()))?,
            Some(ty) => self.expr(&lambda.body).and_then(|result| self.ascribe(result, ty))?,
            None => self.expr(&lambda.body)?,
        };
        Ok(Expr::block(steps, result))
    }

    /// Brings the parameters into scope, and gives the steps that set them.
    pub(super) fn bind_parameters(
        &mut self,
        lambda: &ast::Lambda,
        mut args: Vec<Arg>,
        span: Span,
    ) -> Result<Vec<(Slot, Expr)>> {
        let mut patterns = lambda.parameters();
        if lambda.form == LambdaForm::Cases && args.len() > 1 {
            args = vec![Arg::checked(tuple(args.into_iter().map(Arg::into_value).collect::<Result<_>>()?, span))];
        }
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
            let is_named = |arg: &Arg| matches!(pattern, Pattern::Name(name) if arg.is_for(name));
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
                (Arg { given: Given::Function(callee, at), .. }, Pattern::Name(name)) => {
                    let call = move |checker: &mut Checker, values: Vec<Expr>| {
                        checker.apply(&callee, values.into_iter().map(Arg::checked).collect(), at)
                    };
                    self.env = self.env.with(&name.text, Local::Native(std::rc::Rc::new(call)));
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
        self.convert_parameters(&lambda.written.types, &mut steps)?;
        Ok(steps)
    }

    /// An argument that is evaluated only when it is needed, as a lambda of no parameters.
    pub(super) fn deferred(value: Expr) -> Expr {
        let (ty, span) = (tuple(Vec::new(), value.span).ty, value.span);
        Expr::new(Op::Lambda(Vec::new()), vec![value], ty, span)
    }
}
