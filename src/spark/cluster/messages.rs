//! What a running program tells rddsh. `Shell.scala` sends these, a line each.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::data::{Decimal, NANO_SCALE, StorageLevel, Type, Value};

/// Other lines of the JVM's output go to the log.
pub const PREFIX: &str = "rddsh:";

#[derive(Deserialize)]
pub enum Message {
    /// An application has begun: the first, or one after `:reset`.
    Started {},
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
    Value {
        shown: usize,
        value: Json,
    },
    Rdd {
        shown: usize,
        id: usize,
        partitions: usize,
    },
    /// The rows of the latest job; or, past a limit, those at the ends of each partition.
    Submitted {
        shown: usize,
        sizes: Vec<usize>,
        rows: Vec<Json>,
    },
    Jobs {
        last: Option<i64>,
    },
    Aside {
        number: usize,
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
    TaskEnded {
        stage: usize,
        partition: usize,
        succeeded: bool,
        records: usize,
        bytes: usize,
        start: u64,
        end: u64,
    },
    JobEnded {
        id: usize,
        time: u64,
        succeeded: bool,
    },
    Failed(Failure),
    Finished {},
    /// By `sys.exit`.
    Exited {
        code: u8,
    },
}

#[derive(Deserialize)]
pub struct Stage {
    pub id: usize,
    pub shuffle: Option<usize>,
    pub parents: Vec<usize>,
    pub partitions: usize,
    /// In order of id.
    pub rdds: Vec<Rdd>,
}

#[derive(Deserialize)]
pub struct Rdd {
    pub id: usize,
    pub operator: String,
    pub parents: Vec<usize>,
}

#[derive(Deserialize)]
pub struct Failure {
    /// Each exception's class and message, outermost first.
    pub causes: Vec<(String, String)>,
    /// The lines of the Scala program in their stack traces, innermost first.
    pub lines: Vec<usize>,
    /// The operator that was called last.
    pub site: Option<usize>,
}

/// A time comes as its seconds and their nanoseconds.
fn nanos_since_1970(time: &Json) -> i128 {
    let [seconds, nanos] = [0, 1].map(|at| i128::from(time[at].as_i64().unwrap_or(0)));
    seconds * 1_000_000_000 + nanos
}

/// Fractions come as text, which keeps every digit. An Option is null or its value, unless that is an Option too.
pub fn decode(json: &Json, ty: &Type) -> Value {
    let items = || json.as_array().into_iter().flatten();
    let text = json.as_str().unwrap_or("");
    match ty.required() {
        _ if ty.is_optional() && json.is_null() => Value::None,
        _ if let Some(inner) = json.get("some") => decode(inner, ty.element()).into_some(),
        Type::Unit | Type::Setup(_) | Type::Random => Value::Unit,
        Type::Broadcast(held) => decode(json, held),
        Type::Bool => (json == true).into(),
        Type::Float | Type::Double => text.parse().unwrap_or(f64::NAN).into(),
        Type::Decimal(_) => Decimal::parse(text).unwrap_or_default().into(),
        Type::Timestamp => (nanos_since_1970(json).div_euclid(1000) as i64).into(),
        Type::NanoTimestamp => Decimal::new(nanos_since_1970(json), NANO_SCALE).unwrap_or_default().into(),
        Type::Str | Type::Char => text.into(),
        Type::StorageLevel => {
            StorageLevel::all().find(|level| level.to_string() == text).unwrap_or(StorageLevel::NONE).name().into()
        }
        Type::Set(item) => Value::set(items().map(|one| decode(one, item))),
        Type::Partitioner | Type::Accumulator | Type::DoubleAccumulator => Value::pair(Value::Unit, text),
        Type::Tuple(types) | Type::Record(_, types) => {
            Value::tuple(items().zip(types.iter()).map(|(field, ty)| decode(field, ty)))
        }
        Type::List(item) => Value::list(items().map(|one| decode(one, item))),
        Type::Map(key, value) => {
            Value::map(decode(json, &Type::pair((**key).clone(), (**value).clone()).list()).items())
        }
        Type::Rdd(_) => Value::Rdd(json.as_u64().unwrap_or(0) as usize),
        _ => json.as_i64().unwrap_or(0).into(),
    }
}
