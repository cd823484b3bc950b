//! The keys that a trace is after, and finding their rows in an RDD.

use foldhash::HashMap;

use super::Tracer;
use crate::data::{Column, KeyTable, Lookup, NO_KEY, Need, Positions, RowId, RowSet, Type, Value};
use crate::diagnostic::Result;
use crate::lineage::{Dependency, RddId, ShuffleId};

/// What the tables of a trace take for each key, besides the key.
const BYTES_FOR_A_KEY: usize = 120;

/// An RDD, as an operator reads its keys.
#[derive(Clone)]
pub struct Keyed {
    pub rdd: RddId,
    /// The fields that lead from a row to its key.
    path: &'static [usize],
    key: Type,
    /// The keys must be widened to be of that type.
    is_widened: bool,
    /// It moves the rows. Without one, they stay in their partitions.
    shuffle: Option<ShuffleId>,
}

impl Keyed {
    fn need(&self) -> Need {
        self.path.iter().rev().fold(Need::All, |need, index| Need::field(*index, need))
    }

    fn keys_of(&self, rows: Column) -> Column {
        let keys = self.path.iter().fold(rows, |part, index| part.field(*index));
        if self.is_widened { keys.convert(&self.key).expect("widening cannot fail") } else { keys }
    }
}

/// The rows of one key that meet in one partition. A key has several groups only if a
/// `preservesPartitioning` was untrue.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Group {
    key: u32,
    partition: usize,
}

/// Groups, numbered from 0.
#[derive(Default)]
pub struct Groups {
    keys: KeyTable,
    numbers: HashMap<Group, u32>,
}

impl Groups {
    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// Gives the key of a group.
    pub fn keys(&self) -> impl Fn(u32) -> Value {
        let mut keys = vec![0; self.len()];
        self.numbers.iter().for_each(|(group, number)| keys[*number as usize] = group.key);
        move |group| self.keys.keys().map_or(Value::None, |all| all.value(keys[group as usize] as usize))
    }

    fn partitions(&self) -> Vec<usize> {
        let mut partitions: Vec<usize> = self.numbers.keys().map(|group| group.partition).collect();
        partitions.sort_unstable();
        partitions.dedup();
        partitions
    }
}

/// The rows of some groups in one RDD.
#[derive(Default)]
pub struct Members {
    pub rows: RowSet,
    /// The group of each of those in turn, if they were numbered.
    groups: Vec<u32>,
}

pub struct Member {
    pub row: RowId,
    pub group: u32,
    /// How many rows of its group come before it.
    pub nth: u64,
}

impl Members {
    /// In the order in which the operator meets them.
    pub fn numbered(&self, groups: &Groups) -> impl Iterator<Item = Member> {
        let mut seen = vec![0; groups.len()];
        self.rows.iter().zip(&self.groups).map(move |(row, group)| {
            seen[*group as usize] += 1;
            Member { row, group: *group, nth: seen[*group as usize] - 1 }
        })
    }

    /// How many rows each group has.
    pub fn sizes(&self, groups: &Groups) -> Vec<u64> {
        let mut sizes = vec![0; groups.len()];
        self.groups.iter().for_each(|group| sizes[*group as usize] += 1);
        sizes
    }
}

/// How much a search for members finds out.
#[derive(Clone, Copy)]
pub enum Search<'a> {
    /// Only which rows they are.
    Rows,
    Numbered,
    /// The same, but only as far in each partition as the last of these rows.
    NumberedUpTo(&'a RowSet),
}

impl Tracer<'_, '_> {
    /// `rdd` with its own keys, where they are.
    pub(super) fn keyed(&self, rdd: RddId, path: &'static [usize]) -> Keyed {
        Keyed { rdd, path, key: part(&self.lineage()[rdd].row, path), is_widened: false, shuffle: None }
    }

    pub(super) fn keyed_parents(&self, child: RddId, path: &'static [usize]) -> Vec<Keyed> {
        let keyed = |dependency: &Dependency| {
            let (own, key) = (self.keyed(dependency.parent(), path), part(dependency.row(), path));
            Keyed { is_widened: own.key != key, key, shuffle: dependency.shuffle().map(|shuffle| shuffle.id), ..own }
        };
        self.lineage().read_by(child).iter().map(keyed).collect()
    }

    /// Where the shuffle of `side` sends each of `keys`, if it has one.
    fn destinations(&self, side: &Keyed, keys: &Column) -> Result<Option<Vec<u32>>> {
        side.shuffle.map(|id| self.lineage().shuffle(id).partitioner.place(keys, &side.key, &*self.host)).transpose()
    }

    pub(super) fn add_groups(&mut self, groups: &mut Groups, side: &Keyed, rows: &RowSet) -> Result<()> {
        let partitions = self.gather(side.rdd, rows, side.need(), |batch| side.keys_of(batch))?;
        let allowance = self.allowance();
        for (own, batches) in rows.partitions().into_iter().zip(partitions) {
            for keys in batches {
                self.host.driver.check_interrupted()?;
                let (before, destinations) = (groups.len(), self.destinations(side, &keys)?);
                for (row, key) in groups.keys.insert(&keys).0.into_iter().enumerate() {
                    let partition = destinations.as_ref().map_or(own, |destinations| destinations[row] as usize);
                    let next = groups.len() as u32;
                    groups.numbers.entry(Group { key, partition }).or_insert(next);
                }
                allowance.spend((groups.len() - before) * BYTES_FOR_A_KEY)?;
            }
        }
        Ok(())
    }

    pub(super) fn members(&mut self, side: &Keyed, groups: &Groups, search: Search) -> Result<Members> {
        let Some(keys) = groups.keys.keys() else { return Ok(Members::default()) };
        let (lookup, destinations, allowance) = (Lookup::new(keys), self.destinations(side, keys)?, self.allowance());
        let partitions = if side.shuffle.is_some() {
            (0..self.lineage()[side.rdd].partitions).collect()
        } else {
            groups.partitions()
        };
        let numbers = &groups.numbers;
        let found = self.scan(side.rdd, partitions.clone(), side.need(), |batches, context| {
            let last = match search {
                Search::NumberedUpTo(rows) => rows.positions(context.partition).and_then(Positions::max),
                Search::Rows | Search::Numbered => None,
            };
            let (mut positions, mut found, mut start) = (Positions::new(), Vec::new(), 0);
            while last.is_none_or(|last| start <= last)
                && let Some(batch) = batches.next().transpose()?
            {
                let (places, before) = (lookup.places(&side.keys_of(batch)), found.len());
                for (row, key) in places.iter().enumerate().filter(|(_, key)| **key != NO_KEY) {
                    let partition = destinations.as_ref().map_or(context.partition, |all| all[*key as usize] as usize);
                    let Some(group) = numbers.get(&Group { key: *key, partition }) else { continue };
                    positions.insert(start + row as u64);
                    if !matches!(search, Search::Rows) {
                        found.push(*group);
                    }
                }
                allowance.spend(2 * size_of_val(&found[before..]))?;
                start += places.len() as u64;
            }
            Ok((positions, found))
        })?;
        let mut members = Members::default();
        for (partition, (positions, groups)) in partitions.into_iter().zip(found) {
            members.rows.insert_all(partition, positions);
            members.groups.extend(groups);
        }
        Ok(members)
    }
}

fn part(row: &Type, path: &[usize]) -> Type {
    path.iter().fold(row.clone(), |ty, index| ty.fields().get(*index).cloned().unwrap_or(Type::Nothing))
}
