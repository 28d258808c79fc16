//! The lines of modifiers, each with the path from the holder to the stat that it changes.

use std::collections::BTreeSet;

use ordain_syntax::ast::{self, AssignOp, Name};
use ordain_syntax::{Mentions, Span};

use crate::declare::{Definition, Items};
use crate::tree::Term;
use crate::{EnumId, FieldId, KindId, Map, Type};

#[derive(Default)]
pub struct Lines<'a> {
    pub all: Vec<Line<'a>>,
    /// For each stat, the indexes of its lines in `all`, in the order of their modifiers.
    pub of_stat: Map<FieldId, Vec<usize>>,
    /// Each modifier with each stat that it changes.
    pub changed: BTreeSet<(usize, FieldId)>,
    /// The functions of the lines, whose indexes follow those of the declared functions.
    pub functions: Vec<Definition<'a>>,
}

pub struct Line<'a> {
    /// The index of the modifier. Those of items follow the declared ones.
    pub modifier: usize,
    pub holder: KindId,
    /// The items whose line it is, if the modifier is not a declared one.
    pub items: Option<Items>,
    pub stat: FieldId,
    /// The parameters of the stat.
    pub situation: &'a [ast::Param],
    /// Whether the line uses any of those parameters.
    pub is_situational: bool,
    pub function: usize,
    /// For a `unique` modifier, the function that finds the first holder for which the line applies.
    pub first_holder: Option<usize>,
    pub written: &'a ast::Modifier,
    pub way: Vec<Segment<'a>>,
    /// The kind that has the stat which this line changes.
    pub kind: KindId,
    pub term: Term,
    pub op: AssignOp,
    pub amount: &'a ast::Expr,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Segment<'a> {
    Let(&'a Name, &'a ast::Expr),
    /// A condition, and whether it must be true or false for the line to apply.
    If(&'a ast::Expr, bool),
    Enter(Hop, KindId, Option<&'a Name>),
    /// One iteration of a scope over an enum: the loop variable, the enum, and the member's index.
    Member(&'a Name, Domain, u32),
    /// A `super(args)`. From here on, only the names of the replaced modifier are in scope.
    Super(&'a ast::Modifier, &'a [ast::Expr]),
    /// The point from which the parameters of the stat are in scope.
    Situation,
    /// A test that the computed key of a keyed stat equals this member. The line applies only then.
    Key(&'a ast::Expr, FieldId, u32),
    /// The point at which the line's amount is evaluated. Any later segments follow the links in
    /// the line's target, as in `owner.income += 1`.
    Amount,
}

/// How an inner scope's entity is reached from the enclosing entity.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hop {
    Down,
    /// This link field of the inner entity points to the enclosing entity.
    By(FieldId),
    /// This link field of the enclosing entity points to the inner entity.
    Along(FieldId),
    Every,
}

/// A type all of whose values are known when the rules are checked.
#[derive(Clone, Copy)]
pub enum Domain {
    Enum(EnumId),
    Content(KindId),
}

impl Domain {
    pub fn ty(self) -> Type {
        match self {
            Self::Enum(id) => Type::Enum(id),
            Self::Content(kind) => Type::Entity(kind),
        }
    }
}

impl Line<'_> {
    /// Each hop from the holder to the stat's entity, with the kind that it leads to.
    pub fn hops(&self) -> impl DoubleEndedIterator<Item = (Hop, KindId)> {
        self.way.iter().filter_map(|segment| {
            if let Segment::Enter(hop, kind, _) = *segment { Some((hop, kind)) } else { None }
        })
    }

    /// The kinds on the path, from that of the stat back to that of the holder.
    pub fn kinds_backwards(&self) -> impl Iterator<Item = KindId> {
        self.hops().rev().map(|(_, kind)| kind).chain([self.holder])
    }
}

/// Drops the `let`s of a path that nothing later mentions. Returns the names that the rest of the
/// path, and the `formulas` at its end, use without binding them.
pub fn retain_needed<'a>(way: &mut Vec<Segment<'a>>, formulas: &'a [ast::Expr]) -> Mentions<'a> {
    let mut mentions = Mentions::of(formulas);
    way.reverse();
    way.retain(|segment| {
        match *segment {
            Segment::Let(name, _) if !mentions.remove(&name.text) => return false,
            Segment::Let(_, value) | Segment::If(value, _) | Segment::Key(value, ..) => {
                mentions.expr(value)
            }
            Segment::Enter(_, _, Some(name)) | Segment::Member(name, ..) => {
                _ = mentions.remove(&name.text)
            }
            Segment::Super(_, args) => mentions = Mentions::of(args),
            Segment::Enter(_, _, None) | Segment::Amount | Segment::Situation => {}
        }
        true
    });
    way.reverse();
    mentions
}

/// Whether a line uses any of the parameters of its stat. This is decided from the syntax, because
/// such a line may read the bare stat, which must therefore be checked without it.
pub fn uses_situation<'a>(
    written: &'a ast::Modifier,
    mut way: &[Segment<'a>],
    amount: &'a ast::Expr,
    situation: &[ast::Param],
) -> bool {
    let mut formulas = std::slice::from_ref(amount);
    // The parameters come into scope once for the modifier, and again after each `super`.
    while let Some(start) = way.iter().rposition(|segment| matches!(segment, Segment::Situation))
        && !situation.is_empty()
    {
        let (owner, args) = match way[..start] {
            [.., Segment::Super(replaced, args)] => (replaced, args),
            _ => (written, &[][..]),
        };
        let mut mentions = retain_needed(&mut way[start..].to_vec(), formulas);
        for own in owner.params.iter().map(|param| &param.name).chain(&owner.subject.name) {
            mentions.remove(&own.text);
        }
        if situation.iter().any(|param| mentions.contains(&param.name.text)) {
            return true;
        }
        (way, formulas) = (&way[..start], args);
    }
    false
}
