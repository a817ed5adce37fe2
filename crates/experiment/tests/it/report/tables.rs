use std::collections::BTreeMap;
use std::fs;

use dsgseg_experiment::records::Record;
use dsgseg_experiment::report::TableName;
use dsgseg_metrics::AveragePrecision;
use dsgseg_train::StateCache;

use crate::report::lab::{EAGER, Lab, RIGHT, SEVEN, UNCUT};
use crate::report::{assert_has, assert_lacks};

fn two_models(corpora: &[&str]) -> Lab {
    let mut lab = Lab::new(corpora);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.seeds("dsg-seg", &[RIGHT, EAGER]);
    lab
}

#[test]
fn table_2_has_means_deviations_the_best_and_the_papers_figures() {
    let mut lab = two_models(&["choi", "cities"]);
    lab.lack("wikisection", "offline");
    let shown = lab.report();

    assert_has(
        &lab.read("table2.md"),
        "\
| Model | Seeds | choi | cities | wikisection | MEAN | Cuts | WD | F1 | AP |
| --- | --: | --: | --: | --: | --: | --: | --: | --: | --: |
| never-cut † | 1 | 50.00 | 50.00 | n/a | 50.00 | 0.0 | 50.0 | 0.0 | – |
| dsg-seg | 2 | **12.50** ± 17.68 | **12.50** ± 17.68 | n/a | **12.50** ± 17.68 | 30.0 | 12.5 | 83.3 | – |
| *paper* |  | *38.64* | *32.57* | *28.29* | *35.61* |",
    );
    assert_has(
        &shown,
        "
Model        Seeds    choi  cities    MEAN   Cuts    WD    F1  AP
-------------------------------------------------------------------
never-cut †      1   50.00   50.00   50.00    0.0  50.0   0.0   –
dsg-seg          2   12.50*  12.50*  12.50*  30.0  12.5  83.3   –
                    ±17.68  ±17.68  ±17.68
  paper              38.64   32.57   35.61
",
    );
    assert_has(&lab.read("table2.tex"), r"& \textbf{12.50}\,{\footnotesize$\pm$17.68} &");
    let csv = lab.read("table2.csv");
    assert!(csv.starts_with("model,dataset,pk,std,seeds\nnever-cut,choi,50.0000,,1\n"));
    assert_has(&csv, "dsg-seg,wikisection,n/a,,0\ndsg-seg,MEAN,12.5000,17.6777,2\n");
    for note in [
        "Training corpus: a stand-in. Vectors: hashed. Scale: tiny. Backend: ndarray. Seeds: 0 and 1.",
        "MEAN is the mean of choi and cities.",
        "24 of 920 (choi)",
        "n/a (wikisection): offline.",
        "the references cut 20.0",
    ] {
        assert_has(&lab.read("table2.md"), note);
    }
}

#[test]
fn mean7_covers_the_seven_and_a_stand_in_keeps_its_name() {
    let seven = two_models(&SEVEN);
    seven.report();
    let table = seven.read("table2.md");
    assert_has(&table, "| Seeds | wiki-standin | choi |");
    assert_has(&table, "| manifesto | MEAN7 | Cuts |");
    assert_has(&table, "| *54.10* | *36.42* |");
    assert_has(&table, "the paper's figure is for WIKI-10K");

    let eight = two_models(&[&SEVEN[..], &["wikisection"]].concat());
    eight.report();
    assert_has(&eight.read("table2.md"), "| MEAN | MEAN7 |");
    assert_has(&eight.read("table2.md"), "| *35.41* | *36.42* |");

    let lines = seven.report();
    // Packed, the seven test sets and their mean fit in 100 columns, and AP takes up to five more.
    assert!(lines.lines().all(|line| line.chars().count() <= 105), "{lines}");

    let unknown = two_models(&["sample/test"]);
    assert_lacks(&unknown.report(), "paper");
}

