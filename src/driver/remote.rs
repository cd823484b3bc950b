//! Another engine in the place of this one's executors. Names, loops and commands stay here, and so does a copy of
//! its lineage, on which the scheduler plans as it does for a local job.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Driver, DriverHost};
use crate::check::{Notes, Scope};
use crate::data::{Type, Value};
use crate::diagnostic::{Diagnostic, Result};
use crate::eval::{Expr, Op, OperatorCall, evaluate};
use crate::executor::HoldingKind;
use crate::library::{Fact, Operator, Source};
use crate::lineage::{RddId, Shuffle, ShuffleId, Site};

/// Shared, as it works on the driver that holds it.
pub type SharedRemote = Rc<RefCell<dyn Remote>>;

pub trait Remote {
    fn master(&self) -> &str;

    fn wait_for_start(&mut self, host: &mut DriverHost) -> Result<()>;

    /// What it learnt of files for the statement before is no longer needed.
    fn forget_inputs(&mut self);

    fn row_type(&mut self, host: &mut DriverHost, source: Source, call: &OperatorCall) -> Result<Type>;

    fn evaluate(&mut self, host: &mut DriverHost, expr: &Expr, notes: &Notes) -> Result<Value>;

    /// Runs a job that gives all rows, or past a `limit` so many from each end of a partition.
    fn submit(&mut self, host: &mut DriverHost, rdd: RddId, site: Site, limit: Option<usize>) -> Result<Vec<Slice>>;

    /// Runs a job that gives the first rows of each partition, and a profile of each of the `parts`.
    fn look(&mut self, host: &mut DriverHost, rdd: RddId, site: Site, parts: Parts) -> Result<Look>;

    /// Brings the driver's marks, holdings and map outputs up to date.
    fn refresh(&mut self, host: &mut DriverHost) -> Result<()>;

    /// No other RDD will be asked for.
    fn keep_only(&mut self, rdds: Vec<RddId>);

    fn reset(&mut self);

    /// Starts afresh, and makes again what `scope` holds. Gives each name that it could not, and why.
    fn rebind(&mut self, host: &mut DriverHost, scope: &mut Scope) -> Result<Vec<(String, Diagnostic)>>;
}

/// A partition's size, and some of its rows.
pub struct Slice {
    pub size: usize,
    pub rows: Vec<Value>,
}

/// Which parts of each row are profiled.
#[derive(Clone, Copy, serde::Serialize)]
pub enum Parts {
    Nothing,
    Key,
    Fields,
    Whole,
}

pub struct Look {
    pub partitions: Vec<Slice>,
    pub profiles: Vec<Profile>,
}

/// The values of one column.
#[derive(Default)]
pub struct Profile {
    pub empties: usize,
    pub sum: f64,
    pub range: Option<(Value, Value)>,
    pub distinct: usize,
    pub is_estimated: bool,
    /// A few, with their counts; the lesser value first, on a tie.
    pub commonest: Vec<(Value, usize)>,
}

/// Where the partitions of one cache or shuffle are.
#[derive(Default)]
pub struct Held {
    pub partitions: BTreeSet<usize>,
    pub executors: BTreeSet<String>,
    pub memory_bytes: usize,
    pub disk_bytes: usize,
}

pub type Holdings = BTreeMap<HoldingKind, Held>;

/// Whether such a value is only a handle here.
pub fn is_handle(ty: &Type) -> bool {
    matches!(ty, Type::Partitioner | Type::Accumulator | Type::DoubleAccumulator | Type::Random)
}

/// What touches no RDD and no handle is evaluated here, at once.
pub fn needs_remote(expr: &Expr) -> bool {
    expr.any(&|part| {
        let has_handle = || part.ty.contains(&is_handle) || part.args.iter().any(|arg| arg.ty.contains(&is_handle));
        match part.op {
            Op::Call(function) => match function.operator() {
                Some(operator) => !matches!(operator, Operator::Fact(Fact::Setup(_))),
                None => has_handle(),
            },
            Op::Convert { .. } => part.ty.contains(&|ty| matches!(ty, Type::Rdd(_))),
            _ => false,
        }
    })
}

impl Driver {
    pub fn cached_partitions(&self, rdd: RddId) -> usize {
        match self.state.remote_holdings.get(&HoldingKind::Cache(rdd)) {
            Some(held) => held.partitions.len(),
            None => self.state.store.cached_partitions(rdd),
        }
    }

    pub fn cached_bytes(&self, rdd: RddId) -> usize {
        let cache = HoldingKind::Cache(rdd);
        if let Some(held) = self.state.remote_holdings.get(&cache) {
            return held.memory_bytes + held.disk_bytes;
        }
        let holdings = self.state.store.holdings();
        holdings.iter().filter(|held| held.kind == cache).map(|held| held.memory_bytes + held.disk_bytes).sum()
    }

    /// For each partition after a shuffle, how many rows it has got. Spark counts them only for a task as a whole.
    pub fn received(&self, shuffle: ShuffleId) -> Vec<usize> {
        let Shuffle { partitioner, child, .. } = self.lineage.shuffle(shuffle);
        let mut received = vec![0; partitioner.partitions()];
        if self.remote.is_none() {
            self.state.store.shuffle_matrix(shuffle).into_iter().for_each(|(_, reduce, rows)| received[reduce] += rows);
            return received;
        }
        let stages = self.state.history.jobs().flat_map(|job| &job.stages);
        let readers = stages.filter(|stage| {
            stage.info.partitions == partitioner.partitions() && stage.info.rdds.iter().any(|rdd| rdd.id == *child)
        });
        for task in readers.flat_map(|stage| stage.successes()) {
            received[task.partition] = received[task.partition].max(task.measures.read_records as usize);
        }
        received
    }

    /// The default number of partitions, if the user or the program has set it.
    pub fn fixed_parallelism(&self) -> Option<usize> {
        self.contexts.current.default_parallelism().or(self.config.are_cores_given.then_some(self.config.cores))
    }

    pub fn next_seed(&mut self) -> i64 {
        self.random.next() as i64
    }
}

impl DriverHost<'_> {
    /// Nothing if jobs run here.
    pub fn on_remote<T>(
        &mut self,
        act: impl FnOnce(&mut dyn Remote, &mut DriverHost) -> Result<T>,
    ) -> Result<Option<T>> {
        self.driver.remote.clone().map(|remote| act(&mut *remote.borrow_mut(), self)).transpose()
    }

    /// On whichever engine it needs. For a remote one, it was checked with `notes`.
    pub fn evaluate(&mut self, expr: &Expr, notes: Option<&Notes>) -> Result<Value> {
        match (self.driver.remote.clone(), notes) {
            (Some(remote), Some(notes)) if needs_remote(expr) => remote.borrow_mut().evaluate(self, expr, notes),
            _ => evaluate(expr, self),
        }
    }

    /// For a command that shows what is stored.
    pub fn refresh(&mut self) -> Result<()> {
        self.on_remote(|remote, host| remote.refresh(host)).map(drop)
    }
}
