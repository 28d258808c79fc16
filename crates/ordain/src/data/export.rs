//! Writes entities as tables that load back to the same values.

use std::io;

use ordain_builtins::{Datum, NONE};
use ordain_check::{Field, KindId, StorageClass, Type};
use ordain_simd::FloatMode;
use ordain_table::{Element, ListCell, Writer};
use ordain_world::State;

use crate::rules::same_rules;
use crate::{Error, Kind, World};

impl World {
    /// Writes the entities of a kind as CSV, in the order of their ids.
    pub fn write_table(&self, kind: Kind, out: impl io::Write) -> Result<(), Error> {
        let _mode = FloatMode::enter();
        same_rules(kind.rules, self.rules.0.identity)?;
        write(&self.state, kind.id, out)
            .map_err(|error| Error::new("io", format!("cannot write the table: {error}")))
    }

    /// Writes `<Kind>.csv` for every kind into a folder, which can be loaded as a game's `data`
    /// folder. If the rules have a `setup` or a mod with tables, it also writes `setup-done.csv`,
    /// which stops the setup and the mod's tables from changing the entities a second time.
    ///
    /// For content it writes the game's own table as it was read, if there is one. The blocks and
    /// the mods give their values again when the export is loaded.
    ///
    /// No existing file is replaced until all the new files have been written completely.
    #[cfg(feature = "fs")]
    pub fn export(&self, folder: impl AsRef<std::path::Path>) -> Result<(), Error> {
        use ordain_table::Format;

        use crate::fs::{Pending, io_error};
        let _mode = FloatMode::enter();
        let (folder, schema) = (folder.as_ref(), self.state.schema());
        let links = self.rules.0.about.links;
        ordain_exec::Engine::refuse_interrupted(&self.state, &self.session, "export")?;
        links.check_output(folder)?;
        std::fs::create_dir_all(folder).map_err(|error| io_error("create", folder, &error))?;
        let (about, program) = (&self.rules.0.about, &self.rules.0.engine.program);
        let path = folder.join(format!("{}.csv", super::setup_done::TABLE));
        // Rewrite an existing `setup-done.csv`, or it would list an earlier export's mods.
        let is_needed = !program.setups.is_empty()
            || about.origins.iter().any(|origin| origin.package != about.name)
            || about.setup_done.is_some()
            || path.exists();
        // `setup-done.csv` is committed first, so that a crash cannot leave new tables without it.
        let setup_done = is_needed.then(|| {
            links.check_output(&path)?;
            Pending::write(&path, |file| write_mods(&self.state, file))
        });
        let tables = schema.declared_kinds().filter_map(|kind| {
            let (is_content, items) = (schema.is_content(kind), about.item_tables.get(&kind));
            let extension = match items.map_or(Format::Csv, Format::of) {
                Format::Csv | Format::Workbook => "csv",
                Format::Tsv => "tsv",
                Format::Json => "json",
            };
            let path = folder.join(format!("{}.{extension}", schema[kind].name));
            (!is_content || items.is_some() || path.exists()).then(|| {
                links.check_output(&path)?;
                Pending::write(&path, |file| match items {
                    Some(table) => write_items(schema, kind, table, file),
                    // An earlier export's table would add its items, so it is emptied.
                    None if is_content => Writer::new(file, &["name"])?.finish().map(drop),
                    None => write(&self.state, kind, file),
                })
            })
        });
        let files = setup_done.into_iter().chain(tables);
        Ok(files.collect::<Result<Vec<_>, _>>()?.into_iter().try_for_each(Pending::commit)?)
    }
}

#[cfg(feature = "fs")]
fn write_mods(state: &State, out: impl io::Write) -> io::Result<()> {
    let mut writer = Writer::new(out, &[super::setup_done::COLUMN])?;
    for package in state.packages.iter() {
        if package.role != ordain_world::PackageRole::Game {
            writer.text(&package.name)?;
            writer.end_row()?;
        }
    }
    writer.finish().map(drop)
}

