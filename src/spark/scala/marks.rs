//! How a program that rddsh runs points back into the script. One for review has none of this.
//!
//! A JVM's stack trace has only line numbers, so each call that can fail starts a line, with a mark
//! for its place. The marks are taken out at the end. No literal holds their control characters.

use super::code::{Code, Tightness, string};
use super::{Purpose, Writer};
use crate::data::Type;
use crate::syntax::Span;

const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';
/// What follows this stands for nothing in the script.
pub const NOWHERE: &str = "\u{1}\u{2}";

impl Writer<'_> {
    fn mark(&mut self, span: Span) -> String {
        format!("\n{OPEN}{}{CLOSE}", self.marks.insert_full(span).0)
    }

    pub(super) fn marked(&mut self, code: Code, span: Span) -> Code {
        if self.purpose == Purpose::Run { Code::call(format!("({}{})", self.mark(span), code.text)) } else { code }
    }

    /// For a call that will follow `code` after a dot.
    pub(super) fn marked_receiver(&mut self, code: Code, span: Span) -> Code {
        if self.purpose != Purpose::Run {
            return code;
        }
        // The compiler puts an extension method, such as `toLong`, on the line where its receiver starts.
        let receiver = if code.tightness == Tightness::Path { self.marked(code, span) } else { code };
        Code::call(receiver.left_of(Tightness::Call) + &self.mark(span))
    }

    /// `value`, after which Spark labels RDDs and jobs with this operator and its line.
    pub(super) fn announced(&mut self, operator: &'static str, span: Span, value: &str) -> String {
        let operator = if operator == "++" { "union" } else { operator };
        let label = string(&format!("{operator} at {}", self.sources.site(span)));
        format!("shell.at({}, {label}, {value})", self.sites.insert_full((operator, span)).0)
    }

    /// The number by which the program says that a value has this type.
    pub(super) fn shown(&mut self, ty: &Type) -> usize {
        self.shown.push(ty.clone());
        self.shown.len() - 1
    }

    /// The text without its marks, and what each of its lines stands for.
    pub(super) fn unmarked(&self, text: &str) -> (String, Vec<Option<Span>>) {
        let (mut plain, mut places, mut place) = (String::new(), Vec::new(), None);
        for mut line in text.split_inclusive('\n') {
            if let Some((mark, rest)) = line.split_once(OPEN).and_then(|(_, marked)| marked.split_once(CLOSE)) {
                (place, line) = (mark.parse().ok().map(|index: usize| self.marks[index]), rest);
            }
            plain += line;
            places.push(place);
        }
        (plain, places)
    }
}
