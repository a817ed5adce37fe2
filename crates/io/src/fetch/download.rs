//! Downloading a file from the first of its addresses that serves it whole.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use crate::Progress;
use crate::fetch::client::{self, Answer, Failure, Retries};
use crate::fetch::partial::{Label, Partial};
use crate::fetch::{Address, Error, Result};

const MAX_BYTES: u64 = 64 << 30;

/// Downloads a file of at most 64 GiB, unless `to` exists. It appears only once it is whole and
/// checked. After any interruption, the next call continues from the bytes that have arrived.
///
/// The caller holds the [`Lock`](crate::Lock) for making `to`, or what it is downloaded for.
pub fn download(addresses: &[Address], to: &Path) -> Result<()> {
    download_then(addresses, to, |_| Ok::<_, Error>(Ok::<_, Error>(())))
}

/// As [`download`], and then `accept` reads the file. If it returns `Ok(Err(_))`, the file is not
/// the one wanted: it is deleted, and the next address is tried.
pub fn download_then<E: From<Error>, Refusal: Display>(
    addresses: &[Address],
    to: &Path,
    mut accept: impl FnMut(&Address) -> std::result::Result<std::result::Result<(), Refusal>, E>,
) -> std::result::Result<(), E> {
    let partial = Partial::of(to);
    let mut addresses = Vec::from_iter(addresses);
    // The address that an earlier call got part of the file from goes first.
    addresses.sort_by_key(|address| partial.received_from(&address.url).is_none());

    let mut failures = Vec::new();
    for address in &addresses {
        let downloaded = if to.is_file() { Ok(()) } else { download_from(address, &partial, to) };
        let failure = match downloaded {
            // Another address would meet the same full disk.
            Err(error) if matches!(error, Error::File(_)) || addresses.len() == 1 => {
                return Err(error.into());
            }
            Err(error) => error.to_string(),
            Ok(()) => match accept(address)? {
                Ok(()) => return Ok(()),
                Err(refusal) => {
                    let _ = fs::remove_file(to);
                    refusal.to_string()
                }
            },
        };
        if failures.len() + 1 < addresses.len() {
            tracing::warn!("{failure}; trying the next address");
        }
        failures.push(failure);
    }
    Err(Error::NoAddress(failures).into())
}

fn download_from(address: &Address, partial: &Partial, to: &Path) -> Result<()> {
    let received = || partial.received_from(&address.url).map_or(0, |(_, count)| count);
    let (mut retries, mut furthest) = (Retries::default(), received());
    while let Err(failure) = transfer(address, partial) {
        // A poor connection that still makes headway is never given up on.
        if received() > furthest {
            (retries, furthest) = (Retries::default(), received());
        }
        retries.wait_or_give_up(failure).inspect_err(|_| {
            if received() > 0 {
                tracing::warn!(
                    "{} bytes are kept, and the next try continues from them",
                    received()
                );
            }
        })?;
    }
    address.check(&partial.bytes).inspect_err(|_| partial.remove())?;
    partial.move_to(to)
}

/// One request, for all of the file that `partial` lacks.
fn transfer(address: &Address, partial: &Partial) -> std::result::Result<(), Failure> {
    let label_of = |answer: &Answer| Label {
        url: address.url.clone(),
        size: answer.size,
        version: answer.version.clone(),
    };
    let mut answer = match partial.received_from(&address.url).filter(|(_, count)| *count > 0) {
        Some((label, count)) if label.size == Some(count) => return Ok(()),
        Some((label, count)) => match client::get(address, Some(&format!("{count}-"))) {
            Ok(answer) if answer.start == count && label_of(&answer) == label => {
                tracing::info!("continuing {} from byte {count}", address.url);
                return receive(address, answer, count, partial.append()?, partial);
            }
            Ok(answer) if answer.start == 0 => answer,
            // The file has changed, so the bytes that we have are of no use.
            Ok(_) | Err(Failure { error: Error::Status { status: 416, .. }, .. }) => {
                client::get(address, None)?
            }
            Err(failure) => return Err(failure),
        },
        None => client::get(address, None)?,
    };
    // Only an answer that looks right may replace the bytes from an earlier try.
    refuse_too_large(address, answer.size.unwrap_or(0))?;
    let start = answer.read_start(address)?;
    address.check_size(answer.size)?;
    tracing::info!("downloading {}", address.url);
    let mut file = partial.restart(&label_of(&answer))?;
    file.write_all(&start).map_err(|cause| partial.unwritable(cause))?;
    receive(address, answer, start.len() as u64, file, partial)
}

/// Appends the rest of the answer to `file`, which holds `received` bytes.
fn receive(
    address: &Address,
    mut answer: Answer,
    mut received: u64,
    mut file: File,
    partial: &Partial,
) -> std::result::Result<(), Failure> {
    let name = address.url.split('?').next().and_then(|path| path.rsplit('/').next());
    let left = answer.size.map(|size| size.saturating_sub(received));
    let progress = Progress::bytes(name.unwrap_or(&address.url), left);
    let mut buffer = vec![0; 1 << 16];
    loop {
        let count = match answer.body.read(&mut buffer) {
            Ok(0) if answer.size.is_none_or(|size| received >= size) => return Ok(()),
            Ok(0) => Err(io::ErrorKind::UnexpectedEof.into()),
            read => read,
        };
        let count = count.map_err(|cause| Failure::cut_short(address, received, cause))?;
        file.write_all(&buffer[..count]).map_err(|cause| partial.unwritable(cause))?;
        received += count as u64;
        progress.advance(count as u64);
        refuse_too_large(address, received).inspect_err(|_| partial.remove())?;
    }
}

fn refuse_too_large(address: &Address, bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!("it is larger than the limit of {} GiB", MAX_BYTES >> 30);
    Err(Error::Transfer { url: address.url.clone(), cause: cause.into() })
}

#[cfg(test)]
mod tests;
