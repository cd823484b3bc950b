//! Which fields of an RDD's rows the user is asking about, and so which of an aggregation's measures matter.

use std::collections::BTreeMap;

use super::Tracer;
use super::leads::MOST_LEADS;
use super::measures::{Measure, counters_of, measures_of_lists, measures_of_step, need_of, origin_of, reads};
use super::ranking::Named;
use super::relation::{Relation, relation};
use crate::data::{Need, Type};
use crate::lineage::{Compute, RddId};

/// Where a window's rows carry what is merged over all the rows of their key, and where they are told the answers.
const CARRIED_FOR_ALL: [usize; 2] = [1, 3];
const TOLD_OF_ALL: [usize; 1] = [5];

/// What the RDDs after one make of its rows' fields.
#[derive(Clone, Default)]
pub struct Interest {
    /// Filters pick rows by these, so they are what the user doubts.
    pub tested: Need,
    pub shown: Need,
    pub reader: Option<RddId>,
}

impl Tracer<'_, '_> {
    /// That in the rows on one side of `child`, given that in its own.
    pub(super) fn interest_in(&self, child: RddId, side: usize, own: &Interest, measures: &[Named]) -> Interest {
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
    pub(super) fn measures(&self, rdd: RddId, interests: &BTreeMap<RddId, Interest>) -> Vec<Named> {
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
}
