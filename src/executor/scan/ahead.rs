//! Row groups in a store are fetched before their turn, so that a task seldom waits for one.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crate::data::Need;
use crate::formats::{InputFormat, Numbering, Piece, Reading};
use crate::lineage::RddId;
use crate::plan::Pushdown;
use crate::stores::{Ahead, Traffic};

/// How many partitions a task looks beyond its own. The memory for reading ahead is usually full before that.
const PARTITIONS_AHEAD: usize = 16;

/// What a job reads of an input.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub rdd: RddId,
    pub input: &'a dyn InputFormat,
    pub need: &'a Need,
    pub pushdown: Option<&'a Pushdown>,
}

struct Group {
    index: usize,
    chunks: Vec<Range<u64>>,
}

impl Wanted<'_> {
    /// Roughly what fetching it takes.
    pub fn cost(&self) -> Traffic {
        let read: Vec<usize> = (0..self.input.partitions()).filter(|at| !self.is_spared(*at)).collect();
        self.input.open_ahead(&mut read.iter().copied());
        let first_file = |partition: usize| self.input.numbering(partition).files().first().map(std::ptr::from_ref);
        let of_splits = |splits: &[usize]| -> Traffic {
            let numbering = self.input.numbering(splits[0]);
            let objects = numbering.files().iter().filter_map(|file| file.object());
            if !matches!(numbering, Numbering::Rows { .. }) {
                return objects.map(|object| object.cost_of_text(splits.len())).sum();
            }
            let groups = || splits.iter().flat_map(|partition| self.groups(*partition));
            objects.flat_map(|object| groups().map(|group| object.cost_of_ranges(&group.chunks))).sum()
        };
        read.chunk_by(|a, b| first_file(*a) == first_file(*b)).map(of_splits).sum()
    }

    fn is_spared(&self, partition: usize) -> bool {
        self.pushdown.is_some_and(|pushdown| pushdown.rules_out(self.input, partition))
    }

    /// Those of a partition in a store that no filter rules out.
    fn groups(&self, partition: usize) -> VecDeque<Group> {
        let is_in_store = matches!(self.input.numbering(partition), Numbering::Rows { file: Some(file), .. } if file.object().is_some());
        if !is_in_store || self.is_spared(partition) {
            return VecDeque::new();
        }
        let reading = Reading { need: self.need, room: &usize::MAX, warnings: &Default::default() };
        let wanted = |piece| {
            let Piece::Group { index, .. } = piece else { return None };
            let group = self.input.open_group(partition, index, reading);
            let is_ruled_out = self.pushdown.is_some_and(|pushdown| pushdown.fails_within(|field| group.bounds(field)));
            (!is_ruled_out).then(|| Group { index, chunks: group.stored_at() })
        };
        // An error is for the task that reads the partition.
        self.input.pieces(partition, &usize::MAX).into_iter().flatten().flatten().filter_map(wanted).collect()
    }
}

/// One job's. What is not read by its end is given up.
#[derive(Default)]
pub struct ReadAhead(Mutex<State>);

#[derive(Default)]
struct State {
    /// The groups of each partition that nobody has asked for yet.
    waiting: HashMap<(RddId, usize), VecDeque<Group>>,
    asked: Vec<Ahead>,
}

impl ReadAhead {
    /// A task has come to a group. This asks for that one and those after it, as far as there is room.
    pub(super) fn reach(&self, wanted: Wanted, partition: usize, index: usize) {
        // The end moves in strides, so that many files are opened in the time of one.
        let end = (partition + 1 + PARTITIONS_AHEAD).next_multiple_of(PARTITIONS_AHEAD).min(wanted.input.partitions());
        wanted.input.open_ahead(&mut (partition..end).filter(|at| !wanted.is_spared(*at)));
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let State { waiting, asked } = &mut *state;
        'partitions: for next in (partition..wanted.input.partitions()).take(1 + PARTITIONS_AHEAD) {
            let groups = waiting.entry((wanted.rdd, next)).or_insert_with(|| wanted.groups(next));
            while let Some(group) = groups.front() {
                let object = wanted.input.file_of(next).object();
                let Some(ahead) = object.and_then(|object| object.fetch_ahead(&group.chunks)) else {
                    break 'partitions;
                };
                asked.push(ahead);
                groups.pop_front();
            }
        }
        // If there was no room for this group, the task fetches it itself.
        waiting.entry((wanted.rdd, partition)).or_default().pop_front_if(|group| group.index <= index);
    }
}
