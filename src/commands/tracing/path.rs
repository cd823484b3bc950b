//! The steps of a trace, as a table and the remarks under it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::check::Binding;
use crate::data::text::{counted, to_source};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result, Severity, SourceId};
use crate::driver::{MOST_KEYS, Relation, Step, Tracer, Unmatched, relation};
use crate::eval::{Expr, Function};
use crate::interpreter::Context;
use crate::library;
use crate::lineage::{Compute, Lineage, RddId};
use crate::output::{CellFormat, Col, Part, Table};
use crate::syntax::KEYWORDS;
use crate::syntax::lexer::{Token, TokenKind, tokenize};
use crate::typeset::UnicodeWidthStr;

/// Of a longer path, only so many steps at each end are shown.
const LINES_AT_EACH_END: usize = 12;
const KEYS_NAMED: usize = 10;
const LONGEST_KEY: usize = 60;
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
    /// These are read while the trace runs, as a checkpoint hides an RDD's operator afterwards.
    facts: Vec<Facts>,
    lines: Vec<Line>,
    /// The RDD that was asked about, which followed rows may not reach.
    end: Line,
    samples: BTreeMap<RddId, Vec<Value>>,
}

struct Facts {
    relation: Relation,
    functions: Vec<Arc<Function>>,
    why_dropped: &'static str,
    is_broadcast_join: bool,
}

/// An operator, or a verb with all the RDDs that it is made of.
struct Line {
    /// The one that it gives.
    rdd: RddId,
    operator: &'static str,
    /// Its steps, by their numbers.
    steps: Vec<usize>,
    /// That of `rdd` among them, unless no row got so far.
    result: Option<usize>,
}

