//! Java's `Formatter`, for text and numbers, in no locale.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::data::text::{counted, quoted, to_source, to_string};
use crate::data::{Decimal, Rounding, Type, Value};

const MAX_WIDTH: usize = 100_000;
const USUAL_DIGITS: usize = 6;

static SPECIFIER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)%(?:([0-9]+)\$)?([-#+ 0,(<]*)([0-9]+)?(?:\.([0-9]+))?(.?)").expect("it is well formed")
});

struct Specifier<'t> {
    text: &'t str,
    flags: &'t str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub fn format(template: &str, values: &[Value], types: &[&Type]) -> Result<String, String> {
    let (mut out, mut end, mut unnumbered, mut position) = (String::new(), 0, 0, 0);
    for found in SPECIFIER.captures_iter(template) {
        let specifier = Specifier::new(&found)?;
        out += &template[end..found.get_match().start()];
        end = found.get_match().end();
        if let '%' | 'n' = specifier.conversion {
            out += &specifier.padded(if specifier.conversion == 'n' { "\n" } else { "%" });
            crate::data::limits::check_bytes(out.len())?;
            continue;
        }
        if !specifier.flags.contains('<') {
            position = number(&found, 1)?.unwrap_or_else(|| {
                unnumbered += 1;
                unnumbered
            });
        }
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
        let Some(conversion) = found[5].chars().next().filter(|c| "sSdxXofeEgGbBcC%n".contains(*c)) else {
            return Err(format!(
                "{} is not a format that rddsh knows; those are %s %d %f %e %g %x %o %b %c %n, and %% for a percent sign",
                quoted(text)
            ));
        };
        let flags = found.get(2).map_or("", |flags| flags.as_str());
        let (width, precision) = (number(found, 3)?.unwrap_or(0), number(found, 4)?);
        let specifier = Specifier { text, flags, width, precision, conversion };
        specifier.check().map_err(|fault| format!("{} is not a valid format: {fault}", quoted(text)))?;
        Ok(specifier)
    }

    /// What Java asks of a specifier, whatever its value.
    fn check(&self) -> Result<(), String> {
        let Specifier { flags, width, conversion, .. } = *self;
        let allowed = match conversion.to_ascii_lowercase() {
            'n' => "",
            '%' => "-",
            'd' | 'g' => "-<+ 0,(",
            'x' | 'o' => "-<#0",
            'e' => "-<#+ 0(",
            'f' => "-<#+ 0,(",
            _ => "-<",
        };
        for (at, flag) in flags.char_indices() {
            if !allowed.contains(flag) {
                return Err(format!("%{conversion} does not take the flag `{flag}`"));
            }
            if flags[..at].contains(flag) {
                return Err(format!("it has the flag `{flag}` twice"));
            }
            if width == 0 && matches!(flag, '-' | '0') {
                return Err(format!("the flag `{flag}` needs a width, as in %{flag}8{conversion}"));
            }
        }
        for [one, other] in [['+', ' '], ['-', '0']] {
            if flags.contains(one) && flags.contains(other) {
                return Err(format!("the flags `{one}` and `{other}` exclude each other"));
            }
        }
        if self.precision.is_some() && "dxXocC%n".contains(conversion) {
            return Err(format!("%{conversion} takes no decimals"));
        }
        if width > 0 && conversion == 'n' { Err("%n takes no width".into()) } else { Ok(()) }
    }

    fn apply(&self, value: &Value, ty: &Type) -> Result<String, String> {
        let cut = |text: String| text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        let marked = |mark| if self.flags.contains('#') { mark } else { "" };
        let text = match (self.conversion.to_ascii_lowercase(), value, ty.required()) {
            ('s', ..) | ('c', Value::Str(_), _) => cut(to_string(value, ty)),
            ('b', ..) => cut((!matches!(value, Value::None | Value::Bool(false))).to_string()),
            ('c', Value::Int(code), Type::Int | Type::Long) => match u32::try_from(*code) {
                Ok(code @ ..=0x10ffff) => char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER).into(),
                _ => return Err(format!("{} cannot show {code}, which is the code of no character", self.text)),
            },
            ('d', Value::Int(n), Type::Int | Type::Long) => self.signed(*n < 0, &n.unsigned_abs().to_string()),
            ('d', Value::Decimal(n), Type::Decimal(_)) if n.scale() == 0 => self.exact(*n, 0),
            ('f', Value::Decimal(n), Type::Decimal(_)) => self.exact(*n, self.precision.unwrap_or(6)),
            ('x' | 'o', Value::Int(n), Type::Int) if let Ok(negative @ ..0) = i32::try_from(*n) => {
                // An Int that fits 32 bits shows those.
                return self.apply(&i64::from(negative as u32).into(), ty);
            }
            ('x', Value::Int(n), Type::Int | Type::Long) => self.with_zeros(marked("0x"), &format!("{n:x}"), ""),
            ('o', Value::Int(n), Type::Int | Type::Long) => self.with_zeros(marked("0"), &format!("{n:o}"), ""),
            ('f' | 'e' | 'g', Value::Int(_) | Value::Double(_) | Value::Decimal(_), number) if number.is_number() => {
                self.real(value.double())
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
        Ok(self.padded(&if self.conversion.is_uppercase() { text.to_uppercase() } else { text }))
    }

    fn padded(&self, text: &str) -> String {
        let padding = " ".repeat(self.width.saturating_sub(text.chars().count()));
        if self.flags.contains('-') { format!("{text}{padding}") } else { padding + text }
    }

    fn exact(&self, number: Decimal, places: usize) -> String {
        let kept = places.min(number.scale().into());
        let digits = number.abs().rounded(kept as i64, Rounding::HalfUp).unwrap_or(number.abs());
        let point = if kept == 0 && places > 0 { "." } else { "" };
        self.signed(number.unscaled() < 0, &format!("{digits}{point}{}", "0".repeat(places - kept)))
    }

    fn real(&self, x: f64) -> String {
        if x.is_nan() {
            return "NaN".into();
        }
        if x.is_infinite() {
            let (before, after) = self.sign(x < 0.0);
            return format!("{before}Infinity{after}");
        }
        let digits = self.precision.unwrap_or(USUAL_DIGITS);
        let mut magnitude = match self.conversion.to_ascii_lowercase() {
            'f' => fixed(x.abs(), digits),
            'e' => scientific(x.abs(), digits),
            _ => general(x.abs(), digits.max(1)),
        };
        if self.flags.contains('#') && digits == 0 {
            magnitude.insert(magnitude.find('e').unwrap_or(magnitude.len()), '.');
        }
        self.signed(x.is_sign_negative(), &magnitude)
    }

    /// What stands before and after a number.
    fn sign(&self, is_negative: bool) -> (&'static str, &'static str) {
        match (is_negative, self.flags) {
            (true, flags) if flags.contains('(') => ("(", ")"),
            (true, _) => ("-", ""),
            (false, flags) if flags.contains('+') => ("+", ""),
            (false, flags) if flags.contains(' ') => (" ", ""),
            (false, _) => ("", ""),
        }
    }

    /// A number with its sign, its commas and its leading zeros.
    fn signed(&self, is_negative: bool, magnitude: &str) -> String {
        let mut body = magnitude.to_string();
        if self.flags.contains(',') {
            let whole = body.find(['.', 'e']).unwrap_or(body.len());
            (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)).for_each(|at| body.insert(at, ','));
        }
        let (before, after) = self.sign(is_negative);
        self.with_zeros(before, &body, after)
    }

    fn with_zeros(&self, before: &str, body: &str, after: &str) -> String {
        let room = self.width.saturating_sub(before.len() + body.len() + after.len());
        format!("{before}{}{body}{after}", "0".repeat(if self.flags.contains('0') { room } else { 0 }))
    }
}

