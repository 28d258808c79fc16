//! Reads a game's first entities from its tables.

use std::mem::discriminant;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Datum, NONE, format_number};
use ordain_check::{FieldId, KindId, Schema, Type};
use ordain_table::{Column as Cells, Table};
use ordain_world::{Column, Draft, Flaw, IdMap, MOST_IDS, State};

use super::flaws::{describe, is_echo};
use super::patch::{Layer, match_rows};
use crate::{Diagnostic, Mod, Override, Source};

/// One mistake is often made in every row, so only this many of a kind are shown for each column.
const MOST_REPEATS: usize = 20;

const RAISE_MEMORY: &str = "raise `memory` under [limits] in ordain.toml";

/// The state with the tables' entities; none if there was an error.
pub(crate) fn load(
    empty: State,
    packages: &[Mod],
    patches: &mut Vec<Override>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<State> {
    let schema = empty.schema().clone();
    let mut loader = Loader {
        schema: &schema,
        draft: Draft::new(empty),
        sheets: schema.kind_ids().map(|_| Sheet::Absent).collect(),
        spoiled: Vec::new(),
        found: Vec::new(),
    };
    for (package, (name, source)) in
        packages.iter().flat_map(|package| package.tables.iter().map(move |table| (package, table)))
    {
        match (source, kind_for(&schema, name)) {
            (Some(source), Some(kind)) => loader.read(kind, &package.name, source),
            (Some(source), None) => loader.found.push(unknown_kind(&schema, name, source)),
            (None, Some(kind)) => loader.sheets[kind.index()] = Sheet::Unreadable,
            (None, None) => {}
        }
    }
    schema.declared_kinds().for_each(|kind| loader.add_rows(kind));
    patches.extend(schema.declared_kinds().flat_map(|kind| loader.patches(kind)));
    // Links come last, as they need the keys of every kind.
    for links in [false, true] {
        (0..schema.fields.len() as u32)
            .map(FieldId)
            .filter(|&field| schema[field].ty.kind().is_some() == links)
            .for_each(|field| loader.column(field));
    }
    loader.finish(diagnostics)
}

enum Sheet {
    Absent,
    Unreadable,
    /// The first table, and the patches of later packages.
    Read(Vec<Layer>),
}

struct Loader<'a> {
    schema: &'a Schema,
    draft: Draft,
    /// By kind.
    sheets: Vec<Sheet>,
    /// Fields in which a default stands in for a cell that could not be read.
    spoiled: Vec<FieldId>,
    found: Vec<Diagnostic>,
}

/// Reports the first of many like mistakes, and how many more there are.
pub(super) fn report<T>(
    found: &mut Vec<Diagnostic>,
    mistakes: Vec<T>,
    describe: impl FnMut(T) -> Diagnostic,
) {
    let more = mistakes.len().saturating_sub(MOST_REPEATS);
    found.extend(mistakes.into_iter().take(MOST_REPEATS).map(describe));
    if let Some(last) = found.pop_if(|_| more > 0) {
        found.push(last.with_hint(format!("{more} more row(s) have the same fault")));
    }
}

/// Letter case counts only where it tells two kinds apart.
fn kind_for(schema: &Schema, name: &str) -> Option<KindId> {
    let lower = name.to_lowercase();
    let mut alike =
        schema.declared_kinds().filter(|&kind| schema[kind].name.to_lowercase() == lower);
    schema.kind_named(name).or(alike.next().filter(|_| alike.next().is_none()))
}

fn unknown_kind(schema: &Schema, name: &str, source: &Source) -> Diagnostic {
    let message = format!("this table is for `{name}`, but there is no such kind");
    Diagnostic::error("unknown-kind", message)
        .in_file(source.name())
        .with_nearest(name, schema.declared_kinds().map(|kind| schema[kind].name.as_str()))
}

