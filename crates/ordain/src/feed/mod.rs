//! The change feed: what has been spawned, destroyed and changed since the host last asked.
//!
//! A feed keeps a copy of the values that it has reported. The world's journal says which of them
//! may be out of date, and without a journal that the feed knows, all of them are compared.

mod computed;
mod kind;
mod seen;

use std::fmt;

use ordain_check::KindId;
use ordain_simd::FloatMode;

use self::kind::KindFeed;
use crate::rules::same_rules;
use crate::{Entity, Error, Field, Global, Rules, Value, World};

/// Says which fields a host follows, and remembers what it has been told of them. Pass it to
/// [`World::changes`]. It holds a copy of those fields.
pub struct ChangeFeed {
    rules: u64,
    kinds: Vec<KindFeed>,
    /// Where the world was when the feed was last read.
    position: Option<Position>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Position {
    journal: u64,
    notes: u64,
    /// The seed, the tick and the host's calls, which formulas may depend on.
    clock: [u64; 3],
}

/// The net changes between two calls of [`World::changes`]. What has changed and changed back, as in
/// a trial that was rolled back, is not listed.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Changes {
    /// The kinds in which anything has changed, in the order in which they are declared.
    pub kinds: Vec<KindChanges>,
    /// The globals that have changed.
    pub globals: Vec<GlobalChange>,
}

/// The changes in one kind. Each list of entities is in the order of their ids.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct KindChanges {
    /// The name of the kind.
    pub kind: String,
    /// The new entities. Each of them is also listed under every field.
    pub spawned: Vec<Entity>,
    /// The entities that are gone.
    pub destroyed: Vec<Entity>,
    /// The fields that have new values.
    pub fields: Vec<FieldChanges>,
}

/// The new values of one field.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FieldChanges {
    /// The name of the field, as [`Rules::field`] takes it.
    pub field: String,
    /// The entities that are new, or in which the field has changed.
    pub entities: Vec<Entity>,
    /// The value in each of them. Where it faults, a stat has its base and a derived field none.
    pub values: Vec<Value>,
}

/// The new value of a global.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct GlobalChange {
    /// The name of the global.
    pub name: String,
    /// Its value.
    pub value: Value,
}

impl Changes {
    /// Returns whether nothing has changed.
    pub fn is_empty(&self) -> bool {
        self.kinds.is_empty() && self.globals.is_empty()
    }
}

impl ChangeFeed {
    /// Returns a feed of all globals and stored fields. Stats and derived fields are left out.
    pub fn new(rules: &Rules) -> Self {
        let mut feed = Self::empty(rules);
        for kind in rules.storage().declared_kinds().chain([KindId::GLOBALS]) {
            feed.kind(kind).follow_stored(rules);
        }
        feed
    }

