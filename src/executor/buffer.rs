//! Rows that are kept for later, in memory or on disk.

use std::sync::Arc;

use super::disk::Spilled;
use super::memory::{Place, Reservation, Space};
use crate::data::{BATCH_BYTES, BATCH_ROWS, Column, Need, Packed, Rows};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::Batches;

pub const CHUNK_BYTES: usize = BATCH_BYTES / 2;

/// Collects rows in order, in chunks of about a batch.
pub struct Buffer<'a> {
    space: &'a Space,
    place: Place<'a>,
    open: Option<Column>,
    chunk_bytes: usize,
    chunks: Vec<Chunk>,
    rows: usize,
}

/// A shuffle has at least one for each pair of partitions, so one on disk must take little memory.
enum Chunk {
    Memory { rows: Box<Packed>, _counted: Reservation },
    Disk(Spilled),
}

/// Finished rows. A clone shares them.
#[derive(Clone, Default)]
pub struct Stored {
    chunks: Arc<Vec<Chunk>>,
    pub rows: usize,
    pub memory_bytes: usize,
    pub disk_bytes: usize,
}

impl<'a> Buffer<'a> {
    pub fn new(space: &'a Space, place: Place<'a>) -> Buffer<'a> {
        Buffer::with_chunks_of(CHUNK_BYTES, space, place)
    }

    pub fn with_chunks_of(chunk_bytes: usize, space: &'a Space, place: Place<'a>) -> Buffer<'a> {
        Buffer { space, place, open: None, chunk_bytes, chunks: Vec::new(), rows: 0 }
    }

    /// Stores every batch.
    pub fn all(space: &Space, place: Place, batches: impl Iterator<Item = Result<Column>>) -> Result<Stored> {
        let mut buffer = Buffer::new(space, place);
        for batch in batches {
            buffer.push(batch?)?;
        }
        buffer.finish()
    }

    /// How many rows it has been given.
    pub fn rows(&self) -> usize {
        self.rows + self.open.as_ref().map_or(0, Column::len)
    }

    pub fn push(&mut self, batch: Column) -> Result<()> {
        if batch.len() < BATCH_ROWS / 8 {
            return self.push_rows(&batch, &Rows::Range(0..batch.len()));
        }
        self.flush()?;
        self.seal(&batch)
    }

    pub fn push_rows(&mut self, batch: &Column, rows: &Rows) -> Result<()> {
        let open = self.open.get_or_insert_with(|| batch.emptied());
        open.append_rows(batch, rows);
        let is_full = |open: &mut Column| open.len() >= BATCH_ROWS / 2 || open.bytes() >= self.chunk_bytes;
        let Some(mut full) = self.open.take_if(is_full) else { return Ok(()) };
        self.seal(&full)?;
        // A chunk in memory may share the column. Else the next one is spared growing it again.
        if matches!(self.chunks.last(), Some(Chunk::Disk(..))) && full.bytes() <= 2 * self.chunk_bytes {
            full.clear();
            self.open = Some(full);
        }
        Ok(())
    }

    /// Stores these rows now, in as few chunks as may be.
    pub fn store_rows(&mut self, batch: &Column, rows: &[u32]) -> Result<()> {
        self.flush()?;
        rows.chunks(batch.batch_rows()).try_for_each(|rows| self.seal(&batch.copy_of(rows)))
    }

    pub fn flush(&mut self) -> Result<()> {
        self.open.take().filter(|open| !open.is_empty()).map_or(Ok(()), |open| self.seal(&open))
    }

    fn seal(&mut self, rows: &Column) -> Result<()> {
        let packed = (!self.space.is_full_for(rows.bytes(), self.place)).then(|| Packed::new(rows));
        let reservation = packed
            .as_ref()
            .and_then(|packed| self.space.reserve(packed.bytes() + size_of::<(Chunk, Packed)>(), self.place));
        self.rows += rows.len();
        self.chunks.push(match packed.zip(reservation) {
            Some((packed, reservation)) => Chunk::Memory { rows: Box::new(packed), _counted: reservation },
            None => {
                let mut bytes = Vec::with_capacity(rows.bytes() + 64);
                rows.write(&mut bytes);
                self.space.note_traffic(bytes.len());
                let disk = if let Place::Disk(disk) = self.place { disk } else { &self.space.disk };
                Chunk::Disk(disk.write(&bytes)?)
            }
        });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Stored> {
        self.flush()?;
        let (mut memory_bytes, mut disk_bytes) = (0, 0);
        for chunk in &self.chunks {
            match chunk {
                Chunk::Memory { rows, .. } => memory_bytes += rows.bytes(),
                Chunk::Disk(spilled) => disk_bytes += spilled.len,
            }
        }
        self.chunks.shrink_to_fit();
        Ok(Stored { chunks: self.chunks.into(), rows: self.rows, memory_bytes, disk_bytes })
    }
}

impl Stored {
    pub fn bytes(&self) -> usize {
        self.memory_bytes + self.disk_bytes
    }

    /// Starts fetching what is on disk, without waiting for it.
    pub(super) fn prefetch(&self) {
        for chunk in self.chunks.iter() {
            if let Chunk::Disk(spilled) = chunk {
                spilled.prefetch();
            }
        }
    }

    /// The rows' last reader frees each chunk as it goes.
    pub fn batches(self) -> Batches<'static> {
        self.batches_with(&Need::All)
    }

    /// Fields that are not needed may come as Units.
    pub fn batches_with(self, need: &Need) -> Batches<'_> {
        match Arc::try_unwrap(self.chunks) {
            Ok(chunks) => Box::new(chunks.into_iter().map(|chunk| chunk.read(need))),
            Err(shared) => Box::new((0..shared.len()).map(move |at| shared[at].read(need))),
        }
    }
}

impl Chunk {
    fn read(&self, need: &Need) -> Result<Column> {
        match self {
            Chunk::Memory { rows, .. } => Ok(rows.unpack_only(need)),
            Chunk::Disk(spilled) => Column::read(&mut &spilled.read()?[..])
                .ok_or_else(|| Diagnostic::fatal("temporary data on disk is damaged")),
        }
    }
}
