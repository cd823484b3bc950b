//! A group of processes that cannot outlive rddsh, and that the terminal's Ctrl-C does not reach.

use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// The group's leader. However rddsh ends, its end of the pipe closes, and then `read` returns.
const WATCH: &str = "trap '' TERM; read line; kill -TERM 0; sleep 10; kill -KILL 0";

pub struct Tether(Child);

#[derive(Clone, Copy)]
pub struct Group(Pid);

impl Tether {
    pub fn new() -> io::Result<Tether> {
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", WATCH]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        watcher.process_group(0).spawn().map(Tether)
    }

    pub fn group(&self) -> Group {
        Group(Pid::from_child(&self.0))
    }

    pub fn ask_to_end(&self) {
        let _ = kill_process_group(self.group().0, Signal::TERM);
    }
}

impl Drop for Tether {
    fn drop(&mut self) {
        let _ = kill_process_group(self.group().0, Signal::KILL);
        let _ = self.0.wait();
    }
}

impl Group {
    /// It fails once the tether is gone.
    pub fn spawn(self, command: &mut Command) -> io::Result<Child> {
        command.process_group(self.0.as_raw_nonzero().get()).spawn()
    }
}
