//! Some rows of an RDD, known by where they stand.

use std::collections::BTreeMap;

use roaring::RoaringTreemap;

/// Jobs repeat exactly, so a place names the same row in each of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RowId {
    pub partition: usize,
    pub position: u64,
}

pub type Positions = RoaringTreemap;

/// The positions in each partition that has any.
#[derive(Clone, Default, PartialEq)]
pub struct RowSet(BTreeMap<usize, Positions>);

impl RowSet {
    pub fn len(&self) -> u64 {
        self.0.values().map(Positions::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn partitions(&self) -> Vec<usize> {
        self.0.keys().copied().collect()
    }

    pub fn positions(&self, partition: usize) -> Option<&Positions> {
        self.0.get(&partition)
    }

    pub fn by_partition(&self) -> impl Iterator<Item = (usize, &Positions)> {
        self.0.iter().map(|(partition, positions)| (*partition, positions))
    }

    pub fn contains(&self, row: RowId) -> bool {
        self.positions(row.partition).is_some_and(|positions| positions.contains(row.position))
    }

    pub fn iter(&self) -> impl Iterator<Item = RowId> {
        self.by_partition()
            .flat_map(|(partition, positions)| positions.iter().map(move |position| RowId { partition, position }))
    }

    pub fn insert(&mut self, row: RowId) {
        self.0.entry(row.partition).or_default().insert(row.position);
    }

    pub fn insert_range(&mut self, partition: usize, positions: std::ops::Range<u64>) {
        if !positions.is_empty() {
            self.0.entry(partition).or_default().insert_range(positions);
        }
    }

    pub fn insert_all(&mut self, partition: usize, positions: Positions) {
        if !positions.is_empty() {
            *self.0.entry(partition).or_default() |= positions;
        }
    }

    pub fn add(&mut self, other: RowSet) {
        for (partition, positions) in other.0 {
            self.insert_all(partition, positions);
        }
    }

    /// For going through a partition's rows from its start.
    pub fn cursor(&self, partition: usize) -> Cursor<'_> {
        let rest: Box<dyn Iterator<Item = u64>> = Box::new(self.positions(partition).into_iter().flatten());
        Cursor { rest: rest.peekable(), passed: 0 }
    }
}

impl FromIterator<RowId> for RowSet {
    fn from_iter<I: IntoIterator<Item = RowId>>(rows: I) -> RowSet {
        let mut set = RowSet::default();
        rows.into_iter().for_each(|row| set.insert(row));
        set
    }
}

pub struct Cursor<'a> {
    rest: std::iter::Peekable<Box<dyn Iterator<Item = u64> + 'a>>,
    passed: u64,
}

impl Cursor<'_> {
    /// Which of the next `count` rows are in the set.
    pub fn pick(&mut self, count: usize) -> Vec<u32> {
        let start = self.passed;
        self.passed += count as u64;
        let end = self.passed;
        std::iter::from_fn(|| self.rest.next_if(|position| *position < end)).map(|at| (at - start) as u32).collect()
    }

    /// Whether any of the next `count` rows is in the set.
    pub fn has_any(&mut self, count: u64) -> bool {
        self.passed += count;
        let mut found = false;
        while self.rest.next_if(|position| *position < self.passed).is_some() {
            found = true;
        }
        found
    }

    pub fn is_done(&mut self) -> bool {
        self.rest.peek().is_none()
    }
}
