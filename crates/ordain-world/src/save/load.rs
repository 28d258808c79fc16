//! Loads a save under the current rules, matching kinds, fields and enum members by name.

use ordain_builtins::{Datum, NONE, format_number};
use ordain_check::tree::ABSENT;
use ordain_check::{Enum, FieldId, KindId, Limits, Schema, StorageClass};
use ordain_syntax::wording::{and_more, counted};
use ordain_syntax::{Diagnostic, quoted};

use super::is_hidden_name;
use super::items::SavedItems;
use super::losses::{Losses, Strays, changed, mismatch, owner_of, shortened};
use super::matching::{self, field_source, kind_sources, member_named};
use super::read::{
    Saved, SavedField, SavedKind, Texts, Values, Words, damaged, read, require, too_large,
};
use super::schema::schema_of;
use crate::collections::element_bytes;
use crate::{Column, Draft, Flaw, IdMap, Numbers, Shared, State};

/// A warning shows this many of the values that it is about.
const MOST_EXAMPLES: usize = 3;

/// What to do with saved data that the rules do not declare.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unknown {
    Refuse,
    /// Drop the data, and list it in a warning.
    Drop,
}

pub struct Loaded {
    /// The loaded state. Its `packages` are those recorded in the save, not the current ones.
    pub state: State,
    /// What was dropped or changed.
    pub warnings: Vec<Diagnostic>,
    /// For each kind of the rules: whether the save has it, under this name or an earlier one.
    pub has_kind: Vec<bool>,
    /// For each field of the rules: whether the save has it, under this name or an earlier one.
    pub has_field: Vec<bool>,
}

impl State {
    /// Loads a save under the rules of this state, from which it takes only the content.
    pub fn load(&self, bytes: &[u8], unknown: Unknown) -> Result<Loaded, Diagnostic> {
        load(self.with_content_only(), read(bytes, self.most_bytes)?, unknown)
    }

    /// Loads a save without rules, using a schema derived from the save's own kinds and fields.
    pub fn of_save(bytes: &[u8]) -> Result<State, Diagnostic> {
        let saved = read(bytes, Limits::DEFAULT.memory)?;
        Ok(load(State::new(schema_of(&saved)?.into(), 0, u64::MAX), saved, Unknown::Refuse)?.state)
    }
}

fn load(mut empty: State, mut saved: Saved, unknown: Unknown) -> Result<Loaded, Diagnostic> {
    let (schema, most_bytes) = (empty.schema.clone(), empty.most_bytes);
    (empty.seed, empty.tick, empty.calls) = (saved.seed, saved.tick, saved.calls);
    empty.is_interrupted = saved.is_interrupted;
    empty.packages = std::mem::take(&mut saved.packages).into();
    // Every world holds the defaults of the globals, so the limit is raised to fit them.
    let most_bytes = most_bytes.max(empty.bytes);
    let mut loader = Loader {
        schema: &schema,
        saved: &saved,
        sources: kind_sources(&schema, &saved),
        spare_bytes: most_bytes,
        rows_by_id: Vec::new(),
        items: Vec::new(),
        has_field: vec![false; schema.fields.len()],
        draft: Draft::new(empty),
        losses: Losses::default(),
        warnings: Vec::new(),
    };
    loader.add_rows()?;
    loader.fill_columns()?;
    let Loader { draft, losses, mut warnings, sources, has_field, .. } = loader;
    match unknown {
        Unknown::Refuse => losses.refusal().map_or(Ok(()), Err)?,
        Unknown::Drop => warnings.splice(0..0, losses.warning()).for_each(drop),
    }
    let mut state = draft.finish().map_err(|flaws| flawed(&schema, &flaws[0]))?;
    warnings.extend(rebuild_modifiers(&mut state));
    // Default texts are shared while loading, so they are counted only now.
    if state.bytes > most_bytes {
        return Err(too_large());
    }
    let has_kind = sources.iter().map(Option::is_some).collect();
    Ok(Loaded { state, warnings, has_kind, has_field })
}

