//! Tables cut down and typeset for a paper.

use dsgseg_experiment::report::{Format, Metric, Options, compare, write};

use crate::report::lab::{EAGER, Lab, RIGHT, SEVEN, UNCUT};
use crate::report::{assert_has, assert_lacks};

fn lab() -> Lab {
    let mut lab = Lab::new(&SEVEN);
    lab.run("never-cut", None, &[UNCUT], |_| {});
    lab.seeds("dsg-seg", &[RIGHT, RIGHT, EAGER]);
    lab.seeds("no-pmi", &[EAGER, EAGER, UNCUT]);
    lab.report();
    lab
}

fn strings(names: &[&str]) -> Vec<String> {
    names.iter().map(|name| name.to_string()).collect()
}

#[test]
fn chosen_rows_and_columns_come_in_their_order_and_without_notes() {
    let lab = lab();
    let (page, rows) = (lab.read("report.html"), strings(&["no-pmi", "never-cut"]));
    let options = Options {
        rows,
        columns: strings(&["MEAN7", "choi"]),
        hides_notes: true,
        ..Options::default()
    };
    write(&lab.folder, &options).unwrap();
    assert!(lab.read("table2.md").ends_with(
        "| Model | Seeds | MEAN7 | choi |\n| --- | --: | --: | --: |\n\
         | no-pmi | 3 | **33.33** ± 14.43 | **33.33** ± 14.43 |\n\
         | never-cut † | 1 | 50.00 | 50.00 |\n\n"
    ));
    assert_eq!(lab.read("table2.csv").lines().count(), 5);
    assert_lacks(&lab.read("table2.tex"), "parbox");
    assert_eq!(lab.read("report.html"), page);

    let refusal = |options| write(&lab.folder, &options).unwrap_err().to_string();
    let rows = Options { rows: strings(&["no-pmj"]), ..Options::default() };
    assert_has(&refusal(rows), "did you mean `no-pmi`?");
    let columns = Options { columns: strings(&["MEAN"]), ..Options::default() };
    assert_has(&refusal(columns), "no column `MEAN`; they are wiki-standin, choi");
}

#[test]
fn the_spread_of_a_difference_counts_both_rows() {
    // Each row's deviation is 14.43.
    assert_has(&lab().read("table3.md"), "| no-pmi | 3 | +25.00 ± 20.41 |");
}

#[test]
fn a_wide_table_is_continued_and_loses_no_column() {
    let latex = lab().read("table2.tex");
    assert!(latex.matches("\\begin{tabular}").count() > 1, "{latex}");
    assert_eq!(latex.matches("\\label").count(), 1);
    for heading in ["wiki-standin", "choi", "manifesto", "MEAN7", "F1"] {
        assert_eq!(latex.matches(&format!("& {heading} ")).count(), 1, "{heading}");
    }
}

#[test]
fn a_comparison_is_a_latex_table() {
    let latex =
        compare(&lab().folder, ["dsg-seg", "never-cut"], Metric::Pk, Format::Latex).unwrap();
    assert_has(
        &latex,
        "{}choi & dsg-seg is better & 24 & $-$41.67 & $-$77.52 to $-$5.81 & 0.0377 \\\\",
    );
}
