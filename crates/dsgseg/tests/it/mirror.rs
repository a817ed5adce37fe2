//! Figures on the real corpora. The error counts are segeval 2.0.11's.

use crate::support::Sandbox;

/// Windows, never-cut's Pk errors, and every-5's Pk and WindowDiff errors.
const EXPECTED: [(&str, [u64; 4]); 8] = [
    ("wiki-standin/dev", [15_106, 5_102, 9_573, 11_418]),
    ("wiki-standin/test", [41_993, 13_937, 27_278, 35_498]),
    ("wiki-50", [2_415, 735, 1_629, 2_097]),
    ("choi", [64_019, 30_311, 32_533, 33_376]),
    ("clinical", [27_483, 8_872, 18_599, 26_855]),
    ("elements", [2_560, 1_338, 1_369, 1_432]),
    ("cities", [6_409, 2_745, 3_354, 3_496]),
    ("manifesto", [8_829, 4_698, 4_719, 5_536]),
];

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_baselines_make_the_errors_that_segeval_counts() {
    let sandbox = Sandbox::new();
    for (corpus, expected) in EXPECTED {
        let eval = |model| sandbox.run(&format!("eval {corpus} --model {model} --json")).json();
        let (never, fifth) = (eval("never-cut"), eval("every-5"));
        let found = [
            &never["windows"],
            &never["pk_errors"],
            &fifth["pk_errors"],
            &fifth["windowdiff_errors"],
        ];
        assert_eq!(found, expected, "{corpus}");
    }
}

#[test]
#[ignore = "needs the corpus mirror"]
fn with_mirror_lexical_does_well_on_choi() {
    let scores = Sandbox::new().run("eval choi --model lexical --json").json();
    assert_eq!(scores["documents"], 920);
    assert!(scores["pk"].as_f64().unwrap() <= 13.0, "{scores}");
}