fn flawed(schema: &Schema, Flaw { kind, problem, .. }: &Flaw) -> Diagnostic {
    mismatch(format!("under these rules, a `{}` in this save {problem}", schema[*kind].name))
}

/// Recomputes the modifiers' derived columns. Returns a warning for each modifier that lost stacks
/// because its stack limit is now lower.
fn rebuild_modifiers(state: &mut State) -> Vec<Diagnostic> {
    let schema = state.schema.clone();
    let counted = schema.modifiers.iter().filter_map(|modifier| {
        let stacks = modifier.attachments.as_ref()?;
        Some((&modifier.name, stacks, state.count(stacks.kind)))
    });
    let counted: Vec<_> = counted.collect();
    state.rebuild_modifiers();
    let warnings = counted.into_iter().filter_map(|(name, stacks, before)| {
        let lost = before - state.count(stacks.kind);
        (lost > 0).then(|| {
            changed(format!(
                "the modifier `{name}` now has room for {} stack(s), so {lost} of the oldest are gone",
                stacks.most
            ))
        })
    });
    warnings.collect()
}

struct Loader<'a> {
    schema: &'a Schema,
    saved: &'a Saved<'a>,
    /// For each kind of the rules, the index of the saved kind that it is loaded from, if any.
    sources: Vec<Option<usize>>,
    /// What the memory limit leaves after the rows and texts so far.
    spare_bytes: u64,
    /// For each kind, the map from ids to rows.
    rows_by_id: Vec<IdMap>,
    /// For each content, the items that the save has.
    items: Vec<Option<SavedItems<'a>>>,
    has_field: Vec<bool>,
    draft: Draft,
    losses: Losses,
    warnings: Vec<Diagnostic>,
}

impl<'a> Loader<'a> {
    fn source(&self, kind: KindId) -> Option<&'a SavedKind<'a>> {
        self.sources[kind.index()].map(|place| &self.saved.kinds[place])
    }

    /// Charges `bytes` against the memory limit, before they are allocated.
    fn reserve(&mut self, bytes: u64) -> Result<(), Diagnostic> {
        self.spare_bytes = self.spare_bytes.checked_sub(bytes).ok_or_else(too_large)?;
        Ok(())
    }

    fn add_rows(&mut self) -> Result<(), Diagnostic> {
        for kind in self.schema.kind_ids() {
            let content = self.schema[kind].content.as_ref();
            self.items.push(
                self.source(kind)
                    .zip(content)
                    .and_then(|(saved, content)| SavedItems::new(saved, &content.items)),
            );
            if let Some(saved) =
                self.source(kind).filter(|_| kind != KindId::GLOBALS && content.is_none())
            {
                self.reserve(self.draft.bytes_of_rows(kind, saved.ids.len()))?;
                if !self.draft.add_rows(kind, saved.ids.iter().collect(), saved.last_id) {
                    return Err(too_large());
                }
            }
            let (rows, repeated) = IdMap::new(self.draft.ids(kind));
            require(repeated.is_empty())?;
            self.rows_by_id.push(rows);
        }
        Ok(())
    }

    fn fill_columns(&mut self) -> Result<(), Diagnostic> {
        let mut takers = vec![Vec::new(); self.saved.kinds.len()];
        for (kind, source) in self.schema.kind_ids().zip(&self.sources) {
            source.iter().for_each(|&place| takers[place].push(kind));
        }
        self.saved.kinds.iter().zip(takers).try_for_each(|(saved, kinds)| self.kind(saved, &kinds))
    }

