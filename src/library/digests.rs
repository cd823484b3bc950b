//! Digests of text.

use md5::Md5;
use sha2::{Digest, Sha256};

use crate::library::Table;
use crate::library::lift::lift;
use crate::library::table::written;

pub fn add(t: &mut Table) {
    t.section = "Strings";
    t.add("String.md5: String", lift!(|text: &str| hexadecimal(&Md5::digest(text))))
        .doc("The digest of its UTF-8 bytes, in hexadecimal.", r#""a".md5"#, r#""0cc175b9c0f1b6a831c399e269772661""#)
        .scala("Rddsh.digest($0, \"MD5\")");
    t.add("String.sha256: String", lift!(|text: &str| hexadecimal(&Sha256::digest(text))))
        .scala("Rddsh.digest($0, \"SHA-256\")");
    t.add("md5(text: String): String", written("text.md5"));
    t.add("sha256(text: String): String", written("text.sha256"));
}

fn hexadecimal(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(2 * bytes.len());
    let halves = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    text.extend(halves.map(|half| char::from(b"0123456789abcdef"[usize::from(half)])));
    text
}
