//! Statistics of a world at one moment: its globals, entity counts and field distributions.

use std::cmp::Reverse;

use ordain::{Kind, Value, World};

use crate::game::changing_kinds;
use crate::layout::label;

/// The relative tolerance for comparing means. Rounding can move a mean this much when the same
/// values are summed in another order.
const NOISE: f64 = 1e-9;

pub struct Census {
    pub tick: u64,
    pub globals: Vec<(String, Value)>,
    pub kinds: Vec<KindCensus>,
}

pub struct KindCensus {
    pub name: String,
    pub count: usize,
    /// The distribution of each number, enum and bool field, and of the length of each set and
    /// list. Empty if the kind has no entities.
    pub fields: Vec<(String, Spread)>,
}

pub enum Spread {
    Numbers {
        mean: f64,
        min: f64,
        max: f64,
        /// The key of the entity with the greatest value. `None` if that value is tied, or if the
        /// kind has a single entity or no key.
        leader: Option<String>,
    },
    /// Each enum or bool value that occurs, with its count. The most common comes first.
    Members(Vec<(String, usize)>),
}

impl Census {
    pub fn of(world: &World) -> Self {
        let rules = world.rules();
        let global = |name: &str| Some((name.into(), world.global(rules.global(name).ok()?).ok()?));
        let kind = |name: &str| {
            let kind = rules.kind(name).ok()?;
            let field = |field: &str| match Spread::of_lengths(world, kind, name, field) {
                Some(lengths) => Some((format!("count({field})"), lengths)),
                None => Some((field.into(), Spread::of(world, kind, name, field)?)),
            };
            let fields = rules.field_names(name).filter_map(field).collect();
            Some(KindCensus { name: name.into(), count: world.count(kind), fields })
        };
        Self {
            tick: world.ticks(),
            globals: rules.global_names().filter_map(global).collect(),
            kinds: changing_kinds(rules).filter_map(kind).collect(),
        }
    }
}

impl Spread {
    fn of(world: &World, kind: Kind, kind_name: &str, name: &str) -> Option<Self> {
        let rules = world.rules();
        if world.count(kind) == 0 {
            return None;
        }
        if let Ok(field) = rules.field::<f64>(kind_name, name) {
            return Some(Self::numbers(world, kind, &world.column(field).ok()?));
        }
        let mut members = Vec::new();
        if let Ok(field) = rules.field::<bool>(kind_name, name) {
            let truths = world.column(field).ok()?.iter().filter(|truth| **truth).count();
            members = vec![("true".into(), truths), ("false".into(), world.count(kind) - truths)];
        } else {
            let places = world.column(rules.field::<u32>(kind_name, name).ok()?).ok()?;
            let names = rules.field::<String>(kind_name, name).ok()?;
            for (entity, &place) in world.entities(kind).zip(places.iter()) {
                let place = place as usize;
                members.resize(members.len().max(place + 1), (String::new(), 0));
                if members[place].1 == 0 {
                    members[place].0 = world.get(entity, names).ok()?;
                }
                members[place].1 += 1;
            }
        }
        members.retain(|(_, count)| *count > 0);
        members.sort_by_key(|(_, count)| Reverse(*count));
        Some(Self::Members(members))
    }

    /// Returns the distribution of the lengths of a set or a list.
    fn of_lengths(world: &World, kind: Kind, kind_name: &str, name: &str) -> Option<Self> {
        let field = world.rules().field::<Vec<Value>>(kind_name, name).ok()?;
        let length = |entity| Some(world.get(entity, field).ok()?.len() as f64);
        let lengths: Vec<_> = world.entities(kind).map(length).collect::<Option<_>>()?;
        (!lengths.is_empty()).then(|| Self::numbers(world, kind, &lengths))
    }

    fn numbers(world: &World, kind: Kind, values: &[f64]) -> Self {
        let count = values.len() as f64;
        let min = values.iter().copied().fold(f64::INFINITY, f64::min);
        let max = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let mean = match values.iter().sum::<f64>() {
            sum if sum.is_finite() => sum / count,
            _ => values.iter().map(|value| value / count).sum(),
        };
        let mut leaders = world.entities(kind).zip(values).filter(|(_, value)| **value == max);
        let leader = leaders.next().filter(|_| min < max && leaders.next().is_none());
        let leader = leader.and_then(|(entity, _)| world.key(entity)).map(|key| label(&key, world));
        Self::Numbers { mean: mean.max(min).min(max), min, max, leader }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Numbers { mean, min, max, leader },
                Self::Numbers { mean: m, min: low, max: high, leader: other },
            ) => {
                (min, max, leader) == (low, high, other)
                    && (mean - m).abs() <= NOISE * min.abs().max(max.abs())
            }
            (Self::Members(these), Self::Members(those)) => match (&these[..], &those[..]) {
                ([(this, _)], [(that, _)]) => this == that,
                _ => these == those,
            },
            _ => false,
        }
    }

    /// Whether every entity has the same value.
    pub fn is_uniform(&self) -> bool {
        match self {
            Self::Numbers { min, max, .. } => min == max,
            Self::Members(members) => members.len() == 1,
        }
    }
}
