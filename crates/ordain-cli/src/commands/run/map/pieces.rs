//! The entities of one kind that stand on a map.

use std::collections::BTreeMap;

use ordain::schema::{self, Role, Schema};
use ordain::{Entity, Field, Kind, Rules, Value, World};
use ordain_report::{Layer, Piece};

use super::board::{Board, Coordinates};
use super::colouring::{group_of, is_sort, target};
use crate::layout::label;

pub struct Pieces {
    name: String,
    kind: Kind,
    /// The link to the tile whose `coordinates` count, or `None` if a piece has its own.
    tile: Option<Field<Value>>,
    coordinates: Coordinates,
    /// The link whose entity gives a piece its colour, such as its nation.
    side: Option<Field<Value>>,
    /// The field that says what sort of piece it is.
    sort: Option<Field<Value>>,
}

/// Returns a kind's stored fields, with its parent link first.
fn stored(kind: &schema::Kind) -> Vec<&schema::Field> {
    let mut fields: Vec<_> = kind.fields.iter().filter(|it| it.role == Role::Stored).collect();
    fields.sort_by_key(|field| kind.parent.as_ref() != Some(&field.name));
    fields
}

impl Pieces {
    /// Returns the pieces of a kind that has coordinates of its own.
    pub fn at_coordinates(kind: &schema::Kind, schema: &Schema, rules: &Rules) -> Option<Self> {
        Self::new(kind, None, Coordinates::of(kind, rules)?, schema, rules)
    }

    /// Returns the pieces of a kind that links to `tiles`. Each stands where its first such link is.
    pub fn linked(
        kind: &schema::Kind,
        tiles: &schema::Kind,
        schema: &Schema,
        rules: &Rules,
    ) -> Option<Self> {
        let is_to_tile =
            |it: &&schema::Field| target(it, schema).is_some_and(|it| it.name == tiles.name);
        let link = stored(kind).into_iter().find(is_to_tile).filter(|_| kind.name != tiles.name)?;
        let link = rules.field(&kind.name, &link.name).ok()?;
        Self::new(kind, Some(link), Coordinates::of(tiles, rules)?, schema, rules)
    }

    fn new(
        kind: &schema::Kind,
        tile: Option<Field<Value>>,
        coordinates: Coordinates,
        schema: &Schema,
        rules: &Rules,
    ) -> Option<Self> {
        let fields = stored(kind);
        let is_side =
            |it: &schema::Kind| !it.is_content && it.grid.is_none() && it.name != kind.name;
        let side = fields.iter().find(|field| target(field, schema).is_some_and(is_side));
        let sort = fields.iter().find(|field| is_sort(field, schema) && Some(*field) != side);
        let [side, sort] = [side, sort].map(|field| rules.field(&kind.name, &field?.name).ok());
        let (name, kind) = (kind.name.clone(), rules.kind(&kind.name).ok()?);
        Some(Self { name, kind, tile, coordinates, side, sort })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn count(&self, world: &World) -> usize {
        world.count(self.kind)
    }

    pub fn layer(&self, board: &mut Board, world: &World) -> Layer {
        let mut names = BTreeMap::new();
        let pieces = world.entities(self.kind).filter_map(|entity: Entity| {
            let read = |field: Option<Field<Value>>| {
                world.get(entity, field?).ok().filter(|it| *it != Value::None)
            };
            let placed = if self.tile.is_some() { read(self.tile)?.as_entity()? } else { entity };
            let cell = board.cell(self.coordinates.place(placed, world)?);
            let side = read(self.side);
            let group = side.as_ref().and_then(Value::as_entity).map_or(0, group_of);
            if let Some(side) = &side {
                names.entry(group).or_insert_with(|| label(side, world));
            }
            let parts = [Some(entity.into()), read(self.sort), side].into_iter().flatten();
            Some(Piece { cell, group, label: label(&Value::List(parts.collect()), world) })
        });
        Layer::pieces(&self.name, pieces.collect()).named(names)
    }
}
