//! The shape of a world: its enums, kinds and stored fields.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Datum, NONE, NumericConstraint};

use crate::{Content, Map, StorageClass, Type};

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub enums: Vec<Enum>,
    /// All kinds, indexed by `KindId`. The first is [`KindId::GLOBALS`].
    pub kinds: Vec<Kind>,
    pub fields: Vec<Field>,
    pub modifiers: Vec<Modifier>,
    pub events: Vec<Queue>,
}

#[derive(Clone, Debug, Default)]
pub struct Enum {
    pub name: EcoString,
    pub members: Vec<EcoString>,
    pub(crate) by_name: Map<EcoString, u32>,
    /// Maps a member's former name (its `was`) to its current index, for loading older saves.
    pub(crate) by_earlier_name: Map<EcoString, u32>,
    /// Maps the index of each member that a mod added to the name of that mod.
    pub(crate) added_by: Map<u32, EcoString>,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub name: EcoString,
    /// The dense fields, whose columns hold a value for every entity.
    pub fields: Vec<FieldId>,
    /// The [sparse](Field::is_sparse) fields.
    pub sparse_fields: Vec<FieldId>,
    /// The sparse field that lists the modifiers on an entity. It is `None` if no stat needs that
    /// list.
    pub held_modifiers: Option<FieldId>,
    pub parent: Option<FieldId>,
    /// Set if the kind is content.
    pub content: Option<Box<Content>>,
    /// The fields whose values together identify an entity. The list is empty if the kind has no
    /// key.
    pub key: Vec<FieldId>,
    /// The link fields, in any kind, that point to entities of this kind.
    pub incoming: Vec<FieldId>,
    /// The set and list fields, in any kind, that hold entities of this kind.
    pub collected_in: Vec<FieldId>,
    /// Whether the kind is internal to the engine, and invisible to rules, data tables and hosts.
    pub is_hidden: bool,
    /// The hidden flag that is set on an entity whose event choices the host makes. It is `None` if
    /// the kind has no events.
    pub claimed: Option<FieldId>,
    /// The kind's former names, for loading older saves.
    pub was: Vec<EcoString>,
    pub(crate) by_name: Map<EcoString, FieldId>,
    /// Maps the name of each keyed field, such as `stock`, to the column of its first key.
    pub(crate) keyed_by_name: Map<EcoString, FieldId>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: EcoString,
    pub kind: KindId,
    pub ty: Type,
    pub constraint: NumericConstraint,
    pub default: Datum,
    /// Whether the field is a list or a set. It is `None` for a field that holds one value.
    pub collection: Option<Collection>,
    /// Whether the entity has the modifiers of the items in this field.
    pub is_held: bool,
    /// For a `held` set, the totals over its items that the world keeps for each holder.
    pub item_totals: Vec<ItemTotal>,
    /// Set if this is the column of one key of a keyed field, such as `stock.grain`.
    pub keyed: Option<Arc<Keyed>>,
    /// The indexes of the functions that compute the lower and the upper bound. A bound that is
    /// constant or absent has `None`.
    pub bounds: [Option<usize>; 2],
    /// Whether this is a parent link declared without `?`. Such a link is never none, and the
    /// entity is destroyed with its parent.
    pub required: bool,
    pub purpose: Purpose,
    /// Whether this is a hidden field that most entities leave at its default. Such a field takes
    /// no memory until it is set, so that a game can declare thousands of modifiers and events.
    pub is_sparse: bool,
    /// If this field is the flag that says an entity has a modifier, the index of that modifier.
    pub flag_of: Option<u32>,
    /// If this field is a stat, the index of the function that computes its value with modifiers.
    /// The column itself holds the base value.
    pub stat: Option<usize>,
    /// Whether a store to this field needs follow-up work, because a reaction triggers on the field
    /// or a formula bound involves it.
    pub is_watched: bool,
    /// If this field is a watched stat, the hidden field that holds its last computed value, or
    /// [`UNREAD`] before the first.
    pub last_read: Option<FieldId>,
    /// Whether this field is a parameter of an event. A pending event is cancelled when an entity
    /// that such a parameter links to is destroyed.
    pub lapses: bool,
    /// The field's former names, for loading older saves.
    pub was: Vec<EcoString>,
}

/// How a field holds many elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// A list, whose elements stay in insertion order.
    List,
    /// A set, without duplicates. Entities are ordered by id, and enum members in declaration
    /// order.
    Set,
    /// A symmetric set of entities of the field's own kind: A's set holds B whenever B's set holds
    /// A.
    MutualSet,
}

/// A field with a value for each member of an enum. Each member has its own column, and the columns
/// have consecutive ids.
#[derive(Debug)]
pub struct Keyed {
    pub name: EcoString,
    /// The type of the keys.
    pub domain: Type,
    pub first: FieldId,
    pub count: u32,
}

