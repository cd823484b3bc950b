//! JSON files: an object a line, or objects laid out freely, perhaps in one array.

mod columns;
mod objects;
mod shape;

pub use shape::Shape;

use super::files::NOWHERE;
use super::fractions::wider_type;
use super::pieces::{Pieces, last_line_end};
use super::splits::{Split, even_splits};
use super::{
    Batches, FAR_SAMPLE_BYTES, InputFile, InputFormat, MAX_COLUMNS, Piece, PieceList, Reading, Room, SAMPLE_BYTES,
    batches, just, scalar,
};
use crate::data::text::shorten;
use crate::data::{Column, Decimal, Need, Type, Value, quoted_field, rows_per_batch};
use crate::diagnostic::{Diagnostic, Result};
use objects::{NextObjects, Objects, decode, has_lines, on_lines};
use shape::{Fields, Misfit, Wanted};

pub struct Json {
    files: Vec<InputFile>,
    /// Whether each file has one object a line, and so can be split.
    has_lines: Vec<bool>,
    splits: Vec<Split>,
    shape: Shape,
}

impl Json {
    /// If it `skips` bad lines, they say nothing about the types.
    pub fn new(files: Vec<InputFile>, types: &[(String, String)], min_partitions: usize, skips: bool) -> Result<Json> {
        let has_lines: Vec<bool> = files.iter().map(|file| has_lines(file, skips)).collect::<Result<_>>()?;
        let mut sample = Sample { shape: Shape::Object(Fields::default()), bytes: 0 };
        for (file, has_lines) in files.iter().zip(&has_lines) {
            if sample.wants_more() {
                sample.take(file, *has_lines, skips)?;
            }
        }
        let is_all = sample.wants_more();
        let mut shape = sample.shape;
        shape.settle(is_all);
        if shape.width() > MAX_COLUMNS {
            let (name, width) = (files[0].name(), shape.width());
            let error =
                format!("the objects of {name} have {width} different fields, and at most {MAX_COLUMNS} can be read");
            return Err(Diagnostic::error(error).help("if the keys are data, read the lines with textFile"));
        }
        for (name, ty) in types {
            shape.declare(name, &field_type(ty)?);
        }
        if shape.ty().fields().is_empty() {
            return Err(Diagnostic::error(format!(
                "{} has no objects with fields, so its type is unknown",
                files[0].name()
            )));
        }
        Ok(Json { splits: even_splits(&files, min_partitions, |file| has_lines[file]), files, has_lines, shape })
    }

    /// What another engine must know to read the files: their values, and whether each line is one.
    pub fn describe(self) -> (Shape, bool) {
        (self.shape, !self.has_lines.contains(&false))
    }
}

impl InputFormat for Json {
    fn partitions(&self) -> usize {
        self.splits.len()
    }

    fn row_type(&self) -> Type {
        self.shape.ty()
    }

    fn inferred(&self) -> Option<String> {
        Some(
            if self.has_lines.contains(&false) {
                "objects across lines, so one partition a file"
            } else {
                "an object a line"
            }
            .into(),
        )
    }

    fn files(&self) -> Vec<&InputFile> {
        self.files.iter().collect()
    }

    fn file_of(&self, partition: usize) -> &InputFile {
        &self.files[self.splits[partition].file]
    }

    fn pieces<'a>(&'a self, partition: usize, room: &'a dyn Room) -> Result<PieceList<'a>> {
        let split = &self.splits[partition];
        if !self.has_lines[split.file] {
            return Ok(Box::new(std::iter::once(Ok(Piece::Whole))));
        }
        let file = &self.files[split.file];
        let bytes = split.lines(file)?;
        Ok(Pieces::new(file, file.text_until(bytes.clone(), bytes.end)?, bytes.start, room).of_lines())
    }

    fn row_offsets(&self, partition: usize, piece: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        let file = self.file_of(partition);
        let offsets = |objects: Objects| objects.into_iter().map(|(_, offset)| offset);
        if let Piece::Text { bytes, offset } = piece {
            return Ok(offsets(on_lines(&decode(bytes, file, offset)?, file, offset)?).collect());
        }
        let (mut next, mut all) = (objects::read(file, false, self.splits[partition].lines(file)?, room)?, Vec::new());
        while let Some(some) = next()? {
            all.extend(offsets(some));
        }
        Ok(all)
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let split = &self.splits[partition];
        let file = &self.files[split.file];
        let Piece::Text { bytes, offset } = piece else {
            return Ok(self.by_values(
                objects::read(file, false, split.lines(file)?, reading.room)?,
                file,
                reading.need,
            ));
        };
        let text = decode(bytes, file, offset)?;
        if let Some(rows) = columns::read_lines(&text, &self.shape, reading.need) {
            return Ok(just(rows));
        }
        let mut lines = Some(on_lines(&text, file, offset)?);
        Ok(self.by_values(Box::new(move || Ok(lines.take())), file, reading.need))
    }
}

