//! Finds the entities in which each of several links or enum fields has a given value.

use ordain_builtins::Datum;
use ordain_check::FieldId;
use ordain_world::{SlotList, State};
use smallvec::SmallVec;

use super::candidates::FEW;

/// This many entities are tested together, as a branch for each would often be mispredicted.
const AT_ONCE: usize = u32::BITS as usize;
/// Sifting this many entities takes about as long as using one that is found.
const SIFTED_PER_FOUND: usize = 8;

/// Puts the entities whose `fields` have `values` into `slots`, in canonical order. There must be at least
/// two fields. Returns how many entities it has looked at, and how many match in the first field, or `None`
/// if it would have to look at far more than `most`.
#[inline(never)]
pub fn intersect(
    state: &State,
    fields: &[FieldId],
    values: &[u32],
    most: usize,
    slots: &mut SlotList,
) -> Option<(usize, usize)> {
    let (schema, kind) = (state.schema(), state.schema()[fields[0]].kind);
    let count = |at: usize| state.count_matching(fields[at], &Datum::Word(values[at]));
    let of_first = count(0);
    let (mut indexed, mut fewest) = (0, of_first);
    for at in (1..fields.len()).take_while(|_| of_first > FEW) {
        // An index takes time to keep up, so one is built only for a link that is likely to pay.
        let targets = schema[fields[at]].ty.kind().map_or(0, |kind| state.count(kind));
        if fewest > FEW && fewest * targets > 2 * state.count(kind) && count(at) < fewest {
            (indexed, fewest) = (at, count(at));
        }
    }
    if fewest / SIFTED_PER_FOUND > most {
        return None;
    }
    let others = (0..fields.len()).filter(|&at| at != indexed);
    let tests: SmallVec<[_; 8]> =
        others.map(|at| (state.column(fields[at]).words(), values[at])).collect();
    slots.clear();
    match state.linking_to(fields[indexed], values[indexed]) {
        Some(all) => all.chunks(AT_ONCE).for_each(|some| {
            let equal = |&(words, wanted): &(&[u32], u32)| {
                bits(some, |slot| words[slot as usize] == wanted)
            };
            each_bit(&tests, equal, |at| slots.push(some[at]));
        }),
        None => state.each_child_range(kind, values[indexed], |range| {
            for first in range.clone().step_by(AT_ONCE) {
                let some = first as usize..(first as usize + AT_ONCE).min(range.end as usize);
                let equal = |&(words, wanted): &(&[u32], u32)| {
                    bits(&words[some.clone()], |word| word == wanted)
                };
                each_bit(&tests, equal, |at| slots.push(first + at as u32));
            }
        }),
    }
    Some((fewest, of_first))
}

/// Returns a bit for each of at most 32 `words` that passes `test`, without a branch for each.
#[inline(always)]
pub fn bits(words: &[u32], test: impl Fn(u32) -> bool) -> u32 {
    words.iter().rfold(0, |bits, &word| bits << 1 | u32::from(test(word)))
}

/// Gives `keep` the index of each bit that `passing` sets for all of `tests`.
#[inline(always)]
fn each_bit<T>(tests: &[T], passing: impl Fn(&T) -> u32, mut keep: impl FnMut(usize)) {
    let mut passed = u32::MAX;
    for test in tests {
        passed &= passing(test);
        if passed == 0 {
            return;
        }
    }
    while passed != 0 {
        keep(passed.trailing_zeros() as usize);
        passed &= passed - 1;
    }
}
