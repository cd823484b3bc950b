//! The default number of partitions that a script's own SparkConf asks for. A program has one context, so this is
//! worked out before it runs.

use crate::diagnostic::{Diagnostic, Result};
use crate::driver::{Contexts, Settings};
use crate::eval::{Expr, Op, cheap_value};
use crate::library::{Fact, Operator, Setup};
use crate::spark::program::{Program, Step, StepKind};
use crate::system::HELP_FOR_UNKNOWN_CORES;

#[derive(Default)]
struct Search {
    contexts: Contexts,
    /// Those of the first context that the script makes.
    found: Option<Settings>,
}

pub fn settings_of(program: &Program) -> Result<Settings> {
    let mut search = Search::default();
    program.parts.iter().try_for_each(|(_, steps)| search.steps(steps))?;
    Ok(search.found.unwrap_or_default())
}

impl Search {
    fn steps(&mut self, steps: &[Step]) -> Result<()> {
        steps.iter().try_for_each(|step| match &step.kind {
            StepKind::Do(value) | StepKind::Show(_, value) | StepKind::Let(_, value) | StepKind::Assign(_, value) => {
                self.expr(&value.expr)
            }
            StepKind::For(_, _, body) | StepKind::While(_, body) => self.steps(body),
            StepKind::If(_, then, otherwise) => self.steps(then).and_then(|()| self.steps(otherwise)),
            _ => Ok(()),
        })
    }

    fn expr(&mut self, expr: &Expr) -> Result<()> {
        expr.args.iter().try_for_each(|arg| self.expr(arg))?;
        let Op::Call(signature) = expr.op else { return Ok(()) };
        let Some(Operator::Fact(Fact::Setup(step))) = signature.operator() else { return Ok(()) };
        let is_closed = |value: &&Expr| !value.any(&|part| matches!(part.op, Op::Local(..)));
        let value = expr.args.first().filter(is_closed).and_then(cheap_value);
        if value.is_none() && !expr.args.is_empty() {
            let error =
                Diagnostic::error("on Spark, the default number of partitions must be known before the script runs");
            return Err(error.at(expr.span, "this decides it").help(HELP_FOR_UNKNOWN_CORES));
        }
        self.contexts.take(step, value.unwrap_or_default().str()).map_err(|error| error.at(expr.span, "here"))?;
        if matches!(step, Setup::NewContext | Setup::GetOrCreate) {
            let (first, now) = (self.found.get_or_insert(self.contexts.current.clone()), &self.contexts.current);
            if (first.default_parallelism(), first.parallelism) != (now.default_parallelism(), now.parallelism) {
                let error =
                    Diagnostic::error("on Spark, all of a script's contexts have the same number of partitions");
                return Err(error.at(expr.span, "this one asks for another").help(HELP_FOR_UNKNOWN_CORES));
            }
        }
        Ok(())
    }
}
