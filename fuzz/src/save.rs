//! The wrapping of a save, which would stop nearly every mutation before the reader saw it.

use xxhash_rust::xxh3::xxh3_128;

const MAGIC_AND_FORMAT: &[u8] = b"ORDAIN\x1aS\x01\0\0\0";
const LENGTH_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 16;

pub fn body(save: &[u8]) -> &[u8] {
    &save[MAGIC_AND_FORMAT.len() + LENGTH_BYTES..save.len() - CHECKSUM_BYTES]
}

/// A save with this body, and the right length and checksum.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    let (length, checksum) = ((body.len() as u64).to_le_bytes(), xxh3_128(body).to_le_bytes());
    [MAGIC_AND_FORMAT, &length, body, &checksum].concat()
}
