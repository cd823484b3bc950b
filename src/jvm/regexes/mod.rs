//! Regular expressions with Java's meaning.

mod engines;
mod java;
mod replacement;
mod sets;
mod straight;
mod tree;

use std::ops::Range;
use std::sync::OnceLock;

pub use engines::Groups;

use crate::data::limits;
use crate::data::text::quoted;
use crate::diagnostic::Diagnostic;
use engines::Engines;
use java::Parsed;
use replacement::Replacement;
use tree::TOO_LARGE;

const SHOWN_CHARACTERS: usize = 40;

/// A longer result is measured before it is made.
const UNMEASURED_BYTES: usize = 16 << 20;

pub struct Pattern {
    parsed: Parsed,
    anywhere: Engines,
    /// The same, anchored at both ends, for `matches`.
    whole: OnceLock<Result<Engines, String>>,
}

/// The regex that matches just `text`.
pub fn escape(text: &str) -> String {
    regex::escape(text)
}

impl Pattern {
    pub fn new(source: &str) -> Result<Pattern, Diagnostic> {
        let invalid = |reason: String| {
            if reason == TOO_LARGE {
                let start: String = source.chars().take(SHOWN_CHARACTERS).collect();
                return Diagnostic::error(format!("the regex that starts {} cannot be run: {reason}", quoted(&start)))
                    .help("make it shorter, or write * or + in place of a large count");
            }
            Diagnostic::error(format!("{} is not a valid regex: {reason}", quoted(source)))
                .help(format!("to match just this text, write {}", quoted(&escape(source))))
        };
        let parsed = java::parse(source).map_err(invalid)?;
        Ok(Pattern { anywhere: Engines::new(&parsed.tree, false).map_err(invalid)?, parsed, whole: OnceLock::new() })
    }

    /// The one ASCII character that the pattern matches, if that is all it does.
    pub fn single_byte(&self) -> Option<u8> {
        self.anywhere.single_byte()
    }

    /// How many groups it has, besides the whole match.
    pub fn group_count(&self) -> usize {
        self.parsed.names.len()
    }

    pub fn new_groups(&self) -> Groups {
        Groups::new(self.group_count())
    }

    /// Fills `groups` from the first match, and says whether there is one.
    pub fn search(&self, text: &str, groups: &mut Groups) -> Result<bool, String> {
        self.anywhere.on(text).from(0, groups)
    }

    pub fn matches_whole(&self, text: &str) -> Result<bool, String> {
        let whole = self.whole.get_or_init(|| Engines::new(&self.parsed.tree, true)).as_ref().map_err(String::clone)?;
        Ok(!whole.rules_out(text) && whole.on(text).is_match(self.group_count())?)
    }

    /// Shows each match to `visit` until it says false. As in Java, an empty match may follow another.
    pub fn each_match(
        &self,
        text: &str,
        groups: &mut Groups,
        mut visit: impl FnMut(Range<usize>, &Groups) -> Result<bool, String>,
    ) -> Result<(), String> {
        let search = self.anywhere.on(text);
        let mut from = 0;
        while from <= text.len() && search.from(from, groups)? {
            let Some(found) = groups.get(0) else { break };
            from = found.end;
            if found.is_empty() {
                from += text[from..].chars().next().map_or(1, char::len_utf8);
            }
            if !visit(found, groups)? {
                break;
            }
        }
        Ok(())
    }

    /// Adds the pieces that Java's `split` gives to `pieces`.
    pub fn split<'t>(
        &self,
        text: &'t str,
        limit: i64,
        groups: &mut Groups,
        pieces: &mut Vec<&'t str>,
    ) -> Result<(), String> {
        let first = pieces.len();
        let mut start = 0;
        self.each_match(text, groups, |found, _| {
            let has_room = limit <= 0 || ((pieces.len() - first + 1) as i64) < limit;
            if has_room && found.end > 0 {
                pieces.push(&text[start..found.start]);
                start = found.end;
            }
            limits::check_strings(pieces.len()).map(|()| has_room)
        })?;
        pieces.push(&text[start..]);
        while limit == 0 && !text.is_empty() && pieces[first..].last().is_some_and(|piece| piece.is_empty()) {
            pieces.pop();
        }
        Ok(())
    }

    /// Replaces the first `most` matches.
    pub fn replace(&self, text: &str, replacement: &str, most: usize) -> Result<String, String> {
        let replacement = Replacement::new(replacement, &self.parsed.names);
        let mut out = String::with_capacity(text.len());
        let mut length = 0;
        self.each_part_replaced(text, &replacement, most, |part| {
            length += part.len();
            if length <= UNMEASURED_BYTES {
                out.push_str(part);
            }
            limits::check_bytes(length)
        })?;
        if length > UNMEASURED_BYTES {
            out = String::with_capacity(length);
            self.each_part_replaced(text, &replacement, most, |part| {
                out.push_str(part);
                Ok(())
            })?;
        }
        Ok(out)
    }

    /// As in Java, a replacement that is wrong is an error only if there is a match.
    fn each_part_replaced(
        &self,
        text: &str,
        replacement: &Result<Replacement, String>,
        most: usize,
        mut add: impl FnMut(&str) -> Result<(), String>,
    ) -> Result<(), String> {
        let (mut done, mut left) = (0, most);
        self.each_match(text, &mut self.new_groups(), |found, groups| {
            add(&text[done..found.start])?;
            replacement.as_ref().map_err(String::clone)?.parts(text, groups).try_for_each(&mut add)?;
            done = found.end;
            left -= 1;
            Ok(left > 0)
        })?;
        add(&text[done..])
    }
}
