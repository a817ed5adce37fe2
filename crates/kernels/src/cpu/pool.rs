//! Reused buffers. A training step touches about 100 MB, and having the system map and zero that
//! afresh would cost a sixth of the step.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// In floats. The allocator reuses smaller buffers well enough by itself.
const SMALLEST: usize = 16 << 10;
/// In floats: 512 MB. Past this the oldest buffers are freed.
const LIMIT: usize = 128 << 20;

static IDLE: Mutex<Vec<Vec<f32>>> = Mutex::new(Vec::new());

/// A buffer of `length` floats that holds whatever it held last.
pub(super) fn take(length: usize) -> Vec<f32> {
    if length < SMALLEST {
        return vec![0.0; length];
    }
    let mut buffer = reuse(length).unwrap_or_else(|| Vec::with_capacity(length + length / 4));
    buffer.resize(length, 0.0);
    buffer
}

pub(super) fn give_back(buffer: Vec<f32>) {
    if buffer.capacity() < SMALLEST {
        return;
    }
    let mut idle = idle();
    idle.push(buffer);
    trim(&mut idle, LIMIT);
}

/// Frees the buffers that are kept for reuse, but for the 32 MB that a short text needs.
pub fn release_buffers() {
    trim(&mut idle(), 8 << 20);
}

fn trim(idle: &mut Vec<Vec<f32>>, limit: usize) {
    let mut held: usize = idle.iter().map(Vec::capacity).sum();
    while held > limit {
        held -= idle.remove(0).capacity();
    }
}

fn reuse(length: usize) -> Option<Vec<f32>> {
    let mut idle = idle();
    let sizes = idle.iter().map(Vec::capacity).enumerate();
    let fitting = sizes.clone().filter(|&(_, size)| (length..4 * length).contains(&size));
    // Of equal buffers the latest is likeliest to be in the processor's cache.
    if let Some((place, _)) = fitting.rev().min_by_key(|&(_, size)| size) {
        return Some(idle.remove(place));
    }
    // The new buffer replaces one that batches have outgrown, or the pool would keep every size.
    let outgrown = sizes.filter(|&(_, size)| size < length).max_by_key(|&(_, size)| size);
    if let Some((place, _)) = outgrown {
        idle.remove(place);
    }
    None
}

fn idle() -> MutexGuard<'static, Vec<Vec<f32>>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
