//! The rules that see inside lambdas, which Spark cannot.

use super::rewrite::replace;
use super::{Advice, Evidence};
use crate::data::Need;
use crate::eval::{Expr, Function, Op};
use crate::library::{Action, Aggregate, Join, Narrow, Operator, Tag, Wide};
use crate::lineage::RddId;

/// The body without the steps that only name parts of the row, and the paths of those names.
pub fn essence(f: &Function) -> (&Expr, Vec<(usize, Vec<usize>)>) {
    let (mut body, mut known) = (&f.body, vec![(0, Vec::new())]);
    while let Op::Block(slots) = &body.op {
        for (slot, value) in slots.iter().zip(&body.args) {
            let path = value.path_among(&mut known);
            known.extend(path.map(|path| (*slot, path)));
        }
        body = &body.args[slots.len()];
    }
    (body, known)
}

/// If `f` gives a pair with the key that it was given: the new value.
fn value_with_same_key(f: &Function) -> Option<&Expr> {
    let (body, mut known) = essence(f);
    let (Op::Tuple, [key, value], crate::data::Type::Tuple(_)) = (&body.op, &body.args[..], &body.ty) else {
        return None;
    };
    (key.path_among(&mut known)? == [0]).then_some(value)
}

pub fn group_then_aggregate(evidence: &Evidence, grouped: RddId) -> Option<Advice> {
    let (group, next) = (evidence.calls.maker(grouped)?, evidence.calls.only_use(grouped)?);
    let shuffles = evidence.shuffles(group);
    let f = next.optional_function("f").filter(|f| !f.has_effects && !shuffles.is_empty())?;
    let (body, mut known) = essence(&f);
    let (aggregate, list_path) = match next.operator {
        Operator::Narrow(Narrow::MapValues) => (body, vec![]),
        Operator::Narrow(Narrow::Map) => (value_with_same_key(&f)?, vec![1]),
        _ => return None,
    };
    let (Op::Call(function), [list]) = (&aggregate.op, &aggregate.args[..]) else { return None };
    let list = if matches!(list.op, Op::Convert { .. }) { &list.args[0] } else { list };
    list.path_among(&mut known).filter(|path| *path == list_path)?;
    let (first, merge) = function.tags.iter().find_map(|tag| match tag {
        Tag::Aggregates(Aggregate::Sum) => Some((None, "_ + _")),
        Tag::Size => Some((Some("mapValues(_ => 1)"), "_ + _")),
        Tag::Aggregates(Aggregate::Min) => Some((None, "(a, b) => if (b < a) b else a")),
        Tag::Aggregates(Aggregate::Max) => Some((None, "(a, b) => if (b > a) b else a")),
        _ => None,
    })?;
    let keyed = match group.operator {
        Operator::Wide(Wide::GroupByKey) => None,
        Operator::Wide(Wide::GroupBy) => Some(format!("keyBy({})", evidence.text(group.function("f").span))),
        _ => return None,
    };
    let reduce = format!("reduceByKey({merge}{})", evidence.split_argument(group));
    let calls: Vec<&str> = keyed.as_deref().into_iter().chain(first).chain([reduce.as_str()]).collect();
    Some(Advice {
        rule: "group-then-aggregate",
        message: format!("{} gathers every value, but only their {} is used", group.signature.name, function.name),
        labels: vec![(group.span, "every row is shuffled here".into()), (next.span, "and reduced here".into())],
        saves: format!(
            "reduceByKey combines first, so it shuffles one record for each key and partition in place of every row{}",
            evidence.measured(&shuffles)
        ),
        edits: vec![evidence.replace_with(group.span, &calls)?, evidence.remove(next.span)?],
    })
}

