//! Restricts which code may compact a state, because compaction invalidates every slot.
//!
//! A `&mut State` cannot compact. Only the [`OwnedState`], or a [`Compactor`] lent by it, can. Code
//! that holds slots is given neither.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ordain_check::KindId;

use crate::{Checkpoint, State, Transaction};

/// A state as a world holds it between calls, when entities are known only by their ids.
#[derive(Clone, Debug)]
pub struct OwnedState(State);

/// Permission to compact a borrowed state. Code must give up the `Compactor` before it holds a
/// slot.
#[derive(Clone, Copy)]
pub struct Compactor<'a>(PhantomData<&'a mut OwnedState>);

impl OwnedState {
    /// Compacts the tables that are fragmented enough, and lends the state for a tick or a call.
    pub fn lend(&mut self) -> (&mut State, Compactor<'_>) {
        self.0.undo.free_released();
        self.0.maybe_compact();
        (&mut self.0, Compactor(PhantomData))
    }

    /// Like [`lend`](Self::lend), but the changes are undone unless the transaction is committed.
    pub fn transaction(&mut self) -> (Transaction<'_>, Compactor<'_>) {
        let (state, compactor) = self.lend();
        (Transaction::begin(state), compactor)
    }

    /// Begins a transaction without compacting, so slots stay valid unless it is undone.
    pub fn transaction_in_place(&mut self) -> Transaction<'_> {
        self.0.undo.free_released();
        Transaction::begin(&mut self.0)
    }

    /// Starts to record changes, so that they can be [rolled back](Self::roll_back).
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.lend().0.checkpoint()
    }

    /// Undoes every change since a checkpoint, and ends the later ones. Returns `false`, and changes
    /// nothing, if the checkpoint has ended or is of another state.
    #[must_use]
    pub fn roll_back(&mut self, checkpoint: &Checkpoint) -> bool {
        self.0.roll_back(checkpoint)
    }

    /// Compacts every table.
    pub fn compact_all(&mut self) {
        self.0.compact_all();
    }

    /// Removes the dead slots of a kind and puts its rows into canonical order.
    pub fn compact(&mut self, kind: KindId) {
        self.0.compact(kind);
    }
}

impl Compactor<'_> {
    /// Compacts the tables whose fragmentation has cost as much as compacting would.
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
