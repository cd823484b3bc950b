//! Saving rows. What is asked for, and whether it fits what is there, is the same for any place.
//! `local/` puts it on this machine, and `store/` from there into an object store.
//! Without those, `hosted.rs` puts it in the memory of a page.

#[cfg(feature = "native")]
mod fit;
#[cfg(not(feature = "native"))]
mod hosted;
#[cfg(feature = "native")]
mod local;
mod mode;
#[cfg(feature = "native")]
mod output;
mod request;
#[cfg(feature = "native")]
mod store;

#[cfg(not(feature = "native"))]
pub use hosted::Output;
#[cfg(feature = "native")]
pub use local::{Destination, mend_tables};
pub use mode::Mode;
#[cfg(feature = "native")]
pub use output::Output;
pub use request::Save;
