//! The driver as the host of expressions: each call of an operator becomes RDDs, or a fact.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Output, Session, mention, rdd_id};
use crate::data::text::byte_size;
use crate::data::{Range, Type, Value};
use crate::executor::{Collection, Disk, HoldingKind};
use crate::expr::table::{Fact, Narrow, Operator, Source, Storage, Wide};
use crate::expr::{Argument, Effect, Fold, Host, OperatorCall, Start};
use crate::lineage::{
    Checkpoint, Class, MAX_PARTITIONS, Partitioner, RddId, Sampler, Side, Site, StorageLevel, partition_count,
};
use crate::syntax::{Diagnostic, Result};

/// The most that `sample` with replacement may multiply an RDD by.
const MAX_SAMPLE_FRACTION: f64 = 10_000.0;

impl Host for Session {
    fn effect(&mut self, effect: Effect) -> Result<Value> {
        match effect {
            Effect::Random => return Ok(self.random.fraction().into()),
            Effect::Print(line) => self.show(Output::Line(line))?,
            Effect::Add(id, n) => {
                let total = &mut self.state.accumulators[id];
                *total = total.checked_add(n).ok_or("integer overflow in an accumulator".to_string())?;
            }
        }
        Ok(Value::Unit)
    }

    fn is_interrupted(&self) -> bool {
        self.config.interrupted.load(Ordering::Relaxed)
    }

    fn operator(&mut self, call: OperatorCall) -> Result<Value> {
        self.check_interrupted()?;
        let first_new = self.lineage.len();
        let value = match call.operator {
            Operator::Source(source) => Value::Rdd(self.source(source, &call)?),
            Operator::Narrow(Narrow::RandomSplit) => self.random_split(&call)?,
            Operator::Narrow(narrow) => Value::Rdd(self.narrow(narrow, &call)?),
            Operator::Wide(wide) => Value::Rdd(self.wide(wide, &call)?),
            Operator::Storage(storage) => self.storage(storage, &call)?,
            Operator::Action(action) => self.action(action, &call)?,
            Operator::Fact(fact) => self.fact(fact, &call)?,
        };
        if let Value::Rdd(id) = value {
            self.latest = Some(id);
        }
        self.calls.note(call, &value, first_new..self.lineage.len(), self.statement);
        Ok(value)
    }
}

/// What every operator asks of its call.
impl OperatorCall {
    pub(super) fn site(&self) -> Site {
        Site { operator: if self.signature.name == "++" { "union" } else { self.signature.name }, span: self.span }
    }

    pub(super) fn rdd(&self, name: &str) -> RddId {
        rdd_id(self.value(name))
    }

    /// The type that the operator reads the rows of the RDD `name` as.
    pub(super) fn rows(&self, name: &str) -> &Type {
        self.given(name).map_or(&Type::Nothing, |(_, ty, _)| ty.element())
    }

    /// Every RDD among the arguments, the receiver first.
    fn sides(&self) -> Vec<Side> {
        let side = |argument: &Argument| match argument {
            Argument::Value(Value::Rdd(id), ty, _) => Some((*id, ty.element().clone())),
            _ => None,
        };
        self.args.iter().filter_map(side).collect()
    }

    pub(super) fn count(&self, name: &str) -> Result<Option<usize>> {
        self.given(name)
            .map(|(count, _, span)| {
                partition_count(count.int()).map_err(|error| error.at(span, "this many partitions"))
            })
            .transpose()
    }

    fn partitioner(&self) -> Result<Option<Arc<Partitioner>>> {
        let name = if self.given("partitioner").is_some() { "partitioner" } else { "numPartitions" };
        Ok(match Partitioner::from_value(self.value(name)) {
            Some(partitioner) => Some(partitioner),
            None => self.count(name)?.map(|count| Arc::new(Partitioner::Hash(count))),
        })
    }

    pub(super) fn refuse<T>(&self, name: &str, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(message).at(self.span_of(name), format!("the `{name}` given here")))
    }
}

