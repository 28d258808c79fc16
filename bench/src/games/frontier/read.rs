//! Reads the state of the Rust twin by the kind and field names that the rules use.

use super::id;
use super::world::Frontier;
use crate::games::{GLOBAL, digest};

fn link(index: Option<usize>) -> f64 {
    index.map_or(0, id).into()
}

fn list(indexes: impl IntoIterator<Item = usize>) -> f64 {
    digest(indexes.into_iter().map(|index| id(index).into()))
}

fn values(
    indexes: impl Iterator<Item = usize>,
    value: impl Fn(usize) -> Option<f64>,
) -> Option<Vec<(u32, f64)>> {
    indexes.map(|at| Some((id(at), value(at)?))).collect()
}

impl Frontier {
    pub fn column(&self, kind: &str, field: &str) -> Option<Vec<(u32, f64)>> {
        match kind {
            "Tile" => values(0..self.tiles.len(), |at| self.of_tile(at, field)),
            "City" => values(0..self.cities.len(), |at| self.of_city(at, field)),
            "Civ" => values(self.living.members(), |at| self.of_civ(at, field)),
            "Unit" => values(self.units_of(self.living), |at| self.of_unit(at, field)),
            GLOBAL => Some(vec![(0, self.global(field)?)]),
            _ => None,
        }
    }

    fn ticks_left(&self, end: u32) -> f64 {
        end.saturating_sub(self.tick).into()
    }

    fn of_tile(&self, at: usize, field: &str) -> Option<f64> {
        let tile = &self.tiles[at];
        Some(match field {
            "site" => tile.site.into(),
            "owner" => link(tile.owner),
            "city" => link(tile.city),
            "road" => self.map.has_road(at).into(),
            "improved" => tile.is_improved.into(),
            "worked" => tile.is_worked.into(),
            _ => return None,
        })
    }

    fn of_city(&self, at: usize, field: &str) -> Option<f64> {
        let city = &self.cities[at];
        Some(match field {
            "civ" => id(city.civ).into(),
            "tile" => id(city.tile).into(),
            "is_seat" => city.is_seat.into(),
            "connected" => city.is_connected.into(),
            "front" => link(city.front),
            "size" => city.size.into(),
            "larder" => city.larder.into(),
            "labour" => city.labour.into(),
            "renown" => city.renown.into(),
            "hp" => city.hp.into(),
            "buildings" => list(city.buildings.members()),
            "works" => list(city.works.iter().copied()),
            "musters" => list(city.musters.iter().copied()),
            "ticks_left(feast)" => self.ticks_left(city.feast_ends),
            "ticks_left(quarantine)" => self.ticks_left(city.quarantine_ends),
            _ => return None,
        })
    }

    fn of_civ(&self, at: usize, field: &str) -> Option<f64> {
        let civ = &self.civs[at];
        Some(match field {
            "capital" => link(civ.capital),
            "founded" => civ.founded.into(),
            "count(names)" => civ.names.len() as f64,
            "treasury" => civ.treasury.into(),
            "progress" => civ.progress.into(),
            "heritage" => civ.heritage.into(),
            "studying" => link(civ.studying),
            "known" => list(civ.known.members()),
            "policies" => list(civ.policies.members()),
            "enemies" => list(civ.enemies.members()),
            "friends" => list(civ.friends.members()),
            "ticks_left(truce)" => self.ticks_left(civ.truce_ends),
            "ticks_left(campaign)" => self.ticks_left(civ.campaign_ends),
            _ => return None,
        })
    }

    fn of_unit(&self, at: usize, field: &str) -> Option<f64> {
        let unit = &self.units[at];
        Some(match field {
            "civ" => id(unit.civ).into(),
            "type" => id(unit.design).into(),
            "promotions" => list(unit.promotions.members()),
            "tile" => id(unit.tile).into(),
            "route" => list(unit.route.iter().rev().map(|&tile| tile as usize)),
            "moves" => f64::from(unit.half_moves) / 2.0,
            "hp" => unit.hp.into(),
            "xp" => unit.xp.into(),
            "strength" => self.strength(unit, 0),
            _ => return None,
        })
    }

    fn global(&self, name: &str) -> Option<f64> {
        Some(match name {
            "winner" => link(self.winner),
            "victory == \"science\"" => self.is_won_by_science.into(),
            "turns" => self.turns.into(),
            _ => return None,
        })
    }
}
