//! Asking and downloading, against a loopback server.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, SystemTime};

use tempfile::tempdir;

use super::address::parse_sources;
use super::client::PAUSES;
use super::test_support::Mishap::{self, Cut, Reply};
use super::test_support::{Server, ok, reply};
use super::{Address, Error, first_that_answers, is_offline, try_in_turn};

const DIGITS: &str = "0123456789";

fn serving_digits(mishaps: Vec<Mishap>) -> (Server, Address) {
    let server = Server::start(vec![]);
    server.put("/file", DIGITS, mishaps);
    let address = Address::new(server.url("/file"));
    (server, address)
}

/// The file's text, or the error's.
fn download_into(folder: &Path, address: &Address) -> Result<String, String> {
    let to = folder.join("file");
    let result = address.download(&to);
    assert_eq!(to.exists(), result.is_ok(), "only a whole file may appear");
    result.map_err(|error| error.to_string())?;
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1, "the partial file is gone");
    Ok(fs::read_to_string(to).unwrap())
}

fn download(address: &Address) -> Result<String, String> {
    download_into(tempdir().unwrap().path(), address)
}

/// Runs one test again in a process of its own, since setting a variable would disturb the others.
fn again_with(variable: &str, value: &str, test: &str) {
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.arg(test).env_remove("NO_PROXY").env_remove("no_proxy").env(variable, value);
    let output = child.output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("ok. 1 passed"), "{printed}");
}

#[test]
fn follows_a_relative_redirect_and_retries_a_busy_server() {
    let busy = [reply(503, "", b""), reply(429, "Retry-After: 0\r\n", b"")];
    let moved = reply(307, "Location: /moved\r\n", b"");
    let (server, address) = serving_digits(busy.into_iter().chain([moved]).map(Reply).collect());
    server.put("/moved", "text", vec![]);
    assert_eq!(download(&address).unwrap(), "text");
}

#[test]
fn the_server_sets_the_wait_unless_it_is_too_long() {
    let wait = |headers: &str| {
        let server = Server::start(vec![reply(429, &format!("{headers}\r\n"), b"")]);
        match Address::new(server.url("/file")).get(None) {
            Err(Error::Temporary { wait, .. }) => Some(wait.as_secs()),
            _ => None,
        }
    };
    assert_eq!(wait("Retry-After: 7"), Some(7));
    assert_eq!(wait("Retry-After: soon"), Some(0));
    assert_eq!(wait("Retry-After: 86400"), None);
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(90));
    assert!((30..=90).contains(&wait(&format!("Retry-After: {date}")).unwrap()));
    assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=55"), Some(55));
    assert_eq!(wait("RateLimit: \"api\";r=9;t=200, \"resolvers\"; t=7; r=0"), Some(7));
    assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=55\r\nRetry-After: 3"), Some(3));
    assert_eq!(wait("RateLimit: \"resolvers\";r=0;t=86400"), None);
}

#[test]
fn resumes_whether_or_not_the_server_knows_ranges() {
    for mishaps in [vec![Cut], vec![Cut, Reply(ok(DIGITS.as_bytes()))]] {
        let (server, address) = serving_digits(mishaps);
        assert_eq!(download(&address).unwrap(), DIGITS);
        assert_eq!(server.downloads_of("/file"), [0, 5]);
    }
}

#[test]
fn a_later_call_continues_unless_the_file_has_changed() {
    for (content, resumed_at) in [(DIGITS, 5), ("another file", 0)] {
        let (server, address) = serving_digits(vec![Cut, Reply(reply(404, "", b""))]);
        let folder = tempdir().unwrap();
        assert!(download_into(folder.path(), &address).unwrap_err().ends_with("status 404"));
        server.put("/file", content, vec![]);
        address.download(&folder.path().join("file")).unwrap();
        assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), content);
        assert_eq!(server.downloads_of("/file"), [0, 5, resumed_at]);
    }
}

#[test]
fn does_not_join_halves_of_different_files() {
    let changed = reply(206, "Content-Range: bytes 5-9/10\r\nETag: \"new\"\r\n", b"fghij");
    for second in [changed, reply(416, "", b"")] {
        let (_, address) = serving_digits(vec![Cut, Reply(second), Reply(ok(b"abc"))]);
        assert_eq!(download(&address).unwrap(), "abc");
    }
}

#[test]
fn downloads_that_no_lock_keeps_apart_all_get_the_whole_file() {
    let (server, folder) = (Server::start(vec![]), tempdir().unwrap());
    let content = DIGITS.repeat(10_000);
    // All three are cut at the half, and then each sends the second half to the same partial file.
    server.put("/file", content.as_str(), vec![Cut, Cut, Cut]);
    let (address, to) = (Address::new(server.url("/file")), folder.path().join("file"));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| address.download(&to).unwrap());
        }
    });
    assert!(fs::read_to_string(to).unwrap() == content);
}

#[test]
fn the_first_bytes_alone_can_be_had_whether_or_not_the_server_knows_ranges() {
    for mishaps in [vec![], vec![Cut], vec![Reply(ok(DIGITS.as_bytes()))]] {
        let (server, address) = serving_digits(mishaps);
        assert_eq!(download(&Address { first_bytes: Some(7), ..address }).unwrap(), "0123456");
        assert!(server.requests()[1].contains("range: bytes=0-6"));
    }
}

#[test]
fn gives_up_on_a_file_that_makes_no_headway() {
    let (server, address) = serving_digits((0..20).map(|_| Cut).collect());
    assert!(download(&address).unwrap_err().contains("/file: cut short after 5 bytes"));
    // The first round of tries gets half of the file, and the second nothing.
    assert_eq!(server.downloads_of("/file").len(), 2 * (1 + PAUSES.len()));
}

