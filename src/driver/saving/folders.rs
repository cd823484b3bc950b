//! `partitionBy`: a task's rows, sorted into `name=value` folders.

use indexmap::IndexSet;

use crate::data::{Column, KeyTable, MAX_BATCH_BYTES, Rows, Type, Value, text};
use crate::diagnostic::{Result, nearest};
use crate::eval::OperatorCall;
use crate::executor::{Buffer, Place, Stored, TaskContext, by_bucket};
use crate::formats::{Batches, columns_of, folder_name};

/// Each folder fills a chunk of its own, and a task may have thousands.
const CHUNK_BYTES: usize = 16 << 10;

pub struct Folders {
    columns: Type,
    /// The columns that name folders, outermost first, and the others.
    naming: Vec<usize>,
    kept: Vec<usize>,
}

impl Folders {
    pub fn of(call: &OperatorCall) -> Result<Option<Folders>> {
        let names = call.given("partitionBy").map_or(&[][..], |(names, ..)| names.items());
        if names.is_empty() {
            return Ok(None);
        }
        let columns = columns_of(call.rows("self"));
        let (all, mut naming) = (columns.field_names(), Vec::new());
        for name in names.iter().map(Value::str) {
            let Some(at) = all.iter().position(|column| column == name) else {
                let help = nearest(name, &all).unwrap_or(format!("its fields are {}", all.join(", ")));
                return call
                    .refuse("partitionBy", format!("the rows have no field `{name}`"))
                    .map_err(|error| error.help(help));
            };
            if naming.contains(&at) {
                return call.refuse("partitionBy", format!("`{name}` is named twice"));
            }
            if !columns.fields()[at].is_plain_cell() {
                return call.refuse(
                    "partitionBy",
                    format!("`{name}` is {}, which cannot name a folder", columns.fields()[at]),
                );
            }
            naming.push(at);
        }
        let kept: Vec<usize> = (0..all.len()).filter(|at| !naming.contains(at)).collect();
        if kept.is_empty() {
            return call.refuse("partitionBy", "this names every field, so the files would hold none");
        }
        Ok(Some(Folders { columns, naming, kept }))
    }

    /// The rows in the files.
    pub fn row_type(&self) -> Type {
        let names = self.columns.field_names();
        Type::record(self.kept.iter().map(|at| (names[*at].clone(), self.columns.fields()[*at].clone())))
    }

    /// The fields that name folders.
    pub fn naming(&self) -> Vec<(String, Type)> {
        let names = self.columns.field_names();
        self.naming.iter().map(|at| (names[*at].clone(), self.columns.fields()[*at].clone())).collect()
    }

    /// The rows of each folder. They are held, so that one file is open at a time.
    pub fn sort(&self, rows: Batches, context: &TaskContext) -> Result<Vec<(String, Stored)>> {
        let mut rows = rows.fuse();
        // Two keys may name one folder, as None and the empty text do.
        let (mut table, mut folder_of_key, mut paths) = (KeyTable::default(), Vec::new(), IndexSet::<String>::new());
        let mut buffers: Vec<Buffer> = Vec::new();
        // Dealing a few rows at a time to each folder would take longer than this copy.
        let enough = MAX_BATCH_BYTES.min(context.space.usual_row() / 8);
        while let Some(mut batch) = rows.next().transpose()? {
            while batch.bytes() < enough
                && let Some(more) = rows.next().transpose()?
            {
                batch.append(&more);
            }
            let pick =
                |fields: &[usize]| Column::Struct(batch.len(), fields.iter().map(|at| batch.field(*at)).collect());
            let (keys, kept) = (pick(&self.naming), pick(&self.kept));
            let (ids, firsts) =
                table.insert(&if let [only] = self.naming[..] { batch.field(only) } else { keys.clone() });
            for row in firsts {
                folder_of_key.push(paths.insert_full(self.path_of(&keys.value(row as usize))?).0 as u32);
            }
            buffers.resize_with(paths.len(), || Buffer::with_chunks_of(CHUNK_BYTES, context.space, Place::Scratch));
            by_bucket(&Rows::Picked(&ids).gather(&folder_of_key), paths.len(), |folder, rows| {
                buffers[folder as usize].push_rows(&kept, &Rows::Picked(rows))
            })?;
        }
        paths.into_iter().zip(buffers).map(|(path, buffer)| Ok((path, buffer.finish()?))).collect()
    }

    fn path_of(&self, key: &Value) -> Result<String> {
        let names = self.columns.field_names();
        let folder = |(at, value): (&usize, &Value)| {
            let ty = self.columns.fields()[*at].required();
            let mut text = (!value.is_none()).then(|| text::to_string(value, ty));
            if ty.time_kind().is_some() {
                // Spark's form.
                text = text.map(|text| text.replace('T', " ").replace('Z', ""));
            }
            folder_name(&names[*at], text.as_deref())
        };
        Ok(self.naming.iter().zip(key.items()).map(folder).collect::<Result<Vec<_>>>()?.join("/"))
    }
}
