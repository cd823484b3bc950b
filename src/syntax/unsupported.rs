//! What to write in place of the Scala that is left out.

use super::tokens::Tokens;
use crate::diagnostic::Diagnostic;

/// The error for a statement of a kind that Scala has and this language does not.
pub fn absent_statement(input: Tokens) -> Option<Diagnostic> {
    let next = input.advance();
    let (message, help) = match input.peek().text {
        "case" if next.is("object") => ("there are no case objects", "use a String for each, and match on those"),
        "class" | "trait" | "abstract" | "enum" if next.is_word_on_line() => (
            "there are no classes with methods",
            "hold data in a case class, and write functions with def; only a class that extends Partitioner has methods",
        ),
        "implicit" if next.is_word_on_line() => (
            "there are no implicits",
            "name it with a plain val and pass it, as in top(3)(byAge); for sortByKey, write sortBy(…)",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(message).at(input.peek().span, "not in this language").help(help))
}

/// The same for an expression.
pub fn absent_expression(input: Tokens) -> Option<Diagnostic> {
    let next = input.advance();
    let is_operand = next.is_word_on_line() && !["else", "to", "until", "by", "match"].contains(&next.peek().text);
    let (message, help) = match input.peek().text {
        "lambda" if is_operand => ("`lambda` is Python", "write x => x + 1, or just _ + 1"),
        "not" if is_operand => ("`not` is Python", "write !condition"),
        "try" if next.is("{") => (
            "there is no try … catch",
            "write Try(…).getOrElse(…), or Try(…) match { case Success(x) => …; case Failure(e) => … }",
        ),
        _ => return None,
    };
    Some(Diagnostic::error(message).at(input.peek().span, "not in this language").help(help))
}
