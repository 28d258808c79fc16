//! Differences between two saves, and previews of what an action would change in a world.

mod change;
mod compare;

pub use change::{Action, Change};

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use ordain_check::{FieldId, Footprint};
use ordain_simd::FloatMode;
use ordain_syntax::wording::and_more;
use ordain_world::{Column, State};

use crate::{Error, Fault, Message, Value, World};

/// The maximum number of changes listed per field, and for each kind's new or destroyed entities.
const MOST_LISTED: usize = 1000;

/// The changes from one world to another. It displays as one line for each change.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    changes: Vec<Change>,
    counts: BTreeMap<String, BTreeMap<String, usize>>,
}

/// What an action would do to a world. Made by [`World::preview`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Preview {
    /// The changes that the action would make. Stats are compared with their modifiers applied.
    pub diff: Diff,
    /// The messages that the action would log and emit.
    pub messages: Vec<Message>,
    /// The statements that would fault.
    pub faults: Vec<Fault>,
}

impl Diff {
    /// Compares two saves without needing their rules, matching everything by name and id. The
    /// tick, the seed, the call counter and the next ids are compared too, as if they were globals.
    pub fn of_saves(earlier: &[u8], later: &[u8]) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        Ok(Self::of_states(State::of_save(earlier)?, State::of_save(later)?))
    }

    /// Like [`of_saves`](Self::of_saves), but reads the saves from files of up to 4 GiB.
    #[cfg(feature = "fs")]
    pub fn of_files(
        earlier: impl AsRef<std::path::Path>,
        later: impl AsRef<std::path::Path>,
    ) -> Result<Self, Error> {
        let _mode = FloatMode::enter();
        let [earlier, later] = [earlier.as_ref(), later.as_ref()].map(|path| {
            State::of_save(&crate::fs::read_bytes(path, 4 << 30, "")?)
                .map_err(|error| error.in_file(path.display().to_string()))
        });
        Ok(Self::of_states(earlier?, later?))
    }

    fn of_states(earlier: State, later: State) -> Self {
        let mut diff = Self::between(&earlier, &later);
        let mut counters = BTreeMap::<String, [Option<u64>; 2]>::new();
        for (at, state) in [&earlier, &later].into_iter().enumerate() {
            let next_ids = state.schema().kind_ids().skip(1).map(|kind| {
                (format!("the next id of {}", state.schema()[kind].name), state.next_id(kind))
            });
            let own = [
                ("the tick", state.tick),
                ("the seed", state.seed),
                ("the host's calls", state.calls),
            ]
            .map(|(name, count)| (name.into(), count));
            // The next ids usually follow from spawns, so list them only if nothing else differs.
            let all = own.into_iter().chain(next_ids.filter(|_| diff.changes.is_empty()));
            all.for_each(|(name, count)| counters.entry(name).or_default()[at] = Some(count));
        }
        let as_value = |count: u64| {
            if count < 1 << 53 { Value::Number(count as f64) } else { count.to_string().into() }
        };
        for (name, [before, after]) in
            counters.into_iter().rev().filter(|(_, [before, after])| before != after)
        {
            let [before, after] = [before, after].map(|count| count.map(as_value).into());
            diff.counts.entry(String::new()).or_default().insert(name.clone(), 1);
            diff.changes.insert(
                0,
                Change {
                    action: Action::Set,
                    kind: String::new(),
                    id: 1,
                    key: Value::None,
                    name,
                    before,
                    after,
                },
            );
        }
        diff
    }

    fn between(earlier: &State, later: &State) -> Self {
        let _mode = FloatMode::enter();
        let mut diff = Self::default();
        compare::compare(earlier, later, &mut diff);
        diff.changes.sort_by(|a, b| (&a.kind, a.id).cmp(&(&b.kind, b.id)));
        diff
    }

    fn add(&mut self, kind: &str, what: &str, change: impl FnOnce() -> Change) {
        let count = match self.counts.get_mut(kind).and_then(|counts| counts.get_mut(what)) {
            Some(count) => count,
            None => self.counts.entry(kind.into()).or_default().entry(what.into()).or_default(),
        };
        *count += 1;
        self.changes.extend((*count <= MOST_LISTED).then(change));
    }

    /// Returns the changes, sorted by kind and id. It lists at most the first 1,000 for each field,
    /// and for each kind's new or destroyed entities.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Returns the full counts of changes, including unlisted ones, as `(kind, what, count)`.
    /// `what` is the name of a field, `new` or `gone`.
    pub fn counts(&self) -> impl Iterator<Item = (&str, &str, usize)> {
        self.counts.iter().flat_map(|(kind, counts)| {
            counts.iter().map(move |(what, &count)| (kind.as_str(), what.as_str(), count))
        })
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.counts().map(|(.., count)| count).sum();
        let lines =
            self.changes.iter().map(Change::to_string).chain(and_more(all, self.changes.len()));
        f.write_str(&lines.collect::<Vec<_>>().join("\n"))
    }
}

