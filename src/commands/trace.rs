//! `:trace` and `:step`: a job with the scheduler narrated.

use super::faults;
use super::narrator::{Narrator, Step};
use crate::check::Scope;
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::driver::{DriverHost, Executors, Job, Notice, Observer, run_job};
use crate::interpreter::{Arguments, Context, Flow};
use crate::lineage::{Lineage, RddId};
use crate::output::{Output, Reply, Report, Screen, StageChange};
use crate::scheduler::{Event, ShuffleId, StageId};

struct Tracer<'a> {
    screen: &'a mut Screen,
    narrator: Narrator,
    /// For fault commands between steps: the names, and the job's RDD.
    scope: &'a Scope,
    rdd: RddId,
    until: Until,
    map_stages: Vec<MapStage>,
    /// The job that writes a checkpoint afterwards is not narrated.
    has_ended: bool,
}

/// The next line after which it waits for a key.
#[derive(Clone, Copy)]
enum Until {
    Line,
    Task,
    Stage,
    End,
}

impl Until {
    fn is_reached_by(self, step: &Step) -> bool {
        match self {
            Until::Line => true,
            Until::Task => matches!(step.change, Some(StageChange::TaskEnded { .. })),
            Until::Stage => matches!(step.change, Some(StageChange::Submitted { .. })),
            Until::End => false,
        }
    }
}

/// A stage that has been shown, and whose outputs a fault can take.
struct MapStage {
    id: StageId,
    shuffle: ShuffleId,
    partitions: usize,
}

pub fn trace(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    narrate(context, arguments, false)
}

/// With nobody there to press keys, it is `:trace`.
pub fn step(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let steps = context.screen.front.can_step();
    if !steps {
        return narrate(context, arguments, false);
    }
    context.screen.front.begin_steps(context.driver.config.cores);
    let ran = narrate(context, arguments, true);
    context.screen.front.end_steps();
    ran
}

fn narrate(context: &mut Context, arguments: &Arguments, steps: bool) -> Result<Flow> {
    let mut tracer = Tracer {
        screen: context.screen,
        narrator: Narrator::new(steps),
        scope: &context.interpreter.names.scope,
        rdd: arguments.rdd(),
        until: Until::Line,
        map_stages: Vec::new(),
        has_ended: false,
    };
    let host = &mut DriverHost::new(context.driver, &mut tracer, arguments.span);
    let ran = run_job(host, Job::new(arguments.rdd(), arguments.site()), |rows, _| {
        rows.try_for_each(|batch| batch.map(drop))
    });
    if !steps {
        let report = Report::new(arguments.command.name, tracer.narrator.json()).text(tracer.narrator.text());
        context.screen.show(Output::Report(report))?;
    }
    ran.map(|_| Flow::Continue)
}

impl Tracer<'_> {
    fn strike(&mut self, text: &str, executors: &mut Executors) {
        let source = self.screen.sources.add("step", text, 1);
        let struck = faults::strike_between_steps(text, source, self.scope, self.rdd, executors);
        if let Err(error) =
            struck.and_then(|report| self.screen.front.show(Output::Report(report), &self.screen.sources))
        {
            self.screen.diagnose(&error);
        }
        for stage in &self.map_stages {
            let partitions = executors.store.missing_outputs(stage.shuffle, stage.partitions);
            self.screen.front.change_stage(StageChange::OutputsMissing { stage: stage.id, partitions });
        }
    }

    /// A new stage's outputs are looked up only now, as a fault may have come since it was made.
    fn show_change(&mut self, mut change: StageChange, executors: &Executors) {
        if let StageChange::Created { stage, shuffle: Some(shuffle), partitions, ref mut outputs, .. } = change {
            outputs.extend((0..partitions).filter(|partition| executors.scheduler.outputs.has(shuffle, *partition)));
            self.map_stages.push(MapStage { id: stage, shuffle, partitions });
        }
        self.screen.front.change_stage(change);
    }
}

impl Observer for Tracer<'_> {
    fn notify(&mut self, notice: Notice) -> Result<()> {
        self.has_ended |= matches!(notice, Notice::JobEnded);
        self.screen.notify(notice)
    }

    fn sources(&self) -> &Sources {
        &self.screen.sources
    }

    fn is_narrating(&self) -> bool {
        !self.has_ended
    }

    fn event(&mut self, event: &Event, lineage: &Lineage) {
        if !self.has_ended {
            self.narrator.hear(event, lineage);
        }
    }

    /// Shows each new line and waits, carrying out fault commands meanwhile.
    fn pause(&mut self, executors: &mut Executors) -> Result<()> {
        while let Some(step) = self.narrator.next_step() {
            let waits = self.until.is_reached_by(&step);
            if let Some(change) = step.change {
                self.show_change(change, executors);
            }
            let mut reply = self.screen.front.step(Some(&step.text), waits);
            while let Reply::Command(text) = &reply {
                self.strike(text, executors);
                reply = self.screen.front.step(None, waits);
            }
            self.until = match reply {
                Reply::Cancel => return Err(Diagnostic::interrupted()),
                _ if !waits => self.until,
                Reply::Next | Reply::Command(_) => Until::Line,
                Reply::NextTask => Until::Task,
                Reply::NextStage => Until::Stage,
                Reply::RunToTheEnd => Until::End,
            };
        }
        Ok(())
    }
}
