//! Runs jobs in parallel, each in its own process. A crash then loses only one run, and peak memory
//! is measured for that run alone.

mod child;

use std::collections::VecDeque;
use std::process::Command;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use dsgseg_models::Backend;

pub use self::child::work;
use crate::records::Store;
use crate::{Error, Job, Result, machine};

/// The least time between two rewrites of the tables during a sweep.
const LEAST_PAUSE: Duration = Duration::from_secs(10);
/// The pause after a rewrite is at least this many times as long as the rewrite. A rewrite reads
/// every record, so without the pause a sweep would be quadratic in its runs.
const PAUSE_FACTOR: u32 = 20;

/// How to run jobs.
pub struct Sweep {
    /// Starts a process that calls [`work`].
    pub worker: fn() -> Command,
    /// How many jobs share the machine's threads. `None` gives each core a job of one thread, as
    /// far as the free memory allows, because a second thread adds less than a second job does.
    pub jobs: Option<usize>,
}

impl Sweep {
    /// Runs every job, even if some fail. Soon after a job ends, it calls `rewrite_tables` with the
    /// number still unfinished. The rewrite after the last job is left to the caller.
    pub fn run(&self, jobs: Vec<Job>, mut rewrite_tables: impl FnMut(usize)) -> Result<()> {
        let mut waiting = VecDeque::from(jobs);
        let total = waiting.len();
        let on_gpu = waiting.iter().any(|job| matches!(job.setup.backend, Backend::TchCuda));
        let gpus = if on_gpu { machine::gpus() } else { Vec::new() };
        let threads = machine::threads();
        let count = self.jobs.unwrap_or(if on_gpu { 1 } else { threads });
        let memory = dsgseg_train::free_memory().filter(|_| self.jobs.is_none());
        let mut slots = Slots { taken: vec![None; count.min(total)], memory };
        let tag_logs = count.min(total) > 1;
        if self.jobs.is_none() && count > 1 && total > 0 {
            tracing::info!(
                "each run gets one thread, and up to {count} run at once; `--jobs 1` gives a run all \
                 {count} threads"
            );
        }

        let mut failures = Vec::new();
        let (sender, ended) = mpsc::channel();
        let mut next_rewrite = Instant::now() + LEAST_PAUSE;
        thread::scope(|scope| {
            for left in (1..=total).rev() {
                while let Some(next) = next(&waiting)
                    && let Some(slot) = slots.take(waiting[next].memory)
                    && let Some(job) = waiting.remove(next)
                {
                    tracing::info!(
                        "starting run {} of {total}: {}",
                        total - waiting.len(),
                        job.title
                    );
                    let mut worker = (self.worker)();
                    // A job's number of threads does not depend on how many runs are left, so that
                    // Table 5 can compare a run that is added later with the earlier ones.
                    worker.envs(share(slot, count, threads, &gpus));
                    let sender = sender.clone();
                    scope.spawn(move || sender.send((slot, attempt(worker, &job, tag_logs))));
                }
                let pause = next_rewrite.saturating_duration_since(Instant::now());
                let ended_in_pause = ended.recv_timeout(pause).ok();
                if ended_in_pause.is_none() && left < total {
                    let started = Instant::now();
                    rewrite_tables(left);
                    next_rewrite =
                        Instant::now() + LEAST_PAUSE.max(PAUSE_FACTOR * started.elapsed());
                }
                let Some((slot, failure)) = ended_in_pause.or_else(|| ended.recv().ok()) else {
                    break;
                };
                slots.taken[slot] = None;
                failures.extend(failure);
            }
        });
        if failures.is_empty() { Ok(()) } else { Err(Error::Failed(failures)) }
    }
}

/// The places for running jobs.
struct Slots {
    /// The bytes that the job in each slot is expected to need.
    taken: Vec<Option<u64>>,
    /// The bytes that all of them may need together.
    memory: Option<u64>,
}

impl Slots {
    /// Takes a free slot, if there is memory for `bytes` more. A job is always allowed to run
    /// alone.
    fn take(&mut self, bytes: u64) -> Option<usize> {
        let slot = self.taken.iter().position(Option::is_none)?;
        let used: u64 = self.taken.iter().flatten().sum();
        if used > 0 && self.memory.is_some_and(|memory| used + bytes > memory) {
            tracing::info!("the next run waits, because the free memory may not hold it too");
            return None;
        }
        self.taken[slot] = Some(bytes);
        Some(slot)
    }
}

/// The first job that no other process is running, or else the first, so that two sweeps of one
/// store share the work.
fn next(waiting: &VecDeque<Job>) -> Option<usize> {
    let is_free = |job: &Job| !Store::new(&job.setup.store).is_running(&job.key.id());
    waiting.iter().position(is_free).or((!waiting.is_empty()).then_some(0))
}

/// The environment that gives one slot its part of the machine.
fn share(
    slot: usize,
    slots: usize,
    threads: usize,
    gpus: &[String],
) -> Vec<(&'static str, String)> {
    let threads = (threads / slots).max(1).to_string();
    let mut variables = Vec::from(machine::THREAD_VARIABLES.map(|name| (name, threads.clone())));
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
    let (store, id) = (Store::new(&job.setup.store), job.key.id());
    // If another process is already retrying the run, its outcome is newer, so store nothing.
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
    fn a_job_starts_if_it_fits_beside_the_others_or_is_alone() {
        let mut slots = Slots { taken: vec![None; 3], memory: Some(10) };
        assert_eq!([4, 7, 6, 1].map(|bytes| slots.take(bytes)), [Some(0), None, Some(1), None]);
        slots.taken.fill(None);
        assert_eq!([99, 1].map(|bytes| slots.take(bytes)), [Some(0), None]);
    }

    #[test]
    fn slots_divide_the_threads_and_take_the_gpus_in_turn() {
        let gpus = ["3".to_owned(), "5".to_owned()];
        let values = |slot, slots, threads, gpus| -> Vec<String> {
            share(slot, slots, threads, gpus).into_iter().map(|(_, value)| value).collect()
        };
        assert_eq!(values(0, 3, 16, &gpus[..]), ["5", "5", "5", "3"]);
        assert_eq!(values(1, 3, 16, &gpus[..]), ["5", "5", "5", "5"]);
        assert_eq!(values(2, 3, 16, &gpus[..]), ["5", "5", "5", "3"]);
        assert_eq!(values(3, 4, 2, &[]), ["1", "1", "1"]);
    }
}
