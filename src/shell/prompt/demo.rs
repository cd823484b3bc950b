//! `--demo`: a script's comments become narration, and each statement waits at the prompt.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex};

use rustyline::{
    Cmd, ConditionalEventHandler, Event, EventContext, EventHandler, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::{Prompt, Typed};
use crate::interpreter::Flow;
use crate::shell::terminal;
use crate::syntax::{self, SourceId};
use crate::typeset::{self, painted};

const KEYS: &str = "Enter runs · PgDn skips · PgUp steps back · Ctrl-C goes off script";

#[derive(Default)]
struct Step {
    narration: Vec<String>,
    /// The statements between `// hide` and `// show` that come before it. They run only once.
    hidden: Vec<String>,
    /// Empty for the narration that ends a talk.
    statement: String,
}

fn steps(talk: &str) -> Vec<Step> {
    let statements = syntax::parse(talk, SourceId::default()).unwrap_or_default();
    let mut steps = Vec::new();
    let mut step = Step::default();
    let mut end = 0;
    let mut is_hidden = false;
    for span in statements.iter().map(|statement| statement.span.range()).chain(Some(talk.len()..talk.len())) {
        // A comment at the end of a statement's line has been shown with it.
        for line in talk[end..span.start].split('\n').skip(usize::from(end > 0)).filter(|line| !line.starts_with("#!"))
        {
            let line = line.trim().trim_start_matches("/*").trim_end_matches("*/");
            let text = line.strip_prefix("//").or(line.strip_prefix('#')).unwrap_or(line);
            match text.strip_prefix(' ').unwrap_or(text) {
                mark @ ("hide" | "show") => is_hidden = mark == "hide",
                _ if is_hidden || line == ";" || line.starts_with("import ") => {}
                text => step.narration.push(text.into()),
            }
        }
        end = span.end;
        let rest_of_line =
            talk[end..].lines().next().filter(|rest| rest.trim_start().starts_with(['#', '/']) && !rest.contains("/*"));
        let text = format!("{}{}", &talk[span.clone()], rest_of_line.unwrap_or("")).replace("\r\n", "\n");
        if is_hidden && !span.is_empty() {
            step.hidden.push(text);
        } else {
            steps.push(Step { statement: text, ..std::mem::take(&mut step) });
        }
    }
    steps
}

#[derive(Clone, Copy)]
enum Turn {
    Back,
    Skip,
}

/// A key that leaves the line, and notes which way to turn.
struct PageKey(Turn, Arc<Mutex<Option<Turn>>>);

impl ConditionalEventHandler for PageKey {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, _: &EventContext) -> Option<Cmd> {
        *self.1.lock().ok()? = Some(self.0);
        Some(Cmd::Interrupt)
    }
}

impl Prompt {
    pub(super) fn present(&mut self, talk: &str) -> rustyline::Result<Flow> {
        let (mut steps, turn) = (steps(talk), Arc::new(Mutex::new(None)));
        for (key, way) in [(KeyCode::PageUp, Turn::Back), (KeyCode::PageDown, Turn::Skip)] {
            let handler = EventHandler::Conditional(Box::new(PageKey(way, turn.clone())));
            self.editor.bind_sequence(KeyEvent(key, Modifiers::NONE), handler);
        }
        self.say(KEYS);
        let (mut at, last) = (0, steps.len() - 1);
        loop {
            for statement in std::mem::take(&mut steps[at].hidden) {
                self.session.borrow_mut().screen.is_muted = true;
                self.run(&statement);
                self.session.borrow_mut().screen.is_muted = false;
            }
            self.narrate(&steps[at].narration);
            if at == last {
                return Ok(Flow::Continue);
            }
            let prompt = format!("{}/{last}> ", at + 1);
            match self.offer(&prompt, &steps[at].statement, &|| turn.lock().ok()?.take())? {
                Some(Turn::Back) => at = at.saturating_sub(1),
                Some(Turn::Skip) => at += 1,
                None => return Ok(Flow::Quit),
            }
        }
    }

    /// Waits until the statement has been run or left. Gives nothing if the speaker quits.
    fn offer(
        &mut self,
        prompt: &str,
        statement: &str,
        turn: &dyn Fn() -> Option<Turn>,
    ) -> rustyline::Result<Option<Turn>> {
        let can_edit =
            std::io::stdin().is_terminal() && !terminal::is_dumb() && typeset::visible_lines(statement) == statement;
        let mut is_on_script = true;
        loop {
            if is_on_script && !can_edit {
                let _ = writeln!(std::io::stdout(), "{}", typeset::visible_lines(statement));
            }
            let typed = if is_on_script {
                self.read(prompt, if can_edit { statement } else { "" })?
            } else {
                self.read("rddsh> ", "")?
            };
            let text = match typed {
                Typed::CtrlD => return Ok(None),
                Typed::CtrlC => match turn() {
                    None if !is_on_script => continue,
                    None => String::new(),
                    turn => return Ok(turn),
                },
                Typed::Entry(text) if text.trim().is_empty() && is_on_script && !can_edit => statement.into(),
                Typed::Entry(text) => text,
            };
            match text.trim() {
                ":back" => return Ok(Some(Turn::Back)),
                ":skip" => return Ok(Some(Turn::Skip)),
                "" if is_on_script => {
                    self.say("Off script. An empty line goes back to the talk.");
                    is_on_script = false;
                }
                "" => is_on_script = true,
                _ if self.enter(&text) == Flow::Quit => return Ok(None),
                _ if is_on_script => return Ok(Some(Turn::Skip)),
                _ => {}
            }
        }
    }

    /// Lines flow together into paragraphs. One that starts with `#` is a heading.
    fn narrate(&self, lines: &[String]) {
        let width = terminal::width(std::io::stdout()).unwrap_or(80).min(100);
        let stands_alone = |line: &String| line.is_empty() || line.starts_with(['#', ' ']);
        for paragraph in lines.chunk_by(|a, b| !stands_alone(a) && !stands_alone(b) && !b.starts_with("- ")) {
            let text = typeset::visible(&paragraph.join(" ")).into_owned();
            let shown = match text.strip_prefix('#').map(|title| title.trim_start_matches('#').trim()) {
                _ if text.is_empty() => continue,
                Some(title) => painted(&typeset::fit(&format!("━━ {title} ━━"), width), "1;36", self.has_color),
                None => typeset::wrap(&text, width),
            };
            let _ = writeln!(std::io::stdout(), "\n{shown}");
        }
        let _ = writeln!(std::io::stdout());
    }
}
