//! Runs the instructions that compute a value.

use ordain_builtins::lanes::{Lanes, POISON, WIDEST};
use ordain_builtins::{Arith, Body, Datum, Limit, Math, Sum};
use ordain_world::Column;

use super::fold::fold_lanes;
use super::graph::{Class, Fallback, Level, Op, Pure};
use super::kernels;
use super::lane::Lane;
use super::machine::Machine;
use super::program::{Condition, Instruction, Operand, Place, Work};
use crate::frame::Home;
use crate::row::Cx;
use crate::vector::Vector;

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn operate(&mut self, cx: &mut Cx, instruction: &Instruction) -> Result<(), Limit> {
        let Instruction { work, level } = instruction;
        let count = match level {
            Level::Uniform => 1,
            Level::Group => self.batch.groups.len(),
            Level::Row => self.batch.len,
        };
        let (op, args, out) = match work {
            Work::Chain(chain) => {
                self.run_chain(cx.state, chain, count);
                return Ok(());
            }
            Work::Kernel { op, args, out } => (op, args, out),
        };
        match op {
            Op::Pure(op) if out.class == Class::Number => self.number(cx, op, args, count),
            Op::Pure(op) => self.word(cx, op, args, count),
            Op::Fallback(fallback) => {
                ordain_syntax::with_stack(|| self.fall_back(cx, fallback, args, out.class, count))?
            }
            Op::Write(write) => {
                self.write(cx.state, write, args, *out);
                return Ok(());
            }
        }
        match (out.class, level) {
            (Class::Number, Level::Uniform) => {
                self.numbers.registers[out.register].fill_strip(&self.spare_numbers)
            }
            (Class::Word, Level::Uniform) => {
                self.words.registers[out.register].fill_strip(&self.spare_words)
            }
            (Class::Number, _) => {
                std::mem::swap(&mut self.numbers.registers[out.register], &mut self.spare_numbers)
            }
            (Class::Word, _) => {
                std::mem::swap(&mut self.words.registers[out.register], &mut self.spare_words)
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn number(&mut self, cx: &Cx, op: &Pure, args: &[Operand], count: usize) {
        let (isa, numbers, words, batch) = (self.isa, &self.numbers, &self.words, &self.batch);
        let number = inlined(
            #[inline(always)]
            |at| numbers.lanes(args[at]),
        );
        let register = &mut self.spare_numbers;
        let out = register.chunks_mut(count);
        match *op {
            Pure::Math(math) if let Body::Math(math) = math.0.body => {
                let mut operands = [number(0); Math::MOST_ARGS];
                (1..args.len()).for_each(|at| operands[at] = number(at));
                (math.batch)(isa, &operands, out)
            }
            Pure::Guarded(Arith::Rem) => kernels::remainders(
                isa,
                [number(0), number(1)],
                args[1].place == Place::Uniform,
                out,
            ),
            Pure::Guarded(Arith::Pow) => kernels::powers(isa, [number(0), number(1)], out),
            Pure::Totalled(op) => {
                self.totals.resize(batch.groups.len(), 0.0);
                let (from, to) = (
                    [numbers.slice(args[0]), numbers.slice(args[1])],
                    [register.lanes_mut(), &mut self.totals],
                );
                Sum::of_combined_runs(isa, op, from, &batch.groups.ends, to)
            }
            Pure::Constant(bits) => out[0][0] = f64::from_bits(bits),
            Pure::Tick => out[0][0] = cx.state.tick as f64,
            Pure::Seed => out[0][0] = cx.scratch.seed,
            Pure::Gather(field) => kernels::gather(
                cx.state.column(field).numbers(),
                words.lanes(args[0]),
                &mut register.lanes_mut()[..count],
                |number| number,
            ),
            Pure::Id(kind) => kernels::gather(
                cx.state.ids(kind),
                words.lanes(args[0]),
                &mut register.lanes_mut()[..count],
                f64::from,
            ),
            Pure::SubjectId(kind) => isa.run(
                #[inline(always)]
                || batch.load(cx.state.ids(kind), 0, register.lanes_mut(), f64::from),
            ),
            Pure::Spread => kernels::spread(
                isa,
                numbers.slice(args[0]),
                &batch.groups.ends,
                register.lanes_mut(),
            ),
            Pure::Own(local) | Pure::Outer(local) => {
                load_variable(self.frame.home(local), batch, Vector::numbers, register.lanes_mut())
            }
            _ => unreachable!("{op:?} is no kernel"),
        }
    }

    #[inline(never)]
    fn word(&mut self, cx: &Cx, op: &Pure, args: &[Operand], count: usize) {
        let (isa, numbers, words, batch) = (self.isa, &self.numbers, &self.words, &self.batch);
        let number = inlined(
            #[inline(always)]
            |at| numbers.lanes(args[at]),
        );
        let word = inlined(
            #[inline(always)]
            |at| words.lanes(args[at]),
        );
        let register = &mut self.spare_words;
        let out = register.chunks_mut(count);
        match *op {
            Pure::Compare(op) => kernels::order(isa, op, [word(0), word(1)], out),
            Pure::Select => kernels::select(isa, [word(0), word(1), word(2)], out),
            Pure::Taint if args[1].class == Class::Number => {
                kernels::tainted(isa, word(0), number(1), out)
            }
            Pure::Taint => kernels::tainted(isa, word(0), word(1), out),
            Pure::Copy => kernels::copy(isa, word(0), out),
            Pure::Constant(bits) => out[0][0] = bits as u32,
            Pure::Find(kind, ref key, missing) => {
                out[0][0] = cx.state.find(kind, key).unwrap_or(missing)
            }
            Pure::Gather(field) => match cx.state.column(field) {
                Column::Bool(bools) => {
                    kernels::gather(bools, word(0), &mut register.lanes_mut()[..count], u32::from)
                }
                column => kernels::gather(
                    column.words(),
                    word(0),
                    &mut register.lanes_mut()[..count],
                    |word| word,
                ),
            },
            Pure::Spread => {
                kernels::spread(isa, words.slice(args[0]), &batch.groups.ends, register.lanes_mut())
            }
            Pure::Parent => register.lanes_mut()[..count].copy_from_slice(&batch.groups.parents),
            Pure::Own(local) | Pure::Outer(local) => {
                load_variable(self.frame.home(local), batch, Vector::words, register.lanes_mut())
            }
            Pure::Subject => match batch.listed() {
                Some(slots) => register.lanes_mut()[..count].copy_from_slice(slots),
                None => batch.pieces.iter().for_each(|piece| {
                    let lanes = register.lanes_mut()[piece.start..piece.end].iter_mut();
                    lanes.enumerate().for_each(|(at, out)| *out = (piece.slot + at) as u32);
                }),
            },
            Pure::Lookup(kind, missing) => {
                let mut key = Vec::new();
                for lane in 0..count {
                    let found = self
                        .read_all(args, lane, &mut key)
                        .then(|| cx.state.find(kind, &key).unwrap_or(missing));
                    self.spare_words.lanes_mut()[lane] = found.unwrap_or(POISON);
                }
            }
            _ => unreachable!("{op:?} is no kernel"),
        }
    }

    /// One lane of a word, wherever it is.
    #[inline]
    pub(super) fn word_at(&self, operand: Operand, lane: usize) -> u32 {
        let bit = |mask: usize| self.masks[mask].get(lane, 1) as u32;
        match operand.condition {
            Some(Condition { faults, .. }) if bit(faults) == 1 => POISON,
            Some(Condition { holds, .. }) => bit(holds),
            None => self.words.lanes(operand).lane(lane),
        }
    }

    /// One lane of an operand, unless it is poison.
    #[inline]
    pub(super) fn read(&self, operand: Operand, lane: usize) -> Option<Datum> {
        let lane = if operand.place == Place::Strip { lane % WIDEST } else { lane };
        match operand.class {
            Class::Number => Some(self.numbers.lanes(operand).lane(lane))
                .filter(|number| !number.is_poison())
                .map(Datum::Number),
            Class::Word => {
                Some(self.word_at(operand, lane)).filter(|word| !word.is_poison()).map(Datum::Word)
            }
        }
    }

    /// For the argument of a kernel, which has all its lanes.
    #[inline]
    pub(super) fn is_poison(&self, operand: Operand, lane: usize) -> bool {
        match operand.class {
            Class::Number => self.numbers.lanes(operand).lane(lane).is_poison(),
            Class::Word => self.words.lanes(operand).lane(lane).is_poison(),
        }
    }

    /// These lanes of the argument of a kernel.
    pub(super) fn pick(&self, operand: Operand, lanes: &[usize]) -> Vector {
        fn of<T: Copy>(values: Lanes<T>, lanes: &[usize]) -> Vec<T> {
            lanes.iter().map(|&lane| values.lane(lane)).collect()
        }
        match operand.class {
            Class::Number => Vector::Number(of(self.numbers.lanes(operand), lanes)),
            Class::Word => Vector::Word(of(self.words.lanes(operand), lanes)),
        }
    }

    /// Puts one lane of each operand into `values`, and gives false if any is poison.
    #[inline]
    pub(super) fn read_all(
        &self,
        operands: &[Operand],
        lane: usize,
        values: &mut Vec<Datum>,
    ) -> bool {
        values.clear();
        values.extend(operands.iter().map_while(|&operand| self.read(operand, lane)));
        values.len() == operands.len()
    }

    /// Sets one lane of the result; to poison for none.
    #[inline]
    pub(super) fn put(&mut self, class: Class, lane: usize, value: Option<&Datum>) {
        match class {
            Class::Number => {
                self.spare_numbers.lanes_mut()[lane] = value.map_or(f64::POISON, Datum::number)
            }
            Class::Word => self.spare_words.lanes_mut()[lane] = value.map_or(POISON, Datum::word),
        }
    }

    #[inline(never)]
    fn fall_back(
        &mut self,
        cx: &mut Cx,
        fallback: &Fallback,
        args: &[Operand],
        class: Class,
        count: usize,
    ) -> Result<(), Limit> {
        let before = cx.enter(fallback.locals);
        let outcome =
            cx.inside(&fallback.calls, |cx| match fallback.fresh_fold(self.frame.distinct) {
                Some(aggregate) => cx.inside(&[fallback.node], |cx| {
                    fold_lanes(cx, self, aggregate, fallback, args, count)
                }),
                None => self.by_rows(cx, fallback, args, class, count),
            });
        cx.scratch.leave(before);
        outcome
    }

    fn by_rows(
        &mut self,
        cx: &mut Cx,
        fallback: &Fallback,
        args: &[Operand],
        class: Class,
        count: usize,
    ) -> Result<(), Limit> {
        let (frame, (in_lanes, in_frame)) =
            (self.frame, fallback.variables.split_at(args.len() - 1));
        let homes = frame.homes(in_frame.iter().copied());
        let (mut values, mut last_values, mut last) = (Vec::new(), Vec::new(), None);
        for lane in 0..count {
            if self.words.lanes(args[0]).lane(lane) != 1
                || !self.read_all(&args[1..], lane, &mut values)
            {
                self.put(class, lane, None);
                continue;
            }
            if !(fallback.may_repeat && last.is_some() && values == last_values) {
                in_lanes
                    .iter()
                    .zip(&values)
                    .for_each(|(&local, value)| cx.set(local, value.clone()));
                if !homes.is_empty() {
                    cx.scratch.load(&homes, frame.rows.row(self.batch.first_row + lane));
                }
                let value = fallback.code.datum(cx);
                last = Some(cx.survive(value)?);
                std::mem::swap(&mut values, &mut last_values);
            }
            self.put(class, lane, last.as_ref().and_then(Option::as_ref));
        }
        Ok(())
    }
}

/// A variable of the frame: one value for each row, or for each group.
#[inline]
fn load_variable<T: Copy>(
    home: Home,
    batch: &super::cursor::Batch,
    values: impl Fn(&Vector) -> &[T],
    out: &mut [T],
) {
    match home {
        Home::Own(own) => {
            out[..batch.len].copy_from_slice(&values(own)[batch.first_row..][..batch.len])
        }
        Home::Outer(outer) => out
            .iter_mut()
            .zip(&batch.groups.outers)
            .for_each(|(out, &row)| *out = values(outer)[row as usize]),
        Home::Subject => {}
    }
}

/// Only a closure that is an argument can be given an attribute.
fn inlined<T>(operand: impl Fn(usize) -> T) -> impl Fn(usize) -> T {
    operand
}