impl Loader<'_> {
    fn read(&mut self, kind: KindId, package: &str, source: &Source) {
        let schema = self.schema;
        let layers = match std::mem::replace(&mut self.sheets[kind.index()], Sheet::Unreadable) {
            Sheet::Absent => Some(Vec::new()),
            Sheet::Read(layers) if layers.iter().any(|layer| layer.package == package) => {
                let error = Diagnostic::error(
                    "bad-table",
                    format!("`{}` already has a table", schema[kind].name),
                );
                return self
                    .found
                    .push(error.in_file(source.name()).with_hint("join the two into one file"));
            }
            Sheet::Read(layers) => Some(layers),
            Sheet::Unreadable => None,
        };
        match (
            Table::read(
                source,
                &std::iter::once("id").chain(schema.field_names(kind)).collect::<Vec<_>>(),
            ),
            layers,
        ) {
            (Ok(table), Some(mut layers)) => {
                layers.push(Layer {
                    table,
                    package: package.into(),
                    file: source.name().into(),
                    rows: Vec::new(),
                });
                self.sheets[kind.index()] = Sheet::Read(layers);
            }
            (table, _) => self.found.extend(table.err().into_iter().flatten()),
        }
    }

    fn add_rows(&mut self, kind: KindId) {
        let Sheet::Read(layers) = &mut self.sheets[kind.index()] else { return };
        let mut layers = std::mem::take(layers);
        let mut ids = self.ids(&layers[0].table);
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
        let mut known = layers[0].table.len();
        let patches = layers[1..].iter().map(|layer| {
            let added = layer.rows.iter().filter(|&&row| row as usize >= known).count();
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

    /// Rows without an id get the next ones after the highest.
    fn ids(&mut self, table: &Table) -> Vec<u32> {
        let Some(cells) = table.column("id") else { return (1..=table.len() as u32).collect() };
        let written = cells.numbers(&mut self.found);
        let bad = (0..table.len())
            .filter(|&row| written[row].is_some_and(|id| as_id(id).is_none()))
            .collect();
        report(&mut self.found, bad, |row| {
            cells.locate(
                row,
                Diagnostic::error(
                    "bad-cell",
                    format!("an id is a whole number from 1 to {MOST_IDS}"),
                ),
            )
        });
        let mut next = written.iter().filter_map(|&id| as_id(id?)).max().unwrap_or(0);
        let mut fresh = || {
            next = next.saturating_add(1);
            next
        };
        let ids: Vec<_> =
            written.iter().map(|&id| id.and_then(as_id).unwrap_or_else(&mut fresh)).collect();
        report(&mut self.found, IdMap::new(&ids).1, |row| {
            let error = Diagnostic::error(
                "duplicate-key",
                format!("an earlier row has the id {}", ids[row as usize]),
            );
            cells.locate(row as usize, error.with_hint("leave the cell empty to get a new id"))
        });
        ids
    }

    fn column(&mut self, id: FieldId) {
        let field = &self.schema[id];
        let Sheet::Read(layers) = &self.sheets[field.kind.index()] else { return };
        // Links into a table that could not be read would all seem wrong.
        if field
            .ty
            .kind()
            .is_some_and(|target| matches!(self.sheets[target.index()], Sheet::Unreadable))
        {
            return self.spoiled.push(id);
        }
        let (before, mut whole) = (self.found.len(), self.draft.column(id).clone());
        let mut patched_by = foldhash::HashMap::default();
        for (at, layer) in layers.iter().enumerate() {
            let Some(cells) = layer.table.column(&field.name) else { continue };
            let column = read_column(
                self.schema,
                &self.draft,
                field,
                cells,
                layer.table.len(),
                at > 0,
                &mut self.found,
            );
            if at == 0 {
                whole = column;
                whole.resize(self.draft.ids(field.kind).len(), &field.default);
                continue;
            }
            let mut conflicts = Vec::new();
            for (row, &target) in
                layer.rows.iter().enumerate().filter(|&(row, _)| cells.text(row).is_some())
            {
                let value = column.get(row as u32).unwrap_or_default();
                let earlier = patched_by.insert(target, &layer.package).filter(|&earlier| {
                    *earlier != layer.package && whole.get(target).as_ref() != Some(&value)
                });
                conflicts.extend(earlier.map(|earlier| (row, earlier)));
                whole.set(target, &value);
            }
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
        let has_rows = |sheet: &Sheet| matches!(sheet, Sheet::Read(layers) if layers.iter().any(|layer| !layer.table.is_empty()));
        if state.as_ref().is_ok_and(|state| state.spare_bytes() == 0) && sheets.iter().any(has_rows)
        {
            let error = Diagnostic::error("limit", "the data files reach the memory limit");
            self.found.push(error.with_hint(RAISE_MEMORY));
        }
        let is_sound = !self.found.iter().any(Diagnostic::is_error);
        self.found.sort_by_cached_key(|found| {
            (found.file().map(str::to_owned), found.range().map(|range| range.start))
        });
        diagnostics.extend(self.found);
        state.ok().filter(|_| is_sound)
    }
}

fn read_column(
    schema: &Schema,
    draft: &Draft,
    field: &ordain_check::Field,
    cells: Cells,
    rows: usize,
    is_patch: bool,
    found: &mut Vec<Diagnostic>,
) -> Column {
    let default = &field.default;
    match field.ty {
        Type::Number => Column::Number(fitted(field, cells, found).into()),
        Type::Bool => Column::Bool(Arc::new(
            cells
                .bools(found)
                .into_iter()
                .map(|cell| cell.unwrap_or(default.word() == 1))
                .collect(),
        )),
        Type::Text => {
            // One copy is shared, as a long default in many rows is only refused at the end.
            let default = EcoString::from(default.text());
            let text = |row| cells.text(row).map_or_else(|| default.clone(), EcoString::from);
            Column::Text(Arc::new((0..rows).map(text).collect()))
        }
        Type::Entity(target) => {
            Column::Word(links(schema, draft, target, cells, rows, is_patch, found).into())
        }
        _ => {
            let members = values(schema, &field.ty, cells, rows, found);
            Column::Word(Arc::new(
                members.iter().map(|member| member.as_ref().unwrap_or(default).word()).collect(),
            ))
        }
    }
}

pub(super) fn as_id(number: f64) -> Option<u32> {
    (number.floor() == number && (1.0..=MOST_IDS.into()).contains(&number)).then_some(number as u32)
}

/// The numbers of a column as a store would leave them.
fn fitted(field: &ordain_check::Field, cells: Cells, found: &mut Vec<Diagnostic>) -> Vec<f64> {
    let (mut clamped, mut too_large) = (Vec::new(), Vec::new());
    let numbers = cells.numbers(found).into_iter().enumerate().map(|(row, cell)| {
        let number = cell.unwrap_or(field.default.number());
        clamped.extend((field.fit.clamp(number) != number).then_some((row, number)));
        field.fit.checked(number).unwrap_or_else(|cause| {
            too_large.push((row, cause));
            0.0
        })
    });
    let numbers = numbers.collect();
    report(found, too_large, |(row, cause)| {
        cells.locate(row, Diagnostic::error("bad-cell", format!("in `{}`, {cause}", field.name)))
    });
    report(found, clamped, |(row, number)| {
        let message = format!(
            "{} is outside the range of `{}`, so it becomes {}",
            format_number(number),
            field.name,
            format_number(field.fit.clamp(number))
        );
        cells.locate(row, Diagnostic::warning("out-of-range", message))
    });
    numbers
}

/// The cells of a column as text, members or numbers.
pub(super) fn values(
    schema: &Schema,
    ty: &Type,
    cells: Cells,
    rows: usize,
    found: &mut Vec<Diagnostic>,
) -> Vec<Option<Datum>> {
    match ty {
        Type::Text => (0..rows).map(|row| cells.text(row).map(Datum::from)).collect(),
        Type::Enum(id) => {
            let members = cells.choices(&schema[*id].member_names().collect::<Vec<_>>(), found);
            members.into_iter().map(|member| Some(Datum::Word(member? as u32))).collect()
        }
        _ => cells.numbers(found).into_iter().map(|number| number.map(Datum::Number)).collect(),
    }
}

/// The rows of `target` that a column of keys or ids names.
fn links(
    schema: &Schema,
    draft: &Draft,
    target: KindId,
    cells: Cells,
    rows: usize,
    is_patch: bool,
    found: &mut Vec<Diagnostic>,
) -> Vec<u32> {
    let label = schema.label(target);
    let keys = label.map(|label| draft.column(label));
    let by_key: foldhash::HashMap<Datum, u32> =
        (0..).map_while(|row| Some((keys?.get(row)?, row))).collect();
    let (by_id, _) = IdMap::new(draft.ids(target));
    let mut unknown = Vec::new();
    // In a patch an empty cell changes nothing, so there `none` empties a link, unless it is a key.
    let is_emptied = |row: usize| is_patch && cells.text(row) == Some("none");
    let mut mistakes = Vec::new();
    let written = values(
        schema,
        label.map_or(&Type::Number, |label| &schema[label].ty),
        cells,
        rows,
        &mut mistakes,
    );
    let is_at_none = |found: &Diagnostic| {
        found.place().is_some_and(|(file, at)| file.text()[at].trim_matches([' ', '"']) == "none")
    };
    found.extend(mistakes.into_iter().filter(|found| !(is_patch && is_at_none(found))));
    let links = written.iter().enumerate().map(|(row, cell)| {
        let Some(key) = cell else { return NONE };
        let link = if label.is_some() {
            by_key.get(key).copied()
        } else {
            as_id(key.number()).and_then(|id| by_id.row(id))
        };
        unknown.extend((link.is_none() && !is_emptied(row)).then_some(row));
        link.unwrap_or(NONE)
    });
    let links = links.collect();
    report(found, unknown, |row| {
        let (key, name) = (cells.text(row).unwrap_or_default(), &schema[target].name);
        let error = Diagnostic::error(
            "unknown-key",
            format!("no `{name}` has the {} `{key}`", if label.is_some() { "key" } else { "id" }),
        );
        let error = error
            .with_nearest(key, keys.into_iter().flat_map(Column::texts).map(|key| key.as_str()));
        cells.locate(
            row,
            if error.hints().is_empty() {
                let none = if is_patch { "write `none`" } else { "leave the cell empty for none" };
                error.with_hint(format!("add it to data/{name}.csv, or {none}"))
            } else {
                error
            },
        )
    });
    links
}
