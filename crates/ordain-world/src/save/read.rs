//! Reads a save into the rules as they are now, matching everything by name. Nothing in it is
//! trusted: a checksum is easy to forge.

use std::sync::Arc;

use ordain_builtins::NONE;
use ordain_check::{FieldId, KindId, Schema, Type};
use ordain_syntax::Diagnostic;
use xxhash_rust::xxh3::xxh3_128;

use super::{CHECKSUM_BYTES, HEADER_BYTES, MAGIC, VERSION, tag};
use crate::{Column, Draft, Flaw, IdMap, MOST_IDS, Problem, State};

/// Ticks are counted in doubles when rules read them.
const MOST_TICKS: u64 = 1 << 53;

/// A save of another game lacks everything, and a longer list would tell no more.
const MOST_LISTED: usize = 50;

impl State {
    pub fn load(schema: Arc<Schema>, bytes: &[u8], most_bytes: u64) -> Result<State, Diagnostic> {
        let mut input = Input(checked_body(bytes)?);
        let mut empty = State::new(schema.clone(), u64::from_le_bytes(input.take()?), most_bytes);
        (empty.tick, empty.calls) =
            (u64::from_le_bytes(input.take()?), u64::from_le_bytes(input.take()?));
        require(empty.tick < MOST_TICKS && empty.calls < MOST_TICKS)?;
        // The defaults of the globals are there in any world, whatever the limit.
        let most_bytes = most_bytes.max(empty.bytes);
        let mut loader = Loader {
            schema: &schema,
            input,
            draft: Draft::new(empty),
            links: Vec::new(),
            unknown: Vec::new(),
        };
        let mut previous = None;
        for _ in 0..loader.input.count()? {
            let name = loader.input.name_after(&mut previous)?;
            loader.kind(name)?;
        }
        require(loader.input.0.is_empty())?;
        let state = loader.finish()?;
        // Rows were counted as they came, but texts, defaults included, only now.
        if state.bytes > most_bytes { Err(too_large()) } else { Ok(state) }
    }
}

fn bad_save(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("bad-save", message)
}

fn damaged(how: &str) -> Diagnostic {
    bad_save(format!("this save is damaged: {how}")).with_hint("load an earlier save, or a backup")
}

fn require(holds: bool) -> Result<(), Diagnostic> {
    if holds { Ok(()) } else { Err(damaged("its contents make no sense")) }
}

fn too_large() -> Diagnostic {
    Diagnostic::error("limit", "this save needs more than the memory limit")
        .with_hint("raise `memory` under [limits] in ordain.toml")
}

fn mismatch(message: String) -> Diagnostic {
    Diagnostic::error("save-mismatch", message)
        .with_hint("load it with the rules that it was saved with")
}

fn checked_body(bytes: &[u8]) -> Result<&[u8], Diagnostic> {
    if bytes.is_empty() {
        return Err(bad_save("this file is empty, so it is not an Ordain save"));
    }
    if !bytes.iter().zip(MAGIC).all(|(found, wanted)| *found == wanted) {
        return Err(bad_save("this file is not an Ordain save"));
    }
    if bytes.len() < HEADER_BYTES + CHECKSUM_BYTES {
        return Err(damaged("it is cut short"));
    }
    let mut input = Input(&bytes[MAGIC.len()..]);
    let (version, length) = (u32::from_le_bytes(input.take()?), u64::from_le_bytes(input.take()?));
    if version != VERSION {
        return Err(bad_save(format!(
            "this save has format {version}, and this Ordain reads up to format {VERSION}"
        ))
        .with_hint("it is damaged, or it needs a newer Ordain"));
    }
    let (body, checksum) = input.0.split_at(input.0.len() - CHECKSUM_BYTES);
    if length > body.len() as u64 {
        return Err(damaged(&format!("it is cut short by {} byte(s)", length - body.len() as u64)));
    }
    if length < body.len() as u64 {
        return Err(damaged(&format!("it is too long by {} byte(s)", body.len() as u64 - length)));
    }
    if xxh3_128(body).to_le_bytes() != checksum {
        return Err(damaged("its checksum does not match"));
    }
    Ok(body)
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn bytes(&mut self, count: usize) -> Result<&'a [u8], Diagnostic> {
        require(count <= self.0.len())?;
        let taken;
        (taken, self.0) = self.0.split_at(count);
        Ok(taken)
    }

    fn values<const N: usize>(
        &mut self,
        count: usize,
    ) -> Result<impl Iterator<Item = [u8; N]> + use<'a, N>, Diagnostic> {
        Ok(self.bytes(count.saturating_mul(N))?.as_chunks().0.iter().copied())
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Diagnostic> {
        Ok(self.values(1)?.next().unwrap_or([0; N]))
    }

    fn count(&mut self) -> Result<usize, Diagnostic> {
        Ok(u32::from_le_bytes(self.take()?) as usize)
    }

    fn words(&mut self, count: usize) -> Result<Vec<u32>, Diagnostic> {
        Ok(self.values(count)?.map(u32::from_le_bytes).collect())
    }

    fn text(&mut self) -> Result<&'a str, Diagnostic> {
        let length = self.count()?;
        str::from_utf8(self.bytes(length)?).map_err(|_| damaged("a text in it is not UTF-8"))
    }

    fn texts<T: From<&'a str>>(&mut self, count: usize) -> Result<Vec<T>, Diagnostic> {
        (0..count).map(|_| self.text().map(T::from)).collect()
    }

    /// Names rise, which also means that none comes twice.
    fn name_after(&mut self, previous: &mut Option<&'a str>) -> Result<&'a str, Diagnostic> {
        let name = self.text()?;
        require(previous.replace(name) < Some(name)).map(|()| name)
    }
}

