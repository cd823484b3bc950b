//! The actions: what each one's tasks do with their rows, and what the driver makes of the results.

use std::cmp::Ordering;
use std::sync::Arc;

use super::call::read_as;
use super::collecting::{Intake, LEAST_DRIVER_BYTES, collect, collect_first};
use super::host::DriverHost;
use super::jobs::{Job, count_rows, run_job};
use super::numeric::numeric_action;
use super::sampling::take_sample;
use super::saving::save;
use crate::check::{Binding, Scope};
use crate::data::{Column, Need, Rows, Type, Value, compare, sort_order};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Fold, Function, OperatorCall, Start, States};
use crate::executor::TaskHost;
use crate::formats::Room;
use crate::library::Action;
use crate::lineage::{RddId, Site};
use crate::system::MEMORY_SETTING;

pub fn action(host: &mut DriverHost, action: Action, call: &OperatorCall) -> Result<Value> {
    let (rdd, site) = (call.rdd("self"), call.site());
    let num = match u64::try_from(if call.takes("num") { call.value("num").int() } else { 0 }) {
        Ok(num) => crate::data::limits::saturated(num),
        Err(_) if action == Action::Take => 0,
        Err(_) => return call.refuse("num", format!("{} cannot give a negative number of rows", site.operator)),
    };
    let name = host.driver.lineage.mention(rdd);
    let empty = || {
        Diagnostic::error(format!("{} of an empty RDD", site.operator))
            .at(site.span, format!("{name} has no rows"))
            .help("check isEmpty() first")
    };
    Ok(match action {
        Action::Collect => Value::list(collect(host, Job::new(rdd, site))?),
        Action::CollectAsMap => Value::map(&collect(host, Job::new(rdd, site))?),
        Action::Count => count_rows(host, Job::new(rdd, site))?.into_iter().sum::<usize>().into(),
        Action::Take => Value::list(take(host, rdd, site, num, Need::All)?),
        Action::First => take(host, rdd, site, 1, Need::All)?.pop().ok_or_else(empty)?,
        Action::IsEmpty => take(host, rdd, site, 1, Need::Nothing)?.is_empty().into(),
        Action::Top | Action::TakeOrdered => Value::list(best(host, call, num, action == Action::TakeOrdered)?),
        Action::Min | Action::Max => best(host, call, 1, action == Action::Min)?.pop().ok_or_else(empty)?,
        Action::TakeSample => Value::list(take_sample(host, call, num)?),
        Action::Reduce => {
            fold(host, rdd, site, Fold::reduce(call.function("f")), &call.function("f"))?.ok_or_else(empty)?
        }
        Action::Fold | Action::Aggregate => {
            let [step, merge] =
                if action == Action::Fold { ["op", "op"] } else { ["seqOp", "combOp"] }.map(|name| call.function(name));
            fold(host, rdd, site, Fold { start: Start::Zero(call.value("zeroValue").clone()), step }, &merge)?
                .ok_or_else(empty)?
        }
        Action::TreeReduce => {
            let (last, merge) = host.driver.lineage.reduction_tree(site, rdd, &call.function("f"), depth(call)?)?;
            fold(host, last, site, Fold::reduce(merge.clone()), &merge)?
                .and_then(|list| list.items().first().cloned())
                .ok_or_else(empty)?
        }
        Action::TreeAggregate => {
            let from_zero =
                |step| Fold { start: Start::Zero(call.value("zeroValue").clone()), step: call.function(step) };
            let last = host.driver.lineage.aggregation_tree(
                site,
                rdd,
                from_zero("seqOp"),
                &from_zero("combOp"),
                depth(call)?,
            )?;
            fold(host, last, site, from_zero("combOp"), &call.function("combOp"))?.ok_or_else(empty)?
        }
        Action::ForeachPartition => foreach_partition(host, call).map(|()| Value::Unit)?,
        Action::CountByKey | Action::CountByValue => {
            let ones = host.driver.lineage.map_as(
                site,
                rdd,
                if action == Action::CountByKey { "p => (p._1, 1L)" } else { "x => (x, 1L)" },
                None,
            )?;
            if action == Action::CountByKey {
                host.driver.lineage.keep_partitioner(ones);
            }
            let add = Function::written("(a, b) => a + b", &[Type::Long, Type::Long], None, &Scope::new(), site.span)?;
            let counts = host.driver.lineage.combine(
                site,
                ones,
                Fold::reduce(add.clone()),
                add,
                host.driver.lineage.default_partitioner(&[host.driver.lineage.side(ones)]),
            )?;
            Value::map(&collect(host, Job::new(counts, site))?)
        }
        Action::Lookup => Value::list(lookup(host, call)?),
        Action::Foreach => {
            let f = call.function("f");
            run_job(host, Job { need: f.needs(&Need::All), ..Job::new(rdd, site) }, |rows, context| {
                let mut host = TaskHost::new(context, usize::MAX, context.partition);
                rows.try_for_each(|batch| f.call_on_all(&batch?, &mut host).map(drop))
            })?;
            Value::Unit
        }
        Action::Save(format) => save(host, format, call).map(|()| Value::Unit)?,
        Action::Sum | Action::Mean | Action::Stdev | Action::Variance | Action::Stats | Action::Histogram => {
            numeric_action(host, action, call)?
        }
    })
}