#[test]
fn a_users_own_experiment_has_none_of_the_papers_figures_and_no_empty_table() {
    let mut lab = two_models(&SEVEN);
    lab.seeds("no-pmi", &[EAGER]);
    lab.report();
    assert_has(&lab.read("table3.md"), "*paper*");

    lab.manifest.experiment = "mine".to_owned();
    lab.manifest.rows.pop();
    lab.report();
    for file in ["table1.md", "table2.md", "table5.md", "report.html"] {
        assert_lacks(&lab.read(file), "not our measurements");
    }
    assert_lacks(&lab.read("report.html"), "Table 3");
    for file in ["table3.md", "table3.tex", "table3.csv", "figures/paper.svg"] {
        assert!(!lab.folder.join(file).exists(), "{file}");
    }
}

#[test]
fn average_precision_says_how_many_seeds_have_it() {
    let mut lab = two_models(&["choi"]);
    lab.run("dsg-seg", Some(2), &[RIGHT], |record| {
        for evaluation in record.evaluations.values_mut() {
            evaluation.ap = Some(AveragePrecision { value: 40.0, influence: vec![0; 24] });
        }
    });
    lab.report_with(&TableName::EXTRAS);
    assert_has(&lab.read("table2.md"), "| 40.0 (n=1) |");
    assert_has(&lab.read("table2.md"), "some of the finished seeds of dsg-seg (n=1 of 3)");
    assert_has(
        &lab.read("table2-ap.md"),
        "| never-cut † | 0 of 1 | – |\n| dsg-seg | 1 of 3 | 40.00 |",
    );
    assert_has(&lab.read("table2-ap.csv"), "never-cut,choi,,,0\ndsg-seg,choi,40.0000,,1\n");
}

#[test]
fn unfinished_rows_say_so() {
    let mut lab = two_models(&["choi"]);
    lab.plan("dsg-seg", Some(2));
    lab.fail("dsg-seg", 3, "the loss is NaN");
    lab.fail("textseg", 0, "the disk is full");
    lab.plan("bert-tuned", Some(0));
    lab.manifest.rows[3].unavailable = Some("no weights".to_owned());
    lab.report();
    for part in [
        "| dsg-seg | 2 of 4 ‡ | **12.50** ± 17.68 |",
        "| textseg | failed | – |",
        "| bert-tuned | not run | – |",
        "‡ Failed (dsg-seg seed 3): the loss is NaN.",
        "Not run (bert-tuned): no weights.",
    ] {
        assert_has(&lab.read("table2.md"), part);
    }
    assert_has(&lab.read("table2.csv"), "textseg,choi,,,0\n");
    assert_has(&lab.read("table5.md"), "| textseg | failed |");
}

#[test]
fn an_experiment_with_nothing_in_it_still_reports() {
    for corpora in [&[][..], &["choi"]] {
        let mut lab = Lab::new(corpora);
        assert_has(&lab.report(), "Table 2");
        lab.plan("dsg-seg", Some(0));
        assert_has(&lab.report(), "not run");
        lab.seeds("no-pmi", &[RIGHT, EAGER]);
        lab.report();
        assert_lacks(&lab.read("report.html"), "NaN");
    }
}

#[test]
fn table_3_gives_differences_from_the_altered_model() {
    let mut lab = two_models(&["choi"]);
    lab.seeds("no-pmi", &[EAGER]);
    lab.seeds("dsg-seg window=5", &[RIGHT]);
    lab.seeds("dsg-plus", &[EAGER]);
    lab.seeds("dsg-plus steps=0", &[UNCUT]);
    lab.seeds("no-messages", &[UNCUT]);
    lab.report();
    let table = lab.read("table3.md");
    assert_has(
        &table,
        "| no-pmi | 1 | +0.00 | +12.50 | 40.0 | 25.0 | 66.7 | – |\n| *paper* |  |  | *+2.47* |",
    );
    assert_has(
        &table,
        "| dsg-seg window=5 | 1 | **+0.00** | -12.50 | 20.0 | 0.0 | 100.0 | – |\n| no-messages † |",
    );
    assert_lacks(&table, "never-cut");
    assert_has(&lab.read("table3.csv"), "dsg-plus steps=0,choi,25.0000,,1,dsg-plus\n");
    for file in ["table2.md", "table3.tex", "table4.md", "table5.md", "report.html"] {
        assert_has(&lab.read(file), "five prototype variants were scored on the test sets");
    }
}

