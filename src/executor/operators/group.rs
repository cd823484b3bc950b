//! Brings each key's values together: folded into a state, or gathered into lists.
//!
//! Keys come out in the order in which they first came in.

use super::gauge::{Gauge, Keeps, Verdict};
use super::scatter::{Scatter, pruned, without_order};
use super::{Boxed, Operator, TaskHost, nothing, too_large};
use crate::data::{BATCH_ROWS, Column, KeyTable, counting_sort, lay_out};
use crate::diagnostic::Result;
use crate::eval::{Fold, States};
use crate::executor::TaskContext;
use crate::formats::Batches;
use crate::lineage::{Class, Rdd};

#[derive(Clone, Copy)]
pub enum Kind<'t> {
    Combine(&'t Fold),
    /// The whole row is the key.
    Distinct(&'t Fold),
    Lists,
}

/// A fold's two sides. States come only from work that was split after it had begun, so no zero is
/// ever applied twice.
const STATES: usize = 0;
const VALUES: usize = 1;

struct Grouper<'t> {
    kind: Kind<'t>,
    rdd: &'t Rdd,
    context: &'t TaskContext<'t>,
    host: TaskHost<'t>,
    table: KeyTable,
    held: Held,
    /// In a part of split work: each key's place in the order of the whole.
    orders: Vec<i64>,
    scatter: Option<Scatter<'t>>,
    next_order: i64,
    gauge: Gauge<'t>,
}

enum Held {
    States(States),
    /// For each side, its values as they came, and the id of each one's key.
    Lists(Vec<(Column, Vec<u32>)>),
}

pub fn new<'t>(kind: Kind<'t>, rdd: &'t Rdd, rows: Option<usize>, context: &'t TaskContext<'t>) -> Boxed<'t> {
    let keeps = if matches!(kind, Kind::Lists) { Keeps::EveryRow } else { Keeps::EachKey };
    Box::new(Grouper::new(kind, rdd, Gauge::new(keeps, rows, context), context))
}

impl Held {
    fn new(kind: Kind, rdd: &Rdd) -> Held {
        match kind {
            Kind::Combine(fold) | Kind::Distinct(fold) => Held::States(States::new(fold)),
            Kind::Lists => {
                let lists =
                    if rdd.class == Class::CoGrouped { rdd.part(1).fields().to_vec() } else { vec![rdd.part(1)] };
                Held::Lists(lists.iter().map(|list| (Column::new(list.element()), Vec::new())).collect())
            }
        }
    }
}