pub fn dropped_partitioner(evidence: &Evidence, mapped: RddId) -> Option<Advice> {
    let map = evidence.calls.maker(mapped).filter(|call| call.operator == Operator::Narrow(Narrow::Map))?;
    let (partitioner, f) = (evidence.lineage[map.rdd("self")].partitioner.as_ref()?, map.function("f"));
    value_with_same_key(&f)?;
    // Follows the operators that would have handed the partitioner on.
    let mut stack = vec![mapped];
    let (wide, shuffle) = loop {
        let rdd = stack.pop()?;
        let uses = evidence.calls.uses(rdd).iter().filter(|call| call.result.is_some());
        let needless = uses.clone().find_map(|call| {
            let shuffle =
                evidence.shuffles(call).into_iter().map(|id| evidence.lineage.shuffle(id)).find(|s| s.parent == rdd)?;
            let is_sort = matches!(shuffle.why, crate::lineage::Why::Sorting);
            (shuffle.partitioner == *partitioner && !is_sort).then_some((call, shuffle.id))
        });
        if let Some(found) = needless {
            break found;
        }
        let keeps = |operator| {
            matches!(
                operator,
                Operator::Narrow(Narrow::Filter | Narrow::MapValues | Narrow::FlatMapValues | Narrow::Sample)
            )
        };
        stack.extend(uses.filter(|call| keeps(call.operator)).filter_map(|call| call.result));
    };
    let reads_key = f.needs(&Need::field(1, Need::All)).reads(0);
    let lambda = if reads_key { None } else { evidence.pair_lambda(f.span) };
    let on_values = lambda.and_then(|lambda| {
        Some(format!("mapValues({} => {})", &lambda.text[lambda.value.span().range()], lambda.new_value()?))
    });
    let fix =
        on_values.unwrap_or(format!("mapPartitions(_.map({}), preservesPartitioning = true)", evidence.text(f.span)));
    Some(Advice {
        rule: "dropped-partitioner",
        message: format!(
            "this map leaves the keys alone, but drops {partitioner}, which {} needs",
            wide.signature.name
        ),
        labels: vec![
            (map.span, "Spark must assume that keys change".into()),
            (wide.span, "so this shuffles again".into()),
        ],
        saves: format!("keeping the partitioner saves a shuffle and a stage{}", evidence.measured(&[shuffle])),
        edits: vec![replace(map.span, fix)],
    })
}

pub fn late_filter(evidence: &Evidence, shuffled: RddId) -> Option<Advice> {
    let (wide, filter) = (evidence.calls.maker(shuffled)?, evidence.calls.only_use(shuffled)?);
    let Operator::Wide(kind) = wide.operator else { return None };
    let keeps_left_keys = matches!(
        kind,
        Wide::ReduceByKey
            | Wide::FoldByKey
            | Wide::AggregateByKey
            | Wide::CombineByKey
            | Wide::GroupByKey
            | Wide::PartitionBy
            | Wide::SortByKey
            | Wide::RepartitionAndSort
            | Wide::SubtractByKey
            | Wide::Join(Join::Inner | Join::Left)
    );
    let shuffle =
        evidence.shuffles(wide).into_iter().find(|id| evidence.lineage.shuffle(*id).parent == wide.rdd("self"))?;
    if !keeps_left_keys || filter.operator != Operator::Narrow(Narrow::Filter) {
        return None;
    }
    let f = filter.function("f");
    let need = f.needs(&Need::All);
    if f.has_effects || need.reads(1) || !need.reads(0) {
        return None;
    }
    // Before the shuffle the value has another shape, which the pattern must not take apart.
    let mut test = evidence.text(f.span).to_string();
    if let Some(lambda) = evidence.pair_lambda(f.span) {
        test.replace_range(lambda.value.span().range(), "_");
    }
    Some(Advice {
        rule: "late-filter",
        message: format!("this filter reads only the key, so it can come before {}", wide.signature.name),
        labels: vec![
            (filter.span, "rows are dropped here".into()),
            (wide.span, "after they were shuffled here".into()),
        ],
        saves: format!("the dropped rows no longer cross the shuffle{}", evidence.measured(&[shuffle])),
        edits: vec![
            evidence.replace_with(wide.span, &[&format!("filter({test})"), evidence.text(wide.span)])?,
            evidence.remove(filter.span)?,
        ],
    })
}

pub fn sort_for_take(evidence: &Evidence, sorted: RddId) -> Option<Advice> {
    let (sort, take) = (evidence.calls.maker(sorted)?, evidence.calls.only_use(sorted)?);
    let key = match sort.operator {
        Operator::Wide(Wide::SortBy) => evidence.text(sort.function("f").span),
        Operator::Wide(Wide::SortByKey) => "_._1",
        _ => return None,
    };
    let best = if sort.value("ascending").is_true() { "takeOrdered" } else { "top" };
    let fix = match take.operator {
        Operator::Action(Action::Take) => {
            format!("{best}({}, by = {key})", evidence.argument(take, take.span_of("num")))
        }
        Operator::Action(Action::First) => format!("{best}(1, by = {key}).head"),
        _ => return None,
    };
    Some(Advice {
        rule: "sort-for-take",
        message: format!("all rows are sorted, but only {} uses them", take.signature.name),
        labels: vec![(sort.span, "this sorts everything".into()), (take.span, "this keeps a few".into())],
        saves: format!(
            "{best} keeps the best rows of each partition, with no sampling job and no shuffle{}",
            evidence.measured(&evidence.shuffles(sort))
        ),
        edits: vec![evidence.remove(sort.span)?, replace(take.span, fix)],
    })
}
