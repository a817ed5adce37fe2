//! CRC-32 checksums that detect damage to cached data.

/// The size of the checksum that [`seal`] appends.
pub const SEAL_BYTES: usize = size_of::<u32>();

/// The bytes, followed by their checksum.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The bytes that were sealed, unless they have changed since.
pub fn unseal(mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let (content, checksum) = bytes.split_last_chunk()?;
    if crc32fast::hash(content).to_le_bytes() != *checksum {
        return None;
    }
    bytes.truncate(bytes.len() - SEAL_BYTES);
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_flipped_bit_or_lost_end_is_noticed() {
        let sealed = seal(b"123456789".to_vec());
        // The standard check value of CRC-32.
        assert_eq!(sealed[9..], 0xcbf4_3926_u32.to_le_bytes());
        assert_eq!(unseal(sealed.clone()).unwrap(), b"123456789");
        for place in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[place] ^= 1;
            assert_eq!((unseal(changed), unseal(sealed[..place].to_vec())), (None, None));
        }
    }
}