fn depth(call: &OperatorCall) -> Result<u32> {
    match u32::try_from(call.value("depth").int()) {
        Ok(depth @ 1..) => Ok(depth),
        _ => call.refuse("depth", "the depth must be at least 1"),
    }
}

fn foreach_partition(host: &mut DriverHost, call: &OperatorCall) -> Result<()> {
    let f = call.function("f");
    let ran = run_job(host, Job::new(call.rdd("self"), call.site()), |rows, context| {
        let mut all = Column::new(call.rows("self"));
        for batch in rows {
            all.append(&batch?);
            if !context.can_hold(all.bytes()) || all.len() > i32::MAX as usize {
                let error = Diagnostic::error("this partition, as one list, is larger than a task may hold");
                return Err(error.at(f.span, "this needs it in memory").help("use more partitions, or foreach"));
            }
        }
        let list = Column::lists(vec![[0, all.len() as u32]], all);
        f.call_on_all(&list, &mut TaskHost::new(context, usize::MAX, context.partition)).map(drop)
    });
    ran.map(drop)
}

/// Reads one partition; then, job by job, as many more as look likely to be enough.
fn take(host: &mut DriverHost, rdd: RddId, site: Site, num: usize, need: Need) -> Result<Vec<Value>> {
    let (mut found, mut scanned, total) = (Vec::new(), 0, host.driver.lineage[rdd].partitions);
    while found.len() < num && scanned < total {
        let wanted = num - found.len();
        let estimate = (1.5 * wanted as f64 * scanned as f64 / found.len() as f64).ceil() as usize;
        let more = if found.is_empty() { 4 * scanned } else { estimate.min(4 * scanned) }.clamp(1, total - scanned);
        let reason = (scanned > 0).then_some("reads more partitions, as the first had too few rows");
        let job = Job {
            partitions: Some((scanned..scanned + more).collect()),
            reason,
            need: need.clone(),
            is_lazy: true,
            ..Job::new(rdd, site)
        };
        found.extend(collect_first(host, job, wanted)?.into_iter().take(wanted));
        scanned += more;
    }
    Ok(found)
}