    /// Loads the fields of a saved kind into `kinds`, the current kinds that take its entities.
    fn kind(&mut self, saved: &SavedKind, kinds: &[KindId]) -> Result<(), Diagnostic> {
        let schema = self.schema;
        // The values of items come from the rules, so that a change to them reaches every save.
        let (contents, kinds): (Vec<_>, Vec<_>) =
            kinds.iter().partition(|&&kind| schema.is_content(kind));
        contents
            .iter()
            .flat_map(|&kind: &KindId| schema[kind].all_fields())
            .for_each(|field| self.has_field[field.index()] = true);
        // Content that is gone is no loss in itself. The fields that held its items are.
        let is_content = saved.fields.iter().any(|field| field.is_content)
            || contents.iter().any(|kind| self.items[kind.index()].is_some());
        if kinds.is_empty() && is_content {
            return Ok(());
        }
        let mut takers = vec![Vec::new(); saved.fields.len()];
        for field in kinds.iter().flat_map(|&kind| schema[kind].all_fields()) {
            if let Some(place) = field_source(schema, field, saved) {
                self.has_field[field.index()] = true;
                takers[place].push(field);
            }
        }
        match (saved.ids.len(), &kinds[..], owner_of(saved.name)) {
            (0, ..) => {}
            (rows, [], Some(owner)) => self.losses.gone(owner, rows, "instance"),
            (rows, [], None) => {
                self.losses.gone(format!("the kind `{}`", saved.name), rows, "entity")
            }
            _ => {
                for (field, takers) in saved.fields.iter().zip(takers) {
                    self.field(saved, field, &takers)?;
                }
            }
        }
        Ok(())
    }

    fn field(
        &mut self,
        kind: &SavedKind,
        saved: &SavedField,
        takers: &[FieldId],
    ) -> Result<(), Diagnostic> {
        let schema = self.schema;
        // Counts how many of a field's two names, its kind's and its own, differ from the saved
        // ones.
        let renamings = |&field: &FieldId| {
            let is_kind_renamed =
                !kind.name.is_empty() && schema[schema[field].kind].name != kind.name;
            usize::from(is_kind_renamed) + usize::from(schema[field].name != saved.name)
        };
        let Some(most_renamings) = takers.iter().map(renamings).max() else {
            self.lose_field(kind, saved);
            return Ok(());
        };
        for field in takers {
            if renamings(field) == most_renamings {
                self.column(*field, kind, saved)?;
            } else {
                // This field reuses a renamed field's old name, perhaps with another type. The
                // renamed field gets the saved values, so a mismatch here is not reported as a
                // loss.
                let losses = std::mem::take(&mut self.losses);
                self.column(*field, kind, saved)?;
                self.losses = losses;
            }
        }
        Ok(())
    }

    fn lose_field(&mut self, kind: &SavedKind, saved: &SavedField) {
        if !is_hidden_name(saved.name) {
            let what = match kind.name {
                "" => format!("the global `{}`", saved.name),
                kind => format!("the field `{kind}.{}`", saved.name),
            };
            self.losses.gone(what, kind.ids.len(), "value");
        } else if let (Some(owner), Values::Bools(flags)) = (owner_of(saved.name), saved.values) {
            // A hidden flag counts as lost data only in the rows where it is set.
            let set = flags.iter().filter(|&&flag| flag != 0).count();
            if set > 0 {
                self.losses.gone(owner, set, "instance");
            }
        }
    }

    fn column(
        &mut self,
        field: FieldId,
        kind: &SavedKind,
        saved: &SavedField,
    ) -> Result<(), Diagnostic> {
        let (schema, declared) = (self.schema, &self.schema[field]);
        let column = match (saved.lengths, declared.collection) {
            (Some(_), None) => None,
            (None, None) => self.values(field, saved.values)?,
            (lengths, Some(_)) => self.lists(field, kind.ids.len(), lengths, saved.values)?,
        };
        match column {
            Some(column) => self.draft.set_column(field, column),
            None => {
                let what = format!("`{}` with another type", schema.full_name(field));
                self.losses.defaulted(what, kind.ids.len(), schema, declared);
            }
        }
        Ok(())
    }

