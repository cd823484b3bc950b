//! One run of `spark-submit`: starting it in the background, talking to it through its pipes, and ending it.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::process::{ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::time::{Duration, Instant};

use super::install::Spark;
use super::log::Log;
use super::messages::{Message, PREFIX};
use super::tether::{Group, Tether};
use crate::diagnostic::{Diagnostic, Result};

const CONNECT_TIME: Duration = Duration::from_secs(5);
/// How long Spark has to leave its cluster before it is killed.
const STOP_TIME: Duration = Duration::from_secs(10);
pub const TICK: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Cluster {
    pub master: String,
    /// Each is `KEY=VALUE`.
    pub settings: Vec<String>,
    /// The application's, unless a setting gives another.
    pub name: String,
    pub has_prompt: bool,
}

impl Cluster {
    /// Spark tries a standalone master for a minute before it gives up, so this tries first.
    fn check_reachable(&self) -> Result<()> {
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
    /// The driver's own classes are being compiled, as they are once for each Spark.
    Compiling,
    Nothing,
    /// The JVM has ended, or could not be run.
    Ended(Result<ExitStatus>),
}

pub struct Application {
    tether: Tether,
    requests: Sender<String>,
    heard: Receiver<Heard>,
    is_running: Arc<AtomicBool>,
}

/// What the thread that runs the JVM has.
struct Launch {
    spark: Spark,
    cluster: Cluster,
    group: Group,
    log: File,
    heard: SyncSender<Heard>,
    is_running: Arc<AtomicBool>,
}

impl Launch {
    fn run(&self, requests: Receiver<String>) -> Result<ExitStatus> {
        self.cluster.check_reachable()?;
        let jar = self.spark.driver_jar(self.group, &self.log, || drop(self.heard.send(Heard::Compiling)))?;
        let mut command = self.spark.program("spark-submit");
        command.args(["--master", &self.cluster.master, "--deploy-mode", "client"]);
        let name = format!("spark.app.name={}", self.cluster.name);
        // A listener that misses an event would miscount tasks.
        let ours =
            [&name, "spark.ui.showConsoleProgress=false", "spark.scheduler.listenerbus.eventqueue.capacity=1000000"];
        let settings = ours.into_iter().chain(self.cluster.settings.iter().map(String::as_str));
        command.args(settings.flat_map(|setting| ["--conf", setting]));
        command.args(["--class", "org.apache.spark.rddsh.Main"]).arg(jar);
        let failed = |error| Diagnostic::error(format!("cannot run spark-submit: {error}"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(self.log.try_clone().map_err(failed)?);
        let mut process = self.group.spawn(&mut command).map_err(failed)?;
        self.is_running.store(true, Ordering::Relaxed);
        let input = process.stdin.take().expect("it is piped");
        std::thread::spawn(move || pass_on(requests, input));
        self.listen(process.stdout.take().expect("it is piped"));
        process.wait().map_err(failed)
    }

    /// The JVM must not block, so its output is read on even if nobody listens or the log is full.
    fn listen(&self, output: ChildStdout) {
        for line in BufReader::new(output).split(b'\n').map_while(std::io::Result::ok) {
            let Some(json) = line.strip_prefix(PREFIX.as_bytes()) else {
                let _ = (&self.log).write_all(&[&line[..], b"\n"].concat());
                continue;
            };
            match serde_json::from_slice(json) {
                Ok(message) => drop(self.heard.send(Heard::Message(message))),
                // Each request must get its answer.
                Err(error) if json.starts_with(b"{\"Done\"") => {
                    let failure = super::messages::Failure::saying(format!("rddsh cannot read this value: {error}"));
                    let _ = self.heard.send(Heard::Message(Message::Failed(failure)));
                }
                Err(error) => drop(writeln!(&self.log, "rddsh passed over a message: {error}")),
            }
        }
    }
}

/// In a thread of its own, so that Ctrl-C is heard while a long request is written.
fn pass_on(requests: Receiver<String>, mut input: ChildStdin) {
    for request in requests {
        if input.write_all((request + "\n").as_bytes()).is_err() {
            return;
        }
    }
}

impl Application {
    /// It returns at once.
    pub fn start(spark: &Spark, cluster: &Cluster, log: &Log) -> Result<Application> {
        let tether = Tether::new().map_err(|error| format!("cannot run /bin/sh: {error}"))?;
        let ((requests, to_send), (tell, heard)) = (channel(), sync_channel(1024));
        let is_running = Arc::new(AtomicBool::new(false));
        let launch = Launch {
            spark: spark.clone(),
            cluster: cluster.clone(),
            group: tether.group(),
            log: log.writer()?,
            heard: tell,
            is_running: is_running.clone(),
        };
        std::thread::spawn(move || {
            let end = launch.run(to_send);
            launch.is_running.store(false, Ordering::Relaxed);
            let _ = launch.heard.send(Heard::Ended(end));
        });
        Ok(Application { tether, requests, heard, is_running })
    }

    /// If the JVM has ended, that is heard next.
    pub fn send(&self, request: String) {
        let _ = self.requests.send(request);
    }

    /// Waits a moment for what comes next.
    pub fn hear(&self) -> Heard {
        match self.heard.recv_timeout(TICK) {
            Ok(heard) => heard,
            Err(RecvTimeoutError::Timeout) => Heard::Nothing,
            Err(RecvTimeoutError::Disconnected) => Heard::Ended(Err("rddsh lost touch with it".to_string().into())),
        }
    }
}

impl Drop for Application {
    /// On SIGTERM, Spark cancels its jobs and gives its executors back. The tether then kills what is left.
    fn drop(&mut self) {
        let deadline = Instant::now() + STOP_TIME;
        self.tether.ask_to_end();
        while self.is_running.load(Ordering::Relaxed) && Instant::now() < deadline {
            self.hear();
        }
    }
}
