//! Tables cut down and typeset for a paper.

use dsgseg_experiment::report::{Format, Metric, Selection, TableName, compare, select};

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

/// Table 2, or the refusal.
fn table2(lab: &Lab, selection: Selection) -> String {
    select(&lab.folder, TableName::Scores, &selection).unwrap_or_else(|error| error.to_string())
}

#[test]
fn chosen_rows_and_columns_come_in_their_order_and_without_notes() {
    let lab = lab();
    let chosen = |format| {
        let (rows, columns) = (strings(&["no-pmi", "never-cut"]), strings(&["MEAN7", "choi"]));
        table2(&lab, Selection { rows, columns, hides_notes: true, is_compact: false, format })
    };
    assert!(chosen(Format::Markdown).ends_with(
        "| Model | Seeds | MEAN7 | choi |\n| --- | --: | --: | --: |\n\
         | no-pmi | 3 | **33.33** ± 14.43 | **33.33** ± 14.43 |\n\
         | never-cut † | 1 | 50.00 | 50.00 |\n\n"
    ));
    assert_eq!(chosen(Format::Csv).lines().count(), 5);
    assert_lacks(&chosen(Format::Latex), "parbox");

    let rows = Selection { rows: strings(&["no-pmj"]), ..Selection::default() };
    assert_has(&table2(&lab, rows), "did you mean `no-pmi`?");
    // The CSV of Table 2 holds only Pk.
    for (name, format) in [("MEAN", Format::Markdown), ("F1", Format::Csv)] {
        let columns = Selection { columns: strings(&[name]), format, ..Selection::default() };
        let refusal =
            format!("no column `{name}` in this table and format; they are wiki-standin, choi");
        assert_has(&table2(&lab, columns), &refusal);
    }
}

#[test]
fn latex_has_a_label_and_a_short_caption_and_no_advice_and_can_drop_what_is_empty() {
    let mut lab = Lab::new(&["choi"]);
    lab.lack("cities", "pass --mirror");
    lab.seeds("dsg-seg", &[RIGHT]);
    lab.plan("no-pmi", Some(0));
    lab.report();
    let latex = lab.read("table2.tex");
    assert_has(&latex, "\\caption{Pk (\\%, lower is better).}\n\\label{tab:quick-table2}");
    assert_has(&latex, "{}no-pmi & not run & -- & n/a");
    assert_lacks(&(latex + &lab.read("table3.tex")), "mirror");
    assert_lacks(&lab.read("table3.tex"), "xtask");
    let compact = Selection { is_compact: true, format: Format::Latex, ..Selection::default() };
    let compact = table2(&lab, compact);
    assert_has(&compact, "{}dsg-seg & 1 & 0.00");
    for gone in ["no-pmi", "cities", "n/a"] {
        assert_lacks(&compact, gone);
    }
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
