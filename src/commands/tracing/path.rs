//! The steps of a trace, as a table and the remarks under it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::check::Binding;
use crate::data::text::{counted, to_source};
use crate::data::{Type, Value};
use crate::diagnostic::{Result, SourceId};
use crate::driver::{Relation, Step, Tracer, relation};
use crate::eval::{Expr, Function};
use crate::interpreter::Context;
use crate::library;
use crate::lineage::{Compute, RddId};
use crate::output::{CellFormat, Col, Part, Table};
use crate::syntax::KEYWORDS;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::typeset::UnicodeWidthStr;

/// Of a longer path, only so many steps at each end are shown.
const STEPS_AT_EACH_END: usize = 12;
const LONGEST_ROW: usize = 80;
/// Rows share a line if together they are no longer than this.
const SHORT_ROWS: usize = 36;

const COLUMNS: [Col; 7] = [
    Col::plain("rdd"),
    Col::plain("operator"),
    Col::plain("line"),
    Col::new("stages", "stage", CellFormat::Ids),
    Col::new("partitions", "part.", CellFormat::Ids),
    Col::plain("rows"),
    Col::new("first", "such as", CellFormat::Plain),
];

pub struct Path {
    pub steps: Vec<Step>,
    samples: BTreeMap<RddId, Vec<Value>>,
    /// These are read while the trace runs, as a checkpoint hides an RDD's operator afterwards.
    facts: Vec<Facts>,
}

struct Facts {
    relation: Relation,
    functions: Vec<Arc<Function>>,
    why_dropped: &'static str,
    /// It is the part of a `joinOn` that looks keys up in a broadcast table.
    is_broadcast_join: bool,
}

fn is_broadcast_join(tracer: &Tracer, rdd: RddId) -> bool {
    let is_table = |part: &Expr| part.as_constant().is_some() && matches!(part.ty, Type::Map(..) | Type::Broadcast(_));
    tracer.written_as(rdd) == "joinOn" && tracer.lineage()[rdd].functions().iter().any(|f| f.body.any(&is_table))
}

pub fn why_dropped(tracer: &Tracer, id: RddId) -> &'static str {
    let (rdd, verb) = (&tracer.lineage()[id], tracer.written_as(id));
    match rdd.compute {
        Compute::Filter(_) if verb == "dropNone" => "it has a None",
        Compute::Filter(_) if is_broadcast_join(tracer, id) => {
            "a semi join drops keys with no match, and an anti join those with one"
        }
        Compute::Filter(_) if verb == "joinOn" => "its key has a None, which matches nothing",
        Compute::FlatMap(_) | Compute::FlatMapValues(_) if verb == "joinOn" => "no key matched",
        Compute::Subtract if verb == "joinOn" => "an anti join keeps no key that its right side has",
        Compute::Filter(_) if rdd.site.operator == "intersection" => "the other side has no such row",
        Compute::Filter(_) => "the test was false",
        Compute::FlatMap(_) | Compute::FlatMapValues(_) => "the list was empty",
        Compute::Sample(..) => "the sample did not draw it",
        Compute::Pick(_) => "it is not among the sources",
        Compute::Join(..) => "no key matched",
        Compute::Subtract => "a subtraction keeps no key that its right side has",
        Compute::Cartesian => "the other side was empty",
        _ => "its partition gave no rows",
    }
}

fn is_shown(at: usize, steps: usize) -> bool {
    at < STEPS_AT_EACH_END || at + STEPS_AT_EACH_END >= steps
}

impl Path {
    pub fn new(tracer: &mut Tracer, steps: Vec<Step>) -> Result<Path> {
        let lineage = tracer.lineage();
        let facts = steps.iter().map(|step| Facts {
            relation: relation(lineage, step.rdd),
            functions: lineage[step.rdd].functions().into_iter().cloned().chain(map_side(tracer, step.rdd)).collect(),
            why_dropped: why_dropped(tracer, step.rdd),
            is_broadcast_join: is_broadcast_join(tracer, step.rdd),
        });
        let facts: Vec<Facts> = facts.collect();
        let is_sampled = |at: &usize| is_shown(*at, steps.len()) || facts[*at].relation == Relation::Source;
        let sampled: Vec<&Step> = (0..steps.len()).filter(is_sampled).map(|at| &steps[at]).collect();
        Ok(Path { samples: tracer.samples(&sampled)?, steps, facts })
    }

    pub fn sample(&self, rdd: RddId) -> &[Value] {
        self.samples.get(&rdd).map_or(&[], Vec::as_slice)
    }

    /// Whether `rdd` shows the very rows of the step before `at`. Cut short, others may look alike.
    fn has_rows_of(&self, rdd: RddId, at: usize) -> bool {
        at.checked_sub(1).is_some_and(|before| self.sample(self.steps[before].rdd) == self.sample(rdd))
    }

