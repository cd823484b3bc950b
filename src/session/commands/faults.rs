//! `:lose`, `:corrupt`, `:kill` and `:fail`: between jobs, or between the steps of one.

use std::collections::BTreeSet;

use serde_json::json;

use super::{Arguments, Kind, Spec};
use crate::data::text::counted;
use crate::data::{Type, Value};
use crate::executor::{HoldingKind, Store};
use crate::expr::table::{Operator, Source};
use crate::expr::{self, Catalog, Checker, Effect, Host, OperatorCall, Scope};
use crate::lineage::{Lineage, RddId, ShuffleId};
use crate::scheduler::{Input, MAX_ATTEMPTS, Scheduler};
use crate::session::jobs::View;
use crate::session::{Report, Session, files, mention};
use crate::syntax::ast::{Statement, StatementKind};
use crate::syntax::{self, Diagnostic, Result, Severity, SourceId, Span};

pub(in crate::session) enum Fault {
    /// If `unnoticed`, the scheduler still counts on what is lost.
    Lose {
        rdd: RddId,
        partition: Option<usize>,
        unnoticed: bool,
        span: Span,
    },
    Kill(usize),
    Fail {
        rdd: RddId,
        partition: usize,
        times: usize,
    },
}

impl Session {
    pub(super) fn run_fault(&mut self, kind: Kind, arguments: &Arguments) -> Result<Report> {
        let fault = Fault::new(kind, arguments, &self.lineage, self.config.cores)?;
        match fault.apply(&mut self.state.scheduler, &self.lineage, &self.state.store, self.config.cores) {
            Err(warning) if warning.severity == Severity::Warning => {
                self.report(&warning);
                Ok(Report::new(
                    if kind == Kind::Lose { "lose" } else { "corrupt" },
                    json!({"rdd": arguments.rdds[0], "blocks": [], "outputs": []}),
                ))
            }
            applied => applied,
        }
    }
}

/// While a job runs, a command can name RDDs but make none.
struct Names<'a>(&'a Lineage);

fn while_running() -> Diagnostic {
    Diagnostic::error("while a job runs, only :lose, :corrupt, :kill and :fail on RDDs that exist can be used")
}

impl Catalog for Names<'_> {
    fn row_type(&mut self, source: Source, call: &OperatorCall) -> Result<Type> {
        if source == Source::ById { files::row_by_id(self.0, call) } else { Err(while_running()) }
    }
}

impl Host for Names<'_> {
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
pub(in crate::session) fn parse(
    text: &str,
    source: SourceId,
    scope: &Scope,
    lineage: &Lineage,
    latest: RddId,
    executors: usize,
) -> Result<Fault> {
    let statements = syntax::parse(text, source)?;
    let [Statement { kind: StatementKind::Command(command), span }] = &statements[..] else {
        return Err(while_running());
    };
    let spec = Spec::of(command)?;
    if !matches!(spec.kind, Kind::Lose | Kind::Corrupt | Kind::Kill | Kind::Fail) {
        return Err(while_running());
    }
    let mut arguments = Arguments { span: *span, ..Default::default() };
    for checked in spec.check(&command.args, *span, &mut Checker::new(scope, Some(&mut Names(lineage))))? {
        arguments.add(expr::evaluate(&checked, &mut Names(lineage))?, &checked);
    }
    arguments.rdds.push(latest);
    Fault::new(spec.kind, &arguments, lineage, executors)
}

impl Fault {
    fn new(kind: Kind, arguments: &Arguments, lineage: &Lineage, executors: usize) -> Result<Fault> {
        if kind == Kind::Kill {
            return Ok(Fault::Kill(arguments.index(0, executors, "executor")?.unwrap_or(0)));
        }
        let rdd = arguments.rdds[0];
        let partition = arguments.index(0, lineage[rdd].partitions, "partition")?;
        Ok(match kind {
            // A join computes its inner RDDs as part of its last.
            Kind::Fail => {
                let rdd = (rdd..).find(|id| !lineage.is_inside_a_join(*id)).unwrap_or(rdd);
                Fault::Fail { rdd, partition: partition.unwrap_or(0), times: arguments.count(1)?.unwrap_or(1) }
            }
            _ => Fault::Lose { rdd, partition, unnoticed: kind == Kind::Corrupt, span: arguments.span },
        })
    }

