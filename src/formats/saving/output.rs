//! A save on this machine, or one that goes on from there into a store.

use super::store::Upload;
use super::{Destination, Save};
use crate::diagnostic::Result;

/// Where one save goes.
pub struct Output {
    /// What tasks write to.
    pub destination: Destination,
    upload: Option<Upload>,
}

impl Output {
    /// An error from `go_on` calls it off, here and in `commit`.
    pub fn prepare(save: Save, go_on: impl Fn() -> Result<()>) -> Result<Output> {
        if !crate::stores::is_url(&save.path) {
            return Ok(Output { destination: Destination::prepare(save, go_on)?, upload: None });
        }
        let (upload, destination) = Upload::prepare(save)?;
        Ok(Output { destination, upload: Some(upload) })
    }

    pub fn commit(self, parts: usize, go_on: impl Fn() -> Result<()>) -> Result<()> {
        match self.upload {
            Some(upload) => upload.commit(self.destination, parts, go_on),
            None => self.destination.commit(parts, go_on),
        }
    }
}
