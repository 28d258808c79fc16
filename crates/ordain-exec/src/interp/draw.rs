//! Draws among entities: `pick` from a set, and the lottery of an event with a mean time.

use ordain_builtins::random::{Lottery, below, mix};
use ordain_builtins::{Datum, Limit, Meter};
use ordain_check::KindId;
use ordain_check::tree::FixedLottery;
use ordain_world::State;

use crate::logical::work::LOTTERY_DRAW;

/// Returns the index that the random `key` picks uniformly from `entities`, never that of `except`.
/// `entities` must be in canonical order. Returns `None` if there is nothing to pick.
pub fn draw_place<T>(
    state: &State,
    kind: KindId,
    key: f64,
    entities: &[T],
    slot: impl Fn(&T) -> u32,
    except: u32,
) -> Option<usize> {
    let skipped = state.is_alive(kind, except).then(|| {
        entities
            .binary_search_by_key(&state.rank(kind, except), |it| state.rank(kind, slot(it)))
            .ok()
    });
    let skipped = skipped.flatten();
    let count = entities.len() - usize::from(skipped.is_some());
    let place = below(key, count as f64) as usize;
    (count > 0).then(|| place + usize::from(skipped.is_some_and(|skipped| place >= skipped)))
}

/// Returns whether a lottery has been found to strike nobody. Only one with a single block of ids is
/// tried, as any other would probably have to be drawn again.
pub fn is_blank(state: &State, seed: f64, fixed: FixedLottery) -> bool {
    let last_id = (state.next_id(fixed.kind) - 1) as u32;
    let first = || Lottery::new(mix(seed, fixed.site), fixed.mean)?.struck(0).next();
    f64::from(last_id) <= fixed.mean && first().is_none_or(|id| id > last_id)
}

/// Returns the entities, in canonical order, for which an event with the mean time `mean` is drawn.
pub fn struck(
    state: &State,
    kind: KindId,
    key: f64,
    mean: f64,
    meter: &mut Meter,
) -> Result<Datum, Limit> {
    let (living, last_id) = (state.count(kind), (state.next_id(kind) - 1) as u32);
    let Some(lottery) = Lottery::new(key, mean).filter(|_| living > 0) else {
        return Ok(Datum::List(Default::default()));
    };
    let last_block = lottery.block_of(last_id);
    meter.charge_each(living.min(last_block as usize + 1), LOTTERY_DRAW)?;
    let mut slots = Vec::new();
    let mut draw =
        |block| slots.extend(lottery.struck(block).filter_map(|id| state.slot_of(kind, id)));
    if (last_block as usize) < living {
        (0..=last_block).for_each(draw);
    } else {
        // Most ids belong to destroyed entities, so draw only the blocks of ids with a living one.
        let mut last = None;
        let blocks =
            state.slots_by_id(kind).map(|slot| lottery.block_of(state.ids(kind)[slot as usize]));
        blocks.filter(|&block| last.replace(block) != Some(block)).for_each(&mut draw);
    }
    meter.charge_each(slots.len(), LOTTERY_DRAW + Meter::ELEMENT)?;
    slots.sort_unstable_by_key(|&slot| state.rank(kind, slot));
    Ok(slots.into_iter().map(Datum::Word).collect())
}
