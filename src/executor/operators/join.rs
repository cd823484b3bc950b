//! Joins and `subtractByKey`: the right side goes into a table, and the left streams past it.
//!
//! Rows come out in the left side's order, and then the right rows that an outer join keeps.

use std::rc::Rc;
use std::sync::Arc;

use super::gauge::{Gauge, Keeps, Verdict};
use super::scatter::{Scatter, pruned, without_order};
use super::{Boxed, Operator, just, nothing, too_large};
use crate::data::{BATCH_ROWS, Column, KeyTable, NO_KEY, Rows, Value, counting_sort, positions};
use crate::diagnostic::Result;
use crate::executor::TaskContext;
use crate::formats::Batches;
use crate::library::Join;
use crate::lineage::Rdd;

pub fn paired_nones(operator: &str) -> String {
    format!("{operator} paired keys that are or hold None with each other; in joinOn, as in SQL, None matches nothing")
}

const RIGHT: usize = 0;
const LEFT: usize = 1;

/// Right rows are numbered from here, so that they sort after all left ones.
const FIRST_RIGHT_ORDER: i64 = 1 << 62;

struct Joiner<'t> {
    /// Nothing for a subtraction.
    kind: Option<Join>,
    rdd: &'t Rdd,
    context: &'t TaskContext<'t>,
    table: KeyTable,
    /// The right side's values, the id of each one's key, and its place in the order.
    values: Option<Column>,
    ids: Vec<u32>,
    orders: Vec<i64>,
    index: Option<Rc<Index>>,
    is_matched: Vec<bool>,
    scatter: Option<Scatter<'t>>,
    next_orders: [i64; 2],
    gauge: Gauge<'t>,
}

/// The right side, once it is whole.
struct Index {
    /// With one more, a blank, for rows that have no match.
    values: Column,
    /// Each key's rows, unless every key has just one, whose number is then its id.
    groups: Option<(Vec<u32>, Vec<u32>)>,
}

pub fn new<'t>(kind: Option<Join>, rdd: &'t Rdd, right_rows: Option<usize>, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let keeps = if kind.is_some() { Keeps::EveryRow } else { Keeps::EachKey };
    Box::new(Joiner::new(kind, rdd, Gauge::new(keeps, right_rows, context), context))
}

