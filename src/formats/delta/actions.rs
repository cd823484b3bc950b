//! The entries of a log, as far as a reader needs them.

use std::collections::HashMap;

use serde::Deserialize;

/// One of these is there, or an action that means nothing to a reader.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an action")]
pub struct Action {
    pub add: Option<Add>,
    pub remove: Option<Remove>,
    pub meta_data: Option<Metadata>,
    pub protocol: Option<Protocol>,
    pub sidecar: Option<Sidecar>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a file")]
pub struct Add {
    /// A URI.
    pub path: String,
    /// By the columns' stored names.
    pub partition_values: Option<HashMap<String, Option<String>>>,
    pub size: u64,
    pub modification_time: Option<i64>,
    /// JSON.
    pub stats: Option<String>,
    pub deletion_vector: Option<Vector>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a file")]
pub struct Remove {
    pub path: String,
    pub deletion_vector: Option<Vector>,
}

/// Where to find which rows of a file are deleted.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a deletion vector")]
pub struct Vector {
    pub storage_type: String,
    pub path_or_inline_dv: String,
    pub offset: Option<u32>,
    pub size_in_bytes: u32,
    pub cardinality: u64,
}

impl Vector {
    /// What tells it from the other vectors of its file.
    pub fn id(&self) -> (&str, &str, Option<u32>) {
        (&self.storage_type, &self.path_or_inline_dv, self.offset)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a table's metadata")]
pub struct Metadata {
    pub format: Option<Format>,
    pub schema_string: Option<String>,
    pub partition_columns: Option<Vec<String>>,
    pub configuration: Option<HashMap<String, Option<String>>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a format")]
pub struct Format {
    pub provider: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a protocol")]
pub struct Protocol {
    pub min_reader_version: u32,
    pub reader_features: Option<Vec<String>>,
}

/// A file that holds some of a checkpoint's actions.
#[derive(Deserialize)]
#[serde(expecting = "a file")]
pub struct Sidecar {
    pub path: String,
}
