use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::Duration;

use dsgseg_files::{Progress, is_web_page};
use ureq::http::Response;
use ureq::{Body, BodyReader};

use crate::client::{self, Failure};
use crate::{Error, Result};

/// The waits before each new try. Receiving more of the file starts the list again.
const PAUSES: [Duration; 3] =
    [Duration::from_millis(200), Duration::from_millis(800), Duration::from_millis(2000)];
const MAX_BYTES: u64 = 64 << 30;

/// Downloads a file of at most 64 GiB, showing progress and resuming a broken transfer. `to`
/// appears only once it is whole. A web page is refused.
pub fn download(url: &str, to: &Path) -> Result<()> {
    download_as(url, None, to)
}

pub(crate) fn download_as(url: &str, token: Option<&str>, to: &Path) -> Result<()> {
    let mut body = BufReader::with_capacity(1 << 16, Download::open(url, token)?);
    dsgseg_files::write_with(to, |file| {
        if is_web_page(body.fill_buf()?) {
            return Err(io::Error::other(Error::WebPage { origin: url.into() }));
        }
        io::copy(&mut body, file).map(drop)
    })
    .map_err(|error| match error {
        dsgseg_files::Error::Write { path, cause } => {
            Error::unwrap_or(cause, |cause| dsgseg_files::Error::Write { path, cause }.into())
        }
        other => other.into(),
    })
}

/// A remote file as one unbroken stream. Its read errors wrap an [`Error`].
pub(crate) struct Download {
    url: String,
    token: Option<String>,
    body: BodyReader<'static>,
    length: Option<u64>,
    etag: Option<String>,
    position: u64,
    failures: usize,
    progress: Progress,
}

impl Download {
    pub(crate) fn open(url: &str, token: Option<&str>) -> Result<Self> {
        client::refuse_if_offline(url)?;
        let mut failures = 0;
        let response = loop {
            match client::get(url, token, 0) {
                Ok(response) => break response,
                Err(Failure { error, passing: true }) => pause_or_give_up(&mut failures, error)?,
                Err(Failure { error, .. }) => return Err(error),
            }
        };
        let length = response.body().content_length();
        check_size(url, length.unwrap_or(0))?;
        tracing::info!("downloading {url}");
        let name = url.split('?').next().and_then(|path| path.rsplit('/').next());
        Ok(Self {
            url: url.into(),
            token: token.map(String::from),
            length,
            etag: header(&response, "etag"),
            body: response.into_body().into_reader(),
            position: 0,
            failures: 0,
            progress: Progress::bytes(name.unwrap_or(url), length),
        })
    }

    fn read_on(&mut self, buffer: &mut [u8]) -> Result<usize> {
        loop {
            match self.body.read(buffer) {
                Ok(count) => {
                    self.position += count as u64;
                    self.failures = 0;
                    self.progress.advance(count as u64);
                    return check_size(&self.url, self.position).map(|()| count);
                }
                Err(cause) => self.resume(cause)?,
            }
        }
    }

    fn resume(&mut self, cause: io::Error) -> Result<()> {
        let transfer = |cause| Error::Transfer { url: self.url.clone(), cause };
        let broken = |cause| transfer(format!("cut short after {} bytes ({cause})", self.position));
        let mut error = broken(cause);
        loop {
            pause_or_give_up(&mut self.failures, error)?;
            let response = match client::get(&self.url, self.token.as_deref(), self.position) {
                Ok(response) => response,
                Err(failure) => {
                    error = failure.error;
                    continue;
                }
            };
            // A server that ignores the range sends the whole file again.
            let from = if response.status() == 206 { self.position } else { 0 };
            let length = response.body().content_length().map(|rest| rest.saturating_add(from));
            if header(&response, "etag") != self.etag
                || self.length.is_some_and(|_| length != self.length)
            {
                return Err(transfer("the file changed during the download".into()));
            }
            let mut body = response.into_body().into_reader();
            let seen = self.position - from;
            match io::copy(&mut (&mut body).take(seen), &mut io::sink()) {
                Ok(skipped) if skipped == seen => {
                    self.body = body;
                    return Ok(());
                }
                Ok(_) => error = broken(io::ErrorKind::UnexpectedEof.into()),
                Err(cause) => error = broken(cause),
            }
        }
    }
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.read_on(buffer).map_err(io::Error::other)
    }
}

fn pause_or_give_up(failures: &mut usize, error: Error) -> Result<()> {
    let Some(&pause) = PAUSES.get(*failures) else { return Err(error) };
    tracing::warn!("{error}; trying again");
    *failures += 1;
    std::thread::sleep(pause);
    Ok(())
}

fn check_size(url: &str, bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
    Err(Error::Transfer { url: url.into(), cause })
}

fn header(response: &Response<Body>, name: &str) -> Option<String> {
    Some(response.headers().get(name)?.to_str().ok()?.to_owned())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::test_support::{Server, ok, reply};

    const HALF: &[u8] = b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\n01234";

    /// The file or the error from a server that gives these replies, and the requests it had.
    fn outcome(replies: Vec<Vec<u8>>) -> (std::result::Result<String, String>, Vec<String>) {
        let server = Server::start(replies);
        let folder = tempfile::tempdir().unwrap();
        let to = folder.path().join("file");
        let result = download(&server.url("file"), &to);
        let left = fs::read_dir(&folder).unwrap().count();
        assert_eq!(left, usize::from(result.is_ok()), "only a whole file may be left");
        let result = result.map(|()| fs::read_to_string(to).unwrap());
        (
            result.map_err(|error| error.to_string().replace(&server.url("file"), "URL")),
            server.requests(),
        )
    }

    #[test]
    fn follows_a_relative_redirect_and_retries_a_busy_server() {
        let moved = reply(307, "Location: /elsewhere\r\n", b"");
        let (file, requests) = outcome(vec![reply(503, "", b""), moved, ok(b"text")]);
        assert_eq!(file.unwrap(), "text");
        assert!(requests[2].starts_with("get /elsewhere "));
    }

    #[test]
    fn resumes_whether_or_not_the_server_knows_ranges() {
        for second in [reply(206, "", b"56789"), ok(b"0123456789")] {
            let (file, requests) = outcome(vec![HALF.into(), second]);
            assert_eq!(file.unwrap(), "0123456789");
            assert!(requests[1].contains("range: bytes=5-"));
        }
    }

    #[test]
    fn does_not_join_halves_of_different_files() {
        let (file, _) = outcome(vec![HALF.into(), reply(206, "ETag: \"new\"\r\n", b"fghij")]);
        assert_eq!(file.unwrap_err(), "cannot download URL: the file changed during the download");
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
    fn offline_asks_nothing() {
        if client::is_offline() {
            let (file, requests) = outcome(vec![ok(b"text")]);
            assert_eq!(file.unwrap_err(), "cannot download URL: DSGSEG_OFFLINE is set");
            assert!(requests.is_empty());
        } else {
            // Setting a variable would disturb the other tests, so this one runs again alone.
            let child = std::process::Command::new(std::env::current_exe().unwrap())
                .arg("offline_asks_nothing")
                .env("DSGSEG_OFFLINE", "1")
                .output();
            assert!(String::from_utf8_lossy(&child.unwrap().stdout).contains("ok. 1 passed"));
        }
    }
}
