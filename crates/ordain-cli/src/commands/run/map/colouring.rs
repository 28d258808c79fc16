//! A formula of a tile, whose values colour a map.

use std::collections::BTreeMap;

use ordain::schema::{self, Class, Role, Schema};
use ordain::{Diagnostic, Entity, Error, Field, Kind, Query, Rules, Source, Value, World};
use ordain_report::Layer;

use crate::layout::{counted, label};

/// The most fields that a map offers without being asked.
const MOST_FIELDS: usize = 24;

pub struct Colouring {
    name: String,
    reading: Reading,
    /// The text of `--colour-by`, or `None` for a field that the map offers unasked.
    source: Option<Source>,
    /// Whether a value has been a number. Until then, a formula that only faults could be anything.
    is_numeric: bool,
    /// The group of each text and enum member, in the order in which they were first seen.
    groups: BTreeMap<String, u32>,
    /// The first fault, its tick, and the number of faults.
    gaps: Option<(Diagnostic, u64, u64)>,
    failure: Option<Error>,
}

/// How the value of a tile is found.
enum Reading {
    Formula(Query),
    /// Fields that are read in turn, each of the entity that the one before links to.
    Path(Vec<Field<Value>>),
}

impl Reading {
    fn of(&self, tile: Entity, world: &World) -> Result<Value, Error> {
        match self {
            Self::Formula(query) => world.eval(query, &[tile.into()]),
            Self::Path(fields) => fields.iter().try_fold(tile.into(), |value: Value, &field| {
                value.as_entity().map_or(Ok(Value::None), |entity| world.get(entity, field))
            }),
        }
    }
}

/// Returns an entity's group, which is the same in each layer, and so is its colour.
pub fn group_of(entity: Entity) -> u32 {
    (entity.id() as u32).saturating_add(1)
}

impl Colouring {
    fn new(name: String, reading: Reading, source: Option<Source>) -> Self {
        let groups = BTreeMap::new();
        Self { name, reading, source, is_numeric: false, groups, gaps: None, failure: None }
    }

    pub fn asked_for(kind: Kind, text: &str, rules: &Rules) -> Result<Self, Error> {
        let source = Source::new("--colour-by", text);
        let reading = Reading::Formula(rules.query_on(kind, source.clone())?);
        Ok(Self::new(text.trim().into(), reading, Some(source)))
    }

