//! A model with several losses reports each under its name.

use std::cell::Cell;
use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use super::{TestRun, tiny};
use crate::fit::fit_by;
use crate::job::Policy;

/// Documents whose headings recur, so that they become topic labels.
fn with_headings() -> TestRun {
    let mut run = TestRun::new();
    for document in &mut run.documents {
        let titles = ["north", "south"].into_iter().cycle().take(document.reference.segments());
        document.titles = titles.map(String::from).collect();
    }
    run
}

#[test]
fn each_loss_has_a_column_and_a_tag_and_they_add_up_to_the_total() {
    let run = with_headings();
    let epoch = run.fit(&tiny("dsg-seg", "head.topics=2"), 0).unwrap().1.epochs.remove(0);
    let [boundary, topic] = ["boundary", "topic"].map(|name| epoch.losses[name]);
    assert!(topic > 0.0 && (boundary + topic - epoch.loss).abs() < 1e-6, "{epoch:?}");

    let history = fs::read_to_string(run.path().join("history.csv")).unwrap();
    let lines: Vec<_> = history.lines().collect();
    assert!(lines[0].ends_with(",seconds,dev_ap,boundary_loss,topic_loss"), "{history}");
    assert!(lines[1].ends_with(&format!(",{boundary:.6},{topic:.6}")), "{history}");
    let events = fs::read(run.path().join("events.out.tfevents.dsgseg")).unwrap();
    assert_eq!(String::from_utf8_lossy(&events).matches("topic_loss").count(), 2);
}

#[test]
fn the_losses_of_an_epoch_survive_an_interruption() {
    let settings = tiny("dsg-seg", "head.topics=2 train.epochs=1 train.batch_size=1");
    let run = with_headings();
    let corpus = run.documents.clone().into();
    // It saves after its first batch, and dies after its second.
    let has_saved = Cell::new(false);
    let is_due = &|_| !has_saved.replace(true) || resume_unwind(Box::new(()));
    let (job, policy) = (run.job(&settings, &corpus, &corpus), Policy { is_due, kept_words: 0 });
    assert!(
        catch_unwind(AssertUnwindSafe(|| fit_by(&job, &run.context, &policy).is_ok())).is_err()
    );

    let [resumed, unbroken] =
        [run, with_headings()].map(|run| run.fit(&settings, 0).unwrap().1.epochs.remove(0).losses);
    assert_eq!((resumed.len(), resumed), (2, unbroken));
}
