//! Keeps the values that a script has read from the environment out of the files that are made to be shared.

use foldhash::HashMap;

use crate::data::text::to_source;
use crate::data::{Type, Value};
use crate::system::environment;
use crate::typeset::markup;

/// A shorter value would be found all over a page, and where it was hidden would give it away.
const SHORTEST_VALUE: usize = 4;

/// A value may be cut short or wrapped, so any run of so many of its characters is hidden.
const PIECE: usize = 8;

/// The pieces of the values, each with the name of its variable.
struct Secrets(HashMap<Vec<char>, String>);

impl Secrets {
    /// As they look once they are `escaped` for a file, with or without a String's own escapes.
    fn spelt(escaped: fn(&str) -> String) -> Secrets {
        let mut pieces = HashMap::default();
        for (name, value) in environment::variables_read() {
            if value.chars().count() < SHORTEST_VALUE {
                continue;
            }
            let in_quotes = to_source(&Value::from(value.as_str()), &Type::Str, usize::MAX);
            for spelling in [&value, &in_quotes[1..in_quotes.len() - 1]] {
                let characters: Vec<char> = escaped(spelling).chars().collect();
                let runs = characters.windows(characters.len().min(PIECE));
                pieces.extend(runs.map(|piece| (piece.to_vec(), escaped(&name))));
            }
        }
        Secrets(pieces)
    }

    /// With `$NAME` for each run of pieces.
    fn hidden_in(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.into();
        }
        let characters: Vec<char> = text.chars().collect();
        let (mut shown, mut hidden_until) = (String::new(), 0);
        for at in 0..characters.len() {
            let is_hidden = at < hidden_until;
            let piece = |len: usize| Some((self.0.get(characters.get(at..at + len)?)?, at + len));
            match (SHORTEST_VALUE..=PIECE).rev().find_map(piece) {
                Some((name, end)) => {
                    shown.extend((!is_hidden).then(|| format!("${name}")));
                    hidden_until = hidden_until.max(end);
                }
                None => shown.extend((!is_hidden).then_some(characters[at])),
            }
        }
        shown
    }
}

pub fn text_without_secrets(text: &str) -> String {
    Secrets::spelt(str::to_string).hidden_in(text)
}

/// For HTML and SVG, where users' text stands only between tags.
pub fn markup_without_secrets(page: &str) -> String {
    let secrets = Secrets::spelt(markup);
    let element = |element: &str| match element.split_once('>') {
        Some((tag, text)) if tag != "style" => format!("{tag}>{}", secrets.hidden_in(text)),
        _ => element.into(),
    };
    page.split('<').map(element).collect::<Vec<_>>().join("<")
}
