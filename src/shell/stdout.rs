//! Standard output, whose reader may leave early, as `head` does.

use std::io::{self, ErrorKind, Write};

pub struct Stdout {
    /// Whether the script goes on when nobody reads any longer. What it then prints is dropped.
    outlives_reader: bool,
    has_reader: bool,
}

impl Stdout {
    pub fn new(outlives_reader: bool) -> Stdout {
        Stdout { outlives_reader, has_reader: true }
    }

    fn send(&mut self, send: impl FnOnce(&mut io::Stdout) -> io::Result<()>) -> io::Result<()> {
        if !self.has_reader {
            return Ok(());
        }
        match send(&mut io::stdout()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe && self.outlives_reader => {
                self.has_reader = false;
                Ok(())
            }
            sent => sent,
        }
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send(Write::flush)
    }
}
