//! `match`, as a chain of `if`s whose tests and names read parts of the value.

use super::casts::Fits;
use crate::check::arg::Callee;
use crate::check::names::Meaning;
use crate::check::scope::Local;
use crate::check::verbs::all_of;
use crate::check::{Checker, tuple};
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op};
use crate::syntax::ast::{self, Case, CaseKind, CasePattern, LambdaForm, Name, Pattern};

const SEQUENCES: [&str; 4] = ["List", "Seq", "Array", "Vector"];

/// What a pattern asks of a value. Each test may count on those before it, and the names on all.
#[derive(Default)]
struct Fit {
    tests: Vec<Expr>,
    names: Vec<(Name, Expr)>,
    /// The value is written as `Any`, so a pattern for another type is no mistake.
    is_any: bool,
    /// No value of its type fits.
    is_impossible: bool,
}

impl Fit {
    fn misfit(&mut self, pattern: &CasePattern, value: &Expr, wanted: &str) -> Result<()> {
        self.is_impossible = true;
        if self.is_any {
            return Ok(());
        }
        Err(Diagnostic::error(format!("this pattern is for {wanted}, but the value is {}", value.ty))
            .at(pattern.span, "it can never fit"))
    }
}

struct Arm {
    /// Nothing if it takes every value.
    test: Option<Expr>,
    body: Expr,
}

