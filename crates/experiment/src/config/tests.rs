use serde_json::{Value, json};

use super::*;

const BASE: &str = "\
format = 1
models = ['never-cut', 'dsg-seg']
data.corpus = 'sample'
";

/// Loads `content` as `test.toml`, beside `base.toml`.
fn load(content: impl AsRef<[u8]>, overrides: &[&str]) -> Result<Experiment> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("test.toml");
    std::fs::write(folder.path().join("base.toml"), format!("{BASE}description = 'exact'"))
        .unwrap();
    std::fs::write(&path, content).unwrap();
    let overrides = overrides.iter().map(|&each| each.to_owned()).collect();
    Experiment::load(&path, &Selection { overrides, ..Selection::default() })
}

fn extending(text: &str, overrides: &[&str]) -> Result<Experiment> {
    load(format!("extends = 'base.toml'\n{text}"), overrides)
}

fn labels(experiment: &Experiment) -> Vec<&str> {
    experiment.rows.iter().map(|row| row.label.as_str()).collect()
}

#[test]
fn each_layer_overrides_the_ones_before() {
    let text = "
        models = ['no-pmi', 'dsg-seg', 'wide', 'wider']
        [model.wider]
        base = 'wide'
        [model.wide]
        base = 'dsg-seg'
        graph.window = 6
        [model.dsg-seg]
        graph.window = 5
        [settings]
        graph.window = 4";
    let windows = |overrides| {
        let rows = extending(text, overrides).unwrap().rows;
        rows.iter().map(|row| row.settings.effective()["graph.window"].clone()).collect::<Value>()
    };
    assert_eq!(windows(&[]), json!([4, 5, 6, 6]));
    assert_eq!(windows(&["model.wider.graph.window=7"]), json!([4, 5, 6, 7]));
    assert_eq!(windows(&["grid.graph.window=[8]"]), json!([8, 8, 8, 8]));
    assert_eq!(windows(&["grid.graph.window=[7,8]", "graph.window=9"]), json!([9, 9, 9, 9]));
}

#[test]
fn a_grid_names_only_the_values_that_change_a_model() {
    let experiment =
        extending("[grid]\ngraph.window = [3, 5]\n'graph.steps' = [1, 2]", &[]).unwrap();
    let expected = [
        "never-cut",
        "dsg-seg graph.steps=1",
        "dsg-seg",
        "dsg-seg graph.window=5 graph.steps=1",
        "dsg-seg graph.window=5",
    ];
    assert_eq!(labels(&experiment), expected);
}

#[test]
fn an_inherited_cap_or_axis_can_be_lifted() {
    let text = "data.train_documents = 5\ngrid.graph.window = [2, 5]";
    let experiment =
        extending(text, &["data.train_documents=all", "grid.graph.window=[]"]).unwrap();
    assert_eq!(experiment.data.train_documents, None);
    assert_eq!(labels(&experiment), ["never-cut", "dsg-seg"]);
}

#[test]
fn an_inherited_description_is_not_passed_off_as_the_files_own() {
    assert_eq!(extending("", &[]).unwrap().description, "");
    assert_eq!(extending("description = 'mine'", &[]).unwrap().description, "mine");
}

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    let cases = [
        ("seed = [1]", "did you mean `seeds`?"),
        ("seeds = [-1]", "whole numbers"),
        ("seeds = [1, 1]", "lists 1 twice"),
        ("seeds = []", "must not be empty"),
        ("seeds = [1", "array"),
        ("seeds.first = 1", "takes a value"),
        ("format = 2", "newer"),
        ("format = 'one'", "the number 1"),
        ("models = ['dsg-sge']", "did you mean `dsg-seg`?"),
        ("model = ['dsg-seg']", "did you mean `models`?"),
        ("train.epochs = 3", "belongs under [settings]"),
        ("data.test = ['choi']", "did you mean `tests`?"),
        ("data.level = 0", "a heading's level"),
        ("data.train_documents = 0", "positive"),
        ("settings.train.epoch = 3", "train.epochs"),
        ("settings.train.epochs = 'many'", "train.epochs"),
        ("grid.graph.window = [2, 'wide']", "graph.window"),
        ("model.textseg.lstm.hiden = 3", "lstm.hidden"),
        ("model.mine.graph.window = 3", "needs `base"),
        ("model.mine.base = 'dsg-sge'", "did you mean `dsg-seg`?"),
        ("model.mine.base = 'mine'", "its own base"),
        ("model.dsg-seg.base = 'textseg'", "built-in"),
        ("model.'a b'.base = 'textseg'", "only letters"),
    ];
    for (line, cause) in cases {
        let message = extending(&format!("# A comment.\n{line}"), &[]).unwrap_err().to_string();
        assert!(message.contains("test.toml:3: ") && message.contains(cause), "{line}: {message}");
    }
}