impl Session {
    fn source(&mut self, source: Source, call: &OperatorCall) -> Result<RddId> {
        let (site, slices) = (call.site(), call.count("numSlices")?.unwrap_or(self.config.cores));
        Ok(match (source, call.value("items")) {
            (Source::Parallelize, Value::Range(range)) => self.lineage.range(site, **range, slices),
            (Source::Parallelize, list) => {
                let rows = Collection::new(list.items(), call.result.element(), slices, &self.space)?;
                self.lineage.collection(site, Arc::new(rows))
            }
            (Source::Range, _) => {
                let range =
                    Range::new(call.value("start").int(), call.value("end").int(), call.value("step").int(), false)?;
                let numbers = self.lineage.range(site, range, slices);
                self.lineage.pass(site, numbers)
            }
            (Source::ById, _) => call.value("id").int() as RddId,
            _ => self.read_files(source, call)?,
        })
    }

    /// The seed that was given; or one that differs for each RDD, and is the same on every run.
    pub(super) fn seed(&mut self, call: &OperatorCall) -> u64 {
        call.given("seed").map_or_else(|| self.random.next(), |(seed, ..)| seed.int() as u64)
    }

    fn narrow(&mut self, narrow: Narrow, call: &OperatorCall) -> Result<RddId> {
        let site = call.site();
        if narrow == Narrow::Union {
            let listed = call.value("rdds").items().iter().map(rdd_id);
            let parents: Vec<RddId> = call.sides().into_iter().map(|side| side.0).chain(listed).collect();
            return self.lineage.union(site, &parents, call.result.element());
        }
        let (parent, f, lineage) = (call.rdd("self"), || call.function("f"), &mut self.lineage);
        Ok(match narrow {
            Narrow::Map => lineage.map(site, parent, f()),
            Narrow::FlatMap => lineage.flat_map(site, parent, f()),
            Narrow::Filter => lineage.filter(site, parent, f()),
            Narrow::MapValues => lineage.map_values(site, parent, &f())?,
            Narrow::FlatMapValues => lineage.flat_map_values(site, parent, &f())?,
            Narrow::KeyBy => lineage.key_by(site, parent, &f())?,
            Narrow::Keys => lineage.keys(site, parent)?,
            Narrow::Values => lineage.values(site, parent)?,
            Narrow::Glom => lineage.whole_partitions(site, parent, "(_, rows) => List(rows)", None)?,
            Narrow::MapPartitions | Narrow::MapPartitionsWithIndex => {
                let text =
                    if narrow == Narrow::MapPartitions { "(_, rows) => f(rows)" } else { "(i, rows) => f(i, rows)" };
                let id = lineage.whole_partitions(site, parent, text, Some(&f()))?;
                if call.value("preservesPartitioning").is_true() { lineage.keep_partitioner(id) } else { id }
            }
            Narrow::Sample => {
                let (fraction, replaces) = (call.value("fraction").double(), call.value("withReplacement").is_true());
                let most = if replaces { MAX_SAMPLE_FRACTION } else { 1.0 };
                if !(0.0..=most).contains(&fraction) {
                    return call.refuse("fraction", format!("the fraction must be from 0 to {most}, not {fraction}"));
                }
                let (sampler, seed) = (
                    if replaces { Sampler::Poisson(fraction) } else { Sampler::Between(0.0, fraction) },
                    self.seed(call),
                );
                self.lineage.sample(site, Class::PartitionwiseSampled, parent, sampler, seed)
            }
            Narrow::Zip => lineage.zip(site, parent, call.rdd("other"))?,
            Narrow::Cartesian => lineage.cartesian(site, parent, call.rdd("other"))?,
            Narrow::ZipWithUniqueId => lineage.numbered(site, parent, None),
            Narrow::ZipWithIndex => {
                let starts = self.partition_starts(parent, site)?;
                self.lineage.numbered(site, parent, Some(starts))
            }
            Narrow::Coalesce if call.value("shuffle").is_true() => {
                lineage.repartition(site, parent, call.count("numPartitions")?.unwrap_or(1))?
            }
            // More partitions than the parent has are no error here, as they change nothing.
            Narrow::Coalesce => {
                let count = partition_count(call.value("numPartitions").int().min(MAX_PARTITIONS as i64))?;
                lineage.coalesce(site, parent, count)
            }
            Narrow::Union | Narrow::RandomSplit => unreachable!("these were handled above"),
        })
    }

