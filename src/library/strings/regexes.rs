//! The functions of strings that take a regex.

use super::columns;
use crate::data::Value;
use crate::data::limits::check_strings;
use crate::jvm::regexes::{Groups, Pattern};
use crate::library::lift::lift;
use crate::library::table::written;
use crate::library::{Call, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Regexes";
    t.add(
        "String.split(regex: Regex, limit: Int = 0): List[String]",
        lift!(|s: &str, regex: &Pattern, limit: i64| split(s, regex, limit)).with_kernel(columns::split),
    )
    .doc(
        "Cuts it at each match, or at a character such as `'|'`. Empty pieces at the end are dropped unless \
         `limit` is -1; a positive `limit` is the most pieces.",
        r#""a,b,,c,,".split(",")"#,
        r#"List("a", "b", "", "c")"#,
    )
    .scala("Rddsh.split($0, $1, $2)")
    .scala_if(splits_at_plain_text, "$0.split($1).toVector")
    .tag(Tag::TakesCharAsText);
    t.add(
        "String.replaceAll(regex: Regex, replacement: String): String",
        lift!(|s: &str, regex: &Pattern, new: &str| regex.replace(s, new, usize::MAX)),
    )
    .doc("Replaces each match; `$1` is its first group.", r#""a1b22".replaceAll("([0-9]+)", "<$1>")"#, r#""a<1>b<22>""#)
    .scala("Rddsh.pattern($1).matcher($0).replaceAll($2)");
    t.add(
        "String.replaceFirst(regex: Regex, replacement: String): String",
        lift!(|s: &str, regex: &Pattern, new: &str| regex.replace(s, new, 1)),
    )
    .doc("Replaces the first match.", r#""a1b2".replaceFirst("[0-9]", "")"#, r#""ab2""#)
    .scala("Rddsh.pattern($1).matcher($0).replaceFirst($2)");
    t.add("String.matches(regex: Regex): Boolean", lift!(|s: &str, regex: &Pattern| regex.matches_whole(s)))
        .doc("Whether the regex matches all of it.", r#""404".matches("\\d+")"#, "true")
        .scala("Rddsh.pattern($1).matcher($0).matches()");
    t.add(
        "String.extract(regex: Regex, group: Int = 1): String?",
        lift!(|s: &str, regex: &Pattern, group: i64| extract(s, regex, group)),
    )
    .doc("One group of the first match; 0 is the whole match.", r#""took 12ms".extract("(\\d+)ms", 1)"#, r#""12""#)
    .scala("Rddsh.extract($0, $1, #2)");
    t.add(
        "String.captures(regex: Regex): Option[List[String]]",
        lift!(|s: &str, regex: &Pattern| all_captures(s, regex)).with_kernel(columns::captures),
    )
    .doc(
        "Groups 1 and up of the first match. One that took no part is empty.",
        r#""k=v".captures("(\\w)=(\\w)")"#,
        r#"Some(List("k", "v"))"#,
    )
    .scala("Rddsh.captures($0, $1)");
    t.add("String.findAll(regex: Regex): List[String]", lift!(|s: &str, regex: &Pattern| find_all(s, regex)))
        .doc("Every match.", r#""a1b22".findAll("[0-9]+")"#, r#"List("1", "22")"#)
        .scala("Rddsh.findAll($0, $1)");
    t.add("String.r: String", written("self")).doc(
        "A regex is its text. It is also a pattern, whose parts are its groups.",
        r#"date = "(\\d+)-(\\d+)".r; "12-31" match { case date(month, _) => month }"#,
        r#""12""#,
    );
    t.add("String.findFirstIn(text: String): Option[String]", written("Option(text.extract(self, 0))"));
    t.add("String.findAllIn(text: String): List[String]", written("text.findAll(self)"));
    t.add(
        "String.replaceAllIn(text: String, replacement: String): String",
        written("text.replaceAll(self, replacement)"),
    );
}

fn splits_at_plain_text(call: &dyn Call) -> bool {
    let regex = call.constant(1).map_or("", Value::str);
    call.is_given(2, 0i64) && !regex.is_empty() && regex.chars().all(|c| c.is_ascii() && !r"\^$.|?*+()[]{}".contains(c))
}

fn split<'t>(text: &'t str, regex: &Pattern, limit: i64) -> Result<Vec<&'t str>, String> {
    let mut pieces = Vec::new();
    regex.split(text, limit, &mut regex.new_groups(), &mut pieces)?;
    Ok(pieces)
}

fn extract<'t>(text: &'t str, regex: &Pattern, group: i64) -> Result<Option<&'t str>, String> {
    if !(0..=regex.group_count() as i64).contains(&group) {
        return Err(format!(
            "the regex has no group {group}; put parentheses around the part to extract, or ask for group 0"
        ));
    }
    let mut groups = regex.new_groups();
    Ok(regex.search(text, &mut groups)?.then(|| groups.get(group as usize)).flatten().map(|span| &text[span]))
}

pub(super) fn captured<'t>(text: &'t str, regex: &Pattern, groups: &Groups) -> impl Iterator<Item = &'t str> {
    (1..=regex.group_count()).map(move |group| groups.get(group).map_or("", |span| &text[span]))
}

fn all_captures<'t>(text: &'t str, regex: &Pattern) -> Result<Option<Vec<&'t str>>, String> {
    let mut groups = regex.new_groups();
    Ok(regex.search(text, &mut groups)?.then(|| captured(text, regex, &groups).collect()))
}

fn find_all<'t>(text: &'t str, regex: &Pattern) -> Result<Vec<&'t str>, String> {
    let mut found = Vec::new();
    regex.each_match(text, &mut regex.new_groups(), |span, _| {
        found.push(&text[span]);
        check_strings(found.len()).map(|()| true)
    })?;
    Ok(found)
}
