use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Command;

use tempfile::{TempDir, tempdir};

use super::*;
use crate::fetch::client::PAUSES;
use crate::fetch::test_support::{Server, ok, reply};

const HALF: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n01234";
const RANGE: &str = "Content-Range: bytes 5-9/10\r\n";

/// The file, or the error with the server's address left out.
fn fetch(server: &Server, paths: &[&str], folder: &TempDir) -> std::result::Result<String, String> {
    let addresses = Vec::from_iter(paths.iter().map(|path| Address::new(server.url(path))));
    let to = folder.path().join("file");
    let result = download(&addresses, &to);
    assert_eq!(to.exists(), result.is_ok(), "only a whole file may appear");
    result.map_err(|error| error.to_string().replace(&server.url(""), ""))?;
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1, "the partial files are gone");
    Ok(fs::read_to_string(to).unwrap())
}

/// One call to a server that gives these replies, and the requests that it had.
fn outcome(replies: Vec<Vec<u8>>) -> (std::result::Result<String, String>, Vec<String>) {
    let server = Server::start(replies);
    (fetch(&server, &["URL"], &tempdir().unwrap()), server.requests())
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
    let (busy, moved) =
        (reply(429, "Retry-After: 0\r\n", b""), reply(307, "Location: /b\r\n", b""));
    let (file, requests) = outcome(vec![reply(503, "", b""), busy, moved, ok(b"text")]);
    assert_eq!(file.unwrap(), "text");
    assert!(requests[3].starts_with("get /b "));
}

#[test]
fn resumes_whether_or_not_the_server_knows_ranges() {
    for second in [reply(206, RANGE, b"56789"), ok(b"0123456789")] {
        let (file, requests) = outcome(vec![HALF.into(), second]);
        assert_eq!(file.unwrap(), "0123456789");
        assert!(requests[1].contains("range: bytes=5-"));
    }
}

#[test]
fn a_later_call_continues_at_the_address_that_sent_the_bytes() {
    let gone = || reply(404, "", b"");
    let page = ok(b"<html>Over quota");
    let replies = vec![gone(), HALF.into(), gone(), page, reply(206, RANGE, b"56789")];
    let (server, folder) = (Server::start(replies), tempdir().unwrap());
    let message = fetch(&server, &["a", "b", "c"], &folder).unwrap_err();
    assert!(message.contains("download a: the server") && message.contains("c is a web page"));
    assert_eq!(fetch(&server, &["a", "b", "c"], &folder).unwrap(), "0123456789");
    let last = &server.requests()[4];
    assert!(last.starts_with("get /b ") && last.contains("range: bytes=5-"), "{last}");
}

#[test]
fn does_not_join_halves_of_different_files() {
    let changed = reply(206, &format!("{RANGE}ETag: \"new\"\r\n"), b"fghij");
    for second in [changed, reply(416, "", b"")] {
        assert_eq!(outcome(vec![HALF.into(), second, ok(b"abcdefghij")]).0.unwrap(), "abcdefghij");
    }
}

#[test]
fn gives_up_on_a_file_that_is_always_cut_short() {
    let (file, requests) = outcome(vec![HALF.into(); 9]);
    assert!(file.unwrap_err().starts_with("cannot download URL: cut short after 5 bytes"));
    assert_eq!(requests.len(), 1 + PAUSES.len());
}

#[test]
fn refuses_at_once_what_a_retry_cannot_mend() {
    let huge = b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999999\r\n\r\n";
    for (answer, expected) in [
        (reply(404, "", b""), "the server answered with status 404"),
        (ok(b"\n<!DOCTYPE html><p>Sign in"), "URL is a web page"),
        (huge.into(), "larger than the limit of 64 GiB"),
    ] {
        let (file, requests) = outcome(vec![answer; 2]);
        assert!(file.as_ref().unwrap_err().contains(expected), "{file:?}");
        assert_eq!(requests.len(), 1);
    }
}

#[test]
fn a_file_with_the_wrong_hash_gives_way_to_the_next_address() {
    let (server, folder) =
        (Server::start(vec![ok(b"hallo\n"), ok(b"hello\n")]), tempdir().unwrap());
    let md5 = Some("b1946ac92492d2347c6235b4d2611184".to_owned());
    let addresses =
        ["a", "b"].map(|path| Address { md5: md5.clone(), ..Address::new(server.url(path)) });
    download(&addresses, &folder.path().join("file")).unwrap();
    assert_eq!(fs::read(folder.path().join("file")).unwrap(), b"hello\n");
}

#[test]
fn offline_asks_nothing() {
    if !client::is_offline() {
        return again_with("DSGSEG_OFFLINE", "1", "offline_asks_nothing");
    }
    let (file, requests) = outcome(vec![ok(b"text")]);
    assert_eq!(file.unwrap_err(), "cannot download URL: DSGSEG_OFFLINE is set");
    assert!(requests.is_empty());
}

#[test]
fn a_socks_proxy_carries_the_download() {
    const PROXY: &str = "socks5h://127.0.0.1:";
    if std::env::var("ALL_PROXY").is_ok_and(|proxy| proxy.starts_with(PROXY)) {
        let to = tempdir().unwrap();
        let to = to.path().join("file");
        // No such host exists, so only the proxy can serve it.
        download(&[Address::new("http://corpus.invalid/file")], &to).unwrap();
        return assert_eq!(fs::read(to).unwrap(), b"through corpus.invalid");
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
    again_with("ALL_PROXY", &proxy, "a_socks_proxy_carries_the_download");
}
