//! Transfers run on a few threads of their own, and other threads wait for them here.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;

use super::fault::{Cause, Fault};

/// How often a thread that waits looks for Ctrl-C.
const HEARTBEAT: Duration = Duration::from_millis(40);

/// How long clearing up may go on after Ctrl-C.
const GRACE: Duration = Duration::from_secs(5);

thread_local! {
    static IS_CLEARING_UP: Cell<bool> = const { Cell::new(false) };
    static NOTICED: Cell<Option<Instant>> = const { Cell::new(None) };
}

static CHANGING: Mutex<()> = Mutex::new(());
static INTERRUPTED: OnceLock<Arc<AtomicBool>> = OnceLock::new();

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let threads = std::thread::available_parallelism().map_or(1, usize::from).div_ceil(4).max(2);
    let runtime = Builder::new_multi_thread().worker_threads(threads).thread_name("transfers").enable_all().build();
    runtime.expect("the system gives no threads or sockets for transfers")
});

pub fn watch(interrupted: &Arc<AtomicBool>) {
    INTERRUPTED.get_or_init(|| interrupted.clone());
}

pub fn check_interrupted() -> Result<(), Fault> {
    if !INTERRUPTED.get().is_some_and(|flag| flag.load(Ordering::Relaxed)) {
        return Ok(());
    }
    let noticed = NOTICED.get().unwrap_or_else(Instant::now);
    NOTICED.set(Some(noticed));
    if IS_CLEARING_UP.get() && noticed.elapsed() < GRACE {
        Ok(())
    } else {
        Err(Fault::new(Cause::Interrupted, "interrupted"))
    }
}

/// For what must not be left half done. Ctrl-C stops it only after a few seconds.
pub fn despite_ctrl_c<T>(clear_up: impl FnOnce() -> T) -> T {
    NOTICED.set(None);
    let before = IS_CLEARING_UP.replace(true);
    let result = clear_up();
    IS_CLEARING_UP.set(before);
    result
}

/// A save holds this while it changes a store, and Ctrl-C takes it before it ends the process.
pub fn delay_exit() -> MutexGuard<'static, ()> {
    super::lock(&CHANGING)
}

/// A transfer that has begun. Dropping it calls it off.
pub struct Task<T> {
    handle: JoinHandle<Result<T, Fault>>,
    ended: Option<Result<T, Fault>>,
}

impl<T: Clone + Send + 'static> Task<T> {
    pub fn start(transfer: impl Future<Output = Result<T, Fault>> + Send + 'static) -> Task<T> {
        Task { handle: RUNTIME.spawn(transfer), ended: None }
    }

    /// Waits for its end, or for Ctrl-C.
    pub fn wait(&mut self) -> Result<T, Fault> {
        loop {
            if let Some(ended) = &self.ended {
                return ended.clone();
            }
            check_interrupted()?;
            self.wait_at_most(HEARTBEAT);
        }
    }
}

impl<T> Task<T> {
    pub fn wait_at_most(&mut self, time: Duration) {
        if self.ended.is_none() {
            let joined = RUNTIME.block_on(async { tokio::time::timeout(time, &mut self.handle).await });
            // The text of a panic could quote a header.
            let broke = |_| Err(Fault::new(Cause::Lasting, "no request could be made of its name and the credentials"));
            self.ended = joined.ok().map(|joined| joined.unwrap_or_else(broke));
        }
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.handle.abort();
    }
}