impl<'t> Grouper<'t> {
    fn new(kind: Kind<'t>, rdd: &'t Rdd, gauge: Gauge<'t>, context: &'t TaskContext<'t>) -> Grouper<'t> {
        let (host, held) = (TaskHost::new(context, rdd.id, context.partition), Held::new(kind, rdd));
        let (table, orders, scatter) = Default::default();
        Grouper { kind, rdd, context, host, table, held, orders, scatter, next_order: 0, gauge }
    }

    /// One step of a fold can make a state of any size, so a batch may go in a few rows at a time.
    fn add(&mut self, side: usize, keys: Column, values: Column, order: Option<Column>) -> Result<()> {
        let mut done = 0;
        while done < keys.len() {
            let at_once = match (&self.held, &self.scatter) {
                (Held::States(_), None) => self.gauge.safe_rows(),
                _ => usize::MAX,
            };
            if done == 0 && at_once >= keys.len() {
                return self.add_at_once(side, keys, values, order);
            }
            let rows = done..done + at_once.min(keys.len() - done);
            done = rows.end;
            let cut = |column: &Column| column.slice(rows.clone());
            self.add_at_once(side, cut(&keys), cut(&values), order.as_ref().map(cut))?;
        }
        Ok(())
    }

    fn add_at_once(&mut self, side: usize, keys: Column, values: Column, order: Option<Column>) -> Result<()> {
        if let Some(scatter) = &mut self.scatter {
            let first = self.next_order;
            self.next_order += keys.len() as i64;
            return scatter.push(side, keys, values, order.unwrap_or_else(|| Column::ints(first..self.next_order)));
        }
        let (ids, firsts) = self.table.insert(&keys);
        self.orders.extend(order.iter().flat_map(|order| firsts.iter().map(|row| order.as_ints()[*row as usize])));
        let held_bytes = match &mut self.held {
            Held::States(states) => {
                if side == STATES {
                    states.adopt(&values)
                } else {
                    states.add(ids, &firsts, &values, &mut self.host)?
                }
                states.bytes()
            }
            Held::Lists(sides) => {
                if sides[side].1.is_empty() {
                    sides[side].0 = values.emptied();
                }
                sides[side].0.append(&values);
                sides[side].1.extend(ids);
                sides.iter().map(|(values, ids)| values.bytes() + 8 * ids.len()).sum()
            }
        };
        let bytes = held_bytes + self.table.bytes() + size_of_val(&self.orders[..]);
        match self.gauge.verdict(keys.len(), bytes, self.table.len()) {
            Verdict::GoOn => Ok(()),
            Verdict::Split { parts } => self.split(parts),
            Verdict::TooLarge => {
                let help = "combine its values into something small, with reduceByKey or aggregateByKey";
                Err(too_large(
                    &format!("the group of the key {}", self.first_key()),
                    help,
                    self.rdd.site.span,
                    self.context,
                ))
            }
        }
    }

    fn first_key(&mut self) -> String {
        let ty = if matches!(self.kind, Kind::Distinct(_)) { self.rdd.row.clone() } else { self.rdd.part(0) };
        std::mem::take(&mut self.table)
            .into_keys()
            .map_or(String::new(), |keys| crate::data::text::to_source(&keys.value(0), &ty, 60))
    }

    /// Sends all that is held, and from now on all that comes, to parts that are worked on later.
    fn split(&mut self, parts: usize) -> Result<()> {
        let keys = std::mem::take(&mut self.table).into_keys().expect("there are keys");
        let orders = if self.gauge.depth == 0 {
            Column::ints(0..keys.len() as i64)
        } else {
            Column::ints(std::mem::take(&mut self.orders))
        };
        self.next_order = keys.len() as i64;
        let in_batches = |len: usize, step| (0..len).step_by(step).map(move |start| start..len.min(start + step));
        let mut scatter;
        match std::mem::replace(&mut self.held, Held::new(self.kind, self.rdd)) {
            Held::States(mut states) => {
                scatter = Scatter::new(2, parts, self.gauge.depth, self.context);
                for ids in in_batches(keys.len(), states.batch_rows()) {
                    scatter.push(STATES, keys.slice(ids.clone()), states.take(ids.clone()), orders.slice(ids))?;
                }
            }
            Held::Lists(sides) => {
                scatter = Scatter::new(sides.len(), parts, self.gauge.depth, self.context);
                for (side, (values, ids)) in sides.into_iter().enumerate() {
                    for rows in in_batches(ids.len(), BATCH_ROWS) {
                        scatter.push(
                            side,
                            keys.take(&ids[rows.clone()]),
                            values.slice(rows.clone()),
                            orders.take(&ids[rows]),
                        )?;
                    }
                }
            }
        }
        self.scatter = Some(scatter);
        Ok(())
    }

    /// Rows of `(key, value, order)`. At depth 0 the order may be left as Units.
    fn results(self) -> Result<Batches<'t>> {
        let Grouper { kind, rdd, context, gauge, .. } = self;
        if let Some(scatter) = self.scatter {
            return scatter.finish(|part, run| {
                let rows = part.sides.iter().map(|side| side.rows).sum();
                let mut grouper = Grouper::new(kind, rdd, gauge.of_part(rows), context);
                part.feed(|side, keys, values, order| grouper.add(side, keys, values, order))?;
                let results = grouper.results()?;
                run.extend(if matches!(kind, Kind::Lists) {
                    pruned(results, context.plan.need(rdd.id))
                } else {
                    results
                })
            });
        }
        let Some(keys) = self.table.into_keys() else { return Ok(nothing()) };
        let orders = if gauge.depth == 0 { Column::units(keys.len()) } else { Column::ints(self.orders) };
        let mut next_values = values_from(self.held, keys.len(), rdd.class == Class::CoGrouped);
        let mut next = 0;
        Ok(Box::new(std::iter::from_fn(move || {
            let _held_until_the_end = &gauge;
            let values = (next < keys.len()).then(|| next_values(next))?;
            let ids = next..next + values.len();
            next = ids.end;
            Some(Ok(Column::Struct(ids.len(), vec![keys.slice(ids.clone()), values, orders.slice(ids)])))
        })))
    }
}

/// A function that gives the values of about a batch of keys, from the id that it is given.
fn values_from(held: Held, keys: usize, as_tuple: bool) -> Box<dyn FnMut(usize) -> Column> {
    let sides = match held {
        Held::States(mut states) => {
            let step = states.batch_rows();
            return Box::new(move |first| states.take(first..keys.min(first + step)));
        }
        Held::Lists(sides) => sides,
    };
    let sides: Vec<_> =
        sides.into_iter().map(|(values, ids)| (counting_sort(&ids, keys), values.batch_rows() * 2, values)).collect();
    Box::new(move |first| {
        let is_full =
            |end: &usize| sides.iter().any(|((starts, _), most, _)| (starts[*end] - starts[first]) as usize >= *most);
        let end = (first + 1..keys).find(is_full).unwrap_or(keys);
        let lists = sides.iter().map(|((starts, rows), _, values)| {
            let mut extents = Vec::new();
            lay_out(&mut extents, 0, starts[first..=end].windows(2).map(|two| (two[1] - two[0]) as usize));
            Column::lists(extents, values.copy_of(&rows[starts[first] as usize..starts[end] as usize]))
        });
        let mut lists: Vec<Column> = lists.collect();
        if as_tuple { Column::Struct(end - first, lists) } else { lists.remove(0) }
    })
}

impl<'t> Operator<'t> for Grouper<'t> {
    fn push(&mut self, side: usize, batch: Column) -> Result<Batches<'t>> {
        match self.kind {
            Kind::Distinct(_) => self.add(VALUES, batch.clone(), Column::units(batch.len()), None),
            Kind::Combine(_) => self.add(VALUES, batch.field(0), batch.field(1), None),
            Kind::Lists => self.add(side, batch.field(0), batch.field(1), None),
        }
        .map(|()| nothing())
    }

    fn finish(self: Box<Self>) -> Result<Batches<'t>> {
        Ok(match self.kind {
            Kind::Distinct(_) => Box::new(self.results()?.map(|rows| Ok(rows?.field(0)))),
            _ => without_order(self.results()?),
        })
    }
}
