//! The command line.

use std::path::PathBuf;

use clap::{Parser, ValueHint};

use super::console::Color;
use crate::data::text::parse_byte_size;
use crate::render::Format;

const AT_THE_PROMPT: &str = "At the prompt, :help lists the commands and :help NAME explains a function. \
Long output goes through $PAGER. The exit code is 0, 1 for an error in the script or its data, 2 for wrong usage, \
or 130 after Ctrl-C.";

/// A shell for Spark's RDD model: build lineage, see how it is cut into stages and why, and run it.
///
/// With no FILE it gives a prompt, or runs the script that is piped to it.
#[derive(Parser)]
#[command(
    version,
    after_long_help = AT_THE_PROMPT,
    override_usage = "rddsh [OPTIONS] [FILE.rddsh [ARG]...]\n       rddsh [OPTIONS] -e STATEMENTS [ARG]..."
)]
pub struct Flags {
    /// A script, and the arguments that it sees as `args`. Put `--` before any that start with `-`
    #[arg(value_name = "FILE", allow_negative_numbers = true, value_hint = ValueHint::FilePath)]
    pub words: Vec<String>,
    /// Run this text; `stdin()` reads piped data
    #[arg(short = 'e', value_name = "STATEMENTS", allow_hyphen_values = true)]
    pub text: Option<String>,
    /// Stay at the prompt afterwards
    #[arg(short = 'i', group = "mode")]
    pub stays: bool,
    /// Parse and type-check the script, and run no job
    #[arg(long, group = "mode")]
    pub check: bool,
    /// Present the script, a statement at a time
    #[arg(long, group = "mode", requires = "words", conflicts_with = "text")]
    pub demo: bool,
    /// Print the script as a Scala program for Spark
    #[arg(long, group = "mode")]
    pub export: bool,
    /// With --export: write the helpers to this file, and leave them out of the program
    #[arg(long, value_name = "FILE.scala", requires = "export", value_hint = ValueHint::FilePath)]
    pub helpers: Option<String>,

    /// First open a Spark event log: a file, a rolling folder or the History Server's zip
    #[arg(long, value_name = "PATH", value_hint = ValueHint::AnyPath, conflicts_with_all = ["check", "export"])]
    pub open: Option<String>,

    /// Run the jobs on Apache Spark, such as local[*], spark://HOST:7077 or yarn
    #[arg(long, value_name = "MASTER", conflicts_with_all = ["check", "export", "completions", "man"])]
    pub spark: Option<String>,

    /// A setting for Spark; it may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "spark", value_parser = setting)]
    pub conf: Vec<String>,

    /// Worker threads, and the default number of partitions [default: the machine's cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub cores: Option<u16>,
    /// How results are printed
    #[arg(long, value_enum, default_value = "table")]
    pub format: Format,
    /// The memory budget, such as 512M or 4G [default: half of the machine's or its cgroup's]
    #[arg(long, value_name = "SIZE", value_parser = parse_byte_size)]
    pub memory: Option<usize>,
    /// When to use colour
    #[arg(long, value_enum, default_value = "auto")]
    pub color: Color,

    /// Print the completions for a shell
    #[arg(long, value_name = "SHELL", group = "mode")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the man page
    #[arg(long, group = "mode")]
    pub man: bool,
}

fn setting(text: &str) -> Result<String, &'static str> {
    text.contains('=').then(|| text.into()).ok_or("write KEY=VALUE, such as spark.executor.memory=4g")
}

impl Flags {
    /// Whether the flags ask for something that only a script can have.
    pub fn needs_script(&self) -> bool {
        self.check || self.export
    }

    pub fn file(&self) -> Option<PathBuf> {
        if self.text.is_some() { None } else { self.words.first().map(PathBuf::from) }
    }

    pub fn args(&self) -> Vec<String> {
        self.words[usize::from(self.file().is_some())..].to_vec()
    }

    pub fn cores(&self) -> usize {
        self.cores.map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from)
    }

    pub fn memory(&self) -> usize {
        let half_of_the_machine = || usize::try_from(super::machine::memory()? / 2).ok();
        self.memory.or_else(half_of_the_machine).unwrap_or(1 << 30)
    }
}
