//! Scala's Option, and the cell that may be empty. Both are held alike, so most bodies serve both.

use crate::data::{Column, Value};
use crate::diagnostic::Result;
use crate::library::table::{higher, plain, unchanged, written};
use crate::library::{Apply, Call, INTERNAL, Sweep, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Options";
    t.add(
        "Some(value: T): Option[T]",
        plain(|a, _| Ok(std::mem::take(&mut a[0]).into_some()))
            .with_kernel(|a, _| Some(Column::all_some(a[0].clone()))),
    )
    .doc("A value as an Option.", "List(Some(1), None).flatten", "List(1)")
    .scala("Some($0)")
    .tag(Tag::TuplesArguments);
    t.add("Option(value: Option[T]): Option[Option[T]]", written("Some(value)")).doc(
        "As `Some`, but an empty cell or `null` gives None.",
        "(Option(1), Option(null))",
        "(Some(1), None)",
    );
    t.add("Option(value: T?): Option[T]", unchanged()).scala("$0");
    t.add("Option(value: T): Option[T]", written("Some(value)"));
    t.add(" Option.empty: Option[T]", written("None"));
    t.add(" Option.when(condition: Boolean)(value: => T): Option[T]", written("if (condition) Some(value) else None"));
    t.add("Option[T].getOrElse(default: => T): T", higher(get_or_else))
        .doc("The value, or `default` for None.", r#""x".toIntOption.getOrElse(0)"#, "0")
        .scala("$0.getOrElse($1)")
        .tag(Tag::Sweep(Sweep::OrElse));
    t.add("Option[T].isDefined|nonEmpty: Boolean", plain(|a, _| Ok((!a[0].is_none()).into())).with_kernel(presence))
        .doc("Whether it is not None.", r#""1".toIntOption.isDefined"#, "true")
        .scala("$0.isDefined")
        .tags([Tag::IsDefined, Tag::VisitsItems, Tag::NeverFails]);
    t.add("Option[T].get: T", plain(get).with_kernel(values))
        .doc("The value. None is an error.", r#""1".toIntOption.get"#, "1")
        .scala("$0.get")
        .tags([Tag::Get, Tag::HandsOnItems]);
    t.add("Option[T].filter|withFilter(f: T => Boolean): Option[T]", higher(filter))
        .doc("It, if `f` holds for its value; and else None.", r#""1".toIntOption.filter(_ > 1)"#, "None")
        .scala("$0.filter($1)")
        .tags([Tag::Sweep(Sweep::Filter), Tag::HandsOnItems]);
    t.add("Option[T].exists(f: T => Boolean): Boolean", higher(|a, f| Ok(holds(&a[0], f)?.into())))
        .doc("Whether there is a value and `f` holds for it.", r#""1".toIntOption.exists(_ > 0)"#, "true")
        .scala("$0.exists($1)")
        .tags([Tag::Sweep(Sweep::Exists), Tag::VisitsItems]);
    t.add(
        "Option[T].orElse(other: => Any): Option[T]",
        written("{ first = self; if (first.isDefined) first else other }"),
    )
    .doc("It, or `other` if it is None.", r#""x".toIntOption.orElse(Some(1))"#, "Some(1)");
    t.add("Option[T].isEmpty: Boolean", written("!self.isDefined")).doc(
        "Whether it is None.",
        r#"Some("").isEmpty"#,
        "false",
    );
    t.add("Option[T].map(f: T => U): Option[U]", higher(|a, f| map(a, f, Value::into_some)))
        .doc(
            "`f` of the value; None stays None. With `flatMap`, `f` gives an Option.",
            r#""1".toIntOption.map(_ + 1)"#,
            "Some(2)",
        )
        .scala("$0.map($1)")
        .tags([Tag::Sweep(Sweep::Map), Tag::VisitsItems]);
    t.add("Option[T].flatMap(f: T => U): Option[U]", written("self.map(f).flatten"));
    t.add("Option[Option[T]].flatten: Option[T]", written("self.getOrElse(None)")).doc(
        "Without the outer Some.",
        "Some(Some(1)).flatten",
        "Some(1)",
    );
    t.add("Option[T?].flatten: Option[T]", written("Option(self.getOrElse(null))"));
    t.add("Option[T].flatten: Option[T]", written("self"));
    t.add("Option[T].fold(ifEmpty: => U)(f: T => U): U", written("self.map(f).getOrElse(ifEmpty)")).doc(
        "`f` of the value, or `ifEmpty`.",
        "Some(2).fold(0)(_ * 10)",
        "20",
    );
    t.add("Option[T].filterNot(f: T => Boolean): Option[T]", written("self.filter(x => !f(x))")).doc(
        "It, unless `f` holds for its value.",
        "Some(2).filterNot(_ > 2)",
        "Some(2)",
    );
    t.add("Option[T].toList|toSeq|toArray|iterator: List[T]", written("self.`as list`")).doc(
        "Its value as a list of one item, or an empty list. These see it as that list.",
        "Some(\"\").size",
        "1",
    );
    t.add("Option[T].size: Int", written("if (self.isDefined) 1 else 0"));
    t.add("Option[T].contains(item: T): Boolean", written("self.exists(_ == item)"));
    t.add("Option[T].forall(f: T => Boolean): Boolean", written("!self.exists(x => !f(x))"));
    t.add("Option[T].foreach(f: T => Any): Unit", written("self.toList.foreach(f)"));
    t.add("Option[T].count(f: T => Boolean): Int", written("self.toList.count(f)"));
    t.add("Option[T].head: T", written("self.get"));
    t.add("Option[T].headOption: Option[T]", written("self"));
    t.add("Option[T].mkString(sep: String = \"\"): String", written("self.toList.mkString(sep)"));
    t.add("Option[T].orNull: T?", written("if (self.isDefined) self.get else null")).doc(
        "The same as a cell.",
        "Some(2).orNull",
        "2",
    );

    t.section = "Cells";
    t.add("T?.getOrElse(default: => T): T", higher(get_or_else))
        .doc("The value, or `default` for None.", "List(1, None).last.getOrElse(0)", "0")
        .scala("$0.getOrElse($1)")
        .scala_if(|call| call.result().is_optional(), "$0.orElse($1)")
        .tag(Tag::Sweep(Sweep::OrElse));
    t.add("T?.isDefined: Boolean", plain(|a, _| Ok((!a[0].is_none()).into())).with_kernel(presence))
        .doc("Whether it is not None.", "List(1, None).head.isDefined", "true")
        .scala("$0.isDefined")
        .tags([Tag::IsDefined, Tag::VisitsItems, Tag::NeverFails]);
    t.add("T?.get: T", plain(get).with_kernel(values))
        .doc("The value. None is an error.", "List(1, None).head.get", "1")
        .scala("$0.get")
        .tags([Tag::Get, Tag::HandsOnItems]);
    t.add("T?.filter(f: T => Boolean): T?", higher(filter))
        .doc("It, if `f` holds for its value; and else None.", "List(1, None).head.filter(_ > 1)", "None")
        .scala("$0.filter($1)")
        .tags([Tag::Sweep(Sweep::Filter), Tag::HandsOnItems]);
    t.add("T?.exists(f: T => Boolean): Boolean", higher(|a, f| Ok(holds(&a[0], f)?.into())))
        .doc("Whether there is a value and `f` holds for it.", "List(1, None).head.exists(_ > 0)", "true")
        .scala("$0.exists($1)")
        .tags([Tag::Sweep(Sweep::Exists), Tag::VisitsItems]);
    t.add("T?.orElse(other: => Any): T?", written("{ first = self; if (first.isDefined) first else other }")).doc(
        "It, or `other` if it is None.",
        "List(1, None).last.orElse(Some(1))",
        "1",
    );
    t.add("T?.isEmpty: Boolean", plain(|a, _| Ok(is_empty(&a[0]).into())).with_kernel(|a, _| emptiness(&a[0], true)))
        .doc("Whether it is None, or an empty string, list or map.", r#"List("", None).head.isEmpty"#, "true")
        .scala("$0.isEmpty")
        .scala_if(has_a_size, "$0.forall(_.isEmpty)")
        .tag(Tag::NeverFails);
    t.add(
        "T?.nonEmpty: Boolean",
        plain(|a, _| Ok((!is_empty(&a[0])).into())).with_kernel(|a, _| emptiness(&a[0], false)),
    )
    .scala("$0.nonEmpty")
    .scala_if(has_a_size, "$0.exists(_.nonEmpty)")
    .tag(Tag::NeverFails);
    t.add("T?.map|flatMap(f: T => U): U?", higher(|a, f| map(a, f, |result| result)))
        .doc(
            "`f` of the value; None stays None. Other methods see what the cell holds.",
            "List(1, None).head.map(_ + 1)",
            "2",
        )
        .scala("$0.map($1)")
        .tags([Tag::Sweep(Sweep::Map), Tag::VisitsItems]);

    t.section = INTERNAL;
    t.add("Option[T].as list: List[T]", plain(|a, _| Ok(as_list(&a[0]))).with_kernel(as_lists))
        .scala("$0.toList")
        .tag(Tag::HandsOnItems);
    t.add("T?.as list: List[T]", plain(|a, _| Ok(as_list(&a[0]))).with_kernel(as_lists))
        .scala("$0.toList")
        .tag(Tag::HandsOnItems);
}

fn has_a_size(call: &dyn Call) -> bool {
    call.argument(0).is_text() || call.argument(0).is_collection()
}

fn held(option: &Value) -> Option<Value> {
    (!option.is_none()).then(|| option.clone().into_held())
}

fn as_list(option: &Value) -> Value {
    Value::list(held(option))
}

fn get(args: &mut [Value], _: &dyn Call) -> std::result::Result<Value, String> {
    match std::mem::take(&mut args[0]) {
        Value::None => Err("get of None; use getOrElse, or check isDefined first".into()),
        option => Ok(option.into_held()),
    }
}

fn get_or_else(args: &mut [Value], default: Apply) -> Result<Value> {
    if args[0].is_none() { default(&mut []) } else { Ok(std::mem::take(&mut args[0]).into_held()) }
}

fn map(args: &mut [Value], f: Apply, wrap: fn(Value) -> Value) -> Result<Value> {
    match std::mem::take(&mut args[0]) {
        Value::None => Ok(Value::None),
        option => f(&mut [option.into_held()]).map(wrap),
    }
}

fn filter(args: &mut [Value], f: Apply) -> Result<Value> {
    Ok(if holds(&args[0], f)? { std::mem::take(&mut args[0]) } else { Value::None })
}

fn holds(option: &Value, f: Apply) -> Result<bool> {
    held(option).map_or(Ok(false), |value| Ok(f(&mut [value])?.is_true()))
}

fn presence(args: &[Column], _: usize) -> Option<Column> {
    if let Column::Option(present, _) = &args[0] { Some(Column::Bool(present.clone())) } else { None }
}

fn values(args: &[Column], len: usize) -> Option<Column> {
    Some(args[0].flatten()).filter(|values| values.len() == len)
}

/// For each cell, whether its being empty is as `wanted`.
fn emptiness(cells: &Column, wanted: bool) -> Option<Column> {
    let Column::Option(present, values) = cells else { return None };
    let has_content = |row: usize| match &**values {
        Column::Str(strings) => strings.views()[row].len() > 0,
        Column::List(extents, _) => extents[row][0] < extents[row][1],
        Column::Boxed(maps) => !is_empty(&maps[row]),
        _ => true,
    };
    Some(Column::bools(present.iter().enumerate().map(|(row, is_there)| (*is_there && has_content(row)) != wanted)))
}

fn as_lists(args: &[Column], _: usize) -> Option<Column> {
    let Column::Option(present, values) = &args[0] else { return None };
    Some(Column::lists(
        present.iter().zip(0..).map(|(is, row)| [row, row + u32::from(*is)]).collect(),
        (**values).clone(),
    ))
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Str(text) => text.is_empty(),
        Value::List(items) => items.is_empty(),
        Value::Map(map) => map.is_empty(),
        other => other.is_none(),
    }
}
