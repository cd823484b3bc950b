//! Some ranges of an object, each read from front to back, as the column chunks of a row group are.
//!
//! If they fit in memory, neighbours are merged and all are fetched at once. If not, each comes a block at a time.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use bytes::Bytes;

use super::allowance::{LEAST_BLOCK, Share, block_bytes};
use super::fault::{Fault, carried};
use super::lock;
use super::object::Object;
use super::tasks::Task;
use crate::diagnostic::Diagnostic;
use crate::stores::Traffic;

/// To save a request, one byte that nobody wants may be fetched for so many that are wanted.
const WANTED_FOR_A_WASTED_BYTE: u64 = 10;
/// Larger requests are quicker side by side.
const LARGEST_MERGE: u64 = 8 << 20;

pub struct Ranges {
    object: Arc<Object>,
    /// In order.
    spans: Vec<Span>,
    block_bytes: u64,
    failure: Mutex<Option<Diagnostic>>,
    _share: Option<Share>,
}

struct Span {
    bytes: Range<u64>,
    held: Mutex<Held>,
}

/// The part of a span that is in memory, or will be.
#[derive(Default)]
struct Held {
    start: u64,
    bytes: Bytes,
    coming: Option<Task<Bytes>>,
}

/// Ranges that are fetched before their turn. Dropping it gives them up, unless they have been taken.
pub struct Ahead {
    object: Arc<Object>,
    wanted: Vec<Range<u64>>,
}

impl Drop for Ahead {
    fn drop(&mut self) {
        lock(&self.object.ahead).remove(&self.wanted);
    }
}

fn total(ranges: &[Range<u64>]) -> u64 {
    ranges.iter().map(|range| range.end - range.start).sum()
}

impl Object {
    /// For reading here and there.
    pub fn all_ranges(self: &Arc<Self>) -> Ranges {
        Ranges::new(self, std::iter::once(0..self.size()).collect(), LEAST_BLOCK, None)
    }

    pub fn ranges(self: &Arc<Self>, wanted: &[Range<u64>]) -> Ranges {
        if let Some(fetched) = lock(&self.ahead).remove(wanted) {
            return fetched;
        }
        let merged = self.merged(wanted);
        match Share::take(total(&merged)) {
            Some(share) => Ranges::new(self, merged, LEAST_BLOCK, Some(share)),
            None => Ranges::new(self, self.in_order(wanted), block_bytes(wanted.len()), None),
        }
    }

    /// Starts on what `ranges` will be asked for, if there is room.
    pub fn fetch_ahead(self: &Arc<Self>, wanted: &[Range<u64>]) -> Option<Ahead> {
        let merged = self.merged(wanted);
        let share = Share::take_ahead(total(&merged))?;
        lock(&self.ahead).insert(wanted.to_vec(), Ranges::new(self, merged, LEAST_BLOCK, Some(share)));
        Some(Ahead { object: self.clone(), wanted: wanted.to_vec() })
    }

    pub fn cost_of_ranges(&self, wanted: &[Range<u64>]) -> Traffic {
        let merged = self.merged(wanted);
        Traffic { bytes: total(&merged), requests: merged.len() as u64 }
    }

    /// A damaged footer may name any range at all.
    fn in_order(&self, wanted: &[Range<u64>]) -> Vec<Range<u64>> {
        let mut ranges: Vec<_> = wanted.iter().map(|range| range.start..range.end.min(self.size())).collect();
        ranges.retain(|range| !range.is_empty());
        ranges.sort_by_key(|range| range.start);
        ranges
    }

    fn merged(&self, wanted: &[Range<u64>]) -> Vec<Range<u64>> {
        let wanted = self.in_order(wanted);
        let mut spare = total(&wanted) / WANTED_FOR_A_WASTED_BYTE;
        let mut merged: Vec<Range<u64>> = Vec::new();
        for range in wanted {
            if let Some(last) = merged.last_mut()
                && let gap = range.start.saturating_sub(last.end)
                && gap <= spare
                && range.end - last.start <= LARGEST_MERGE
            {
                spare -= gap;
                last.end = last.end.max(range.end);
            } else {
                merged.push(range);
            }
        }
        merged
    }
}

impl Ranges {
    /// With a `share`, all are fetched now.
    fn new(object: &Arc<Object>, spans: Vec<Range<u64>>, block_bytes: u64, share: Option<Share>) -> Ranges {
        let span = |bytes: Range<u64>| {
            let coming = share.is_some().then(|| object.fetch(bytes.clone()));
            Span { held: Mutex::new(Held { start: bytes.start, bytes: Bytes::new(), coming }), bytes }
        };
        let spans = spans.into_iter().map(span).collect();
        Ranges { object: object.clone(), spans, block_bytes, failure: Mutex::default(), _share: share }
    }

    pub fn size(&self) -> u64 {
        self.object.size()
    }

    /// Why a transfer failed, for a caller to whom only the text of the error comes back.
    pub fn failure(&self) -> Option<Diagnostic> {
        lock(&self.failure).clone()
    }

    /// At least `least` bytes from `start` on, unless the object ends first.
    pub fn bytes_from(&self, start: u64, least: usize) -> io::Result<Bytes> {
        let wanted = start..start.saturating_add(least as u64).min(self.size());
        if wanted.is_empty() {
            return Ok(Bytes::new());
        }
        if let Some(kept) = self.object.kept(start).filter(|kept| kept.len() >= least) {
            return Ok(kept);
        }
        let before = &self.spans[..self.spans.partition_point(|span| span.bytes.start <= start)];
        let read = match before.last() {
            Some(span) if start < span.bytes.end => self.in_span(span, wanted),
            _ => self.object.fetch(wanted).wait(),
        };
        read.map_err(|fault| carried(lock(&self.failure).insert(self.object.failure(fault)).clone()))
    }

    fn in_span(&self, span: &Span, wanted: Range<u64>) -> Result<Bytes, Fault> {
        let mut held = lock(&span.held);
        if let Some(mut coming) = held.coming.take() {
            held.bytes = coming.wait()?;
        }
        let skipped = wanted.start.checked_sub(held.start).filter(|skipped| *skipped < held.bytes.len() as u64);
        let known = skipped.map_or(Bytes::new(), |skipped| held.bytes.slice(skipped as usize..));
        let known_end = wanted.start + known.len() as u64;
        if known_end >= wanted.end {
            return Ok(known);
        }
        let end = (known_end + self.block_bytes).min(span.bytes.end).max(wanted.end);
        let more = self.object.fetch(known_end..end).wait()?;
        let bytes = if known.is_empty() { more } else { [known, more].concat().into() };
        *held = Held { start: wanted.start, bytes: bytes.clone(), coming: None };
        Ok(bytes)
    }
}