#[test]
fn a_file_that_cannot_be_an_experiment_is_refused() {
    let numbers = format!("{:?}", (2..200).collect::<Vec<_>>());
    let cases = [
        (String::new(), "`models` is missing"),
        ("models = 'dsg-seg'".into(), "`data.corpus` is missing"),
        ("models = 'lexical'".into(), "`data.tests` is missing"),
        (
            "models = 'lexical'\ndata = { tests = 'choi', folds = 2 }".into(),
            "`data.folds` divides it",
        ),
        ("extends = 'test.toml'".into(), "extending itself"),
        ("extends = 'absent.toml'".into(), "there is no file"),
        (format!("{BASE}seeds = {numbers}\ngrid.train.epochs = {numbers}"), "the limit is 10000"),
        ("#".repeat(2 << 20), "at most 1 MiB"),
    ];
    for (text, cause) in cases {
        let message = load(text, &[]).unwrap_err().to_string();
        assert!(message.contains("test.toml") && message.contains(cause), "{message}");
    }
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = format!("{BASE}\ndescription = 'café'  ").replace('\n', "\r\n");
    let with_mark = format!("\u{feff}{text}");
    let utf_16 = with_mark.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows_1252 = text.chars().map(|letter| letter as u8).collect();
    for bytes in [text.into_bytes(), with_mark.into_bytes(), utf_16, windows_1252] {
        let experiment = load(bytes, &[]).unwrap();
        assert_eq!(experiment.description, "café");
        assert_eq!(labels(&experiment), ["never-cut", "dsg-seg"]);
    }
}

#[test]
fn any_mix_of_keys_and_values_is_read_or_refused_with_its_place() {
    let keys = "format extends models seeds data data.corpus data.vectors settings.encoder grid.encoder \
                grid.train.rate model.a.base model.a model.''.base ''.a grid.'' settings.a.b.c";
    let values = "0 -1 1e999 nan 99999999999999999999 true '' 'a' 'every-0' [] [[]] [{}] {} {a=1} 1979-05-27";
    for key in keys.split_whitespace() {
        for value in values.split_whitespace() {
            if let Err(error) = extending(&format!("{key} = {value}"), &[]) {
                assert!(error.to_string().contains("test.toml:2: "), "{key} = {value}: {error}");
            }
        }
    }
}

#[test]
fn added_models_follow_their_base() {
    let text = "add_models = ['lexical', 'uncut']\nmodel.uncut.base = 'never-cut'";
    assert_eq!(
        labels(&extending(text, &[]).unwrap()),
        ["never-cut", "uncut", "dsg-seg", "lexical"]
    );
}

#[test]
fn a_models_own_grid_applies_to_it_and_its_variants_alone() {
    let text = "
        models = ['no-pmi', 'dsg-seg', 'deep', 'fixed']
        model.dsg-seg.grid.train.rate = [0.1, 0.2]
        model.deep = { base = 'dsg-seg', graph.steps = 3 }
        model.fixed = { base = 'dsg-seg', train.rate = 0.3 }";
    let expected = [
        "no-pmi",
        "dsg-seg train.rate=0.1",
        "dsg-seg train.rate=0.2",
        "deep train.rate=0.1",
        "deep train.rate=0.2",
        "fixed",
    ];
    assert_eq!(labels(&extending(text, &[]).unwrap()), expected);
    let overridden = extending(text, &["train.rate=0.5"]).unwrap();
    assert_eq!(labels(&overridden), ["no-pmi", "dsg-seg", "deep", "fixed"]);
}

#[test]
fn a_fine_tuned_row_takes_only_the_shared_settings_that_leave_its_shape_alone() {
    let text = "
        models = ['tuned']
        settings = { head.hidden = 7, train.epochs = 3 }
        grid.head.layers = [1, 3]
        model.tuned.init = 'dsg-plus'";
    let experiment = extending(text, &[]).unwrap();
    assert_eq!(labels(&experiment), ["tuned"]);
    let settings = experiment.rows[0].settings.effective();
    assert_eq!((&settings["head.hidden"], &settings["train.epochs"]), (&json!(96), &json!(3)));
}

#[test]
fn mistakes_in_a_study_name_their_line() {
    for (text, expected) in [
        (
            "model.a = { init = 'dsg-plus', head.hidden = 7 }",
            "`head.hidden` cannot change with `init`",
        ),
        ("model.a = { init = 'dsg-plus', grid.head.layers = [1] }", "`head.layers` cannot change"),
        ("model.a = { init = 'dsg-plus', base = 'dsg-seg' }", "not both"),
        ("model.a.init = 'nowhere'", "nowhere"),
        ("model.a = { base = 'dsg-seg', invalid = 'never-cut' }", "needs a row with `cuts`"),
        ("model.a = { saved = 'dsg-plus', invalid = 'never-cut' }", "takes no other key"),
        ("model.a = { saved = ['dsg-plus', 'dsg-multi'], deterministic = true }", "has one file"),
        ("model.a = { saved = 'dsg-plus', grid.train.rate = [1] }", "can have no grid"),
        ("model.a.saved = []", "must not be empty"),
        ("data.folds = 1", "from 2 to 100"),
    ] {
        let message = extending(&format!("models = ['a']\n{text}"), &[]).unwrap_err().to_string();
        assert!(
            message.contains("test.toml:3: ") && message.contains(expected),
            "{text}: {message}"
        );
    }
}
