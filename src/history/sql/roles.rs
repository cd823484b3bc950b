//! What an operator does, from its name and from the line that Spark prints for it.
//!
//! Vendors' operators, such as `GpuSort` and `PhotonAgg`, are known by the words that they share with Spark's.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::FixedState;
use regex::Regex;

use crate::history::text::label;

pub enum Role {
    Scan(Box<Source>),
    CacheScan,
    Join(Join),
    Shuffle(Spread),
    Broadcast,
    Subquery,
    Aggregate,
    Window,
    /// Of all the rows, or only within each partition.
    Sort {
        is_total: bool,
    },
    Limit,
    Coalesce,
    Write,
    Union,
    Explode,
    Python,
    Filter,
    Project,
    /// It only changes how rows are held or fetched.
    Plumbing,
    Other,
}

pub struct Source {
    /// In lower case: `csv`, `parquet`, `jdbc`.
    pub format: String,
    /// Of several files, their folder.
    pub path: Option<String>,
    /// By its name, a file is compressed in a way that cannot be split.
    pub is_packed: bool,
    /// The same for scans that ask for the same columns, with the same filters.
    pub selection: u64,
}

pub struct Join {
    pub method: JoinMethod,
    /// `Inner`, `LeftOuter` and so on.
    pub kind: &'static str,
}

#[derive(Clone, Copy, PartialEq)]
pub enum JoinMethod {
    SortMerge,
    ShuffledHash,
    BroadcastHash,
    /// Each row meets every row of the other side.
    NestedLoop,
}

#[derive(Clone, Copy)]
pub struct Spread {
    pub by: Partitioning,
    pub partitions: Option<usize>,
    pub origin: Origin,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Partitioning {
    Hash,
    Range,
    RoundRobin,
    Single,
}

/// Who wanted a shuffle.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Planner,
    /// A `repartition` with a number, or with only columns.
    Number,
    Columns,
    Rebalance,
    /// Before Spark 3.1, a plan does not say.
    Unknown,
}

impl Role {
    /// It stands between a shuffle and what the shuffle is for.
    pub fn only_prepares(&self) -> bool {
        matches!(self, Role::Plumbing | Role::Sort { is_total: false })
    }

    /// It gives as many rows as it gets.
    pub fn keeps_rows(&self) -> bool {
        use Role::*;
        matches!(self, Plumbing | Sort { .. } | Project | Window | Shuffle(_) | Broadcast | Coalesce)
    }
}

impl Source {
    /// Every byte is parsed, whichever columns are wanted.
    pub fn is_text(&self) -> bool {
        ["csv", "json", "text", "xml"].contains(&self.format.as_str())
    }

    pub fn names_a_packed_file(path: &str) -> bool {
        [".gz", ".gzip", ".zst", ".zstd", ".lz4", ".snappy", ".deflate"].iter().any(|end| path.ends_with(end))
    }
}

const JOIN_KINDS: [&str; 9] =
    ["Inner", "Cross", "LeftOuter", "RightOuter", "FullOuter", "LeftSemi", "LeftAnti", "LeftSingle", "ExistenceJoin"];
const PLUMBING: [&str; 10] = [
    "ShuffleRead",
    "ColumnarToRow",
    "RowToColumnar",
    "CoalesceBatches",
    "ShuffleCoalesce",
    "ExchangeSource",
    "MapStage",
    "ResultStage",
    "Adapter",
    "WriteFiles",
];
const WRITES: [&str; 6] = ["InsertInto", "SaveInto", "AsSelect", "AppendData", "Overwrite", "WriteTo"];

/// An operator's role and subject. Of the lines of commands and of unknown operators, which may hold options, nothing
/// is kept.
pub fn describe(name: &str, line: &str, location: Option<&str>) -> (Role, String) {
    static COLUMN_ID: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("#[0-9]+L?| NULLS (FIRST|LAST)| ASC").expect("it is a valid pattern"));
    let line = &*COLUMN_ID.replace_all(line, "");
    let word = name.trim_start_matches("Execute ").split([' ', '(']).next().unwrap_or("");
    let has = |words: &[&str]| words.iter().any(|part| word.contains(part));
    let rest = line.split_once(word).map_or("", |(_, rest)| rest.trim());
    let first_list = enclosed(rest, '[');
    let (role, subject) = if has(&PLUMBING) {
        (Role::Plumbing, rest)
    } else if has(&["InMemoryTableScan"]) || name.starts_with("Scan In-memory") {
        (Role::CacheScan, "")
    } else if has(&["Scan"]) || word.ends_with("Range") {
        return scan(name, line, location);
    } else if has(&["Subquery"]) {
        (Role::Subquery, "")
    } else if has(&["BroadcastExchange"]) {
        (Role::Broadcast, "")
    } else if has(&["Exchange"]) {
        shuffle(rest)
    } else if has(&["Join", "CartesianProduct"]) {
        join(word, rest)
    } else if has(&WRITES) {
        let target = rest.split([',', ' ']).next().filter(|_| has(&["HadoopFs", "Hive", "DataSourceTable"]));
        return (Role::Write, last_name(&label(target.unwrap_or(""))).replace('`', ""));
    } else if has(&["WindowGroupLimit", "Filter"]) {
        (Role::Filter, if rest.starts_with('(') && rest.ends_with(')') { enclosed(rest, '(') } else { rest })
    } else if has(&["Window"]) {
        (Role::Window, "")
    } else if has(&["Agg"]) {
        (Role::Aggregate, first_list)
    } else if has(&["Python", "Pandas", "InArrow"]) {
        (Role::Python, first_list)
    } else if has(&["Limit", "TakeOrdered", "TopN", "TopK"]) {
        (Role::Limit, rest.trim_start_matches("(limit=").split(',').next().unwrap_or(""))
    } else if has(&["Sort"]) {
        (Role::Sort { is_total: rest.contains("], true") }, first_list)
    } else if has(&["Coalesce"]) {
        (Role::Coalesce, rest)
    } else if has(&["Generate"]) {
        (Role::Explode, rest.split(", [").next().unwrap_or(""))
    } else if has(&["Project"]) {
        (Role::Project, first_list)
    } else {
        (if has(&["Union"]) { Role::Union } else { Role::Other }, "")
    };
    (role, label(subject))
}

