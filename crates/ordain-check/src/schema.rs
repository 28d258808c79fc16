//! The shape of a world: its enums, kinds and stored fields.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Datum, NONE, NumericConstraint};

use crate::{Map, StorageClass, Type};

#[derive(Clone, Debug, Default)]
pub struct Schema {
    pub enums: Vec<Enum>,
    /// The first is [`KindId::GLOBALS`].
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
    /// The member that each name in older saves now stands for.
    pub(crate) by_earlier_name: Map<EcoString, u32>,
    /// The name of the mod that added each member, for the members that the declaration itself lacks.
    pub(crate) added_by: Map<u32, EcoString>,
}

#[derive(Clone, Debug, Default)]
pub struct Kind {
    pub name: EcoString,
    /// The fields that have a value in a column for every entity.
    pub fields: Vec<FieldId>,
    /// The [sparse](Field::is_sparse) fields.
    pub sparse_fields: Vec<FieldId>,
    /// The sparse field that lists the modifiers which an entity has, if any stat needs that list.
    pub held_modifiers: Option<FieldId>,
    pub parent: Option<FieldId>,
    /// The fields that together are unique; empty if there is no key.
    pub key: Vec<FieldId>,
    /// The links of any kind that point to this one.
    pub incoming: Vec<FieldId>,
    /// The sets and lists of any kind that hold entities of this one.
    pub collected_in: Vec<FieldId>,
    /// Whether the engine keeps it for itself, so that rules, tables and hosts do not see it.
    pub is_hidden: bool,
    /// If it has events: the hidden field that says that the host takes an entity's choices.
    pub claimed: Option<FieldId>,
    /// Its names in older saves.
    pub was: Vec<EcoString>,
    pub(crate) by_name: Map<EcoString, FieldId>,
    /// The column of the first key of each keyed field, by the name of the whole field.
    pub(crate) keyed_by_name: Map<EcoString, FieldId>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: EcoString,
    pub kind: KindId,
    pub ty: Type,
    pub constraint: NumericConstraint,
    pub default: Datum,
    /// Set for a declared field whose type is a list.
    pub collection: Option<Collection>,
    /// Set if this is the column of one key of a keyed field, such as `stock.grain`.
    pub keyed: Option<Arc<Keyed>>,
    /// The functions that give the lower and the upper bound, where those are formulas.
    pub bounds: [Option<usize>; 2],
    /// A parent link without `?`: never none, and the entity is destroyed with its parent.
    pub required: bool,
    pub purpose: Purpose,
    /// Whether it is a hidden field that most entities leave at its default. Such a field costs
    /// nothing until it is set, so that a game can declare thousands of modifiers and events.
    pub is_sparse: bool,
    /// For the flag of a modifier: the place of that modifier.
    pub flag_of: Option<u32>,
    /// For a stat, of which it holds the base: the function that gives its value.
    pub stat: Option<usize>,
    /// Whether a store must be followed up, because a reaction waits for the field or a bound involves it.
    pub is_watched: bool,
    /// For a stat that is watched: the hidden field that holds what it last read as, or [`UNREAD`].
    pub last_read: Option<FieldId>,
    /// For a parameter of an event: the pending event lapses when the entity that this links to is destroyed.
    pub lapses: bool,
    /// Its names in older saves.
    pub was: Vec<EcoString>,
}

/// How a field holds many elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Collection {
    /// In the order in which they came.
    List,
    /// Each once: entities by id, and members as they are declared.
    Set,
    /// A set of the field's own kind, in which an entity is whenever it has the other in its own.
    MutualSet,
}

/// A field with a value for each member of an enum. Each member has a column, and they are neighbours.
#[derive(Debug)]
pub struct Keyed {
    pub name: EcoString,
    /// The type of the keys.
    pub domain: Type,
    pub first: FieldId,
    pub count: u32,
}

/// How the name starts of the hidden field that holds the last reading of a watched stat.
pub const LAST_READING: &str = "last reading of ";

/// The last reading of a watched stat that has never been read.
pub const UNREAD: f64 = f64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Declared,
    /// The engine's own. It is saved and hashed like any other.
    Hidden,
    /// Follows from other fields, so it is neither.
    Cache,
}

/// Where the state of a modifier is.
#[derive(Clone, Debug)]
pub struct Modifier {
    pub name: EcoString,
    pub kind: KindId,
    /// Whether an entity has it.
    pub flag: FieldId,
    /// None if it attaches itself.
    pub attachments: Option<Attachments>,
    /// Its lines with constant amounts, where a stat has so many that they are kept added up.
    pub constant_lines: Vec<ConstantLine>,
}

/// A line of a modifier that is part of a total which the world keeps for each holder.
#[derive(Clone, Copy, Debug)]
pub struct ConstantLine {
    /// The sparse field that holds the total. Its default is the total of no lines.
    pub total: FieldId,
    /// `Add` or `Mul`.
    pub op: Arith,
    pub amount: f64,
}

/// A hidden kind, with an entity for each stack. Its parent is the entity that has the modifier.
#[derive(Clone, Debug)]
pub struct Attachments {
    pub kind: KindId,
    /// The tick at whose start it is gone, or 0 for never.
    pub until: FieldId,
    pub source: FieldId,
    pub params: Vec<FieldId>,
    /// A sparse copy of each parameter on the holder, where it is quicker to read. It is empty if the
    /// parameters are read from the stacks.
    pub copies: Vec<FieldId>,
    pub most: u32,
}

