//! Writes a state. Kinds and fields go in the order of their names, and rows in canonical order,
//! so equal states give equal bytes.

use ordain_check::{Field, FieldId, KindId, Purpose, StorageClass, Type};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::{FORMAT, MAGIC, tag};
use crate::{Column, Runs, State};

/// While hashing, the buffer is flushed to the hasher at this size, so that it stays in the CPU
/// cache.
const BUFFER_BYTES: usize = 1 << 16;

impl State {
    pub fn hash(&self) -> u128 {
        self.digest(|writer| writer.body())
    }

    fn digest(&self, write: impl FnOnce(&mut Writer)) -> u128 {
        let mut hasher = Xxh3::new();
        let mut writer = Writer { state: self, out: Vec::new(), hasher: Some(&mut hasher) };
        write(&mut writer);
        let rest = writer.out;
        hasher.update(&rest);
        hasher.digest128()
    }

    /// The digest of each kind's ids and of each saved column, by name.
    pub fn column_hashes(&self) -> Vec<(String, u128)> {
        let schema = &self.schema;
        let ids = schema.kind_ids().skip(1).map(|kind| {
            (format!("{}.id", schema[kind].name), self.digest(|writer| writer.ids(kind)))
        });
        let fields =
            (0..schema.fields.len() as u32).map(FieldId).filter(|&field| schema.is_saved(field));
        let fields = fields.map(|field| {
            (schema.full_name(field), self.digest(|writer| writer.field(schema[field].kind, field)))
        });
        let mut hashes: Vec<_> = ids.chain(fields).collect();
        hashes.sort();
        hashes
    }

    pub fn save(&self) -> Vec<u8> {
        let mut out = Vec::with_capacity(self.bytes as usize);
        out.extend(MAGIC);
        out.extend(FORMAT.to_le_bytes());
        let mut writer = Writer { state: self, out, hasher: None };
        writer.section(Writer::header);
        writer.section(Writer::body);
        writer.out
    }
}

struct Writer<'a> {
    state: &'a State,
    out: Vec<u8>,
    hasher: Option<&'a mut Xxh3>,
}

