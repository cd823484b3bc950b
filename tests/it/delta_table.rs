//! Delta tables that a test writes action by action, in the folder `t`.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{Field, Schema};
use parquet::arrow::ArrowWriter;
use parquet::file::properties::WriterProperties;
use serde_json::{Value, json};

use crate::support::Folder;

const GROUP_ROWS: usize = 6000;

pub fn log_file(version: u64, ending: &str) -> String {
    format!("t/_delta_log/{version:020}.{ending}")
}

pub fn lines(actions: &[Value]) -> String {
    actions.iter().map(|action| format!("{action}\n")).collect()
}

pub fn commit(folder: &Folder, version: u64, actions: &[Value]) {
    folder.write(&log_file(version, "json"), lines(actions));
}

pub fn protocol(features: &[&str]) -> Value {
    json!({"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": features, "writerFeatures": features}})
}

pub fn column(name: &str, ty: impl Into<Value>) -> Value {
    json!({"name": name, "type": ty.into(), "nullable": true, "metadata": {}})
}

pub fn record(columns: &[Value]) -> Value {
    json!({"type": "struct", "fields": columns})
}

pub fn metadata(columns: &[Value]) -> Value {
    let schema = record(columns).to_string();
    json!({"metaData": {"id": "t", "format": {"provider": "parquet"}, "schemaString": schema, "partitionColumns": []}})
}

pub fn add(path: &str) -> Value {
    json!({"add": {"path": path, "partitionValues": {}, "size": 1, "modificationTime": 1, "dataChange": true}})
}

/// An action with one more field.
pub fn with(mut action: Value, name: &str, value: Value) -> Value {
    action.as_object_mut().unwrap().values_mut().for_each(|fields| fields[name] = value.clone());
    action
}

pub fn longs(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    Arc::new(Int64Array::from_iter_values(values))
}

pub fn field(name: &str, values: &ArrayRef) -> Field {
    Field::new(name, values.data_type().clone(), true)
}

pub fn parquet(columns: Vec<(&str, ArrayRef)>) -> Vec<u8> {
    parquet_with(columns.into_iter().map(|(name, values)| (field(name, &values), values)).collect())
}

pub fn parquet_with(columns: Vec<(Field, ArrayRef)>) -> Vec<u8> {
    let (fields, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
    let rows = RecordBatch::try_new(Arc::new(Schema::new(fields)), values).unwrap();
    let settings = WriterProperties::builder().set_max_row_group_row_count(Some(GROUP_ROWS)).build();
    let mut writer = ArrowWriter::try_new(Vec::new(), rows.schema(), Some(settings)).unwrap();
    writer.write(&rows).unwrap();
    writer.into_inner().unwrap()
}
