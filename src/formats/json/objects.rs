//! Finds the objects in a file: on lines, or laid out freely and perhaps in one array.

use std::ops::Range;

use crate::data::json::{Cursor, FreeCursor, MAX_DEPTH};
use crate::data::text::quoted;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::pieces::{Pieces, into_text, last_line_end};
use crate::formats::{InputFile, Room};

/// A cursor that fails this near the end of its text may only have lacked the rest.
const LOOKAHEAD: usize = 16;

/// The text of some valid objects, each with its offset in the file.
pub type Objects = Vec<(String, u64)>;

pub type NextObjects<'a> = Box<dyn FnMut() -> Result<Option<Objects>> + 'a>;

/// Whether a file has its objects on lines, and so can be split. If it `skips` bad lines, it must.
pub fn has_lines(file: &InputFile, skips: bool) -> Result<bool> {
    let (head, is_all) = file.head(16 << 10)?;
    let head = String::from_utf8_lossy(head.trim_ascii_start());
    let first = head.split(['\n', '\r']).next().unwrap_or_default();
    if !skips {
        let mut cursor = FreeCursor { text: first, at: 0 };
        let is_cut_short = !is_all && first.len() == head.len();
        return Ok(first.starts_with('{') && cursor.value().map_or(is_cut_short, |_| cursor.peek().is_none()));
    }
    // The first line may be a bad one.
    let starts_array = head.strip_prefix('[').is_some_and(|rest| rest.trim_ascii_start().starts_with('{'));
    let is_object = |line: &str| line.starts_with('{') && crate::data::json::value(line).is_some();
    if starts_array || first.trim_ascii() == "{" && !head.split(['\n', '\r']).any(is_object) {
        let error = format!("{} does not have one object a line, so a bad one cannot be skipped", file.name());
        return Err(Diagnostic::error(error).help("leave onError out"));
    }
    Ok(true)
}

/// Takes a few objects at a time, so that the file need not fit in memory.
pub fn read<'a>(
    file: &'a InputFile,
    has_lines: bool,
    bytes: Range<u64>,
    room: &'a dyn Room,
) -> Result<NextObjects<'a>> {
    let mut pieces = Pieces::new(file, file.text(bytes.clone())?, bytes.start, room);
    let (mut is_in_array, mut end) = (false, bytes.start);
    Ok(Box::new(move || {
        let Some((piece, offset)) = pieces.next(if has_lines { last_line_end } else { last_object_end })? else {
            let cut_short = || format!("{}: the file ends before its array does", file.place(end)).into();
            return if is_in_array { Err(cut_short()) } else { Ok(None) };
        };
        end = offset + piece.len() as u64;
        let text = decode(piece, file, offset)?;
        if has_lines { on_lines(&text, file, offset) } else { laid_out(&text, file, offset, &mut is_in_array) }
            .map(Some)
    }))
}

pub fn decode(piece: Vec<u8>, file: &InputFile, offset: u64) -> Result<String> {
    into_text(piece).map_err(|(_, at)| {
        format!("{}: this is not valid UTF-8, which JSON must be", file.place(offset + at as u64)).into()
    })
}

/// A line may have several objects, run together.
pub fn on_lines(text: &str, file: &InputFile, offset: u64) -> Result<Objects> {
    let (mut cursor, mut objects) = (Cursor::<false> { text, at: 0 }, Vec::new());
    while let Some(byte) = cursor.peek() {
        if byte.is_ascii_whitespace() {
            cursor.at += 1;
        } else {
            objects.push(object(&mut cursor, file, offset)?);
        }
    }
    Ok(objects)
}

fn laid_out(text: &str, file: &InputFile, offset: u64, is_in_array: &mut bool) -> Result<Objects> {
    let (mut cursor, mut objects) = (FreeCursor { text, at: 0 }, Vec::new());
    while cursor.peek().is_some() {
        if cursor.eat(if *is_in_array { b']' } else { b'[' }) {
            *is_in_array = !*is_in_array;
        } else if !cursor.eat(b',') {
            objects.push(object(&mut cursor, file, offset)?);
        }
    }
    Ok(objects)
}

/// The end of the last whole object; or of all the bytes, if the first is wrong whatever follows them.
fn last_object_end(bytes: &[u8]) -> Option<usize> {
    let text = match simdutf8::compat::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) if error.error_len().is_some() => return Some(bytes.len()),
        Err(error) => simdutf8::basic::from_utf8(&bytes[..error.valid_up_to()]).ok()?,
    };
    let (mut cursor, mut end) = (FreeCursor { text, at: 0 }, None);
    while cursor.eat(b',')
        || cursor.eat(b'[')
        || cursor.eat(b']')
        || cursor.peek() == Some(b'{') && cursor.skip(0).is_some()
    {
        end = Some(cursor.at);
    }
    end.or((cursor.at + LOOKAHEAD < text.len()).then_some(text.len()))
}

fn object<const IS_FREE: bool>(cursor: &mut Cursor<IS_FREE>, file: &InputFile, offset: u64) -> Result<(String, u64)> {
    let start = cursor.at;
    if cursor.peek() != Some(b'{') {
        return Err(Diagnostic::error(format!("{}: expected a JSON object", file.place(offset + start as u64)))
            .help("json reads an object a line, or one array of objects"));
    }
    if let Some(object) = cursor.value() {
        return Ok((object.into(), offset + start as u64));
    }
    let (before, after) = cursor.text.split_at(cursor.text.floor_char_boundary(cursor.at));
    let opened =
        || before[start..].matches(['{', '[']).count().saturating_sub(before[start..].matches(['}', ']']).count());
    let reason = match after.chars().next() {
        None | Some('\n' | '\r') => "it ends too soon".into(),
        Some(_) if opened() > MAX_DEPTH => format!("it is nested more than {MAX_DEPTH} deep"),
        Some(next) => format!("{} cannot stand here", quoted(&next.to_string())),
    };
    // A piece of a file that is laid out freely may start in the middle of a line.
    let starts_line = !IS_FREE || offset == file.text_start();
    let line_start = before.rfind(['\n', '\r']).map(|end| end + 1).or(starts_line.then_some(0));
    let column = line_start.map_or(String::new(), |from| format!(", column {}", before[from..].chars().count() + 1));
    let place = file.place(offset + before.len() as u64);
    Err(Diagnostic::error(format!("{place}{column}: not valid JSON: {reason}"))
        .help("mend the file, or read its lines with textFile"))
}