/// What lies between the first `open` and the bracket that closes it, or the end.
fn enclosed(text: &str, open: char) -> &str {
    let Some((_, inside)) = text.split_once(open) else { return "" };
    let mut depth = 1;
    let end = inside.find(|next| {
        depth += i32::from(matches!(next, '(' | '[')) - i32::from(matches!(next, ')' | ']'));
        depth == 0
    });
    &inside[..end.unwrap_or(inside.len())]
}

fn join<'a>(word: &str, rest: &'a str) -> (Role, &'a str) {
    let method = match word {
        _ if word.contains("NestedLoop") || word.contains("Cartesian") => JoinMethod::NestedLoop,
        _ if word.contains("Broadcast") => JoinMethod::BroadcastHash,
        _ if word.contains("Hash") => JoinMethod::ShuffledHash,
        _ => JoinMethod::SortMerge,
    };
    let named = |word: &str| JOIN_KINDS.into_iter().find(|kind| *kind == word);
    let kind = rest.split([' ', ',', '(']).find_map(named).unwrap_or("Inner");
    (Role::Join(Join { method, kind }), if method == JoinMethod::NestedLoop { "" } else { enclosed(rest, '[') })
}

fn shuffle(rest: &str) -> (Role, &str) {
    let by = match rest.split('(').next().unwrap_or("").to_lowercase() {
        word if word.contains("single") => Partitioning::Single,
        word if word.contains("range") => Partitioning::Range,
        word if word.contains("roundrobin") => Partitioning::RoundRobin,
        _ => Partitioning::Hash,
    };
    let arguments = enclosed(rest, '(');
    let (keys, count) = arguments.rsplit_once(", ").unwrap_or(("", arguments));
    let origin = match rest {
        _ if rest.contains("ENSURE_REQUIREMENTS") => Origin::Planner,
        _ if rest.contains("REBALANCE") => Origin::Rebalance,
        _ if rest.contains("_NUM, ") || by == Partitioning::RoundRobin => Origin::Number,
        _ if rest.contains(", REPARTITION") => Origin::Columns,
        _ => Origin::Unknown,
    };
    let partitions = if by == Partitioning::Single { Some(1) } else { count.parse().ok() };
    (Role::Shuffle(Spread { by, partitions, origin }), keys)
}

fn scan(name: &str, line: &str, location: Option<&str>) -> (Role, String) {
    let field = |key: &str| line.split_once(key).map(|(_, rest)| rest);
    let mut words = name.split([' ', '(']).filter(|word| !word.is_empty());
    let (first, second, third) = (words.next().unwrap_or(""), words.next(), words.next());
    let written = field("Format: ").and_then(|rest| rest.split(',').next()).or(second).unwrap_or(first);
    let format = match label(written).to_lowercase().trim_start_matches("gpu") {
        "jdbcrelation" => "jdbc".into(),
        "existingrdd" | "scan" => "RDD".into(),
        "localtablescan" => "local rows".into(),
        other => other.to_string(),
    };
    let listed = enclosed(location.or(field("Location: ")).unwrap_or(""), '[');
    let file = label(listed.split(", ").next().unwrap_or(""));
    let is_cut = file.ends_with("...");
    let path = match file.rsplit_once('/') {
        Some((folder, _)) if listed.contains(", ") && !is_cut => folder,
        _ => &file,
    };
    let table = match (second, third) {
        _ if format == "jdbc" => label(enclosed(name, '(')),
        (Some(_), Some(table)) if format != "RDD" => label(table.rsplit('.').next().unwrap_or(table)),
        _ if path.is_empty() || is_cut => format.clone(),
        _ => last_name(path),
    };
    let asked = line.split_once('[').map_or("", |(_, asked)| asked);
    let source = Source {
        is_packed: Source::names_a_packed_file(&file),
        path: (!path.is_empty()).then(|| path.into()),
        selection: FixedState::default().hash_one(asked),
        format,
    };
    (Role::Scan(Box::new(source)), table)
}

/// The step of a path that says what the data is: not a part, a partition or a glob.
fn last_name(path: &str) -> String {
    let path = path.split('?').next().unwrap_or(path);
    let says_little = |step: &str| step.is_empty() || step.contains(['=', '*']) || step.starts_with("part-");
    path.rsplit('/').find(|step| !says_little(step)).unwrap_or("").into()
}
