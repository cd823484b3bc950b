//! Java's `Formatter`, for text and numbers, in no locale.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::data::text::{counted, quoted, to_source, to_string};
use crate::data::{Type, Value};

const MAX_WIDTH: usize = 100_000;
const USUAL_DIGITS: usize = 6;

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%(?:([0-9]+)\$)?([-+ 0,(]*)([0-9]+)?(?:\.([0-9]+))?(.?)").expect("it is well formed")
});

struct Specifier<'t> {
    text: &'t str,
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub fn format(template: &str, values: &[Value], types: &[&Type]) -> Result<String, String> {
    let (mut out, mut end, mut unnumbered) = (String::new(), 0, 0);
    for found in SPECIFIER.captures_iter(template) {
        let specifier = Specifier::new(&found)?;
        out += &template[end..found.get_match().start()];
        end = found.get_match().end();
        if let '%' | 'n' = specifier.conversion {
            out.push(if specifier.conversion == 'n' { '\n' } else { '%' });
            continue;
        }
        let position = number(&found, 1)?.unwrap_or_else(|| {
            unnumbered += 1;
            unnumbered
        });
        let Some(at) = position.checked_sub(1).filter(|at| *at < values.len()) else {
            return Err(format!(
                "{} has no value, as {} has only {}",
                specifier.text,
                quoted(template),
                counted(values.len(), "argument")
            ));
        };
        out += &specifier.apply(&values[at], types[at])?;
        crate::data::limits::check_bytes(out.len())?;
    }
    Ok(out + &template[end..])
}

fn number(found: &Captures, group: usize) -> Result<Option<usize>, String> {
    let read = |digits: regex::Match| digits.as_str().parse().ok().filter(|n| *n <= MAX_WIDTH);
    found
        .get(group)
        .map(|digits| read(digits).ok_or(format!("a number in a format is at most {MAX_WIDTH}")))
        .transpose()
}

impl<'t> Specifier<'t> {
    fn new(found: &Captures<'t>) -> Result<Specifier<'t>, String> {
        let text = found.get_match().as_str();
        let Some(conversion) = found[5].chars().next().filter(|c| "sSdxXofeEbBc%n".contains(*c)) else {
            return Err(format!(
                "{} is not a format that rddsh knows; those are %s %d %f %e %x %o %b %c %n, and %% for a percent sign",
                quoted(text)
            ));
        };
        let flags = found.get(2).map_or("", |flags| flags.as_str());
        Ok(Specifier { text, flags, width: number(found, 3)?.unwrap_or(0), precision: number(found, 4)?, conversion })
    }

    fn apply(&self, value: &Value, ty: &Type) -> Result<String, String> {
        let digits = self.precision.unwrap_or(USUAL_DIGITS);
        let text = match (self.conversion.to_ascii_lowercase(), value, ty.required()) {
            ('s', ..) | ('c', Value::Str(_), _) => {
                to_string(value, ty).chars().take(self.precision.unwrap_or(usize::MAX)).collect()
            }
            ('b', ..) => (!matches!(value, Value::None | Value::Bool(false))).to_string(),
            ('c', Value::Int(code), Type::Int) => {
                u32::try_from(*code).ok().and_then(char::from_u32).unwrap_or('\u{fffd}').into()
            }
            ('d', Value::Int(n), Type::Int) if self.precision.is_none() => {
                self.signed(*n < 0, &n.unsigned_abs().to_string())
            }
            ('x', Value::Int(n), Type::Int) => self.signed(false, &format!("{n:x}")),
            ('o', Value::Int(n), Type::Int) => self.signed(false, &format!("{n:o}")),
            ('f' | 'e', Value::Double(x), _) if !x.is_finite() => to_string(value, ty),
            (form @ ('f' | 'e'), Value::Int(_) | Value::Double(_), Type::Int | Type::Double) => {
                let x = value.double();
                self.signed(
                    x.is_sign_negative(),
                    &if form == 'f' { fixed(x.abs(), digits) } else { scientific(x.abs(), digits) },
                )
            }
            _ => {
                let value = to_source(value, ty, 40);
                return Err(format!(
                    "{} cannot show the {} {value}; %d is for an Int, %.2f for a Double and %s for anything",
                    self.text,
                    ty.required()
                ));
            }
        };
        let text = if self.conversion.is_uppercase() { text.to_uppercase() } else { text };
        let padding = " ".repeat(self.width.saturating_sub(text.chars().count()));
        Ok(if self.flags.contains('-') { text + &padding } else { padding + &text })
    }

    /// A number with its sign, its commas and its leading zeros.
    fn signed(&self, is_negative: bool, magnitude: &str) -> String {
        let (before, after) = match (is_negative, self.flags) {
            (true, flags) if flags.contains('(') => ("(", ")"),
            (true, _) => ("-", ""),
            (false, flags) if flags.contains('+') => ("+", ""),
            (false, flags) if flags.contains(' ') => (" ", ""),
            (false, _) => ("", ""),
        };
        let mut body = magnitude.to_string();
        if self.flags.contains(',') {
            let whole = body.find('.').unwrap_or(body.len());
            (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)).for_each(|at| body.insert(at, ','));
        }
        let zeros = if self.flags.contains('0') {
            self.width.saturating_sub(before.len() + body.len() + after.len())
        } else {
            0
        };
        format!("{before}{}{body}{after}", "0".repeat(zeros))
    }
}

/// The shortest digits that spell a number, and the power of ten of the first. Java rounds these, and not the bits.
struct Decimal {
    digits: Vec<u8>,
    exponent: isize,
}

impl Decimal {
    fn of(x: f64) -> Decimal {
        let written = format!("{x:e}");
        let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
        Decimal {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// To so many digits, halves going up.
    fn rounded(mut self, count: isize) -> Decimal {
        let goes_up = usize::try_from(count).ok().and_then(|at| self.digits.get(at)).is_some_and(|next| *next >= b'5');
        self.digits.truncate(count.max(0) as usize);
        if goes_up {
            while self.digits.pop_if(|last| *last == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => return Decimal { digits: vec![b'1'], exponent: self.exponent + 1 },
            }
        }
        self
    }

    /// The digits for the powers of ten from `highest` down, with a point after that for `unit`.
    fn spelt(&self, highest: isize, unit: isize, decimals: usize) -> String {
        let digit = |power: isize| {
            char::from(*usize::try_from(self.exponent - power).ok().and_then(|at| self.digits.get(at)).unwrap_or(&b'0'))
        };
        let fraction = (1..=decimals as isize).map(|place| digit(unit - place));
        (unit..=highest).rev().map(digit).chain((decimals > 0).then_some('.')).chain(fraction).collect()
    }
}

fn fixed(x: f64, decimals: usize) -> String {
    let decimal = Decimal::of(x);
    let count = decimal.exponent + 1 + decimals as isize;
    let decimal = decimal.rounded(count);
    decimal.spelt(decimal.exponent.max(0), 0, decimals)
}

fn scientific(x: f64, decimals: usize) -> String {
    let decimal = Decimal::of(x).rounded(decimals as isize + 1);
    format!("{}e{:+03}", decimal.spelt(decimal.exponent, decimal.exponent, decimals), decimal.exponent)
}
