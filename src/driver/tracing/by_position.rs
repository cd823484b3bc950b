//! One step of a trace through an operator that keeps its rows in order.

use super::Tracer;
use super::paths::Reached;
use crate::data::{Positions, RowId, RowSet};
use crate::diagnostic::Result;
use crate::executor::{need_to_yield, yields};
use crate::lineage::RddId;

/// A partition of a parent that a partition of the child reads.
#[derive(Clone, Copy)]
struct Input {
    /// Which of the child's dependencies it is.
    side: usize,
    rdd: RddId,
    partition: usize,
}

impl Tracer<'_, '_> {
    fn inputs(&self, child: RddId, partition: usize) -> Vec<Input> {
        let dependencies = &self.lineage()[child].dependencies;
        let inputs = self.lineage().inputs(child, partition).into_iter();
        inputs
            .map(|(dependency, partition)| {
                let side = dependencies.iter().position(|other| std::ptr::eq(other, dependency)).unwrap_or(0);
                Input { side, rdd: dependency.parent(), partition }
            })
            .collect()
    }

    /// The inputs of each of these partitions, all of them counted.
    fn counted_inputs(&mut self, child: RddId, partitions: &[usize]) -> Result<Vec<Vec<Input>>> {
        let inputs: Vec<Vec<Input>> = partitions.iter().map(|partition| self.inputs(child, *partition)).collect();
        for parent in self.parents(child) {
            let of_parent = inputs.iter().flatten().filter(|input| input.rdd == parent);
            self.count(parent, of_parent.map(|input| input.partition).collect())?;
        }
        Ok(inputs)
    }

    /// The partitions of `child` that read any of the rows of `sides`.
    fn readers(&self, child: RddId, sides: &[&RowSet]) -> Vec<usize> {
        let holds_rows = |input: &Input| sides[input.side].positions(input.partition).is_some();
        let all = 0..self.lineage()[child].partitions;
        all.filter(|partition| self.inputs(child, *partition).iter().any(holds_rows)).collect()
    }

    fn no_rows_of_parents(&self, child: RddId) -> Vec<RowSet> {
        vec![RowSet::default(); self.parents(child).len()]
    }

    pub(super) fn back_end_to_end(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        let mut sides = self.no_rows_of_parents(child);
        for (partition, positions) in rows.by_partition() {
            let inputs = self.inputs(child, partition);
            if let [only] = inputs[..] {
                sides[only.side].insert_all(only.partition, positions.clone());
                continue;
            }
            self.counted_inputs(child, &[partition])?;
            let (mut positions, mut start) = (positions.iter().peekable(), 0);
            for input in inputs {
                let end = start + self.size(input.rdd, input.partition);
                let own = std::iter::from_fn(|| positions.next_if(|position| *position < end));
                sides[input.side].insert_all(input.partition, own.map(|position| position - start).collect());
                start = end;
            }
        }
        Ok(sides)
    }

    pub(super) fn forward_end_to_end(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        let mut rows = RowSet::default();
        for partition in self.readers(child, sides) {
            let inputs = self.inputs(child, partition);
            if inputs.len() > 1 {
                self.counted_inputs(child, &[partition])?;
            }
            let mut start = 0;
            for (at, input) in inputs.iter().enumerate() {
                let own = sides[input.side].positions(input.partition).into_iter().flatten();
                rows.insert_all(partition, own.map(|position| start + position).collect());
                if at + 1 < inputs.len() {
                    start += self.size(input.rdd, input.partition);
                }
            }
        }
        Ok(Reached::all(rows))
    }

