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
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use self::homes::{CALLABLES, Homes, THINGS};
use crate::index::Wanted;
use crate::session::Session;
use crate::{EnumId, FieldId, KindId, Map, Package, Program, Schema, Type};

/// The declarations of a game, as the package that is being checked sees them.
#[derive(Default)]
pub struct Symbols {
    pub schema: Arc<Schema>,
    pub names: Arc<Names>,
    /// The list is empty where every declaration can be used, as in a script.
    pub packages: Vec<Package>,
    /// The package whose text is being checked.
    pub package: usize,
    /// Whether `any` names a type, as it does in the signatures of a dynamically typed dialect.
    pub has_any_type: bool,
}

/// The declared names. Things and callables are apart, as the syntax tells which is meant.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub things: Map<EcoString, Thing>,
    pub callables: Map<EcoString, Callable>,
    /// For each kind, its derived fields and their functions.
    pub derived: Vec<Map<EcoString, usize>>,
    pub modifiers: Map<EcoString, usize>,
    /// With the function that says whether an entity is eligible.
    pub events: Map<EcoString, (usize, usize)>,
    /// Empty unless there are mods. It gives the keys of `things` and `callables`.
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

impl Symbols {
    /// The symbols for text that may use all of a finished program.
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

    /// A stored field that this package can use.
    pub fn stored_field(&self, kind: KindId, name: &str) -> Option<FieldId> {
        self.schema[kind].written_field(name).filter(|_| self.has_field(kind, name))
    }

    /// The names and types of fields that hold parameters.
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
}
