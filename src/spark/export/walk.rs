//! Goes through a script's statements without running them, and makes a step of each.

use std::collections::HashMap;
use std::sync::Arc;

use super::inputs::Inputs;
use super::rehearsal::{Answers, Rehearsal};
use super::variables::Variables;
use crate::check::{Binding, Checker, Notes, result_name};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Sources, Span};
use crate::driver::Config;
use crate::eval::{Expr, Op, cheap_value};
use crate::interpreter::{Command, find_command, is_branching, joined, load_script, mentioned, procedure_call};
use crate::library::{Fact, Narrow, Operator, Tag};
use crate::spark::program::{Checked, Program, Step, StepKind, Target, VariableId};
use crate::syntax::ast::{self, ExprKind, Keyword, Name, Pattern, Statement, StatementKind};
use crate::syntax::build;
use crate::system::HELP_FOR_A_LOCAL_CALL;

/// How often a script is checked again for variables whose types have widened.
const MAX_PASSES: usize = 20;

#[derive(Default)]
pub struct Walked {
    pub program: Program,
    pub warnings: Vec<Diagnostic>,
}

struct Walk<'a> {
    sources: &'a mut Sources,
    script_args: &'a [String],
    commands: &'static [Command],
    /// What each `:load` loaded. Every pass must see the same spans.
    scripts: &'a mut HashMap<Span, Vec<Statement>>,
    walked: Walked,
    variables: Variables,
    inputs: Inputs,
    rehearsal: Rehearsal,
    /// Those of the innermost block, so far.
    steps: Vec<Step>,
    /// The variable for `args`.
    args: VariableId,
    /// The latest RDD, if a variable holds it.
    latest: Option<VariableId>,
    loads: usize,
    /// How many blocks are open.
    depth: usize,
    /// How many results have been numbered.
    results: usize,
}

pub fn check(
    statements: &[Statement],
    sources: &mut Sources,
    script_args: &[String],
    commands: &'static [Command],
    config: &Config,
) -> Result<Walked> {
    let mut wider = HashMap::new();
    let mut scripts = HashMap::new();
    for _ in 0..MAX_PASSES {
        let mut walk = Walk {
            sources,
            script_args,
            commands,
            scripts: &mut scripts,
            walked: Walked::default(),
            variables: Variables { wider, ..Variables::default() },
            inputs: Inputs::default(),
            rehearsal: Rehearsal::new(config.clone()),
            steps: Vec::new(),
            args: 0,
            latest: None,
            loads: 0,
            depth: 0,
            results: 0,
        };
        walk.begin_part();
        walk.statements(statements).map_err(Diagnostic::into_error)?;
        walk.end_part();
        if !walk.variables.has_widened {
            walk.walked.program.variables = walk.variables.all;
            return Ok(walk.walked);
        }
        wider = walk.variables.wider;
    }
    let error = Diagnostic::error("a loop gives one of its variables a deeper type in every round");
    Err(error.help("append with :+ or ++ in place of nesting"))
}

fn with_type(checked: Checked, ty: &Type) -> Checked {
    Checked { expr: checked.expr.converted(ty), ..checked }
}

