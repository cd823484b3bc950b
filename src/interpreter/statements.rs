//! Statements: each is type-checked just before it runs. The same code checks without running.

use std::collections::HashSet;
use std::sync::Arc;

use super::context::{Checking, Context, Flow, Interpreter};
use super::names::{Names, holds_rdds, mentioned, rebound_type};
use super::procedures::procedure_call;
use crate::check::{Binding, Checker, result_name};
use crate::data::text::{counted, to_source};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, Span, masked};
use crate::lineage::{Lineage, RddId};
use crate::output::Output;
use crate::syntax::ast::{self, ExprKind, Keyword, Name, Pattern, Statement, StatementKind};
use crate::syntax::{build, main_of};

/// How many of `res0`, `res1`… the prompt keeps. Each may hold a long list, or an RDD's shuffle outputs.
const KEPT_RESULTS: usize = 20;

/// A value, unless the statement is only being checked, and its type.
struct Typed {
    value: Option<Value>,
    ty: Type,
}

/// An `if` is run as a statement if it has a block or no `else`; otherwise it just gives a value.
pub fn is_branching(expr: &ast::Expr) -> bool {
    let ExprKind::If(_, then, otherwise) = &expr.kind else { return false };
    let holds_statements = |side: &ast::Expr| matches!(side.kind, ExprKind::Block(_)) || is_branching(side);
    holds_statements(then) || otherwise.as_deref().is_none_or(holds_statements)
}

pub fn run_all(context: &mut Context, statements: &[Statement]) -> Result<Flow> {
    for statement in statements {
        if run(context, statement)? == Flow::Quit {
            return Ok(Flow::Quit);
        }
    }
    Ok(Flow::Continue)
}

/// Checks statements and leaves the names as they were. Unless `needs_files`, a file that cannot
/// be read is no error yet, as the statement that reads it may never run.
pub fn check_all(context: &mut Context, statements: &[Statement], needs_files: bool) -> Result<Vec<Diagnostic>> {
    let names = context.interpreter.names.clone();
    context.interpreter.checking =
        Some(Checking { unchecked: Vec::new(), is_lenient: !needs_files, follows_a_save: false });
    let checked = run_all(context, statements);
    context.interpreter.names = names;
    let mut unchecked = context.interpreter.checking.take().map_or(Vec::new(), |checking| checking.unchecked);
    let mut seen = HashSet::new();
    unchecked.retain(|warning| seen.insert(warning.labels.clone()));
    checked.map(|_| unchecked)
}

pub fn run(context: &mut Context, statement: &Statement) -> Result<Flow> {
    context.driver.check_interrupted()?;
    let Interpreter { names, blocks, .. } = &*context.interpreter;
    if let StatementKind::Expr(expr) = &statement.kind
        && let Some(call) = procedure_call(expr, &names.scope, blocks.depth())?
    {
        return run(context, &call);
    }
    let is_compound = match &statement.kind {
        StatementKind::Expr(expr) => is_branching(expr),
        kind => matches!(kind, StatementKind::For(..) | StatementKind::While(..)),
    };
    // A mistake at the end of a loop's body is reported before the jobs at its start have run.
    if is_compound && !context.interpreter.is_in_block() && !context.interpreter.is_checking() {
        check_all(context, std::slice::from_ref(statement), false)?;
    }
    context.driver.files.forget_inputs();
    context.interpreter.statement = statement.span;
    let ran = run_kind(context, statement);
    // As in Scala's shell, a statement that gives nothing takes a number too.
    if !context.interpreter.is_in_block()
        && matches!(statement.kind, StatementKind::Expr(_) | StatementKind::For(..) | StatementKind::While(..))
    {
        context.interpreter.names.results += 1;
    }
    if context.driver.state.has_new_outputs {
        context.free_unreachable();
    }
    match (ran, &mut context.interpreter.checking) {
        (Err(reason), Some(checking)) if reason.severity == Severity::Unchecked => {
            checking.unchecked.push(reason);
            if let StatementKind::Bind(pattern, ..) = &statement.kind {
                pattern.names().into_iter().for_each(|name| define(context.interpreter, name, Binding::Unchecked));
            }
            Ok(Flow::Continue)
        }
        (ran, _) => ran.map_err(Diagnostic::into_error),
    }
}

