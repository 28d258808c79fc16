//! The typed tree, which every dialect is turned into and both evaluators run.
//!
//! Names are gone: every `let`, parameter, scope entity and list element is a [`Local`]. Random
//! keys are ordinary arguments, so every expression is a pure function of the world and its locals.

mod cost;
mod footprint;
pub(crate) mod places;
pub(crate) mod shape;
mod walk;

pub use cost::Cost;
pub use footprint::Footprint;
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

/// What a key that names nobody gives in a comparison. Unlike none, it equals no link.
pub const ABSENT: u32 = NONE - 2;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
    pub cost: Cost,
    pub mark: Mark,
    /// Its decimal places, if it is known to be exact.
    pub places: Option<u8>,
    /// For a literal that the checker has computed, or a total that the world keeps: what it stands
    /// for, so that it can still be explained.
    pub origin: Option<Arc<Origin>>,
}

/// How an explanation shows a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// It is the checker's own, and stands for no text.
    Hidden,
    /// Its text is its value.
    Literal,
    Value,
    /// A bool, in a dialect that calls it 1 or 0.
    Truth,
    /// The value of a stat, given the entity.
    Stat(FieldId),
    /// What one line of a modifier gives, with the variables for who has the modifier and for the stack.
    Line {
        modifier: u32,
        term: Term,
        holder: Local,
        stack: Option<Local>,
    },
}

/// How a line of a modifier goes into a stat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Term {
    Addition,
    Percentage,
    Factor,
}

#[derive(Debug)]
pub struct Origin {
    pub kind: ExprKind,
    /// How many computed literals deep it is.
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
    /// A field of an `any`, by name. One that is missing reads as 0, with a warning.
    Member(Box<Expr>, EcoString),
    /// The entity with this key, or else the word `missing`.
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
    /// Each part as text, joined.
    Template(Vec<Expr>),
    Aggregate(Arc<Aggregate>),
    /// The total of those lines of a stat whose modifiers are held. It is given the entity that may
    /// hold them, and then the entity whose stat it is.
    HeldLines(Arc<LineIndex>, Box<[Expr; 2]>),
    /// The list of the entities that a [`Lottery`](ordain_builtins::random::Lottery) strikes, given
    /// its key and its mean. If the mean faults, it is all of them.
    Lottery(KindId, Box<[Expr; 2]>),
    /// Reads a field that holds many values, without making a list of them. The first argument is the entity.
    Access(Access, FieldId, Vec<Expr>),
    Switch(Arc<Switch>),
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

/// Computes the one arm that a member selects.
#[derive(Clone, Debug)]
pub struct Switch {
    pub subject: Expr,
    /// For each member, the index of its arm.
    pub arm_of: Vec<u32>,
    /// The arm for an empty link. If there is no such arm, an empty link is a fault.
    pub arm_of_none: Option<u32>,
    pub arms: Vec<Expr>,
}

/// Lines of one stat, by their modifiers, so that only those which an entity holds need be read.
#[derive(Debug)]
pub struct LineIndex {
    /// The field that lists the modifiers of a holder.
    pub held: FieldId,
    /// `Add` or `Mul`.
    pub op: Arith,
    /// Each takes the entity whose stat it is. They are in the order of their modifiers.
    pub lines: Vec<Arc<Function>>,
    /// For each modifier up to the last that has a line, the place after its own lines.
    pub ends: Vec<u32>,
}

impl LineIndex {
    /// The places of a modifier's lines.
    #[inline]
    pub fn lines_of(&self, modifier: u32) -> Range<usize> {
        let Some(&end) = self.ends.get(modifier as usize) else { return 0..0 };
        let start = modifier.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        start as usize..end as usize
    }

