//! How `pivot` lays a key's results out in a row.

use crate::data::{Column, Value, lay_out};
use crate::library::table::plain;
use crate::library::{INTERNAL, Table};

pub const MAX_PIVOT_VALUES: usize = 1000;

pub fn add(t: &mut Table) {
    t.section = INTERNAL;
    // A list of `count` items, in which each of these has the place that it names.
    t.add(
        "List[(Int, T)].spread over(count: Int, filler: T): List[T]",
        plain(|a, _| Ok(spread(a[0].items(), width(a[1].int()), &a[2]))).with_kernel(spread_all),
    )
    .scala("Rddsh.spread[%T]($0, #1, $2)");
}

fn width(count: i64) -> usize {
    count.clamp(0, MAX_PIVOT_VALUES as i64) as usize
}

fn put<T>(row: &mut [T], place: i64, item: T) {
    if let Some(cell) = usize::try_from(place).ok().and_then(|place| row.get_mut(place)) {
        *cell = item;
    }
}

fn spread(placed: &[Value], width: usize, filler: &Value) -> Value {
    let mut row = vec![filler; width];
    placed.iter().for_each(|pair| put(&mut row, pair.field(0).int(), pair.field(1)));
    Value::list(row)
}

fn spread_all(args: &[Column], len: usize) -> Option<Column> {
    let [Column::List(lists, placed), counts, fillers] = args else { return None };
    let (places, widths) = (placed.field(0), counts.as_ints().iter().map(|count| width(*count)));
    let (places, mut picks) = (places.as_ints(), Vec::with_capacity(widths.clone().sum()));
    for (row, ([start, end], width)) in lists.iter().zip(widths.clone()).enumerate() {
        let first = picks.len();
        picks.resize(first + width, row as u32);
        (*start..*end).for_each(|item| put(&mut picks[first..], places[item as usize], len as u32 + item));
    }
    let (mut pool, mut extents) = (fillers.copy_of_range(0..len), Vec::new());
    pool.append(&placed.field(1));
    lay_out(&mut extents, 0, widths);
    Some(Column::lists(extents, pool.take(&picks)))
}
