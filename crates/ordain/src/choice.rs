//! Events whose options the host chooses among.

use ordain_builtins::Datum;
use ordain_check::tree::Function;
use ordain_check::{KindId, Queue};
use ordain_exec::outlives_condition;
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::rules::unknown;
use crate::{Entity, Error, Explanation, Rules, World};

/// An event that has happened to a claimed entity, and waits for [`World::choose`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The name of the event.
    pub event: String,
    /// It tells this from other times of the same event, and is the same on every peer.
    pub id: u64,
    /// Whom it is about; none for the whole world.
    pub entity: Option<Entity>,
    /// In the world's language; else the event's `title`; else its name.
    pub title: String,
    /// As they are written.
    pub options: Vec<ChoiceOption>,
}

/// One option of a [`Choice`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChoiceOption {
    /// What [`World::choose`] takes.
    pub name: String,
    /// In the world's language; else as the rules have it; else its name.
    pub text: String,
    /// Whether it can be chosen now.
    pub is_open: bool,
    /// Its `where`, with the current values.
    pub condition: Option<Explanation>,
}

/// The entity and the parameters of one time that an event is pending.
pub(crate) fn arguments(state: &State, queue: &Queue, pending: u32) -> Vec<Datum> {
    let entity =
        if queue.kind == KindId::GLOBALS { 0 } else { state.parent(queue.pending, pending) };
    [Datum::Word(entity)]
        .into_iter()
        .chain(queue.params.iter().filter_map(|&field| state.get(field, pending)))
        .collect()
}

impl Rules {
    /// The names of the options of an event, as they are written.
    pub fn options(&self, event: &str) -> Result<impl Iterator<Item = &str> + use<'_>, Error> {
        Ok(self.0.engine.program.events[self.event(event)?]
            .options
            .iter()
            .map(|option| option.name.as_str()))
    }

    fn event(&self, name: &str) -> Result<usize, Error> {
        let names = self.schema().events.iter().map(|queue| queue.name.as_str());
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| unknown("unknown-event", "event", name, names))
    }
}

impl World {
    /// Says whether the host takes the choices of an entity's events, or with none, of the events of
    /// the whole world. It is part of the state. It does nothing if the rules have no such events.
    pub fn claim(
        &mut self,
        entity: impl Into<Option<Entity>>,
        is_claimed: bool,
    ) -> Result<(), Error> {
        let found = entity.into().map_or(Some((KindId::GLOBALS, 0)), |entity| self.locate(entity));
        let (kind, slot) =
            found.ok_or_else(|| Error::new("no-entity", "the entity to claim does not exist"))?;
        if let Some(claimed) = self.state.schema()[kind].claimed {
            self.state.set(claimed, slot, &is_claimed.into());
        }
        Ok(())
    }

    /// The choices that wait. They are saved, and wait until they are made, the event's `where` no
    /// longer holds, or an entity that they are about is gone.
    pub fn choices(&self) -> Vec<Choice> {
        let _mode = FloatMode::enter();
        let waiting = self.state.schema().events.iter().enumerate().flat_map(|(event, queue)| {
            self.state
                .all(queue.pending)
                .slots()
                .filter(move |&slot| self.is_waiting(event, slot))
                .map(move |slot| (event, slot))
        });
        waiting.map(|(event, slot)| self.choice(event, slot)).collect()
    }

    /// A choice whose `where` has just ended is not removed until the next tick, but is no longer offered.
    fn is_waiting(&self, event: usize, pending: u32) -> bool {
        let (state, queue) = (&self.state, &self.state.schema().events[event]);
        let condition = self.rules.0.engine.program.events[event].still_holds.as_deref();
        state.column(queue.waits).bools()[pending as usize]
            && (outlives_condition(state, queue, pending)
                || self.holds(condition, &arguments(state, queue, pending)))
    }

    fn choice(&self, event: usize, pending: u32) -> Choice {
        let (engine, state) = (&self.rules.0.engine, &self.state);
        let (queue, written) = (&state.schema().events[event], &engine.program.events[event]);
        let (args, setting) =
            (arguments(state, queue, pending), engine.setting(state, &self.session.options));
        let text = |option: Option<&str>, own: Option<&Function>| {
            let translated = self
                .session
                .translator
                .as_ref()
                .and_then(|words| words.text(engine, state, event, pending, option));
            translated
                .or_else(|| Some(setting.call(own?, &args).ok()?.text().into()))
                .unwrap_or_else(|| option.unwrap_or(&queue.name).into())
        };
        let options = written.options.iter().map(|option| ChoiceOption {
            name: option.name.to_string(),
            text: text(Some(&option.name), option.text.as_deref()),
            is_open: self.holds(option.condition.as_deref(), &args),
            condition: option
                .condition
                .as_ref()
                .and_then(|condition| setting.explain(condition, &args)),
        });
        Choice {
            event: queue.name.to_string(),
            id: state.ids(queue.pending)[pending as usize].into(),
            entity: (queue.kind != KindId::GLOBALS)
                .then(|| engine.entity_at(state, queue.kind, args[0].word())),
            title: text(None, written.title.as_deref()),
            options: options.collect(),
        }
    }

    /// Whether a condition holds, if there is one. One that faults does not.
    fn holds(&self, condition: Option<&Function>, args: &[Datum]) -> bool {
        let setting = self.rules.0.engine.setting(&self.state, &self.session.options);
        condition.is_none_or(|condition| {
            setting.call(condition, args).is_ok_and(|holds| holds.word() == 1)
        })
    }

    /// Runs an option of the [`Choice`] with this event and id. A choice that does not wait, or an
    /// option that is not open, is an error. So is a limit, and after an error nothing has changed.
    pub fn choose(&mut self, event: &str, id: u64, option: &str) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        let (engine, index) = (&self.rules.0.engine, self.rules.event(event)?);
        let (queue, options) =
            (&engine.program.schema.events[index], &engine.program.events[index].options);
        let pending = u32::try_from(id).ok().and_then(|id| self.state.slot_of(queue.pending, id));
        let pending = pending.filter(|&slot| self.is_waiting(index, slot));
        let pending = pending.ok_or_else(|| {
            Error::new("bad-choice", format!("no choice {id} of the event `{event}` is waiting"))
        })?;
        let names = options.iter().map(|known| known.name.as_str());
        let chosen = names
            .clone()
            .position(|name| name == option)
            .ok_or_else(|| unknown("bad-choice", "option", option, names))?;
        if !self
            .holds(options[chosen].condition.as_deref(), &arguments(&self.state, queue, pending))
        {
            return Err(Error::new(
                "bad-choice",
                format!("the condition of the option `{option}` does not hold"),
            ));
        }
        Ok(engine.take_option(&mut self.state, &mut self.session, index, id as u32, chosen)?)
    }
}
