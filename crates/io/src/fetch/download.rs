//! Asking for a file, and downloading it whole.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::time::Duration;

use crate::fetch::client::{Answer, Version, with_retries};
use crate::fetch::{Address, Error, Result};
use crate::write::PARTIAL;
use crate::{Fingerprint, Progress};

const MAX_BYTES: u64 = 64 << 30;

/// The first of the addresses that answers with the file.
pub fn first_that_answers(addresses: &[Address]) -> Result<&Address> {
    try_in_turn(addresses, |address| address.ask().map(drop))
}

/// The first of the addresses for which `attempt` succeeds.
pub fn try_in_turn(
    addresses: &[Address],
    mut attempt: impl FnMut(&Address) -> Result<()>,
) -> Result<&Address> {
    let mut failures = Vec::new();
    for address in addresses {
        if let Some(failure) = failures.last() {
            tracing::warn!("{failure}; trying the next address");
        }
        match attempt(address) {
            Ok(()) => return Ok(address),
            // Another address would meet the same full disk.
            Err(error @ Error::File(_)) => return Err(error),
            Err(error) => failures.push(error.to_string()),
        }
    }
    Err(Error::NoAddress(failures))
}

impl Address {
    /// Asks for the file's first bytes, and returns its size if the server tells it.
    pub fn ask(&self) -> Result<Option<u64>> {
        Ok(with_retries(|| self.version())?.size)
    }

    /// Downloads a file of at most 64 GiB, unless `to` exists. It appears only once it is whole and
    /// checked. After any interruption, the next call continues from the bytes that have arrived.
    ///
    /// Processes that do this at once share one partial file. That needs no lock, because each
    /// writes the same bytes at the same offsets.
    pub fn download(&self, to: &Path) -> Result<()> {
        if to.is_file() {
            return Ok(());
        }
        let version = with_retries(|| self.version())?;
        let key =
            Fingerprint::new().add(format!("{:?} {} {version:?}", to.file_name(), self.url)).hex();
        let path = to.with_file_name(format!("{PARTIAL}{}", &key[..16]));
        let unwritable = crate::Error::writing(&path);
        let mut file = crate::lock::open_for_writing(&path)?;
        let received = file.seek(SeekFrom::End(0)).map_err(unwritable)?;

        tracing::info!("downloading {}", self.url);
        Download { address: self, version, path: &path, file, received }.finish()?;
        let checked = self.check(&path);
        if let Err(Error::Transfer { .. }) = checked {
            let _ = fs::remove_file(&path);
        }
        let moved = checked.and_then(|()| Ok(fs::rename(&path, to).map_err(unwritable)?));
        crate::remove_abandoned_writes(to.parent().unwrap_or(to));
        // Another process may have moved the file into place first.
        if to.is_file() { Ok(()) } else { moved }
    }

    /// Which version of the file is served, if its size and first bytes look right.
    fn version(&self) -> Result<Version> {
        let answer = self.get(Some("0-255"))?;
        let mut start = Vec::new();
        // A connection that breaks here is left for the download to deal with.
        let _ = answer.body.take(256).read_to_end(&mut start);
        if crate::is_web_page(&start) {
            return Err(self.failure("it is a web page; a login or a quota may be in the way"));
        }
        if let Some(size) = answer.version.size {
            self.check_limit(size)?;
            self.check_size(size)?;
        }
        Ok(answer.version)
    }

    fn check_limit(&self, bytes: u64) -> Result<()> {
        if bytes > MAX_BYTES {
            let cause = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
            return Err(self.failure(cause));
        }
        Ok(())
    }
}

/// A partial file, whose first `received` bytes are those of this version.
struct Download<'a> {
    address: &'a Address,
    version: Version,
    path: &'a Path,
    file: File,
    received: u64,
}

impl Download<'_> {
    fn finish(mut self) -> Result<()> {
        loop {
            let before = self.received;
            match with_retries(|| self.transfer()) {
                Ok(()) => break,
                // A poor connection that still makes headway is never given up on.
                Err(Error::Temporary { .. }) if self.received > before => {}
                Err(error) => return Err(error),
            }
        }
        // If the transfer started again, the earlier bytes may have gone further.
        let synced = self.file.set_len(self.received).and_then(|()| self.file.sync_all());
        Ok(synced.map_err(crate::Error::writing(self.path))?)
    }

    /// Asks for the rest of the file, or for all of it if the bytes so far are of no use.
    fn request(&self) -> Result<Answer> {
        let get_from = |start: u64| match self.address.first_bytes {
            Some(count) => self.address.get(Some(&format!("{start}-{}", count - 1))),
            None if start > 0 => self.address.get(Some(&format!("{start}-"))),
            None => self.address.get(None),
        };
        match get_from(self.received) {
            Ok(answer) if answer.start == 0 => Ok(answer),
            Ok(rest) if rest.start == self.received && rest.version == self.version => Ok(rest),
            Ok(_) | Err(Error::Status { status: 416, .. }) => get_from(0),
            Err(error) => Err(error),
        }
    }

    fn transfer(&mut self) -> Result<()> {
        let (address, unwritable) = (self.address, crate::Error::writing(self.path));
        if address.first_bytes.or(self.version.size) == Some(self.received) {
            return Ok(());
        }
        let Answer { start, version, body } = self.request()?;
        self.received = self.file.seek(SeekFrom::Start(start)).map_err(unwritable)?;
        let size = address.first_bytes.or(version.size);
        let left = size.map(|size| size.saturating_sub(start));
        let mut body = body.take(left.unwrap_or(u64::MAX));
        let progress = Progress::bytes("downloading", left);
        let mut buffer = vec![0; 1 << 16];
        loop {
            let received = self.received;
            let cut_short = |cause: io::Error| {
                let cause = format!("cut short after {received} bytes ({cause})");
                address.temporary(cause, Duration::ZERO)
            };
            let count = body.read(&mut buffer).map_err(cut_short)?;
            if count == 0 && size.is_some_and(|size| received < size) {
                return Err(cut_short(io::ErrorKind::UnexpectedEof.into()));
            } else if count == 0 {
                return Ok(());
            }
            self.file.write_all(&buffer[..count]).map_err(unwritable)?;
            self.received += count as u64;
            progress.advance(count as u64);
            address.check_limit(self.received)?;
        }
    }
}
