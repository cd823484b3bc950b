//! The framing of Hadoop's `.lz4` and `.snappy` files.

use std::io::{self, BufRead, Cursor, Read};

/// Hadoop's chunks are 256 KiB unless a cluster says otherwise. A far larger size is not one.
const MAX_CHUNK_BYTES: usize = 256 << 20;

/// Unpacks a chunk that holds at most so many bytes.
type Unpack = fn(&[u8], usize) -> Option<Vec<u8>>;

fn lz4_chunk(packed: &[u8], most: usize) -> Option<Vec<u8>> {
    // No byte of LZ4 stands for more than 255.
    lz4_flex::block::decompress(packed, most.min(255 * packed.len())).ok()
}

fn snappy_chunk(packed: &[u8], most: usize) -> Option<Vec<u8>> {
    if snap::raw::decompress_len(packed).ok()? > most {
        return None;
    }
    snap::raw::Decoder::new().decompress_vec(packed).ok()
}

/// Each block is its unpacked size, and then chunks, each after its packed size, that make it up.
pub struct HadoopBlocks<R> {
    input: R,
    name: &'static str,
    unpack: Unpack,
    chunk: Cursor<Vec<u8>>,
    left_in_block: usize,
}

impl<R: BufRead> HadoopBlocks<R> {
    pub fn of_lz4(input: R) -> HadoopBlocks<R> {
        HadoopBlocks::new(input, "LZ4", lz4_chunk)
    }

    pub fn of_snappy(input: R) -> HadoopBlocks<R> {
        HadoopBlocks::new(input, "Snappy", snappy_chunk)
    }

    fn new(input: R, name: &'static str, unpack: Unpack) -> HadoopBlocks<R> {
        HadoopBlocks { input, name, unpack, chunk: Cursor::default(), left_in_block: 0 }
    }

    fn size(&mut self) -> io::Result<usize> {
        let mut bytes = [0; 4];
        let read = self.input.read_exact(&mut bytes);
        read.map_err(|error| if error.kind() == io::ErrorKind::UnexpectedEof { self.damaged() } else { error })?;
        Ok(u32::from_be_bytes(bytes) as usize)
    }

    fn next_chunk(&mut self) -> io::Result<()> {
        let size = self.size()?;
        let mut packed = Vec::new();
        self.input.by_ref().take(size.min(MAX_CHUNK_BYTES) as u64).read_to_end(&mut packed)?;
        if packed.len() < size {
            return Err(self.damaged());
        }
        let chunk = (self.unpack)(&packed, self.left_in_block.min(MAX_CHUNK_BYTES)).ok_or_else(|| self.damaged())?;
        self.left_in_block -= chunk.len();
        self.chunk = Cursor::new(chunk);
        Ok(())
    }

    fn damaged(&self) -> io::Error {
        io::Error::other(format!("by its name it is Hadoop's {}, but it is cut short or is something else", self.name))
    }
}

impl<R: BufRead> Read for HadoopBlocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.fill_buf()?.is_empty() {
            if self.left_in_block > 0 {
                self.next_chunk()?;
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.left_in_block = self.size()?;
            }
        }
        self.chunk.read(buffer)
    }
}