/// The name prefix of the hidden field that holds a watched stat's last computed value.
pub const LAST_READING: &str = "last reading of ";

/// The sentinel that stands for the last value of a watched stat which has never been computed.
pub const UNREAD: f64 = f64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Declared,
    /// Internal to the engine, but saved and hashed like a declared field.
    Hidden,
    /// Internal and derived from other fields, so neither saved nor hashed.
    Cache,
}

/// The fields and hidden kinds that store a modifier's state.
#[derive(Clone, Debug)]
pub struct Modifier {
    pub name: EcoString,
    pub kind: KindId,
    /// The bool field that says whether an entity has the modifier.
    pub flag: FieldId,
    /// Where attached stacks are stored. It is `None` for a modifier with a `while`, which attaches
    /// itself.
    pub attachments: Option<Attachments>,
    /// For a modifier `on every Kind`, the function that tests its `where`. Its flag is never set.
    pub standing: Option<usize>,
    /// The modifier's lines with constant amounts, for the stats that have so many such lines that
    /// the world keeps their total.
    pub constant_lines: Vec<ConstantLine>,
}

/// A modifier's line with a constant amount. The world keeps a total of such lines for each entity
/// that holds modifiers.
#[derive(Clone, Copy, Debug)]
pub struct ConstantLine {
    /// The sparse field that holds the total. Its default is the identity of `op`: 0 or 1.
    pub total: FieldId,
    /// How the amounts are combined: `Add` or `Mul`.
    pub op: Arith,
    pub amount: f64,
}

/// What the items in a `held` set add to one stat, by the lines that depend on the item alone.
#[derive(Clone, Copy, Debug)]
pub struct ItemTotal {
    /// The index of the function that takes an item and returns its amount.
    pub amount: usize,
    /// How the amounts are combined: `Add` or `Mul`.
    pub op: Arith,
    /// Whether the lines share a condition, under which alone the total counts.
    pub is_conditional: bool,
}

/// The hidden kind that has one entity for each attached stack of a modifier. That entity's parent
/// is the entity that holds the modifier.
#[derive(Clone, Debug)]
pub struct Attachments {
    pub kind: KindId,
    /// The field that holds the tick at whose start the stack expires, or 0 if it never does.
    pub until: FieldId,
    pub source: FieldId,
    pub params: Vec<FieldId>,
    /// Sparse fields on the holder that cache each parameter, as they are quicker to read there.
    /// The list is empty if the parameters are read from the stacks.
    pub copies: Vec<FieldId>,
    pub most: u32,
}

/// The start of the name of a field in which a pending event keeps a `let`.
pub const KEPT_LET: &str = "let ";

/// The storage of an event's state. Each pending occurrence is an entity of the hidden kind
/// `pending`.
#[derive(Clone, Debug)]
pub struct Queue {
    pub name: EcoString,
    /// The kind that the event happens to. It is the parent kind of `pending`, except for a global
    /// event.
    pub kind: KindId,
    pub pending: KindId,
    pub due: FieldId,
    /// The flag that says that an occurrence has happened and is waiting for the host's choice.
    pub waits: FieldId,
    /// The flag that says that the event's own statements made its `where` false. The waiting
    /// choice is then kept, though the `where` no longer holds.
    pub outlives: Option<FieldId>,
    pub params: Vec<FieldId>,
    /// For a `once` event, the flag on the entity or in the globals that says that it has happened.
    pub happened: Option<FieldId>,
}

impl Field {
    pub fn is_set(&self) -> bool {
        matches!(self.collection, Some(Collection::Set | Collection::MutualSet))
    }

    /// Returns the element type of a list or set field, and otherwise the field's own type.
    pub fn element_type(&self) -> &Type {
        self.ty.element().unwrap_or(&self.ty)
    }

    /// Returns the field's name as rules write it: `stock` for the keyed column `stock.grain`.
    pub fn written_name(&self) -> &EcoString {
        self.keyed.as_ref().map_or(&self.name, |keyed| &keyed.name)
    }

    /// Creates a field whose default is the zero value of its type.
    pub fn new(name: EcoString, kind: KindId, ty: Type, purpose: Purpose) -> Self {
        let default = match ty.storage_class() {
            Some(StorageClass::Number) => Datum::Number(0.0),
            Some(StorageClass::Text) => Datum::from(""),
            Some(StorageClass::Link(_)) => Datum::Word(NONE),
            Some(StorageClass::List) => Datum::List(Default::default()),
            Some(StorageClass::Bool | StorageClass::Enum(_)) | None => Datum::Word(0),
        };
        Self {
            name,
            kind,
            ty,
            constraint: NumericConstraint::ANY,
            default,
            collection: None,
            is_held: false,
            item_totals: Vec::new(),
            keyed: None,
            bounds: [None; 2],
            required: false,
            purpose,
            is_sparse: false,
            flag_of: None,
            stat: None,
            is_watched: false,
            last_read: None,
            lapses: false,
            was: Vec::new(),
        }
    }
}

