//! Steps through JSON text. Each step gives nothing if the text is not valid, and stops where it is not.

use std::borrow::Cow;

use crate::data::simd::quotes_and_escapes;

/// As in Spark.
pub const MAX_DEPTH: usize = 1000;

/// Unless it `IS_FREE`, a value must lie on one line.
pub struct Cursor<'t, const IS_FREE: bool = false> {
    pub text: &'t str,
    pub at: usize,
}

impl<'t, const IS_FREE: bool> Cursor<'t, IS_FREE> {
    #[inline(always)]
    pub fn rest(&self) -> &'t [u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// The next byte that is not a space, which it moves to.
    #[inline(always)]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' if IS_FREE => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == Some(byte);
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &[u8]) -> bool {
        let is_next = self.rest().starts_with(word);
        if is_next {
            self.at += word.len();
        }
        is_next
    }

    /// After a member of an array or object: whether another follows.
    #[inline(always)]
    pub fn has_more(&mut self, close: u8) -> Option<bool> {
        if self.eat(b',') { Some(true) } else { self.eat(close).then_some(false) }
    }

    /// Passes over a string, and says whether it has escapes.
    #[inline(always)]
    fn string(&mut self) -> Option<bool> {
        self.eat(b'"').then_some(())?;
        let mut has_escapes = false;
        loop {
            let rest = self.rest();
            let plain = match rest.first_chunk() {
                Some(block) => (quotes_and_escapes(block) | 1 << 16).trailing_zeros() as usize,
                None => rest.iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' ')).unwrap_or(rest.len()),
            };
            self.at += plain;
            if plain == 16 {
                continue;
            }
            self.at += match rest[plain..] {
                [b'"', ..] => {
                    self.at += 1;
                    return Some(has_escapes);
                }
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].iter().all(u8::is_ascii_hexdigit) => 6,
                _ => return None,
            };
            has_escapes = true;
        }
    }

    /// Passes over a string, and gives what it stands for.
    #[inline(always)]
    pub fn unescaped(&mut self) -> Option<Cow<'t, str>> {
        self.peek()?;
        let start = self.at;
        let has_escapes = self.string()?;
        let inside = &self.text[start + 1..self.at - 1];
        if has_escapes { super::unescape(inside).map(Cow::Owned) } else { Some(Cow::Borrowed(inside)) }
    }

    /// Passes over any value, and gives its text.
    #[inline(always)]
    pub fn value(&mut self) -> Option<&'t str> {
        self.peek()?;
        let start = self.at;
        self.skip(0)?;
        Some(&self.text[start..self.at])
    }

    #[inline(always)]
    pub fn skip(&mut self, depth: usize) -> Option<()> {
        match self.peek()? {
            b'"' => self.string().map(drop),
            b'{' => self.skip_members(b'}', depth),
            b'[' => self.skip_members(b']', depth),
            b'-' | b'0'..=b'9' => self.number(),
            b'N' | b'I' | b'+' => self.not_finite(),
            _ => (self.eat_word(b"null") || self.eat_word(b"true") || self.eat_word(b"false")).then_some(()),
        }
    }

    fn skip_members(&mut self, close: u8, depth: usize) -> Option<()> {
        self.at += 1;
        let mut has_more = !self.eat(close);
        while has_more {
            if close == b'}' {
                self.string()?;
                self.eat(b':').then_some(())?;
            }
            self.skip((depth < MAX_DEPTH).then_some(depth + 1)?)?;
            has_more = self.has_more(close)?;
        }
        Some(())
    }

    fn number(&mut self) -> Option<()> {
        self.eat_word(b"-");
        if !self.eat_word(b"0") && self.digits().is_none() {
            return self.eat_word(b"Infinity").then_some(());
        }
        if self.eat_word(b".") {
            self.digits()?;
        }
        if self.eat_word(b"e") || self.eat_word(b"E") {
            self.at += usize::from(matches!(self.rest(), [b'+' | b'-', ..]));
            self.digits()?;
        }
        Some(())
    }

    #[cold]
    fn not_finite(&mut self) -> Option<()> {
        (self.eat_word(b"NaN") || self.eat_word(b"Infinity") || self.eat_word(b"+Infinity")).then_some(())
    }

    #[inline(always)]
    fn digits(&mut self) -> Option<()> {
        let count = self.rest().iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        (count > 0).then_some(())
    }
}
