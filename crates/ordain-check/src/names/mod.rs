//! Resolves names to declarations, for every pass.

pub mod habits;
mod hints;
pub mod homes;
mod types;
mod unique;
mod visibility;

pub use hints::Path;
pub use unique::Unique;

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast::{self, Name};
use ordain_syntax::{Span, quoted};

use self::homes::{CALLABLES, Homes, THINGS};
use crate::index::{Space, Wanted};
use crate::session::Session;
use crate::{Enum, EnumId, FieldId, KindId, Map, Package, Program, Schema, Type};

/// The declarations of a game, as the package that is being checked sees them.
#[derive(Default)]
pub struct Symbols {
    pub schema: Arc<Schema>,
    pub names: Arc<Names>,
    /// The game and its mods. The list is empty when every declaration is visible, as in a script.
    pub packages: Vec<Package>,
    /// The index of the package whose text is being checked.
    pub package: usize,
    /// Whether `any` names a type, as it does in the signatures of a dynamically typed dialect.
    pub has_any_type: bool,
}

/// The declared names. `things` (kinds, enums, globals and constants) and `callables` are separate
/// namespaces, as the syntax shows which is meant.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub things: Map<EcoString, Thing>,
    pub callables: Map<EcoString, Callable>,
    /// For each kind, a map from a derived field's name to the index of its function.
    pub derived: Vec<Map<EcoString, usize>>,
    pub modifiers: Map<EcoString, usize>,
    /// Maps an event's name to its index and to the index of the function that tests whether an
    /// entity is eligible.
    pub events: Map<EcoString, (usize, usize)>,
    pub actions: Map<EcoString, ActionName>,
    /// The functions and effects of items, and the stats with parameters.
    pub methods: Map<(KindId, EcoString), Method>,
    /// The packages that declare each name, from which the keys of `things` and `callables` come.
    /// It is empty unless there are mods.
    pub homes: Homes,
}

#[derive(Clone, Copy, Debug)]
pub enum Thing {
    Enum(EnumId),
    Kind(KindId),
    Global(FieldId),
    Const(usize),
    Broken,
}

#[derive(Clone, Copy, Debug)]
pub enum Callable {
    Fn(usize),
    Extern(usize),
    Effect(usize),
    Broken,
}

#[derive(Clone, Debug)]
pub struct ActionName {
    pub index: usize,
    pub kind: KindId,
    /// The indexes of the function for `can`, and of each parameter's range.
    pub can: usize,
    pub ranges: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Method {
    /// What a call runs if it is not known for which item it is.
    pub callable: Callable,
    /// The index of the function or effect of the items that have none of their own.
    pub default: usize,
    /// The index of each item's function or effect. It is empty for a stat.
    pub by_item: Arc<[usize]>,
}

impl Symbols {
    /// Returns the symbols for checking a script or a formula, which may use all of `program`.
    pub fn of_program(program: &Program) -> Self {
        Self { schema: program.schema.clone(), names: program.names.clone(), ..Self::default() }
    }

    pub fn schema_mut(&mut self) -> &mut Schema {
        Arc::make_mut(&mut self.schema)
    }

    pub fn names_mut(&mut self) -> &mut Names {
        Arc::make_mut(&mut self.names)
    }

    pub fn name_thing(&mut self, name: &Name, thing: Thing) {
        let key = self.key(THINGS, name);
        self.names_mut().things.entry(key).or_insert(thing);
    }

    pub fn name_callable(&mut self, name: &Name, callable: Callable) {
        let key = self.key(CALLABLES, name);
        self.names_mut().callables.entry(key).or_insert(callable);
    }

    pub fn add_kind(&mut self, name: EcoString) -> KindId {
        self.names_mut().derived.push(Map::default());
        self.schema_mut().add_kind(name)
    }

    pub fn has_field(&self, kind: KindId, name: &str) -> bool {
        let is_declared = self.schema[kind].written_field(name).is_some()
            || self.names.derived[kind.index()].contains_key(name);
        name == "id" || (is_declared && self.sees(&self.schema[kind].name, name))
    }

    /// Returns the stored field `name` of `kind`, if the package being checked can use it.
    pub fn stored_field(&self, kind: KindId, name: &str) -> Option<FieldId> {
        self.schema[kind].written_field(name).filter(|_| self.has_field(kind, name))
    }

    /// Returns the names and types of `fields` as a parameter list.
    pub fn as_params(&self, fields: &[FieldId]) -> Vec<(EcoString, Type)> {
        fields
            .iter()
            .map(|&field| (self.schema[field].name.clone(), self.schema[field].ty.clone()))
            .collect()
    }

    pub fn declared_kind(&self, session: &mut Session, name: &str, span: Span) -> Option<KindId> {
        session.index.note_thing(Wanted::Kind, name, span);
        match self.declared(name) {
            Some(Thing::Kind(kind)) => return Some(kind),
            Some(Thing::Broken) => {}
            _ => self.unknown_kind(session, name, span),
        }
        None
    }

    /// Resolves the `on` of an event or an action. Without one it is about the globals.
    pub fn kind_of_subject(
        &self,
        session: &mut Session,
        subject: Option<&ast::Subject>,
    ) -> Option<KindId> {
        subject.map_or(Some(KindId::GLOBALS), |subject| {
            self.declared_kind(session, &subject.kind.text, subject.kind.span)
        })
    }

    /// Returns the index of an item, or `None` after reporting that this package has no such item.
    pub fn item_named(
        &self,
        session: &mut Session,
        items: &Enum,
        name: &str,
        span: Span,
    ) -> Option<u32> {
        session.index.note_name(Space::Members(items.name.clone()), name, span);
        let Some(item) = items.member(name) else {
            session
                .error(span, "unknown-item", format!("`{}` has no item `{name}`", items.name))
                .nearest(name, items.member_names())
                .or_hint(format!(
                    "add a row to data/{0}.csv, or a block `{0} {1} {{ … }}`",
                    items.name,
                    quoted(name)
                ));
            return None;
        };
        (!self.is_withheld(session, &homes::items_of(&items.name), name, span)).then_some(item)
    }
}
