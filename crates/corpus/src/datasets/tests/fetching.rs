use std::fs;
use std::path::Path;

use dsgseg_io::Fingerprint;
use dsgseg_io::fetch::Address;
use tempfile::tempdir;

use super::support::{Mishap, Server, tar_gz};
use super::{ids, library_in, put};
use crate::datasets::{Availability, Library};

const TEXT: &str = "one two\nthree four\n==========\nfive six\n";

fn pinned(folder: &Path, server: &Server) -> Library {
    let checksum = Fingerprint::new().add("a.ref").add(TEXT).hex();
    library_in(folder, &registry(server, &format!("checksum = '{checksum}'"), &["/archive"]))
}

fn serving(archive: Vec<u8>, mishaps: Vec<Mishap>) -> Server {
    let server = Server::start(vec![]);
    server.put("/archive", archive, mishaps);
    server
}

fn registry(server: &Server, corpus_key: &str, paths: &[&str]) -> String {
    let addresses: String =
        paths.iter().map(|path| format!("{{ url = '{}' }},", server.url(path))).collect();
    format!(
        "[[corpus]]\nname = 'toy'\nabout = ''\n{corpus_key}\n[corpus.source]
        addresses = [{addresses}]\nsize = 'small'\nfolders = {{ 'data/toy' = '' }}"
    )
}

fn archive(text: &str) -> Vec<u8> {
    tar_gz(&[("repo/data/toy/a.ref", text), ("repo/data/other/b.ref", text)])
}

#[test]
fn downloads_once_through_a_broken_transfer_however_many_ask_at_once() {
    let (folder, server) = (tempdir().unwrap(), serving(archive(TEXT), vec![Mishap::Cut]));
    let library = pinned(folder.path(), &server);
    let download = Availability::Download {
        addresses: vec![Address::new(server.url("/archive"))],
        size: "small".into(),
    };
    assert_eq!(library.availability("toy").unwrap(), download);
    put(folder.path(), "cache/corpora/.toy.partial/left-by-a-crash.ref", TEXT);

    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(ids(library.load("toy", None).unwrap()), ["a.ref"]));
        }
    });
    assert_eq!(server.downloads_of("/archive"), [0, archive(TEXT).len() / 2]);
    assert!(!folder.path().join("cache/corpora/.toy.partial").exists());
    assert_eq!(library.availability("toy").unwrap(), Availability::OnDisk);
}

#[test]
fn installs_that_no_lock_keeps_apart_do_not_harm_each_other() {
    let (folder, server) = (tempdir().unwrap(), serving(archive(TEXT), vec![Mishap::Cut]));
    let library = pinned(folder.path(), &server);
    std::thread::scope(|scope| {
        scope.spawn(|| assert_eq!(ids(library.load("toy", None).unwrap()), ["a.ref"]));
        // While the first waits to try again, the second takes a lock of its own and finishes.
        while server.downloads_of("/archive").is_empty() {
            std::thread::yield_now();
        }
        fs::remove_file(folder.path().join("cache/corpora/.toy.lock")).unwrap();
        library.fetch("toy").unwrap();
    });
    library.verify("toy").unwrap();
}

#[test]
fn the_mirror_comes_before_the_network() {
    let packed = tar_gz(&[("toy/a.ref", TEXT), ("toy/._a.ref", "\0")]);
    for (path, content) in [("mirror/toy.tar.gz", packed), ("mirror/toy/a.ref", TEXT.into())] {
        let (folder, server) = (tempdir().unwrap(), Server::start(vec![]));
        put(folder.path(), path, content);
        let library = pinned(folder.path(), &server);
        assert_eq!(library.availability("toy").unwrap(), Availability::InMirror);
        assert_eq!(ids(library.load("toy", None).unwrap()), ["a.ref"]);
        assert!(server.requests().is_empty());
    }
}

#[test]
fn a_bad_archive_leaves_nothing_and_a_good_one_can_follow() {
    let whole = archive(TEXT);
    for (body, cause) in [
        (whole[..whole.len() - 9].to_vec(), "the archive is damaged or cut short"),
        (b"<!DOCTYPE html><title>Too many downloads".to_vec(), "is a web page"),
        (archive("other text"), "its 1 files have the checksum"),
        (tar_gz(&[("repo/README", "")]), "none of its files are there"),
        (tar_gz(&[("toy/../../../escaped", "")]), "points outside the archive"),
    ] {
        let (folder, server) = (tempdir().unwrap(), serving(body, vec![]));
        let library = pinned(folder.path(), &server);
        let message = library.fetch("toy").unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(&server.url("/archive")), "{message}");
        let left = fs::read_dir(folder.path().join("cache/corpora")).unwrap();
        assert_eq!(left.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>(), [".toy.lock"]);
        server.put("/archive", whole.clone(), vec![]);
        library.fetch("toy").unwrap();
    }
}

#[test]
fn an_address_that_serves_another_archive_gives_way_to_the_next() {
    let (folder, server) = (tempdir().unwrap(), serving(archive(TEXT), vec![]));
    server.put("/other", tar_gz(&[("repo/README", "")]), vec![]);
    let library = library_in(folder.path(), &registry(&server, "", &["/other", "/archive"]));
    assert_eq!(ids(library.load("toy", None).unwrap()), ["a.ref"]);
    assert_eq!(server.downloads_of("/other"), [0]);
    assert!(!folder.path().join("cache/corpora/.toy.archive").exists());
}

#[test]
fn verify_sees_changes_by_the_registry_or_the_receipt() {
    let (folder, server) = (tempdir().unwrap(), serving(archive(TEXT), vec![]));
    let (pinned, unpinned) = (
        pinned(folder.path(), &server),
        library_in(folder.path(), &registry(&server, "", &["/archive"])),
    );
    let fault = |library: &Library| library.verify("toy").unwrap_err().to_string();
    assert!(fault(&pinned).ends_with("it has not been fetched"));
    pinned.fetch("toy").unwrap();

    for library in [&pinned, &unpinned] {
        put(folder.path(), "cache/corpora/toy/a.ref", TEXT);
        library.verify("toy").unwrap();
        put(folder.path(), "cache/corpora/toy/a.ref", "edited");
        assert!(fault(library).contains("have the checksum"));
    }
    put(folder.path(), "cache/corpora/toy/.receipt.toml", "version = 2");
    assert!(fault(&unpinned).contains("newer version"));
}
