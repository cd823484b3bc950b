//! What tasks notice on their way, for the driver to say once when the job ends.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::InputFile;
use crate::data::text::counted;
use crate::diagnostic::Diagnostic;

#[derive(Default)]
pub struct Findings {
    warnings: BTreeSet<String>,
    /// By the place of each piece's first bad row, so that a piece that is read twice counts once.
    skipped: BTreeMap<(PathBuf, u64), Skipped>,
}

pub struct Skipped {
    pub file: InputFile,
    pub rows: usize,
    /// Of the first.
    pub offset: u64,
    pub reason: String,
}

impl Findings {
    pub fn insert(&mut self, warning: String) {
        self.warnings.insert(warning);
    }

    pub(super) fn skip(&mut self, skipped: Skipped) {
        self.skipped.insert((skipped.file.path.clone(), skipped.offset), skipped);
    }

    pub fn append(&mut self, other: &mut Findings) {
        self.warnings.append(&mut other.warnings);
        self.skipped.extend(std::mem::take(&mut other.skipped));
    }

    pub fn into_warnings(self) -> Vec<Diagnostic> {
        let mut warnings: Vec<Diagnostic> = self.warnings.into_iter().map(Diagnostic::warning).collect();
        if let Some(first) = self.skipped.values().next() {
            let rows = self.skipped.values().map(|skipped| skipped.rows).sum();
            warnings.push(skipped_rows(rows, &first.file.place(first.offset), &first.reason));
        }
        warnings
    }
}

pub fn skipped_rows(rows: usize, first_place: &str, reason: &str) -> Diagnostic {
    Diagnostic::warning(format!("skipped {}, the first at {first_place}", counted(rows, "bad row")))
        .note(reason)
        .help("the reader's .rejects lists them all")
}
