//! Reads `[[start]]`.

use ordain::Diagnostic;

use super::map::Map;
use super::names::position;
use super::properties::Setting;
use super::reader::{Reader, Section};
use crate::grid::axes;

pub(crate) struct Start {
    pub hex: u32,
    /// The pop properties that the start sets, as pairs of property index and value.
    pub values: Vec<(usize, f64)>,
}

impl Reader<'_> {
    pub(super) fn start(&mut self, section: &Section, setting: &Setting) -> Option<Start> {
        let axes = match setting.is_globe {
            Some(is_globe) => axes(is_globe).to_vec(),
            None => [axes(true), axes(false)].concat(),
        };
        let names = &setting.names.pop;
        let mut values = Vec::new();
        for (key, item) in section.table.iter().filter(|(key, _)| !axes.contains(&&**key.get_ref()))
        {
            let name = key.get_ref();
            let Some(property) = position(names, name) else {
                let known: Vec<_> =
                    axes.iter().copied().chain(names.iter().map(String::as_str)).collect();
                self.unknown(name, key.span(), &known);
                continue;
            };
            if values.iter().any(|&(other, _)| other == property) {
                self.error(
                    key.span(),
                    format!("`{name}` is set twice"),
                    "names ignore letter case",
                );
            } else if name.eq_ignore_ascii_case("capdistance") {
                self.ignore(section, name, &[name]);
            } else {
                values.extend(self.number(name, item).map(|value| (property, value)));
            }
        }
        Some(Start { hex: self.place(section, setting)?, values })
    }

    fn place(&mut self, section: &Section, setting: &Setting) -> Option<u32> {
        let keys = axes(setting.is_globe?);
        let [first, second] = [0, 1].map(|axis| {
            let key = keys[axis];
            let item = self.require(section, key, "0")?;
            let (number, grid) = (self.number(key, item)?, &setting.map?.grid);
            let [least, most] = grid.bounds()[axis];
            if (least..=most).contains(&number) && (grid.is_globe() || number.fract() == 0.0) {
                return Some(number);
            }
            let unit = if grid.is_globe() { "in degrees" } else { "a whole number" };
            let hint = format!("`{key}` is {unit} from {least} to {most}");
            self.error(item.span(), "this start is off the map", hint);
            None
        });
        let map = setting.map?;
        let hex = map.grid.hex_at([first?, second?])?;
        if map.is_land[hex as usize] {
            return Some(hex);
        }
        let message = format!("this start is in the sea: {} is water", map.grid.label(hex));
        let error =
            Diagnostic::error("bad-model", message).at(self.source, section.get(keys[0])?.span());
        self.found.add_with(error, |error| error.with_hint(way_to_land(map, hex)));
        None
    }
}

fn way_to_land(map: &Map, hex: u32) -> String {
    let mut nearest = (u32::MAX, None);
    for land in map.land() {
        let steps = map.grid.distance(hex, land, nearest.0);
        nearest = if steps < nearest.0 { (steps, Some(land)) } else { nearest };
    }
    match nearest.1 {
        Some(land) => format!("move it onto land; the nearest is {}", map.grid.label(land)),
        None => "the map has no land: write `#` in its rows, or use an image that is not all black"
            .into(),
    }
}
