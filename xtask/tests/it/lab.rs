//! A temporary folder with its own store, cache and output, and `xtask` run inside it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use dsgseg_experiment::records::{Id, Outcome, Output, Record};
use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const XTASK: &str = env!("CARGO_BIN_EXE_xtask");

const TINY: &str = r#"
models = ["never-cut", "dsg-seg"]

[data]
corpus = "sample"
vectors = "hashed"

[settings]
vectors.width = 8
graph.width = 8
head.hidden = 8
train.batch_size = 4
train.rate = 0.01
train.epochs = 2
train.patience = 100
"#;

pub(crate) struct Lab(TempDir);

/// What a finished command left.
pub(crate) struct Ended {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Lab {
    /// A lab that holds the experiment `tiny.toml`.
    pub(crate) fn new() -> Self {
        let lab = Self(tempfile::tempdir().unwrap());
        lab.write("tiny.toml", TINY);
        lab
    }

    pub(crate) fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        dsgseg_io::write(&self.path(name), content.as_ref()).unwrap();
    }

    /// A shell script that stands in for another program.
    #[cfg(unix)]
    pub(crate) fn script(&self, name: &str, body: &str) -> PathBuf {
        // A child writes it: a file that this process had open could be inherited by another
        // test's child, and would then be too busy to run.
        let write = r#"mkdir -p "${0%/*}" && printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
        Ended::of(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(body))
            .succeeded();
        self.path(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes a corpus of ten documents with no splits and no sentence in common. Each has three
    /// segments of four sentences.
    pub(crate) fn write_corpus(&self, name: &str) {
        for number in 0..10 {
            let line = |line| format!("Line {line} of {name} {number} says little.\n");
            let section = |start: usize| (start..start + 4).map(line).collect::<String>();
            self.write(
                &format!("{name}/{number}.ref"),
                [0, 4, 8].map(section).join("==========\n"),
            );
        }
    }

    /// Another system's answer for each document that `export` lists, as lines of JSON. `answer`
    /// gets the document's dataset and its number of sentences.
    pub(crate) fn answers(
        &self,
        export: &str,
        answer: impl Fn(&str, usize) -> Value,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        for line in self.xtask(&format!("export {export}")).succeeded().stdout.lines() {
            let document: Value = line.parse().unwrap();
            let dataset = document["dataset"].as_str().unwrap();
            let mut answer = answer(dataset, document["sentences"].as_array().unwrap().len());
            answer["dataset"] = json!(dataset);
            answer["document"] = document["document"].clone();
            lines.push(answer.to_string());
        }
        lines
    }

    /// `program`, shut off from the network and from the user's caches.
    pub(crate) fn isolated(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("DSGSEG_OFFLINE", "1");
        command.env("DSGSEG_CACHE", self.path("cache")).env("DSGSEG_STORE", self.path("store"));
        command.env("HF_HOME", self.path("hub")).env("HF_HUB_CACHE", self.path("hub"));
        command.env_remove("DSGSEG_MIRROR").env_remove("DSGSEG_LOG");
        command
    }

    /// `xtask` with the words of `arguments`.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.isolated(XTASK);
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn xtask(&self, arguments: &str) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// Reproduces `tiny.toml` into `out`, and expects success.
    pub(crate) fn reproduce(&self, flags: &str) -> Ended {
        self.xtask(&format!("reproduce tiny.toml --out out {flags}")).succeeded()
    }

    pub(crate) fn output(&self) -> Output {
        Output::read(&self.path("out")).unwrap()
    }

    /// The finished runs in the tables, by label and seed.
    pub(crate) fn finished(&self) -> BTreeMap<(String, Option<u64>), Record> {
        let output = self.output();
        let mut records = BTreeMap::new();
        for row in &output.manifest.rows {
            for run in &row.runs {
                if let Outcome::Finished(record) = &output.runs[&run.id] {
                    records.insert((row.label.clone(), run.seed), Record::clone(record));
                }
            }
        }
        records
    }

    /// As `LABEL` or `LABEL/SEED`, in order of name.
    pub(crate) fn finished_names(&self) -> Vec<String> {
        let name = |(label, seed): (String, Option<u64>)| {
            seed.map_or(label.clone(), |seed| format!("{label}/{seed}"))
        };
        self.finished().into_keys().map(name).collect()
    }

    /// The store's folder for the first run of a row.
    pub(crate) fn run_folder(&self, label: &str) -> PathBuf {
        let rows = self.output().manifest.rows;
        self.folder_of(&rows.iter().find(|row| row.label == label).unwrap().runs[0].id)
    }

    fn folder_of(&self, id: &Id) -> PathBuf {
        self.path("store/runs").join(id.to_string())
    }

    /// Asserts that both labs have the same tables, learning curves and probabilities, to the bit.
    pub(crate) fn assert_same_scores(&self, other: &Self) {
        assert_eq!(self.read("out/table2.csv"), other.read("out/table2.csv"));
        assert_eq!(self.finished_names(), other.finished_names());
        let curve = |record: &Record| -> Vec<(f64, Option<f64>)> {
            let epochs = record.training.iter().flat_map(|training| &training.epochs);
            epochs.map(|epoch| (epoch.loss, epoch.dev_pk)).collect()
        };
        for (ours, theirs) in self.finished().values().zip(other.finished().values()) {
            assert_eq!(curve(ours), curve(theirs));
            let probabilities =
                |lab: &Self| files(&lab.folder_of(&ours.key.id()).join("probabilities"));
            assert!(!probabilities(self).is_empty());
            assert!(probabilities(self) == probabilities(other), "{} differs", ours.model);
        }
    }
}

impl Ended {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn succeeded(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self
    }

    #[track_caller]
    pub(crate) fn failed(self, code: i32, words: &[&str]) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert_holds(&self.stderr, words);
        self
    }

    /// The runs that the sweep started, in order.
    pub(crate) fn started(&self) -> Vec<&str> {
        let lines = self.stderr.lines().filter_map(|line| line.split_once("starting run "));
        lines.map(|(_, rest)| rest.split_once(": ").unwrap().1).collect()
    }
}

impl From<std::process::Output> for Ended {
    fn from(output: std::process::Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[track_caller]
pub(crate) fn assert_holds(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no `{word}` in:\n{text}");
    }
}

/// The content of each file directly in `folder`.
pub(crate) fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    files
        .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
        .collect()
}
