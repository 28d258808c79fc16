//! The game's content as tables. The items' fields come from the rules, and their logic is the data
//! in this file.

use std::ops::Index;

use crate::games::start::{Row, Start};
use Perk::*;

/// A set of items or civilisations, with a bit for each index.
#[derive(Clone, Copy, Default)]
pub struct Set(u64);

impl Set {
    pub fn of(row: &Row, field: &str) -> Self {
        let mut set = Self::default();
        row.indexes(field).for_each(|index| set.put(index, true));
        set
    }

    pub fn put(&mut self, index: usize, is_member: bool) {
        assert!(index < 64, "a set has room for 64 members");
        self.0 = self.0 & !(1 << index) | u64::from(is_member) << index;
    }

    pub fn has(self, index: usize) -> bool {
        self.0 >> index & 1 == 1
    }

    pub fn has_all(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn count(self) -> i32 {
        self.0.count_ones() as i32
    }

    pub fn members(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let first = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

/// What an item can add. The shares, and those from `Battering` on, are percentages.
#[derive(Clone, Copy)]
pub enum Perk {
    Food,
    Production,
    Gold,
    Science,
    Culture,
    Defence,
    MostHp,
    ProductionShare,
    ScienceShare,
    DefenceShare,
    ConnectedGoldShare,
    CapitalGold,
    CapitalScience,
    MarshYield,
    SteppeFood,
    ImprovedFood,
    ImprovedProduction,
    FreeUnits,
    Healing,
    Speed,
    UniqueSpeed,
    RoadSpeed,
    Battering,
    Strength,
    Attacking,
    Defending,
    AgainstRiders,
    AgainstWeak,
    InTheOpen,
    InWoods,
}

#[derive(Clone, Copy, Default)]
pub struct Perks([i16; InWoods as usize + 1]);

impl Index<Perk> for Perks {
    type Output = i16;

    fn index(&self, perk: Perk) -> &i16 {
        &self.0[perk as usize]
    }
}

impl Perks {
    fn of(row: &Row, table: &[(&str, Perk, i16)]) -> Self {
        let lines = table.iter().filter(|(name, ..)| *name == row.name);
        lines.fold(Self::default(), |perks, &(_, perk, amount)| perks.with(perk, amount.into()))
    }

    fn with(mut self, perk: Perk, amount: f64) -> Self {
        self.0[perk as usize] += amount as i16;
        self
    }

    /// Adds `other` so many times. -1 takes it away.
    pub fn add(&mut self, other: &Self, times: i16) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own += times * other);
    }

    /// Returns the total of a perk for a city or a unit, given the perks of its civilisation.
    pub fn total(&self, national: &Self, perk: Perk) -> i32 {
        i32::from(self[perk] + national[perk])
    }
}

/// The perks that go to the city or the unit that holds the item.
const LOCAL: &[(&str, Perk, i16)] = &[
    ("College", ScienceShare, 25),
    ("Stone Walls", MostHp, 50),
    ("Citadel", MostHp, 50),
    ("Watermill", MarshYield, 1),
    ("Spearman", AgainstRiders, 50),
    ("Halberdier", AgainstRiders, 50),
    ("Outrider", InTheOpen, 25),
    ("Ram", Battering, 200),
    ("Bombard", Battering, 200),
    ("Veteran", Strength, 15),
    ("Stalwart", Defending, 25),
    ("Woodsman", InWoods, 30),
    ("Surgeon", Healing, 10),
    ("Merciless", AgainstWeak, 30),
    ("Tireless", Speed, 1),
    ("Breacher", Battering, 50),
];

/// The perks that go to the whole civilisation.
const NATIONAL: &[(&str, Perk, i16)] = &[
    ("Barracks", FreeUnits, 2),
    ("Hall of Heroes", Strength, 15),
    ("Terraced Gardens", Food, 1),
    ("Signal Tower", UniqueSpeed, 1),
    ("Elders", Culture, 1),
    ("Commons", Food, 1),
    ("Levies", FreeUnits, 4),
    ("Corvée", Production, 2),
    ("Royal Court", CapitalGold, 4),
    ("Royal Court", CapitalScience, 3),
    ("Warrior Code", Attacking, 15),
    ("Free Towns", ConnectedGoldShare, 25),
    ("Academies", ScienceShare, 15),
    ("Sappers", Battering, 50),
    ("Home Guard", DefenceShare, 20),
    ("Public Works", ProductionShare, 20),
    ("Herding", SteppeFood, 1),
    ("Crop Rotation", ImprovedFood, 1),
    ("Boilers", ImprovedProduction, 1),
    ("Coinage", Gold, 1),
    ("Experiment", ScienceShare, 20),
    ("Physic", Healing, 8),
    ("Rails", RoadSpeed, 1),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Settler,
    Worker,
    Foot,
    Mounted,
    Siege,
}

pub const ROLES: [Role; 5] = [Role::Settler, Role::Worker, Role::Foot, Role::Mounted, Role::Siege];

pub struct Terrain {
    pub food: i32,
    pub production: i32,
    pub gold: i32,
    pub toll: u8,
    pub cover: i32,
    pub is_sea: bool,
    pub is_marsh: bool,
    pub is_steppe: bool,
    pub is_woods: bool,
}

pub struct Tech {
    pub cost: i32,
    pub needs: Set,
    pub national: Perks,
}

pub struct Policy {
    pub needs: Set,
    pub national: Perks,
}

pub struct Promotion {
    pub needs: Set,
    /// Whether the unit must be mounted, or must not be.
    pub is_for_riders: Option<bool>,
    pub local: Perks,
}

pub struct Building {
    pub cost: i32,
    pub tech: Set,
    pub needs: Set,
    pub is_wonder: bool,
    pub local: Perks,
    pub national: Perks,
    pub needs_coast: bool,
    pub least_size: i32,
    pub appeal: f64,
    pub appeal_per_zeal: f64,
    /// The research that it gives when it is finished.
    pub progress: i32,
    pub wins: bool,
}

pub struct UnitType {
    pub role: Role,
    pub cost: i32,
    pub tech: Set,
    pub obsolete: Option<usize>,
    pub strength: i32,
    pub local: Perks,
}

pub struct Content {
    pub terrains: Vec<Terrain>,
    pub techs: Vec<Tech>,
    pub policies: Vec<Policy>,
    pub promotions: Vec<Promotion>,
    pub buildings: Vec<Building>,
    pub unit_types: Vec<UnitType>,
}

impl Content {
    pub fn new(start: &Start) -> Self {
        let rows = |kind| start.kinds[kind].iter();
        let terrains = rows("Terrain").map(|row| Terrain {
            food: row.int("food"),
            production: row.int("production"),
            gold: row.int("gold"),
            toll: row.int("toll") as u8,
            cover: row.int("cover"),
            is_sea: row.name == "Sea",
            is_marsh: row.name == "Marsh",
            is_steppe: row.name == "Steppe",
            is_woods: row.name == "Woods",
        });
        let techs = rows("Tech").map(|row| Tech {
            cost: row.int("cost"),
            needs: Set::of(row, "needs"),
            national: Perks::of(row, NATIONAL),
        });
        let policies = rows("Policy")
            .map(|row| Policy { needs: Set::of(row, "needs"), national: Perks::of(row, NATIONAL) });
        let promotions = rows("Promotion").map(|row| Promotion {
            needs: Set::of(row, "needs"),
            is_for_riders: match &*row.name {
                "Tireless" => Some(true),
                "Breacher" => Some(false),
                _ => None,
            },
            local: Perks::of(row, LOCAL),
        });
        let unit_types = rows("UnitType").map(|row| UnitType {
            role: ROLES[row.int("role") as usize],
            cost: row.int("cost"),
            tech: Set::of(row, "tech"),
            obsolete: row.link("obsolete"),
            strength: row.int("strength"),
            local: Perks::of(row, LOCAL).with(Speed, row.get("speed")),
        });
        Self {
            terrains: terrains.collect(),
            techs: techs.collect(),
            policies: policies.collect(),
            promotions: promotions.collect(),
            buildings: rows("Building").map(Building::new).collect(),
            unit_types: unit_types.collect(),
        }
    }
}

impl Building {
    fn new(row: &Row) -> Self {
        let [food, production, gold, science, culture, defence] =
            ["food", "production", "gold", "science", "culture", "defence"].map(|it| row.get(it));
        let usual = Self {
            cost: row.int("cost"),
            tech: Set::of(row, "tech"),
            needs: Set::of(row, "needs"),
            is_wonder: row.is("is_wonder"),
            local: Perks::of(row, LOCAL)
                .with(Food, food)
                .with(Production, production)
                .with(Gold, gold - row.get("upkeep"))
                .with(Science, science)
                .with(Culture, culture)
                .with(Defence, defence),
            national: Perks::of(row, NATIONAL),
            needs_coast: false,
            least_size: 0,
            appeal: 1.0 + 2.0 * (food + production + science) + gold + culture + defence / 4.0,
            appeal_per_zeal: 0.0,
            progress: 0,
            wins: false,
        };
        match &*row.name {
            "Wharf" => Self { needs_coast: true, ..usual },
            "Observatory" => Self { least_size: 6, ..usual },
            "Barracks" => Self { appeal: 0.0, appeal_per_zeal: 3.0, ..usual },
            "Great Almanac" => Self { progress: 400, ..usual },
            "Star Ladder" => Self { least_size: 8, appeal: 1000.0, wins: true, ..usual },
            _ => usual,
        }
    }
}