macro_rules! id {
    ($id:ident indexes $list:ident of $item:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub u32);

        impl $id {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Index<$id> for Schema {
            type Output = $item;
            #[inline]
            fn index(&self, id: $id) -> &$item {
                &self.$list[id.index()]
            }
        }

        impl IndexMut<$id> for Schema {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$list[id.index()]
            }
        }
    };
}

id!(EnumId indexes enums of Enum);
id!(KindId indexes kinds of Kind);
id!(FieldId indexes fields of Field);

impl FieldId {
    /// Returns the column for `key`, where `self` is the first column of a keyed field.
    #[inline]
    pub fn at_key(self, key: u32) -> Self {
        Self(self.0 + key)
    }
}

impl KindId {
    /// Globals are the fields of a hidden kind with one entity, in slot 0.
    pub const GLOBALS: KindId = KindId(0);
}

impl Enum {
    pub fn new(name: EcoString, members: Vec<EcoString>) -> Self {
        let by_name = members.iter().cloned().zip(0..).collect();
        Self { name, members, by_name, ..Self::default() }
    }

    /// Returns the index of the member that was formerly called `name`, as declared with `was`.
    pub fn renamed_member(&self, name: &str) -> Option<u32> {
        self.by_earlier_name.get(name).copied()
    }

    /// The name of the mod that added a member, unless the declaration's own package has it.
    pub fn mod_that_added(&self, member: u32) -> Option<&str> {
        self.added_by.get(&member).map(EcoString::as_str)
    }

    pub fn member(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(EcoString::as_str)
    }
}

impl Kind {
    /// Returns all the kind's fields, both dense and sparse.
    pub fn all_fields(&self) -> impl Iterator<Item = FieldId> {
        self.fields.iter().chain(&self.sparse_fields).copied()
    }

    /// Returns the field that rules call `name`. For a keyed field, it returns the column of the
    /// first key.
    pub fn written_field(&self, name: &str) -> Option<FieldId> {
        self.field(name).or_else(|| self.keyed_by_name.get(name).copied())
    }

    /// Returns the column called `name`. A keyed field's columns have names such as `stock.grain`.
    pub fn field(&self, name: &str) -> Option<FieldId> {
        self.by_name.get(name).copied()
    }
}

impl Schema {
    /// Adds a kind. It is hidden if it is the first, which holds the globals, or if its name has a
    /// space, which no rule can spell.
    pub fn add_kind(&mut self, name: EcoString) -> KindId {
        self.kinds.push(Kind {
            is_hidden: name.contains(' ') || self.kinds.is_empty(),
            name,
            ..Kind::default()
        });
        KindId(self.kinds.len() as u32 - 1)
    }

    pub fn add_field(&mut self, field: Field) -> FieldId {
        let id = FieldId(self.fields.len() as u32);
        if let Some(target) = field.ty.kind() {
            self[target].incoming.push(id);
        }
        if let Some(target) = field.ty.element().and_then(Type::kind) {
            self[target].collected_in.push(id);
        }
        if let Some(keyed) = &field.keyed {
            self[field.kind].keyed_by_name.insert(keyed.name.clone(), keyed.first);
        }
        if field.is_sparse {
            self[field.kind].sparse_fields.push(id);
        } else {
            self[field.kind].fields.push(id);
        }
        self[field.kind].by_name.insert(field.name.clone(), id);
        self.fields.push(field);
        id
    }

    /// Adds a dense field that is internal to the engine.
    pub(crate) fn add_hidden(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: Purpose,
    ) -> FieldId {
        self.add_field(Field::new(name.into(), kind, ty, purpose))
    }

    /// Adds a sparse field: a hidden one that most entities leave at its default.
    pub(crate) fn add_sparse(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: Purpose,
    ) -> FieldId {
        let field = Field { is_sparse: true, ..Field::new(name.into(), kind, ty, purpose) };
        self.add_field(field)
    }

