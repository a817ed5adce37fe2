//! A pool of buffers for reuse. A training step needs about 100 MB of them, and getting fresh pages
//! from the system each time would cost a sixth of the step.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// The smallest buffer to keep, in floats. The allocator reuses smaller ones well enough by itself.
const SMALLEST: usize = 16 << 10;
/// The most floats to keep in all, which is 512 MB. Past this the oldest buffers are freed.
const LIMIT: usize = 128 << 20;

static IDLE: Mutex<Vec<Vec<f32>>> = Mutex::new(Vec::new());

/// A buffer of `length` floats. It may hold old values.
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

/// Frees the buffers that are kept for reuse, except for the 32 MB that a short text needs.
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
    // Among buffers of the same size, the one that came back last is likeliest to be in the cache.
    if let Some((place, _)) = fitting.rev().min_by_key(|&(_, size)| size) {
        return Some(idle.remove(place));
    }
    // No buffer fits, so the caller will allocate one. The largest that was too small is freed, or
    // else the pool would keep a buffer of every size that it has ever seen.
    let outgrown = sizes.filter(|&(_, size)| size < length).max_by_key(|&(_, size)| size);
    if let Some((place, _)) = outgrown {
        idle.remove(place);
    }
    None
}

fn idle() -> MutexGuard<'static, Vec<Vec<f32>>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}
