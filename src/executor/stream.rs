//! The rows of one partition, computed a batch at a time through all the narrow RDDs above it.
//!
//! Each RDD on the path to the source being read has a frame on an explicit stack. A batch climbs
//! from frame to frame, so operators are fused, and a lineage of any depth needs no recursion.

use super::operators::{self, Operator, source};
use super::scan::{Carried, Scan, Step};
use super::shared::Kept;
use super::{Buffer, Place, Stored, TaskContext, Visit, fetch};
use crate::data::{Column, Need, StorageLevel, Type};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::{Batches, just};
use crate::lineage::{Compute, Dependency, Lineage, Rdd, RddId, Shuffle};
use crate::plan::Plan;

/// A `zip` reads both sides in step, which recurses. Deeper than this, it stores one side first.
const MAX_NESTED_STREAMS: usize = 8;

/// No more steps than this are done while a source is read.
const MAX_EARLY_STEPS: usize = 32;

pub struct Stream<'t> {
    context: &'t TaskContext<'t>,
    stack: Vec<Frame<'t>>,
    /// The frames below this one have no batch waiting.
    cursor: usize,
    nesting: usize,
    rows: usize,
}

struct Frame<'t> {
    /// Gone once it has been told that its inputs have ended.
    operator: Option<Box<dyn Operator<'t> + 't>>,
    /// Those not yet opened, last first.
    inputs: Vec<Node<'t>>,
    opened: usize,
    output: Option<Batches<'t>>,
    /// Parts of a batch from `output` that was too large to hand on whole, last first.
    halves: Vec<Column>,
    /// A source's rows, which may have been through the frames that follow it already.
    scan: Option<Box<Scan<'t>>>,
    /// The RDD whose operator this is.
    rdd: Option<&'t Rdd>,
    /// What is read of the rows that it gives. All of its batches are pruned alike.
    need: &'t Need,
}

/// Rows that a frame can be opened for.
pub(super) enum Node<'t> {
    Partition { rdd: RddId, partition: usize, from: Tier },
    Fetch(&'t Shuffle, usize),
    Convert(&'t Type, Box<Node<'t>>),
}

/// Where to look for a partition, in order.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tier {
    ThisTask,
    Cache,
    Lineage,
}

