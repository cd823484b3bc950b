//! Traces as JSON. It is written as text, as a tree of a million sources would take ten times the memory.

use serde_json::{Value as Json, json};

use crate::data::as_json::to_json;
use crate::data::{Column, RowSet};
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::driver::{Backwards, MOST_KEYS, Step, Tracer, Unmatched};
use crate::lineage::RddId;
use crate::typeset;

#[derive(Default)]
struct Text(String);

impl Text {
    /// Adds an item to the list that is open.
    fn item(&mut self, item: std::fmt::Arguments, tracer: &Tracer) -> Result<()> {
        if !self.0.ends_with('[') {
            self.0.push(',');
        }
        self.0 += &typeset::visible(&item.to_string());
        tracer.check_room(self.0.len())
    }
}

fn steps_json(tracer: &Tracer, steps: &[Step]) -> String {
    let described = |step: &Step| {
        let mut json =
            json!({"rdd": step.rdd, "operator": tracer.lineage()[step.rdd].site.operator, "rows": step.rows});
        if let Some(verb) = tracer.verb_of(step.rdd) {
            json["verb"] = verb.into();
        }
        if let Some(Unmatched { rows, keys, ty }) = &step.unmatched {
            let keys: Json = keys.iter().take(MOST_KEYS).map(|key| to_json(key, ty)).collect();
            json["unmatched"] = json!({"rows": rows, "keys": keys});
        }
        json
    };
    typeset::visible(&steps.iter().map(described).collect::<Json>().to_string()).into()
}

/// The rows of the sources that decided a least or greatest value, or add most to a sum.
fn leads_json(tracer: &mut Tracer, traced: &Backwards) -> Result<String> {
    let mut leads = Vec::new();
    for step in
        traced.steps.iter().rev().filter(|step| traced.sources.contains_key(&step.rdd) && !step.leads.is_empty())
    {
        let origins = step.for_first(|rows| tracer.origins(step.rdd, rows, false))?;
        for (lead, origin) in step.leads.iter().zip(origins).filter(|(lead, _)| lead.reason.is_some()) {
            leads.push(
                json!({"rdd": step.rdd, "file": origin.file.as_deref(), "line": origin.line, "reason": lead.reason}),
            );
        }
    }
    Ok(typeset::visible(&Json::from(leads).to_string()).into())
}

pub fn why_json(tracer: &mut Tracer, rdd: RddId) -> Result<String> {
    let traced = tracer.why(rdd)?;
    let mut text = Text(format!("{{\"why\":{{\"steps\":{},\"sources\":[", steps_json(tracer, &traced.steps)));
    for (source, rows) in &traced.sources {
        let origins = tracer.origins(*source, rows, false)?;
        let (batches, ty) = (readable(tracer, *source, rows)?, &tracer.lineage()[*source].row);
        let mut values = batches.iter().flat_map(Column::values);
        for origin in origins {
            let value = values.next().map_or(Json::Null, |value| to_json(&value, ty));
            let (file, line) = (json!(origin.file.as_deref()), origin.line);
            text.item(format_args!(r#"{{"rdd":{source},"file":{file},"line":{line},"value":{value}}}"#), tracer)?;
        }
    }
    Ok(text.0 + &format!("],\"leads\":{}}}}}", leads_json(tracer, &traced)?))
}

/// A job reads only the columns that it uses, so it may have passed a cell that cannot be read.
fn readable(tracer: &mut Tracer, source: RddId, rows: &RowSet) -> Result<Vec<Column>> {
    match tracer.batches(source, rows) {
        Err(error) if error.severity == Severity::Error => {
            let warning = Diagnostic::warning(format!("the sources' values are left out: {}", error.message));
            tracer.warn(warning.maybe_help(error.help.clone())).map(|()| Vec::new())
        }
        read => read,
    }
}

pub fn follow_json(tracer: &mut Tracer, first: RddId, last: RddId) -> Result<String> {
    let traced = tracer.follow(first, last)?;
    let mut text = Text(format!("{{\"follow\":{{\"steps\":{},\"value\":[", steps_json(tracer, &traced.steps)));
    for value in tracer.batches(last, &traced.rows)?.iter().flat_map(Column::values) {
        text.item(format_args!("{}", to_json(&value, &tracer.lineage()[last].row)), tracer)?;
    }
    Ok(text.0 + &format!("],\"droppedAt\":{}}}}}", json!(traced.dropped_at())))
}
