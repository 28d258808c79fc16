//! Matches the rows of mods' tables to the rows of earlier tables.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use ordain_builtins::Datum;
use ordain_check::{KindId, Schema};
use ordain_syntax::{bare_spelling, disguise_hint};
use ordain_table::Table;
use ordain_world::{Flaw, Problem};
use unicode_normalization::UnicodeNormalization;

use super::cells::{Reader, as_id};
use super::report;
use crate::Diagnostic;
use crate::digest::Hasher;

/// The parts of a key, as they are written in a table.
type Key = Vec<Option<Datum>>;

/// The table that one package has for a kind.
pub(super) struct Layer {
    pub table: Table,
    pub package: String,
    pub file: String,
    /// For a patch, the index in the merged table of each of its rows. Empty for the first table.
    pub rows: Vec<u32>,
    /// The number of rows that the merged table has from earlier tables.
    earlier_rows: u32,
    /// The inverse of `rows`. It is built lazily, as only error reports need it.
    own_rows: OnceCell<HashMap<u32, u32>>,
}

impl Layer {
    pub fn new(table: Table, package: &str, file: &str) -> Self {
        Self {
            table,
            package: package.into(),
            file: file.into(),
            rows: Vec::new(),
            earlier_rows: 0,
            own_rows: OnceCell::new(),
        }
    }

    /// Returns whether a row of the merged table comes from an earlier table. Such a row keeps that
    /// table's spelling of its key.
    pub fn inherits(&self, row: u32) -> bool {
        row < self.earlier_rows
    }

    /// Returns the index in the merged table of each of this table's rows.
    pub fn whole_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.table.len()).map(|row| self.rows.get(row).map_or(row, |&whole| whole as usize))
    }

    /// Returns a hash of the cells, whatever their file's format, comments and order of columns.
    pub fn hash(&self, schema: &Schema, kind: KindId) -> u128 {
        let mut hasher = Hasher::default();
        hasher.text(&schema[kind].name);
        for name in std::iter::once("id").chain(schema.field_names(kind)) {
            let Some(cells) = self.table.column(name) else { continue };
            hasher.text(name);
            hasher.number(self.table.len() as u64);
            for row in 0..self.table.len() {
                hasher.text(&cells.unrounded_text(row).unwrap_or_default());
            }
        }
        hasher.finish()
    }

    fn row_of(&self, row: u32) -> Option<u32> {
        if self.rows.is_empty() {
            return Some(row).filter(|&row| (row as usize) < self.table.len());
        }
        let own_rows = self.own_rows.get_or_init(|| self.rows.iter().copied().zip(0..).collect());
        own_rows.get(&row).copied()
    }

    /// Converts a flaw's row numbers from the merged table to this one. Returns `None` if this
    /// table does not have the flawed row.
    pub fn localised(&self, flaw: &Flaw) -> Option<Flaw> {
        let row = self.row_of(flaw.row)?;
        let problem = match flaw.problem {
            Problem::DuplicateKey(first) => {
                Problem::DuplicateKey(self.row_of(first).unwrap_or(row))
            }
            other => other,
        };
        Some(Flaw { kind: flaw.kind, row, problem })
    }

    /// Returns the key of each row, or `None` if the table has no column for any part of the key.
    fn keys(&self, schema: &Schema, kind: KindId) -> Option<Vec<Key>> {
        let (rows, key) = (self.table.len(), &schema[kind].key);
        key.iter().find_map(|&part| self.table.column(&schema[part].name))?;
        let mut keys = vec![Vec::new(); rows];
        for part in key.iter().map(|&part| &schema[part]) {
            let values = match self.table.column(&part.name) {
                // Errors are discarded here, as they are reported when the column is loaded.
                Some(cells) => {
                    Reader { schema, cells, rows, found: &mut Vec::new() }.values(&part.ty)
                }
                None => vec![None; rows],
            };
            let default = part.ty.kind().is_none().then(|| part.default.clone());
            for (key, value) in keys.iter_mut().zip(values) {
                key.push(value.or_else(|| default.clone()));
            }
        }
        Some(keys)
    }
}

/// Matches each row of each patch to the earlier row with the same key, or else the same id. A row
/// with no match is new. `ids` starts as the first table's ids, and gains those of the new rows.
pub(super) fn match_rows(
    schema: &Schema,
    kind: KindId,
    layers: &mut [Layer],
    ids: &mut Vec<u32>,
    found: &mut Vec<Diagnostic>,
) {
    let [first, patches @ ..] = layers else { return };
    if patches.is_empty() {
        return;
    }
    let keys = first.keys(schema, kind).unwrap_or_default();
    let mut known = Known {
        by_spelling: keys
            .iter()
            .filter_map(|key| Some((spelling(key)?, key[0].clone()?)))
            .collect(),
        by_composed_key: keys.iter().map(composed).zip(0..).collect(),
        by_key: keys.into_iter().zip(0..).collect(),
        by_id: ids.iter().copied().zip(0..).collect(),
        last_id: ids.iter().copied().max().unwrap_or(0),
        ids,
    };
    for patch in patches {
        known.place(schema, kind, patch, found).report(&schema[kind].name, &patch.table, found);
    }
}

