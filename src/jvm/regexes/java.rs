//! Reads a regex by Java's rules.

use std::cell::Cell;

use regex_syntax::hir::ClassUnicode;

use super::sets::{self, range};
use super::tree::{Anchor, GroupKind, MAX_SIZE, Node, Repetition, TOO_LARGE};

const MAX_NESTING: usize = 60;

type Result<T> = std::result::Result<T, String>;

pub struct Parsed {
    pub tree: Node,
    /// Each group's name, from group 1. Most have none.
    pub names: Vec<Option<String>>,
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignores_case: bool,
    is_multiline: bool,
    dot_matches_all: bool,
    is_unix: bool,
    has_comments: bool,
    is_unicode: bool,
}

/// What may stand both in a class and outside one.
enum Member {
    Char(char),
    Set(ClassUnicode),
}

struct Parser<'s> {
    rest: &'s str,
    flags: Flags,
    names: Vec<Option<String>>,
    depth: usize,
    /// The work done so far, in the units of [`Node::size`].
    size: Cell<usize>,
}

pub fn parse(source: &str) -> Result<Parsed> {
    if source.len() > MAX_SIZE {
        return Err(TOO_LARGE.into());
    }
    let source = without_quotations(source);
    let mut parser = Parser { rest: &source, flags: Flags::default(), names: Vec::new(), depth: 0, size: Cell::new(0) };
    let tree = parser.choice()?;
    if !parser.rest.is_empty() {
        return Err("unopened group".into());
    }
    if tree.size() > MAX_SIZE { Err(TOO_LARGE.into()) } else { Ok(Parsed { tree, names: parser.names }) }
}

