//! Writes a map's rules as Ordain source that a person can read and learn from.

use std::collections::BTreeMap;

use ordain::printable;

use super::spelling::{Unique, identifier, keys, list};
use super::transforms;
use crate::limits::MOST_ARMIES;
use crate::model::{Group, Model, Part};

pub struct Translation {
    pub source: String,
    /// For each of the model's border conditions, the field of `Player` that says whether it is
    /// met.
    pub conditions: Vec<String>,
}

impl Translation {
    pub fn of(model: &Model, title: &str) -> Self {
        let (keys, conditions) = (keys(model), model.border_conditions());
        let fields = field_names(model, &conditions);
        let source = format!(
            "# The transforms and border conditions of {title}.
#
# The host adds the players in turn order, and says who owns what. As a turn begins, it sets
# `round`, `current` and the armies, and runs one tick.

global round: int = 1
global current: Player

kind Territory {{
  name: key
  owner: Player  # none is neutral
  armies: int = 3 in 1..{MOST_ARMIES}
{working}}}

{player}
setup {{
  every {names} as each {{ spawn Territory {{ name = each }} }}
}}
{transforms}",
            title = printable(title),
            working = transforms::fields(model),
            player = player(model, &keys, &fields),
            names = list(&keys, "  "),
            transforms = transforms::rules(model, &keys),
        );
        Self { source, conditions: conditions.iter().map(|part| fields[part].clone()).collect() }
    }
}

/// Returns a unique field name for each border condition, and for each continent nested in one.
fn field_names(model: &Model, conditions: &[Part]) -> BTreeMap<Part, String> {
    let mut unique = Unique::default();
    let needs_field =
        |part: &Part| matches!(part, Part::Continent(_)) || conditions.binary_search(part).is_ok();
    let parts = (1..).zip(model.unfolded(conditions).into_iter().filter(needs_field));
    parts
        .map(|(n, part)| (part, unique.claim(identifier("holds", model.name_of(part)), n)))
        .collect()
}

fn player(model: &Model, keys: &[String], fields: &BTreeMap<Part, String>) -> String {
    if fields.is_empty() {
        return "# No border has a condition.\nkind Player {}\n".into();
    }
    let mut opens: BTreeMap<Part, String> = BTreeMap::new();
    for (from, territory) in model.territories.iter().enumerate() {
        for border in &territory.borders {
            if let Some(condition) = border.condition {
                let comment =
                    format!("  # Opens the border from {} to {}.\n", keys[from], keys[border.to]);
                *opens.entry(condition).or_default() += &comment;
            }
        }
    }
    let owns = |territory: usize| format!("Territory[{}].owner == it", keys[territory]);
    let holds = |part: Part| match part {
        Part::Territory(territory) => owns(territory),
        Part::Continent(_) => fields[&part].clone(),
    };
    let field = |(part, name): (&Part, &String)| {
        let formula = match *part {
            Part::Territory(territory) => owns(territory),
            Part::Continent(continent) => held(&model.groups[continent], holds),
        };
        format!("{}  {name} = {formula}\n", opens.get(part).map_or("", String::as_str))
    };
    format!(
        "# A conditional border is open while the owner of the territory that it leaves meets its\n\
         # condition. These fields are derived, so they change as soon as a territory changes hands.\n\
         kind Player {{\n{}}}\n",
        fields.iter().map(field).collect::<Vec<_>>().join("\n")
    )
}

fn held(continent: &Group, holds: impl Fn(Part) -> String) -> String {
    let enough = has_enough(continent, &holds);
    let blockers: Vec<_> = continent.blockers.iter().map(|it| holds(it.part)).collect();
    match blockers.len() {
        0 => enough,
        _ => format!("{enough} and not any({})", list(&blockers, "  ")),
    }
}

fn has_enough(continent: &Group, holds: impl Fn(Part) -> String) -> String {
    let tests = |only_mandatory: bool| {
        let components =
            continent.components.iter().filter(|it| it.is_mandatory || !only_mandatory);
        components.map(|component| holds(component.part)).collect::<Vec<_>>()
    };
    let (all, mandatory) = (list(&tests(false), "  "), tests(true));
    if continent.components.is_empty() {
        return "false".into();
    }
    if continent.required as usize == continent.components.len() {
        return format!("all({all})");
    }
    let enough = format!("count({all} where it) >= {}", continent.required);
    match mandatory.len() {
        0 => enough,
        _ => format!("{enough} and all({})", list(&mandatory, "  ")),
    }
}
