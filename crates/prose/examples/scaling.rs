//! Measures how each reader's CPU time grows from a text to one ten times as long, on long runs of each
//! construct in `scaling.json`. It prints the worst ratio of each markup, and every run that is over the limit.
//!
//! ```sh
//! RAYON_NUM_THREADS=1 cargo run --release -p dsgseg-prose --example scaling [BYTES [MARKUP]]
//! ```

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::ExitCode;

use cpu_time::ProcessTime;
use dsgseg_prose::{LatexFile, Markup, Prose};

const MAX_RATIO: f64 = 13.0;

/// A run is `unit`, or `start§unit§closer`: the start once, the unit many times, and the closer as often.
/// What follows a `¶` comes once, at the end.
fn text_of(run: &str, bytes: usize) -> String {
    let (run, end) = run.split_once('¶').unwrap_or((run, ""));
    let (start, unit, closer) = match run.split('§').collect::<Vec<_>>()[..] {
        [start, unit, closer] => (start, unit, closer),
        _ => ("", run, ""),
    };
    let count = bytes / (unit.len() + closer.len());
    [start, &unit.repeat(count), &closer.repeat(count), end].concat()
}

fn seconds(text: &str, markup: Markup) -> f64 {
    let start = ProcessTime::now();
    let prose = Prose::read(text, markup);
    black_box(prose.content(0..text.len()));
    black_box(prose.places(std::iter::once(0..text.len())).count());
    if markup == Markup::Latex {
        black_box(LatexFile::of(text));
    }
    start.elapsed().as_secs_f64()
}

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let bytes = arguments.next().and_then(|bytes| bytes.parse().ok()).unwrap_or(50_000);
    let (only, mut status) = (arguments.next(), ExitCode::SUCCESS);
    let runs: BTreeMap<String, Vec<String>> =
        serde_json::from_str(include_str!("scaling.json")).expect("a list of runs for each markup");
    for (name, runs) in &runs {
        if only.as_ref().is_some_and(|only| only != name) {
            continue;
        }
        let markup: Markup = name.parse().expect("a name that `--input` takes");
        let (mut worst, mut slowest) = (0.0_f64, 0.0_f64);
        for run in runs {
            let texts = [bytes, 10 * bytes].map(|bytes| text_of(run, bytes));
            // Other programs can only add to a time, so a run that seems slow is timed again.
            let mut best = [f64::MAX; 2];
            for round in 0..5 {
                if round == 0 || best[1] > MAX_RATIO * best[0] && best[1] < 2.0 {
                    best = [0, 1].map(|size| best[size].min(seconds(&texts[size], markup)));
                }
            }
            let ratio = best[1] / best[0];
            if ratio > MAX_RATIO {
                println!("{markup:?} {run:?}: {ratio:.1} times, {:.3} s", best[1]);
                status = ExitCode::FAILURE;
            }
            (worst, slowest) = (worst.max(ratio), slowest.max(best[1]));
        }
        println!("{markup:?}: {} runs, at most {worst:.1} times and {slowest:.3} s", runs.len());
    }
    status
}
