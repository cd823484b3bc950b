//! How many rows an operator gives for each row of its input, which is what tracing asks of it.

use super::{TaskHost, sample};
use crate::data::{Column, Need};
use crate::diagnostic::Result;
use crate::executor::TaskContext;
use crate::lineage::{Compute, Rdd, Sampler};

pub type Yields<'t> = Box<dyn FnMut(&Column) -> Result<Vec<usize>> + 't>;

/// What [`yields`] reads of the input.
pub fn need_to_yield(rdd: &Rdd) -> Need {
    match &rdd.compute {
        Compute::Filter(f) => f.needs(&Need::All),
        Compute::FlatMap(f) | Compute::FlatMapValues(f) => f.needs(&Need::All),
        Compute::Sample(Sampler::ByKey { .. }, _) => Need::field(0, Need::All),
        _ => Need::Nothing,
    }
}

/// It must be given all the batches of the task's partition in order, as it draws what the operator does.
pub fn yields<'t>(rdd: &'t Rdd, context: &'t TaskContext<'t>) -> Yields<'t> {
    let partition = context.partition;
    let mut host = TaskHost::new(context, rdd.id, partition);
    match &rdd.compute {
        Compute::Filter(f) => Box::new(move |rows| {
            Ok(f.call_on_all(rows, &mut host)?.as_bools().iter().map(|is_kept| usize::from(*is_kept)).collect())
        }),
        Compute::FlatMap(f) | Compute::FlatMapValues(f) => Box::new(move |rows| {
            Ok(match f.call_on_all(rows, &mut host)? {
                Column::List(extents, _) => extents.iter().map(|[start, end]| (end - start) as usize).collect(),
                _ => vec![0; rows.len()],
            })
        }),
        Compute::Sample(sampler, seeds) => sample::counts(sampler, seeds[partition], rdd),
        Compute::Pick(picked) => {
            let mut cursor = picked.cursor(partition);
            Box::new(move |rows| Ok((0..rows.len()).map(|_| usize::from(cursor.has_any(1))).collect()))
        }
        _ => Box::new(|rows| Ok(vec![1; rows.len()])),
    }
}
