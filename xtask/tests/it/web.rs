//! A loopback server that stands in for Zenodo, GitHub and the model hub.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

/// What happens to one download in place of the file being sent. Requests for a file's first bytes
/// alone are always answered.
pub(crate) enum Mishap {
    /// 429, with a wait of one second.
    Busy,
    /// Half of the file, and then silence until the client is gone.
    Stall,
}

/// Serves files, with ranges. Any other path gets 404.
#[derive(Clone)]
pub(crate) struct Web {
    pub(crate) root: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    files: HashMap<String, (Vec<u8>, VecDeque<Mishap>)>,
    /// Each download's path and first byte.
    downloads: Vec<(String, usize)>,
}

impl Web {
    pub(crate) fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let root = format!("http://{}", listener.local_addr().unwrap());
        let web = Self { root, state: Arc::default() };
        let server = web.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|to| drop(server.answer(to)))
        });
        web
    }

    pub(crate) fn put(&self, path: &str, content: Vec<u8>, mishaps: Vec<Mishap>) {
        self.state.lock().unwrap().files.insert(path.into(), (content, mishaps.into()));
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
        let range =
            head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
        let from: usize = range.map_or(0, |(from, _)| from.parse().unwrap());
        let last: Option<usize> = range.and_then(|(_, last)| last.parse().ok());

        let mut state = self.state.lock().unwrap();
        let mut start = |status: u16, length: usize, header: &str| {
            let head = format!("Connection: close\r\nContent-Length: {length}\r\n{header}");
            write!(stream, "HTTP/1.1 {status} -\r\n{head}\r\n")
        };
        let Some((content, mishaps)) = state.files.get_mut(path) else { return start(404, 0, "") };
        let (content, mishap) = (content.clone(), mishaps.pop_front_if(|_| last.is_none()));
        state.downloads.extend(last.is_none().then(|| (path.to_owned(), from)));
        drop(state);

        let (size, end) =
            (content.len(), last.map_or(content.len(), |last| content.len().min(last + 1)));
        match (&mishap, range) {
            (Some(Mishap::Busy), _) => return start(429, 0, "Retry-After: 1\r\n"),
            (_, None) => start(200, size, "")?,
            _ => start(
                206,
                end - from,
                &format!("Content-Range: bytes {from}-{}/{size}\r\n", end - 1),
            )?,
        }
        let Some(Mishap::Stall) = mishap else { return stream.write_all(&content[from..end]) };
        stream.write_all(&content[from..size / 2])?;
        stream.read(&mut [0]).map(drop)
    }
}
