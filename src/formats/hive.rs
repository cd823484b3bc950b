//! The names of `name=value` folders, as Hive and Spark write them.

use std::path::Path;

use crate::diagnostic::{Diagnostic, Result};

const NONE: &str = "__HIVE_DEFAULT_PARTITION__";

/// A folder's column, and its value unless that is None.
pub fn name_and_value(folder: &Path) -> Option<(String, Option<String>)> {
    let (name, value) = folder.file_name()?.to_str()?.split_once('=')?;
    let value = (value != NONE).then(|| unescaped(value));
    (!name.is_empty() && !name.starts_with('.')).then(|| (unescaped(name), value))
}

/// DuckDB escapes each byte of a letter outside ASCII, where Hive leaves the letter.
pub fn unescaped(text: &str) -> String {
    let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
    while let [first, after @ ..] = rest {
        let digit = |at: usize| char::from(*after.get(at)?).to_digit(16);
        if let (b'%', Some(high), Some(low)) = (first, digit(0), digit(1)) {
            bytes.push((16 * high + low) as u8);
            rest = &after[2..];
        } else {
            bytes.push(*first);
            rest = after;
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Spark reads no folder of empty text, and would save that as None. So text that would not read back is an error.
pub fn folder_name(name: &str, value: Option<&str>) -> Result<String> {
    let escaped = |text: &str| -> String {
        let is_special = |c: char| c.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(c);
        text.chars().map(|c| if is_special(c) { format!("%{:02X}", c as u32) } else { c.into() }).collect()
    };
    if let Some(text @ ("" | NONE)) = value {
        let error = format!("`{name}` is the text \"{text}\" in some rows, and its folder would read back as None");
        let help = "before saving, replace that text with None or with a word, or leave the field out of partitionBy";
        return Err(Diagnostic::error(error).note("nothing was saved").help(help));
    }
    Ok(format!("{}={}", escaped(name), value.map_or(NONE.into(), escaped)))
}
