//! A transcript of a shell, as the statements that were typed into it. Lines keep their numbers.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::lexer::tokenize;
use crate::diagnostic::SourceId;

fn regex(source: &str) -> Regex {
    Regex::new(source).expect("it is well formed")
}

static PROMPT: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*(scala|rddsh)>"));
static CONTINUED: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*\|(\s|$)"));
static NEXT_CALL: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*\.\w"));
/// An echo that has lost its name. By itself it could be a binding, so it makes no text a transcript.
static BARE_ECHO: LazyLock<Regex> = LazyLock::new(|| regex(r"^\s*(?:Int|Long|Double|Boolean|String|Unit) = "));
/// What Scala's shell says of a value, even where the prompts have been left out.
static ECHO: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"^\s*(?:(?:val )?(res\d+): \S|\w+: org\.apache\.spark\.|(?:val )?\w+: .* at <console>:\d+|(?:[a-z]+\.)*[A-Z]\w*\[.*\] = |defined (?:class|object) |\d\d/\d\d/\d\d \d\d:\d\d:\d\d [A-Z]+ |\.\.\.\s*$)",
    )
});
/// After a blank line, this is code that lacks its prompt, and no longer output.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"^\s*(?:(?:val|var|def|import|case class|object) |(?:for|println) ?\(|[a-z]\w*(?:\.\w+)+ ?[({])")
});

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Code,
    /// On the lines of an entry that followed a prompt.
    Entry,
    Output,
    /// On a blank line after output.
    Gap,
    Paste,
}

/// Whether a line that stands in no string or comment is a prompt or an echo.
fn is_transcript(text: &str) -> bool {
    if !["scala>", "rddsh>", "res", "org.apache", "<console>", "] = "].iter().any(|mark| text.contains(mark)) {
        return false;
    }
    let tokens = tokenize(text, SourceId::default());
    let firsts = tokens.iter().enumerate().filter(|(at, token)| *at == 0 || token.starts_line);
    firsts
        .filter_map(|(_, token)| text[token.span.start..].lines().next())
        .any(|line| PROMPT.is_match(line) || is_echo(line))
}

/// `val res1: Int = 5` could also be a statement, so without prompts it is taken as one.
fn is_echo(line: &str) -> bool {
    ECHO.is_match(line) && (!line.trim_start().starts_with("val ") || line.contains("<console>"))
}

fn open_brackets(text: &str) -> isize {
    text.matches(['(', '[']).count() as isize - text.matches([')', ']']).count() as isize
}

/// `text` without prompts and output. `is_unfinished` says whether an entry needs more lines.
pub fn statements_in(text: &str, is_unfinished: fn(&str) -> bool) -> Cow<'_, str> {
    if !is_transcript(text) {
        return text.into();
    }
    let mut mentions: HashMap<&str, usize> = HashMap::new();
    regex(r"res\d+").find_iter(text).for_each(|result| *mentions.entry(result.as_str()).or_default() += 1);
    let mut lines: Vec<String> = Vec::new();
    let (mut place, mut entry, mut open) = (Place::Code, 0, 0);
    for line in text.split('\n') {
        let blanked = |mark: regex::Match| " ".repeat(mark.len()) + &line[mark.end()..];
        let goes_on = || NEXT_CALL.is_match(line) || is_unfinished(&lines[entry..].join("\n"));
        let mut kept = String::new();
        if let Some(prompt) = PROMPT.find(line) {
            let is_paste = line[prompt.end()..].trim().starts_with(":pa");
            (place, entry, open) = (if is_paste { Place::Paste } else { Place::Entry }, lines.len(), 0);
            kept.extend((!is_paste).then(|| blanked(prompt)));
        } else if place == Place::Paste {
            if line.starts_with("// Exiting paste mode") {
                place = Place::Output;
            }
            kept = line.into();
        } else if let (Place::Entry, Some(bar)) = (place, CONTINUED.find(line)) {
            kept = blanked(bar);
        } else if place == Place::Entry && goes_on() {
            kept = line.into();
        } else if line.trim().is_empty() {
            (place, open) = (if place == Place::Code { place } else { Place::Gap }, 0);
        } else if open > 0 || place == Place::Code && (is_echo(line) || BARE_ECHO.is_match(line)) {
            open += open_brackets(line);
        } else if place == Place::Code || place == Place::Gap && CODE.is_match(line) && !ECHO.is_match(line) {
            (place, kept) = (Place::Code, line.into());
        } else {
            place = Place::Output;
            // The transcript may start in the middle of a session, where its results have other numbers.
            if let Some(result) = ECHO.captures(line).and_then(|echo| echo.get(1))
                && mentions[result.as_str()] > 1
            {
                kept = format!("val {} = it", result.as_str());
            }
        }
        lines.push(kept);
    }
    lines.join("\n").into()
}
