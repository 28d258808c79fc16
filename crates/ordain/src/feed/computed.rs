//! Decides for which entities a feed must compute a stat or a derived field again.

use std::sync::Arc;

use ordain_builtins::Datum;
use ordain_check::tree::Function;
use ordain_check::{FieldId, Footprint, KindId, Schema};
use ordain_exec::Derivation;
use ordain_world::{Logs, Runs};

use super::kind::{Reading, Slots};
use crate::Diagnostic;

pub(super) struct Computed {
    kind: KindId,
    derivation: Derivation,
    /// The field with the base, if this is a stat.
    base: Option<FieldId>,
    /// The fields that are read only in the entity itself, each with the feed's position in its log.
    own: Vec<(FieldId, u64)>,
    others: Vec<(FieldId, u64)>,
    /// The kinds whose entities are counted, searched or looked up.
    kinds: Vec<(KindId, u64)>,
    reads_clock: bool,
    calls_host: bool,
}

/// The values that have just been computed, by slot.
pub(super) type Values = Vec<(u32, Option<Datum>)>;

impl Computed {
    pub fn new(
        schema: &Schema,
        kind: KindId,
        function: &Arc<Function>,
        base: Option<FieldId>,
    ) -> Self {
        let inputs = Footprint::of_function(schema, function);
        let fields = inputs.own_reads.union(&inputs.other_reads).map(|&field| (field, 0));
        // A footprint counts an entity's descendants as its own, but their slots are not its slot.
        let (own, others): (Vec<_>, Vec<_>) = fields.partition(|(field, _)| {
            schema[*field].kind == kind && !inputs.other_reads.contains(field)
        });
        let kinds = inputs.kinds_read.iter().map(|&kind| (kind, 0)).collect();
        let Footprint { reads_clock, calls_host, .. } = inputs;
        let derivation = Derivation::new(function, kind);
        Self { kind, derivation, base, own, others, kinds, reads_clock, calls_host }
    }

    /// Computes the values that may have changed. `rows` are the slots that have new entities.
    pub fn values(&self, reading: Reading, rows: &Slots) -> Result<Values, Diagnostic> {
        let state = reading.setting.state;
        let slots: Runs = match self.stale(reading, rows) {
            Some(mut slots) => {
                slots.retain(|&slot| state.is_alive(self.kind, slot));
                slots.sort_unstable_by_key(|&slot| state.rank(self.kind, slot));
                slots.dedup();
                let mut runs = Runs::default();
                runs.extend(slots);
                runs
            }
            None => state.all(self.kind).clone(),
        };
        let base = |slot| state.get(self.base?, slot);
        let mut values: Values = slots.slots().map(|slot| (slot, base(slot))).collect();
        if !values.is_empty() {
            reading.setting.derive_each(&self.derivation, &slots, |row, _, value| {
                values[row].1 = Some(value);
            })?;
        }
        Ok(values)
    }

    fn stale(&self, reading: Reading, rows: &Slots) -> Slots {
        let logs = reading.logs;
        let is_volatile = self.calls_host || self.reads_clock && reading.has_clock_moved;
        let is_quiet = !is_volatile
            && self.others.iter().all(|&(field, at)| logs.field(field).end() == at)
            && self.kinds.iter().all(|&(kind, at)| logs.rows(kind).end() == at);
        let mut slots = rows.clone().filter(|_| is_quiet)?;
        for &(field, at) in &self.own {
            slots.extend(logs.field(field).since(at)?);
        }
        Some(slots)
    }

    pub fn catch_up(&mut self, logs: &Logs) {
        for (field, at) in self.own.iter_mut().chain(&mut self.others) {
            *at = logs.field(*field).end();
        }
        self.kinds.iter_mut().for_each(|(kind, at)| *at = logs.rows(*kind).end());
    }
}
