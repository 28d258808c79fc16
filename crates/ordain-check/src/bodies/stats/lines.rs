//! Builds the function for one line of a modifier, that is, for one change to a stat.
//!
//! A modifier is written as a path from its holder (the entity that has it) to the stat. The
//! function follows that path backwards from the stat's entity to the holder. It then tests the
//! conditions and computes the amount in source order.

use ecow::eco_format;
use ordain_builtins::{Arith, Compare, Datum, Fold, NONE};
use ordain_syntax::ast::{self, AssignOp};
use ordain_syntax::{Span, with_stack};

use crate::bodies::BodyChecker;
use crate::bodies::env::{Env, Role};
use crate::modifiers::{Hop, Line, Segment};
use crate::tree::{
    Among, Entities, Expr, ExprKind, Function, Header, Local, Mark, Selection, Source, Term,
};
use crate::{FieldId, KindId, Type, build};

/// An entity on the path from a modifier's holder to the stat that a line changes.
#[derive(Clone, Copy)]
struct Stop {
    kind: KindId,
    /// The index variable of the aggregate that finds this entity. It is unused if a link does.
    index: Local,
    local: Local,
}

impl Stop {
    fn read(self, span: Span) -> Expr {
        Expr::new(ExprKind::Local(self.local), Type::Entity(self.kind), span)
    }
}

