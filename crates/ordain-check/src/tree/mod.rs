//! The typed tree, which every dialect is turned into and both evaluators run.
//!
//! Names are gone: every `let`, parameter, scope entity and list element is a [`Local`]. Random
//! keys are ordinary arguments, so every expression is a pure function of the world and its locals.

mod actions;
mod cost;
mod footprint;
pub(crate) mod places;
mod reasons;
pub(crate) mod shape;
mod walk;

pub use actions::{Action, ActionPart, Dispatch, Parameter};
pub use cost::Cost;
pub use footprint::Footprint;
pub use reasons::{REASON_PREFIX, Reason, ReasonMessages, message_id, reason_id};
pub use walk::Variables;

use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Builtin, Cleanup, Compare, Datum, Fold, NONE};
use ordain_syntax::{Source as Text, Span, ast, with_stack};

use crate::{FieldId, KindId, Type};

/// A variable, numbered within its declaration. The parameters come first, then the random key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Local(pub u32);

/// The result of a failed key lookup inside a comparison. Unlike `NONE`, it is not equal to any
/// link, even an empty one.
pub const ABSENT: u32 = NONE - 2;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    pub cost: Cost,
    pub mark: Mark,
    /// The number of decimal places of the value, or `None` if it is not known to be an exact
    /// decimal.
    pub places: Option<u8>,
    /// The expression that this node replaced, kept for explanations. It is set for a
    /// constant-folded literal, and for a read of a modifier total that the world keeps.
    pub origin: Option<Arc<Origin>>,
}

/// How an explanation shows a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// The checker generated the node, so it has no source text and is not shown.
    Hidden,
    /// The node is a literal, so its source text already shows its value.
    Literal,
    Value,
    /// The node is a bool, in a dialect that shows bools as 1 and 0.
    Truth,
    /// The node computes this stat for an entity.
    Stat(FieldId),
    /// What one line of a modifier gives. `holder` is the variable for the entity that has the
    /// modifier, and `stack` that for the stack, or for the item whose line it is.
    Line {
        modifier: u32,
        term: Term,
        holder: Local,
        stack: Option<Local>,
    },
}

/// How a modifier's line is combined into a stat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Addition,
    Percentage,
    Factor,
}

