//! The ways in which an RDD's rows come from those of its parents.

use crate::library::Slide;
use crate::lineage::{Compute, Lineage, RddId};

#[derive(Clone, Copy, PartialEq)]
pub enum Relation {
    /// Tracing ends here. A reader's first RDD, which the user never sees, lies above it.
    Source,
    /// From the row in the same place of each parent.
    SamePlace,
    /// The parents' partitions are laid end to end.
    EndToEnd,
    /// Each row of the parent gives none, one or several, in order.
    Yielded,
    /// From each row of one parent with each of the other.
    EveryPair,
    WholePartition,
    /// From all the rows of its key.
    WholeKey,
    /// The rows of a key keep their order, so the nth of them comes from the nth of the parent's.
    Moved,
    /// From a row of its key on each side.
    Partners,
    /// Row for row, but each sees all the rows of its key.
    Window,
    /// From the row in the same place, and from the latest of the other side before it.
    AsOf,
}

pub fn relation(lineage: &Lineage, id: RddId) -> Relation {
    let rdd = &lineage[id];
    let reads_a_shuffle = rdd.dependencies.iter().any(|dependency| dependency.shuffle().is_some());
    match &rdd.compute {
        Compute::Collection(_) | Compute::Range(_) | Compute::Read(_) | Compute::Checkpoint => Relation::Source,
        Compute::Pass if rdd.path.is_some() || rdd.site.operator == "range" => Relation::Source,
        Compute::Pass if reads_a_shuffle => Relation::Moved,
        Compute::Pass if rdd.dependencies.len() == 1 => Relation::SamePlace,
        Compute::Pass | Compute::Union | Compute::Coalesce => Relation::EndToEnd,
        Compute::Map(_) | Compute::NumberFrom(_) | Compute::NumberUniquely | Compute::Deal(_) | Compute::Zip => {
            Relation::SamePlace
        }
        Compute::Filter(_)
        | Compute::FlatMap(_)
        | Compute::FlatMapValues(_)
        | Compute::Sample(..)
        | Compute::Pick(_) => Relation::Yielded,
        Compute::Cartesian => Relation::EveryPair,
        Compute::WholePartition(_) | Compute::FoldPartition(_) => Relation::WholePartition,
        Compute::Combine(_) | Compute::Distinct(_) | Compute::Group => Relation::WholeKey,
        Compute::Sort { .. } | Compute::Subtract => Relation::Moved,
        Compute::Join(..) => Relation::Partners,
        Compute::Window(window) if window.frames.iter().any(|frame| frame.slide == Slide::Latest) => Relation::AsOf,
        Compute::Window(_) => Relation::Window,
    }
}
