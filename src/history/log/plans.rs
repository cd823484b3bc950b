//! A plan's nodes as operators with their figures, numbered and joined up as Spark's `SparkPlanGraph` does it.

use foldhash::HashMap;

use super::plan_text::{Metric, Node, nodes};
use crate::history::sql::describe;
use crate::history::text::{label, mend_surrogates};
use crate::history::{Figures, Operator, Plan, Role};
use crate::scheduler::StageId;

/// What a query added to each metric, by the metric's id.
pub type Measures = HashMap<u64, Measured>;

#[derive(Default)]
pub struct Measured {
    pub total: u64,
    /// None of them, if the driver measured it.
    pub stages: Vec<StageId>,
}

/// A node that is still to be visited.
#[derive(Clone, Copy)]
struct Visit {
    node: usize,
    parent: Option<usize>,
    /// The `WholeStageCodegen` that it is compiled into.
    compiled_in: Option<usize>,
}

/// Empty if the JSON is no plan.
pub fn plan(json: &str, measures: &Measures) -> Plan {
    let json = mend_surrogates(json);
    let Some(nodes) = nodes(&json) else { return Plan::default() };
    let mut operators: Vec<Operator> = Vec::new();
    // The shuffles, broadcasts and subqueries so far, by their likeness.
    let mut reusable: HashMap<u64, usize> = HashMap::default();
    let mut ids = 0..;
    let mut waiting = vec![Visit { node: 0, parent: None, compiled_in: None }];
    while let Some(mut visit) = waiting.pop() {
        let node = &nodes[visit.node];
        let name = node.name.as_str();
        let reused = match name {
            "Subquery" => Some(node),
            "ReusedExchange" | "ShuffleQueryStage" | "BroadcastQueryStage" => {
                node.children.first().map(|at| &nodes[*at])
            }
            _ => None,
        };
        if let Some(earlier) = reused.and_then(|reused| reusable.get(&reused.likeness)) {
            link(&mut operators, visit.parent, *earlier);
            continue;
        }
        if name == "InputAdapter" || name == "ReusedSubquery" || name.ends_with("QueryStage") {
            visit.compiled_in = None;
        } else if name.starts_with("WholeStageCodegen") {
            ids.next();
            visit.compiled_in = Some(visit.node);
        } else if name == "AdaptiveSparkPlan" || name == "ReusedExchange" {
            ids.next();
        } else {
            visit.compiled_in.take_if(|_| name.contains("Subquery"));
            let (at, compiled_in) = (operators.len(), visit.compiled_in.map(|at| &nodes[at]));
            operators.push(operator(ids.next().unwrap_or(0), node, compiled_in, measures));
            link(&mut operators, visit.parent, at);
            if name.contains("Exchange") || name == "Subquery" {
                reusable.insert(node.likeness, at);
            }
            visit.parent = Some(at);
        }
        waiting.extend(node.children.iter().rev().map(|child| Visit { node: *child, ..visit }));
    }
    Plan::new(operators)
}

fn link(operators: &mut [Operator], parent: Option<usize>, child: usize) {
    if let Some(parent) = parent {
        operators[parent].children.push(child);
        operators[child].parents.push(parent);
    }
}

fn operator(id: usize, node: &Node, compiled_in: Option<&Node>, measures: &Measures) -> Operator {
    let (role, subject) = describe(&node.name, &node.line, node.location.as_deref());
    let (mut stages, mut read_in, mut figures) = (Vec::new(), Vec::new(), Figures::default());
    for metric in &node.metrics {
        let Some(measured) = measures.get(&metric.id) else { continue };
        let is_of_reading = ["read", "fetch", "remote", "merged"].iter().any(|word| metric.name.contains(word));
        let is_elsewhere = matches!(role, Role::Shuffle(_)) && is_of_reading;
        (if is_elsewhere { &mut read_in } else { &mut stages }).extend(&measured.stages);
        add(&mut figures, metric, measured.total);
    }
    let shared = compiled_in.iter().flat_map(|node| &node.metrics).filter_map(|metric| measures.get(&metric.id));
    stages.extend(shared.flat_map(|measured| &measured.stages));
    for list in [&mut stages, &mut read_in] {
        list.sort_unstable();
        list.dedup();
        list.shrink_to_fit();
    }
    let (name, identity) = (label(&node.name), node.metrics.first().map(|metric| metric.id));
    let (children, parents) = (Vec::new(), Vec::new());
    Operator { id, name, role, subject, children, parents, stages, read_in, fragment: 0, identity, figures }
}

fn add(figures: &mut Figures, metric: &Metric, mut value: u64) {
    // Spark 2 ends some names with "total (min, med, max)", or a unit.
    let name = metric.name.split(" (").next().unwrap_or("").trim_end_matches(" total");
    let figure = match name {
        "number of output rows" | "output rows" => &mut figures.rows,
        "shuffle records written" => &mut figures.shuffled_rows,
        "size of files read" | "written output" | "shuffle bytes written" | "num bytes written" => {
            &mut figures.stored_bytes
        }
        "data size" => &mut figures.data_bytes,
        "number of files read" | "number of files" | "files read" | "number of written files" => &mut figures.files,
        "spill size" | "bytes spilled to disk" => &mut figures.spilled_bytes,
        _ if TIMES.contains(&name) => {
            value = value.saturating_mul(if metric.kind == "nsTiming" { 1 } else { 1_000_000 });
            &mut figures.nanos
        }
        _ => return,
    };
    *figure = Some(figure.unwrap_or(0).saturating_add(value));
}

/// The times that are an operator's own, and do not overlap.
const TIMES: [&str; 14] = [
    "scan time",
    "sort time",
    "time in aggregation build",
    "aggregate time",
    "time to build hash map",
    "time to build",
    "time to broadcast",
    "shuffle write time",
    "fetch wait time",
    "task commit time",
    "job commit time",
    "time to run Python workers",
    "op time",
    "exclusive time",
];