#[test]
fn tables_1_and_4_need_no_corpus() {
    let lab = two_models(&["choi"]);
    lab.report();
    assert_has(&lab.read("table1.md"), "| 3.00 ± 0.00 | 2.00 ± 0.00 |\n| *paper (CHOI)* | *920* |");
    assert_has(&lab.read("table1.csv"), "\nchoi,24,144,48,");
    assert_has(&lab.read("table4.md"), r"| reference | 0 1 2 \| 3 4 5 |");
    assert_has(&lab.read("table4.md"), "| never-cut | 0 1 2 3 4 5 |  | 50.00 |");
    assert_has(&lab.read("table4.csv"), "dsg-seg,0,choi,1/3-11/0.ref,3 3,0.0000\n");
}

#[test]
fn table_5_times_one_machine_and_says_what_is_unequal() {
    let mut lab = two_models(&["choi"]);
    lab.run("textseg", Some(9), &[RIGHT], |_| {});
    lab.report();
    assert_has(&lab.read("table5.md"), "| dsg-seg | 2 | 100 | 8 | **11.00** ± 1.41 |");
    assert_lacks(&lab.read("table5.md"), "never-cut");

    let on_a_gpu = |record: &mut Record| record.machine.hardware = "Test GPU".to_owned();
    lab.run("dsg-seg", Some(2), &[RIGHT], on_a_gpu);
    lab.run("bert-frozen", Some(0), &[RIGHT], |record| {
        let training = record.training.as_mut().unwrap();
        training.batch_size = 3;
        training.parameters = 99;
        training.state_cache = Some(StateCache { bytes: 2_000_000_000, fill_seconds: 61.0 });
    });
    lab.report();
    for part in [
        "| dsg-seg | 2 of 3 | 100 | 8 | **11.00** ± 1.41 | 1,234,567 | 1,500 |",
        "| bert-frozen | 1 | 100 | 3 | 10.00 | **99** |",
        "one machine: Test CPU, ndarray, 2 threads.",
        "Runs of dsg-seg on other hardware",
        "Batch sizes differ (3 and 8)",
        "took 61.0 seconds and 2,000 MB",
    ] {
        assert_has(&lab.read("table5.md"), part);
    }
}

#[test]
fn table_5_leaves_out_runs_that_were_held_up_unless_a_model_has_no_other() {
    let mut lab = two_models(&["choi"]);
    let held_up = |record: &mut Record| record.cores_used = Some(0.5);
    lab.run("dsg-seg", Some(2), &[RIGHT], held_up);
    lab.run("bert-frozen", Some(0), &[RIGHT], held_up);
    lab.report();
    let table = lab.read("table5.md");
    assert_has(&table, "| dsg-seg | 2 of 3 | 100 | 8 | 11.00 ± 1.41 |");
    assert_has(&table, "| bert-frozen | 1 | 100 | 8 | **10.00** |");
    assert_has(&table, "Other work on the machine held up runs of");
    assert_lacks(&table, "on other hardware");
}

#[test]
fn a_caption_names_the_rows_whose_bert_is_in_8_bits() {
    let mut lab = two_models(&["choi"]);
    lab.run("bert-frozen", Some(0), &[RIGHT], |_| {});
    lab.report();
    assert_lacks(&lab.read("table2.md"), "8 bits");

    lab.settings.insert("bert.int8".to_owned(), true.into());
    lab.run("small-bert", Some(0), &[RIGHT], |_| {});
    lab.report();
    assert_has(&lab.read("table2.md"), "With BERT set to 8 bits: small-bert.");
}

