//! A bucket or container of a cloud, and the keys in it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use object_store::GetOptions;
use object_store::path::Path;

use super::clouds::{Access, Store, access};
use super::fault::{Cause, Fault};
use super::lock;
use super::object::{Part, Version};
use super::transport::Errand;

/// By root. Each keeps its connections and its tokens.
static BUCKETS: Mutex<BTreeMap<String, Arc<Mutex<Access>>>> = Mutex::new(BTreeMap::new());

/// A URL of a store, taken apart. Its key is as it is written: `%20` is not a space.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    /// Such as `s3://shop`.
    root: String,
    key: String,
}

/// What has one name in a folder. A store allows both at once.
#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub size: Option<u64>,
    pub is_folder: bool,
}

#[derive(Default)]
pub struct Folder {
    pub entries: BTreeMap<String, Entry>,
    /// It has entries, or an empty object stands for it.
    pub exists: bool,
}

impl Address {
    pub fn of(url: &str) -> Address {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (bucket, key) = rest.split_once('/').unwrap_or((rest, ""));
        let steps: Vec<&str> = key.split('/').filter(|step| !step.is_empty()).collect();
        Address { root: format!("{scheme}://{bucket}"), key: steps.join("/") }
    }

    pub fn url(&self) -> String {
        if self.key.is_empty() { self.root.clone() } else { format!("{}/{}", self.root, self.key) }
    }

    pub fn join(&self, key: &str) -> Address {
        Address::of(&format!("{}/{key}", self.url()))
    }

    /// The rest of a key of its bucket, if that lies below it.
    pub fn below<'a>(&self, key: &'a str) -> Option<&'a str> {
        key.strip_prefix(&self.key)?.strip_prefix('/')
    }

    /// Its folder and its name there, unless it is the bucket itself.
    pub fn parent(&self) -> Option<(Address, &str)> {
        let (folder, name) = self.key.rsplit_once('/').unwrap_or(("", &self.key));
        (!name.is_empty()).then(|| (Address { root: self.root.clone(), key: folder.into() }, name))
    }

    fn bucket(&self) -> Result<Arc<Mutex<Access>>, Fault> {
        let mut buckets = lock(&BUCKETS);
        if !buckets.contains_key(&self.root) {
            buckets.insert(self.root.clone(), Arc::new(Mutex::new(access(&self.root, None)?)));
        }
        Ok(buckets[&self.root].clone())
    }

    /// Sends a request, and again to the right region if the store names one.
    pub async fn ask<T, F>(&self, request: impl Fn(Arc<dyn Store>, Path) -> F) -> Result<T, Fault>
    where
        F: Future<Output = object_store::Result<T>>,
    {
        let unfit = |_| Fault::new(Cause::Lasting, "a key cannot have a control character, nor a step `.` or `..`");
        let (bucket, key) = (self.bucket()?, Path::parse(&self.key).map_err(unfit)?);
        let mut used = lock(&bucket).clone();
        let mut answer = request(used.store.clone(), key.clone()).await.map_err(Fault::from);
        if let Err(Fault { cause: Cause::Region(region), .. }) = &answer {
            used = access(&self.root, Some(region))?;
            *lock(&bucket) = used.clone();
            answer = request(used.store.clone(), key).await.map_err(Fault::from);
        }
        answer.map_err(|fault| if fault.cause == Cause::Refused { used.explain(fault) } else { fault })
    }

    /// With no range, the whole goes to the errand's sink.
    pub async fn get(&self, range: Option<Range<u64>>, errand: &Errand) -> Result<Part, Fault> {
        let mut options = GetOptions { range: range.map(Into::into), ..GetOptions::default() };
        options.extensions.insert(errand.clone());
        let options = &options;
        self.ask(|store, key| async move {
            let got = store.get_opts(&key, options.clone()).await?;
            let tag = got.meta.e_tag.clone().unwrap_or_else(|| got.meta.last_modified.to_string());
            let version = Version { len: got.meta.size, tag: Some(tag) };
            let bytes = if options.range.is_some() { got.bytes().await? } else { Default::default() };
            Ok(Part { bytes, version })
        })
        .await
    }

    /// One level, through all its pages.
    pub async fn list(&self) -> Result<Folder, Fault> {
        let listed = match self.ask(|store, key| async move { store.list_with_delimiter(Some(&key)).await }).await {
            Err(fault) if fault.cause == Cause::Missing => return Ok(Folder::default()),
            listed => listed?,
        };
        let exists = self.key.is_empty() || !listed.objects.is_empty() || !listed.common_prefixes.is_empty();
        let name_of = |key: &Path| key.filename().filter(|_| key.as_ref() != self.key).map(String::from);
        let mut entries: BTreeMap<String, Entry> = BTreeMap::new();
        for name in listed.common_prefixes.iter().filter_map(name_of) {
            entries.entry(name).or_default().is_folder = true;
        }
        for object in &listed.objects {
            if let Some(name) = name_of(&object.location) {
                entries.entry(name).or_default().size = Some(object.size);
            }
        }
        Ok(Folder { entries, exists })
    }
}
