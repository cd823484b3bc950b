//! A column of strings: 16 bytes each, inline when short, else a view into one shared text.
//!
//! The one `unsafe` here skips validating an inline string on every read, which would cost more
//! than most string functions do. It is sound because a view is only ever cut from a `&str`.

use std::borrow::Cow;
use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::Arc;

use super::column::Rows;

/// The length in the low 32 bits. Then up to 12 bytes of text, zero-padded; or, for a longer
/// string, its offset in the high 64 bits.
#[derive(Clone, Copy, Debug, Default)]
pub struct View(u128);

/// Strings up to this long are copied in one move of this many bytes.
const WIDE: usize = 64;

/// For each inline length, the bits that hold text.
const INLINE_MASKS: [u128; View::INLINE + 1] = {
    let mut masks = [0; View::INLINE + 1];
    let mut len = 0;
    while len <= View::INLINE {
        masks[len] = ((1 << (8 * len)) - 1) << 32;
        len += 1;
    }
    masks
};

impl View {
    pub const INLINE: usize = 12;

    /// The view of `text[start..end]`, for a column whose shared text is `text`.
    #[inline(always)]
    pub fn cut(text: &str, start: usize, end: usize) -> View {
        let len = text[start..end].len();
        // One wide load and a mask beat a copy of unknown length, and lengths follow no pattern.
        match text.as_bytes()[start..].first_chunk::<16>() {
            Some(wide) => {
                let inline = masked_bits(wide, len.min(View::INLINE)).to_le();
                View(select_unpredictable(len > View::INLINE, View::long(start, len).0, inline))
            }
            None if len > View::INLINE => View::long(start, len),
            None => View::inline(&text[start..end]),
        }
    }

    fn inline(text: &str) -> View {
        View(inline_bits(text.as_bytes()).to_le())
    }

    #[inline]
    fn long(offset: usize, len: usize) -> View {
        let len = u32::try_from(len).expect("strings are shorter than 4 GiB");
        View(((offset as u128) << 64 | u128::from(len)).to_le())
    }

    #[inline]
    pub(super) fn bits(self) -> u128 {
        u128::from_le(self.0)
    }

    #[inline]
    pub fn len(self) -> usize {
        self.bits() as u32 as usize
    }

    /// Adds the pieces between the `separator`s of an inline string. An ASCII byte is a whole character.
    #[inline]
    pub fn split_inline(self, separator: u8, pieces: &mut Vec<View>) {
        assert!(separator.is_ascii() && self.len() <= View::INLINE);
        let mut bytes = [0; 32];
        bytes[..16].copy_from_slice(&(self.bits() >> 32).to_le_bytes());
        let block = |start: usize| bytes[start..].first_chunk().expect("there is padding");
        let mut ends = super::simd::bytes_equal(block(0), separator) & ((1 << self.len()) - 1) | 1 << self.len();
        let mut start = 0;
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            pieces.push(View(masked_bits(block(start), end - start).to_le()));
            start = end + 1;
            ends &= ends - 1;
        }
    }

    /// The bytes of a short string, the first one lowest.
    #[inline]
    pub fn inline_text(self) -> Option<u128> {
        (self.len() <= View::INLINE).then_some(self.bits() >> 32)
    }

    #[inline]
    fn offset(self) -> usize {
        (self.bits() >> 64) as usize
    }
}

/// The first `len` bytes of `wide`, laid out as an inline view.
#[inline(always)]
pub(super) fn masked_bits(wide: &[u8; 16], len: usize) -> u128 {
    u128::from_le_bytes(*wide) << 32 & INLINE_MASKS[len] | len as u128
}

/// At most [`View::INLINE`] bytes, laid out as an inline view.
#[inline]
pub(super) fn inline_bits(bytes: &[u8]) -> u128 {
    let mut wide = [0; 16];
    wide[4..][..bytes.len()].copy_from_slice(bytes);
    u128::from_le_bytes(wide) | bytes.len() as u128
}

#[derive(Clone, Debug, Default)]
pub struct Strings {
    views: Arc<Vec<View>>,
    text: Arc<String>,
}

impl Strings {
    /// `views` must have been cut from `text`.
    pub fn new(views: Vec<View>, text: Arc<String>) -> Strings {
        Strings { views: Arc::new(views), text }
    }

