//! The type checker. Types flow forward, from a source into each lambda, so nobody writes one.

mod ahead;
mod arg;
mod binary;
mod call;
mod chain;
mod descending;
mod hints;
mod lambda;
mod lifting;
mod links;
mod literals;
mod members;
mod names;
mod notes;
mod records;
mod scala;
mod scope;
mod templates;
mod unknowns;
mod verbs;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use names::{member_of_object, result_name};
pub use notes::{Notes, Origin};
pub use scope::{Binding, Scope};

use crate::data::{Need, Type, Value};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::eval::{Expr, Op, Slot};
use crate::eval::{Function, OperatorCall, Pure, Rows, need};
use crate::library::Source;
use crate::syntax::ast::{self, ExprKind, Keyword, Pattern, Statement, StatementKind};
use crate::syntax::build;
use scope::{Env, Local};

/// Limits on what `def`s may expand to, and on types, which can double with each statement.
const MAX_DEPTH: usize = 400;
const MAX_STEPS: usize = 200_000;
const MAX_TYPE_PARTS: usize = 20_000;
const MAX_TYPE_DEPTH: usize = 100;

/// Knows what types depend on, where that is a value: a file's path, an RDD's id, or the result of a job.
pub trait Catalog {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type>;

    /// The value of an expression that may run jobs.
    fn run(&mut self, expr: &Expr, notes: Option<&Notes>) -> Result<Value>;
}

/// A name that stands for the cursor in half-typed text. Checking stops there.
pub const CURSOR: &str = "rddsh_cursor";

pub enum AtCursor {
    Member { of: Type, is_piped: bool },
    Name { locals: Vec<String> },
}

/// Checks the expressions of one statement.
pub struct Checker<'a> {
    globals: &'a Scope,
    catalog: Option<&'a mut dyn Catalog>,
    env: Env,
    slots: usize,
    /// The operator whose lambda is being checked, if one is.
    task: Option<(&'static str, Span)>,
    /// The named functions being expanded, outermost first.
    expanding: Vec<Arc<ast::Lambda>>,
    /// What block names and `def` parameters were bound to, for finding a file's path through them.
    definitions: HashMap<Slot, Value>,
    /// How many of the parts around are being checked a second time, with other types.
    repeats: usize,
    depth: usize,
    steps: usize,
    pub cursor: Option<AtCursor>,
    /// Taken only if they are asked for.
    pub notes: Option<Notes>,
    pub warnings: Vec<Diagnostic>,
    /// What is computed from a None is None, and no error. It is so in the functions of table verbs.
    lifts_none: bool,
    /// A test is being checked. It is rewritten whole afterwards, so it has no calls of `def`s for an export.
    is_in_test: bool,
    ahead: ahead::Ahead,
    verbs: verbs::Verbs,
    written: scala::WrittenTypes,
}

