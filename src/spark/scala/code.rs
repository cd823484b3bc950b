//! Pieces of Scala text: when they need brackets, how they are laid out, and literals.

use crate::typeset;

/// A list of arguments, or a pipeline, that is longer than this goes on several lines.
pub const LONG_LINE: usize = 84;
/// The JVM allows 65,535 bytes in one constant.
const MAX_LITERAL_CHARS: usize = 10_000;

/// How tightly an expression holds together, loosest first, by Scala's rules.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Tightness {
    Loose,
    /// A function in braces, which can stand in place of an argument list.
    Braced,
    Word,
    Or,
    And,
    Equality,
    Comparison,
    Sum,
    Product,
    Prefix,
    Call,
    /// A call of an RDD operator. The next one may start a new line.
    Pipeline,
    /// A name, or a field of one: it costs nothing to write twice.
    Path,
}

impl Tightness {
    pub fn of(operator: &str) -> Tightness {
        match operator.as_bytes()[0] {
            b'|' => Tightness::Or,
            b'&' => Tightness::And,
            b'=' | b'!' => Tightness::Equality,
            b'<' | b'>' => Tightness::Comparison,
            b'+' | b'-' => Tightness::Sum,
            b'*' | b'/' | b'%' => Tightness::Product,
            _ => Tightness::Word,
        }
    }
}

#[derive(Clone)]
pub struct Code {
    pub text: String,
    pub tightness: Tightness,
}

impl Code {
    pub fn new(text: impl Into<String>, tightness: Tightness) -> Code {
        Code { text: text.into(), tightness }
    }

    pub fn call(text: impl Into<String>) -> Code {
        Code::new(text, Tightness::Call)
    }

    pub fn path(text: impl Into<String>) -> Code {
        Code::new(text, Tightness::Path)
    }

    fn bracketed_if(&self, is_needed: bool) -> String {
        if is_needed { format!("({})", self.text) } else { self.text.clone() }
    }

    /// As the left operand of an operator.
    pub fn left_of(&self, operator: Tightness) -> String {
        self.bracketed_if(self.tightness < operator)
    }

    pub fn right_of(&self, operator: Tightness) -> String {
        self.bracketed_if(self.tightness <= operator)
    }

    /// With `member`, which starts with a dot, after it.
    pub fn then(&self, member: &str) -> Code {
        let receiver = self.left_of(Tightness::Call);
        let line = receiver.rsplit('\n').next().map_or(0, str::len) + member.len();
        let is_pipeline = self.tightness == Tightness::Pipeline;
        let is_long = if is_pipeline {
            receiver.contains('\n') || line > LONG_LINE - 30
        } else {
            line > LONG_LINE - 10 && member.len() > 20
        };
        let text = if is_long { format!("{receiver}\n{}", indent(member)) } else { receiver + member };
        Code::new(text, if is_pipeline { Tightness::Pipeline } else { Tightness::Call })
    }

    /// As a call's one argument.
    pub fn as_arguments(&self) -> String {
        if self.tightness == Tightness::Braced { format!(" {}", self.text) } else { format!("({})", self.text) }
    }

    /// As a line of a block. A brace at its start would go with the line before.
    pub fn as_statement(&self) -> String {
        if self.text.starts_with('{') { format!("locally {}", self.text) } else { self.text.clone() }
    }
}

pub fn indent(text: &str) -> String {
    text.split('\n')
        .map(|line| if line.is_empty() { String::new() } else { format!("  {line}") })
        .collect::<Vec<_>>()
        .join("\n")
}

pub fn braces(lines: &[String]) -> String {
    if lines.is_empty() { "{}".into() } else { format!("{{\n{}\n}}", indent(&lines.join("\n"))) }
}

/// Items between commas: on one line if they fit, and else on as few as they need.
pub fn listed(items: &[String]) -> String {
    let line = items.join(", ");
    if line.len() <= LONG_LINE || items.len() == 1 {
        return line;
    }
    let is_table = items.iter().all(|item| item.len() < 24 && !item.contains([':', '=']));
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut().filter(|line| is_table && line.len() + item.len() < LONG_LINE) {
            Some(line) => *line += &format!(", {item}"),
            None => lines.push(item.clone()),
        }
    }
    format!("\n{}", indent(&lines.join(",\n")))
}

/// What goes between a string's quotes.
pub fn escaped(text: &str) -> String {
    let plain = text.replace('\\', "\\\\").replace('"', "\\\"");
    typeset::escaped(&plain, |c| typeset::is_obeyed(c) || c == '\u{feff}').into_owned()
}

/// The same in an interpolation, where Scala 2.12 has no escape for a quote.
pub fn interpolated(text: &str) -> String {
    text.split('"').map(|piece| escaped(piece).replace('$', "$$")).collect::<Vec<_>>().join("${'\"'}")
}

pub fn string(text: &str) -> String {
    if text.len() <= MAX_LITERAL_CHARS {
        return format!("\"{}\"", escaped(text));
    }
    let characters: Vec<char> = text.chars().collect();
    let pieces =
        characters.chunks(MAX_LITERAL_CHARS).map(|piece| format!("\"{}\"", escaped(&String::from_iter(piece))));
    format!("Seq({}).mkString", listed(&pieces.collect::<Vec<_>>()))
}

pub fn strings(texts: &[String]) -> String {
    listed(&texts.iter().map(|text| string(text)).collect::<Vec<_>>())
}

/// `name => body`, or `_.size` where that says the same.
pub fn function_of(name: &str, body: &Code) -> Code {
    let members = body.text.strip_prefix(name).filter(|rest| rest.starts_with('.') && !rest.contains(name));
    match members {
        Some(members) if body.tightness >= Tightness::Call => Code::new(format!("_{members}"), Tightness::Loose),
        _ => Code::new(format!("{name} => {}", body.text), Tightness::Loose),
    }
}
