//! The parts of JSON text. As in Spark, `NaN` and `Infinity` are numbers, and a string may hold half a surrogate pair.
//!
//! Each function is given the text of one value, and gives nothing if that is of another kind or not valid.

mod cursor;

use std::borrow::Cow;

pub use cursor::{Cursor, MAX_DEPTH};

/// A cursor to which line ends are spaces.
pub type FreeCursor<'t> = Cursor<'t, true>;

/// The one value in `text`, without the spaces around it.
pub fn value(text: &str) -> Option<&str> {
    let mut cursor = FreeCursor { text, at: 0 };
    cursor.value().filter(|_| cursor.peek().is_none())
}

/// An object's names in order, each with the text of its value.
pub fn entries(text: &str) -> Option<Vec<(Cow<'_, str>, &str)>> {
    members(text, *b"{}", |cursor| {
        let name = cursor.unescaped()?;
        Some((name, cursor.eat(b':').then(|| cursor.value())??))
    })
}

pub fn items(text: &str) -> Option<Vec<&str>> {
    members(text, *b"[]", Cursor::value)
}

fn members<'t, T>(
    text: &'t str,
    [open, close]: [u8; 2],
    read: impl Fn(&mut FreeCursor<'t>) -> Option<T>,
) -> Option<Vec<T>> {
    let (mut cursor, mut members) = (Cursor { text, at: 0 }, Vec::new());
    let mut has_more = !cursor.eat(open).then(|| cursor.eat(close))?;
    while has_more {
        members.push(read(&mut cursor)?);
        has_more = cursor.has_more(close)?;
    }
    Some(members)
}

pub fn string(text: &str) -> Option<Cow<'_, str>> {
    FreeCursor { text, at: 0 }.unescaped()
}

/// The inside of a valid string, with its escapes undone. Half a surrogate pair becomes U+FFFD.
fn unescape(mut rest: &str) -> Option<String> {
    let mut text = String::with_capacity(rest.len());
    while let Some(at) = rest.find('\\') {
        text.push_str(&rest[..at]);
        rest = &rest[at..];
        if rest.starts_with("\\u") {
            let units = std::iter::from_fn(|| {
                let (digits, after) = rest.strip_prefix("\\u")?.split_at(4);
                rest = after;
                u16::from_str_radix(digits, 16).ok()
            });
            text.extend(char::decode_utf16(units).map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)));
            continue;
        }
        text.push(match rest.as_bytes().get(1)? {
            b'b' => '\u{8}',
            b'f' => '\u{c}',
            b'n' => '\n',
            b'r' => '\r',
            b't' => '\t',
            itself => char::from(*itself),
        });
        rest = &rest[2..];
    }
    Some(text + rest)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn plain_json_reads_as_serde_reads_it(
            text in r#"([\[\]{},: \n]|"a":|-?[01](\.5)?(e1)?|null|"(é|\\[nt"\\/x]|\\u00e9|\\ud83d\\ude00){0,3}"){1,6}"#,
        ) {
            let theirs = serde_json::from_str::<serde_json::Value>(&text).ok();
            prop_assert_eq!(super::value(&text).is_some(), serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok());
            let string = super::value(&text).and_then(super::string);
            prop_assert_eq!(string.as_deref(), theirs.as_ref().and_then(|json| json.as_str()));
        }
    }
}
