//! Reactions to stats. A stat is computed when it is read, so no store signals that it has changed.
//!
//! A hidden field keeps the last reading of each watched stat. After a rule, the stats whose inputs
//! it may have written are read again and compared with their last readings. If those inputs are the
//! entities' own, that is done only for the entities in which they have changed.

use std::collections::{BTreeMap, BTreeSet};

use ordain_builtins::Limit;
use ordain_check::tree::{Command, Trigger};
use ordain_check::{FieldId, KindId, UNREAD};
use ordain_world::{ColumnSnapshot, State};

use super::cells::Cells;
use super::{Runner, Stop};
use crate::frame::Vector;
use crate::logical::{Staleness, WatchedStat};
use crate::physical::Routine;

/// The watched stats, by index, that may have changed since their last reading.
#[derive(Default)]
pub struct Stale {
    /// The stats that are stale for every entity.
    whole: BTreeSet<usize>,
    /// The stats that are stale for one entity, as (stat, id). Ids survive compaction, unlike
    /// slots.
    single: BTreeSet<(usize, u32)>,
    /// The stats that are stale where a field of the entity differs from its snapshot.
    by_input: BTreeMap<(usize, FieldId), ColumnSnapshot>,
}

impl Stale {
    /// Drops the snapshots, after a rollback that may have undone what they show.
    pub fn forget_snapshots(&mut self) {
        self.whole.extend(std::mem::take(&mut self.by_input).into_keys().map(|(at, _)| at));
    }

    fn stats(&self) -> BTreeSet<usize> {
        let some =
            self.single.iter().map(|&(at, _)| at).chain(self.by_input.keys().map(|&(at, _)| at));
        self.whole.iter().copied().chain(some).collect()
    }

    #[inline]
    fn is_empty(&self) -> bool {
        self.whole.is_empty() && self.single.is_empty() && self.by_input.is_empty()
    }

    /// Returns the entities for which `stat` is stale, in canonical order.
    fn slots(&self, state: &State, stat: &WatchedStat) -> Vec<u32> {
        let at = stat.place;
        if self.whole.contains(&at) {
            return state.all(stat.kind).slots().collect();
        }
        let ids = self.single.range((at, 0)..=(at, u32::MAX));
        let mut slots: Vec<_> = ids.filter_map(|&(_, id)| state.slot_of(stat.kind, id)).collect();
        let inputs = self.by_input.range((at, FieldId(0))..=(at, FieldId(u32::MAX)));
        inputs.for_each(|(_, snapshot)| slots.extend(snapshot.changed(state)));
        slots.sort();
        slots.dedup();
        let mut cells = Cells::without_values(slots);
        cells.sort_canonically(state, stat.kind);
        cells.slots
    }
}

impl<'a> Runner<'a> {
    /// Marks as stale the stats that `routine` may change. Called before the routine runs.
    #[inline]
    pub(super) fn note_stale_stats(&mut self, routine: &Routine) {
        for &Staleness { stat, input } in &routine.stale_stats {
            match input {
                Some(_) if self.stale.whole.contains(&stat) => {}
                Some(field) => {
                    let snapshot = || ColumnSnapshot::new(self.state, field);
                    self.stale.by_input.entry((stat, field)).or_insert_with(snapshot);
                }
                None => _ = self.stale.whole.insert(stat),
            }
        }
    }

    /// Reads `stat` for entities that have a reading, and returns those for which it has changed.
    pub(super) fn read_changes(
        &mut self,
        stat: &WatchedStat,
        slots: Vec<u32>,
    ) -> Result<Cells, Stop> {
        // An input may have changed before this reading, and change back after it.
        if self.stale.by_input.keys().any(|&(at, _)| at == stat.place) {
            self.stale.whole.insert(stat.place);
        }
        self.read_again(stat, slots)
    }

    /// Notes that any stat may have changed, as the host or the clock can change anything.
    pub(super) fn note_all_stats_stale(&mut self) {
        self.stale.whole.extend(0..self.engine.catalog.watched_stats.len());
    }

