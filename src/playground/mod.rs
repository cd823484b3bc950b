//! A session for a web page: requests come in as JSON, and all that it shows goes out as JSON.
//! `playground/src/core/protocol.ts` is the other side.

mod page;
mod recording;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::driver::Config;
use crate::interpreter::Flow;
use crate::render::blocks::utf16_len;
use crate::session::{Completions, Session};
use crate::syntax::ast::Statement;
use crate::syntax::{is_unfinished, talk};
use crate::system::{self, Host, fs};
use page::{Page, Turn, send};
use recording::Fault;

/// As Spark's `local[4]`, so that a script has the same partitions on every device.
const CORES: usize = 4;
const MEMORY: usize = 1 << 30;

/// The source's name in diagnostics and lineages.
const SCRIPT: &str = "script";

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    /// The bytes come beside the request.
    File {
        path: String,
        /// An earlier session saved it, so a save may replace it.
        #[serde(default)]
        is_saved: bool,
    },
    Remove {
        path: String,
    },
    /// Starts a new session, and parses the script that it may run.
    Script {
        text: String,
    },
    Statement {
        number: usize,
        hidden: bool,
        faults: Vec<Fault>,
    },
    Entry {
        text: String,
        faults: Vec<Fault>,
        /// Of an entry that was stopped, only so many statements run again.
        limit: Option<usize>,
    },
    Complete {
        before: String,
    },
    IsUnfinished {
        text: String,
    },
}

/// The core as the playground runs it. It follows the playground, and is no stable interface.
pub struct Playground {
    session: Session,
    turn: Rc<RefCell<Turn>>,
    statements: Vec<Statement>,
    /// Entries are numbered on from the script, so that a line number names one place.
    next_line: usize,
}

impl Playground {
    pub fn new(host: Host) -> Playground {
        system::set_host(host);
        let config = Config {
            cores: CORES,
            are_cores_given: false,
            memory: MEMORY,
            interrupted: Default::default(),
            stdin_is_taken: true,
        };
        let turn = Rc::new(RefCell::new(Turn::default()));
        let session = Session::new(config, Vec::new(), Box::new(Page::new(turn.clone())));
        Playground { session, turn, statements: Vec::new(), next_line: 1 }
    }

    /// Carries out a request. The last thing that it sends is the answer.
    pub fn handle(&mut self, request: &[u8], bytes: Vec<u8>) {
        let answer = match serde_json::from_slice(request).expect("the page makes only the requests above") {
            Request::File { path, is_saved } => {
                fs::add(Path::new(&path), bytes, is_saved);
                Json::Null
            }
            Request::Remove { path } => {
                fs::remove(Path::new(&path));
                Json::Null
            }
            Request::Script { text } => self.start(&text),
            Request::Statement { number, hidden, faults } => {
                let statement = self.statements[number].clone();
                self.run(faults, hidden, |session| session.run_or_take_back(&statement, false))
            }
            Request::Entry { text, faults, limit } => {
                let first_line = self.next_line;
                self.next_line += text.lines().count();
                let may_go_on = |finished: usize| {
                    send_saved_files();
                    send(&json!({"kind": "finished", "statements": finished}));
                    limit.is_none_or(|limit| finished < limit)
                };
                self.run(faults, false, |session| session.run_entry_while(&text, first_line, may_go_on))
            }
            Request::Complete { before } => match self.session.completions(&before) {
                Completions::Paths => json!({"kind": "paths"}),
                Completions::Words(start, words) => {
                    json!({"kind": "words", "from": utf16_len(&before[..start]), "words": words})
                }
            },
            Request::IsUnfinished { text } => is_unfinished(&text).into(),
        };
        send(&json!({"kind": "answer", "answer": answer}));
    }

    /// The script as the steps of a talk, or null if it does not parse.
    fn start(&mut self, text: &str) -> Json {
        *self = Playground::new(*system::host());
        self.next_line += text.lines().count();
        match self.session.parse_script(SCRIPT, text) {
            Ok(statements) => self.statements = statements,
            Err(error) => {
                self.session.screen.diagnose(&error);
                return Json::Null;
            }
        }
        // Of a transcript, only the statements are left.
        let parsed = self.statements.first().map_or(text, |it| &self.session.screen.sources.get(it.span.source).text);
        talk::steps(parsed, &self.statements).iter().map(|step| self.describe(step)).collect()
    }

    fn describe(&self, step: &talk::Step) -> Json {
        let paragraph =
            |it: &talk::Paragraph| json!({"text": it.text, "isHeading": it.is_heading, "isItem": it.is_item()});
        let written = |it: &talk::Written| {
            let line = self.session.screen.sources.line(self.statements.get(it.number)?.span);
            Some(json!({"number": it.number, "text": it.text, "line": line}))
        };
        json!({
            "narration": step.narration.iter().map(paragraph).collect::<Json>(),
            "hidden": step.hidden.iter().map(written).collect::<Json>(),
            "statement": written(&step.statement),
        })
    }

    fn run(&mut self, faults: Vec<Fault>, hidden: bool, run: impl FnOnce(&mut Session) -> Result<Flow>) -> Json {
        self.turn.replace(Turn::new(faults));
        self.session.screen.is_chatty = true;
        self.session.screen.is_muted = hidden;
        let ran = run(&mut self.session);
        let ran = self.session.screen.end_line().and(ran).inspect_err(|error| self.session.screen.diagnose(error));
        send_saved_files();
        match ran {
            Ok(Flow::Continue) => "succeeded".into(),
            Ok(Flow::Quit) => "quit".into(),
            Err(_) => "failed".into(),
        }
    }
}

/// Each file or folder that has been saved since this was last called.
fn send_saved_files() {
    let shown = |path: &Path| path.to_string_lossy().trim_start_matches('/').to_string();
    for saved in fs::take_written() {
        let file = |path: &PathBuf| json!({"path": shown(path), "text": String::from_utf8_lossy(&fs::read(path).unwrap_or_default())});
        let files: Json = fs::files_at(&saved).iter().map(file).collect();
        send(&json!({"kind": "saved", "path": shown(&saved), "files": files}));
    }
}
