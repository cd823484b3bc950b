//! How a statement that rddsh runs points back into the script. A program for review has none of this.
//!
//! A JVM's stack trace has only line numbers, so each call that can fail starts a line, with a mark
//! for its place. The marks are taken out at the end. No literal holds their control characters.

use super::code::{Code, Tightness};
use super::{Purpose, Writer};
use crate::data::Type;
use crate::diagnostic::Span;
use crate::lineage::Site;

const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

/// A call of an operator, and the type of one thing that it is given.
pub struct Announcement {
    pub site: Site,
    pub given: Type,
}

fn mark(writer: &mut Writer, span: Span) -> String {
    format!("\n{OPEN}{}{CLOSE}", writer.marks.insert_full(span).0)
}

pub(super) fn marked(writer: &mut Writer, code: Code, span: Span) -> Code {
    if writer.purpose == Purpose::Run { Code::call(format!("({}{})", mark(writer, span), code.text)) } else { code }
}

/// For a call that will follow `code` after a dot.
pub(super) fn marked_receiver(writer: &mut Writer, code: Code, span: Span) -> Code {
    if writer.purpose != Purpose::Run {
        return code;
    }
    // The compiler puts an extension method, such as `toLong`, on the line where its receiver starts.
    let receiver = if code.tightness == Tightness::Path { marked(writer, code, span) } else { code };
    Code::call(receiver.left_of(Tightness::Call) + &mark(writer, span))
}

/// `value`, after which Spark labels RDDs and jobs with this operator and its line.
pub(super) fn announced(writer: &mut Writer, site: Site, value: &str, given: &Type) -> String {
    writer.announcements.push(Announcement { site, given: given.clone() });
    format!("shell.at({}, {value})", writer.announcements.len() - 1)
}

/// The text without its marks, and what each of its lines stands for.
pub(super) fn unmarked(writer: &Writer, text: &str) -> (String, Vec<Option<Span>>) {
    let (mut plain, mut places, mut place) = (String::new(), Vec::new(), None);
    for mut line in text.split_inclusive('\n') {
        if let Some((mark, rest)) = line.split_once(OPEN).and_then(|(_, marked)| marked.split_once(CLOSE)) {
            (place, line) = (mark.parse().ok().map(|index: usize| writer.marks[index]), rest);
        }
        plain += line;
        places.push(place);
    }
    (plain, places)
}
