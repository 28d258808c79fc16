//! Reactions. Each runs once after a statement, for all the entities that the statement concerned.

use std::sync::OnceLock;

use ordain_builtins::{Datum, Limit, random};
use ordain_check::tree::Trigger;
use ordain_check::{FieldId, KindId, Program};
use ordain_syntax::{Span, fixed_stack_levels, with_stack};
use ordain_world::Runs;

use super::cells::Cells;
use super::changes::Changes;
use super::{Engine, Runner, Stop};
use crate::Map;
use crate::frame::{Frame, Vector, forget_destroyed};
use crate::interp::Retention;
use crate::logical::Block;
use crate::logical::work::NOTE_FOR_REACTION;
use crate::physical::Routine;

pub struct Reactions {
    routines: Vec<OnceLock<Routine>>,
    by_trigger: Map<Trigger, Vec<usize>>,
    /// By kind: whether destroying an entity of it may start an `on destroy`.
    has_destroy_reaction: Vec<bool>,
}

impl Reactions {
    pub fn new(Program { reactions, schema, .. }: &Program) -> Self {
        let (mut by_trigger, mut has_destroy_reaction) =
            (Map::<_, Vec<_>>::default(), vec![false; schema.kinds.len()]);
        for (index, reaction) in reactions.iter().enumerate() {
            let triggers = match reaction.trigger {
                Trigger::Changed(field) => schema.columns_of(field).map(Trigger::Changed).collect(),
                Trigger::Spawn(_) | Trigger::Destroy(_) => vec![reaction.trigger],
            };
            triggers
                .into_iter()
                .for_each(|trigger| by_trigger.entry(trigger).or_default().push(index));
            let dies_with = |&kind: &KindId| {
                schema[kind]
                    .parent
                    .filter(|&link| schema[link].required)
                    .and(schema.parent_kind(kind))
            };
            if let Trigger::Destroy(kind) = reaction.trigger {
                std::iter::successors(Some(kind), dies_with)
                    .for_each(|kind| has_destroy_reaction[kind.index()] = true);
            }
        }

        Self {
            routines: reactions.iter().map(|_| OnceLock::new()).collect(),
            by_trigger,
            has_destroy_reaction,
        }
    }
}

#[derive(Default)]
pub struct Reacting {
    depth: u32,
    /// How often each reaction has run in this rule. It is mixed into the random key, so that each
    /// run draws differently.
    runs: Map<usize, u32>,
    /// The entities whose `on destroy` has begun.
    dying: foldhash::HashSet<(KindId, u32)>,
}

impl Reacting {
    #[inline]
    pub fn clear(&mut self) {
        if !(self.runs.is_empty() && self.dying.is_empty()) {
            *self = Self::default();
        }
    }
}

impl Engine {
    pub(super) fn reaction(&self, reaction: usize) -> &Routine {
        self.reactions.routines[reaction]
            .get_or_init(|| self.prepare(&self.program.reactions[reaction].effect))
    }
}

