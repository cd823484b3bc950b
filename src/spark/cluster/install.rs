//! Finding Spark and Java, and compiling with the Scala compiler among Spark's jars.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fs};

use super::log::{Log, cache_folder};
use crate::diagnostic::{Diagnostic, Result};
use crate::spark::Scala;

const SHELL: &str = include_str!("Shell.scala");
/// The compiler runs for seconds, so a JVM that starts fast beats one that optimises.
const COMPILER_FLAGS: [&str; 4] = ["-Xss64m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmn256m"];

pub struct Spark {
    home: PathBuf,
    java: PathBuf,
    /// The names of its jars, which tell its version.
    jars: Vec<String>,
}

fn on_path(program: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The Spark whose `spark-submit` is on the path. pip puts that apart from the jars, with a script that finds them.
fn home_on_path() -> Option<PathBuf> {
    let submit = on_path("spark-submit")?.canonicalize().ok()?;
    let above = submit.parent()?.parent().filter(|home| home.join("jars").is_dir());
    above.map(Path::to_path_buf).or_else(|| {
        let found = Command::new(submit.with_file_name("find_spark_home.py")).stdin(Stdio::null()).output().ok()?;
        found.status.success().then(|| String::from_utf8_lossy(&found.stdout).trim().into())
    })
}

impl Spark {
    pub fn find() -> Result<Spark> {
        let install = "run `pip install pyspark`, or set SPARK_HOME to where Spark 4 is unpacked";
        let home = folder_in("SPARK_HOME").or_else(home_on_path);
        let home = home.ok_or_else(|| {
            Diagnostic::error("Spark is not installed: there is no SPARK_HOME, and no spark-submit on the PATH")
                .help(install)
        })?;
        let entries = fs::read_dir(home.join("jars")).into_iter().flatten().flatten();
        let mut jars: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        jars.sort();
        if !jars.iter().any(|jar| jar.starts_with("scala-compiler-2.13")) {
            return Err(Diagnostic::error(format!("{} holds no Spark for Scala 2.13", home.display())).help(install));
        }
        let install = "install Java 17 or later, and put it on the PATH or set JAVA_HOME";
        let java = match folder_in("JAVA_HOME") {
            Some(home) if home.join("bin/java").is_file() => Ok(home.join("bin/java")),
            Some(home) => Err(format!("Spark needs Java, and JAVA_HOME, {}, holds none", home.display())),
            None => on_path("java").ok_or("Spark needs Java, and there is no java on the PATH".into()),
        };
        Ok(Spark { home, java: java.map_err(|message| Diagnostic::error(message).help(install))?, jars })
    }

    /// The JVM reads arguments and file names in its locale's encoding, and rddsh's are UTF-8.
    pub(super) fn submit(&self) -> Command {
        let mut command = Command::new(self.home.join("bin/spark-submit"));
        command.env("SPARK_HOME", &self.home).env("LC_ALL", "C.UTF-8");
        command
    }

    /// Where the program's jar is, or will be once it is compiled.
    pub fn jar_for(&self, scala: &Scala) -> Result<PathBuf> {
        let mut hasher = DefaultHasher::new();
        (&scala.text, SHELL, &self.jars).hash(&mut hasher);
        Ok(cache_folder()?.join(format!("{}-{:016x}.jar", scala.main, hasher.finish())))
    }

    pub fn compile(&self, scala: &Scala, jar: &Path, log: &Log, interrupted: &AtomicBool) -> Result<()> {
        let failed = |error: std::io::Error| Diagnostic::error(format!("cannot run the Scala compiler: {error}"));
        let folder = tempfile::tempdir_in(cache_folder()?).map_err(failed)?;
        let [program, shell, built] =
            ["Program.scala", "Shell.scala", "program.jar"].map(|name| folder.path().join(name));
        fs::write(&program, &scala.text).and_then(|()| fs::write(&shell, SHELL)).map_err(failed)?;
        let mut command = Command::new(&self.java);
        command.args(COMPILER_FLAGS).arg("-cp").arg(self.home.join("jars/*")).env("LC_ALL", "C.UTF-8");
        command
            .args(["scala.tools.nsc.Main", "-usejavacp", "-nowarn", "-encoding", "UTF-8", "-d"])
            .args([&built, &program, &shell]);
        let mut compiler =
            command.stdin(Stdio::null()).stdout(log.writer()?).stderr(log.writer()?).spawn().map_err(failed)?;
        while compiler.try_wait().map_err(failed)?.is_none() && !interrupted.load(Ordering::Relaxed) {
            std::thread::sleep(Duration::from_millis(20));
        }
        match compiler.kill().and_then(|()| compiler.wait()).map_err(failed)? {
            _ if interrupted.load(Ordering::Relaxed) => Err(Diagnostic::interrupted()),
            status if status.success() => fs::rename(built, jar).map_err(failed),
            _ => Err(compile_error(scala, &log.text())),
        }
    }
}

fn compile_error(scala: &Scala, output: &str) -> Diagnostic {
    if output.contains("too large") {
        let error = Diagnostic::error("this script is more than one JVM method can hold");
        return error.help("read long lists from files, and use loops for what repeats");
    }
    let first = output.lines().find_map(|line| line.split_once("Program.scala:")?.1.split_once(": error: "));
    let Some((line, message)) = first else {
        return Diagnostic::error("the Scala compiler failed").help("Spark 4 needs Java 17 or later");
    };
    let error = Diagnostic::error(format!("the Scala compiler refused this script: {message}"));
    let span = line.parse().ok().and_then(|line: usize| *scala.lines.get(line.checked_sub(1)?)?);
    span.into_iter()
        .fold(error, |error, span| error.at(span, "in the Scala for this"))
        .help("rddsh --export shows the program")
}
