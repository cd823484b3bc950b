//! What to write in place of a token from another language.

use super::lexer::{Token, TokenKind};

pub const NO_MUTATION: &str =
    "a lambda cannot change a variable; use reduce or fold, or count with longAccumulator(\"name\") and .add(n)";

pub const NO_MUTABLE_COLLECTIONS: &str = "collections never change here: keep a List, Set or Map in a var, and write xs :+= x, xs += x or xs = xs.updated(i, x)";

/// What to write, if the unexpected token is sure to come from another language.
pub fn help_for(token: &Token) -> Option<&'static str> {
    Some(match token.text {
        "and" => "write && for \"and\"",
        "or" => "write || for \"or\"",
        "in" => "write list.contains(x) to test, and for (x <- list) { … } to loop",
        "is" => "write x == None, or x.isDefined",
        "if" if !token.starts_line => "the condition comes first: if (condition) a else b",
        "for" if !token.starts_line => "the loop comes first: for (x <- list) yield …",
        "**" => "write pow(x, y)",
        "=" => "write == to compare; only a name or a tuple of names can be bound",
        "+=" | "-=" | "*=" | "/=" | "++=" | ":+=" => NO_MUTATION,
        "[" => "write List(a, b) for a list, and xs(0) for an item",
        "<-" => "put a space in `< -` to compare with a negative number",
        _ if matches!(token.kind, TokenKind::Str(_)) && !token.follows_space => {
            "write s\"… $name\" to interpolate, and \"\"\"…\"\"\" for a raw string"
        }
        _ => return None,
    })
}
