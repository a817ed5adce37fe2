//! The cached copy of a vector file, in which any word is two reads away.
//!
//! Its parts, all little-endian: the `f32` rows in the file's order; sorted `u128` slots, each a
//! word's key above its 32-bit row number; the first slot of each block of slots; a JSON
//! [`Header`]; and the header's length as a `u16`. Each row, each block, the first slots and the
//! header end in a checksum, so that a read checks just what it uses.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;

use dsgseg_io::{Fingerprint, SEAL_BYTES, seal, unseal};
use serde::{Deserialize, Serialize};

use super::reader::VectorReader;
use crate::{Result, cache, spelling};

/// What files call their entry for unknown words, in order of preference.
pub(super) const UNKNOWN: [&str; 4] = ["UNK", "<unk>", "<UNK>", "[UNK]"];
const SLOT: usize = size_of::<u128>();
/// Slots in a block. Each block's first slot stays in memory: 400 KB for three million words.
const BLOCK: usize = 128;

pub(super) struct Index {
    pub(super) header: Header,
    file: File,
    first_slots: Vec<u128>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The state of the vector file when it was read.
    pub(super) stamp: String,
    pub(super) identity: String,
    pub(super) width: usize,
    pub(super) has_capitals: bool,
    rows: u32,
    /// Fewer than `rows` if tokens repeat.
    slots: u32,
}

impl Header {
    fn row_start(&self, row: u32) -> u64 {
        u64::from(row) * (self.width * size_of::<f32>() + SEAL_BYTES) as u64
    }

    /// The byte offset of `slot`, which must be the first of a block or the total number of slots.
    fn slot_start(&self, slot: usize) -> u64 {
        self.row_start(self.rows) + (slot * SLOT + slot.div_ceil(BLOCK) * SEAL_BYTES) as u64
    }
}

impl Index {
    pub(super) fn open(entry: &Path) -> io::Result<Self> {
        let mut file = File::open(entry)?;
        let mut size = [0; 2];
        file.seek(SeekFrom::End(-2)).and_then(|_| file.read_exact(&mut size))?;
        let size = u16::from_le_bytes(size);
        let start = file.seek(SeekFrom::End(-2 - SEAL_BYTES as i64 - i64::from(size)))?;
        let header = read_at(&mut file, start, size.into())?;
        let header: Header = serde_json::from_slice(&header)?;

        let slots_end = header.slot_start(header.slots as usize);
        let size = (header.slots as usize).div_ceil(BLOCK) * SLOT;
        if slots_end + (size + SEAL_BYTES) as u64 != start {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let first_slots = slots(&read_at(&mut file, slots_end, size)?).collect();
        Ok(Self { header, file, first_slots })
    }

    /// Copies the word's vector into `row`, and says whether it has one.
    pub(super) fn read(&mut self, word: &str, row: &mut [f32]) -> io::Result<bool> {
        let key = spelling::key(word);
        let after = self.first_slots.partition_point(|slot| slot >> 32 <= key);
        let Some(first) = after.checked_sub(1).map(|block| block * BLOCK) else {
            return Ok(false);
        };
        let size = BLOCK.min(self.header.slots as usize - first) * SLOT;
        let block = read_at(&mut self.file, self.header.slot_start(first), size)?;
        let Some(slot) = slots(&block).find(|slot| slot >> 32 == key) else { return Ok(false) };
        let bytes = read_at(&mut self.file, self.header.row_start(slot as u32), size_of_val(row))?;
        for (value, read) in row.iter_mut().zip(cache::floats(&bytes)) {
            *value = read;
        }
        Ok(true)
    }
}

/// Copies a vector file to `entry`. A malformed file leaves nothing behind.
pub(super) fn build(reader: VectorReader, stamp: String, entry: &Path) -> Result<()> {
    match dsgseg_io::write_with(entry, |out| copy(reader, stamp, out)) {
        // A fault in the vector file must not be reported as one of writing the cache.
        Err(dsgseg_io::Error::Write { cause, .. }) => Err(cause
            .downcast()
            .unwrap_or_else(|cause| dsgseg_io::Error::writing(entry)(cause).into())),
        written => Ok(written?),
    }
}

fn copy(mut reader: VectorReader, stamp: String, out: &mut dyn Write) -> io::Result<()> {
    let mut values = vec![0.0; reader.width];
    let mut identity = Fingerprint::new();
    let mut capitalised = 0;
    let mut slots: Vec<u128> = Vec::new();
    while let Some(token) = reader.next(&mut values).map_err(io::Error::other)? {
        let row = cache::to_bytes(&values);
        identity.add(&token).add(&row);
        out.write_all(&seal(row))?;
        if token.chars().any(char::is_uppercase) && !UNKNOWN.contains(&token.as_str()) {
            capitalised += 1;
        }
        slots.push(spelling::key(&token) << 32 | slots.len() as u128);
    }

    let rows = slots.len() as u32;
    slots.sort_unstable();
    // Files list words by falling frequency, so of repeated tokens the first is the best.
    slots.dedup_by_key(|slot| *slot >> 32);
    let first_slots: Vec<u128> = slots.iter().step_by(BLOCK).copied().collect();
    for part in slots.chunks(BLOCK).chain([first_slots.as_slice()]) {
        out.write_all(&seal(part.iter().flat_map(|slot| slot.to_le_bytes()).collect()))?;
    }
    let header = serde_json::to_vec(&Header {
        stamp,
        identity: identity.hex(),
        width: values.len(),
        // A lower-cased file may still hold a few tokens such as `<PAD>`.
        has_capitals: capitalised > rows / 100,
        rows,
        slots: slots.len() as u32,
    })?;
    let size = header.len() as u16;
    out.write_all(&seal(header))?;
    out.write_all(&size.to_le_bytes())
}

/// The `size` bytes at `start`, if the checksum after them holds.
fn read_at(file: &mut File, start: u64, size: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size + SEAL_BYTES];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    unseal(bytes)
        .ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, "a checksum does not match"))
}

fn slots(bytes: &[u8]) -> impl Iterator<Item = u128> {
    let (slots, _) = bytes.as_chunks();
    slots.iter().map(|slot| u128::from_le_bytes(*slot))
}