/// The shortest digits that spell a number, and the power of ten of the first. Java rounds these, and not the bits.
struct Figures {
    digits: Vec<u8>,
    exponent: isize,
}

impl Figures {
    fn of(x: f64) -> Figures {
        let written = format!("{x:e}");
        let (mantissa, exponent) = written.split_once('e').unwrap_or((&written, "0"));
        Figures {
            digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(),
            exponent: exponent.parse().unwrap_or(0),
        }
    }

    /// To so many digits, halves going up.
    fn rounded(mut self, count: isize) -> Figures {
        let goes_up = usize::try_from(count).ok().and_then(|at| self.digits.get(at)).is_some_and(|next| *next >= b'5');
        self.digits.truncate(count.max(0) as usize);
        if goes_up {
            while self.digits.pop_if(|last| *last == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => return Figures { digits: vec![b'1'], exponent: self.exponent + 1 },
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
    let decimal = Figures::of(x);
    let count = decimal.exponent + 1 + decimals as isize;
    let decimal = decimal.rounded(count);
    decimal.spelt(decimal.exponent.max(0), 0, decimals)
}

fn scientific(x: f64, decimals: usize) -> String {
    let decimal = Figures::of(x).rounded(decimals as isize + 1);
    format!("{}e{:+03}", decimal.spelt(decimal.exponent, decimal.exponent, decimals), decimal.exponent)
}

/// So many significant digits, with an exponent only if the number is very small or has more before its point.
fn general(x: f64, digits: usize) -> String {
    let exponent = Figures::of(x).rounded(digits as isize).exponent;
    if (-4..digits as isize).contains(&exponent) {
        fixed(x, (digits as isize - 1 - exponent) as usize)
    } else {
        scientific(x, digits - 1)
    }
}
