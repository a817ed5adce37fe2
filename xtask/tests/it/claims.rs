//! The figures that the README and the manual quote, against the committed results.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::lab::{Ended, Lab};

/// A Markdown table's rows, each from heading to cell, without emphasis or the † mark.
type Table = Vec<Row>;
type Row = BTreeMap<String, String>;

const PAPER: &str = "paper";

fn in_checkout(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name)
}

fn tables(file: &str) -> Vec<Table> {
    let cells = |line: &str| -> Vec<String> {
        let plain = |cell: &str| cell.replace(['*', '`', '†'], "").trim().to_owned();
        line.trim_matches('|').split('|').map(plain).collect()
    };
    let text = fs::read_to_string(in_checkout(file)).unwrap();
    let lines: Vec<_> = text.lines().collect();
    (lines.split(|line| !line.starts_with('|')))
        .filter(|lines| !lines.is_empty())
        .map(|lines| {
            let row = |line: &&str| cells(lines[0]).into_iter().zip(cells(line)).collect();
            lines[2..].iter().map(row).collect()
        })
        .collect()
}

fn tables_with(heading: &str, file: &str) -> Vec<Table> {
    let mut found = tables(file);
    found.retain(|table| table[0].contains_key(heading));
    assert!(!found.is_empty(), "{file} has no table with a column `{heading}`");
    found
}

/// The rows of Table 2 or 5, whichever has all of the quoted row's columns.
fn source(experiment: &str, quoted: &Row) -> Table {
    let mut candidates = ["table2", "table5"]
        .into_iter()
        .flat_map(|name| tables(&format!("results/{experiment}/{name}.md")));
    (candidates.find(|table| quoted.keys().all(|heading| table[0].contains_key(heading))))
        .unwrap_or_else(|| panic!("no table of {experiment} has the columns of {quoted:?}"))
}

#[test]
fn quoted_rows_are_those_of_the_committed_tables() {
    for file in ["README.md", "docs/claims.md", "docs/own-data.md", "docs/method.md"] {
        for table in tables_with("Model", file) {
            let (mut experiment, mut model) = ("standin".to_owned(), String::new());
            for mut quoted in table {
                let named = quoted.remove("Experiment").filter(|name| !name.is_empty());
                experiment = named.unwrap_or(experiment);
                // Here as in the source, the paper's figures are on the line below the model's.
                let is_paper = quoted["Model"] == PAPER;
                if !is_paper {
                    model.clone_from(&quoted["Model"]);
                }
                let source = source(&experiment, &quoted);
                let place = (source.iter().position(|row| row["Model"] == model))
                    .unwrap_or_else(|| panic!("{file}: {experiment} has no row {model}"));
                let mut expected = source[place + usize::from(is_paper)].clone();
                expected.retain(|heading, _| quoted.contains_key(heading));
                assert_eq!(quoted, expected, "{file}, {model} in {experiment}");
            }
        }
    }
}

#[test]
fn quoted_intervals_and_verdicts_are_those_of_compare() {
    let (lab, mut printed) = (Lab::new(), BTreeMap::new());
    let quoted = ["docs/claims.md", "docs/own-data.md", "docs/method.md"]
        .map(|file| tables_with("95% interval", file));
    for row in quoted.concat().concat() {
        let [experiment, first, second] = ["Experiment", "A", "B"].map(|name| row[name].clone());
        let metric = row.get("Metric").map_or("pk".to_owned(), |metric| metric.to_lowercase());
        let arguments = [first, second, "--metric".to_owned(), metric];
        let comparison =
            printed.entry((experiment.clone(), arguments.clone())).or_insert_with(|| {
                let folder = in_checkout(&format!("results/{experiment}"));
                Ended::of(lab.command("compare --out").arg(folder).args(arguments))
                    .succeeded()
                    .stdout
            });
        let start = format!("{} {} ", row["Test set"], row["Verdict"]);
        let end = format!(" {} {} {}", row["A − B"], row["95% interval"], row["p"]);
        let mut lines =
            comparison.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
        assert!(
            lines.any(|line| line.starts_with(&start) && line.ends_with(&end)),
            "the manual has {row:?}, but compare prints:\n{comparison}"
        );
    }
}