impl Json {
    /// The path for any objects, which defines how they are read and words the errors.
    fn by_values<'a>(&'a self, mut objects: NextObjects<'a>, file: &'a InputFile, need: &'a Need) -> Batches<'a> {
        let row = self.row_type();
        let types = row.fields().iter().enumerate().map(|(at, ty)| if need.reads(at) { ty } else { &Type::Unit });
        let ty = Type::Tuple(types.cloned().collect());
        // A short line still makes a value for every field that any line has.
        let batch_rows = rows_per_batch(1, self.shape.width());
        let mut waiting = Objects::new().into_iter();
        batches(move || {
            while waiting.as_slice().is_empty() {
                let Some(more) = objects()? else { return Ok(None) };
                waiting = more.into_iter();
            }
            let row = |(text, offset): (String, u64)| {
                self.shape.read_object(&text, need).map_err(|misfit| explain(misfit, file, offset))
            };
            let rows = waiting.by_ref().take(batch_rows).map(row).collect::<Result<Vec<Value>>>()?;
            Ok(Some(Column::from_values(&ty, &rows)))
        })
    }
}

fn explain(Misfit { path, found, wanted }: Misfit, file: &InputFile, offset: u64) -> Diagnostic {
    let names: Vec<String> = path.iter().rev().map(|name| quoted_field(name)).collect();
    let place = format!("{}, field {}", file.place(offset), names.join("."));
    let wider = match &wanted {
        Wanted::Fixed(places) => places.decimal(),
        Wanted::Type(ty) if ty.digits().is_some() && found.parse::<f64>().is_ok() => {
            wider_type(Decimal::parse(&found), ty)
        }
        Wanted::Type(ty) if ty.time_kind().is_some() => scalar::time_type(found.trim_matches('"')),
        Wanted::Type(_) => Type::Str,
        Wanted::Null | Wanted::NoField => scalar::type_of(&found, b'.'),
    };
    let problem = match &wanted {
        Wanted::Type(ty) => format!("{} {}", shorten(&found, 60), scalar::fault(ty, &wider)),
        Wanted::Fixed(_) => format!("{found} {}", scalar::fault(&Type::Double, &wider)),
        Wanted::Null => format!("{} comes too late to give the field its type", shorten(&found, 60)),
        Wanted::NoField => "this field is new".into(),
    };
    // `types` names only the outermost fields.
    let wider = scalar::type_name(if path.len() == 1 { &wider } else { &Type::Str });
    Diagnostic::error(format!("{place}: {problem}"))
        .note("the fields and their types were inferred from the start of the input")
        .help(format!("pass types = ({} = \"{wider}\")", quoted_field(path.last().map_or("", String::as_str))))
}

/// The type that `types` names. JSON has lists and maps besides what a cell can be.
pub fn field_type(name: &str) -> Result<Type> {
    let help =
        "use String, Int, Long, Float, Double, Decimal(p, s), Boolean, Date, Timestamp, List[T] or Map[String, T]";
    Type::named(name).map_or_else(
        || {
            scalar::named_type(name).map_err(|error| {
                if name.contains('[') { Diagnostic::error(error.message.clone()).help(help) } else { error }
            })
        },
        Ok,
    )
}

/// The shape of the objects at the start of the input.
struct Sample {
    shape: Shape,
    bytes: usize,
}

impl Sample {
    fn wants_more(&self) -> bool {
        self.bytes < SAMPLE_BYTES || self.bytes < FAR_SAMPLE_BYTES && self.shape.has_unseen_part()
    }

    fn take(&mut self, file: &InputFile, has_lines: bool, skips: bool) -> Result<()> {
        if skips {
            return self.take_good_lines(file);
        }
        let mut objects = objects::read(file, has_lines, file.text_start()..file.len, &usize::MAX)?;
        while let Some(some) = if self.wants_more() { objects()? } else { None } {
            for (text, _) in some {
                self.bytes += text.len();
                self.shape.widen(&text, 0);
            }
        }
        Ok(())
    }

    fn take_good_lines(&mut self, file: &InputFile) -> Result<()> {
        let mut pieces = Pieces::new(file, file.text(0..file.len)?, file.text_start(), &usize::MAX);
        while let Some((piece, _)) = if self.wants_more() { pieces.next(last_line_end)? } else { None } {
            self.bytes += piece.len();
            let lines = piece.split(|byte| matches!(byte, b'\n' | b'\r')).filter_map(|line| str::from_utf8(line).ok());
            for (text, _) in lines.filter_map(|line| on_lines(line, file, NOWHERE).ok()).flatten() {
                self.shape.widen(&text, 0);
            }
        }
        Ok(())
    }
}
