//! Events whose options the host chooses among.

use ordain_builtins::Datum;
use ordain_check::tree::Function;
use ordain_check::{KindId, Queue};
use ordain_exec::outlives_condition;
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::rules::unknown;
use crate::{Entity, Error, Explanation, Kind, Rules, World};

/// An event that has happened to a claimed entity, and waits for [`World::choose`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Choice {
    /// The name of the event.
    pub event: String,
    /// Distinguishes this occurrence of the event from others. It is the same on every peer.
    pub id: u64,
    /// The entity that the event has happened to, or `None` for an event of the whole world.
    pub entity: Option<Entity>,
    /// The title in the world's language. Without a translation it is the event's `title`, or else
    /// the event's name.
    pub title: String,
    /// The event's options, in declaration order.
    pub options: Vec<ChoiceOption>,
}

/// One option of a [`Choice`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ChoiceOption {
    /// The name of the option, to pass to [`World::choose`].
    pub name: String,
    /// The text to show, in the world's language. Without a translation it is the option's text in
    /// the rules, or else the option's name.
    pub text: String,
    /// Whether the option can be chosen now.
    pub is_open: bool,
    /// An explanation of the option's `where` condition with its current values, if it has one.
    pub condition: Option<Explanation>,
}

/// Returns the entity and the parameters of a pending event, and then the pending event itself, from
/// which its `let`s are read.
pub(crate) fn arguments(state: &State, queue: &Queue, pending: u32) -> Vec<Datum> {
    let entity =
        if queue.kind == KindId::GLOBALS { 0 } else { state.parent(queue.pending, pending) };
    [Datum::Word(entity)]
        .into_iter()
        .chain(queue.params.iter().filter_map(|&field| state.get(field, pending)))
        .chain([Datum::Word(pending)])
        .collect()
}

impl Rules {
    /// Returns the names of an event's options, in declaration order.
    pub fn options(&self, event: &str) -> Result<impl Iterator<Item = &str> + use<'_>, Error> {
        Ok(self.0.engine.program.events[self.event(event)?]
            .options
            .iter()
            .map(|option| option.name.as_str()))
    }

    fn event(&self, name: &str) -> Result<usize, Error> {
        let names = self.storage().events.iter().map(|queue| queue.name.as_str());
        names
            .clone()
            .position(|known| known == name)
            .ok_or_else(|| unknown("unknown-event", "event", name, names))
    }
}

impl World {
    /// Sets whether the host chooses the options of an entity's events. Pass `None` for the events
    /// of the whole world. A claim is part of the world's state. The call does nothing if the rules
    /// have no such events.
    pub fn claim(
        &mut self,
        entity: impl Into<Option<Entity>>,
        is_claimed: bool,
    ) -> Result<(), Error> {
        let found = entity.into().map_or(Some((KindId::GLOBALS, 0)), |entity| self.locate(entity));
        let (kind, slot) =
            found.ok_or_else(|| Error::new("no-entity", "the entity to claim does not exist"))?;
        self.reader().changeable(Kind { rules: self.rules.0.identity, id: kind }, "claim")?;
        self.refuse_mid_tick()?;
        if let Some(claimed) = self.state.schema()[kind].claimed {
            self.state.set(claimed, slot, &is_claimed.into());
        }
        Ok(())
    }

    /// Returns the choices that are waiting for the host. They are included in saves. A choice
    /// waits until it is made, the event's `where` no longer holds, or an entity that it is about
    /// is gone.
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

    /// Returns whether a pending event is still offered to the host. One whose `where` has stopped
    /// holding is not, although it is only removed in the next tick.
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
            (arguments(state, queue, pending), engine.translated_setting(state, &self.session));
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

    /// Returns whether a condition holds. A missing condition holds, and one that faults does not.
    fn holds(&self, condition: Option<&Function>, args: &[Datum]) -> bool {
        let setting = self.rules.0.engine.setting(&self.state, &self.session.options);
        condition.is_none_or(|condition| {
            setting.call(condition, args).is_ok_and(|holds| holds.word() == 1)
        })
    }

    /// Runs an option of the [`Choice`] with this event and id. Returns an error if no such choice
    /// is waiting, if the option is not open, or if a limit is exceeded. After an error nothing has
    /// changed.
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
