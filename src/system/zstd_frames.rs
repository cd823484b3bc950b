//! Zstandard with no C code. Spark ends a frame at each flush, and ruzstd reads one frame at a time.

use std::io::{self, BufRead, Read};

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

struct Frames {
    input: Box<dyn BufRead>,
    frame: FrameDecoder,
}

pub fn zstd_decoder(input: impl BufRead + 'static) -> io::Result<Box<dyn Read>> {
    Ok(Box::new(Frames { input: Box::new(input), frame: FrameDecoder::new() }))
}

impl Frames {
    /// An error at the end of the input means that the file was cut short.
    fn failure(&mut self, error: FrameDecoderError) -> io::Error {
        if self.input.fill_buf().is_ok_and(<[u8]>::is_empty) {
            io::Error::new(io::ErrorKind::UnexpectedEof, "incomplete frame")
        } else {
            io::Error::other(error)
        }
    }

    fn start_frame(&mut self) -> io::Result<()> {
        match self.frame.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                io::copy(&mut self.input.by_ref().take(length.into()), &mut io::sink()).map(drop)
            }
            started => started.map_err(|error| self.failure(error)),
        }
    }

    fn decode_block(&mut self) -> io::Result<()> {
        let decoded = self.frame.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1));
        decoded.map(drop).map_err(|error| self.failure(error))
    }
}

impl Read for Frames {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.frame.is_finished() {
                self.decode_block()?;
            } else if self
                .frame
                .get_checksum_from_data()
                .is_some_and(|sum| Some(sum) != self.frame.get_calculated_checksum())
            {
                return Err(io::Error::other("the data does not match its checksum"));
            } else if self.input.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                self.start_frame()?;
            }
        }
        self.frame.read(buffer)
    }
}

#[test]
fn reads_what_the_c_library_reads() {
    let packed: &[u8] = include_bytes!("../../tests/logs/twice.zstd");
    let mut text = Vec::new();
    zstd_decoder(packed).unwrap().read_to_end(&mut text).unwrap();
    assert_eq!(text, zstd::decode_all(packed).unwrap());
    let cut_short = zstd_decoder(&packed[..packed.len() - 9]).unwrap().read_to_end(&mut text);
    assert_eq!(cut_short.unwrap_err().kind(), io::ErrorKind::UnexpectedEof);
}