#[derive(Debug)]
pub struct Origin {
    pub kind: ExprKind,
    /// The length of the chain of constant-folded literals that this origin starts.
    pub depth: u32,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Datum),
    Local(Local),
    Tick,
    /// The random key of this tick or host call.
    Seed,
    Field(Box<Expr>, FieldId),
    Id(Box<Expr>),
    /// Reads a field of an `any` by name. A missing field reads as 0, with a warning.
    Member(Box<Expr>, EcoString),
    /// Looks up the entity with this key. If there is none, the result is the word `missing`.
    Lookup {
        kind: KindId,
        key: Vec<Expr>,
        missing: u32,
    },
    Arith(Arith, Box<[Expr; 2]>),
    Compare(Compare, Box<[Expr; 2]>),
    Not(Box<Expr>),
    And(Box<[Expr; 2]>),
    Or(Box<[Expr; 2]>),
    If(Box<[Expr; 3]>),
    /// Computes each binding in turn, then the last expression.
    Let(Vec<(Local, Expr)>, Box<Expr>),
    Builtin(&'static Builtin, Vec<Expr>),
    Call(Arc<Function>, Vec<Expr>),
    Extern(Arc<Extern>, Vec<Expr>),
    List(Box<Items>),
    /// String interpolation: converts each part to text and concatenates them.
    Template(Vec<Expr>),
    Aggregate(Arc<Aggregate>),
    /// The total of a stat's modifier lines, over only the modifiers that are held. The operands
    /// are the entity that may hold the modifiers and the entity whose stat is read.
    HeldLines(Arc<LineIndex>, Box<[Expr; 2]>),
    /// The list of the entities that a [`Lottery`](ordain_builtins::random::Lottery) selects. The
    /// operands are its random key and its mean. If the mean faults, all entities are selected.
    Lottery(KindId, Box<[Expr; 2]>),
    /// Reads from a list, set or keyed field without building a list of its values. The first
    /// argument is the entity.
    Access(Access, FieldId, Vec<Expr>),
    Switch(Arc<Switch>),
    /// A condition with a reason for when it fails. Only a tooltip computes the reason, so it is no
    /// child of this node.
    Reason(Box<Expr>, Arc<Reason>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// The number of elements of a set or a list.
    Count,
    /// Whether a set has the second argument.
    Contains,
    /// The element of a set or a list whose index is the second argument.
    Element,
    /// The value of a keyed field for the second argument. The field is the column of the first key.
    Key,
    /// The list of the values of a keyed field.
    AllKeys,
}

/// A multi-way branch on an enum member. Only the arm that `subject` selects is computed.
#[derive(Clone, Debug)]
pub struct Switch {
    pub subject: Expr,
    /// For each member, the index of its arm.
    pub arm_of: Vec<u32>,
    /// The arm for an empty link. If there is no such arm, an empty link is a fault.
    pub arm_of_none: Option<u32>,
    pub arms: Vec<Expr>,
}

/// One stat's modifier lines, indexed by modifier, so that only the lines of the modifiers that an
/// entity holds need to be evaluated.
#[derive(Debug)]
pub struct LineIndex {
    /// The field that lists the modifiers which an entity holds.
    pub held: FieldId,
    /// How the lines' results are combined: `Add` or `Mul`.
    pub op: Arith,
    /// The lines' functions, sorted by modifier. Each takes the entity whose stat is read.
    pub lines: Vec<Arc<Function>>,
    /// For each modifier, the end offset of its lines in `lines`. The list stops at the last
    /// modifier that has a line.
    pub ends: Vec<u32>,
}

impl LineIndex {
    /// Returns the range of `lines` that belongs to a modifier.
    #[inline]
    pub fn lines_of(&self, modifier: u32) -> Range<usize> {
        let Some(&end) = self.ends.get(modifier as usize) else { return 0..0 };
        let start = modifier.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..end as usize
    }

    /// Returns the identity of `op`, which is the total when no line applies.
    pub fn neutral(&self) -> f64 {
        f64::from(self.op == Arith::Mul)
    }
}

/// The extra operands of a `pick` from a set of entities.
#[derive(Debug)]
pub struct Draw {
    pub key: Expr,
    /// An entity that is never picked. It is kept out of the `where`, so that many rows can share
    /// one cached set.
    pub except: Option<Expr>,
}

/// The elements of a list literal.
#[derive(Clone, Debug)]
pub struct Items {
    pub exprs: Vec<Expr>,
    /// The list's value, if all elements are constant. Aggregates are cached by the identity of
    /// their list, so all code that is compiled from this node must share this one value.
    value: Option<Datum>,
}

#[derive(Debug)]
pub struct Aggregate {
    pub fold: Fold,
    pub selection: Selection,
    /// The formulas computed for each element. A weighted average has the value and then the
    /// weight.
    pub terms: Vec<Expr>,
    /// The result of `min` or `max` when there are no elements.
    pub default: Option<Expr>,
    /// The operands of a [`Fold::Draw`]. They are computed for each enclosing row, even when the
    /// set is cached.
    pub draw: Option<Draw>,
    /// The aggregate's free variables: those that it reads from enclosing code.
    pub free: Variables,
    /// The outer values that determine the result and serve as its cache key, or `None` if the
    /// result is not worth caching.
    pub inputs: Option<Vec<Expr>>,
}

/// The entities or elements that a scope or an aggregate ranges over.
#[derive(Clone, Debug)]
pub struct Selection {
    pub element: Local,
    pub ty: Type,
    /// The variable that holds a list element's index, from 0.
    pub index: Local,
    pub source: Source,
    pub filter: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum Source {
    Entities(Entities),
    /// The one entity that a link points to, or no element if the link is none.
    Link(Expr),
    List(Expr),
    /// The entity whose key equals the leading fields of the `Spawn`. If there is none, it is
    /// spawned with all of the fields.
    Ensure(Spawn),
}

#[derive(Clone, Debug)]
pub struct Entities {
    pub kind: KindId,
    pub among: Among,
    /// An index lookup that narrows the candidates. The filter still tests the condition that the
    /// lookup was derived from.
    pub probe: Option<Probe>,
}

#[derive(Clone, Debug)]
pub enum Among {
    All,
    /// The descendants of an entity, with the chain of kinds that leads down to them.
    Descendants(Expr, Vec<KindId>),
    /// The entities whose link field points to the given entity.
    Linked(Expr, FieldId),
    /// The ancestors of the given entity, nearest first.
    Ancestors(Expr),
    /// The elements of a set field of the given entity, which is never none.
    Members(Expr, FieldId),
}

#[derive(Clone, Debug)]
pub struct Probe {
    /// The field whose index is searched, or `None` to search by `id`.
    pub field: Option<FieldId>,
    pub value: Expr,
    /// For `field in value.set`: the set, each of whose members is looked up.
    pub set: Option<FieldId>,
}

pub type Block = Vec<Stmt>;

#[derive(Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

#[derive(Debug)]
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
    /// The indexes of the parameters that the body adds to or subtracts from a field with no
    /// opposite movement. A caller may supply the other side of such a payment.
    pub(crate) movements: Vec<(usize, Movement)>,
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
    pub title: Option<Arc<Function>>,
    /// Whether the title reads a `let`, and so is computed after the statements.
    pub title_follows_body: bool,
    pub body: Arc<Effect>,
    pub options: Vec<EventOption>,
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

impl ExprKind {
    pub fn list(exprs: Vec<Expr>) -> Self {
        Self::List(Box::new(Items { value: exprs.iter().map(Expr::constant).collect(), exprs }))
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type, span: Span) -> Self {
        let (cost, places) = (Cost::of(&kind, &ty), places::of(&kind));
        Self { cost, places, kind, ty, span, mark: Mark::Hidden, origin: None }
    }

    /// Returns an expression that reads `local`, a variable that holds this expression's value.
    pub fn read_from(&self, local: Local) -> Self {
        Self {
            places: self.places,
            ..Self::new(ExprKind::Local(local), self.ty.clone(), self.span)
        }
    }

    pub fn marked(self, mark: Mark) -> Self {
        Self { mark, ..self }
    }

    pub fn literal(&self) -> Option<&Datum> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        if let ExprKind::Literal(Datum::Number(number)) = self.kind { Some(number) } else { None }
    }

    pub fn local(&self) -> Option<Local> {
        if let ExprKind::Local(local) = self.kind { Some(local) } else { None }
    }

    /// Returns the operands of a chain of `and`s in order, or the expression itself if it is no
    /// `and`.
    pub(crate) fn conjuncts(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            loop {
                let part = open.pop()?;
                if let ExprKind::Reason(condition, _) = &part.kind {
                    open.push(condition);
                    continue;
                }
                let ExprKind::And(pair) = &part.kind else { return Some(part) };
                open.extend(pair.iter().rev());
            }
        })
    }

    /// Returns the value of a literal, or of a list of literals.
    pub fn constant(&self) -> Option<Datum> {
        match &self.kind {
            ExprKind::List(items) => items.value.clone(),
            _ => self.literal().cloned(),
        }
    }
}

