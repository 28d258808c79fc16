//! Helpers that the library's test modules share.

use std::fmt::Debug;
use std::path::Path;

use ordain::{Diagnostic, Entity, Error, Rules, Source, Value, World};
use ordain_builtins::random;

pub type Link = Option<Entity>;

/// A game with every type of field, in which each tick spawns, moves, destroys and draws.
pub const CHURN: &str = r#"
    enum Job { farmer, soldier, clerk }
    global births: int
    global motto: text = "peace"
    kind Nation { name: key; money: decimal(2); atWar: bool; rival: Nation; people = sum(Pop, size) }
    kind Town { nation: parent Nation?; unrest: number in 0..100 }
    kind Pop { town: parent Town; job: Job; size: int = 10 }
    kind Stock { nation: parent Nation; job: Job; amount: number; key(nation, job) }
    kind Office { above: parent Office?; allies: mutual set Office; staff: [Pop]; jobs: set Job; notes: [text] }
    setup {
      every ["France", "Spain", "Peru"] as title {
        spawn Nation { name = title }
      }
      Nation { rival = Nation["Peru"]; repeat 2 { spawn Town {} } }
      Town { repeat 4 { spawn Pop { size = dice(2, 50) } } }
      spawn Office as top {}
      spawn Office { above = top; allies = [top]; staff = every Pop where id < 4; jobs = ["clerk"]; notes = ["new"] }
    }
    rule grow { Town { spawn Pop { job = if(random() < 0.5, "farmer", "clerk") }; births += 1 } }
    rule roam { Pop where random() < 0.3 { town = choose(every Town, random()) } }
    rule fade { Pop where random() < 0.2 { destroy } }
    rule work {
      Nation as n {
        atWar = random() < 0.5
        Pop as p { n.money += size * random(); ensure Stock[n, p.job] { amount += p.size / 7 } }
        Town { unrest += random(0, 9) }
      }
    }
"#;

pub fn start(text: &str) -> (Rules, World) {
    let rules = Rules::compile(text).unwrap();
    let world = World::new(&rules, 7).unwrap();
    (rules, world)
}

pub fn advance(world: &mut World, ticks: u32) {
    (0..ticks).for_each(|_| world.tick().unwrap());
}

pub fn apply(world: &mut World, script: &str) {
    let script = world.rules().script(&Source::new("script", script)).unwrap();
    world.apply(&script).unwrap();
}

pub fn eval(world: &World, formula: &str) -> Value {
    world.eval(&world.rules().query(formula).unwrap(), &[]).unwrap()
}

#[track_caller]
pub fn shows(world: &World, formula: &str, expected: &str) {
    assert_eq!(eval(world, &format!("\"{{{formula}}}\"")), expected.into(), "{formula}");
}

/// Asserts that `result` is an error with this code, whose text contains `words`.
#[track_caller]
pub fn fails<T: Debug>(result: Result<T, Error>, code: &str, words: &str) {
    let error = result.unwrap_err();
    assert!(error.code() == code && error.to_string().contains(words), "{error}");
}

/// Formats each diagnostic as `file:line:column code`, with only the file's name and not its path.
pub fn places(diagnostics: &[Diagnostic]) -> Vec<String> {
    let place = |found: &Diagnostic| {
        let file = Path::new(found.file().unwrap_or("")).file_name().unwrap_or_default();
        let at = found.line().zip(found.column());
        let at = at.map_or(String::new(), |(line, column)| format!(":{line}:{column}"));
        format!("{}{at} {}", file.display(), found.code())
    };
    diagnostics.iter().map(place).collect()
}

pub fn file_names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// Returns every entity with all its stored values. Unlike a hash, this shows what differs.
pub fn contents(world: &World) -> Vec<(Entity, Vec<Value>)> {
    let rules = world.rules();
    let rows = rules.kind_names().flat_map(|kind| {
        world.entities(rules.kind(kind).unwrap()).map(move |entity| {
            let read = |name| world.get(entity, rules.field(kind, name).unwrap()).unwrap();
            (entity, rules.field_names(kind).map(read).collect())
        })
    });
    rows.collect()
}

/// A seeded random number generator for the choices of a test.
pub struct Dice {
    seed: u64,
    thrown: u64,
}

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self { seed, thrown: 0 }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.thrown += 1;
        random::below(random::root(self.seed, self.thrown, 0), count as f64) as usize
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> Option<T> {
        among.get(self.below(among.len())).cloned()
    }
}
