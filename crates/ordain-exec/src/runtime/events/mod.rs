//! Runs events. An event runs for one due entity after another, or for all at once where that has
//! the same result.

mod code;
mod options;

pub use code::EventCode;

use ordain_builtins::{Datum, Limit, random};
use ordain_check::{KindId, Queue};
use ordain_world::{Compactor, Runs, State};
use smallvec::SmallVec;

use super::{Runner, Stop};
use crate::frame::{Frame, Vector};
use crate::interp::is_blank;
use crate::logical::work;
use crate::physical::Routine;
use crate::value::{Message, Value};

/// A value for each row of a turn. Most turns have one row, which then needs no allocation.
type Few<T> = SmallVec<[T; 1]>;

/// One pending occurrence of an event.
struct Pending {
    slot: u32,
    /// The slot of the event's entity, or 0 for an event of the whole world.
    entity: u32,
    /// The random key, which differs between two occurrences that are due for the same entity.
    key: f64,
    title: Option<Datum>,
    option: Option<usize>,
    /// Whether the event has already happened, and only waits for an option to be chosen.
    waits: bool,
}

/// Returns whether the choice in the slot `pending` keeps waiting even when the event's `where`
/// does not hold.
pub fn outlives_condition(state: &State, queue: &Queue, pending: u32) -> bool {
    queue.outlives.is_some_and(|flag| state.column(flag).bools()[pending as usize])
}

