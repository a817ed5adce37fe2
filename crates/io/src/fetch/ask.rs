//! Asking whether an address serves its file, without downloading it.

use crate::fetch::client::{self, Failure, Retries};
use crate::fetch::{Address, Error, Result};

/// The first of the addresses that answers with the file.
pub fn first_that_answers(addresses: &[Address]) -> Result<&Address> {
    let mut failures = Vec::new();
    for address in addresses {
        match address.ask() {
            Ok(_) => return Ok(address),
            Err(error) => failures.push(error.to_string()),
        }
    }
    Err(Error::NoAddress(failures))
}

impl Address {
    /// Asks for the file's first bytes, and returns its size if the server tells it.
    pub fn ask(&self) -> Result<Option<u64>> {
        let mut retries = Retries::default();
        loop {
            match self.ask_once() {
                Ok(size) => return Ok(size),
                Err(failure) => retries.wait_or_give_up(failure)?,
            }
        }
    }

    /// A header of the server's own answer, before any redirect.
    pub fn header(&self, name: &str) -> Option<String> {
        client::first_header(self, name)
    }

    fn ask_once(&self) -> std::result::Result<Option<u64>, Failure> {
        let mut answer = client::get(self, Some("0-255"))?;
        answer.read_start(self)?;
        self.check_size(answer.size)?;
        Ok(answer.size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fetch::test_support::{Server, ok, reply};

    #[test]
    fn asking_gives_the_size_and_passes_over_what_is_not_the_file() {
        let part = reply(206, "Content-Range: bytes 0-1/9000\r\n", b"ab");
        let server = Server::start(vec![
            reply(404, "", b""),
            ok(b"<html>Over quota"),
            part.clone(),
            part.clone(),
            part,
        ]);
        let addresses = [(), (), (), ()].map(|()| Address::new(server.url("file")));
        let mut addresses = addresses.to_vec();
        (addresses[2].bytes, addresses[3].bytes) = (Some(5), Some(9000));
        assert_eq!(first_that_answers(&addresses).unwrap(), &addresses[3]);
        assert_eq!(addresses[0].ask().unwrap(), Some(9000));
        assert!(server.requests().iter().all(|request| request.contains("range: bytes=0-255")));
    }
}