    /// The error is only a warning, for when there is nothing to lose.
    pub fn apply(
        &self,
        scheduler: &mut Scheduler,
        lineage: &Lineage,
        store: &Store,
        executors: usize,
    ) -> Result<Report> {
        let mut tell = |outputs: &[(ShuffleId, usize)]| {
            drop(scheduler.handle(Input::OutputsLost(outputs.to_vec()), &View(lineage, store), &mut |_| {}))
        };
        match *self {
            Fault::Fail { rdd, partition, times } => {
                store.plant_failures(rdd, partition, times);
                let fate = if times >= MAX_ATTEMPTS {
                    format!(" A task gets {MAX_ATTEMPTS} attempts, so its job will abort.")
                } else {
                    String::new()
                };
                let text = format!(
                    "Computing partition {partition} of {} will throw {}.{fate}",
                    mention(lineage, rdd),
                    counted(times, "time")
                );
                Ok(Report::new("fail", json!({"rdd": rdd, "partition": partition, "times": times})).text(text))
            }
            Fault::Kill(executor) => {
                let lost = Lost::of(|_| true, |partition| partition % executors == executor, false, lineage, store);
                tell(&lost.outputs);
                Ok(lost.report(
                    "kill",
                    "executor",
                    executor,
                    format!("Executor {executor} lost {}. A new one takes its place.", lost.counts()),
                ))
            }
            Fault::Lose { rdd, partition, unnoticed, span } => {
                let lost = Lost::of(
                    |owner| owner == rdd,
                    |at| partition.is_none_or(|partition| at == partition),
                    unnoticed,
                    lineage,
                    store,
                );
                if !unnoticed {
                    // Outputs that were corrupt are now known to be gone, too.
                    let chosen = partition.map_or(0..lineage[rdd].partitions, |partition| partition..partition + 1);
                    tell(
                        &lineage
                            .shuffles()
                            .filter(|shuffle| shuffle.parent == rdd)
                            .flat_map(|shuffle| chosen.clone().map(|at| (shuffle.id, at)))
                            .collect::<Vec<_>>(),
                    );
                }
                if lost.blocks.is_empty() && lost.outputs.is_empty() {
                    return Err(nothing_to_lose(rdd, partition, span, lineage, store));
                }
                let (key, verb, after) = if unnoticed {
                    ("corrupt", "Corrupted", " The scheduler does not know yet.")
                } else {
                    ("lose", "Lost", "")
                };
                Ok(lost.report(
                    key,
                    "rdd",
                    rdd,
                    format!("{verb} {} of {}.{after}", lost.counts(), mention(lineage, rdd)),
                ))
            }
        }
    }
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
        lineage: &Lineage,
        store: &Store,
    ) -> Lost {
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

fn nothing_to_lose(rdd: RddId, partition: Option<usize>, span: Span, lineage: &Lineage, store: &Store) -> Diagnostic {
    let holders: BTreeSet<RddId> = store
        .holdings()
        .iter()
        .filter_map(|holding| owner(holding.kind, lineage))
        .filter(|holder| *holder != rdd)
        .collect();
    let name = |id: &RddId| {
        lineage[*id].variable.clone().filter(|_| !lineage[*id].has_lost_name).unwrap_or(format!("rdd({id})"))
    };
    let help = match holders.iter().rev().take(8).rev().map(name).collect::<Vec<_>>() {
        names if names.is_empty() => "run a job with a shuffle or a cache first".into(),
        names => format!("these do: {}", names.join(", ")),
    };
    let what =
        partition.map_or(String::new(), |partition| format!("partition {partition} of ")) + &mention(lineage, rdd);
    Diagnostic::warning(format!("{what} holds no cached block and no shuffle output"))
        .at(span, "nothing was lost")
        .help(help)
}
