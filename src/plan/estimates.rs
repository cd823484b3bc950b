//! Roughly how many rows each RDD of a job has. A wrong guess only costs time.

use foldhash::HashMap;

use crate::eval::Test;
use crate::library::Join;
use crate::lineage::{Compute, Lineage, RddId, Shuffle};

const ROWS_FOR_EACH_KEY: f64 = 4.0;

#[derive(Clone, Copy)]
struct Estimate {
    rows: f64,
    /// The share that filters have left, and so the share of a join's other side that finds a partner here.
    share: f64,
}

pub struct Estimates(HashMap<RddId, Estimate>);

impl Estimates {
    /// `rdds` are in rising order.
    pub fn of(lineage: &Lineage, rdds: &[RddId]) -> Estimates {
        let mut known = Estimates(HashMap::default());
        for id in rdds {
            let inputs: Vec<Estimate> = lineage.read_by(*id).iter().map(|input| known.get(input.parent())).collect();
            known.0.insert(*id, estimate(&lineage[*id].compute, &inputs));
        }
        known
    }

    fn get(&self, rdd: RddId) -> Estimate {
        self.0.get(&rdd).copied().unwrap_or(Estimate { rows: 0.0, share: 1.0 })
    }

    pub fn rows_in(&self, shuffle: &Shuffle) -> f64 {
        self.get(shuffle.parent).rows / if shuffle.combine.is_some() { ROWS_FOR_EACH_KEY } else { 1.0 }
    }
}

fn estimate(compute: &Compute, inputs: &[Estimate]) -> Estimate {
    let total: f64 = inputs.iter().map(|input| input.rows).sum();
    let share = inputs.iter().map(|input| input.share).reduce(f64::max).unwrap_or(1.0);
    let rows = match (compute, inputs) {
        (Compute::Filter(f), _) => {
            let passing = Test::likely_share(f);
            return Estimate { rows: total * passing, share: share * passing };
        }
        (Compute::Join(Join::Inner, _), [a, b]) => {
            return Estimate { rows: f64::max(a.rows * b.share, b.rows * a.share), share: a.share * b.share };
        }
        (Compute::Read(input) | Compute::Collection(input), _) => input.estimated_rows() as f64,
        (Compute::Range(range), _) => range.len as f64,
        (Compute::Combine(_) | Compute::Distinct(_) | Compute::Group, _) => total / ROWS_FOR_EACH_KEY,
        (Compute::Join(..) | Compute::Zip, [a, b]) => a.rows.max(b.rows),
        (Compute::Subtract, [left, _]) => left.rows,
        (Compute::Cartesian, [a, b]) => a.rows * b.rows,
        _ => total,
    };
    Estimate { rows, share }
}
