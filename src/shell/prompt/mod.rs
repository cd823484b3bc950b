//! The prompt, with rustyline.

mod demo;
mod helper;
mod highlight;

use std::cell::RefCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;

use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Editor};

use super::console::Color;
use crate::diagnostic::{Diagnostic, masked};
use crate::formats::read_script;
use crate::interpreter::Flow;
use crate::session::Session;
use crate::typeset::{fit, painted, visible};
use helper::Helper;

const HISTORY_ENTRIES: usize = 100_000;
const MASTER_WIDTH: usize = 32;

pub struct Prompt {
    /// Shared with the helper, which asks it for completions while a line is being typed.
    session: Rc<RefCell<Session>>,
    editor: Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
    has_color: bool,
    /// What stands before an entry. On Spark, it names the master.
    usual: String,
    /// Entries are numbered on from one another, so that a line number names one of them.
    next_line: usize,
}

/// Runs `init.rddsh` from the user's config folder, if it is there.
pub fn run_init_file(session: &mut Session) {
    let Some(path) = dirs::config_dir().map(|folder| folder.join("rddsh/init.rddsh")).filter(|path| path.exists())
    else {
        return;
    };
    if let Err(error) = read_script(&path).and_then(|text| session.run_script(&path.display().to_string(), &text)) {
        session.screen.diagnose(&error);
    }
}

/// Gives the prompt until the user leaves; first going through `talk`, if there is one.
pub fn run(session: Session, color: Color, talk: Option<&str>) -> ExitCode {
    let session = Rc::new(RefCell::new(session));
    let ran = Prompt::new(session.clone(), color).and_then(|mut prompt| {
        match talk {
            Some(talk) if prompt.present(talk)? == Flow::Quit => return Ok(()),
            Some(_) => prompt.say("The talk is over. Ctrl-D leaves."),
            None => prompt.say(&format!("rddsh {} · :help for a tour · Ctrl-D leaves", env!("CARGO_PKG_VERSION"))),
        }
        prompt.converse()
    });
    if let Err(error) = &ran {
        session.borrow_mut().screen.diagnose(&Diagnostic::error(format!("cannot read from the terminal: {error}")));
    }
    let code = if ran.is_ok() { session.borrow().exit_code().into() } else { ExitCode::FAILURE };
    session.borrow_mut().close();
    std::mem::forget(session);
    code
}

/// What the user did at the prompt.
enum Typed {
    Entry(String),
    CtrlC,
    CtrlD,
}

impl Prompt {
    fn new(session: Rc<RefCell<Session>>, color: Color) -> rustyline::Result<Prompt> {
        let has_color = color.is_on(std::io::stdout());
        let config = rustyline::Config::builder()
            .max_history_size(HISTORY_ENTRIES)?
            .completion_type(CompletionType::List)
            .completion_prompt_limit(helper::MOST_COMPLETIONS.into())
            .completion_show_all_if_ambiguous(true)
            .color_mode(if has_color { ColorMode::Forced } else { ColorMode::Disabled });
        let mut editor = Editor::with_config(config.build())?;
        editor.set_helper(Some(Helper::new(session.clone(), has_color)));
        let history = dirs::data_dir().map(|folder| folder.join("rddsh/history"));
        let master =
            session.borrow().master().map(|master| format!("{} ", fit(&visible(&masked(&master)), MASTER_WIDTH)));
        let usual = format!("{}rddsh> ", master.unwrap_or_default());
        let mut prompt = Prompt { session, editor, history, has_color, usual, next_line: 1 };
        prompt.with_history(|editor, path| {
            std::fs::create_dir_all(path.with_file_name(""))?;
            // Made now, so that two new shells both append to it and neither replaces it.
            let mut options = std::fs::OpenOptions::new();
            std::os::unix::fs::OpenOptionsExt::mode(options.create(true).append(true), 0o600).open(path)?;
            editor.load_history(path)
        });
        Ok(prompt)
    }

    /// After a failure the file is left alone, so that nothing in it is lost.
    fn with_history(&mut self, act: impl FnOnce(&mut Editor<Helper, FileHistory>, &PathBuf) -> rustyline::Result<()>) {
        if let Some((path, Err(error))) = self.history.as_ref().map(|path| (path, act(&mut self.editor, path))) {
            let warning = Diagnostic::warning(format!("history will not be kept in {}: {error}", path.display()));
            self.session.borrow_mut().screen.diagnose(&warning);
            self.history = None;
        }
    }

    fn say(&self, text: &str) {
        self.session.borrow_mut().screen.front.remark(text);
    }

    fn converse(&mut self) -> rustyline::Result<()> {
        loop {
            match self.read(&self.usual.clone(), "")? {
                Typed::Entry(text) if text.trim() == ":paste" => {
                    let pasted = self.read_paste()?;
                    if self.enter(&pasted) == Flow::Quit {
                        return Ok(());
                    }
                }
                Typed::Entry(text) if self.enter(&text) == Flow::Continue => {}
                Typed::CtrlC => {}
                Typed::Entry(_) | Typed::CtrlD => return Ok(()),
            }
        }
    }

    /// The lines up to Ctrl-D. Ctrl-C drops them.
    fn read_paste(&mut self) -> rustyline::Result<String> {
        self.say("Paste, and then press Ctrl-D on an empty line.");
        // Without the helper, a line ends at Enter and a tab is a tab.
        let hints_from_history = self.editor.helper().is_some_and(|helper| helper.hints_from_history);
        self.editor.set_helper(None);
        let mut lines = Vec::new();
        let end = loop {
            match self.read("", "")? {
                Typed::Entry(line) => lines.push(line),
                end => break end,
            }
        };
        let mut helper = Helper::new(self.session.clone(), self.has_color);
        helper.hints_from_history = hints_from_history;
        self.editor.set_helper(Some(helper));
        Ok(if matches!(end, Typed::CtrlD) { lines.join("\n") } else { String::new() })
    }

    fn read(&mut self, prompt: &str, ready: &str) -> rustyline::Result<Typed> {
        match self.editor.readline_with_initial(&(prompt, painted(prompt, "1;32", self.has_color)), (ready, "")) {
            Ok(text) => Ok(Typed::Entry(text)),
            Err(ReadlineError::Interrupted) => Ok(Typed::CtrlC),
            Err(ReadlineError::Eof) => Ok(Typed::CtrlD),
            Err(ReadlineError::Io(error)) if error.kind() == std::io::ErrorKind::InvalidData => {
                self.say("\nThat was not UTF-8, so the line was dropped.");
                Ok(Typed::CtrlC)
            }
            Err(error) => Err(error),
        }
    }

    fn enter(&mut self, text: &str) -> Flow {
        if text.trim().is_empty() {
            return Flow::Continue;
        }
        let _ = self.editor.add_history_entry(text);
        self.with_history(|editor, path| editor.append_history(path));
        self.run(text)
    }

    fn run(&mut self, text: &str) -> Flow {
        let first_line = self.next_line;
        self.next_line += text.lines().count();
        let session = &mut *self.session.borrow_mut();
        session
            .run_entry(text, first_line)
            .inspect_err(|error| session.screen.diagnose(error))
            .unwrap_or(Flow::Continue)
    }
}
