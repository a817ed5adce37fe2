//! A loopback web server and small archives, for the tests of every crate that downloads.

#![allow(dead_code, reason = "each crate uses a part")]

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// What happens to one download. A request for a file's first bytes alone is always answered.
pub(crate) enum Mishap {
    /// This is sent in place of the file.
    Reply(Vec<u8>),
    /// The connection closes halfway through the file.
    Cut,
    /// Half of the file, and then silence until the client is gone.
    Stall,
}

/// Gives the replies that it was started with, in turn. After those it serves files, with ranges.
#[derive(Clone)]
pub(crate) struct Server {
    pub(crate) root: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    replies: VecDeque<Vec<u8>>,
    files: HashMap<String, (Vec<u8>, VecDeque<Mishap>)>,
    requests: Vec<String>,
    /// Each download's path and first byte.
    downloads: Vec<(String, usize)>,
}

impl Server {
    pub(crate) fn start(replies: Vec<Vec<u8>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let root = format!("http://{}", listener.local_addr().unwrap());
        let state = State { replies: replies.into(), ..State::default() };
        let server = Self { root, state: Arc::new(Mutex::new(state)) };
        let answering = server.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                // The client may hang up early.
                let _ = answering.answer(stream);
            }
        });
        server
    }

    pub(crate) fn put(&self, path: &str, content: impl Into<Vec<u8>>, mishaps: Vec<Mishap>) {
        self.state.lock().unwrap().files.insert(path.into(), (content.into(), mishaps.into()));
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}{path}", self.root)
    }

    /// The head of each request so far, in lower case.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The first byte of each download of `path` so far.
    pub(crate) fn downloads_of(&self, path: &str) -> Vec<usize> {
        let downloads = &self.state.lock().unwrap().downloads;
        downloads.iter().filter(|(asked, _)| asked == path).map(|&(_, from)| from).collect()
    }

    fn answer(&self, mut stream: TcpStream) -> io::Result<()> {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
        let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
        let range = head.iter().find_map(|line| line.strip_prefix("range: bytes="));
        let (from, last) = range.unwrap_or("0-").split_once('-').unwrap();
        let from: usize = from.parse().unwrap();

        let mut state = self.state.lock().unwrap();
        state.requests.push(head.join("\n").to_lowercase());
        if let Some(reply) = state.replies.pop_front() {
            return stream.write_all(&reply);
        }
        let Some((content, mishaps)) = state.files.get_mut(path) else {
            return stream.write_all(&reply(404, "", b""));
        };
        let size = content.len();
        let end = last.parse().map_or(size, |last: usize| size.min(last + 1));
        let answer = if range.is_some() {
            let header = format!("Content-Range: bytes {from}-{}/{size}\r\n", end - 1);
            reply(206, &header, &content[from..end])
        } else {
            ok(content)
        };
        if range == Some("0-255") {
            return stream.write_all(&answer);
        }
        let mishap = mishaps.pop_front();
        state.downloads.push((path.to_owned(), from));
        drop(state);

        let second_half = size - size / 2;
        match mishap {
            None => stream.write_all(&answer),
            Some(Mishap::Reply(reply)) => stream.write_all(&reply),
            Some(Mishap::Cut) => stream.write_all(&answer[..answer.len() - second_half]),
            Some(Mishap::Stall) => {
                stream.write_all(&answer[..answer.len() - second_half])?;
                stream.read(&mut [0]).map(drop)
            }
        }
    }
}

pub(crate) fn ok(body: &[u8]) -> Vec<u8> {
    reply(200, "", body)
}

pub(crate) fn reply(status: u16, headers: &str, body: &[u8]) -> Vec<u8> {
    let length = body.len();
    let head = format!("HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n");
    [head.as_bytes(), headers.as_bytes(), b"\r\n", body].concat()
}

/// A gzipped tar of names and contents, with no check on the names. A name that ends in `@`
/// is a link.
pub(crate) fn tar_gz(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    let mut archive = tar::Builder::new(gzip);
    for (name, content) in files {
        let (name, content) = (name.as_ref(), content.as_ref());
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        if name.ends_with('@') {
            header.set_entry_type(tar::EntryType::Symlink);
        }
        header.set_size(content.len() as u64);
        header.set_cksum();
        archive.append(&header, content).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
