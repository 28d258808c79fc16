//! Who may compact a state. Compaction moves rows, so it makes every slot that is held stale.
//!
//! A `&mut State` cannot compact. That takes the [`OwnedState`], or a [`Compactor`] lent by it, and
//! code that holds slots is given neither.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ordain_check::KindId;

use crate::{State, Transaction};

/// A state as a world holds it between calls, when entities are known only by their ids.
#[derive(Clone, Debug)]
pub struct OwnedState(State);

/// Permission to compact a state that has been lent. Whoever takes a slot must give it up first.
#[derive(Clone, Copy)]
pub struct Compactor<'a>(PhantomData<&'a mut OwnedState>);

impl OwnedState {
    /// Compacts the tables that are worth it, and lends the state for a tick or a call.
    pub fn lend(&mut self) -> (&mut State, Compactor<'_>) {
        self.0.maybe_compact();
        (&mut self.0, Compactor(PhantomData))
    }

    /// As [`lend`](Self::lend), for changes that are undone unless they are committed.
    pub fn transaction(&mut self) -> (Transaction<'_>, Compactor<'_>) {
        let (state, compactor) = self.lend();
        (Transaction::begin(state), compactor)
    }

    /// Compacts every table.
    pub fn compact_all(&mut self) {
        self.0.compact_all();
    }

    /// Makes the slots of a kind its canonical order, with no gaps.
    pub fn compact(&mut self, kind: KindId) {
        self.0.compact(kind);
    }
}

impl Compactor<'_> {
    /// Compacts the tables that are worth it.
    #[inline]
    pub fn maybe_compact(self, state: &mut State) {
        state.maybe_compact();
    }
}

impl From<State> for OwnedState {
    fn from(state: State) -> Self {
        Self(state)
    }
}

impl Deref for OwnedState {
    type Target = State;

    #[inline]
    fn deref(&self) -> &State {
        &self.0
    }
}

impl DerefMut for OwnedState {
    #[inline]
    fn deref_mut(&mut self) -> &mut State {
        &mut self.0
    }
}
