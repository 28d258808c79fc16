//! The `State` type, which holds all the tables of a world, and its accessors.

use std::sync::{Arc, OnceLock};

use ordain_builtins::{Datum, NONE};
use ordain_check::{FieldId, KindId, Schema, Type};

use crate::bits::Bits;
use crate::collections::heap_bytes;
use crate::compact::Waste;
use crate::family::Family;
use crate::index::Index;
use crate::journal::Journal;
use crate::keys::KeyIndex;
use crate::undo::UndoLog;
use crate::{Column, Runs, Shared, SiblingRuns};

/// The highest entity id. Ids and slots are 32 bits wide, and the highest values are reserved for
/// sentinels such as `NONE`.
pub const MOST_IDS: u32 = 4_000_000_000;

/// The estimated bytes for an entity's id and index entries, in addition to its fields.
const ROW_OVERHEAD: u64 = 32;

#[derive(Clone, Debug)]
pub struct State {
    pub seed: u64,
    pub tick: u64,
    /// Counts the host's calls, so that each call draws different random numbers.
    pub calls: u64,
    /// Whether a tick was stopped half-way, and the host has yet to accept that. It is not hashed.
    pub is_interrupted: bool,
    /// The kind and slot of the pending event that is running. Unlike other pending events, it is
    /// not cancelled when an entity among its arguments is destroyed.
    pub happening: Option<(KindId, u32)>,
    /// The game and the mods that this world has run under. They are saved, but not hashed.
    pub packages: Arc<[crate::PackageRecord]>,
    pub(crate) schema: Arc<Schema>,
    pub(crate) tables: Vec<Table>,
    pub(crate) columns: Vec<Column>,
    pub(crate) indexes: Vec<Index>,
    /// Caches `is_plain_number` for each field, as asking the schema takes several memory reads.
    pub(crate) plain_numbers: Arc<[bool]>,
    pub(crate) fragmented: Vec<KindId>,
    /// The cost of reading fragmented tables since they were last considered for compaction.
    pub(crate) recent_waste: Waste,
    /// No timed modifier ends before this tick.
    pub(crate) next_expiry: u64,
    pub(crate) destructions: u64,
    /// The bytes that count toward the memory limit. They are computed from the living entities,
    /// not from allocations, so that they are the same on every platform.
    pub(crate) bytes: u64,
    pub(crate) most_bytes: u64,
    pub(crate) hasher: foldhash::fast::RandomState,
    pub(crate) undo: UndoLog,
    pub(crate) journal: Journal,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    pub ids: Shared<Vec<u32>>,
    pub dead: Arc<Bits>,
    pub live: usize,
    pub last_id: u32,
    pub row_bytes: u64,
    pub family: Arc<Family>,
    pub is_fragmented: bool,
    pub waste: Waste,
    /// `canonical` and `sibling_runs` are caches. A scan of the whole table builds them, and a
    /// change to its rows drops them.
    pub canonical: OnceLock<Arc<Runs>>,
    pub sibling_runs: OnceLock<Arc<SiblingRuns>>,
    /// All slots, dead ones included, in id order. Like `by_key`, this index is built on first use
    /// and then kept up to date.
    pub by_id: OnceLock<Arc<Vec<u32>>>,
    pub by_key: OnceLock<Arc<KeyIndex>>,
}

impl State {
    /// A world with no entities, whose globals have their defaults.
    pub fn new(schema: Arc<Schema>, seed: u64, most_bytes: u64) -> Self {
        let table = |kind: KindId| {
            let fields = schema[kind].fields.iter().map(|&field| {
                let totals = schema[field].item_totals.len() as u64;
                Column::width(&schema[field].ty) + totals * Column::width(&Type::Number)
            });
            // A sparse field is counted as if every entity had set it, with one bit for a bool.
            let bits = |&field: &FieldId| {
                let ty = &schema[field].ty;
                if *ty == Type::Bool { 1 } else { 8 * Column::width(ty) }
            };
            let sparse = schema[kind].sparse_fields.iter().map(bits).sum::<u64>() / 8;
            let family = Family::new(schema[kind].is_hidden).into();
            Table {
                row_bytes: ROW_OVERHEAD + fields.sum::<u64>() + sparse,
                family,
                ..Table::default()
            }
        };
        let mut tables: Vec<_> = schema.kind_ids().map(table).collect();
        let globals = &mut tables[KindId::GLOBALS.index()];
        (globals.ids, globals.live, globals.last_id) = (vec![1].into(), 1, 1);
        let is_plain_number = |field| schema.is_plain(field) && schema[field].ty == Type::Number;
        let mut state = Self {
            seed,
            tick: 0,
            calls: 0,
            is_interrupted: false,
            happening: None,
            packages: Arc::default(),
            tables,
            columns: schema
                .fields
                .iter()
                .map(|field| Column::filled(field, usize::from(field.kind == KindId::GLOBALS)))
                .collect(),
            indexes: vec![Index::default(); schema.fields.len()],
            plain_numbers: (0..schema.fields.len() as u32)
                .map(FieldId)
                .map(is_plain_number)
                .collect(),
            schema,
            fragmented: Vec::new(),
            recent_waste: Waste::default(),
            next_expiry: 0,
            destructions: 0,
            bytes: 0,
            most_bytes,
            hasher: Default::default(),
            undo: UndoLog::default(),
            journal: Journal::default(),
        };
        state.add_items();
        state.count_bytes();
        state
    }