/// Returns a simplified spelling of a single text key. If two keys share it, one is probably a typo
/// for the other.
fn spelling(key: &Key) -> Option<String> {
    let [Some(Datum::Text(text))] = &key[..] else { return None };
    Some(bare_spelling(&text.nfc().collect::<String>()))
}

/// Returns the key with its text in Unicode NFC, as systems differ in how they encode accents.
fn composed(key: &Key) -> Key {
    let part = |part: &Option<Datum>| match part {
        Some(Datum::Text(text)) => Some(Datum::Text(text.nfc().collect())),
        other => other.clone(),
    };
    key.iter().map(part).collect()
}

/// Indexes over the rows that the merged table has so far.
struct Known<'a> {
    ids: &'a mut Vec<u32>,
    last_id: u32,
    by_key: HashMap<Key, u32>,
    by_composed_key: HashMap<Key, u32>,
    by_id: HashMap<u32, u32>,
    by_spelling: HashMap<String, Datum>,
}

impl Known<'_> {
    /// Finds or adds the merged row for each row of a patch, and stores its index in `patch.rows`.
    fn place(
        &mut self,
        schema: &Schema,
        kind: KindId,
        patch: &mut Layer,
        found: &mut Vec<Diagnostic>,
    ) -> Doubts {
        patch.earlier_rows = self.ids.len() as u32;
        let (table, key_fields) = (&patch.table, &schema[kind].key);
        let written =
            table.column("id").map_or(vec![None; table.len()], |ids| ids.whole_numbers(found));
        let mut keys = patch.keys(schema, kind).into_iter().flatten();
        let parts: Vec<_> =
            key_fields.iter().filter_map(|&part| table.column(&schema[part].name)).collect();
        let (mut seen, mut doubts) = (HashSet::default(), Doubts::default());
        for (at, id) in written.into_iter().enumerate() {
            let key = keys.next().filter(|_| parts.iter().any(|part| part.text(at).is_some()));
            let id = id.and_then(as_id);
            let of_key = key.as_ref().and_then(|key| self.row_of(key, patch.earlier_rows));
            let of_id = id.and_then(|id| self.by_id.get(&id)).copied();
            doubts.torn.extend((key.is_some() && of_id.is_some() && of_id != of_key).then_some(at));
            let row = of_key.or(of_id).unwrap_or_else(|| {
                doubts.nameless.extend((key.is_none() && !key_fields.is_empty()).then_some(at));
                doubts.alike.extend(key.as_ref().and_then(|key| {
                    Some((at, key[0].clone()?, self.by_spelling.get(&spelling(key)?)?.clone()))
                }));
                self.add(key, id)
            });
            doubts.repeated.extend((!seen.insert(row)).then_some(at));
            patch.rows.push(row);
        }
        doubts
    }

    /// Returns the row with this key. A key that matches only after Unicode normalization finds
    /// just the rows of earlier tables.
    fn row_of(&self, key: &Key, earlier_rows: u32) -> Option<u32> {
        let alike = || self.by_composed_key.get(&composed(key)).filter(|&&row| row < earlier_rows);
        self.by_key.get(key).or_else(alike).copied()
    }

    fn add(&mut self, key: Option<Key>, id: Option<u32>) -> u32 {
        let (row, id) = (self.ids.len() as u32, id.unwrap_or(self.last_id.saturating_add(1)));
        self.last_id = self.last_id.max(id);
        self.ids.push(id);
        self.by_id.insert(id, row);
        self.by_composed_key.extend(key.as_ref().map(|key| (composed(key), row)));
        self.by_key.extend(key.map(|key| (key, row)));
        row
    }
}

/// The rows of a patch that do not clearly identify exactly one entity.
#[derive(Default)]
struct Doubts {
    nameless: Vec<usize>,
    /// Rows whose key and id belong to different entities.
    torn: Vec<usize>,
    /// New rows whose keys look like typos: the row, its key, and the similar existing key.
    alike: Vec<(usize, Datum, Datum)>,
    repeated: Vec<usize>,
}

impl Doubts {
    fn report(self, kind: &str, table: &Table, found: &mut Vec<Diagnostic>) {
        let mut errors = |rows, code, message: String, hint: &str| {
            report(found, rows, |row| {
                table.locate_row(row, Diagnostic::error(code, &message).with_hint(hint))
            });
        };
        let nameless = format!("this row does not say which `{kind}` it is for");
        errors(self.nameless, "bad-table", nameless, "give its key");
        let torn = format!("the `{kind}` with this id has another key");
        errors(self.torn, "bad-table", torn, "give only one of them");
        let repeated = format!("an earlier row of this table is for the same `{kind}`");
        errors(self.repeated, "duplicate-key", repeated, "join the two rows");
        report(found, self.alike, |(row, own, twin)| {
            let warning =
                Diagnostic::warning("unknown-key", format!("this row adds a new `{kind}`"))
                    .with_hint(format!("did you mean `{}`?", twin.text()));
            let why = disguise_hint(own.text(), twin.text());
            table.locate_row(row, why.into_iter().fold(warning, Diagnostic::with_hint))
        });
    }
}