    /// The strings of these lengths that make up `text`.
    pub(super) fn end_to_end(text: Arc<String>, lengths: &[i64]) -> Strings {
        let (mut views, mut start, mut is_used) = (vec![View::default(); lengths.len()], 0, false);
        for (view, len) in views.iter_mut().zip(lengths.iter().map(|len| *len as usize)) {
            // Cutting a long one would read the text, only to check what `get` checks again.
            *view = if len > View::INLINE { View::long(start, len) } else { View::cut(&text, start, start + len) };
            is_used |= len > View::INLINE;
            start += len;
        }
        Strings::new(views, if is_used { text } else { Arc::default() })
    }

    /// A column of views that were cut from this column's text.
    pub fn with_views(&self, views: Vec<View>) -> Strings {
        Strings::new(views, self.text.clone())
    }

    pub fn len(&self) -> usize {
        self.views.len()
    }

    pub fn views(&self) -> &[View] {
        &self.views
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    pub fn bytes_at(&self, row: usize) -> &[u8] {
        let view = &self.views[row];
        match view.len() {
            len @ 0..=View::INLINE => &bytemuck::bytes_of(&view.0)[4..4 + len],
            len => &self.text.as_bytes()[view.offset()..][..len],
        }
    }

    #[inline]
    #[allow(unsafe_code)]
    pub fn get(&self, row: usize) -> &str {
        let view = self.views[row];
        match view.len() {
            // SAFETY: an inline view holds a whole `&str`, as `cut` and `inline` copied it.
            0..=View::INLINE => unsafe { str::from_utf8_unchecked(self.bytes_at(row)) },
            len => &self.text[view.offset()..view.offset() + len],
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|row| self.get(row))
    }

    /// Where row `row` lies in the shared text, unless it is inline.
    #[inline]
    pub fn offset_of(&self, row: usize) -> Option<usize> {
        let view = self.views[row];
        (view.len() > View::INLINE).then(|| view.offset())
    }

    /// The view of `piece`, which is short or a part of one of this column's strings.
    #[inline]
    pub fn view_of(&self, piece: &str) -> View {
        let start = piece.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        if start < self.text.len() { View::cut(&self.text, start, start + piece.len()) } else { View::inline(piece) }
    }

    pub fn extend<S: AsRef<str>>(&mut self, items: impl IntoIterator<Item = S>) {
        let text = Arc::make_mut(&mut self.text);
        Arc::make_mut(&mut self.views).extend(items.into_iter().map(|item| copy_into(text, item.as_ref())));
    }

    /// Copies rows of `from` to the end, so that they no longer keep its text alive.
    pub(super) fn append(&mut self, from: &Strings, rows: &Rows) {
        let views = Arc::make_mut(&mut self.views);
        let first = views.len();
        rows.copy(&from.views, views);
        let added = &mut views[first..];
        let bytes = if from.text.is_empty() { 0 } else { long_bytes(added) };
        if bytes == 0 {
            return;
        }
        let text = Arc::make_mut(&mut self.text);
        text.reserve(bytes + WIDE);
        if let Some(stretch) = stretch_of(added) {
            let start = text.len();
            added.iter_mut().for_each(|view| *view = View::long(view.offset() - stretch.start + start, view.len()));
            return text.push_str(&from.text[stretch]);
        }
        for row in 0..added.len() {
            if let Some(next) = added.get(row + 8).and_then(|next| from.text.as_bytes().get(next.offset()..)) {
                next.iter().step_by(WIDE - 1).take(2).for_each(super::simd::prefetch);
            }
            let view = added[row];
            if view.len() > View::INLINE {
                added[row] = View::long(text.len(), view.len());
                push_start(text, &from.text[view.offset()..], view.len());
            }
        }
    }

    /// The bytes of shared text that the rows refer to.
    pub(super) fn used_text(&self) -> usize {
        long_bytes(&self.views)
    }

    /// The strings end to end.
    pub(super) fn joined(&self) -> Cow<'_, str> {
        if let Some(stretch) = stretch_of(&self.views) {
            return Cow::Borrowed(&self.text[stretch]);
        }
        let room = self.views.iter().map(|view| view.len()).sum::<usize>() + View::INLINE;
        if !self.text.is_empty() {
            let mut text = String::with_capacity(room);
            text.extend(self.iter());
            return Cow::Owned(text);
        }
        // All are inline. Copying a view's whole text and cutting it beats a copy of unknown length.
        let mut bytes = Vec::with_capacity(room);
        for view in self.views.iter() {
            let end = bytes.len() + view.len();
            bytes.extend_from_slice(&bytemuck::bytes_of(&view.0)[4..]);
            bytes.truncate(end);
        }
        Cow::Owned(String::from_utf8(bytes).expect("whole strings make a string"))
    }

