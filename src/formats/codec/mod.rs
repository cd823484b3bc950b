//! The ways in which a text file or an event log may be compressed.

mod hadoop_blocks;
mod java_blocks;

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use super::magic::{self, MAGIC_BYTES};
use hadoop_blocks::HadoopBlocks;
use java_blocks::{Blocks, Framing};

/// Spark's codec, and then perhaps gzip for the journey.
const MAX_LAYERS: usize = 2;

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
    /// As Spark writes its event logs.
    JavaBlocks(Framing),
    /// Known, and not read: its name.
    Unreadable(&'static str),
    /// Its name promises this codec, but it starts with neither that codec's mark nor text.
    Damaged(&'static str),
}

/// Bytes with no compression left on them.
pub struct Unpacked {
    /// The first few, which `bytes` gives again.
    pub magic: Vec<u8>,
    pub bytes: Box<dyn Read>,
}

/// `name` may tell the outermost codec, if the first bytes do not.
pub fn unpack(mut bytes: Box<dyn Read>, mut name: &Path) -> io::Result<Unpacked> {
    let mut layers = 0;
    loop {
        let mut magic = Vec::new();
        // An error is kept for whoever reads the text, who then knows how much there was.
        if let Err(failure) = bytes.by_ref().take(MAGIC_BYTES as u64).read_to_end(&mut magic) {
            bytes = Box::new(Failing(Some(failure)));
        }
        let whole = Cursor::new(magic.clone()).chain(bytes);
        match Codec::of(name, &magic) {
            Some(codec) if layers < MAX_LAYERS => bytes = codec.decoder(BufReader::with_capacity(1 << 16, whole))?,
            _ => return Ok(Unpacked { magic, bytes: Box::new(whole) }),
        }
        layers += 1;
        name = Path::new("");
    }
}

impl Codec {
    /// By the first bytes, or else by the name: Hadoop's own framings start with nothing that marks them.
    pub fn of(path: &Path, magic: &[u8]) -> Option<Codec> {
        Some(match magic {
            [] => return None,
            [0x1f, 0x8b, ..] => Codec::Gzip,
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Codec::Zstd,
            // The start of a block follows, or the end of an empty stream.
            [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..]
                if rest.starts_with(b"1AY&SY") || rest.starts_with(b"\x17rE8P\x90") =>
            {
                Codec::Bzip2
            }
            [0x04, 0x22, 0x4d, 0x18, ..] => Codec::Lz4Frames,
            _ if magic.starts_with(b"\xff\x06\0\0sNaPpY") => Codec::SnappyFrames,
            _ if let Some(framing) = Framing::of(magic) => Codec::JavaBlocks(framing),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Codec::Unreadable("xz"),
            [0x89, b'L', b'Z', b'O', 0, ..] => Codec::Unreadable("lzop"),
            _ => match path.extension()?.to_str()? {
                "deflate" => Codec::Deflate,
                "lz4" => Codec::HadoopLz4,
                "snappy" => Codec::HadoopSnappy,
                "lzo_deflate" => Codec::Unreadable("LZO"),
                "gz" if !magic::is_text(magic) => Codec::Damaged("gzip"),
                "zst" if !magic::is_text(magic) => Codec::Damaged("zstd"),
                "bz2" if !magic::is_text(magic) => Codec::Damaged("bzip2"),
                _ => return None,
            },
        })
    }

    fn decoder(self, input: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
        Ok(match self {
            Codec::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(input)),
            Codec::Zstd => crate::system::zstd_decoder(input)?,
            Codec::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(input)),
            Codec::Deflate => Box::new(ZlibStreams(flate2::bufread::ZlibDecoder::new(Box::new(input)))),
            Codec::SnappyFrames => Box::new(snap::read::FrameDecoder::new(input)),
            Codec::Lz4Frames => Box::new(Lz4Frames(lz4_flex::frame::FrameDecoder::new(input))),
            Codec::HadoopLz4 => Box::new(HadoopBlocks::of_lz4(input)),
            Codec::HadoopSnappy => Box::new(HadoopBlocks::of_snappy(input)),
            Codec::JavaBlocks(framing) => Box::new(Blocks::new(input, framing)),
            Codec::Unreadable(name) => {
                return Err(io::Error::other(format!("it is compressed with {name}, so unpack it first")));
            }
            Codec::Damaged(name) => {
                return Err(io::Error::other(format!(
                    "by its name it is {name}, but it is damaged or is something else"
                )));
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

/// Gives its error once, and then ends.
struct Failing(Option<io::Error>);

impl Read for Failing {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}
