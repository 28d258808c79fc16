//! Starts a new globe, or loads one from a save.

use std::path::Path;

use ordain::{Diagnostic, Error, FloatGuard, Threads, World, WorldBuilder};

use crate::clock::Clock;
use crate::faults::Faults;
use crate::model::Parts;
use crate::people::People;
use crate::store::{FORMAT, PREFIX};
use crate::{Globe, Model, hexes};

/// Configures a globe, and then starts or loads it. Made by [`Globe::builder`].
#[derive(Clone, Debug)]
#[must_use]
pub struct GlobeBuilder {
    model: Model,
    seed: Option<u64>,
    threads: usize,
}

impl GlobeBuilder {
    pub(crate) fn new(model: &Model) -> Self {
        Self { model: model.clone(), seed: None, threads: 0 }
    }

    /// Sets the seed of all random draws. The default is 0, or the save's seed when loading.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// Sets how many threads may run a turn, which affects only the speed. The default, 0, uses
    /// rayon's global pool; 1 never starts a thread.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Returns a globe before its first turn: the hexes have their initial values, and each of the
    /// model's starts has become a pop.
    pub fn start(self) -> Result<Globe, Error> {
        let _mode = FloatGuard::enter();
        let (model, mut world) = (&*self.model.0, self.world().empty()?);
        world.spawn_many(model.store.hex, model.map.grid.len())?;
        world.set_global(model.store.format, FORMAT)?;
        world.set_global(model.store.map, map_name(model))?;
        let people = People::first(model);
        self.with(world, people)
    }

    /// Restores a globe from the bytes that [`Globe::save`] returned.
    ///
    /// Since the save, the model may have changed its formulas and gained properties. A model that
    /// has lost a property, or has a different map, causes a `save-mismatch` error.
    pub fn load(self, save: &[u8]) -> Result<Globe, Error> {
        self.resume(|world| world.load(save))
    }

    /// Restores a globe from a save file, with the same checks as [`load`](Self::load).
    pub fn load_file(self, path: impl AsRef<Path>) -> Result<Globe, Error> {
        self.resume(|world| world.load_file(&path)).map_err(|error| {
            let named =
                |found: &Diagnostic| found.clone().in_file(path.as_ref().display().to_string());
            error.diagnostics().iter().map(named).collect::<Vec<_>>().into()
        })
    }

    fn world(&self) -> WorldBuilder {
        let builder = World::builder(&self.model.0.store.rules).threads(1);
        self.seed.into_iter().fold(builder, WorldBuilder::seed)
    }

    fn resume(self, load: impl Fn(WorldBuilder) -> Result<World, Error>) -> Result<Globe, Error> {
        let _mode = FloatGuard::enter();
        let (model, loaded) = (&*self.model.0, load(self.world()));
        // A save may have failed to load because it has another format version. Read the version
        // even then, so that the error names the real cause.
        let format = match &loaded {
            Ok(world) => world.global(model.store.format),
            Err(_) => {
                load(self.world().drop_unknown()).and_then(|it| it.global(model.store.format))
            }
        };
        format.map_or(Ok(()), check_format)?;
        let world = loaded.map_err(in_model_terms)?;
        let terrain = model.map.is_land.iter().map(|&is_land| f64::from(u8::from(is_land)));
        if world.global(model.store.map)? != map_name(model)
            || !world.column(model.store.hex_values[0])?.iter().copied().eq(terrain)
        {
            let error = Diagnostic::error("save-mismatch", "this save is not of the model's map");
            return Err(error
                .with_hint("load it with the model and the terrain that made it")
                .into());
        }
        let mut people = People::read(model, &world)?;
        if let Some(property) = model.capdistance {
            let steps = |row| {
                model.map.grid.distance(people.identity_of(row).capital, people.hex[row], u32::MAX)
            };
            people.values[property] = (0..people.len()).map(|row| steps(row).into()).collect();
        }
        people.drop_empty_identities();
        self.with(world, people)
    }

    fn with(self, mut world: World, people: People) -> Result<Globe, Error> {
        let model = &*self.model.0;
        model.store.write_ids(&mut world, &people)?;
        model.store.write_values(&mut world, &people)?;
        // Read the pops back from the world so that they match a save, which has no negative zeros.
        let people = People::read(model, &world)?.into();
        let (threads, mut faults) = (Threads::new(self.threads), Faults::default());
        let clock = Clock::new(world.seed(), 0, &threads);
        hexes::initialise(model, &mut world, &clock, &mut faults)?;
        Ok(Globe { model: self.model, world, people, threads, faults })
    }
}

fn check_format(format: f64) -> Result<(), Diagnostic> {
    if format == FORMAT {
        Ok(())
    } else if format == 0.0 {
        Err(Diagnostic::error("save-mismatch", "this is the save of a game, not of a globe"))
    } else {
        let message =
            format!("this globe is saved in format {format}, but this version reads {FORMAT}");
        Err(Diagnostic::error("bad-save", message).with_hint("load it with a newer Ordain"))
    }
}

/// Returns the grid's kind and size as text. Loading compares this text and the terrain to check
/// that a save belongs to the model's map.
fn map_name(model: &Parts) -> String {
    let grid = &model.map.grid;
    match grid.is_globe() {
        true => format!("globe {}", grid.len()),
        false => format!("flat {}", grid.bounds()[0][1] + 1.0),
    }
}

/// Rewords a `save-mismatch` error from the engine's terms (rules and fields) into those that the
/// user knows (the model and its properties). Other errors pass through.
fn in_model_terms(error: Error) -> Error {
    let Some(found) = error.diagnostics().iter().find(|found| found.code() == "save-mismatch")
    else {
        return error;
    };
    let reworded = |text: &str| {
        text.replace(&format!("Pop.{PREFIX}"), "pop.").replace(&format!("Hex.{PREFIX}"), "hex.")
    };
    Diagnostic::error(found.code(), reworded(found.message()))
        .with_hint("a model may gain properties after a save, but must keep those that it had")
        .into()
}
