//! Adds and strips the framing of a save. Without valid lengths and checksums, nearly every mutated
//! input would be rejected before it reached the reader.

use xxhash_rust::xxh3::xxh3_128;

const MAGIC: &[u8] = b"ORDAIN\x1aS";
const FORMAT_BYTES: usize = 4;
const LENGTH_BYTES: usize = 8;
const CHECKSUM_BYTES: usize = 16;

/// Returns the header and the body of a save of format 2.
pub fn sections(save: &[u8]) -> [&[u8]; 2] {
    let mut rest = &save[MAGIC.len() + FORMAT_BYTES..];
    [(); 2].map(|()| {
        let (length, after) = rest.split_first_chunk::<LENGTH_BYTES>().unwrap();
        let (contents, after) = after.split_at(u64::from_le_bytes(*length) as usize);
        rest = &after[CHECKSUM_BYTES..];
        contents
    })
}

pub fn body(save: &[u8]) -> &[u8] {
    sections(save)[1]
}

/// Returns a save of format 1 with this body, and the right length and checksum.
pub fn sealed(body: &[u8]) -> Vec<u8> {
    [MAGIC, &1_u32.to_le_bytes(), &section(body)].concat()
}

/// Returns a save of format 2 with this header and body, and the right lengths and checksums.
pub fn sealed_with(header: &[u8], body: &[u8]) -> Vec<u8> {
    [MAGIC, &2_u32.to_le_bytes(), &section(header), &section(body)].concat()
}

fn section(contents: &[u8]) -> Vec<u8> {
    let (length, checksum) = (contents.len() as u64, xxh3_128(contents));
    [&length.to_le_bytes()[..], contents, &checksum.to_le_bytes()].concat()
}
