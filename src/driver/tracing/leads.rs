//! The few rows of a trace that matter most: the one that decided a least or greatest value, and the largest
//! of those that were added up. They are picked at each aggregation, and then traced back one by one.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use super::Tracer;
use super::as_of::OWN_AND_PARTNER;
use super::measures::{
    Measure, Role, counters_of, items_behind, measures_of_lists, measures_of_step, need_of, origin_of, reads,
};
use super::paths::{SAMPLE_ROWS, Step};
use super::relation::{Relation, relation};
use crate::data::text::to_source;
use crate::data::{Need, RowId, RowSet, Type, Value, quoted_field};
use crate::diagnostic::Result;
use crate::lineage::{Compute, RddId};

/// Several results, each with several measures, may have so many deciding rows between them.
const MOST_LEADS: usize = 6;

/// Each lead costs a job at each step, so a longer trace has only one.
const MOST_STEPS_FOR_SEVERAL: usize = 50;

/// Where a window's rows carry what is merged over all the rows of their key, and where they are told the answers.
const CARRIED_FOR_ALL: [usize; 2] = [1, 3];
const TOLD_OF_ALL: [usize; 1] = [5];

#[derive(Clone)]
pub struct Lead {
    pub row: RowId,
    /// Why it matters. A runner-up to a least or greatest value has no reason.
    pub reason: Option<String>,
    /// 0 for the row that matters most to its measure.
    rank: usize,
}

/// What the RDDs after one make of its rows' fields.
#[derive(Clone, Default)]
struct Interest {
    /// Filters pick rows by these, so they are what the user doubts.
    tested: Need,
    shown: Need,
    reader: Option<RddId>,
}

/// A measure, with its value's place in a row of the parent.
struct Named {
    measure: Measure,
    /// That of the result's field.
    name: Option<String>,
}

impl Named {
    fn reason(&self, rank: usize, mut value: &Value, row: &Type) -> Option<String> {
        let part = |ty: &Type, at: usize| ty.required().fields().get(at).cloned().unwrap_or(Type::Nothing);
        let mut ty = self.measure.value.iter().fold(row.clone(), |ty, at| part(&ty, *at));
        // `minBy` and `maxBy` break ties by a row's place.
        if matches!(ty.required().fields(), [_, Type::Long]) {
            (value, ty) = (value.field(0), part(&ty, 0));
        }
        let value = to_source(value, ty.present(), 60);
        let name = self.name.as_ref().map(|name| format!("`{}`", quoted_field(name).trim_matches('`')));
        match (self.measure.role, name) {
            (Role::Added, name) => Some(format!("contributes {value} to {}", name.as_deref().unwrap_or("the sum"))),
            _ if rank > 0 => None,
            (_, Some(name)) => Some(format!("decides {name}, with {value}")),
            (Role::Least, None) => Some(format!("has the least value, {value}")),
            (Role::Greatest, None) => Some(format!("has the greatest value, {value}")),
        }
    }
}

/// Which of two values matters more.
fn precedence(role: Role, a: &Value, b: &Value) -> Ordering {
    match role {
        Role::Least => a.cmp(b),
        Role::Greatest => b.cmp(a),
        Role::Added => b.double().abs().total_cmp(&a.double().abs()),
    }
}

/// None, and what an aggregation puts in its place.
fn is_blank(role: Role, value: &Value) -> bool {
    match (role, value) {
        (_, Value::None | Value::SomeNone(_)) => true,
        (Role::Least, Value::Int(i64::MAX)) | (Role::Greatest, Value::Int(i64::MIN)) => true,
        (Role::Least, Value::Double(x)) => *x == f64::INFINITY,
        (Role::Greatest, Value::Double(x)) => *x == f64::NEG_INFINITY,
        (Role::Added, number) => number.double() == 0.0,
        _ => false,
    }
}