    /// Loads a set or a list field, or returns `None` if the saved type differs. A single saved
    /// value becomes a list of one. Enum members that no longer exist are left out.
    fn lists(
        &mut self,
        field: FieldId,
        rows: usize,
        lengths: Option<Words>,
        elements: Values,
    ) -> Result<Option<Column>, Diagnostic> {
        let declared = &self.schema[field];
        let total = lengths.map_or(rows as u64, |lengths| lengths.iter().map(u64::from).sum());
        self.reserve(total * element_bytes(declared, &Datum::default()))?;
        let Some(elements) = self.values(field, elements)? else { return Ok(None) };
        let keeps_none = lengths.is_some() && declared.element_type().kind().is_some();
        let is_kept = |element: &Datum| match element {
            Datum::Word(NONE) => keeps_none,
            other => !matches!(other, Datum::Word(ABSENT)),
        };
        Ok(Some(match lengths {
            Some(lengths) => Column::of_lists(
                declared,
                lengths.iter().map(|len| len as usize),
                &elements,
                is_kept,
            ),
            None => Column::of_lists(declared, std::iter::repeat_n(1, rows), &elements, is_kept),
        }))
    }

    /// Converts saved values to a column of the field's type, or of its element type for a set or a
    /// list. Returns `None` if the saved values have another type.
    fn values(&mut self, field: FieldId, saved: Values) -> Result<Option<Column>, Diagnostic> {
        let schema = self.schema;
        let members = schema.members(schema[field].element_type());
        let column = match schema[field].element_type().storage_class() {
            Some(StorageClass::Number) if let Values::Numbers(numbers) = saved => {
                Column::Number(self.numbers(field, numbers)?)
            }
            Some(StorageClass::Bool)
                if let Values::Bools(bytes) = saved
                    && schema[field].is_sparse =>
            {
                let set = (0..).zip(bytes).filter(|&(_, &byte)| byte != 0);
                Column::Flags(Shared::new(set.map(|(row, _)| row).collect()))
            }
            Some(StorageClass::Bool) if let Values::Bools(bytes) = saved => {
                Column::Bool(Shared::new(bytes.iter().map(|&byte| byte != 0).collect()))
            }
            Some(StorageClass::Text) if let Values::Texts(texts) = saved => {
                self.reserve(texts.size())?;
                Column::Text(Shared::new(texts.iter().map(Into::into).collect()))
            }
            _ if let (Some(members), Values::Texts(texts)) = (members, saved) => {
                self.named_members(field, members, texts)
            }
            _ if let (Some(members), Values::Members { names, places }) = (members, saved) => {
                self.members(field, members, names, places)
            }
            Some(StorageClass::Link(to))
                if let Values::Links { target, ids } = saved
                    && self.source(to).is_some_and(|source| source.name == target) =>
            {
                if schema.is_content(to) {
                    return self.item_links(field, to, ids);
                }
                self.links(to, ids)?
            }
            Some(
                StorageClass::Number
                | StorageClass::Bool
                | StorageClass::Text
                | StorageClass::Enum(_)
                | StorageClass::Link(_)
                | StorageClass::List,
            )
            | None => return Ok(None),
        };
        Ok(Some(column))
    }

    /// Loads numbers, clamped and rounded as a store would. Adds a warning if that changes any.
    fn numbers(&mut self, field: FieldId, saved: &[[u8; 8]]) -> Result<Numbers, Diagnostic> {
        let (schema, constraint) = (self.schema, self.schema[field].constraint);
        let mut numbers: Numbers = saved.iter().copied().map(f64::from_le_bytes).collect();
        let (mut count, mut examples) = (0, Vec::new());
        for (row, number) in numbers.make_mut().iter_mut().enumerate() {
            let constrained = constraint
                .checked(*number)
                .map_err(|cause| mismatch(format!("in `{}`, {cause}", schema.full_name(field))))?;
            if constrained != *number {
                count += 1;
                if count <= MOST_EXAMPLES {
                    examples.push(self.example(field, row, *number, constrained));
                }
            }
            *number = constrained;
        }
        if count > 0 {
            examples.extend(and_more(count, MOST_EXAMPLES));
            let message = format!(
                "{} of `{}` changed to fit its range and precision: {}",
                counted(count, "value"),
                schema.full_name(field),
                examples.join(", ")
            );
            self.warnings.push(changed(message).with_hint(
                "to convert the old values yourself, keep them in a field that says `was`, and read that in a `migrate`",
            ));
        }
        Ok(numbers)
    }

