//! Runs a regex on the fastest engine that is right for it and for the text.

use std::ops::Range;

use memchr::memmem::Finder;
use regex::{CaptureLocations, Regex};
use regex_syntax::hir::HirKind;

use super::straight::Straight;
use super::tree::{Anchor, Node, TOO_LARGE, Texts, is_line_end};

/// A search that backtracks this often has taken most of a second.
const MAX_BACKTRACKS: usize = 10_000_000;

/// The regex crate's own limit, which a look-behind would otherwise be without.
const MAX_COMPILED_BYTES: usize = 10 << 20;

pub struct Engines {
    straight: Option<Straight>,
    /// Takes linear time, and so cannot look around or back.
    linear: Option<Regex>,
    backtracking: Option<fancy_regex::Regex>,
    has_dot: bool,
    /// Text that every match holds. Looking for it is far quicker than running the regex.
    required: Option<Finder<'static>>,
}

/// Where each group matched; group 0 is the whole match.
pub struct Groups {
    spans: Vec<Option<Range<usize>>>,
    locations: Option<CaptureLocations>,
}

impl Groups {
    pub fn new(count: usize) -> Groups {
        Groups { spans: vec![None; count + 1], locations: None }
    }

    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        self.spans.get(group)?.clone()
    }
}

/// The engines that are right for one text.
pub struct Search<'a> {
    text: &'a str,
    straight: Option<&'a Straight>,
    linear: Option<&'a Regex>,
    backtracking: Option<&'a fancy_regex::Regex>,
}

impl Engines {
    /// If `is_whole`, a match must be all of the text.
    pub fn new(tree: &Node, is_whole: bool) -> Result<Engines, String> {
        let spelt = |texts| if is_whole { format!(r"\A{}\z", tree.spelt(texts)) } else { tree.spelt(texts) };
        let has_dot = tree.any(&|node| matches!(node, Node::Dot));
        let mut engines = Engines { straight: None, linear: None, backtracking: None, has_dot, required: None };
        let always_backtracks = tree.any(&Node::needs_backtracking);
        if !always_backtracks {
            engines.linear = Some(Regex::new(&spelt(Texts::Unterminated)).map_err(|_| TOO_LARGE)?);
            engines.required = required_text(&spelt(Texts::Unterminated)).filter(|_| is_whole);
            engines.straight = Straight::new(&spelt(Texts::UnterminatedAscii));
        }
        if always_backtracks || tree.any(&|node| matches!(node, Node::Anchor(Anchor::LastLineEnd { .. }))) {
            let built = fancy_regex::RegexBuilder::new(&spelt(Texts::All))
                .backtrack_limit(MAX_BACKTRACKS)
                .delegate_size_limit(MAX_COMPILED_BYTES)
                .build();
            engines.backtracking = Some(built.map_err(|error| match error {
                // Its positions are those of the translation, so they would mislead.
                fancy_regex::Error::ParseError(_, reason) => reason.to_string().to_lowercase(),
                fancy_regex::Error::CompileError(error) if is_too_large(&error) => TOO_LARGE.into(),
                other => other.to_string().to_lowercase(),
            })?);
        }
        Ok(engines)
    }

    /// Whether it is plain at once that `text` has no match.
    pub fn rules_out(&self, text: &str) -> bool {
        self.required.as_ref().is_some_and(|required| required.find(text.as_bytes()).is_none())
    }

    pub fn single_byte(&self) -> Option<u8> {
        self.straight.as_ref()?.single_byte()
    }

    #[inline]
    pub fn on<'a>(&'a self, text: &'a str) -> Search<'a> {
        let backtracking = self.backtracking.as_ref();
        if backtracking.is_some() && text.ends_with(is_line_end) {
            return Search { text, straight: None, linear: None, backtracking };
        }
        let straight = if !self.has_dot || text.is_ascii() { self.straight.as_ref() } else { None };
        Search { text, straight, linear: self.linear.as_ref(), backtracking }
    }
}

fn is_too_large(error: &fancy_regex::CompileError) -> bool {
    matches!(error, fancy_regex::CompileError::InnerError(_) | fancy_regex::CompileError::DfaBuildError(..))
}

/// The first good stretch of plain text among an anchored regex's parts, other than its start.
fn required_text(regex: &str) -> Option<Finder<'static>> {
    let parsed = regex_syntax::parse(regex).ok()?;
    let HirKind::Concat(parts) = parsed.kind() else { return None };
    let texts = parts.iter().skip(2).filter_map(|part| match part.kind() {
        HirKind::Literal(literal) => Some(&literal.0),
        _ => None,
    });
    texts.rev().max_by_key(|text| text.len().min(4)).map(|text| Finder::new(text).into_owned())
}

impl Search<'_> {
    /// Fills `groups` from the first match at or after `from`, and says whether there is one.
    #[inline]
    pub fn from(&self, from: usize, groups: &mut Groups) -> Result<bool, String> {
        if let Some(found) = self.straight.and_then(|straight| straight.search(self.text, from, &mut groups.spans)) {
            return Ok(found);
        }
        match (self.linear, self.backtracking) {
            (Some(regex), _) => Ok(self.linearly(regex, from, groups)),
            (None, Some(regex)) => self.by_backtracking(regex, from, groups),
            (None, None) => unreachable!("every regex has one of the two"),
        }
    }

    pub fn is_match(&self, group_count: usize) -> Result<bool, String> {
        match self.linear {
            Some(regex) => Ok(regex.is_match(self.text)),
            None => self.from(0, &mut Groups::new(group_count)),
        }
    }

    fn linearly(&self, regex: &Regex, from: usize, groups: &mut Groups) -> bool {
        if let [whole] = &mut groups.spans[..] {
            *whole = regex.find_at(self.text, from).map(|found| found.range());
            return whole.is_some();
        }
        let locations = groups.locations.get_or_insert_with(|| regex.capture_locations());
        let found = regex.captures_read_at(locations, self.text, from).is_some();
        for (group, span) in groups.spans.iter_mut().enumerate() {
            *span = locations.get(group).map(|(start, end)| start..end);
        }
        found
    }

    fn by_backtracking(&self, regex: &fancy_regex::Regex, from: usize, groups: &mut Groups) -> Result<bool, String> {
        let found = regex.captures_from_pos(self.text, from);
        let found = found.map_err(|_| "this regex backtracks too much on this text; nest fewer repetitions")?;
        let Some(found) = found else { return Ok(false) };
        for (group, span) in groups.spans.iter_mut().enumerate() {
            *span = found.get(group).map(|matched| matched.range());
        }
        Ok(true)
    }
}
