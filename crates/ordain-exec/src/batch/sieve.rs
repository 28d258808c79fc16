//! The commonest `where`, a field compared with a value that is the same for all rows. It is tested
//! where the column lies, with no batches and no registers.

use ordain_builtins::lanes::{Isa, WIDE, end_chunk};
use ordain_builtins::native::Avx2;
use ordain_builtins::{Compare, Datum, Limit};
use ordain_world::Column;

use super::lane::Lane;
use super::machine::Machine;
use super::program::{Comparand, Program};
use crate::frame::{Frame, Group, Rows};
use crate::row::Cx;
use crate::specialise;

/// The slots tested at a time. Most parents have no more children.
const WIDTH: usize = WIDE;

/// So many slots, with a bit for each that is a candidate and has not failed.
#[derive(Clone, Copy, Default)]
struct Stride {
    first_slot: u32,
    holds: u32,
}

/// The rows for which the condition holds, if it has that shape and its value does not fault.
pub fn filter(
    cx: &mut Cx,
    program: &Program,
    frame: &Frame,
    keeps_groups: bool,
) -> Result<Option<Rows>, Limit> {
    let (Some((op, comparand)), [tested]) = (&program.test, &program.columns[..]) else {
        return Ok(None);
    };
    let column = cx.state.column(tested.field);
    // An aggregate in the value would be remembered, so trying it here first costs no more work.
    if matches!(column, Column::Bool(_)) || frame.is_loose || frame.rows.slots.is_some() {
        return Ok(None);
    }
    let value = match comparand {
        Comparand::Constant(value) => Some(value.clone()),
        Comparand::Uniform(operand) => {
            let machine = Machine::alone(cx, program, frame)?;
            let value = machine.read(*operand, 0);
            machine.retire();
            value
        }
    };
    let isa = cx.options.isa;
    Ok(value.map(|value| match value {
        Datum::Number(number) => {
            sieve(isa, *op, column.numbers(), number, &frame.rows, keeps_groups)
        }
        word => sieve(isa, *op, column.words(), word.word(), &frame.rows, keeps_groups),
    }))
}

/// It goes in three short loops, so that the processor can wait for the values of many strides at once.
fn sieve<T: Lane>(
    isa: Isa,
    op: Compare,
    column: &[T],
    value: T,
    rows: &Rows,
    keeps_groups: bool,
) -> Rows {
    let (mut strides, avx2) = (
        isa.run(
            #[inline(always)]
            || strides_of(rows),
        ),
        isa.avx2(),
    );
    let count = specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => isa.run(#[inline(always)] || match avx2 {
        Some(_) => test(column, &mut strides, (avx2, OP, value)),
        None => test(column, &mut strides, (None, OP, value)),
    }));
    let mut slots = vec![0; count + WIDTH];
    isa.run(
        #[inline(always)]
        || list(&strides, &mut slots),
    );
    slots.truncate(count);
    let mut chosen = Rows { slots: Some(slots), ..Rows::plain(count) };
    if keeps_groups {
        chosen.groups = isa.run(
            #[inline(always)]
            || regrouped(&rows.groups, &strides),
        );
        chosen.drop_empty_groups();
    }
    chosen
}

#[inline(always)]
fn strides_of(rows: &Rows) -> Vec<Stride> {
    let mut strides = vec![Stride::default(); rows.groups.len() + rows.len() / WIDTH];
    let (unset, mut start, mut count) = (&mut strides[..], 0, 0);
    for group in &rows.groups {
        let (mut first_slot, mut left) = (group.slot, group.end - start);
        while left > WIDTH as u32 {
            unset[count] = Stride { first_slot, holds: u32::MAX };
            (first_slot, left, count) = (first_slot + WIDTH as u32, left - WIDTH as u32, count + 1);
        }
        unset[count] = Stride { first_slot, holds: ((1_u64 << left) - 1) as u32 };
        (start, count) = (group.end, count + 1);
    }
    strides.truncate(count);
    strides
}

/// Leaves the slots that pass, and gives their number.
#[inline(always)]
fn test<T: Lane>(
    column: &[T],
    strides: &mut [Stride],
    (avx2, op, value): (Option<Avx2>, Compare, T),
) -> usize {
    let mut count = 0;
    for Stride { first_slot, holds } in strides {
        let slot = *first_slot as usize;
        *holds &= match column.get(slot..slot + WIDTH).and_then(<[T]>::as_array::<WIDTH>) {
            Some(values) => T::holding(avx2, op, values, value),
            None => last_holding(op, &column[slot..], value),
        };
        count += holds.count_ones() as usize;
    }
    count
}

/// The groups, each ending where its chosen rows do.
#[inline(always)]
fn regrouped(groups: &[Group], strides: &[Stride]) -> Vec<Group> {
    let (mut groups, mut strides, mut start, mut chosen) = (groups.to_vec(), strides.iter(), 0, 0);
    for group in &mut groups {
        while start < group.end {
            chosen += strides.next().map_or(0, |stride| stride.holds.count_ones());
            start += WIDTH as u32;
        }
        start = std::mem::replace(&mut group.end, chosen);
    }
    groups
}

/// The places of the set bits of each byte.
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

/// Lists the slots that have passed. It writes more than are wanted, as a branch for each would be mispredicted.
#[inline(always)]
fn list(strides: &[Stride], slots: &mut [u32]) {
    const FEW: usize = 4;
    let mut done = 0;
    for &Stride { first_slot, mut holds } in strides {
        let Some(slots) = slots.get_mut(done..done + WIDTH) else { break };
        done += holds.count_ones() as usize;
        if holds.count_ones() as usize <= FEW {
            for slot in &mut slots[..FEW] {
                *slot = first_slot + holds.trailing_zeros();
                holds &= holds.wrapping_sub(1);
                end_chunk();
            }
            continue;
        }
        for byte in 0..WIDTH as u32 / 8 {
            let before = (holds & ((1 << (8 * byte)) - 1)).count_ones() as usize;
            let places = &PLACES[(holds >> (8 * byte)) as usize % 256];
            for (slot, place) in slots[before..before + 8].iter_mut().zip(*places) {
                *slot = first_slot + 8 * byte + place;
            }
        }
    }
}

/// Tests the last values of a column, which are fewer than the width.
#[cold]
fn last_holding<T: Lane>(op: Compare, last: &[T], value: T) -> u32 {
    let padded: [T; WIDTH] = std::array::from_fn(|at| last.get(at).copied().unwrap_or_default());
    T::holding(None, op, &padded, value)
}
