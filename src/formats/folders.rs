//! Files in `name=value` folders, whose names become columns after the files' own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{
    Batches, Coded, InputFile, InputFormat, Numbering, Piece, PieceList, Reading, Room, RowGroup, hive, scalar,
};
use crate::data::text::quoted;
use crate::data::{Column, Need, Rows, Type, Value, time};
use crate::diagnostic::{Diagnostic, Result};

/// The columns that some files' folders give.
pub struct FolderColumns {
    pub columns: Vec<(String, Type)>,
    pub depth: usize,
    values: HashMap<PathBuf, Vec<Value>>,
}

fn folders_of(file: &InputFile) -> Vec<(String, Option<String>)> {
    let mut folders: Vec<_> = file.path.ancestors().skip(1).take(file.depth).filter_map(hive::name_and_value).collect();
    folders.reverse();
    folders
}

fn parse(text: &str, ty: &Type) -> Option<Value> {
    Some(match ty {
        // As in Spark, `month=03` is a number.
        Type::Int => Value::Int(text.parse().ok()?),
        Type::Double => Value::Double(scalar::double(text, b'.')?),
        Type::Bool => Value::Bool(scalar::boolean(text)?),
        Type::Date => Value::Int(time::parse_iso_date(text)?),
        Type::Timestamp => Value::Int(time::parse_iso_timestamp(text)?),
        _ => text.into(),
    })
}

impl FolderColumns {
    /// Nothing if the files lie in no such folders. It takes its own columns out of `types`.
    pub fn of(files: &[InputFile], types: &mut Vec<(String, String)>) -> Result<Option<FolderColumns>> {
        let Some(first) = files.iter().find(|file| file.depth > 0) else { return Ok(None) };
        let names: Vec<String> = folders_of(first).into_iter().map(|(name, _)| name).collect();
        let folders: Vec<_> = files.iter().map(folders_of).collect();
        let differs = |(_, folders): &(&InputFile, &Vec<(String, _)>)| !folders.iter().map(|it| &it.0).eq(&names);
        if let Some((odd, _)) = files.iter().zip(&folders).find(differs) {
            let error = format!("{} and {} lie in folders of different columns", first.name(), odd.name());
            return Err(Diagnostic::error(error).help("read them one by one, or name the files with a glob"));
        }
        let (mut columns, mut values) = (Vec::new(), vec![Vec::new(); files.len()]);
        for (at, name) in names.iter().enumerate() {
            if names[..at].contains(name) {
                return Err(format!("{} lies in two folders that are named for `{name}`", first.name()).into());
            }
            let texts = || folders.iter().map(|folders| folders[at].1.as_deref());
            let fits = |ty: &Type| {
                texts().any(|text| text.is_some()) && texts().flatten().all(|text| parse(text, ty).is_some())
            };
            let ty = match types.iter().position(|declared| declared.0 == *name) {
                Some(declared) => scalar::named_type(&types.remove(declared).1)?,
                None => {
                    [Type::Int, Type::Double, Type::Date, Type::Timestamp].into_iter().find(fits).unwrap_or(Type::Str)
                }
            };
            for ((file, text), values) in files.iter().zip(texts()).zip(&mut values) {
                let misfit = |text| {
                    format!("{}: the folder's {} is not {}", file.name(), quoted(text), scalar::with_article(&ty))
                };
                values.push(text.map_or(Ok(Value::None), |text| parse(text, &ty).ok_or_else(|| misfit(text)))?);
            }
            columns.push((name.clone(), ty.optional()));
        }
        let values = files.iter().map(|file| file.path.clone()).zip(values).collect();
        Ok(Some(FolderColumns { columns, depth: first.depth, values }))
    }

    /// The rows of files with the columns `own`. A column that the files have too is read from them.
    pub fn after(&mut self, own: &Type) -> Type {
        let names = own.field_names();
        for at in (0..self.columns.len()).rev() {
            if names.contains(&self.columns[at].0) {
                self.columns.remove(at);
                self.values.values_mut().for_each(|values| drop(values.remove(at)));
            }
        }
        Type::record(names.into_iter().zip(own.fields().iter().cloned()).chain(self.columns.iter().cloned()))
    }

    /// A column of one row for each.
    fn of_file(&self, path: &Path) -> Vec<Column> {
        self.columns.iter().zip(&self.values[path]).map(|((_, ty), value)| Column::from_values(ty, [value])).collect()
    }
}

/// A file that could not be opened. It is an error only for a job that reads its folder.
pub struct Unopened {
    pub file: InputFile,
    pub error: Diagnostic,
}

