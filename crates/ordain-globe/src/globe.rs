//! The state of a running model.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ordain::{Diagnostic, Error, FloatGuard, StateHash, Threads, World};
use ordain_report::{abridged, counted};

use crate::clock::Clock;
use crate::faults::Faults;
use crate::model::position;
use crate::people::People;
use crate::rows::numbers;
use crate::turn::Turn;
use crate::{GlobeBuilder, Model, hexes};

/// The hexes, pops and identities of a model, at the end of a turn. A clone is cheap.
#[derive(Clone)]
pub struct Globe {
    pub(crate) model: Model,
    /// Holds the hex values and the ids of pops and identities. Their current values are in
    /// `people`, and only [`stored`](Self::stored) copies them into a world.
    pub(crate) world: World,
    pub(crate) people: Arc<People>,
    pub(crate) threads: Threads,
    pub(crate) faults: Faults,
}

/// The totals of a globe.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// How many turns have run.
    pub turn: u64,
    /// How many pops there are.
    pub pops: usize,
    /// How many identities have a pop.
    pub identities: usize,
    /// The sum of the sizes of all pops. It saturates at the largest finite number.
    pub size: f64,
    /// How many evaluations have faulted since the globe was started or loaded.
    pub faults: u64,
}

/// A summary of one identity, such as a tribe or an empire, and its pops.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Realm {
    /// The identity's id.
    pub id: u64,
    /// The index of the hex where the identity was founded.
    pub capital: usize,
    /// The turn in which the identity was founded, or 0 if it is one of the model's starts.
    pub founded: u64,
    /// The id of the identity that this one split from, or `None` for one of the model's starts.
    pub parent: Option<u64>,
    /// How many pops the identity has. Each is in a different hex.
    pub pops: usize,
    /// The sum of the sizes of the identity's pops.
    pub size: f64,
}

impl Globe {
    /// Creates a globe in its initial state, before the first turn.
    pub fn new(model: &Model, seed: u64) -> Result<Self, Error> {
        Self::builder(model).seed(seed).start()
    }

    /// Returns a builder, which can load a save and set the seed and the number of threads.
    pub fn builder(model: &Model) -> GlobeBuilder {
        GlobeBuilder::new(model)
    }

    /// Runs a turn. Faults in formulas do not stop it. Exceeding the model's limit on pops is a
    /// `limit` error, and leaves the globe as it was before the turn.
    pub fn step(&mut self) -> Result<(), Error> {
        let _mode = FloatGuard::enter();
        let (model, mut faults) = (&*self.model.0, Faults::default());
        let clock = Clock::new(self.seed(), self.turn().saturating_add(1), &self.threads);
        let mut world = self.world.clone();
        let people = self.threads.install(|| {
            let mut people = Turn::new(self, &clock)?.play(&mut faults)?;
            people.drop_empty_identities();
            model.store.write_ids(&mut world, &people)?;
            hexes::update(model, &mut world, &clock, &mut faults)?;
            world.tick().map(|()| people)
        })?;
        (self.world, self.people) = (world, people.into());
        self.faults.append(faults);
        Ok(())
    }

    /// Returns the model that this globe runs.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Returns how many turns have run.
    pub fn turn(&self) -> u64 {
        self.world.ticks()
    }

    /// Returns the seed of the globe's random draws.
    pub fn seed(&self) -> u64 {
        self.world.seed()
    }

    /// Counts the globe's pops, identities and people.
    pub fn census(&self) -> Census {
        let _mode = FloatGuard::enter();
        let sizes = &self.people.values[self.model.0.size];
        Census {
            turn: self.turn(),
            pops: sizes.len(),
            identities: self.people.identities.len(),
            size: sizes.iter().fold(0.0, |sum, &size| capped_sum(sum, size)),
            faults: self.faults.total(),
        }
    }

    /// Returns a summary of each identity, sorted by id.
    pub fn realms(&self) -> Result<Vec<Realm>, Error> {
        let _mode = FloatGuard::enter();
        let people = &self.people;
        let realms = people.identities.iter().map(|identity| Realm {
            id: identity.id.into(),
            capital: identity.capital as usize,
            founded: identity.founded,
            parent: (identity.parent > 0).then_some(identity.parent.into()),
            pops: 0,
            size: 0.0,
        });
        let mut realms: Vec<_> = realms.collect();
        for (&identity, size) in people.identity.iter().zip(&people.values[self.model.0.size]) {
            let realm = &mut realms[identity as usize];
            (realm.pops, realm.size) = (realm.pops + 1, capped_sum(realm.size, *size));
        }
        Ok(realms)
    }

    /// Returns one value per pop, in id order. `name` is a property, `id`, `identity` or `hex`.
    pub fn pop_column(&self, name: &str) -> Result<Cow<'_, [f64]>, Error> {
        let _mode = FloatGuard::enter();
        let (names, people) = (&self.model.0.names.pop, &self.people);
        Ok(match name {
            "id" => numbers(&people.id).into(),
            "identity" => people.identity_column().into(),
            "hex" => numbers(&people.hex).into(),
            _ => Cow::Borrowed(&people.values[property("pops", names, name)?]),
        })
    }

    /// Returns the value of the property `name` for every hex, in index order.
    pub fn hex_column(&self, name: &str) -> Result<Cow<'_, [f64]>, Error> {
        let _mode = FloatGuard::enter();
        let model = &self.model.0;
        self.world.column(model.store.hex_values[property("hexes", &model.names.hex, name)?])
    }

    /// Returns a warning for each formula that has faulted, with its location, a count and the
    /// first occurrence. Another warning is added if the sum of the pops' sizes overflows.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let _mode = FloatGuard::enter();
        let overflow = (self.census().size.abs() == f64::MAX).then(|| {
            Diagnostic::warning("fault", "the sizes of the pops add up to too large a number")
                .in_file(&*self.model.0.file)
                .with_hint("totals are shown as the largest number, 1.8e308; let `size` level off")
        });
        self.faults.diagnostics().into_iter().chain(overflow).collect()
    }

    /// Returns a digest of everything that a save holds.
    pub fn hash(&self) -> StateHash {
        self.stored().hash()
    }

    /// Returns the whole state as bytes, in the save format of any Ordain world.
    pub fn save(&self) -> Vec<u8> {
        self.stored().save()
    }

    /// Returns a copy of the world with the current values of pops and identities written into it.
    /// Turns skip that copying, because only a hash or a save needs it.
    fn stored(&self) -> World {
        let mut world = self.world.clone();
        let written = self.model.0.store.write_values(&mut world, &self.people);
        debug_assert!(written.is_ok(), "a turn leaves only finite values");
        world
    }
}

fn property(owners: &str, names: &[String], name: &str) -> Result<usize, Diagnostic> {
    position(names, name).ok_or_else(|| {
        Diagnostic::error("unknown-field", format!("{owners} have no property `{name}`"))
            .with_nearest(name, names.iter().map(String::as_str))
    })
}

fn capped_sum(sum: f64, size: f64) -> f64 {
    (sum + size).clamp(f64::MIN, f64::MAX)
}

/// Formats the census like "1.2M people in 530 pops of 12 identities".
impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let _mode = FloatGuard::enter();
        let (pops, identities) = (counted(self.pops, "pop"), counted(self.identities, "identity"));
        let people = if self.size.round() == 1.0 { "person" } else { "people" };
        write!(f, "{} {people} in {pops} of {identities}", abridged(self.size.round()))
    }
}

impl fmt::Debug for Globe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Globe")
            .field("model", &self.model)
            .field("turn", &self.turn())
            .finish_non_exhaustive()
    }
}