    pub(super) fn back_yielded(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        let (parent, need) = (self.parents(child)[0], need_to_yield(&self.lineage()[child]));
        let found = self.scan(parent, rows.partitions(), need, |batches, context| {
            let mut yields = yields(&context.lineage[child], context);
            let (mut wanted, mut found, mut position) = (rows.cursor(context.partition), Positions::new(), 0);
            while !wanted.is_done() {
                let Some(batch) = batches.next().transpose()? else { return Ok(None) };
                for count in yields(&batch)? {
                    if wanted.has_any(count as u64) {
                        found.insert(position);
                    }
                    position += 1;
                }
            }
            Ok(Some(found))
        })?;
        let mut behind = RowSet::default();
        for (partition, found) in rows.partitions().into_iter().zip(found) {
            behind.insert_all(partition, found.ok_or_else(|| self.unrepeatable(child))?);
        }
        Ok(vec![behind])
    }

    pub(super) fn forward_yielded(&mut self, child: RddId, rows: &RowSet) -> Result<Reached> {
        let (parent, need) = (self.parents(child)[0], need_to_yield(&self.lineage()[child]));
        let partitions = self.scan(parent, rows.partitions(), need, |batches, context| {
            let mut yields = yields(&context.lineage[child], context);
            let (mut followed, mut reached, mut next) = (rows.cursor(context.partition), Reached::default(), 0);
            while !followed.is_done() {
                let Some(batch) = batches.next().transpose()? else { return Ok(None) };
                for count in yields(&batch)?.into_iter().map(|count| count as u64) {
                    if followed.has_any(1) {
                        reached.rows.insert_range(context.partition, next..next + count);
                        reached.lost += u64::from(count == 0);
                    }
                    next += count;
                }
            }
            Ok(Some(reached))
        })?;
        let mut all = Reached::default();
        for reached in partitions {
            let Reached { rows, lost, .. } = reached.ok_or_else(|| self.unrepeatable(parent))?;
            all.rows.add(rows);
            all.lost += lost;
        }
        Ok(all)
    }

    pub(super) fn back_every_pair(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        let mut sides = self.no_rows_of_parents(child);
        let inputs = self.counted_inputs(child, &rows.partitions())?;
        for ((_, positions), inputs) in rows.by_partition().zip(inputs) {
            self.host.driver.check_interrupted()?;
            let [left, right] = [inputs[0], inputs[1]];
            let width = self.size(right.rdd, right.partition).max(1);
            for position in positions {
                sides[0].insert(RowId { partition: left.partition, position: position / width });
                sides[1].insert(RowId { partition: right.partition, position: position % width });
            }
        }
        Ok(sides)
    }

    pub(super) fn forward_every_pair(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        let (readers, mut rows) = (self.readers(child, sides), RowSet::default());
        for (partition, inputs) in readers.iter().zip(self.counted_inputs(child, &readers)?) {
            let [left, right] = [inputs[0], inputs[1]];
            let [height, width] = [left, right].map(|input| self.size(input.rdd, input.partition));
            for row in sides[0].positions(left.partition).into_iter().flatten() {
                rows.insert_range(*partition, row * width..(row + 1) * width);
            }
            for column in sides[1].positions(right.partition).into_iter().flatten() {
                self.host.driver.check_interrupted()?;
                rows.insert_all(*partition, (0..height).map(|row| row * width + column).collect());
            }
        }
        let lost = if rows.is_empty() { sides.iter().map(|side| side.len()).sum() } else { 0 };
        Ok(Reached { rows, lost, unmatched: None })
    }

    pub(super) fn back_whole_partition(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        let mut sides = self.no_rows_of_parents(child);
        for input in self.counted_inputs(child, &rows.partitions())?.into_iter().flatten() {
            sides[input.side].insert_range(input.partition, 0..self.size(input.rdd, input.partition));
        }
        Ok(sides)
    }

    pub(super) fn forward_whole_partition(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        let (readers, mut reached) = (self.readers(child, sides), Reached::default());
        self.count(child, readers.clone())?;
        for partition in readers {
            let size = self.size(child, partition);
            reached.rows.insert_range(partition, 0..size);
            if size == 0 {
                reached.lost +=
                    sides.iter().filter_map(|side| side.positions(partition)).map(Positions::len).sum::<u64>();
            }
        }
        Ok(reached)
    }
}
