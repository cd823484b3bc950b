//! JSON files: an object a line, or objects laid out freely, perhaps in one array.

mod columns;
mod cursor;
mod shape;

pub use shape::Shape;

use std::io::{self, BufRead, BufReader, Read};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::pieces::{Pieces, into_text, last_line_end};
use super::splits::{Split, even_splits};
use super::{
    Batches, InputFile, InputFormat, MAX_COLUMNS, Piece, PieceList, Reading, Room, SAMPLE_BYTES, batches, just, scalar,
};
use crate::data::text::{byte_size, shorten};
use crate::data::{Column, Need, Type, Value, quoted_field, rows_per_batch};
use crate::diagnostic::{Diagnostic, Result};
use shape::{Fields, Misfit};

pub struct Json {
    files: Vec<InputFile>,
    /// Whether each file has one object a line, and so can be split.
    has_lines: Vec<bool>,
    splits: Vec<Split>,
    shape: Shape,
}

/// The text of some objects, each with its offset in the file.
type Objects = Vec<(String, u64)>;

impl Json {
    /// If it `skips` bad lines, they say nothing about the types.
    pub fn new(files: Vec<InputFile>, types: &[(String, String)], min_partitions: usize, skips: bool) -> Result<Json> {
        let has_lines: Vec<bool> = files.iter().map(|file| has_lines(file, skips)).collect::<Result<_>>()?;
        let mut shape = Shape::Object(Fields::default());
        let mut sampled = 0;
        for (file, has_lines) in files.iter().zip(&has_lines) {
            if sampled < SAMPLE_BYTES {
                sampled += sample(file, *has_lines, skips, SAMPLE_BYTES - sampled, &mut shape)?;
            }
        }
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
        Ok(Pieces::new(file, file.text(bytes.clone())?, bytes.start, room).of_lines())
    }

    fn row_offsets(&self, partition: usize, piece: Piece, room: &dyn Room) -> Result<Vec<u64>> {
        let file = self.file_of(partition);
        let offsets = |objects: Objects| objects.into_iter().map(|(_, offset)| offset);
        if let Piece::Text { bytes, offset } = piece {
            return Ok(offsets(lines_of(&decode(bytes, file, offset)?, offset)).collect());
        }
        let (mut next, mut all) = (objects(file, false, self.splits[partition].lines(file)?, room)?, Vec::new());
        while let Some(some) = next()? {
            all.extend(offsets(some));
        }
        Ok(all)
    }

    fn read<'a>(&'a self, partition: usize, piece: Piece, reading: Reading<'a>) -> Result<Batches<'a>> {
        let split = &self.splits[partition];
        let file = &self.files[split.file];
        let Piece::Text { bytes, offset } = piece else {
            return Ok(self.by_values(objects(file, false, split.lines(file)?, reading.room)?, file, reading.need));
        };
        let text = decode(bytes, file, offset)?;
        if let Some(rows) = columns::read_lines(&text, &self.shape, reading.need) {
            return Ok(just(rows));
        }
        let mut lines = Some(lines_of(&text, offset));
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
                self.shape.read_object(&text, need).map_err(|misfit| {
                    object(&text, file, offset).err().unwrap_or_else(|| explain(misfit, file, offset))
                })
            };
            let rows = waiting.by_ref().take(batch_rows).map(row).collect::<Result<Vec<Value>>>()?;
            Ok(Some(Column::from_values(&ty, &rows)))
        })
    }
}

fn explain(Misfit { path, found, wanted }: Misfit, file: &InputFile, offset: u64) -> Diagnostic {
    let place = format!(
        "{}, field {}",
        file.place(offset),
        path.iter().rev().map(|name| quoted_field(name)).collect::<Vec<_>>().join(".")
    );
    let problem = match &wanted {
        Some(ty) => format!("{} is not {}", shorten(&found, 60), scalar::with_article(ty)),
        None => "this field is new".into(),
    };
    let wider = if path.len() == 1 && wanted == Some(Type::Int) && found.contains('.') { "Double" } else { "String" };
    Diagnostic::error(format!("{place}: {problem}"))
        .note("the fields and their types were inferred from the start of the input")
        .help(format!("pass types = ({} = \"{wider}\")", quoted_field(path.last().map_or("", String::as_str))))
}

/// `text` if it is one JSON object.
fn object<'t>(text: &'t str, file: &InputFile, offset: u64) -> Result<&'t RawValue> {
    match serde_json::from_str::<&RawValue>(text) {
        Ok(raw) if raw.get().starts_with('{') => Ok(raw),
        Ok(_) => Err(not_an_object(file, offset)),
        Err(error) => Err(invalid(&error, file, offset)),
    }
}

fn not_an_object(file: &InputFile, offset: u64) -> Diagnostic {
    Diagnostic::error(format!("{}: expected a JSON object", file.place(offset)))
        .help("json reads an object a line, or one array of objects")
}

fn invalid(error: &serde_json::Error, file: &InputFile, offset: u64) -> Diagnostic {
    let reason = error.to_string();
    let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
    Diagnostic::error(format!("{}, column {}: not valid JSON: {reason}", file.place(offset), error.column()))
        .help("mend the file, or read its lines with textFile")
}

/// The type that `types` names. JSON has lists and maps besides what a cell can be.
pub fn field_type(name: &str) -> Result<Type> {
    let help = "use String, Int, Double, Boolean, Date, Timestamp, List[T] or Map[String, T]";
    Type::named(name).map_or_else(
        || {
            scalar::named_type(name).map_err(|error| {
                if name.contains('[') { Diagnostic::error(error.message.clone()).help(help) } else { error }
            })
        },
        Ok,
    )
}