    fn random_split(&mut self, call: &OperatorCall) -> Result<Value> {
        let weights: Vec<f64> = call.value("weights").items().iter().map(Value::double).collect();
        let total: f64 = weights.iter().sum();
        if !(total > 0.0 && total.is_finite()) || weights.iter().any(|weight| *weight < 0.0) {
            return call.refuse("weights", "no weight may be negative, and together they must be more than 0");
        }
        let (seed, mut reached) = (self.seed(call), 0.0);
        Ok(Value::list(weights.into_iter().map(|weight| {
            let low = reached / total;
            reached += weight;
            Value::Rdd(self.lineage.sample(
                call.site(),
                Class::MapPartitions,
                call.rdd("self"),
                Sampler::Between(low, reached / total),
                seed,
            ))
        })))
    }

    fn wide(&mut self, wide: Wide, call: &OperatorCall) -> Result<RddId> {
        let (site, parent, sides, given) = (call.site(), call.rdd("self"), call.sides(), call.partitioner()?);
        let parents: Vec<RddId> = sides.iter().map(|side| side.0).collect();
        let partitioner = given.clone().unwrap_or_else(|| match wide {
            Wide::Subtract | Wide::SubtractByKey => self.lineage.own_partitioner(parent),
            _ => self.lineage.default_partitioner(&parents),
        });
        let count = given.as_ref().map_or(self.lineage[parent].partitions, |given| given.partitions());
        let zero = || Start::Zero(call.value("zeroValue").clone());
        let lineage = &mut self.lineage;
        let mut combine = |start, step, merge| {
            lineage.combine(
                site,
                parent,
                Fold { start, step: call.function(step) },
                call.function(merge),
                partitioner.clone(),
            )
        };
        match wide {
            Wide::ReduceByKey => combine(Start::First, "func", "func"),
            Wide::FoldByKey => combine(zero(), "func", "func"),
            Wide::AggregateByKey => combine(zero(), "seqOp", "combOp"),
            Wide::CombineByKey => {
                combine(Start::Create(call.function("createCombiner")), "mergeValue", "mergeCombiners")
            }
            Wide::GroupByKey => lineage.group_by_key(site, parent, partitioner),
            Wide::GroupBy => {
                let keyed = lineage.key_by(site, parent, &call.function("f"))?;
                let fits = given.is_some() || partitioner.can_place(&lineage[keyed].part(0));
                lineage.group_by_key(site, keyed, if fits { partitioner } else { Arc::new(Partitioner::Hash(count)) })
            }
            Wide::Distinct => lineage.distinct(site, parent, count),
            Wide::PartitionBy => lineage.partition_by(site, parent, partitioner),
            Wide::Repartition => lineage.repartition(site, parent, count),
            Wide::RepartitionAndSort => lineage.sort_within(site, parent, partitioner),
            Wide::SortByKey => self.sort_by_key(site, parent, count, call.value("ascending").is_true()),
            Wide::SortBy => {
                let keyed = lineage.key_by(site, parent, &call.function("f"))?;
                let sorted = self.sort_by_key(site, keyed, count, call.value("ascending").is_true())?;
                self.lineage.values(site, sorted)
            }
            Wide::Join(kind) => lineage.join(site, kind, sides, partitioner, call.result.element().clone()),
            Wide::Cogroup => lineage.cogroup(site, sides, partitioner),
            Wide::Intersection => lineage.intersection(site, [parent, parents[1]], call.result.element(), given),
            Wide::Subtract => lineage.subtract(site, [parent, parents[1]], call.result.element(), partitioner),
            Wide::SubtractByKey => lineage.subtract_by_key(site, sides, partitioner),
        }
    }

