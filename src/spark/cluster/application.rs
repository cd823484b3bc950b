//! One run of `spark-submit`: starting it, hearing from it, and ending it.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::install::Spark;
use super::log::Log;
use super::messages::{Message, PREFIX};
use crate::diagnostic::{Diagnostic, Result};
use crate::spark::Scala;

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// How long Spark has to leave its cluster before it is killed.
const STOP_TIME: Duration = Duration::from_secs(10);
const TICK: Duration = Duration::from_millis(50);

pub struct Cluster {
    pub master: String,
    /// Each is `KEY=VALUE`.
    pub settings: Vec<String>,
}

impl Cluster {
    /// Spark tries a standalone master for a minute before it gives up, so this tries first.
    pub fn check_reachable(&self) -> Result<()> {
        let Some(addresses) = self.master.strip_prefix("spark://") else { return Ok(()) };
        let mut reason = String::new();
        for address in addresses.trim_end_matches('/').split(',') {
            let attempts =
                address.to_socket_addrs().map(|found| found.map(|to| TcpStream::connect_timeout(&to, CONNECT_TIME)));
            for attempt in attempts.map_or_else(|error| vec![Err(error)], Iterator::collect) {
                let Err(error) = attempt else { return Ok(()) };
                reason = error.to_string();
            }
        }
        let error = Diagnostic::error(format!("cannot reach the Spark master {}: {reason}", self.master));
        Err(error.help("start the master, and give its address as spark://HOST:PORT; or try --spark 'local[*]'"))
    }
}

pub enum Heard {
    Message(Message),
    /// A job is waiting, and the cluster has given it no executor.
    Starving,
    Nothing,
    Exited,
}

pub struct Application {
    process: Child,
    heard: Receiver<Heard>,
}

/// Passes on a stream's messages, and logs the rest.
fn listen(stream: impl Read + Send + 'static, mut log: File, heard: SyncSender<Heard>) {
    std::thread::spawn(move || {
        for line in BufReader::new(stream).split(b'\n').map_while(std::io::Result::ok) {
            let message = line.strip_prefix(PREFIX.as_bytes()).and_then(|json| serde_json::from_slice(json).ok());
            // The JVM must not block, so its output is read on even if nobody listens or the log is full.
            if let Some(message) = message {
                let _ = heard.send(Heard::Message(message));
                continue;
            }
            let _ = log.write_all(&[&line[..], b"\n"].concat());
            if memchr::memmem::find(&line, b"Initial job has not accepted any resources").is_some() {
                let _ = heard.send(Heard::Starving);
            }
        }
    });
}

impl Application {
    /// With a `row_limit`, `:submit` brings only so many rows from each end of a partition.
    pub fn start(
        spark: &Spark,
        cluster: &Cluster,
        scala: &Scala,
        jar: &Path,
        args: &[String],
        row_limit: Option<usize>,
        log: &Log,
    ) -> Result<Application> {
        let mut command = spark.submit();
        command.args(["--master", &cluster.master, "--deploy-mode", "client", "--class", &scala.main]);
        // A listener that misses an event would miscount tasks.
        let ours = ["spark.ui.showConsoleProgress=false", "spark.scheduler.listenerbus.eventqueue.capacity=1000000"];
        command.args(
            ours.into_iter().chain(cluster.settings.iter().map(String::as_str)).flat_map(|setting| ["--conf", setting]),
        );
        command.arg(jar).args(args).envs(row_limit.map(|rows| ("RDDSH_ROWS", rows.to_string())));
        let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let mut process =
            started.map_err(|error| format!("cannot run {}: {error}", command.get_program().display()))?;
        let (sender, heard) = sync_channel(256);
        listen(process.stdout.take().expect("it is piped"), log.writer()?, sender.clone());
        listen(process.stderr.take().expect("it is piped"), log.writer()?, sender);
        Ok(Application { process, heard })
    }

    /// Waits a moment for what comes next.
    pub fn hear(&mut self) -> Heard {
        match self.heard.recv_timeout(TICK) {
            Ok(heard) => heard,
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::Exited,
        }
    }
}

impl Drop for Application {
    /// On SIGTERM, Spark cancels its jobs and gives its executors back.
    fn drop(&mut self) {
        let deadline = Instant::now() + STOP_TIME;
        let _ = kill_process(Pid::from_child(&self.process), Signal::TERM);
        while !matches!(self.hear(), Heard::Exited) && Instant::now() < deadline {}
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
