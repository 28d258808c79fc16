//! `pick` for one row.

use ordain_builtins::{Cause, Datum, NONE, random};
use ordain_check::Type;
use ordain_world::{Runs, SlotList};

use super::AggregateCode;
use crate::interp::memo::Retention;
use crate::interp::{Code, Cx, Failed, draw_place};
use crate::logical::Probed;

/// Up to this many candidates, which take up to this many steps in all, are quicker to test again
/// than to cache.
const FEW: usize = 32;
const FEW_STEPS: u64 = 256;

impl AggregateCode {
    #[inline(never)]
    pub(super) fn drawn(&self, cx: &mut Cx, key: &Code) -> Result<Datum, Failed> {
        let key = key.number(cx)?;
        let except = self.draw.get(1).map_or(Ok(NONE), |except| except.word(cx))?;
        if let Some(slot) = self.drawn_without_list(cx, key, except)? {
            return Ok(Datum::Word(slot));
        }
        let weighed = self.remembered(cx)?;
        let [entities, totals] = [0, 1].map(|part| weighed.list()[part].list());
        let place = match (&self.tree.terms[..], &self.candidates) {
            ([], Some(set)) => draw_place(cx.state, set.kind, key, entities, Datum::word, except),
            ([], None) => Some(random::below(key, entities.len() as f64) as usize),
            _ => random::weighted(key, totals, Datum::number),
        };
        let drawn = place.and_then(|place| entities.get(place)).cloned();
        if let Type::Maybe(_) = self.ty {
            return Ok(drawn.into_iter().collect());
        }
        Ok(drawn.unwrap_or(Datum::Word(NONE)))
    }

    /// Draws an entity for a row that runs alone, if the candidates are few, or all count and nothing
    /// is being cached. Otherwise a list of them may pay, so this does nothing, and returns `None`.
    fn drawn_without_list(
        &self,
        cx: &mut Cx,
        key: f64,
        except: u32,
    ) -> Result<Option<u32>, Failed> {
        let is_alone = cx.scratch.memo.retention != Retention::Statement;
        let Some(candidates) = self.candidates.as_ref().filter(|_| is_alone && self.is_innermost)
        else {
            return Ok(None);
        };
        let anchor = candidates.anchor.map_or(NONE, |anchor| cx.scratch.local(anchor).word());
        let probed = self.probed(cx);
        let probed = cx.check(probed)?;
        let mut buffer = SlotList::new();
        if let Some(listed) = candidates.listed(cx.state, (anchor, &probed), FEW, &mut buffer)
            && listed.slots.len() as u64 * self.steps <= FEW_STEPS
        {
            let charged = listed.charge(&mut cx.scratch.meter, self.price());
            cx.check(charged)?;
            return self.drawn_from(cx, listed.slots, key, except).map(Some);
        }
        let takes_all =
            matches!(probed, Probed::Nothing) && self.tree.per_element().next().is_none();
        if !(takes_all && except == NONE && cx.scratch.memo.retention == Retention::Nothing) {
            return Ok(None);
        }
        let (mut runs, meter) = (Runs::default(), &mut cx.scratch.meter);
        let found = candidates.find(cx.state, anchor, probed, &mut runs, meter, self.price());
        cx.check(found)?;
        Ok(Some(runs.nth(random::below(key, runs.len() as f64) as usize).unwrap_or(NONE)))
    }

    fn drawn_from(&self, cx: &mut Cx, slots: &[u32], key: f64, except: u32) -> Result<u32, Failed> {
        let (mut entities, mut totals, mut count, mut total) = ([NONE; FEW], [0.0; FEW], 0, 0.0);
        let is_weighted = !self.tree.terms.is_empty();
        self.elements.weigh(cx, slots, |entity, weight| {
            if weight > 0.0 || !is_weighted {
                total += weight;
                (entities[count], totals[count], count) = (entity, total, count + 1);
            }
        })?;
        let place = match self.tree.selection.ty.kind() {
            _ if !total.is_finite() => return Err(cx.fail(Cause::NotFinite)),
            Some(kind) if !is_weighted => {
                draw_place(cx.state, kind, key, &entities[..count], |&slot| slot, except)
            }
            _ => random::weighted(key, &totals[..count], |&total| total),
        };
        Ok(place.map_or(NONE, |place| entities[place]))
    }
}