    fn example(&self, field: FieldId, row: usize, before: f64, after: f64) -> String {
        let change = format!("{} → {}", format_number(before), format_number(after));
        let kind = self.schema[field].kind;
        if kind == KindId::GLOBALS || self.schema[field].collection.is_some() {
            return change;
        }
        format!("{change} in {} {}", self.schema[kind].name, self.draft.ids(kind)[row])
    }

    /// Returns the replacement for an enum member that no longer exists: the field's default, or
    /// `ABSENT` in a set or a list, which drops the element.
    fn stand_in(&self, field: FieldId) -> u32 {
        if self.schema[field].collection.is_some() {
            ABSENT
        } else {
            self.schema[field].default.word()
        }
    }

    fn members(&mut self, field: FieldId, members: &Enum, names: Texts, places: Words) -> Column {
        let now: Vec<_> =
            matching::members(members, names).map(|member| member.unwrap_or(NONE)).collect();
        let (default, mut strays) = (self.stand_in(field), Strays::default());
        let words = places.iter().map(|place| match now[place as usize] {
            NONE => {
                strays.count(place as usize);
                default
            }
            member => member,
        });
        let column = Column::Word(Shared::new(words.collect()));
        self.lose_strays(field, strays, |place| {
            format!("the member `{}`", names.iter().nth(place).unwrap_or_default())
        });
        column
    }

    /// Converts saved texts to the enum members that they name. Any other text becomes the default.
    fn named_members(&mut self, field: FieldId, members: &Enum, texts: Texts) -> Column {
        let (default, mut strays) = (self.stand_in(field), Strays::default());
        let words = texts.iter().map(|text| {
            member_named(members, text).unwrap_or_else(|| {
                strays.count(text);
                default
            })
        });
        let column = Column::Word(Shared::new(words.collect()));
        self.lose_strays(field, strays, |text| format!("the text {}", quoted(shortened(text))));
        column
    }

    fn lose_strays<K>(&mut self, field: FieldId, strays: Strays<K>, word: impl Fn(K) -> String) {
        let named = strays.by_name.into_iter().map(|(name, count)| (word(name), count));
        let others = (strays.others > 0).then(|| ("other names".into(), strays.others));
        for (what, count) in named.chain(others) {
            let what = format!("{what} in `{}`", self.schema.full_name(field));
            if self.schema[field].collection.is_some() {
                self.losses.gone(what, count, "element");
            } else {
                self.losses.defaulted(what, count, self.schema, &self.schema[field]);
            }
        }
    }

    /// Returns `None` if the entities that the saved links lead to have no names.
    fn item_links(
        &mut self,
        field: FieldId,
        content: KindId,
        ids: Words,
    ) -> Result<Option<Column>, Diagnostic> {
        let Some(items) = self.items[content.index()].take() else { return Ok(None) };
        let (default, mut strays) = (self.stand_in(field), Strays::default());
        let links = ids.iter().map(|id| {
            Ok(items.item(id)?.unwrap_or_else(|name| {
                strays.count(name);
                default
            }))
        });
        let links = links.collect::<Result<Vec<_>, Diagnostic>>()?;
        self.lose_strays(field, strays, |name| {
            format!("the item `{}`", shortened(items.name(name)))
        });
        self.items[content.index()] = Some(items);
        Ok(Some(Column::Word(links.into())))
    }

    fn links(&self, target: KindId, ids: Words) -> Result<Column, Diagnostic> {
        let rows = &self.rows_by_id[target.index()];
        let mut links: Vec<_> = ids.iter().collect();
        for link in &mut links {
            *link = match *link {
                0 => NONE,
                id => rows.row(id).ok_or_else(|| damaged("a link in it leads nowhere"))?,
            };
        }
        Ok(Column::Word(links.into()))
    }
}
