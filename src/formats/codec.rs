//! The ways in which a text file may be compressed.

use std::io::{self, BufRead, Cursor, Read};
use std::path::Path;

/// How many of a file's first bytes [`Codec::of`] looks at.
pub const MAGIC_BYTES: usize = 10;

/// Hadoop's chunks are 256 KiB unless a cluster says otherwise. A far larger size is not one.
const MAX_CHUNK_BYTES: usize = 256 << 20;

#[derive(Clone, Copy)]
pub enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Deflate,
    /// As the `lz4` program writes it.
    Lz4Frames,
    /// As Snappy's own tools write it.
    SnappyFrames,
    HadoopLz4,
    HadoopSnappy,
    /// Known, and not read: its name.
    Unreadable(&'static str),
}

impl Codec {
    /// By the first bytes, or else by the name: Hadoop's own framings start with nothing that marks them.
    pub fn of(path: &Path, magic: &[u8]) -> Option<Codec> {
        Some(match magic {
            [] => return None,
            [0x1f, 0x8b, ..] => Codec::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Codec::Zstd,
            // The start of a block follows, or the end of an empty stream.
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] if rest == b"1AY&SY" || rest == b"\x17rE8P\x90" => Codec::Bzip2,
            [0x04, 0x22, 0x4d, 0x18, ..] => Codec::Lz4Frames,
            b"\xff\x06\0\0sNaPpY" => Codec::SnappyFrames,
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Codec::Unreadable("xz"),
            [0x89, b'L', b'Z', b'O', 0, ..] => Codec::Unreadable("lzop"),
            _ => match path.extension()?.to_str()? {
                "deflate" => Codec::Deflate,
                "lz4" => Codec::HadoopLz4,
                "snappy" => Codec::HadoopSnappy,
                "lzo_deflate" => Codec::Unreadable("LZO"),
                _ => return None,
            },
        })
    }

    pub fn decoder(self, input: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Codec::Zstd => crate::system::zstd_decoder(input)?,
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Codec::Deflate => Box::new(ZlibStreams(flate2::bufread::ZlibDecoder::new(Box::new(input)))),
            Codec::SnappyFrames => Box::new(snap::read::FrameDecoder::new(input)),
            Codec::Lz4Frames => Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(input))),
            Codec::HadoopLz4 => Box::new(HadoopBlocks::new(input, "LZ4", lz4_chunk)),
            Codec::HadoopSnappy => Box::new(HadoopBlocks::new(input, "Snappy", snappy_chunk)),
            Codec::Unreadable(name) => {
                return Err(io::Error::other(format!("it is compressed with {name}, so unpack it first")));
            }
        })
    }
}

/// Parts that were joined with `cat` are one stream after another.
struct ZlibStreams(flate2::bufread::ZlibDecoder<Box<dyn BufRead>>);

impl Read for ZlibStreams {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.0.read(buffer)?;
            if read > 0 || buffer.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(read);
            }
            let rest = self.0.reset(Box::new(io::empty()));
            self.0.reset(rest);
        }
    }
}

/// The crate's reader reports an end after each frame.
struct Lz4Frames<R: Read>(lz4_flex::frame::FrameDecoder<R>);

impl<R: BufRead> Read for Lz4Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = self.0.read(buffer)?;
            if read > 0 || buffer.is_empty() || self.0.get_mut().fill_buf()?.is_empty() {
                return Ok(read);
            }
        }
    }
}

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
struct HadoopBlocks<R> {
    input: R,
    name: &'static str,
    unpack: Unpack,
    chunk: Cursor<Vec<u8>>,
    left_in_block: usize,
}

impl<R: BufRead> HadoopBlocks<R> {
    fn new(input: R, name: &'static str, unpack: Unpack) -> HadoopBlocks<R> {
        HadoopBlocks { input, name, unpack, chunk: Cursor::default(), left_in_block: 0 }
    }

    fn size(&mut self) -> io::Result<usize> {
        let mut bytes = [0; 4];
        self.input.read_exact(&mut bytes).map_err(|_| self.damaged())?;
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
