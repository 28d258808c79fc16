//! The budget of work for the rule code that a host function calls back into.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use ordain_builtins::{Limit, Meter};

/// The work that the rule which called a host function has left. It is atomic, because the host
/// function may read the world on several threads.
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

    /// Charges the spent work to the calling rule, which thus stops at the limit even if the host
    /// function has ignored the error.
    #[inline]
    pub(crate) fn charge_to(self, meter: &mut Meter) -> Result<(), Limit> {
        meter.charge(self.spent.into_inner())
    }
}