impl<'t> Joiner<'t> {
    fn new(kind: Option<Join>, rdd: &'t Rdd, gauge: Gauge<'t>, context: &'t TaskContext<'t>) -> Joiner<'t> {
        Joiner {
            kind,
            rdd,
            context,
            table: KeyTable::default(),
            values: None,
            ids: Vec::new(),
            orders: Vec::new(),
            index: None,
            is_matched: Vec::new(),
            scatter: None,
            next_orders: [FIRST_RIGHT_ORDER, 0],
            gauge,
        }
    }

    /// Gives rows of `(key, value, order)`. At depth 0 the order may be left as Units.
    fn add(&mut self, side: usize, keys: Column, values: Column, order: Option<Column>) -> Result<Batches<'t>> {
        let first = self.next_orders[side];
        self.next_orders[side] += keys.len() as i64;
        let values = if side == RIGHT && self.kind.is_none() { Column::units(keys.len()) } else { values };
        if let Some(scatter) = &mut self.scatter {
            scatter.push(side, keys, values, order.unwrap_or_else(|| Column::ints(first..self.next_orders[side])))?;
        } else if side == LEFT {
            return Ok(self.probe(Column::Struct(
                keys.len(),
                vec![keys.clone(), values, order.unwrap_or(Column::units(keys.len()))],
            )));
        } else {
            self.build(&keys, &values, order)?;
        }
        Ok(nothing())
    }

    fn build(&mut self, keys: &Column, values: &Column, order: Option<Column>) -> Result<()> {
        let (ids, firsts) = self.table.insert(keys);
        // A subtraction needs each key only once.
        let (ids, values) = if self.kind.is_none() {
            (firsts.iter().map(|row| ids[*row as usize]).collect(), &Column::units(firsts.len()))
        } else {
            (ids, values)
        };
        self.orders.extend(order.iter().flat_map(|order| &order.as_ints()[..ids.len()]));
        self.ids.extend(ids);
        let held = self.values.get_or_insert_with(|| values.emptied());
        held.append(values);
        let bytes = held.bytes() + self.table.bytes() + 8 * (self.ids.len() + self.orders.len());
        match self.gauge.verdict(keys.len(), bytes, self.table.len()) {
            Verdict::GoOn => Ok(()),
            Verdict::Split { parts } => {
                let mut scatter = Scatter::new(2, parts, self.gauge.depth, self.context);
                let rows = self.take_right_rows();
                rows.batches().try_for_each(|rows| scatter.push(RIGHT, rows.field(0), rows.field(1), rows.field(2)))?;
                self.scatter = Some(scatter);
                Ok(())
            }
            Verdict::TooLarge => Err(too_large(
                "the group of one key on the right side of this join",
                "put the side with the heavy key on the left",
                self.rdd.site.span,
                self.context,
            )),
        }
    }

    /// All of the right side, as `(key, value, order)`.
    fn take_right_rows(&mut self) -> Column {
        let (ids, orders) = (std::mem::take(&mut self.ids), std::mem::take(&mut self.orders));
        let (Some(keys), Some(values)) = (std::mem::take(&mut self.table).into_keys(), self.values.take()) else {
            return Column::units(0);
        };
        let orders = if self.gauge.depth == 0 {
            Column::ints((FIRST_RIGHT_ORDER..).take(ids.len()))
        } else {
            Column::ints(orders)
        };
        Column::Struct(ids.len(), vec![keys.take(&ids), values.slice(0..ids.len()), orders])
    }

    fn index(&mut self) -> Rc<Index> {
        if self.index.is_none() {
            let joined = self.rdd.part(1).fields()[1].clone();
            let right = if matches!(self.kind, Some(Join::Left | Join::Full)) { joined.element() } else { &joined };
            let values = self.values.get_or_insert_with(|| Column::new(right));
            values.extend(&[&Value::None]);
            let groups = (self.ids.len() > self.table.len()).then(|| counting_sort(&self.ids, self.table.len()));
            self.is_matched = vec![false; if self.keeps_right() { self.table.len() } else { 0 }];
            self.index = self.values.clone().map(|values| Rc::new(Index { values, groups }));
        }
        self.index.clone().expect("it was just made")
    }

    fn keeps_right(&self) -> bool {
        matches!(self.kind, Some(Join::Right | Join::Full))
    }

    fn warn_of_nones(&self, keys: &Column, ids: &[u32]) {
        fn pairs_none(keys: &Column, ids: &[u32]) -> bool {
            match keys.split_presence() {
                (Some(present), _) if present.iter().zip(ids).any(|(is, id)| !is && *id != NO_KEY) => true,
                (_, Column::Struct(_, fields)) => fields.iter().any(|field| pairs_none(field, ids)),
                _ => false,
            }
        }
        if pairs_none(keys, ids) {
            self.context.warn(paired_nones(self.rdd.site.operator));
        }
    }

    fn probe(&mut self, left: Column) -> Batches<'t> {
        let ids = self.table.find(&left.field(0));
        let Some(kind) = self.kind else {
            return just(left.filter(&ids.iter().map(|id| *id == NO_KEY).collect::<Vec<_>>()));
        };
        self.warn_of_nones(&left.field(0), &ids);
        let (index, keeps_left) = (self.index(), matches!(kind, Join::Left | Join::Full));
        if self.keeps_right() {
            ids.iter().filter(|id| **id != NO_KEY).for_each(|id| self.is_matched[*id as usize] = true);
        }
        let blank = index.values.len() as u32 - 1;
        let assemble = move |left: Column, values: &Column, matches: &[u32]| {
            let (mut ours, mut theirs) = (left.field(1), values.take(matches));
            if matches!(kind, Join::Right | Join::Full) {
                ours = Column::all_some(ours);
            }
            if keeps_left {
                theirs = Column::Option(Arc::new(matches.iter().map(|row| *row != blank).collect()), Box::new(theirs));
            }
            Column::Struct(left.len(), vec![left.field(0), Column::pair(ours, theirs), left.field(2)])
        };
        if index.groups.is_none() && (keeps_left || !ids.contains(&NO_KEY)) {
            return just(assemble(left, &index.values, &ids.iter().map(|id| blank.min(*id)).collect::<Vec<_>>()));
        }
        if index.groups.is_none() {
            let rows = positions(&ids.iter().map(|id| *id != NO_KEY).collect::<Vec<_>>(), true);
            return just(assemble(left.take(&rows), &index.values, &Rows::Picked(&rows).gather(&ids)));
        }
        // One left row may have very many matches, so a batch can end in the middle of them.
        let (mut row, mut done) = (0, 0);
        Box::new(std::iter::from_fn(move || {
            let (mut rows, mut matches) = (Vec::new(), Vec::new());
            while row < ids.len() && rows.len() < BATCH_ROWS {
                let all = match (&index.groups, ids[row]) {
                    (_, NO_KEY) => &[blank][..usize::from(keeps_left)],
                    (None, _) => &ids[row..=row],
                    (Some((starts, rows)), id) => &rows[starts[id as usize] as usize..starts[id as usize + 1] as usize],
                };
                let some = &all[done..all.len().min(done + BATCH_ROWS)];
                matches.extend(some);
                rows.resize(matches.len(), row as u32);
                (row, done) = if done + some.len() == all.len() { (row + 1, 0) } else { (row, done + some.len()) };
            }
            (!rows.is_empty()).then(|| Ok(assemble(left.take(&rows), &index.values, &matches)))
        }))
    }

    fn rest(mut self) -> Result<Batches<'t>> {
        let Joiner { kind, rdd, context, .. } = self;
        if let Some(scatter) = self.scatter {
            let need = context.plan.need(rdd.id);
            return scatter.finish(|part, run| {
                let mut joiner = Joiner::new(kind, rdd, self.gauge.of_part(part.sides[RIGHT].rows), context);
                part.feed(|side, keys, values, order| {
                    run.extend(pruned(joiner.add(side, keys, values, order)?, need))
                })?;
                run.extend(pruned(joiner.rest()?, need))
            });
        }
        if !self.keeps_right() {
            return Ok(nothing());
        }
        let is_left_over: Vec<bool> =
            self.ids.iter().map(|id| self.is_matched.get(*id as usize) != Some(&true)).collect();
        let none = Column::from_values(&rdd.part(1).fields()[0], [&Value::None]);
        Ok(Box::new(self.take_right_rows().filter(&is_left_over).batches().map(move |rows| {
            let theirs = if kind == Some(Join::Full) { Column::all_some(rows.field(1)) } else { rows.field(1) };
            Ok(Column::Struct(
                rows.len(),
                vec![rows.field(0), Column::pair(none.repeat(0, rows.len()), theirs), rows.field(2)],
            ))
        })))
    }
}

impl<'t> Operator<'t> for Joiner<'t> {
    fn push(&mut self, side: usize, pairs: Column) -> Result<Batches<'t>> {
        self.add(side, pairs.field(0), pairs.field(1), None).map(without_order)
    }

    fn finish(self: Box<Self>) -> Result<Batches<'t>> {
        self.rest().map(without_order)
    }
}