    fn storage(&mut self, storage: Storage, call: &OperatorCall) -> Result<Value> {
        if storage == Storage::SetCheckpointDir {
            let folder = crate::formats::local_path(call.value("path").str());
            std::fs::create_dir_all(&folder)
                .or_else(|error| call.refuse("path", format!("cannot make {}: {error}", folder.display())))?;
            self.checkpoint_disk = Some(Disk::new(folder));
            return Ok(Value::Unit);
        }
        let id = call.rdd("self");
        let name = mention(&self.lineage, id);
        if self.lineage.is_inside_a_join(id) && matches!(storage, Storage::Persist | Storage::Checkpoint) {
            return Err(Diagnostic::error(format!("{name} is a step inside a join, which runs as one"))
                .help("store the join's result instead"));
        }
        let rdd = &mut self.lineage[id];
        match storage {
            Storage::Persist => {
                let level = StorageLevel::ALL
                    .into_iter()
                    .find(|level| level.name() == call.value("level").str())
                    .unwrap_or(StorageLevel::MemoryOnly);
                if let Some((old, _)) = rdd.storage.filter(|(old, _)| *old != level) {
                    let error = Diagnostic::error(format!(
                        "{name} is persisted as {} already, and a level cannot be changed",
                        old.name()
                    ));
                    return Err(error.help("call unpersist() first"));
                }
                rdd.storage.get_or_insert((level, call.span));
            }
            Storage::Unpersist => {
                rdd.storage = None;
                self.state.store.uncache(id);
            }
            Storage::SetName => rdd.name = Some(call.value("name").str().into()),
            _ if rdd.checkpoint != Checkpoint::NotAsked => return Ok(Value::Unit),
            _ if rdd.is_covered => {
                let warning = Diagnostic::warning("this checkpoint will never be written")
                    .at(call.span, "a job has already run on this RDD");
                self.warn_once(warning.help("as in Spark, call checkpoint() before the first action; or checkpoint a new RDD, such as x.map(identity)"));
                return Ok(Value::Unit);
            }
            _ => {
                rdd.checkpoint = Checkpoint::Asked;
                return Ok(Value::Unit);
            }
        }
        Ok(Value::Rdd(id))
    }

    fn fact(&mut self, fact: Fact, call: &OperatorCall) -> Result<Value> {
        let rdd = || &self.lineage[call.rdd("self")];
        let accumulator = call.value("self").field(0).int() as usize;
        Ok(match fact {
            Fact::Id => rdd().id.into(),
            Fact::Partitions => rdd().partitions.into(),
            Fact::Partitioner => rdd().partitioner.as_ref().map(Partitioner::to_value).into(),
            Fact::IsCheckpointed => (rdd().checkpoint == Checkpoint::Written).into(),
            Fact::DebugString => self.debug_string(rdd().id).into(),
            Fact::DefaultParallelism => self.config.cores.into(),
            Fact::HashPartitioner => Arc::new(Partitioner::Hash(call.count("partitions")?.unwrap_or(1))).to_value(),
            Fact::RangePartitioner => {
                let count = call.count("partitions")?.unwrap_or(1);
                self.range_partitioner(call.site(), call.rdd("rdd"), count, call.value("ascending").is_true())?
                    .to_value()
            }
            Fact::NewAccumulator => {
                self.state.accumulators.push(0);
                Value::pair(self.state.accumulators.len() - 1, format!("LongAccumulator({})", call.value("name").str()))
            }
            Fact::AccumulatorValue => self.state.accumulators[accumulator].into(),
            Fact::ResetAccumulator => {
                self.state.accumulators[accumulator] = 0;
                Value::Unit
            }
        })
    }

    fn debug_string(&self, id: RddId) -> String {
        let mut cached = std::collections::HashMap::<RddId, [usize; 3]>::new();
        for holding in self.state.store.holdings() {
            if let HoldingKind::Cache(rdd) = holding.kind {
                let [partitions, memory, disk] = cached.entry(rdd).or_default();
                (*partitions, *memory, *disk) =
                    (*partitions + 1, *memory + holding.memory_bytes, *disk + holding.disk_bytes);
            }
        }
        let line = |[partitions, memory, disk]: &[usize; 3]| {
            format!(
                "CachedPartitions: {partitions}; MemorySize: {}; DiskSize: {}",
                byte_size(*memory),
                byte_size(*disk)
            )
        };
        self.lineage.debug_string(id, &self.sources, |rdd| cached.get(&rdd).map(line))
    }
}
