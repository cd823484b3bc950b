//! Times to and from text, by a pattern such as `dd/MM/yyyy`.

mod pattern;
mod read;
mod write;

use crate::data::time::date_time;

/// The moment that `text` spells in a Java `format`. A format that is itself wrong is an error.
pub fn parse(text: &str, format: &str) -> Result<Option<i64>, String> {
    Ok(read::read(&pattern::parse(format)?, text))
}

pub fn format(micros: i64, format: &str) -> Result<String, String> {
    format_moment(date_time(micros), format)
}

pub fn format_moment(moment: jiff::civil::DateTime, format: &str) -> Result<String, String> {
    let mut text = String::new();
    write::write(&pattern::parse(format)?, moment, &mut text);
    Ok(text)
}
