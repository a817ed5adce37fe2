use tempfile::tempdir;

use super::*;
use crate::hub::test_support::{Server, ok, reply};

const HELLO: &str = "5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03";
const PINNED: &[Pin] = &[Pin {
    model: "a/b",
    commit: "c0ffee",
    files: &[KnownFile { name: "table", bytes: 6, sha256: HELLO }],
}];

fn hub<'a>(server: &Server, cache: &'a Path) -> Hub<'a> {
    Hub {
        pins: &[],
        endpoint: server.url(""),
        token: Some("test".into()),
        offline: false,
        cache,
        shared: Cache::new(cache.join("shared")),
        shares_downloads: false,
    }
}

/// Changes the time too, which a file system may keep only to the second.
fn damage(path: &Path) {
    fs::write(path, "jello\n").unwrap();
    fs::File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
}

#[test]
fn downloads_once_with_the_token_and_again_after_damage() {
    let (server, cache) = (Server::start(vec![ok(b"hello\n"); 2]), tempdir().unwrap());
    let hub = hub(&server, cache.path());
    let path = hub.get("a/b", "config.json").unwrap();
    assert_eq!(path, cache.path().join("models/a--b/config.json"));
    assert_eq!(hub.get("a/b", "config.json").unwrap(), path);
    let [request] = &server.requests()[..] else { panic!("expected one request") };
    assert!(request.starts_with("get /a/b/resolve/main/config.json "));
    assert!(request.contains("authorization: bearer test"));

    damage(&path);
    assert_eq!(fs::read(hub.get("a/b", "config.json").unwrap()).unwrap(), b"hello\n");
}

#[test]
fn a_pinned_file_is_checked_wherever_it_came_from() {
    let (server, cache) = (Server::start(vec![ok(b"hallo\n"), ok(b"hello\n")]), tempdir().unwrap());
    let hub = Hub { pins: PINNED, ..hub(&server, cache.path()) };
    dsgseg_io::write(&cache.path().join("models/a--b/table"), b"jello\n").unwrap();
    assert!(hub.get("a/b", "table").unwrap_err().to_string().contains("its SHA-256 is"));
    assert_eq!(fs::read(hub.get("a/b", "table").unwrap()).unwrap(), b"hello\n");
}

#[test]
fn a_pinned_model_is_fetched_at_its_commit_whatever_main_has_become() {
    let (server, cache) = (Server::start(vec![ok(b"hello\n"), ok(b"{}")]), tempdir().unwrap());
    let hub = Hub { pins: PINNED, shares_downloads: true, ..hub(&server, cache.path()) };
    let repository = cache.path().join("shared/models--a--b");
    for (path, content) in [
        ("refs/main", "new"),
        ("snapshots/new/table", "other"),
        ("snapshots/new/config.json", "[]"),
    ] {
        dsgseg_io::write(&repository.join(path), content.as_bytes()).unwrap();
    }
    for (place, file) in ["table", "config.json"].into_iter().enumerate() {
        let path = hub.get("a/b", file).unwrap();
        assert_eq!(path, repository.join("snapshots/c0ffee").join(file));
        assert_eq!(hub.find("a/b", file), Some(path));
        assert!(server.requests()[place].starts_with(&format!("get /a/b/resolve/c0ffee/{file} ")));
    }
    assert_eq!(fs::read_to_string(repository.join("refs/main")).unwrap(), "new");
}

#[test]
fn the_endpoints_password_is_in_no_message_and_no_file() {
    // The reply breaks off, so that the label of an unfinished download is left in the cache.
    let broken = b"HTTP/1.1 200 -\r\nContent-Length: 9\r\n\r\nhello".to_vec();
    let (server, cache) = (Server::start(vec![broken, reply(400, "", b"")]), tempdir().unwrap());
    let endpoint = server.url("").replace("://", "://ann:secret@");
    for offline in [false, true] {
        let hub = Hub { endpoint: endpoint.clone(), offline, ..hub(&server, cache.path()) };
        let message = hub.get("a/b", "table").unwrap_err().to_string();
        assert!(message.contains(&server.url("a/b")) && !message.contains("secret"), "{message}");
    }
    let label = fs::read_to_string(cache.path().join("models/a--b/.table.part.toml")).unwrap();
    assert!(label.contains(&server.url("a/b")) && !label.contains("secret"), "{label}");
}

#[test]
fn a_download_goes_where_hugging_faces_libraries_find_it() {
    let commit = "0123456789".repeat(4);
    let moved = reply(302, &format!("X-Repo-Commit: {commit}\r\nLocation: /cdn\r\n"), b"");
    let (server, cache) =
        (Server::start(vec![moved.clone(), ok(b"{}"), moved]), tempdir().unwrap());
    let hub = Hub { shares_downloads: true, ..hub(&server, cache.path()) };
    let path = hub.get("a/b", "config.json").unwrap();
    assert!(path.ends_with(format!("shared/models--a--b/snapshots/{commit}/config.json")));
    assert_eq!(hub.find("a/b", "config.json"), Some(path));
    assert!(server.requests()[2].starts_with("head /a/b/resolve/main/config.json "));
}

#[test]
fn a_mistyped_name_is_explained() {
    for status in [401, 403, 404] {
        let (server, cache) = (Server::start(vec![reply(status, "", b""); 2]), tempdir().unwrap());
        let message =
            hub(&server, cache.path()).get("a/typo", "vocab.txt").unwrap_err().to_string();
        assert!(message.starts_with("a/typo: no such model, or it is private"), "{message}");
    }
}

#[test]
fn folders_the_shared_cache_and_the_first_releases_cache_serve_offline() {
    let (server, cache) = (Server::start(vec![]), tempdir().unwrap());
    let put = |path: &str, content: &[u8]| {
        dsgseg_io::write(&cache.path().join(path), content)
            .map(|()| cache.path().join(path))
            .unwrap()
    };
    put("shared/models--a--b/refs/main", b"123");
    let shared = put("shared/models--a--b/snapshots/123/vocab.txt", b"");
    let own = put("models/a--b/config.json", b"{}");
    let hub = Hub { offline: true, ..hub(&server, cache.path()) };
    let get = |model, file| hub.get(model, file).map_err(|error| error.to_string());

    let folder = shared.parent().unwrap().to_str().unwrap();
    assert_eq!(get("a/b", "config.json").unwrap(), own);
    assert_eq!(get("a/b", "vocab.txt").unwrap(), shared);
    assert_eq!(get(folder, "vocab.txt").unwrap(), shared);
    assert!(get(folder, "other").unwrap_err().ends_with("the folder has no other"));
    assert!(get("a/b", "other").unwrap_err().ends_with("HF_HUB_OFFLINE is set"));
    for model in ["./missing", "a/b/c", "a/..", ""] {
        assert!(get(model, "vocab.txt").unwrap_err().contains("neither a folder nor"));
    }
    assert!(server.requests().is_empty());
}

#[test]
#[ignore = "needs the model hub"]
fn with_hub_a_real_file_reaches_the_shared_cache() {
    let cache = tempdir().unwrap();
    let shared = Cache::new(cache.path().join("shared"));
    let hub = Hub { shared, shares_downloads: true, ..Hub::from_environment(cache.path()) };
    let path = hub.get("sentence-transformers/all-MiniLM-L6-v2", "vocab.txt").unwrap();
    assert!(path.starts_with(cache.path().join("shared")));
    assert_eq!(fs::read_to_string(path).unwrap().lines().count(), 30_522);
}