/// Where the state of an event is. A hidden kind has an entity for each time that it is pending.
#[derive(Clone, Debug)]
pub struct Queue {
    pub name: EcoString,
    /// The kind that it is about, which is the parent of the pending unless it is the globals.
    pub kind: KindId,
    pub pending: KindId,
    pub due: FieldId,
    /// Whether it has happened, and waits for the host's choice.
    pub waits: FieldId,
    /// Whether the event's own statements have ended its `where`. The choice then does not lapse by it.
    pub outlives: Option<FieldId>,
    pub params: Vec<FieldId>,
    /// For `once`: the field of the entity, or the global, that says that it has happened.
    pub happened: Option<FieldId>,
}

impl Field {
    pub fn is_set(&self) -> bool {
        matches!(self.collection, Some(Collection::Set | Collection::MutualSet))
    }

    /// The type of its elements, or else of the field itself.
    pub fn element_type(&self) -> &Type {
        self.ty.element().unwrap_or(&self.ty)
    }

    /// Its name in the rules. That of a keyed field is without the key.
    pub fn written_name(&self) -> &EcoString {
        self.keyed.as_ref().map_or(&self.name, |keyed| &keyed.name)
    }

    /// With the zero of its type for a default.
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
    /// The column of a key, given that of the keyed field's first.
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

    /// The member that says `was name`.
    pub fn renamed_member(&self, name: &str) -> Option<u32> {
        self.by_earlier_name.get(name).copied()
    }

    pub fn member(&self, name: &str) -> Option<u32> {
        self.by_name.get(name).copied()
    }

    pub fn member_names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(EcoString::as_str)
    }
}

impl Kind {
    /// Its fields, the sparse ones too.
    pub fn all_fields(&self) -> impl Iterator<Item = FieldId> {
        self.fields.iter().chain(&self.sparse_fields).copied()
    }

    /// The field that rules call so. For a keyed field it is the column of the first key.
    pub fn written_field(&self, name: &str) -> Option<FieldId> {
        self.field(name).or_else(|| self.keyed_by_name.get(name).copied())
    }

    /// The column of this name, which for a keyed field is such as `stock.grain`.
    pub fn field(&self, name: &str) -> Option<FieldId> {
        self.by_name.get(name).copied()
    }
}

impl Schema {
    /// The names of hidden kinds and fields have spaces, so that no rule can spell them.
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

    /// A field of the engine's own.
    pub(crate) fn add_hidden(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: Purpose,
    ) -> FieldId {
        self.add_field(Field::new(name.into(), kind, ty, purpose))
    }

    /// A hidden field that most entities leave at its default.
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

    /// Every kind, the hidden ones included.
    pub fn kind_ids(&self) -> impl Iterator<Item = KindId> + use<> {
        (0..self.kinds.len() as u32).map(KindId)
    }

    /// The kinds that the rules declare.
    pub fn declared_kinds(&self) -> impl Iterator<Item = KindId> {
        self.kind_ids().filter(|&kind| !self[kind].is_hidden)
    }

    /// The fields that the rules declare.
    pub fn declared_fields(&self, kind: KindId) -> impl Iterator<Item = FieldId> {
        self[kind].fields.iter().copied().filter(|&field| self[field].purpose == Purpose::Declared)
    }

    /// The columns of all the keys of a keyed field, given any of them. Any other field is its own column.
    pub fn columns_of(&self, field: FieldId) -> impl Iterator<Item = FieldId> + use<> {
        let keyed = self[field].keyed.as_ref();
        let (first, count) = keyed.map_or((field, 1), |keyed| (keyed.first, keyed.count));
        (0..count).map(move |key| first.at_key(key))
    }

    /// The column of a key, given the first of a keyed field. Returns `None` for an empty link.
    #[inline]
    pub fn column_at(&self, first: FieldId, key: u32) -> Option<FieldId> {
        let count = self[first].keyed.as_ref().map_or(1, |keyed| keyed.count);
        (key < count).then(|| first.at_key(key))
    }

    /// The members of a type whose values are all known when the rules are checked.
    pub fn members(&self, ty: &Type) -> Option<&Enum> {
        if let Type::Enum(id) = ty { Some(&self[*id]) } else { None }
    }

    /// The names by which rules know the stored fields of a kind. A keyed field's comes once for each key.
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

    /// Whether a store into the field concerns nothing but its own value.
    #[inline]
    pub fn is_plain(&self, field: FieldId) -> bool {
        !matches!(self[field].ty, Type::Text | Type::List(_))
            && !self[field].is_sparse
            && !self.is_parent_link(field)
            && !self.is_in_key(field)
    }

    /// The field that names an entity in tables and output: a key of one part that is no link.
    pub fn label(&self, kind: KindId) -> Option<FieldId> {
        match self[kind].key[..] {
            [field] if matches!(self[field].ty, Type::Text | Type::Number | Type::Enum(_)) => {
                Some(field)
            }
            _ => None,
        }
    }

    /// The kinds on the way down from `ancestor` to `kind`, without the first, if there is a way.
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

    /// Whether an entity of this kind may be the parent of another.
    #[inline]
    pub fn is_tree(&self, kind: KindId) -> bool {
        self.parent_kind(kind) == Some(kind)
    }

    /// `Kind.field`, or the name of a global.
    pub fn full_name(&self, field: FieldId) -> String {
        self.qualified(self[field].kind, &self[field].name)
    }

    /// As [`full_name`](Self::full_name), without the key of a keyed field.
    pub fn written_full_name(&self, field: FieldId) -> String {
        self.qualified(self[field].kind, self[field].written_name())
    }

    fn qualified(&self, kind: KindId, name: &str) -> String {
        if kind == KindId::GLOBALS { name.into() } else { format!("{}.{name}", self[kind].name) }
    }
}
