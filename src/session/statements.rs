//! Statements: each is type-checked just before it runs. The same code checks without running.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Flow, Output, Session, files, rdd_id};
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::executor::HoldingKind;
use crate::expr::{self, Binding, Checker, Expr, Op, Scope};
use crate::lineage::RddId;
use crate::syntax::ast::{self, ExprKind, Name, Pattern, Statement, StatementKind};
use crate::syntax::{Diagnostic, Result, Severity, Span};

/// The loops and branches being run, and whether they are only being checked.
#[derive(Default)]
pub(super) struct Blocks {
    /// For each, innermost last: its local names, and the bindings that those hide.
    locals: Vec<Vec<(String, Option<Binding>)>>,
    /// While only checking: what could not be checked.
    unchecked: Option<Vec<Diagnostic>>,
    /// Values that the driver holds outside any name, such as the list that a loop goes through.
    held: Vec<Value>,
}

impl Blocks {
    pub fn is_empty(&self) -> bool {
        self.locals.is_empty()
    }

    pub fn is_checking(&self) -> bool {
        self.unchecked.is_some()
    }
}

/// An `if` is run as a statement if it has a block or no `else`; otherwise it just gives a value.
pub(super) fn is_branching(expr: &ast::Expr) -> bool {
    let ExprKind::If(_, then, otherwise) = &expr.kind else { return false };
    let holds_statements = |side: &ast::Expr| matches!(side.kind, ExprKind::Block(_)) || is_branching(side);
    holds_statements(then) || otherwise.as_deref().is_none_or(holds_statements)
}

impl Session {
    pub(super) fn run_all(&mut self, statements: &[Statement]) -> Result<Flow> {
        for statement in statements {
            if self.run(statement)? == Flow::Quit {
                return Ok(Flow::Quit);
            }
        }
        Ok(Flow::Continue)
    }

    /// Checks statements and leaves the names as they were. Unless `needs_files`, a file that cannot
    /// be read is no error yet, as the statement that reads it may never run.
    pub(super) fn check_all(&mut self, statements: &[Statement], needs_files: bool) -> Result<Vec<Diagnostic>> {
        let before = (self.scope.clone(), self.subject.clone());
        (self.blocks.unchecked, self.files.is_lenient) = (Some(Vec::new()), !needs_files);
        let checked = self.run_all(statements);
        ((self.scope, self.subject), self.files.is_lenient) = (before, false);
        let mut unchecked = self.blocks.unchecked.take().unwrap_or_default();
        let mut seen = HashSet::new();
        unchecked.retain(|warning| seen.insert(warning.labels.clone()));
        checked.map(|_| unchecked)
    }

    pub(super) fn run(&mut self, statement: &Statement) -> Result<Flow> {
        self.check_interrupted()?;
        let is_compound = match &statement.kind {
            StatementKind::Expr(expr) => is_branching(expr),
            kind => matches!(kind, StatementKind::For(..) | StatementKind::While(..)),
        };
        // A mistake at the end of a loop's body is reported before the jobs at its start have run.
        if is_compound && self.blocks.is_empty() && !self.blocks.is_checking() {
            self.check_all(std::slice::from_ref(statement), false)?;
        }
        self.files.forget_inputs();
        self.statement = statement.span;
        let ran = self.run_kind(statement);
        if self.has_new_outputs {
            self.free_unreachable();
        }
        match (ran, &mut self.blocks.unchecked) {
            (Err(reason), Some(unchecked)) if reason.severity == Severity::Warning => {
                unchecked.push(reason);
                let names =
                    if let StatementKind::Bind(pattern, _) = &statement.kind { pattern.names() } else { Vec::new() };
                names.into_iter().for_each(|name| self.define(&name.text, Binding::Unchecked));
                Ok(Flow::Continue)
            }
            (ran, _) => ran.map_err(Diagnostic::into_error),
        }
    }

