//! `--demo`: a script's comments become narration, and each statement waits at the prompt.

use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex};

use rustyline::{
    Cmd, ConditionalEventHandler, Event, EventContext, EventHandler, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::{Prompt, Typed};
use crate::diagnostic::SourceId;
use crate::interpreter::Flow;
use crate::shell::terminal;
use crate::syntax;
use crate::syntax::talk::{Paragraph, steps};
use crate::typeset::{self, painted};

const KEYS: &str = "Enter runs · PgDn skips · PgUp steps back · Ctrl-C goes off script";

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
        let statements = syntax::parse(talk, SourceId::default()).unwrap_or_default();
        let (mut steps, turn) = (steps(talk, &statements), Arc::new(Mutex::new(None)));
        for (key, way) in [(KeyCode::PageUp, Turn::Back), (KeyCode::PageDown, Turn::Skip)] {
            let handler = EventHandler::Conditional(Box::new(PageKey(way, turn.clone())));
            self.editor.bind_sequence(KeyEvent(key, Modifiers::NONE), handler);
        }
        if let Some(helper) = self.editor.helper_mut() {
            helper.hints_from_history = false;
        }
        self.say(KEYS);
        let (mut at, last) = (0, steps.len() - 1);
        loop {
            for statement in std::mem::take(&mut steps[at].hidden) {
                self.session.borrow_mut().screen.is_muted = true;
                self.run(&statement.text);
                self.session.borrow_mut().screen.is_muted = false;
            }
            self.narrate(&steps[at].narration);
            self.session.borrow_mut().screen.journal.narration.clone_from(&steps[at].narration);
            if at == last {
                return Ok(Flow::Continue);
            }
            let prompt = format!("{}/{last}> ", at + 1);
            match self.offer(&prompt, &steps[at].statement.text, &|| turn.lock().ok()?.take())? {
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
                self.read(&self.usual.clone(), "")?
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

    fn narrate(&self, paragraphs: &[Paragraph]) {
        let width = terminal::width(std::io::stdout()).unwrap_or(80).min(100);
        for Paragraph { text, is_heading } in paragraphs {
            let shown = if *is_heading {
                painted(&typeset::fit(&format!("━━ {text} ━━"), width), "1;36", self.has_color)
            } else {
                typeset::wrap(text, width)
            };
            let _ = writeln!(std::io::stdout(), "\n{shown}");
        }
        let _ = writeln!(std::io::stdout());
    }
}
