//! The statements of the typed tree, and the declarations that have bodies.

use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Cleanup};
use ordain_syntax::{Source as Text, Span};

use super::{Dispatch, Expr, ExprKind, Local, Selection};
use crate::{FieldId, KindId, Type};

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "the largest variant is also the commonest")]
pub enum StmtKind {
    Assign(Assign),
    Let(Local, Expr),
    If { arms: Vec<(Expr, Block)>, otherwise: Block },
    Repeat { count: Expr, counter: Local, body: Block },
    Scope(Box<Scope>),
    Call(Arc<Effect>, Vec<Expr>),
    Spawn(Spawn, Option<Local>),
    Destroy(Expr),
    Log(Expr),
    Emit(EcoString, Vec<Expr>),
    Command(Command, Vec<Expr>),
    Dispatch(Arc<Dispatch>, Vec<Expr>),
}

/// A statement that the engine carries out for each row. Each variant lists the arguments that it
/// takes in `StmtKind::Command`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// Attaches a modifier. It takes the entity, the duration in ticks if `is_timed`, and the
    /// modifier's parameters.
    Attach { modifier: usize, is_timed: bool },
    /// Detaches the modifier with this index. It takes the entity.
    Detach(usize),
    /// Schedules the event with this index. It takes the entity, whether that entity is eligible,
    /// the delay, and the event's parameters.
    Fire(usize),
    /// Makes the event with this index due now, as its mean-time draw came up. It takes the entity.
    Roll(usize),
    /// Runs the game from a test. It takes the number of ticks.
    Advance,
    /// Asserts a condition in a test. It takes the condition.
    Expect,
    /// Adds to a set or a list. It takes the entity, and an element or a list of them.
    Insert(FieldId),
    /// Removes from a set or a list. It takes the entity, and an element or a list of them.
    Remove(FieldId),
    /// Moves an amount from the first field to the second. It takes the amount, and then for each
    /// field the entity, the key and the two bounds.
    Transfer([FieldId; 2]),
}

impl Command {
    /// Returns the declared fields that the command writes. A keyed field stands for the columns of
    /// all its keys.
    pub fn fields(&self) -> &[FieldId] {
        match self {
            Self::Insert(field) | Self::Remove(field) => std::slice::from_ref(field),
            Self::Transfer(fields) => fields,
            Self::Attach { .. }
            | Self::Detach(_)
            | Self::Fire(_)
            | Self::Roll(_)
            | Self::Advance
            | Self::Expect => &[],
        }
    }
}

#[derive(Debug)]
pub struct Assign {
    pub entity: Expr,
    pub field: FieldId,
    /// The key of a keyed field, if it is computed at run time. `field` is then the column of the
    /// first key.
    pub key: Option<Expr>,
    /// The operator of a compound assignment such as `+=`, or `None` for a plain `=`.
    pub op: Option<Arith>,
    pub value: Expr,
    pub cleanup: Cleanup,
    /// If this stores one key for an assignment to all keys: that assignment's right side. It is never
    /// computed, and only tells which payment the store belongs to.
    pub for_all_keys: Option<Box<Expr>>,
}