impl<'a> Checker<'a> {
    pub fn new(globals: &'a Scope, catalog: Option<&'a mut dyn Catalog>) -> Checker<'a> {
        Checker {
            globals,
            catalog,
            env: Env::default(),
            slots: 0,
            task: None,
            expanding: Vec::new(),
            definitions: HashMap::new(),
            repeats: 0,
            depth: 0,
            steps: 0,
            cursor: None,
            notes: None,
            warnings: Vec::new(),
            lifts_none: false,
            is_in_test: false,
            ahead: ahead::Ahead::default(),
            verbs: verbs::Verbs::default(),
            written: scala::WrittenTypes::default(),
        }
    }

    pub fn expr(&mut self, expr: &ast::Expr) -> Result<Expr> {
        self.steps += usize::from(!self.expanding.is_empty() || self.repeats > 0);
        if self.steps > MAX_STEPS && self.repeats > 0 {
            let error = Diagnostic::error("the types of these nested functions take too many tries to work out");
            return Err(error
                .at(expr.span, "given up here")
                .help("give each fold a zero of its result's type, such as 0.0"));
        }
        if self.depth >= MAX_DEPTH || self.steps > MAX_STEPS {
            let error = Diagnostic::error("this statement is too large once its defs are expanded")
                .at(expr.span, "it grew past the limit here");
            return Err(error.help("split it, and bind its parts to names"));
        }
        self.depth += 1;
        let checked = self.kind(expr);
        self.depth -= 1;
        within_limits(if self.depth == 0 { self.with_values(checked?) } else { checked? })
    }

    /// Checks `expr` and converts it to `ty`. `what` names it in an error.
    pub fn expr_of(&mut self, expr: &ast::Expr, ty: &Type, what: &str) -> Result<Expr> {
        expect(self.expr(expr)?, ty, what)
    }

    /// Checks what `for` goes through, as a list. An RDD stays one, as its loop must run in tasks.
    pub fn list(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let items = self.expr(expr)?;
        let items = match items.ty.required() {
            Type::Rdd(_) => required(items),
            tried if tried.success().is_some() => self.items(required(items).field(0, expr.span))?,
            _ => self.items(items)?,
        };
        if !matches!(items.ty, Type::List(_) | Type::Rdd(_)) {
            let error = Diagnostic::error(format!("for goes through a list, not {}", items.ty));
            return Err(error.at(expr.span, format!("this is {}", items.ty)));
        }
        Ok(items)
    }

    /// Checks something a second time. That counts against a limit, as such tries multiply when they nest.
    fn again<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.repeats += 1;
        let checked = check(self);
        self.repeats -= 1;
        checked
    }

    /// What rddsh writes itself is never warned of.
    fn warn(&mut self, warning: Diagnostic) {
        if warning.labels.iter().all(|label| label.0.source != crate::diagnostic::SourceId::BUILT_IN) {
            self.warnings.push(warning);
        }
    }

    fn kind(&mut self, expr: &ast::Expr) -> Result<Expr> {
        let span = expr.span;
        Ok(match &expr.kind {
            ExprKind::Literal(literal) => literals::literal(literal, span),
            ExprKind::Interpolation(parts) => {
                let parts = parts
                    .iter()
                    .map(|part| self.expr(part).and_then(|part| self.as_text(part)))
                    .collect::<Result<_>>()?;
                self.builtin("s\"\"", parts, span)?
            }
            ExprKind::Name(_) => self.chain(expr, &[])?,
            ExprKind::Chain(head, links) => self.chain(head, links)?,
            ExprKind::Tuple(items) => tuple(items.iter().map(|item| self.expr(item)).collect::<Result<_>>()?, span),
            ExprKind::Record(fields) => {
                let (mut checked, mut seen) = (Vec::new(), HashSet::new());
                for (name, value) in fields {
                    if !seen.insert(&name.text) {
                        return Err(Diagnostic::error(format!("the field `{}` is given twice", name.text))
                            .at(name.span, "again here"));
                    }
                    checked.push((name.text.clone(), self.expr(value)?));
                }
                record(checked, span)
            }
            ExprKind::Not(operand) => {
                let operand = self.expr_of(operand, &Type::Bool, "what follows !")?;
                let negated = self.builtin("!", vec![operand], span)?;
                self.guarded(negated)
            }
            ExprKind::Negate(operand) => match self.expr(operand).and_then(|operand| self.code_of_char(operand))? {
                operand if operand.ty.fits(&Type::Double) => self.builtin("unary -", vec![operand], span)?,
                operand => {
                    let error = Diagnostic::error(format!("only a number can be negated, not {}", operand.ty));
                    return Err(error
                        .at(operand.span, format!("this is {}", operand.ty))
                        .help("to sort downwards, write desc(x) in the key, or pass ascending = false"));
                }
            },
            ExprKind::If(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise.as_deref(), span)?
            }
            ExprKind::Block(statements) => self.scoped(|checker| checker.block(statements, span))?,
            ExprKind::Hole => return Err(hints::stray_underscore(span)),
            ExprKind::Lambda(lambda) => return Err(hints::stray_lambda(lambda, span)),
        })
    }

    fn conditional(
        &mut self,
        condition: &ast::Expr,
        then: &ast::Expr,
        otherwise: Option<&ast::Expr>,
        span: Span,
    ) -> Result<Expr> {
        let condition = self.expr_of(condition, &Type::Bool, "the condition")?;
        let then = self.expr(then)?;
        let otherwise = match otherwise {
            Some(otherwise) => self.expr(otherwise)?,
            None if matches!(then.ty, Type::Unit | Type::Nothing) => tuple(Vec::new(), span),
            None => {
                let error = Diagnostic::error("this if gives a value, so it needs an else")
                    .at(span, "what should it give otherwise?");
                return Err(error.help("add `else None`, or use filter to drop rows"));
            }
        };
        self.choice(condition, then, otherwise, span)
    }

    fn choice(&mut self, condition: Expr, then: Expr, otherwise: Expr, span: Span) -> Result<Expr> {
        let then = self.beside(then, &otherwise.ty)?;
        let otherwise = self.beside(otherwise, &then.ty)?;
        let Some(ty) = then.ty.join(&otherwise.ty) else {
            return Err(Diagnostic::error("the two sides of this if have different types")
                .at(otherwise.span, format!("this is {}", otherwise.ty))
                .at(then.span, format!("this is {}", then.ty))
                .maybe_help(then.ty.methods().or(otherwise.ty.methods()).map(|_| {
                    "each class of partitioner is a type of its own, so write if (…) rdd.partitionBy(a) else rdd.partitionBy(b)"
                })));
        };
        let [then, otherwise] = [then, otherwise].map(|side| unknowns::as_side_of_if(side.converted(&ty)));
        Ok(self.lifted(Expr::new(Op::If, vec![condition, then, otherwise], ty, span)))
    }

    fn block(&mut self, statements: &[Statement], span: Span) -> Result<Expr> {
        let (mut steps, mut variables) = (Vec::new(), Vec::new());
        for (at, statement) in statements.iter().enumerate() {
            if let Some((pattern, value)) = scala::assignment(statement, &variables) {
                let value = self.expr(&value)?;
                self.bind(&pattern, value, &mut steps)?;
                continue;
            }
            let is_last = at + 1 == statements.len();
            match &statement.kind {
                StatementKind::Expr(result) if is_last => return Ok(Expr::block(steps, self.expr(result)?)),
                StatementKind::Expr(effect @ ast::Expr { kind: ExprKind::If(..), .. }) => {
                    steps.push((self.new_slot(), self.expr(&build::discarded(effect.clone()))?));
                }
                StatementKind::Expr(effect) => steps.push((self.new_slot(), self.expr(effect)?)),
                StatementKind::For(pattern, items, body) => {
                    let loop_as_call = self.foreach(pattern, items, body, statement.span)?;
                    steps.push((self.new_slot(), loop_as_call));
                }
                StatementKind::Bind(Pattern::Name(name), ast::Expr { kind: ExprKind::Lambda(lambda), .. }, _)
                | StatementKind::Def(name, lambda)
                    if !is_last =>
                {
                    self.env = self.env.with(&name.text, Local::Function(lambda.clone(), self.env.clone()));
                }
                StatementKind::Bind(pattern, value, keyword) if !is_last || *keyword != Keyword::Absent => {
                    let value = self.expr(value)?;
                    self.bind(pattern, value, &mut steps)?;
                    variables.extend(pattern.names().into_iter().filter(|_| *keyword == Keyword::Var));
                }
                _ => return Err(hints::not_in_a_block(statement)),
            }
        }
        Ok(Expr::block(steps, tuple(Vec::new(), span)))
    }

    fn foreach(&mut self, pattern: &Pattern, items: &ast::Expr, body: &[Statement], span: Span) -> Result<Expr> {
        let body = build::lambda(pattern.clone(), build::block(body.to_vec(), span), span);
        let items = self.list(items)?;
        self.links(items, &[build::member("foreach", span), build::arguments([body], span)])
    }

    /// Brings the names of `pattern` into scope, and adds the steps that set them.
    fn bind(&mut self, pattern: &Pattern, value: Expr, steps: &mut Vec<(Slot, Expr)>) -> Result<Slot> {
        let ty = value.ty.clone();
        let slot = self.add_step(value, steps);
        self.bind_slot(pattern, slot, ty, steps).map(|()| slot)
    }

    fn add_step(&mut self, value: Expr, steps: &mut Vec<(Slot, Expr)>) -> Slot {
        let slot = self.new_slot();
        let is_cheap = || !value.any(&|part| matches!(part.op, Op::Lambda(_)));
        if self.task.is_none()
            && matches!(value.ty, Type::Str | Type::Char | Type::Int | Type::Long | Type::Bool)
            && is_cheap()
        {
            self.definitions.extend(self.known_value(&value).and_then(Result::ok).map(|known| (slot, known)));
        }
        self.verbs.note_step(slot, &value);
        self.push_step(slot, value, steps);
        slot
    }

    fn note(&mut self, slot: Slot, origin: impl FnOnce() -> Origin) {
        if let Some(notes) = &mut self.notes {
            notes.slots.insert(slot, origin());
        }
    }

    fn bind_slot(&mut self, pattern: &Pattern, slot: Slot, ty: Type, steps: &mut Vec<(Slot, Expr)>) -> Result<()> {
        match pattern {
            Pattern::Name(name) => {
                self.note(slot, || Origin::Name(name.text.clone()));
                self.env = self.env.with(&name.text, Local::Value(slot, ty));
            }
            Pattern::Ignore(_) => {}
            Pattern::Tuple(parts, span) => {
                check_unpacking(pattern, &ty)?;
                let mut slots = vec![None; parts.len()];
                for (index, part) in parts.iter().enumerate().filter(|(_, part)| !matches!(part, Pattern::Ignore(_))) {
                    let whole = required(Expr::local(slot, ty.clone(), *span));
                    slots[index] = Some(self.bind(part, whole.field(index, part.span()), steps)?);
                }
                self.note(slot, || Origin::Parts(slots));
            }
        }
        Ok(())
    }

    /// The value of `expr`, if it can be had now without running anything.
    fn known_value(&self, expr: &Expr) -> Option<Result<Value>> {
        if expr.has_effects() || expr.any(&|part| matches!(part.op, Op::Unknown)) {
            return None;
        }
        let mut host = Pure(None);
        let mut rows = Rows::new(0, &mut host);
        for slot in need::of_slots(expr, &Need::All).into_keys() {
            rows.set(slot, self.definitions.get(&slot)?.clone());
        }
        Some(rows.eval(expr))
    }

    fn new_slot(&mut self) -> Slot {
        self.slots += 1;
        self.slots - 1
    }

    /// Runs `check`, and then forgets the names that it bound.
    fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.env.clone();
        let checked = check(self);
        self.env = outer;
        checked
    }

    /// Whether `pattern` can take a value of type `ty` apart, at every level.
    pub fn check_pattern(pattern: &Pattern, ty: &Type) -> Result<()> {
        let Pattern::Tuple(parts, _) = pattern else { return Ok(()) };
        check_unpacking(pattern, ty)?;
        parts.iter().zip(ty.required().fields()).try_for_each(|(part, ty)| Checker::check_pattern(part, ty))
    }
}

