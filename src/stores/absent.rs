//! With no network, no path is a URL, so none of this is ever called.

use std::io;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::{Kind, Traffic};
use crate::diagnostic::{Diagnostic, Result};

pub fn configure(_: &Arc<AtomicBool>, _memory: usize, _cores: usize) {}

pub fn failure_in(_: &io::Error) -> Option<Diagnostic> {
    None
}

pub enum Ahead {}

pub enum Object {}

impl Object {
    pub fn name(&self) -> &str {
        match *self {}
    }

    pub fn size(&self) -> u64 {
        match *self {}
    }

    pub fn reader(&self, _: Range<u64>, _: u64) -> io::Empty {
        match *self {}
    }

    pub fn fetch_ahead(&self, _: &[Range<u64>]) -> Option<Ahead> {
        match *self {}
    }

    pub fn cost_of_ranges(&self, _: &[Range<u64>]) -> Traffic {
        match *self {}
    }

    pub fn cost_of_text(&self, _: usize) -> Traffic {
        match *self {}
    }

    pub fn end_opening(&self) {}

    pub fn take_traffic(&self) -> Traffic {
        match *self {}
    }
}

#[derive(Default)]
pub struct Listings {}

impl Listings {
    pub fn kind(&mut self, _: &Path) -> Result<Option<Kind>> {
        Ok(None)
    }

    pub fn is_folder(&mut self, _: &Path) -> Result<bool> {
        Ok(false)
    }

    pub fn names(&mut self, _: &Path) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    pub fn list_ahead(&mut self, _: &Path) {}

    pub fn test_ahead(&mut self, _: &Path) {}

    pub fn open_ahead(&mut self, _: &Path) {}

    pub fn open(&mut self, _: &Path) -> Result<Option<Arc<Object>>> {
        Ok(None)
    }
}
