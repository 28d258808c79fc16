//! Runs a program over some rows of a frame, a batch at a time. Each thread has a machine.

use std::ops::Range;

use ordain_builtins::Limit;
use ordain_builtins::lanes::{Isa, LANES, WIDEST};
use ordain_check::Type;
use ordain_world::State;

use super::bank::{Bank, Slab, Values};
use super::cursor::Batch;
use super::fold::Sweeps;
use super::graph::{Class, Op, Write};
use super::mask::{Faulted, Mask};
use super::program::{Condition, Operand, Program, Work};
use super::registers::{Pool, Register};
use super::writes::Site;
use super::{BATCH, kernels};
use crate::frame::Frame;
use crate::row::{Cx, Scratch};

/// Up to about this many values stay in the caches, from where they come quickly enough.
const NEAR_VALUES: usize = 1 << 19;

/// Of all its columns together.
const VALUES_AHEAD: usize = 4096;

pub struct Machine<'a> {
    pub program: &'a Program,
    pub frame: &'a Frame,
    pub isa: Isa,
    /// If its columns are too large for the caches: how many rows early they are asked for.
    pub ahead: Option<usize>,
    pub batch: Batch<'a>,
    pub numbers: Bank<'a, f64>,
    pub words: Bank<'a, u32>,
    bools: Vec<Slab<'a, bool>>,
    /// A result is written here and then swapped into place, so it never aliases an argument.
    pub spare_numbers: Register<f64>,
    pub spare_words: Register<u32>,
    /// The total of each group, of the operand that is totalled.
    pub totals: Vec<f64>,
    /// The first is the rows of the batch that are still running.
    pub masks: Vec<Mask>,
    /// The rows of each mask in the strip that a chain is at.
    pub strip_rows: Vec<u64>,
    /// Whether that is all of them but gaps, which it does no harm to store into.
    pub all_running: bool,
    pub(super) swept: Sweeps,
    pub sites: Vec<Site>,
    /// The rows that a faulting `let` has taken out of the pass's own block.
    pub dropped: Vec<u32>,
}