impl Runner<'_> {
    pub(super) fn happen(
        &mut self,
        event: usize,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        let queue = &self.engine.program.schema.events[event];
        // Most rare events strike nobody, and their plans then need not be fetched from memory.
        let (lottery, seed) =
            (self.engine.program.events[event].lottery, self.session.scratch.seed);
        // If the charge reaches the limit, the plan reaches it too, and says where.
        let is_blank = lottery.is_some_and(|lottery| is_blank(self.state, seed, lottery))
            && self.charge(work::LOTTERY_DRAW).is_ok();
        if !is_blank && let Some(roll) = self.engine.roll(event) {
            self.run_whole(roll, Vec::new(), compactor)?;
        }
        if self.state.count(queue.pending) == 0 {
            return Ok(());
        }
        let code = self.engine.event(event);
        (self.rule, self.in_events) = (Some(code.body.body.owner.clone()), true);
        let owner = &code.body.body.owner;
        let outcome =
            self.as_statement(owner, owner.span, |runner| runner.take_due(event, queue, code));
        self.in_events = false;
        self.end_rule(compactor);
        outcome
    }

    fn take_due(&mut self, event: usize, queue: &Queue, code: &EventCode) -> Result<(), Stop> {
        self.session
            .scratch
            .meter
            .charge_each(self.state.count(queue.pending), work::PENDING_EVENT)?;
        let due = self.state.column(queue.due).numbers();
        let slots = self.state.all(queue.pending).slots();
        let mut rows =
            self.pending(queue, slots.filter(|&slot| due[slot as usize] <= self.state.tick as f64));
        // The records are sorted by their entities' ids, but canonical order sorts by parent first.
        if self.state.schema()[queue.kind].parent.is_some() {
            rows.sort_by_cached_key(|row| self.state.rank(queue.kind, row.entity));
        }
        // A waiting choice whose entity the host no longer claims is drawn like any other.
        let (mut claimed, mut rows): (Vec<_>, Vec<_>) =
            rows.into_iter().partition(|row| row.waits && self.is_claimed(queue, row));
        self.drop_lapsed(queue, code, &mut claimed)?;
        let slots: Vec<_> = rows.iter().map(|row| row.slot).collect();
        let are_distinct = rows.windows(2).all(|pair| pair[0].entity != pair[1].entity);
        rows.sort_by_key(|row| row.waits);
        if code.is_independent && are_distinct {
            self.take_turn(event, queue, code, rows)?;
        } else {
            for row in rows {
                self.state.happening = Some((queue.pending, row.slot));
                let outcome = self.take_turn(event, queue, code, vec![row]);
                self.state.happening = None;
                outcome?;
            }
        }
        let waits = self.state.column(queue.waits).bools();
        let ended = slots.into_iter().filter(|&slot| !waits[slot as usize]).collect();
        self.state.destroy(queue.pending, ended);
        Ok(())
    }

    /// Runs the event for `rows` at once. Rows that only wait for a choice must come last.
    fn take_turn(
        &mut self,
        event: usize,
        queue: &Queue,
        code: &EventCode,
        mut rows: Vec<Pending>,
    ) -> Result<(), Stop> {
        rows.retain(|row| self.state.is_alive(queue.pending, row.slot));
        let mut given_back = rows.split_off(rows.partition_point(|row| !row.waits));
        self.drop_lapsed(queue, code, &mut given_back)?;
        rows.retain(|row| {
            self.engine.roll(event).is_none() || !self.has_waiting_choice(queue, row)
        });
        if let Some(condition) = &code.is_eligible {
            let key = Some(self.session.scratch.seed);
            let mut holds = self.holds_for(condition, queue, &rows, key)?.into_iter();
            rows.retain(|_| holds.next() == Some(true));
        }
        rows.retain(|row| self.is_first_time(queue, row));
        let has_late_title = self.engine.program.events[event].title_follows_body;
        if has_late_title {
            self.run_for(&code.body, queue, rows.iter())?;
        }
        if let Some(title) = &code.title {
            let titles = self.ask(title, queue, &rows, None)?;
            rows.iter_mut().zip(titles).for_each(|(row, title)| row.title = title);
        }
        let titles = self.titles(event, &rows)?;
        if !has_late_title {
            self.run_for(&code.body, queue, rows.iter())?;
        }
        self.spare_self_ended(queue, code, &rows)?;
        let announced = rows.len();
        rows.extend(given_back);
        self.draw_options(queue, code, &mut rows)?;
        self.announce(event, &rows[..announced], titles);
        for (index, option) in code.options.iter().enumerate() {
            self.run_for(&option.body, queue, rows.iter().filter(|row| row.option == Some(index)))?;
        }
        Ok(())
    }

    fn has_waiting_choice(&self, queue: &Queue, row: &Pending) -> bool {
        let waits = self.state.column(queue.waits).bools();
        let waits = |records: &Runs| records.slots().any(|slot| waits[slot as usize]);
        if queue.kind == KindId::GLOBALS {
            return waits(self.state.all(queue.pending));
        }
        let mut records = Runs::default();
        self.state.children(queue.pending, row.entity, &mut records);
        waits(&records)
    }

    /// Ends the waiting choices for which the event's `where` no longer holds.
    fn drop_lapsed(
        &mut self,
        queue: &Queue,
        code: &EventCode,
        rows: &mut Vec<Pending>,
    ) -> Result<(), Stop> {
        let Some(condition) = code.still_holds.as_ref().filter(|_| !rows.is_empty()) else {
            return Ok(());
        };
        let tested: Vec<_> =
            rows.iter().filter(|row| !outlives_condition(self.state, queue, row.slot)).collect();
        let holds = self.holds_for(condition, queue, tested.iter().copied(), None)?;
        let lapsed = tested.iter().zip(holds).filter(|(_, holds)| !holds);
        self.state.destroy(queue.pending, lapsed.map(|(row, _)| row.slot).collect());
        rows.retain(|row| self.state.is_alive(queue.pending, row.slot));
        Ok(())
    }

    /// Marks the waiting choices whose event has made its own `where` false, as in
    /// `where not warned { warned = true … }`. They must not lapse, so that the player gets the
    /// choice that any other entity would.
    fn spare_self_ended(
        &mut self,
        queue: &Queue,
        code: &EventCode,
        rows: &[Pending],
    ) -> Result<(), Stop> {
        let (Some(condition), Some(outlives)) = (&code.still_holds, queue.outlives) else {
            return Ok(());
        };
        let waits = |row: &&Pending| {
            self.state.is_alive(queue.pending, row.slot) && self.is_claimed(queue, row)
        };
        let rows: Vec<_> = rows.iter().filter(waits).collect();
        let holds = self.holds_for(condition, queue, rows.iter().copied(), None)?;
        for (row, holds) in rows.into_iter().zip(holds) {
            self.state.set(outlives, row.slot, &(!holds).into());
        }
        Ok(())
    }

    fn pending(&self, queue: &Queue, slots: impl Iterator<Item = u32>) -> Vec<Pending> {
        let (mut last, mut repeat) = (None, 0);
        let rows = slots.map(|slot| {
            let entity = if queue.kind == KindId::GLOBALS {
                0
            } else {
                self.state.parent(queue.pending, slot)
            };
            repeat = if last.replace(entity) == Some(entity) { repeat + 1 } else { 0 };
            Pending {
                slot,
                entity,
                key: random::mix_bits(self.session.scratch.seed, repeat),
                title: None,
                option: None,
                waits: self.state.column(queue.waits).bools()[slot as usize],
            }
        });
        rows.collect()
    }

    fn is_claimed(&self, queue: &Queue, row: &Pending) -> bool {
        self.state.schema()[queue.kind]
            .claimed
            .is_some_and(|claimed| self.state.column(claimed).bools()[row.entity as usize])
    }

    /// For a `once` event, records that it happens, and returns false if it has happened before.
    /// Returns true for any other event.
    fn is_first_time(&mut self, queue: &Queue, row: &Pending) -> bool {
        let Some(flag) = queue.happened else { return true };
        let slot = if self.state.schema()[flag].kind == KindId::GLOBALS { 0 } else { row.entity };
        let is_first = self.state.get(flag, slot) != Some(true.into());
        self.state.set(flag, slot, &true.into());
        is_first
    }

    /// Returns a row's values for the parameters of `routine`: its entity, the event's parameters, and
    /// its record if the routine takes that.
    fn arguments(
        &self,
        routine: &Routine,
        queue: &Queue,
        row: &Pending,
    ) -> impl Iterator<Item = Datum> {
        let params =
            queue.params.iter().map(|&it| self.state.get(it, row.slot).unwrap_or_default());
        let all =
            [Datum::Word(row.entity)].into_iter().chain(params).chain([Datum::Word(row.slot)]);
        all.take(routine.params.len())
    }

    /// Returns the arguments of one row, and then its random key if the routine draws. That is `key`,
    /// or the row's own if it is `None`.
    fn arguments_with_key(
        &self,
        routine: &Routine,
        queue: &Queue,
        row: &Pending,
        key: Option<f64>,
    ) -> Vec<Datum> {
        let key = routine.draws.then_some(Datum::Number(key.unwrap_or(row.key)));
        self.arguments(routine, queue, row).chain(key).collect()
    }

    /// Builds a frame with the values of [`Self::arguments_with_key`] for each row.
    fn frame_for(
        &self,
        routine: &Routine,
        queue: &Queue,
        rows: &[&Pending],
        key: Option<f64>,
    ) -> Frame {
        let mut args: Vec<_> =
            routine.params.iter().map(|(_, ty)| Vector::new(ty, rows.len())).collect();
        for row in rows {
            let values = self.arguments(routine, queue, row);
            args.iter_mut().zip(values).for_each(|(column, value)| column.push(value));
        }
        self.frame_of(routine, args, rows.iter().map(|row| key.unwrap_or(row.key)).collect())
    }

    /// Runs a routine for the rows whose pending records have not been destroyed with their
    /// entities.
    fn run_for<'p>(
        &mut self,
        routine: &Routine,
        queue: &Queue,
        rows: impl Iterator<Item = &'p Pending>,
    ) -> Result<(), Stop> {
        let rows: Few<_> =
            rows.filter(|row| self.state.is_alive(queue.pending, row.slot)).collect();
        match rows[..] {
            [] => Ok(()),
            [only] => self.call_row(routine, self.arguments_with_key(routine, queue, only, None)),
            _ => self.call_rows(routine, self.frame_for(routine, queue, &rows, None)),
        }
    }

    /// Returns the value of `function` for each row. A row that faults is `None`, and the fault is
    /// recorded.
    fn ask<'p>(
        &mut self,
        function: &Routine,
        queue: &Queue,
        rows: impl IntoIterator<Item = &'p Pending>,
        key: Option<f64>,
    ) -> Result<Few<Option<Datum>>, Stop> {
        let rows: Few<_> = rows.into_iter().collect();
        match rows[..] {
            [] => return Ok(Few::new()),
            [only] if self.session.options.direct => {
                let args = self.arguments_with_key(function, queue, only, key);
                return Ok([self.evaluate_function_once(function, args)?].into());
            }
            _ => {}
        }
        let frame = self.frame_for(function, queue, &rows, key);
        let mut evaluated = self.evaluate_function(function, &frame)?;
        let failures = std::mem::take(&mut evaluated.failures);
        self.report(&function.body, function.body.stmts[0].span, &frame, failures);
        let answer = |row| evaluated.is_sound(row).then(|| evaluated.values[0].get(row));
        Ok((0..frame.len()).map(answer).collect())
    }

    /// Returns whether `condition` holds for each row. A fault counts as false.
    fn holds_for<'p>(
        &mut self,
        condition: &Routine,
        queue: &Queue,
        rows: impl IntoIterator<Item = &'p Pending>,
        key: Option<f64>,
    ) -> Result<Few<bool>, Stop> {
        let answers = self.ask(condition, queue, rows, key)?;
        Ok(answers
            .into_iter()
            .map(|answer| answer.is_some_and(|holds| holds.word() == 1))
            .collect())
    }

    /// Returns each row's entity and title, or nothing if the host is not told of this event. The
    /// untranslated title is charged, so that peers with different languages use the same work.
    fn titles(&mut self, event: usize, rows: &[Pending]) -> Result<Vec<(Value, String)>, Limit> {
        let (engine, queue) = (self.engine, &self.engine.program.schema.events[event]);
        let rows = rows.iter().filter(|_| engine.announced[event]).map(|row| {
            let own = row.title.as_ref().map_or(queue.name.as_str(), Datum::text);
            self.allow_message(own.len() as u64 + 2 * queue.name.len() as u64)?;
            let translated = self
                .session
                .translator
                .as_ref()
                .and_then(|words| words.text(engine, self.state, event, row.slot, None));
            let entity = (queue.kind != KindId::GLOBALS)
                .then(|| engine.entity_at(self.state, queue.kind, row.entity));
            Ok((entity.into(), translated.unwrap_or_else(|| own.into())))
        });
        rows.collect()
    }

    fn announce(&mut self, event: usize, rows: &[Pending], titles: Vec<(Value, String)>) {
        let (program, tick) = (&self.engine.program, self.state.tick);
        self.session.messages.extend(rows.iter().zip(titles).map(|(row, (entity, title))| {
            Message::Event {
                tick,
                name: program.schema.events[event].name.to_string(),
                entity: entity.as_entity(),
                title,
                option: row
                    .option
                    .map(|option| program.events[event].options[option].name.to_string()),
            }
        }));
    }
}
