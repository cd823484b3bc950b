//! Statements, and the variables that they declare.

use std::collections::HashMap;

use super::code::{Code, Tightness, braces};
use super::comments::{commented, follows_blank_line};
use super::functions::{Def, Place};
use super::kinds::{Need, kind, with_kind};
use super::marks::marked;
use super::types::{assembled, type_name};
use super::{Purpose, Writer};
use crate::check::Notes;
use crate::data::Type;
use crate::diagnostic::Span;
use crate::eval::Slot;
use crate::library::prints_as_in_scala;
use crate::spark::program::{Checked, Step, StepKind, Target, VariableId};

/// The lines of a Scala block that is being written.
#[derive(Default)]
pub struct Block {
    /// A line that is left free for a function may stay so.
    pub lines: Vec<Option<String>>,
    pub places: Vec<Place>,
    pub defs: Vec<(Span, Def)>,
    names: Vec<String>,
}

/// What is known while one statement's expression is written.
#[derive(Default)]
pub struct Statement<'p> {
    pub checked: Option<&'p Checked>,
    pub slots: HashMap<Slot, Code>,
    /// This is in a transformation's lambda, which runs later.
    pub is_lazy: bool,
    /// The order of the latest declaration that has been read.
    pub newest: usize,
    /// The copies of variables that its lambdas read.
    kept: HashMap<VariableId, (String, usize)>,
}

impl<'p> Statement<'p> {
    pub fn notes(&self) -> &'p Notes {
        &self.checked.expect("a statement is being written").notes
    }
}

impl<'p> Writer<'p> {
    fn block(&mut self) -> &mut Block {
        self.blocks.last_mut().expect("a block is open")
    }

    pub(super) fn line(&mut self, text: String) {
        self.block().lines.push(Some(text));
    }

    /// Writes a line that declares something, and gives its order among all declarations.
    pub(super) fn declare_line(&mut self, text: String) -> usize {
        self.line(text);
        self.declared += 1;
        self.declared
    }

    /// The lines that `write` adds to a new block.
    pub(super) fn in_block(&mut self, write: impl FnOnce(&mut Self)) -> Vec<String> {
        self.blocks.push(Block::default());
        write(self);
        let block = self.blocks.pop().unwrap_or_default();
        block.names.iter().for_each(|name| self.names.release(name));
        let mut lines: Vec<String> = block.lines.into_iter().flatten().skip_while(String::is_empty).collect();
        lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
        lines
    }

    fn new_name(&mut self, wanted: &str) -> String {
        let name = self.names.outer(wanted);
        self.block().names.push(name.clone());
        name
    }

    fn declare(&mut self, id: VariableId) -> String {
        let name = self.new_name(&self.program.variables[id].name);
        self.declared += 1;
        self.variables.insert(id, (name.clone(), self.declared));
        name
    }

    /// Scala cannot assign to a parameter, so one that the script rebinds is copied.
    pub(super) fn parameter(&mut self, id: VariableId) -> String {
        let variable = &self.program.variables[id];
        if !variable.is_reassigned {
            return self.declare(id);
        }
        let given = self.new_name(&format!("first {}", variable.name));
        let line = format!("var {}: {} = {given}", self.declare(id), type_name(self, &variable.ty));
        self.line(line);
        given
    }

    /// A lambda in Scala sees a `var` change later. rddsh's keeps what it saw, so it reads a copy.
    pub(super) fn variable(&mut self, id: VariableId) -> Code {
        let (mut name, mut order) = self.variables[&id].clone();
        if self.statement.is_lazy && self.program.variables[id].is_reassigned {
            if !self.statement.kept.contains_key(&id) {
                let copy = self.new_name(&format!("{name} now"));
                let order = self.declare_line(format!("val {copy} = {name} // for the lambda below, which runs later"));
                self.statement.kept.insert(id, (copy, order));
            }
            (name, order) = self.statement.kept[&id].clone();
        }
        self.statement.newest = self.statement.newest.max(order);
        Code::path(name)
    }

    /// What one `random()` draws from.
    pub(super) fn dice(&mut self) -> Code {
        let name = self.new_name("dice");
        self.statement.newest = self.declare_line(format!("val {name} = new Rddsh.Dice({})", self.next_seed()));
        Code::path(name)
    }

