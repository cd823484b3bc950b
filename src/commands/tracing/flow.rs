//! `:dag X rows`: the rows of a small job, as data for a picture.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::commands::graphs::stages_of;
use crate::data::text::{counted, to_source};
use crate::data::{Column, KeyTable, NO_KEY, RowId, RowSet, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::driver::{Tracer, carries_on, trace};
use crate::eval::Pure;
use crate::history::JobRecord;
use crate::interpreter::Context;
use crate::lineage::{Lineage, RddId, ShuffleId, Site};
use crate::pictures::{Crossing, Flow, FlowLayer, Inflow, Links, Read, Stages};

const MAX_RDDS: usize = 16;
const MAX_PARTITIONS: usize = 8;
/// Of any one RDD.
const MAX_ROWS: u64 = 60;
const LONGEST_ROW: usize = 60;

/// The RDDs of one call, which are drawn as the last of them.
#[derive(Clone, Copy)]
struct Call {
    first: RddId,
    last: RddId,
}

struct Builder<'a> {
    /// The next job on the RDD that is drawn, for its stages.
    job: &'a JobRecord,
    layers: Vec<FlowLayer>,
    /// The layer and the rows of each RDD that is drawn.
    drawn: BTreeMap<RddId, Drawn>,
}

struct Drawn {
    layer: usize,
    partitions: Vec<Vec<Value>>,
}

pub fn flow(context: &mut Context, rdd: RddId, site: Site, job: &JobRecord) -> Result<Flow> {
    trace(&mut context.host(), rdd, site, |tracer| {
        let mut builder = Builder { job, layers: Vec::new(), drawn: BTreeMap::new() };
        for call in calls(tracer.lineage(), rdd).map_err(|error| error.at(site.span, "too large"))? {
            builder.add(tracer, call)?;
        }
        Ok(Flow(builder.layers))
    })
}

/// The rows of each RDD in each partition as they are drawn, and how many records were shuffled to it.
pub fn flow_json(flow: &Flow) -> Json {
    let layer = |layer: &FlowLayer| {
        let shuffled = layer.inputs.iter().map(|input| match &input.links {
            Links::Shuffled(crossings) => crossings.len(),
            Links::Narrow(_) => 0,
        });
        json!({"operator": layer.operator, "stages": layer.stages.0, "partitions": layer.partitions, "shuffled": shuffled.sum::<usize>()})
    };
    flow.0.iter().filter(|layer| !layer.is_combined).map(layer).collect()
}

fn calls(lineage: &Lineage, last: RddId) -> Result<Vec<Call>> {
    let ids = lineage.ancestry([last]);
    let is_read_by_another = |rdd: RddId| {
        let mut others = ids.iter().filter(|other| **other != rdd + 1);
        others.any(|other| lineage[*other].dependencies.iter().any(|dependency| dependency.parent() == rdd))
    };
    let is_small = ids.len() <= 4 * MAX_RDDS && ids.iter().all(|id| lineage[*id].partitions <= MAX_PARTITIONS);
    let runs = ids.chunk_by(|a, b| is_small && a + 1 == *b && carries_on(lineage, *b) && !is_read_by_another(*a));
    let calls: Vec<Call> = runs.map(|run| Call { first: run[0], last: run[run.len() - 1] }).collect();
    if !is_small || calls.len() > MAX_RDDS {
        let message = format!("rows are drawn for at most {MAX_RDDS} RDDs of {MAX_PARTITIONS} partitions each");
        return Err(Diagnostic::error(message).help("leave out `rows` to draw the stages"));
    }
    Ok(calls)
}

fn texts(partitions: &[Vec<Value>], ty: &Type) -> Vec<Vec<String>> {
    partitions.iter().map(|rows| rows.iter().map(|row| to_source(row, ty, LONGEST_ROW)).collect()).collect()
}