impl Function {
    /// A function that rddsh writes for an operator, in its own language. It may use `values`, and
    /// call the user's function as `f`. Errors in it point at `span`.
    pub fn written(
        text: &str,
        parameters: &[Type],
        f: Option<&Arc<Function>>,
        values: &Scope,
        span: Span,
    ) -> Result<Arc<Function>> {
        let parsed = crate::syntax::parse(text, crate::diagnostic::SourceId::BUILT_IN)?;
        let [Statement { kind: StatementKind::Expr(written), .. }] = &parsed[..] else {
            unreachable!("{text} is one lambda")
        };
        let mut checker = Checker::new(values, None);
        if let Some(f) = f {
            checker.env = checker.env.with("f", Local::Compiled(f.clone()));
        }
        let callee = checker.callee(written).expect("it is a lambda");
        let mut lambda = checker
            .lambda(&callee, parameters, span)
            .map_err(|error| Diagnostic::error(error.message.clone()).at(span, "here"))?;
        lambda.rewrite(&mut |part| {
            if part.span.source == crate::diagnostic::SourceId::BUILT_IN {
                part.span = span;
            }
        });
        Ok(Function::close(&lambda, &[]))
    }
}

fn check_unpacking(pattern: &Pattern, ty: &Type) -> Result<()> {
    match (pattern, ty.required()) {
        (Pattern::Tuple(parts, span), whole) if *whole != Type::Nothing && parts.len() != whole.fields().len() => {
            let help = matches!(whole, Type::List(_))
                .then_some("a list is taken apart by { case List(a, b) => … }, or read by index: xs(0)");
            let error = Diagnostic::error(format!("this pattern has {} parts, but the value is {ty}", parts.len()));
            Err(error.at(*span, format!("this cannot take {ty} apart")).maybe_help(help))
        }
        _ => Ok(()),
    }
}