/// Widens `shape` by about so many bytes of objects, and says how many there were.
fn sample(file: &InputFile, has_lines: bool, skips: bool, wanted: usize, shape: &mut Shape) -> Result<usize> {
    let mut sampled = 0;
    if skips {
        let mut pieces = Pieces::new(file, file.text(0..file.len)?, file.text_start(), &usize::MAX);
        while let Some((piece, _)) = if sampled < wanted { pieces.next(last_line_end)? } else { None } {
            sampled += piece.len();
            piece.split(is_line_end).filter_map(as_object).for_each(|object| shape.widen(object, 0));
        }
        return Ok(sampled);
    }
    let mut objects = objects(file, has_lines, file.text_start()..file.len, &usize::MAX)?;
    while let Some(some) = if sampled < wanted { objects()? } else { None } {
        for (text, offset) in some {
            sampled += text.len();
            shape.widen(object(&text, file, offset)?, 0);
        }
    }
    Ok(sampled)
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\n' | b'\r')
}

fn as_object(line: &[u8]) -> Option<&RawValue> {
    serde_json::from_slice::<&RawValue>(line).ok().filter(|raw| raw.get().starts_with('{'))
}

fn has_lines(file: &InputFile, skips: bool) -> Result<bool> {
    let (head, is_all) = file.head(16 << 10)?;
    let head = head.trim_ascii_start();
    let first = head.split(is_line_end).next().unwrap_or_default();
    let is_cut_short = !is_all && first.len() == head.len();
    if !skips {
        return Ok(first.starts_with(b"{") && (is_cut_short || as_object(first).is_some()));
    }
    // The first line may be a bad one.
    let starts_array = head.strip_prefix(b"[").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"{"));
    let has_object_line = head.split(is_line_end).any(|line| line.starts_with(b"{") && as_object(line).is_some());
    if starts_array || first.trim_ascii() == b"{" && !has_object_line {
        let error = format!("{} does not have one object a line, so a bad one cannot be skipped", file.name());
        return Err(Diagnostic::error(error).help("leave onError out"));
    }
    Ok(true)
}

type NextObjects<'a> = Box<dyn FnMut() -> Result<Option<Objects>> + 'a>;

fn objects<'a>(
    file: &'a InputFile,
    has_lines: bool,
    bytes: std::ops::Range<u64>,
    room: &'a dyn Room,
) -> Result<NextObjects<'a>> {
    let text = file.text(bytes.clone())?;
    if !has_lines {
        let mut stream = Stream {
            file,
            text: BufReader::new(text),
            offset: bytes.start,
            limit: 0,
            largest: room.largest(),
            is_in_array: false,
        };
        return Ok(Box::new(move || stream.some()));
    }
    let mut pieces = Pieces::new(file, text, bytes.start, room);
    Ok(Box::new(move || {
        let Some((piece, offset)) = pieces.next(last_line_end)? else { return Ok(None) };
        Ok(Some(lines_of(&decode(piece, file, offset)?, offset)))
    }))
}

fn decode(piece: Vec<u8>, file: &InputFile, offset: u64) -> Result<String> {
    into_text(piece).map_err(|(_, at)| {
        format!("{}: this is not valid UTF-8, which JSON must be", file.place(offset + at as u64)).into()
    })
}

fn lines_of(text: &str, offset: u64) -> Objects {
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
    lines.map(|line| (line.to_string(), offset + (line.as_ptr().addr() - text.as_ptr().addr()) as u64)).collect()
}

/// Takes objects one at a time from a file that is not cut by lines, so that it need not fit in memory.
struct Stream<'a> {
    file: &'a InputFile,
    text: BufReader<Box<dyn Read>>,
    offset: u64,
    /// The offset at which the object being read would be too large.
    limit: u64,
    largest: usize,
    is_in_array: bool,
}

impl Stream<'_> {
    fn some(&mut self) -> Result<Option<Objects>> {
        let (mut objects, start) = (Vec::new(), self.offset);
        while self.offset - start < 64 << 10 || objects.is_empty() {
            match self.text.fill_buf().map_err(|error| self.file.failure(error))?.first().copied() {
                Some(b'{') => {
                    let offset = self.offset;
                    self.limit = offset.saturating_add(self.largest as u64);
                    let raw = Box::<RawValue>::deserialize(&mut serde_json::Deserializer::from_reader(&mut *self));
                    objects.push((
                        raw.map_err(|error| invalid(&error, self.file, self.offset.saturating_sub(1)))?
                            .get()
                            .to_string(),
                        offset,
                    ));
                    continue;
                }
                Some(b'[') if !self.is_in_array => self.is_in_array = true,
                Some(b']') if self.is_in_array => self.is_in_array = false,
                Some(byte) if byte == b',' || byte.is_ascii_whitespace() => {}
                Some(_) => return Err(not_an_object(self.file, self.offset)),
                None if self.is_in_array => {
                    return Err(format!("{}: the file ends before its array does", self.file.place(self.offset)).into());
                }
                None => break,
            }
            self.text.consume(1);
            self.offset += 1;
        }
        self.file.check_unchanged()?;
        Ok((!objects.is_empty()).then_some(objects))
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.offset > self.limit {
            return Err(io::Error::other(format!(
                "one object is larger than {}; raise --memory",
                byte_size(self.largest)
            )));
        }
        self.text.read(buffer).inspect(|read| self.offset += *read as u64)
    }
}
