//! Functions that are written in the language itself, and expanded where they are called.

use std::rc::Rc;
use std::sync::Arc;

use super::Checker;
use super::arg::{Arg, Given};
use super::scope::{Env, Local};
use crate::data::Type;
use crate::diagnostic::{Result, SourceId, Span};
use crate::eval::Expr;
use crate::library::{Shape, Signature, Variables};
use crate::syntax;
use crate::syntax::ast::{Statement, StatementKind};

impl Checker<'_> {
    /// Checks `text`, which sees only `names`. All that it makes points at `span`.
    pub(super) fn template(&mut self, text: &str, names: Vec<(&str, Local)>, span: Span) -> Result<Expr> {
        let parsed = syntax::parse(text, SourceId::BUILT_IN)?;
        let [Statement { kind: StatementKind::Expr(written), .. }] = &parsed[..] else {
            unreachable!("{text} is one expression")
        };
        let empty = Env::top_level(Some(Arc::default()));
        let env = names.into_iter().fold(empty, |env, (name, local)| env.with(name, local));
        let expanded = self.scoped(|checker| {
            checker.env = env;
            checker.expr(written)
        });
        let own = |part: &mut Span| {
            if part.source == SourceId::BUILT_IN {
                *part = span;
            }
        };
        let mut expanded = expanded.map_err(|error| error.with_spans(own))?;
        expanded.rewrite(&mut |part| own(&mut part.span));
        Ok(expanded)
    }

    /// A call of a function whose body is `text`. Each argument comes with the number of its parameter.
    pub(super) fn written_call(
        &mut self,
        signature: &Signature,
        text: &str,
        args: Vec<(Arg, usize)>,
        variables: &Variables,
        span: Span,
    ) -> Result<Expr> {
        let with_default = |parameter: &crate::library::Parameter| {
            let (value, ty) = parameter.default.clone()?;
            Some((parameter.name, Local::Spliced(Expr::constant(value, ty, span))))
        };
        let mut names: Vec<(&str, Local)> = signature.parameters.iter().filter_map(with_default).collect();
        let mut steps = Vec::new();
        for (arg, at) in args {
            let (name, shape) = (signature.parameters[at].name, &signature.parameters[at].shape);
            let local = match arg.given {
                Given::Function(callee, at) => Local::Native(Rc::new(move |checker, values| {
                    checker.apply(&callee, values.into_iter().map(Arg::checked).collect(), at)
                })),
                Given::Value(lazy) if matches!(shape, Shape::Function(..)) => Local::Spliced(lazy),
                Given::Value(value) => {
                    let value = match shape {
                        _ if matches!(value.ty, Type::Rdd(_)) || self.lifts_none && value.ty.is_optional() => value,
                        Shape::Exact(ty) if ty == value.ty.required() => super::required(value),
                        _ => self.convert_argument(value, signature, shape, variables)?,
                    };
                    let is_read_once_at_once = text.starts_with(name) && text.matches(name).count() == 1;
                    Local::Spliced(if is_read_once_at_once { value } else { self.named(value, &mut steps) })
                }
            };
            names.push((name, local));
        }
        Ok(Expr::block(steps, Expr { span, ..self.template(text, names, span)? }))
    }
}
