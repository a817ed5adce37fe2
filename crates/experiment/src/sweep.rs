//! Runs jobs side by side, each in a process of its own: a crash then costs one run, and peak
//! memory is that run's alone.

mod child;

use std::process::Command;
use std::sync::mpsc;
use std::thread;

use dsgseg_records::Store;
use dsgseg_train::Backend;

use crate::{Error, Job, Result, machine};

pub use self::child::work;

/// How to run jobs.
pub struct Sweep {
    /// Starts a process that calls [`work`].
    pub worker: fn() -> Command,
    /// The most jobs at once.
    pub slots: usize,
}

impl Sweep {
    /// Runs every job, whatever becomes of the others, and calls `after_each` as each one ends.
    pub fn run(&self, mut waiting: Vec<Job>, mut after_each: impl FnMut()) -> Result<()> {
        let total = waiting.len();
        let slots = self.slots.min(total);
        let on_gpu = waiting.iter().any(|job| matches!(job.backend, Backend::TchCuda));
        let gpus = if on_gpu { machine::gpus() } else { Vec::new() };
        let mut free: Vec<usize> = (0..slots).rev().collect();
        let mut failures = Vec::new();

        let (sender, ended) = mpsc::channel();
        thread::scope(|scope| {
            for _ in 0..total {
                while !waiting.is_empty()
                    && let Some(slot) = free.pop()
                {
                    let job = next(&mut waiting);
                    tracing::info!(
                        "starting run {} of {total}: {}",
                        total - waiting.len(),
                        job.title
                    );
                    let mut worker = (self.worker)();
                    worker.envs(share(slot, slots, machine::threads(), &gpus));
                    let sender = sender.clone();
                    scope.spawn(move || sender.send((slot, attempt(worker, &job, slots > 1))));
                }
                let Ok((slot, failure)) = ended.recv() else { break };
                free.push(slot);
                failures.extend(failure);
                after_each();
            }
        });
        if failures.is_empty() { Ok(()) } else { Err(Error::Failed(failures)) }
    }
}

/// The first job that no other process has, so that two sweeps of one store share the work.
fn next(waiting: &mut Vec<Job>) -> Job {
    let is_free = |job: &Job| !Store::new(&job.store).is_running(&job.key.id());
    waiting.remove(waiting.iter().position(is_free).unwrap_or(0))
}

/// The environment that gives one slot its part of the machine.
fn share(
    slot: usize,
    slots: usize,
    threads: usize,
    gpus: &[String],
) -> Vec<(&'static str, String)> {
    let threads = (threads / slots).max(1).to_string();
    let mut variables = vec![(machine::THREADS, threads.clone()), ("OMP_NUM_THREADS", threads)];
    if !gpus.is_empty() {
        variables.push((machine::VISIBLE_GPUS, gpus[slot % gpus.len()].clone()));
    }
    variables
}

/// Runs one job. If it fails, stores the cause and returns a line that gives it.
fn attempt(worker: Command, job: &Job, tag_logs: bool) -> Option<String> {
    let cause = child::supervise(worker, job, tag_logs)
        .unwrap_or_else(|error| Some(format!("its process could not be run: {error}")))?;
    tracing::error!("{} failed: {cause}", job.title);
    let (store, id) = (Store::new(&job.store), job.key.id());
    // Another process may be trying the run already, and its outcome is then the later one.
    if !store.is_running(&id)
        && let Err(error) =
            store.claim(&id).and_then(|claim| claim.fail(&job.without_folders(&cause)))
    {
        tracing::warn!("the failure of {} could not be stored: {error}", job.title);
    }
    Some(format!("  {}: {cause}", job.title))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slots_divide_the_threads_and_take_the_gpus_in_turn() {
        let gpus = ["3".to_owned(), "5".to_owned()];
        let values = |slot, slots, threads, gpus| -> Vec<String> {
            share(slot, slots, threads, gpus).into_iter().map(|(_, value)| value).collect()
        };
        assert_eq!(values(0, 3, 16, &gpus[..]), ["5", "5", "3"]);
        assert_eq!(values(1, 3, 16, &gpus[..]), ["5", "5", "5"]);
        assert_eq!(values(2, 3, 16, &gpus[..]), ["5", "5", "3"]);
        assert_eq!(values(3, 4, 2, &[]), ["1", "1"]);
    }
}
