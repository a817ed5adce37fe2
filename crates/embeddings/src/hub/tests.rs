//! The hub's client, against a loopback server.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::{TempDir, tempdir};

use super::client::Hub;
use super::pins::{KnownFile, Pin};
use super::test_support::{Mishap, Server, reply};
use super::{TABLE, WEIGHTS};
use crate::pretrained::WeightFile;

const HELLO: &str = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";
const PINNED: &[Pin] = &[Pin {
    model: "a/b",
    commit: "c0ffee",
    files: &[
        KnownFile { name: "known", bytes: 6, sha256: HELLO },
        KnownFile { name: TABLE, bytes: 6, sha256: HELLO },
    ],
    identity: None,
}];

/// A server, and a folder for both caches.
struct Lab {
    server: Server,
    folder: TempDir,
}

impl Lab {
    fn new(replies: Vec<Vec<u8>>) -> Self {
        Self { server: Server::start(replies), folder: tempdir().unwrap() }
    }

    /// A client that sees these variables, and otherwise only the lab's server and folder.
    fn hub(&self, variables: &[(&str, &str)]) -> Hub<'_> {
        let folder = self.folder.path();
        let own = [("HF_ENDPOINT", &*self.server.root), ("HF_HOME", folder.to_str().unwrap())];
        Hub::new(folder, |name| {
            let found = variables.iter().chain(&own).find(|(variable, _)| *variable == name);
            found.map(|(_, value)| value.to_string())
        })
    }

    fn put(&self, path: &str, content: &str) -> PathBuf {
        let path = self.folder.path().join(path);
        dsgseg_io::write(&path, content.as_bytes()).unwrap();
        path
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.folder.path().join(path)).unwrap()
    }
}

fn refusal(hub: &Hub, model: &str, file: &str) -> String {
    hub.get(model, file).unwrap_err().to_string()
}

#[test]
fn a_file_is_downloaded_once_and_again_after_damage() {
    let lab = Lab::new(vec![]);
    lab.server.put("/a/b/resolve/main/config.json", "{}", vec![]);
    for _ in 0..2 {
        let path = lab.hub(&[]).get("a/b", "config.json").unwrap();
        assert_eq!(path, lab.folder.path().join("models/a--b/config.json"));
    }
    assert_eq!(lab.server.downloads_of("/a/b/resolve/main/config.json"), [0]);

    let damaged = fs::File::open(lab.put("models/a--b/config.json", "[]")).unwrap();
    damaged.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert_eq!(fs::read(lab.hub(&[]).get("a/b", "config.json").unwrap()).unwrap(), b"{}");
}

