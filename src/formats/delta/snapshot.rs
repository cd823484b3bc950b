//! Replaying a log, to learn what its table is at one version.

use std::collections::HashMap;
use std::path::PathBuf;

use super::actions::{Action, Add, Metadata, Protocol, Vector};
use super::entries::actions_in;
use super::log::Log;
use super::root::{FILES_AT_ONCE, Root};
use super::web;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::tree::Tree;

const HIGHEST_READER_VERSION: u32 = 3;

/// The reader features that are implemented.
const FEATURES: [&str; 7] = [
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "typeWidening-preview",
    "v2Checkpoint",
    "vacuumProtocolCheck",
];

/// These ask nothing of a reader unless a column is a variant, which is refused for its type.
const VARIANT_FEATURES: [&str; 4] =
    ["variantType", "variantType-preview", "variantShredding", "variantShredding-preview"];

pub struct Snapshot {
    pub version: u64,
    pub protocol: Protocol,
    pub metadata: Metadata,
    /// The files of data, by where they are.
    pub files: HashMap<PathBuf, Add>,
}

struct Replay<'a> {
    root: &'a Root,
    tree: Tree,
    protocol: Option<Protocol>,
    metadata: Option<Metadata>,
    files: HashMap<PathBuf, Add>,
    sidecars: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Its `remove` actions are only there for VACUUM.
    Checkpoint,
    Commit,
}

impl Snapshot {
    pub fn of(root: &Root, version: Option<u64>) -> Result<Snapshot> {
        let mut tree = Tree::default();
        let names = if root.is_on_the_web() {
            web::names_in_log(root, version, &mut tree)?
        } else {
            root.names_in_log(&mut tree)?
        };
        let segment = Log::of(names).segment(root, version)?;
        let in_log = |names: &[String]| -> Vec<PathBuf> { names.iter().map(|name| root.log().join(name)).collect() };
        let mut replay =
            Replay { root, tree, protocol: None, metadata: None, files: HashMap::new(), sidecars: Vec::new() };
        replay.read(&in_log(&segment.checkpoint), Kind::Checkpoint)?;
        let sidecars = std::mem::take(&mut replay.sidecars);
        replay.read(&sidecars, Kind::Checkpoint)?;
        replay.read(&in_log(&segment.commits), Kind::Commit)?;
        Ok(Snapshot {
            version: segment.version,
            protocol: replay.protocol.ok_or_else(|| root.damaged("it states no protocol"))?,
            metadata: replay.metadata.ok_or_else(|| root.damaged("it has no metadata"))?,
            files: replay.files,
        })
    }

    /// Refuses a table that would be misread.
    pub fn check_can_read(&self, root: &Root) -> Result<()> {
        let Protocol { min_reader_version, reader_features } = &self.protocol;
        let is_known = |name: &&String| FEATURES.contains(&name.as_str()) || VARIANT_FEATURES.contains(&name.as_str());
        let unknown: Vec<String> =
            reader_features.iter().flatten().filter(|name| !is_known(name)).map(|name| format!("`{name}`")).collect();
        let provider = self.metadata.format.as_ref().map_or("parquet", |format| &format.provider);
        let lack = match &unknown[..] {
            _ if *min_reader_version > HIGHEST_READER_VERSION => format!("reader version {min_reader_version}"),
            [] if provider.eq_ignore_ascii_case("parquet") => return Ok(()),
            [] => format!("the file format `{provider}`"),
            [one] => format!("the reader feature {one}"),
            several => format!("the reader features {}", several.join(", ")),
        };
        let error = Diagnostic::error(format!("the Delta table {root} needs {lack}, which rddsh lacks"));
        Err(error.help("run with --spark, which uses Spark's own reader"))
    }
}

impl Replay<'_> {
    fn read(&mut self, paths: &[PathBuf], kind: Kind) -> Result<()> {
        let root = self.root;
        let explained =
            |error: Diagnostic| error.note(format!("without it, the rows of the Delta table {root} are unknown"));
        for paths in paths.chunks(FILES_AT_ONCE) {
            paths.iter().for_each(|path| root.expect_open(path, &mut self.tree));
            for path in paths {
                let actions = root.open(path, &mut self.tree).and_then(actions_in).map_err(explained)?;
                actions.into_iter().for_each(|action| self.apply(action, kind));
            }
        }
        Ok(())
    }

    fn apply(&mut self, action: Action, kind: Kind) {
        self.sidecars.extend(action.sidecar.map(|sidecar| self.root.sidecar(&sidecar.path)));
        self.protocol = action.protocol.or(self.protocol.take());
        self.metadata = action.meta_data.or(self.metadata.take());
        if let Some(add) = action.add {
            self.files.insert(self.root.locate(&add.path), add);
        }
        if let Some(remove) = action.remove.filter(|_| kind == Kind::Commit) {
            // A commit that deletes rows adds their file with a new vector, and may remove the old pair after that.
            let (path, id) = (self.root.locate(&remove.path), remove.deletion_vector.as_ref().map(Vector::id));
            if self.files.get(&path).is_some_and(|add| add.deletion_vector.as_ref().map(Vector::id) == id) {
                self.files.remove(&path);
            }
        }
    }
}
