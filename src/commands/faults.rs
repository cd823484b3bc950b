//! `:lose`, `:corrupt`, `:kill` and `:fail`: between jobs, or between the steps of one.

use std::collections::BTreeSet;

use serde_json::json;

use super::COMMANDS;
use crate::check::{Catalog, Checker, Notes, Scope};
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceId, Span};
use crate::driver::{Executors, row_by_id};
use crate::eval::{self, Effect, Expr, Host, OperatorCall};
use crate::executor::HoldingKind;
use crate::interpreter::{Arguments, Context, find_command};
use crate::library::{Operator, Source};
use crate::lineage::{Lineage, RddId, ShuffleId};
use crate::output::Report;
use crate::scheduler::{Input, MAX_ATTEMPTS};
use crate::syntax;
use crate::syntax::ast::{Statement, StatementKind};

/// Any of the four commands, between jobs.
pub fn strike(context: &mut Context, arguments: &Arguments) -> Result<Report> {
    match apply(arguments, &mut context.driver.executors()) {
        Err(warning) if warning.severity == Severity::Warning => {
            context.screen.diagnose(&warning);
            Ok(Report::new(arguments.command.name, json!({"rdd": arguments.rdd(), "blocks": [], "outputs": []})))
        }
        applied => applied,
    }
}

/// While a job runs, a command can name RDDs but make none.
struct ExistingRdds<'a>(&'a Lineage);

fn while_running() -> Diagnostic {
    Diagnostic::error("while a job runs, only :lose, :corrupt, :kill and :fail on RDDs that exist can be used")
}

impl Catalog for ExistingRdds<'_> {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type> {
        if source == Source::ById { row_by_id(self.0, call) } else { Err(while_running()) }
    }

    fn run(&mut self, _: &Expr, _: Option<&Notes>) -> Result<Value> {
        Err(while_running())
    }
}

impl Host for ExistingRdds<'_> {
    fn effect(&mut self, _: Effect) -> Result<Value> {
        Err(while_running())
    }

    fn is_interrupted(&self) -> bool {
        false
    }

    fn operator(&mut self, call: OperatorCall) -> Result<Value> {
        if call.operator == Operator::Source(Source::ById) {
            Ok(Value::Rdd(call.value("id").int() as RddId))
        } else {
            Err(while_running())
        }
    }
}

/// A fault command that was typed between two steps of a job on `latest`.
pub fn strike_between_steps(
    text: &str,
    source: SourceId,
    scope: &Scope,
    latest: RddId,
    executors: &mut Executors,
) -> Result<Report> {
    let statements = syntax::parse(text, source)?;
    let [Statement { kind: StatementKind::Command(written), span }] = &statements[..] else {
        return Err(while_running());
    };
    let command = find_command(COMMANDS, &written.name)?;
    if !["lose", "corrupt", "kill", "fail"].contains(&command.name) {
        return Err(while_running());
    }
    let mut arguments = Arguments::new(command, written, *span, executors.scheduler.next_job());
    let mut rdds = ExistingRdds(executors.lineage);
    for checked in command.check(&written.args, *span, &mut Checker::new(scope, Some(&mut rdds)))? {
        arguments.add(eval::evaluate(&checked, &mut ExistingRdds(executors.lineage))?, &checked);
    }
    arguments.default_to(Some(latest))?;
    apply(&arguments, executors)
}

/// The error is only a warning if there is nothing to lose.
fn apply(arguments: &Arguments, executors: &mut Executors) -> Result<Report> {
    match arguments.command.name {
        "kill" => kill(arguments, executors),
        "fail" => fail(arguments, executors),
        name => lose(arguments, name == "corrupt", executors),
    }
}

fn kill(arguments: &Arguments, executors: &mut Executors) -> Result<Report> {
    let executor = arguments.index(0, executors.count, "executor")?.unwrap_or(0);
    let lost = Lost::of(|_| true, |partition| partition % executors.count == executor, false, executors);
    executors.tell(Input::OutputsLost(lost.outputs.clone()));
    executors.killed.push(executor);
    let text = format!("Executor {executor} lost {}. A new one takes its place.", lost.counts());
    Ok(lost.report("kill", "executor", executor, text))
}

fn fail(arguments: &Arguments, executors: &Executors) -> Result<Report> {
    let (lineage, named) = (executors.lineage, arguments.rdd());
    let partition = arguments.index(0, lineage[named].partitions, "partition")?.unwrap_or(0);
    let times = arguments.count(1)?.unwrap_or(1);
    // A join computes its inner RDDs as part of its last.
    let rdd = (named..).find(|id| !lineage.is_inside_a_join(*id)).unwrap_or(named);
    executors.store.plant_failures(rdd, partition, times);
    let mut text =
        format!("Computing partition {partition} of {} will throw {}.", lineage.mention(rdd), counted(times, "time"));
    if times >= MAX_ATTEMPTS {
        text += &format!(" A task gets {MAX_ATTEMPTS} attempts, so its job will abort.");
    }
    Ok(Report::new("fail", json!({"rdd": rdd, "partition": partition, "times": times})).text(text))
}