/// Repeats a table of items. A workbook's sheet becomes CSV, with all the digits of its numbers.
#[cfg(feature = "fs")]
fn write_items(
    schema: &ordain_check::Schema,
    content: KindId,
    source: &crate::Source,
    mut out: impl io::Write,
) -> io::Result<()> {
    if source.as_sheet().is_none() {
        return out.write_all(source.text().as_bytes());
    }
    let fields: Vec<_> = schema.field_names(content).collect();
    let table = super::items::ItemTable::read(source, &fields);
    let columns = schema.declared_fields(content).filter_map(|field| {
        let (name, ty) = (schema[field].name.as_str(), &schema[field].ty);
        let cells = if schema.is_in_key(field) { table.names() } else { table.0.column(name) }?;
        let numbers = (*ty == Type::Number).then(|| cells.numbers(&mut Vec::new()));
        Some((name, (cells, numbers, *schema[field].element_type() == Type::Number)))
    });
    let (header, columns): (Vec<_>, Vec<_>) = columns.unzip();
    let mut writer = Writer::new(out, if header.is_empty() { &["name"] } else { &header })?;
    for row in 0..table.0.len() {
        for (cells, numbers, is_numeric) in &columns {
            // A name such as `007` is read as it is shown, though the sheet stores a number.
            let text = if *is_numeric {
                cells.unrounded_text(row)
            } else {
                cells.text(row).map(Into::into)
            };
            match (numbers.as_ref().and_then(|numbers| numbers[row]), text) {
                (Some(number), _) => writer.number(number)?,
                (None, Some(text)) => writer.text(&text)?,
                (None, None) => writer.empty()?,
            }
        }
        writer.end_row()?;
    }
    writer.finish().map(drop)
}

fn write(state: &State, kind: KindId, out: impl io::Write) -> io::Result<()> {
    let schema = state.schema();
    let mut writer = Writer::new(
        out,
        &std::iter::once("id").chain(schema.field_names(kind)).collect::<Vec<_>>(),
    )?;
    for slot in state.slots_by_id(kind) {
        writer.number(state.ids(kind)[slot as usize].into())?;
        for field in schema.declared_fields(kind) {
            let value = state.get(field, slot).unwrap_or_default();
            cell(state, &mut writer, &value, &schema[field])?;
        }
        writer.end_row()?;
    }
    writer.finish().map(drop)
}

fn cell(
    state: &State,
    writer: &mut Writer<impl io::Write>,
    value: &Datum,
    field: &Field,
) -> io::Result<()> {
    if field.collection.is_none() {
        return elements(state, value, &field.ty, &mut |element| writer.element(element));
    }
    // An empty cell stands for the default, which need not be an empty list.
    if value.list().is_empty() && field.default.list().is_empty() {
        return writer.empty();
    }
    let mut list = ListCell::default();
    elements(state, value, &field.ty, &mut |element| list.push(element))?;
    writer.list(&list)
}

/// Passes a value to `write` as a table spells it. A list is passed an element at a time.
fn elements(
    state: &State,
    value: &Datum,
    ty: &Type,
    write: &mut impl FnMut(Element) -> io::Result<()>,
) -> io::Result<()> {
    let schema = state.schema();
    let word = value.word();
    match ty.storage_class() {
        Some(StorageClass::Number) => write(Element::Number(value.number())),
        Some(StorageClass::Bool) => write(Element::Text(if word == 1 { "true" } else { "false" })),
        Some(StorageClass::Enum(id)) => write(Element::Text(&schema[id].members[word as usize])),
        Some(StorageClass::Link(_)) if word == NONE => write(Element::None),
        Some(StorageClass::Link(kind)) => match schema.label(kind) {
            Some(label) => {
                let key = state.get(label, word).unwrap_or_default();
                elements(state, &key, &schema[label].ty, write)
            }
            None => write(Element::Number(state.ids(kind)[word as usize].into())),
        },
        Some(StorageClass::List) => {
            let ty = ty.element().unwrap_or(ty);
            value.list().iter().try_for_each(|element| elements(state, element, ty, write))
        }
        // A file that contains NUL is treated as binary, so the table would not load back.
        Some(StorageClass::Text) if value.text().contains('\0') => {
            Err(io::Error::other("a text holds the character NUL, which a table cannot"))
        }
        Some(StorageClass::Text) | None => write(Element::Text(value.text())),
    }
}
