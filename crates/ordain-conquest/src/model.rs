//! A map as its file describes it, with names resolved to indexes.

use std::ops::Range;

/// A byte range in the source file.
pub type Place = Range<usize>;

/// The armies on a territory for which the map states no number.
pub const USUAL_ARMIES: u32 = 3;

#[derive(Default)]
pub struct Model {
    pub title: Option<String>,
    /// For a `.map` file, its comments and settings, which often credit its author. `None` for XML.
    pub remarks: Option<Vec<String>>,
    pub least_income: u32,
    pub tiers: Vec<Tier>,
    /// For each start position, its territories as pairs of index and starting armies.
    pub positions: Vec<Vec<(usize, u32)>>,
    pub most_positions: Option<u32>,
    pub transforms: Vec<Transform>,
    /// All groups, ordered by role: continents, then objectives, then requirements.
    pub groups: Vec<Group>,
    pub territories: Vec<Territory>,
}

pub struct Tier {
    pub lower: u32,
    pub upper: u32,
    pub divisor: u32,
    pub place: Place,
}

#[derive(Default)]
pub struct Territory {
    pub name: String,
    /// True if the name is missing or is shared with another territory, so that it is unknown which
    /// borders lead here.
    pub is_misnamed: bool,
    pub place: Place,
    pub borders: Vec<Border>,
    pub bombardments: Vec<usize>,
    pub small: Option<[f64; 2]>,
    pub large: Option<[f64; 2]>,
    pub neutral: Option<u32>,
    pub is_killer: bool,
    pub bonus: i32,
    pub transforms: Vec<Transform>,
}

pub struct Border {
    pub to: usize,
    pub condition: Option<Part>,
    /// False if the border's target or condition had an unknown name, so that the border is a
    /// guess.
    pub is_as_written: bool,
    pub place: Place,
}

/// Something that a player can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Territory(usize),
    Continent(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Continent,
    Objective,
    Requirement,
}

/// A continent, objective or requirement. A player holds it by holding enough of its components.
pub struct Group {
    pub role: Role,
    pub name: String,
    pub place: Place,
    /// The components that count towards `required`.
    pub components: Vec<Component>,
    /// A player who holds any of these does not hold the group.
    pub blockers: Vec<Component>,
    /// Each of these that the player holds multiplies the bonus by its factor.
    pub multipliers: Vec<(Part, f64)>,
    pub required: u32,
    pub levels: Vec<Level>,
    pub overrides: Vec<usize>,
}

pub struct Component {
    pub part: Part,
    pub is_mandatory: bool,
    pub place: Place,
}

pub struct Level {
    pub required: u32,
    pub bonus: i32,
}

pub struct Transform {
    pub when: When,
    pub applies_to: Whose,
    pub change: Change,
    pub amount: Amount,
    pub is_percentage: bool,
    pub conditions: Vec<Condition>,
    pub formula: Logic,
    pub place: Place,
}

#[derive(Clone, Copy)]
pub enum When {
    EachTurn,
    EachRound,
    AfterRound(u32),
    BeforeRound(u32),
    InRound(u32),
}

/// A test of a territory's owner, relative to the player whose turn it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Whose {
    Anyone,
    Own,
    Neutral,
    Players,
    OtherPlayers,
    Others,
}

#[derive(Clone, Copy)]
pub enum Change {
    Set,
    Add,
    Subtract,
}

#[derive(Clone, Copy)]
pub enum Amount {
    Fixed(f64),
    Between(f64, f64),
}

pub struct Condition {
    pub territory: usize,
    pub whose: Whose,
    pub least: Option<f64>,
    pub most: Option<f64>,
    pub place: Place,
}

/// A formula over the conditions of a transform.
#[derive(Debug, PartialEq)]
pub enum Logic {
    Condition(usize),
    Not(Box<Logic>),
    Chain(Operator, Vec<Logic>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Xor,
    Or,
}

impl Model {
    pub fn name_of(&self, part: Part) -> &str {
        match part {
            Part::Territory(territory) => &self.territories[territory].name,
            Part::Continent(continent) => &self.groups[continent].name,
        }
    }

    /// Returns the range of indexes of the groups with this role, which are contiguous.
    pub fn with_role(&self, role: Role) -> Range<usize> {
        let before = |end: u8| self.groups.partition_point(|group| (group.role as u8) < end);
        before(role as u8)..before(role as u8 + 1)
    }

    pub fn all_transforms(&self) -> impl Iterator<Item = &Transform> {
        let own = self.territories.iter().flat_map(|territory| &territory.transforms);
        self.transforms.iter().chain(own)
    }

    /// Returns the conditions of all borders, sorted and without duplicates.
    pub fn border_conditions(&self) -> Vec<Part> {
        let borders = self.territories.iter().flat_map(|territory| &territory.borders);
        let mut parts: Vec<_> = borders.filter_map(|border| border.condition).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }

    /// Returns `parts` and their components and blockers at any depth, sorted and without duplicates.
    pub fn unfolded(&self, parts: &[Part]) -> Vec<Part> {
        let (mut seen, mut waiting) = (std::collections::BTreeSet::new(), parts.to_vec());
        while let Some(part) = waiting.pop() {
            if let (true, Part::Continent(continent)) = (seen.insert(part), part) {
                waiting.extend(self.groups[continent].inputs().map(|inner| inner.part));
            }
        }
        seen.into_iter().collect()
    }
}

impl Territory {
    pub fn neutral_armies(&self) -> u32 {
        self.neutral.unwrap_or(USUAL_ARMIES)
    }
}

impl Role {
    pub fn tag(self) -> &'static str {
        match self {
            Self::Continent => "continent",
            Self::Objective => "objective",
            Self::Requirement => "requirement",
        }
    }
}

impl Group {
    /// Returns a group that has no components yet.
    pub fn new(role: Role, name: String, place: Place) -> Self {
        Self {
            role,
            name,
            place,
            components: Vec::new(),
            blockers: Vec::new(),
            multipliers: Vec::new(),
            required: 0,
            levels: Vec::new(),
            overrides: Vec::new(),
        }
    }

    /// Returns the bonus for holding `count` of the group's components.
    pub fn bonus_with(&self, count: u32) -> i64 {
        let reached = self.levels.iter().filter(|level| level.required <= count);
        reached.map(|level| i64::from(level.bonus)).sum()
    }

    pub fn full_bonus(&self) -> i64 {
        self.bonus_with(self.components.len() as u32)
    }

    /// Returns everything that decides whether the group is held.
    pub fn inputs(&self) -> impl Iterator<Item = &Component> {
        self.components.iter().chain(&self.blockers)
    }

    /// Returns the continents among the group's inputs.
    pub fn subcontinents(&self) -> impl Iterator<Item = usize> {
        self.inputs().filter_map(|component| match component.part {
            Part::Continent(continent) => Some(continent),
            Part::Territory(_) => None,
        })
    }
}

impl Condition {
    pub fn reads_armies(&self) -> bool {
        self.least.is_some() || self.most.is_some()
    }
}
