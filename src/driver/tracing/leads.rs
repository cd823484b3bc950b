//! The few rows of a trace that matter most: the one that decided a least or greatest value, and the largest
//! of those that were added up. They are picked at each aggregation, and then traced back one by one.

use std::collections::BTreeMap;

use super::Tracer;
use super::as_of::OWN_AND_PARTNER;
use super::interests::Interest;
use super::measures::{items_behind, reads};
use super::paths::{SAMPLE_ROWS, Step};
use super::ranking::Named;
use super::relation::{Relation, relation};
use crate::data::{Need, RowId, RowSet, Type, Value};
use crate::diagnostic::Result;
use crate::lineage::{Compute, RddId};

/// Several results, each with several measures, may have so many deciding rows between them.
pub const MOST_LEADS: usize = 6;

/// Each lead costs a job at each step, so a longer trace has only one.
const MOST_STEPS_FOR_SEVERAL: usize = 50;

#[derive(Clone)]
pub struct Lead {
    pub row: RowId,
    /// Why it matters. A runner-up to a least or greatest value has no reason.
    pub reason: Option<String>,
    /// 0 for the row that matters most to its measure.
    pub rank: usize,
}

impl Tracer<'_, '_> {
    /// Puts its leads first among the rows that each step of a backward trace shows.
    pub(super) fn find_leads(&mut self, steps: &mut [Step]) -> Result<()> {
        let is_long = steps.len() > MOST_STEPS_FOR_SEVERAL;
        let mut interests = BTreeMap::from([(steps[0].rdd, Interest { shown: Need::All, ..Interest::default() })]);
        let mut found: BTreeMap<RddId, Vec<Lead>> = BTreeMap::new();
        for step in steps {
            let mut leads = found.remove(&step.rdd).unwrap_or_default();
            leads.sort_by_key(|lead| lead.rank);
            let mut seen = RowSet::default();
            leads.retain(|lead| {
                let is_new = !seen.contains(lead.row);
                seen.insert(lead.row);
                is_new
            });
            let firsts = leads.iter().filter(|lead| lead.rank == 0).count();
            leads.truncate(if is_long { 1 } else { firsts.clamp(SAMPLE_ROWS, MOST_LEADS) });
            step.lead_with(leads);
            if step.rows == 0 || relation(self.lineage(), step.rdd) == Relation::Source {
                continue;
            }
            let measures = self.measures(step.rdd, &interests);
            let own = interests.get(&step.rdd).cloned().unwrap_or_default();
            let behind = match self.cells_of_pivot(step, &interests)? {
                Some(cells) => vec![cells],
                None => self.leads_behind(step, &measures, &own)?,
            };
            for (side, (parent, leads)) in self.parents(step.rdd).into_iter().zip(behind).enumerate() {
                let (more, known) =
                    (self.interest_in(step.rdd, side, &own, &measures), interests.entry(parent).or_default());
                known.tested.add(more.tested);
                known.shown.add(more.shown);
                known.reader = Some(step.rdd);
                found.entry(parent).or_default().extend(leads);
            }
        }
        Ok(())
    }

    /// For each side.
    fn leads_behind(&mut self, step: &Step, measures: &[Named], interest: &Interest) -> Result<Vec<Vec<Lead>>> {
        let mut sides = vec![Vec::new(); self.parents(step.rdd).len()];
        let is_window = relation(self.lineage(), step.rdd) == Relation::Window;
        if measures.is_empty() && !is_window {
            return self.leads_carried_back(step, &interest.tested);
        }
        let mut results: Vec<Lead> = step.leads.iter().filter(|lead| lead.rank == 0).cloned().collect();
        if results.is_empty() {
            let reason = is_window.then(|| "the row itself".to_string());
            results.extend(step.first.iter().map(|row| Lead { row: *row, reason: reason.clone(), rank: 0 }));
        }
        for result in results.iter().filter(|_| !measures.is_empty()) {
            let members = self.back(step.rdd, &RowSet::from_iter([result.row]))?.remove(0);
            sides[0].extend(self.leads_among(self.parents(step.rdd)[0], &members, measures)?);
        }
        if is_window {
            // A window leaves rows in their places.
            sides[0].extend(results);
        }
        Ok(sides)
    }

    /// Through an operator that aggregates nothing. A partner whose fields are not in doubt keeps no reason.
    fn leads_carried_back(&mut self, step: &Step, tested: &Need) -> Result<Vec<Vec<Lead>>> {
        let relation = relation(self.lineage(), step.rdd);
        let mut sides = vec![Vec::new(); self.parents(step.rdd).len()];
        for lead in &step.leads {
            for (side, rows) in self.back(step.rdd, &RowSet::from_iter([lead.row]))?.iter().enumerate() {
                for row in rows.iter().take(if relation == Relation::AsOf { 2 } else { 1 }) {
                    let is_bystander = match relation {
                        Relation::Partners => tested.reads(1) && !reads(tested, &[1, side]),
                        Relation::AsOf => {
                            *tested != Need::Nothing && !tested.reads(OWN_AND_PARTNER[usize::from(row != lead.row)])
                        }
                        _ => false,
                    };
                    sides[side].push(Lead { row, reason: lead.reason.clone().filter(|_| !is_bystander), ..*lead });
                }
            }
        }
        Ok(sides)
    }

    /// If `step` gathers the cells of a pivot's rows: those that are of interest, or else the first ones.
    fn cells_of_pivot(&mut self, step: &Step, interests: &BTreeMap<RddId, Interest>) -> Result<Option<Vec<Lead>>> {
        let reader = interests.get(&step.rdd).and_then(|interest| interest.reader);
        let (Some(reader), Compute::Combine(gather)) = (reader, &self.lineage()[step.rdd].compute) else {
            return Ok(None);
        };
        let (Compute::Map(spread), Some(Interest { tested, shown, .. })) =
            (&self.lineage()[reader].compute, interests.get(&reader))
        else {
            return Ok(None);
        };
        let [tested, shown] = [tested, shown].map(|parts| items_behind(spread, parts));
        let places = if tested.is_empty() { shown } else { tested };
        if self.verb_of(reader) != Some("pivot") || !matches!(gather.state_type(), Type::List(_)) || places.is_empty() {
            return Ok(None);
        }
        let results = step.first.iter().take(step.leads.iter().filter(|lead| lead.rank == 0).count().max(1));
        let cells = self.back(step.rdd, &results.copied().collect())?.remove(0);
        // Each is its key with a list of its place and its value.
        let values = self.values(self.parents(step.rdd)[0], &cells)?;
        let is_wanted = |cell: &Value| cell.field(1).items().iter().any(|item| places.contains(item.field(0)));
        let wanted = cells.iter().zip(values).filter(|(_, cell)| is_wanted(cell));
        Ok(Some(wanted.map(|(row, _)| Lead { row, reason: None, rank: 0 }).collect()))
    }
}
