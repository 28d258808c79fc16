//! Warns about key literals that name no existing entity.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_check::{KeyMention, KindId, UNKNOWN_KEY};
use ordain_world::State;

use crate::{Diagnostic, Source};

/// The total number of keys that spelling hints may compare, as each reads all keys of a kind.
const SPELLING_BUDGET: usize = 2_000_000;

/// The keys that the rules spawn, with their kinds. `None` stands for any computed key.
#[derive(Clone, Default)]
pub(crate) struct KnownKeys(BTreeSet<(KindId, Option<EcoString>)>);

impl KnownKeys {
    pub fn new(spawned: Vec<(KindId, Option<EcoString>)>) -> Self {
        Self(spawned.into_iter().collect())
    }

    pub fn and(&self, more: &Self) -> Self {
        Self(&self.0 | &more.0)
    }

    fn of(&self, kind: KindId) -> impl Iterator<Item = Option<&str>> {
        self.0
            .range((kind, None)..)
            .take_while(move |(other, _)| *other == kind)
            .map(|(_, key)| key.as_deref())
    }

    pub fn warnings(
        &self,
        state: &State,
        files: &[Source],
        mentions: &[KeyMention],
    ) -> Vec<Diagnostic> {
        let mut budget = SPELLING_BUDGET;
        let unknown = mentions.iter().filter(|KeyMention { kind, key, .. }| {
            // Any key may be valid if the rules spawn computed keys. The same holds for a kind with
            // neither data nor spawns, as its entities come from the host.
            let is_open =
                self.of(*kind).next().map_or(state.count(*kind) == 0, |first| first.is_none());
            !is_open
                && !self.0.contains(&(*kind, Some(key.clone())))
                && state.find(*kind, &[Datum::Text(key.clone())]).is_none()
        });
        let warnings = unknown.map(|KeyMention { kind, key, span }| {
            let schema = state.schema();
            let stored = schema.label(*kind).and_then(|label| state.column(label).as_texts());
            let keys =
                stored.into_iter().flatten().map(EcoString::as_str).chain(self.of(*kind).flatten());
            Diagnostic::warning(
                UNKNOWN_KEY,
                format!("no `{}` has the key `{key}`", schema[*kind].name),
            )
            .at(&files[span.file as usize], span.range())
            .with_nearest(key, keys.take(budget).inspect(|_| budget -= 1))
            .with_hint(format!(
                "if it is created later, put `# allow({UNKNOWN_KEY})` on the line above"
            ))
        });
        warnings.collect()
    }
}
