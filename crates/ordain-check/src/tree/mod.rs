//! The typed tree, which every dialect is turned into and both evaluators run.
//!
//! Names are gone: every `let`, parameter, scope entity and list element is a [`Local`]. Random
//! keys are ordinary arguments, so every expression is a pure function of the world and its locals.

mod actions;
mod cost;
mod footprint;
mod interval;
pub(crate) mod places;
mod presence;
mod reasons;
mod rounds;
mod route;
mod safety;
pub(crate) mod shape;
mod stmts;
mod unrolling;
mod walk;

pub use actions::{Action, ActionPart, Dispatch, Parameter};
pub use cost::{Cost, ROW_FACTOR};
pub use footprint::Footprint;
pub use reasons::{REASON_PREFIX, Reason, ReasonMessages, message_id, reason_id};
pub use route::{Hop, Route};
pub use stmts::{
    Assign, Block, Command, Effect, Event, EventOption, Extern, FixedLottery, Function, Header,
    Reaction, Rule, Scope, Spawn, Stmt, StmtKind, Test, Trigger,
};
pub(crate) use stmts::{Carrier, Movement};
pub use walk::Variables;

use std::ops::Range;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Builtin, Compare, Datum, Fold, NONE};
use ordain_syntax::{Span, ast, with_stack};

use crate::{FieldId, KindId, Repr, Type};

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
    /// The [`ItemTotal`](crate::ItemTotal) of a `held` set that has this index.
    Total(u32),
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
    /// The text of a search or a reduction in an action. The action's requirements, weight and body each have a
    /// copy of it, and the copies share their cached results.
    pub shared_text: Option<Span>,
    /// If this only counts the entities whose link points to one entity: that link. The world knows
    /// their number, so the count is as plain as a field.
    pub counted_link: Option<FieldId>,
    /// The number of elements, if they are known at load and so few that the aggregate is priced, and
    /// run in batches, as if it were written out. It is then as plain as a formula.
    pub unrolled: Option<u32>,
    /// For a sort by a number with a constant `limit`: how many elements it keeps.
    pub kept: Option<usize>,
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

/// The elements of a list whose length is known at load.
pub enum Elements<'e> {
    Constant(Datum),
    /// The values of a keyed field, given its owner and the column of its first key.
    Keys(&'e Expr, FieldId),
    /// The formulas of a list that is written out.
    Items(&'e [Expr]),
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
    pub probe: Option<Box<Probe>>,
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
    pub test: ProbeTest,
    /// Whether the value may fault, but is computed only after earlier tests have passed. If it
    /// does fault, all candidates must be tested.
    pub is_guarded: bool,
    /// Further links or enum fields, each with a plain value that it must equal. If neither these values
    /// nor `value` fault, an element that differs in any of the fields need not be tested.
    pub also_equal: Vec<(FieldId, Expr)>,
}

impl Probe {
    pub fn new(field: Option<FieldId>, value: Expr, test: ProbeTest) -> Self {
        Self { field, value, test, is_guarded: false, also_equal: Vec::new() }
    }

    /// Returns `value`, and then the values of `also_equal`.
    pub fn values(&self) -> impl Iterator<Item = &Expr> {
        std::iter::once(&self.value).chain(self.also_equal.iter().map(|(_, value)| value))
    }
}

/// The condition that a probe stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProbeTest {
    /// `field == value`
    Equal,
    /// `field in value.set`, with that set.
    InSet(FieldId),
    /// `field in value`
    InList,
    /// `field.a.b == value`, with those further links.
    Through(Box<[FieldId]>),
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

    #[inline]
    pub fn local(&self) -> Option<Local> {
        if let ExprKind::Local(local) = self.kind { Some(local) } else { None }
    }

    /// Returns the operands of a chain of `and`s in order, or the expression itself if it is no
    /// `and`.
    pub fn conjuncts(&self) -> impl Iterator<Item = &Self> {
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

    /// Makes explanations show `written`, which has the same value but is slower to compute.
    pub(crate) fn explained_as(mut self, written: Self) -> Self {
        self.origin = Some(Arc::new(Origin { kind: written.kind, depth: 1 }));
        self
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
    pub fn known_elements(&self) -> Option<Elements<'_>> {
        let Source::List(list) = &self.source else { return None };
        match &list.kind {
            _ if !self.ty.is_scalar() => None,
            ExprKind::Access(Access::AllKeys, first, args) => {
                Some(Elements::Keys(&args[0], *first))
            }
            ExprKind::List(items) if items.value.is_none() => Some(Elements::Items(&items.exprs)),
            _ => list.constant().map(Elements::Constant),
        }
    }

    /// Returns an expression that reads the current element.
    pub fn read(&self, span: Span) -> Expr {
        let read = Expr::new(ExprKind::Local(self.element), self.ty.clone(), span);
        Expr { places: self.source.places(), ..read }
    }

    pub fn probe(&self) -> Option<&Probe> {
        if let Source::Entities(entities) = &self.source { entities.probe.as_deref() } else { None }
    }

    /// If the index finds just the elements for which one part of the filter holds, returns the
    /// other parts.
    pub fn untested_by_probe(&self) -> Option<Vec<&Expr>> {
        let Source::Entities(Entities { among: Among::All, probe: Some(probe), .. }) = &self.source
        else {
            return None;
        };
        let is_probed = |own: &Expr, value: &Expr| {
            matches!(&own.kind, ExprKind::Field(owner, field)
                if owner.local() == Some(self.element) && Some(*field) == probe.field)
                && own.ty.repr() == Repr::Word
                && value.is_same_path(&probe.value)
        };
        let filter = self.filter.as_ref().filter(|_| !probe.is_guarded)?;
        let mut parts: Vec<_> = filter.conjuncts().collect();
        let at = parts.iter().position(|part| match (&part.kind, &probe.test) {
            (ExprKind::Compare(Compare::Eq, pair), ProbeTest::Equal) => {
                is_probed(&pair[0], &pair[1]) || is_probed(&pair[1], &pair[0])
            }
            (ExprKind::Access(Access::Contains, set, args), ProbeTest::InSet(probed)) => {
                set == probed && is_probed(&args[1], &args[0])
            }
            _ => false,
        })?;
        parts.remove(at);
        Some(parts)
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
