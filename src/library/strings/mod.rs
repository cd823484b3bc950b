//! Functions on strings. They count and order by code point.

mod columns;
mod parsing;
mod regexes;

pub use parsing::not_a;

use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use crate::data::Value;
use crate::data::limits::{check_bytes, check_strings, saturated};
use crate::data::text::quoted;
use crate::library::lift::lift;
use crate::library::table::{plain, written};
use crate::library::{Call, INTERNAL, Table, Tag};

pub fn add(t: &mut Table) {
    t.section = "Strings";
    t.add("String.+(other: String): String", plain(concatenate).with_kernel(columns::concatenate))
        .doc("Joins text with anything, which is written as by `toString`.", r#""n" + 1 + 2"#, r#""n12""#)
        .scala("$0 + $1");
    t.add("String.++(other: String): String", plain(concatenate).with_kernel(columns::concatenate)).scala("$0 + $1");
    t.add(
        "String.*(times: Int): String",
        lift!(|s: &str, n: i64| check_bytes(s.len().saturating_mul(saturated(n.max(0))))
            .map(|()| s.repeat(saturated(n.max(0))))),
    )
    .doc("Repeats it.", r#""ab" * 2"#, r#""abab""#)
    .scala("$0 * #1");
    t.add("String.length|size: Int", lift!(|s: &str| char_count(s)))
        .doc("How many characters it has.", r#""héllo".length"#, "5")
        .scala("Rddsh.length($0)");
    t.add("String.isEmpty: Boolean", lift!(|s: &str| s.is_empty()))
        .doc("Whether it has no characters.", r#""".isEmpty"#, "true")
        .scala("$0.isEmpty")
        .tag(Tag::NeverFails);
    t.add("String.nonEmpty: Boolean", lift!(|s: &str| !s.is_empty()))
        .doc("Whether it has any.", r#"" ".nonEmpty"#, "true")
        .scala("$0.nonEmpty")
        .tag(Tag::NeverFails);
    t.add("String.trim: String", lift!(|s: &str| s.trim_matches(|c| c <= ' ')))
        .doc("Drops spaces, tabs and line ends from both ends.", r#"" a b ".trim"#, r#""a b""#)
        .scala("$0.trim");
    t.add("String.strip: String", lift!(|s: &str| s.trim_matches(is_java_space)))
        .doc("Drops Unicode's white space from both ends, or from one.", r#"" a ".strip"#, r#""a""#)
        .scala("$0.strip");
    t.add("String.stripLeading: String", lift!(|s: &str| s.trim_start_matches(is_java_space))).scala("$0.stripLeading");
    t.add("String.stripTrailing: String", lift!(|s: &str| s.trim_end_matches(is_java_space))).scala("$0.stripTrailing");
    t.add(
        "String.toLowerCase: String",
        lift!(|s: &str| s.to_lowercase())
            .with_kernel(|args, _| columns::recase(args, str::make_ascii_lowercase, str::to_lowercase)),
    )
    .doc("In lower case.", r#""Été".toLowerCase"#, r#""été""#)
    .scala("$0.toLowerCase(Locale.ROOT)");
    t.add(
        "String.toUpperCase: String",
        lift!(|s: &str| s.to_uppercase())
            .with_kernel(|args, _| columns::recase(args, str::make_ascii_uppercase, str::to_uppercase)),
    )
    .doc("In upper case.", r#""straße".toUpperCase"#, r#""STRASSE""#)
    .scala("$0.toUpperCase(Locale.ROOT)");
    t.add("String.words: List[String]", lift!(|s: &str| s.unicode_words().collect::<Vec<_>>()))
        .doc(
            "Its words, by Unicode's rules, without punctuation.",
            r#""It's late, go!".words"#,
            r#"List("It's", "late", "go")"#,
        )
        .scala("Rddsh.words($0)");
    t.add("String.contains(part: String): Boolean", lift!(|s: &str, part: &str| s.contains(part)))
        .doc("Whether `part` is in it.", r#""harbour".contains("bo")"#, "true")
        .scala("$0.contains($1)")
        .tag(Tag::NeverFails);
    t.add("String.startsWith(prefix: String): Boolean", lift!(|s: &str, prefix: &str| s.starts_with(prefix)))
        .doc("Whether it starts so.", r#""harbour".startsWith("ha")"#, "true")
        .scala("$0.startsWith($1)")
        .tag(Tag::NeverFails);
    t.add("String.endsWith(suffix: String): Boolean", lift!(|s: &str, suffix: &str| s.ends_with(suffix)))
        .doc("Whether it ends so.", r#""a.log".endsWith(".log")"#, "true")
        .scala("$0.endsWith($1)")
        .tag(Tag::NeverFails);
    t.add(
        "String.indexOf(part: String, from: Int = 0): Int",
        lift!(|s: &str, part: &str, from: i64| index_of(s, part, from)),
    )
    .doc("Where `part` first starts, or -1.", r#""harbour".indexOf("r")"#, "2")
    .scala("Rddsh.indexOf($0, $1, $2)");
    t.add(
        "String.lastIndexOf(part: String): Int",
        lift!(|s: &str, part: &str| s.rfind(part).map_or(-1, |at| char_count(&s[..at]))),
    )
    .doc("Where `part` last starts, or -1.", r#""harbour".lastIndexOf("r")"#, "6")
    .scala("Rddsh.lastIndexOf($0, $1)");
    t.add("String.substring(begin: Int): String", lift!(|s: &str, begin: i64| substring(s, begin, char_count(s))))
        .doc(
            "From `begin` up to `end`, or to its end. An index outside it is an error.",
            r#""harbour".substring(1, 4)"#,
            r#""arb""#,
        )
        .scala("Rddsh.substringFrom($0, $1)");
    t.add(
        "String.substring(begin: Int, end: Int): String",
        lift!(|s: &str, begin: i64, end: i64| substring(s, begin, end)),
    )
    .scala("Rddsh.substring($0, $1, $2)");
    t.add(
        "String.charAt|apply(index: Int): Char",
        lift!(|s: &str, index: i64| substring(s, index, index.saturating_add(1))),
    )
    .doc("One character.", r#""tide"(0)"#, r#""t""#)
    .scala("Rddsh.charAt($0, $1)");
    t.add("String.head: Char", lift!(|s: &str| substring(s, 0, 1)))
        .doc("Its first character.", r#""tide".head"#, r#""t""#)
        .scala("Rddsh.charAt($0, 0)");
    t.add("String.last: Char", lift!(|s: &str| substring(s, char_count(s) - 1, char_count(s))))
        .doc("Its last character.", r#""tide".last"#, r#""e""#)
        .scala("Rddsh.charAt($0.reverse, 0)");
    t.add("String.take(n: Int): String", lift!(|s: &str, n: i64| &s[..offset(s, n)]))
        .doc("At most its first `n` characters.", r#""harbour".take(3)"#, r#""har""#)
        .scala("Rddsh.take($0, $1)");
    t.add("String.drop(n: Int): String", lift!(|s: &str, n: i64| &s[offset(s, n)..]))
        .doc("All but its first `n` characters.", r#""harbour".drop(3)"#, r#""bour""#)
        .scala("Rddsh.drop($0, $1)");
    t.add(
        "String.takeRight(n: Int): String",
        lift!(|s: &str, n: i64| &s[offset(s, char_count(s).saturating_sub(n))..]),
    )
    .doc("At most its last `n` characters.", r#""harbour".takeRight(3)"#, r#""our""#)
    .scala("Rddsh.take($0.reverse, $1).reverse");
    t.add(
        "String.dropRight(n: Int): String",
        lift!(|s: &str, n: i64| &s[..offset(s, char_count(s).saturating_sub(n))]),
    )
    .doc("All but its last `n` characters.", r#""harbour".dropRight(3)"#, r#""harb""#)
    .scala("Rddsh.drop($0.reverse, $1).reverse");
    t.add("String.reverse: String", lift!(|s: &str| reversed(s)))
        .doc("Backwards.", r#""tide".reverse"#, r#""edit""#)
        .scala("$0.reverse");
    t.add(
        "String.stripPrefix(prefix: String): String",
        lift!(|s: &str, prefix: &str| s.strip_prefix(prefix).unwrap_or(s)),
    )
    .doc("Without `prefix`, if it starts so.", r#""/shop".stripPrefix("/")"#, r#""shop""#)
    .scala("$0.stripPrefix($1)");
    t.add(
        "String.stripSuffix(suffix: String): String",
        lift!(|s: &str, suffix: &str| s.strip_suffix(suffix).unwrap_or(s)),
    )
    .doc("Without `suffix`, if it ends so.", r#""a.log".stripSuffix(".log")"#, r#""a""#)
    .scala("$0.stripSuffix($1)");
    t.add(
        "String.replace(old: String, new: String): String",
        lift!(|s: &str, old: &str, new: &str| replace(s, old, new)),
    )
    .doc("Replaces plain text.", r#""a.b.c".replace(".", "/")"#, r#""a/b/c""#)
    .scala("$0.replace($1, $2)");
    t.add("String.toList|toSeq|toArray|toCharArray: List[Char]", lift!(|s: &str| check_strings(char_count(s) as usize).map(|()| s.split_inclusive(|_| true).collect::<Vec<_>>()))).doc("Its characters.", r#""ab".toList"#, r#"List("a", "b")"#).scala("Rddsh.characters($0)");
    t.add(
        "String.equalsIgnoreCase(other: String): Boolean",
        written("self.toUpperCase.toLowerCase == other.toUpperCase.toLowerCase"),
    )
    .doc("Whether they differ only in case.", r#""a".equalsIgnoreCase("A")"#, "true");
    t.add("String.concat(other: String): String", written("self + other")).doc(
        "The same as `+`.",
        r#""a".concat("b")"#,
        r#""ab""#,
    );
    t.add("String.capitalize: String", written("self.take(1).toUpperCase + self.drop(1)")).doc(
        "With its first letter in upper case.",
        r#""tide".capitalize"#,
        r#""Tide""#,
    );
    t.add("String.stripMargin: String", written(r#"self.replaceAll("(?m)^[ \\t]*\\|", "")"#)).doc(
        "Each line without what stands up to a `|` at its start.",
        r#""  |a".stripMargin"#,
        r#""a""#,
    );
    t.add("String.isBlank: Boolean", written("self.trim.isEmpty")).doc(
        "Whether it is only spaces.",
        r#"" ".isBlank"#,
        "true",
    );
    t.add(
        "String.compareTo|compare(other: String): Int",
        written(
            "self.toList.zip(other.toList).find(p => p._1 != p._2).map(p => p._1 - p._2).getOrElse(self.length - \
         other.length)",
        ),
    )
    .doc("Below, at or above 0, as it comes before, with or after `other`.", r#""a".compareTo("c")"#, "-2");

    t.section = INTERNAL;
    t.add(r#"s""(parts: String*): String"#, plain(concatenate).with_kernel(columns::concatenate))
        .tag(Tag::Interpolates);
    regexes::add(t);
    parsing::add(t);
}

/// Java's `Character.isWhitespace`, which leaves out the spaces that do not break.
fn is_java_space(c: char) -> bool {
    ('\u{1c}'..='\u{1f}').contains(&c)
        || c.is_whitespace() && !matches!(c, '\u{85}' | '\u{a0}' | '\u{2007}' | '\u{202f}')
}

/// Appends in place when nothing else holds the first part, as in a fold.
fn concatenate(args: &mut [Value], _: &dyn Call) -> Result<Value, String> {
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