#[test]
fn table_5_takes_the_cost_of_a_cache_from_its_own_machine() {
    let mut lab = two_models(&["choi"]);
    for (seed, hardware, fill_seconds) in [(0, "Slow CPU", 300.0), (1, "Test CPU", 61.0)] {
        lab.run("bert-frozen", Some(seed), &[RIGHT], |record| {
            record.machine.hardware = hardware.to_owned();
            let cache = StateCache { bytes: 1, fill_seconds };
            record.training.as_mut().unwrap().state_cache = Some(cache);
        });
    }
    lab.report();
    assert_has(&lab.read("table5.md"), "took 61.0 seconds");
}

#[test]
fn table_5_of_standin_takes_its_times_from_timing() {
    let mut standin = two_models(&["choi"]);
    standin.manifest.experiment = "standin".to_owned();
    standin.seeds("no-pmi", &[EAGER]);
    standin.report();
    assert_has(&standin.read("table5.md"), "| dsg-seg | 2 | 100 | 8 | 11.00 ± 1.41 |");

    let mut timing = Lab::new(&["choi"]);
    timing.folder = standin.folder.with_file_name("timing");
    timing.run("dsg-seg", Some(9), &[RIGHT], |_| {});
    timing.report();
    standin.report();
    let table = standin.read("table5.md");
    assert_has(&table, "| dsg-seg | 1 | 100 | 8 | 28.00 |");
    assert_has(&table, "| no-pmi | not timed | – | – | – | **1,234,567** | – |");
    assert_has(&table, "The times are from the experiment timing");
}

#[test]
fn further_tables_are_written_on_request_and_then_kept_fresh() {
    let mut lab = Lab::new(&["choi"]);
    lab.run("lexical", None, &[RIGHT, EAGER], |_| {});
    lab.report();
    assert!(!lab.folder.join("table2-f1.md").exists());
    lab.report_with(&TableName::EXTRAS);
    for (name, records) in [
        ("windowdiff", "windowdiff,std,seeds\nlexical,choi,12.5000"),
        ("f1", "f1,std,seeds\nlexical,choi,80.0000"),
        ("document-pk", "document_pk,std,seeds\nlexical,choi,12.5000"),
        ("cut-rate", "cut_rate,std,seeds\nlexical,choi,30.0000"),
        ("choi-subsets", "lexical,choi 3-5,25.0000,,1\nlexical,choi 3-11,0.0000"),
    ] {
        assert_has(&lab.read(&format!("table2-{name}.csv")), records);
    }
    lab.seeds("dsg-seg", &[RIGHT]);
    lab.report();
    assert_has(&lab.read("table2-f1.md"), "| dsg-seg | 1 | **100.00** |");
    assert_lacks(&lab.read("table2-f1.md"), "paper");
}

#[test]
fn deleted_tables_come_back_byte_for_byte() {
    let mut lab = two_models(&SEVEN);
    lab.seeds("no-pmi", &[EAGER]);
    lab.report();
    let take_all = || {
        let mut files = BTreeMap::new();
        for path in fs::read_dir(&lab.folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_file() && !path.ends_with("manifest.json") {
                files.insert(path.clone(), fs::read(&path).unwrap());
                fs::remove_file(path).unwrap();
            }
        }
        files
    };
    let before = take_all();
    assert_eq!(before.len(), 5 * 3 + 2);
    dsgseg_experiment::report::write(&lab.folder, &[]).unwrap();
    assert!(take_all() == before);
}

#[test]
fn of_machines_with_as_many_models_table_5_takes_the_one_with_more_runs() {
    let mut lab = two_models(&["choi"]);
    lab.run("dsg-seg", Some(2), &[RIGHT], |record| record.machine.threads = 8);
    lab.report();
    assert_has(&lab.read("table5.md"), "ndarray, 2 threads.");
}

#[test]
fn the_caution_about_dsg_plus_comes_only_with_its_scores() {
    let mut lab = two_models(&["choi"]);
    lab.plan("dsg-plus", Some(1));
    lab.report();
    for file in ["table2.md", "table4.md", "table5.md", "report.html"] {
        assert_lacks(&lab.read(file), "not blind");
    }
    lab.seeds("dsg-plus", &[EAGER]);
    lab.report();
    assert_has(&lab.read("table2.md"), "not blind");
}