    /// Recomputes the bytes that count toward the memory limit. The state must have no dead slots.
    pub(crate) fn count_bytes(&mut self) {
        let rows = self.tables.iter().map(|table| table.live as u64 * table.row_bytes);
        let texts = self.columns.iter().filter_map(Column::as_texts).flatten();
        let fields = (0..)
            .map(FieldId)
            .zip(&self.schema.fields)
            .filter(|(_, field)| field.collection.is_some());
        let lists = fields.map(|(id, field)| {
            let slots = 0..self.count(field.kind) as u32;
            slots.filter_map(|slot| self.get(id, slot)).map(|list| heap_bytes(field, &list)).sum()
        });
        self.bytes = rows.chain(texts.map(|text| text.len() as u64)).chain(lists).sum();
    }

    #[inline]
    pub fn schema(&self) -> &Arc<Schema> {
        &self.schema
    }

    #[inline]
    pub(crate) fn table(&self, kind: KindId) -> &Table {
        &self.tables[kind.index()]
    }

    /// How many entities of a kind there are.
    #[inline]
    pub fn count(&self, kind: KindId) -> usize {
        self.table(kind).live
    }

    /// Returns whether a kind has the very same rows in another state, which is a clone of this one or
    /// its original. It may be false for rows that are merely equal.
    pub fn shares_rows(&self, other: &Self, kind: KindId) -> bool {
        let (own, other) = (self.table(kind), other.table(kind));
        Shared::ptr_eq(&own.ids, &other.ids) && Arc::ptr_eq(&own.dead, &other.dead)
    }

    /// The id in each slot, dead slots included.
    #[inline]
    pub fn ids(&self, kind: KindId) -> &[u32] {
        &self.table(kind).ids
    }

    /// The value in each slot, dead slots included.
    #[inline]
    pub fn column(&self, field: FieldId) -> &Column {
        &self.columns[field.index()]
    }

    #[inline]
    pub fn get(&self, field: FieldId, slot: u32) -> Option<Datum> {
        self.column(field).get(slot)
    }

    #[inline]
    pub fn is_alive(&self, kind: KindId, slot: u32) -> bool {
        self.living(kind)(slot)
    }

    /// Returns a function that computes [`Self::is_alive`], with the table looked up only once.
    #[inline(always)]
    pub fn living(&self, kind: KindId) -> impl Fn(u32) -> bool {
        let (slots, dead) = (self.ids(kind).len(), self.gaps(kind));
        move |slot| (slot as usize) < slots && !dead.contains(slot)
    }

    /// Returns the slot of an entity's parent, or `NONE`.
    #[inline]
    pub fn parent(&self, kind: KindId, slot: u32) -> u32 {
        self.schema[kind].parent.map_or(NONE, |link| self.column(link).words()[slot as usize])
    }

    /// The parent in each slot; empty for a kind with no parent link.
    #[inline]
    pub(crate) fn parents(&self, kind: KindId) -> &[u32] {
        self.schema[kind].parent.map_or(&[], |link| self.column(link).words())
    }

    /// Returns a counter that increases whenever entities are destroyed. Code that holds slots uses
    /// it to know when to check that they are still alive.
    pub fn destructions(&self) -> u64 {
        self.destructions
    }

    /// The bytes that the memory limit still allows.
    pub fn spare_bytes(&self) -> u64 {
        self.most_bytes.saturating_sub(self.bytes)
    }

    /// The slot of the living entity with this id.
    #[inline]
    pub fn slot_of(&self, kind: KindId, id: u32) -> Option<u32> {
        // Ids are often dense and in slot order, and then no search is needed.
        let (table, guess) = (self.table(kind), id.wrapping_sub(1));
        if table.ids.get(guess as usize) == Some(&id) {
            return (!table.dead.contains(guess)).then_some(guess);
        }
        self.search_slot(kind, id)
    }

    fn search_slot(&self, kind: KindId, id: u32) -> Option<u32> {
        let (ids, guess) = (self.ids(kind), id.wrapping_sub(1));
        let slot = if self.schema[kind].parent.is_none() {
            ids.binary_search(&id).ok()? as u32
        } else {
            let by_id = self.by_id(kind);
            let at_guess = by_id.get(guess as usize).filter(|&&slot| ids[slot as usize] == id);
            *at_guess.or_else(|| {
                by_id.get(by_id.binary_search_by_key(&id, |&slot| ids[slot as usize]).ok()?)
            })?
        };
        self.is_alive(kind, slot).then_some(slot)
    }

    fn by_id(&self, kind: KindId) -> &[u32] {
        let table = self.table(kind);
        table.by_id.get_or_init(|| {
            let mut slots: Vec<u32> = (0..table.ids.len() as u32).collect();
            slots.sort_by_key(|&slot| table.ids[slot as usize]);
            slots.into()
        })
    }

    /// The slots of the living entities, in the order of their ids.
    pub fn slots_by_id(&self, kind: KindId) -> impl Iterator<Item = u32> {
        self.by_id(kind).iter().copied().filter(move |&slot| self.is_alive(kind, slot))
    }
}