    /// Nothing unless all are inline.
    pub(super) fn narrowed(&self) -> Option<Narrowed> {
        let longest = self.views.iter().map(|view| view.len()).max().filter(|longest| *longest <= View::INLINE)?;
        let mut bytes = vec![0; self.len() * (1 + longest) + 16];
        for (row, view) in self.views.iter().enumerate() {
            let wide = view.bits() >> 32 << 8 | view.len() as u128;
            bytes[row * (1 + longest)..][..16].copy_from_slice(&wide.to_le_bytes());
        }
        Some(Narrowed { len: self.len(), width: 1 + longest, bytes })
    }

    pub(super) fn reserve(&mut self, rows: usize) {
        Arc::make_mut(&mut self.views).reserve_exact(rows);
    }

    /// Drops the rows, and keeps their room.
    pub(super) fn clear(&mut self) {
        Arc::make_mut(&mut self.views).clear();
        Arc::make_mut(&mut self.text).clear();
    }

    /// The same strings, keeping no text alive that they do not use.
    pub(super) fn compact(&self) -> Strings {
        let mut copy = Strings::default();
        copy.append(self, &Rows::Range(0..self.len()));
        copy
    }
}

/// Short strings at rest: each as its length and then as many bytes as the longest has.
pub struct Narrowed {
    len: usize,
    width: usize,
    bytes: Vec<u8>,
}

impl Narrowed {
    pub(super) fn size(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn strings(&self) -> Strings {
        let view = |row: usize| {
            let stored = &self.bytes[row * self.width..];
            View(masked_bits(stored[1..].first_chunk().expect("there is padding"), stored[0].into()).to_le())
        };
        Strings::new((0..self.len).map(view).collect(), Arc::default())
    }
}

/// Where the strings lie in the shared text, if all are there end to end, as stored ones are.
fn stretch_of(views: &[View]) -> Option<Range<usize>> {
    let start = views.first()?.offset();
    let follows =
        |end: usize, view: &View| (view.len() > View::INLINE && view.offset() == end).then(|| end + view.len());
    Some(start..views.iter().try_fold(start, follows)?)
}

/// Adds the first `len` bytes of `from`. One wide copy and a cut beat a copy of unknown length.
#[inline(always)]
fn push_start(text: &mut String, from: &str, len: usize) {
    let end = text.len() + len;
    match from.get(..WIDE) {
        Some(wide) if len <= WIDE => text.push_str(wide),
        _ => text.push_str(&from[..len]),
    }
    text.truncate(end);
}

fn long_bytes(views: &[View]) -> usize {
    views.iter().map(|view| if view.len() > View::INLINE { view.len() } else { 0 }).sum()
}

fn copy_into(text: &mut String, item: &str) -> View {
    if item.len() <= View::INLINE {
        return View::inline(item);
    }
    text.push_str(item);
    View::long(text.len() - item.len(), item.len())
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(items: I) -> Strings {
        let mut strings = Strings::default();
        strings.extend(items);
        strings
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Rows, Strings};

    proptest! {
        #[test]
        fn appending_a_range_gives_its_strings(texts in prop::collection::vec("[aé]{5,30}", 0..9), skipped in 0usize..4) {
            let (from, skipped) = (Strings::from_iter(&texts), skipped.min(texts.len()));
            let mut both = from.compact();
            both.append(&from, &Rows::Range(skipped..texts.len()));
            prop_assert!(both.iter().eq(texts.iter().chain(&texts[skipped..])));
        }

        #[test]
        fn picked_strings_are_copied_whole(texts in prop::collection::vec("[aé🙂]{0,40}", 1..9), picks in prop::collection::vec(0u32..8, 0..20)) {
            let picks: Vec<u32> = picks.into_iter().map(|row| row % texts.len() as u32).collect();
            let wanted: Vec<&str> = picks.iter().map(|row| texts[*row as usize].as_str()).collect();
            let mut picked = Strings::default();
            picked.append(&Strings::from_iter(&texts), &Rows::Picked(&picks));
            prop_assert_eq!(picked.joined(), wanted.concat());
            prop_assert_eq!(Vec::from_iter(picked.iter()), wanted);
        }
    }
}
