//! Saving to an object store. The job writes to a temporary folder, and what that then holds is uploaded.

mod folder;
mod keys;
mod object;

use std::path::Path;

use tempfile::TempDir;

use super::{Destination, Save};
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::table_formats::check_not_saved_in_table;
use crate::stores::{self, is_web, without_secrets};
use folder::Folder;
use object::OneObject;

pub struct Upload {
    target: Target,
    temporary: TempDir,
}

enum Target {
    Object(OneObject),
    Folder(Folder),
}

impl Upload {
    /// Refuses now what could not be committed later.
    pub fn prepare(mut save: Save) -> Result<(Upload, Destination)> {
        let url = std::mem::take(&mut save.path);
        save.path = without_secrets(&url);
        let refusal = Diagnostic::error(format!("cannot save to \"{}\"", save.path));
        if is_web(&url) {
            return Err(refusal.help("a web server is only read; save to s3://, gs://, abfss:// or this machine"));
        }
        let parent = Path::new(&url).parent().filter(|parent| stores::is_url(parent));
        let (Some(parent), Some(name)) = (parent, Path::new(&url).file_name()) else {
            return Err(refusal.help("name a file or a folder in the bucket"));
        };
        check_not_saved_in_table(Path::new(&url))?;
        let target = if save.is_one_file {
            Target::Object(OneObject::prepare(&mut save, &parent.to_string_lossy(), &name.to_string_lossy())?)
        } else {
            Target::Folder(Folder::prepare(&mut save, &url)?)
        };
        let temporary = tempfile::Builder::new().prefix("rddsh-upload-").tempdir().map_err(temporary_failure)?;
        let destination = Destination::at(save, temporary.path().join(name))?;
        Ok((Upload { target, temporary }, destination))
    }

    pub fn commit(self, destination: Destination, parts: usize, go_on: impl Fn() -> Result<()>) -> Result<()> {
        let _changing = stores::delay_exit();
        let (Upload { target, temporary: _temporary }, save) = (self, destination.save.clone());
        let staged = destination.target().to_path_buf();
        let stage = || destination.commit(parts, go_on);
        match target {
            Target::Object(object) => object.commit(&save, &staged, stage),
            Target::Folder(folder) => stage().and_then(|()| folder.commit(&save, &staged)),
        }
    }
}

fn temporary_failure(error: std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot use {} for what is to be uploaded: {error}", std::env::temp_dir().display()))
        .note("nothing was saved")
        .help("TMPDIR names another folder")
}
