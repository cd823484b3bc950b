//! What one look at the stores has found. Nothing is asked twice, and what will be needed can be asked for early.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::bucket::{Address, Entry, Folder};
use super::fault::{Cause, Fault};
use super::object::Object;
use super::tasks::Task;
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::{Kind, is_web, without_secrets};

#[derive(Default)]
pub struct Listings {
    folders: HashMap<Address, Task<Arc<Folder>>>,
    /// By URL.
    objects: HashMap<String, Task<Arc<Object>>>,
}

fn failure(path: &Path, fault: Fault) -> Diagnostic {
    fault.in_trying_to(&format!("read {}", without_secrets(&path.to_string_lossy())))
}

/// Nothing for a web address.
fn address_of(path: &Path) -> Option<Address> {
    Some(path.to_string_lossy()).filter(|url| !is_web(url)).map(|url| Address::of(&url))
}

impl Listings {
    /// Nothing if it is not there.
    pub fn kind(&mut self, path: &Path) -> Result<Option<Kind>> {
        let Some(address) = address_of(path) else { return Ok(self.open(path)?.map(|_| Kind::Object)) };
        match self.entry(&address) {
            Some(Entry { size: Some(1..), is_folder: true }) => {
                return Err(Diagnostic::error(format!("{} is both an object and a folder", address.url()))
                    .help("rename or remove one of them"));
            }
            Some(Entry { is_folder: true, .. }) => return Ok(Some(Kind::Folder)),
            Some(Entry { size, .. }) => return Ok(size.map(|_| Kind::Object)),
            None => {}
        }
        // One may be allowed to fetch and not to list, or to list a prefix and not to fetch the key of its name.
        let opened = if address.parent().is_none() || path.to_string_lossy().ends_with('/') {
            Err(Fault::new(Cause::Missing, "it is a folder"))
        } else {
            self.opening(path).wait()
        };
        match opened {
            Ok(object) if object.size() > 0 => Ok(Some(Kind::Object)),
            Ok(_) => Ok(Some(if self.is_folder(path)? { Kind::Folder } else { Kind::Object })),
            Err(fault) if fault.cause == Cause::Missing => {
                let folder = self.listing(address).wait().map_err(|fault| failure(path, fault))?;
                Ok(folder.exists.then_some(Kind::Folder))
            }
            Err(fault) if fault.cause == Cause::Refused && self.is_folder(path)? => Ok(Some(Kind::Folder)),
            Err(fault) => Err(failure(path, fault)),
        }
    }

    /// One that may not be listed counts as none.
    pub fn is_folder(&mut self, path: &Path) -> Result<bool> {
        let Some(address) = address_of(path) else { return Ok(false) };
        if let Some(entry) = self.entry(&address) {
            return Ok(entry.is_folder);
        }
        match self.listing(address).wait() {
            Ok(folder) => Ok(folder.exists),
            Err(fault) if fault.cause == Cause::Refused => Ok(false),
            Err(fault) => Err(failure(path, fault)),
        }
    }

    /// Those in a folder.
    pub fn names(&mut self, folder: &Path) -> Result<Vec<String>> {
        let unlisted = || failure(folder, Fault::new(Cause::Lasting, "a web server cannot list a folder"));
        let listed = self.listing(address_of(folder).ok_or_else(unlisted)?).wait();
        Ok(listed.map_err(|fault| failure(folder, fault))?.entries.keys().cloned().collect())
    }

    /// Nothing if it is not there.
    pub fn open(&mut self, path: &Path) -> Result<Option<Arc<Object>>> {
        match self.opening(path).wait() {
            Ok(object) => Ok(Some(object)),
            Err(fault) if fault.cause == Cause::Missing => Ok(None),
            Err(fault) => Err(failure(path, fault)),
        }
    }

    /// For `names`.
    pub fn list_ahead(&mut self, folder: &Path) {
        if let Some(address) = address_of(folder)
            && self.entry(&address).is_none_or(|entry| entry.is_folder)
        {
            self.listing(address);
        }
    }

    /// For `is_folder`.
    pub fn test_ahead(&mut self, path: &Path) {
        if let Some(address) = address_of(path)
            && address.parent().is_none_or(|(folder, _)| !self.folders.contains_key(&folder))
        {
            self.listing(address);
        }
    }

    /// For `open`.
    pub fn open_ahead(&mut self, path: &Path) {
        self.opening(path);
    }

    /// What the listing of its folder says of it, if that has been asked for.
    fn entry(&mut self, address: &Address) -> Option<Entry> {
        let (folder, name) = address.parent()?;
        Some(self.folders.get_mut(&folder)?.wait().ok()?.entries.get(name).copied().unwrap_or_default())
    }

    fn listing(&mut self, folder: Address) -> &mut Task<Arc<Folder>> {
        let start = |folder: &Address| {
            let folder = folder.clone();
            Task::start(async move { folder.list().await.map(Arc::new) })
        };
        self.folders.entry(folder).or_insert_with_key(start)
    }

    fn opening(&mut self, path: &Path) -> &mut Task<Arc<Object>> {
        let address = address_of(path);
        let size = address.as_ref().and_then(|address| self.entry(address)?.size);
        let url = address.map_or_else(|| path.to_string_lossy().into_owned(), |address| address.url());
        self.objects.entry(url).or_insert_with_key(|url| Task::start(Object::open(url.clone(), size)))
    }
}
