//! Scala's forms, as those that the language already has.

mod casts;
mod classes;
mod matching;
mod ordering;
mod partitioners;
mod setup;
mod type_arguments;
mod variables;
mod written_types;

use std::rc::Rc;

pub(super) use partitioners::TEXT_FIELD;
pub(super) use type_arguments::TypeArguments;
pub(super) use variables::assignment;
pub(super) use written_types::WrittenTypes;

use super::arg::{Arg, Callee, Given};
use super::links::{Links, take_call};
use super::names::Meaning;
use super::{Checker, tuple};
use crate::data::{Type, Value};
use crate::diagnostic::{Result, Span};
use crate::eval::{Expr, Slot};
use crate::library::{Operator, Shape, Signature, Source, Tag};
use crate::syntax::ast::{self, Case, CaseKind, CasePattern, ExprKind, Literal, Name};
use crate::syntax::build;

/// The methods that take `{ case … }` as a test and a function in one.
pub(super) const BY_CASES: [&str; 2] = ["collect", "collectFirst"];

pub(super) enum Member {
    Done(Expr),
    /// The receiver, whose member is an ordinary one.
    Plain(Expr),
}

impl Checker<'_> {
    /// A name that is neither the user's nor the table's.
    pub(super) fn scala_name(&mut self, name: &Name, links: &mut Links) -> Result<Option<Expr>> {
        if name.text == "null" {
            return Ok(Some(Expr::constant(Value::None, Type::Nothing.optional(), name.span)));
        }
        self.setup_name(name, links)
    }

    pub(super) fn scala_member(&mut self, value: Expr, name: &Name, links: &mut Links) -> Result<Member> {
        let is_context = matches!(value.ty, Type::Rdd(_)) && ["context", "sparkContext"].contains(&name.text.as_str());
        if is_context {
            return Ok(Member::Done(setup::context(name.span)));
        }
        if let Some(result) = self.ask_of_type(&value, name, links)? {
            return Ok(Member::Done(result));
        }
        if let Type::Setup(class) = value.ty {
            let result = self.setup_member(class, name, links)?;
            return Ok(Member::Done(self.after(vec![value], result)));
        }
        if let Some(result) = self.member_of_instance(&value, name, links)? {
            return Ok(Member::Done(result));
        }
        if value.ty.success().is_some()
            && name.text == "recover"
            && let Some(([only], end)) = take_call(&mut &**links)
            && let Some(function) = self.partial_function(&only.value)
        {
            take_call(links);
            return self.recovered(value, function, name.span.to(end)).map(Member::Done);
        }
        let has_items =
            matches!(value.ty.required(), Type::Rdd(_) | Type::List(_)) || matches!(value.ty, Type::Option(_));
        if has_items
            && BY_CASES.contains(&name.text.as_str())
            && let Some(([only], _)) = take_call(&mut &**links)
            && let Some(function) = self.partial_function(&only.value)
        {
            let span = take_call(links).map_or(name.span, |(_, end)| name.span.to(end));
            return self.collected(value, function, Name { span, ..name.clone() }).map(Member::Done);
        }
        match self.with_ordering(&value.ty, name, links)? {
            Some(plain) => self.links(value, &plain).map(Member::Done),
            None => Ok(Member::Plain(value)),
        }
    }

    fn partial_function(&self, expr: &ast::Expr) -> Option<Callee> {
        let callee = match &expr.kind {
            ExprKind::Name(text) => match self.look_up(&Name { text: text.clone(), span: expr.span })? {
                Meaning::Function(callee) => callee,
                _ => return None,
            },
            _ => self.callee(expr)?,
        };
        matches!(callee, Callee::Lambda(..)).then_some(callee)
    }

    /// `recover { case … }`, which leaves a failure that fits no case as it is.
    fn recovered(&mut self, tried: Expr, function: Callee, span: Span) -> Result<Expr> {
        let Callee::Lambda(lambda, env, _) = &function else { unreachable!("it is a lambda") };
        let (exception, at) = (build::hidden("exception", span), lambda.body.span);
        let fails_again = Case {
            pattern: CasePattern { kind: CaseKind::Bind(exception.clone()), span },
            guard: None,
            body: build::call("throw again", [build::read(&exception)], span),
        };
        let total = match lambda.cases().map(|cases| build::by_cases([cases, &[fails_again]].concat(), at).kind) {
            Some(ExprKind::Lambda(total)) => Callee::Lambda(total, env.clone(), None),
            _ => function,
        };
        let args = vec![Arg::checked(tried), Arg { name: None, given: Given::Function(total, span) }];
        self.call_method(&Name { text: "recover".into(), span }, args, None, span).map(|(call, _)| call)
    }

    /// `collect { case … }`, as in Spark: a filter by the cases, and then a map.
    fn collected(&mut self, items: Expr, function: Callee, name: Name) -> Result<Expr> {
        let (Callee::Lambda(lambda, env, _), span) = (&function, name.span) else { unreachable!("it is a lambda") };
        let flag = |flag| build::literal(Literal::Bool(flag), span);
        let mut cases: Vec<Case> =
            lambda.cases().into_iter().flatten().map(|case| Case { body: flag(true), ..case.clone() }).collect();
        cases.push(build::otherwise(flag(cases.is_empty())));
        let ExprKind::Lambda(fits) = build::by_cases(cases, span).kind else { unreachable!("it is a lambda") };
        let steps = match (items.ty.required(), name.text.as_str()) {
            (Type::Rdd(_), _) => ["collect filter", "collect map"],
            (_, "collectFirst") => ["find", "map"],
            _ => ["filter", "map"],
        };
        let callees = [Callee::Lambda(fits, env.clone(), None), function.clone()];
        steps.into_iter().zip(callees).try_fold(items, |items, (method, callee)| {
            let args = vec![Arg::checked(items), Arg { name: None, given: Given::Function(callee, span) }];
            self.call_method(&Name { text: method.into(), span }, args, None, span).map(|(call, _)| call)
        })
    }

    /// Scala's conversions of arguments: several are one tuple, a string is its characters, and a set
    /// or a map is a function. Gives the steps that must come before the call.
    pub(super) fn adapt_arguments(&mut self, forms: &[&Signature], args: &mut Vec<Arg>) -> Result<Vec<(Slot, Expr)>> {
        let mut steps = Vec::new();
        let has = |tag| forms.iter().any(|form| form.has(tag));
        let is_parallelize = forms.iter().any(|form| form.operator() == Some(Operator::Source(Source::Parallelize)));
        if has(Tag::TuplesArguments) && args.len() > 1 {
            let span = args[0].span();
            *args = vec![Arg::checked(tuple(args.drain(..).map(Arg::into_value).collect::<Result<_>>()?, span))];
        }
        let holds_partitioners =
            |arg: &Arg| matches!(&arg.given, Given::Value(value) if value.ty.contains(&|ty| *ty == Type::Partitioner));
        let searches_partitioners = args.first().is_some_and(holds_partitioners)
            && forms.iter().all(|form| matches!(form.result, Shape::Exact(Type::Bool)));
        for (at, arg) in args.iter_mut().enumerate() {
            let Given::Value(value) = &arg.given else { continue };
            let shapes = || forms.iter().map(|form| form.parameters.get(at).map(|parameter| &parameter.shape));
            let wants_function =
                |shape: Option<&Shape>| matches!(shape, Some(Shape::Function(inputs, _)) if inputs.len() == 1);
            let span = value.span;
            if value.ty == Type::Str && at == 0 && is_parallelize {
                arg.given = Given::Value(self.builtin("toList", vec![value.clone()], span)?);
            } else if at > 0 && searches_partitioners {
                arg.given = Given::Value(self.comparable(value.clone())?);
            } else if (matches!(value.ty, Type::Rdd(_)) || value.ty.methods().is_some()) && has(Tag::Prints) {
                arg.given = Given::Value(self.as_text(value.clone())?);
            } else if value.ty.listed().is_some() && arg.name.is_none() && shapes().all(wants_function) {
                let table = self.named(value.clone(), &mut steps);
                let look_up = move |checker: &mut Checker, keys| {
                    checker.builtin("apply", [vec![table.clone()], keys].concat(), span)
                };
                arg.given = Given::Function(Callee::Native(Rc::new(look_up)), span);
            }
        }
        Ok(steps)
    }
}
