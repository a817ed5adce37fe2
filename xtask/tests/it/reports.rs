//! `report` and `compare` on an experiment's output.

use crate::lab::{Ended, Lab, assert_holds, files};

#[test]
fn report_and_compare_read_an_output_folder_and_refuse_bad_calls() {
    let lab = Lab::new();
    lab.reproduce("");

    let report = lab.xtask("report out --with windowdiff").succeeded();
    assert_holds(&report.stdout, &["Table 2", "WindowDiff (%"]);
    assert_holds(&lab.read("out/table2-windowdiff.csv"), &["dsg-seg,sample,"]);
    let comparison = lab.xtask("compare dsg-seg never-cut --out out").succeeded();
    assert_holds(&comparison.stdout, &["dsg-seg less never-cut", "too few seeds"]);

    for (call, cause) in [
        ("report elsewhere/out", "no manifest.json"),
        ("report out --with accuracy", "windowdiff"),
        ("compare dsg-sg never-cut --out out", "did you mean `dsg-seg`"),
        ("compare dsg-seg dsg-seg --out out", "two different rows"),
    ] {
        lab.xtask(call).failed(2, &[cause]);
    }
    lab.write("out/manifest.json", r#"{"version": 2}"#);
    lab.xtask("report out").failed(1, &["manifest.json", "newer dsgseg"]);
}

#[test]
fn a_selection_is_printed_and_the_folder_is_left_alone() {
    let lab = Lab::new();
    lab.reproduce("");
    let before = files(&lab.path("out"));
    for (flags, printed) in [
        ("--rows never-cut --columns sample", "Model        Seeds  sample\n"),
        ("--rows never-cut --format csv", "model,dataset,pk,std,seeds\nnever-cut,sample,"),
        ("--table f1 --format md", "### Boundary F1"),
        ("--table 5 --format tex", "\\label{tab:tiny-table5}"),
        ("--compact", "Table 2"),
        ("--no-notes", "Table 2"),
    ] {
        assert_holds(&lab.xtask(&format!("report out {flags}")).succeeded().stdout, &[printed]);
        assert!(files(&lab.path("out")) == before, "{flags} changed the folder");
    }
    lab.xtask("report out --with f1 --rows never-cut").failed(2, &["--with"]);
    lab.xtask("report out --table 3").failed(2, &["no figures for table3"]);
}

#[test]
fn a_name_finds_the_committed_folder_and_the_sample_is_read_only_if_named() {
    let lab = Lab::new();
    lab.write("experiments/tiny.toml", "");
    lab.xtask("reproduce tiny.toml --out results/tiny").succeeded();
    let in_checkout =
        |call| Ended::of(lab.command(call).env("CARGO_MANIFEST_DIR", lab.path("xtask")));
    for call in ["report tiny", "compare dsg-seg never-cut --out tiny", "errors dsg-seg --out tiny"]
    {
        assert_holds(&in_checkout(call).succeeded().stderr, &["results"]);
    }
    in_checkout("compare dsg-seg never-cut").failed(2, &["was trained on the sample"]);
}

#[test]
fn a_table_says_what_each_variant_changes() {
    let lab = Lab::new();
    lab.write(
        "variants.toml",
        "extends = 'tiny.toml'
        models = ['never-cut', 'dsg-seg', 'shallow', 'wide']
        [model]
        dsg-seg = { graph.window = 4 }
        shallow = { base = 'dsg-seg', graph.steps = 1, head.hidden = 4 }
        wide = { base = 'shallow', head.hidden = 16, graph.width = 16 }",
    );
    let call = "reproduce variants.toml --out out --models never-cut --set graph.width=4";
    lab.xtask(call).succeeded();
    let table = lab.read("out/table2.md");
    assert_eq!(
        Vec::from_iter(table.lines().filter(|line| line.contains(" is dsg-seg with "))),
        [
            "- shallow is dsg-seg with graph.steps=1 and head.hidden=4.",
            "- wide is dsg-seg with graph.steps=1 and head.hidden=16.",
        ]
    );
}

#[test]
fn tables_name_the_rows_that_used_bf16() {
    let lab = Lab::new();
    lab.reproduce("--set precision=bf16");
    for table in ["out/table2.md", "out/table5.md"] {
        assert_holds(&lab.read(table), &["With bf16 products: dsg-seg."]);
    }
}

#[test]
fn a_caption_with_two_berts_says_which_rows_read_each() {
    let lab = Lab::new();
    lab.write(
        "berts.toml",
        "extends = 'tiny.toml'
        models = ['never-cut', 'bert-frozen', 'bert-tuned', 'small']
        settings.bert.model = 'lab/large'
        model.small = { base = 'bert-frozen', bert.model = 'lab/small' }",
    );
    lab.xtask("reproduce berts.toml --out out --models never-cut").succeeded();
    assert_eq!(
        lab.output().manifest.vectors,
        "lab/large as BERT (bert-frozen, bert-tuned); lab/small as BERT (small)"
    );
}
