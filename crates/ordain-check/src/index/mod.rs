//! What the checker records for an editor: where each name is declared and used, and what could
//! stand at a cursor.

mod record;

pub(crate) use record::{Recorder, keep_only_near, space_of};

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::Span;

use crate::{Schema, Type};

/// What a name stands for. An override is the same symbol as what it replaces, and all but locals
/// are the same in every check of a game.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Named(Space, EcoString),
    /// A variable or a parameter, by the place that names it.
    Local(Span),
}

/// Where a name is looked up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    /// Kinds, enums, globals and constants.
    Things,
    /// Functions and effects. One that is not declared may be built in.
    Callables,
    Modifiers,
    Events,
    Rules,
    Tests,
    Fields(EcoString),
    Members(EcoString),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Kind,
    Enum,
    Member,
    Field,
    Derived,
    Global,
    Const,
    Function,
    Effect,
    Rule,
    Modifier,
    Event,
    Test,
    Migration,
    Variable,
    Parameter,
}

#[derive(Clone, Debug)]
pub struct Declaration {
    pub symbol: Symbol,
    pub sort: Sort,
    pub name: EcoString,
    pub span: Span,
    /// That of its value or its result.
    pub ty: Option<Type>,
}

/// What the name at the cursor was looked up among.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// Anything in scope: these variables, the fields of these kinds, and the declarations. Both
    /// lists start with the innermost.
    Value {
        variables: Vec<Span>,
        kinds: Vec<EcoString>,
    },
    In(Space),
    /// A field of this kind that can be stored.
    Stored(EcoString),
    Coordinate,
    Kind,
    Global,
    Type,
}

#[derive(Default)]
pub struct Index {
    pub schema: Arc<Schema>,
    /// In load order, so an override comes after what it replaces. Then come the locals.
    pub declarations: Vec<Declaration>,
    /// Every place that names a symbol, declarations too, in order. A member's includes its quotes.
    pub uses: Vec<(Span, Symbol)>,
    pub wanted: Option<Wanted>,
}

impl Index {
    /// The name that holds a place or ends at it.
    pub fn use_at(&self, file: u32, at: u32) -> Option<&(Span, Symbol)> {
        let earlier = self.uses.partition_point(|(span, _)| (span.file, span.start) <= (file, at));
        self.uses[..earlier].last().filter(|(span, _)| span.file == file && at <= span.end)
    }

    /// The declaration that is in force.
    pub fn declaration(&self, symbol: &Symbol) -> Option<&Declaration> {
        self.declarations.iter().rev().find(|declaration| declaration.symbol == *symbol)
    }
}
