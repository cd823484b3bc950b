//! Object stores and web servers, behind calls that block. No other folder has async code.
//!
//! Nothing here starts until the first URL is read.

mod traffic;
mod urls;

#[cfg(not(feature = "native"))]
mod absent;
#[cfg(feature = "native")]
mod client;

#[cfg(not(feature = "native"))]
pub use absent::*;
#[cfg(feature = "native")]
pub use client::*;
pub use traffic::Traffic;
#[cfg(feature = "native")]
pub use urls::{Service, service_of};
pub use urls::{is_url, is_web, without_secrets};

/// What a path in a store is.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Object,
    Folder,
}
