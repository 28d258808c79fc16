//! Converts a globe's state into map layers, and draws it as a PNG file.

use ordain::{Diagnostic, Error, FloatGuard};
use ordain_report::{Layer, grouped};

use crate::faults::Faults;
use crate::people::People;
use crate::probe::Shows;
use crate::{Colouring, Globe};

/// The most capitals that are marked with a dot. More dots would hide the map.
const MOST_CAPITALS: usize = 40;

/// A picture or a page, ready to be written to a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Drawing {
    /// The contents of the PNG or HTML file.
    pub bytes: Vec<u8>,
    /// Warnings about faults in the colouring's formula. Each value that faulted was drawn as 0.
    pub warnings: Vec<Diagnostic>,
}

/// Builds the map layers of a globe. The map's cells are the land hexes, and each cell shows the
/// largest pop in its hex.
pub(crate) struct View<'a> {
    globe: &'a Globe,
    people: &'a People,
    land: &'a [u32],
    /// For each hex, the row of its largest pop, if it has any. The lowest id wins a tie.
    largest: Vec<Option<u32>>,
}

impl<'a> View<'a> {
    pub fn new(globe: &'a Globe, land: &'a [u32]) -> Self {
        let people = &*globe.people;
        let sizes = &people.values[globe.model.0.size];
        let mut largest = vec![None; globe.model.hexes()];
        for (row, &hex) in (0..).zip(&people.hex) {
            let largest = &mut largest[hex as usize];
            if largest.is_none_or(|other: u32| sizes[row as usize] > sizes[other as usize]) {
                *largest = Some(row);
            }
        }
        Self { globe, people, land, largest }
    }

    fn rows(&self) -> impl Iterator<Item = Option<usize>> {
        self.land.iter().map(|&hex| self.largest[hex as usize].map(|row| row as usize))
    }

    /// Returns a layer that is coloured by identity. The capitals of the largest identities get a
    /// dot, if the largest pop there still belongs to that identity.
    pub fn identities(&self) -> Layer {
        let people = self.people;
        let members = people.members();
        let mut order: Vec<_> = (0..members.len()).collect();
        order.sort_by_key(|&identity| std::cmp::Reverse(members[identity]));
        let capitals = order.into_iter().take(MOST_CAPITALS).filter_map(|identity| {
            let capital = people.identities[identity].capital;
            let holder = people.identity[self.largest[capital as usize]? as usize];
            self.land.binary_search(&capital).ok().filter(|_| holder as usize == identity)
        });
        let ids = self.rows().map(|row| row.map_or(0, |row| people.identity_of(row).id));
        Layer::groups("identity", ids.collect()).marks(capitals.map(|cell| cell as u32).collect())
    }

    fn of_pops(&self, name: impl Into<String>, values: &[f64]) -> Layer {
        Layer::numbers(
            name,
            self.rows().map(|row| row.map_or(f64::NAN, |row| values[row])).collect(),
        )
    }

    fn of_hexes(&self, name: impl Into<String>, values: &[f64]) -> Layer {
        Layer::numbers(name, self.land.iter().map(|&hex| values[hex as usize]).collect())
    }

    pub fn coloured(&self, colouring: &Colouring, faults: &mut Faults) -> Result<Layer, Error> {
        self.globe.model.require_same(&colouring.model)?;
        Ok(match &colouring.shows {
            Shows::Identity => self.identities(),
            Shows::Pops(rule) => {
                self.of_pops(rule.text.formula.trim(), &self.globe.for_pops(rule, faults)?)
            }
            Shows::Hexes(rule) => {
                self.of_hexes(rule.text.formula.trim(), &self.globe.for_hexes(rule, faults)?)
            }
        })
    }

    /// Returns a layer for the total size in each hex, and one for each property. `terrain` is left
    /// out, because it is 1 on all land.
    pub fn properties(&self) -> Result<Vec<Layer>, Error> {
        let (model, people) = (&self.globe.model.0, self.people);
        let mut totals: Vec<_> =
            self.largest.iter().map(|row| row.map_or(f64::NAN, |_| 0.0)).collect();
        people
            .hex
            .iter()
            .zip(&people.values[model.size])
            .for_each(|(&hex, size)| totals[hex as usize] += size);
        let mut layers = vec![self.of_hexes("hextotal.size", &totals)];
        layers.extend(
            model
                .names
                .pop
                .iter()
                .zip(&people.values)
                .map(|(name, values)| self.of_pops(name, values)),
        );
        let hexes = model.names.hex.iter().zip(model.store.hexes(&self.globe.world)?).skip(1);
        layers.extend(hexes.map(|(name, values)| self.of_hexes(format!("hex.{name}"), &values)));
        Ok(layers)
    }
}

impl Globe {
    /// Draws the land as a PNG file. If `colouring` is `None`, hexes are coloured by identity.
    pub fn png(&self, colouring: Option<&Colouring>) -> Result<Drawing, Error> {
        let _mode = FloatGuard::enter();
        let (map, mut faults) = (&self.model.0.map, Faults::default());
        let land: Vec<_> = map.land().collect();
        let view = View::new(self, &land);
        let layer = match colouring {
            Some(colouring) => view.coloured(colouring, &mut faults)?,
            None => view.identities(),
        };
        let caption = format!("Turn {}: {}", grouped(self.turn()), self.census());
        Ok(Drawing {
            bytes: map.grid.atlas(&land).png(&layer, &caption),
            warnings: faults.diagnostics(),
        })
    }
}
