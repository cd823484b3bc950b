//! Chars, formatting, and more functions on strings.

use crate::data::text::{quoted, to_string};
use crate::data::{Type, Value};
use crate::eval::{Effect, Expr};
use crate::jvm::format;
use crate::library::lift::lift;
use crate::library::{Body, Code, INTERNAL, Table, effect, plain, written};

/// These come before the functions of strings, which a Char also has.
pub fn add_chars(t: &mut Table) {
    t.section = "Chars";
    t.add("Char.toInt|toLong: Int", lift!(|c: &str| code(c)))
        .doc(
            "Its code. In arithmetic with a number, it counts as that.",
            "('a'.toInt, ('a' + 1).toChar)",
            r#"(97, "b")"#,
        )
        .add("Char.toDouble: Double", written("self.toInt.toDouble"))
        .add("Int.toChar: Char", lift!(|code: i64| character(code)));
    t.add("Char.asDigit: Int", lift!(|c: &str| first(c).to_digit(36).map_or(-1, i64::from))).doc(
        "The digit that it is, or -1.",
        "'7'.asDigit",
        "7",
    );
    t.add("Char.isDigit: Boolean", written(r#"self.matches("\\p{Nd}")"#))
        .doc("Its kind.", "('7'.isDigit, '7'.isLetter)", "(true, false)")
        .add("Char.isLetter: Boolean", written(r#"self.matches("\\p{L}")"#))
        .add("Char.isLetterOrDigit: Boolean", written(r#"self.matches("[\\p{L}\\p{Nd}]")"#))
        .add("Char.isUpper: Boolean", written(r#"self.matches("\\p{Lu}")"#))
        .add("Char.isLower: Boolean", written(r#"self.matches("\\p{Ll}")"#))
        .add("Char.isWhitespace: Boolean", written(r#"self.matches("\\s")"#));
    t.add("Char.toUpper: Char", written("{ upper = self.toUpperCase; if (upper.length == 1) upper.head else self }"))
        .doc("In the other case.", "'a'.toUpper", r#""A""#)
        .add("Char.toLower: Char", written("self.toLowerCase.head"));
    t.add("Char.to(end: Char, step: Int = 1): List[Char]", written("(self.toInt to end.toInt by step).map(_.toChar)"))
        .doc("The Chars up to `end`.", "('a' to 'c').mkString", r#""abc""#)
        .add(
            "Char.until(end: Char, step: Int = 1): List[Char]",
            written("(self.toInt until end.toInt by step).map(_.toChar)"),
        );
}

pub fn add(t: &mut Table) {
    t.section = "More on strings";
    t.add("String.format(values: Any*): String", plain(formatted)).doc(r#"Fills in `%s %d %f %e %g %x %o %b %c %n %%`, with flags, widths and decimals, as Java does. So does `f"$x%.2f"`."#, r#""%-3s%05.1f".format("a", 2.25)"#, r#""a  002.3""#)
        .add(" String.format(format: String, values: Any*): String", plain(formatted))
        .add("Any.formatted(format: String): String", written("format.format(self)"));
    t.add("print(value: Any): Unit", effect(|a, call| Effect::Print(to_string(&a[0], &call.args[0].ty))))
        .doc(
            "Prints with no line end. A line shows once it is ended, or when something else is shown.",
            r#"print("a"); printf("%d%n", 1)"#,
            "a1",
        )
        .add("printf(format: String, values: Any*): Unit", Code(Body::Recipe, None));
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
    t.add("String.toBoolean: Boolean", written(r#"self.toLowerCase match { case "true" => true; case "false" => false; case _ => sys.error(self + " is not a Boolean") }"#)).doc("The Boolean that it spells, or an error.", r#""True".toBoolean"#, "true");
    t.add("String.compareTo|compare(other: String): Int", written("self.toList.zip(other.toList).find(p => p._1 != p._2).map(p => p._1 - p._2).getOrElse(self.length - other.length)")).doc("Below, at or above 0, as it comes before, with or after `other`.", r#""a".compareTo("c")"#, "-2");
    t.add("String.r: String", written("self"))
        .doc(
            "A regex is its text. It is also a pattern, whose parts are its groups.",
            r#"date = "(\\d+)-(\\d+)".r; "12-31" match { case date(month, _) => month }"#,
            r#""12""#,
        )
        .add("String.findFirstIn(text: String): String?", written("text.extract(self, 0)"))
        .add("String.findAllIn(text: String): List[String]", written("text.findAll(self)"))
        .add(
            "String.replaceAllIn(text: String, replacement: String): String",
            written("text.replaceAll(self, replacement)"),
        );
    t.add(" Integer.parseInt|Integer.valueOf|Long.parseLong(text: String): Int", written("text.toString.toInt"))
        .doc("Java's spellings of `toInt`, `toDouble` and `toString`.", r#"Integer.parseInt("12")"#, "12")
        .add(" Double.parseDouble(text: String): Double", written("text.toString.toDouble"))
        .add(" String.valueOf(value: Any): String", written("value.toString"));

    t.section = INTERNAL;
    t.add(r#"f""(format: String, values: Any*): String"#, plain(formatted));
}

fn formatted(args: &mut [Value], call: &Expr) -> Result<Value, String> {
    let types: Vec<&Type> = call.args[1..].iter().map(|arg| &arg.ty).collect();
    format(args[0].str(), &args[1..], &types).map(Value::from)
}

fn first(text: &str) -> char {
    text.chars().next().unwrap_or('\0')
}

fn code(text: &str) -> Result<i64, String> {
    if text.chars().count() != 1 {
        return Err(format!("{} is not one character, so it has no code; use toString first", quoted(text)));
    }
    Ok(u32::from(first(text)).into())
}

fn character(code: i64) -> Result<String, String> {
    let found = u32::try_from(code).ok().and_then(char::from_u32);
    found.map(String::from).ok_or_else(|| format!("no character has the code {code}"))
}
