//! `:why`, `:follow` and `:dag X rows`.

mod flow;
mod json;
mod path;

use std::collections::BTreeMap;

use crate::data::text::{counted, to_source};
use crate::data::{RowSet, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, Span};
use crate::driver::{Backwards, Forwards, Job, Origin, Tracer, preview, trace};
use crate::interpreter::{Arguments, Context, Flow};
use crate::lineage::RddId;
use crate::output::{Output, Part, Report};
pub use flow::{flow, flow_json};

use json::{follow_json, why_json};
use path::{Path, why_dropped};

/// How many rows of each source are drawn.
const LINES_DRAWN: usize = 3;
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
        let path = Path::new(tracer, steps)?;
        let inputs = sources.iter().map(|(source, rows)| Input::new(tracer, *source, rows, path.sample(*source)));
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
}

impl Input {
    fn new(tracer: &mut Tracer, rdd: RddId, rows: &RowSet, values: &[Value]) -> Result<Input> {
        let mut first = tracer.origins(rdd, &rows.first(LINES_DRAWN), true)?;
        for (origin, value) in first.iter_mut().zip(values) {
            origin.quote.get_or_insert_with(|| to_source(value, &tracer.lineage()[rdd].row, LONGEST_ROW).into());
        }
        Ok(Input { rdd, rows: rows.len(), first })
    }

    fn drawn(self, context: &mut Context) -> Diagnostic {
        let lineage = &context.driver.lineage;
        let mut heading = format!("{} of {}", counted(self.rows as usize, "row"), lineage.mention(self.rdd));
        if self.rows > self.first.len() as u64 {
            heading += &format!(", of which these are the first {}", self.first.len());
        }
        let mut drawn = Diagnostic::new(Severity::Input, heading);
        for Origin { file, line, quote } in self.first {
            let (name, text) = (file.as_deref().unwrap_or(lineage[self.rdd].site.operator), quote.unwrap_or_default());
            let source = context.screen.sources.add_data(name, &text, line as usize);
            drawn = drawn.at(Span { source, start: 0, end: text.len() }, "");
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
        let dropped = traced.dropped_at().map(|rdd| (rdd, why_dropped(tracer, rdd)));
        Ok((Path::new(tracer, traced.steps)?, dropped, traced.rows.len()))
    })?;
    let [from, to] = [first, last].map(|rdd| context.driver.lineage.mention(rdd));
    if path.steps[0].rows == 0 {
        return show(context, vec![Part::Text(format!("{from} has no rows to follow."))]);
    }
    let job = preview(context.driver, &Job::new(last, site), &context.screen.sources);
    let mut stages: BTreeMap<RddId, Vec<usize>> = BTreeMap::new();
    for stage in &job.stages {
        stage.info.rdds.iter().for_each(|rdd| stages.entry(rdd.id).or_default().push(stage.info.id));
    }
    let mut parts = vec![path.table(context, Some(&stages))];
    parts.extend(path.remarks(context));
    parts.push(match dropped {
        Some((rdd, reason)) => {
            let lineage = &context.driver.lineage;
            let mut heading = format!("nothing reaches {to}");
            if rdd != last {
                heading += &format!("; the trail ends at {}", lineage.mention(rdd));
            }
            Part::Advice(Diagnostic::new(Severity::Dropped, heading).at(lineage[rdd].site.span, reason))
        }
        None => {
            let followed = path.steps[0].rows as usize;
            let (followed, verb) = (counted(followed, "row"), if followed == 1 { "leads" } else { "lead" });
            Part::Text(format!("{followed} {verb} to {} of {to}.", counted(arrived as usize, "row")))
        }
    });
    show(context, parts)
}
