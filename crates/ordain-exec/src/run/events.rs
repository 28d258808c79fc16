//! Events happen for all the entities for which they are due at once, as a statement runs for its rows.

use ordain_builtins::{Cause, Datum, Limit, random};
use ordain_check::tree::Event;
use ordain_check::{KindId, Queue};
use ordain_syntax::Diagnostic;
use ordain_world::{Compactor, State};

use super::{Runner, Stop};
use crate::frame::Frame;
use crate::plan::Action;
use crate::vector::Vector;
use crate::{Engine, Message, Routine, Value};

/// Gives the text of an event, or of one of its options, for one time that it is pending.
pub trait Translator: Send + Sync {
    fn text(
        &self,
        engine: &Engine,
        state: &State,
        event: usize,
        pending: u32,
        option: Option<&str>,
    ) -> Option<String>;
}

/// Each function is a routine of one `let`.
pub struct EventCode {
    is_eligible: Routine,
    roll: Option<Routine>,
    title: Option<Routine>,
    body: Routine,
    options: Vec<OptionCode>,
}

struct OptionCode {
    condition: Option<Routine>,
    weight: Option<Routine>,
    body: Routine,
}

impl EventCode {
    pub fn new(engine: &Engine, event: &Event) -> Self {
        let function = |function: &Option<_>| {
            function.as_deref().map(|function| Routine::of_function(engine, function))
        };
        let options = event.options.iter().map(|option| OptionCode {
            condition: function(&option.condition),
            weight: function(&option.weight),
            body: engine.prepare(&option.body),
        });
        Self {
            is_eligible: Routine::of_function(engine, &event.is_eligible),
            roll: event.roll.as_ref().map(|roll| engine.prepare(roll)),
            title: function(&event.title),
            body: engine.prepare(&event.body),
            options: options.collect(),
        }
    }
}

/// One time that an event is pending.
struct Pending {
    slot: u32,
    /// Of its entity; 0 for the world.
    entity: u32,
    /// It sets apart the draws of two that are due for one entity.
    key: f64,
    title: Option<Datum>,
    option: Option<usize>,
}

