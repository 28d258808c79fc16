//! Runs the instructions that read a set, a list or a keyed field.

use ordain_builtins::Datum;
use ordain_builtins::lanes::POISON;
use ordain_check::FieldId;
use ordain_check::tree::Access;
use ordain_world::{Column, MemberBits, State};

use super::{Lane, Machine, Operand, Place};
use crate::interp::access;
use crate::vector::ir::graph::Class;

impl Machine<'_> {
    /// Reads a set, a list or a keyed field for `count` lanes, into the spare register of `class`.
    #[inline(never)]
    pub(super) fn access(
        &mut self,
        state: &State,
        access: Access,
        field: FieldId,
        args: &[Operand],
        class: Class,
        count: usize,
    ) {
        if access == Access::Contains
            && let Some(bits) = state.column(field).word_lists().bits()
        {
            return self.test_bits(bits, state.column(field).word_lists().rows(), args, count);
        }
        if let (Access::Count | Access::Contains, Column::WordLists(lists)) =
            (access, state.column(field))
        {
            let (mut numbers, mut words) =
                (std::mem::take(&mut self.spare_numbers), std::mem::take(&mut self.spare_words));
            let slots = self.words_of(args[0], count);
            if access == Access::Count {
                for (out, &slot) in numbers.lanes_mut().iter_mut().zip(&*slots) {
                    *out = lists.get(slot).map_or(f64::POISON, |list| list.len() as f64);
                }
            } else {
                let members = self.words_of(args[1], count);
                for ((out, &slot), &member) in
                    words.lanes_mut().iter_mut().zip(&*slots).zip(&*members)
                {
                    *out = state
                        .contains(field, slot, member)
                        .filter(|_| member != POISON)
                        .map_or(POISON, u32::from);
                }
            }
            (self.spare_numbers, self.spare_words) = (numbers, words);
            return;
        }
        for lane in 0..count {
            let [entity, argument] =
                [args[0], args[args.len() - 1]].map(|arg| self.read(arg, lane));
            let value = entity.zip(argument).and_then(|(entity, argument)| {
                access::value(state, access, field, entity.word(), &argument).ok()
            });
            match class {
                Class::Number => {
                    self.spare_numbers.lanes_mut()[lane] =
                        value.as_ref().map_or(f64::POISON, Datum::number)
                }
                Class::Word => {
                    self.spare_words.lanes_mut()[lane] = value.as_ref().map_or(POISON, Datum::word)
                }
            }
        }
    }

    /// Tests in each lane whether the set of entity `args[0]` contains `args[1]`, and writes the
    /// result to the spare register. `rows` is the length of the sets' column.
    fn test_bits(&mut self, bits: &MemberBits, rows: usize, args: &[Operand], count: usize) {
        let mut register = std::mem::take(&mut self.spare_words);
        let (out, slots) = (&mut register.lanes_mut()[..count], self.words_of(args[0], count));
        // A member from an enclosing scope is usually the same for the whole batch.
        let uniform = if args[1].place == Place::Uniform {
            Some(self.words.slice(args[1])[0])
        } else {
            let members = self.words_of(args[1], count);
            self.isa.run(
                #[inline(always)]
                || common_value(&members),
            )
        };

        match uniform.and_then(|member| Some((bits.plane(member)?, member % 64))) {
            Some((plane, bit)) => self.isa.run(
                #[inline(always)]
                || test_plane(plane, bit, &slots, out),
            ),
            None => {
                for ((out, &slot), &member) in
                    out.iter_mut().zip(&*slots).zip(&*self.words_of(args[1], count))
                {
                    let is_sound = (slot as usize) < rows && member != POISON;
                    *out = if is_sound { bits.contains(slot, member).into() } else { POISON };
                }
            }
        }
        self.spare_words = register;
    }
}

#[inline(always)]
fn common_value(words: &[u32]) -> Option<u32> {
    let first = *words.first()?;
    (words.iter().fold(0, |any, word| any | (word ^ first)) == 0).then_some(first)
}

/// Writes bit `bit` of `plane[slot]` for each slot, or poison if the slot is out of range.
/// Consecutive slots, as in a scan of a whole table, are read without a gather.
#[inline(always)]
fn test_plane(plane: &[u64], bit: u32, slots: &[u32], out: &mut [u32]) {
    let first = slots.first().copied().unwrap_or(0);
    let misplaced = slots
        .iter()
        .enumerate()
        .fold(0, |any, (at, &slot)| any | (slot.wrapping_sub(at as u32) ^ first));
    match plane.get(first as usize..).filter(|words| misplaced == 0 && words.len() >= slots.len()) {
        Some(words) => {
            out.iter_mut().zip(words).for_each(|(out, word)| *out = (word >> bit) as u32 & 1)
        }
        None => {
            for (out, &slot) in out.iter_mut().zip(slots) {
                *out = plane.get(slot as usize).map_or(POISON, |word| (word >> bit) as u32 & 1);
            }
        }
    }
}
