//! Compresses the data of a page into text. `assets/unpack.js` decodes it.

use base64::Engine;

/// Compresses bytes with zlib, and encodes the result as base64.
fn bytes(bytes: &[u8]) -> String {
    base64::prelude::BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(bytes, 4))
}

pub(crate) fn json(value: &serde_json::Value) -> String {
    bytes(value.to_string().as_bytes())
}

/// Packs words as byte planes: the lowest byte of every word, then the second byte, and so on.
/// Grouping similar bytes improves compression.
pub(crate) fn words(words: &[u32]) -> String {
    let planes = (0..4).flat_map(|plane| words.iter().map(move |word| word.to_le_bytes()[plane]));
    bytes(&planes.collect::<Vec<_>>())
}

/// Packs numbers exactly, as byte planes. Each byte is stored as its difference from the one
/// before, so a series that changes slowly or evenly takes almost no room.
pub(crate) fn doubles(numbers: &[f64]) -> String {
    let planes = (0..8).flat_map(|plane| numbers.iter().map(move |it| it.to_le_bytes()[plane]));
    let mut previous = 0;
    let differences = planes.map(|byte| byte.wrapping_sub(std::mem::replace(&mut previous, byte)));
    bytes(&differences.collect::<Vec<_>>())
}
