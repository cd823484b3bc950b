//! Columnar forms of list functions. Most only compute new extents over the same items.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use crate::data::{Column, Decimal, Extent, compare, distinct_items, equal_rows, lay_out, sort_prefixes};
use crate::library::MAX_BATCH_ITEMS;
use crate::library::lift::Returned;

fn parts(lists: &Column) -> Option<(&[Extent], &Column)> {
    if let Column::List(extents, items) = lists { Some((extents, items)) } else { None }
}

fn ranges(extents: &[Extent]) -> impl Iterator<Item = Range<usize>> + Clone {
    extents.iter().map(|[start, end]| *start as usize..*end as usize)
}

fn end_to_end(lengths: impl Iterator<Item = usize>, items: Column) -> Column {
    let mut extents = Vec::new();
    lay_out(&mut extents, 0, lengths);
    Column::lists(extents, items)
}

pub fn of_items(args: &[Column], len: usize) -> Option<Column> {
    if let [only] = args {
        return Some(Column::lists((0..len as u32).map(|row| [row, row + 1]).collect(), only.clone()));
    }
    let mut all = args.first()?.emptied();
    for arg in args {
        all.append((!arg.is_too_wide()).then_some(arg)?);
    }
    let order: Vec<u32> = (0..len).flat_map(|row| (0..args.len()).map(move |arg| (arg * len + row) as u32)).collect();
    Some(end_to_end(std::iter::repeat_n(args.len(), len), all.take(&order)))
}

pub fn sizes<T: Returned>(args: &[Column], result: impl Fn(i64) -> T) -> Option<Column> {
    T::column(ranges(parts(&args[0])?.0).map(|range| result(range.len() as i64)), &args[0])
}

/// From each list, the item whose index `index` gives for its row and size.
pub fn pick(lists: &Column, index: impl Fn(usize, i64) -> i64) -> Option<Column> {
    let (extents, items) = parts(lists)?;
    let mut all_inside = true;
    let picks = extents.iter().enumerate().map(|(row, [start, end])| {
        let index = index(row, i64::from(end - start));
        all_inside &= (index as u64) < u64::from(end - start);
        start.wrapping_add(index as u32)
    });
    let picks: Vec<u32> = picks.collect();
    all_inside.then(|| items.take(&picks))
}

pub fn item(args: &[Column], _: usize) -> Option<Column> {
    let indexes = args[1].as_ints();
    pick(&args[0], |row, _| indexes[row])
}

pub fn slice(lists: &Column, from: Option<&Column>, until: Option<&Column>) -> Option<Column> {
    let (extents, items) = parts(lists)?;
    let sliced = extents.iter().enumerate().map(|(row, [start, end])| {
        let until = until.map_or(i64::MAX, |until| until.as_ints()[row]).clamp(0, i64::from(end - start));
        [start + from.map_or(0, |from| from.as_ints()[row]).clamp(0, until) as u32, start + until as u32]
    });
    Some(Column::lists(sliced.collect(), items.clone()))
}

pub fn sum(args: &[Column], _: usize) -> Option<Column> {
    let (extents, items) = parts(&args[0])?;
    match items {
        Column::Int(items) => {
            let sums = ranges(extents).map(|range| items[range].iter().try_fold(0i64, |sum, n| sum.checked_add(*n)));
            Some(Column::Int(Arc::new(sums.collect::<Option<_>>()?)))
        }
        Column::Double(items) => Some(Column::Double(Arc::new(
            ranges(extents).map(|range| items[range].iter().fold(0.0, |sum, x| sum + x)).collect(),
        ))),
        // An empty list's sum has the scale of its type, which only the body knows.
        Column::Decimal(items) if extents.iter().all(|[start, end]| start < end) => {
            let sums = ranges(extents).map(|range| range.map(|at| items.get(at)).try_fold(0.into(), Decimal::plus));
            Some(Column::Decimal(sums.collect::<Option<_>>()?))
        }
        _ => None,
    }
}

pub fn extreme(lists: &Column, better: Ordering) -> Option<Column> {
    let (extents, items) = parts(lists)?;
    let best = ranges(extents).map(|range| {
        Some(range.reduce(|best, at| if compare(items, at, items, best) == better { at } else { best })? as u32)
    });
    Some(items.take(&best.collect::<Option<Vec<_>>>()?))
}

/// Nothing if several rows hold too many items between them.
fn parts_of_a_batch(lists: &Column, len: usize) -> Option<(&[Extent], &Column)> {
    if lists.item_count() > MAX_BATCH_ITEMS && len > 1 { None } else { parts(lists) }
}