impl BodyChecker<'_> {
    pub fn define_line(&mut self, index: usize, line: usize) -> Function {
        let line = &self.lines.all[line];
        let (name, span) = (&line.written.name, line.span);
        let env = Env {
            title: eco_format!("modifier `{}`", name.text),
            undrawable: Some("a modifier"),
            ..Env::default()
        };
        self.definitions.open_lines += 1;
        let function = self.within(env, name, |checker| {
            let hops = line.way.iter().filter_map(|segment| {
                if let Segment::Enter(hop, kind, _) = *segment { Some((hop, kind)) } else { None }
            });
            let (hops, kinds): (Vec<_>, Vec<_>) = hops.unzip();
            // Locals outside an aggregate must have lower numbers than those inside it. The later
            // stops are the outer ones, so they are allocated first.
            let entity = checker.env.locals.fresh();
            let mut stops = vec![Stop { kind: line.kind, index: entity, local: entity }];
            let earlier = [checker.symbols.schema.modifiers[line.modifier].kind]
                .into_iter()
                .chain(kinds)
                .rev()
                .skip(1);
            stops.extend(earlier.map(|kind| Stop {
                kind,
                index: checker.env.locals.fresh(),
                local: checker.env.locals.fresh(),
            }));
            stops.reverse();
            let mut body = checker.for_holder(line, &stops);
            for (hop, pair) in hops.into_iter().zip(stops.windows(2)) {
                body = checker.back(hop, pair[1], pair[0], line.term, body, span);
            }
            let header = checker.header(name, vec![("it".into(), Type::Entity(line.kind))]);
            Function { index, header: Header { line: Some(span), ..header }, body }
        });
        self.definitions.open_lines -= 1;
        function
    }

    /// Builds a line's contribution from one possible holder, `stops[0]`: the amount if that entity
    /// has the modifier, and otherwise the neutral value.
    fn for_holder(&mut self, line: &Line, stops: &[Stop]) -> Expr {
        let (modifier, holder, span) =
            (self.symbols.schema.modifiers[line.modifier].clone(), stops[0], line.span);
        let stacks = modifier.attachments.as_ref();
        let stacks = stacks
            .filter(|all| line.written.stacks.is_some() || all.copies.len() < all.params.len());
        let stack = stacks.map(|stacks| Stop {
            kind: stacks.kind,
            index: self.env.locals.fresh(),
            local: self.env.locals.fresh(),
        });
        self.env.bind_as(
            holder.local,
            line.written.subject.name.as_ref(),
            Type::Entity(holder.kind),
            Role::Entity(None),
        );
        let fields = modifier
            .attachments
            .iter()
            .flat_map(|all| if stack.is_some() { &all.params } else { &all.copies });
        let params: Vec<_> = fields
            .zip(&line.written.params)
            .map(|(&field, param)| {
                let value = self.build().read(stack.unwrap_or(holder).read(span), field, span);
                (self.env.bind(Some(&param.name), value.ty.clone(), Role::Param), value)
            })
            .collect();
        let mark = Mark::Line {
            modifier: line.modifier as u32,
            term: line.term,
            holder: holder.local,
            stack: stack.map(|stack| stack.local),
        };
        let mut amount = self.forward(line, &self.needed_segments(line), &stops[1..], mark);
        if !params.is_empty() {
            amount = self.build().node(ExprKind::Let(params, Box::new(amount)), Type::Number, span);
        }
        if let Some((stack, link)) =
            stack.and_then(|stack| Some((stack, self.symbols.schema[stack.kind].parent?)))
        {
            let among = match self.symbols.schema.is_tree(holder.kind) {
                true => Among::Linked(holder.read(span), link),
                false => Among::Descendants(holder.read(span), vec![stack.kind]),
            };
            amount = self.over(stack, among, line.term, amount, span);
        }
        let holds = self.holds(line.modifier, holder.read(span), span);
        self.build().choice(holds, amount, line.term.neutral(span), Type::Number, span)
    }

    /// Returns the line's path without the `let`s that nothing later mentions. An unused `let` may
    /// read the stat that the line changes, which would be reported as recursion.
    fn needed_segments<'l>(&self, line: &Line<'l>) -> Vec<Segment<'l>> {
        let words = |expr: &ast::Expr| {
            self.session
                .reporter
                .text(expr.span)
                .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
        };
        let mut named: std::collections::BTreeSet<_> = words(line.amount).collect();
        let mut segments = line.way.clone();
        segments.reverse();
        segments.retain(|segment| match *segment {
            Segment::Let(name, _)
                if name.text.is_ascii() && !named.contains(name.text.as_str()) =>
            {
                false
            }
            Segment::Let(_, value) | Segment::If(value, _) | Segment::Key(value, ..) => {
                named.extend(words(value));
                true
            }
            Segment::Enter(..) | Segment::Member(..) | Segment::Amount => true,
        });
        segments.reverse();
        segments
    }

    fn forward(&mut self, line: &Line, segments: &[Segment], stops: &[Stop], mark: Mark) -> Expr {
        let span = line.span;
        with_stack(|| match *segments {
            [Segment::Let(name, value), ref rest @ ..] => {
                let value = self.maybe(value);
                let local = self.env.bind_value(name, &value, Role::Param);
                let body = self.forward(line, rest, stops, mark);
                self.build().node(
                    ExprKind::Let(vec![(local, value)], Box::new(body)),
                    Type::Number,
                    span,
                )
            }
            [Segment::If(condition, wanted), ref rest @ ..] => {
                let condition = self.expect(condition, &Type::Bool);
                let (body, neutral) =
                    (self.forward(line, rest, stops, mark), line.term.neutral(span));
                let (a, b) = if wanted { (body, neutral) } else { (neutral, body) };
                self.build().choice(condition, a, b, Type::Number, span)
            }
            [Segment::Member(name, members, member), ref rest @ ..] => {
                let value = build::literal(Datum::Word(member), Type::Enum(members), name.span);
                let local = self.env.bind_value(name, &value, Role::Param);
                let body = self.forward(line, rest, stops, mark);
                self.build().after(vec![(local, value)], body, span)
            }
            [Segment::Key(key, stat, member), ref rest @ ..] => {
                let domain = self.symbols.schema[stat]
                    .keyed
                    .as_ref()
                    .map_or(Type::Error, |keyed| keyed.domain.clone());
                let key = self.expect(key, &domain);
                let is_own = self.build().compare(
                    Compare::Eq,
                    key,
                    build::literal(Datum::Word(member), domain, span),
                    span,
                );
                let body = self.forward(line, rest, stops, mark);
                self.build().choice(is_own, body, line.term.neutral(span), Type::Number, span)
            }
            [Segment::Enter(_, kind, name), ref rest @ ..] => {
                self.env.bind_as(stops[0].local, name, Type::Entity(kind), Role::Entity(None));
                self.forward(line, rest, &stops[1..], mark)
            }
            [] | [Segment::Amount, ..] => {
                let amount = self.expect(line.amount, &Type::Number);
                let amount = match line.op {
                    AssignOp::Sub => {
                        self.build().arith(Arith::Sub, build::number(0.0, span), amount, span)
                    }
                    AssignOp::Div => {
                        self.build().operate(Arith::Div, build::number(1.0, span), amount, span)
                    }
                    _ => amount,
                };
                self.build()
                    .node(ExprKind::Let(Vec::new(), Box::new(amount)), Type::Number, span)
                    .marked(mark)
            }
        })
    }

    /// Follows `hop` backwards: finds each `outer` entity from which it leads to `inner`, and sums
    /// `body` over them, or multiplies it for a factor.
    fn back(
        &mut self,
        hop: Hop,
        inner: Stop,
        outer: Stop,
        term: Term,
        body: Expr,
        span: Span,
    ) -> Expr {
        let Some(links) = self.links_back(hop, outer.kind, inner.kind) else {
            let among = match hop {
                Hop::Along(link) => Among::Linked(inner.read(span), link),
                Hop::Down => Among::Ancestors(inner.read(span)),
                Hop::Every | Hop::By(_) => Among::All,
            };
            return self.over(outer, among, term, body, span);
        };
        let (entity, tests) = self.follow_links(inner.read(span), &links);
        let body = self.build().node(
            ExprKind::Let(vec![(outer.local, entity)], Box::new(body)),
            Type::Number,
            span,
        );
        self.if_present(tests, body, term)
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

    /// Builds an expression that is `amount` if all `tests` hold, and otherwise the term's neutral
    /// value (0, or 1 for a factor).
    pub fn if_present(&mut self, tests: Vec<Expr>, amount: Expr, term: Term) -> Expr {
        if tests.is_empty() {
            return amount;
        }
        let span = amount.span;
        let is_there = self.build().junction(true, tests, span);
        self.build().choice(is_there, amount, term.neutral(span), Type::Number, span)
    }

    fn over(&mut self, stop: Stop, among: Among, term: Term, body: Expr, span: Span) -> Expr {
        let source = Source::Entities(Entities { kind: stop.kind, among, probe: None });
        let selection = Selection {
            element: stop.local,
            ty: Type::Entity(stop.kind),
            index: stop.index,
            source,
            filter: None,
        };
        let fold = if term == Term::Factor { Fold::Product } else { Fold::Sum };
        self.aggregate(fold, selection, vec![body], None, span)
    }
}
