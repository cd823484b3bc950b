//! Finding Spark and Java, and compiling the driver's own classes with the Scala compiler among Spark's jars.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use super::log::cache_folder;
use super::tether::Group;
use crate::diagnostic::{Diagnostic, Result};
use crate::spark::helpers_file;

const DRIVER: [(&str, &str); 8] = [
    ("Compiler.scala", include_str!("driver/Compiler.scala")),
    ("Graph.scala", include_str!("driver/Graph.scala")),
    ("Listener.scala", include_str!("driver/Listener.scala")),
    ("Looks.scala", include_str!("driver/Looks.scala")),
    ("Main.scala", include_str!("driver/Main.scala")),
    ("Samples.scala", include_str!("driver/Samples.scala")),
    ("Shell.scala", include_str!("driver/Shell.scala")),
    ("Wire.scala", include_str!("driver/Wire.scala")),
];

/// The compiler runs for seconds, so a JVM that starts fast beats one that optimises.
const COMPILER_FLAGS: &str = "-Xss64m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmn256m";

pub const INSTALL_JAVA: &str = "install Java 17 or later, and put it on the PATH or set JAVA_HOME";

#[derive(Clone)]
pub struct Spark {
    home: PathBuf,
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
        let install = "run `pip install pyspark`, or set SPARK_HOME to where Spark 3.5 or 4 is unpacked";
        let home = folder_in("SPARK_HOME").or_else(home_on_path);
        let home = home.ok_or_else(|| {
            Diagnostic::error("Spark is not installed: there is no SPARK_HOME, and no spark-submit on the PATH")
                .help(install)
        })?;
        let entries = fs::read_dir(home.join("jars")).into_iter().flatten().flatten();
        let mut jars: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        jars.sort();
        if !jars.iter().any(|jar| jar.starts_with("scala-compiler-2.1")) {
            return Err(Diagnostic::error(format!("{} holds no Spark", home.display())).help(install));
        }
        let lack = match folder_in("JAVA_HOME") {
            Some(java) if !java.join("bin/java").is_file() => format!("JAVA_HOME, {}, holds none", java.display()),
            None if on_path("java").is_none() => "there is no java on the PATH".into(),
            _ => return Ok(Spark { home, jars }),
        };
        Err(Diagnostic::error(format!("Spark needs Java, and {lack}")).help(INSTALL_JAVA))
    }

    /// One of Spark's scripts. The JVM reads arguments and file names in its locale's encoding, and rddsh's are UTF-8.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.home.join("bin").join(name));
        command.env("SPARK_HOME", &self.home).env("LC_ALL", "C.UTF-8");
        command
    }

    /// Spark's file of default settings, and its text.
    pub fn defaults(&self) -> (PathBuf, String) {
        let file = folder_in("SPARK_CONF_DIR").unwrap_or(self.home.join("conf")).join("spark-defaults.conf");
        let text = fs::read_to_string(&file).unwrap_or_default();
        (file, text)
    }

    /// The jar of the driver and all the helpers. It is compiled once, by the first rddsh that needs it.
    pub fn driver_jar(&self, group: Group, log: &File, on_compiling: impl FnOnce()) -> Result<PathBuf> {
        let helpers = format!("package org.apache.spark.rddsh\n{}", helpers_file());
        let sources = [&DRIVER[..], &[("Rddsh.scala", &helpers)]].concat();
        let mut hasher = DefaultHasher::new();
        (&sources, &self.jars).hash(&mut hasher);
        let jar = cache_folder()?.join(format!("driver-{:016x}.jar", hasher.finish()));
        if jar.exists() {
            return Ok(jar);
        }
        on_compiling();
        match self.compile(&sources, &jar, group, log) {
            Ok(true) => Ok(jar),
            Ok(false) => Err(Diagnostic::error("the Scala compiler could not build rddsh's driver for this Spark")
                .help("rddsh needs Spark 3.5 or 4, with Hadoop's jars, and Java 17 or later")),
            Err(error) => Err(format!("cannot run the Scala compiler: {error}").into()),
        }
    }

    /// `spark-class` knows the whole class path, with what `spark-env.sh` and SPARK_DIST_CLASSPATH add.
    fn compile(&self, sources: &[(&str, &str)], jar: &Path, group: Group, log: &File) -> io::Result<bool> {
        let lock = File::create(jar.with_extension("lock"))?;
        lock.lock()?;
        if jar.exists() {
            return Ok(true);
        }
        let folder = jar.with_extension("building");
        fs::create_dir_all(&folder)?;
        let built = folder.join("driver.jar");
        let mut command = self.program("spark-class");
        command.args(["scala.tools.nsc.Main", "-usejavacp", "-nowarn", "-encoding", "UTF-8", "-d"]).arg(&built);
        for (name, text) in sources {
            fs::write(folder.join(name), text)?;
            command.arg(folder.join(name));
        }
        command.env("JDK_JAVA_OPTIONS", COMPILER_FLAGS).env("SPARK_DRIVER_MEMORY", "1g");
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        if !group.spawn(&mut command)?.wait()?.success() {
            return Ok(false);
        }
        fs::rename(built, jar)?;
        fs::remove_dir_all(folder).map(|()| true)
    }
}
