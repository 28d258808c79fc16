//! Actions: what an entity is offered, and taking one.

use ordain_check::KindId;
use ordain_check::tree::Action;
use ordain_simd::FloatMode;
use ordain_world::State;

use crate::rules::unknown;
use crate::{Diagnostic, Entity, Error, Offer, Preview, Rules, Taken, Value, World};

impl Rules {
    /// Returns the names of the actions, in the order in which they are declared.
    pub fn actions(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.engine.program.actions.iter().map(|action| action.name.as_str())
    }

    fn action(&self, name: &str) -> Result<&Action, Error> {
        let found = self.0.engine.program.actions.iter().find(|action| action.name == name);
        Ok(found.ok_or_else(|| unknown("unknown-action", "action", name, self.actions()))?)
    }

    /// Returns the kind and the slot of an entity, or those of the globals for `None`.
    fn actor(&self, state: &State, entity: Option<Entity>) -> Result<(KindId, u32), Diagnostic> {
        let engine = &self.0.engine;
        let found = entity.map_or(Some((KindId::GLOBALS, 0)), |entity| {
            let kind = engine.kind_of(entity)?;
            Some((kind, engine.slot(state, kind, entity)?))
        });
        found.ok_or_else(|| {
            Diagnostic::error("no-entity", "the entity that is to act does not exist")
        })
    }

    /// Returns the slot of an entity, which must be of the kind that `action` is on.
    fn actor_of(
        &self,
        state: &State,
        action: &Action,
        entity: Option<Entity>,
    ) -> Result<u32, Diagnostic> {
        let (kind, slot) = self.actor(state, entity)?;
        let name = |kind: KindId| {
            if kind == KindId::GLOBALS {
                "the world".into()
            } else {
                format!("`{}`", state.schema()[kind].name)
            }
        };
        if kind != action.kind {
            let message = format!(
                "the action `{}` is on {}, not on {}",
                action.name,
                name(action.kind),
                name(kind)
            );
            return Err(Diagnostic::error("type-mismatch", message));
        }
        Ok(slot)
    }
}

impl World {
    /// Lists what an entity is offered, or for `None`, the actions of the whole world. The offers are
    /// in the order of their actions' declarations, and then of their arguments.
    pub fn offers(&self, entity: impl Into<Option<Entity>>) -> Result<Vec<Offer>, Error> {
        self.offers_with_faults(entity).map(|(offers, _)| offers)
    }

    /// Like [`offers`](Self::offers), but also returns a warning for each part of an action that faults.
    /// A faulting `where` hides an offer, and a faulting requirement closes it.
    pub fn offers_with_faults(
        &self,
        entity: impl Into<Option<Entity>>,
    ) -> Result<(Vec<Offer>, Vec<Diagnostic>), Error> {
        let _mode = FloatMode::enter();
        let (engine, (kind, slot)) =
            (&self.rules.0.engine, self.rules.actor(&self.state, entity.into())?);
        let setting = engine.translated_setting(&self.state, &self.session);
        let (mut offers, mut faults) = (Vec::new(), Vec::new());
        for action in engine.program.actions.iter().filter(|action| action.kind == kind) {
            setting.offers(action, slot, &mut offers, &mut faults)?;
        }
        Ok((offers, faults))
    }

    /// Returns the offer of an action with these arguments, or `None` if the entity is not offered it.
    pub fn offer(
        &self,
        entity: impl Into<Option<Entity>>,
        action: &str,
        args: &[Value],
    ) -> Result<Option<Offer>, Error> {
        let _mode = FloatMode::enter();
        let (engine, action) = (&self.rules.0.engine, self.rules.action(action)?);
        let slot = self.rules.actor_of(&self.state, action, entity.into())?;
        let args = engine.action_arguments(&self.state, action, slot, args)?;
        Ok(engine.translated_setting(&self.state, &self.session).offer(action, &args)?)
    }

    /// Returns whether an entity is offered an action with these arguments, and the offer is open.
    pub fn can(
        &self,
        entity: impl Into<Option<Entity>>,
        action: &str,
        args: &[Value],
    ) -> Result<bool, Error> {
        let _mode = FloatMode::enter();
        let (engine, action) = (&self.rules.0.engine, self.rules.action(action)?);
        let slot = self.rules.actor_of(&self.state, action, entity.into())?;
        let args = engine.action_arguments(&self.state, action, slot, args)?;
        Ok(engine.setting(&self.state, &self.session.options).can(action, &args)?)
    }

    /// Returns what would come of [taking](Self::take) an action, and what that would change. The
    /// preview is empty unless the action would be done.
    pub fn preview_action(
        &self,
        entity: impl Into<Option<Entity>>,
        action: &str,
        args: &[Value],
    ) -> Result<(Taken, Preview), Error> {
        let mut outcome = Taken::NotOffered;
        let preview =
            self.preview(|world| world.take(entity, action, args).map(|taken| outcome = taken))?;
        Ok((outcome, preview))
    }

    /// Takes an action if it is offered and open, and says what has come of it. Passing a limit is an
    /// error. Unless the action is done, the world is unchanged.
    pub fn take(
        &mut self,
        entity: impl Into<Option<Entity>>,
        action: &str,
        args: &[Value],
    ) -> Result<Taken, Error> {
        let _mode = FloatMode::enter();
        let (rules, entity) = (&self.rules, entity.into());
        let action = rules.action(action)?;
        Ok(rules.0.engine.take(
            &mut self.state,
            &mut self.session,
            action,
            |state| rules.actor_of(state, action, entity),
            args,
        )?)
    }
}
