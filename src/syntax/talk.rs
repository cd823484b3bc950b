//! A script as a talk: its comments are the narration between its statements.

use super::ast::Statement;
use crate::typeset;

#[derive(Default)]
pub struct Step {
    pub narration: Vec<Paragraph>,
    /// The statements between `// hide` and `// show` that come before it. They run only once.
    pub hidden: Vec<Written>,
    /// Its text is empty for the narration that ends a talk.
    pub statement: Written,
}

/// A statement, with the comment at the end of its line.
#[derive(Default)]
pub struct Written {
    pub text: String,
    /// Its place among the script's statements.
    pub number: usize,
}

#[derive(Clone)]
pub struct Paragraph {
    pub text: String,
    pub is_heading: bool,
}

impl Paragraph {
    /// Whether it is one of a list.
    pub fn is_item(&self) -> bool {
        !self.is_heading && starts_an_item(self.text.trim_start())
    }
}

/// `statements` were parsed from `talk`.
pub fn steps(talk: &str, statements: &[Statement]) -> Vec<Step> {
    let spans = statements.iter().map(|statement| statement.span.range()).chain(Some(talk.len()..talk.len()));
    let mut steps = Vec::new();
    let mut narration = Vec::new();
    let mut hidden = Vec::new();
    let mut end = 0;
    let mut is_hidden = false;
    for (number, span) in spans.enumerate() {
        // The call of a `main` is written nowhere, and points back at its object.
        let between = talk.get(end..span.start).unwrap_or("");
        // A comment at the end of a statement's line has been shown with it.
        for line in between.split('\n').skip(usize::from(end > 0)).filter(|line| !line.starts_with("#!")) {
            let line = line.trim().trim_start_matches("/*").trim_end_matches("*/");
            let text = line.strip_prefix("//").or(line.strip_prefix('#')).unwrap_or(line);
            match text.strip_prefix(' ').unwrap_or(text) {
                mark @ ("hide" | "show") => is_hidden = mark == "hide",
                _ if is_hidden || line == ";" || line.starts_with("import ") => {}
                text => narration.push(text),
            }
        }
        end = end.max(span.end);
        let rest_of_line = talk[span.end..]
            .lines()
            .next()
            .filter(|rest| rest.trim_start().starts_with(['#', '/']) && !rest.contains("/*"));
        let text = format!("{}{}", &talk[span.clone()], rest_of_line.unwrap_or("")).replace("\r\n", "\n");
        let statement = Written { text, number };
        if is_hidden && !span.is_empty() {
            hidden.push(statement);
        } else {
            steps.push(Step { narration: paragraphs(&narration), hidden: std::mem::take(&mut hidden), statement });
            narration.clear();
        }
    }
    steps
}

/// Lines flow together into paragraphs, and an indented one into the item above it. One that starts with `#` is a heading.
fn paragraphs(lines: &[&str]) -> Vec<Paragraph> {
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let mut is_open = false;
    for line in lines.iter().map(|line| typeset::visible(line)) {
        let (is_indented, is_heading) = (line.starts_with(' '), line.starts_with('#'));
        let starts_another = is_heading || starts_an_item(line.trim_start());
        match paragraphs.last_mut() {
            _ if line.trim().is_empty() => is_open = false,
            Some(last) if is_open && !starts_another && (last.is_item() || !is_indented) => {
                last.text = format!("{} {}", last.text, line.trim_start());
            }
            _ => {
                let text = if is_heading { line.trim_start_matches('#').trim() } else { &line };
                paragraphs.push(Paragraph { text: text.into(), is_heading });
                is_open = !is_heading && (!is_indented || starts_another);
            }
        }
    }
    paragraphs
}

/// After a bullet, or after a number or a letter with `.` or `)`.
fn starts_an_item(line: &str) -> bool {
    let Some((mark, _)) = line.split_once(' ') else { return false };
    let is_counter = |text: &str| text.parse::<u8>().is_ok() || text.len() == 1;
    ["-", "*", "+", "•"].contains(&mark)
        || mark.trim_start_matches('(').strip_suffix(['.', ')']).is_some_and(is_counter)
}
