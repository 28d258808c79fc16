//! Puts a save into the rules as they are now, matching everything by name.

use std::sync::Arc;

use ordain_builtins::NONE;
use ordain_check::{Enum, EnumId, Field, FieldId, KindId, Purpose, Schema, Type};
use ordain_syntax::Diagnostic;

use super::read::{Saved, SavedField, SavedKind, damaged, read};
use super::tag;
use crate::{Column, Draft, Flaw, IdMap, Map, Problem, State};

/// A save of another game lacks everything, and a longer list would tell no more.
const MOST_LISTED: usize = 50;

/// What to do with what a save holds and the rules do not declare.
pub enum Unknown<'a> {
    Refuse,
    /// A warning lists it.
    Drop(&'a mut Vec<Diagnostic>),
}

impl State {
    pub fn load(
        schema: Arc<Schema>,
        bytes: &[u8],
        most_bytes: u64,
        unknown: Unknown,
    ) -> Result<State, Diagnostic> {
        load(schema, read(bytes)?, most_bytes, unknown)
    }

    /// A save with no rules: its schema is what it says of itself.
    pub fn of_save(bytes: &[u8]) -> Result<State, Diagnostic> {
        let saved = read(bytes)?;
        load(schema_of(&saved)?.into(), saved, u64::MAX, Unknown::Refuse)
    }
}

fn schema_of(saved: &Saved) -> Result<Schema, Diagnostic> {
    let mut schema = Schema::default();
    let globals = schema.add_kind("global".into());
    let add = |kind: &SavedKind| {
        if kind.name.is_empty() { globals } else { schema.add_kind(kind.name.into()) }
    };
    let kinds: Vec<_> = saved.kinds.iter().map(add).collect();
    for (kind, field) in saved
        .kinds
        .iter()
        .zip(&kinds)
        .flat_map(|(saved, &kind)| saved.fields.iter().map(move |field| (kind, field)))
    {
        let ty = match field.tag {
            tag::NUMBER => Type::Number,
            tag::BOOL => Type::Bool,
            tag::TEXT => Type::Text,
            tag::ENUM => {
                schema.enums.push(Enum::new(
                    field.name.into(),
                    field.names.iter().map(|&name| name.into()).collect(),
                ));
                Type::Enum(EnumId(schema.enums.len() as u32 - 1))
            }
            _ => {
                let target = saved
                    .kinds
                    .binary_search_by_key(&field.names[0], |kind| kind.name)
                    .ok()
                    .filter(|&at| kinds[at] != globals);
                Type::Entity(kinds[target.ok_or_else(|| damaged("a link in it leads nowhere"))?])
            }
        };
        let purpose = if field.name.contains(' ') { Purpose::Hidden } else { Purpose::Declared };
        let id = schema.add_field(Field::new(field.name.into(), kind, ty, purpose));
        if field.is_label {
            schema[kind].key = vec![id];
        }
    }
    Ok(schema)
}

fn load(
    schema: Arc<Schema>,
    saved: Saved,
    most_bytes: u64,
    unknown: Unknown,
) -> Result<State, Diagnostic> {
    let mut empty = State::new(schema.clone(), saved.seed, most_bytes);
    (empty.tick, empty.calls) = (saved.tick, saved.calls);
    // The defaults of the globals are there in any world, whatever the limit.
    let most_bytes = most_bytes.max(empty.bytes);
    let mut loader = Loader {
        schema: &schema,
        draft: Draft::new(empty),
        links: Vec::new(),
        unknown: Vec::new(),
    };
    let kinds: Map<_, _> = schema
        .kind_ids()
        .map(|kind| (if kind == KindId::GLOBALS { "" } else { &*schema[kind].name }, kind))
        .collect();
    saved
        .kinds
        .into_iter()
        .try_for_each(|kind| loader.kind(kinds.get(kind.name).copied(), kind))?;
    if let Some(list) = listed(std::mem::take(&mut loader.unknown)) {
        let Unknown::Drop(warnings) = unknown else {
            return Err(mismatch(format!("this save holds what the rules no longer declare: {list}"))
                .with_hint("for a field with a new name, say `was oldName`; to lose the rest, pass --drop-unknown"));
        };
        warnings.push(Diagnostic::warning(
            "save-mismatch",
            format!("dropped what the rules no longer declare: {list}"),
        ));
    }
    let mut state = loader.finish()?;
    state.rebuild_modifiers();
    // Rows were counted as they came, but texts, defaults included, only now.
    if state.bytes > most_bytes { Err(too_large()) } else { Ok(state) }
}

fn listed(mut items: Vec<String>) -> Option<String> {
    let more = items.len().saturating_sub(MOST_LISTED);
    items.truncate(MOST_LISTED);
    items.extend((more > 0).then(|| format!("and {more} more")));
    (!items.is_empty()).then(|| items.join(", "))
}

