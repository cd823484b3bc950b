//! Files that are given as Parquet by mistake.

use std::io::Read;

use super::unreadable;
use crate::diagnostic::Diagnostic;
use crate::formats::codec::Codec;
use crate::formats::{InputFile, magic};

/// A Parquet file starts and ends with this.
const MARK: &[u8; 4] = b"PAR1";

/// Nothing if the file looks whole, so that it is the footer itself that is damaged.
pub fn why_no_footer(file: &InputFile) -> Option<Diagnostic> {
    if file.len == 0 {
        return Some(unreadable(file, "it is empty"));
    }
    if Codec::of(&file.path, &file.magic).is_some() {
        let help = "unpack it first if it holds Parquet; csv, json and textFile read compressed text as it is";
        return Some(unreadable(file, "it is compressed as a whole").help(help));
    }
    if magic::is_text(&file.magic) && file.magic != MARK {
        return Some(unreadable(file, "it is text").help(help_for_text(file)));
    }
    if !file.magic.starts_with(MARK) {
        return Some(unreadable(file, "it is of some other format, as it does not start with PAR1"));
    }
    let mut end = [0; 4];
    file.raw(file.len.saturating_sub(4)..file.len).ok()?.read_exact(&mut end).ok()?;
    let is_cut = end != *MARK || file.len == 4;
    is_cut.then(|| {
        unreadable(file, "it is cut short, and has no footer")
            .help("if it is still being written or copied, wait for that")
    })
}

fn help_for_text(file: &InputFile) -> &'static str {
    let start = file.head(magic::MAGIC_BYTES).map(|(start, _)| start).unwrap_or_default();
    match start.trim_ascii_start() {
        start if start.starts_with(b"version https://git-lfs") => {
            "it stands for a file in Git LFS, which `git lfs pull` fetches"
        }
        [b'{' | b'[', ..] => "read it with json(path)",
        [b'<', ..] => "it looks like a web page or XML, which a failed download may have left",
        _ => "read it with csv(path), or with textFile(path)",
    }
}
