//! The commonest `where`, a field compared with a value that is the same for all rows. It is tested
//! where the column lies, with no batches and no registers.

use ordain_builtins::lanes::Isa;
use ordain_builtins::{Compare, Datum, Limit};
use ordain_world::Column;

use super::graph::{Op, Pure};
use super::kernels::bits;
use super::machine::Machine;
use super::prefetch::{RANGES_AHEAD, prefetch};
use super::program::{Instruction, Place, Program};
use crate::frame::{Frame, Rows};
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

fn sieve<T: Copy + PartialOrd + Default>(
    isa: Isa,
    op: Compare,
    column: &[T],
    value: T,
    rows: &Rows,
) -> Rows {
    let mut chosen = Rows {
        groups: Vec::with_capacity(rows.groups.len()),
        slots: Some(Vec::with_capacity(rows.len() / 8)),
    };
    specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => isa.run(#[inline(always)] || {
            let mut start = 0;
            for (at, group) in rows.groups.iter().enumerate() {
                                if let Some(ahead) = rows.groups.get(at + RANGES_AHEAD) {
                        prefetch(column.get(ahead.slot as usize..).and_then(<[T]>::first_chunk::<WIDTH>).map_or(&[], |values| values));
                    }
    let end = (group.slot + group.end - start) as usize;
                let mut slot = group.slot as usize;
                while slot < end {
                    let test = |values: &[T; WIDTH]| bits(values, |lane| OP.holds(&lane, &value));
                    let holds = match column[slot..].first_chunk() {
                        Some(values) => test(values),
                        None => test(&padded(&column[slot..])),
                    };
                    let within = u32::MAX >> (WIDTH - (end - slot).min(WIDTH));
                    chosen.list_bits((holds & within).into(), |bit| (slot + bit) as u32);
                    slot += WIDTH;
                }
                chosen.close_group(group.outer);
                start = group.end;
            }
        }));
    chosen
}

/// The last values of a column, filled up to the width.
#[cold]
fn padded<T: Copy + Default>(last: &[T]) -> [T; WIDTH] {
    std::array::from_fn(|at| last.get(at).copied().unwrap_or_default())
}
