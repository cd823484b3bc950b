//! Functions on strings. They count and order by code point.

mod columns;

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::lift::lift;
use super::{Table, plain};
use crate::data::Value;
use crate::data::limits::{check_bytes, check_strings, saturated};
use crate::data::text::quoted;
use crate::eval::Expr;
use crate::jvm::regexes::{Groups, Pattern};

pub fn add(t: &mut Table) {
    t.section = "Strings";
    t.add("String.+(other: String): String", plain(concatenate).with_kernel(columns::concatenate))
        .doc("Joins text with anything, which is written as by `toString`.", r#""n" + 1 + 2"#, r#""n12""#)
        .add("String.++(other: String): String", plain(concatenate).with_kernel(columns::concatenate));
    t.add(
        "String.*(times: Int): String",
        lift!(|s: &str, n: i64| check_bytes(s.len().saturating_mul(saturated(n.max(0))))
            .map(|()| s.repeat(saturated(n.max(0))))),
    )
    .doc("Repeats it.", r#""ab" * 2"#, r#""abab""#);
    t.add("String.length|size: Int", lift!(|s: &str| char_count(s))).doc(
        "How many characters it has.",
        r#""héllo".length"#,
        "5",
    );
    t.add("String.isEmpty: Boolean", lift!(|s: &str| s.is_empty())).doc(
        "Whether it has no characters.",
        r#""".isEmpty"#,
        "true",
    );
    t.add("String.nonEmpty: Boolean", lift!(|s: &str| !s.is_empty())).doc(
        "Whether it has any.",
        r#"" ".nonEmpty"#,
        "true",
    );
    t.add("String.trim: String", lift!(|s: &str| s.trim_matches(|c| c <= ' '))).doc(
        "Drops spaces, tabs and line ends from both ends.",
        r#"" a b ".trim"#,
        r#""a b""#,
    );
    t.add(
        "String.toLowerCase: String",
        lift!(|s: &str| s.to_lowercase())
            .with_kernel(|args, _| columns::recase(args, str::make_ascii_lowercase, str::to_lowercase)),
    )
    .doc("In lower case.", r#""Été".toLowerCase"#, r#""été""#);
    t.add(
        "String.toUpperCase: String",
        lift!(|s: &str| s.to_uppercase())
            .with_kernel(|args, _| columns::recase(args, str::make_ascii_uppercase, str::to_uppercase)),
    )
    .doc("In upper case.", r#""straße".toUpperCase"#, r#""STRASSE""#);
    t.add("String.split(regex: Regex, limit: Int = 0): List[String]", lift!(|s: &str, regex: &Pattern, limit: i64| split(s, regex, limit)).with_kernel(columns::split))
        .doc(
            "Cuts it at each match, or at a character such as `'|'`. Empty pieces at the end are dropped unless `limit` is -1; a positive `limit` is the most pieces.",
            r#""a,b,,c,,".split(",")"#,
            r#"List("a", "b", "", "c")"#,
        );
    t.add("String.words: List[String]", lift!(|s: &str| s.unicode_words().collect::<Vec<_>>())).doc(
        "Its words, by Unicode's rules, without punctuation.",
        r#""It's late, go!".words"#,
        r#"List("It's", "late", "go")"#,
    );
    t.add("String.contains(part: String): Boolean", lift!(|s: &str, part: &str| s.contains(part))).doc(
        "Whether `part` is in it.",
        r#""harbour".contains("bo")"#,
        "true",
    );
    t.add("String.startsWith(prefix: String): Boolean", lift!(|s: &str, prefix: &str| s.starts_with(prefix))).doc(
        "Whether it starts so.",
        r#""harbour".startsWith("ha")"#,
        "true",
    );
    t.add("String.endsWith(suffix: String): Boolean", lift!(|s: &str, suffix: &str| s.ends_with(suffix))).doc(
        "Whether it ends so.",
        r#""a.log".endsWith(".log")"#,
        "true",
    );
    t.add(
        "String.indexOf(part: String, from: Int = 0): Int",
        lift!(|s: &str, part: &str, from: i64| index_of(s, part, from)),
    )
    .doc("Where `part` first starts, or -1.", r#""harbour".indexOf("r")"#, "2");
    t.add(
        "String.lastIndexOf(part: String): Int",
        lift!(|s: &str, part: &str| s.rfind(part).map_or(-1, |at| char_count(&s[..at]))),
    )
    .doc("Where `part` last starts, or -1.", r#""harbour".lastIndexOf("r")"#, "6");
    t.add("String.substring(begin: Int): String", lift!(|s: &str, begin: i64| substring(s, begin, char_count(s))))
        .doc(
            "From `begin` up to `end`, or to its end. An index outside it is an error.",
            r#""harbour".substring(1, 4)"#,
            r#""arb""#,
        )
        .add(
            "String.substring(begin: Int, end: Int): String",
            lift!(|s: &str, begin: i64, end: i64| substring(s, begin, end)),
        );
    t.add(
        "String.charAt|apply(index: Int): Char",
        lift!(|s: &str, index: i64| substring(s, index, index.saturating_add(1))),
    )
    .doc("One character.", r#""tide"(0)"#, r#""t""#);
    t.add("String.head: Char", lift!(|s: &str| substring(s, 0, 1))).doc(
        "Its first character.",
        r#""tide".head"#,
        r#""t""#,
    );
    t.add("String.last: Char", lift!(|s: &str| substring(s, char_count(s) - 1, char_count(s)))).doc(
        "Its last character.",
        r#""tide".last"#,
        r#""e""#,
    );
    t.add("String.take(n: Int): String", lift!(|s: &str, n: i64| &s[..offset(s, n)])).doc(
        "At most its first `n` characters.",
        r#""harbour".take(3)"#,
        r#""har""#,
    );
    t.add("String.drop(n: Int): String", lift!(|s: &str, n: i64| &s[offset(s, n)..])).doc(
        "All but its first `n` characters.",
        r#""harbour".drop(3)"#,
        r#""bour""#,
    );
    t.add(
        "String.takeRight(n: Int): String",
        lift!(|s: &str, n: i64| &s[offset(s, char_count(s).saturating_sub(n))..]),
    )
    .doc("At most its last `n` characters.", r#""harbour".takeRight(3)"#, r#""our""#);
    t.add(
        "String.dropRight(n: Int): String",
        lift!(|s: &str, n: i64| &s[..offset(s, char_count(s).saturating_sub(n))]),
    )
    .doc("All but its last `n` characters.", r#""harbour".dropRight(3)"#, r#""harb""#);
    t.add("String.reverse: String", lift!(|s: &str| reversed(s))).doc("Backwards.", r#""tide".reverse"#, r#""edit""#);
    t.add(
        "String.stripPrefix(prefix: String): String",
        lift!(|s: &str, prefix: &str| s.strip_prefix(prefix).unwrap_or(s)),
    )
    .doc("Without `prefix`, if it starts so.", r#""/shop".stripPrefix("/")"#, r#""shop""#);
    t.add(
        "String.stripSuffix(suffix: String): String",
        lift!(|s: &str, suffix: &str| s.strip_suffix(suffix).unwrap_or(s)),
    )
    .doc("Without `suffix`, if it ends so.", r#""a.log".stripSuffix(".log")"#, r#""a""#);
    t.add(
        "String.replace(old: String, new: String): String",
        lift!(|s: &str, old: &str, new: &str| replace(s, old, new)),
    )
    .doc("Replaces plain text.", r#""a.b.c".replace(".", "/")"#, r#""a/b/c""#);
    t.add(
        "String.replaceAll(regex: Regex, replacement: String): String",
        lift!(|s: &str, regex: &Pattern, new: &str| regex.replace(s, new, usize::MAX)),
    )
    .doc(
        "Replaces each match; `$1` is its first group.",
        r#""a1b22".replaceAll("([0-9]+)", "<$1>")"#,
        r#""a<1>b<22>""#,
    );
    t.add(
        "String.replaceFirst(regex: Regex, replacement: String): String",
        lift!(|s: &str, regex: &Pattern, new: &str| regex.replace(s, new, 1)),
    )
    .doc("Replaces the first match.", r#""a1b2".replaceFirst("[0-9]", "")"#, r#""ab2""#);
    t.add("String.matches(regex: Regex): Boolean", lift!(|s: &str, regex: &Pattern| regex.matches_whole(s))).doc(
        "Whether the regex matches all of it.",
        r#""404".matches("\\d+")"#,
        "true",
    );
    t.add(
        "String.extract(regex: Regex, group: Int = 1): String?",
        lift!(|s: &str, regex: &Pattern, group: i64| extract(s, regex, group)),
    )
    .doc("One group of the first match; 0 is the whole match.", r#""took 12ms".extract("(\\d+)ms", 1)"#, r#""12""#);
    t.add(
        "String.captures(regex: Regex): List[String]?",
        lift!(|s: &str, regex: &Pattern| all_captures(s, regex)).with_kernel(columns::captures),
    )
    .doc(
        "Groups 1 and up of the first match. One that took no part is empty.",
        r#""k=v".captures("(\\w)=(\\w)")"#,
        r#"List("k", "v")"#,
    );
    t.add("String.findAll(regex: Regex): List[String]", lift!(|s: &str, regex: &Pattern| find_all(s, regex))).doc(
        "Every match.",
        r#""a1b22".findAll("[0-9]+")"#,
        r#"List("1", "22")"#,
    );
    t.add(
        "String.toInt|toLong: Int",
        lift!(|s: &str| s.parse::<i64>().map_err(|_| not_a(s, "an Int", "toIntOption"))).with_kernel(columns::to_int),
    )
    .doc("The Int that it spells, or an error.", r#""12".toInt + 1"#, "13");
    t.add("String.toIntOption|toLongOption: Int?", lift!(|s: &str| s.parse::<i64>().ok())).doc(
        "The Int that it spells, or None.",
        r#""twelve".toIntOption"#,
        "None",
    );
    t.add(
        "String.toDouble: Double",
        lift!(|s: &str| parse_double(s).ok_or_else(|| not_a(s, "a Double", "toDoubleOption")))
            .with_kernel(columns::to_double),
    )
    .doc("The Double that it spells, or an error.", r#""2.5".toDouble"#, "2.5");
    t.add("String.toDoubleOption: Double?", lift!(|s: &str| parse_double(s))).doc(
        "The Double that it spells, or None.",
        r#""1e3".toDoubleOption"#,
        "1000.0",
    );
    t.add(
        "String.toList|toSeq|toArray|toCharArray: List[Char]",
        lift!(|s: &str| check_strings(char_count(s) as usize).map(|()| s.split_inclusive(|_| true).collect::<Vec<_>>())),
    )
    .doc("Its characters.", r#""ab".toList"#, r#"List("a", "b")"#);
    t.later(super::json::add);

    t.section = super::INTERNAL;
    t.add("s\"\"(parts: String*): String", plain(concatenate).with_kernel(columns::concatenate));
}

pub fn not_a(text: &str, what: &str, lenient: &str) -> String {
    format!("{} is not {what}; use {lenient} to get None for such text", quoted(text))
}

/// Appends in place when nothing else holds the first part, as in a fold.
fn concatenate(args: &mut [Value], _: &Expr) -> Result<Value, String> {
    check_bytes(args.iter().map(|part| part.str().len()).sum())?;
    let mut joined = std::mem::take(&mut args[0]);
    if let Value::Str(text) = &mut joined {
        Arc::make_mut(text).extend(args[1..].iter().map(Value::str));
    }
    Ok(joined)
}

fn replace(text: &str, old: &str, new: &str) -> Result<String, String> {
    if check_bytes(text.len().saturating_mul(new.len())).is_err() {
        check_bytes(text.matches(old).count().saturating_mul(new.len()))?;
    }
    Ok(text.replace(old, new))
}

fn reversed(text: &str) -> String {
    let bytes = text.is_ascii().then(|| String::from_utf8(text.bytes().rev().collect()).ok());
    bytes.flatten().unwrap_or_else(|| text.chars().rev().collect())
}

fn char_count(text: &str) -> i64 {
    (if text.is_ascii() { text.len() } else { text.chars().count() }) as i64
}

/// Where character `index` starts, or the nearer end.
fn offset(text: &str, index: i64) -> usize {
    let index = saturated(index.max(0)).min(text.len());
    if text.as_bytes()[..index].is_ascii() {
        index
    } else {
        text.char_indices().nth(index).map_or(text.len(), |(at, _)| at)
    }
}

fn substring(text: &str, begin: i64, end: i64) -> Result<&str, String> {
    if begin < 0 || begin > end || end > char_count(text) {
        let length = char_count(text);
        return Err(format!(
            "characters {begin} until {end} are outside {}, which has {length}; take and drop never fail",
            quoted(text)
        ));
    }
    Ok(&text[offset(text, begin)..offset(text, end)])
}

fn index_of(text: &str, part: &str, from: i64) -> i64 {
    let start = offset(text, from);
    text[start..].find(part).map_or(-1, |at| char_count(&text[..start + at]))
}

/// As Java reads it: spaces around it are allowed, and `inf` is not.
fn parse_double(text: &str) -> Option<f64> {
    let text = text.trim_matches(|c| c <= ' ');
    match text.trim_start_matches(['+', '-']) {
        "NaN" | "Infinity" => text.parse().ok(),
        digits if digits.starts_with(char::is_alphabetic) => None,
        _ => text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse().ok(),
    }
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

fn captured<'t>(text: &'t str, regex: &Pattern, groups: &Groups) -> impl Iterator<Item = &'t str> {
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