/// Keeps the few that matter most. Of equal ones, the earlier stays.
fn admit(best: &mut Vec<(RowId, Value)>, role: Role, row: RowId, value: Value) {
    let place = best.partition_point(|(_, kept)| precedence(role, kept, &value).is_le());
    if place < SAMPLE_ROWS && !is_blank(role, &value) {
        best.insert(place, (row, value));
        best.truncate(SAMPLE_ROWS);
    }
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

    /// That in the rows on one side of `child`, given that in its own.
    fn interest_in(&self, child: RddId, side: usize, own: &Interest, measures: &[Named]) -> Interest {
        let each = |through: &dyn Fn(&Need) -> Need| (through(&own.tested), through(&own.shown));
        let (tested, shown) = match (&self.lineage()[child].compute, relation(self.lineage(), child)) {
            (Compute::Map(f), _) => each(&|need| origin_of(f, need)),
            (Compute::Filter(_), _) if self.verb_of(child).is_some() => each(&Need::clone),
            (Compute::Filter(test), _) => (own.tested.clone().and(origin_of(test, &Need::All)), own.shown.clone()),
            (Compute::Join(..), _) => each(&|need| Need::field(1, need.of_field(1).of_field(side).clone())),
            (Compute::Pass | Compute::Sample(..) | Compute::Pick(_), _) | (_, Relation::Moved | Relation::EndToEnd) => {
                each(&Need::clone)
            }
            _ => (measures.iter().fold(Need::Nothing, |all, it| all.and(need_of(&it.measure.value))), Need::All),
        };
        Interest { tested, shown, reader: None }
    }

    /// What `rdd` aggregates, as far as it is of interest.
    fn measures(&self, rdd: RddId, interests: &BTreeMap<RddId, Interest>) -> Vec<Named> {
        let lineage = self.lineage();
        let reader = interests.get(&rdd).and_then(|interest| interest.reader);
        let finish = reader.and_then(|it| if let Compute::Map(f) = &lineage[it].compute { Some(f) } else { None });
        let placed =
            |measures: Vec<Measure>, value: &[usize], outcome: &dyn Fn(&[usize]) -> Vec<usize>| -> Vec<Measure> {
                let place =
                    |it: Measure| Measure { value: [value, &it.value].concat(), outcome: outcome(&it.outcome), ..it };
                measures.into_iter().map(place).collect()
            };
        let (judge, mut measures) = match (&lineage[rdd].compute, finish) {
            (Compute::Combine(own), _) => {
                let map_side = lineage[rdd].dependencies[0].shuffle().and_then(|shuffle| shuffle.combine.as_ref());
                (
                    Some(rdd),
                    placed(measures_of_step(&map_side.unwrap_or(own).step), &[1], &|path| [&[1], path].concat()),
                )
            }
            (Compute::Window(window), _) => {
                let all = window.all.as_ref().map_or(Vec::new(), |all| measures_of_step(&all.step));
                (Some(rdd), placed(all, &CARRIED_FOR_ALL, &|_| TOLD_OF_ALL.to_vec()))
            }
            (Compute::Group, Some(f)) if lineage[rdd].dependencies.len() == 1 => {
                (reader, placed(measures_of_lists(f), &[1], &<[usize]>::to_vec))
            }
            _ => return Vec::new(),
        };
        let counters = self.counters_before(rdd);
        measures.retain(|measure| !counters.iter().any(|counter| measure.value.starts_with(counter)));
        let Interest { tested, shown, .. } = judge.and_then(|it| interests.get(&it)).cloned().unwrap_or_default();
        let wanted = if measures.iter().any(|it| reads(&tested, &it.outcome)) { tested } else { shown };
        measures.retain(|measure| reads(&wanted, &measure.outcome));
        let doubted = reader.and_then(|it| interests.get(&it)).map_or(Need::Nothing, |it| it.tested.clone());
        let name = |measure: &Measure| {
            let Type::Record(names, _) = finish?.result() else { return None };
            let comes_from_it = |at: &usize| match judge == Some(rdd) {
                true => finish.is_some_and(|f| reads(&origin_of(f, &need_of(&[*at])), &measure.outcome)),
                false => measure.outcome.first() == Some(at),
            };
            let fields: Vec<usize> = (0..names.len()).filter(comes_from_it).collect();
            let is_clear = fields.len() == 1 || measure.outcome != TOLD_OF_ALL;
            let field = fields.iter().find(|at| doubted.reads(**at)).or(fields.first()).filter(|_| is_clear)?;
            Some(names[*field].clone())
        };
        measures.into_iter().take(MOST_LEADS).map(|measure| Named { name: name(&measure), measure }).collect()
    }

    /// The parts that only count or flag rows, in the pairs that `rdd` aggregates.
    fn counters_before(&self, mut rdd: RddId) -> Vec<Vec<usize>> {
        loop {
            rdd = self.parents(rdd)[0];
            match (&self.lineage()[rdd].compute, relation(self.lineage(), rdd)) {
                (Compute::Map(f), _) => return counters_of(f),
                (Compute::Filter(_), _) | (_, Relation::EndToEnd | Relation::Moved)
                    if !self.parents(rdd).is_empty() => {}
                _ => return Vec::new(),
            }
        }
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

    fn leads_among(&mut self, rdd: RddId, members: &RowSet, measures: &[Named]) -> Result<Vec<Lead>> {
        let need = measures.iter().fold(Need::Nothing, |all, it| all.and(need_of(&it.measure.value)));
        let partitions = self.scan(rdd, members.partitions(), need, |batches, context| {
            let (mut cursor, mut start, mut best) =
                (members.cursor(context.partition), 0, vec![Vec::new(); measures.len()]);
            while !cursor.is_done()
                && let Some(batch) = batches.next().transpose()?
            {
                let picked = cursor.pick(batch.len());
                for (Named { measure, .. }, best) in measures.iter().zip(&mut best) {
                    let values = measure.value.iter().fold(batch.clone(), |part, index| part.field(*index));
                    for row in &picked {
                        let id = RowId { partition: context.partition, position: start + u64::from(*row) };
                        admit(best, measure.role, id, values.value(*row as usize));
                    }
                }
                start += batch.len() as u64;
            }
            Ok(best)
        })?;
        let (row_type, mut leads) = (&self.lineage()[rdd].row, Vec::new());
        for (at, named) in measures.iter().enumerate() {
            let mut best = Vec::new();
            for (row, value) in partitions.iter().flat_map(|partition| partition[at].clone()) {
                admit(&mut best, named.measure.role, row, value);
            }
            let ranked = best.iter().enumerate();
            leads.extend(ranked.map(|(rank, (row, value))| Lead {
                row: *row,
                reason: named.reason(rank, value, row_type),
                rank,
            }));
        }
        Ok(leads)
    }
}
