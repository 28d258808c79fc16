//! Runs the instructions that compute a value.

use std::borrow::Cow;

use ordain_builtins::lanes::{LANES, Lanes, POISON};
use ordain_builtins::{Arith, Body, Datum, Limit, Math};
use ordain_check::KindId;
use ordain_simd::strip::WIDEST;
use ordain_simd::{permute, segments, selection};
use ordain_world::{Column, Given};

use super::batch::Batch;
use super::fallback::Scalars;
use super::registers::room;
use super::{Condition, Instruction, Lane, Machine, Operand, Place, Work, kernels};
use crate::frame::{Home, Vector};
use crate::interp::{Cx, access};
use crate::vector::ir::graph::{Class, Level, Op, Pure};

impl Machine<'_> {
    #[inline(always)]
    pub fn operate(&mut self, cx: &mut Cx, instruction: &Instruction) -> Result<(), Limit> {
        let Instruction { work, level } = instruction;
        let count = match level {
            Level::Uniform => 1,
            Level::Group => self.batch.ends().len(),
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
            Op::Pure(Pure::Table(entries)) => self.table(entries, args[0], out.class, count),
            Op::Pure(Pure::Switch(arm_of)) => self.switch(arm_of, args),
            &Op::Pure(Pure::Lookup(kind, missing)) => self.look_up(cx, kind, missing, args, count),
            &Op::Pure(Pure::Access(access, field)) => {
                self.access(cx, access, field, args, out.class, count)
            }
            &Op::Pure(Pure::SubjectHas(field)) => {
                self.subject_has(cx.state, field, args[0], *out);
                return Ok(());
            }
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
                isa.map(math.batch, &operands, out)
            }
            Pure::Guarded(Arith::Rem) => kernels::remainders(
                isa,
                [number(0), number(1)],
                args[1].place == Place::Uniform,
                out,
            ),
            Pure::Guarded(Arith::Pow) => kernels::powers(isa, [number(0), number(1)], out),
            Pure::Totalled(op) => {
                self.totals.resize(batch.ends().len(), 0.0);
                let (from, to) = (
                    [numbers.slice(args[0]), numbers.slice(args[1])],
                    [register.lanes_mut(), &mut self.totals],
                );
                segments::combined_sums(isa, op, from, batch.ends(), to)
            }
            Pure::Constant(bits) => out[0][0] = f64::from_bits(bits),
            Pure::Tick => out[0][0] = cx.state.tick as f64,
            Pure::Seed => out[0][0] = cx.scratch.seed,
            Pure::Gather(field) if let Column::SparseNumbers(values) = cx.state.column(field) => {
                let slots = &words.slice(args[0])[..count];
                kernels::gather_sparse(slots, register.lanes_mut(), |slot| *values.get(slot))
            }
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
            Pure::Linking(link) => {
                let (linking, targets) =
                    (cx.state.count_linking(link), &words.slice(args[0])[..count]);
                for (out, &target) in register.lanes_mut().iter_mut().zip(targets) {
                    *out = if target == POISON {
                        f64::NAN
                    } else {
                        access::count_of(&linking, target)
                    };
                }
            }
            Pure::SubjectId(kind) => isa.run(
                #[inline(always)]
                || batch.load(|_| (cx.state.ids(kind), 0), register.lanes_mut(), f64::from),
            ),
            Pure::Spread => {
                kernels::spread(isa, numbers.slice(args[0]), batch.ends(), register.lanes_mut())
            }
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
            Pure::TextTest(field, ref text, negates) => {
                let (texts, slots) =
                    (cx.state.column(field).texts(), &words.slice(args[0])[..count]);
                for (out, &slot) in register.lanes_mut().iter_mut().zip(slots) {
                    *out = texts
                        .get(slot as usize)
                        .map_or(POISON, |own| ((own == text) != negates).into());
                }
            }
            Pure::Copy => kernels::copy(isa, word(0), out),
            Pure::Constant(bits) => out[0][0] = bits as u32,
            Pure::Find(kind, ref key, missing) => {
                out[0][0] = cx.state.find(kind, key).unwrap_or(missing)
            }
            Pure::Gather(field) => match cx.state.column(field) {
                Column::Bool(bools) => {
                    kernels::gather(bools, word(0), &mut register.lanes_mut()[..count], u32::from)
                }
                Column::Flags(flags) => {
                    kernels::gather_flags(isa, flags, &words.slice(args[0])[..count], out)
                }
                Column::Word(values) => {
                    kernels::gather(values, word(0), &mut register.lanes_mut()[..count], |word| {
                        word
                    })
                }
                Column::Number(_)
                | Column::Text(_)
                | Column::SparseNumbers(_)
                | Column::SparseLists(_)
                | Column::WordLists(_) => {
                    unreachable!("only a field of words or bools is gathered as words")
                }
            },
            Pure::Spread => {
                kernels::spread(isa, words.slice(args[0]), batch.ends(), register.lanes_mut())
            }
            Pure::Parent => register.lanes_mut()[..count].copy_from_slice(batch.parents()),
            Pure::Own(local) | Pure::Outer(local) => {
                load_variable(self.frame.home(local), batch, Vector::words, register.lanes_mut())
            }
            Pure::Subject => isa.run(
                #[inline(always)]
                || batch.slots(register.lanes_mut()),
            ),
            _ => unreachable!("{op:?} is no kernel"),
        }
    }

    #[inline(never)]
    fn table(&mut self, entries: &[u64], index: Operand, class: Class, count: usize) {
        let places = match index.class {
            Class::Word => self.words.lanes(index),
            Class::Number => {
                let places = &mut room(&mut self.buffers.words, count).as_chunks_mut().0
                    [..count.div_ceil(LANES)];
                kernels::as_places(self.isa, self.numbers.lanes(index), places);
                Lanes::new(places)
            }
        };
        match class {
            Class::Number if entries.len() < permute::SMALL_TABLE => {
                let out = self.spare_numbers.chunks_mut(count).as_flattened_mut();
                permute::look_up(
                    self.isa,
                    entries,
                    places.first(out.len()).as_chunks().0,
                    out.as_chunks_mut().0,
                )
            }
            Class::Number => kernels::gather(
                entries,
                places,
                &mut self.spare_numbers.lanes_mut()[..count],
                f64::from_bits,
            ),
            Class::Word => kernels::gather(
                entries,
                places,
                &mut self.spare_words.lanes_mut()[..count],
                |bits| bits as u32,
            ),
        }
    }

    #[inline(never)]
    fn switch(&mut self, arm_of: &[u32], args: &[Operand]) {
        let (len, arms) = (self.batch.len, &args[1..]);
        let by_group = arms.iter().any(|arm| arm.place != Place::Uniform);
        let ends = if by_group { self.batch.ends() } else { &[len as u32][..] };
        let table = room(&mut self.buffers.numbers[0], arms.len() * ends.len());
        for (&arm, values) in arms.iter().zip(table.chunks_exact_mut(ends.len())) {
            match arm.place {
                Place::Uniform => values.fill(self.numbers.slice(arm)[0]),
                _ => values.copy_from_slice(&self.numbers.slice(arm)[..ends.len()]),
            }
        }
        let (starts, groups) = (&mut self.buffers.ranks, &mut self.buffers.ends);
        starts.clear();
        starts.extend(arm_of.iter().map(|arm| arm * ends.len() as u32));
        groups.clear();
        groups.extend(0..ends.len() as u32);
        let group_of = room(&mut self.buffers.words, len);
        kernels::spread(self.isa, groups, ends, group_of);
        let members = &self.words.slice(args[0])[..len];
        kernels::switch(table, starts, members, group_of, self.spare_numbers.lanes_mut());
    }

    #[inline(never)]
    fn look_up(&mut self, cx: &Cx, kind: KindId, missing: u32, key: &[Operand], count: usize) {
        let mut register = std::mem::take(&mut self.spare_words);
        let found = &mut register.lanes_mut()[..count];
        let columns: Vec<_> = key.iter().map(|&part| self.column_of(part, count)).collect();
        let parts: Vec<_> = columns.iter().map(Scalars::as_given).collect();
        self.isa.run(
            #[inline(always)]
            || {
                cx.state.find_each(kind, &parts, missing, found);
                for (part, _) in parts.iter().zip(key).filter(|(_, operand)| operand.may_fault) {
                    match part {
                        Given::Numbers(numbers) => spread_poison(numbers, found),
                        Given::Words(words) => spread_poison(words, found),
                    }
                }
            },
        );
        self.spare_words = register;
    }

    /// Returns the first `count` lanes of a word operand, expanding it if it is uniform or is held
    /// as masks.
    pub fn words_of(&self, operand: Operand, count: usize) -> Cow<'_, [u32]> {
        match (operand.condition, operand.place) {
            (Some(Condition { holds, faults }), _) => {
                let mut words = vec![[0; LANES]; count.div_ceil(LANES)];
                kernels::expand(self.isa, |lane| self.masks[holds].window(lane), &mut words);
                let mut words = words.into_flattened();
                words.truncate(count);
                self.masks[faults]
                    .lanes()
                    .take_while(|&lane| lane < count)
                    .for_each(|lane| words[lane] = POISON);
                words.into()
            }
            (None, Place::Uniform) => vec![self.words.slice(operand)[0]; count].into(),
            (None, _) => self.words.slice(operand)[..count].into(),
        }
    }

    /// Appends the current batch's values of `output` to `values`.
    pub fn append_output(&self, output: Operand, values: &mut Vector) {
        match values {
            Vector::Number(values) => {
                values.extend_from_slice(&self.numbers.slice(output)[..self.batch.len])
            }
            Vector::Word(values) => {
                values.extend_from_slice(&self.words_of(output, self.batch.len))
            }
            Vector::Other(_) => unreachable!("a list or a text is never in a lane"),
        }
    }

    /// Returns one lane of a word operand, whether it is held in lanes or as masks.
    #[inline]
    pub fn word_at(&self, operand: Operand, lane: usize) -> u32 {
        let bit = |mask: usize| self.masks[mask].get(lane, 1) as u32;
        match operand.condition {
            Some(Condition { faults, .. }) if bit(faults) == 1 => POISON,
            Some(Condition { holds, .. }) => bit(holds),
            None => self.words.lanes(operand).lane(lane),
        }
    }

    /// Returns one lane of an operand, or `None` if it is poison.
    #[inline]
    pub fn read(&self, operand: Operand, lane: usize) -> Option<Datum> {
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
}

/// Poisons `found` in the lanes in which `part` is poison.
#[inline(always)]
fn spread_poison<T: Lane>(part: &[T], found: &mut [u32]) {
    for (found, value) in found.iter_mut().zip(part) {
        *found = if value.is_poison() { POISON } else { *found };
    }
}

/// Copies a frame variable into `out`: a value per row for the frame's own variable, or a value per
/// group for an enclosing one.
#[inline]
fn load_variable<T: Copy>(
    home: Home,
    batch: &Batch,
    values: impl Fn(&Vector) -> &[T],
    out: &mut [T],
) {
    match home {
        Home::Own(own) => {
            out[..batch.len].copy_from_slice(&values(own)[batch.first_row..][..batch.len])
        }
        Home::Outer(outer) => selection::gather(values(outer), batch.outers(), out, |value| value),
        Home::Subject => {}
    }
}

/// Returns its argument. It exists so that a closure can be marked `#[inline(always)]`, which
/// stable Rust allows only on a function argument.
fn inlined<T>(operand: impl Fn(usize) -> T) -> impl Fn(usize) -> T {
    operand
}
