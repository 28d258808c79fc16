//! The batch evaluator: expressions and runs of statements as straight-line programs of chains
//! and kernels, each of which works on a batch of rows.
//!
//! `lower` makes a graph of a typed tree, `schedule` joins its operations into chains, `places` gives
//! them registers, and `machine` runs the resulting `program`. It only notices *that* a row has
//! faulted; the row evaluator is then asked why.

mod bank;
mod bounds;
mod chain;
mod children;
mod cursor;
mod fold;
mod fuse;
mod graph;
mod kernels;
mod lane;
mod lower;
mod machine;
mod mask;
mod operate;
mod pass;
mod peel;
mod places;
mod program;
mod registers;
mod schedule;
mod sieve;
mod stages;
mod store;
mod terms;
mod writes;

pub use fold::{FoldPlan, fold_one};
pub use pass::Pass;
pub use program::Program;
pub use stages::{Stage, masked, stages};
pub use store::{store_in_order, store_scattered};

use ordain_builtins::Limit;

use self::graph::Class;
use self::machine::Machine;
use crate::frame::{Frame, Rows};
use crate::plan::Eval;
use crate::row::Cx;
use crate::vector::Vector;

/// The most rows in a batch.
const BATCH: usize = 4096;

/// The value of an expression in each row, and the rows in which it faults.
pub fn evaluate(cx: &mut Cx, eval: &Eval, frame: &Frame) -> Result<(Vector, Vec<u32>), Limit> {
    let parts = run_expression(
        cx,
        eval,
        frame,
        |rows| Vector::new(&eval.expr.ty, rows),
        |machine, values| {
            let (output, rows) = (machine.program.outputs[0], machine.batch.len);
            match values {
                Vector::Number(values) => {
                    values.extend_from_slice(&machine.numbers.slice(output)[..rows])
                }
                Vector::Word(values) if output.condition.is_some() => {
                    values.extend((0..rows).map(|lane| machine.word_at(output, lane)))
                }
                Vector::Word(values) => {
                    values.extend_from_slice(&machine.words.slice(output)[..rows])
                }
                Vector::Other(_) => {}
            }
        },
    )?;
    Ok(joined(parts, Vector::append).unwrap_or_else(|| (Vector::new(&eval.expr.ty, 0), Vec::new())))
}

/// The rows in which a condition holds, and those in which it faults. Unless it `keeps_groups`, the
/// rows may all be given to the first enclosing row.
pub fn filter(
    cx: &mut Cx,
    condition: &Eval,
    frame: &Frame,
    keeps_groups: bool,
) -> Result<(Rows, Vec<u32>), Limit> {
    if let Some(rows) = sieve::filter(cx, program(cx, condition, frame), frame, keeps_groups)? {
        return Ok((rows, Vec::new()));
    }
    let parts = run_expression(
        cx,
        condition,
        frame,
        |_| Rows::listed(),
        |machine, rows| {
            let holds = machine.holding(machine.program.outputs[0]);
            machine.isa.run(
                #[inline(always)]
                || machine.batch.select(&holds, rows),
            );
        },
    )?;
    Ok(joined(parts, Rows::append).unwrap_or_default())
}

/// What one thread made, and the rows that faulted in it.
type Part<T> = (T, Vec<u32>);

fn joined<T>(parts: Vec<Part<T>>, append: impl Fn(&mut T, T)) -> Option<Part<T>> {
    parts.into_iter().reduce(|mut whole, part| {
        append(&mut whole.0, part.0);
        whole.1.extend(part.1);
        whole
    })
}

fn program<'a>(cx: &Cx, eval: &'a Eval, frame: &Frame) -> &'a Program {
    eval.program.get_or_init(|| lower::expression(cx.engine, frame.layout, eval))
}

fn run_expression<T: Send>(
    cx: &mut Cx,
    eval: &Eval,
    frame: &Frame,
    start: impl Fn(usize) -> T + Sync,
    take: impl Fn(&Machine, &mut T) + Sync,
) -> Result<Vec<Part<T>>, Limit> {
    let program = program(cx, eval, frame);
    let state = cx.state;
    let shares = if program.may_share(frame) {
        cx.options.threads_for(frame.len(), program.steps_per_row)
    } else {
        1
    };
    let mut machines = Machine::start(cx, program, frame, shares)?;
    machines.iter_mut().for_each(|machine| machine.bind(state, &mut std::iter::empty()));
    machine::run_all(cx, machines, |cx, machine| {
        let (mut made, mut faulted) = (start(machine.rows()), Vec::new());
        while machine.advance(cx)? {
            let first_row = machine.batch.first_row;
            if let Some(poisoned) = machine.poisoned(program.outputs[0], 0) {
                faulted.extend(poisoned.lanes().map(|lane| (first_row + lane) as u32));
            }
            take(machine, &mut made);
        }
        Ok((made, faulted))
    })
}

impl Class {
    fn of(ty: &ordain_check::Type) -> Self {
        if *ty == ordain_check::Type::Number { Self::Number } else { Self::Word }
    }
}
