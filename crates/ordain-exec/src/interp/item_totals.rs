//! Reads the totals that the world keeps over the items in a `held` set or list.

use ordain_builtins::{Arith, Cause, Meter, NONE, Sum};
use ordain_check::tree::Local;
use ordain_check::{FieldId, ItemTotal};
use ordain_world::{Totals, WordLists};
use smallvec::SmallVec;

use super::{Cx, Scalar, Scratch};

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
        self.get(holder).and_then(Result::ok).unwrap_or(f64::NAN)
    }

    /// Returns why the total of a holder is not finite.
    #[cold]
    pub fn cause(&self, holder: u32) -> Cause {
        match self.get(holder) {
            None => Cause::ReadThroughNone,
            Some(Err(item)) if let Err(cause) = &self.amounts()[item as usize] => cause.clone(),
            Some(_) => Cause::NotFinite,
        }
    }

    #[inline(always)]
    fn get(&self, holder: u32) -> Option<Result<f64, u32>> {
        self.totals.get(holder, self.index, || self.compute(holder))
    }

    /// Returns the total, or the first item whose amount faults.
    #[inline(never)]
    fn compute(&self, holder: u32) -> Result<f64, u32> {
        let amounts = self.amounts();
        let amount = |item: u32| amounts[item as usize].as_ref().copied().map_err(|_| item);
        let terms = present(self.sets.list(holder)).map(amount);
        let terms: SmallVec<[_; 32]> = terms.collect::<Result<_, _>>()?;
        Ok(if self.declared.op == Arith::Mul {
            terms.iter().product()
        } else {
            Sum::of_each(&terms, |&term| term)
        })
    }

    /// Returns the amount of each item. Content is the same in every world, so they are computed once
    /// for all worlds, without charge.
    fn amounts(&self) -> &'a [Result<f64, Cause>] {
        let function = &self.cx.library.program.functions[self.declared.amount];
        self.cx.library.amounts_of_items(function, || {
            let content = function.header.params[0].1.kind();
            let mut scratch = Scratch::new(Meter::new(u64::MAX, 0), 0.0);
            let cx = &mut Cx { scratch: &mut scratch, ..*self.cx };
            cx.enter(function.header.locals);
            let items = 0..content.map_or(0, |content| cx.state.count(content)) as u32;
            let amounts = items.map(|item| {
                cx.scratch.set_scalar(Local(0), Scalar::Word(item));
                cx.library.function(function).number(cx).map_err(|failed| cx.cause(failed))
            });
            amounts.collect()
        })
    }
}

/// A list, unlike a set, may hold `none`.
fn present(items: &[u32]) -> impl Iterator<Item = u32> {
    items.iter().copied().filter(|&item| item != NONE)
}