    /// Returns a colouring for each stored field and stat with a single value, and for the parent
    /// of each linked entity, such as the nation of a tile's town. Derived fields are left to
    /// `--colour-by`, as any of them may be slow.
    pub fn of_fields(kind: &schema::Kind, schema: &Schema, rules: &Rules) -> Vec<Self> {
        let is_coordinate =
            |name: &String| kind.grid.iter().any(|grid| [&grid.x, &grid.y].contains(&name));
        let mut fields: Vec<_> = kind.fields.iter().filter(|it| !is_coordinate(&it.name)).collect();
        fields.retain(|field| {
            let is_single =
                field.by.is_none() && !matches!(field.ty.class, Class::List | Class::Set);
            is_single && field.role != Role::Derived
        });
        // The map opens on the first, and a sort of tile, such as its terrain, makes the best picture.
        fields.sort_by_key(|field| !is_sort(field, schema));
        let mut paths = Vec::new();
        for field in fields {
            let step = (&kind.name, &field.name);
            paths.push(vec![step]);
            let parent = target(field, schema).and_then(|it| Some((&it.name, it.parent.as_ref()?)));
            paths.extend(parent.map(|parent| vec![step, parent]));
        }
        if paths.is_empty() {
            paths.extend(kind.grid.iter().map(|grid| vec![(&kind.name, &grid.x)]));
        }
        let colouring = |path: Vec<(&String, &String)>| {
            let names: Vec<_> = path.iter().map(|(_, field)| field.as_str()).collect();
            let fields = path.iter().map(|(kind, field)| rules.field(kind, field).ok());
            Some(Self::new(names.join("."), Reading::Path(fields.collect::<Option<_>>()?), None))
        };
        paths.into_iter().filter_map(colouring).take(MOST_FIELDS).collect()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_asked_for(&self) -> bool {
        self.source.is_some()
    }

    pub fn has_failed(&self) -> bool {
        self.is_asked_for() && self.failure.is_some()
    }

    pub fn layer(&mut self, tiles: &[Option<Entity>], world: &World) -> Layer {
        let values = tiles.iter().map(|tile| tile.map_or(Value::None, |it| self.value(it, world)));
        let values: Vec<_> = values.collect();
        self.is_numeric |= values.iter().any(|value| value.as_number().is_some());
        if self.is_numeric {
            let numbers = values.iter().map(|value| value.as_number().unwrap_or(f64::NAN));
            return Layer::numbers(&self.name, numbers.collect());
        }
        let mut names = BTreeMap::new();
        let groups = values.iter().map(|value| {
            let group = self.group(value);
            if group > 0 {
                names.entry(group).or_insert_with(|| label(value, world));
            }
            group
        });
        let groups = groups.collect();
        Layer::groups(&self.name, groups).named(names)
    }

    fn value(&mut self, tile: Entity, world: &World) -> Value {
        if self.failure.is_some() {
            return Value::None;
        }
        match (self.reading.of(tile, world), &mut self.gaps) {
            (Ok(Value::List(_)), _) => {
                let error = Diagnostic::error("type-mismatch", "cannot colour a map by a list")
                    .with_hint("take its `count`, or one of its elements");
                self.failure = Some(self.located(error).into());
            }
            (Ok(value), _) => return value,
            (Err(error), _) if error.code() != "fault" => self.failure = Some(error),
            (Err(_), Some((_, _, count))) => *count += 1,
            (Err(error), gaps) => {
                *gaps = error.diagnostics().first().map(|it| (it.clone(), world.ticks(), 1));
            }
        }
        Value::None
    }

    fn group(&mut self, value: &Value) -> u32 {
        let text = match value {
            Value::Entity(entity) => return group_of(*entity),
            Value::Bool(holds) => return if *holds { 1 } else { 2 },
            Value::Text(text) if !text.is_empty() => text,
            _ => return 0,
        };
        self.groups.get(text).copied().unwrap_or_else(|| {
            let next = self.groups.len() as u32 + 1;
            self.groups.insert(text.clone(), next);
            next
        })
    }

    fn located(&self, problem: Diagnostic) -> Diagnostic {
        self.source.iter().fold(problem, |it, source| it.at(source, 0..source.text().len()))
    }

    pub fn problems(&self) -> Vec<Diagnostic> {
        let gaps = self.gaps.as_ref().map(|(fault, tick, count)| {
            let (fault, count) = (fault.message(), counted(*count, "value"));
            let message =
                format!("{fault} in a map's formula: {count} left out, first in tick {tick}");
            self.located(Diagnostic::warning("fault", message))
        });
        gaps.into_iter().chain(self.failure.iter().flat_map(Error::diagnostics).cloned()).collect()
    }
}

/// Returns the kind that a field links to, if it is a single link.
pub fn target<'a>(field: &schema::Field, schema: &'a Schema) -> Option<&'a schema::Kind> {
    let name =
        field.ty.of.as_ref().filter(|_| field.ty.class == Class::Link && field.by.is_none())?;
    schema.kinds.iter().find(|kind| kind.name == *name)
}

/// Returns whether a field may say what sort its entity is. It holds an enum member, an item, or an
/// entity that has a name and belongs to nothing, like a row of a table of terrains.
pub fn is_sort(field: &schema::Field, schema: &Schema) -> bool {
    field.ty.class == Class::Enum && field.by.is_none()
        || target(field, schema).is_some_and(|kind| kind.key.len() == 1 && kind.parent.is_none())
}
