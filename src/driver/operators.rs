//! The driver as the host of expressions: each call of an operator becomes RDDs, or a fact.

use std::sync::Arc;

use super::actions::action;
use super::call::rdd_id;
use super::files::{read_files, read_rejects};
use super::host::DriverHost;
use super::job_stats::{job_stats, last_job_stats};
use super::observer::Notice;
use super::own_partitioners::own_partitioner;
use super::sampling::{random_split, sample, sample_by_key};
use super::sorting::{partition_starts, range_partitioner, sort_by_key};
use super::storage::{debug_string, storage};
use super::tracing::sources;
use crate::data::limits::saturated;
use crate::data::{Range, StorageLevel, Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Distance, Effect, Fold, Frame, Host, OperatorCall, Reach, Start, sleep};
use crate::executor::Collection;
use crate::library::quantiles::check_share;
use crate::library::{Fact, Narrow, Operator, Slide, Source, Wide};
use crate::lineage::{MAX_PARTITIONS, Partitioner, RddId, Window, partition_count};

impl Host for DriverHost<'_> {
    fn effect(&mut self, effect: Effect) -> Result<Value> {
        match effect {
            Effect::Random => return Ok(self.driver.random.fraction().into()),
            Effect::NewGenerator(seed) => return self.driver.generators.make(seed),
            Effect::Draw(generator, draw) => {
                if matches!(generator, Value::Opaque(_)) {
                    self.driver.jobs_at_last_draw = self.driver.state.scheduler.next_job();
                }
                return self.driver.generators.draw(&generator, draw);
            }
            Effect::Partition => return Ok(Value::Int(0)),
            Effect::Reading(value) => return Ok(value),
            Effect::Exit(code) => return Err(Diagnostic::exit(code)),
            Effect::Sleep(time) => sleep(time, self)?,
            Effect::AddFraction(id, x) => self.driver.state.accumulators.add_double(id, x),
            Effect::Print(line) => self.observer.notify(Notice::Printed(line))?,
            Effect::Log(text) => self.observer.notify(Notice::Logged(text))?,
            Effect::Add(id, n) => self.driver.state.accumulators.add_long(id, n)?,
        }
        Ok(Value::Unit)
    }

    fn is_interrupted(&self) -> bool {
        self.driver.check_interrupted().is_err()
    }

    fn operator(&mut self, call: OperatorCall) -> Result<Value> {
        self.driver.check_interrupted()?;
        let first_new = self.driver.lineage.len();
        let value = match call.operator {
            Operator::Source(kind) => Value::Rdd(source(self, kind, &call)?),
            Operator::Narrow(Narrow::RandomSplit) => random_split(self, &call)?,
            Operator::Narrow(kind) => Value::Rdd(narrow(self, kind, &call)?),
            Operator::Wide(kind) => Value::Rdd(wide(self, kind, &call)?),
            Operator::Storage(kind) => storage(self, kind, &call)?,
            Operator::Action(kind) => action(self, kind, &call)?,
            Operator::Fact(kind) => fact(self, kind, &call)?,
        };
        if let Value::Rdd(id) = value {
            self.latest = Some(id);
        }
        self.driver.calls.note(call, &value, first_new..self.driver.lineage.len(), self.statement);
        Ok(value)
    }
}

fn source(host: &mut DriverHost, source: Source, call: &OperatorCall) -> Result<RddId> {
    let site = call.site();
    let slices = || call.count("numSlices").map(|count| count.unwrap_or(host.driver.default_parallelism()));
    Ok(match source {
        Source::Parallelize => match call.value("items") {
            Value::Range(range) => host.driver.lineage.range(site, **range, call.result.element().clone(), slices()?),
            list => {
                let rows = Collection::new(list.items(), call.result.element(), slices()?, &host.driver.space)?;
                host.driver.lineage.collection(site, Arc::new(rows))
            }
        },
        Source::Range => {
            let range =
                Range::new(call.value("start").int(), call.value("end").int(), call.value("step").int(), false)?;
            let numbers = host.driver.lineage.range(site, range, Type::Long, slices()?);
            host.driver.lineage.pass(site, numbers)
        }
        Source::Empty => host.driver.lineage.empty(site, call.result.element().clone()),
        Source::ById => call.value("id").int() as RddId,
        Source::Rejects => read_rejects(host, call)?,
        _ => read_files(host, source, call)?,
    })
}

