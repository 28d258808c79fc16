//! A fast path for the commonest `where`: a field compared with a value that is the same for all
//! rows. It tests many short spans directly in the column, with no batches and no registers.

use ordain_builtins::{Compare, Datum, Limit};
use ordain_simd::native::Avx2;
use ordain_simd::strip::WIDE;
use ordain_simd::{Isa, selection};

use crate::frame::{Frame, Rows, Slots};
use crate::interp::Cx;
use crate::specialise;
use crate::vector::{Comparand, Lane, Machine, Program, run_all};

/// A run of [`WIDE`] slots, with a bit set for each candidate that has not failed the test. Most
/// parents' children fit in one stride.
#[derive(Clone, Copy, Default)]
struct Stride {
    first_slot: u32,
    holds: u32,
}

/// Returns the rows that pass, as one group under the first enclosing row. Returns `None` if the
/// compared value faults or the program is not a column test.
pub fn column_filter(cx: &mut Cx, program: &Program, frame: &Frame) -> Result<Option<Rows>, Limit> {
    let Some((op, comparand)) = &program.test else { return Ok(None) };
    let value = match comparand {
        Comparand::Constant(value) => Some(value.clone()),
        // Any aggregate in the value is memoised, so computing the value again charges no more
        // work.
        Comparand::Uniform(operand) => {
            let machines = Machine::start(cx, program, frame, std::iter::once(0..1))?;
            run_all(cx, machines, |_, machine| Ok(machine.read(*operand, 0)))?.pop().flatten()
        }
    };
    let (isa, column) = (cx.options.isa, cx.state.column(program.columns[0].field));
    Ok(value.map(|value| match value {
        Datum::Number(number) => passing(isa, *op, column.numbers(), number, &frame.rows),
        word => passing(isa, *op, column.words(), word.word(), &frame.rows),
    }))
}

/// Returns the rows for which `column[slot] op value` holds. It uses three short loops, so that the
/// cache misses of many strides overlap.
fn passing<T: Lane>(isa: Isa, op: Compare, column: &[T], value: T, rows: &Rows) -> Rows {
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
    let mut slots = vec![0; count + selection::SLACK];
    isa.run(
        #[inline(always)]
        || {
            let mut done = 0;
            for stride in &strides {
                let Some(room) = slots[done..].first_chunk_mut() else { break };
                done += selection::list_bits(stride.holds, stride.first_slot, room);
            }
        },
    );
    slots.truncate(count);
    Rows::one_group(Slots::List(slots), count)
}

#[inline(always)]
fn strides_of(rows: &Rows) -> Vec<Stride> {
    let mut strides = vec![Stride::default(); rows.spans().len() + rows.len() / WIDE];
    let (unset, mut start, mut count) = (&mut strides[..], 0, 0);
    for span in rows.spans() {
        let (mut first_slot, mut left) = (span.slot, span.end - start);
        while left > WIDE as u32 {
            unset[count] = Stride { first_slot, holds: u32::MAX };
            (first_slot, left, count) = (first_slot + WIDE as u32, left - WIDE as u32, count + 1);
        }
        unset[count] = Stride { first_slot, holds: ((1_u64 << left) - 1) as u32 };
        (start, count) = (span.end, count + 1);
    }
    strides.truncate(count);
    strides
}

/// Clears the bits of the slots that fail the comparison, and returns how many slots pass.
#[inline(always)]
fn test<T: Lane>(
    column: &[T],
    strides: &mut [Stride],
    (avx2, op, value): (Option<Avx2>, Compare, T),
) -> usize {
    let mut count = 0;
    for Stride { first_slot, holds } in strides {
        let slot = *first_slot as usize;
        *holds &= match column.get(slot..slot + WIDE).and_then(<[T]>::as_array::<WIDE>) {
            Some(values) => T::holding(avx2, op, values, value),
            None => last_holding(op, &column[slot..], value),
        };
        count += holds.count_ones() as usize;
    }
    count
}

/// Compares the last values of a column, which are too few to fill a stride.
#[cold]
fn last_holding<T: Lane>(op: Compare, last: &[T], value: T) -> u32 {
    let padded: [T; WIDE] = std::array::from_fn(|at| last.get(at).copied().unwrap_or_default());
    T::holding(None, op, &padded, value)
}
