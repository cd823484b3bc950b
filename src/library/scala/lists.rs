//! More functions on lists, most of them written with the others.

use crate::data::Value;
use crate::diagnostic::Result;
use crate::library::{Apply, INTERNAL, Table, higher, plain, written};

pub fn add(t: &mut Table) {
    t.section = "More on lists";
    t.add("List[T].::(item: T): List[T]", written("List(item) ++ self"))
        .doc(
            "With an item or a list in front. These operators group to the right.",
            "0 :: List(1) ::: 2 +: Nil",
            "List(0, 1, 2)",
        )
        .add("List[T].+:(item: T): List[T]", written("List(item) ++ self"))
        .add("List[T].:::(front: List[T]): List[T]", written("front ++ self"));
    t.add(
        " Range|List.range|Seq.range|Array.range(start: Int, end: Int, step: Int = 1): List[Int]",
        written("start until end by step"),
    )
    .doc("The Ints from `start` up to but not including `end`.", "List.range(0, 3)", "List(0, 1, 2)");
    t.add(" List.tabulate|Seq.tabulate|Array.tabulate(n: Int)(f: Int => T): List[T]", written("(0 until n).map(f)"))
        .doc("`f` of each index.", "List.tabulate(3)(_ * 2)", "List(0, 2, 4)")
        .add(" Iterator.single(item: T): List[T]", written("List(item)"));
    t.add("List[T].indices: List[Int]", written("0 until self.size")).doc(
        "Its indexes.",
        "List(5, 6).indices",
        "List(0, 1)",
    );
    t.add("List[T].init: List[T]", written("self.reverse.tail.reverse")).doc(
        "All but the last item.",
        "List(5, 6).init",
        "List(5)",
    );
    t.add("List[T].lastOption: T?", written("self.takeRight(1).headOption")).doc(
        "The last item, or None.",
        "List(5, 6).lastOption",
        "6",
    );
    t.add(
        "List[T].partition(f: T => Boolean): (List[T], List[T])",
        written(
            "{ marked = self.map(x => (x, f(x))); (marked.filter(_._2).map(_._1), marked.filterNot(_._2).map(_._1)) }",
        ),
    )
    .doc(
        "The items for which `f` holds and the rest; or it is cut where `f` first fails, or at an index.",
        "List(1, 2, 3).partition(_ % 2 == 1)",
        "(List(1, 3), List(2))",
    )
    .add("List[T].span(f: T => Boolean): (List[T], List[T])", written("self.splitAt(self.takeWhile(f).size)"))
    .add("List[T].splitAt(n: Int): (List[T], List[T])", written("(self.take(n), self.drop(n))"));
    t.add("List[(A, B)].unzip: (List[A], List[B])", written("(self.map(_._1), self.map(_._2))")).doc(
        "The first parts, and the second.",
        r#"List((1, "a")).unzip"#,
        r#"(List(1), List("a"))"#,
    );
    t.add(
        "List[T].zipAll(other: List[U], ours: T, theirs: U): List[(T, U)]",
        written(
            "(self ++ List.fill(other.size - self.size)(ours)).zip(other ++ List.fill(self.size - other.size)(theirs))",
        ),
    )
    .doc("As `zip`, with the shorter list filled up.", "List(1).zipAll(List(2, 3), 0, 0)", "List((1, 2), (0, 3))");
    t.add(
        "List[T].indexWhere(f: T => Boolean): Int",
        written("{ n = self.takeWhile(x => !f(x)).size; if (n < self.size) n else -1 }"),
    )
    .doc("Where `f` first holds, or -1.", "List(5, 6).indexWhere(_ > 5)", "1");
    t.add("List[T].distinctBy(f: T => K): List[T]", written("self.groupBy(f).values.map(_.head)")).doc(
        "The first item for each result of `f`.",
        "List(1, 2, 3).distinctBy(_ % 2)",
        "List(1, 2)",
    );
    t.add(
        "List[T].sortWith(before: (T, T) => Boolean): List[T]",
        higher(|a, f| sort_with(a[0].items(), f).map(Value::list)),
    )
    .doc("In the order in which `before` holds.", "List(1, 3, 2).sortWith(_ > _)", "List(3, 2, 1)");
    t.add("List[T].reduceLeft(f: (T, T) => T): T", written("self.reduce(f)"))
        .doc(
            "`reduce` and `foldLeft`, from either end, or giving None for no items.",
            "List(8, 2, 1).foldRight(0)(_ - _)",
            "7",
        )
        .add("List[T].reduceRight(f: (T, T) => T): T", written("self.reverse.reduce((a, b) => f(b, a))"))
        .add("List[T].reduceOption(f: (T, T) => T): T?", written("if (self.isEmpty) None else self.reduce(f)"))
        .add(
            "List[T].foldRight(zero: U)(f: (T, U) => U): U",
            written("self.reverse.foldLeft(zero)((state, x) => f(x, state))"),
        );
    t.add("List[Int].product: Int", written("self.foldLeft(1)(_ * _)"))
        .doc("Its items multiplied.", "List(2, 3).product", "6")
        .add("List[Double].product: Double", written("self.foldLeft(1.0)(_ * _)"));
    t.add("List[K].diff(other: List[K]): List[K]", plain(|a, _| Ok(by_counts(&a[0], &a[1], false))))
        .doc(
            "Its items without, or only, those in `other`, as often as they are there.",
            "List(1, 1, 2).diff(List(1))",
            "List(1, 2)",
        )
        .add("List[K].intersect(other: List[K]): List[K]", plain(|a, _| Ok(by_counts(&a[0], &a[1], true))));
    t.add("List[T].concat|union(other: List[T]): List[T]", written("self ++ other"))
        .doc(
            "Other spellings of `++`, `==`, `filter` and the list itself.",
            "List(1).concat(List(2)).view.sameElements(1 to 2)",
            "true",
        )
        .add("List[T].sameElements(other: List[T]): Boolean", written("self == other"))
        .add("List[T].withFilter(f: T => Boolean): List[T]", written("self.filter(f)"))
        .add("List[T].view|toIterator|toIterable|toIndexedSeq|clone: List[T]", written("self"));

    t.section = INTERNAL;
    t.add("as item(item: T): List[T]", written("List(item)"));
    t.add("no items(): List[T]", written("List()"));
    t.add("repeat while(state: U, step: U => (Boolean, U)): U", higher(repeat));
}