fn narrow(host: &mut DriverHost, narrow: Narrow, call: &OperatorCall) -> Result<RddId> {
    let site = call.site();
    if narrow == Narrow::Union {
        let listed = if call.takes("rdds") { call.value("rdds").items() } else { &[] };
        let listed = listed.iter().map(rdd_id);
        let parents: Vec<RddId> = call.sides().into_iter().map(|side| side.0).chain(listed).collect();
        return host.driver.lineage.union(site, &parents, call.result.element());
    }
    let parent = call.rdd("self");
    let f = || call.function("f");
    let lineage = &mut host.driver.lineage;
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
            let text = if narrow == Narrow::MapPartitions { "(_, rows) => f(rows)" } else { "(i, rows) => f(i, rows)" };
            let id = lineage.whole_partitions(site, parent, text, Some(&f()))?;
            if call.value("preservesPartitioning").is_true() { lineage.keep_partitioner(id) } else { id }
        }
        Narrow::Sample => sample(host, call)?,
        Narrow::Sources => sources(host, call)?,
        Narrow::SampleByKey => sample_by_key(host, call)?,
        Narrow::ZipPartitions => {
            let id = lineage.zip_partitions(site, [parent, call.rdd("other")], &f())?;
            if call.value("preservesPartitioning").is_true() { lineage.keep_partitioner(id) } else { id }
        }
        Narrow::Zip => lineage.zip(site, parent, call.rdd("other"))?,
        Narrow::Cartesian => lineage.cartesian(site, parent, call.rdd("other"))?,
        Narrow::ZipWithUniqueId => lineage.numbered(site, parent, None),
        Narrow::ZipWithIndex => {
            let starts = partition_starts(host, parent, site)?;
            host.driver.lineage.numbered(site, parent, Some(starts))
        }
        Narrow::Coalesce if call.value("shuffle").is_true() => {
            lineage.repartition(site, parent, call.count("numPartitions")?.unwrap_or(1))?
        }
        // More partitions than the parent has are no error here, as they change nothing.
        Narrow::Coalesce => {
            let count = partition_count(call.value("numPartitions").int().min(MAX_PARTITIONS as i64))?;
            lineage.coalesce(site, parent, count)
        }
        Narrow::SlideWindow => {
            let [before, after] =
                ["before", "after"].map(|name| call.value(name).int().clamp(0, i32::MAX.into()) as usize);
            let all = call.value("usesAll").is_true().then(|| Fold::reduce(call.function("all")));
            let order = &call.rows("self").fields()[0].fields()[1];
            let window = Window {
                before,
                after,
                frames: call.value("frames").items().iter().map(|it| frame(it, order)).collect::<Result<_>>()?,
                merge: call.function("merge"),
                all,
                answers: call.function("answers"),
            };
            lineage.window(site, parent, window, call.result.element().clone())
        }
        Narrow::Union | Narrow::RandomSplit => unreachable!("these were handled above"),
    })
}

/// From `(slide, rows, distance, share)`, as `check/verbs/window.rs` writes that.
fn frame(written: &Value, order: &Type) -> Result<Frame> {
    let reach = match (written.field(1), written.field(2)) {
        (Value::Int(rows), _) => Reach::Last(saturated(*rows)),
        (_, Value::Double(distance)) => Reach::Within(Distance::new(*distance, order)),
        _ => Reach::SoFar,
    };
    let share = check_share(written.field(3).double())?;
    Ok(Frame { slide: Slide::ALL[written.field(0).int() as usize], reach, share })
}

