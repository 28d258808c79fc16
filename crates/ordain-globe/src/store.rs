//! Keeps a globe in an Ordain world, whose kinds are made from the model.

use std::borrow::Cow;
use std::fmt::Write;

use ordain::{Diagnostic, Error, Field, Global, Kind, Limits, Rules, World, format_number};

use crate::model::{Names, Parts, PopProperty};
use crate::people::{Identity, People};
use crate::rows::numbers;

/// The prefix of a property's field name. It avoids clashes with Ordain's keywords and with the
/// kit's own fields.
pub(crate) const PREFIX: &str = "p_";

/// The version of the kinds and fields that a globe is stored in. A save records it separately from
/// the version of the engine's byte format.
pub(crate) const FORMAT: f64 = 1.0;

/// The world's memory limit. A run usually reaches the model's limit on pops first.
const MOST_BYTES: u64 = 8 << 30;

pub(crate) struct Store {
    pub rules: Rules,
    /// The global that holds the save's `FORMAT`. It reads as 0 if the save is not of a globe.
    pub format: Global<f64>,
    /// The global that holds the grid's kind and size, to detect a save made with another map.
    pub map: Global<String>,
    /// The global that lists the hex properties that have been initialised, separated by spaces.
    pub computed: Global<String>,
    pub hex: Kind,
    pub hex_values: Vec<Field<f64>>,
    pop: Kind,
    pop_identity: Field<f64>,
    pop_hex: Field<f64>,
    pop_values: Vec<Field<f64>>,
    identity: Kind,
    /// The fields for an identity's capital, founding turn and parent, in that order.
    identity_values: [Field<f64>; 3],
}

impl Store {
    pub fn new(names: &Names, pop: &[PopProperty]) -> Result<Self, Error> {
        let field = |name: &String| format!("{PREFIX}{}", name.to_lowercase());
        let mut text = String::from(
            "global format: int\nglobal map: text\nglobal computed: text\n\
             kind Identity { capital: number; founded: number; origin: number }\nkind Hex {\n",
        );
        for name in &names.hex {
            let _ = writeln!(text, "{}: number", field(name));
        }
        text += "}\nkind Pop {\nidentity: number\nhex: number\n";
        for (name, property) in names.pop.iter().zip(pop) {
            let _ = writeln!(text, "{}: number = {}", field(name), format_number(property.default));
        }
        let limits = Limits::defaults().memory(MOST_BYTES);
        let rules = Rules::builder().source("globe", text + "}").limits(limits).build()?;
        let fields = |kind, names: &[String]| {
            names.iter().map(|name| rules.field(kind, &field(name))).collect::<Result<_, _>>()
        };
        let of_identity = |name| rules.field("Identity", name);
        Ok(Self {
            format: rules.global("format")?,
            map: rules.global("map")?,
            computed: rules.global("computed")?,
            hex: rules.kind("Hex")?,
            hex_values: fields("Hex", &names.hex)?,
            pop: rules.kind("Pop")?,
            pop_identity: rules.field("Pop", "identity")?,
            pop_hex: rules.field("Pop", "hex")?,
            pop_values: fields("Pop", &names.pop)?,
            identity: rules.kind("Identity")?,
            identity_values: [
                of_identity("capital")?,
                of_identity("founded")?,
                of_identity("origin")?,
            ],
            rules,
        })
    }

    /// Returns a column of values for each hex property.
    pub fn hexes<'a>(&self, world: &'a World) -> Result<Vec<Cow<'a, [f64]>>, Error> {
        self.hex_values.iter().map(|&field| world.column(field)).collect()
    }

    /// Spawns and destroys the world's pops and identities so that their ids match `people`. Their
    /// field values stay stale until `write_values` is called.
    pub fn write_ids(&self, world: &mut World, people: &People) -> Result<(), Error> {
        resize(world, self.pop, &people.id, people.next_id)?;
        let identities: Vec<_> = people.identities.iter().map(|identity| identity.id).collect();
        resize(world, self.identity, &identities, people.next_identity)
    }

    /// Copies the values of `people` into the world, whose ids `write_ids` must have set already.
    pub fn write_values(&self, world: &mut World, people: &People) -> Result<(), Error> {
        world.fill(self.pop_identity, &people.identity_column())?;
        world.fill(self.pop_hex, &numbers(&people.hex))?;
        for (&field, values) in self.pop_values.iter().zip(&people.values) {
            world.fill(field, values)?;
        }
        let parts: [fn(&Identity) -> f64; 3] =
            [|it| it.capital.into(), |it| it.founded as f64, |it| it.parent.into()];
        for (&field, part) in self.identity_values.iter().zip(parts) {
            world.fill(field, &people.identities.iter().map(part).collect::<Vec<_>>())?;
        }
        Ok(())
    }
}

/// Spawns and destroys entities of `kind` until exactly the ascending `ids` remain, and the world's
/// next id is `next_id`.
fn resize(world: &mut World, kind: Kind, ids: &[u32], next_id: u64) -> Result<(), Error> {
    let (first_new, mut next) = (world.next_id(kind)?, 0);
    // Match existing ids by walking both sorted lists. New ids are consecutive, so they are found
    // by their offset from `first_new`.
    let is_kept = |id| {
        let is_kept = ids.get(next) == Some(id);
        next += usize::from(is_kept);
        is_kept
    };
    let mut keep: Vec<_> = world.ids(kind)?.iter().map(is_kept).collect();
    world.spawn_many(kind, (next_id - first_new) as usize)?;
    let old_count = keep.len();
    keep.resize(world.count(kind), false);
    ids[next..]
        .iter()
        .for_each(|&id| keep[old_count + (u64::from(id) - first_new) as usize] = true);
    world.retain(kind, &keep)
}

impl People {
    /// Copies the pops and identities out of a world. A save may have been tampered with, so every
    /// reference to a hex or an identity is checked.
    pub fn read(model: &Parts, world: &World) -> Result<Self, Error> {
        let store = &model.store;
        let damaged = |what| {
            Diagnostic::error("bad-save", format!("the save has {what} that does not exist"))
        };
        let hexes = |field| {
            let column = world.column(field)?;
            let hexes: Vec<_> = column.iter().map(|&hex| hex as u32).collect();
            match hexes.iter().max().is_none_or(|&hex| (hex as usize) < model.map.grid.len()) {
                true => Ok(hexes),
                false => Err(Error::from(damaged("a hex"))),
            }
        };
        let [capital, founded, parent] = store.identity_values;
        let (ids, capitals) = (world.ids(store.identity)?, hexes(capital)?);
        let (founded, parents) = (world.column(founded)?, world.column(parent)?);
        let identities = (0..ids.len()).map(|row| Identity {
            id: ids[row],
            capital: capitals[row],
            founded: founded[row] as u64,
            parent: parents[row] as u32,
        });
        let rows: foldhash::HashMap<u32, u32> = ids.iter().copied().zip(0..).collect();
        let row = |&id: &f64| rows.get(&(id as u32)).copied().unwrap_or(u32::MAX);
        let identity: Vec<_> = world.column(store.pop_identity)?.iter().map(row).collect();
        if identity.contains(&u32::MAX) {
            return Err(damaged("an identity").into());
        }
        let values = store.pop_values.iter().map(|&field| Ok(world.column(field)?.into_owned()));
        Ok(Self {
            id: world.ids(store.pop)?.into_owned(),
            identity,
            hex: hexes(store.pop_hex)?,
            values: values.collect::<Result<_, Error>>()?,
            next_id: world.next_id(store.pop)?,
            identities: identities.collect(),
            next_identity: world.next_id(store.identity)?,
        })
    }
}