/// The `num` least or greatest rows, best first. Of equal ones, the earlier come first.
fn best(host: &mut DriverHost, call: &OperatorCall, num: usize, ascending: bool) -> Result<Vec<Value>> {
    if num == 0 {
        return Ok(Vec::new());
    }
    let (by, intake) = (call.optional_function("by"), Intake::new(host, call.site()));
    let better = if ascending { Ordering::Less } else { Ordering::Greater };
    let keep_best = |keyed: Column| keyed.copy_of(&sort_order(&keyed.field(0), ascending)[..num.min(keyed.len())]);
    let partitions = run_job(host, Job::new(call.rdd("self"), call.site()), |rows, context| {
        let mut host = TaskHost::new(context, usize::MAX, context.partition);
        // Once there are enough, a row must beat the worst of them to be copied at all.
        let (mut kept, mut bar): (Option<Column>, Option<Column>) = (None, None);
        for batch in rows {
            let batch = read_as(batch?, call)?;
            let keys = by.as_ref().map_or_else(|| Ok(batch.clone()), |by| by.call_on_all(&batch, &mut host))?;
            let beats =
                |row: &u32| bar.as_ref().is_none_or(|bar| compare(&keys, *row as usize, bar, num - 1) == better);
            let entrants: Vec<u32> = (0..keys.len() as u32).filter(beats).collect();
            let keyed = Column::pair(keys, if by.is_some() { batch } else { Column::units(batch.len()) });
            let held = kept.get_or_insert_with(|| keyed.emptied());
            if held.len() < num && bar.is_none() {
                intake.admit(keyed.slice(0..keyed.len().min(num - held.len())))?;
            }
            held.append_rows(&keyed, &Rows::Picked(&entrants));
            if held.len() / 2 >= num {
                *held = keep_best(held.clone());
                bar = Some(held.field(0));
            }
        }
        Ok(kept.map(keep_best))
    })?;
    let all = partitions.into_iter().flatten().reduce(|mut all, more| {
        all.append(&more);
        all
    });
    Ok(all.map_or(Vec::new(), |all| keep_best(all).field(usize::from(by.is_some())).values().collect()))
}

/// Each partition is folded, and then their results are merged in order.
fn fold(host: &mut DriverHost, rdd: RddId, site: Site, fold: Fold, merge: &Function) -> Result<Option<Value>> {
    let zero = if let Start::Zero(zero) = &fold.start { Some(zero.clone()) } else { None };
    let results = run_job(host, Job { need: fold.need(), ..Job::new(rdd, site) }, |rows, context| {
        let (mut states, mut host, mut firsts) =
            (States::new(&fold), TaskHost::new(context, usize::MAX, context.partition), &[0][..]);
        for batch in rows {
            let batch = batch?;
            states.add(vec![0; batch.len()], std::mem::take(&mut firsts), &batch, &mut host)?;
            if states.bytes() > LEAST_DRIVER_BYTES && !context.can_hold(states.bytes()) {
                return Err(Diagnostic::error("the state of this fold has outgrown a task's memory")
                    .at(site.span, "here")
                    .help(format!("keep less in it, or raise {MEMORY_SETTING}")));
            }
        }
        Ok(if firsts.is_empty() { Some(states.take(0..1).value(0)) } else { zero.clone() })
    })?;
    let mut results = zero.into_iter().chain(results.into_iter().flatten());
    results
        .next()
        .map(|first| results.try_fold(first, |merged, result| merge.call(&mut [merged, result], host)))
        .transpose()
}

fn lookup(host: &mut DriverHost, call: &OperatorCall) -> Result<Vec<Value>> {
    let (rdd, site, key) = (call.rdd("self"), call.site(), call.value("key"));
    let key_type = host.driver.lineage[rdd].part(0);
    let partitioner = host.driver.lineage[rdd].partitioner.clone().filter(|by| by.partitions() > 0);
    let home = partitioner.map(|by| by.place_one(key, &key_type, host)).transpose()?;
    let partitions = home.map(|partition| vec![partition as usize]);
    let names = Scope::from([("key".into(), Binding::of(key.clone(), key_type))]);
    let has_key: Arc<Function> =
        Function::written("p => p._1 == key", &[host.driver.lineage[rdd].row.clone()], None, &names, site.span)?;
    let pairs = host.driver.lineage.filter(site, rdd, has_key);
    let values = host.driver.lineage.values(site, pairs)?;
    collect(host, Job { partitions, ..Job::new(values, site) })
}