impl<'t> Node<'t> {
    pub fn partition(rdd: RddId, partition: usize) -> Node<'t> {
        Node::Partition { rdd, partition, from: Tier::ThisTask }
    }

    fn need(&self, plan: &'t Plan) -> &'t Need {
        match self {
            Node::Partition { rdd, from: Tier::Lineage, .. } => plan.need(*rdd),
            Node::Partition { rdd, .. } => plan.need_of_readers(*rdd),
            Node::Fetch(..) => &Need::All,
            Node::Convert(_, input) => input.need(plan),
        }
    }

    /// A parent's partition, as rows of type `row`.
    pub fn read_as(lineage: &Lineage, parent: RddId, partition: usize, row: &'t Type) -> Node<'t> {
        if lineage[parent].row == *row {
            return Node::partition(parent, partition);
        }
        Node::Convert(row, Box::new(Node::partition(parent, partition)))
    }
}

impl<'t> Frame<'t> {
    fn new(operator: Box<dyn Operator<'t> + 't>, mut inputs: Vec<Node<'t>>) -> Frame<'t> {
        inputs.reverse();
        Frame { operator: Some(operator), inputs, ..Frame::empty() }
    }

    fn of(batches: Batches<'t>) -> Frame<'t> {
        Frame { output: Some(batches), ..Frame::empty() }
    }

    fn empty() -> Frame<'t> {
        Frame {
            operator: None,
            inputs: Vec::new(),
            opened: 0,
            output: None,
            halves: Vec::new(),
            scan: None,
            rdd: None,
            need: &Need::All,
        }
    }
}

impl<'t> Stream<'t> {
    pub(super) fn of(rdd: RddId, partition: usize, context: &'t TaskContext<'t>) -> Result<Stream<'t>> {
        Stream::new(Node::partition(rdd, partition), 0, context)
    }

    pub(super) fn new(node: Node<'t>, nesting: usize, context: &'t TaskContext<'t>) -> Result<Stream<'t>> {
        let mut stream = Stream { context, stack: Vec::new(), cursor: 0, nesting, rows: 0 };
        let first = stream.open(node)?;
        stream.stack.push(first);
        Ok(stream)
    }

    pub fn count_so_far(&self) -> usize {
        self.rows
    }

    /// So many rows of the last batch were not wanted, and do not count. Where a batch ends is chance.
    pub fn give_back(&mut self, rows: usize) {
        self.rows -= rows;
    }

    fn advance(&mut self) -> Result<Option<Column>> {
        loop {
            self.context.check_stopped()?;
            let is_top = self.cursor + 1 == self.stack.len();
            let Some(frame) = self.stack.get_mut(self.cursor) else { return Ok(None) };
            if let Some(output) = &mut frame.output {
                let batch = frame.halves.pop().map(Ok).or_else(|| output.next()).transpose()?;
                match batch.map(|batch| frame.need.pruned(batch)) {
                    None => frame.output = None,
                    Some(batch) if batch.is_empty() => {}
                    // A join can give one wide value to every row, and the next operator may copy them all.
                    Some(batch) if batch.is_too_wide() => {
                        let middle = batch.len() / 2;
                        frame.halves.extend([batch.slice(middle..batch.len()), batch.slice(0..middle)]);
                    }
                    Some(batch) if self.cursor == 0 => return Ok(Some(batch)),
                    Some(batch) => {
                        self.cursor -= 1;
                        let Frame { operator, opened, output, .. } = &mut self.stack[self.cursor];
                        *output = operator.as_mut().map(|operator| operator.push(*opened - 1, batch)).transpose()?;
                    }
                }
            } else if let Some(scan) = &mut frame.scan {
                match scan.next()? {
                    Some(Carried { rows, steps }) => {
                        self.cursor -= steps;
                        self.stack[self.cursor].output = Some(just(rows));
                    }
                    None => frame.scan = None,
                }
            } else if !is_top {
                self.cursor += 1;
            } else if let Some(input) = frame.inputs.pop() {
                frame.opened += 1;
                let opened = self.open(input)?;
                self.stack.push(opened);
            } else if let Some(operator) = frame.operator.take() {
                frame.output = Some(operator.finish()?);
            } else {
                self.stack.pop();
                self.cursor = self.cursor.saturating_sub(1);
            }
        }
    }

    fn open(&self, node: Node<'t>) -> Result<Frame<'t>> {
        let need = node.need(self.context.plan);
        Ok(Frame { need, ..self.frame_for(node, need)? })
    }

    /// The stateless steps that the rows of the next frame will go through first.
    fn first_steps(&self) -> Vec<Step> {
        let steps = self.stack.iter().rev().map_while(|frame| Step::of(frame.rdd?, frame.need, self.context));
        steps.take(MAX_EARLY_STEPS).collect()
    }

    fn frame_for(&self, mut node: Node<'t>, need: &'t Need) -> Result<Frame<'t>> {
        let context = self.context;
        // RDDs that only hand on one parent's rows need no frame.
        loop {
            let (id, partition, from) = match node {
                Node::Partition { rdd, partition, from } => (rdd, partition, from),
                Node::Fetch(shuffle, partition) => return Ok(Frame::of(fetch::read(shuffle, partition, context)?)),
                Node::Convert(row, input) => return Ok(Frame::new(operators::convert(row), vec![*input])),
            };
            let whole = |from| vec![Node::Partition { rdd: id, partition, from }];
            if from == Tier::ThisTask && context.shared.borrow().has(id, partition) {
                return self.share(id, partition, whole(Tier::Cache));
            }
            if from != Tier::Lineage
                && let Some(storage) = context.lineage.mark(id).storage
            {
                return Ok(self.cache(id, partition, storage.level, whole(Tier::Lineage)));
            }
            context.check_planted_failure(id, partition)?;
            context.visits.borrow_mut().push(Visit { rdd: id, was_cached: false });
            let rdd = &context.lineage[id];
            if let Compute::Read(input) | Compute::Collection(input) = &rdd.compute {
                let scan = Scan::new(rdd, input, partition, need, self.first_steps(), context)?;
                return Ok(Frame { scan: Some(Box::new(scan)), ..Frame::empty() });
            }
            if rdd.dependencies.is_empty() {
                return Ok(Frame::of(source(rdd, partition, context)?));
            }
            let mut inputs = self.inputs(id, partition);
            match rdd.compute {
                Compute::Pass | Compute::Union | Compute::Coalesce if inputs.len() == 1 => node = inputs.remove(0),
                Compute::Zip if self.nesting < MAX_NESTED_STREAMS && context.shared.borrow().is_empty() => {
                    let right = inputs.remove(1);
                    let nesting = self.nesting + 1;
                    let open = Box::new(move || Ok(Box::new(Stream::new(right, nesting, context)?) as Batches));
                    return Ok(Frame::new(operators::zip(rdd, Some(open), context), inputs));
                }
                _ => {
                    // These hold their right side, and then stream their left.
                    if matches!(rdd.compute, Compute::Zip | Compute::Cartesian | Compute::Join(..) | Compute::Subtract)
                    {
                        inputs.reverse();
                    }
                    return Ok(Frame { rdd: Some(rdd), ..Frame::new(operators::of(rdd, partition, context), inputs) });
                }
            }
        }
    }

    fn inputs(&self, id: RddId, partition: usize) -> Vec<Node<'t>> {
        let lineage = self.context.lineage;
        let node = |(dependency, partition): (&'t Dependency, usize)| match dependency {
            Dependency::Narrow(parent, row) => Node::read_as(lineage, *parent, partition, row),
            Dependency::Shuffle(shuffle) => Node::Fetch(shuffle, partition),
        };
        lineage.inputs(id, partition).into_iter().map(node).collect()
    }

    fn cache(&self, id: RddId, partition: usize, level: StorageLevel, inputs: Vec<Node<'t>>) -> Frame<'t> {
        let context = self.context;
        let claim = match context.store.block(id, partition) {
            Err(claim) => claim,
            Ok(rows) => {
                context.visits.borrow_mut().push(Visit { rdd: id, was_cached: true });
                return Frame::of(rows.batches_with(context.plan.need_of_readers(id)));
            }
        };
        let place =
            if !level.uses_memory() { Place::Disk(&context.space.disk) } else { Place::Cache(context.store, id) };
        let keep = move |rows: &Stored| {
            if level.uses_disk() || rows.disk_bytes == 0 {
                claim.fulfil(rows.clone(), level.uses_disk());
            }
            Ok(())
        };
        Frame::new(operators::hold(Buffer::new(context.space, place), keep), inputs)
    }

    /// Accumulators still count every path, as they do in Spark, which computes each of them.
    fn share(&self, id: RddId, partition: usize, inputs: Vec<Node<'t>>) -> Result<Frame<'t>> {
        let context = self.context;
        if let Some(kept) = context.shared.borrow().get(id, partition) {
            let counted = context.added.borrow_mut().merge(&kept.added);
            counted.map_err(|error| error.at(context.lineage[id].site.span, "each path to this RDD adds again"))?;
            return Ok(Frame::of(kept.rows.clone().batches()));
        }
        // Nothing else runs until the partition is whole, so all that is added until then is its own.
        let (added_before, lines_before) = (context.added.take(), context.printed.borrow().rows());
        let keep = move |rows: &Stored| {
            let added = context.added.replace(added_before);
            context.added.borrow_mut().merge(&added)?;
            // A partition that prints is computed again, and prints again.
            if context.printed.borrow().rows() == lines_before {
                context.shared.borrow_mut().keep(id, partition, Kept { rows: rows.clone(), added });
            }
            Ok(())
        };
        Ok(Frame::new(operators::hold(Buffer::new(context.space, Place::Scratch), keep), inputs))
    }
}

impl Iterator for Stream<'_> {
    type Item = std::result::Result<Column, Diagnostic>;

    fn next(&mut self) -> Option<Result<Column>> {
        self.advance().transpose().inspect(|batch| self.rows += batch.as_ref().map_or(0, Column::len))
    }
}
