//! Reads `[[hex]]` and `[[pop]]`.

use std::path::Path;

use super::MOST_TURNS;
use super::map::Map;
use super::names::Names;
use super::reader::{Item, Reader, Section};
use crate::objects::Role;
use crate::rule::{COUNTS_AS_ZERO, KEEPS_VALUE, Rule};

#[derive(Default)]
pub(crate) struct HexProperty {
    /// The value for each hex that the engine or an image supplies, before any formula runs.
    pub given: Option<Vec<f64>>,
    /// Whether the engine fills the property. Such properties are initialised before all others.
    pub is_built_in: bool,
    pub initial: Option<Rule>,
    pub update: Option<Rule>,
    pub every: u64,
}

#[derive(Default)]
pub(crate) struct PopProperty {
    pub default: f64,
    pub update: Option<Rule>,
    pub merge: Option<Rule>,
}

/// The context for reading properties and starts: the parts of the model that are already known.
pub(super) struct Setting<'a> {
    pub names: &'a Names,
    pub is_globe: Option<bool>,
    pub map: Option<&'a Map>,
    pub folder: &'a Path,
}

/// Returns the function that computes the built-in hex property `name`, or `None` if this kind of
/// map has no such property.
fn built_in(name: &str, is_globe: Option<bool>) -> Option<fn(&Map, u32) -> f64> {
    Some(match (&*name.to_lowercase(), is_globe) {
        ("terrain", _) => |map, hex| u8::from(map.is_land[hex as usize]).into(),
        ("shore", _) => |map, hex| map.shore[hex as usize].into(),
        ("latitude", Some(true) | None) | ("x", Some(false) | None) => {
            |map, hex| map.grid.coordinates(hex)[0]
        }
        ("longitude", Some(true) | None) | ("y", Some(false) | None) => {
            |map, hex| map.grid.coordinates(hex)[1]
        }
        _ => return None,
    })
}

impl HexProperty {
    pub(super) fn built_in(name: &str, setting: &Setting) -> Option<Self> {
        let fill = built_in(name, setting.is_globe)?;
        let given = setting.map.map(|map| map.grid.hexes().map(|hex| fill(map, hex)).collect());
        Some(Self { given, is_built_in: true, ..Self::default() })
    }
}

impl Reader<'_> {
    pub(super) fn hex_property(
        &mut self,
        section: &Section,
        name: &str,
        setting: &Setting,
    ) -> HexProperty {
        const SETTINGS: [&str; 5] = ["name", "image", "initial", "update", "every"];
        self.allow(section, &SETTINGS);
        if let Some(property) = HexProperty::built_in(name, setting) {
            self.ignore(section, name, &SETTINGS[1..]);
            return property;
        }
        if built_in(name, None).is_some()
            && SETTINGS[1..].iter().all(|key| section.get(key).is_none())
        {
            let hint = "a globe has `latitude` and `longitude`, and a flat map has `x` and `y`";
            self.warn(section.span.clone(), format!("nothing fills `{name}` on this map"), hint);
        }
        let mut rule = |key, what, fallback| {
            let text = self.formula(section, key);
            self.rule(
                setting.names,
                Role::Hex,
                (format!("the {what} of `hex.{name}`"), fallback),
                text,
            )
        };
        let initial = rule("initial", "initial value", COUNTS_AS_ZERO);
        let update = rule("update", "update", KEEPS_VALUE);
        let every = section.get("every").and_then(|item| self.whole("every", item, 1..=MOST_TURNS));
        let given = section.get("image").and_then(|item| self.layer(item, setting));
        HexProperty { given, is_built_in: false, initial, update, every: every.unwrap_or(1) }
    }

    /// Reads an `image` setting, and samples the image for each hex. The setting is either
    /// `{ file = "…", scale = 1, offset = 0 }` or just the file name.
    fn layer(&mut self, item: Item, setting: &Setting) -> Option<Vec<f64>> {
        let (file, scale, offset) = match item.get_ref().as_table() {
            None => (Some(item), None, None),
            Some(table) => {
                let section = Section { table, span: item.span() };
                self.allow(&section, &["file", "scale", "offset"]);
                let [scale, offset] =
                    ["scale", "offset"].map(|key| self.number(key, section.get(key)?));
                (self.require(&section, "file", "\"height.png\""), scale, offset)
            }
        };
        let (scale, offset) = (scale.unwrap_or(1.0), offset.unwrap_or(0.0));
        if !(255.0 * scale + offset).is_finite() {
            self.error(item.span(), "a white pixel would be too large a number", "lower `scale`");
        }
        let image = self.image("file", file?, setting.folder)?;
        let grid = &setting.map?.grid;
        Some(grid.hexes().map(|hex| image.at(grid.in_image(hex)) * scale + offset).collect())
    }

    pub(super) fn pop_property(
        &mut self,
        section: &Section,
        name: &str,
        names: &Names,
    ) -> PopProperty {
        self.allow(section, &["name", "default", "update", "merge"]);
        let default = section.get("default").and_then(|item| self.number("default", item));
        let (update, mut merge) = (self.formula(section, "update"), self.formula(section, "merge"));
        match &*name.to_lowercase() {
            "capdistance" => {
                self.ignore(section, name, &["default", "update", "merge"]);
                return PopProperty::default();
            }
            "size" if merge.is_none() => {
                merge = Some(self.implied("size + otherpop.size".into(), section.span.clone()));
            }
            _ => {}
        }
        let about = |what| (format!("the {what} of `{name}`"), KEEPS_VALUE);
        PopProperty {
            default: default.unwrap_or(0.0),
            update: self.rule(names, Role::Update, about("update"), update),
            merge: self.rule(names, Role::Merge, about("merge"), merge),
        }
    }

    pub(super) fn ignore(&mut self, section: &Section, name: &str, keys: &[&str]) {
        for item in keys.iter().filter_map(|key| section.get(key)) {
            let message = format!("this is ignored, as the engine fills `{name}`");
            self.warn(item.span(), message, "remove it, or give the property another name");
        }
    }
}