fn run_kind(context: &mut Context, statement: &Statement) -> Result<Flow> {
    match &statement.kind {
        StatementKind::Expr(expr) if is_branching(expr) => return run_branch(context, expr),
        StatementKind::Expr(expr) => {
            let result = value_of(context, expr)?;
            show_value(context, result, expr.span)?;
        }
        StatementKind::Def(name, lambda) => define(context.interpreter, name, Binding::Function(lambda.clone(), None)),
        StatementKind::Bind(Pattern::Name(name), ast::Expr { kind: ExprKind::Lambda(lambda), .. }, _) => {
            let seen = mentioned(&context.interpreter.names.scope, lambda);
            define(context.interpreter, name, Binding::Function(lambda.clone(), Some(Arc::new(seen))));
        }
        StatementKind::Bind(pattern, expr, keyword) => run_binding(context, pattern, expr, *keyword)?,
        StatementKind::Update(name, expr) => run_binding(context, &Pattern::Name(name.clone()), expr, Keyword::Absent)?,
        StatementKind::Object(_, members) => {
            let flow = run_all(context, members)?;
            if let Some(main) = main_of(statement) {
                context.screen.remark(|| format!("{}(Array()) runs it", main.text));
            }
            return Ok(flow);
        }
        StatementKind::For(pattern, list, body) => return run_for(context, pattern, list, body),
        StatementKind::While(condition, body) => return run_while(context, condition, body),
        StatementKind::Command(command) => return (context.interpreter.run_command)(context, command, statement.span),
    }
    Ok(Flow::Continue)
}

fn value_of(context: &mut Context, expr: &ast::Expr) -> Result<Typed> {
    let checked = context.check(|checker| checker.expr(expr))?;
    Ok(Typed { value: context.evaluate(&checked)?, ty: checked.ty })
}

fn show_value(context: &mut Context, Typed { value, ty }: Typed, span: Span) -> Result<()> {
    if ty == Type::Unit {
        return Ok(());
    }
    let is_checking = context.interpreter.is_checking();
    keep_result(context, Binding::Value(ty.clone(), value.clone()));
    let names = &mut context.interpreter.names;
    names.scope.insert("it".into(), Binding::Value(ty.clone(), value.clone()));
    names.subject = "it".into();
    match value {
        _ if is_checking => Ok(()),
        Some(Value::Rdd(id)) => {
            names.latest = Some(id);
            let lineage = &context.driver.lineage;
            // Whoever types an RDD's name wants to see its type.
            let brief =
                if lineage.mark(id).bound_name().is_some() { ty.to_string() } else { context.screen.brief(&ty) };
            context.screen.show(Output::Rdd { id, ty, brief, partitions: lineage[id].partitions })
        }
        value => {
            let too_long = |message| Diagnostic::error(message).at(span, "too long to show");
            context.screen.show(Output::Value(value.unwrap_or_default().written_out().map_err(too_long)?, ty))
        }
    }
}

fn keep_result(context: &mut Context, result: Binding) {
    let interpreter = &mut *context.interpreter;
    if interpreter.is_in_block() || !interpreter.keeps_results && !context.screen.is_chatty {
        return;
    }
    let Names { scope, results, .. } = &mut interpreter.names;
    scope.insert(result_name(*results), result);
    if context.screen.is_chatty {
        let oldest = result_name(results.saturating_sub(KEPT_RESULTS - 1));
        let is_old = |name: &String| name.starts_with("`res") && (name.len(), name) < (oldest.len(), &oldest);
        scope.retain(|name, _| !is_old(name));
    }
}

/// A line that starts with `|>`. If it still gives an RDD, the name that it went on from follows,
/// and this says so.
pub fn run_continuation(context: &mut Context, expr: &ast::Expr, span: Span) -> Result<bool> {
    context.interpreter.statement = span;
    let subject = Name { text: context.interpreter.names.subject.clone(), span: expr.span };
    let first_new = context.driver.lineage.len();
    let result = value_of(context, expr)?;
    let is_rebound = matches!(result.ty, Type::Rdd(_)) && subject.text != "it";
    if is_rebound {
        assign(context, &subject, result, first_new)?;
    } else {
        show_value(context, result, expr.span)?;
    }
    context.free_unreachable();
    Ok(is_rebound)
}