#[test]
fn the_token_is_the_one_that_python_would_send() {
    let lab = Lab::new(vec![]);
    lab.put("token", "from-home\n");
    let elsewhere = lab.put("elsewhere", "from-path");
    let sent = |variables: &[(&str, &str)]| {
        refusal(&lab.hub(variables), "a/b", "config.json");
        let request = lab.server.requests().pop().unwrap();
        request
            .lines()
            .find_map(|line| line.strip_prefix("authorization: bearer "))
            .map(String::from)
    };
    assert_eq!(sent(&[]).unwrap(), "from-home");
    assert_eq!(sent(&[("HF_TOKEN_PATH", elsewhere.to_str().unwrap())]).unwrap(), "from-path");
    assert_eq!(sent(&[("HF_TOKEN", "given")]).unwrap(), "given");
    assert_eq!(sent(&[("HF_TOKEN", "given"), ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")]), None);
}

#[test]
fn the_shared_cache_is_where_python_has_it() {
    let lab = Lab::new(vec![]);
    let shared = |variables: &[(&str, &str)]| lab.hub(variables).shared;
    assert_eq!(shared(&[("HF_HOME", "~/hf")]), std::env::home_dir().unwrap().join("hf/hub"));
    assert_eq!(shared(&[("HF_HOME", "$WORK/hf"), ("WORK", "/work")]), Path::new("/work/hf/hub"));
    assert_eq!(shared(&[("HUGGINGFACE_HUB_CACHE", "old")]), Path::new("old"));
    assert_eq!(
        shared(&[("HUGGINGFACE_HUB_CACHE", "old"), ("HF_HUB_CACHE", "new")]),
        Path::new("new")
    );
}

#[test]
fn a_pinned_file_of_the_wrong_size_or_hash_is_not_used() {
    let lab = Lab::new(vec![]);
    let mut hub = lab.hub(&[]);
    hub.pins = PINNED;
    lab.put("models/a--b/known", "jello\n");
    lab.server.put("/a/b/resolve/c0ffee/known", "hallo\n", vec![]);
    assert!(refusal(&hub, "a/b", "known").contains("its SHA-256 is"));
    lab.server.put("/a/b/resolve/c0ffee/known", "hello\n", vec![]);
    assert_eq!(fs::read(hub.get("a/b", "known").unwrap()).unwrap(), b"hello\n");
}

#[test]
fn a_table_is_fetched_without_the_weights_after_it_and_is_not_shared() {
    let lab = Lab::new(vec![]);
    let mut hub = lab.hub(&[]);
    (hub.pins, hub.shares_downloads) = (PINNED, true);
    lab.server.put("/a/b/resolve/c0ffee/model.safetensors", "hello\nand the layers", vec![]);
    assert_eq!(fs::read(hub.get("a/b", TABLE).unwrap()).unwrap(), b"hello\n");
    assert!(lab.server.requests()[1].contains("range: bytes=0-5"));
    assert!(hub.find("a/b", WEIGHTS).is_none() && !hub.shared.exists());
}

#[test]
fn files_come_from_the_pinned_or_the_cached_commit_and_main_is_never_moved() {
    for (pins, commit) in [(PINNED, "c0ffee"), (&PINNED[..0], "cached")] {
        let lab = Lab::new(vec![]);
        let mut hub = lab.hub(&[]);
        (hub.pins, hub.shares_downloads) = (pins, true);
        lab.put("hub/models--a--b/refs/main", "cached");
        lab.server.put(&format!("/a/b/resolve/{commit}/config.json"), "{}", vec![]);
        let path = hub.get("a/b", "config.json").unwrap();
        assert_eq!(path, hub.shared.join(format!("models--a--b/snapshots/{commit}/config.json")));
        assert_eq!(lab.read("hub/models--a--b/refs/main"), "cached");
    }
}

#[test]
fn a_first_download_goes_where_hugging_faces_libraries_find_it() {
    let lab = Lab::new(vec![]);
    let answer = || Mishap::Reply(reply(200, "X-Repo-Commit: abc123\r\n", b"{}"));
    lab.server.put("/a/b/resolve/main/config.json", "{}", vec![answer(), answer()]);
    let mut hub = lab.hub(&[]);
    hub.shares_downloads = true;
    let path = hub.get("a/b", "config.json").unwrap();
    assert_eq!(path, hub.shared.join("models--a--b/snapshots/abc123/config.json"));
    assert_eq!(lab.read("hub/models--a--b/refs/main"), "abc123");
}

#[test]
fn the_endpoints_password_is_in_no_message_and_no_file() {
    let lab = Lab::new(vec![]);
    let broken = vec![Mishap::Cut, Mishap::Reply(reply(400, "", b""))];
    lab.server.put("/a/b/resolve/main/file", "hello\n", broken);
    let endpoint = lab.server.root.replace("://", "://ann:secret@");
    for offline in ["0", "1"] {
        let hub = lab.hub(&[("HF_ENDPOINT", &endpoint), ("HF_HUB_OFFLINE", offline)]);
        let message = refusal(&hub, "a/b", "file");
        assert!(
            message.contains(&lab.server.url("/a/b")) && !message.contains("secret"),
            "{message}"
        );
    }
    let files = fs::read_dir(lab.folder.path().join("models/a--b")).unwrap();
    let stored: String =
        files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    assert_eq!(stored, "hel");
}

#[test]
fn a_mistyped_name_and_a_gated_model_are_told_apart() {
    for (status, header, expected) in [
        (401, "", "a/b: no such model, or it is private"),
        (403, "", "a/b: no such model, or it is private"),
        (404, "", "a/b: no such model, or it is private"),
        (403, "X-Error-Code: GatedRepo\r\n", "a/b: the model is gated; accept its licence"),
    ] {
        let lab = Lab::new(vec![reply(status, header, b""); 2]);
        let message = refusal(&lab.hub(&[("HF_TOKEN", "given")]), "a/b", "vocab.txt");
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn folders_and_both_caches_serve_offline() {
    let lab = Lab::new(vec![]);
    lab.put("hub/models--a--b/refs/main", "123");
    let shared = lab.put("hub/models--a--b/snapshots/123/vocab.txt", "");
    let blob = lab.put(&format!("hub/models--a--b/blobs/{HELLO}"), "hello\n");
    let own = lab.put("models/a--b/config.json", "{}");
    let folder = shared.parent().unwrap().to_str().unwrap();
    for variable in ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"] {
        let mut hub = lab.hub(&[(variable, "1")]);
        assert_eq!(hub.get("a/b", "config.json").unwrap(), own);
        assert_eq!(hub.get("a/b", "vocab.txt").unwrap(), shared);
        assert_eq!(hub.get(folder, "vocab.txt").unwrap(), shared);
        assert!(refusal(&hub, folder, "other").ends_with("the folder has no other"));
        assert!(refusal(&hub, "a/b", "other").ends_with(&format!("{variable} is set")));
        for model in ["./missing", "a/b/c", "a/..", ""] {
            assert!(refusal(&hub, model, "vocab.txt").contains("neither a folder nor"));
        }
        hub.pins = PINNED;
        assert_eq!(hub.get("a/b", "known").unwrap(), blob);
    }
    assert!(lab.server.requests().is_empty());
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_a_real_file_reaches_the_shared_cache() {
    let cache = tempdir().unwrap();
    let mut hub = Hub::from_environment(cache.path());
    (hub.shared, hub.shares_downloads) = (cache.path().join("shared"), true);
    let path = hub.get("sentence-transformers/all-MiniLM-L6-v2", "vocab.txt").unwrap();
    assert!(path.starts_with(hub.shared));
    assert_eq!(fs::read_to_string(path).unwrap().lines().count(), 30_522);
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_the_multilingual_table_alone_is_that_of_the_whole_checkpoint() {
    let model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    let folder = tempdir().unwrap();
    let cache = folder.path();
    let table = WeightFile::open_start(super::file(model, TABLE, cache).unwrap()).unwrap();
    let identity = super::piece_identity(model, cache).unwrap();
    assert!(super::has_pieces(model, cache));
    assert!(table.pieces().unwrap() == super::weights(model, cache).unwrap().pieces().unwrap());
    assert_eq!(identity, super::identity(model, cache).unwrap());
}
