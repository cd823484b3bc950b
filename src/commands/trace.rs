//! `:trace` and `:step`: a job with the scheduler narrated.

use super::faults;
use super::jobs::rows_at_the_ends;
use super::narrator::{Narrator, Step};
use super::stage_changes::Holdings;
use crate::check::Scope;
use crate::diagnostic::{Diagnostic, Result, Sources};
use crate::driver::{DriverHost, Executors, Job, Notice, Observer, run_job};
use crate::interpreter::{Arguments, Context, Flow};
use crate::lineage::{Lineage, RddId};
use crate::output::{Output, Reply, Report, Screen, StageChange};
use crate::scheduler::Event;

/// For a front end that would show any number.
const ROWS_SHOWN: usize = 20;

struct Tracer<'a> {
    screen: &'a mut Screen,
    narrator: Narrator,
    /// For fault commands between steps: the names, and the job's RDD.
    scope: &'a Scope,
    rdd: RddId,
    until: Until,
    holdings: Holdings,
    has_begun: bool,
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

pub fn trace(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let (ran, narrator) = narrate(context, arguments, Narrator::new(false), |host, job| {
        run_job(host, job, |rows, _| rows.try_for_each(|batch| batch.map(drop)))
    });
    context.screen.show(Output::Report(Report::new(arguments.command.name, narrator.json()).text(narrator.text())))?;
    ran.map(|_| Flow::Continue)
}

/// With nobody there to press keys, it is `:trace`.
pub fn step(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    if !context.screen.front.can_step() {
        return trace(context, arguments);
    }
    let limit = context.screen.front.row_limit().unwrap_or(ROWS_SHOWN);
    let ty = context.driver.lineage[arguments.rdd()].row.clone();
    context.screen.front.begin_steps(context.driver.config.cores);
    let (ran, _) = narrate(context, arguments, Narrator::new(true), |host, job| rows_at_the_ends(host, job, limit));
    let report = Report::new(arguments.command.name, arguments.rdd());
    let shown = ran.and_then(|rows| context.screen.show(Output::Submitted(report, rows.of_type(ty))));
    context.screen.front.end_steps();
    shown.map(|()| Flow::Continue)
}

fn narrate<T>(
    context: &mut Context,
    arguments: &Arguments,
    narrator: Narrator,
    run: impl FnOnce(&mut DriverHost, Job) -> Result<T>,
) -> (Result<T>, Narrator) {
    let mut tracer = Tracer {
        screen: context.screen,
        narrator,
        scope: &context.interpreter.names.scope,
        rdd: arguments.rdd(),
        until: Until::Line,
        holdings: Holdings::new(context.driver, arguments.rdd()),
        has_begun: false,
        has_ended: false,
    };
    let host = &mut DriverHost::new(context.driver, &mut tracer, arguments.span);
    (run(host, Job::new(arguments.rdd(), arguments.site())), tracer.narrator)
}

impl Tracer<'_> {
    fn strike(&mut self, text: &str, executors: &mut Executors) {
        let (source, dead) = (self.screen.sources.add("step", text, 1), executors.killed.len());
        let struck = faults::strike_between_steps(text, source, self.scope, self.rdd, executors);
        if let Err(error) =
            struck.and_then(|report| self.screen.front.show(Output::Report(report), &self.screen.sources))
        {
            self.screen.diagnose(&error);
        }
        let mut changes = self.holdings.after_fault(executors);
        changes.extend(executors.killed[dead..].iter().map(|&executor| StageChange::ExecutorKilled { executor }));
        self.draw(changes);
    }

    fn draw(&mut self, changes: Vec<StageChange>) {
        changes.into_iter().for_each(|change| self.screen.front.change_stage(change));
    }

    fn show(&mut self, step: Step, waits: bool, executors: &Executors) -> Reply {
        if !std::mem::replace(&mut self.has_begun, true) {
            let caches = self.holdings.changed_caches(executors);
            self.draw(caches);
        }
        if let Some(change) = step.change {
            let changes = self.holdings.with_event(change, executors);
            self.draw(changes);
        }
        if step.ends_turn {
            self.screen.front.end_turn();
        }
        self.screen.front.step(Some(&step.text), waits)
    }

    /// The scheduler has decided all of its turn already, and would contradict a fault that came in the middle.
    fn finish_turn(&mut self, executors: &Executors) {
        let mut next = self.narrator.next_step();
        if next.is_some() {
            self.screen.front.remark("The scheduler ends its turn first.");
        }
        while let Some(step) = next {
            self.show(step, false, executors);
            next = self.narrator.next_step();
        }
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
            let mut reply = self.show(step, waits, executors);
            while let Reply::Command(text) = &reply {
                self.finish_turn(executors);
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