fn within_limits(expr: Expr) -> Result<Expr> {
    if expr.ty.is_within(&mut { MAX_TYPE_PARTS }, MAX_TYPE_DEPTH) {
        return Ok(expr);
    }
    let message = format!("this value's type has more than {MAX_TYPE_PARTS} parts or {MAX_TYPE_DEPTH} levels");
    Err(Diagnostic::error(message)
        .at(expr.span, "too large a type")
        .help("use a list where tuples nest again and again"))
}

fn expect(expr: Expr, ty: &Type, what: &str) -> Result<Expr> {
    if expr.ty.fits(ty) {
        return Ok(expr.converted(ty));
    }
    let error = Diagnostic::error(format!("{what} must be {ty}, not {}", expr.ty));
    Err(error.at(expr.span, format!("this is {}", expr.ty)).maybe_help(hints::conversion(&expr.ty, ty)))
}

/// `expr` as a `T` if it is a `T?`; a None then fails when it arrives.
fn required(expr: Expr) -> Expr {
    let ty = expr.ty.present().clone();
    expr.converted(&ty)
}

fn tuple(items: Vec<Expr>, span: Span) -> Expr {
    let ty =
        if items.is_empty() { Type::Unit } else { Type::Tuple(items.iter().map(|item| item.ty.clone()).collect()) };
    Expr::new(Op::Tuple, items, ty, span)
}

fn record(fields: Vec<(String, Expr)>, span: Span) -> Expr {
    let ty = Type::record(fields.iter().map(|(name, value)| (name, value.ty.clone())));
    Expr::new(Op::Tuple, fields.into_iter().map(|(_, value)| value).collect(), ty, span)
}
