//! Dates and timestamps. Times are UTC, and formats are Java's.

use super::strings::not_a;
use crate::data::NANO_SCALE;
use crate::data::time::{self, MICROS_PER_DAY, MICROS_PER_SECOND, calendar, date, date_time};
use crate::data::{Decimal, TimeUnit, Type, Value};
use crate::jvm::date_patterns;
use crate::library::lift::lift;
use crate::library::table::{plain, written};
use crate::library::{Call, INTERNAL, Table};
use crate::system::wall_clock;

pub fn add(t: &mut Table) {
    t.section = INTERNAL;
    // The forms below work on microseconds. These come first, and keep the three digits after those.
    t.add("NanoTimestamp.plusDays(n: Int): Timestamp", written("self.`in micros`.plusDays(n).`with nanos of`(self)"));
    t.add(
        "NanoTimestamp.plusSeconds(n: Int): Timestamp",
        written("self.`in micros`.plusSeconds(n).`with nanos of`(self)"),
    );
    t.add(
        "NanoTimestamp.plusMonths(n: Int): Timestamp",
        written("self.`in micros`.plusMonths(n).`with nanos of`(self)"),
    );
    t.add(
        "NanoTimestamp.inZone(zone: String): Timestamp",
        written("self.`in micros`.inZone(zone).`with nanos of`(self)"),
    );
    t.add(
        "NanoTimestamp.fromZone(zone: String): Timestamp",
        written("self.`in micros`.fromZone(zone).`with nanos of`(self)"),
    );
    t.add("NanoTimestamp.toTimestamp: Timestamp", written("self"));
    t.add(
        "NanoTimestamp.format(format: String): String",
        lift!(|micros: Decimal, format: &str| date_patterns::format_moment(time::of_nanos(micros), format)),
    )
    .scala("$0.atZone(UTC).format(Rddsh.timeWriter($1))");
    t.add("Timestamp.in micros: Timestamp", lift!(|micros: i64| micros)).scala("$0").typed(with_its_zone);
    t.add(
        "Timestamp.with nanos of(other: NanoTimestamp): NanoTimestamp",
        lift!(|micros: i64, other: Decimal| with_nanos(micros, other)),
    )
    .scala("$0.plusNanos($1.getNano % 1000)")
    .typed(|call| Type::timestamp(TimeUnit::Nanos, has_zone(call)));

    t.section = "Dates and times";
    t.add(
        "date(year: Int, month: Int, day: Int): Date",
        lift!(|year: i64, month: i64, day: i64| day_of(year, month, day)),
    )
    .doc("That day. One that the calendar lacks is an error.", "date(2026, 3, 4)", "2026-03-04")
    .scala("LocalDate.of(#0, #1, #2)")
    .usage(r#"date(2026, 3, 4), or "2026-03-04".toDate"#);
    // It has no effect, so that it may be part of a path, and so that a lambda reads the clock once for all its rows.
    t.add(r#"today(zone: String = "UTC"): Date"#, plain(|a, _| today(a[0].str()).map(Value::from)))
        .doc("The date that it is now in that zone.", "today() > date(2020, 1, 1)", "true")
        .scala("LocalDate.now(ZoneId.of($0))");
    t.add(
        r#"String.toDate(format: String = ""): Date"#,
        lift!(|s: &str, format: &str| required(read_date(s, format), s, format, "Date")),
    )
    .doc("The date that it spells, by default as `yyyy-MM-dd`.", r#""4/3/2026".toDate("d/M/yyyy")"#, "2026-03-04")
    .scala("Rddsh.toDate($0, $1)");
    t.add(
        r#"String.toDateOption(format: String = ""): Option[Date]"#,
        lift!(|s: &str, format: &str| read_date(s, format)),
    )
    .doc("The date that it spells, or None.", r#""2026-02-30".toDateOption"#, "None")
    .scala("Rddsh.readDate($0, $1)");
    t.add(
        r#"String.toTimestamp(format: String = ""): Timestamp"#,
        lift!(|s: &str, format: &str| required(read_time(s, format), s, format, "Timestamp")),
    )
    .doc(
        "The moment that it spells, by default in ISO form.",
        r#""2026-03-04 10:30:00+01:00".toTimestamp"#,
        "2026-03-04T09:30:00Z",
    )
    .scala("Rddsh.toTimestamp($0, $1)")
    .typed(as_written);
    t.add(
        r#"String.toTimestampOption(format: String = ""): Option[Timestamp]"#,
        lift!(|s: &str, format: &str| read_time(s, format)),
    )
    .doc("The moment that it spells, or None.", r#""noon".toTimestampOption"#, "None")
    .scala("Rddsh.readTimestamp($0, $1)")
    .typed(|call| as_written(call).option());
    t.add(r#"Int.toTimestamp(unit: String = "s"): Timestamp"#, lift!(|count: i64, unit: &str| after_1970(count, unit)))
        .doc(
            r#"The moment so many seconds (or "ms" or "us") after 1970 began; or a date's midnight."#,
            "86400.toTimestamp",
            "1970-01-02T00:00:00Z",
        )
        .scala("Rddsh.after1970($0, $1)")
        .scala_if(|call| call.is_given(1, "s"), "Instant.ofEpochSecond($0)");
    t.add("Date.toTimestamp: Timestamp", lift!(|days: i64| days * MICROS_PER_DAY))
        .scala("$0.atStartOfDay(UTC).toInstant")
        .typed(without_zone);
    t.add("Timestamp.toTimestamp: Timestamp", lift!(|micros: i64| micros)).scala("$0").typed(with_its_zone);
    t.add("Timestamp.toDate: Date", lift!(|micros: i64| micros.div_euclid(MICROS_PER_DAY)))
        .doc("The day that it falls on.", r#""2026-03-04T10:30:00Z".toTimestamp.toDate"#, "2026-03-04")
        .scala("$0.atZone(UTC).toLocalDate");
    t.add("Date.toDate: Date", lift!(|days: i64| days)).scala("$0");
    t.add("Date.year: Int", lift!(|days: i64| i64::from(date(days).year())))
        .doc("The year.", r#""2026-03-04".toDate.year"#, "2026")
        .scala("$0.getYear.toLong");
    t.add("Timestamp.year: Int", lift!(|micros: i64| i64::from(date_time(micros).year())))
        .scala("$0.atZone(UTC).getYear.toLong");
    t.add("Date.month: Int", lift!(|days: i64| i64::from(date(days).month())))
        .doc("The month, from 1.", r#""2026-03-04".toDate.month"#, "3")
        .scala("$0.getMonthValue.toLong");
    t.add("Timestamp.month: Int", lift!(|micros: i64| i64::from(date_time(micros).month())))
        .scala("$0.atZone(UTC).getMonthValue.toLong");
    t.add("Date.day: Int", lift!(|days: i64| i64::from(date(days).day())))
        .doc("The day of the month.", r#""2026-03-04".toDate.day"#, "4")
        .scala("$0.getDayOfMonth.toLong");
    t.add("Timestamp.day: Int", lift!(|micros: i64| i64::from(date_time(micros).day())))
        .scala("$0.atZone(UTC).getDayOfMonth.toLong");
    t.add("Timestamp.hour: Int", lift!(|micros: i64| i64::from(date_time(micros).hour())))
        .doc("The hour, from 0 to 23.", r#""2026-03-04T10:30:00Z".toTimestamp.hour"#, "10")
        .scala("$0.atZone(UTC).getHour.toLong");
    t.add("Date.hour: Int", lift!(|_days: i64| 0i64)).scala("$0.atStartOfDay.getHour.toLong");
    t.add("Timestamp.minute: Int", lift!(|micros: i64| i64::from(date_time(micros).minute())))
        .doc("The minute.", r#""2026-03-04T10:30:00Z".toTimestamp.minute"#, "30")
        .scala("$0.atZone(UTC).getMinute.toLong");
    t.add("Date.minute: Int", lift!(|_days: i64| 0i64)).scala("$0.atStartOfDay.getMinute.toLong");
    t.add("Timestamp.second: Int", lift!(|micros: i64| i64::from(date_time(micros).second())))
        .doc("The second.", r#""2026-03-04T10:30:15Z".toTimestamp.second"#, "15")
        .scala("$0.atZone(UTC).getSecond.toLong");
    t.add("Date.dayOfWeek: Int", lift!(|days: i64| weekday(days)))
        .doc("1 for Monday to 7 for Sunday.", r#""2026-03-04".toDate.dayOfWeek"#, "3")
        .scala("$0.getDayOfWeek.getValue.toLong");
    t.add("Timestamp.dayOfWeek: Int", lift!(|micros: i64| weekday(micros.div_euclid(MICROS_PER_DAY))))
        .scala("$0.atZone(UTC).getDayOfWeek.getValue.toLong");
    t.add("Date.week|isoWeek|weekOfYear: Int", lift!(|days: i64| i64::from(date(days).iso_week_date().week())))
        .doc(
            "The ISO week, from 1 to 53, and the year that it belongs to: that of its Thursday.",
            "day = date(2027, 1, 1); (day.isoYear, day.week)",
            "(2026, 53)",
        )
        .scala("$0.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR).toLong");
    t.add("Timestamp.week|isoWeek|weekOfYear: Int", written("self.toDate.week"));
    t.add("Date.isoYear: Int", lift!(|days: i64| i64::from(date(days).iso_week_date().year())))
        .scala("$0.get(IsoFields.WEEK_BASED_YEAR).toLong");
    t.add("Timestamp.isoYear: Int", written("self.toDate.isoYear"));
    t.add("Timestamp.epochSeconds: Long", lift!(|micros: i64| micros.div_euclid(MICROS_PER_SECOND)))
        .doc("Whole seconds since 1970 began.", r#""1970-01-02".toDate.epochSeconds"#, "86400")
        .scala("$0.getEpochSecond");
    t.add("Date.epochSeconds: Long", lift!(|days: i64| days * 86_400)).scala("$0.atStartOfDay(UTC).toEpochSecond");
    t.add(
        "Date.format(format: String): String",
        lift!(|days: i64, format: &str| date_patterns::format(days * MICROS_PER_DAY, format)),
    )
    .doc("As text.", r#""2026-03-04".toDate.format("EEE d MMM yyyy")"#, r#""Wed 4 Mar 2026""#)
    .scala("$0.atStartOfDay(UTC).format(Rddsh.timeWriter($1))");
    t.add(
        "Timestamp.format(format: String): String",
        lift!(|micros: i64, format: &str| date_patterns::format(micros, format)),
    )
    .scala("$0.atZone(UTC).format(Rddsh.timeWriter($1))");
    t.add(
        "Date.plusDays(n: Int): Date",
        lift!(|days: i64, n: i64| moment(days.saturating_add(n).saturating_mul(MICROS_PER_DAY)).map(|_| days + n)),
    )
    .doc("So many days later.", r#""2026-02-28".toDate.plusDays(1)"#, "2026-03-01")
    .scala("$0.plusDays($1)");
    t.add("Timestamp.plusDays(n: Int): Timestamp", lift!(|micros: i64, n: i64| later(micros, n, MICROS_PER_DAY)))
        .scala("$0.plus($1, ChronoUnit.DAYS)")
        .typed(with_its_zone);
    t.add("Timestamp.plusSeconds(n: Int): Timestamp", lift!(|micros: i64, n: i64| later(micros, n, MICROS_PER_SECOND)))
        .doc("So many seconds later.", "0.toTimestamp.plusSeconds(90)", "1970-01-01T00:01:30Z")
        .scala("$0.plusSeconds($1)")
        .typed(with_its_zone);
    t.add("Date.plusMonths(n: Int): Date", lift!(|days: i64, n: i64| calendar::plus_months(days * MICROS_PER_DAY, n).map(|micros| micros / MICROS_PER_DAY))).doc("So many months later, or on that month's last day.", r#""2026-01-31".toDate.plusMonths(1)"#, "2026-02-28").scala("$0.plusMonths($1)");
    t.add("Timestamp.plusMonths(n: Int): Timestamp", lift!(|micros: i64, n: i64| calendar::plus_months(micros, n)))
        .scala("$0.atZone(UTC).plusMonths($1).toInstant")
        .typed(with_its_zone);
    t.add(
        "Date.truncate(unit: String): Date",
        lift!(|days: i64, unit: &str| calendar::truncate(days * MICROS_PER_DAY, unit)
            .map(|micros| micros / MICROS_PER_DAY)),
    )
    .doc(
        "The start of its year, quarter, month, week (a Monday), day, hour or minute.",
        r#""2026-05-04".toDate.truncate("quarter")"#,
        "2026-04-01",
    )
    .scala("Rddsh.truncate($0.atStartOfDay(UTC).toInstant, $1).atZone(UTC).toLocalDate");
    t.add(
        "Timestamp.truncate(unit: String): Timestamp",
        lift!(|micros: i64, unit: &str| calendar::truncate(micros, unit)),
    )
    .scala("Rddsh.truncate($0, $1)")
    .typed(with_its_zone);
    t.add(
        "Timestamp.inZone(zone: String): Timestamp",
        lift!(|micros: i64, zone: &str| calendar::in_zone(micros, zone)),
    )
    .doc(
        "What a wall clock in that zone shows.",
        r#""2026-07-01T10:00:00Z".toTimestamp.inZone("Europe/Paris").hour"#,
        "12",
    )
    .scala("$0.atZone(ZoneId.of($1)).toLocalDateTime.toInstant(UTC)")
    .typed(without_zone);
    t.add(
        "Timestamp.fromZone(zone: String): Timestamp",
        lift!(|micros: i64, zone: &str| calendar::from_zone(micros, zone)),
    )
    .doc(
        "When a wall clock in that zone shows this. As in Java, a time that it skips is moved on, and of two \
         the earlier is taken.",
        r#""2026-07-01 12:00:00".toTimestamp.fromZone("Europe/Paris")"#,
        "2026-07-01T10:00:00Z",
    )
    .scala("$0.atZone(UTC).toLocalDateTime.atZone(ZoneId.of($1)).toInstant");
    t.add("Timestamp.epochMillis: Long", lift!(|micros: i64| micros.div_euclid(1000)))
        .doc("Whole milliseconds since 1970 began.", "2.toTimestamp.epochMillis", "2000")
        .scala("$0.toEpochMilli");
    t.add("Date.epochMillis: Long", lift!(|days: i64| days * 86_400_000))
        .scala("$0.atStartOfDay(UTC).toInstant.toEpochMilli");
    t.add("daysBetween(from: Date, to: Date): Int", lift!(|from: i64, to: i64| to - from))
        .doc(
            "Whole days from the first to the second.",
            r#"daysBetween("2026-02-28".toDate, "2026-03-04".toDate)"#,
            "4",
        )
        .scala("ChronoUnit.DAYS.between($0, $1)");
    t.add("daysBetween(from: Timestamp, to: Timestamp): Int", lift!(|from: i64, to: i64| (to - from) / MICROS_PER_DAY))
        .scala("ChronoUnit.DAYS.between($0, $1)");
}

fn has_zone(call: &dyn Call) -> bool {
    call.given(0).present().time_kind().is_none_or(|(_, has_zone)| has_zone)
}

fn with_its_zone(call: &dyn Call) -> Type {
    Type::timestamp(TimeUnit::Micros, has_zone(call))
}

fn without_zone(_: &dyn Call) -> Type {
    Type::timestamp(TimeUnit::Micros, false)
}

/// A time has no zone if its format has none; or, with no format, if its text is known and has none.
fn as_written(call: &dyn Call) -> Type {
    let has_zone = match call.constant(1).map(Value::str) {
        Some("") => {
            call.constant(0).is_none_or(|text| text.str().get(10..).unwrap_or("").contains(['Z', 'z', '+', '-']))
        }
        Some(format) => format.contains(['X', 'x', 'Z']),
        None => true,
    };
    Type::timestamp(TimeUnit::Micros, has_zone)
}

fn with_nanos(micros: i64, other: Decimal) -> Decimal {
    let nanos = other.at_scale(NANO_SCALE).unscaled().rem_euclid(1000);
    Decimal::new(i128::from(micros) * 1000 + nanos, NANO_SCALE).unwrap_or(other)
}

fn later(micros: i64, count: i64, unit: i64) -> Result<i64, &'static str> {
    moment(micros.saturating_add(count.saturating_mul(unit)))
}

fn after_1970(count: i64, unit: &str) -> Result<i64, &'static str> {
    match unit {
        "s" => later(0, count, MICROS_PER_SECOND),
        "ms" => later(0, count, 1000),
        "us" => moment(count),
        _ => Err("there is no such unit; write \"s\", \"ms\" or \"us\""),
    }
}

fn day_of(year: i64, month: i64, day: i64) -> Result<i64, String> {
    let date = || jiff::civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
    date()
        .map(time::days)
        .ok_or_else(|| format!("there is no date with the year {year}, the month {month} and the day {day}"))
}

fn today(zone: &str) -> Result<i64, String> {
    Ok(calendar::in_zone(wall_clock().as_micros() as i64, zone)?.div_euclid(MICROS_PER_DAY))
}

fn weekday(days: i64) -> i64 {
    // 1970 began on a Thursday.
    (days + 3).rem_euclid(7) + 1
}

fn moment(micros: i64) -> Result<i64, &'static str> {
    if time::in_range(micros) {
        Ok(micros)
    } else {
        Err(
            "this is after the year 9999 or as long before; pass unit = \"ms\" to toTimestamp if these are milliseconds",
        )
    }
}

fn read_date(text: &str, format: &str) -> Result<Option<i64>, String> {
    if format.is_empty() {
        Ok(time::parse_iso_date(text))
    } else {
        Ok(date_patterns::parse(text, format)?.map(|micros| micros.div_euclid(MICROS_PER_DAY)))
    }
}

fn read_time(text: &str, format: &str) -> Result<Option<i64>, String> {
    if format.is_empty() { Ok(time::parse_iso_timestamp(text)) } else { date_patterns::parse(text, format) }
}

fn required(read: Result<Option<i64>, String>, text: &str, format: &str, kind: &str) -> Result<i64, String> {
    let form = if format.is_empty() { "ISO form" } else { format };
    read?.ok_or_else(|| not_a(text, &format!("a {kind} in {form}"), &format!("another format, or to{kind}Option")))
}
