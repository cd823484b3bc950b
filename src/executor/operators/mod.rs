//! What each kind of RDD does to the batches that pass through it.

mod apply;
mod gauge;
mod group;
mod join;
mod leaders;
mod merge;
mod narrow;
mod sample;
mod scatter;
mod sort;
mod window;
mod yields;

pub use join::paired_nones;

pub use apply::TaskHost;
pub(super) use narrow::{convert, hold, zip};
pub use scatter::by_bucket;
use yields::Yields;
pub use yields::{need_to_yield, yields};

use super::TaskContext;
use crate::data::{BATCH_ROWS, Column};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::Fold;
use crate::formats::{Batches, just};
use crate::lineage::{Compute, Rdd, slice};
use crate::system::MEMORY_SETTING;

/// It is given all of its first input, then all of its second, and so on.
pub(super) trait Operator<'t> {
    /// Takes a batch of input number `side`, and gives what that leads to at once.
    fn push(&mut self, side: usize, batch: Column) -> Result<Batches<'t>>;

    /// Gives what it has held back.
    fn finish(self: Box<Self>) -> Result<Batches<'t>> {
        Ok(nothing())
    }
}

type Boxed<'t> = Box<dyn Operator<'t> + 't>;

fn nothing<'t>() -> Batches<'t> {
    Box::new(std::iter::empty())
}

/// An operator that holds nothing back.
fn each_batch<'t>(step: impl FnMut(Column) -> Result<Batches<'t>> + 't) -> Boxed<'t> {
    struct Each<F>(F);
    impl<'t, F: FnMut(Column) -> Result<Batches<'t>>> Operator<'t> for Each<F> {
        fn push(&mut self, _: usize, batch: Column) -> Result<Batches<'t>> {
            (self.0)(batch)
        }
    }
    Box::new(Each(step))
}

pub(super) fn of<'t>(rdd: &'t Rdd, partition: usize, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let host = TaskHost::new(context, rdd.id, partition);
    let rows_from = |side: usize| {
        let (parent, partition) = *context.lineage.inputs(rdd.id, partition).get(side)?;
        Some(context.store.rows_for(parent.shuffle()?.id, partition))
    };
    let all_rows = || (0..rdd.dependencies.len()).map(rows_from).sum();
    match &rdd.compute {
        Compute::Map(f) => apply::each_row(f, host, |_, results| just(results)),
        Compute::Filter(f) => {
            let need = context.plan.need(rdd.id);
            apply::each_row(f, host, move |rows, results| just(need.pruned(rows).filter(results.as_bools())))
        }
        Compute::FlatMap(f) => apply::each_row(f, host, |_, lists| apply::flatten(lists, None)),
        Compute::FlatMapValues(f) => apply::each_row(f, host, |rows, lists| apply::flatten(lists, Some(rows.field(0)))),
        Compute::WholePartition(f) => apply::whole_partition(f, partition, host),
        Compute::FoldPartition(fold) => apply::fold_partition(fold, host),
        Compute::Sample(sampler, seeds) => sample::new(sampler, seeds[partition], rdd),
        Compute::Pick(picked) => narrow::pick(picked, partition),
        Compute::NumberFrom(starts) => narrow::number(starts[partition], 1),
        Compute::NumberUniquely => narrow::number(partition as i64, rdd.partitions as i64),
        Compute::Deal(partitions) => narrow::deal(partition, *partitions),
        Compute::Zip => narrow::zip(rdd, None, context),
        Compute::Cartesian => narrow::cartesian(context),
        Compute::Combine(fold) => group::new(group::Kind::Combine(fold), rdd, all_rows(), context),
        Compute::Distinct(fold) => group::new(group::Kind::Distinct(fold), rdd, all_rows(), context),
        Compute::Group => group::new(group::Kind::Lists, rdd, all_rows(), context),
        Compute::Sort { ascending, .. } => sort::new(rdd, *ascending, all_rows(), context),
        Compute::Join(kind, _) => join::new(Some(*kind), rdd, rows_from(1), context),
        Compute::Window(window) => window::new(window, rdd, host, context),
        Compute::Subtract => join::new(None, rdd, rows_from(1), context),
        Compute::Pass | Compute::Union | Compute::Coalesce => each_batch(|batch| Ok(just(batch))),
        Compute::Collection(_) | Compute::Range(_) | Compute::Read(_) | Compute::Checkpoint => {
            unreachable!("a source has no inputs")
        }
    }
}

pub(super) fn combine<'t>(fold: &'t Fold, rdd: &'t Rdd, context: &'t TaskContext<'t>) -> Boxed<'t> {
    group::new(group::Kind::Combine(fold), rdd, None, context)
}

/// The rows of a range or a checkpoint.
pub(super) fn source<'t>(rdd: &'t Rdd, partition: usize, context: &'t TaskContext<'t>) -> Result<Batches<'t>> {
    let in_batches = |len: u64| {
        let all = slice(partition, rdd.partitions, len);
        all.clone().step_by(BATCH_ROWS).map(move |start| start..all.end.min(start + BATCH_ROWS as u64))
    };
    Ok(match &rdd.compute {
        Compute::Range(range) => {
            Box::new(in_batches(range.len).map(|part| Ok(Column::ints(part.map(|index| range.at(index))))))
        }
        _ => {
            let freed = || {
                Diagnostic::error("this checkpoint was freed when no name reached it any more")
                    .at(rdd.site.span, "written here")
            };
            context.store.checkpoint(rdd.id, partition).ok_or_else(freed)?.batches()
        }
    })
}

/// The error for something that must be in memory whole, and is too large for that.
fn too_large(what: &str, help: &str, span: crate::diagnostic::Span, context: &TaskContext) -> Diagnostic {
    let limit = crate::data::text::byte_size(context.space.largest_row());
    Diagnostic::fatal(format!("{what} is larger than the {limit} that a task may hold"))
        .at(span, "this needs it in memory")
        .help(format!("{help}, or raise {MEMORY_SETTING}"))
}
