//! Reads an object from front to back, with its next blocks already on their way.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};

use super::allowance::{AHEAD_FOR_A_CORE, LEAST_BLOCK, Share, block_bytes};
use super::fault::{Fault, carried};
use super::object::Object;
use super::tasks::Task;
use crate::stores::Traffic;

/// A job such as `first` reads no more than this.
const FIRST_BLOCK: u64 = 256 << 10;

pub struct Reader {
    object: Arc<Object>,
    bytes: Range<u64>,
    /// Up to here it is expected to be read. Beyond, the blocks start small and grow.
    likely_end: u64,
    block: Bytes,
    /// Where `block` ends, and where the last of `coming` does.
    received: u64,
    asked: u64,
    coming: VecDeque<Coming>,
}

struct Coming {
    task: Task<Bytes>,
    _share: Option<Share>,
}

impl Object {
    pub fn reader(self: &Arc<Self>, bytes: Range<u64>, likely_end: u64) -> Reader {
        let start = bytes.start;
        Reader {
            object: self.clone(),
            bytes: start..bytes.end.min(self.size()),
            likely_end: likely_end.max(start),
            block: Bytes::new(),
            received: start,
            asked: start,
            coming: VecDeque::new(),
        }
    }

    /// Roughly what reading all of it in so many splits takes. Each looks for a line's end on both its sides.
    pub fn cost_of_text(&self, splits: usize) -> Traffic {
        let (splits, cuts) = (splits as u64, splits.saturating_sub(1) as u64);
        let later_blocks = (self.size() / splits.max(1)).saturating_sub(FIRST_BLOCK).div_ceil(block_bytes(1));
        Traffic { bytes: self.size(), requests: splits * (1 + later_blocks) + 2 * cuts }
    }
}

impl Reader {
    /// How far ahead to ask.
    fn window(&self) -> u64 {
        let window = if self.received >= self.likely_end {
            3 * (self.received - self.likely_end)
        } else if self.received == self.bytes.start {
            FIRST_BLOCK.min(self.likely_end - self.received)
        } else {
            self.likely_end - self.received
        };
        window.clamp(LEAST_BLOCK, AHEAD_FOR_A_CORE)
    }

    fn ask_ahead(&mut self) {
        let until = (self.received + self.window()).min(self.bytes.end);
        while self.asked < until {
            let len = (until - self.asked).min(block_bytes(1));
            let share = Share::take_ahead(len);
            if share.is_none() && !self.coming.is_empty() {
                return;
            }
            self.coming.push_back(Coming { task: self.object.fetch(self.asked..self.asked + len), _share: share });
            self.asked += len;
        }
    }

    /// A block that fails stays first in line, so that nothing after it is ever read.
    fn next_block(&mut self) -> Result<Bytes, Fault> {
        if self.coming.is_empty()
            && let Some(mut kept) = self.object.kept(self.received)
        {
            kept.truncate((self.bytes.end - self.received) as usize);
            self.asked += kept.len() as u64;
            return Ok(kept);
        }
        self.ask_ahead();
        let block = self.coming[0].task.wait()?;
        self.coming.pop_front();
        Ok(block)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.is_empty() && self.received < self.bytes.end && !buffer.is_empty() {
            self.block = self.next_block().map_err(|fault| carried(self.object.failure(fault)))?;
            self.received += self.block.len() as u64;
        }
        let len = self.block.len().min(buffer.len());
        self.block.copy_to_slice(&mut buffer[..len]);
        Ok(len)
    }
}
