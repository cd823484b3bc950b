//! Writes and deletes the objects under one prefix. Keys are relative to it.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bytes::Bytes;
use futures_util::TryStreamExt;
use object_store::multipart::PartId;
use object_store::{GetOptions, ObjectMeta, ObjectStoreExt, PutMode, UpdateVersion};

use super::bucket::Address;
use super::fault::{Cause, Fault};
use super::tasks::{Task, despite_ctrl_c};
use super::transport::Errand;
use super::window::Window;
use crate::diagnostic::{Diagnostic, Result};
use crate::stores::without_secrets;

/// A larger file goes in parts, of which an object may have 10,000.
const PART_BYTES: u64 = 8 << 20;
const MOST_PARTS: u64 = 10_000;
const UPLOADS_AT_ONCE: usize = 8;
const DELETIONS_AT_ONCE: usize = 32;

type Sent<T> = std::result::Result<T, Fault>;

pub struct Prefix(Address);

/// Tells one version of an object from the next.
#[derive(Clone)]
pub struct Stamp(UpdateVersion);

impl Prefix {
    pub fn at(url: &str) -> Prefix {
        Prefix(Address::of(url))
    }

    fn failure(&self, verb: &str, key: &str, fault: Fault) -> Diagnostic {
        fault.in_trying_to(&format!("{verb} {}", without_secrets(&self.0.join(key).url())))
    }

    /// All that is below it, with the sizes.
    pub fn keys(&self) -> Result<BTreeMap<String, u64>> {
        let address = self.0.clone();
        let list = async move {
            let objects: Vec<ObjectMeta> = address.ask(|store, key| store.list(Some(&key)).try_collect()).await?;
            Ok(objects.iter().filter_map(|it| Some((address.below(it.location.as_ref())?.into(), it.size))).collect())
        };
        Task::start(list).wait().map_err(|fault| self.failure("list", "", fault))
    }

    pub fn put(&self, key: &str, bytes: Vec<u8>) -> Result<()> {
        let mut window = Window::of(1);
        let put = window.add(0, || Ok(self.start_put(key, bytes.into(), PutMode::Overwrite)));
        put.and_then(|()| window.finish()).map(drop).map_err(|fault| self.failure("write", key, fault))
    }

    /// Says whether the object was still the one `expected`, or with none, whether there was still none.
    pub fn put_if(&self, key: &str, bytes: Vec<u8>, expected: Option<Stamp>) -> Result<bool> {
        let mode = expected.map_or(PutMode::Create, |stamp| PutMode::Update(stamp.0));
        match self.start_put(key, bytes.into(), mode).wait() {
            Err(fault) if matches!(fault.cause, Cause::Changed | Cause::Missing) => Ok(false),
            put => put.map(|()| true).map_err(|fault| self.failure("write", key, fault)),
        }
    }

    /// Each object appears whole or not at all.
    pub fn upload(&self, files: &[(String, PathBuf)]) -> Result<()> {
        let mut window = Window::of(UPLOADS_AT_ONCE);
        let uploaded = files.iter().try_for_each(|(key, path)| match path.metadata()?.len() {
            len if len > PART_BYTES => self.upload_in_parts(key, path, len),
            len => window.add(len, || Ok(self.start_put(key, std::fs::read(path)?.into(), PutMode::Overwrite))),
        });
        uploaded.and_then(|()| window.finish()).map(drop).map_err(|fault| self.failure("write", "", fault))
    }

    /// Nothing if there is no such object.
    pub fn download(&self, key: &str, file: File) -> Result<Option<Stamp>> {
        let (address, mut options) = (self.0.join(key), GetOptions::default());
        options.extensions.insert(Errand { sink: Some(Arc::new(file)), ..Errand::default() });
        let get = async move {
            let options = &options;
            let got = address.ask(|store, key| async move { store.get_opts(&key, options.clone()).await }).await?;
            Ok(Stamp(UpdateVersion { e_tag: got.meta.e_tag, version: got.meta.version }))
        };
        match Task::start(get).wait() {
            Err(fault) if fault.cause == Cause::Missing => Ok(None),
            got => got.map(Some).map_err(|fault| self.failure("read", key, fault)),
        }
    }

    /// A key that is not there counts as deleted.
    pub fn delete(&self, keys: &[String]) -> Result<()> {
        let mut window = Window::of(DELETIONS_AT_ONCE);
        let delete = |address: Address| async move {
            match address.ask(|store, key| async move { store.delete(&key).await }).await {
                Err(fault) if fault.cause == Cause::Missing => Ok(()),
                deleted => deleted,
            }
        };
        let deleted = keys.iter().try_for_each(|key| window.add(0, || Ok(Task::start(delete(self.0.join(key))))));
        deleted.and_then(|()| window.finish()).map(drop).map_err(|fault| self.failure("delete from", "", fault))
    }

    fn start_put(&self, key: &str, bytes: Bytes, mode: PutMode) -> Task<()> {
        let address = self.0.join(key);
        Task::start(async move {
            let (bytes, mode) = (&bytes, &mode);
            let put = address
                .ask(|store, key| async move { store.put_opts(&key, bytes.clone().into(), mode.clone().into()).await });
            put.await.map(drop)
        })
    }

    fn upload_in_parts(&self, key: &str, path: &Path, len: u64) -> Sent<()> {
        let address = self.0.join(key);
        let at = address.clone();
        let mut create =
            Task::start(async move { at.ask(|store, key| async move { store.create_multipart(&key).await }).await });
        // Without its id, it could not be aborted.
        let upload = Upload { id: despite_ctrl_c(|| create.wait())?, address };
        // The store would keep the parts, unseen, and charge for them.
        upload.send(path, len).inspect_err(|_| _ = despite_ctrl_c(|| Task::start(upload.clone().abort()).wait()))
    }
}

/// An object that goes in parts.
#[derive(Clone)]
struct Upload {
    address: Address,
    id: String,
}

impl Upload {
    fn send(&self, path: &Path, len: u64) -> Sent<()> {
        let (file, mut window) = (File::open(path)?, Window::of(UPLOADS_AT_ONCE));
        let part_bytes = PART_BYTES.max(len.div_ceil(MOST_PARTS));
        for (index, start) in (0..len).step_by(part_bytes as usize).enumerate() {
            window.add(part_bytes, || {
                let mut bytes = vec![0; part_bytes.min(len - start) as usize];
                file.read_exact_at(&mut bytes, start)?;
                Ok(Task::start(self.clone().put_part(index, bytes.into())))
            })?;
        }
        let (parts, mut last) = (window.finish()?, Window::of(1));
        last.add(0, || Ok(Task::start(self.clone().complete(parts))))?;
        last.finish().map(drop)
    }

    async fn put_part(self, index: usize, bytes: Bytes) -> Sent<PartId> {
        let (id, bytes) = (&self.id, &bytes);
        self.address.ask(|store, key| async move { store.put_part(&key, id, index, bytes.clone().into()).await }).await
    }

    async fn complete(self, parts: Vec<PartId>) -> Sent<()> {
        let (id, parts) = (&self.id, &parts);
        self.address
            .ask(|store, key| async move { store.complete_multipart(&key, id, parts.clone()).await })
            .await
            .map(drop)
    }

    async fn abort(self) -> Sent<()> {
        let id = &self.id;
        self.address.ask(|store, key| async move { store.abort_multipart(&key, id).await }).await
    }
}
