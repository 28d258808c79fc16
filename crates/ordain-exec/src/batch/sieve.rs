//! The commonest `where`, a field compared with a value that is the same for all rows. It is tested
//! where the column lies, with no batches and no registers.

use ordain_builtins::lanes::Isa;
use ordain_builtins::native::{RANGES_AHEAD, prefetch};
use ordain_builtins::{Compare, Datum, Limit};
use ordain_world::Column;

use super::graph::{Op, Pure};
use super::kernels::Lane;
use super::machine::Machine;
use super::program::{Instruction, Place, Program};
use crate::frame::{Frame, Group, Rows};
use crate::row::Cx;
use crate::specialise;

/// The slots tested at a time. Most parents have no more children.
const WIDTH: usize = 32;

/// The rows for which the condition holds, if it has that shape and its value does not fault.
pub fn filter(cx: &mut Cx, program: &Program, frame: &Frame) -> Result<Option<Rows>, Limit> {
    let ([Instruction { op: Op::Pure(Pure::Compare(op)), args, .. }], [tested]) =
        (&program.body[..], &program.columns[..])
    else {
        return Ok(None);
    };
    let column = cx.state.column(tested.field);
    let has_shape = args[0] == tested.operand
        && args[1].place == Place::Uniform
        && !matches!(column, Column::Bool(_));
    // An aggregate in the value would be remembered, so trying it here first costs no more work.
    if !has_shape || frame.is_loose || frame.rows.slots.is_some() {
        return Ok(None);
    }
    let Some(machine) = Machine::start(cx, program, frame, 1)?.pop() else { return Ok(None) };
    let (value, isa) = (machine.read(args[1], 0), machine.isa);
    machine.retire(&mut cx.scratch.pool);
    Ok(value.map(|value| match value {
        Datum::Number(number) => sieve(isa, *op, column.numbers(), number, &frame.rows),
        word => sieve(isa, *op, column.words(), word.word(), &frame.rows),
    }))
}

fn sieve<T: Lane>(isa: Isa, op: Compare, column: &[T], value: T, rows: &Rows) -> Rows {
    let (mut groups, mut slots) = (rows.groups.clone(), Vec::with_capacity(rows.len() / 4));
    let avx2 = isa.avx2();
    let (chosen, kept) = specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => isa.run(#[inline(always)] || {
        let (groups, from, value) = (&mut groups[..], &rows.groups[..], value);
        let (mut start, mut chosen, mut kept) = (0, 0, 0);
        for (at, group) in from.iter().enumerate() {
            if let Some(ahead) = from.get(at + RANGES_AHEAD) {
                prefetch(column.get(ahead.slot as usize..ahead.slot as usize + WIDTH).unwrap_or_default());
            }
            let (mut slot, end, before) = (group.slot, group.slot + group.end - start, chosen);
            while slot < end {
                let holds = match column.get(slot as usize..).and_then(<[T]>::first_chunk::<WIDTH>) {
                    Some(values) => T::holding(avx2, OP, values, value),
                    None => last_holding(OP, &column[slot as usize..], value),
                };
                chosen = list(holds & u32::MAX >> (WIDTH as u32).saturating_sub(end - slot), slot, &mut slots, chosen);
                slot += WIDTH as u32;
            }
            groups[kept] = Group { outer: group.outer, end: chosen as u32, slot: 0 };
            (kept, start) = (kept + usize::from(chosen != before), group.end);
        }
        (chosen, kept)
    }));
    slots.truncate(chosen);
    groups.truncate(kept);
    Rows { groups, slots: Some(slots) }
}

/// Lists the slots of the set bits after the first `listed`, and gives the new count. It writes four at
/// a time, wanted or not, as a branch for each would be mispredicted.
#[inline(always)]
fn list(mut bits: u32, first_slot: u32, slots: &mut Vec<u32>, listed: usize) -> usize {
    if slots.len() < listed + WIDTH {
        slots.resize(listed + 16 * WIDTH, 0);
    }
    let count = listed + bits.count_ones() as usize;
    for four in slots[listed..listed + WIDTH].as_chunks_mut::<4>().0 {
        for slot in four {
            *slot = first_slot + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    count
}

/// Tests the last values of a column, which are fewer than the width.
#[cold]
fn last_holding<T: Lane>(op: Compare, last: &[T], value: T) -> u32 {
    let padded: [T; WIDTH] = std::array::from_fn(|at| last.get(at).copied().unwrap_or_default());
    T::holding(None, op, &padded, value)
}