pub struct Foldered {
    inner: Arc<dyn InputFormat>,
    /// Each is a partition, after those of the others.
    unopened: Vec<Unopened>,
    folders: FolderColumns,
    row: Type,
}

impl Foldered {
    pub fn new(inner: Arc<dyn InputFormat>, unopened: Vec<Unopened>, mut folders: FolderColumns) -> Foldered {
        Foldered { row: folders.after(&inner.row_type()), inner, unopened, folders }
    }

    fn unopened(&self, partition: usize) -> Option<&Unopened> {
        self.unopened.get(partition.checked_sub(self.inner.partitions())?)
    }

    fn constants(&self, partition: usize) -> Constants {
        let columns = self.folders.of_file(&self.file_of(partition).path);
        Constants { first: self.row.fields().len() - columns.len(), columns }
    }
}

/// The fields from `first` on, which are the same in all the rows of a partition.
pub struct Constants {
    pub first: usize,
    columns: Vec<Column>,
}

impl Constants {
    /// `own` with these added.
    pub fn after(&self, own: Column, need: &Need) -> Column {
        let len = own.len();
        let mut fields = if let Column::Struct(_, fields) = own { fields } else { Vec::new() };
        fields.resize(self.first, Column::units(len));
        for (at, one) in (self.first..).zip(&self.columns) {
            fields.push(if need.reads(at) { one.repeat(0, len) } else { Column::units(len) });
        }
        Column::Struct(len, fields)
    }
}

impl InputFormat for Foldered {
    fn partitions(&self) -> usize {
        self.inner.partitions() + self.unopened.len()
    }

    fn row_type(&self) -> Type {
        self.row.clone()
    }

    fn files(&self) -> Vec<&InputFile> {
        self.inner.files()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        self.unopened(partition).map_or_else(|| self.inner.file_of(partition), |unopened| &unopened.file)
    }

    fn estimated_rows(&self) -> usize {
        self.inner.estimated_rows()
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        match self.unopened(partition) {
            Some(unopened) => Err(unopened.error.clone()),
            None => self.inner.pieces(partition, room),
        }
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let constants = self.constants(partition);
        let own = self.inner.read(partition, piece, reading)?;
        Ok(Box::new(own.map(move |own| Ok(constants.after(own?, reading.need)))))
    }

    fn numbering(&self, partition: usize) -> Numbering<'_> {
        match self.unopened(partition) {
            Some(unopened) => Numbering::Rows { file: Some(&unopened.file), before: 0 },
            None => self.inner.numbering(partition),
        }
    }

    fn row_offsets(&self, partition: usize, piece: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        self.inner.row_offsets(partition, piece, room)
    }

    fn takes_filters(&self) -> bool {
        true
    }

    fn folder_fields(&self, partition: usize) -> Option<Constants> {
        Some(self.constants(partition))
    }

    fn open_group<'a>(&'a self, partition: usize, group: usize, reading: Reading<'a>) -> Box<dyn RowGroup + 'a> {
        let own = self.inner.open_group(partition, group, reading);
        Box::new(FolderedGroup { own, constants: self.constants(partition) })
    }

    fn inferred(&self) -> Option<String> {
        let names: Vec<&str> = self.folders.columns.iter().map(|(name, _)| name.as_str()).collect();
        let folders = (!names.is_empty()).then(|| format!("{} from the folders' names", names.join(", ")));
        self.inner.inferred().into_iter().chain(folders).reduce(|files, folders| format!("{files}; {folders}"))
    }

    fn doubts(&self) -> &[Diagnostic] {
        self.inner.doubts()
    }

    fn rejects(&self) -> Option<Arc<dyn InputFormat>> {
        self.inner.rejects()
    }
}

struct FolderedGroup<'a> {
    own: Box<dyn RowGroup + 'a>,
    constants: Constants,
}

impl RowGroup for FolderedGroup<'_> {
    fn is_never_none(&self, field: usize) -> bool {
        match field.checked_sub(self.constants.first) {
            Some(at) => !self.constants.columns[at].value(0).is_none(),
            None => self.own.is_never_none(field),
        }
    }

    fn bounds(&self, field: usize) -> Option<[Value; 2]> {
        if field < self.constants.first { self.own.bounds(field) } else { None }
    }

    fn advance(&mut self) -> Result<Option<usize>> {
        self.own.advance()
    }

    fn rows(&mut self, need: &Need, rows: &Rows) -> Result<Column> {
        Ok(self.constants.after(self.own.rows(need, rows)?, need))
    }

    fn coded(&mut self, field: usize) -> Result<Option<Coded<'_>>> {
        if field < self.constants.first { self.own.coded(field) } else { Ok(None) }
    }
}
