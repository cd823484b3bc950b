//! What rddsh and the driver tell each other, a line each. The driver's end is in `driver/`.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use crate::driver::Parts;

/// Other lines of the JVM's output go to the log.
pub const PREFIX: &str = "rddsh:";

#[derive(Serialize)]
pub enum Request {
    /// The code is left out if the driver has compiled it.
    Run {
        name: String,
        code: Option<String>,
        inputs: Vec<Json>,
        seed: i64,
        piped: Option<Vec<String>>,
    },
    Submit {
        rdd: usize,
        limit: Option<usize>,
    },
    Look {
        rdd: usize,
        parts: Parts,
    },
    Holdings {},
    /// Copies the starts of some files to a folder here.
    Sample {
        path: String,
        is_parquet: bool,
        to: String,
    },
    /// Ends the application, and begins another.
    Reset {},
}

/// It is not answered, but ends the request before it.
pub const CANCEL: &str = r#"{"Cancel":{}}"#;

impl Request {
    pub fn line(&self, circumstances: &Circumstances) -> String {
        json!({"request": self, "circumstances": circumstances}).to_string()
    }
}

/// What goes with every request.
#[derive(Serialize)]
pub struct Circumstances {
    /// The number and the label of each operator that it announces.
    pub sites: Vec<(usize, String)>,
    pub keep: Option<Vec<usize>>,
    /// `spark.default.parallelism`, if the program sets it.
    pub parallelism: Option<usize>,
    pub has_cores: bool,
}

#[derive(Deserialize)]
pub enum Message {
    /// This and the next three are answers. Each request has just one, and so has the driver's start.
    Done {
        value: Json,
    },
    Failed(Failure),
    /// By the compiler.
    Refused {
        statement: String,
        line: usize,
        message: String,
    },
    /// By `sys.exit`.
    Exited {
        code: u8,
    },
    /// The application has ended, and what follows is of the next.
    Forgotten {},
    Line {
        text: String,
    },
    Log {
        text: String,
    },
    Saved {
        text: String,
    },
    /// How many bad rows, and the first.
    Skipped {
        rows: usize,
        file: String,
        line: u64,
        reason: String,
    },
    PairedNones {
        operator: String,
    },
    /// Parents first.
    Made {
        rdds: Vec<Rdd>,
    },
    /// An RDD has been given to the request's operator at this place.
    Given {
        place: usize,
        rdd: usize,
    },
    JobStarted {
        id: usize,
        site: Option<usize>,
        time: u64,
        stages: Vec<Stage>,
    },
    StageSubmitted {
        id: usize,
        tasks: usize,
    },
    TaskEnded(Task),
    JobEnded {
        id: usize,
        time: u64,
        succeeded: bool,
    },
    ExecutorAdded {
        name: String,
        cores: usize,
        time: u64,
    },
    ExecutorRemoved {
        name: String,
        reason: String,
        time: u64,
    },
}

impl Message {
    pub fn is_an_answer(&self) -> bool {
        matches!(self, Message::Done { .. } | Message::Failed(_) | Message::Refused { .. } | Message::Exited { .. })
    }
}

#[derive(Deserialize)]
pub struct Rdd {
    pub id: usize,
    pub site: Option<usize>,
    pub class: String,
    pub name: Option<String>,
    pub partitions: usize,
    pub partitioner: Option<Partitioner>,
    pub edges: Vec<Edge>,
}

#[derive(Deserialize)]
pub struct Edge {
    pub parent: usize,
    pub shuffle: Option<(usize, Partitioner)>,
}

#[derive(Deserialize)]
pub struct Partitioner {
    pub is_hash: bool,
    pub class: String,
    pub text: String,
    pub partitions: usize,
}

/// The answer to [`Request::Holdings`].
#[derive(Default, Deserialize)]
pub struct Holdings {
    pub marks: Vec<Marks>,
    pub blocks: Vec<Block>,
    pub outputs: Vec<Block>,
}

#[derive(Deserialize)]
pub struct Marks {
    pub rdd: usize,
    pub name: Option<String>,
    pub level: Option<String>,
    /// The RDD that reads its checkpoint.
    pub checkpoint: Option<usize>,
}

/// A partition of an RDD or of a shuffle's map side.
#[derive(Deserialize)]
pub struct Block {
    pub of: usize,
    pub partition: usize,
    pub executor: String,
    pub memory_bytes: usize,
    pub disk_bytes: usize,
}

/// The answer to [`Request::Look`].
#[derive(Deserialize)]
pub struct Look {
    pub partitions: Vec<Slice>,
    pub profiles: Vec<Profile>,
}

#[derive(Deserialize)]
pub struct Slice {
    pub size: usize,
    pub rows: Vec<Json>,
}

#[derive(Deserialize)]
pub struct Profile {
    pub empties: usize,
    pub sum: Json,
    pub range: Option<(Json, Json)>,
    pub distinct: usize,
    pub is_exact: bool,
    pub commonest: Vec<(Json, usize)>,
}

#[derive(Deserialize)]
pub struct Stage {
    pub id: usize,
    pub shuffle: Option<usize>,
    pub parents: Vec<usize>,
    pub partitions: usize,
    pub last: usize,
    /// In order of id.
    pub rdds: Vec<StageRdd>,
}

#[derive(Deserialize)]
pub struct StageRdd {
    pub id: usize,
    pub operator: String,
    pub parents: Vec<usize>,
    pub partitions: usize,
    pub is_cached: bool,
}

#[derive(Deserialize)]
pub struct Task {
    pub stage: usize,
    pub partition: usize,
    pub stage_attempt: usize,
    pub attempt: usize,
    pub status: TaskStatus,
    pub error: Option<String>,
    pub executor: String,
    pub is_speculative: bool,
    pub start: u64,
    pub end: u64,
    pub records: u64,
    pub bytes: u64,
    pub run_millis: u64,
    pub gc_millis: u64,
    pub read_records: u64,
    pub read_bytes: u64,
    pub spilled_bytes: u64,
}

#[derive(Deserialize)]
pub enum TaskStatus {
    Succeeded,
    FetchFailed,
    Failed,
    Killed,
}

#[derive(Deserialize)]
pub struct Failure {
    /// Each exception's class and message, outermost first.
    pub causes: Vec<(String, String)>,
    /// The statements and their lines in the stack traces, innermost first.
    pub lines: Vec<(String, usize)>,
    /// The operator that was called last.
    pub site: Option<usize>,
}
