//! The cached copy of a vector file, in which any word is two reads away.
//!
//! Its parts, all little-endian: the `f32` rows in the file's order; sorted `u128` slots, each a
//! word's key above its 32-bit row number; the first slot of each block of slots; a JSON
//! [`Summary`]; and the summary's length as a `u16`.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use dsgseg_files::Fingerprint;
use serde::{Deserialize, Serialize};

use super::UNKNOWN;
use super::reader::Reader;
use crate::{Error, Result, cache, spelling};

const SLOT: usize = size_of::<u128>();
/// Slots in a block. Memory holds one slot for each: 400 KB for three million words.
const BLOCK: usize = 128;

pub(super) struct Index {
    pub(super) summary: Summary,
    file: Mutex<File>,
    first_slots: Vec<u128>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Summary {
    /// The state of the vector file when it was read.
    pub(super) stamp: String,
    pub(super) identity: String,
    pub(super) width: usize,
    pub(super) has_capitals: bool,
    rows: u32,
    /// Fewer than `rows` if tokens repeat.
    slots: u32,
}

impl Summary {
    fn row_start(&self, row: u32) -> u64 {
        u64::from(row) * (self.width * size_of::<f32>()) as u64
    }

    fn slot_start(&self, slot: usize) -> u64 {
        self.row_start(self.rows) + (slot * SLOT) as u64
    }
}

impl Index {
    pub(super) fn open(entry: &Path) -> io::Result<Self> {
        let mut file = File::open(entry)?;
        let size = read_at(&mut file, SeekFrom::End(-2), 2)?;
        let size = u16::from_le_bytes([size[0], size[1]]);
        let start = file.seek(SeekFrom::End(-2 - i64::from(size)))?;
        let summary = read_at(&mut file, SeekFrom::Start(start), size.into())?;
        let summary: Summary = serde_json::from_slice(&summary)?;

        let slots_end = summary.slot_start(summary.slots as usize);
        let size = (summary.slots as usize).div_ceil(BLOCK) * SLOT;
        if slots_end + size as u64 != start {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let first_slots = slots(&read_at(&mut file, SeekFrom::Start(slots_end), size)?).collect();
        Ok(Self { summary, file: Mutex::new(file), first_slots })
    }

    /// Copies the word's vector into `row`, and says whether it has one.
    pub(super) fn read(&self, word: &str, row: &mut [f32]) -> io::Result<bool> {
        let key = spelling::key(word);
        let after = self.first_slots.partition_point(|slot| slot >> 32 <= key);
        let Some(first) = after.checked_sub(1).map(|block| block * BLOCK) else {
            return Ok(false);
        };
        let size = BLOCK.min(self.summary.slots as usize - first) * SLOT;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        let block = SeekFrom::Start(self.summary.slot_start(first));
        let Some(slot) = slots(&read_at(&mut file, block, size)?).find(|slot| slot >> 32 == key)
        else {
            return Ok(false);
        };
        let start = SeekFrom::Start(self.summary.row_start(slot as u32));
        let bytes = read_at(&mut file, start, size_of_val(row))?;
        (row.iter_mut().zip(cache::floats(&bytes))).for_each(|(value, read)| *value = read);
        Ok(true)
    }
}

/// Copies a vector file to `entry`. A malformed file leaves nothing behind.
pub(super) fn build(reader: Reader, stamp: String, entry: &Path) -> Result<()> {
    let mut malformed = None;
    let written = dsgseg_files::write_with(entry, |out| {
        // A fault in the vector file must not be reported as one of writing the cache.
        copy(reader, stamp, out).or_else(|error| {
            malformed = Some(error.downcast::<Error>()?);
            Err(io::ErrorKind::InvalidData.into())
        })
    });
    malformed.map_or(written.map_err(Error::from), Err)
}

fn copy(mut reader: Reader, stamp: String, out: &mut dyn Write) -> io::Result<()> {
    let mut values = vec![0.0; reader.width()];
    let mut identity = Fingerprint::new();
    let mut capitalised = 0;
    let mut slots: Vec<u128> = Vec::new();
    while let Some(token) = reader.next(&mut values).map_err(io::Error::other)? {
        let row = cache::to_bytes(&values);
        out.write_all(&row)?;
        identity.add(&token).add(&row);
        capitalised +=
            u32::from(token.chars().any(char::is_uppercase) && !UNKNOWN.contains(&&*token));
        slots.push(spelling::key(&token) << 32 | slots.len() as u128);
    }

    let rows = slots.len() as u32;
    slots.sort_unstable();
    // Files list words by falling frequency, so of repeated tokens the first is the best.
    slots.dedup_by_key(|slot| *slot >> 32);
    for slot in slots.iter().chain(slots.iter().step_by(BLOCK)) {
        out.write_all(&slot.to_le_bytes())?;
    }
    let summary = serde_json::to_vec(&Summary {
        stamp,
        identity: identity.hex(),
        width: values.len(),
        // A lower-cased file may still hold a few tokens such as `<PAD>`.
        has_capitals: capitalised > rows / 100,
        rows,
        slots: slots.len() as u32,
    })?;
    out.write_all(&summary)?;
    out.write_all(&(summary.len() as u16).to_le_bytes())
}

fn read_at(file: &mut File, start: SeekFrom, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size];
    file.seek(start)?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn slots(bytes: &[u8]) -> impl Iterator<Item = u128> {
    let (slots, _) = bytes.as_chunks();
    slots.iter().map(|slot| u128::from_le_bytes(*slot))
}
