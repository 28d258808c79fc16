//! Reads the totals that the world keeps over the items in a `held` set or list.

use ordain_builtins::{Arith, Cause, Meter, NONE, Sum};
use ordain_check::tree::{Function, Local};
use ordain_check::{FieldId, ItemTotal};
use ordain_world::{Totals, WordLists};
use smallvec::SmallVec;

use super::{Cx, Failed, Scalar, Scratch};

/// One total of one field, for any holder.
pub struct TotalOfItems<'a> {
    cx: &'a Cx<'a>,
    sets: &'a WordLists,
    totals: &'a Totals,
    declared: &'a ItemTotal,
    index: usize,
}

impl<'a> TotalOfItems<'a> {
    #[inline(always)]
    pub fn new(cx: &'a Cx, field: FieldId, index: u32) -> Self {
        let (sets, declared) =
            (cx.state.column(field).word_lists(), &cx.state.schema()[field].item_totals);
        let index = index as usize;
        Self { cx, sets, totals: sets.totals(declared.len()), declared: &declared[index], index }
    }

    /// Returns the total of a holder. It is not finite if it faults, or if the link is empty.
    #[inline(always)]
    pub fn of(&self, holder: u32) -> f64 {
        self.totals.get(holder, self.index, || self.compute(holder)).unwrap_or(f64::NAN)
    }

    #[inline(never)]
    fn compute(&self, holder: u32) -> f64 {
        let function = self.function();
        // Content is the same in every world, so the amounts are computed once for all of them.
        let amounts = self.cx.library.amounts_of_items(function, || {
            let content = function.header.params[0].1.kind();
            let items = 0..content.map_or(0, |content| self.cx.state.count(content)) as u32;
            self.amounts(items).map(|amount| amount.unwrap_or(f64::NAN)).collect()
        });
        let items: SmallVec<[_; 32]> = present(self.sets.list(holder)).collect();
        let amount = |&item: &u32| amounts[item as usize];
        if self.declared.op == Arith::Mul {
            items.iter().map(amount).product()
        } else {
            Sum::of_each(&items, amount)
        }
    }

    /// Returns why the total of a holder is not finite.
    #[cold]
    pub fn cause(&self, holder: u32) -> Cause {
        let Some(items) = self.sets.get(holder) else { return Cause::ReadThroughNone };
        self.amounts(present(items)).find_map(Result::err).unwrap_or(Cause::NotFinite)
    }

    fn function(&self) -> &'a Function {
        &self.cx.library.program.functions[self.declared.amount]
    }

    /// Computes the amount of each item, without charge.
    fn amounts(
        &self,
        items: impl Iterator<Item = u32>,
    ) -> impl Iterator<Item = Result<f64, Cause>> {
        let (function, mut scratch) = (self.function(), Scratch::new(Meter::new(u64::MAX, 0), 0.0));
        scratch.enter(function.header.locals);
        items.map(move |item| {
            scratch.set_scalar(Local(0), Scalar::Word(item));
            let cx = &mut Cx { scratch: &mut scratch, ..*self.cx };
            cx.library.function(function).number(cx).map_err(|failed: Failed| cx.cause(failed))
        })
    }
}

/// A list, unlike a set, may hold `none`.
fn present(items: &[u32]) -> impl Iterator<Item = u32> {
    items.iter().copied().filter(|&item| item != NONE)
}
