//! One version of an object. Every answer is checked to be of that version.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use tokio::sync::OnceCell;

use super::allowance::Share;
use super::bucket::Address;
use super::fault::{Cause, Fault};
use super::lock;
use super::ranges::Ranges;
use super::tasks::Task;
use super::transport::Errand;
use super::web::Page;
use crate::diagnostic::Diagnostic;
use crate::stores::{Traffic, is_web, without_secrets};

/// Enough to tell a file's format.
const MAGIC_BYTES: u64 = 64;
/// Enough for a header, and to tell how JSON is laid out.
const TEXT_START_BYTES: u64 = 32 << 10;

#[derive(Clone, PartialEq)]
pub struct Version {
    pub len: u64,
    /// Its ETag, or else when it was changed.
    pub tag: Option<String>,
}

pub struct Part {
    pub bytes: Bytes,
    pub version: Version,
}

enum Place {
    Store(Address),
    Web(Page),
}

impl Place {
    async fn get(&self, range: Option<Range<u64>>, errand: Errand) -> Result<Part, Fault> {
        let errand = Errand { most_bytes: range.as_ref().map(|range| range.end - range.start), ..errand };
        match self {
            Place::Store(address) => address.get(range, &errand).await,
            Place::Web(page) => page.get(range, &errand).await,
        }
    }

    async fn download(&self, errand: Errand) -> Result<(Arc<File>, Version), Fault> {
        let file = Arc::new(tempfile::tempfile()?);
        let whole = self.get(None, Errand { sink: Some(file.clone()), ..errand }).await?;
        Ok((file, whole.version))
    }
}

/// Bytes that were fetched with the object's opening, for inferring its types.
struct Kept {
    start: u64,
    bytes: Bytes,
    _share: Option<Share>,
}

pub struct Object {
    name: String,
    place: Place,
    version: Version,
    /// All of it, from a server that sends no ranges.
    copy: OnceCell<Arc<File>>,
    kept: Mutex<Vec<Kept>>,
    /// What has been asked for before its turn, by the ranges that will be wanted.
    pub(super) ahead: Mutex<HashMap<Vec<Range<u64>>, Ranges>>,
    meter: Arc<Mutex<Traffic>>,
}

impl Object {
    /// Fetches its start, and the footer of a Parquet file, so that many objects can be opened at once.
    pub(super) async fn open(url: String, listed_size: Option<u64>) -> Result<Arc<Object>, Fault> {
        let place = if is_web(&url) { Place::Web(Page::at(&url)?) } else { Place::Store(Address::of(&url)) };
        let mut object = Object {
            name: without_secrets(&url),
            place,
            version: Version { len: 0, tag: None },
            copy: OnceCell::new(),
            kept: Mutex::default(),
            ahead: Mutex::default(),
            meter: Arc::default(),
        };
        if listed_size != Some(0) {
            object.fetch_start(listed_size).await?;
        }
        if object.kept(0).is_some_and(|start| start.starts_with(b"PAR1")) {
            object.fetch_footer().await?;
        }
        Ok(Arc::new(object))
    }

    async fn fetch_start(&mut self, listed_size: Option<u64>) -> Result<(), Fault> {
        let wanted = if self.name.ends_with(".parquet") { MAGIC_BYTES } else { TEXT_START_BYTES };
        let share = Share::take(wanted.min(listed_size.unwrap_or(wanted)));
        match self.place.get(Some(0..if share.is_some() { wanted } else { MAGIC_BYTES }), self.errand()).await {
            Ok(Part { bytes, version }) => {
                self.version = version;
                // The answer's buffer is as large as what was asked for.
                lock(&self.kept).push(Kept { start: 0, bytes: Bytes::copy_from_slice(&bytes), _share: share });
            }
            // An empty object has no range at all.
            Err(fault) if matches!(fault.cause, Cause::NoRanges | Cause::PastTheEnd) => {
                let (file, version) = self.place.download(self.errand()).await?;
                (self.copy, self.version) = (OnceCell::new_with(Some(file)), version);
            }
            Err(fault) => return Err(fault),
        }
        Ok(())
    }

    /// A footer is seldom more than a thousandth of its file.
    async fn fetch_footer(&self) -> Result<(), Fault> {
        let start = self.size().saturating_sub((self.size() / 1024).clamp(4 << 10, 1 << 20));
        if let Some(share) = Share::take(self.size() - start) {
            let bytes = self.get(start..self.size()).await?;
            lock(&self.kept).push(Kept { start, bytes, _share: Some(share) });
        }
        Ok(())
    }

    /// Its URL, with no secret in it.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn size(&self) -> u64 {
        self.version.len
    }

    /// Forgets what was fetched so far, so that jobs fetch all that they read, and notice a change.
    pub fn end_opening(&self) {
        lock(&self.kept).clear();
        self.take_traffic();
    }

    /// What has been fetched since this was last asked.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut lock(&self.meter))
    }

    /// The bytes from `start` on that the opening fetched, if it did.
    pub(super) fn kept(&self, start: u64) -> Option<Bytes> {
        let kept = lock(&self.kept);
        let holds = |kept: &&Kept| (kept.start..kept.start + kept.bytes.len() as u64).contains(&start);
        kept.iter().rfind(holds).map(|kept| kept.bytes.slice((start - kept.start) as usize..))
    }

    /// `range` is not empty, and lies within it.
    pub(super) fn fetch(self: &Arc<Self>, range: Range<u64>) -> Task<Bytes> {
        let object = self.clone();
        Task::start(async move { object.get(range).await })
    }

    pub(super) fn failure(&self, fault: Fault) -> Diagnostic {
        let what = match fault.cause {
            Cause::Missing => "vanished",
            Cause::Changed | Cause::PastTheEnd => "changed",
            _ => return fault.in_trying_to(&format!("read {}", self.name)),
        };
        Diagnostic::error(format!("{} has {what} since this RDD was made", self.name))
            .help("run the line that reads it again, and those that build on it")
    }

    fn errand(&self) -> Errand {
        Errand { meter: self.meter.clone(), ..Errand::default() }
    }

    async fn get(&self, range: Range<u64>) -> Result<Bytes, Fault> {
        if !self.copy.initialized() {
            match self.place.get(Some(range.clone()), self.errand()).await {
                Ok(part) if part.bytes.len() as u64 == range.end - range.start => {
                    return self.check(&part.version).map(|()| part.bytes);
                }
                Ok(_) => return Err(changed()),
                Err(fault) if fault.cause == Cause::NoRanges => {}
                Err(fault) => return Err(fault),
            }
        }
        let download = async || {
            let (file, version) = self.place.download(self.errand()).await?;
            self.check(&version).map(|()| file)
        };
        let mut bytes = vec![0; (range.end - range.start) as usize];
        self.copy.get_or_try_init(download).await?.read_exact_at(&mut bytes, range.start)?;
        Ok(bytes.into())
    }

    fn check(&self, version: &Version) -> Result<(), Fault> {
        if *version == self.version { Ok(()) } else { Err(changed()) }
    }
}

fn changed() -> Fault {
    Fault::new(Cause::Changed, "it has changed")
}