/// A merge sort, as the user's test need not be an order, and may fail.
fn sort_with(items: &[Value], before: Apply) -> Result<Vec<Value>> {
    if items.len() < 2 {
        return Ok(items.to_vec());
    }
    let (left, right) = items.split_at(items.len() / 2);
    let mut right = sort_with(right, before)?.into_iter().peekable();
    let mut merged = Vec::with_capacity(items.len());
    for item in sort_with(left, before)? {
        while let Some(next) = right.peek()
            && before(&mut [next.clone(), item.clone()])?.is_true()
        {
            merged.extend(right.next());
        }
        merged.push(item);
    }
    merged.extend(right);
    Ok(merged)
}

/// The items of `list` that can, or else cannot, each be paired with one of `other`.
fn by_counts(list: &Value, other: &Value, is_paired: bool) -> Value {
    let mut unpaired = foldhash::HashMap::<&Value, i64>::default();
    other.items().iter().for_each(|item| *unpaired.entry(item).or_default() += 1);
    Value::list(list.items().iter().filter(|item| {
        let left = unpaired.entry(item).or_default();
        *left -= 1;
        (*left >= 0) == is_paired
    }))
}

fn repeat(args: &mut [Value], step: Apply) -> Result<Value> {
    let mut state = std::mem::take(&mut args[0]);
    loop {
        let next = step(&mut [state])?;
        state = next.field(1).clone();
        if !next.field(0).is_true() {
            return Ok(state);
        }
    }
}