/// Writes each character between `\Q` and `\E` as an escape.
fn without_quotations(source: &str) -> String {
    let mut plain = String::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once('\\') {
        plain += before;
        if let Some(quoted) = after.strip_prefix('Q') {
            let (text, after) = quoted.split_once(r"\E").unwrap_or((quoted, ""));
            plain.extend(text.chars().map(|character| format!(r"\x{{{:x}}}", u32::from(character))));
            rest = after;
        } else {
            let escaped = after.chars().next().map_or(0, char::len_utf8);
            plain.extend([r"\", &after[..escaped]]);
            rest = &after[escaped..];
        }
    }
    plain + rest
}

impl<'s> Parser<'s> {
    /// The next character that counts: after `(?x)`, spaces and comments do not.
    fn peek(&mut self) -> Option<char> {
        while self.flags.has_comments {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\n', '\x0b', '\x0c', '\r']);
            let Some(comment) = self.rest.strip_prefix('#') else { break };
            self.rest = comment.split_once(['\n', '\r']).map_or("", |(_, rest)| rest);
        }
        self.rest.chars().next()
    }

    fn take(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.rest.strip_prefix(start).inspect(|rest| self.rest = rest).is_some()
    }

    fn up_to(&mut self, end: char) -> Result<&'s str> {
        let (inside, rest) = self.rest.split_once(end).ok_or(format!("a {end} is missing"))?;
        self.rest = rest;
        Ok(inside)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(format!("it nests more than {MAX_NESTING} deep"));
        }
        self.depth += 1;
        let inner = read(self);
        self.depth -= 1;
        inner
    }

    /// Stops a regex that is too large before all of it is in memory.
    fn grow(&self, by: usize) -> Result<()> {
        self.size.update(|size| size + by);
        if self.size.get() > MAX_SIZE { Err(TOO_LARGE.into()) } else { Ok(()) }
    }

    fn choice(&mut self) -> Result<Node> {
        let mut options = vec![self.sequence()?];
        while self.eat("|") {
            self.grow(1)?;
            options.push(self.sequence()?);
        }
        Ok(if options.len() == 1 { options.remove(0) } else { Node::Choice(options) })
    }

    fn sequence(&mut self) -> Result<Node> {
        let mut parts = Vec::new();
        while !matches!(self.peek(), None | Some('|' | ')')) {
            if let Some(atom) = self.atom()? {
                self.grow(atom.own_size())?;
                parts.push(self.repeated(atom)?);
            }
        }
        Ok(Node::Sequence(parts))
    }

    /// Nothing for a group that only sets flags.
    fn atom(&mut self) -> Result<Option<Node>> {
        let Flags { is_unix, is_multiline, dot_matches_all, .. } = self.flags;
        Ok(Some(match self.take().ok_or("it ends too soon")? {
            '(' => return self.nested(Parser::group),
            '[' => Node::Set(self.nested(Parser::class)?),
            '.' if dot_matches_all => Node::Set(range('\0', char::MAX)),
            '.' if is_unix => Node::Set(negated(range('\n', '\n'))),
            '.' => Node::Dot,
            '^' if is_multiline => Node::Anchor(Anchor::LineStart { is_unix }),
            '^' => Node::Anchor(Anchor::Start),
            '$' if is_multiline => Node::Anchor(Anchor::LineEnd { is_unix }),
            '$' => Node::Anchor(Anchor::LastLineEnd { is_unix }),
            '*' | '+' | '?' | '{' => return Err("repetition operator missing expression".into()),
            '\\' => self.escape()?,
            character => self.literal(character),
        }))
    }

    fn literal(&self, character: char) -> Node {
        if self.flags.ignores_case { Node::Set(self.cased(range(character, character))) } else { Node::Char(character) }
    }

    fn cased(&self, mut set: ClassUnicode) -> ClassUnicode {
        if self.flags.ignores_case {
            // Folding visits every character of the set.
            self.size.update(|size| size + set.iter().map(|range| range.len()).sum::<usize>() / 50);
            set.case_fold_simple();
        }
        set
    }

    fn repeated(&mut self, atom: Node) -> Result<Node> {
        let Some(operator @ ('?' | '*' | '+' | '{')) = self.peek() else { return Ok(atom) };
        self.take();
        let (least, most) = match operator {
            '?' => (0, Some(1)),
            '*' => (0, None),
            '+' => (1, None),
            _ => counts(self.up_to('}')?).ok_or("a { must start a count, such as {2} or {2,5}")?,
        };
        self.peek();
        let is_lazy = self.eat("?");
        let repeat = Node::Repeat(Box::new(atom), Repetition { least, most, is_lazy });
        let is_possessive = !is_lazy && self.eat("+");
        Ok(if is_possessive { Node::Group(GroupKind::Special(">"), Box::new(repeat)) } else { repeat })
    }

    fn group(&mut self) -> Result<Option<Node>> {
        let outer = self.flags;
        let kind = if !self.eat("?") {
            self.names.push(None);
            GroupKind::Capture
        } else if let Some(mark) = ["=", "!", "<=", "<!", ">"].into_iter().find(|mark| self.eat(mark)) {
            GroupKind::Special(mark)
        } else if self.eat("<") || self.eat("P<") {
            let name = Some(self.up_to('>')?.to_string());
            self.grow(self.names.len() / 100)?;
            if self.names.contains(&name) {
                return Err("two groups have one name".into());
            }
            self.names.push(name);
            GroupKind::Capture
        } else if self.set_flags()? == ')' {
            return Ok(None);
        } else {
            GroupKind::Plain
        };
        let mut inner = self.choice()?;
        if matches!(kind, GroupKind::Special("<=" | "<!")) {
            inner.shorten_start();
        }
        self.flags = outer;
        if self.eat(")") { Ok(Some(Node::Group(kind, Box::new(inner)))) } else { Err("unclosed group".into()) }
    }

    /// Gives the `:` or `)` that ends them.
    fn set_flags(&mut self) -> Result<char> {
        let mut is_on = true;
        loop {
            match self.take().ok_or("unclosed group")? {
                end @ (':' | ')') => return Ok(end),
                '-' => is_on = false,
                'i' => self.flags.ignores_case = is_on,
                'm' => self.flags.is_multiline = is_on,
                's' => self.flags.dot_matches_all = is_on,
                'd' => self.flags.is_unix = is_on,
                'x' => self.flags.has_comments = is_on,
                'U' => self.flags.is_unicode = is_on,
                // Case is always Unicode's.
                'u' => {}
                other => return Err(format!("the flag {other} is not known")),
            }
        }
    }

    fn escape(&mut self) -> Result<Node> {
        let ignores_case = self.flags.ignores_case;
        if self.rest.starts_with("b{g}") {
            return Err(r"\b{g} is not supported".into());
        }
        Ok(match self.take().ok_or("it ends in a backslash")? {
            'A' => Node::Anchor(Anchor::Start),
            'z' => Node::Anchor(Anchor::End),
            'Z' => Node::Anchor(Anchor::LastLineEnd { is_unix: self.flags.is_unix }),
            'b' => Node::Anchor(Anchor::WordEdge),
            'B' => Node::Anchor(Anchor::NoWordEdge),
            'R' => {
                let line_end = parse(r"\r\n|\v")?.tree;
                self.grow(line_end.size())?;
                line_end
            }
            'k' if self.eat("<") => {
                let name = Some(self.up_to('>')?.to_string());
                let index = self.names.iter().position(|known| *known == name).ok_or("no group has that name")?;
                Node::BackReference { group: index + 1, ignores_case }
            }
            digit @ '1'..='9' => {
                // More digits count as long as there is such a group.
                let mut group = digit as usize - '0' as usize;
                while let Some(digit) = self.rest.chars().next().and_then(|next| next.to_digit(10))
                    && group * 10 + digit as usize <= self.names.len()
                {
                    group = group * 10 + digit as usize;
                    self.take();
                }
                Node::BackReference { group, ignores_case }
            }
            letter => match self.escaped_member(letter)? {
                Member::Char(character) => self.literal(character),
                Member::Set(set) => Node::Set(set),
            },
        })
    }

    fn escaped_member(&mut self, letter: char) -> Result<Member> {
        let signed = |set| Member::Set(if letter.is_ascii_uppercase() { negated(set) } else { set });
        if let Some(set) = sets::shorthand(letter.to_ascii_lowercase(), self.flags.is_unicode) {
            return Ok(signed(set));
        }
        let code = match letter {
            'p' | 'P' => {
                let name = if self.eat("{") { self.up_to('}')?.to_string() } else { self.take().into_iter().collect() };
                let set = sets::property(&name, self.flags.is_unicode);
                return Ok(signed(self.cased(set.ok_or(format!("the property {name} is not known here"))?)));
            }
            't' => Some(0x09),
            'n' => Some(0x0a),
            'f' => Some(0x0c),
            'r' => Some(0x0d),
            'a' => Some(0x07),
            'e' => Some(0x1b),
            'c' => self.take().map(|control| u32::from(control) ^ 64),
            '0' => {
                let longest = if self.rest.starts_with(['0', '1', '2', '3']) { 3 } else { 2 };
                (1..=longest).rev().find_map(|digits| self.number(digits, 8))
            }
            'x' | 'u' if self.eat("{") => u32::from_str_radix(self.up_to('}')?, 16).ok(),
            'x' => self.number(2, 16),
            'u' => match self.number(4, 16) {
                Some(high @ 0xd800..0xdc00) if self.eat(r"\u") => {
                    self.number(4, 16).map(|low| 0x10000 + ((high & 0x3ff) << 10 | low & 0x3ff))
                }
                unit => unit,
            },
            _ if letter.is_ascii_alphanumeric() => return Err(format!(r"\{letter} is not supported")),
            _ => Some(u32::from(letter)),
        };
        code.and_then(char::from_u32).map(Member::Char).ok_or(format!(r"what follows \{letter} is no character"))
    }

    fn number(&mut self, digits: usize, radix: u32) -> Option<u32> {
        let (written, rest) = self.rest.split_at_checked(digits)?;
        let number = written.chars().try_fold(0, |number, digit| Some(number * radix + digit.to_digit(radix)?))?;
        self.rest = rest;
        Some(number)
    }

    /// After its `[`.
    fn class(&mut self) -> Result<ClassUnicode> {
        let is_negated = self.eat("^");
        let mut set = self.union(true)?.unwrap_or(ClassUnicode::empty());
        while self.eat("&&") {
            if let Some(other) = self.union(false)? {
                set.intersect(&other);
            }
        }
        self.take();
        Ok(if is_negated { negated(set) } else { set })
    }

    /// The members up to `]` or `&&`, if there are any. The first of a class may be `]`.
    fn union(&mut self, is_first: bool) -> Result<Option<ClassUnicode>> {
        let mut all: Option<ClassUnicode> = None;
        loop {
            let next = self.peek().ok_or("unclosed character class")?;
            if (next == ']' || self.rest.starts_with("&&")) && (all.is_some() || !is_first) {
                return Ok(all);
            }
            let more = if self.eat("[") { self.inner_class()? } else { self.range()? };
            let all = all.get_or_insert(ClassUnicode::empty());
            self.grow(more.ranges().len() + all.ranges().len() / 100)?;
            all.union(&more);
        }
    }

    /// Java reads `[:alpha:]` as six characters, which nobody who writes it means.
    fn inner_class(&mut self) -> Result<ClassUnicode> {
        if let Some((name, rest)) = self.rest.strip_prefix(':').and_then(|rest| rest.split_once(":]"))
            && let Some(set) = sets::posix(name.trim_start_matches('^'), self.flags.is_unicode)
        {
            self.rest = rest;
            return Ok(if name.starts_with('^') { negated(self.cased(set)) } else { self.cased(set) });
        }
        self.nested(Parser::class)
    }

    fn range(&mut self) -> Result<ClassUnicode> {
        let first = match self.member()? {
            Member::Char(first) => first,
            Member::Set(set) => return Ok(set),
        };
        if self.peek() != Some('-') || self.rest[1..].starts_with([']', '[']) {
            return Ok(self.cased(range(first, first)));
        }
        self.take();
        match self.member()? {
            Member::Char(last) if first <= last => Ok(self.cased(range(first, last))),
            _ => Err("invalid character class range".into()),
        }
    }

    fn member(&mut self) -> Result<Member> {
        self.peek();
        match self.take().ok_or("unclosed character class")? {
            '\\' => {
                let letter = self.take().ok_or("unclosed character class")?;
                self.escaped_member(letter)
            }
            character => Ok(Member::Char(character)),
        }
    }
}

fn negated(mut set: ClassUnicode) -> ClassUnicode {
    set.negate();
    set
}

/// The least and the most of `2`, `2,` or `2,5`.
fn counts(written: &str) -> Option<(u32, Option<u32>)> {
    let (least, most) = written.split_once(',').unwrap_or((written, written));
    let least = least.trim().parse().ok()?;
    if most.is_empty() {
        return Some((least, None));
    }
    most.trim().parse().ok().filter(|most| *most >= least).map(|most| (least, Some(most)))
}