impl Builder<'_> {
    fn add(&mut self, tracer: &mut Tracer, call: Call) -> Result<()> {
        let rows = tracer.all_rows(call.last)?;
        let rdd = &tracer.lineage()[call.last];
        if rows.len() > MAX_ROWS {
            let (name, rows) = (tracer.lineage().mention(rdd.id), counted(rows.len() as usize, "row"));
            return Err(Diagnostic::error(format!("{name} has {rows}, and at most {MAX_ROWS} are drawn"))
                .at(rdd.site.span, "too many rows")
                .help("draw the job on a few rows, such as parallelize(input.take(8), 2); :why traces a large one"));
        }
        let mut partitions = vec![Vec::new(); rdd.partitions];
        for (row, value) in rows.iter().zip(tracer.values(call.last, &rows)?) {
            partitions[row.partition].push(value);
        }
        let mut inputs = Vec::new();
        for (side, dependency) in tracer.lineage()[call.first].dependencies.clone().iter().enumerate() {
            inputs.push(match dependency.shuffle() {
                Some(shuffle) => self.shuffled(tracer, shuffle.id, call)?,
                None => self.narrow(tracer.lineage(), call.first, side),
            });
        }
        let (lineage, layer) = (tracer.lineage(), self.layers.len());
        let rdd = &lineage[call.last];
        self.layers.push(FlowLayer {
            name: lineage.mark(rdd.id).variable.clone().unwrap_or_default(),
            operator: rdd.site.operator.into(),
            stages: stages_of(self.job, rdd.id),
            partitions: texts(&partitions, &rdd.row),
            inputs,
            is_combined: false,
        });
        self.drawn.insert(rdd.id, Drawn { layer, partitions });
        Ok(())
    }

    fn narrow(&self, lineage: &Lineage, child: RddId, side: usize) -> Inflow {
        let dependency = &lineage[child].dependencies[side];
        let reads = (0..lineage[child].partitions).flat_map(|to| {
            let inputs = lineage.inputs(child, to).into_iter().filter(|(other, _)| std::ptr::eq(*other, dependency));
            inputs.map(move |(_, from)| Read { from, to })
        });
        Inflow { layer: self.drawn[&dependency.parent()].layer, links: Links::Narrow(reads.collect()) }
    }

    fn shuffled(&mut self, tracer: &mut Tracer, id: ShuffleId, call: Call) -> Result<Inflow> {
        let records = tracer.records(id)?;
        let shuffle = tracer.lineage().shuffle(id);
        let (parent, key, partitioner) = (shuffle.parent, shuffle.row.fields()[0].clone(), shuffle.partitioner.clone());
        let combined = shuffle.combine.as_ref().map(|fold| Type::pair(key.clone(), fold.state_type().clone()));
        let keys_of = |rows: &[Value]| Column::from_values(&key, rows.iter().map(|row| &row.items()[0]));
        let mut crossings = Vec::new();
        for (from, records) in records.iter().enumerate() {
            let (keys, rows) = (keys_of(records), &self.drawn[&parent].partitions[from]);
            for (from_row, to) in partitioner.place(&keys, &key, &Pure(None))?.into_iter().enumerate() {
                // A combined record goes where the first row of its key does.
                let position = match combined {
                    Some(_) => first_equal(&keys_of(rows), &keys, from_row),
                    None => from_row,
                };
                let row = RowSet::from_iter([RowId { partition: from, position: position as u64 }]);
                let reached = tracer.follow_rows(parent, row, call.last)?.rows;
                let to_row = reached.positions(to as usize).and_then(|rows| rows.min()).map(|row| row as usize);
                crossings.push(Crossing { from, from_row, to: to as usize, to_row });
            }
        }
        let mut layer = self.drawn[&parent].layer;
        if let Some(ty) = combined {
            let reads = (0..records.len()).map(|partition| Read { from: partition, to: partition }).collect();
            let stages = self.job.stages.iter().map(|stage| &stage.info);
            let writers = stages.filter(|stage| stage.shuffle.as_ref().is_some_and(|shuffle| shuffle.id == id));
            self.layers.push(FlowLayer {
                name: String::new(),
                operator: "combined first".into(),
                stages: Stages(writers.map(|stage| stage.id).collect()),
                partitions: texts(&records, &ty),
                inputs: vec![Inflow { layer, links: Links::Narrow(reads) }],
                is_combined: true,
            });
            layer = self.layers.len() - 1;
        }
        Ok(Inflow { layer, links: Links::Shuffled(crossings) })
    }
}

/// The first of `keys` that is row `row` of `wanted`.
fn first_equal(keys: &Column, wanted: &Column, row: usize) -> usize {
    let mut table = KeyTable::default();
    table.insert(&wanted.take(&[row as u32]));
    table.find(keys).iter().position(|id| *id != NO_KEY).unwrap_or(0)
}
