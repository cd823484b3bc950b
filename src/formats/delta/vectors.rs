//! Deletion vectors: which rows of a file are no longer in the table.

use std::io::Read;
use std::path::PathBuf;

use roaring::{RoaringBitmap, RoaringTreemap};

use super::actions::Vector;
use super::root::Root;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::InputFile;
use crate::formats::parquet::uuid;
use crate::formats::tree::Tree;

/// It marks the portable form of a Roaring bitmap.
const MAGIC: u32 = 1_681_511_377;

const Z85: &[u8; 85] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

/// How many characters of Z85 a UUID takes. Any before them name a folder.
const UUID_CHARACTERS: usize = 20;

/// Nothing if it is in the log, or cannot be made out.
pub fn file_of(root: &Root, vector: &Vector) -> Option<PathBuf> {
    let text = &vector.path_or_inline_dv;
    match vector.storage_type.as_str() {
        "p" => Some(root.locate(text)),
        "u" => {
            let (folder, id) = text.split_at_checked(text.len().checked_sub(UUID_CHARACTERS)?)?;
            Some(root.join(folder).join(format!("deletion_vector_{}.bin", uuid(&from_z85(id)?))))
        }
        _ => None,
    }
}

/// The deleted rows of `data`, which has so many `rows`.
pub fn deleted_rows(
    root: &Root,
    vector: &Vector,
    data: &InputFile,
    rows: u64,
    tree: &mut Tree,
) -> Result<RoaringBitmap> {
    let damaged =
        |reason: &str| Diagnostic::error(format!("the deletion vector of {} is damaged: {reason}", data.name()));
    let bytes = match vector.storage_type.as_str() {
        "i" => from_z85(&vector.path_or_inline_dv).ok_or_else(|| damaged("it is not Z85"))?,
        "u" | "p" => {
            let file =
                root.open_listed(&file_of(root, vector).ok_or_else(|| damaged("its file has no name"))?, tree)?;
            checked_bytes(&file, vector)?
                .ok_or_else(|| damaged(&format!("{} does not match its checksum", file.name())))?
        }
        other => return Err(damaged(&format!("it is stored in the unknown way `{other}`"))),
    };
    let all = bytes.strip_prefix(&MAGIC.to_le_bytes()).and_then(|rest| RoaringTreemap::deserialize_from(rest).ok());
    let all = all.ok_or_else(|| damaged("it is no bitmap"))?;
    if all.len() != vector.cardinality {
        return Err(damaged(&format!("it has {} rows, and the log says {}", all.len(), vector.cardinality)));
    }
    if rows > u32::MAX.into() {
        return Err(format!("{} has more than {} rows, and a deletion vector", data.name(), u32::MAX).into());
    }
    if all.max().is_some_and(|last| last >= rows) {
        return Err(damaged("it has a row that the file lacks"));
    }
    Ok(all.bitmaps().next().map(|(_, rows)| rows.clone()).unwrap_or_default())
}

/// A vector lies between its length and its CRC-32. Nothing if those do not agree with it.
fn checked_bytes(file: &InputFile, vector: &Vector) -> Result<Option<Vec<u8>>> {
    // The first byte of the file is its format's version.
    let start = u64::from(vector.offset.unwrap_or(0).max(1));
    let end = start + 4 + u64::from(vector.size_in_bytes) + 4;
    let mut framed = Vec::new();
    if end <= file.len {
        file.raw(start..end)?.read_to_end(&mut framed).map_err(|error| file.failure(error))?;
    }
    let rest = framed.strip_prefix(&vector.size_in_bytes.to_be_bytes());
    let Some((bytes, checksum)) = rest.and_then(|rest| rest.split_last_chunk()) else { return Ok(None) };
    let mut crc = flate2::Crc::new();
    crc.update(bytes);
    Ok((crc.sum() == u32::from_be_bytes(*checksum)).then(|| bytes.to_vec()))
}

fn from_z85(text: &str) -> Option<Vec<u8>> {
    let (groups, []) = text.as_bytes().as_chunks::<5>() else { return None };
    let mut bytes = Vec::new();
    for group in groups {
        let add_digit = |sum: u32, digit: &u8| {
            sum.checked_mul(85)?.checked_add(Z85.iter().position(|known| known == digit)? as u32)
        };
        bytes.extend(group.iter().try_fold(0, add_digit)?.to_be_bytes());
    }
    Some(bytes)
}
