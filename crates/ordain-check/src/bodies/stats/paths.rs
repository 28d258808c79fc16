//! Follows the path of a modifier's line backwards, from the stat's entity to the modifier's holders.

use ordain_builtins::{Compare, Datum, Fold, NONE};
use ordain_syntax::Span;

use crate::bodies::BodyChecker;
use crate::modifiers::{Hop, Line};
use crate::tree::{Among, Entities, Expr, ExprKind, Local, Selection, Source, Term};
use crate::{FieldId, KindId, Type, build};

/// An entity on the path from a modifier's holder to the stat that a line changes.
#[derive(Clone, Copy)]
pub struct Stop {
    pub kind: KindId,
    /// The index variable of the aggregate that finds this entity. It is unused if a link does.
    pub index: Local,
    pub local: Local,
}

/// How the values for several holders are combined.
#[derive(Clone, Copy)]
pub struct Total {
    pub fold: Fold,
    /// The result if there is no holder.
    pub neutral: f64,
}

impl Stop {
    pub fn read(self, span: Span) -> Expr {
        Expr::new(ExprKind::Local(self.local), Type::Entity(self.kind), span)
    }
}

impl Total {
    /// The lowest id. The neutral value is higher than any id.
    pub const LOWEST_ID: Self = Self { fold: Fold::Min, neutral: u32::MAX as f64 };
}

impl From<Term> for Total {
    fn from(term: Term) -> Self {
        if term == Term::Factor {
            Self { fold: Fold::Product, neutral: 1.0 }
        } else {
            Self { fold: Fold::Sum, neutral: 0.0 }
        }
    }
}

impl BodyChecker<'_> {
    pub fn new_stop(&mut self, kind: KindId) -> Stop {
        Stop { kind, index: self.env.locals.fresh(), local: self.env.locals.fresh() }
    }

    /// Returns the stops of a line, from the holder to the stat's entity, which is in `entity`.
    pub fn stops_of(&mut self, line: &Line, entity: Local) -> Vec<Stop> {
        // Locals outside an aggregate must have lower numbers than those inside it. The later stops
        // are the outer ones, so they are allocated first.
        let mut stops = vec![Stop { kind: line.kind, index: entity, local: entity }];
        stops.extend(line.kinds_backwards().skip(1).map(|kind| self.new_stop(kind)));
        stops.reverse();
        stops
    }

    /// Turns `body`, which is the value for one holder, into the total for the stat's entity.
    pub fn back_to_entity(
        &mut self,
        line: &Line,
        stops: &[Stop],
        total: Total,
        mut body: Expr,
    ) -> Expr {
        for ((hop, _), pair) in line.hops().zip(stops.windows(2)) {
            body = self.back(hop, pair[1], pair[0], total, body, line.span);
        }
        body
    }

    /// Follows `hop` backwards: finds each `outer` entity from which it leads to `inner`, and
    /// combines the values of `body` for them.
    fn back(
        &mut self,
        hop: Hop,
        inner: Stop,
        outer: Stop,
        total: Total,
        body: Expr,
        span: Span,
    ) -> Expr {
        let Some(links) = self.links_back(hop, outer.kind, inner.kind) else {
            let among = match hop {
                Hop::Along(link) => Among::Linked(inner.read(span), link),
                Hop::Down => Among::Ancestors(inner.read(span)),
                Hop::Every | Hop::By(_) => Among::All,
            };
            return self.over(outer, among, total, body, span);
        };
        let (entity, tests) = self.follow_links(inner.read(span), &links);
        let body = self.build().node(
            ExprKind::Let(vec![(outer.local, entity)], Box::new(body)),
            Type::Number,
            span,
        );
        self.if_present(tests, body, total)
    }

    /// Returns the links that lead from `inner` back to `outer`, or `None` if several entities can
    /// reach `inner` by this hop.
    pub fn links_back(&self, hop: Hop, outer: KindId, inner: KindId) -> Option<Vec<FieldId>> {
        match hop {
            Hop::Down if !self.symbols.schema.is_tree(outer) => {
                let path = self.symbols.schema.descent(outer, inner).unwrap_or_default();
                Some(
                    path.iter()
                        .rev()
                        .filter_map(|&kind| self.symbols.schema[kind].parent)
                        .collect(),
                )
            }
            Hop::By(link) => Some(vec![link]),
            Hop::Down | Hop::Along(_) | Hop::Every => None,
        }
    }

    /// Follows `links` from `entity`. Returns the entity at the end, and a test for each optional
    /// link that it is not `none`.
    pub fn follow_links(&mut self, mut entity: Expr, links: &[FieldId]) -> (Expr, Vec<Expr>) {
        let (span, mut tests) = (entity.span, Vec::new());
        for &link in links {
            entity = self.build().read(entity, link, span);
            if !self.symbols.schema[link].required {
                let none = build::literal(Datum::Word(NONE), entity.ty.clone(), span);
                tests.push(self.build().compare(Compare::Ne, entity.clone(), none, span));
            }
        }
        (entity, tests)
    }

    /// Builds an expression that is `amount` if all `tests` hold, and otherwise the neutral value.
    pub fn if_present(&mut self, tests: Vec<Expr>, amount: Expr, total: Total) -> Expr {
        if tests.is_empty() {
            return amount;
        }
        let span = amount.span;
        let is_there = self.build().junction(true, tests, span);
        self.build().choice(
            is_there,
            amount,
            build::number(total.neutral, span),
            Type::Number,
            span,
        )
    }

    pub fn over(&mut self, stop: Stop, among: Among, total: Total, body: Expr, span: Span) -> Expr {
        let source = Source::Entities(Entities { kind: stop.kind, among, probe: None });
        let selection = Selection {
            element: stop.local,
            ty: Type::Entity(stop.kind),
            index: stop.index,
            source,
            filter: None,
        };
        let default = (total.fold == Fold::Min).then(|| build::number(total.neutral, span));
        self.aggregate(total.fold, selection, vec![body], default, span)
    }
}
