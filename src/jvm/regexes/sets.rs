//! Java's named sets of characters.

use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, HirKind};

/// Each name, its members in ASCII, and its members after `(?U)`.
const POSIX: [(&str, &str, &str); 14] = [
    ("Alpha", "a-zA-Z", r"\p{Alphabetic}"),
    ("Alnum", "a-zA-Z0-9", r"\p{Alphabetic}\p{Nd}"),
    ("ASCII", r"\x00-\x7f", r"\x00-\x7f"),
    ("Blank", r" \t", r"\p{Zs}\t"),
    ("Cntrl", r"\x00-\x1f\x7f", r"\p{Cc}"),
    ("Digit", "0-9", r"\p{Nd}"),
    ("Graph", "!-~", r"^\p{White_Space}\p{Cc}\p{Cn}"),
    ("Lower", "a-z", r"\p{Lowercase}"),
    ("Print", " -~", r"^\p{Zl}\p{Zp}\p{Cc}\p{Cn}"),
    ("Punct", "[:punct:]", r"\p{P}"),
    ("Space", r" \t-\r", r"\p{White_Space}"),
    ("Upper", "A-Z", r"\p{Uppercase}"),
    ("Word", "a-zA-Z0-9_", r"\w"),
    ("XDigit", "0-9a-fA-F", r"\p{Nd}\p{Hex_Digit}"),
];

/// Unicode's blocks and the tests of `java.lang.Character` that people use, in lower case.
const OTHERS: [(&str, &str); 19] = [
    ("inbasiclatin", r"\x00-\x7f"),
    ("inlatin1supplement", r"\x80-\xff"),
    ("incombiningdiacriticalmarks", r"\x{300}-\x{36f}"),
    ("ingreek", r"\x{370}-\x{3ff}"),
    ("incyrillic", r"\x{400}-\x{4ff}"),
    ("inhebrew", r"\x{590}-\x{5ff}"),
    ("inarabic", r"\x{600}-\x{6ff}"),
    ("inhiragana", r"\x{3040}-\x{309f}"),
    ("inkatakana", r"\x{30a0}-\x{30ff}"),
    ("incjkunifiedideographs", r"\x{4e00}-\x{9fff}"),
    ("l1", r"\x00-\xff"),
    ("ld", r"\p{L}\p{Nd}"),
    ("javalowercase", r"\p{Lowercase}"),
    ("javauppercase", r"\p{Uppercase}"),
    ("javaalphabetic", r"\p{Alphabetic}"),
    ("javadigit", r"\p{Nd}"),
    ("javaletter", r"\p{L}"),
    ("javaletterordigit", r"\p{L}\p{Nd}"),
    ("javawhitespace", r"\t-\r\x1c-\x1f[\p{Z}--\xa0\x{2007}\x{202f}]"),
];

pub fn range(first: char, last: char) -> ClassUnicode {
    ClassUnicode::new([ClassUnicodeRange::new(first, last)])
}

/// The set that the regex crate spells `[members]`.
fn of_members(members: &str) -> Option<ClassUnicode> {
    match regex_syntax::parse(&format!("[{members}]")).ok()?.into_kind() {
        HirKind::Class(Class::Unicode(set)) => Some(set),
        HirKind::Literal(only) => str::from_utf8(&only.0).ok()?.chars().next().map(|only| range(only, only)),
        _ => None,
    }
}

pub fn posix(name: &str, is_unicode: bool) -> Option<ClassUnicode> {
    let (_, ascii, unicode) = POSIX.iter().find(|(known, ..)| known.eq_ignore_ascii_case(name))?;
    of_members(if is_unicode { unicode } else { ascii })
}

/// What `\d`, `\w` and the like match, by their letter in lower case.
pub fn shorthand(letter: char, is_unicode: bool) -> Option<ClassUnicode> {
    match letter {
        'd' => posix("Digit", is_unicode),
        's' => posix("Space", is_unicode),
        'w' => posix("Word", is_unicode),
        'h' => of_members(r"\t\p{Zs}\x{180e}"),
        'v' => of_members(r"\n-\r\x85\x{2028}\x{2029}"),
        _ => None,
    }
}

/// What `\p{name}` matches.
pub fn property(name: &str, is_unicode: bool) -> Option<ClassUnicode> {
    let plain = name.to_lowercase().replace([' ', '_', '-'], "");
    if let Some((_, members)) = OTHERS.iter().find(|(known, _)| *known == plain) {
        return of_members(members);
    }
    let after_is = name.strip_prefix("Is").and_then(|name| posix(name, true));
    after_is.or_else(|| posix(name, is_unicode)).or_else(|| of_members(&format!(r"\p{{{name}}}")))
}
