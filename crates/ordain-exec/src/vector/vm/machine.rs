//! Runs a program over some rows of a frame, a batch at a time. Each thread has a machine.

use std::ops::Range;

use ordain_builtins::Limit;
use ordain_simd::Isa;
use ordain_simd::strip::WIDEST;
use ordain_world::{Column, State};

use super::bank::{Bank, Slab, Values};
use super::batch::Batch;
use super::registers::{Buffers, Register, Workspace};
use super::{Condition, Loan, Operand, Program, Site, Work, kernels};
use crate::frame::{Faulted, Frame, Mask};
use crate::interp::{Cx, Scratch};
use crate::vector::ir::graph::{Class, Op, Write};

/// Columns with up to about this many values in total fit in the caches, and need no prefetching.
const NEAR_VALUES: usize = 1 << 19;
/// The prefetch distance, in values summed over all the program's columns.
const VALUES_AHEAD: usize = 4096;

pub struct Machine<'a> {
    pub program: &'a Program,
    pub frame: &'a Frame,
    pub isa: Isa,
    /// The prefetch distance in rows, or `None` if the columns fit in the caches.
    pub(super) ahead: Option<usize>,
    pub batch: Batch<'a>,
    /// Whether to find the frame's groups in each batch, because the consumer of the outputs needs
    /// them.
    pub finds_groups: bool,
    pub numbers: Bank<'a, f64>,
    pub words: Bank<'a, u32>,
    bools: Vec<Slab<'a, bool>>,
    /// A kernel writes its result to a spare register, which is then swapped with the output
    /// register. So a result never aliases an argument.
    pub(super) spare_numbers: Register<f64>,
    pub(super) spare_words: Register<u32>,
    pub buffers: Buffers,
    /// The sum for each group of the operand that has `is_totalled` set.
    pub(super) totals: Vec<f64>,
    /// The program's row masks. Mask 0 holds the rows of the batch that are still running.
    pub masks: Vec<Mask>,
    /// For each mask, the bits of the strip that the running chain is working on.
    pub(super) strip_rows: Vec<u64>,
    /// Whether every row of the batch is running.
    pub(super) all_running: bool,
    /// Whether every row that is not running is a dead slot, which a store may overwrite.
    pub(super) others_are_gaps: bool,
    pub sites: Vec<Site>,
    /// The frame rows that a faulting `let` has removed from the pass's top-level block.
    pub dropped: Vec<u32>,
}

