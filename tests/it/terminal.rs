//! rddsh on a pseudo-terminal of 80 columns, seen through a terminal emulator.

use crate::support::{BINARY, Folder, eventually};
use pty_process::blocking::{Command, Pty};
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

/// Tall enough that nothing scrolls away.
const ROWS: u16 = 400;

pub struct Terminal {
    pty: Arc<Pty>,
    child: std::process::Child,
    /// The screen, and all the bytes that drew it.
    seen: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
    /// How many times the usual while it waits.
    patience: usize,
}

impl Terminal {
    pub fn start(folder: &Folder, args: &[&str], environment: &[(&str, &str)]) -> Terminal {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, 80)).unwrap();
        let command = Command::new(BINARY).args(["--cores", "2"]).args(args).current_dir(folder.path(""));
        let command = command.envs(folder.environment()).env("TERM", "xterm").env_remove("NO_COLOR");
        let child = command.envs(environment.iter().copied()).spawn(pts).unwrap();
        let terminal = Terminal {
            pty: Arc::new(pty),
            child,
            patience: 1,
            seen: Arc::new(Mutex::new((
                vt100::Parser::new(ROWS.try_into().unwrap(), 80.try_into().unwrap(), 0),
                Vec::new(),
            ))),
        };
        let (pty, seen, mut bytes) = (terminal.pty.clone(), terminal.seen.clone(), [0; 4096]);
        std::thread::spawn(move || {
            while let Ok(read @ 1..) = (&*pty).read(&mut bytes) {
                let mut seen = seen.lock().unwrap();
                seen.0.process(&bytes[..read]);
                seen.1.extend(&bytes[..read]);
            }
        });
        terminal.wait("a prompt", |screen| screen.lines().any(|line| line.contains('>')));
        terminal
    }

    /// For one that waits for a JVM.
    pub fn patiently(mut self) -> Terminal {
        self.patience = 10;
        self
    }

    pub fn screen(&self) -> String {
        let rows: Vec<String> = self.seen.lock().unwrap().0.screen().rows(0, 80).collect();
        rows.iter().map(|row| row.trim_end()).collect::<Vec<_>>().join("\n").trim_end().into()
    }

    pub fn has_drawn(&self, bytes: &str) -> bool {
        String::from_utf8_lossy(&self.seen.lock().unwrap().1).contains(bytes)
    }

    fn wait(&self, what: &str, holds: impl Fn(&str) -> bool) {
        assert!(
            (0..self.patience).any(|_| eventually(|| holds(&self.screen()))),
            "{what} did not come:\n{}",
            self.screen()
        );
    }

    pub fn press(&self, keys: &str) -> &Terminal {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn expect(&self, text: &str) -> &Terminal {
        self.wait(text, |screen| screen.contains(text));
        self
    }

    pub fn expect_last(&self, text: &str) -> &Terminal {
        self.wait(text, |screen| screen.ends_with(text));
        self
    }

    /// Types a line, and waits for the next prompt.
    pub fn enter(&self, line: &str) -> &Terminal {
        let prompts = |screen: &str| screen.matches("rddsh>").count();
        let before = prompts(&self.screen());
        self.press(line)
            .press("\r")
            .wait("the next prompt", |screen| prompts(screen) > before && screen.ends_with("rddsh>"));
        self
    }

    /// Presses Ctrl-D.
    pub fn leave(self) {
        self.press("\x04");
        self.wait_for_success();
    }

    pub fn wait_for_success(mut self) {
        assert!(eventually(|| self.child.try_wait().unwrap().is_some_and(|status| status.success())));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
