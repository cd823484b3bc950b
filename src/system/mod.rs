//! What the core asks of an operating system. Without the `native` feature, a host stands in for one.

#[cfg(feature = "native")]
mod clock;
pub mod environment;
#[cfg(not(feature = "native"))]
mod hosted;
#[cfg(feature = "native")]
mod native;
#[cfg(any(test, target_family = "wasm"))]
mod zstd_frames;

#[cfg(feature = "native")]
pub use clock::{sleep, wall_clock};
#[cfg(not(feature = "native"))]
pub use hosted::*;
#[cfg(feature = "native")]
pub use native::*;
#[cfg(target_family = "wasm")]
pub use zstd_frames::zstd_decoder;

#[cfg(not(target_family = "wasm"))]
pub fn zstd_decoder(input: impl std::io::BufRead + 'static) -> std::io::Result<Box<dyn std::io::Read>> {
    Ok(Box::new(zstd::Decoder::with_buffer(input)?))
}
