//! The Ordain contender, which compiles and runs a workload's rules through the public API.

use anyhow::{Result, ensure};
use ordain::{Entity, Evaluator, Rules, World};

use super::{Contender, Entry, with_ids};
use crate::realm::Realm;

pub const ENTRY: Entry = Entry {
    name: "ordain",
    title: "Ordain",
    prepare: |workload, realm| Ok(Some(Box::new(Ordain::new(&game(workload.rules, realm)?, 1)?))),
};

pub const AVX2: Entry = Entry {
    name: "ordain-avx2",
    title: "Ordain, AVX2",
    prepare: |workload, realm| {
        let rules = game(workload.rules, realm)?;
        let world = World::builder(&rules).threads(1).evaluator(Evaluator::Avx2).start()?;
        Ok(Some(Box::new(Ordain::from(world))))
    },
};

pub fn game(rules: &str, realm: &Realm) -> Result<Rules> {
    Ok(realm.tables().into_game().source("workload.ord", rules).build()?)
}

pub struct Ordain {
    first: World,
    world: World,
}

impl Ordain {
    pub fn new(rules: &Rules, threads: usize) -> Result<Self> {
        Ok(World::builder(rules).threads(threads).start()?.into())
    }
}

impl From<World> for Ordain {
    fn from(first: World) -> Self {
        Self { world: first.clone(), first }
    }
}

impl Contender for Ordain {
    fn reset(&mut self) -> Result<()> {
        self.world = self.first.clone();
        Ok(())
    }

    fn tick(&mut self) -> Result<()> {
        self.world.tick()?;
        ensure_no_faults(&self.world)
    }

    fn read(&self, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
        read(&self.world, kind, field)
    }
}

pub fn ensure_no_faults(world: &World) -> Result<()> {
    ensure!(world.faults().is_empty(), "the rules fault: {:?}", world.faults());
    Ok(())
}

/// Reads a field of a world as [`Contender::read`] does, sorted by parent id and then by id.
pub fn read(world: &World, kind: &str, field: &str) -> Result<Vec<(u32, f64)>> {
    let rules = world.rules();
    let entities: Vec<_> = world.entities(rules.kind(kind)?).collect();
    let values = if let Ok(link) = rules.field::<Option<Entity>>(kind, field) {
        let target = |&entity| Ok(world.get(entity, link)?.map_or(0.0, |to| to.id() as f64));
        entities.iter().map(target).collect::<Result<_>>()?
    } else if let Ok(member) = rules.field::<u32>(kind, field) {
        world.column(member)?.iter().map(|&place| place.into()).collect()
    } else {
        world.column(rules.field::<f64>(kind, field)?)?.into_owned()
    };
    let ids: Vec<_> = entities.iter().map(|entity| entity.id() as u32).collect();
    Ok(with_ids(&ids, values))
}