    /// Returns the ids of all kinds, including the hidden ones.
    pub fn kind_ids(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.kinds.len() as u32).map(KindId)
    }

    /// Returns the kinds that the rules declare, without the hidden ones.
    pub fn declared_kinds(&self) -> impl Iterator<Item = KindId> {
        self.kind_ids().filter(|&kind| !self[kind].is_hidden)
    }

    /// Returns the fields of `kind` that the rules declare, without the hidden ones.
    pub fn declared_fields(&self, kind: KindId) -> impl Iterator<Item = FieldId> {
        self[kind].fields.iter().copied().filter(|&field| self[field].purpose == Purpose::Declared)
    }

    /// Returns all columns of the keyed field that `field` belongs to, or just `field` if it is not
    /// keyed.
    pub fn columns_of(&self, field: FieldId) -> impl Iterator<Item = FieldId> + use<> {
        let keyed = self[field].keyed.as_ref();
        let (first, count) = keyed.map_or((field, 1), |keyed| (keyed.first, keyed.count));
        (0..count).map(move |key| first.at_key(key))
    }

    /// Returns the number of keys of a keyed field, or 1 for any other field.
    #[inline]
    pub fn key_count(&self, field: FieldId) -> u32 {
        self[field].keyed.as_ref().map_or(1, |keyed| keyed.count)
    }

    /// Returns the column for `key` of the keyed field that starts at `first`. Returns `None` if
    /// the key is out of range, as an empty link is.
    #[inline]
    pub fn column_at(&self, first: FieldId, key: u32) -> Option<FieldId> {
        let count = self.key_count(first);
        (key < count).then(|| first.at_key(key))
    }

    /// Returns the enum that `ty` names, or `None` for any other type.
    pub fn members(&self, ty: &Type) -> Option<&Enum> {
        if let Type::Enum(id) = ty {
            return Some(&self[*id]);
        }
        self[ty.kind()?].content.as_ref().map(|content| &content.items)
    }

    /// Returns the list of an enum's members, or of the items of content.
    pub fn all_members(&self, ty: &Type) -> Option<Datum> {
        Some((0..self.members(ty)?.members.len() as u32).map(Datum::Word).collect())
    }

    /// Returns the names that rules use for a kind's stored fields. A keyed field's name is
    /// repeated for each key.
    pub fn written_names(&self, kind: KindId) -> impl Iterator<Item = &str> {
        self.declared_fields(kind).map(|field| self[field].written_name().as_str())
    }

    pub fn kind_named(&self, name: &str) -> Option<KindId> {
        self.declared_kinds().find(|&kind| self[kind].name == name)
    }

    pub fn field_names(&self, kind: KindId) -> impl Iterator<Item = &str> {
        self.declared_fields(kind).map(|field| self[field].name.as_str())
    }

    #[inline]
    pub fn parent_kind(&self, kind: KindId) -> Option<KindId> {
        self[self[kind].parent?].ty.kind()
    }

    #[inline]
    pub fn is_parent_link(&self, field: FieldId) -> bool {
        self[self[field].kind].parent == Some(field)
    }

    #[inline]
    pub fn is_in_key(&self, field: FieldId) -> bool {
        self[self[field].kind].key.contains(&field)
    }

    /// Whether a store to the field only overwrites a scalar in a dense column, with no index or
    /// parent link to update.
    #[inline]
    pub fn is_plain(&self, field: FieldId) -> bool {
        !matches!(self[field].ty, Type::Text | Type::List(_))
            && !self[field].is_sparse
            && !self.is_parent_link(field)
            && !self.is_in_key(field)
    }

    /// Returns the field that names an entity in tables and output: the kind's key, if that is a
    /// single text, number or enum field.
    pub fn label(&self, kind: KindId) -> Option<FieldId> {
        match self[kind].key[..] {
            [field] if matches!(self[field].ty, Type::Text | Type::Number | Type::Enum(_)) => {
                Some(field)
            }
            _ => None,
        }
    }

    /// Returns the chain of child kinds from `ancestor` (excluded) down to `kind` (included), or
    /// `None` if `kind` does not descend from `ancestor`.
    pub fn descent(&self, ancestor: KindId, kind: KindId) -> Option<Vec<KindId>> {
        let mut path = vec![kind];
        let mut at = kind;
        loop {
            match self.parent_kind(at)? {
                parent if parent == ancestor => break,
                parent if parent == at => return None,
                parent => at = parent,
            }
            path.push(at);
        }
        path.reverse();
        Some(path)
    }

    /// Whether the kind is its own parent kind, so that its entities form a tree.
    #[inline]
    pub fn is_tree(&self, kind: KindId) -> bool {
        self.parent_kind(kind) == Some(kind)
    }

    /// Returns `Kind.field`, or the bare name of a global.
    pub fn full_name(&self, field: FieldId) -> String {
        self.qualified(self[field].kind, &self[field].name)
    }

    /// Returns the [`full_name`](Self::full_name) without a keyed field's key: `Town.stock` for
    /// `Town.stock.grain`.
    pub fn written_full_name(&self, field: FieldId) -> String {
        self.qualified(self[field].kind, self[field].written_name())
    }

    fn qualified(&self, kind: KindId, name: &str) -> String {
        if kind == KindId::GLOBALS { name.into() } else { format!("{}.{name}", self[kind].name) }
    }
}
