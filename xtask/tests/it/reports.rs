//! `report` and `compare` on an experiment's output.

use crate::lab::{Lab, assert_holds};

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
