//! Masking the passwords, keys and signatures in a log's free text. In doubt, it masks too much.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

const MASK: &str = "***";

/// Each pattern has a group for what leads up to a secret, and may have one for what follows it.
static PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    let long = "pass(?:word|wd|phrase)|secret|token|credentials?|signature|authorization|jaas.config|connection.?string\
                |(?:api|access|account|private|secret|encryption|shared|auth).?key(?:.?id)?";
    let key = format!(r"(?i-u:(?:\b|%3F|%26|_)(?:pwd|pass|sig|sas)\b|(?:{}))", long.replace(".", "[-_.]"));
    let (rest_of_key, quote) = (r"[-.0-9A-Z_a-z]*", r#"\\?["'`]"#);
    let quoted = r#"'(?:[^'\\]|\\.|'')*'?|"(?:[^"\\]|\\.)*"?|\{(?:[^}]|\}\})*\}?"#;
    // An option's value may hold spaces and commas, so only the start of the next option ends it.
    let bare = r"(?:[^&;,\n]|,[^ \n])+";
    let patterns = [
        // s3a://key:secret@bucket, also where Spark has cut it short; and Oracle's user/password@host.
        r"(://[^/:@ \n]*:)[^ \n]*(@)".into(),
        r"(://[^/:@ \n]*:)[0-9]*[^0-9/ \n][^ \n]*(\.\.\.)".into(),
        r"(jdbc:oracle:[a-z]+:[^/@ \n]+/)[^ \n]*(@)".into(),
        // password=x, 'password' = 'x', password -> x
        format!(r"({key}{rest_of_key}(?:{quote})?[ \t]*(?:=>|->|=|%3[Dd])[ \t]*)(?:{quoted}|{bare})"),
        // password: x, "password":"x"
        format!(r"({key}(?:{quote}[ \t]*:[ \t]*|:[ \t]+))(?:{quoted}|{bare})"),
        // OPTIONS (password 'x'), option("password", "x"), (password,x)
        format!(r"({key}{rest_of_key}(?:{quote}[ \t\n]*,[ \t\n]*|(?:{quote})?[ \t\n]+))(?:{quoted})"),
        format!(r"(\({rest_of_key}{key}{rest_of_key},)[^ )][^)]*"),
        format!(r"((?i-u:\bidentified by|\bbearer) +)(?:{quoted}|[^ \n]+)"),
        // A query that changes a setting.
        r"(^[ \t\n]*(?i-u:set) +[^ =]+ *=)(?s:.+)".into(),
    ];
    Regex::new(&patterns.join("|")).expect("they are valid patterns")
});

pub fn masked(text: &str) -> Cow<'_, str> {
    PATTERNS.replace_all(text, |found: &regex::Captures| {
        let mut kept = found.iter().skip(1).flatten().map(|group| group.as_str());
        format!("{}{MASK}{}", kept.next().unwrap_or(""), kept.next().unwrap_or(""))
    })
}
