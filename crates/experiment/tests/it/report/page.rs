use std::fs;

use crate::report::lab::{EAGER, Lab, RIGHT, SEVEN, UNCUT};
use crate::report::{assert_has, assert_lacks};

fn lab() -> Lab {
    let mut lab = Lab::new(&SEVEN);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.seeds("dsg-seg", &[RIGHT, EAGER]);
    lab
}

#[test]
fn the_page_draws_every_figure_and_loads_nothing() {
    let lab = lab();
    lab.report();
    let page = lab.read("report.html");
    for tip in [
        "ours: 12.50",
        "paper: 38.64",
        "seed 1: 25.00 (+12.50)",
        "seed 0, epoch 3: 27.000",
        "manifesto",
        "cuts: 30.00",
    ] {
        assert_has(&page, &format!("<title>{tip}</title>"));
    }
    for outside in ["<script", "<link", "src=", "url(", "http"] {
        assert_lacks(&page, outside);
    }
    for tag in ["svg", "table", "section", "details", "div"] {
        let count = |opening: &str| page.matches(&format!("{opening}{tag}")).count();
        assert_eq!(count("<"), count("</"), "{tag}");
    }
}

#[test]
fn axes_are_labelled_and_one_seed_does_not_look_certain() {
    let mut lab = lab();
    lab.seeds("no-pmi", &[UNCUT]);
    lab.report();
    assert_has(&lab.read("figures/learning.svg"), ">Epoch</text>");
    assert_has(&lab.read("figures/learning.svg"), ">Dev Pk (%)</text>");
    let differences = lab.read("figures/differences.svg");
    assert_has(&differences, ">Pk less dsg-seg's (points)</text>");
    // In each of the eight panels never-cut has an interval, and no-pmi a faint dot.
    assert_eq!(differences.matches("<circle class=\"lone\"").count(), 8);
}

#[test]
fn text_is_shown_with_its_cuts_but_only_on_request() {
    let mut lab = lab();
    lab.copy_text();
    lab.report();
    assert_has(
        &lab.read("report.html"),
        "<span>reference</span><span>dsg-seg</span></div>\n\
         <p><b>3</b>Corpus text with &lt;b&gt;markup&lt;/b&gt; &amp; more.",
    );

    lab.folder = lab.folder.with_file_name("committed");
    lab.report();
    let mut paths = vec![lab.folder.clone()];
    while let Some(path) = paths.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
            Err(_) => assert_lacks(&fs::read_to_string(path).unwrap(), "Corpus text"),
        }
    }
}
