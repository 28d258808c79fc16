//! The options that say which game to load, and how to start its world.

use std::path::PathBuf;

use ordain::files::{Links, Listing, Role};
use ordain::{Diagnostic, Entity, Error, Evaluator, Mod, Rules, Value, World, WorldBuilder};
use ordain_syntax::quoted;

use crate::console::Console;
use crate::outputs::Outputs;
use crate::permissions::Permissions;

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct Game {
    /// The folder that holds ordain.toml
    pub game: PathBuf,
    /// Add the mod in this folder. Mods load after those they depend on, else in this order
    #[arg(long = "mod", value_name = "DIR")]
    pub mods: Vec<PathBuf>,
    #[command(flatten)]
    pub permissions: Permissions,
}

impl Game {
    pub fn load(&self) -> Result<Rules, Error> {
        let game = self.permissions.grant(Rules::builder().folder(&self.game));
        self.mods.iter().map(Mod::folder).fold(game, |rules, added| rules.with_mod(added)).build()
    }

    pub fn links(&self) -> Links {
        self.permissions.links.policy()
    }

    /// Returns the folder of the game, followed by the folder of each mod.
    pub fn folders(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.game).chain(&self.mods)
    }

    /// The files that [`load`](Self::load) would read now, from each folder.
    pub fn listings(&self) -> impl Iterator<Item = Listing> {
        self.folders().map(|folder| Listing::of(folder, self.links(), Role::READ))
    }

    /// Returns an `Outputs` that has the game's files as inputs, so that no output may overwrite
    /// them.
    pub fn outputs(&self) -> Outputs {
        let files = self.listings().flat_map(|listing| listing.files);
        Outputs::new(self.links()).reads(files.map(|file| file.path))
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Settings {
    /// The seed of random draws [default: the save's, else 0]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// How many threads may share the work; 0 is one for each core. Results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 0)]
    threads: usize,
    /// How rules are run. Results do not depend on it
    #[arg(long, value_enum, default_value_t)]
    evaluator: EvaluatorName,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum EvaluatorName {
    /// Many rows at a time
    #[default]
    Batch,
    /// One row at a time, which is far slower
    Row,
}

impl Settings {
    pub fn builder(&self, rules: &Rules) -> WorldBuilder {
        let evaluator = match self.evaluator {
            EvaluatorName::Batch => Evaluator::Batch,
            EvaluatorName::Row => Evaluator::Row,
        };
        self.seed.into_iter().fold(
            World::builder(rules).threads(self.threads).evaluator(evaluator),
            WorldBuilder::seed,
        )
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Start {
    /// Start from a save, not from the data files and `setup`
    #[arg(long, value_name = "SAVE")]
    pub load: Option<PathBuf>,
    /// Lose what the world holds and the rules no longer declare, rather than refuse it
    #[arg(long)]
    pub drop_unknown: bool,
    /// Take titles, options and reasons from the game's Fluent files for this language
    #[arg(long, value_name = "TAG")]
    language: Option<String>,
    #[command(flatten)]
    pub settings: Settings,
}

impl Start {
    pub fn world(&self, rules: &Rules, console: &mut Console) -> Result<World, Error> {
        self.world_from(self.load.as_ref(), rules, console)
    }

    pub fn world_from(
        &self,
        save: Option<&PathBuf>,
        rules: &Rules,
        console: &mut Console,
    ) -> Result<World, Error> {
        let builder = self.settings.builder(rules);
        let mut world = match save {
            Some(save) if self.drop_unknown => builder.drop_unknown().load_file(save),
            Some(save) => builder.load_file(save),
            None => builder.start(),
        }?;
        console.report_all(world.warnings());
        self.language.iter().try_for_each(|language| world.set_language(language)).map(|()| world)
    }
}

/// Returns the names of the kinds that a run can change, which leaves out content.
pub fn changing_kinds(rules: &Rules) -> impl Iterator<Item = &str> {
    rules.kind_names().filter(|kind| !rules.is_content(kind))
}

/// Claims the entity `Kind:KEY`, so that its events wait for the user to choose an option. The name
/// `world` claims the events that belong to no entity.
pub fn claim(world: &mut World, name: &str) -> Result<(), Error> {
    let claimed = (name != "world").then(|| entity(world, name)).transpose()?;
    world.claim(claimed, true)
}

/// Finds the entity named by `Kind:KEY`, first by key and then by id. The parts of a composite key
/// are separated by commas.
pub fn entity(world: &World, name: &str) -> Result<Entity, Error> {
    let usage = || {
        Diagnostic::error("syntax", format!("expected `Kind:KEY`, found `{name}`"))
            .with_hint("for example Nation:France, or Pop:12 by its id")
    };
    let (kind_name, key) = name.split_once(':').ok_or_else(usage)?;
    let kind = world.rules().kind(kind_name)?;
    let by_key = world
        .find(kind, &[key.into()])
        .or_else(|| world.find(kind, &[key.parse::<f64>().ok()?.into()]));
    let by_parts = || {
        let written =
            |part: &str| if part.parse::<f64>().is_ok() { part.into() } else { quoted(part) };
        let lookup = format!(
            "{kind_name}[{}]",
            key.split(',').map(|part| written(part.trim())).collect::<Vec<_>>().join(", ")
        );
        world.eval(&world.rules().query(&lookup).ok()?, &[]).ok()?.as_entity()
    };
    by_key.or_else(by_parts).or_else(|| world.entity(kind, key.parse().ok()?)).ok_or_else(|| {
        let keys: Vec<_> = world.entities(kind).filter_map(|entity| world.key(entity)).collect();
        let error = Diagnostic::error(
            "unknown-key",
            format!("no `{kind_name}` has the key or the id `{key}`"),
        );
        error.with_nearest(key, keys.iter().filter_map(Value::as_text)).into()
    })
}