    /// Notes that some entities are about to get or lose a modifier. The reaction waits for the end
    /// of the rule, so that `detach` and then `attach` is one change.
    pub(super) fn note_command(&mut self, command: Command, slots: &[u32]) -> Result<(), Stop> {
        let (Command::Attach { modifier, .. } | Command::Detach(modifier)) = command else {
            return Ok(());
        };
        let modifier = &self.engine.program.schema.modifiers[modifier];
        for (at, stat) in self.engine.catalog.watched_stats.iter().enumerate() {
            if stat.kind == modifier.kind && stat.inputs.own_reads.contains(&modifier.flag) {
                self.take_first_readings(stat, slots.iter().copied())?;
                let ids =
                    slots.iter().filter_map(|&slot| self.state.ids(stat.kind).get(slot as usize));
                self.stale.single.extend(ids.map(|&id| (at, id)));
            }
        }
        Ok(())
    }

    /// Reads the watched stats of every entity for which that has never been done.
    pub(super) fn take_all_first_readings(&mut self) -> Result<(), Stop> {
        for stat in &self.engine.catalog.watched_stats {
            self.take_first_readings(stat, 0..self.next_slot(stat.kind))?;
        }
        Ok(())
    }

    /// Reads the watched stats of entities that have just been spawned.
    pub(super) fn take_readings_of_new(
        &mut self,
        kind: KindId,
        first_new: u32,
    ) -> Result<(), Stop> {
        for stat in self.engine.catalog.watched_stats.iter().filter(|stat| stat.kind == kind) {
            self.take_first_readings(stat, first_new..self.next_slot(kind))?;
        }
        Ok(())
    }

    pub(super) fn watched_stat(&self, field: FieldId) -> Option<&'a WatchedStat> {
        self.engine.catalog.watched_stats.iter().find(|stat| stat.field == field)
    }

    /// Reads `stat` for those of `slots` that have no reading yet. A first reading is not a change,
    /// so it causes no reaction.
    pub(super) fn take_first_readings(
        &mut self,
        stat: &WatchedStat,
        slots: impl Iterator<Item = u32>,
    ) -> Result<(), Stop> {
        let last = self.state.column(stat.last_read).numbers();
        let unread = slots.filter(|&slot| last.get(slot as usize) == Some(&UNREAD)).collect();
        self.read_again(stat, unread).map(drop)
    }

    /// Reads `stat` again for `slots`, and returns those where it has changed, with the old values.
    /// An entity for which the stat faults keeps its last reading.
    fn read_again(&mut self, stat: &WatchedStat, mut slots: Vec<u32>) -> Result<Cells, Stop> {
        slots.retain(|&slot| self.state.is_alive(stat.kind, slot));
        if slots.is_empty() {
            return Ok(Cells::without_values(slots));
        }
        let routine = self.stat_routine(stat);
        let frame =
            self.frame_of(routine, vec![Vector::Word(slots.clone())], vec![0.0; slots.len()]);
        let (readings, mut changed) =
            (self.evaluate_function(routine, &frame)?, (Vec::new(), Vec::new()));
        for (row, slot) in slots.into_iter().enumerate().filter(|&(row, _)| readings.is_sound(row))
        {
            let (old, new) = (
                self.state.column(stat.last_read).numbers()[slot as usize],
                readings.values[0].numbers()[row],
            );
            if new != old {
                self.state.set_number(stat.last_read, slot, new + 0.0);
                changed.extend((old != UNREAD).then_some((slot, old)));
            }
        }
        Ok(Cells::of_numbers(changed))
    }

    fn stat_routine(&self, stat: &WatchedStat) -> &'a Routine {
        let engine = self.engine;
        engine.stat_readers[stat.place]
            .get_or_init(|| engine.prepare_function(&engine.program.functions[stat.function]))
    }

    /// Runs the reactions to changed stats, and then to what those reactions change in turn.
    pub(super) fn react_to_stats(&mut self) -> Result<(), Stop> {
        let (engine, mut rounds) = (self.engine, 0);
        while !self.stale.is_empty() {
            let stale = std::mem::take(&mut self.stale);
            for at in stale.stats() {
                let stat = &engine.catalog.watched_stats[at];
                let slots = stale.slots(self.state, stat);
                let (changed, block) =
                    (self.read_changes(stat, slots)?, &self.stat_routine(stat).body);
                self.as_statement(&block.owner, block.owner.span, |runner| {
                    if rounds == engine.program.limits.reactions && !changed.is_empty() {
                        return Err(Limit::Reactions.into());
                    }
                    runner.react(
                        block,
                        block.owner.span,
                        Trigger::Changed(stat.field),
                        stat.kind,
                        changed,
                    )
                })?;
            }
            rounds += 1;
        }
        Ok(())
    }
}