fn why_dropped(tracer: &Tracer, id: RddId) -> &'static str {
    let (rdd, verb) = (&tracer.lineage()[id], tracer.verb_of(id).unwrap_or(""));
    match rdd.compute {
        Compute::Filter(_) if verb == "dropNone" => "it has a None",
        Compute::Filter(_) if tracer.is_broadcast_join(id) => {
            "a semi join drops keys with no match, and an anti join those with one"
        }
        Compute::Filter(_) if verb == "joinOn" => "its key has a None, which matches nothing",
        Compute::Filter(_)
            if verb == "joinAsOf" && relation(tracer.lineage(), rdd.dependencies[0].parent()) == Relation::AsOf =>
        {
            "no right row has its key and a time at or before its own"
        }
        Compute::Filter(_) if verb == "joinAsOf" => "its key or its time has a None, which matches nothing",
        Compute::Window(_) => "it is the latest for no left row",
        Compute::Filter(_) if verb == "unpivot" => "its value is None",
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

fn is_shown(at: usize, lines: usize) -> bool {
    at < LINES_AT_EACH_END || at + LINES_AT_EACH_END >= lines
}

/// In the order of the steps, which lead to `last` or from it.
fn lines_of(tracer: &Tracer, steps: &[Step], last: RddId) -> Vec<Line> {
    let (results, mut lines) = (tracer.results_of_verbs(last), BTreeMap::new());
    for (at, step) in steps.iter().enumerate() {
        let rdd = results.get(&step.rdd).copied().unwrap_or(step.rdd);
        let line = lines.entry(rdd).or_insert_with(|| Line::of(tracer, rdd));
        line.steps.push(at);
        line.result = line.result.or((step.rdd == rdd).then_some(at));
    }
    if steps[0].rdd == last { lines.into_values().rev().collect() } else { lines.into_values().collect() }
}

fn listed_keys(unmatched: &Unmatched) -> String {
    let Unmatched { keys, ty, .. } = unmatched;
    let shown: Vec<String> = keys.iter().take(KEYS_NAMED).map(|key| to_source(key, ty, LONGEST_KEY)).collect();
    match keys.len() {
        1 => format!("the key {}", shown[0]),
        ..=KEYS_NAMED => format!("the keys {}", shown.join(", ")),
        count @ ..=MOST_KEYS => format!("{count} keys, among them {}", shown.join(", ")),
        _ => format!("over {MOST_KEYS} keys, among them {}", shown.join(", ")),
    }
}

impl Line {
    fn of(tracer: &Tracer, rdd: RddId) -> Line {
        let operator = tracer.verb_of(rdd).unwrap_or(tracer.lineage()[rdd].site.operator);
        Line { rdd, operator, steps: Vec::new(), result: None }
    }

    fn mention(&self, lineage: &Lineage) -> String {
        match lineage.mark(self.rdd).bound_name() {
            Some(name) => format!("`{name}`"),
            None => format!("RDD {} ({})", self.rdd, self.operator),
        }
    }
}

impl Path {
    pub fn new(tracer: &mut Tracer, steps: Vec<Step>, last: RddId) -> Result<Path> {
        let lineage = tracer.lineage();
        let facts = steps.iter().map(|step| Facts {
            relation: relation(lineage, step.rdd),
            functions: lineage[step.rdd].functions().into_iter().cloned().chain(map_side(tracer, step.rdd)).collect(),
            why_dropped: why_dropped(tracer, step.rdd),
            is_broadcast_join: tracer.is_broadcast_join(step.rdd),
        });
        let (facts, lines): (Vec<Facts>, _) = (facts.collect(), lines_of(tracer, &steps, last));
        let sampled = lines.iter().enumerate().filter_map(|(at, line)| {
            line.result.filter(|step| is_shown(at, lines.len()) || facts[*step].relation == Relation::Source)
        });
        let samples = tracer.samples(&sampled.map(|step| &steps[step]).collect::<Vec<_>>())?;
        Ok(Path { steps, facts, lines, end: Line::of(tracer, last), samples })
    }

    pub fn sample(&self, rdd: RddId) -> &[Value] {
        self.samples.get(&rdd).map_or(&[], Vec::as_slice)
    }

    /// Whether `rdd` shows the very rows of the line before `at`. Cut short, others may look alike.
    fn has_rows_of(&self, rdd: RddId, at: usize) -> bool {
        at.checked_sub(1).is_some_and(|before| self.sample(self.lines[before].rdd) == self.sample(rdd))
    }

    /// With `stages`, it also says where the rows were.
    pub fn table(&self, context: &Context, stages: Option<&BTreeMap<RddId, Vec<usize>>>) -> Part {
        let lineage = &context.driver.lineage;
        let (mut rows, mut above) = (Vec::<Json>::new(), String::new());
        for (at, line) in self.lines.iter().enumerate() {
            if !is_shown(at, self.lines.len()) {
                let left_out = counted(self.lines.len() - 2 * LINES_AT_EACH_END, "more step");
                rows.extend((at == LINES_AT_EACH_END).then(|| json!({"operator": "⋮", "first": left_out})));
                continue;
            }
            let (rdd, step) = (&lineage[line.rdd], line.result.map(|step| &self.steps[step]));
            let first: Vec<String> =
                self.sample(rdd.id).iter().map(|row| to_source(row, &rdd.row, LONGEST_ROW)).collect();
            let first = first.join(if first.join(", ").width() <= SHORT_ROWS { ", " } else { "\n" });
            let is_repeated = first.width() > SHORT_ROWS && first == above && self.has_rows_of(rdd.id, at);
            above = first.clone();
            let name = lineage.mark(rdd.id).bound_name().map_or(String::new(), |name| format!("{name} = "));
            rows.push(json!({
                "rdd": rdd.id, "operator": format!("{name}{}", line.operator),
                "line": stages.is_none().then(|| context.screen.sources.line(rdd.site.span)),
                "stages": stages.and_then(|stages| stages.get(&rdd.id)),
                "partitions": stages.and(step).map(|step| &step.partitions),
                "rows": step.map_or(0, |step| step.rows), "first": if is_repeated { "the same" } else { &first },
            }));
        }
        Part::Table(Table { columns: COLUMNS.to_vec(), rows })
    }

    /// Whether the followed rows reach the end; and then where some were lost, and which keys found no partner.
    pub fn verdict(&self, lineage: &Lineage, arrived: u64, dropped_at: Option<RddId>) -> Vec<Part> {
        let (last, to) = (self.end.rdd, self.end.mention(lineage));
        let followed = self.steps[0].rows as usize;
        let (followed, verb) = (counted(followed, "row"), if followed == 1 { "leads" } else { "lead" });
        let mut verdict = Part::Text(format!("{followed} {verb} to {} of {to}.", counted(arrived as usize, "row")));
        let mut remarks = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            let rdd = line.mention(lineage);
            for (step, facts) in line.steps.iter().map(|step| (&self.steps[*step], &self.facts[*step])) {
                if Some(step.rdd) == dropped_at {
                    let end = if line.rdd == last { String::new() } else { format!("; the trail ends at {rdd}") };
                    let dropped = Diagnostic::new(Severity::Dropped, format!("nothing reaches {to}{end}"));
                    verdict = Part::Advice(dropped.at(lineage[step.rdd].site.span, facts.why_dropped));
                } else if step.lost > 0 && is_shown(at, self.lines.len()) {
                    remarks.push(format!(
                        "{rdd} dropped {}: {}.",
                        counted(step.lost as usize, "row"),
                        facts.why_dropped
                    ));
                }
            }
            for unmatched in line.steps.iter().filter_map(|step| self.steps[*step].unmatched.as_ref()) {
                let rows = counted(unmatched.rows as usize, "row");
                let remark = format!("In {rdd}, {rows} found no partner, with {}.", listed_keys(unmatched));
                remarks.extend(is_shown(at, self.lines.len()).then_some(remark));
            }
        }
        [verdict].into_iter().chain(remarks.into_iter().map(Part::Text)).collect()
    }

    /// Where the trace is coarse or incomplete.
    pub fn remarks(&self, context: &Context) -> Vec<Part> {
        let (lineage, mut remarks) = (&context.driver.lineage, Vec::new());
        for (_, line) in self.lines.iter().enumerate().filter(|(at, _)| is_shown(*at, self.lines.len())) {
            let facts = || line.steps.iter().map(|step| &self.facts[*step]);
            if facts().any(|facts| facts.relation == Relation::WholePartition) {
                let rdd = line.mention(lineage);
                remarks.push(format!("{rdd} sees whole partitions, so each of its rows comes from all of one."));
            }
            if facts().any(|facts| facts.is_broadcast_join) {
                let line = context.screen.sources.line(lineage[line.rdd].site.span);
                remarks
                    .push(format!("The right side of the joinOn in line {line} was broadcast, so it is not traced."));
            }
        }
        let functions = self.facts.iter().flat_map(|facts| &facts.functions);
        let names: BTreeSet<String> = functions.flat_map(|f| captured(context, f)).collect();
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
