//! Builds a state from whole columns, as read from data files and saves.

use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId};
use std::fmt;

use crate::collections::heap_bytes;
use crate::{Column, MOST_IDS, Map, Shared, State};

/// A state under construction. Its rows may be in any order and are not yet validated, and its
/// links hold row numbers.
pub struct Draft(State);

/// What is wrong with a row of a draft.
#[derive(Debug)]
pub struct Flaw {
    pub kind: KindId,
    pub row: u32,
    pub problem: Problem,
}

#[derive(Clone, Copy, Debug)]
pub enum Problem {
    /// The earlier row with this number has the same key.
    DuplicateKey(u32),
    MissingParent,
    ParentCycle,
}

/// Displays the rest of a sentence whose subject is the entity, such as "has a duplicate key".
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::DuplicateKey(_) => "has a duplicate key",
            Self::MissingParent => "lacks the parent that it needs",
            Self::ParentCycle => "is its own ancestor",
        })
    }
}

impl Draft {
    /// Starts from a state whose tables are all compact. Its slots become the draft's first rows.
    pub fn new(compact: State) -> Self {
        Self(compact)
    }

    /// Returns the bytes that `rows` default rows count toward the memory limit, without their
    /// texts.
    pub(crate) fn bytes_of_rows(&self, kind: KindId, rows: usize) -> u64 {
        let fields = self.0.schema[kind].fields.iter().map(|&field| &self.0.schema[field]);
        // Each row gets its own copy of a default list, whereas a default text is shared.
        let lists = fields
            .filter(|field| field.collection.is_some())
            .map(|field| heap_bytes(field, &field.default));
        (rows as u64).saturating_mul(self.0.table(kind).row_bytes + lists.sum::<u64>())
    }

    /// Fills a kind with one row of default values for each of the distinct `ids`. Returns `false`
    /// if the rows would exceed the memory limit.
    #[must_use]
    pub fn add_rows(&mut self, kind: KindId, ids: Vec<u32>, last_id: u32) -> bool {
        let bytes = self.bytes_of_rows(kind, ids.len());
        let state = &mut self.0;
        if bytes > state.spare_bytes() {
            return false;
        }
        state.bytes += bytes;
        for field in state.schema[kind].all_fields() {
            state.columns[field.index()] = Column::filled(&state.schema[field], ids.len());
        }
        let table = &mut state.tables[kind.index()];
        (table.live, table.ids, table.last_id) = (ids.len(), Shared::new(ids), last_id);
        true
    }

    /// Adds a row of default values and returns its number, or `None` if memory or ids have run
    /// out. The row gets the id `wanted` if that is higher than any so far, and otherwise the next
    /// id.
    pub fn append(&mut self, kind: KindId, wanted: u32) -> Option<u32> {
        let bytes = self.bytes_of_rows(kind, 1);
        let state = &mut self.0;
        let id = wanted.max(state.table(kind).last_id + 1);
        if bytes > state.spare_bytes() || id > MOST_IDS {
            return None;
        }
        state.bytes += bytes;
        for &field in &state.schema[kind].fields {
            state.columns[field.index()].push(&state.schema[field].default);
        }
        let table = &mut state.tables[kind.index()];
        Shared::make_mut(&mut table.ids).push(id);
        table.by_id.take();
        (table.live, table.last_id) = (table.live + 1, id);
        Some(table.live as u32 - 1)
    }

    /// Sets one value, which must be valid for its field.
    pub fn set(&mut self, field: FieldId, row: u32, value: &Datum) {
        self.0.columns[field.index()].set(row, value);
    }

    /// Replaces a column. The new column must have a valid value for each row.
    pub fn set_column(&mut self, field: FieldId, column: Column) {
        self.0.columns[field.index()] = column;
    }

    pub fn column(&self, field: FieldId) -> &Column {
        self.0.column(field)
    }

    pub fn ids(&self, kind: KindId) -> &[u32] {
        self.0.ids(kind)
    }

    pub fn finish(self) -> Result<State, Vec<Flaw>> {
        let mut state = self.0;
        let kinds = state.schema.kind_ids().skip(1);
        let flaws: Vec<_> = kinds
            .flat_map(|kind| {
                flaws(&state, kind).map(move |(row, problem)| Flaw { kind, row, problem })
            })
            .collect();
        if !flaws.is_empty() {
            return Err(flaws);
        }
        state.normalise_sets();
        for kind in state.schema.kind_ids().skip(1) {
            let rows = 0..state.count(kind) as u32;
            let mut ranked: Vec<_> = rows.clone().map(state.ranks(kind)).zip(rows).collect();
            ranked.sort_unstable();
            let order: Vec<_> = ranked.into_iter().map(|(_, row)| row).collect();
            state.reorder(kind, &order);
        }
        state.count_bytes();
        Ok(state)
    }
}

fn flaws(state: &State, kind: KindId) -> impl Iterator<Item = (u32, Problem)> + use<> {
    let (schema, rows) = (&state.schema, 0..state.count(kind) as u32);
    let mut flaws = Vec::new();
    if schema[kind].parent.is_some_and(|link| schema[link].required) {
        flaws.extend(
            rows.clone()
                .filter(|&row| state.parent(kind, row) == NONE)
                .map(|row| (row, Problem::MissingParent)),
        );
    }
    flaws.extend(
        state
            .duplicate_keys(kind)
            .into_iter()
            .map(|(row, first)| (row, Problem::DuplicateKey(first))),
    );
    if schema.is_tree(kind) {
        let mut reached_by = vec![NONE; rows.len()];
        for start in rows {
            let mut row = start;
            while row != NONE && reached_by[row as usize] == NONE {
                reached_by[row as usize] = start;
                row = state.parent(kind, row);
            }
            flaws.extend(
                (reached_by.get(row as usize) == Some(&start))
                    .then_some((row, Problem::ParentCycle)),
            );
        }
    }
    flaws.into_iter()
}

/// Finds rows by their ids.
pub enum IdMap {
    Dense(Vec<u32>),
    Sparse(Map<u32, u32>),
}

impl IdMap {
    /// Builds the map. Also returns the rows whose id duplicates that of an earlier row.
    pub fn new(ids: &[u32]) -> (Self, Vec<u32>) {
        let highest = ids.iter().max().map_or(0, |&id| id as usize);
        let mut map = if highest <= 4 * ids.len() {
            Self::Dense(vec![NONE; highest + 1])
        } else {
            Self::Sparse(Map::default())
        };
        let mut repeated = Vec::new();
        for (row, &id) in (0..).zip(ids) {
            let first = match &mut map {
                Self::Dense(rows) => &mut rows[id as usize],
                Self::Sparse(rows) => rows.entry(id).or_insert(NONE),
            };
            if *first == NONE { *first = row } else { repeated.push(row) }
        }
        (map, repeated)
    }

    #[inline]
    pub fn row(&self, id: u32) -> Option<u32> {
        match self {
            Self::Dense(rows) => rows.get(id as usize).copied().filter(|&row| row != NONE),
            Self::Sparse(rows) => rows.get(&id).copied(),
        }
    }
}
