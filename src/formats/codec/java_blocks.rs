//! The framings of the Java libraries behind Spark's lz4, lzf and snappy, which no other tool reads.

use std::io::{self, BufRead, Cursor, Read};

/// lz4-java's limit. Spark's blocks are 32 KiB unless a cluster says otherwise.
const MAX_BLOCK_BYTES: usize = 32 << 20;
const LZ4_MAGIC: &[u8] = b"LZ4Block";
const LZ4_CHECKSUM_SEED: u32 = 0x9747_b28c;
const SNAPPY_MAGIC: &[u8] = b"\x82SNAPPY\0";

#[derive(Clone, Copy)]
pub enum Framing {
    Lz4,
    Lzf,
    Snappy,
}

impl Framing {
    pub fn of(magic: &[u8]) -> Option<Framing> {
        match magic {
            [b'Z', b'V', 0 | 1, ..] => Some(Framing::Lzf),
            _ if magic.starts_with(LZ4_MAGIC) => Some(Framing::Lz4),
            _ if magic.starts_with(SNAPPY_MAGIC) => Some(Framing::Snappy),
            _ => None,
        }
    }
}

pub struct Blocks<R> {
    input: R,
    framing: Framing,
    block: Cursor<Vec<u8>>,
}

fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "a compressed block is damaged")
}

impl<R: BufRead> Blocks<R> {
    pub fn new(input: R, framing: Framing) -> Blocks<R> {
        Blocks { input, framing, block: Cursor::default() }
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    fn bytes(&mut self, len: usize) -> io::Result<Vec<u8>> {
        if len > MAX_BLOCK_BYTES {
            return Err(damaged());
        }
        let mut bytes = vec![0; len];
        self.input.read_exact(&mut bytes).map(|()| bytes)
    }

    fn lz4_block(&mut self) -> io::Result<Vec<u8>> {
        const STORED: u8 = 0x10;
        let magic = self.array::<8>()?;
        let [method] = self.array()?;
        let packed_len = u32::from_le_bytes(self.array()?) as usize;
        let len = u32::from_le_bytes(self.array()?) as usize;
        let checksum = u32::from_le_bytes(self.array()?);
        if magic != LZ4_MAGIC || len > MAX_BLOCK_BYTES {
            return Err(damaged());
        }
        let mut block = self.bytes(packed_len)?;
        if method & 0xf0 != STORED {
            block = lz4_flex::block::decompress(&block, len).map_err(|_| damaged())?;
        }
        // Only 28 bits of the hash are kept, and the empty block that ends a stream has none.
        let is_sound = len == 0 || twox_hash::XxHash32::oneshot(LZ4_CHECKSUM_SEED, &block) & 0x0fff_ffff == checksum;
        if is_sound { Ok(block) } else { Err(damaged()) }
    }

    fn lzf_block(&mut self) -> io::Result<Vec<u8>> {
        let header = self.array::<3>()?;
        let stored_len = u16::from_be_bytes(self.array()?).into();
        match &header {
            b"ZV\0" => self.bytes(stored_len),
            b"ZV\x01" => {
                let len = u16::from_be_bytes(self.array()?).into();
                lzf::decompress(&self.bytes(stored_len)?, len).map_err(|_| damaged())
            }
            _ => Err(damaged()),
        }
    }

    fn snappy_block(&mut self) -> io::Result<Vec<u8>> {
        let start = self.array::<4>()?;
        // A stream's header: the rest of its magic, and two version numbers.
        if SNAPPY_MAGIC.starts_with(&start) {
            return self.array::<12>().map(|_| Vec::new());
        }
        let packed = self.bytes(u32::from_be_bytes(start) as usize)?;
        if !snap::raw::decompress_len(&packed).is_ok_and(|len| len <= MAX_BLOCK_BYTES) {
            return Err(damaged());
        }
        snap::raw::Decoder::new().decompress_vec(&packed).map_err(|_| damaged())
    }
}

impl<R: BufRead> Read for Blocks<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.block.fill_buf()?.is_empty() && !self.input.fill_buf()?.is_empty() {
            self.block = Cursor::new(match self.framing {
                Framing::Lz4 => self.lz4_block()?,
                Framing::Lzf => self.lzf_block()?,
                Framing::Snappy => self.snappy_block()?,
            });
        }
        self.block.read(buffer)
    }
}
