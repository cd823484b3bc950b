//! The `parquet` and Arrow crates panic on some damaged files. That is the file's fault, and is not shown as a bug.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

thread_local!(static IS_READING: Cell<bool> = const { Cell::new(false) });

/// Runs `read`, and gives the error `damage` if it panics.
pub fn caught<T>(damage: &str, read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_READING.get() {
                usual(info)
            }
        }));
    });
    IS_READING.set(true);
    let result = panic::catch_unwind(panic::AssertUnwindSafe(read));
    IS_READING.set(false);
    result.unwrap_or_else(|_| Err(damage.into()))
}