fn wide(host: &mut DriverHost, wide: Wide, call: &OperatorCall) -> Result<RddId> {
    let (site, parent) = (call.site(), call.rdd("self"));
    if wide == Wide::SortInGroups {
        return host.driver.lineage.sort_in_groups(site, parent, call.value("ascending").is_true());
    }
    let sides = call.sides();
    let given = call.partitioner()?;
    let parents: Vec<RddId> = sides.iter().map(|side| side.0).collect();
    let partitioner = given.clone().unwrap_or_else(|| match wide {
        Wide::Subtract | Wide::SubtractByKey => host.driver.lineage.own_partitioner(&sides[0]),
        _ => host.driver.lineage.default_partitioner(&sides),
    });
    let count = given.as_ref().map_or(host.driver.lineage[parent].partitions, |given| given.partitions());
    let zero = || Start::Zero(call.value("zeroValue").clone());
    let lineage = &mut host.driver.lineage;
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
        Wide::CombineByKey => combine(Start::Create(call.function("createCombiner")), "mergeValue", "mergeCombiners"),
        Wide::GroupByKey => lineage.group_by_key(site, parent, partitioner),
        Wide::GroupBy => {
            let keyed = lineage.key_by(site, parent, &call.function("f"))?;
            let fits = given.is_some() || partitioner.can_place(&lineage[keyed].part(0));
            lineage.group_by_key(site, keyed, if fits { partitioner } else { Arc::new(Partitioner::Hash(count)) })
        }
        Wide::Distinct => lineage.distinct(site, parent, count),
        Wide::PartitionBy => lineage.partition_by(site, parent, partitioner),
        Wide::Repartition => lineage.repartition(site, parent, count),
        Wide::SortInGroups => unreachable!("it was handled above"),
        Wide::RepartitionAndSort => lineage.sort_within(site, parent, partitioner),
        Wide::SortByKey => sort_by_key(host, site, parent, count, call.value("ascending").is_true()),
        Wide::SortBy => {
            let keyed = lineage.key_by(site, parent, &call.function("f"))?;
            let sorted = sort_by_key(host, site, keyed, count, call.value("ascending").is_true())?;
            host.driver.lineage.values(site, sorted)
        }
        Wide::Join(kind) => lineage.join(site, kind, sides, partitioner, call.result.element().clone()),
        Wide::Cogroup => lineage.cogroup(site, sides, partitioner),
        Wide::Intersection => lineage.intersection(site, [parent, parents[1]], call.result.element(), given),
        Wide::Subtract => lineage.subtract(site, [parent, parents[1]], call.result.element(), partitioner),
        Wide::SubtractByKey => lineage.subtract_by_key(site, sides, partitioner),
    }
}

fn fact(host: &mut DriverHost, fact: Fact, call: &OperatorCall) -> Result<Value> {
    let rdd = || &host.driver.lineage[call.rdd("self")];
    let accumulator = || call.value("self").field(0).int() as usize;
    Ok(match fact {
        Fact::Id => rdd().id.into(),
        Fact::Name => host.driver.lineage.name(rdd().id).into(),
        Fact::StorageLevel => {
            host.driver.lineage.mark(rdd().id).storage.map_or(StorageLevel::NONE, |storage| storage.level).name().into()
        }
        Fact::Partitions => rdd().partitions.into(),
        Fact::Partitioner => rdd().partitioner.as_ref().map(Partitioner::to_value).into(),
        Fact::IsCheckpointed => rdd().is_checkpointed.into(),
        Fact::Description => {
            crate::lineage::description(&host.driver.lineage, rdd().id, host.observer.sources()).into()
        }
        Fact::JobStats => job_stats(host, call)?,
        Fact::LastJobStats => last_job_stats(host)?,
        Fact::DebugString => debug_string(host, rdd().id).into(),
        Fact::DefaultParallelism => host.driver.default_parallelism().into(),
        Fact::PathExists => crate::formats::path_exists(call.value("path").str())?.into(),
        Fact::Master => {
            let master = host.driver.contexts.current.master.clone();
            master.unwrap_or(format!("local[{}]", host.driver.config.cores)).into()
        }
        Fact::Setup(_) if host.driver.config.are_cores_given => Value::Unit,
        Fact::Setup(step) => {
            host.driver.contexts.take(step, if call.takes("value") { call.value("value").str() } else { "" })?;
            host.driver.lineage.parallelism = host.driver.contexts.current.parallelism;
            Value::Unit
        }
        Fact::OwnPartitioner => own_partitioner(host, call)?.to_value(),
        Fact::HashPartitioner => Arc::new(Partitioner::Hash(call.count("partitions")?.unwrap_or(1))).to_value(),
        Fact::RangePartitioner => {
            let count = call.count("partitions")?.unwrap_or(1);
            range_partitioner(host, call.site(), call.rdd("rdd"), count, call.value("ascending").is_true())?.to_value()
        }
        Fact::NewAccumulator => {
            host.driver.accumulator_count += 1;
            let class = if call.result == Type::Accumulator { "LongAccumulator" } else { "DoubleAccumulator" };
            Value::pair(host.driver.accumulator_count - 1, format!("{class}({})", call.value("name").str()))
        }
        Fact::AccumulatorValue if call.result == Type::Double => {
            host.driver.state.accumulators.double(accumulator()).into()
        }
        Fact::AccumulatorValue => host.driver.state.accumulators.long(accumulator()).into(),
        Fact::ResetAccumulator => {
            host.driver.state.accumulators.reset(accumulator());
            Value::Unit
        }
    })
}