    fn run_kind(&mut self, statement: &Statement) -> Result<Flow> {
        match &statement.kind {
            StatementKind::Expr(expr) if is_branching(expr) => return self.run_branch(expr),
            StatementKind::Expr(expr) => {
                let (value, ty) = self.value_of(expr)?;
                self.show_value(value, ty, expr.span)?;
            }
            StatementKind::Def(name, lambda) => self.define(&name.text, Binding::Function(lambda.clone(), None)),
            StatementKind::Bind(Pattern::Name(name), ast::Expr { kind: ExprKind::Lambda(lambda), span }) => {
                self.define(
                    &name.text,
                    Binding::Function(lambda.clone(), Some(Arc::new(mentioned(&self.scope, self.sources.text(*span))))),
                );
            }
            StatementKind::Bind(pattern, expr) => self.run_binding(pattern, expr)?,
            StatementKind::Update(name, expr) => self.run_binding(&Pattern::Name(name.clone()), expr)?,
            StatementKind::For(pattern, list, body) => return self.run_for(pattern, list, body),
            StatementKind::While(condition, body) => return self.run_while(condition, body),
            StatementKind::Command(command) => return self.run_command(command, statement.span),
        }
        Ok(Flow::Continue)
    }

    pub(super) fn check<T>(&mut self, check: impl FnOnce(&mut Checker) -> Result<T>) -> Result<T> {
        let mut catalog = files::Reader { files: &mut self.files, lineage: &self.lineage, cores: self.config.cores };
        let mut checker = Checker::new(&self.scope, Some(&mut catalog));
        let checked = check(&mut checker);
        self.cursor = checker.cursor.or(self.cursor.take());
        checked
    }