fn run_binding(context: &mut Context, pattern: &Pattern, expr: &ast::Expr, keyword: Keyword) -> Result<()> {
    let checked = context.check(|checker| checker.expr(expr))?;
    Checker::check_pattern(pattern, &checked.ty)?;
    let first_new = context.driver.lineage.len();
    let ty = checked.ty.clone();
    let value = match (pattern, keyword) {
        (Pattern::Name(name), Keyword::Absent) => context.evaluate_for(&name.text, checked)?,
        _ => context.evaluate(&checked)?,
    };
    let whole = Typed { value, ty };
    for (name, part) in unpack(pattern, whole)? {
        let Interpreter { names, blocks, .. } = &mut *context.interpreter;
        if blocks.is_outer(&name.text) && names.scope.contains_key(&name.text) && keyword != Keyword::Absent {
            blocks.declare(&name.text, &mut names.scope);
        }
        assign(context, name, part, first_new)?;
    }
    Ok(())
}

/// Binds a name. RDDs from `first_new` on were made by this statement.
fn assign(context: &mut Context, name: &Name, Typed { mut value, mut ty }: Typed, first_new: RddId) -> Result<()> {
    let Context { interpreter, driver, screen } = context;
    let old = interpreter.names.scope.get(&name.text);
    if interpreter.blocks.is_outer(&name.text)
        && let Some(Binding::Value(old, _)) = old
    {
        let kept = rebound_type(name, old, &ty)?;
        if !matches!(ty, Type::Rdd(_)) && ty.needs_conversion(&kept) {
            value = value.map(Value::written_out).transpose()?.and_then(|value| value.convert(&kept));
        }
        ty = kept;
    }
    if !interpreter.is_checking() {
        if let Some(Binding::Value(_, Some(Value::Rdd(old)))) = old {
            let mark = driver.lineage.marks.get_mut(*old);
            mark.has_lost_name |= mark.variable.as_ref() == Some(&name.text);
        }
        let brief = if screen.is_chatty { screen.brief(&ty) } else { String::new() };
        match &value {
            Some(Value::Rdd(id)) => {
                let mark = driver.lineage.marks.get_mut(*id);
                mark.variable = Some(name.text.clone());
                mark.has_lost_name = false;
                interpreter.names.latest = Some(*id);
                screen.remark(|| format!("{}: {brief} · {}", name.text, describe(&driver.lineage, *id, first_new)));
            }
            Some(value) => screen.remark(|| format!("{}: {brief} = {}", name.text, masked(&to_source(value, &ty, 50)))),
            None => {}
        }
    }
    interpreter.names.subject = name.text.clone();
    define(interpreter, name, Binding::Value(ty, value));
    Ok(())
}

fn describe(lineage: &Lineage, id: RddId, first_new: RddId) -> String {
    let edges = (first_new..lineage.len()).flat_map(|new| &lineage[new].dependencies);
    let added = match edges.filter(|edge| edge.shuffle().is_some()).count() {
        0 => "no shuffle".into(),
        count => format!("adds {}", counted(count, "shuffle")),
    };
    format!("id {id} · {} · {added}", counted(lineage[id].partitions, "partition"))
}

fn define(interpreter: &mut Interpreter, name: &Name, binding: Binding) {
    interpreter.blocks.define(&name.text, binding, &mut interpreter.names.scope);
}

/// Runs a block, with `names` bound in it over any outer ones.
fn run_block(context: &mut Context, names: Vec<(&Name, Typed)>, statements: &[Statement]) -> Result<Flow> {
    let bindings = names.into_iter().map(|(name, Typed { value, ty })| (name.text.clone(), Binding::Value(ty, value)));
    context.interpreter.blocks.enter(bindings, &mut context.interpreter.names.scope);
    let was_chatty = std::mem::replace(&mut context.screen.is_chatty, false);
    let ran = run_all(context, statements);
    context.screen.is_chatty = was_chatty;
    context.interpreter.blocks.leave(&mut context.interpreter.names.scope);
    ran
}

