//! Remembers, for one entity's offers, the tests and weights that do not read all the parameters of their
//! loop. Nothing changes while offers are listed, so such a part gives the same result again.

use ordain_check::Repr;
use ordain_check::tree::{Action, ActionPart, Local};

use crate::Map;
use crate::interp::dependencies::Dependencies;
use crate::interp::memo::clear;
use crate::interp::{Cx, Failed, Library};

/// A plain part with fewer nodes is computed as quickly as it is looked up.
const FEWEST_NODES: u32 = 12;

/// Where the results of one part are kept.
#[derive(Clone, Copy)]
pub struct Repeat {
    part: u32,
    /// The only parameter that it reads, or else the entity.
    key: Local,
}

#[derive(Default)]
pub struct Repeats(Map<(u32, u32), f64>);

impl Repeat {
    /// Returns `None` unless `part`, which runs once `bound` parameters have values, gains from the cache.
    pub fn of(library: &Library, action: &Action, part: &ActionPart, bound: usize) -> Option<Self> {
        let (function, cost) = (&part.function, part.function.body.cost);
        let key = match part.reads[..] {
            [] => 0,
            [param] if action.params[param].ty.repr() == Repr::Word => param as u32 + 1,
            _ => return None,
        };
        let gains = part.reads.len() < bound && (!cost.is_plain || cost.size >= FEWEST_NODES);
        let is_steady = || {
            !function.header.draws
                && Dependencies::of(&library.program.schema, &function.body).is_some()
        };
        (gains && is_steady()).then_some(Self { part: function.index as u32, key: Local(key) })
    }
}

impl Repeats {
    #[inline(always)]
    pub fn clear(&mut self) {
        if !self.0.is_empty() {
            clear(&mut self.0);
        }
    }

    /// Returns the result of a part for the current offer. A fault is not kept, as each one counts.
    #[inline(never)]
    pub fn get(
        &mut self,
        cx: &mut Cx,
        repeat: Repeat,
        compute: impl FnOnce(&mut Cx) -> Result<f64, Failed>,
    ) -> Result<f64, Failed> {
        let key = (repeat.part, cx.scratch.local(repeat.key).word());
        if let Some(&known) = self.0.get(&key) {
            return Ok(known);
        }
        compute(cx).inspect(|&result| _ = self.0.insert(key, result))
    }
}