    /// Returns a feed of what `names` list. `Unit` is the stored fields of a kind, `Unit.id` only its
    /// spawning and destruction, `Unit.attack` one field, stat or derived field, and `gold` a global.
    /// A keyed field stands for all its keys, unless one is named, as in `Town.stock.grain`.
    pub fn of(
        rules: &Rules,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Self, Error> {
        let mut feed = Self::empty(rules);
        names.into_iter().try_for_each(|name| feed.follow(rules, name.as_ref()))?;
        Ok(feed)
    }

    fn empty(rules: &Rules) -> Self {
        Self { rules: rules.0.identity, kinds: Vec::new(), position: None }
    }

    fn follow(&mut self, rules: &Rules, path: &str) -> Result<(), Error> {
        let schema = rules.storage();
        let (first, rest) = path.split_once('.').unzip();
        let first = first.unwrap_or(path);
        let (kind, name) = match (rules.kind(first), rest) {
            (Ok(kind), Some(name)) => (kind.id, name),
            (Ok(kind), None) => {
                self.kind(kind.id).follow_stored(rules);
                return Ok(());
            }
            (Err(unknown), _)
                if first.starts_with(char::is_uppercase)
                    && schema[KindId::GLOBALS].written_field(first).is_none() =>
            {
                return Err(unknown);
            }
            (Err(_), _) => (KindId::GLOBALS, path),
        };
        let feed = self.kind(kind);
        let keyed = schema[kind].written_field(name).filter(|_| schema[kind].field(name).is_none());
        let names = keyed.map_or(vec![name], |first| {
            schema.columns_of(first).map(|column| schema[column].name.as_str()).collect()
        });
        for name in names {
            let field: Field<Value> = match kind {
                KindId::GLOBALS => rules.global(name).map(|Global(field)| field)?,
                _ if name == "id" => continue,
                _ => rules.field(first, name)?,
            };
            feed.follow(rules, name, field.storage);
        }
        Ok(())
    }

    fn kind(&mut self, kind: KindId) -> &mut KindFeed {
        let at = self.kinds.binary_search_by_key(&kind, |feed| feed.kind).unwrap_or_else(|at| {
            self.kinds.insert(at, KindFeed::new(kind));
            at
        });
        &mut self.kinds[at]
    }
}

impl World {
    /// Returns what has changed since the feed was last read, and moves it on. The first call lists
    /// every entity as spawned, so the same code can build a view and keep it up to date.
    ///
    /// The cost follows what has been written. A stat or derived field is computed again for the
    /// entities whose own inputs have changed, and for its whole kind if any other input has. A feed
    /// may be moved on to a clone or a loaded save with the same rules, and then compares everything
    /// once. After an error, which only a limit or other rules can cause, the feed is unchanged.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("kind Unit { hp: int = 9 }\n setup { repeat 3 { spawn Unit {} } }
    ///     rule plague { Unit where id == 2 { hp -= 1 } }")?;
    /// let (mut world, mut feed) = (ordain::World::new(&rules, 0)?, ordain::ChangeFeed::new(&rules));
    /// assert_eq!(world.changes(&mut feed)?.kinds[0].spawned.len(), 3);
    /// world.tick()?;
    /// let hurt = &world.changes(&mut feed)?.kinds[0].fields[0];
    /// assert_eq!((hurt.entities[0].id(), &hurt.values[..]), (2, &[8.into()][..]));
    /// assert!(world.changes(&mut feed)?.is_empty());
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn changes(&mut self, since: &mut ChangeFeed) -> Result<Changes, Error> {
        let _mode = FloatMode::enter();
        same_rules(since.rules, self.rules.0.identity)?;
        self.state.keep_journal();
        let (state, mut changes) = (&*self.state, Changes::default());
        let Some(logs) = state.journal() else { unreachable!("the journal has just been started") };
        let clock = [state.seed, state.tick, state.calls];
        let now = Position { journal: logs.identity(), notes: logs.notes(), clock };
        if since.position == Some(now) {
            return Ok(changes);
        }
        let reading = kind::Reading {
            setting: self.rules.0.engine.setting(state, &self.session.options),
            logs,
            knows_logs: since.position.is_some_and(|then| then.journal == now.journal),
            has_clock_moved: since.position.is_none_or(|then| then.clock != clock),
        };
        // All that can fail comes before the feed changes, so that no change is lost.
        let surveys = since.kinds.iter().map(|feed| feed.survey(reading));
        let surveys = surveys.collect::<Result<Vec<_>, _>>()?;
        for (feed, survey) in since.kinds.iter_mut().zip(surveys) {
            let Some(found) = feed.advance(reading, survey) else { continue };
            if feed.kind == KindId::GLOBALS {
                changes.globals.extend(found.fields.into_iter().filter_map(|mut global| {
                    Some(GlobalChange { value: global.values.pop()?, name: global.field })
                }));
            } else {
                changes.kinds.push(found);
            }
        }
        since.position = Some(now);
        Ok(changes)
    }
}

impl fmt::Debug for ChangeFeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeFeed").finish_non_exhaustive()
    }
}
