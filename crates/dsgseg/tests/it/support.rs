//! A folder to run the command in, and text whose right cuts are known. The text is model-written.

use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

pub(crate) const TOPICS: [[&str; 4]; 3] = [
    [
        "Bees carry nectar from flowers to the hive.",
        "Inside the hive, worker bees turn nectar into honey.",
        "The bees seal honey in wax cells of the hive.",
        "Flowers give bees nectar for honey and wax.",
    ],
    [
        "Ships leave the harbour under sail with a crew and cargo.",
        "The crew raise each sail once ships clear the harbour.",
        "Ships with heavy cargo need more sail and crew.",
        "In the harbour the crew unload cargo from the ships.",
    ],
    [
        "The café roasts coffee beans for its crème espresso.",
        "Espresso at the café needs finely ground coffee beans.",
        "Fresh coffee beans give the café espresso its crème.",
        "The café sells ground coffee and espresso beans.",
    ],
];

/// The words of `text` in lines of at most `width` bytes.
pub(crate) fn wrapped(text: &str, width: usize) -> Vec<String> {
    let mut lines = vec![String::new()];
    for word in text.split_whitespace() {
        match lines.last_mut().unwrap() {
            line if line.is_empty() => *line += word,
            line if line.len() + word.len() < width => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}

/// The three topics, with `within` between sentences and `between` between topics.
pub(crate) fn topics(within: &str, between: &str) -> String {
    TOPICS.map(|topic| topic.join(within)).join(between)
}

/// A working folder with a cache of its own and no network.
pub(crate) struct Sandbox(TempDir);

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> &Self {
        dsgseg_io::write(&self.path().join(name), bytes.as_ref()).unwrap();
        self
    }

    /// The command with `line` as its arguments, split at spaces.
    pub(crate) fn command(&self, line: &str) -> Command {
        let mut command = self.online(line);
        command.env("DSGSEG_OFFLINE", "1").env_remove("DSGSEG_VECTORS").env_remove("DSGSEG_LOG");
        for cache in ["DSGSEG_CACHE", "HF_HOME", "HF_HUB_CACHE"] {
            command.env(cache, self.path().join(".cache"));
        }
        command
    }

    /// As [`Self::command`], with the network and the caller's cache, so that tables are fetched once.
    pub(crate) fn online(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dsgseg"));
        command.args(line.split_whitespace()).current_dir(self.path()).stdin(Stdio::null());
        command
    }

    pub(crate) fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }
}

pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) out: String,
    pub(crate) log: String,
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [out, log] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: status.code(), out, log }
    }

    #[track_caller]
    pub(crate) fn succeeds(&self) -> &str {
        assert_eq!(self.code, Some(0), "{}", self.log);
        &self.out
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(self.succeeds()).unwrap()
    }

    #[track_caller]
    pub(crate) fn fails(&self, code: i32, message: &str) {
        assert_eq!(self.code, Some(code), "{}", self.log);
        assert!(self.log.contains(message), "{message:?} is not in {:?}", self.log);
    }
}

/// The text of each segment in one document's JSON.
pub(crate) fn texts(document: &Value) -> Vec<&str> {
    let segments = document["segments"].as_array().unwrap();
    segments.iter().map(|segment| segment["text"].as_str().unwrap()).collect()
}

/// Checks that the segments are the three topics, white space aside.
#[track_caller]
pub(crate) fn assert_topics(texts: &[&str]) {
    let words = |text: &&str| {
        text.split_whitespace().collect::<Vec<_>>().join(" ").replace("e\u{301}", "é")
    };
    assert_eq!(texts.iter().map(words).collect::<Vec<_>>(), TOPICS.map(|topic| topic.join(" ")));
}

/// One field of each segment in one document's JSON.
pub(crate) fn each(document: &Value, field: &str) -> Vec<Value> {
    document["segments"].as_array().unwrap().iter().map(|segment| segment[field].clone()).collect()
}

/// Runs `segment --model lexical` among the files of `tests/cases`.
pub(crate) fn segment_case(line: &str) -> Run {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("segment {line} --model lexical"));
    Run::of(command.current_dir(CASES))
}

/// The content of a file of `tests/cases`, as one segment.
pub(crate) fn whole_content(file: &str) -> String {
    let document = segment_case(&format!("{file} --segments 1 --format json")).json();
    each(&document, "content")[0].as_str().unwrap().to_owned()
}
