//! One step of a trace through an operator that brings the rows of a key together.

use foldhash::HashSet;

use super::Tracer;
use super::groups::{Groups, Member, Members, Search};
use super::partners::Unmatched;
use super::paths::Reached;
use crate::data::RowSet;
use crate::diagnostic::Result;
use crate::library::Join;
use crate::lineage::{Compute, RddId};

/// Where the key lies in a pair, and in the rows that a window is given.
const IN_A_PAIR: &[usize] = &[0];
const BEFORE_A_WINDOW: &[usize] = &[0, 0];

/// What a set takes for each row that is known by its group and its number there.
const BYTES_FOR_A_MEMBER: usize = 40;

/// Which row of its group on each side a row of the child comes from.
enum Pairing {
    /// The same number, on the first side. The other side of a subtraction gives no rows.
    InOrder,
    /// A join gives each left row with each right one. These are the groups' sizes on the two sides.
    Joined([Vec<u64>; 2]),
}

impl Pairing {
    fn of(parents: &[Members], groups: &Groups, is_join: bool) -> Pairing {
        if is_join { Pairing::Joined([0, 1].map(|side| parents[side].sizes(groups))) } else { Pairing::InOrder }
    }

    fn partner(&self, child: &Member, side: usize) -> Option<u64> {
        let Pairing::Joined(sizes) = self else { return (side == 0).then_some(child.nth) };
        let [left, right] = sizes.each_ref().map(|sizes| sizes[child.group as usize]);
        match side {
            0 => (left > 0).then(|| child.nth / right.max(1)),
            _ => (right > 0).then(|| child.nth % right),
        }
    }
}

impl Tracer<'_, '_> {
    fn key_path(&self, child: RddId) -> &'static [usize] {
        if matches!(self.lineage()[child].compute, Compute::Distinct(_)) { &[] } else { IN_A_PAIR }
    }

    fn is_join(&self, child: RddId) -> bool {
        matches!(self.lineage()[child].compute, Compute::Join(..))
    }

    fn groups_of_child(&mut self, child: RddId, rows: &RowSet) -> Result<Groups> {
        let mut groups = Groups::default();
        self.add_groups(&mut groups, &self.keyed(child, self.key_path(child)), rows)?;
        Ok(groups)
    }

    fn groups_of_parents(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Groups> {
        let mut groups = Groups::default();
        for (side, rows) in self.keyed_parents(child, self.key_path(child)).iter().zip(sides) {
            self.add_groups(&mut groups, side, rows)?;
        }
        Ok(groups)
    }

    /// The numbered members on each side that gives rows.
    fn members_of_parents(&mut self, child: RddId, groups: &Groups) -> Result<Vec<Members>> {
        let sides = self.keyed_parents(child, IN_A_PAIR).into_iter().take(if self.is_join(child) { 2 } else { 1 });
        sides.map(|side| self.members(&side, groups, Search::Numbered)).collect()
    }

    pub(super) fn back_whole_key(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        let groups = self.groups_of_child(child, rows)?;
        let sides = self.keyed_parents(child, self.key_path(child));
        let behind: Vec<RowSet> =
            sides.iter().map(|side| Ok(self.members(side, &groups, Search::Rows)?.rows)).collect::<Result<_>>()?;
        if behind.iter().all(RowSet::is_empty) { Err(self.unrepeatable(child)) } else { Ok(behind) }
    }

    pub(super) fn forward_whole_key(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        let groups = self.groups_of_parents(child, sides)?;
        let rows = self.members(&self.keyed(child, self.key_path(child)), &groups, Search::Rows)?.rows;
        if rows.len() == groups.len() as u64 { Ok(Reached::all(rows)) } else { Err(self.unrepeatable(child)) }
    }

    /// A window leaves rows in their places, so this goes both ways.
    pub(super) fn across_window(&mut self, child: RddId, rows: &RowSet) -> Result<RowSet> {
        let (side, mut groups) = (self.keyed(self.parents(child)[0], BEFORE_A_WINDOW), Groups::default());
        self.add_groups(&mut groups, &side, rows)?;
        Ok(self.members(&side, &groups, Search::Rows)?.rows)
    }

    pub(super) fn back_by_number(&mut self, child: RddId, rows: &RowSet) -> Result<Vec<RowSet>> {
        self.allowance().spend((rows.len() as usize).saturating_mul(BYTES_FOR_A_MEMBER))?;
        let groups = self.groups_of_child(child, rows)?;
        let own = self.members(&self.keyed(child, IN_A_PAIR), &groups, Search::NumberedUpTo(rows))?;
        let parents = self.members_of_parents(child, &groups)?;
        let pairing = Pairing::of(&parents, &groups, self.is_join(child));
        let mut behind = Vec::new();
        for (side, members) in parents.iter().enumerate() {
            self.host.driver.check_interrupted()?;
            let traced = own.numbered(&groups).filter(|member| rows.contains(member.row));
            let wanted: HashSet<(u32, u64)> =
                traced.filter_map(|member| Some((member.group, pairing.partner(&member, side)?))).collect();
            let found = members.numbered(&groups).filter(|member| wanted.contains(&(member.group, member.nth)));
            behind.push(found.map(|member| member.row).collect::<RowSet>());
            if behind[side].len() != wanted.len() as u64 {
                return Err(self.unrepeatable(child));
            }
        }
        Ok(behind)
    }

    pub(super) fn forward_by_number(&mut self, child: RddId, sides: &[&RowSet]) -> Result<Reached> {
        let followed: u64 = sides.iter().map(|side| side.len()).sum();
        self.allowance().spend((followed as usize).saturating_mul(BYTES_FOR_A_MEMBER))?;
        let groups = self.groups_of_parents(child, sides)?;
        let own = self.members(&self.keyed(child, IN_A_PAIR), &groups, Search::Numbered)?;
        let parents = self.members_of_parents(child, &groups)?;
        let (pairing, own_sizes) = (Pairing::of(&parents, &groups, self.is_join(child)), own.sizes(&groups));
        let mut reached = Reached { lost: followed, ..Reached::default() };
        // A full joinOn marks its keys, to keep those with a None apart.
        let is_marked = self.verb_of(child).is_some()
            && matches!(self.lineage()[child].compute, Compute::Join(Join::Full, _))
            && self.lineage()[self.parents(child)[0]].site.operator == "map";
        let (key_of, key) = (groups.keys(), self.lineage()[child].part(0));
        let mut unmatched = Unmatched::of(if is_marked { key.fields()[0].clone() } else { key });
        for (side, members) in parents.iter().enumerate() {
            self.host.driver.check_interrupted()?;
            let starts = || members.numbered(&groups).filter(|member| sides[side].contains(member.row));
            if let Pairing::Joined(sizes) = &pairing {
                for alone in starts().filter(|member| sizes[1 - side][member.group as usize] == 0) {
                    unmatched
                        .add(1, || if is_marked { key_of(alone.group).field(0).clone() } else { key_of(alone.group) });
                }
            }
            let starts: HashSet<(u32, u64)> = starts().map(|member| (member.group, member.nth)).collect();
            reached.lost -= starts.iter().filter(|(group, _)| own_sizes[*group as usize] > 0).count() as u64;
            let is_reached = |member: &Member| {
                pairing.partner(member, side).is_some_and(|nth| starts.contains(&(member.group, nth)))
            };
            reached.rows.add(own.numbered(&groups).filter(is_reached).map(|member| member.row).collect());
        }
        Ok(Reached { unmatched: Some(unmatched), ..reached })
    }
}