impl Clone for Expr {
    fn clone(&self) -> Self {
        Self {
            kind: with_stack(|| self.kind.clone()),
            ty: self.ty.clone(),
            origin: self.origin.clone(),
            ..*self
        }
    }
}

impl Selection {
    /// Returns an expression that reads the current element.
    pub fn read(&self, span: Span) -> Expr {
        let read = Expr::new(ExprKind::Local(self.element), self.ty.clone(), span);
        Expr { places: self.source.places(), ..read }
    }
}

impl Assign {
    pub(crate) fn new(entity: Expr, field: FieldId, op: Option<Arith>, value: Expr) -> Self {
        Self { entity, field, key: None, op, value, cleanup: Cleanup::TOLERANT }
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

impl Among {
    /// Returns the entity that the candidates are found from, or `None` for `All`.
    pub fn anchor(&self) -> Option<&Expr> {
        match self {
            Self::All => None,
            Self::Descendants(anchor, _)
            | Self::Linked(anchor, _)
            | Self::Members(anchor, _)
            | Self::Ancestors(anchor) => Some(anchor),
        }
    }
}

impl Mark {
    /// Returns `Literal` for source text that is a literal, or a negation or list of literals, and
    /// `Value` otherwise.
    pub fn of_syntax(expr: &ast::Expr) -> Self {
        let is_literal = |expr: &ast::Expr| {
            matches!(
                expr.kind,
                ast::ExprKind::Number(_)
                    | ast::ExprKind::Bool(_)
                    | ast::ExprKind::Text(_)
                    | ast::ExprKind::None
            )
        };
        let is_literal = match &expr.kind {
            ast::ExprKind::Negate(inner) => is_literal(inner),
            ast::ExprKind::List(items) => items.iter().all(is_literal),
            _ => is_literal(expr),
        };
        if is_literal { Self::Literal } else { Self::Value }
    }
}