#[derive(Debug)]
pub struct Scope {
    pub selection: Selection,
    pub order: Option<Expr>,
    pub descending: bool,
    pub limit: Option<Expr>,
    pub one_by_one: bool,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Spawn {
    pub kind: KindId,
    pub fields: Vec<(FieldId, Expr)>,
}

/// The name, location and signature that functions and effects have in common.
#[derive(Clone, Debug)]
pub struct Header {
    /// The declaration as messages name it, such as "rule `taxes`".
    pub title: EcoString,
    pub name: EcoString,
    pub file: Text,
    pub span: Span,
    pub params: Vec<(EcoString, Type)>,
    pub locals: u32,
    /// Whether a caller passes a random key after the parameters.
    pub draws: bool,
    /// If this function computes a line of a modifier, the span of that line.
    pub line: Option<Span>,
}

/// A `fn`, a derived field, a constant or a formula from the host.
#[derive(Debug)]
pub struct Function {
    /// The index in `Program::functions`, or `usize::MAX` for a function that is not listed there.
    pub index: usize,
    pub header: Header,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Extern {
    pub index: usize,
    pub name: EcoString,
    pub span: Span,
    pub params: Vec<(EcoString, Type)>,
    pub result: Type,
}

/// An `effect`, or the body of a rule, a setup or a script.
#[derive(Debug)]
pub struct Effect {
    /// The index in `Program::effects`, or `usize::MAX` if this is not a declared `effect`.
    pub index: usize,
    pub header: Header,
    pub body: Block,
    /// The nesting depth of the body's blocks, including those of the effects that it calls.
    pub depth: u32,
    /// Whether this effect, or any effect that it calls, may destroy an entity.
    pub destroys: bool,
    /// The amounts from outside that the body adds to or subtracts from a field with no opposite
    /// movement. Whoever supplies the amount may be the other side of such a payment.
    pub(crate) movements: Vec<(Carrier, Movement)>,
}

/// What brings an amount into a declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Carrier {
    /// The parameter with this index.
    Param(usize),
    /// The hidden field in which an event keeps a `let` for its options.
    EventLet(FieldId),
}

/// One side of a payment: a `+=` (credit) or a `-=` (debit) on a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Movement {
    pub is_debit: bool,
    /// The decimal places that the field is rounded to, or `None` if it is not rounded.
    pub places: Option<u8>,
}

#[derive(Debug)]
pub struct Rule {
    pub period: u64,
    pub effect: Arc<Effect>,
}

/// An `on` block. The effect's parameters are the entity and, for a changed field, the old value
/// and then the key if the reaction names one.
#[derive(Debug)]
pub struct Reaction {
    pub trigger: Trigger,
    pub effect: Arc<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Trigger {
    Changed(FieldId),
    Spawn(KindId),
    Destroy(KindId),
}

/// Each part but `roll` takes the entity and then the event's parameters. If the event keeps some of
/// its `let`s, the title, the statements and the options also take the pending event.
#[derive(Debug)]
pub struct Event {
    pub is_eligible: Arc<Function>,
    /// The condition under which a choice keeps waiting for the host: the parts of the `where` that
    /// make no random draw.
    pub still_holds: Option<Arc<Function>>,
    /// The effect that draws which entities the event is due for. It is `None` unless the event has
    /// a mean time.
    pub roll: Option<Arc<Effect>>,
    /// The lottery that `roll` starts with, if its mean is a constant.
    pub lottery: Option<FixedLottery>,
    pub title: Option<Arc<Function>>,
    /// Whether the title reads a `let`, and so is computed after the statements.
    pub title_follows_body: bool,
    pub body: Arc<Effect>,
    pub options: Vec<EventOption>,
}

/// A [`Lottery`](ordain_builtins::random::Lottery) whose key is that of the tick, mixed with `site`.
#[derive(Clone, Copy, Debug)]
pub struct FixedLottery {
    pub kind: KindId,
    pub site: f64,
    pub mean: f64,
}

#[derive(Debug)]
pub struct EventOption {
    pub name: EcoString,
    pub text: Option<Arc<Function>>,
    pub condition: Option<Arc<Function>>,
    pub weight: Option<Arc<Function>>,
    pub body: Arc<Effect>,
}

#[derive(Debug)]
pub struct Test {
    pub with_data: bool,
    pub effect: Arc<Effect>,
}

impl Assign {
    pub(crate) fn new(entity: Expr, field: FieldId, op: Option<Arith>, value: Expr) -> Self {
        Self { entity, field, key: None, op, value, cleanup: Cleanup::TOLERANT, for_all_keys: None }
    }

    /// Whether `read` reads the same field of the same entity that this assignment writes.
    pub(crate) fn is_target(&self, read: &Expr) -> bool {
        matches!(&read.kind, ExprKind::Field(entity, field)
            if self.key.is_none() && *field == self.field && entity.shape() == self.entity.shape())
    }
}

impl Scope {
    /// Builds a scope statement with no `order by`, `limit` or `one by one`.
    pub(crate) fn plain(selection: Selection, body: Block, span: Span) -> Stmt {
        let scope = Self {
            selection,
            order: None,
            descending: false,
            limit: None,
            one_by_one: false,
            body,
        };
        Stmt { kind: StmtKind::Scope(Box::new(scope)), span }
    }
}
