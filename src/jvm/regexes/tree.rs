//! What a Java regex means, with its flags applied, and how the regex crates spell that.

use regex_syntax::hir::ClassUnicode;
use regex_syntax::utf8::Utf8Sequences;

pub enum Node {
    Char(char),
    Set(ClassUnicode),
    /// `.` with no flags.
    Dot,
    Sequence(Vec<Node>),
    Choice(Vec<Node>),
    Group(GroupKind, Box<Node>),
    Repeat(Box<Node>, Repetition),
    Anchor(Anchor),
    BackReference {
        group: usize,
        ignores_case: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
pub enum GroupKind {
    Capture,
    Plain,
    /// A look-around or an atomic group, by what follows its `(?`.
    Special(&'static str),
}

pub struct Repetition {
    pub least: u32,
    pub most: Option<u32>,
    pub is_lazy: bool,
}

/// With `(?d)`, only LF ends a line.
#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    Start,
    End,
    /// `$` and `\Z`: the end, or just before a line end that is last.
    LastLineEnd {
        is_unix: bool,
    },
    LineStart {
        is_unix: bool,
    },
    LineEnd {
        is_unix: bool,
    },
    WordEdge,
    NoWordEdge,
}

/// The texts on which a spelling is right. The fewer they are, the faster the engine that can run it.
#[derive(Clone, Copy, PartialEq)]
pub enum Texts {
    All,
    /// Those that do not end in a line end.
    Unterminated,
    /// Those that are also ASCII.
    UnterminatedAscii,
}

/// The greatest [`Node::size`] that is compiled.
pub const MAX_SIZE: usize = 1_000_000;

pub const TOO_LARGE: &str = "it is too large once its counts and classes are written out";

const LINE_ENDS: &str = r"\n\r\x{85}\x{2028}\x{2029}";

pub fn is_line_end(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

impl Node {
    pub fn any(&self, test: &impl Fn(&Node) -> bool) -> bool {
        test(self)
            || match self {
                Node::Sequence(parts) | Node::Choice(parts) => parts.iter().any(|part| part.any(test)),
                Node::Group(_, inner) | Node::Repeat(inner, _) => inner.any(test),
                _ => false,
            }
    }

    /// Roughly how many states the engines need for it, as they write every repetition out.
    pub fn size(&self) -> usize {
        match self {
            Node::Sequence(parts) | Node::Choice(parts) => parts.iter().map(Node::size).fold(1, usize::saturating_add),
            Node::Group(_, inner) => inner.size().saturating_add(self.own_size()),
            Node::Repeat(inner, Repetition { least, most, .. }) => {
                inner.size().saturating_mul(most.unwrap_or(*least).max(1) as usize)
            }
            _ => self.own_size(),
        }
    }

    /// Its size without that of its parts.
    pub fn own_size(&self) -> usize {
        /// The parts around one that backtracks may each be compiled as a regex of their own.
        const ANOTHER_REGEX: usize = 200;
        /// About that of any set that lacks only a few characters.
        const DOT: usize = 40;
        match self {
            Node::Set(set) => {
                let spellings = set.iter().flat_map(|range| Utf8Sequences::new(range.start(), range.end()));
                spellings.map(|bytes| bytes.len()).sum::<usize>().max(1)
            }
            Node::Dot => DOT,
            _ if self.needs_backtracking() => ANOTHER_REGEX,
            _ => 1,
        }
    }

    /// For the inside of a look-behind. If a repetition at its start matches, so does its least count.
    pub fn shorten_start(&mut self) {
        let captures = |node: &Node| matches!(node, Node::Group(GroupKind::Capture, _));
        match self {
            Node::Sequence(parts) => parts.iter_mut().take(1).for_each(Node::shorten_start),
            Node::Choice(options) => options.iter_mut().for_each(Node::shorten_start),
            Node::Group(GroupKind::Plain, inner) => inner.shorten_start(),
            Node::Repeat(inner, _) if inner.any(&captures) => {}
            Node::Repeat(_, Repetition { least: 0, .. }) => *self = Node::Sequence(Vec::new()),
            Node::Repeat(_, repetition) => repetition.most = Some(repetition.least),
            _ => {}
        }
    }

    pub fn needs_backtracking(&self) -> bool {
        matches!(
            self,
            Node::Group(GroupKind::Special(_), _)
                | Node::BackReference { .. }
                | Node::Anchor(Anchor::LineStart { .. } | Anchor::LineEnd { .. })
        )
    }

    pub fn spelt(&self, texts: Texts) -> String {
        let all = |parts: &[Node]| parts.iter().map(|part| part.spelt(texts)).collect::<Vec<_>>();
        match self {
            Node::Char(character) => escaped(*character),
            Node::Set(set) if set.ranges().is_empty() => r"[^\x00-\x{10FFFF}]".into(),
            Node::Set(set) => {
                let ranges = set.iter().map(|range| format!("{}-{}", escaped(range.start()), escaped(range.end())));
                format!("[{}]", ranges.collect::<String>())
            }
            Node::Dot if texts == Texts::UnterminatedAscii => r"[^\n\r]".into(),
            Node::Dot => format!("[^{LINE_ENDS}]"),
            Node::Sequence(parts) => all(parts).concat(),
            Node::Choice(parts) => format!("(?:{})", all(parts).join("|")),
            Node::Group(GroupKind::Capture, inner) => format!("({})", inner.spelt(texts)),
            Node::Group(GroupKind::Plain, inner) => format!("(?:{})", inner.spelt(texts)),
            Node::Group(GroupKind::Special(mark), inner) => format!("(?{mark}{})", inner.spelt(texts)),
            Node::Repeat(inner, Repetition { least, most, is_lazy }) => {
                let most = most.map_or(String::new(), |most| most.to_string());
                format!("(?:{}){{{least},{most}}}{}", inner.spelt(texts), if *is_lazy { "?" } else { "" })
            }
            Node::Anchor(anchor) => anchor.spelt(texts),
            Node::BackReference { group, ignores_case } => {
                format!(r"(?{}:\k<{group}>)", if *ignores_case { "i" } else { "" })
            }
        }
    }
}

impl Anchor {
    fn spelt(self, texts: Texts) -> String {
        /// CRLF is one line end.
        const NOT_IN_CRLF: &str = r"(?!(?<=\r)\n)";
        match self {
            Anchor::Start => r"\A".into(),
            Anchor::End => r"\z".into(),
            Anchor::LastLineEnd { .. } if texts != Texts::All => r"\z".into(),
            Anchor::LastLineEnd { is_unix: true } => r"(?=\n?\z)".into(),
            Anchor::LastLineEnd { is_unix: false } => format!(r"(?=(?:\r\n|[{LINE_ENDS}])?\z){NOT_IN_CRLF}"),
            Anchor::LineStart { is_unix: true } => r"(?<![^\n])(?!\z)".into(),
            Anchor::LineStart { is_unix: false } => format!(r"(?<![^{LINE_ENDS}])(?!\z){NOT_IN_CRLF}"),
            Anchor::LineEnd { is_unix: true } => r"(?![^\n])".into(),
            Anchor::LineEnd { is_unix: false } => format!("(?![^{LINE_ENDS}]){NOT_IN_CRLF}"),
            Anchor::WordEdge => r"\b".into(),
            Anchor::NoWordEdge => r"\B".into(),
        }
    }
}

fn escaped(character: char) -> String {
    if character.is_ascii_alphanumeric() { character.into() } else { format!(r"\x{{{:x}}}", u32::from(character)) }
}
