//! The jobs that checking a script needs, run on the local engine with only the statements that lead up to them.
//!
//! The program runs those jobs again, and stops if they give anything else.

use std::collections::{BTreeSet, HashMap};

use super::inputs::Inputs;
use crate::check::{Catalog, Notes};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, Sources};
use crate::driver::{Config, Driver, DriverHost, Notice, Observer};
use crate::eval::{Expr, Op, OperatorCall, evaluate};
use crate::library::{Action, Operator, Source};
use crate::spark::program::{StepKind, Target, VariableId};

pub struct Rehearsal {
    driver: Driver,
    /// Each value that a variable was given. In these, a variable is the number of an earlier one.
    definitions: Vec<Expr>,
    latest: HashMap<VariableId, usize>,
}

impl Rehearsal {
    pub fn new(config: Config) -> Rehearsal {
        Rehearsal { driver: Driver::new(config), definitions: Vec::new(), latest: HashMap::new() }
    }

    pub fn note(&mut self, step: &StepKind) {
        match step {
            StepKind::Show(id, value) | StepKind::Assign(id, value) => {
                self.define(&Target::Variable(*id), self.resolved(&value.expr));
            }
            StepKind::Let(target, value) => self.define(target, self.resolved(&value.expr)),
            StepKind::Keep(copy, of) => self.latest.extend(self.latest.get(of).map(|number| (*copy, *number))),
            _ => {}
        }
    }

    fn define(&mut self, target: &Target, value: Expr) {
        let (number, span) = (self.definitions.len(), value.span);
        let whole = Expr::new(Op::Variable(number), Vec::new(), value.ty.clone(), span);
        self.definitions.push(value);
        match target {
            Target::Variable(id) => self.latest.extend([(*id, number)]),
            Target::Parts(_, parts) => {
                parts.iter().enumerate().for_each(|(at, part)| self.define(part, whole.clone().field(at, span)));
            }
            Target::Ignored => {}
        }
    }

    /// With each variable as its latest definition, or else as what is known of its value.
    fn resolved(&self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        expr.rewrite(&mut |part| {
            let Op::Variable(id) = part.op else { return };
            part.op = match self.latest.get(&id) {
                Some(number) => Op::Variable(*number),
                None => part.args.first().map_or(Op::Unknown, |known| known.op.clone()),
            };
            part.args.clear();
        });
        expr
    }

    /// Each definition that it needs is run once, and is its value from then on.
    fn run(&mut self, expr: &Expr, sources: &Sources) -> Result<Value> {
        self.define(&Target::Ignored, self.resolved(expr));
        let (mut wanted, mut pending) = (BTreeSet::new(), vec![self.definitions.len() - 1]);
        while let Some(number) = pending.pop() {
            if wanted.insert(number) {
                self.definitions[number].rewrite(&mut |part| {
                    if let Op::Variable(earlier) = part.op {
                        pending.push(earlier);
                    }
                });
            }
        }
        let mut value = Value::Unit;
        for number in wanted {
            let mut definition = self.definitions[number].clone();
            definition.rewrite(&mut |part| {
                if let Op::Variable(earlier) = part.op {
                    part.op = self.definitions[earlier].op.clone();
                }
            });
            if definition.any(&cannot_be_repeated) {
                return Err(Diagnostic::error("a statement that it needs saves rows or reads standard input"));
            }
            value = evaluate(&definition, &mut DriverHost::new(&mut self.driver, &mut Quiet(sources), expr.span))?;
            self.definitions[number] = Expr::constant(value.clone(), definition.ty, definition.span);
        }
        Ok(value)
    }
}

fn cannot_be_repeated(expr: &Expr) -> bool {
    let Op::Call(function) = expr.op else { return false };
    matches!(function.operator(), Some(Operator::Action(Action::Save(_)) | Operator::Source(Source::Stdin)))
}

struct Quiet<'a>(&'a Sources);

impl Observer for Quiet<'_> {
    fn notify(&mut self, _: Notice) -> Result<()> {
        Ok(())
    }

    fn sources(&self) -> &Sources {
        self.0
    }
}

/// All that the checker may ask while a script is exported.
pub struct Answers<'a> {
    pub inputs: &'a mut Inputs,
    pub rehearsal: &'a mut Rehearsal,
    pub sources: &'a Sources,
}

impl Catalog for Answers<'_> {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type> {
        self.inputs.row_type(source, call, None)
    }

    fn run(&mut self, expr: &Expr, _: Option<&Notes>) -> Result<Value> {
        self.rehearsal.run(expr, self.sources).map_err(|error| match error.severity {
            Severity::Interrupted => error,
            _ => error
                .note("a program for Spark needs a pivot's fields first, so its input is read here before the script runs")
                .help("list them with values = List(…)"),
        })
    }
}
