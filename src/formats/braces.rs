//! The commas of a path: those between its parts, and those between the choices of a glob's `{a,b}`.

use std::collections::BTreeSet;
use std::mem;

/// Braces multiply, so a short glob could stand for any number of paths.
const MAX_PATHS: usize = 10_000;
/// How much may be written on the way to those paths.
const MAX_BYTES: usize = 32 << 20;
/// What making a path costs besides its text, counted in those bytes.
const BYTES_PER_PATH: usize = 32;

/// The braces and commas of `text` that no backslash escapes, and where they are.
fn punctuation(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut is_escaped = false;
    text.char_indices().filter(move |(_, character)| {
        let counts = !is_escaped && matches!(character, '{' | '}' | ',');
        is_escaped = !is_escaped && *character == '\\';
        counts
    })
}

/// Cuts at the commas that are outside braces.
pub fn split_at_commas(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    for (at, mark) in punctuation(text) {
        match mark {
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ if depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Expands braces. Its limits hold for all the parts of one path together.
#[derive(Default)]
pub struct Braces {
    paths: usize,
    bytes: usize,
}

/// A brace that is still open.
struct Open {
    /// The globs that the text before it stands for.
    before: Vec<String>,
    /// Those that its choices so far stand for.
    choices: Vec<String>,
}

impl Braces {
    /// The globs without braces that `glob` stands for.
    pub fn expand(&mut self, glob: &str) -> Result<BTreeSet<String>, String> {
        let start_of_choice = || vec![String::new()];
        let mut open: Vec<Open> = Vec::new();
        let mut current = start_of_choice();
        let mut start = 0;
        for (at, mark) in punctuation(glob) {
            if mark != '{' && open.is_empty() {
                continue;
            }
            self.append(&mut current, &glob[start..at])?;
            start = at + 1;
            let ended = mem::replace(&mut current, start_of_choice());
            if mark == '{' {
                open.push(Open { before: ended, choices: Vec::new() });
                continue;
            }
            let mut brace = open.pop().expect("a brace is open");
            brace.choices.extend(ended);
            if mark == ',' {
                open.push(brace);
            } else {
                current = self.product(&brace.before, &brace.choices)?;
            }
        }
        if !open.is_empty() {
            return Err("a { is never closed".into());
        }
        self.append(&mut current, &glob[start..])?;
        self.paths += current.len() - 1;
        Ok(current.into_iter().collect())
    }

    fn append(&mut self, globs: &mut [String], text: &str) -> Result<(), String> {
        for glob in globs {
            self.spend(text.len())?;
            *glob += text;
        }
        Ok(())
    }

    fn product(&mut self, starts: &[String], ends: &[String]) -> Result<Vec<String>, String> {
        if starts.len().saturating_mul(ends.len()).saturating_add(self.paths) > MAX_PATHS {
            return Err(format!("its braces stand for more than {MAX_PATHS} paths"));
        }
        let mut globs = Vec::new();
        for start in starts {
            for end in ends {
                self.spend(start.len() + end.len())?;
                globs.push(format!("{start}{end}"));
            }
        }
        Ok(globs)
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.bytes += bytes + BYTES_PER_PATH;
        if self.bytes > MAX_BYTES { Err("its braces stand for too much text".into()) } else { Ok(()) }
    }
}
