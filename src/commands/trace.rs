//! `:trace` and `:step`: a job with the scheduler narrated.

use super::faults;
use super::narrator::Narrator;
use crate::driver::{DriverHost, Executors, Job, Notice, Observer, run_job};
use crate::expr::Scope;
use crate::interpreter::{Arguments, Context, Flow};
use crate::lineage::{Lineage, RddId};
use crate::output::{Output, Reply, Report, Screen};
use crate::scheduler::Event;
use crate::syntax::{Diagnostic, Result, Sources};

struct Tracer<'a> {
    screen: &'a mut Screen,
    narrator: Narrator,
    /// For fault commands between steps: the names, and the job's RDD.
    scope: &'a Scope,
    rdd: RddId,
    /// It waits for a key after each line.
    pauses: bool,
    /// The job that writes a checkpoint afterwards is not narrated.
    has_ended: bool,
}

pub fn trace(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    narrate(context, arguments, false)
}

/// With nobody there to press keys, it is `:trace`.
pub fn step(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let steps = context.screen.front.can_step();
    if steps {
        let keys = "any key: next · c: run to the end · q: cancel · \":\" for :lose :corrupt :kill :fail";
        context.screen.front.remark(keys);
    }
    narrate(context, arguments, steps)
}

fn narrate(context: &mut Context, arguments: &Arguments, steps: bool) -> Result<Flow> {
    let mut tracer = Tracer {
        screen: context.screen,
        narrator: Narrator::new(steps),
        scope: &context.interpreter.names.scope,
        rdd: arguments.rdd(),
        pauses: steps,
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
        while let Some(line) = self.narrator.next_step() {
            let mut reply = self.screen.front.step(Some(&line), self.pauses);
            while let Reply::Command(text) = &reply {
                self.strike(text, executors);
                reply = self.screen.front.step(None, self.pauses);
            }
            self.pauses &= matches!(reply, Reply::Next);
            if matches!(reply, Reply::Cancel) {
                return Err(Diagnostic::interrupted());
            }
        }
        Ok(())
    }
}
