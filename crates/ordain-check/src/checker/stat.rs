//! A stat is a function of its entity: its base, and a call for each line of a modifier that can reach it.
//!
//! A modifier is written from the entity that has it down to the stat. A line's function goes back
//! along that way, and then tests its conditions and computes its amount as they are written.

use ecow::eco_format;
use ordain_builtins::{Arith, Cleanup, Compare, Datum, Fold, NONE, NumericConstraint, table};
use ordain_syntax::ast::{self, AssignOp, Name};
use ordain_syntax::{Span, with_stack};

use super::Checker;
use super::env::{Env, Role};
use super::reach::{Hop, Line, Step};
use crate::tree::{
    Among, Entities, Expr, ExprKind, Function, Header, Local, Mark, Selection, Source, Term,
};
use crate::{FieldId, KindId, Type};

/// A host reads stats as it does fields, and stats that each read another twice would never end.
const MOST_NODES: u32 = 1_000_000;

/// An entity on the way of a line.
#[derive(Clone, Copy)]
struct Stop {
    kind: KindId,
    /// The index of the aggregate that finds it, if one does.
    index: Local,
    local: Local,
}

impl Stop {
    fn read(self, span: Span) -> Expr {
        Expr::new(ExprKind::Local(self.local), Type::Entity(self.kind), span)
    }
}

impl Term {
    /// What a line gives where it does not apply.
    pub(super) fn neutral(self, span: Span) -> Expr {
        Checker::number((self == Self::Factor).into(), span)
    }
}

/// A lower bound of a sum of lines whose amounts are constants.
fn least_value(expr: &Expr) -> Option<f64> {
    with_stack(|| match &expr.kind {
        ExprKind::If(parts) => {
            Some(Arith::Min.apply(least_value(&parts[1])?, least_value(&parts[2])?))
        }
        ExprKind::Let(_, body) => least_value(body),
        ExprKind::Call(function, _) if function.is_inlined() => least_value(&function.body),
        _ if let Some((Arith::Add, [a, b])) = expr.as_sum() => {
            Some(least_value(a)? + least_value(b)?)
        }
        _ => expr.number(),
    })
}