/// The part of a written column that one machine is lent, and the slot at which it starts.
pub enum Loan<'a> {
    Numbers(&'a mut [f64], usize),
    Words(&'a mut [u32], usize),
    Bools(&'a mut [bool], usize),
}

impl<'a> Machine<'a> {
    /// Machines that share the rows of a frame evenly, with the uniform values computed.
    pub fn start(
        cx: &mut Cx,
        program: &'a Program,
        frame: &'a Frame,
        shares: usize,
    ) -> Result<Vec<Self>, Limit> {
        // Whole chunks keep the vectors of a large share on their cache lines.
        let unit = if frame.len() >= shares * BATCH { LANES } else { 1 };
        let units = frame.len().div_ceil(unit) as u64;
        let cut = |share| frame.len().min(unit * (units * share as u64 / shares as u64) as usize);
        let mut machines: Vec<_> = (0..shares)
            .map(|share| Self::new(cx, program, frame, cut(share)..cut(share + 1)))
            .collect();
        let Some((first, others)) = machines.split_first_mut() else { return Ok(machines) };
        first.set_up(cx)?;
        for other in others {
            other.numbers.copy_strips(&first.numbers);
            other.words.copy_strips(&first.words);
        }
        Ok(machines)
    }

    /// One machine for all the rows.
    pub fn alone(cx: &mut Cx, program: &'a Program, frame: &'a Frame) -> Result<Self, Limit> {
        let mut machine = Self::new(cx, program, frame, 0..frame.len());
        machine.set_up(cx)?;
        Ok(machine)
    }

    #[inline(never)]
    fn set_up(&mut self, cx: &mut Cx) -> Result<(), Limit> {
        self.program.setup.iter().try_for_each(|instruction| self.operate(cx, instruction))
    }

    fn new(cx: &Cx, program: &'a Program, frame: &'a Frame, rows: Range<usize>) -> Self {
        let columns = program.columns.len();
        let ahead = (rows.len() * columns > NEAR_VALUES).then(|| VALUES_AHEAD / columns);
        let lanes = rows.len().clamp(WIDEST, BATCH).next_power_of_two();
        let mut masks = vec![Mask::none(rows.len().min(BATCH)); program.masks];
        let mut strip_rows = vec![0; program.masks];
        masks[program.always()].fill(u64::MAX);
        strip_rows[program.always()] = u64::MAX;
        Pool::lend(|pool| Self {
            program,
            frame,
            isa: cx.options.isa,
            ahead,
            numbers: Bank::new(
                &program.registers[Class::Number as usize],
                lanes,
                &mut pool.numbers,
            ),
            words: Bank::new(&program.registers[Class::Word as usize], lanes, &mut pool.words),
            bools: Vec::new(),
            spare_numbers: Register::take(&mut pool.numbers, lanes),
            spare_words: Register::take(&mut pool.words, lanes),
            totals: Vec::new(),
            masks,
            strip_rows,
            sites: (0..program.sites).map(|_| Site::default()).collect(),
            dropped: Vec::new(),
            all_running: true,
            swept: Sweeps::default(),
            batch: Batch::new(&frame.rows, rows, program.uses_groups || program.sites == 0),
        })
    }

    /// Gives it the columns that it reads, and takes a loan for each that it writes.
    pub fn bind(&mut self, state: &'a State, loans: &mut dyn Iterator<Item = Loan<'a>>) {
        for used in &self.program.columns {
            let (column, register) = (state.column(used.field), used.operand.register);
            let elsewhere = Slab { values: Values::Elsewhere, base: 0, register };
            match (used.is_written.then(|| loans.next()).flatten(), &state.schema()[used.field].ty)
            {
                (Some(Loan::Numbers(values, base)), _) => self.numbers.columns.push(Slab {
                    values: Values::Write(values),
                    base,
                    register,
                }),
                (Some(Loan::Words(values, base)), _) => {
                    self.words.columns.push(Slab { values: Values::Write(values), base, register })
                }
                (Some(Loan::Bools(values, base)), _) => {
                    self.bools.push(Slab { values: Values::Write(values), base, register });
                    self.words.columns.push(elsewhere);
                }
                (None, Type::Number) => self.numbers.columns.push(Slab {
                    values: Values::Read(column.numbers()),
                    base: 0,
                    register,
                }),
                (None, Type::Bool) => {
                    self.bools.push(Slab {
                        values: Values::Read(column.bools()),
                        base: 0,
                        register,
                    });
                    self.words.columns.push(elsewhere);
                }
                (None, _) => self.words.columns.push(Slab {
                    values: Values::Read(column.words()),
                    base: 0,
                    register,
                }),
            }
        }
    }

    /// How many rows it was given.
    pub fn rows(&self) -> usize {
        self.batch.share().len()
    }

    /// Runs the program on the next batch, and gives false if there is none.
    #[inline(never)]
    pub fn advance(&mut self, cx: &mut Cx) -> Result<bool, Limit> {
        if !self.isa.run(
            #[inline(always)]
            || self.load(cx.state),
        ) {
            return Ok(false);
        }
        let (body, mut at) = (&self.program.body, 0);
        while let Some(instruction) = body.get(at) {
            at += 1;
            match instruction.work {
                Work::Kernel { op: Op::Write(Write::Enter { mask, leave }), .. }
                    if !self.masks[mask].has_rows() =>
                {
                    at = leave
                }
                _ => self.operate(cx, instruction)?,
            }
        }
        if self.program.sites > 0 && (self.numbers.window.is_none() || !self.bools.is_empty()) {
            self.isa.run(
                #[inline(always)]
                || self.store(),
            );
        }
        Ok(true)
    }

    #[inline(always)]
    fn load(&mut self, state: &State) -> bool {
        let before = self.batch.len;
        if !self.batch.advance() {
            return false;
        }
        // An operand always has all its lanes, so the end of a column is copied instead.
        let window = self.batch.window.filter(|start| {
            let end = start + self.numbers.lanes;
            self.numbers.columns.iter().all(|slab| slab.reaches(end))
                && self.words.columns.iter().all(|slab| slab.reaches(end))
        });
        self.numbers.load(&self.batch, window);
        self.words.load(&self.batch, window);
        for slab in &self.bools {
            self.batch.load(
                slab.values().unwrap_or_default(),
                slab.base,
                self.words.registers[slab.register].lanes_mut(),
                u32::from,
            );
        }
        if self.program.uses_groups {
            self.batch.find_groups(
                state,
                self.frame
                    .layout
                    .subject
                    .filter(|_| self.program.uses_parent)
                    .map(|(_, kind)| kind),
                self.program.uses_outers,
            );
        }
        if self.batch.len < before {
            // A chain leaves the masks beyond the batch as they were.
            self.masks[1..self.program.statement_masks].iter_mut().for_each(|mask| mask.fill(0));
        }
        if self.batch.len != before || !self.all_running || self.frame.is_loose {
            self.masks[0].set_first(self.batch.len);
            self.all_running = true;
        }
        if let Some(kind) = self.frame.loose_kind() {
            for (rows, lane) in self.masks[0].iter_mut().zip((0..self.batch.len).step_by(64)) {
                *rows &= !state.gaps(kind, self.batch.first_row + lane);
            }
        }
        true
    }

    #[inline(always)]
    fn store(&mut self) {
        self.numbers.store(&self.batch);
        self.words.store(&self.batch);
        for slab in &mut self.bools {
            if let Values::Write(values) = &mut slab.values {
                self.batch.store(
                    values,
                    slab.base,
                    self.words.registers[slab.register].lanes(),
                    |word| word == 1,
                );
            }
        }
    }

    /// The rows of `mask` in which an operand has faulted.
    #[inline]
    pub fn poisoned(&self, operand: Operand, mask: usize) -> Faulted {
        let mask = &self.masks[mask];
        match operand.class {
            _ if !operand.may_fault => None,
            _ if let Some(Condition { faults, .. }) = operand.condition => {
                let faults = Some(&self.masks[faults]).filter(|faults| faults.has_rows())?;
                faults.clone().within(mask).into_faulted()
            }
            // Poison would have spoilt a total.
            _ if operand.is_totalled && !kernels::holds_poison(self.isa, &self.totals) => None,
            Class::Number => {
                kernels::poisoned(self.isa, self.numbers.lanes(operand), self.batch.chunks(), mask)
            }
            Class::Word => {
                kernels::poisoned(self.isa, self.words.lanes(operand), self.batch.chunks(), mask)
            }
        }
    }

    /// The rows of the batch in which a bool holds.
    #[inline]
    pub fn holding(&self, operand: Operand) -> Mask {
        let masks = &self.masks;
        match operand.condition {
            Some(Condition { holds, faults }) => {
                masks[0].clone().within(&masks[holds]).without(&masks[faults])
            }
            None => kernels::holding(
                self.isa,
                self.words.lanes(operand),
                self.batch.chunks(),
                &masks[0],
            ),
        }
    }

    /// Gives its registers back.
    pub fn retire(self) {
        Pool::lend(|pool| {
            self.numbers.retire(self.spare_numbers, &mut pool.numbers);
            self.words.retire(self.spare_words, &mut pool.words);
        });
    }
}

/// Runs `work` for each machine, on a thread each, and charges for all that they did.
pub fn run_all<'a, T: Send>(
    cx: &mut Cx,
    mut machines: Vec<Machine<'a>>,
    work: impl Fn(&mut Cx, &mut Machine<'a>) -> Result<T, Limit> + Sync,
) -> Result<Vec<T>, Limit> {
    let results = if let [machine] = &mut machines[..] {
        work(cx, machine).map(|made| vec![made])
    } else {
        let (engine, state, options, meter, seed) =
            (cx.engine, cx.state, cx.options, cx.scratch.meter, cx.scratch.seed);
        let outcomes = options.in_parallel(machines.iter_mut().collect(), |machine| {
            let mut scratch = Scratch::new(meter, seed);
            let made = work(
                &mut Cx { engine, state, options, objects: &(), scratch: &mut scratch },
                machine,
            );
            (made, meter.left() - scratch.meter.left())
        });
        outcomes.into_iter().map(|(made, steps)| cx.scratch.meter.charge(steps).and(made)).collect()
    };
    machines.into_iter().for_each(Machine::retire);
    results
}
