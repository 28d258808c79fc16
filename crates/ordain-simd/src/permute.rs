//! Kernels that use shuffles within a vector register instead of loading each value by its index.

use crate::{Isa, selection};

/// A lookup table with fewer entries than this fits in vector registers.
pub const SMALL_TABLE: usize = 16;

/// Copies the values whose bits are set in `bitmap` to the front of `out`, which needs room for 64
/// extra values. `places` returns the indices of the set bits, and is called only on the scalar
/// path, as for a sparse bitmap.
#[inline(always)]
pub fn compress<'p>(
    isa: Isa,
    bitmap: &[u64],
    places: impl FnOnce() -> &'p [u32],
    values: &[f64],
    out: &mut [f64],
) {
    let count: u32 = bitmap.iter().map(|bits| bits.count_ones()).sum();
    let words = bitmap.iter().rposition(|&bits| bits != 0).map_or(0, |last| last + 1);
    let (whole, _) = values.as_chunks::<64>();
    let is_dense = count as usize > 16 * words && words <= whole.len();
    let Some(avx2) = isa.avx2().filter(|_| is_dense) else {
        return selection::gather(values, places(), out, |value| value);
    };
    let mut count = 0;
    for (&bits, values) in bitmap[..words].iter().zip(whole) {
        avx2.compress(
            bits,
            values,
            out[count..].first_chunk_mut().expect("the caller leaves slack"),
        );
        count += bits.count_ones() as usize;
    }
}

/// Sets each output to the table entry at the matching index in `places`, or to NaN if the index is
/// out of range. `entries` holds the bit patterns of `f64`s.
pub fn look_up(isa: Isa, entries: &[u64], places: &[[u32; 8]], out: &mut [[f64; 8]]) {
    let mut table = [f64::NAN.to_bits(); SMALL_TABLE];
    table[..SMALL_TABLE - 1][..entries.len()].copy_from_slice(entries);
    if let Some(avx2) = isa.avx2() {
        return avx2.look_up(&table, places, out);
    }
    for (out, &place) in out.as_flattened_mut().iter_mut().zip(places.as_flattened()) {
        *out = f64::from_bits(table[(place as usize).min(SMALL_TABLE - 1)]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_chosen_values_come_in_order() {
        let bitmap = [0x8000_0001_0000_0005, 0, u64::MAX, 0xf0f0_0000_00ff_1234, 0x3f7];
        let values: Vec<_> = (0..320).map(f64::from).collect();
        let mut wanted = values.clone();
        wanted.retain(|&row| bitmap[row as usize / 64] >> (row as usize % 64) & 1 == 1);
        for isa in [Isa::Avx2, Isa::Portable] {
            let mut out = vec![0.0; wanted.len() + 64];
            let places: Vec<_> = wanted.iter().map(|&row| row as u32).collect();
            compress(isa, &bitmap, || &places, &values, &mut out);
            assert_eq!(out[..wanted.len()], wanted);
        }
    }

    #[test]
    fn a_place_beyond_the_table_is_nan() {
        let entries: Vec<_> = (0..15).map(|at| (f64::from(at) + 0.1).to_bits()).collect();
        for isa in [Isa::Avx2, Isa::Portable] {
            let mut out = [[0.0; 8]];
            look_up(isa, &entries, &[[3, 14, 0, 8, 7, 15, 16, u32::MAX]], &mut out);
            assert_eq!(out[0][..5], [3.1, 14.1, 0.1, 8.1, 7.1]);
            assert!(out[0][5..].iter().all(|number| number.is_nan()));
        }
    }
}