impl<'a> Machine<'a> {
    /// Creates a machine for each share of the rows, and computes the uniform values once for all.
    pub fn start(
        cx: &mut Cx,
        program: &'a Program,
        frame: &'a Frame,
        shares: impl Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Self>, Limit> {
        let mut machines: Vec<_> = shares.map(|rows| Self::new(cx, program, frame, rows)).collect();
        let Some((first, others)) = machines.split_first_mut() else { return Ok(machines) };
        program.setup.iter().try_for_each(|instruction| first.operate(cx, instruction))?;
        for other in others {
            other.numbers.copy_uniforms(&program.registers[Class::Number as usize], &first.numbers);
            other.words.copy_uniforms(&program.registers[Class::Word as usize], &first.words);
        }
        Ok(machines)
    }

    /// Like [`Self::start`], but also binds each machine's columns. The program must store nothing.
    pub fn start_reading<'c: 'a>(
        cx: &mut Cx<'c>,
        program: &'a Program,
        frame: &'a Frame,
        shares: impl Iterator<Item = Range<usize>>,
    ) -> Result<Vec<Self>, Limit> {
        let mut machines = Self::start(cx, program, frame, shares)?;
        machines.iter_mut().for_each(|machine| machine.bind(cx.state, &mut std::iter::empty()));
        Ok(machines)
    }

    fn new(cx: &Cx, program: &'a Program, frame: &'a Frame, rows: Range<usize>) -> Self {
        let Workspace {
            numbers,
            words,
            mut spare_numbers,
            mut spare_words,
            totals,
            mut masks,
            mut strip_rows,
            lists,
            buffers,
        } = Workspace::take();
        let columns = program.columns.len();
        let ahead = (rows.len() * columns > NEAR_VALUES).then(|| VALUES_AHEAD / columns);
        let most_rows = rows.len().min(program.batch_size.most);
        let lanes = lanes_for(most_rows);
        if masks.len() < program.masks {
            masks.resize_with(program.masks, Mask::default);
        }
        masks[..program.masks].iter_mut().for_each(|mask| mask.reset(most_rows));
        masks[program.always()].fill(u64::MAX);
        strip_rows.clear();
        strip_rows.resize(program.masks, 0);
        strip_rows[program.always()] = u64::MAX;
        spare_numbers.reserve(lanes);
        spare_words.reserve(lanes);
        Self {
            program,
            frame,
            isa: cx.options.isa,
            ahead,
            batch: Batch::new(&frame.rows, rows, program.batch_size, lists),
            finds_groups: false,
            numbers: Bank::new(&program.registers[Class::Number as usize], lanes, numbers),
            words: Bank::new(&program.registers[Class::Word as usize], lanes, words),
            bools: Vec::new(),
            spare_numbers,
            spare_words,
            buffers,
            totals,
            masks,
            strip_rows,
            all_running: true,
            others_are_gaps: true,
            sites: (0..program.sites).map(|_| Site::default()).collect(),
            dropped: Vec::new(),
        }
    }

    /// Binds the program's columns: read-only ones come from `state`, and each written one takes
    /// the next of `loans`.
    pub fn bind(&mut self, state: &'a State, loans: &mut dyn Iterator<Item = Loan<'a>>) {
        for used in &self.program.columns {
            let (column, register) = (state.column(used.field), used.operand.register);
            let loan = if used.is_written { loans.next() } else { None };
            let bools = match (loan, column) {
                (Some(Loan::Numbers(extents)), _) => {
                    self.numbers.columns.push(Slab { values: Values::Write(extents), register });
                    continue;
                }
                (None, Column::Number(numbers)) => {
                    self.numbers.columns.push(Slab { values: Values::Read(numbers), register });
                    continue;
                }
                (Some(Loan::Bools(extents)), _) => Values::Write(extents),
                (None, Column::Bool(bools)) => Values::Read(&bools[..]),
                (Some(Loan::Words(extents)), _) => {
                    self.words.columns.push(Slab { values: Values::Write(extents), register });
                    continue;
                }
                (None, Column::Word(words)) => {
                    self.words.columns.push(Slab { values: Values::Read(words), register });
                    continue;
                }
                (
                    None,
                    Column::Text(_)
                    | Column::Flags(_)
                    | Column::SparseNumbers(_)
                    | Column::SparseLists(_)
                    | Column::WordLists(_),
                ) => unreachable!("a program reads only plain fields where they lie"),
            };
            self.bools.push(Slab { values: bools, register });
            self.words.columns.push(Slab { values: Values::Elsewhere, register });
        }
    }

    /// Runs the program on the next batch. Returns false if no batch is left.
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
        if !self.batch.advance(self.program.columns.len()) {
            return false;
        }
        // An operand always spans `lanes` lanes, so a batch too near the end of a column is copied
        // rather than used in place.
        let lanes = lanes_for(self.batch.len);
        let window = self
            .batch
            .window
            .filter(|&slot| self.numbers.reaches(slot, lanes) && self.words.reaches(slot, lanes));
        self.numbers.load(&self.batch, window, lanes);
        self.words.load(&self.batch, window, lanes);
        for slab in &self.bools {
            let column = |slot| slab.at(slot).unwrap_or_default();
            self.batch.load(column, self.words.registers[slab.register].lanes_mut(), u32::from);
        }

        let parents_of = self.frame.layout.subject.filter(|_| self.program.uses_parent);
        if self.finds_groups || self.program.uses_outers {
            self.batch.find_frame_groups();
        }
        if let Some((_, kind)) = parents_of {
            self.batch.cut_by_parent(state, kind, self.program.uses_outers, &mut self.buffers);
        }

        if self.batch.len < before {
            // Chains do not write mask bits past the end of the batch, so clear those left by the
            // previous, longer batch.
            self.masks[1..self.program.statement_masks].iter_mut().for_each(|mask| mask.fill(0));
        }
        if self.batch.len != before || !self.all_running {
            self.masks[0].set_first(self.batch.len);
        }
        (self.all_running, self.others_are_gaps) = (true, true);
        if let Some(selection) = &self.frame.selection {
            for (rows, lane) in self.masks[0].iter_mut().zip((0..self.batch.len).step_by(64)) {
                *rows &= selection.mask.window(self.batch.first_row + lane);
            }
            (self.all_running, self.others_are_gaps) = (false, selection.omits_only_gaps);
        }
        true
    }

