//! The part of a map that the engine runs: its transforms and its border conditions.

mod spelling;
mod transforms;
mod translate;

use ordain::{Entity, Error, Field, Global, Kind, Limits, Random, Rules, World};

pub use translate::Translation;

use crate::model::Model;

/// The compiled rules, shared by all games on a map.
pub struct Program {
    /// The world that each game starts from, which has the territories but no players.
    start: World,
    territories: Vec<Entity>,
    player: Kind,
    owner: Field<Option<Entity>>,
    armies: Field<f64>,
    round: Global<f64>,
    current: Global<Option<Entity>>,
    /// For each border condition, the field of `Player` that says whether a player meets it.
    conditions: Vec<Field<bool>>,
    pub has_transforms: bool,
}

impl Program {
    pub fn compile(model: &Model, translation: &Translation, file: &str) -> Result<Self, Error> {
        // The generated source needs no size limit, because the limits on maps already bound it.
        let limits = Limits::defaults().source(u64::MAX);
        let name = format!("the rules of {file}");
        let rules = Rules::builder().source(name, &translation.source).limits(limits).build()?;
        let start = World::builder(&rules).threads(1).start()?;
        let conditions = translation.conditions.iter().map(|name| rules.field("Player", name));
        Ok(Self {
            territories: start.entities(rules.kind("Territory")?).collect(),
            player: rules.kind("Player")?,
            owner: rules.field("Territory", "owner")?,
            armies: rules.field("Territory", "armies")?,
            round: rules.global("round")?,
            current: rules.global("current")?,
            conditions: conditions.collect::<Result<_, _>>()?,
            has_transforms: model.all_transforms().next().is_some(),
            start,
        })
    }
}

/// The rules engine's world for one game. It stores only the owners of territories; the armies are
/// passed in when transforms run.
#[derive(Clone)]
pub struct Referee {
    world: World,
    players: Vec<Entity>,
}

impl Referee {
    pub fn new(program: &Program, seats: usize) -> Result<Self, Error> {
        let mut world = program.start.clone();
        let players = (0..seats).map(|_| world.spawn(program.player).finish());
        Ok(Self { players: players.collect::<Result<_, _>>()?, world })
    }

    pub fn set_owner(
        &mut self,
        program: &Program,
        territory: usize,
        seat: Option<usize>,
    ) -> Result<(), Error> {
        let owner = seat.map(|seat| self.players[seat]);
        self.world.set(program.territories[territory], program.owner, owner)
    }

    pub fn meets(&self, program: &Program, seat: usize, condition: usize) -> Result<bool, Error> {
        self.world.get(self.players[seat], program.conditions[condition])
    }

    /// Runs the transforms for the beginning of a turn, and returns the new armies of each
    /// territory.
    pub fn transform(
        &self,
        program: &Program,
        (round, seat): (u32, usize),
        armies: &[u32],
        random: &mut Random,
    ) -> Result<Vec<u32>, Error> {
        // The tick runs on a clone that is seeded from `random`. So its draws depend on nothing
        // else, and a saved game need not include the world.
        let mut world = self.world.clone();
        world.set_seed(random.unit().to_bits());
        world.set_global(program.round, round)?;
        world.set_global(program.current, self.players[seat])?;
        world
            .fill(program.armies, &armies.iter().map(|&count| count.into()).collect::<Vec<_>>())?;
        world.tick()?;
        Ok(world.column(program.armies)?.iter().map(|&count| count as u32).collect())
    }
}