    /// While only checking, there is a value only where a file's path might need it and it is cheap.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Result<Option<Value>> {
        if !self.blocks.is_checking() {
            return expr::evaluate(expr, self).map(Some);
        }
        self.files.is_lenient |=
            expr.any(&|part| matches!(&part.op, Op::Call(function) if function.name.starts_with("saveAs")));
        Ok(expr::cheap_value(expr))
    }

    fn value_of(&mut self, expr: &ast::Expr) -> Result<(Option<Value>, Type)> {
        let checked = self.check(|checker| checker.expr(expr))?;
        Ok((self.evaluate(&checked)?, checked.ty))
    }

    fn show_value(&mut self, value: Option<Value>, ty: Type, span: Span) -> Result<()> {
        if ty == Type::Unit {
            return Ok(());
        }
        self.scope.insert("it".into(), Binding::Value(ty.clone(), value.clone()));
        self.subject = "it".into();
        match value.filter(|_| !self.blocks.is_checking()) {
            Some(Value::Rdd(id)) => {
                self.latest = Some(id);
                self.show(Output::Rdd { id, ty, partitions: self.lineage[id].partitions })
            }
            Some(value) => {
                let value =
                    value.written_out().map_err(|message| Diagnostic::error(message).at(span, "too long to show"))?;
                self.show(Output::Value(value, ty))
            }
            None => Ok(()),
        }
    }

    /// A line that starts with `|>`. If it still gives an RDD, the name that it went on from follows.
    pub(super) fn run_continuation(&mut self, expr: &ast::Expr, subject: &str) -> Result<bool> {
        let first_new = self.lineage.len();
        let (value, ty) = self.value_of(expr)?;
        let is_rebound = matches!(ty, Type::Rdd(_)) && subject != "it";
        if is_rebound {
            self.assign(&Name { text: subject.into(), span: expr.span }, value, ty, first_new)?;
        } else {
            self.show_value(value, ty, expr.span)?;
        }
        self.free_unreachable();
        Ok(is_rebound)
    }

    fn run_binding(&mut self, pattern: &Pattern, expr: &ast::Expr) -> Result<()> {
        let (checked, first_new) = (self.check(|checker| checker.expr(expr))?, self.lineage.len());
        Checker::check_pattern(pattern, &checked.ty)?;
        let value = self.evaluate(&checked)?;
        unpack(pattern, value, checked.ty)?
            .into_iter()
            .try_for_each(|(name, value, ty)| self.assign(name, value, ty, first_new))
    }

    /// Binds a name. RDDs from `first_new` on were made by this statement.
    fn assign(&mut self, name: &Name, mut value: Option<Value>, mut ty: Type, first_new: RddId) -> Result<()> {
        let is_outer = self.blocks.locals.last().is_some_and(|locals| locals.iter().all(|local| local.0 != name.text));
        if let Some(Binding::Value(old, _)) = self.scope.get(&name.text).filter(|_| is_outer) {
            let kept = rebound_type(name, old, &ty)?;
            if ty.widens_to(&kept) {
                value = value.map(Value::written_out).transpose()?.and_then(|value| value.convert(&kept));
            }
            ty = kept;
        }
        if let Some(Binding::Value(_, Some(Value::Rdd(old)))) =
            self.scope.get(&name.text).filter(|_| !self.blocks.is_checking())
        {
            self.lineage[*old].has_lost_name |= self.lineage[*old].variable.as_ref() == Some(&name.text);
        }
        if let Some(Value::Rdd(id)) = value.as_ref().filter(|_| !self.blocks.is_checking()) {
            self.lineage[*id].has_lost_name = false;
            (self.latest, self.lineage[*id].variable) = (Some(*id), Some(name.text.clone()));
            let shuffles = (first_new..self.lineage.len())
                .flat_map(|new| &self.lineage[new].dependencies)
                .filter(|edge| edge.shuffle().is_some());
            let added = match shuffles.count() {
                0 => "no shuffle".into(),
                count => format!("adds {}", counted(count, "shuffle")),
            };
            self.remark(format!(
                "{}: {ty} · id {id} · {} · {added}",
                name.text,
                counted(self.lineage[*id].partitions, "partition")
            ));
        } else if let Some(value) = value.as_ref().filter(|_| self.is_at_prompt && !self.blocks.is_checking()) {
            self.remark(format!("{}: {ty} = {}", name.text, crate::data::text::to_source(value, &ty, 50)));
        }
        self.subject = name.text.clone();
        self.define(&name.text, Binding::Value(ty, value));
        Ok(())
    }

    /// A new name inside a block is local to it.
    fn define(&mut self, name: &str, binding: Binding) {
        if self.scope.insert(name.into(), binding).is_none()
            && let Some(locals) = self.blocks.locals.last_mut()
        {
            locals.push((name.into(), None));
        }
    }

    /// Runs a block, with `names` bound in it over any outer ones.
    fn run_block(
        &mut self,
        names: Vec<(&Name, Option<Value>, Type)>,
        run: impl FnOnce(&mut Session) -> Result<Flow>,
    ) -> Result<Flow> {
        let hidden = names.into_iter().map(|(name, value, ty)| {
            (name.text.clone(), self.scope.insert(name.text.clone(), Binding::Value(ty, value)))
        });
        self.blocks.locals.push(hidden.collect());
        let ran = run(self);
        for (name, hidden) in self.blocks.locals.pop().into_iter().flatten().rev() {
            match hidden {
                Some(binding) => self.scope.insert(name, binding),
                None => self.scope.remove(&name),
            };
        }
        ran
    }

    fn condition(&mut self, condition: &ast::Expr) -> Result<bool> {
        let checked = self.check(|checker| checker.expr_of(condition, &Type::Bool, "the condition"))?;
        Ok(self.evaluate(&checked)?.is_some_and(|value| value.is_true()))
    }

    fn run_branch(&mut self, expr: &ast::Expr) -> Result<Flow> {
        let ExprKind::If(condition, then, otherwise) = &expr.kind else { unreachable!("it is branching") };
        let holds = self.condition(condition)?;
        for (side, is_taken) in [(Some(then), holds), (otherwise.as_ref(), !holds)] {
            let Some(side) = side.filter(|_| is_taken || self.blocks.is_checking()) else { continue };
            let flow = self.run_block(Vec::new(), |session| match &side.kind {
                ExprKind::Block(statements) => session.run_all(statements),
                _ => session.run(&Statement { kind: StatementKind::Expr((**side).clone()), span: side.span }),
            })?;
            if !self.blocks.is_checking() {
                return Ok(flow);
            }
        }
        Ok(Flow::Continue)
    }

    fn run_while(&mut self, condition: &ast::Expr, body: &[Statement]) -> Result<Flow> {
        while self.check_interrupted().and_then(|()| self.condition(condition))? || self.blocks.is_checking() {
            let flow = self.run_block(Vec::new(), |session| session.run_all(body))?;
            if flow == Flow::Quit || self.blocks.is_checking() {
                return Ok(flow);
            }
        }
        Ok(Flow::Continue)
    }

    fn run_for(&mut self, pattern: &Pattern, list: &ast::Expr, body: &[Statement]) -> Result<Flow> {
        let list = self.check(|checker| checker.list(list))?;
        let item = list.ty.element();
        Checker::check_pattern(pattern, item)?;
        let Some(items) = self.evaluate(&list)?.filter(|_| !self.blocks.is_checking()) else {
            return self.run_block(unpack(pattern, None, item.clone())?, |session| session.run_all(body));
        };
        let values: Box<dyn Iterator<Item = Value>> = match &items {
            Value::Range(range) => Box::new((0..range.len).map(|index| Value::Int(range.at(index)))),
            list => Box::new(list.items().iter().cloned()),
        };
        self.blocks.held.push(if holds_rdds(item) { items.clone() } else { Value::Unit });
        for value in values {
            self.check_interrupted()?;
            if self.run_block(unpack(pattern, Some(value), item.clone())?, |session| session.run_all(body))?
                == Flow::Quit
            {
                return Ok(Flow::Quit);
            }
        }
        self.blocks.held.pop();
        Ok(Flow::Continue)
    }

    /// Frees the shuffle outputs, caches and checkpoints that no name can reach.
    pub(super) fn free_unreachable(&mut self) {
        self.has_new_outputs = false;
        if self.state.store.is_empty() {
            return;
        }
        let mut values: Vec<&Value> = self.blocks.held.iter().collect();
        let mut bindings: Vec<&Binding> =
            self.scope.values().chain(self.blocks.locals.iter().flatten().flat_map(|local| &local.1)).collect();
        let mut frozen = HashSet::new();
        while let Some(binding) = bindings.pop() {
            match binding {
                Binding::Value(ty, Some(value)) if holds_rdds(ty) => values.push(value),
                Binding::Function(_, Some(scope)) if frozen.insert(Arc::as_ptr(scope)) => {
                    bindings.extend(scope.values())
                }
                _ => {}
            }
        }
        let mut roots: Vec<RddId> = self.latest.into_iter().collect();
        while let Some(value) = values.pop() {
            match value {
                Value::Rdd(_) => roots.push(rdd_id(value)),
                Value::Map(map) => values.extend(map.values()),
                other => values.extend(other.items()),
            }
        }
        let reachable = self.lineage.ancestry(roots);
        let shuffles: HashSet<_> = reachable
            .iter()
            .flat_map(|id| &self.lineage[*id].dependencies)
            .filter_map(|edge| Some(edge.shuffle()?.id))
            .collect();
        self.state.scheduler.outputs.retain(|shuffle| shuffles.contains(&shuffle));
        self.state.store.retain(|kind| match kind {
            HoldingKind::Shuffle(shuffle) => shuffles.contains(&shuffle),
            HoldingKind::Cache(rdd) | HoldingKind::Checkpoint(rdd) => reachable.binary_search(&rdd).is_ok(),
        });
    }
}