impl Writer<'_> {
    fn drain(&mut self) {
        if let Some(hasher) = self.hasher.as_mut().filter(|_| self.out.len() >= BUFFER_BYTES) {
            hasher.update(&self.out);
            self.out.clear();
        }
    }

    fn count(&mut self, count: usize) {
        self.out.extend((count as u32).to_le_bytes());
    }

    fn text(&mut self, text: &str) {
        self.count(text.len());
        self.out.extend(text.as_bytes());
        self.drain();
    }

    fn values<T: Copy, const N: usize>(
        &mut self,
        rows: &Runs,
        column: &[T],
        bytes: impl Fn(T) -> [u8; N],
    ) {
        for piece in rows.ranges().iter().flat_map(|range| {
            column[range.start as usize..range.end as usize].chunks(BUFFER_BYTES / N)
        }) {
            self.out.extend(piece.iter().flat_map(|&value| bytes(value)));
            self.drain();
        }
    }

    /// Writes a section: the length of the bytes that `contents` writes, those bytes, and their
    /// checksum.
    fn section(&mut self, contents: impl FnOnce(&mut Self)) {
        let header = self.out.len();
        self.out.extend(0_u64.to_le_bytes());
        let start = self.out.len();
        contents(self);
        let length = (self.out.len() - start) as u64;
        self.out[header..start].copy_from_slice(&length.to_le_bytes());
        let checksum = xxh3_128(&self.out[start..]);
        self.out.extend(checksum.to_le_bytes());
    }

    fn header(&mut self) {
        self.count(self.state.packages.len());
        for package in self.state.packages.iter() {
            self.out.push(package.role as u8);
            self.text(&package.name);
            self.text(&package.version);
            self.text(&package.migrated_to);
        }
        self.out.push(self.state.is_interrupted.into());
    }

    fn body(&mut self) {
        let (state, schema) = (self.state, &self.state.schema);
        self.out
            .extend([state.seed, state.tick, state.calls].into_iter().flat_map(u64::to_le_bytes));
        let saved_name =
            |kind: KindId| if kind == KindId::GLOBALS { "" } else { schema[kind].name.as_str() };
        let mut kinds: Vec<_> = schema.kind_ids().collect();
        kinds.sort_by_key(|&kind| saved_name(kind));
        self.count(kinds.len());
        for kind in kinds {
            self.text(saved_name(kind));
            self.ids(kind);
            let mut fields: Vec<_> = schema[kind].all_fields().collect();
            fields.retain(|&field| schema.is_saved(field));
            fields.sort_by_key(|&field| &schema[field].name);
            self.count(fields.len());
            fields.into_iter().for_each(|field| self.field(kind, field));
        }
    }

    fn ids(&mut self, kind: KindId) {
        self.out.extend(self.state.table(kind).last_id.to_le_bytes());
        self.count(self.state.count(kind));
        self.values(self.state.all(kind), self.state.ids(kind), u32::to_le_bytes);
    }

    fn field(&mut self, kind: KindId, field: FieldId) {
        let (state, schema, column) = (self.state, &self.state.schema, self.state.column(field));
        self.text(&schema[field].name);
        let content = if schema.is_content(kind) { tag::CONTENT } else { 0 };
        let label = if schema.label(kind) == Some(field) { tag::LABEL | content } else { 0 };
        self.column(label, &schema[field].ty, column, state.all(kind), state.ids(kind).len());
    }

    /// Writes a column's type tag, combined with `flags`, and then its values in `rows`. `slots` is
    /// the column's full length.
    fn column(&mut self, flags: u8, ty: &Type, column: &Column, rows: &Runs, slots: usize) {
        let (state, schema) = (self.state, &self.state.schema);
        match ty.storage_class() {
            Some(StorageClass::Bool) if let Column::Flags(set) = column => {
                self.out.push(flags | tag::BOOL);
                let mut bytes = vec![0; slots];
                set.iter().for_each(|slot| bytes[slot as usize] = 1);
                self.values(rows, &bytes, |byte| [byte]);
            }
            Some(StorageClass::Bool) => {
                self.out.push(flags | tag::BOOL);
                self.values(rows, column.bools(), |truth| [truth.into()]);
            }
            Some(StorageClass::Text) => {
                self.out.push(flags | tag::TEXT);
                rows.slots().for_each(|slot| self.text(&column.texts()[slot as usize]));
            }
            Some(StorageClass::Enum(id)) => {
                self.out.push(flags | tag::ENUM);
                self.count(schema[id].members.len());
                schema[id].member_names().for_each(|member| self.text(member));
                self.values(rows, column.words(), u32::to_le_bytes);
            }
            Some(StorageClass::Link(target)) => {
                self.out.push(flags | tag::LINK);
                self.text(&schema[target].name);
                let ids = state.ids(target);
                self.values(rows, column.words(), |slot| {
                    ids.get(slot as usize).map_or([0; 4], |id| id.to_le_bytes())
                });
            }
            Some(StorageClass::Number) => {
                self.out.push(flags | tag::NUMBER);
                self.values(rows, column.numbers(), f64::to_le_bytes);
            }
            Some(StorageClass::List) => {
                self.out.push(flags | tag::LIST);
                let element = ty.element().unwrap_or(ty);
                let mut elements = Column::filled(
                    &Field::new("".into(), KindId::GLOBALS, element.clone(), Purpose::Cache),
                    0,
                );
                let mut all = Runs::default();
                for list in rows.slots().filter_map(|slot| column.get(slot)) {
                    self.count(list.list().len());
                    self.drain();
                    list.list().iter().for_each(|element| elements.push(element));
                    all.push(all.len() as u32..(all.len() + list.list().len()) as u32);
                }
                self.column(0, element, &elements, &all, all.len());
            }
            None => unreachable!("only a cache has a type that no field can be declared with"),
        }
    }
}
