//! `:why`, `:follow` and `:dag X rows`.

mod flow;
mod json;
mod path;

use std::collections::BTreeMap;

use crate::data::Value;
use crate::data::text::{counted, to_source};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::driver::{Backwards, Forwards, Job, Origin, Step, Tracer, preview, trace};
use crate::interpreter::{Arguments, Context, Flow};
use crate::lineage::RddId;
use crate::output::{Output, Part, Report};
pub use flow::{flow, flow_json};

use json::{follow_json, why_json};
use path::Path;

/// A row that has no text of its own is written up to this length.
const LONGEST_ROW: usize = 200;

fn wants_json(context: &Context) -> bool {
    context.screen.front.settings().iter().any(|setting| setting.name == "format" && setting.value == "json")
}

fn show(context: &mut Context, parts: Vec<Part>) -> Result<Flow> {
    context.screen.show(Output::Report(Report { json: serde_json::Value::Null, parts }))?;
    Ok(Flow::Continue)
}

pub fn why(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let (rdd, site) = (arguments.rdd(), arguments.site());
    if wants_json(context) {
        let json = trace(&mut context.host(), rdd, site, |tracer| why_json(tracer, rdd))?;
        return context.screen.show(Output::Saved(json)).map(|()| Flow::Continue);
    }
    let (path, inputs) = trace(&mut context.host(), rdd, site, |tracer| {
        let Backwards { steps, sources } = tracer.why(rdd)?;
        let path = Path::new(tracer, steps, rdd)?;
        let ends = path.steps.iter().rev().filter(|step| sources.contains_key(&step.rdd));
        let inputs = ends.map(|step| Input::new(tracer, step, path.sample(step.rdd)));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        Ok((path, inputs))
    })?;
    if path.steps[0].rows == 0 {
        let rdd = context.driver.lineage.mention(rdd);
        let text = format!("{rdd} has no rows. To see where a row was dropped, write :follow A B.");
        return show(context, vec![Part::Text(text)]);
    }
    let mut parts = vec![path.table(context, None)];
    parts.extend(path.remarks(context));
    parts.extend(inputs.into_iter().map(|input| Part::Advice(input.drawn(context))));
    show(context, parts)
}

/// The rows of one source that a trace ends in.
struct Input {
    rdd: RddId,
    rows: u64,
    first: Vec<Origin>,
    /// Why each of the first of those matters.
    reasons: Vec<Option<String>>,
}

impl Input {
    fn new(tracer: &mut Tracer, step: &Step, values: &[Value]) -> Result<Input> {
        let rdd = step.rdd;
        let mut first = step.for_first(|rows| tracer.origins(rdd, rows, true))?;
        for (origin, value) in first.iter_mut().zip(values) {
            origin.quote.get_or_insert_with(|| to_source(value, &tracer.lineage()[rdd].row, LONGEST_ROW).into());
        }
        Ok(Input { rdd, rows: step.rows, first, reasons: step.leads.iter().map(|lead| lead.reason.clone()).collect() })
    }

    fn drawn(self, context: &mut Context) -> Diagnostic {
        let lineage = &context.driver.lineage;
        let mut heading = format!("{} of {}", counted(self.rows as usize, "row"), lineage.mention(self.rdd));
        if self.rows > self.first.len() as u64 && !self.reasons.is_empty() {
            heading += ", starting with those that matter most";
        } else if self.rows > self.first.len() as u64 {
            heading += &format!(", of which these are the first {}", self.first.len());
        }
        let mut drawn = Diagnostic::new(Severity::Input, heading);
        let mut reasons = self.reasons.into_iter();
        for Origin { file, line, quote } in self.first {
            let (name, text) = (file.as_deref().unwrap_or(lineage[self.rdd].site.operator), quote.unwrap_or_default());
            let source = context.screen.sources.add_data(name, &text, line as usize);
            drawn = drawn.at(Span { source, start: 0, end: text.len() }, reasons.next().flatten().unwrap_or_default());
        }
        drawn
    }
}

pub fn follow(context: &mut Context, arguments: &Arguments) -> Result<Flow> {
    let (first, last, site) = (arguments.rdd(), arguments.rdds[1].0, arguments.site());
    if wants_json(context) {
        let json = trace(&mut context.host(), last, site, |tracer| follow_json(tracer, first, last))?;
        return context.screen.show(Output::Saved(json)).map(|()| Flow::Continue);
    }
    let (path, dropped, arrived) = trace(&mut context.host(), last, site, |tracer| {
        let traced: Forwards = tracer.follow(first, last)?;
        let dropped = traced.dropped_at();
        Ok((Path::new(tracer, traced.steps, last)?, dropped, traced.rows.len()))
    })?;
    if path.steps[0].rows == 0 {
        let from = context.driver.lineage.mention(first);
        return show(context, vec![Part::Text(format!("{from} has no rows to follow."))]);
    }
    let job = preview(context.driver, &Job::new(last, site), &context.screen.sources);
    let mut stages: BTreeMap<RddId, Vec<usize>> = BTreeMap::new();
    for stage in &job.stages {
        stage.info.rdds.iter().for_each(|rdd| stages.entry(rdd.id).or_default().push(stage.info.id));
    }
    let mut parts = path.verdict(&context.driver.lineage, arrived, dropped);
    parts.push(path.table(context, Some(&stages)));
    parts.extend(path.remarks(context));
    show(context, parts)
}