impl Checker<'_> {
    /// `base(stat)`
    pub(super) fn base(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        let read = if let [stat] = args { self.stored(stat) } else { Self::number(0.0, span) };
        if read.ty == Type::Error
            || matches!(read.kind, ExprKind::Field(_, field) if self.schema[field].stat.is_some())
        {
            return Expr { span, ..read };
        }
        self.error(span, "wrong-arguments", "`base` takes one stat")
            .hint("write `base(attack)` or `base(link.attack)`");
        Self::invalid(span)
    }

    /// Whether a read of a stat stands for its base. Otherwise `x = x - 1` would add the modifiers
    /// to the base each time.
    pub(super) fn means_base(&self, entity: &Expr, stat: FieldId, span: Span) -> bool {
        let assigned = self.env.assigned.as_ref();
        self.env.base_at == Some(span)
            || assigned
                .is_some_and(|(field, owner)| *field == stat && *owner == self.env.shape_of(entity))
    }

    pub(super) fn define_stat(&mut self, index: usize, field: FieldId, name: &Name) -> Function {
        let (ty, span) = (Type::Entity(self.schema[field].kind), name.span);
        self.within(
            Env { title: eco_format!("stat `{}`", name.text), ..Env::default() },
            name,
            |checker| {
                let entity = Expr::new(ExprKind::Local(checker.env.fresh()), ty.clone(), span);
                let lines = checker.lines.of_stat.get(&field).cloned().unwrap_or_default();
                let [additions, percentages, factors] = checker.terms_of(field, &lines, &entity);
                let base = checker.read(entity, field, span);
                let mut total = checker.reduced(
                    Arith::Add,
                    [base].into_iter().chain(additions).collect(),
                    span,
                );
                if !percentages.is_empty() {
                    let percent = checker.reduced(Arith::Add, percentages, span);
                    total = checker.with_percent(total, percent, span);
                }
                let mut body =
                    checker.reduced(Arith::Mul, [total].into_iter().chain(factors).collect(), span);
                if body.cost.unfolded > MOST_NODES {
                    let message = format!(
                        "with all that its modifiers read, the stat `{}` has more than \
                         {MOST_NODES} parts",
                        name.text
                    );
                    checker
                        .error(span, "limit", message)
                        .hint("store what they share in a field, from a rule");
                    body = Self::invalid(span);
                } else if !lines.is_empty() {
                    body = checker.constrained(checker.schema[field].constraint, body);
                }
                Function {
                    index,
                    header: checker.header(name, vec![("it".into(), ty)]),
                    body: body.marked(Mark::Stat(field)),
                }
            },
        )
    }

    /// Changes a total by a share of itself, as `+= e%` does to a field. Cuts take all of it at most.
    fn with_percent(&mut self, total: Expr, percent: Expr, span: Span) -> Expr {
        let may_take_all = least_value(&percent).is_none_or(|least| least <= -100.0);
        self.shared(total, |checker, total| {
            checker.shared(percent, |checker, percent| {
                let share = checker.share(total.clone(), percent.clone(), span);
                let changed = checker.operate(Arith::Add, total, share, span);
                if !may_take_all {
                    return changed;
                }
                let takes_all =
                    checker.judge(Compare::Le, percent, Self::number(-100.0, span), span);
                checker.choice(takes_all, Self::number(0.0, span), changed, Type::Number, span)
            })
        })
    }

    /// Clamps and rounds as a store does.
    fn constrained(&mut self, constraint: NumericConstraint, mut value: Expr) -> Expr {
        let span = value.span;
        let is_exact = value.places.is_some();
        for (op, end, open) in [
            (Arith::Max, constraint.low, NumericConstraint::ANY.low),
            (Arith::Min, constraint.high, NumericConstraint::ANY.high),
        ] {
            if end != open {
                value = self.arith(op, value, Self::number(end, span), span);
            }
        }
        if let Some(scale) = constraint.scale().filter(|_| !is_exact) {
            value = self.cleaned(value, Cleanup::TOLERANT, scale);
        }
        match constraint.scale() {
            None => value,
            Some(1.0) => self.builtin(&table::AS_WHOLE, vec![value], Type::Number, span),
            Some(scale) => self.builtin(
                &table::AS_DECIMAL,
                vec![value, Self::number(scale, span)],
                Type::Number,
                span,
            ),
        }
    }

    pub(super) fn define_line(&mut self, index: usize, line: usize) -> Function {
        let line = self.lines.all[line].clone();
        let (name, span) = (&line.written.name, line.span);
        let env = Env {
            title: eco_format!("modifier `{}`", name.text),
            undrawable: Some("a modifier"),
            ..Env::default()
        };
        self.lines.are_being_checked += 1;
        let function = self.within(env, name, |checker| {
            let hops = line.way.iter().filter_map(|step| {
                if let Step::Enter(hop, kind, _) = *step { Some((hop, kind)) } else { None }
            });
            let (hops, kinds): (Vec<_>, Vec<_>) = hops.unzip();
            // An aggregate needs the locals outside it to come first, and those are the later stops.
            let entity = checker.env.fresh();
            let mut stops = vec![Stop { kind: line.kind, index: entity, local: entity }];
            let earlier = [checker.schema.modifiers[line.modifier].kind]
                .into_iter()
                .chain(kinds)
                .rev()
                .skip(1);
            stops.extend(earlier.map(|kind| Stop {
                kind,
                index: checker.env.fresh(),
                local: checker.env.fresh(),
            }));
            stops.reverse();
            let mut body = checker.for_holder(&line, &stops);
            for (hop, pair) in hops.into_iter().zip(stops.windows(2)) {
                body = checker.back(hop, pair[1], pair[0], line.term, body, span);
            }
            let header = checker.header(name, vec![("it".into(), Type::Entity(line.kind))]);
            Function { index, header: Header { line: Some(span), ..header }, body }
        });
        self.lines.are_being_checked -= 1;
        function
    }

    /// What a line gives for one way back to an entity that may have the modifier.
    fn for_holder(&mut self, line: &Line, stops: &[Stop]) -> Expr {
        let (modifier, holder, span) =
            (self.schema.modifiers[line.modifier].clone(), stops[0], line.span);
        let stacks = modifier.attachments.as_ref();
        let stacks = stacks
            .filter(|all| line.written.stacks.is_some() || all.copies.len() < all.params.len());
        let stack = stacks.map(|stacks| Stop {
            kind: stacks.kind,
            index: self.env.fresh(),
            local: self.env.fresh(),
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
                let value = self.read(stack.unwrap_or(holder).read(span), field, span);
                (self.env.bind(Some(&param.name), value.ty.clone(), Role::Param), value)
            })
            .collect();
        let mark = Mark::Line {
            modifier: line.modifier as u32,
            term: line.term,
            holder: holder.local,
            stack: stack.map(|stack| stack.local),
        };
        let mut amount = self.forward(line, &self.needed_steps(line), &stops[1..], mark);
        if !params.is_empty() {
            amount = self.node(ExprKind::Let(params, Box::new(amount)), Type::Number, span);
        }
        if let Some((stack, link)) =
            stack.and_then(|stack| Some((stack, self.schema[stack.kind].parent?)))
        {
            let among = match self.schema.is_tree(holder.kind) {
                true => Among::Linked(holder.read(span), link),
                false => Among::Descendants(holder.read(span), vec![stack.kind]),
            };
            amount = self.over(stack, among, line.term, amount, span);
        }
        let holds = self.holds(line.modifier, holder.read(span), span);
        self.choice(holds, amount, line.term.neutral(span), Type::Number, span)
    }

    /// The way without the `let`s whose names stand nowhere after them, as those may read this very stat.
    fn needed_steps<'l>(&self, line: &Line<'l>) -> Vec<Step<'l>> {
        let words = |expr: &ast::Expr| {
            self.reporter
                .text(expr.span)
                .split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_')
        };
        let mut named: std::collections::BTreeSet<_> = words(line.amount).collect();
        let mut steps = line.way.clone();
        steps.reverse();
        steps.retain(|step| match *step {
            Step::Let(name, _) if name.text.is_ascii() && !named.contains(name.text.as_str()) => {
                false
            }
            Step::Let(_, value) | Step::If(value, _) => {
                named.extend(words(value));
                true
            }
            Step::Enter(..) | Step::Amount => true,
        });
        steps.reverse();
        steps
    }

    fn forward(&mut self, line: &Line, steps: &[Step], stops: &[Stop], mark: Mark) -> Expr {
        let span = line.span;
        with_stack(|| match *steps {
            [Step::Let(name, value), ref rest @ ..] => {
                let value = self.maybe(value);
                let local = self.env.bind_value(name, &value, Role::Param);
                let body = self.forward(line, rest, stops, mark);
                self.node(ExprKind::Let(vec![(local, value)], Box::new(body)), Type::Number, span)
            }
            [Step::If(condition, wanted), ref rest @ ..] => {
                let condition = self.expect(condition, &Type::Bool);
                let (body, neutral) =
                    (self.forward(line, rest, stops, mark), line.term.neutral(span));
                let (a, b) = if wanted { (body, neutral) } else { (neutral, body) };
                self.choice(condition, a, b, Type::Number, span)
            }
            [Step::Enter(_, kind, name), ref rest @ ..] => {
                self.env.bind_as(stops[0].local, name, Type::Entity(kind), Role::Entity(None));
                self.forward(line, rest, &stops[1..], mark)
            }
            [] | [Step::Amount, ..] => {
                let amount = self.expect(line.amount, &Type::Number);
                let amount = match line.op {
                    AssignOp::Sub => self.arith(Arith::Sub, Self::number(0.0, span), amount, span),
                    AssignOp::Div => {
                        self.operate(Arith::Div, Self::number(1.0, span), amount, span)
                    }
                    _ => amount,
                };
                self.node(ExprKind::Let(Vec::new(), Box::new(amount)), Type::Number, span)
                    .marked(mark)
            }
        })
    }

    /// Finds each `outer` from which a hop leads to `inner`, and combines what `body` gives for them.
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
        let body = self.node(
            ExprKind::Let(vec![(outer.local, entity)], Box::new(body)),
            Type::Number,
            span,
        );
        self.if_present(tests, body, term)
    }

    /// The links that lead back along a hop, if it comes from just one entity.
    pub(super) fn links_back(
        &self,
        hop: Hop,
        outer: KindId,
        inner: KindId,
    ) -> Option<Vec<FieldId>> {
        match hop {
            Hop::Down if !self.schema.is_tree(outer) => {
                let path = self.schema.descent(outer, inner).unwrap_or_default();
                Some(path.iter().rev().filter_map(|&kind| self.schema[kind].parent).collect())
            }
            Hop::By(link) => Some(vec![link]),
            Hop::Down | Hop::Along(_) | Hop::Every => None,
        }
    }

    /// The entity that some links lead to, and the tests that none of them is empty.
    pub(super) fn follow_links(
        &mut self,
        mut entity: Expr,
        links: &[FieldId],
    ) -> (Expr, Vec<Expr>) {
        let (span, mut tests) = (entity.span, Vec::new());
        for &link in links {
            entity = self.read(entity, link, span);
            if !self.schema[link].required {
                let none = Self::literal(Datum::Word(NONE), entity.ty.clone(), span);
                tests.push(self.compare(Compare::Ne, entity.clone(), none, span));
            }
        }
        (entity, tests)
    }

    /// An amount where the tests hold, and elsewhere what changes nothing.
    pub(super) fn if_present(&mut self, tests: Vec<Expr>, amount: Expr, term: Term) -> Expr {
        if tests.is_empty() {
            return amount;
        }
        let span = amount.span;
        let is_there = self.junction(true, tests, span);
        self.choice(is_there, amount, term.neutral(span), Type::Number, span)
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
