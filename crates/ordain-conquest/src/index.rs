//! Lookup tables, built once from a map, for the queries that a game makes in every turn.

use std::ops::Range;

use crate::graph::strong_components;
use crate::model::{Model, Part, Role};

pub struct Index {
    /// For each territory, its borders.
    pub exits: Vec<Vec<Exit>>,
    /// For each territory, the territories that can ever attack or bombard it.
    pub assailants: Vec<Vec<usize>>,
    /// For each territory, the groups that it is a component or a blocker of.
    pub groups_of: Vec<Vec<Membership>>,
    /// For each group, the groups that it is a component or a blocker of.
    pub parents: Vec<Vec<Membership>>,
    /// For each group, how many components are mandatory.
    pub mandatory: Vec<u32>,
    /// For each group, the continents that cancel its bonus.
    pub overriders: Vec<Vec<usize>>,
    /// The territories and continents that are conditions of borders, sorted and without
    /// duplicates.
    pub conditions: Vec<Part>,
    /// For each entry of `conditions`, the number of borders that it opens.
    pub opened: Vec<u32>,
    /// For each territory, the indexes of the `conditions` that may change when its owner does.
    pub read_by: Vec<Vec<usize>>,
    /// The indexes of all groups, ordered so that each comes before the groups that it contains.
    pub outermost_first: Vec<usize>,
    /// For each group, its index in `outermost_first`.
    pub ranks: Vec<usize>,
    pub killers: Vec<usize>,
    /// The territories that have a bonus of their own.
    pub producers: Vec<usize>,
    pub continents: Range<usize>,
    pub objectives: Range<usize>,
    pub requirements: Range<usize>,
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub to: usize,
    pub condition: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Membership {
    pub group: usize,
    pub is_mandatory: bool,
    pub is_blocker: bool,
}

impl Membership {
    /// Returns whether the member counts towards holding the group.
    pub fn counts(&self) -> bool {
        !self.is_blocker
    }
}

impl Index {
    pub fn of(model: &Model) -> Self {
        let (territories, groups) = (&model.territories, &model.groups);
        let numbers = || 0..territories.len();
        let conditions = model.border_conditions();
        let contains = groups.iter().map(|group| group.subcontinents().collect()).collect();
        let mut index = Self {
            exits: vec![Vec::new(); territories.len()],
            assailants: vec![Vec::new(); territories.len()],
            groups_of: vec![Vec::new(); territories.len()],
            parents: vec![Vec::new(); groups.len()],
            mandatory: vec![0; groups.len()],
            overriders: vec![Vec::new(); groups.len()],
            opened: vec![0; conditions.len()],
            conditions,
            outermost_first: strong_components(&contains).into_iter().flatten().rev().collect(),
            ranks: vec![0; groups.len()],
            read_by: vec![Vec::new(); territories.len()],
            killers: numbers().filter(|&it| territories[it].is_killer).collect(),
            producers: numbers().filter(|&it| territories[it].bonus != 0).collect(),
            continents: model.with_role(Role::Continent),
            objectives: model.with_role(Role::Objective),
            requirements: model.with_role(Role::Requirement),
        };
        for (from, territory) in territories.iter().enumerate() {
            for border in &territory.borders {
                let condition =
                    border.condition.and_then(|it| index.conditions.binary_search(&it).ok());
                index.exits[from]
                    .push(Exit { to: border.to, condition: condition.map(|it| it as u32) });
                condition.into_iter().for_each(|condition| index.opened[condition] += 1);
                index.assailants[border.to].push(from);
            }
            territory.bombardments.iter().for_each(|&to| index.assailants[to].push(from));
        }
        index.assailants.iter_mut().for_each(Vec::dedup);
        for (number, group) in groups.iter().enumerate() {
            for (at, component) in group.inputs().enumerate() {
                let list = match component.part {
                    Part::Territory(territory) => &mut index.groups_of[territory],
                    Part::Continent(continent) => &mut index.parents[continent],
                };
                let (is_mandatory, is_blocker) =
                    (component.is_mandatory, at >= group.components.len());
                list.push(Membership { group: number, is_mandatory, is_blocker });
                index.mandatory[number] += u32::from(component.is_mandatory);
            }
            group.overrides.iter().for_each(|&other| index.overriders[other].push(number));
        }
        for (rank, &group) in index.outermost_first.iter().enumerate() {
            index.ranks[group] = rank;
        }
        for (number, &condition) in index.conditions.iter().enumerate() {
            for part in model.unfolded(&[condition]) {
                if let Part::Territory(territory) = part {
                    index.read_by[territory].push(number);
                }
            }
        }
        index
    }
}
