//! Reads a game's initial entities from its tables.

use std::mem::discriminant;

use ordain_check::{FieldId, KindId, Schema};
use ordain_table::Table;
use ordain_world::{Draft, Flaw, MOST_IDS, State};

use super::cells::{self, Reader};
use super::flaws::{describe, is_echo};
use super::items::{Precedence, match_items, precedence};
use super::lists::{drop_other_sides, is_same};
use super::naming::{kind_for, kind_of, second_table};
use super::origins::origins;
use super::patch::{Layer, match_rows};
use super::report;
use crate::rules::About;
use crate::{Diagnostic, Mod, Override, Source};

const RAISE_MEMORY: &str = "raise `memory` under [limits] in ordain.toml";

/// Returns the state filled with the tables' entities, or `None` if there was an error.
pub(crate) fn load(
    empty: State,
    packages: &[Mod],
    about: &mut About,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<State> {
    let schema = empty.schema().clone();
    let mut loader = Loader {
        schema: &schema,
        packages,
        draft: Draft::new(empty),
        sheets: schema.kind_ids().map(|_| Sheet::Absent).collect(),
        spoiled: Vec::new(),
        found: Vec::new(),
    };
    packages.iter().for_each(|package| loader.read_package(package));
    #[cfg(feature = "fs")]
    {
        let own = packages[0].readable_tables().into_iter();
        let own = own.filter_map(|(name, source)| {
            Some((kind_of(&schema, name, source).ok()?, source.clone()))
        });
        about.item_tables = own.filter(|&(kind, _)| schema.is_content(kind)).collect();
    }
    schema.declared_kinds().for_each(|kind| loader.add_rows(kind));
    for kind in schema.declared_kinds() {
        about.patches.extend(loader.patches(kind));
        if let Sheet::Read(layers) = &loader.sheets[kind.index()] {
            let hashes = layers.iter().map(|it| (it.package.clone(), it.hash(&schema, kind)));
            about.table_hashes.extend(hashes);
        }
        // No save holds the values of items, so their tables never join one.
        if let Sheet::Read(layers) = &loader.sheets[kind.index()]
            && !schema.is_content(kind)
        {
            let ids = loader.draft.ids(kind);
            about.origins.extend(origins(&schema, kind, layers, ids, &about.name));
        }
    }
    // Links come last, as they need the keys of every kind.
    for links in [false, true] {
        (0..schema.fields.len() as u32)
            .map(FieldId)
            .filter(|&field| schema[field].element_type().kind().is_some() == links)
            .for_each(|field| loader.column(field));
    }
    loader.finish(diagnostics)
}

enum Sheet {
    Absent,
    Unreadable,
    /// The kind's first table, followed by the patches from later packages.
    Read(Vec<Layer>),
}

impl Sheet {
    fn has_rows(&self) -> bool {
        matches!(self, Self::Read(layers) if layers.iter().any(|layer| !layer.table.is_empty()))
    }
}

struct Loader<'a> {
    schema: &'a Schema,
    packages: &'a [Mod],
    draft: Draft,
    /// The tables of each kind, indexed by `KindId`.
    sheets: Vec<Sheet>,
    /// The fields in which an unreadable cell has been replaced by the default.
    spoiled: Vec<FieldId>,
    found: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn read_package(&mut self, package: &Mod) {
        let mut firsts = vec![None; self.sheets.len()];
        for (name, source) in &package.tables {
            let Some(source) = source else {
                if let Some(kind) = kind_for(self.schema, name) {
                    self.sheets[kind.index()] = Sheet::Unreadable;
                }
                continue;
            };
            match kind_of(self.schema, name, source).map(|kind| (kind, firsts[kind.index()])) {
                Ok((kind, None)) => {
                    firsts[kind.index()] = Some(source);
                    self.read(kind, &package.name, source);
                }
                Ok((kind, Some(first))) => {
                    self.sheets[kind.index()] = Sheet::Unreadable;
                    self.found.push(second_table(&self.schema[kind].name, first, source));
                }
                Err(reason) => self.found.push(reason),
            }
        }
    }

    fn read(&mut self, kind: KindId, package: &str, source: &Source) {
        let schema = self.schema;
        let layers = match std::mem::replace(&mut self.sheets[kind.index()], Sheet::Unreadable) {
            Sheet::Absent => Some(Vec::new()),
            Sheet::Read(layers) => Some(layers),
            Sheet::Unreadable => None,
        };
        let names: Vec<_> = std::iter::once("id").chain(schema.field_names(kind)).collect();
        match (Table::read(source, &names), layers) {
            (Ok(mut table), Some(mut layers)) => {
                self.found.extend_from_slice(table.warnings());
                let fields = schema.declared_fields(kind).map(|field| &schema[field]);
                let lists = fields.filter(|field| field.collection.is_some());
                lists.for_each(|field| table.expect_lists(&field.name));
                cells::take_id_as_key(&mut table, schema, kind);
                layers.push(Layer::new(table, package, source.name()));
                self.sheets[kind.index()] = Sheet::Read(layers);
            }
            (table, _) => self.found.extend(table.err().into_iter().flatten()),
        }
    }

    fn add_rows(&mut self, kind: KindId) {
        let Sheet::Read(layers) = &mut self.sheets[kind.index()] else { return };
        if let Some(content) = &self.schema[kind].content {
            let mut known = Default::default();
            if !layers
                .iter_mut()
                .all(|layer| match_items(content, layer, &mut known, &mut self.found))
            {
                self.sheets[kind.index()] = Sheet::Unreadable;
            }
            return;
        }
        let mut layers = std::mem::take(layers);
        let mut ids = cells::ids(&layers[0].table, &mut self.found);
        match_rows(self.schema, kind, &mut layers, &mut ids, &mut self.found);
        let (rows, last_id) = (ids.len(), ids.iter().copied().max().unwrap_or(0));
        self.sheets[kind.index()] =
            if last_id <= MOST_IDS && self.draft.add_rows(kind, ids, last_id) {
                Sheet::Read(layers)
            } else {
                let error = Diagnostic::error(
                    "limit",
                    format!("these {rows} rows pass the memory limit, or the limit of ids"),
                );
                self.found.push(error.in_file(&layers[0].file).with_hint(RAISE_MEMORY));
                Sheet::Unreadable
            };
    }

    fn patches(&self, kind: KindId) -> Vec<Override> {
        let Sheet::Read(layers) = &self.sheets[kind.index()] else { return Vec::new() };
        let content = self.schema[kind].content.as_ref();
        let mut known = layers[0].table.len();
        let patches = layers
            .iter()
            .skip(usize::from(content.is_none() || layers[0].package == self.packages[0].name))
            .map(|layer| {
                let is_added = |&&row: &&u32| {
                    content.map_or(row as usize >= known, |content| {
                        content.items.mod_that_added(row) == Some(&layer.package)
                    })
                };
                let added = layer.rows.iter().filter(is_added).count();
                known += added;
                let declaration = format!(
                    "table `{}`: {} changed, {added} added",
                    self.schema[kind].name,
                    layer.rows.len() - added
                );
                Override {
                    package: layer.package.clone(),
                    action: "patches",
                    declaration,
                    lost_to: None,
                }
            });
        patches.collect()
    }

    fn column(&mut self, id: FieldId) {
        let field = &self.schema[id];
        let Sheet::Read(layers) = &self.sheets[field.kind.index()] else { return };
        // Skip links into an unreadable table, as each of them would be reported as an unknown key.
        if field
            .element_type()
            .kind()
            .is_some_and(|target| matches!(self.sheets[target.index()], Sheet::Unreadable))
        {
            return self.spoiled.push(id);
        }
        let content = self.schema[field.kind].content.as_deref();
        if content.is_some() && self.schema.is_in_key(id) {
            return;
        }
        let (before, mut whole) = (self.found.len(), self.draft.column(id).clone());
        let mut patched_by = foldhash::HashMap::default();
        for (at, layer) in layers.iter().enumerate() {
            let Some(cells) = layer.table.column(&field.name) else { continue };
            let mut reader = Reader {
                schema: self.schema,
                cells,
                rows: layer.table.len(),
                found: &mut self.found,
            };
            let package =
                self.packages.iter().position(|package| package.name == layer.package).unwrap_or(0);
            let is_patch = if content.is_some() { package > 0 } else { at > 0 };
            let column = reader.column(field, &self.draft, is_patch);
            if at == 0 && content.is_none() {
                whole = column;
                whole.resize(self.draft.ids(field.kind).len(), &field.default);
                continue;
            }
            let (mut conflicts, mut replaced) = (Vec::new(), Vec::new());
            let (mut clashes, mut overflows) = (Vec::new(), Vec::new());
            for (row, &target) in
                layer.rows.iter().enumerate().filter(|&(row, _)| cells.text(row).is_some())
            {
                if layer.inherits(target) && self.schema.is_in_key(id) && field.ty.kind().is_none()
                {
                    continue;
                }
                match content
                    .map_or(Precedence::Applies, |content| precedence(content, target, id, package))
                {
                    Precedence::Applies => {}
                    Precedence::IsReplaced => continue,
                    Precedence::Clashes => clashes.push(row),
                }
                let mut value = column.get(row as u32).unwrap_or_default();
                match content.map(|it| it.adjusted(field, package, (target, id), value.clone())) {
                    Some(Ok(adjusted)) => value = adjusted,
                    Some(Err((_, cause))) => overflows.push((row, cause)),
                    None => {}
                }
                let earlier = is_patch
                    .then(|| patched_by.insert(target, &layer.package))
                    .flatten()
                    .filter(|&earlier| {
                        *earlier != layer.package
                            && !is_same(field, &whole.get(target).unwrap_or_default(), &value)
                    });
                conflicts.extend(earlier.map(|earlier| (row, earlier)));
                whole.set(target, &value);
                replaced.push(target);
            }
            if is_patch {
                drop_other_sides(field, &mut whole, replaced);
            }
            report(&mut self.found, clashes, |row| {
                let error = Diagnostic::error(
                    "duplicate-name",
                    format!("this item's block gives its `{}` too", field.written_name()),
                );
                cells.locate(row, error.with_hint("keep one of them"))
            });
            report(&mut self.found, overflows, |(row, cause)| {
                let message = format!("a block's change to this value fails: {cause}");
                let error = Diagnostic::error("bad-declaration", message);
                cells.locate(row, error.with_hint("change the value, or the block"))
            });
            report(&mut self.found, conflicts, |(row, earlier)| {
                let message = format!(
                    "`{earlier}` and `{}` both patch this `{}`, so only the latter counts",
                    layer.package, field.name
                );
                cells.locate(
                    row,
                    Diagnostic::warning("mod-conflict", message)
                        .with_hint("load the one that should win last"),
                )
            });
        }
        self.draft.set_column(id, whole);
        self.spoiled.extend(self.found[before..].iter().any(Diagnostic::is_error).then_some(id));
    }

    fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<State> {
        let (schema, sheets) = (self.schema, &self.sheets);
        let state = self.draft.finish().map_err(|flaws| {
            let is_alike = |a: &Flaw, b: &Flaw| {
                a.kind == b.kind && discriminant(&a.problem) == discriminant(&b.problem)
            };
            for like in flaws.chunk_by(is_alike) {
                let Sheet::Read(layers) = &sheets[like[0].kind.index()] else { continue };
                let placed = like.iter().filter_map(|flaw| {
                    layers
                        .iter()
                        .rev()
                        .find_map(|layer| Some((&layer.table, layer.localised(flaw)?)))
                });
                let news =
                    placed.filter(|(table, flaw)| !is_echo(schema, table, &self.spoiled, flaw));
                report(&mut self.found, news.collect(), |(table, flaw)| {
                    describe(schema, table, &flaw)
                });
            }
        });
        if state.as_ref().is_ok_and(|state| state.spare_bytes() == 0)
            && sheets.iter().any(Sheet::has_rows)
        {
            let error = Diagnostic::error("limit", "the data files reach the memory limit");
            self.found.push(error.with_hint(RAISE_MEMORY));
        }
        let is_sound = !self.found.iter().any(Diagnostic::is_error);
        self.found.sort_by_cached_key(|found| {
            let sheet =
                found.place().and_then(|(source, _)| source.sheet_name().map(str::to_owned));
            (found.file().map(str::to_owned), sheet, found.range().map(|range| range.start))
        });
        diagnostics.extend(self.found);
        state.ok().filter(|_| is_sound)
    }
}
