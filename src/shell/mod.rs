//! The program: flags, scripts, the prompt, and exit codes.

mod console;
mod flags;
mod machine;
mod manual;
mod pager;
mod progress;
mod prompt;
mod stdout;
mod terminal;

use std::io::{IsTerminal, Read};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::Parser;
use regex::Regex;

use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::driver::Config;
use crate::formats::{decode_script, read_script};
use crate::interpreter::Flow;
use crate::session::Session;
use crate::spark::Cluster;
use console::Console;
use flags::Flags;
use stdout::Stdout;

/// Nesting is limited, but a checked expression can still be some thousands of calls deep.
const STACK_BYTES: usize = 256 << 20;
const INTERRUPTED: u8 = 130;
/// How long a script has after Ctrl-C to stop by itself. It cannot while it waits for input.
const GRACE: Duration = Duration::from_secs(1);
/// Spark must first tell its cluster.
const SPARK_GRACE: Duration = Duration::from_secs(15);

/// Runs rddsh with the process's arguments.
pub fn main() -> ExitCode {
    let flags = Flags::parse();
    if let Some(code) = manual::print(&flags) {
        return code;
    }
    // A panic is caught, and reported as a diagnostic.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let shell = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || run(&flags));
    shell.ok().and_then(|shell| shell.join().ok()).unwrap_or_else(|| {
        eprintln!("Error: rddsh could not go on; RUST_BACKTRACE=1 shows where it stopped");
        ExitCode::FAILURE
    })
}

struct Script {
    name: String,
    text: String,
}

impl Script {
    /// Only a save or a command can, and an exit code matters as much. It errs towards yes, which at worst runs a script that nobody listens to.
    fn may_write_files(&self) -> bool {
        Regex::new(r"saveAs|\.exit|(?m:^|[\s;{/]):[a-z]").expect("it is well formed").is_match(&self.text)
    }
}

fn script(flags: &Flags, is_piped: bool) -> Result<Option<Script>> {
    let (name, text) = match (&flags.text, flags.file()) {
        (Some(text), _) => ("-e".into(), text.clone()),
        (None, _) if is_piped => {
            let mut bytes = Vec::new();
            std::io::stdin().read_to_end(&mut bytes).map_err(|error| format!("cannot read standard input: {error}"))?;
            ("stdin".into(), decode_script(&bytes, "standard input")?)
        }
        (None, Some(file)) => (file.display().to_string(), read_script(&file)?),
        (None, None) => return Ok(None),
    };
    Ok(Some(Script { name, text }))
}

fn run(flags: &Flags) -> ExitCode {
    let has_script = flags.text.is_some() || flags.file().is_some();
    let is_piped = flags.file().is_some_and(|file| file.as_os_str() == "-")
        || !has_script && !flags.stays && (flags.needs_script() || !std::io::stdin().is_terminal());
    let has_prompt = flags.stays || flags.demo || !has_script && !is_piped;
    let interrupted =
        watch_for_ctrl_c((!has_prompt).then_some(if flags.spark.is_some() { SPARK_GRACE } else { GRACE }));
    let config = Config {
        cores: flags.cores(),
        are_cores_given: flags.cores.is_some(),
        memory: flags.memory(),
        interrupted,
        stdin_is_taken: is_piped || has_prompt,
    };
    // A script must not wait for a reader, nor a talk for a key that the speaker does not expect.
    let pager = pager::Pager::of_the_user().filter(|_| has_prompt && !flags.demo);
    let script = script(flags, is_piped);
    let may_write_files = has_prompt || matches!(&script, Ok(Some(script)) if script.may_write_files());
    let console = Console::new(flags.format, flags.color, pager, Stdout::new(may_write_files));
    let mut session = Session::new(config, flags.args(), Box::new(console));
    if let Some(master) = &flags.spark {
        let name = flags.file().and_then(|file| Some(file.file_stem()?.to_string_lossy().into_owned()));
        let name = name.filter(|name| name != "-").unwrap_or("rddsh".into());
        if let Err(error) =
            session.use_spark(Cluster { master: master.clone(), settings: flags.conf.clone(), name, has_prompt })
        {
            session.screen.diagnose(&error);
            return exit_code(&error);
        }
    }
    if has_prompt && !flags.demo {
        prompt::run_init_file(&mut session);
    }
    let mut talk = None;
    let opened = flags.open.as_deref().map_or(Ok(Flow::Continue), |path| open(&mut session, path));
    if let Err(error) = opened {
        session.screen.diagnose(&error);
        return exit_code(&error);
    }
    let ran = script.and_then(|script| match script {
        Some(script) if flags.demo => {
            session.parse_script(&script.name, talk.insert(script.text)).map(|_| Flow::Continue)
        }
        Some(script) if flags.check => check(&mut session, &script),
        Some(script) if flags.export => {
            let cores = flags.cores.map(usize::from);
            session.export_script(&script.name, &script.text, cores, flags.helpers.as_deref())
        }
        Some(script) if flags.spark.is_some() => session.run_on_spark(&script.name, &script.text),
        Some(script) => session.run_script(&script.name, &script.text),
        None => Ok(Flow::Continue),
    });
    ran.as_ref().err().inspect(|error| session.screen.diagnose(error));
    if has_prompt && ran.as_ref().map_or(!flags.demo, |flow| *flow == Flow::Continue) {
        return prompt::run(session, flags.color, talk.as_deref());
    }
    let code = ran.map_or_else(|error| exit_code(&error), |_| session.exit_code().into());
    session.close();
    // The system takes the memory back faster than it can be freed. Temporary files have no names.
    std::mem::forget(session);
    code
}

fn open(session: &mut Session, path: &str) -> Result<Flow> {
    session.run_script("--open", &format!(":open {}", serde_json::Value::from(path)))
}

fn check(session: &mut Session, script: &Script) -> Result<Flow> {
    let unchecked = session.check_script(&script.name, &script.text)?;
    unchecked.iter().for_each(|warning| session.screen.diagnose(warning));
    let others = if unchecked.is_empty() { "" } else { " in what could be checked" };
    session
        .screen
        .front
        .remark(&format!("{}: no errors{others}. No job ran, so rows and values are unchecked.", script.name));
    Ok(Flow::Continue)
}

fn exit_code(error: &Diagnostic) -> ExitCode {
    match error.severity {
        Severity::OutputClosed => ExitCode::SUCCESS,
        Severity::Interrupted => ExitCode::from(INTERRUPTED),
        _ => ExitCode::FAILURE,
    }
}

fn watch_for_ctrl_c(grace: Option<Duration>) -> Arc<AtomicBool> {
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = interrupted.clone();
    // Without a handler, Ctrl-C still ends the process.
    let _ = ctrlc::set_handler(move || {
        flag.store(true, Ordering::Relaxed);
        if let Some(grace) = grace {
            std::thread::sleep(grace);
            let _no_save_is_half_done = crate::stores::delay_exit();
            progress::erase_any_bars();
            std::process::exit(INTERRUPTED.into());
        }
    });
    interrupted
}
