//! Cutting a plan where rows leave one stage for another.

use super::{Operator, Plan, Role};
use crate::scheduler::StageId;

/// The operators between shuffles. As a rule they are one stage; a sort's sample and a `show` run them again.
pub struct Fragment {
    /// Each after its inputs. The last hands on the rows.
    pub operators: Vec<usize>,
    pub stages: Vec<StageId>,
}

impl Fragment {
    pub fn top(&self) -> usize {
        self.operators[self.operators.len() - 1]
    }
}

impl Plan {
    /// An operator's stages are those in which it was measured. One with no measures gets those of its fragment.
    pub fn new(operators: Vec<Operator>) -> Plan {
        let mut plan = Plan { operators, fragments: Vec::new() };
        let order = plan.inputs_first();
        for at in order.iter().copied() {
            if plan.is_cut_above(at) {
                plan.operators[at].fragment = plan.fragments.len();
                plan.fragments.push(Fragment { operators: Vec::new(), stages: Vec::new() });
            } else {
                plan.operators[at].fragment = usize::MAX;
            }
        }
        for at in order.iter().rev().copied() {
            if plan.operators[at].fragment == usize::MAX {
                plan.operators[at].fragment = plan.operators[plan.operators[at].parents[0]].fragment;
            }
        }
        for at in order {
            plan.fragments[plan.operators[at].fragment].operators.push(at);
        }
        for at in 0..plan.fragments.len() {
            plan.fragments[at].stages = plan.stages_of(&plan.fragments[at]);
        }
        for operator in &mut plan.operators {
            if operator.stages.is_empty() || matches!(operator.role, Role::Plumbing) {
                operator.stages = plan.fragments[operator.fragment].stages.clone();
            }
        }
        plan
    }

    fn inputs_first(&self) -> Vec<usize> {
        let (mut order, mut is_seen) = (Vec::new(), vec![false; self.operators.len()]);
        let roots = (0..self.operators.len()).filter(|at| self.operators[*at].parents.is_empty());
        // Each with how many of its children have been visited.
        let mut path: Vec<(usize, usize)> = roots.map(|root| (root, 0)).collect();
        while let Some((at, visited)) = path.pop() {
            let Some(child) = self.operators[at].children.get(visited) else {
                order.push(at);
                continue;
            };
            path.push((at, visited + 1));
            if !std::mem::replace(&mut is_seen[*child], true) {
                path.push((*child, 0));
            }
        }
        order
    }

    fn is_cut_above(&self, at: usize) -> bool {
        let operator = &self.operators[at];
        let [parent] = operator.parents[..] else { return true };
        let parent = &self.operators[parent];
        if matches!(parent.role, Role::CacheScan) {
            // A cache is filled by the stage that first reads it, by a job of its own, or by an earlier query.
            let measured = self.downwards(at).find(|below| !below.stages.is_empty());
            return !measured.is_some_and(|below| below.stages.iter().any(|stage| parent.stages.contains(stage)));
        }
        matches!(operator.role, Role::Shuffle(_) | Role::Broadcast | Role::Subquery)
    }

    fn stages_of(&self, fragment: &Fragment) -> Vec<StageId> {
        let operators = fragment.operators.iter().map(|at| &self.operators[*at]);
        // Some vendors' wrappers stand above a shuffle, and are measured below it.
        let own = operators.clone().filter(|operator| !matches!(operator.role, Role::Plumbing));
        let inputs = operators.flat_map(|operator| &operator.children).map(|at| &self.operators[*at]);
        let reading = inputs.filter(|input| input.parents.len() == 1 && matches!(input.role, Role::Shuffle(_)));
        let mut stages: Vec<StageId> =
            own.flat_map(|it| &it.stages).chain(reading.flat_map(|input| &input.read_in)).copied().collect();
        stages.sort_unstable();
        stages.dedup();
        stages
    }
}
