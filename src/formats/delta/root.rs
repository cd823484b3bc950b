//! Where a table is, and where the paths in its log lead.

use std::fmt;
use std::path::{Path, PathBuf};

use super::web::Site;
use crate::diagnostic::{Diagnostic, Result};
use crate::formats::listing::missing;
use crate::formats::table_formats::{DELTA_LOG, quoted_path};
use crate::formats::tree::{Tree, ancestors};
use crate::formats::{InputFile, hive, local_path};
use crate::stores::{Service, is_url, is_web, service_of, without_secrets};

/// How many files a store is asked for together.
pub const FILES_AT_ONCE: usize = 64;

pub struct Root {
    /// As the user wrote it, but a web address is without its secrets.
    path: PathBuf,
    /// As a log would write it.
    absolute: PathBuf,
    site: Option<Site>,
}

impl fmt::Display for Root {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&shown(&self.path))
    }
}

fn shown(path: &Path) -> String {
    without_secrets(&path.to_string_lossy())
}

fn has_scheme(uri: &str) -> bool {
    uri.split_once(":/").is_some_and(|(scheme, _)| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric()))
}

/// The host of `abfss://container@host/key`.
fn host_of(url: &str) -> Option<&str> {
    Some(url.split('/').nth(2)?.split_once('@')?.1)
}

impl Root {
    pub fn new(written: &str) -> Root {
        let site = is_web(written).then(|| Site::at(written));
        let path = if site.is_some() { without_secrets(written).into() } else { local_path(written) };
        let absolute = std::path::absolute(&path).ok().filter(|_| !is_url(&path));
        Root { absolute: absolute.unwrap_or_else(|| path.clone()), path, site }
    }

    pub fn log(&self) -> PathBuf {
        self.path.join(DELTA_LOG)
    }

    pub fn join(&self, relative: &str) -> PathBuf {
        self.path.join(relative)
    }

    /// Sidecars all lie in one folder, whatever a checkpoint that was written elsewhere calls it.
    pub fn sidecar(&self, uri: &str) -> PathBuf {
        self.log().join("_sidecars").join(Path::new(&hive::unescaped(uri)).file_name().unwrap_or_default())
    }

    /// One path for all the ways in which a log may spell it.
    pub fn locate(&self, uri: &str) -> PathBuf {
        let (text, own) = (hive::unescaped(uri), self.path.to_string_lossy());
        if !text.starts_with('/') && !has_scheme(uri) {
            return self.path.join(text);
        }
        // `s3a` is `s3`.
        let path = match (own.split_once("://"), text.split_once("://")) {
            (Some((scheme, _)), Some((_, rest))) if service_of(&own) == service_of(&text) => {
                format!("{scheme}://{rest}").into()
            }
            _ => local_path(&text),
        };
        path.strip_prefix(&self.absolute).map_or(path.clone(), |inside| self.path.join(inside))
    }

    pub fn is_on_the_web(&self) -> bool {
        self.site.is_some()
    }

    pub fn is_here(&self, tree: &mut Tree) -> Result<bool> {
        Ok(tree.is_folder(&self.log())? || tree.exists(&self.path)?)
    }

    pub fn names_in_log(&self, tree: &mut Tree) -> Result<Vec<String>> {
        let log = self.log();
        let entries = if is_url(&log) || tree.exists(&log)? { tree.entries(&log)? } else { Vec::new() };
        if entries.is_empty() && !tree.is_folder(&log)? {
            return Err(self.why_no_table(tree)?);
        }
        Ok(entries.iter().filter_map(|entry| Some(entry.file_name()?.to_str()?.to_string())).collect())
    }

    fn why_no_table(&self, tree: &mut Tree) -> Result<Diagnostic> {
        let written = self.to_string();
        if !self.is_here(tree)? {
            let is_several = written.contains(['*', ',', '{']);
            let error =
                Diagnostic::error(format!("no such folder: {written}")).help("delta reads one table, and no glob");
            return Ok(if is_several { error } else { missing(&written, tree) });
        }
        let table =
            ancestors(&self.path).skip(1).find(|folder| tree.is_folder(&folder.join(DELTA_LOG)).unwrap_or(false));
        let help = match table {
            Some(table) => format!("read the whole table with delta({}), and filter its rows", quoted_path(table)),
            None => "for plain Parquet files, use parquet(path)".into(),
        };
        Ok(Diagnostic::error(format!("{written} is not a Delta table: it has no {DELTA_LOG}")).help(help))
    }

    /// What to ask for to get a file. Nothing if it is in another kind of place than the table: a log is written by
    /// others, and must not lead to this machine's files, nor send requests and credentials to a host of its choosing.
    fn address(&self, path: &Path) -> Option<PathBuf> {
        if let Some(site) = &self.site {
            return site.address(path.strip_prefix(&self.path).ok()?);
        }
        let (own, other) = (self.path.to_string_lossy(), path.to_string_lossy());
        let is_alike = match service_of(&own) {
            None => !has_scheme(&other),
            Some(Service::Azure) => service_of(&other) == Some(Service::Azure) && host_of(&own) == host_of(&other),
            service => service == service_of(&other),
        };
        is_alike.then(|| path.into())
    }

    pub fn exists(&self, path: &Path, tree: &mut Tree) -> Result<bool> {
        self.address(path).map_or(Ok(false), |address| tree.exists(&address))
    }

    pub fn expect_open(&self, path: &Path, tree: &mut Tree) {
        self.address(path).inspect(|address| tree.expect_open(address));
    }

    pub fn open(&self, path: &Path, tree: &mut Tree) -> Result<InputFile> {
        tree.open(self.address(path).ok_or_else(|| {
            Diagnostic::error(format!("the log of {self} lists {}, which lies elsewhere", shown(path)))
                .note("a table's files must be on its own disk, cloud or web site")
        })?)
    }

    /// A file of data or of deletions.
    pub fn open_listed(&self, path: &Path, tree: &mut Tree) -> Result<InputFile> {
        self.open(path, tree).map_err(|error| match self.address(path).map(|address| tree.exists(&address)) {
            Some(Ok(false)) => {
                Diagnostic::error(format!("the log of {self} lists {}, which is not there", shown(path)))
                    .note("VACUUM deletes the files that only earlier versions have")
            }
            _ => error,
        })
    }

    pub fn damaged(&self, reason: impl fmt::Display) -> Diagnostic {
        Diagnostic::error(format!("the log of the Delta table {self} is damaged: {reason}"))
    }
}
