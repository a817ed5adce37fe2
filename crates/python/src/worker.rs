//! Work that releases the GIL, answers Ctrl-C and survives `fork`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work` on other threads while this one waits for it, or for a signal. After a signal, the
/// function that `work` is given returns true, and its result is thrown away.
pub(crate) fn run<T: Send + 'static>(
    py: Python,
    work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> PyResult<T> + Send + 'static,
) -> PyResult<T> {
    let (sender, mut receiver) = mpsc::channel();
    let is_stopped = Arc::new(AtomicBool::new(false));
    let flag = is_stopped.clone();
    pool()?.spawn(move || {
        // A panic that left this closure would abort the interpreter.
        if let Ok(result) =
            catch_unwind(AssertUnwindSafe(|| work(&|| flag.load(Ordering::Relaxed))))
        {
            let _ = sender.send(result);
        }
    });
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(BETWEEN_CHECKS)) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {
                py.check_signals().inspect_err(|_| is_stopped.store(true, Ordering::Relaxed))?
            }
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("dsgseg has a bug; see standard error"));
            }
        }
    }
}

/// This process's threads. A child of `fork` has none of its parent's, so rayon's global pool would
/// wait there for ever.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let mut slot = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    match *slot {
        Some((process, pool)) if process == std::process::id() => Ok(pool),
        _ => {
            let pool = ThreadPoolBuilder::new()
                .build()
                .map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
            Ok(slot.insert((std::process::id(), Box::leak(pool.into()))).1)
        }
    }
}