    #[inline(always)]
    fn store(&mut self) {
        self.numbers.store(&self.batch);
        self.words.store(&self.batch);
        for slab in &mut self.bools {
            if let Values::Write(extents) = &mut slab.values {
                self.batch
                    .store(extents, self.words.registers[slab.register].lanes(), |word| word == 1);
            }
        }
    }

    /// Returns the rows of `mask` in which `operand` is poison, or `None` if there are none.
    #[inline]
    pub fn poisoned(&self, operand: Operand, mask: usize) -> Faulted {
        let mask = &self.masks[mask];
        match operand.class {
            _ if !operand.may_fault => None,
            _ if let Some(Condition { faults, .. }) = operand.condition => {
                let faults = Some(&self.masks[faults]).filter(|faults| faults.has_rows())?;
                faults.clone().within(mask).into_faulted()
            }
            // A poisoned row would make its group's total non-finite, so finite totals rule out
            // poison.
            _ if operand.is_totalled && !kernels::holds_poison(self.isa, &self.totals) => None,
            Class::Number => {
                kernels::poisoned(self.isa, self.numbers.lanes(operand), self.batch.chunks(), mask)
            }
            Class::Word => {
                kernels::poisoned(self.isa, self.words.lanes(operand), self.batch.chunks(), mask)
            }
        }
    }

    /// Returns the running rows of the batch in which the bool `operand` is true.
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

    /// Returns the machine's allocations to this thread's pool of workspaces.
    fn retire(self) {
        let Self {
            numbers,
            words,
            spare_numbers,
            spare_words,
            totals,
            masks,
            strip_rows,
            batch,
            buffers,
            ..
        } = self;
        let (numbers, words, lists) = (numbers.registers, words.registers, batch.lists);
        Workspace {
            numbers,
            words,
            spare_numbers,
            spare_words,
            totals,
            masks,
            strip_rows,
            lists,
            buffers,
        }
        .keep();
    }
}

/// Returns the number of lanes that an operand needs for a batch of `rows` rows.
#[inline]
fn lanes_for(rows: usize) -> usize {
    rows.max(WIDEST).next_power_of_two()
}

/// Runs `work` on each machine, in parallel if there are several, and charges all their steps to
/// `cx`'s meter.
pub fn run_all<'a, T: Send>(
    cx: &mut Cx,
    mut machines: Vec<Machine<'a>>,
    work: impl Fn(&mut Cx, &mut Machine<'a>) -> Result<T, Limit> + Sync,
) -> Result<Vec<T>, Limit> {
    let results = if let [machine] = &mut machines[..] {
        work(cx, machine).map(|made| vec![made])
    } else {
        let Cx { library, services, state, options, .. } = *cx;
        let (meter, seed) = (cx.scratch.meter, cx.scratch.seed);
        let outcomes = options.in_parallel(machines.iter_mut().collect(), |machine| {
            let mut scratch = Scratch::new(meter, seed);
            scratch.is_shared = true;
            let made = work(
                &mut Cx { library, services, state, options, objects: &(), scratch: &mut scratch },
                machine,
            );
            (made, meter.left() - scratch.meter.left())
        });
        outcomes.into_iter().map(|(made, steps)| cx.scratch.meter.charge(steps).and(made)).collect()
    };
    machines.into_iter().rev().for_each(Machine::retire);
    results
}