impl Checker<'_> {
    pub(in crate::check) fn matched(&mut self, value: Expr, cases: &[Case], span: Span) -> Result<Expr> {
        let mut steps = Vec::new();
        let value = Expr { span, ..self.named(value, &mut steps) };
        let mut arms = Vec::new();
        for case in cases {
            // The cases for the other types that an `Any` may have need not make sense for this one.
            if self.is_any(&value) && arms.last().is_some_and(|arm: &Arm| arm.test.is_none()) {
                break;
            }
            arms.extend(self.arm(&value, case)?);
        }
        if let Some(exact) =
            arms.iter().map(|arm| arm.body.ty.clone()).find(|ty| matches!(ty.required(), Type::Decimal(_)))
        {
            for arm in &mut arms {
                arm.body = self.beside(arm.body.clone(), &exact)?;
            }
        }
        let ty = result_type(&arms)?;
        let mut result = self.builtin("no match", vec![value], span)?.converted(&ty);
        for Arm { test, mut body } in arms.into_iter().rev() {
            if ty == Type::Unit && body.ty != ty {
                body = Expr::block(vec![(self.new_slot(), body)], tuple(Vec::new(), span));
            }
            result = match test {
                Some(test) => Expr::new(Op::If, vec![test, body.converted(&ty), result], ty.clone(), span),
                None => body.converted(&ty),
            };
        }
        Ok(Expr::block(steps, result))
    }

    /// Nothing if no value of this type fits the case.
    fn arm(&mut self, value: &Expr, case: &Case) -> Result<Option<Arm>> {
        let mut fit = Fit { is_any: self.is_any(value), ..Fit::default() };
        // A pattern tests for None itself.
        let lifts_none = std::mem::replace(&mut self.lifts_none, false);
        let fitted = self.fit(&case.pattern, value.clone(), &mut fit);
        self.lifts_none = lifts_none;
        fitted?;
        if fit.is_impossible {
            return Ok(None);
        }
        let all = fit.names.iter().map(|(name, _)| Pattern::Name(name.clone())).collect();
        crate::check::hints::check_repeated_names(&Pattern::Tuple(all, case.pattern.span))?;
        if let Some(guard) = &case.guard {
            let outer = std::mem::replace(&mut self.is_in_test, true);
            let test = self.with_names(&fit.names, guard);
            self.is_in_test = outer;
            let test = crate::check::expect(test?, &Type::Bool, "a guard")?;
            fit.tests.push(self.known_to_be(test, true)?);
        }
        Ok(Some(Arm { body: self.with_names(&fit.names, &case.body)?, test: all_of(fit.tests) }))
    }

    fn with_names(&mut self, names: &[(Name, Expr)], expr: &ast::Expr) -> Result<Expr> {
        self.scoped(|checker| {
            let mut steps = Vec::new();
            for (name, value) in names {
                checker.bind(&Pattern::Name(name.clone()), value.clone(), &mut steps)?;
            }
            Ok(Expr::block(steps, checker.expr(expr)?))
        })
    }

    /// `text`, in which `x` is `value`.
    fn part(&mut self, text: &str, value: &Expr, span: Span) -> Result<Expr> {
        self.template(text, vec![("x", Local::Spliced(value.clone()))], span)
    }

    /// `value` once it is known not to be None.
    fn present(&mut self, value: Expr, fit: &mut Fit) -> Result<Expr> {
        if !value.ty.is_optional() {
            return Ok(value);
        }
        let held = self.held(value, fit)?;
        self.present(held, fit)
    }

    /// What `Some(…)` finds in `value`, which may be an Option again.
    fn held(&mut self, value: Expr, fit: &mut Fit) -> Result<Expr> {
        let span = value.span;
        if !value.ty.is_optional() {
            return Ok(value);
        }
        fit.tests.push(self.builtin("isDefined", vec![value.clone()], span)?);
        self.builtin("get", vec![value], span)
    }

    fn fit(&mut self, pattern: &CasePattern, value: Expr, fit: &mut Fit) -> Result<()> {
        match &pattern.kind {
            CaseKind::Ignore => {}
            CaseKind::Bind(name) => fit.names.push((name.clone(), value)),
            CaseKind::Known(name) => match self.look_up(name) {
                Some(Meaning::Value(known)) => self.fit_equal(pattern, value, known, fit)?,
                _ => fit.names.push((name.clone(), value)),
            },
            CaseKind::Equal(written) => {
                let known = self.expr(written)?;
                self.fit_equal(pattern, value, known, fit)?;
            }
            CaseKind::Named(name, inner) => {
                fit.names.push((name.clone(), value.clone()));
                self.fit(inner, value, fit)?;
            }
            CaseKind::Typed(inner, written) => {
                let is_option = matches!(written, ast::Type::Named(name, _) if name == "Option" || name == "?");
                let value = if is_option { value } else { self.present(value, fit)? };
                match self.fits_type(&value, written, fit.is_any)? {
                    Fits::Always => {}
                    Fits::Never => fit.is_impossible = true,
                    Fits::If(test) => fit.tests.push(test),
                }
                self.fit(inner, value, fit)?;
            }
            CaseKind::Either(ways) => fit.tests.extend(self.any_of(ways, &value, fit.is_any)?),
            CaseKind::Tuple(parts) => {
                let value = self.present(value, fit)?;
                if value.ty != Type::Nothing && value.ty.fields().len() != parts.len() {
                    return fit.misfit(pattern, &value, &format!("a tuple of {}", counted(parts.len(), "part")));
                }
                self.fit_fields(parts, &value, fit)?;
            }
            CaseKind::Extract(name, parts) => {
                let value = if name.text == "Some" { self.held(value, fit)? } else { self.present(value, fit)? };
                self.fit_extractor(pattern, name, parts, value, fit)?;
            }
            CaseKind::Rest => {
                return Err(Diagnostic::error("_* can only end a pattern such as List(a, _*)").at(pattern.span, "here"));
            }
        }
        Ok(())
    }

    fn fit_equal(&mut self, pattern: &CasePattern, value: Expr, known: Expr, fit: &mut Fit) -> Result<()> {
        let (value, known) = (self.comparable(value)?, self.comparable(known)?);
        if value.ty.join(&known.ty).is_none() {
            return fit.misfit(pattern, &value, &known.ty.to_string());
        }
        fit.tests.push(self.builtin("==", vec![value, known], pattern.span)?);
        Ok(())
    }

    /// Nothing if one of them takes every value. Halves, so that many make no deep tree.
    fn any_of(&mut self, ways: &[CasePattern], value: &Expr, is_any: bool) -> Result<Option<Expr>> {
        if let [only] = ways {
            let mut fit = Fit { is_any, ..Fit::default() };
            self.fit(only, value.clone(), &mut fit)?;
            if fit.is_impossible {
                return Ok(Some(Expr::constant(false.into(), Type::Bool, only.span)));
            }
            if let Some((name, _)) = fit.names.first() {
                return Err(Diagnostic::error(format!("unknown name `{}`", name.text)).at(name.span, "not defined"));
            }
            return Ok(all_of(fit.tests));
        }
        let (first, second) = ways.split_at(ways.len() / 2);
        let (first, second, span) =
            (self.any_of(first, value, is_any)?, self.any_of(second, value, is_any)?, value.span);
        let yes = Expr::constant(Value::Bool(true), Type::Bool, span);
        Ok(first.zip(second).map(|(first, second)| Expr::new(Op::If, vec![first, yes, second], Type::Bool, span)))
    }

    fn fit_fields(&mut self, parts: &[CasePattern], value: &Expr, fit: &mut Fit) -> Result<()> {
        parts.iter().enumerate().try_for_each(|(at, part)| self.fit(part, value.clone().field(at, part.span), fit))
    }

    fn fit_extractor(
        &mut self,
        pattern: &CasePattern,
        name: &Name,
        parts: &[CasePattern],
        value: Expr,
        fit: &mut Fit,
    ) -> Result<()> {
        let span = pattern.span;
        let is_list = matches!(value.ty, Type::List(_) | Type::Nothing);
        match (self.resolved(name.clone(), &mut &[][..]).meaning, name.text.as_str(), parts) {
            (Some(Meaning::Function(Callee::Lambda(ref lambda, ..))), ..)
                if let LambdaForm::Constructor(class) = &lambda.form =>
            {
                if value.ty != Type::Nothing && value.ty.class() != Some(class) {
                    return fit.misfit(pattern, &value, &format!("a {class}"));
                }
                if parts.len() != lambda.parameters().len()
                    || value.ty != Type::Nothing && value.ty.fields().len() != parts.len()
                {
                    let error =
                        Diagnostic::error(format!("{class} has {}", counted(lambda.parameters().len(), "field")));
                    return Err(error
                        .at(span, format!("this has {}", parts.len()))
                        .help("write _ for each that is not needed"));
                }
                self.fit_fields(parts, &value, fit)
            }
            (Some(Meaning::Value(regex)), ..) if *regex.ty.plain() == Type::Str => {
                let names = vec![("x", Local::Spliced(value)), ("regex", Local::Spliced(regex))];
                let groups = self.template(r#"x.captures("\\A(?:" + regex + ")\\z")"#, names, span)?;
                let groups = self.present(groups, fit)?;
                self.fit_items(parts, &groups, span, fit)
            }
            (Some(Meaning::Unchecked), ..) => {
                Err(Diagnostic::unchecked(format!("it uses `{}`", name.text)).at(name.span, "not checked"))
            }
            (_, kind @ ("Success" | "Failure"), [_, ..]) => {
                if value.ty.success().is_none() {
                    return fit.misfit(pattern, &value, "a Try");
                }
                fit.tests.push(self.part(&format!("x.is{kind}"), &value, span)?);
                let held = self.part(if kind == "Success" { "x.toOption.get" } else { "x.exception" }, &value, span)?;
                match parts {
                    [only] => self.fit(only, held, fit),
                    _ => self.fit(&CasePattern { kind: CaseKind::Tuple(parts.to_vec()), span }, held, fit),
                }
            }
            (_, "NonFatal", [only]) if value.ty.is_exception() => self.fit(only, value, fit),
            (_, "Some", [held]) => self.fit(held, value, fit),
            (_, "Some", _) => self.fit(&CasePattern { kind: CaseKind::Tuple(parts.to_vec()), span }, value, fit),
            (_, symbol @ ("::" | "+:" | ":+"), [left, right]) if is_list => {
                fit.tests.push(self.part("x.nonEmpty", &value, span)?);
                let texts = if symbol == ":+" { ["x.dropRight(1)", "x.last"] } else { ["x.head", "x.drop(1)"] };
                [left, right].into_iter().zip(texts).try_for_each(|(side, text)| {
                    let part = self.part(text, &value, side.span)?;
                    self.fit(side, part, fit)
                })
            }
            (_, sequence, _) if SEQUENCES.contains(&sequence) && is_list => self.fit_items(parts, &value, span, fit),
            (_, other, _) if SEQUENCES.contains(&other) || other.contains(':') => fit.misfit(pattern, &value, "a list"),
            (_, other, _) => {
                let error = Diagnostic::error(format!("`{other}` is not a pattern")).at(name.span, "not a case class");
                Err(error
                    .note("patterns are literals, tuples, Some, None, Success, Failure, Nil, ::, List, Array, case classes and regexes"))
            }
        }
    }

    fn fit_items(&mut self, parts: &[CasePattern], list: &Expr, span: Span, fit: &mut Fit) -> Result<()> {
        let rest = parts.last().and_then(|last| match &last.kind {
            CaseKind::Rest => Some(None),
            CaseKind::Named(name, inner) if matches!(inner.kind, CaseKind::Rest) => Some(Some(name)),
            _ => None,
        });
        let count = parts.len() - usize::from(rest.is_some());
        fit.tests.push(self.part(
            &format!("x.size {} {count}", if rest.is_some() { ">=" } else { "==" }),
            list,
            span,
        )?);
        for (at, part) in parts[..count].iter().enumerate() {
            let item = self.part(&format!("x.apply({at})"), list, part.span)?;
            self.fit(part, item, fit)?;
        }
        if let Some(name) = rest.flatten() {
            fit.names.push((name.clone(), self.part(&format!("x.drop({count})"), list, name.span)?));
        }
        Ok(())
    }
}

/// If one case gives nothing, the match is run only for its effects.
fn result_type(arms: &[Arm]) -> Result<Type> {
    if arms.iter().any(|arm| arm.body.ty == Type::Unit) {
        return Ok(Type::Unit);
    }
    arms.iter().try_fold(Type::Nothing, |ty, arm| {
        ty.join(&arm.body.ty).ok_or_else(|| {
            Diagnostic::error("the cases of this match give different types")
                .at(arm.body.span, format!("this is {}", arm.body.ty))
                .at(arms[0].body.span, format!("the cases before give {ty}"))
        })
    })
}
