//! The work that a host function may have the rules do for it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ordain_builtins::{Limit, Meter};

/// What is left of the caller's work. It is atomic, as a host function may read on several threads.
#[derive(Debug)]
pub struct Budget {
    steps: u64,
    spent: AtomicU64,
}

impl Budget {
    pub(crate) fn of(meter: &Meter) -> Self {
        Self { steps: meter.left(), spent: AtomicU64::new(0) }
    }

    pub(crate) fn left(&self) -> u64 {
        self.steps.saturating_sub(self.spent.load(Relaxed))
    }

    pub(crate) fn spend(&self, steps: u64) {
        let _ =
            self.spent.fetch_update(Relaxed, Relaxed, |spent| Some(spent.saturating_add(steps)));
    }

    /// Charges the caller, who stops at the limit even if the host has ignored the error of its read.
    #[inline]
    pub(crate) fn charge_to(self, meter: &mut Meter) -> Result<(), Limit> {
        meter.charge(self.spent.into_inner())
    }
}
