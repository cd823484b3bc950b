//! Running rddsh, and comparing what it prints with a file.

use serde_json::Value;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub const BINARY: &str = env!("CARGO_BIN_EXE_rddsh");

pub struct Ran {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// The objects that `--format json` printed.
    pub fn objects(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A folder of its own for one test, which is also rddsh's home and working directory.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        for name in ["examples", "tests"] {
            std::os::unix::fs::symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(name), folder.path(name)).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Folder {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn environment(&self) -> [(&str, PathBuf); 3] {
        [("HOME", self.path("")), ("XDG_DATA_HOME", self.path("data")), ("XDG_CONFIG_HOME", self.path("config"))]
    }

    /// With two cores, unless `args` say otherwise.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY);
        command.args(if args.contains(&"--cores") { &[][..] } else { &["--cores", "2"] }).args(args);
        command.current_dir(self.path("")).envs(self.environment()).env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, args: &[&str], input: &str) -> Ran {
        finish(self.command(args), input)
    }

    /// What a script that must succeed shows.
    pub fn objects(&self, args: &[&str], script: &str) -> Vec<Value> {
        let ran = self.run(&[&["--format", "json"], args].concat(), script);
        assert_eq!(ran.code, Some(0), "{}\n{}", &script[..script.floor_char_boundary(2000)], ran.err);
        ran.objects()
    }

    pub fn values(&self, args: &[&str], script: &str) -> Vec<Value> {
        self.objects(args, script).into_iter().filter_map(|object| object.get("value").cloned()).collect()
    }

    /// The last value that a script shows.
    pub fn value(&self, script: &str) -> Value {
        self.values(&[], script).pop().unwrap()
    }

    /// Runs a script that must fail, with an error that has all of `parts` in it.
    pub fn fails(&self, args: &[&str], script: &str, parts: &[&str]) {
        let ran = self.run(args, script);
        assert_eq!(ran.code, Some(1), "{script}\n{}{}", ran.out, ran.err);
        assert!(parts.iter().all(|part| ran.err.contains(part)), "{parts:?} is not all in\n{}", ran.err);
    }
}

pub fn finish(mut command: Command, input: &str) -> Ran {
    let mut child = command.spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|threads| {
        // rddsh need not read it all.
        threads.spawn(move || stdin.write_all(input.as_bytes()).ok());
        child.wait_with_output().unwrap()
    });
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code(), out, err }
}

pub fn files(pattern: &str) -> Vec<PathBuf> {
    let found: Vec<PathBuf> = glob::glob(pattern).unwrap().map(Result::unwrap).collect();
    assert!(!found.is_empty(), "nothing matches {pattern}");
    found
}

pub fn snapshot(path: impl AsRef<Path>, text: &str) {
    let path = path.as_ref();
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        std::fs::write(path, text).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    assert!(expected == text, "{} differs. It should now be:\n{text}", path.display());
}

/// Waits for something that another process does. The limit only keeps a failure from hanging.
pub fn eventually(mut holds: impl FnMut() -> bool) -> bool {
    (0..6000).any(|_| holds() || (std::thread::sleep(std::time::Duration::from_millis(5)), false).1)
}
