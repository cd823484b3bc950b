//! How the verbs merge two states of a group, where the language's own functions would be slow.

use std::cmp::Ordering::{self, Greater, Less};

use indexmap::IndexSet;

use crate::data::{Column, Value, compare};
use crate::library::table::plain;
use crate::library::{INTERNAL, Merge, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = INTERNAL;
    t.add("merge least(a: T, b: T): T", plain(|a, _| Ok(best(a, Less))).with_kernel(|a, _| all_best(a, Less)))
        .scala("Rddsh.best($0, $1)(_ < 0)")
        .tag(Tag::Merges(Merge::Best(Less)));
    t.add("merge greatest(a: T, b: T): T", plain(|a, _| Ok(best(a, Greater))).with_kernel(|a, _| all_best(a, Greater)))
        .scala("Rddsh.best($0, $1)(_ > 0)")
        .tag(Tag::Merges(Merge::Best(Greater)));
    t.add("merge distinct(a: T, b: T): T", plain(|a, _| Ok(distinct(&a[0], &a[1]))))
        .scala("Rddsh.mergeDistinct($0, $1)")
        .tag(Tag::Merges(Merge::DistinctItems));
    t.add(
        "merge moments(a: (Double, Double, Double), b: (Double, Double, Double)): (Double, Double, Double)",
        plain(|a, _| Ok(moments(&a[0], &a[1]))).with_kernel(all_moments),
    )
    .scala("Rddsh.mergeMoments($0, $1)")
    .tag(Tag::Merges(Merge::Moments));
}

/// Counts, means and squared distances from those, merged so that a large mean costs no precision.
#[inline(always)]
pub fn merged_moments(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    if b[0] == 0.0 {
        return a;
    }
    if a[0] == 0.0 {
        return b;
    }
    let (count, step) = (a[0] + b[0], b[1] - a[1]);
    let shift = step * b[0] / count;
    [count, a[1] + shift, a[2] + b[2] + step * shift * a[0]]
}

fn moments(a: &Value, b: &Value) -> Value {
    let [a, b] = [a, b].map(|state| [0, 1, 2].map(|at| state.field(at).double()));
    Value::tuple(merged_moments(a, b).map(Value::from))
}

fn all_moments(states: &[Column], len: usize) -> Option<Column> {
    let numbers = |side: usize| match [0, 1, 2].map(|at| states[side].field(at)) {
        [Column::Double(counts), Column::Double(means), Column::Double(squares)] => Some([counts, means, squares]),
        _ => None,
    };
    let sides = [numbers(0)?, numbers(1)?];
    let of_row = |row: usize| {
        let [a, b] = sides.each_ref().map(|side| side.each_ref().map(|numbers| numbers[row]));
        merged_moments(a, b)
    };
    let merged: Vec<[f64; 3]> = (0..len).map(of_row).collect();
    Some(Column::Struct(len, (0..3).map(|at| Column::doubles(merged.iter().map(|state| state[at]))).collect()))
}

fn best(states: &mut [Value], better: Ordering) -> Value {
    let (a, b) = (&states[0], &states[1]);
    let second_wins = a.is_none() || !b.is_none() && b.field(0).cmp(a.field(0)) == better;
    std::mem::take(&mut states[usize::from(second_wins)])
}

/// Whether state `j` of `later` takes the place of state `i` of `earlier`.
#[inline]
pub fn replaces(earlier: &Column, i: usize, later: &Column, j: usize, better: Ordering) -> bool {
    let (Column::Option(p, a), Column::Option(q, b)) = (earlier, later) else { return false };
    let (Column::Struct(_, a), Column::Struct(_, b)) = (&**a, &**b) else { return false };
    !p[i] || q[j] && compare(&b[0], j, &a[0], i) == better
}

fn all_best(states: &[Column], better: Ordering) -> Option<Column> {
    let [a @ Column::Option(_, pairs), b] = states else { return None };
    if !matches!(&**pairs, Column::Struct(_, fields) if !fields.is_empty()) {
        return None;
    }
    let winner = |row: usize| (row + if replaces(a, row, b, row, better) { a.len() } else { 0 }) as u32;
    let mut both = a.emptied();
    both.append(a);
    both.append(b);
    Some(both.take(&(0..a.len()).map(winner).collect::<Vec<_>>()))
}

fn distinct(a: &Value, b: &Value) -> Value {
    let items: IndexSet<&Value, foldhash::fast::RandomState> =
        a.field(0).items().iter().chain(b.field(0).items()).collect();
    let count = items.len();
    Value::pair(Value::list(items), count)
}
