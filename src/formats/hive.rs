//! The names of `name=value` folders, as Hive and Spark write them.

use std::path::Path;

const NONE: &str = "__HIVE_DEFAULT_PARTITION__";

/// A folder's column, and its value unless that is None.
pub fn name_and_value(folder: &Path) -> Option<(String, Option<String>)> {
    let (name, value) = folder.file_name()?.to_str()?.split_once('=')?;
    let value = (value != NONE && !value.is_empty()).then(|| unescaped(value));
    (!name.is_empty() && !name.starts_with('.')).then(|| (unescaped(name), value))
}

/// DuckDB escapes each byte of a letter outside ASCII, where Hive leaves the letter.
fn unescaped(text: &str) -> String {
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

/// Empty text has no folder of its own, and goes with None.
#[cfg(feature = "native")]
pub fn folder_name(name: &str, value: &str) -> String {
    let escaped = |text: &str| -> String {
        let is_special = |c: char| c.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(c);
        text.chars().map(|c| if is_special(c) { format!("%{:02X}", c as u32) } else { c.into() }).collect()
    };
    format!("{}={}", escaped(name), if value.is_empty() { NONE.into() } else { escaped(value) })
}
