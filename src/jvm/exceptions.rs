//! The exception that the JVM throws where rddsh has an error, for programs that look at a failed `Try`.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

/// The start of an error's message, and the exception's `toString`. The first that fits is used.
const EXCEPTIONS: [(&str, &str); 17] = [
    (r#""" is not a (?:Double|Float)$"#, "java.lang.NumberFormatException: empty String"),
    (r#"".*" is not a number of at most .*"#, "java.lang.NumberFormatException: $0"),
    (r#""?(.*?)"? is not a Boolean$"#, r#"java.lang.IllegalArgumentException: For input string: "$1""#),
    (r#"(".*") is not an? (?:Int|Long|Double|Float)$"#, "java.lang.NumberFormatException: For input string: $1"),
    ("division of an Int by zero", "java.lang.ArithmeticException: / by zero"),
    ("get of None", "java.util.NoSuchElementException: None.get"),
    ("a None arrived .*", "java.lang.NullPointerException"),
    (r#"the map has no key "?(.*?)"?$"#, "java.util.NoSuchElementException: key not found: $1"),
    ("(head|last) of an empty list", "java.util.NoSuchElementException: $1 of empty list"),
    (r"\w+ of an empty .*", "java.lang.UnsupportedOperationException: empty collection"),
    (
        r"index (\S+) is outside a list of (\d+)",
        "java.lang.ArrayIndexOutOfBoundsException: Index $1 out of bounds for length $2",
    ),
    ("characters .* are outside .*", "java.lang.StringIndexOutOfBoundsException: $0"),
    ("no case fits the value (.*)", "scala.MatchError: $1"),
    ("assertion failed.*", "java.lang.AssertionError: $0"),
    ("requirement failed.*", "java.lang.IllegalArgumentException: $0"),
    ("NoSuchElementException(?:: .*|$)", "java.util.$0"),
    (r"\w*(?:Exception|Error)(?:: .*|$)", "java.lang.$0"),
];

struct Patterns {
    all: RegexSet,
    each: Vec<Regex>,
    /// The text of an exception that is thrown again.
    rethrown: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let sources = EXCEPTIONS.map(|(start, _)| format!("(?s)^{start}"));
    let regex = |source: &str| Regex::new(source).expect("it is well formed");
    Patterns {
        all: RegexSet::new(&sources).expect("they are well formed"),
        each: sources.iter().map(|source| regex(source)).collect(),
        rethrown: regex(r"^(?:java|scala)\.[\w.]+(?:: |$)"),
    }
});

pub fn text_of(message: &str) -> String {
    let Some(at) = PATTERNS.all.matches(message).iter().next() else {
        let is_rethrown = PATTERNS.rethrown.is_match(message);
        return if is_rethrown { message.into() } else { format!("java.lang.RuntimeException: {message}") };
    };
    let mut text = String::new();
    PATTERNS.each[at].captures(message).expect("it matched").expand(EXCEPTIONS[at].1, &mut text);
    text
}
