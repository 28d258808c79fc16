//! What the checker records for an editor: where each name is declared and used, and what could
//! stand at a cursor.

mod record;

pub(crate) use record::{Recorder, keep_only_near, space_of};

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::Span;

use crate::{Schema, Type};

/// The identity of what a name refers to. An override has the same symbol as the declaration that
/// it replaces. All symbols but locals are stable across checks of a game.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symbol {
    Named(Space, EcoString),
    /// A variable or a parameter, identified by the span of its declaration.
    Local(Span),
}

/// The namespace in which a name is looked up.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Space {
    /// Kinds, enums, globals and constants.
    Things,
    /// Functions and effects. A name here with no declaration may be a built-in.
    Callables,
    Modifiers,
    Events,
    Actions,
    Rules,
    Tests,
    /// The fields of a kind, and the functions and effects of some content.
    Fields(EcoString),
    /// The members of an enum, or the items of some content.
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
    Action,
    Item,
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
    /// The type of the declaration's value, of its result for a function, or of the entity that an
    /// action is on.
    pub ty: Option<Type>,
}

/// What sort of name the checker expected at the cursor, which decides the completions to offer.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// Any value in scope: one of `variables`, a field of one of `kinds`, or a declaration. Both
    /// lists start with the innermost.
    Value {
        variables: Vec<Span>,
        kinds: Vec<EcoString>,
    },
    In(Space),
    /// A stored (not derived) field of the kind with this name.
    Stored(EcoString),
    Coordinate,
    Kind,
    Global,
    Type,
}

#[derive(Default)]
pub struct Index {
    pub schema: Arc<Schema>,
    /// The declarations in load order, so an override follows what it replaces. Locals come last.
    pub declarations: Vec<Declaration>,
    /// Every occurrence of a symbol, including its declaration, sorted by span. An enum member's
    /// span includes its quotes.
    pub uses: Vec<(Span, Symbol)>,
    /// What only an outline shows, as nothing refers to it: migrations, an item's own functions and
    /// effects, the modifiers of items, and the blocks that extend items.
    pub headings: Vec<Declaration>,
    pub wanted: Option<Wanted>,
    /// The type of the keys, if the cursor is at the key of a keyed field.
    pub wanted_key: Option<Type>,
}

impl Index {
    /// Returns the occurrence whose span contains or ends at the byte offset `at`.
    pub fn use_at(&self, file: u32, at: u32) -> Option<&(Span, Symbol)> {
        let earlier = self.uses.partition_point(|(span, _)| (span.file, span.start) <= (file, at));
        self.uses[..earlier].last().filter(|(span, _)| span.file == file && at <= span.end)
    }

    /// Returns the effective declaration of a symbol: its last override, if it has any.
    pub fn declaration(&self, symbol: &Symbol) -> Option<&Declaration> {
        self.declarations.iter().rev().find(|declaration| declaration.symbol == *symbol)
    }
}
