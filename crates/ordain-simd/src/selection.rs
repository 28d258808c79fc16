//! Turns a bitmap of rows into a selection vector: the list of the rows whose bits are set.

use ordain_builtins::lanes::end_chunk;

/// The spare capacity that an output needs, as [`list_bits`] may write this far past its results.
pub const SLACK: usize = 32;

/// For each value of a byte, the indices of its set bits.
static PLACES: [[u32; 8]; 256] = {
    let (mut places, mut at) = ([[0; 8]; 256], 0_usize);
    while at < 8 * 256 {
        let (byte, bit) = (at / 8, at % 8);
        if byte >> bit & 1 == 1 {
            places[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        }
        at += 1;
    }
    places
};

/// Writes `first` plus the index of each set bit to `out`, and returns the number of set bits. It
/// also writes garbage after the results, because a branch for each bit would be mispredicted.
#[inline(always)]
pub fn list_bits(mut bits: u32, first: u32, out: &mut [u32; SLACK]) -> usize {
    const FEW: usize = 4;
    let count = bits.count_ones() as usize;
    if count <= FEW {
        for place in &mut out[..FEW] {
            *place = first + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
            end_chunk();
        }
        return count;
    }
    for byte in 0..4 {
        let before = (bits & ((1 << (8 * byte)) - 1)).count_ones() as usize;
        let places = &PLACES[(bits >> (8 * byte)) as usize % 256];
        for (out, place) in out[before..before + 8].iter_mut().zip(*places) {
            *out = first + 8 * byte + place;
        }
    }
    count
}

/// Writes the indices of a bitmap's set bits to `out`, and returns how many there are. `out` needs
/// room for [`SLACK`] extra elements.
#[inline(always)]
pub fn list(bitmap: &[u64], out: &mut [u32]) -> usize {
    let mut count = 0;
    for (first, &word) in (0..).step_by(64).zip(bitmap).filter(|&(_, &word)| word != 0) {
        for half in [0, 32] {
            let room = out[count..].first_chunk_mut().expect("the caller leaves slack");
            count += list_bits((word >> half) as u32, first + half, room);
        }
    }
    count
}

/// For each of `rows`, writes the number of set bits before that row to `out`. `before_word` is a
/// scratch buffer.
#[inline(always)]
pub fn ranks(bitmap: &[u64], rows: &[u32], out: &mut [u32], before_word: &mut Vec<u32>) {
    let mut count = 0;
    before_word.clear();
    before_word.resize(bitmap.len() + 1, 0);
    for (before, word) in before_word[1..].iter_mut().zip(bitmap) {
        count += word.count_ones();
        *before = count;
    }
    let before_word = &before_word[..];
    for (rank, &row) in out.iter_mut().zip(rows) {
        let word = bitmap.get(row as usize / 64).copied().unwrap_or(0);
        *rank = before_word[row as usize / 64] + (word & !(u64::MAX << (row % 64))).count_ones();
    }
}

/// Writes the converted values at the indices `places` to `out`. The loop is unrolled by four, as
/// its overhead would otherwise cost as much as the copying.
#[inline(always)]
pub fn gather<T: Copy, U>(values: &[T], places: &[u32], out: &mut [U], convert: impl Fn(T) -> U) {
    let ((fours, rest), out) = (places.as_chunks::<4>(), &mut out[..places.len()]);
    for (places, out) in fours.iter().zip(out.as_chunks_mut::<4>().0) {
        for (&place, out) in places.iter().zip(out) {
            *out = convert(values[place as usize]);
        }
    }
    for (&place, out) in rest.iter().zip(&mut out[4 * fours.len()..]) {
        *out = convert(values[place as usize]);
    }
}

/// Returns `slots` as a range if they are consecutive, as the parents of sorted rows usually are.
#[inline(always)]
pub fn unbroken(slots: &[u32]) -> Option<std::ops::Range<usize>> {
    let range = *slots.first()? as usize..slots.last()?.checked_add(1)? as usize;
    let steps = slots.iter().zip(&slots[1..]).map(|(slot, next)| next.wrapping_sub(*slot));
    (range.len() == slots.len() && steps.fold(0, |odd, step| odd | (step ^ 1)) == 0)
        .then_some(range)
}

/// Returns whether all of `words` are the same. The loop has no early exit, so that it is vectorised.
#[inline(always)]
pub fn are_equal(words: &[u32]) -> bool {
    words.first().is_none_or(|first| words.iter().fold(0, |odd, word| odd | (word ^ first)) == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bitmap_lists_its_bits_and_ranks_them() {
        let bitmap = [0x8000_0001_0000_0005, 0, u64::MAX, 0xf0f0_0000_00ff_1234];
        let wanted: Vec<u32> = (0..256)
            .filter(|row| bitmap[row / 64] >> (row % 64) & 1 == 1)
            .map(|row| row as u32)
            .collect();
        let mut listed = vec![0; wanted.len() + SLACK];
        assert_eq!(list(&bitmap, &mut listed), wanted.len());
        assert_eq!(listed[..wanted.len()], wanted);

        let mut found = [0; 5];
        ranks(&bitmap, &[0, 3, 64, 130, 256], &mut found, &mut Vec::new());
        assert_eq!(found, [0, 2, 4, 6, wanted.len() as u32]);
    }
}
