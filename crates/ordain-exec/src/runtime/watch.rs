//! Traces which statements change a field of an entity.

use std::fmt;

use ordain_check::{FieldId, KindId};
use ordain_syntax::wording::{list_change, short_list};
use ordain_syntax::{Span, printable};

use super::Runner;
use crate::interp::show;
use crate::logical::Block;
use crate::value::{Entity, Value};

/// The most traced writes that are kept, so that a host that never takes them does not run out of
/// memory.
const MOST_WRITES: usize = 100_000;

#[derive(Clone)]
pub struct Watch {
    pub entity: Entity,
    pub kind: KindId,
    pub watched: Watched,
    /// The display name of the field, such as `Nation "France".money`.
    pub name: String,
    /// The field's value when it was last checked, and that value as display text.
    pub last: Option<(Value, Vec<String>)>,
}

#[derive(Clone, Copy)]
pub enum Watched {
    Stored(FieldId),
    /// A derived field or a stat, as the index of the function that computes it.
    Computed(usize),
}

/// A change of a field that is being traced. It displays as one line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Write {
    /// The tick in which it happened.
    pub tick: u64,
    /// The entity and the field, such as `Nation "France".money`.
    pub target: String,
    /// The value before the change.
    pub before: Value,
    /// The value after the change. `Value::None` if the entity was destroyed or the field has no
    /// value.
    pub after: Value,
    /// What made the change, such as "rule `taxes`", followed by the effect or reaction that
    /// contains the statement.
    pub by: String,
    /// The file and line of the statement, or `None` if no statement made the change.
    pub place: Option<(String, usize)>,
    shown: String,
}

impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place =
            self.place.as_ref().map_or(String::new(), |(file, line)| format!(" ({file}:{line})"));
        f.write_str(&printable(&format!(
            "tick {}: {} {} by {}{place}",
            self.tick, self.target, self.shown, self.by
        )))
    }
}

impl Runner<'_> {
    /// Returns whether any field is being traced. If so, statements run one at a time, not in
    /// passes.
    #[inline]
    pub(super) fn is_watching(&self) -> bool {
        !self.session.watches.is_empty()
    }

    #[inline]
    pub(super) fn observe_stmt(&mut self, block: &Block, span: Span) {
        if self.is_watching() {
            self.observe_statement(block, span);
        }
    }

    #[cold]
    fn observe_statement(&mut self, Block { owner, .. }: &Block, span: Span) {
        let rule = self.rule.clone().filter(|rule| rule.title != owner.title);
        self.observe(|| {
            let by = rule.as_ref().map_or(owner.title.to_string(), |rule| {
                format!("{} > {}", rule.title, owner.title)
            });
            (by, Some((owner.file.name().into(), owner.file.line_of(span.range().start))))
        });
    }

    /// Records each traced field that has changed. `cause` returns what changed it, and the file
    /// and line.
    pub(super) fn observe(&mut self, cause: impl Fn() -> (String, Option<(String, usize)>)) {
        let (engine, state, session) = (self.engine, &*self.state, &mut *self.session);
        for watch in &mut session.watches {
            let value =
                engine.slot(state, watch.kind, watch.entity).and_then(|slot| match watch.watched {
                    Watched::Stored(field) => Some(engine.export(
                        state,
                        &state.get(field, slot)?,
                        &state.schema()[field].ty,
                    )),
                    Watched::Computed(function) => {
                        let function = &engine.program.functions[function];
                        Some(engine.export(
                            state,
                            &engine.setting(state, &session.options).derive(function, slot).ok()?,
                            &function.body.ty,
                        ))
                    }
                });
            let after = value.unwrap_or(Value::None);
            if watch.last.as_ref().is_some_and(|(before, _)| *before == after) {
                continue;
            }
            // Elements are worded now, as an entity may be gone by the time it leaves a list.
            let parts = after.as_list().unwrap_or(std::slice::from_ref(&after));
            let now: Vec<_> = parts.iter().map(|part| show(engine, state, part, false)).collect();
            if let Some((before, was)) = watch
                .last
                .replace((after.clone(), now.clone()))
                .filter(|_| session.writes.len() < MOST_WRITES)
            {
                let (by, place) = cause();
                let shown = match (before.as_list(), after.as_list()) {
                    (Some(_), Some(_)) => list_change(&was, &now),
                    (Some(_), None) => format!("{} → {}", short_list(was.into_iter()), now[0]),
                    (None, Some(_)) => format!("{} → {}", was[0], short_list(now.into_iter())),
                    (None, None) => format!("{} → {}", was[0], now[0]),
                };
                session.writes.push(Write {
                    tick: state.tick,
                    target: watch.name.clone(),
                    before,
                    after,
                    by,
                    place,
                    shown,
                });
            }
        }
    }
}
