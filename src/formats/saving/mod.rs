//! Saving rows. What is asked for, and whether it fits what is there, is the same for any place.
//! `local/` puts it on this machine, and `store/` from there into an object store.

mod fit;
mod local;
mod mode;
mod request;
mod store;

pub use local::{Destination, mend_tables};
pub use mode::Mode;
pub use request::Save;

use crate::diagnostic::Result;
use store::Upload;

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