fn holds(context: &mut Context, condition: &ast::Expr) -> Result<bool> {
    let checked = context.check(|checker| checker.expr_of(condition, &Type::Bool, "the condition"))?;
    Ok(context.evaluate(&checked)?.is_some_and(|value| value.is_true()))
}

fn run_branch(context: &mut Context, expr: &ast::Expr) -> Result<Flow> {
    let ExprKind::If(condition, then, otherwise) = &expr.kind else { unreachable!("it is branching") };
    let holds = holds(context, condition)?;
    let is_checking = context.interpreter.is_checking();
    let mut run_side = |side: Option<&ast::Expr>| match side {
        Some(ast::Expr { kind: ExprKind::Block(statements), .. }) => run_block(context, Vec::new(), statements),
        Some(only) => {
            run_block(context, Vec::new(), &[Statement { kind: StatementKind::Expr(only.clone()), span: only.span }])
        }
        None => Ok(Flow::Continue),
    };
    if is_checking {
        run_side(Some(then))?;
        return run_side(otherwise.as_deref());
    }
    run_side(if holds { Some(then) } else { otherwise.as_deref() })
}

fn run_while(context: &mut Context, condition: &ast::Expr, body: &[Statement]) -> Result<Flow> {
    if context.interpreter.is_checking() {
        holds(context, condition)?;
        return run_block(context, Vec::new(), body);
    }
    while holds(context, condition)? {
        context.driver.check_interrupted()?;
        if run_block(context, Vec::new(), body)? == Flow::Quit {
            return Ok(Flow::Quit);
        }
    }
    Ok(Flow::Continue)
}

fn run_for(context: &mut Context, pattern: &Pattern, written: &ast::Expr, body: &[Statement]) -> Result<Flow> {
    let list = context.check(|checker| checker.list(written))?;
    if matches!(list.ty, Type::Rdd(_)) {
        let call = build::foreach(pattern, written, body, context.interpreter.statement);
        return value_of(context, &call).map(|_| Flow::Continue);
    }
    let item = list.ty.element();
    Checker::check_pattern(pattern, item)?;
    let items = context.evaluate(&list)?.unwrap_or_default();
    if context.interpreter.is_checking() {
        return run_block(context, unpack(pattern, Typed { value: None, ty: item.clone() })?, body);
    }
    let values: Box<dyn Iterator<Item = Value>> = match &items {
        Value::Range(range) => Box::new((0..range.len).map(|index| Value::Int(range.at(index)))),
        list => Box::new(list.items().iter().cloned()),
    };
    context.interpreter.blocks.held.push(if holds_rdds(item) { items.clone() } else { Value::Unit });
    for value in values {
        context.driver.check_interrupted()?;
        let names = unpack(pattern, Typed { value: Some(value), ty: item.clone() })?;
        if run_block(context, names, body)? == Flow::Quit {
            return Ok(Flow::Quit);
        }
    }
    context.interpreter.blocks.held.pop();
    Ok(Flow::Continue)
}

/// Each name of `pattern` with its part of the value.
fn unpack(pattern: &Pattern, whole: Typed) -> Result<Vec<(&Name, Typed)>> {
    let (parts, span) = match pattern {
        Pattern::Name(name) => return Ok(vec![(name, whole)]),
        Pattern::Ignore(_) => return Ok(Vec::new()),
        Pattern::Tuple(parts, span) => (parts, *span),
    };
    let ty = whole.ty.required();
    if matches!(whole.value, Some(Value::None | Value::SomeNone(_))) {
        return Err(Diagnostic::error(format!("a None arrived where {ty} is needed")).at(span, "this takes it apart"));
    }
    let mut names = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        let value = whole.value.as_ref().map(|value| value.field(at).clone());
        names.extend(unpack(part, Typed { value, ty: ty.fields().get(at).cloned().unwrap_or(Type::Nothing) })?);
    }
    Ok(names)
}
