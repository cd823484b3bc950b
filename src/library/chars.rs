//! Chars. These come before the functions of strings, which a Char also has.

use crate::data::text::quoted;
use crate::library::Table;
use crate::library::lift::lift;
use crate::library::table::written;

pub fn add(t: &mut Table) {
    t.section = "Chars";
    t.add("Char.toInt: Int", lift!(|c: &str| code(c)))
        .doc(
            "Its code. In arithmetic it counts as that, and beside a String as text.",
            "('a'.toInt, 'a' + 'b', ('a' + 1).toChar)",
            r#"(97, 195, "b")"#,
        )
        .scala("Rddsh.codeOf($0)");
    t.add("Char.toLong: Long", written("self.toInt.toLong"));
    t.add("Char.toFloat: Float", written("self.toInt.toFloat"));
    t.add("Char.toDouble: Double", written("self.toInt.toDouble"));
    t.add("Int.toChar: Char", lift!(|code: i64| character(code))).scala("Character.toString(#0)");
    t.add("Char.asDigit: Int", lift!(|c: &str| first(c).to_digit(36).map_or(-1, i64::from)))
        .doc("The digit that it is, or -1.", "'7'.asDigit", "7")
        .scala("Character.digit($0.codePointAt(0), 36).toLong");
    t.add("Char.isDigit: Boolean", written(r#"self.matches("\\p{Nd}")"#)).doc(
        "Its kind.",
        "('7'.isDigit, '7'.isLetter)",
        "(true, false)",
    );
    t.add("Char.isLetter: Boolean", written(r#"self.matches("\\p{L}")"#));
    t.add("Char.isLetterOrDigit: Boolean", written(r#"self.matches("[\\p{L}\\p{Nd}]")"#));
    t.add("Char.isUpper: Boolean", written(r#"self.matches("\\p{Lu}")"#));
    t.add("Char.isLower: Boolean", written(r#"self.matches("\\p{Ll}")"#));
    t.add("Char.isWhitespace: Boolean", written(r#"self.matches("\\s")"#));
    t.add("Char.toUpper: Char", written("{ upper = self.toUpperCase; if (upper.length == 1) upper.head else self }"))
        .doc("In the other case.", "'a'.toUpper", r#""A""#);
    t.add("Char.toLower: Char", written("self.toLowerCase.head"));
    t.add("Char.to(end: Char, step: Int = 1): List[Char]", written("(self.toInt to end.toInt by step).map(_.toChar)"))
        .doc("The Chars up to `end`.", "('a' to 'c').mkString", r#""abc""#);
    t.add(
        "Char.until(end: Char, step: Int = 1): List[Char]",
        written("(self.toInt until end.toInt by step).map(_.toChar)"),
    );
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