impl Runner<'_> {
    pub(super) fn happen(
        &mut self,
        event: usize,
        compactor: Option<Compactor>,
    ) -> Result<(), Stop> {
        let (queue, code) = (&self.engine.program.schema.events[event], self.engine.event(event));
        if let Some(roll) = &code.roll {
            self.run_whole(roll, Vec::new(), compactor)?;
        }
        (self.rule, self.in_events) = (Some(code.body.body.owner.clone()), true);
        let owner = &code.body.body.owner;
        let outcome =
            self.as_statement(owner, owner.span, |runner| runner.take_due(event, queue, code));
        self.in_events = false;
        self.end_rule(compactor);
        outcome
    }

    fn take_due(&mut self, event: usize, queue: &Queue, code: &EventCode) -> Result<(), Stop> {
        self.session.scratch.meter.charge_each(self.state.count(queue.pending), 4)?;
        let (due, waits) =
            (self.state.column(queue.due).numbers(), self.state.column(queue.waits).bools());
        let slots = self
            .state
            .all(queue.pending)
            .slots()
            .filter(|&slot| due[slot as usize] <= self.state.tick as f64);
        // A choice that the host has given back is drawn like any other.
        let (given_back, mut due): (Vec<_>, Vec<_>) =
            self.pending(queue, slots).into_iter().partition(|row| waits[row.slot as usize]);
        let given_back: Vec<_> =
            given_back.into_iter().filter(|row| !self.is_claimed(queue, row)).collect();
        let ended: Vec<_> = due.iter().chain(&given_back).map(|row| row.slot).collect();
        if ended.is_empty() {
            return Ok(());
        }
        let mut eligible =
            self.ask(&code.is_eligible, queue, &due, Some(self.session.scratch.seed))?.into_iter();
        due.retain(|row| {
            eligible.next().flatten().is_some_and(|holds| holds.word() == 1)
                && self.is_first_time(queue, row)
        });
        if let Some(title) = &code.title {
            let titles = self.ask(title, queue, &due, None)?;
            due.iter_mut().zip(titles).for_each(|(row, title)| row.title = title);
        }
        let titles = self.titles(event, &due)?;
        self.run_for(&code.body, queue, due.iter())?;
        let announced = due.len();
        due.extend(given_back);
        self.draw_options(queue, code, &mut due)?;
        self.announce(event, &due[..announced], titles);
        for (index, option) in code.options.iter().enumerate() {
            self.run_for(&option.body, queue, due.iter().filter(|row| row.option == Some(index)))?;
        }
        let waits = |slot: u32| self.state.column(queue.waits).bools()[slot as usize];
        let ended = ended.into_iter().filter(|&slot| !waits(slot)).collect();
        self.state.destroy(queue.pending, ended);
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
            }
        });
        rows.collect()
    }

    fn is_claimed(&self, queue: &Queue, row: &Pending) -> bool {
        self.state.schema()[queue.kind]
            .claimed
            .is_some_and(|claimed| self.state.column(claimed).bools()[row.entity as usize])
    }

    /// For `once`: notes that it happens, and gives false if it already has.
    fn is_first_time(&mut self, queue: &Queue, row: &Pending) -> bool {
        let Some(flag) = queue.happened else { return true };
        let slot = if self.state.schema()[flag].kind == KindId::GLOBALS { 0 } else { row.entity };
        let is_first = !self.state.column(flag).bools()[slot as usize];
        self.state.set(flag, slot, &true.into());
        is_first
    }

    /// With `key` for all rows, or else each with its own.
    fn frame_for(
        &self,
        routine: &Routine,
        queue: &Queue,
        rows: &[&Pending],
        key: Option<f64>,
    ) -> Frame {
        let params = queue.params.iter().map(|&field| {
            Vector::of(
                &self.state.schema()[field].ty,
                rows.iter().map(|row| self.state.get(field, row.slot).unwrap_or_default()),
            )
        });
        let args = [Vector::Word(rows.iter().map(|row| row.entity).collect())]
            .into_iter()
            .chain(params)
            .collect();
        self.frame_of(routine, args, rows.iter().map(|row| key.unwrap_or(row.key)).collect())
    }

    /// Runs a routine for those rows that have not lapsed with their entities.
    fn run_for<'p>(
        &mut self,
        routine: &Routine,
        queue: &Queue,
        rows: impl Iterator<Item = &'p Pending>,
    ) -> Result<(), Stop> {
        let rows: Vec<_> =
            rows.filter(|row| self.state.is_alive(queue.pending, row.slot)).collect();
        self.call_rows(routine, self.frame_for(routine, queue, &rows, None))
    }

    /// The value of a function for each row; none where it faults, which is recorded.
    fn ask<'p>(
        &mut self,
        function: &Routine,
        queue: &Queue,
        rows: impl IntoIterator<Item = &'p Pending>,
        key: Option<f64>,
    ) -> Result<Vec<Option<Datum>>, Stop> {
        let (frame, step) = (
            self.frame_for(function, queue, &rows.into_iter().collect::<Vec<_>>(), key),
            &function.body.steps[0],
        );
        let (Action::Let(_, value), mut answers) = (&step.action, Vec::new()) else {
            return Ok(Vec::new());
        };
        self.session.scratch.memo.clear();
        self.within(function, frame.len(), |runner| {
            let mut evaluated = runner.evaluate(&frame, [&**value])?;
            runner.report(
                &function.body,
                step.span,
                &frame,
                std::mem::take(&mut evaluated.failures),
            );
            answers.extend(
                (0..frame.len())
                    .map(|row| evaluated.is_sound(row).then(|| evaluated.values[0].get(row))),
            );
            Ok(())
        })?;
        Ok(answers)
    }

    /// Gives each row its option, or leaves it waiting for the host. All are chosen before any runs.
    fn draw_options(
        &mut self,
        queue: &Queue,
        code: &EventCode,
        rows: &mut [Pending],
    ) -> Result<(), Stop> {
        self.session.scratch.meter.charge_each(rows.len(), 40 * code.options.len() as u64)?;
        let alive: Vec<_> = (0..rows.len())
            .filter(|&at| self.state.is_alive(queue.pending, rows[at].slot))
            .collect();
        // For each row: its options that are open, with the running total of their weights.
        let mut open = vec![Vec::<(usize, f64)>::new(); rows.len()];
        for (index, option) in code.options.iter().enumerate() {
            let mut places = alive.clone();
            if let Some(condition) = &option.condition {
                let mut holds = self
                    .ask(condition, queue, places.iter().map(|&at| &rows[at]), None)?
                    .into_iter();
                places.retain(|_| holds.next().flatten().is_some_and(|holds| holds.word() == 1));
            }
            let weights = option
                .weight
                .as_ref()
                .map(|weight| self.ask(weight, queue, places.iter().map(|&at| &rows[at]), None))
                .transpose()?;
            for (place, at) in places.into_iter().enumerate() {
                let weight = weights.as_ref().map_or(1.0, |weights| {
                    weights[place].as_ref().map_or(0.0, |weight| weight.number().max(0.0))
                });
                let before = open[at].last().map_or(0.0, |&(_, total)| total);
                open[at].push((index, (before + weight).min(f64::MAX)));
            }
        }
        let block = &code.body.body;
        let site = random::site(&block.owner.title, u32::MAX);
        for at in alive {
            let (row, total) = (&mut rows[at], open[at].last().map(|&(_, total)| total));
            let waits = total.is_some() && self.is_claimed(queue, row);
            self.state.set(queue.waits, row.slot, &waits.into());
            let Some(total) = total.filter(|_| !waits) else { continue };
            let id = self.state.ids(queue.kind)[row.entity as usize];
            let mark = random::unit(random::mix(random::mix(row.key, site), id.into())) * total;
            row.option =
                open[at].iter().find(|&&(_, so_far)| mark < so_far).map(|&(option, _)| option);
            let weightless =
                Cause::BadArgument("every option that is open weighs 0, so none is drawn");
            self.record(block, block.owner.span, row.option.is_none().into(), |_| {
                (weightless, Datum::Word(row.entity))
            });
        }
        Ok(())
    }

    /// The entity and the title of each row, if the host is told of this event. Every peer is
    /// charged alike, whatever its language.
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

    /// Runs the option that the host has chosen for an event that waits.
    pub fn take_option(
        &mut self,
        event: usize,
        slot: u32,
        option: usize,
    ) -> Result<(), Diagnostic> {
        let (queue, code) = (&self.engine.program.schema.events[event], self.engine.event(event));
        self.rule = Some(code.body.body.owner.clone());
        let outcome = self.run_for(
            &code.options[option].body,
            queue,
            self.pending(queue, [slot].into_iter()).iter(),
        );
        self.state.destroy(queue.pending, vec![slot]);
        outcome.map_err(|stop| self.error(stop))
    }
}