impl World {
    /// Returns what an effect, a script, an option or a tick would do. `act` runs on a clone, so
    /// this world does not change. The clone gets the same random draws that this world would.
    ///
    /// ```
    /// let rules = ordain::Rules::compile("global gold: int = 90\n effect pay(sum: number) { gold -= sum }")?;
    /// let (world, pay) = (ordain::World::new(&rules, 0)?, rules.effect("pay")?);
    /// let preview = world.preview(|world| world.call(pay, &[30.into()]))?;
    /// assert_eq!(preview.diff.to_string(), "gold 90 → 60 (-30)");
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn preview(
        &self,
        act: impl FnOnce(&mut World) -> Result<(), Error>,
    ) -> Result<Preview, Error> {
        let mut after = World {
            rules: self.rules.clone(),
            state: self.state.clone(),
            session: self.session.fresh(),
            warnings: Vec::new(),
            #[cfg(feature = "fluent")]
            language: self.language.clone(),
        };
        // Between phases, a preview starts from the world as it is, as if the tick were over.
        after.state.is_interrupted = self.is_interrupted();
        act(&mut after)?;
        let _mode = FloatMode::enter();
        let diff = Diff::between(&self.with_stats(&after)?, &after.with_stats(self)?);
        Ok(Preview { diff, messages: after.take_messages(), faults: after.take_faults() })
    }

    /// Returns a copy of the state with each stat's computed value in place of its base. A stat
    /// that must be the same in `other` is not computed.
    fn with_stats(&self, other: &World) -> Result<State, Error> {
        let (engine, mut state) = (&self.rules.0.engine, State::clone(&self.state));
        let (setting, schema) =
            (engine.setting(&self.state, &self.session.options), self.state.schema());
        let stats = self.rules.0.stat_inputs.get_or_init(|| {
            let fields = schema.declared_kinds().flat_map(|kind| schema.declared_fields(kind));
            let inputs = fields.filter_map(|field| {
                let function = &engine.program.functions[schema[field].stat?];
                Some((field, Footprint::of_function(schema, function)))
            });
            inputs.collect()
        });
        for (stat, inputs) in stats {
            if !is_same_stat(*stat, inputs, &self.state, &other.state) {
                *state.column_mut(*stat) = Column::Number(setting.stat_column(*stat)?.into());
            }
        }
        Ok(state)
    }
}

/// Returns whether two states share all that a stat reads.
fn is_same_stat(stat: FieldId, inputs: &Footprint, one: &State, other: &State) -> bool {
    let clock = |state: &State| (state.seed, state.tick, state.calls);
    let mut fields = inputs.own_reads.iter().chain(&inputs.other_reads).chain([&stat]);
    let mut kinds = inputs.kinds_read.iter().chain([&one.schema()[stat].kind]);
    Arc::ptr_eq(one.schema(), other.schema())
        && !inputs.calls_host
        && (!inputs.reads_clock || clock(one) == clock(other))
        && kinds.all(|&kind| one.shares_rows(other, kind))
        && fields.all(|&field| one.column(field).is_shared_with(other.column(field)))
}
