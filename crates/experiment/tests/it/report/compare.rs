use dsgseg_experiment::report::{self, Format, Metric};
use dsgseg_metrics::AveragePrecision;

use crate::report::lab::{EAGER, Lab, RIGHT, UNCUT};
use crate::report::{assert_has, assert_lacks};

fn lab() -> Lab {
    let mut lab = Lab::new(&["choi", "manifesto"]);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.seeds("steady", &[EAGER; 3]);
    lab.seeds("erratic", &[RIGHT, RIGHT, UNCUT]);
    lab.seeds("single", &[RIGHT]);
    lab.plan("planned", Some(0));
    lab.report();
    lab
}

/// The comparison, or the refusal, with single spaces between its words.
fn compare(lab: &Lab, first: &str, second: &str) -> String {
    compare_by(Metric::Pk, lab, first, second)
}

fn compare_by(metric: Metric, lab: &Lab, first: &str, second: &str) -> String {
    let text = report::compare(&lab.folder, [first, second], metric, Format::Terminal);
    let text = text.unwrap_or_else(|error| error.to_string());
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_steady_gain_is_found_in_either_order() {
    let lab = lab();
    let text = compare(&lab, "steady", "never-cut");
    assert_has(&text, "steady 2 25.00 25.00 25.00");
    assert_has(&text, "choi steady is better 24 -25.00 -25.00 to -25.00 <0.0001");
    assert_has(&text, "manifesto too few documents to tell 6 -25.00 -25.00 to -25.00 <0.0001");
    assert_has(&text, "Choi's documents are not independent");
    assert_lacks(&text, "too few seeds");
    assert_has(&compare(&lab, "never-cut", "steady"), "choi steady is better 24 +25.00");
}

#[test]
fn a_gain_that_depends_on_the_seed_is_not_called_one() {
    let lab = lab();
    let text = compare(&lab, "erratic", "steady");
    // Seeds of 0, 0 and 50 have a standard error of 16.67, and t is 4.303 for two degrees of freedom.
    assert_has(&text, "choi no clear difference 24 -8.33 -80.04 to +63.38 0.6667");
    let text = compare(&lab, "single", "steady");
    assert_has(&text, "choi too few seeds to tell 24 -25.00 – –");
    assert_has(&text, "single has too few seeds: 1");
}

#[test]
fn a_row_without_runs_is_refused_by_name() {
    let lab = lab();
    assert_has(&compare(&lab, "stedy", "single"), "no row `stedy`; did you mean `steady`?");
    assert_has(&compare(&lab, "steady", "planned"), "no finished run of `planned`");
}

#[test]
fn average_precision_is_compared_from_the_records_that_hold_it() {
    let mut lab = Lab::new(&["choi"]);
    for (label, values) in
        [("sharp", &[40.0, 41.0, 42.0][..]), ("blunt", &[20.0; 3]), ("half", &[30.0])]
    {
        for seed in 0..3 {
            lab.run(label, Some(seed as u64), &[EAGER], |record| {
                for evaluation in record.evaluations.values_mut() {
                    let influence = vec![0; evaluation.predicted.len()];
                    evaluation.ap =
                        values.get(seed).map(|&value| AveragePrecision { value, influence });
                }
            });
        }
    }
    lab.seeds("older", &[EAGER; 3]);
    lab.report();
    let by_ap = |first, second| compare_by(Metric::AveragePrecision, &lab, first, second);
    assert_has(&compare(&lab, "sharp", "blunt"), "choi no clear difference");
    assert_has(&by_ap("sharp", "blunt"), "choi sharp is better 24 +21.00 +18.52 to +23.48");
    assert_has(&by_ap("half", "blunt"), "half has too few seeds: 1");
    assert_has(&by_ap("sharp", "older"), "no run of `older` with `ap`");
}