fn holds_rdds(ty: &Type) -> bool {
    ty.contains(&|ty| matches!(ty, Type::Rdd(_)))
}

/// The type of an outer name after it is rebound, if that is the same type. `List()` and `None`
/// only learn theirs then, and an option may come or go.
pub(super) fn rebound_type(name: &Name, old: &Type, new: &Type) -> Result<Type> {
    let kept = match (old, new) {
        (Type::Rdd(a), Type::Rdd(b)) => a.join(b).filter(|_| !a.widens_to(b) && !b.widens_to(a)).map(|_| new.clone()),
        _ => old.join(new).filter(|joined| !old.widens_to(joined)),
    };
    kept.ok_or_else(|| {
        Diagnostic::error(format!("`{}` is {old}, and inside a loop or branch it must stay so", name.text))
            .at(name.span, format!("this would make it {new}"))
            .help(if old.widens_to(new) {
                "start it as a Double, such as 0.0"
            } else {
                "use a new name, or start it with a value of the later type"
            })
    })
}

/// The names that a lambda's text mentions, as they are now.
pub(super) fn mentioned(scope: &Scope, lambda: &str) -> Scope {
    scope
        .iter()
        .filter(|(name, _)| lambda.contains(*name))
        .map(|(name, binding)| (name.clone(), binding.clone()))
        .collect()
}

/// Each name of `pattern` with its part of the value.
fn unpack(pattern: &Pattern, value: Option<Value>, ty: Type) -> Result<Vec<(&Name, Option<Value>, Type)>> {
    Ok(match pattern {
        Pattern::Name(name) => vec![(name, value, ty)],
        Pattern::Ignore(_) => Vec::new(),
        Pattern::Tuple(_, span) if value.as_ref().is_some_and(Value::is_none) => {
            return Err(Diagnostic::error(format!("a None arrived where {} is needed", ty.required()))
                .at(*span, "this takes it apart"));
        }
        Pattern::Tuple(parts, _) => {
            let part = |(at, part)| {
                unpack(
                    part,
                    value.as_ref().map(|value| value.field(at).clone()),
                    ty.required().fields().get(at).cloned().unwrap_or(Type::Nothing),
                )
            };
            parts.iter().enumerate().map(part).collect::<Result<Vec<_>>>()?.concat()
        }
    })
}
