//! Regular expressions with Java's meaning, on the `regex` crate.

mod straight;

use std::ops::Range;
use std::sync::OnceLock;

use regex::{CaptureLocations, Regex};

use crate::data::text::quoted;
use crate::syntax::{Diagnostic, Result};
use straight::Straight;

pub struct Pattern {
    regex: Regex,
    /// The same, anchored at both ends, for `matches`.
    whole: OnceLock<Option<Regex>>,
    straight: Option<Straight>,
}

/// Where each group matched; group 0 is the whole match.
pub struct Groups {
    spans: Vec<Option<Range<usize>>>,
    locations: Option<CaptureLocations>,
}

impl Groups {
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        self.spans.get(group)?.clone()
    }
}

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern> {
        let translated = translate(source);
        let regex = Regex::new(&translated).map_err(|error| {
            let reason = error.to_string();
            let reason = reason.lines().last().unwrap_or("").trim_start_matches("error: ");
            Diagnostic::error(format!("{} is not a valid regex: {reason}", quoted(source)))
                .help(format!("to match just this text, write {}", quoted(&regex::escape(source))))
        })?;
        Ok(Pattern { straight: Straight::new(&translated), regex, whole: OnceLock::new() })
    }

    /// The one ASCII character that the pattern matches, if that is all it does.
    pub fn single_byte(&self) -> Option<u8> {
        self.straight.as_ref()?.single_byte()
    }

    /// How many groups it has, besides the whole match.
    pub fn group_count(&self) -> usize {
        self.regex.captures_len() - 1
    }

    pub fn new_groups(&self) -> Groups {
        Groups { spans: vec![None; self.regex.captures_len()], locations: None }
    }

    /// Fills `groups` from the first match at or after `from`, and says whether there is one.
    pub fn search(&self, text: &str, from: usize, groups: &mut Groups) -> bool {
        if let Some(found) = self.straight.as_ref().and_then(|straight| straight.search(text, from, &mut groups.spans))
        {
            return found;
        }
        if let [whole] = &mut groups.spans[..] {
            *whole = self.regex.find_at(text, from).map(|found| found.range());
            return whole.is_some();
        }
        let locations = groups.locations.get_or_insert_with(|| self.regex.capture_locations());
        let found = self.regex.captures_read_at(locations, text, from).is_some();
        for (group, span) in groups.spans.iter_mut().enumerate() {
            *span = locations.get(group).map(|(start, end)| start..end);
        }
        found
    }

    pub fn matches_whole(&self, text: &str) -> bool {
        let whole = self.whole.get_or_init(|| Regex::new(&format!(r"\A(?:{})\z", self.regex.as_str())).ok());
        whole.as_ref().is_some_and(|whole| whole.is_match(text))
    }

    /// Shows each match to `visit` until it says false. As in Java, an empty match may follow another.
    pub fn each_match(&self, text: &str, groups: &mut Groups, mut visit: impl FnMut(Range<usize>, &Groups) -> bool) {
        let mut from = 0;
        while from <= text.len() && self.search(text, from, groups) {
            let Some(found) = groups.get(0) else { break };
            from = found.end
                + if found.is_empty() { text[found.end..].chars().next().map_or(1, char::len_utf8) } else { 0 };
            if !visit(found, groups) {
                break;
            }
        }
    }

    /// Adds the pieces that Java's `split` gives to `pieces`.
    pub fn split<'t>(&self, text: &'t str, limit: i64, groups: &mut Groups, pieces: &mut Vec<&'t str>) {
        let first = pieces.len();
        let mut start = 0;
        self.each_match(text, groups, |found, _| {
            let has_room = limit <= 0 || ((pieces.len() - first + 1) as i64) < limit;
            if has_room && found.end > 0 {
                pieces.push(&text[start..found.start]);
                start = found.end;
            }
            has_room
        });
        pieces.push(&text[start..]);
        while limit == 0 && !text.is_empty() && pieces[first..].last().is_some_and(|piece| piece.is_empty()) {
            pieces.pop();
        }
    }

    /// Replaces the first `most` matches. In `replacement`, `$1` is a group and `\$` a dollar sign.
    pub fn replace(&self, text: &str, replacement: &str, most: usize) -> std::result::Result<String, String> {
        let (mut out, mut done, mut left) = (String::with_capacity(text.len()), 0, most);
        let mut failure = None;
        self.each_match(text, &mut self.new_groups(), |found, groups| {
            out.push_str(&text[done..found.start]);
            done = found.end;
            left -= 1;
            failure = self.expand(replacement, text, groups, &mut out).err();
            left > 0 && failure.is_none()
        });
        failure.map_or_else(|| Ok(out + &text[done..]), Err)
    }

    fn expand(
        &self,
        replacement: &str,
        text: &str,
        groups: &Groups,
        out: &mut String,
    ) -> std::result::Result<(), String> {
        let mut rest = replacement.chars().peekable();
        while let Some(c) = rest.next() {
            match c {
                '\\' => out.extend(rest.next()),
                '$' => {
                    let mut group = None;
                    let longer = |group: Option<usize>, digit: char| {
                        Some(group.unwrap_or(0) * 10 + digit.to_digit(10)? as usize)
                            .filter(|n| *n <= self.group_count())
                    };
                    while let Some(digit) = rest.next_if(|digit| longer(group, *digit).is_some()) {
                        group = longer(group, digit);
                    }
                    let group = group
                        .ok_or("a $ in the replacement names no group of the regex; write \\\\$ for a dollar sign")?;
                    out.push_str(groups.get(group).map_or("", |span| &text[span]));
                }
                c => out.push(c),
            }
        }
        Ok(())
    }
}

/// Java's classes are ASCII where the crate's are Unicode, and a few escapes differ.
fn translate(source: &str) -> String {
    const POSIX: [&str; 13] = [
        "Alpha", "Alnum", "ASCII", "Blank", "Cntrl", "Digit", "Graph", "Lower", "Print", "Punct", "Space", "Upper",
        "XDigit",
    ];
    let mut out = String::new();
    let mut rest = source;
    while let Some((before, escaped)) = rest.split_once('\\') {
        out.push_str(before);
        let Some(letter) = escaped.chars().next() else { return out + "\\" };
        rest = &escaped[letter.len_utf8()..];
        let not = if letter.is_uppercase() { "^" } else { "" };
        let posix =
            rest.strip_prefix('{').and_then(|rest| rest.split_once('}')).filter(|(name, _)| POSIX.contains(name));
        match (letter, posix) {
            ('d' | 'D', _) => out += &format!("[{not}0-9]"),
            ('w' | 'W', _) => out += &format!("[{not}0-9A-Za-z_]"),
            ('s' | 'S', _) => out += &format!(r"[{not}\x20\t-\r]"),
            ('h' | 'H', _) => out += &format!(r"[{not}\t\p{{Zs}}]"),
            ('p' | 'P', Some((name, after))) => {
                out += &format!("[[:{not}{}:]]", name.to_lowercase());
                rest = after;
            }
            ('Q', _) => {
                let (text, after) = rest.split_once("\\E").unwrap_or((rest, ""));
                out += &regex::escape(text);
                rest = after;
            }
            ('<' | '>', _) => out.push(letter),
            _ => out.extend(['\\', letter]),
        }
    }
    out + rest
}
