//! Saving rows. What is asked for, and whether it fits what is there, is the same for any place.
//! `local/` puts it on this machine.

mod fit;
mod local;
mod mode;
mod request;

pub use local::{Destination, mend_tables};
pub use mode::Mode;
pub use request::Save;