    /// With `stages`, it also says where the rows were.
    pub fn table(&self, context: &Context, stages: Option<&BTreeMap<RddId, Vec<usize>>>) -> Part {
        let lineage = &context.driver.lineage;
        let (mut rows, mut above) = (Vec::<Json>::new(), String::new());
        for (at, step) in self.steps.iter().enumerate() {
            if !is_shown(at, self.steps.len()) {
                let left_out = counted(self.steps.len() - 2 * STEPS_AT_EACH_END, "more step");
                rows.extend((at == STEPS_AT_EACH_END).then(|| json!({"operator": "⋮", "first": left_out})));
                continue;
            }
            let rdd = &lineage[step.rdd];
            let first: Vec<String> =
                self.sample(rdd.id).iter().map(|row| to_source(row, &rdd.row, LONGEST_ROW)).collect();
            let first = first.join(if first.join(", ").width() <= SHORT_ROWS { ", " } else { "\n" });
            let is_repeated = first.width() > SHORT_ROWS && first == above && self.has_rows_of(step.rdd, at);
            above = first.clone();
            let name = lineage.mark(rdd.id).bound_name().map_or(String::new(), |name| format!("{name} = "));
            rows.push(json!({
                "rdd": rdd.id, "operator": format!("{name}{}", rdd.site.operator),
                "line": stages.is_none().then(|| context.screen.sources.line(rdd.site.span)),
                "stages": stages.and_then(|stages| stages.get(&rdd.id)),
                "partitions": stages.map(|_| &step.partitions),
                "rows": step.rows, "first": if is_repeated { "the same" } else { &first },
            }));
        }
        Part::Table(Table { columns: COLUMNS.to_vec(), rows })
    }

    /// What the table does not show: where rows were lost, and where the trace is coarse or incomplete.
    pub fn remarks(&self, context: &Context) -> Vec<Part> {
        let (mut remarks, mut names) = (Vec::new(), BTreeSet::new());
        for (at, (step, facts)) in self.steps.iter().zip(&self.facts).enumerate() {
            names.extend(facts.functions.iter().flat_map(|f| captured(context, f)));
            if !is_shown(at, self.steps.len()) {
                continue;
            }
            let rdd = context.driver.lineage.mention(step.rdd);
            if facts.relation == Relation::WholePartition {
                remarks.push(format!("{rdd} sees whole partitions, so each of its rows comes from all of one."));
            }
            if facts.is_broadcast_join {
                let line = context.screen.sources.line(context.driver.lineage[step.rdd].site.span);
                remarks
                    .push(format!("The right side of the joinOn in line {line} was broadcast, so it is not traced."));
            }
            if step.lost > 0 && (step.rows > 0 || at + 1 < self.steps.len()) {
                remarks.push(format!("{rdd} dropped {}: {}.", counted(step.lost as usize, "row"), facts.why_dropped));
            }
        }
        if !names.is_empty() {
            let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
            remarks.push(format!("Used on the way, but not traced: {}.", names.join(", ")));
        }
        remarks.into_iter().map(Part::Text).collect()
    }
}

/// The function that combines rows before they are shuffled to `rdd`.
fn map_side(tracer: &Tracer, rdd: RddId) -> Option<Arc<Function>> {
    let shuffle = tracer.lineage()[rdd].dependencies.first()?.shuffle()?;
    Some(shuffle.combine.as_ref()?.step.clone())
}

/// The names of the driver's values that `f` holds. They became constants, which still point at their text.
fn captured(context: &Context, f: &Function) -> BTreeSet<String> {
    let names = RefCell::new(BTreeSet::new());
    let holds_data = |name: &&str| {
        let binding = context.interpreter.names.scope.get(*name);
        matches!(binding, Some(Binding::Value(ty, _)) if !matches!(ty, Type::Rdd(_) | Type::Accumulator | Type::DoubleAccumulator))
    };
    f.body.any(&|part: &Expr| {
        if part.as_constant().is_some() && part.span.source != SourceId::BUILT_IN {
            let tokens = tokenize(context.screen.sources.text(part.span), part.span.source);
            // The name may be out of scope by now, as after a loop.
            if let [name, _end] | [name, Token { text: ".", .. }, Token { text: "value", .. }, _end] = &tokens[..]
                && matches!(name.kind, TokenKind::Word)
                && !KEYWORDS.contains(&name.text)
                && name.text.starts_with(char::is_lowercase)
                && context.interpreter.names.scope.get(name.text).is_none_or(|it| matches!(it, Binding::Value(..)))
                && !library::all().iter().any(|signature| signature.name == name.text)
            {
                names.borrow_mut().insert(name.text.to_string());
            }
            let word = |token: &Token| matches!(token.kind, TokenKind::Word | TokenKind::QuotedName);
            let words = tokens.into_iter().filter(word).map(|token| token.text.trim_matches('`'));
            names.borrow_mut().extend(words.filter(holds_data).map(String::from));
        }
        false
    });
    names.into_inner()
}