fn too_large() -> Diagnostic {
    Diagnostic::error("limit", "this save needs more than the memory limit")
        .with_hint("raise `memory` under [limits] in ordain.toml")
}

fn mismatch(message: String) -> Diagnostic {
    Diagnostic::error("save-mismatch", message)
        .with_hint("load it with the rules and mods that it was saved with")
}

/// What a hidden kind or field is for, such as "the modifier `drilled`".
fn owner_of(hidden: &str) -> Option<String> {
    let mut words = hidden.split(' ');
    let (what, name) =
        (words.next().filter(|what| matches!(*what, "modifier" | "event"))?, words.next()?);
    Some(format!("the {what} `{name}`"))
}

struct Loader<'a> {
    schema: &'a Schema,
    draft: Draft,
    /// Links as ids, which wait until every kind has been read.
    links: Vec<(FieldId, KindId, Vec<u32>)>,
    unknown: Vec<String>,
}

impl Loader<'_> {
    fn kind(
        &mut self,
        kind: Option<KindId>,
        SavedKind { name, last_id, ids, fields }: SavedKind,
    ) -> Result<(), Diagnostic> {
        let is_empty = ids.is_empty();
        let Some(kind) = kind else {
            self.unknown.extend(
                (!is_empty).then(|| owner_of(name).unwrap_or_else(|| format!("the kind `{name}`"))),
            );
            return Ok(());
        };
        if kind != KindId::GLOBALS && !self.draft.add_rows(kind, ids, last_id) {
            return Err(too_large());
        }
        let schema = self.schema;
        let names: Vec<_> = fields.iter().map(|field| field.name).collect();
        let is_saved = |name: &str| names.binary_search(&name).is_ok();
        let renamed = schema.declared_fields(kind).filter(|&field| !is_saved(&schema[field].name));
        let mut heirs = Map::<_, Vec<_>>::default();
        for field in renamed {
            if let Some(old) = schema[field].was.iter().find(|name| is_saved(name)) {
                heirs.entry(old.as_str()).or_default().push(field);
            }
        }
        for saved in fields.into_iter().filter(|_| !is_empty) {
            let own = schema[kind]
                .field(saved.name)
                .filter(|&field| schema[field].purpose != Purpose::Cache);
            match (own, heirs.get(saved.name)) {
                (own, Some(heirs)) => {
                    heirs.iter().try_for_each(|&field| self.column(field, saved.clone()))?;
                    // The old name may now be that of a field of another type, and nothing is lost by that.
                    let lost = self.unknown.len();
                    own.into_iter().try_for_each(|field| self.column(field, saved.clone()))?;
                    self.unknown.truncate(lost);
                }
                (Some(field), _) => self.column(field, saved)?,
                _ if saved.name.contains(' ') => {
                    self.unknown.extend(
                        owner_of(saved.name).filter(|_| saved.column.bools().contains(&true)),
                    );
                }
                _ if name.is_empty() => self.unknown.push(format!("the global `{}`", saved.name)),
                _ => self.unknown.push(format!("the field `{name}.{}`", saved.name)),
            }
        }
        Ok(())
    }

    fn column(
        &mut self,
        field: FieldId,
        SavedField { tag, names, column, .. }: SavedField,
    ) -> Result<(), Diagnostic> {
        match (tag, &self.schema[field].ty, column) {
            (tag::NUMBER, Type::Number, Column::Number(mut numbers)) => {
                for number in numbers.make_mut() {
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
            (tag::ENUM, Type::Enum(id), column) => self.members(field, *id, &names, column.words()),
            (tag::LINK, Type::Entity(target), Column::Word(ids))
                if self.schema[*target].name == names[0] =>
            {
                self.links.push((field, *target, Arc::unwrap_or_clone(ids)));
            }
            _ => self.unknown.push(format!("`{}` with another type", self.schema.full_name(field))),
        }
        Ok(())
    }

    /// A member that is gone becomes the default.
    fn members(&mut self, field: FieldId, id: EnumId, saved: &[&str], words: &[u32]) {
        let mut members: Vec<_> = saved.iter().map(|name| self.schema[id].member(name)).collect();
        let words = words.iter().map(|&word| {
            *members[word as usize].get_or_insert_with(|| {
                self.unknown.push(format!(
                    "the member `{}` in `{}`",
                    saved[word as usize],
                    self.schema.full_name(field)
                ));
                self.schema[field].default.word()
            })
        });
        let column = Column::Word(Arc::new(words.collect()));
        self.draft.set_column(field, column);
    }

    fn finish(mut self) -> Result<State, Diagnostic> {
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