impl Walk<'_> {
    fn begin_part(&mut self) {
        (self.variables.scope, self.latest, self.results) = Default::default();
        self.args = self.variables.add("args", Type::Str.list(), Span::default());
        self.variables.name("args", self.args, Some(Value::list(self.script_args.iter().map(String::as_str))));
    }

    fn end_part(&mut self) {
        self.walked.program.parts.push((self.args, std::mem::take(&mut self.steps)));
    }

    fn add(&mut self, kind: StepKind, span: Span) {
        self.rehearsal.note(&kind);
        self.steps.push(Step { kind, span });
    }

    fn check(&mut self, check: impl FnOnce(&mut Checker) -> Result<Expr>) -> Result<Checked> {
        let mut answers = Answers { inputs: &mut self.inputs, rehearsal: &mut self.rehearsal, sources: self.sources };
        let mut checker = Checker::new(&self.variables.scope, Some(&mut answers));
        checker.notes = Some(Notes::default());
        let (expr, notes) = (check(&mut checker)?, checker.notes.unwrap_or_default());
        self.walked.warnings.extend(checker.warnings);
        refuse_local_only(&expr)?;
        self.variables.note_reads(&expr);
        self.inputs.note_saves(&expr);
        if expr.any(&|part| matches!((&part.op, &part.ty), (Op::Call(_), Type::Rdd(_)))) {
            self.latest = None;
        }
        Ok(Checked { expr, notes, readings: std::mem::take(&mut self.inputs.readings) })
    }

    fn condition(&mut self, condition: &ast::Expr) -> Result<Checked> {
        self.check(|checker| checker.expr_of(condition, &Type::Bool, "the condition"))
    }

    fn read(&mut self, id: VariableId, span: Span) -> Checked {
        self.variables.all[id].is_read = true;
        Checked { expr: self.variables.read(id, span), notes: Notes::default(), readings: Vec::new() }
    }

    fn note_latest(&mut self, id: VariableId) {
        if matches!(self.variables.all[id].ty, Type::Rdd(_)) {
            self.latest = Some(id);
        }
    }

    fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let span = statement.span;
        let kind = match &statement.kind {
            StatementKind::Expr(expr) if let Some(call) = procedure_call(expr, &self.variables.scope, self.depth)? => {
                return self.statement(&call);
            }
            StatementKind::Object(_, members) => return self.statements(members),
            StatementKind::Expr(expr) if is_branching(expr) => self.branch(expr)?,
            StatementKind::Expr(expr) => self.show(expr)?,
            StatementKind::Def(name, lambda) => self.define(name, lambda, None)?,
            StatementKind::Bind(Pattern::Name(name), ast::Expr { kind: ExprKind::Lambda(lambda), .. }, _) => {
                let mut seen = mentioned(&self.variables.scope, lambda);
                for (name, binding) in &mut seen {
                    if let Binding::Variable(id, ty, _) = binding {
                        self.variables.all[*id].is_read = true;
                        let original =
                            std::mem::replace(id, self.variables.add(&format!("{name} then"), ty.clone(), span));
                        self.add(StepKind::Keep(*id, original), span);
                    }
                }
                self.define(name, lambda, Some(Arc::new(seen)))?
            }
            StatementKind::Bind(pattern, expr, keyword) => return self.bind(pattern, expr, *keyword, span),
            StatementKind::Update(name, expr) => {
                return self.bind(&Pattern::Name(name.clone()), expr, Keyword::Absent, span);
            }
            StatementKind::For(pattern, items, body) => self.for_loop(pattern, items, body, span)?,
            StatementKind::While(condition, body) => {
                StepKind::While(self.condition(condition)?, self.block(|walk| walk.statements(body))?.1)
            }
            StatementKind::Command(command) => return self.command(command, span),
        };
        self.results += usize::from(self.depth == 0 && !matches!(kind, StepKind::Define(_)));
        self.add(kind, span);
        Ok(())
    }

    fn show(&mut self, expr: &ast::Expr) -> Result<StepKind> {
        let value = self.check(|checker| checker.expr(expr))?;
        if value.expr.ty == Type::Unit || value.expr.calls(Tag::Exits) {
            return Ok(StepKind::Do(value));
        }
        let it = self.variables.add("it", value.expr.ty.clone(), expr.span);
        self.variables.name("it", it, cheap_value(&value.expr));
        if self.depth == 0 {
            self.variables.name(&result_name(self.results), it, cheap_value(&value.expr));
        }
        self.note_latest(it);
        Ok(StepKind::Show(it, value))
    }

    fn define(
        &mut self,
        name: &Name,
        lambda: &Arc<ast::Lambda>,
        seen: Option<Arc<crate::check::Scope>>,
    ) -> Result<StepKind> {
        self.variables.check_is_no_outer_function(name, true)?;
        self.variables.scope.insert(name.text.clone(), Binding::Function(lambda.clone(), seen));
        Ok(StepKind::Define(lambda.body.span))
    }

    fn bind(&mut self, pattern: &Pattern, expr: &ast::Expr, keyword: Keyword, span: Span) -> Result<()> {
        let value = self.check(|checker| checker.expr(expr))?;
        for name in pattern.names() {
            if self.depth > 0 && keyword != Keyword::Absent {
                self.variables.scope.remove(&name.text);
            }
        }
        Checker::check_pattern(pattern, &value.expr.ty)?;
        let known = cheap_value(&value.expr);
        if let Pattern::Name(name) = pattern
            && let Some(id) = self.variables.assigned(name, &value.expr.ty)?
        {
            self.variables.name(&name.text, id, known);
            self.note_latest(id);
            self.add(StepKind::Assign(id, with_type(value, &self.variables.all[id].ty)), span);
            return Ok(());
        }
        let before: Vec<_> = pattern.names().iter().map(|name| self.variables.scope.get(&name.text).cloned()).collect();
        let (target, ty) = self.variables.declare(pattern, &value.expr.ty, known.as_ref());
        let new = target.variables();
        new.iter().for_each(|id| self.note_latest(*id));
        let is_whole = matches!(target, Target::Variable(_));
        self.add(StepKind::Let(target, with_type(value, &ty)), span);
        if is_whole || self.variables.outer.is_none() {
            return Ok(());
        }
        // Scala cannot assign to a pattern, so its parts are bound first and assigned one by one.
        for ((name, new), old) in pattern.names().into_iter().zip(new).zip(before) {
            let Some(fresh) = old.and_then(|old| self.variables.scope.insert(name.text.clone(), old)) else { continue };
            let part = self.read(new, name.span);
            match self.variables.assigned(name, &part.expr.ty)? {
                Some(id) => {
                    self.variables.all[new].name = format!("next {}", name.text);
                    self.variables.name(&name.text, id, None);
                    self.note_latest(id);
                    self.add(
                        StepKind::Assign(id, with_type(part, &self.variables.all[id].ty)),
                        Span { start: span.end, ..span },
                    );
                }
                None => self.variables.scope.extend([(name.text.clone(), fresh)]),
            }
        }
        Ok(())
    }

    /// Runs `walk` in a loop's or branch's scope, and gives its steps too.
    fn block<T>(&mut self, walk: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Vec<Step>)> {
        let (steps, first_local) = (std::mem::take(&mut self.steps), self.variables.all.len());
        let outer = self.variables.outer.replace(self.variables.scope.clone());
        self.depth += 1;
        let walked = walk(self)?;
        self.depth -= 1;
        let mut scope = std::mem::replace(&mut self.variables.outer, outer).unwrap_or_default();
        // What `it` is afterwards would depend on whether the block ran.
        if matches!(self.variables.scope.get("it"), Some(Binding::Variable(id, ..)) if *id >= first_local) {
            scope.remove("it");
        }
        (self.variables.scope, self.latest) = (scope, self.latest.filter(|id| *id < first_local));
        Ok((walked, std::mem::replace(&mut self.steps, steps)))
    }

    fn branch(&mut self, expr: &ast::Expr) -> Result<StepKind> {
        let ExprKind::If(condition, then, otherwise) = &expr.kind else { unreachable!("it is branching") };
        let condition = self.condition(condition)?;
        let mut side = |side: Option<&ast::Expr>| {
            self.block(|walk| match side {
                Some(ast::Expr { kind: ExprKind::Block(statements), .. }) => walk.statements(statements),
                Some(only) => walk.statement(&Statement { kind: StatementKind::Expr(only.clone()), span: only.span }),
                None => Ok(()),
            })
        };
        Ok(StepKind::If(condition, side(Some(then))?.1, side(otherwise.as_deref())?.1))
    }

    fn for_loop(&mut self, pattern: &Pattern, written: &ast::Expr, body: &[Statement], span: Span) -> Result<StepKind> {
        let items = self.check(|checker| checker.list(written))?;
        if matches!(items.expr.ty, Type::Rdd(_)) {
            return self.show(&build::foreach(pattern, written, body, span));
        }
        let item = items.expr.ty.element().clone();
        Checker::check_pattern(pattern, &item)?;
        let first = cheap_value(&items.expr).and_then(|items| match items {
            Value::Range(range) => Some(Value::Int(range.start)),
            list => list.items().first().cloned(),
        });
        let ((target, item), steps) = self.block(|walk| {
            let declared = walk.variables.declare(pattern, &item, first.as_ref());
            walk.statements(body).map(|()| declared)
        })?;
        Ok(StepKind::For(target, with_type(items, &item.list()), steps))
    }

    fn command(&mut self, command: &ast::Command, span: Span) -> Result<()> {
        let spec = find_command(self.commands, &command.name)?;
        let kind = match (spec.name, command.args.first()) {
            ("load", _) if !command.words.is_empty() => return self.load(&joined(&command.words, span)),
            ("reset", _) if self.variables.outer.is_some() => {
                return Err(Diagnostic::error(":reset cannot be inside a loop or branch").at(span, "here"));
            }
            ("reset", _) => {
                self.add(StepKind::Skipped, span);
                self.end_part();
                self.begin_part();
                return Ok(());
            }
            ("quit", _) => StepKind::Quit,
            ("submit", None) => {
                let latest =
                    self.latest.ok_or_else(|| spec.usage("in an export, :submit must be told which RDD", span))?;
                StepKind::Submit(self.read(latest, span))
            }
            ("submit", _) => {
                StepKind::Submit(self.check(|checker| Ok(spec.check(&command.args, span, checker)?.remove(0)))?)
            }
            _ => StepKind::Skipped,
        };
        self.add(kind, span);
        Ok(())
    }

    fn load(&mut self, file: &Name) -> Result<()> {
        if !self.scripts.contains_key(&file.span) {
            self.scripts.insert(file.span, load_script(file, self.loads, self.sources)?);
        }
        self.loads += 1;
        self.statements(&self.scripts[&file.span].clone())?;
        self.loads -= 1;
        Ok(())
    }
}

pub fn refuse_local_only(expr: &Expr) -> Result<()> {
    if let Op::Call(signature) = expr.op {
        let reason = match signature.operator() {
            Some(Operator::Narrow(Narrow::Sources)) => Some("Spark cannot trace rows"),
            Some(Operator::Fact(Fact::JobStats | Fact::LastJobStats)) => Some("it asks rddsh's own scheduler"),
            _ => None,
        };
        if let Some(reason) = reason {
            let error = Diagnostic::error(format!("{reason}, so {} runs only locally", signature.name));
            return Err(error.at(expr.span, "here").help(HELP_FOR_A_LOCAL_CALL));
        }
    }
    expr.args.iter().try_for_each(refuse_local_only)
}
