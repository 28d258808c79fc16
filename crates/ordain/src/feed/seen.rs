//! The values of one field as a feed last reported them, by slot.

use ordain_builtins::{Datum, NONE};
use ordain_check::Type;
use ordain_world::State;

/// Links are held as ids, which stay the same when their targets move to other slots.
pub(super) enum Seen {
    /// NaN stands for no value.
    Numbers(Vec<f64>),
    Data(Vec<Option<Datum>>),
}

/// How many numbers are compared at once, in a loop that the compiler vectorises.
const STRIP: usize = 32;

impl Seen {
    pub fn new(ty: &Type) -> Self {
        if *ty == Type::Number { Self::Numbers(Vec::new()) } else { Self::Data(Vec::new()) }
    }

    /// Makes the length `slots`, with no value in the new ones.
    pub fn resize(&mut self, slots: usize) {
        match self {
            Self::Numbers(numbers) => numbers.resize(slots, f64::NAN),
            Self::Data(data) => data.resize(slots, None),
        }
    }

    /// Moves the values after rows have moved. `origins` has the old slot of each new one, or `NONE`.
    pub fn reorder(&mut self, origins: &[u32]) {
        let origins = origins.iter().map(|&old| old as usize);
        match self {
            Self::Numbers(old) => {
                *old = origins.map(|at| old.get(at).copied().unwrap_or(f64::NAN)).collect();
            }
            Self::Data(old) => *old = origins.map(|at| old.get_mut(at)?.take()).collect(),
        }
    }

    /// Stores the value of a slot, and returns whether it differs from the one before.
    #[inline]
    pub fn replace(&mut self, state: &State, ty: &Type, slot: u32, value: Option<&Datum>) -> bool {
        match self {
            Self::Numbers(numbers) => {
                let new = value.map_or(f64::NAN, Datum::number);
                let old = std::mem::replace(&mut numbers[slot as usize], new);
                old != new && !(old.is_nan() && new.is_nan())
            }
            Self::Data(data) => {
                let new = value.map(|value| with_ids(state, ty, value));
                let is_changed = data[slot as usize] != new;
                data[slot as usize] = new;
                is_changed
            }
        }
    }

    /// Returns the slots in which a whole column of numbers differs, unless these are no numbers.
    pub fn differing(&self, column: &[f64]) -> Option<Vec<u32>> {
        let Self::Numbers(seen) = self else { return None };
        let mut slots = Vec::new();
        for (first, (seen, now)) in
            (0..).step_by(STRIP).zip(seen.chunks(STRIP).zip(column.chunks(STRIP)))
        {
            let differences = seen.iter().zip(now).map(|(seen, now)| seen != now);
            if differences.clone().fold(false, |any, differs| any | differs) {
                slots.extend((first..).zip(differences).filter(|it| it.1).map(|(slot, _)| slot));
            }
        }
        Some(slots)
    }
}

fn with_ids(state: &State, ty: &Type, value: &Datum) -> Datum {
    match (ty.held_kind(), ty.element()) {
        (None, _) => value.clone(),
        (Some(_), Some(element)) => {
            value.list().iter().map(|part| with_ids(state, element, part)).collect()
        }
        (Some(kind), None) => {
            Datum::Word(state.ids(kind).get(value.word() as usize).copied().unwrap_or(NONE))
        }
    }
}
