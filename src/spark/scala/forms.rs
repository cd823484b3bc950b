//! Filling in the Scala form of a signature. `library/signature.rs` says how to read one.

use super::Writer;
use super::code::{Code, Tightness, listed};
use super::kinds::{Need, with_kind};
use super::types::{is_loose, type_name};
use crate::data::Type;
use crate::library::Variables;

/// What a template is filled with.
pub struct Filling {
    /// Each argument that was given, with its type.
    pub args: Vec<Option<(Code, Type)>>,
    pub variables: Variables,
    pub context: String,
}

/// How tightly a template holds together.
pub(super) fn tightness(form: &str) -> Tightness {
    let mut depth = 0;
    for (at, c) in form.char_indices() {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        if depth == 0 && c == ' ' && !form.starts_with("new ") {
            return Tightness::of(&form[at + 1..]);
        }
    }
    if form.starts_with(['-', '!']) { Tightness::Prefix } else { Tightness::Call }
}

/// A Long as an Int.
pub(super) fn narrowed(code: &Code) -> String {
    let literal = code.text.strip_suffix('L').and_then(|digits| digits.parse::<i32>().ok());
    literal.map_or_else(|| format!("Rddsh.int({})", code.text), |n| n.to_string())
}

pub(super) fn fill(writer: &mut Writer, form: &str, filling: &Filling) -> String {
    let (whole, form) = (tightness(form), without_groups(form, filling));
    let (mut out, mut rest) = (String::new(), form.as_str());
    while let Some(at) = rest.find(['$', '#', '%', '@', '~']) {
        out += &rest[..at];
        let (sign, key, after) = (rest.as_bytes()[at], char::from(rest.as_bytes()[at + 1]), &rest[at + 2..]);
        let before = &form[..form.len() - rest.len() + at];
        let is_operand = whole < Tightness::Call && before.matches('(').count() == before.matches(')').count();
        let arg = key.to_digit(10).and_then(|index| filling.args[index as usize].as_ref());
        rest = after;
        match (sign, key, arg) {
            (b'%', 'A'..='Z', _) => out += &type_name(writer, &filling.variables.get(key)),
            (b'$', 's', _) => (out, rest) = (out + &filling.context, &after[1..]),
            (b'$', '*', _) => {
                out += &listed(&filling.args.iter().flatten().map(|arg| arg.0.text.clone()).collect::<Vec<_>>())
            }
            (b'@' | b'~', ..) => {
                let need = if sign == b'@' { Need::Text } else { Need::Bits };
                let chosen = if key == '*' { filling.args.iter().flatten().collect() } else { Vec::from_iter(arg) };
                out += &listed(&chosen.iter().map(|(code, ty)| with_kind(code, ty, need)).collect::<Vec<_>>());
            }
            (b'#', _, Some((code, Type::Int | Type::Long))) => out += &narrowed(code),
            (_, _, Some((code, _)))
                if code.tightness == Tightness::Braced && out.ends_with('(') && after.starts_with(')') =>
            {
                out.pop();
                (out, rest) = (out + &code.as_arguments(), &after[1..]);
            }
            (_, _, Some((code, _))) if after.starts_with(['.', '(']) => out += &code.left_of(Tightness::Call),
            (_, _, Some((code, _))) if is_operand && before.is_empty() => out += &code.left_of(whole),
            (_, _, Some((code, _))) if is_operand => out += &code.right_of(whole),
            (_, _, Some((code, _))) => out += &code.text,
            _ => out.extend([char::from(sign), key]),
        }
    }
    out + rest
}

/// With each `{…}` either left out or opened.
fn without_groups(form: &str, filling: &Filling) -> String {
    form.split(['{', '}'])
        .enumerate()
        .filter(|(at, piece)| at % 2 == 0 || is_wanted(piece, filling))
        .map(|(_, piece)| piece)
        .collect()
}

fn is_wanted(group: &str, filling: &Filling) -> bool {
    group.as_bytes().windows(2).any(|two| match *two {
        [b'%', variable] => is_loose(&filling.variables.get(variable.into())),
        [b'$' | b'#', digit] => filling.args[usize::from(digit - b'0')].is_some(),
        _ => false,
    })
}

#[cfg(test)]
mod tests {
    use crate::library;
    use crate::spark::scala::calls::is_written_by_hand;

    #[test]
    fn every_signature_has_its_scala_form() {
        let lacking = library::all().iter().filter(|form| !form.has_scala_form() && !is_written_by_hand(form));
        assert_eq!(lacking.map(|signature| signature.text).collect::<Vec<_>>(), [""; 0]);
    }
}
