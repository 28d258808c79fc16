//! Runs the instructions that read a set, a list or a keyed field.

use ordain_builtins::Datum;
use ordain_builtins::lanes::POISON;
use ordain_check::FieldId;
use ordain_check::tree::Access;
use ordain_simd::selection;
use ordain_world::{Column, State};
use smallvec::SmallVec;

use super::{Condition, Lane, Machine, Operand, Place, kernels};
use crate::interp::{Cx, Form, TotalOfItems, access};
use crate::vector::ir::graph::Class;

impl Machine<'_> {
    /// Reads a set, a list or a keyed field for `count` lanes, into the spare register of `class`.
    #[inline(never)]
    pub(super) fn access(
        &mut self,
        cx: &Cx,
        access: Access,
        field: FieldId,
        args: &[Operand],
        class: Class,
        count: usize,
    ) {
        let state = cx.state;
        if let Column::WordLists(lists) = state.column(field) {
            let (mut numbers, mut words) =
                (std::mem::take(&mut self.spare_numbers), std::mem::take(&mut self.spare_words));
            let slots = self.words_of(args[0], count);
            let out_numbers = numbers.lanes_mut().iter_mut().zip(&*slots);
            let out_words = words.lanes_mut().iter_mut().zip(&*slots);
            match access {
                Access::Count => out_numbers.for_each(|(out, &slot)| {
                    *out = lists.len_of(slot).map_or(f64::POISON, |len| f64::from(len as u32));
                }),
                Access::Total(index) => {
                    let total = TotalOfItems::new(cx, field, index);
                    out_numbers.for_each(|(out, &slot)| *out = total.of(slot));
                }
                Access::Contains => {
                    let contains = state.membership(field);
                    for ((out, &slot), &member) in out_words.zip(&*self.words_of(args[1], count)) {
                        let has = contains(slot, member).filter(|_| member != POISON);
                        *out = has.map_or(POISON, u32::from);
                    }
                }
                Access::Element => {
                    let indexes = self.numbers.lanes(args[1]);
                    for (lane, (out, &slot)) in out_words.enumerate() {
                        let element =
                            lists.get(slot).and_then(|it| element_at(it, indexes.lane(lane)));
                        *out = element.copied().unwrap_or(POISON);
                    }
                }
                Access::Key | Access::AllKeys => unreachable!("a keyed field holds no lists"),
            }
            (self.spare_numbers, self.spare_words) = (numbers, words);
            return;
        }
        if access == Access::Key {
            let mut numbers = std::mem::take(&mut self.spare_numbers);
            let mut words = std::mem::take(&mut self.spare_words);
            let (slots, keys) = (self.words_of(args[0], count), self.words_of(args[1], count));
            let keys_are_few = state.schema().key_count(field) as usize <= count;
            match class {
                Class::Number if state.is_plain_number(field) && keys_are_few => {
                    read_numbers(state, field, &slots, &keys, numbers.lanes_mut())
                }
                Class::Number => read_keys(state, field, &slots, &keys, numbers.lanes_mut()),
                Class::Word => read_keys(state, field, &slots, &keys, words.lanes_mut()),
            }
            (self.spare_numbers, self.spare_words) = (numbers, words);
            return;
        }
        let (slots, lists) = (self.words_of(args[0], count).into_owned(), state.column(field));
        for (lane, (out, slot)) in self.spare_numbers.lanes_mut().iter_mut().zip(slots).enumerate()
        {
            let number = lists.list(slot).and_then(|list| match args {
                &[_, index] => {
                    element_at(list, self.numbers.lanes(index).lane(lane)).map(Datum::number)
                }
                _ => Some(list.len() as f64),
            });
            *out = number.unwrap_or(f64::POISON);
        }
    }

    /// Tests whether each row's set has the `member` of its group, and writes the result to the mask of `out`, and to its register if it has one.
    #[inline(never)]
    pub(super) fn subject_has(
        &mut self,
        state: &State,
        field: FieldId,
        member: Operand,
        out: Operand,
    ) {
        let Some(Condition { holds, .. }) = out.condition else {
            unreachable!("it is given a mask")
        };
        let (batch, mask) = (&self.batch, &mut self.masks[holds]);
        let ends =
            if member.place == Place::Uniform { &[batch.len as u32][..] } else { batch.ends() };
        let groups = ends.iter().zip(self.words.slice(member)).scan(0, |start, (&end, &member)| {
            Some((std::mem::replace(start, end as usize)..end as usize, member))
        });
        mask.fill(0);
        if let Some((first, bits)) = batch.window.zip(state.column(field).word_lists().bits()) {
            for (lanes, member) in groups {
                let Some(holders) = bits.holders(member) else { continue };
                let mut lane = lanes.start;
                while lane < lanes.end {
                    let width = (64 - lane % 64).min(lanes.end - lane);
                    mask.set(lane, width, holders.window(first + lane));
                    lane += width;
                }
            }
        } else {
            let slots = self.spare_words.lanes_mut();
            batch.slots(slots);
            for (lanes, member) in groups {
                let has = |&lane: &usize| state.contains(field, slots[lane], member) == Some(true);
                lanes.filter(has).for_each(|lane| mask.insert(lane));
            }
        }
        if out.place == Place::Register {
            let words = self.words.registers[out.register].chunks_mut(batch.len);
            kernels::expand(self.isa, |lane| mask.window(lane), words);
        }
    }
}

/// Returns the element at `index`, if that is a whole number within the list.
#[inline(always)]
fn element_at<T>(list: &[T], index: f64) -> Option<&T> {
    list.get(index as u32 as usize).filter(|_| f64::from(index as u32) == index)
}

/// A fast path of [`read_keys`], which looks up each key's column only once.
fn read_numbers(state: &State, first: FieldId, slots: &[u32], keys: &[u32], out: &mut [f64]) {
    let columns = state.schema().columns_of(first).map(|column| state.column(column).numbers());
    let columns: SmallVec<[_; 32]> = columns.collect();
    let columns = &columns[..];
    // Inside a scope over keys, a batch often reads one stretch of one column.
    if keys.first() == keys.last()
        && let Some(column) = keys.first().and_then(|&key| columns.get(key as usize))
        && let Some(values) = selection::unbroken(slots).and_then(|slots| column.get(slots))
        && selection::are_equal(keys)
    {
        return out[..values.len()].copy_from_slice(values);
    }
    for ((out, &slot), &key) in out.iter_mut().zip(slots).zip(keys) {
        let value = columns.get(key as usize).and_then(|column| column.get(slot as usize));
        *out = value.copied().unwrap_or(f64::POISON);
    }
}

fn read_keys<T: Lane + Form>(
    state: &State,
    first: FieldId,
    slots: &[u32],
    keys: &[u32],
    out: &mut [T],
) {
    let field = (first, state.schema().key_count(first));
    for ((out, &slot), &key) in out.iter_mut().zip(slots).zip(keys) {
        *out = access::by_key(state, field, slot, key).unwrap_or(T::POISON);
    }
}