#[test]
fn refuses_at_once_what_a_retry_cannot_mend() {
    let huge = b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999999\r\n\r\n";
    for (answer, expected) in [
        (reply(404, "", b""), "the server answered with status 404"),
        (ok(b"\n<!DOCTYPE html><p>Sign in"), "is a web page"),
        (huge.into(), "larger than the limit of 64 GiB"),
    ] {
        let server = Server::start(vec![answer; 2]);
        let message = download(&Address::new(server.url("/file"))).unwrap_err();
        assert!(message.contains(expected), "{message}");
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn each_check_passes_over_a_wrong_file_for_the_right_one() {
    let server = Server::start(vec![]);
    server.put("/wrong", "hello", vec![]);
    server.put("/right", "hello\n", vec![]);
    for known in [
        "bytes = 6",
        "sha256 = '5891b5b522d5df086d0ff0b110fbd9d21bb4fc7163af34d08286a2e846f6be03'",
        "md5 = 'b1946ac92492d2347c6235b4d2611184'",
        "git_blob = 'ce013625030ba8dba906f756967f9e9ca394464a'",
    ] {
        let addresses: [Address; 2] = ["/wrong", "/right"]
            .map(|path| toml::from_str(&format!("url = '{}'\n{known}", server.url(path))).unwrap());
        let folder = tempdir().unwrap();
        let to = folder.path().join("file");
        try_in_turn(&addresses, |address| address.download(&to)).unwrap();
        assert_eq!(fs::read(to).unwrap(), b"hello\n", "{known}");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn asking_gives_the_size_and_passes_over_what_is_not_the_file() {
    let (server, file) = serving_digits(vec![]);
    server.put("/page", "<html>Over quota", vec![]);
    let [gone, page] = ["/gone", "/page"].map(|path| Address::new(server.url(path)));
    let addresses = [gone, page, Address { bytes: Some(5), ..file.clone() }, file];
    assert_eq!(first_that_answers(&addresses).unwrap(), &addresses[3]);
    assert_eq!(addresses[3].ask().unwrap(), Some(10));
    assert!(server.downloads_of("/file").is_empty());
}

#[test]
fn a_stale_token_does_not_block_a_public_file() {
    let server = Server::start(vec![reply(401, "", b""), ok(b"hello")]);
    let address = Address::new(server.url("/file")).with_token(Some("stale".into()));
    assert_eq!(address.ask().unwrap(), Some(5));
    assert!(server.requests()[0].contains("authorization: bearer stale"));
    assert!(!server.requests()[1].contains("authorization"));
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let server = Server::start(vec![]);
    let url = server.url("/file?key=secret").replace("://", "://ann:secret@");
    let address: Address = toml::from_str(&format!("url = '{url}'")).unwrap();
    assert_eq!(address.url.to_string(), server.url("/file?key=***"));
    let refused = address.ask().unwrap_err();
    assert!(matches!(refused, Error::Status { status: 404, .. }), "{refused}");
    let request = &server.requests()[0];
    assert!(request.contains("get /file?key=secret ") && request.contains("authorization: basic"));

    let malformed = ["ann:secret@", "http://ann:top secret@"]
        .map(|start| Address::new(server.url("/").replace("http://", start)).ask().unwrap_err());
    let mistyped = [format!("a = [{{ url = '{url}' ]"), format!("\na = ['{url}']")]
        .map(|text| parse_sources(&text, Path::new("f")).unwrap_err());
    assert!(mistyped[1].to_string().starts_with("f: line 2: invalid type"), "{}", mistyped[1]);
    let address = address.with_token(Some("secret".into()));
    let shown = format!("{address:?} {refused:?} {malformed:?} {mistyped:?}");
    assert!(!shown.contains("secret"), "{shown}");
}

#[test]
fn offline_asks_nothing() {
    if !is_offline() {
        return again_with("DSGSEG_OFFLINE", "1", "offline_asks_nothing");
    }
    let (server, address) = serving_digits(vec![]);
    assert!(download(&address).unwrap_err().ends_with("/file: DSGSEG_OFFLINE is set"));
    assert!(server.requests().is_empty());
}

#[test]
fn a_socks_proxy_carries_the_request() {
    const PROXY: &str = "socks5h://127.0.0.1:";
    if std::env::var("ALL_PROXY").is_ok_and(|proxy| proxy.starts_with(PROXY)) {
        // No such host exists, so only the proxy can serve it.
        let size = Address::new("http://corpus.invalid/file").ask().unwrap();
        return assert_eq!(size, Some("through corpus.invalid".len() as u64));
    }
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = format!("{PROXY}{}", listener.local_addr().unwrap().port());
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        let mut reader = BufReader::new(stream.try_clone().unwrap());
        let mut take = |count: u8| {
            let mut bytes = vec![0; count.into()];
            reader.read_exact(&mut bytes).map(|()| bytes).unwrap()
        };
        // RFC 1928: the client's methods, "no password", its target by name, "connected".
        let methods = take(2)[1];
        take(methods);
        stream.write_all(&[5, 0]).unwrap();
        let length = take(5)[4];
        let (host, _port) = (take(length), take(2));
        stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).unwrap();
        reader.lines().map(io::Result::unwrap).take_while(|line| !line.is_empty()).for_each(drop);
        stream.write_all(&ok(&[b"through ", &host[..]].concat())).unwrap();
    });
    again_with("ALL_PROXY", &proxy, "a_socks_proxy_carries_the_request");
}