pub fn sorted(args: &[Column], len: usize) -> Option<Column> {
    let (extents, _) = parts_of_a_batch(&args[0], len)?;
    let items = args[0].flatten();
    let is_decided = matches!(items.split_presence(), (None, Column::Int(_) | Column::Double(_)));
    let mut order: Vec<(u64, u32)> = sort_prefixes(&items).into_iter().zip(0..).collect();
    let mut rest = &mut order[..];
    for range in ranges(extents) {
        let list = rest.split_off_mut(..range.len())?;
        if is_decided {
            list.sort_by_key(|(prefix, _)| *prefix);
        } else {
            list.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| compare(&items, a.1 as usize, &items, b.1 as usize)));
        }
    }
    let order: Vec<u32> = order.into_iter().map(|(_, item)| item).collect();
    Some(end_to_end(ranges(extents).map(|range| range.len()), items.take(&order)))
}

pub fn distinct(args: &[Column], len: usize) -> Option<Column> {
    // Lists that share their items would each get a copy.
    let (_, items) = parts(&args[0])?;
    (len == 1 || args[0].item_count() <= items.len().max(MAX_BATCH_ITEMS)).then(|| distinct_items(&args[0]))
}

/// For each list and count, the index that many items before the list's end.
pub fn from_the_end(args: &[Column]) -> Option<Column> {
    let lists = ranges(parts(&args[0])?.0).zip(args[1].as_ints());
    Some(Column::ints(lists.map(|(range, count)| (range.len() as i64).saturating_sub(*count))))
}

pub fn reverse(args: &[Column], len: usize) -> Option<Column> {
    let (extents, items) = parts_of_a_batch(&args[0], len)?;
    let order: Vec<u32> = extents.iter().flat_map(|[start, end]| (*start..*end).rev()).collect();
    Some(end_to_end(ranges(extents).map(|range| range.len()), items.take(&order)))
}

pub fn append(args: &[Column], len: usize) -> Option<Column> {
    let singles = Column::lists((0..len as u32).map(|row| [row, row + 1]).collect(), args[1].clone());
    concatenate(&[args[0].clone(), singles], len)
}

pub fn concatenate(args: &[Column], _: usize) -> Option<Column> {
    if args.iter().any(|lists| lists.item_count() > MAX_BATCH_ITEMS || lists.is_too_wide()) {
        return None;
    }
    let lengths = ranges(parts(&args[0])?.0).zip(ranges(parts(&args[1])?.0)).map(|(a, b)| [a.len(), b.len()]);
    let (left, right) = (args[0].flatten(), args[1].flatten());
    let mut items = left.emptied();
    items.append(&left);
    items.append(&right);
    // Each result is two runs of those items.
    let (mut runs, mut next) = (Vec::with_capacity(2 * args[0].len()), [0, left.len() as u32]);
    for both in lengths.clone() {
        for (next, len) in next.iter_mut().zip(both) {
            runs.push([*next, *next + len as u32]);
            *next += len as u32;
        }
    }
    Some(end_to_end(lengths.map(|[a, b]| a + b), Column::lists(runs, items).flatten()))
}

pub fn contains(args: &[Column], len: usize) -> Option<Column> {
    parts_of_a_batch(&args[0], len)?;
    let (owners, mut found) = (args[0].owners(), vec![false; len]);
    let matches = equal_rows(&args[0].flatten(), &args[1].take(&owners));
    owners.iter().zip(matches).for_each(|(owner, is_equal)| found[*owner as usize] |= is_equal);
    Some(Column::bools(found))
}

pub fn zip(args: &[Column], len: usize) -> Option<Column> {
    let lengths = ranges(parts(&args[0])?.0).zip(ranges(parts(&args[1])?.0)).map(|(a, b)| a.len().min(b.len()));
    let until = Column::ints(lengths.clone().map(|length| length as i64));
    let side = |lists| slice(lists, None, Some(&until)).filter(|cut| cut.item_count() <= MAX_BATCH_ITEMS || len == 1);
    Some(end_to_end(lengths, Column::pair(side(&args[0])?.flatten(), side(&args[1])?.flatten())))
}

/// Where each window starts. The last one is the first that reaches the end.
pub(super) fn window_starts(len: usize, size: usize, step: usize) -> impl Iterator<Item = usize> {
    (0..len).step_by(step).take_while(move |start| *start == 0 || (start - step).saturating_add(size) < len)
}

pub fn sliding(args: &[Column], len: usize) -> Option<Column> {
    let (extents, items) = parts_of_a_batch(&args[0], len)?;
    let (mut windows, mut counts) = (Vec::new(), Vec::new());
    for ((range, size), step) in ranges(extents).zip(args[1].as_ints()).zip(args[2].as_ints()) {
        let [size, step] = [size, step].map(|n| usize::try_from(*n).ok().filter(|n| *n > 0));
        let (size, before) = (size?, windows.len());
        let starts = window_starts(range.len(), size, step?).map(|start| range.start + start);
        windows.extend(starts.map(|start| [start as u32, range.end.min(start.saturating_add(size)) as u32]));
        counts.push(windows.len() - before);
    }
    Some(end_to_end(counts.into_iter(), Column::lists(windows, items.clone())))
}