    pub(super) fn next_seed(&self) -> &'static str {
        if self.purpose == Purpose::Run { "shell.seeds.nextLong()" } else { "Rddsh.seeds.nextLong()" }
    }

    pub(super) fn checked(&mut self, checked: &'p Checked) -> Code {
        self.statement = Statement { checked: Some(checked), ..Statement::default() };
        let code = self.expr(&checked.expr);
        if code.tightness == Tightness::Path { code } else { marked(self, code, checked.expr.span) }
    }

    pub(super) fn steps(&mut self, steps: &'p [Step]) {
        for step in steps {
            self.span = step.span;
            let has_body = matches!(step.kind, StepKind::For(..) | StepKind::While(..) | StepKind::If(..));
            self.comments_before(step.span, step.span.start);
            if follows_blank_line(self.sources, step.span) {
                self.line(String::new());
            }
            if !has_body {
                self.comments_before(step.span, step.span.end);
            }
            let Some(line) = self.step(step) else { continue };
            let comment = self.comments.after(self.sources, step.span);
            self.line(comment.map_or(line.clone(), |comment| format!("{line} {comment}")));
        }
    }

    pub(super) fn comments_before(&mut self, within: Span, end: usize) {
        self.comments.before(self.sources, within.source, end).into_iter().for_each(|line| self.line(line));
    }

    fn step(&mut self, step: &'p Step) -> Option<String> {
        Some(match &step.kind {
            StepKind::Do(action) => self.checked(action).as_statement(),
            StepKind::Show(it, value) if self.program.variables[*it].is_read => {
                let line = self.binding_of(&Target::Variable(*it), value);
                self.line(line);
                self.show(&Code::path(&self.variables[it].0), &value.expr.ty)
            }
            StepKind::Show(_, value) => {
                let code = self.checked(value);
                self.show(&code, &value.expr.ty)
            }
            StepKind::Let(target, value) => self.binding_of(target, value),
            StepKind::Assign(id, value) => format!("{} = {}", self.variables[id].0.clone(), self.checked(value).text),
            StepKind::Keep(copy, of) => return self.keep(*copy, *of),
            StepKind::Define(body) => {
                let (line, order) = (self.block().lines.len(), self.declared);
                self.block().lines.push(None);
                self.block().places.push(Place { body: *body, line, order });
                return None;
            }
            StepKind::For(target, items, body) => {
                let (items, mut pattern) = (self.checked(items).left_of(Tightness::Word), String::new());
                let lines = self.in_block(|writer| {
                    pattern = writer.target(target, Writer::parameter);
                    writer.body_of(body, step.span);
                });
                format!("for ({pattern} <- {items}) {}", braces(&lines))
            }
            StepKind::While(condition, body) => {
                let test = self.in_block(|writer| {
                    let line = writer.checked(condition).as_statement();
                    writer.line(line);
                });
                let test = if let [only] = &test[..] { only.clone() } else { braces(&test) };
                format!("while ({test}) {}", braces(&self.in_block(|writer| writer.body_of(body, step.span))))
            }
            StepKind::If(condition, then, otherwise) => self.branch(condition, then, otherwise, step.span),
            StepKind::Submit(rdd) => {
                let rows = self.checked(rdd).then(".collect()");
                self.show(&rows, &rdd.expr.ty.element().clone().list())
            }
            StepKind::Skipped => commented(&format!("In rddsh only: {}", self.sources.text(step.span))),
            StepKind::Quit => "return".into(),
        })
    }

    fn body_of(&mut self, steps: &'p [Step], whole: Span) {
        self.steps(steps);
        self.comments_before(whole, whole.end);
    }

    fn branch(&mut self, condition: &'p Checked, then: &'p [Step], otherwise: &'p [Step], whole: Span) -> String {
        let test = self.checked(condition).text;
        let then = braces(
            &self
                .in_block(|writer| if otherwise.is_empty() { writer.body_of(then, whole) } else { writer.steps(then) }),
        );
        match &self.in_block(|writer| writer.body_of(otherwise, whole))[..] {
            [] => format!("if ({test}) {then}"),
            [only] if matches!(otherwise, [Step { kind: StepKind::If(..), .. }]) => {
                format!("if ({test}) {then} else {only}")
            }
            lines => format!("if ({test}) {then} else {}", braces(lines)),
        }
    }

    fn target(&mut self, target: &Target, declare: fn(&mut Self, VariableId) -> String) -> String {
        match target {
            Target::Variable(id) => declare(self, *id),
            Target::Ignored => "_".into(),
            Target::Parts(ty, parts) => {
                let parts: Vec<String> = parts.iter().map(|part| self.target(part, declare)).collect();
                assembled(self, ty, &parts)
            }
        }
    }

    fn binding_of(&mut self, target: &Target, value: &'p Checked) -> String {
        let variables: Vec<_> = target.variables().into_iter().map(|id| &self.program.variables[id]).collect();
        let keyword = if variables.iter().any(|variable| variable.is_reassigned) { "var" } else { "val" };
        let holder = variables.first().map(|variable| variable.name.as_str()).filter(|name| *name != "it");
        let outer = std::mem::replace(&mut self.holder, holder.unwrap_or("").into());
        let (code, ty) = (self.checked(value), type_name(self, &value.expr.ty));
        self.holder = outer;
        format!("{keyword} {}: {ty} = {}", self.target(target, Writer::declare), code.text)
    }

    fn keep(&mut self, copy: VariableId, of: VariableId) -> Option<String> {
        let original = self.variables.get(&of)?.clone();
        if self.program.variables[copy].is_read && self.program.variables[of].is_reassigned {
            return Some(format!("val {} = {}", self.declare(copy), original.0));
        }
        self.variables.insert(copy, original);
        None
    }

    fn show(&mut self, value: &Code, ty: &Type) -> String {
        match ty {
            Type::List(item) if prints_as_in_scala(item) => value.then(".foreach(println)").text,
            Type::List(_) if kind(ty, Need::Text).is_none() => value.then(".map(Rddsh.show).foreach(println)").text,
            Type::List(_) => format!("Rddsh.showEach({}).foreach(println)", with_kind(value, ty, Need::Text)),
            _ if prints_as_in_scala(ty) || matches!(ty, Type::Rdd(_)) => format!("println({})", value.text),
            _ => format!("println(Rddsh.show({}))", with_kind(value, ty, Need::Text)),
        }
    }
}
