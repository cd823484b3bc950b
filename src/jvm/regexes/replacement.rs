//! What a match is replaced with: `$1` and `${name}` are groups, and `\$` is a dollar sign.

use super::Groups;

enum Piece<'r> {
    Text(&'r str),
    Group(usize),
}

pub struct Replacement<'r>(Vec<Piece<'r>>);

impl<'r> Replacement<'r> {
    /// `names` are those of the regex's groups, from group 1.
    pub fn new(written: &'r str, names: &[Option<String>]) -> Result<Replacement<'r>, String> {
        let mut pieces = Vec::new();
        let mut rest = written;
        while let Some(at) = rest.find(['\\', '$']) {
            pieces.push(Piece::Text(&rest[..at]));
            let after = &rest[at + 1..];
            let (piece, used) = if rest[at..].starts_with('$') {
                group(after, names)
                    .ok_or("a $ in the replacement names no group of the regex; write \\\\$ for a dollar sign")?
            } else {
                let escaped =
                    after.chars().next().ok_or("the replacement ends in a backslash; write \\\\\\\\ for one")?;
                (Piece::Text(&after[..escaped.len_utf8()]), escaped.len_utf8())
            };
            pieces.push(piece);
            rest = &after[used..];
        }
        pieces.push(Piece::Text(rest));
        Ok(Replacement(pieces))
    }

    /// Its parts, for one match in `text`.
    pub fn parts<'a>(&'a self, text: &'a str, groups: &'a Groups) -> impl Iterator<Item = &'a str> {
        self.0.iter().map(move |piece| match piece {
            Piece::Text(part) => *part,
            Piece::Group(group) => groups.get(*group).map_or("", |span| &text[span]),
        })
    }
}

/// The group that `text` starts by naming, and how many bytes name it. Digits count while there is such a group.
fn group(text: &str, names: &[Option<String>]) -> Option<(Piece<'static>, usize)> {
    if let Some((name, _)) = text.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        let index = names.iter().position(|known| known.as_deref() == Some(name))?;
        return Some((Piece::Group(index + 1), name.len() + 2));
    }
    let mut found = None;
    let mut number = 0;
    for (at, digit) in text.chars().map_while(|character| character.to_digit(10)).enumerate() {
        number = number * 10 + digit as usize;
        if number > names.len() {
            break;
        }
        found = Some((Piece::Group(number), at + 1));
    }
    found
}
