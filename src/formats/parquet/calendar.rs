//! Dates and times as files hold them. Spark before 3.0 wrote old ones in the Julian calendar, and
//! later versions do so when asked.

use parquet::file::metadata::FileMetaData;

use crate::data::time::{self, MICROS_PER_DAY};

/// 1582-10-15, from which the two calendars agree.
const FIRST_GREGORIAN_DAY: i64 = -141_427;
/// 1900-01-01. Before it, Java's old and new rules for time zones disagree too.
const FIRST_DAY_OF_STANDARD_TIME: i64 = -25_567;

#[derive(Clone)]
pub enum Calendar {
    Gregorian,
    /// With the writer's time zone, unless that was UTC.
    Julian(Option<String>),
}

/// INT96 has a mark of its own, as Spark changed its calendar a version later.
pub struct Calendars {
    pub usual: Calendar,
    pub int96: Calendar,
}

impl Calendars {
    pub fn of(file: &FileMetaData) -> Calendars {
        let entry = |key: &str| file.key_value_metadata().into_iter().flatten().find(|entry| entry.key == key);
        let value = |key: &str| entry(key).and_then(|entry| entry.value.as_deref());
        let is_utc = |zone: &&str| matches!(zone.trim_start_matches("Etc/"), "UTC" | "GMT" | "Z" | "+00:00");
        let zone = value("org.apache.spark.timeZone").filter(|zone| !is_utc(zone));
        let calendar = |mark: &str, changed_in: &str| {
            let is_old = value("org.apache.spark.version").is_some_and(|version| version < changed_in);
            if is_old || entry(mark).is_some() { Calendar::Julian(zone.map(String::from)) } else { Calendar::Gregorian }
        };
        Calendars {
            usual: calendar("org.apache.spark.legacyDateTime", "3.0.0"),
            int96: calendar("org.apache.spark.legacyINT96", "3.1.0"),
        }
    }
}

impl Calendar {
    /// The Date that a file's count of days stands for.
    pub fn date(&self, days: i64) -> Result<i64, String> {
        within_range(days.saturating_mul(MICROS_PER_DAY))?;
        match self {
            Calendar::Julian(_) if days < FIRST_GREGORIAN_DAY => same_date_in_gregorian(days),
            _ => Ok(days),
        }
    }

    /// The Timestamp that a file's count of microseconds stands for.
    pub fn timestamp(&self, micros: i64) -> Result<i64, String> {
        within_range(micros)?;
        let days = micros.div_euclid(MICROS_PER_DAY);
        match self {
            Calendar::Julian(Some(zone)) if days < FIRST_DAY_OF_STANDARD_TIME => Err(format!(
                "it has a time before 1900 in the legacy calendar of {zone}, which only Java knows; \
                 run with --spark, or leave this column out with map"
            )),
            _ => Ok(self.date(days)? * MICROS_PER_DAY + micros.rem_euclid(MICROS_PER_DAY)),
        }
    }
}

/// Whether counts from `least` to `most`, in microseconds, stand for themselves in every calendar.
pub fn are_modern(least: i64, most: i64) -> bool {
    least >= FIRST_DAY_OF_STANDARD_TIME * MICROS_PER_DAY && time::in_range(most)
}

fn within_range(micros: i64) -> Result<(), String> {
    if time::in_range(micros) { Ok(()) } else { Err(out_of_range()) }
}

fn out_of_range() -> String {
    "it has a year outside the range -9999 to 9999; leave this column out with map".into()
}

/// Keeps the year, month and day that `days` has in the Julian calendar.
fn same_date_in_gregorian(days: i64) -> Result<i64, String> {
    /// From the Julian 1 March of the year 0 to 1970.
    const DAYS_BEFORE_1970: i64 = 719_470;
    const DAYS_IN_FOUR_YEARS: i64 = 1461;
    // Years that start in March have their leap day last, so both calendars count alike within one.
    let since_year_zero = days + DAYS_BEFORE_1970;
    let year = (4 * since_year_zero + 3).div_euclid(DAYS_IN_FOUR_YEARS);
    let day_of_year = since_year_zero - (DAYS_IN_FOUR_YEARS * year).div_euclid(4);
    let first_of_march = jiff::civil::Date::new(year as i16, 3, 1).map_err(|_| out_of_range())?;
    Ok(time::days(first_of_march) + day_of_year)
}