struct Loader<'a> {
    schema: &'a Schema,
    input: Input<'a>,
    draft: Draft,
    /// Links as ids, which wait until every kind has been read.
    links: Vec<(FieldId, KindId, Vec<u32>)>,
    unknown: Vec<String>,
}

impl Loader<'_> {
    fn kind(&mut self, name: &str) -> Result<(), Diagnostic> {
        let kind =
            if name.is_empty() { Some(KindId::GLOBALS) } else { self.schema.kind_named(name) };
        let (last_id, rows) = (self.input.count()? as u32, self.input.count()?);
        let ids = self.input.words(rows)?;
        require(
            last_id <= MOST_IDS
                && ids.iter().all(|id| (1..=last_id).contains(id))
                && IdMap::new(&ids).1.is_empty(),
        )?;
        match kind {
            Some(KindId::GLOBALS) => require(rows == 1)?,
            Some(kind) if self.draft.add_rows(kind, ids, last_id) => {}
            Some(_) => return Err(too_large()),
            None if rows == 0 => {}
            None => self.unknown.push(format!("the kind `{name}`")),
        }
        let mut previous = None;
        for _ in 0..self.input.count()? {
            let field_name = self.input.name_after(&mut previous)?;
            let field = kind.and_then(|kind| self.schema[kind].field(field_name));
            if kind.is_some() && field.is_none() && rows > 0 {
                let what =
                    if name.is_empty() { "global `".into() } else { format!("field `{name}.") };
                self.unknown.push(format!("the {what}{field_name}`"));
            }
            self.column(field.filter(|_| rows > 0), rows)?;
        }
        Ok(())
    }

    /// Reads a column, and keeps it if there is a field for it.
    fn column(&mut self, field: Option<FieldId>, rows: usize) -> Result<(), Diagnostic> {
        let [tag] = self.input.take()?;
        let names: Vec<&str> = match tag {
            tag::ENUM => self.input.count().and_then(|members| self.input.texts(members))?,
            tag::LINK => vec![self.input.text()?],
            _ => Vec::new(),
        };
        let column = match tag {
            tag::NUMBER => {
                Column::Number(Arc::new(self.input.values(rows)?.map(f64::from_le_bytes).collect()))
            }
            tag::BOOL => {
                Column::Bool(Arc::new(self.input.values(rows)?.map(|[byte]| byte != 0).collect()))
            }
            tag::TEXT => Column::Text(Arc::new(self.input.texts(rows)?)),
            tag::ENUM | tag::LINK => Column::Word(Arc::new(self.input.words(rows)?)),
            _ => return require(false),
        };
        let Some(field) = field else { return Ok(()) };
        match (tag, &self.schema[field].ty, column) {
            (tag::NUMBER, Type::Number, Column::Number(mut numbers)) => {
                for number in Arc::make_mut(&mut numbers) {
                    require(number.is_finite())?;
                    let refit = self.schema[field].fit.checked(*number);
                    *number = refit.map_err(|cause| {
                        mismatch(format!("in `{}`, {cause}", self.schema.full_name(field)))
                    })?;
                }
                self.draft.set_column(field, Column::Number(numbers));
            }
            (tag::BOOL, Type::Bool, column) | (tag::TEXT, Type::Text, column) => {
                self.draft.set_column(field, column)
            }
            (tag::ENUM, Type::Enum(id), column) => {
                self.members(field, *id, &names, column.words())?
            }
            (tag::LINK, Type::Entity(target), Column::Word(ids))
                if self.schema[*target].name == names[0] =>
            {
                self.links.push((field, *target, Arc::unwrap_or_clone(ids)));
            }
            _ => self.unknown.push(format!("`{}` with another type", self.schema.full_name(field))),
        }
        Ok(())
    }

    fn members(
        &mut self,
        field: FieldId,
        id: ordain_check::EnumId,
        saved: &[&str],
        words: &[u32],
    ) -> Result<(), Diagnostic> {
        require(words.iter().all(|&word| (word as usize) < saved.len()))?;
        let mut members: Vec<_> = saved.iter().map(|name| self.schema[id].member(name)).collect();
        let words = words.iter().map(|&word| {
            *members[word as usize].get_or_insert_with(|| {
                self.unknown.push(format!(
                    "the member `{}` in `{}`",
                    saved[word as usize],
                    self.schema.full_name(field)
                ));
                0
            })
        });
        let column = Column::Word(Arc::new(words.collect()));
        self.draft.set_column(field, column);
        Ok(())
    }

    fn finish(mut self) -> Result<State, Diagnostic> {
        if !self.unknown.is_empty() {
            let more = self.unknown.len().saturating_sub(MOST_LISTED);
            self.unknown.truncate(MOST_LISTED);
            self.unknown.extend((more > 0).then(|| format!("and {more} more")));
            return Err(mismatch(format!(
                "this save holds what the rules no longer declare: {}",
                self.unknown.join(", ")
            )));
        }
        for (field, target, mut links) in self.links {
            let (rows, _) = IdMap::new(self.draft.ids(target));
            for link in &mut links {
                *link = if *link == 0 {
                    NONE
                } else {
                    rows.row(*link).ok_or_else(|| damaged("a link in it leads nowhere"))?
                };
            }
            self.draft.set_column(field, Column::Word(links.into()));
        }
        self.draft.finish().map_err(|flaws| {
            let Flaw { kind, problem, .. } = &flaws[0];
            let problem = match problem {
                Problem::DuplicateKey(_) => "has a duplicate key",
                Problem::MissingParent => "lacks the parent that it needs",
                Problem::ParentCycle => "is its own ancestor",
            };
            mismatch(format!(
                "under these rules, a `{}` in this save {problem}",
                self.schema[*kind].name
            ))
        })
    }
}