impl Runner<'_> {
    /// The slot that the next entity of a kind will get.
    #[inline]
    pub(super) fn next_slot(&self, kind: KindId) -> u32 {
        self.state.ids(kind).len() as u32
    }

    #[inline]
    pub(super) fn spawned(
        &mut self,
        block: &Block,
        span: Span,
        kind: KindId,
        first_new: u32,
    ) -> Result<(), Stop> {
        let new = first_new..self.next_slot(kind);
        let mut changes = self.other_sides_of_new(kind, first_new)?;
        if !self.engine.program.bounds.is_empty() {
            changes.extend(self.cut_after_spawning(kind, first_new)?);
        }
        self.take_readings_of_new(kind, first_new)?;
        if !changes.is_empty() {
            self.after_stores(block, span, changes)?;
        }
        if !self.engine.reactions.by_trigger.contains_key(&Trigger::Spawn(kind)) {
            return Ok(());
        }
        self.react(block, span, Trigger::Spawn(kind), kind, Cells::without_values(new.collect()))
    }

    pub(super) fn destroy(
        &mut self,
        block: &Block,
        span: Span,
        kind: KindId,
        mut victims: Vec<u32>,
    ) -> Result<(), Stop> {
        let (engine, mut marked, mut emptied) = (self.engine, Vec::new(), Vec::new());
        let schema = &engine.program.schema;
        let note = |emptied: &mut Vec<_>, field: FieldId, holders: &Runs| {
            if schema[field].is_watched || schema[field].collection.is_some() {
                emptied.push((field, holders.clone()));
            }
        };
        if engine.program.reactions.is_empty() && engine.program.bounds.is_empty() {
            self.state.destroy_and_tell(kind, victims, &mut |field, holders| {
                note(&mut emptied, field, holders)
            });
            return Ok(self.charge_for_removals(&emptied)?);
        }
        // Skip entities whose `on destroy` is running: they are destroyed when it ends.
        victims.retain(|&slot| {
            self.state.is_alive(kind, slot) && !self.reacting.dying.contains(&(kind, slot))
        });
        self.react_to_destruction(block, span, kind, &victims, &mut marked)?;
        self.state.destroy_and_tell(kind, victims, &mut |field, holders| {
            note(&mut emptied, field, holders)
        });
        self.charge_for_removals(&emptied)?;
        for entity in &marked {
            self.reacting.dying.remove(entity);
        }
        let mut cuts = self.cut_after_destroying(kind)?;
        self.enforce_bounds(&mut cuts)?;
        // A reaction sees the old value without the destroyed entity, which no longer exists.
        let mut changes = Changes::new();
        for (field, holders) in emptied.into_iter().filter(|(field, _)| schema[*field].is_watched) {
            changes.push((field, self.values_in(field, holders.slots().collect())?));
        }
        changes.into_iter().chain(cuts).try_for_each(|(field, before)| {
            self.react(block, span, Trigger::Changed(field), schema[field].kind, before)
        })
    }

    /// Runs `on destroy` for entities, and then for the children that they still have.
    fn react_to_destruction(
        &mut self,
        block: &Block,
        span: Span,
        kind: KindId,
        victims: &[u32],
        marked: &mut Vec<(KindId, u32)>,
    ) -> Result<(), Stop> {
        let (schema, has_destroy_reaction) =
            (&self.engine.program.schema, &self.engine.reactions.has_destroy_reaction);
        if !has_destroy_reaction[kind.index()] {
            return Ok(());
        }
        self.session.scratch.meter.charge_each(victims.len(), NOTE_FOR_REACTION)?;
        let victims: Vec<_> = victims
            .iter()
            .copied()
            .filter(|&slot| self.reacting.dying.insert((kind, slot)))
            .collect();
        marked.extend(victims.iter().map(|&slot| (kind, slot)));
        self.react(
            block,
            span,
            Trigger::Destroy(kind),
            kind,
            Cells::without_values(victims.clone()),
        )?;
        let kinds = schema[kind]
            .incoming
            .iter()
            .filter(|&&link| schema[link].required)
            .map(|&link| schema[link].kind);
        let kinds: Vec<_> = kinds.filter(|kind| has_destroy_reaction[kind.index()]).collect();
        // A child's reaction may give its parent more children.
        loop {
            let before = marked.len();
            for &below in &kinds {
                let mut children = Runs::default();
                victims
                    .iter()
                    .filter(|&&slot| self.state.is_alive(kind, slot))
                    .for_each(|&slot| self.state.children(below, slot, &mut children));
                self.react_to_destruction(
                    block,
                    span,
                    below,
                    &children.slots().collect::<Vec<_>>(),
                    marked,
                )?;
            }
            if marked.len() == before {
                return Ok(());
            }
        }
    }

    /// Runs the reactions to `trigger`, which the statement at `span` has caused for the entities of `rows`.
    pub(super) fn react(
        &mut self,
        block: &Block,
        span: Span,
        trigger: Trigger,
        kind: KindId,
        mut rows: Cells,
    ) -> Result<(), Stop> {
        let engine = self.engine;
        let Some(reactions) =
            engine.reactions.by_trigger.get(&trigger).filter(|_| !rows.is_empty())
        else {
            return Ok(());
        };
        self.observe_stmt(block, span);
        self.session.scratch.meter.charge_each(rows.slots.len(), NOTE_FOR_REACTION)?;
        let Program { limits, reactions: declared, .. } = &engine.program;
        // The checker bounds the depth of each reaction, but not that of a chain of them.
        let overflows = |levels| {
            reactions.iter().any(|&at| levels + declared[at].effect.depth > limits.depth())
        };
        if self.reacting.depth == limits.reactions || fixed_stack_levels().is_some_and(overflows) {
            return Err(Limit::Reactions.into());
        }
        rows.sort_canonically(self.state, kind);
        self.reacting.depth += 1;
        for &index in reactions {
            rows.keep_living(self.state, kind);
            let routine = engine.reaction(index);
            let key_of_field = match (trigger, declared[index].trigger) {
                (Trigger::Changed(column), Trigger::Changed(first)) => column.0 - first.0,
                (Trigger::Changed(_) | Trigger::Spawn(_) | Trigger::Destroy(_), _) => 0,
            };
            let runs = self.reacting.runs.entry(index).and_modify(|runs| *runs += 1).or_default();
            let key = random::mix(
                self.session.scratch.seed,
                random::site(&self.rule.as_ref().unwrap_or(&block.owner).title, *runs),
            );
            // No rule is running when a timer or a `while` has changed a stat.
            let rule = self.rule.clone();
            self.rule.get_or_insert_with(|| routine.body.owner.clone());
            with_stack(|| self.run_reaction(routine, &rows, key_of_field, key))
                .map_err(Stop::leaving)?;
            self.rule = rule;
        }
        self.reacting.depth -= 1;
        self.session.scratch.memo.clear();
        Ok(())
    }

    /// A reaction takes the entity, and perhaps its old value and then the key of a keyed field.
    fn run_reaction(
        &mut self,
        routine: &Routine,
        rows: &Cells,
        key_of_field: u32,
        random_key: f64,
    ) -> Result<(), Stop> {
        let (len, old_type) = (rows.slots.len(), routine.params.get(1).map(|(_, ty)| ty));
        let has_key = routine.params.len() > 2;
        if let [slot] = rows.slots[..] {
            let mut args = Vec::with_capacity(4);
            args.push(Datum::Word(slot));
            if let Some(ty) = old_type {
                args.push(rows.old.get(0));
                forget_destroyed(&mut args[1], ty, self.state);
            }
            args.extend(has_key.then_some(Datum::Word(key_of_field)));
            args.extend(routine.draws.then_some(Datum::Number(random_key)));
            return self.call_row(routine, args);
        }
        let mut args = vec![Vector::Word(rows.slots.clone())];
        if let Some(ty) = old_type {
            args.push(rows.old.clone());
            args[1].forget_destroyed(ty, self.state);
        }
        args.extend(has_key.then(|| Vector::Word(vec![key_of_field; len])));
        self.call_rows(routine, self.frame_of(routine, args, vec![random_key; len]))
    }

    pub(super) fn call_rows(&mut self, routine: &Routine, frame: Frame) -> Result<(), Stop> {
        if frame.is_empty() {
            return Ok(());
        }
        self.interrupting(routine, |runner| {
            runner.within(routine, frame.len(), |runner| runner.block(&routine.body, frame))
        })
    }

    pub(super) fn call_row(&mut self, routine: &Routine, args: Vec<Datum>) -> Result<(), Stop> {
        self.interrupting(routine, |runner| runner.call_one(routine, &args, None, false))
    }

    /// Runs a routine that no statement calls, so the caches know nothing of what it writes.
    fn interrupting(
        &mut self,
        routine: &Routine,
        run: impl FnOnce(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.note_stale_stats(routine);
        self.session.scratch.memo.forget_kept();
        self.remembering(Retention::Statement, run)
    }
}
