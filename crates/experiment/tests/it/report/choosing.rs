//! Choosing on dev, and looking into errors.

use dsgseg_experiment::records::Record;
use dsgseg_experiment::report::{ErrorsOptions, Metric, TableName, compare_as_json, errors};

use crate::report::assert_has;
use crate::report::lab::{EAGER, Lab, RIGHT, UNCUT};

fn with_dev(pk: f64) -> impl FnOnce(&mut Record) {
    move |record| record.training.as_mut().unwrap().dev_pk = Some(pk)
}

#[test]
fn a_grid_is_chosen_on_dev_though_another_row_is_better_on_test() {
    let mut lab = Lab::new(&["choi"]);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.run("dsg-seg", Some(0), &[RIGHT], with_dev(31.0));
    lab.run("dsg-seg train.rate=1", Some(0), &[EAGER], with_dev(30.0));
    lab.report();
    assert_has(&lab.read("table2.md"), "| dsg-seg | 1 | 31.00 | 0.00 |");
    assert_has(&lab.read("table2.md"), "| dsg-seg train.rate=1 | 1 | **30.00** | **25.00** |");
    assert_has(&lab.read("table3.md"), "| **-1.00** | +25.00 |");
}

#[test]
fn an_older_records_augmented_pk_is_not_called_dev_pk() {
    let mut lab = Lab::new(&["choi"]);
    lab.run("dsg-plus", Some(0), &[RIGHT], |record| {
        record.key.settings.insert("augment.mixtures".into(), 0.25.into());
    });
    lab.seeds("dsg-seg", &[RIGHT, EAGER]);
    lab.report_with(&TableName::EXTRAS);
    assert_has(&lab.read("table2-dev.csv"), "dsg-plus,0,3,,27.0000,\ndsg-seg,0,3,27.0000,,\n");
    assert_has(&lab.read("table2-seeds.csv"), "dsg-seg,0,choi,0.0000\ndsg-seg,1,choi,25.0000\n");
    assert_has(&lab.read("table2-boundary-similarity.csv"), "dsg-seg,choi,75.0000,");
}

#[test]
fn a_higher_score_wins_where_that_is_better_and_the_page_has_the_interval() {
    let mut lab = Lab::new(&["choi"]);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.seeds("dsg-seg", &[EAGER; 3]);
    lab.report();
    for rows in [["dsg-seg", "never-cut"], ["never-cut", "dsg-seg"]] {
        let json = compare_as_json(&lab.folder, rows, Metric::F1).unwrap();
        assert_has(&json, r#""verdict":"dsg-seg is better""#);
    }
    assert_has(&lab.read("report.html"), "<td>+25.00 to +25.00</td>");
}

#[test]
fn errors_name_each_kind_of_cut_between_its_sentences() {
    let mut lab = Lab::new(&["choi"]);
    lab.run("a", None, &[RIGHT, &[1, 3, 2], RIGHT], |_| {});
    lab.report();
    let find_document = &mut |_: &str, _: &str| None;
    let options = &mut ErrorsOptions {
        seed: None,
        dataset: None,
        limit: 1,
        context: 1,
        store: &lab.store(),
        find_document,
    };
    let shown = errors(&lab.folder, "a", options).unwrap();
    assert_has(
        &shown,
        "choi: 1/3-5/1.ref. Pk 75.0 on 6 sentences; cuts: 0 missed, 1 false, 1 near, 0 right",
    );
    let starts = shown
        .lines()
        .skip(3)
        .map(|line| line.trim().trim_matches(['─', ' ']).split("  ").next().unwrap());
    assert_eq!(
        starts.collect::<Vec<_>>(),
        ["1", "false cut", "2", "3", "the boundary that it is near", "4", "near cut", "5", "⋮"]
    );
    lab.copy_text();
    lab.report();
    assert_has(
        &lab.read("report.html"),
        "<span>false cut</span></div>\n<p><b>2</b>Corpus text with &lt;b&gt;",
    );
}