/// If `unnoticed`, the scheduler still counts on what is lost.
fn lose(arguments: &Arguments, unnoticed: bool, executors: &mut Executors) -> Result<Report> {
    let (lineage, rdd) = (executors.lineage, arguments.rdd());
    let partition = arguments.index(0, lineage[rdd].partitions, "partition")?;
    let chosen = partition.map_or(0..lineage[rdd].partitions, |partition| partition..partition + 1);
    let lost = Lost::of(|owner| owner == rdd, |at| chosen.contains(&at), unnoticed, executors);
    if !unnoticed {
        // Outputs that were corrupt are now known to be gone, too.
        let written = lineage.shuffles().filter(|shuffle| shuffle.parent == rdd);
        let outputs = written.flat_map(|shuffle| chosen.clone().map(|at| (shuffle.id, at)));
        executors.tell(Input::OutputsLost(outputs.collect()));
    }
    if lost.blocks.is_empty() && lost.outputs.is_empty() {
        return Err(nothing_to_lose(rdd, partition, arguments.span, executors));
    }
    let what = format!("{} of {}", lost.counts(), lineage.mention(rdd));
    let text =
        if unnoticed { format!("Corrupted {what}. The scheduler does not know yet.") } else { format!("Lost {what}.") };
    Ok(lost.report(arguments.command.name, "rdd", rdd, text))
}

struct Lost {
    blocks: Vec<(RddId, usize)>,
    outputs: Vec<(ShuffleId, usize)>,
}

/// The RDD whose partitions these are, unless it is a checkpoint, which no fault reaches.
fn owner(kind: HoldingKind, lineage: &Lineage) -> Option<RddId> {
    match kind {
        HoldingKind::Cache(rdd) => Some(rdd),
        HoldingKind::Shuffle(shuffle) => Some(lineage.shuffle(shuffle).parent),
        HoldingKind::Checkpoint(_) => None,
    }
}

impl Lost {
    fn of(
        is_owner: impl Fn(RddId) -> bool,
        is_chosen: impl Fn(usize) -> bool,
        unnoticed: bool,
        executors: &Executors,
    ) -> Lost {
        let Executors { lineage, store, .. } = executors;
        let mut lost = Lost { blocks: Vec::new(), outputs: Vec::new() };
        for kind in store.kinds().into_iter().filter(|kind| owner(*kind, lineage).is_some_and(&is_owner)) {
            match kind {
                HoldingKind::Cache(rdd) => {
                    lost.blocks.extend(store.drop_blocks(rdd, &is_chosen, unnoticed).into_iter().map(|at| (rdd, at)))
                }
                HoldingKind::Shuffle(shuffle) => {
                    lost.outputs.extend(store.drop_outputs(shuffle, &is_chosen).into_iter().map(|at| (shuffle, at)))
                }
                HoldingKind::Checkpoint(_) => {}
            }
        }
        lost
    }

    fn counts(&self) -> String {
        match (counted(self.blocks.len(), "cached partition"), counted(self.outputs.len(), "shuffle output")) {
            (_, outputs) if self.blocks.is_empty() => outputs,
            (blocks, _) if self.outputs.is_empty() => blocks,
            (blocks, outputs) => format!("{blocks} and {outputs}"),
        }
    }

    fn report(&self, key: &str, subject: &str, id: usize, text: String) -> Report {
        let blocks: Vec<_> =
            self.blocks.iter().map(|(rdd, partition)| json!({"rdd": rdd, "partition": partition})).collect();
        let outputs: Vec<_> = self
            .outputs
            .iter()
            .map(|(shuffle, partition)| json!({"shuffle": shuffle, "partition": partition}))
            .collect();
        Report::new(key, json!({subject: id, "blocks": blocks, "outputs": outputs})).text(text)
    }
}

fn nothing_to_lose(rdd: RddId, partition: Option<usize>, span: Span, executors: &Executors) -> Diagnostic {
    let Executors { lineage, store, .. } = executors;
    let holders: BTreeSet<RddId> = store
        .holdings()
        .iter()
        .filter_map(|holding| owner(holding.kind, lineage))
        .filter(|holder| *holder != rdd)
        .collect();
    let name = |id: &RddId| lineage.mark(*id).bound_name().map_or(format!("rdd({id})"), String::from);
    let help = match holders.iter().rev().take(8).rev().map(name).collect::<Vec<_>>() {
        names if names.is_empty() => "run a job with a shuffle or a cache first".into(),
        names => format!("these do: {}", names.join(", ")),
    };
    let what =
        partition.map_or(String::new(), |partition| format!("partition {partition} of ")) + &lineage.mention(rdd);
    Diagnostic::warning(format!("{what} holds no cached block and no shuffle output"))
        .at(span, "nothing was lost")
        .help(help)
}
