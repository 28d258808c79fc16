//! Reads a whole model file.

use std::path::Path;

use ordain::files::Links;
use ordain::{Error, Source};
use ordain_kit::Findings;
use ordain_report::grouped;

use super::names::{Names, is_taken_for_pops, position};
use super::properties::{HexProperty, PopProperty, Setting};
use super::reader::{Reader, Section};
use super::{MOST_TURNS, Map, Parts, syntax};
use crate::objects::Role;
use crate::rule::COUNTS_AS_ZERO;
use crate::store::Store;

/// The default limit on pops. It allows several for each land hex of the Earth at resolution 4, and
/// a turn with that many takes about a second.
const USUAL_POP_LIMIT: u64 = 1_000_000;

/// The limit on hexes times hex properties, which is 0.8 GB of values. By default pops may hold
/// half as many values, because a turn copies them.
const MOST_VALUES: usize = 100_000_000;

/// The highest limit on pops that a model may set. Row indexes have 32 bits, and a turn may double
/// the pops before the limit is checked.
const HIGHEST_POP_LIMIT: u64 = 100_000_000;

pub(super) fn read(source: &Source, folder: &Path, links: Links) -> Result<Parts, Error> {
    let table = syntax::parse(source)?;
    let mut reader = Reader { source, found: Findings::default(), links, images: Vec::new() };
    let parts = reader.parts(&Section { table: &table, span: 0..0 }, folder);
    let warnings = reader.found.finish()?;
    // `parts` is `None` only if an error was reported, and `finish` has returned that above.
    Ok(Parts { warnings, ..parts.ok_or_else(Vec::new)? })
}

impl Reader<'_> {
    fn parts(&mut self, file: &Section, folder: &Path) -> Option<Parts> {
        self.allow(file, &["name", "turns", "map", "hex", "pop", "rules", "start", "limits"]);
        let stem = Path::new(self.source.name()).file_stem().unwrap_or_default().to_string_lossy();
        let name =
            file.get("name").and_then(|item| self.text("name", item)).unwrap_or(&stem).into();
        let turns = file.get("turns").and_then(|item| self.whole("turns", item, 0..=MOST_TURNS));
        let pop_limit = self.section(file, "limits").and_then(|limits| {
            self.allow(&limits, &["pops"]);
            self.whole("pops", limits.get("pops")?, 1..=HIGHEST_POP_LIMIT)
        });
        let (is_globe, map) = self.map(file, folder);

        let (hex_sections, pop_sections) = (self.sections(file, "hex"), self.sections(file, "pop"));
        let (mut hex_names, mut pop_names) = (vec!["terrain".into()], Vec::new());
        let hex_places = self.declare(&hex_sections, &mut hex_names, |_| false);
        let pop_places =
            self.declare(&pop_sections, &mut pop_names, |name| is_taken_for_pops(name, is_globe));
        let [size, dominance] = [("size", 100), ("dominance", 10)]
            .map(|(name, default)| self.required(name, default, &pop_sections, &mut pop_names));
        let map = map.filter(|map| self.has_room(map, hex_names.len(), &hex_sections));
        let usual_limit = USUAL_POP_LIMIT.min((MOST_VALUES / 2 / pop_names.len()) as u64);
        let names = Names::new(hex_names, pop_names);
        let setting = Setting { names: &names, is_globe, map: map.as_ref(), folder };

        let mut hex: Vec<_> = names.hex.iter().map(|_| HexProperty::default()).collect();
        hex[0] = HexProperty::built_in("terrain", &setting)?;
        for (section, place) in hex_sections.iter().zip(hex_places) {
            let property =
                self.hex_property(section, place.map_or("", |at| &names.hex[at]), &setting);
            place.into_iter().zip([property]).for_each(|(at, property)| hex[at] = property);
        }
        let mut pop: Vec<_> = names.pop.iter().map(|_| PopProperty::default()).collect();
        for (section, place) in pop_sections.iter().zip(pop_places) {
            let property =
                self.pop_property(section, place.map_or("", |at| &names.pop[at]), &names);
            place.into_iter().zip([property]).for_each(|(at, property)| pop[at] = property);
        }

        let decisions = [
            ("migrate_potential", Role::Migrate),
            ("migrate_percentage", Role::Migrate),
            ("join", Role::Join),
            ("split", Role::Update),
        ];
        let rules = self.section(file, "rules");
        rules.iter().for_each(|rules| self.allow(rules, &decisions.map(|(key, _)| key)));
        let [migrate_potential, migrate_percentage, join, split] = decisions.map(|(key, role)| {
            let text = self.formula(rules.as_ref()?, key);
            self.rule(&names, role, (format!("`{key}`"), COUNTS_AS_ZERO), text)
        });

        let starts = self.sections(file, "start");
        if starts.is_empty() {
            let hint = "add `[[start]]`, and below it `lat` and `lon`, or `x` and `y`";
            self.warn(0..0, "the model has no start, so nobody will live in it", hint);
        }
        let starts = starts.iter().filter_map(|start| self.start(start, &setting)).collect();
        let store = Store::new(&names, &pop)
            .map_err(|error| self.found.extend(error.diagnostics().iter().cloned()));
        Some(Parts {
            name,
            turns,
            images: std::mem::take(&mut self.images),
            links: self.links,
            file: self.source.name().into(),
            pop_limit: pop_limit.unwrap_or(usual_limit) as usize,
            map: map?,
            store: store.ok()?,
            capdistance: position(&names.pop, "capdistance"),
            seamigrate: position(&names.pop, "seamigrate"),
            size,
            dominance,
            names,
            hex,
            pop,
            migrate_potential,
            migrate_percentage,
            join,
            split,
            starts,
            warnings: Vec::new(),
        })
    }

    fn has_room(&mut self, map: &Map, properties: usize, sections: &[Section]) -> bool {
        let (hexes, most) = (map.grid.len(), MOST_VALUES / map.grid.len());
        if let Some(last) = sections.last().filter(|_| properties > most) {
            let message = format!(
                "a map of {} hexes has room for {most} properties, but this has {properties}",
                grouped(hexes)
            );
            self.passes_limit(
                last.span.clone(),
                message,
                "use fewer, or a smaller map; `terrain` counts",
            );
        }
        properties <= most
    }

    /// Returns the index of a property that every model needs. A missing property is reported and
    /// then added to `names`, so that the formulas that read it cause no further errors.
    fn required(
        &mut self,
        name: &str,
        default: u32,
        sections: &[Section],
        names: &mut Vec<String>,
    ) -> usize {
        position(names, name).unwrap_or_else(|| {
            let span = sections.first().map_or(0..0, |section| section.span.clone());
            let hint = format!(
                "add three lines: `[[pop]]`, `name = \"{name}\"` and `default = {default}`"
            );
            self.error(span, format!("pops have no `{name}`, which every model needs"), hint);
            names.push(name.into());
            names.len() - 1
        })
    }
}