    /// The total of no lines.
    pub fn neutral(&self) -> f64 {
        f64::from(self.op == Arith::Mul)
    }
}

/// What a `pick` from a set of entities needs beside the set.
#[derive(Debug)]
pub struct Draw {
    pub key: Expr,
    /// An entity that is never picked. It is no part of the `where`, so that many rows can share the set.
    pub except: Option<Expr>,
}

/// The elements of a list that is written out.
#[derive(Clone, Debug)]
pub struct Items {
    pub exprs: Vec<Expr>,
    /// The list, if all are constant. Aggregates are remembered by the identity of a list, so all
    /// code that is compiled from this node must share one.
    value: Option<Datum>,
}

#[derive(Debug)]
pub struct Aggregate {
    pub fold: Fold,
    pub selection: Selection,
    /// The formula for each element; a weighted average has the weight as a second.
    pub terms: Vec<Expr>,
    /// What `min` and `max` give over nothing.
    pub default: Option<Expr>,
    /// Set for [`Fold::Draw`]. It is computed for each enclosing row, even where the set is remembered.
    pub draw: Option<Draw>,
    /// The variables that it reads from outside.
    pub free: Variables,
    /// The outer values on which alone it depends, if results are worth remembering by them.
    pub inputs: Option<Vec<Expr>>,
}

/// The entities or elements that a scope or an aggregate ranges over.
#[derive(Debug)]
pub struct Selection {
    pub element: Local,
    pub ty: Type,
    /// Counts the elements of a list from 0.
    pub index: Local,
    pub source: Source,
    pub filter: Option<Expr>,
}

#[derive(Debug)]
pub enum Source {
    Entities(Entities),
    /// One entity, unless it is none.
    Link(Expr),
    List(Expr),
    /// The entity with the key that the first fields give. If missing, it is created with all of them.
    Ensure(Spawn),
}

#[derive(Debug)]
pub struct Entities {
    pub kind: KindId,
    pub among: Among,
    /// Narrows the candidates through an index. The condition that it comes from is still tested.
    pub probe: Option<Probe>,
}

#[derive(Debug)]
pub enum Among {
    All,
    /// The descendants of an entity, and the kinds on the way down to them.
    Descendants(Expr, Vec<KindId>),
    /// The entities whose link points to one.
    Linked(Expr, FieldId),
    /// The entities above one, nearest first.
    Ancestors(Expr),
    /// The elements of a set that an entity has. The entity is never none.
    Members(Expr, FieldId),
}

#[derive(Debug)]
pub struct Probe {
    /// None for `id`.
    pub field: Option<FieldId>,
    pub value: Expr,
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
}

/// A statement that the engine carries out for each row, and the values that it takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    /// The entity, the ticks if it is `timed`, and the parameters.
    Attach { modifier: usize, is_timed: bool },
    /// The entity.
    Detach(usize),
    /// The entity, whether it is eligible, the delay, and the parameters.
    Fire(usize),
    /// The entity, for which the event is due now.
    Roll(usize),
    /// The ticks.
    Advance,
    /// The condition.
    Expect,
    /// Adds to a set or a list. It takes the entity, and an element or a list of them.
    Insert(FieldId),
    /// Takes from a set or a list, with the same values as `Insert`.
    Remove(FieldId),
    /// It takes the amount, and for each of the two fields the entity, the key and the two bounds.
    Transfer([FieldId; 2]),
}

impl Command {
    /// The declared fields that it stores into. A keyed one stands for the columns of all its keys.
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
    /// For a keyed field whose key is computed. `field` is then the column of the first key.
    pub key: Option<Expr>,
    /// None for `=`.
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

#[derive(Debug)]
pub struct Spawn {
    pub kind: KindId,
    pub fields: Vec<(FieldId, Expr)>,
}

/// What every declaration with a body has.
#[derive(Clone, Debug)]
pub struct Header {
    /// Such as "rule `taxes`".
    pub title: EcoString,
    pub name: EcoString,
    pub file: Text,
    pub span: Span,
    pub params: Vec<(EcoString, Type)>,
    pub locals: u32,
    /// Whether a caller passes a random key after the parameters.
    pub draws: bool,
    /// The line of a modifier that it computes, if it is such a function.
    pub line: Option<Span>,
}

/// A `fn`, a derived field, a constant or a formula from the host.
#[derive(Debug)]
pub struct Function {
    /// Its place in the program's functions.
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
    /// Its place in the program's effects, if it is one.
    pub index: usize,
    pub header: Header,
    pub body: Block,
    /// Levels of blocks, through its calls.
    pub depth: u32,
    /// Whether it, or anything that it calls, may destroy an entity.
    pub destroys: bool,
    /// The parameters that it adds to fields or takes from them, with no counterpart.
    pub(crate) movements: Vec<(usize, Movement)>,
}

/// One side of a payment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Movement {
    pub is_debit: bool,
    /// The places of the field, if it is rounded.
    pub places: Option<u8>,
}

#[derive(Debug)]
pub struct Rule {
    pub period: u64,
    pub effect: Arc<Effect>,
}

/// Its parameters are the entity and, for a change, the old value and then the key if that is named.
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

/// Each part but `roll` takes the entity and then the event's parameters.
#[derive(Debug)]
pub struct Event {
    pub is_eligible: Arc<Function>,
    /// What must hold for a choice to go on waiting: the parts of the `where` that do not draw.
    pub still_holds: Option<Arc<Function>>,
    /// Makes it due for some entities, if it has a mean time.
    pub roll: Option<Arc<Effect>>,
    pub title: Option<Arc<Function>>,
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

    /// A read of the variable that holds this value.
    pub(crate) fn read_from(&self, local: Local) -> Self {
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

    /// The parts that `and` joins, in order.
    pub(crate) fn conjuncts(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            loop {
                let part = open.pop()?;
                let ExprKind::And(pair) = &part.kind else { return Some(part) };
                open.extend(pair.iter().rev());
            }
        })
    }

    /// The value of a literal, or of a list of them.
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
    /// Its element.
    pub fn read(&self, span: Span) -> Expr {
        let read = Expr::new(ExprKind::Local(self.element), self.ty.clone(), span);
        Expr { places: self.source.places(), ..read }
    }
}

impl Assign {
    pub(crate) fn new(entity: Expr, field: FieldId, op: Option<Arith>, value: Expr) -> Self {
        Self { entity, field, key: None, op, value, cleanup: Cleanup::TOLERANT }
    }

    /// Whether an expression reads the very field that this stores into.
    pub(crate) fn is_target(&self, read: &Expr) -> bool {
        matches!(&read.kind, ExprKind::Field(entity, field)
            if self.key.is_none() && *field == self.field && entity.shape() == self.entity.shape())
    }
}

impl Scope {
    /// A scope with no clause but its `where`.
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
    /// The enclosing entity.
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
    /// How an explanation shows what is written so.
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
