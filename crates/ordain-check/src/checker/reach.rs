//! Cuts the body of a modifier into lines, each of which changes one stat, with the way that leads
//! to it. No formula is checked here, so that one line can read a stat which another changes.

use std::collections::BTreeSet;
use std::rc::Rc;

use ordain_syntax::ast::{self, AssignOp, ExprKind as Ast, Name, StmtKind};
use ordain_syntax::{Span, with_stack};

use super::Checker;
use super::define::Definition;
use crate::program::Thing;
use crate::tree::Term;
use crate::{FieldId, KindId, Map};

/// Each line is checked with all the steps on its way, and modifiers may have this many in all.
const MOST_STEPS: usize = 500_000;

#[derive(Default)]
pub(super) struct Lines<'a> {
    pub all: Vec<Rc<Line<'a>>>,
    /// For each stat, the places of its lines in `all`, and their functions.
    pub of_stat: Map<FieldId, Vec<(usize, usize)>>,
    /// Each modifier with each stat that it changes.
    pub changed: BTreeSet<(usize, FieldId)>,
    pub are_being_checked: usize,
    steps: usize,
}

pub(super) struct Line<'a> {
    pub modifier: usize,
    pub written: &'a ast::Modifier,
    pub way: Vec<Step<'a>>,
    /// The kind of the stat.
    pub kind: KindId,
    pub term: Term,
    pub op: AssignOp,
    pub amount: &'a ast::Expr,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub(super) enum Step<'a> {
    Let(&'a Name, &'a ast::Expr),
    /// A condition, and the value that it must have.
    If(&'a ast::Expr, bool),
    Enter(Hop, KindId, Option<&'a Name>),
    /// Where the amount is written, if links of its target follow.
    Amount,
}

/// How an entity is reached from the one around it.
#[derive(Clone, Copy)]
pub(super) enum Hop {
    Down,
    /// Its link points to the outer one.
    By(FieldId),
    /// The outer one's link points to it.
    Along(FieldId),
    Every,
}

struct Walk<'a> {
    modifier: usize,
    written: &'a ast::Modifier,
    way: Vec<Step<'a>>,
}

impl<'a> Walk<'a> {
    /// The open entities and their names, innermost first.
    fn open(&self, holder: KindId) -> impl Iterator<Item = (KindId, Option<&'a Name>)> {
        let entered = self.way.iter().rev().filter_map(|step| {
            if let Step::Enter(_, kind, name) = *step { Some((kind, name)) } else { None }
        });
        entered.chain([(holder, self.written.subject.name.as_ref())])
    }
}

impl<'a> Checker<'a> {
    pub(super) fn trace_lines(&mut self, modifiers: &[&'a ast::Modifier]) {
        for (modifier, &written) in modifiers.iter().enumerate() {
            self.enter_package(written.name.span);
            self.trace(&mut Walk { modifier, written, way: Vec::new() }, &written.body);
        }
    }

    fn trace(&mut self, walk: &mut Walk<'a>, block: &'a [ast::Stmt]) {
        let outer = walk.way.len();
        for stmt in block {
            let before = walk.way.len();
            match &stmt.kind {
                StmtKind::Let { name, value } => {
                    walk.way.push(Step::Let(name, value));
                    continue;
                }
                StmtKind::Assign { target, op, value, percent } => {
                    self.trace_line(walk, target, *op, *percent, value, stmt.span);
                }
                StmtKind::If { arms, otherwise } => {
                    for (condition, body) in arms {
                        walk.way.push(Step::If(condition, true));
                        with_stack(|| self.trace(walk, body));
                        walk.way.pop();
                        walk.way.push(Step::If(condition, false));
                    }
                    with_stack(|| self.trace(walk, otherwise));
                }
                StmtKind::Scope { set, ensure: false, body }
                    if set.order.is_none() && set.limit.is_none() && set.one_by_one.is_none() =>
                {
                    if self.enter_set(walk, set).is_some() {
                        walk.way.extend(set.filter.as_ref().map(|filter| Step::If(filter, true)));
                        with_stack(|| self.trace(walk, body));
                    }
                }
                _ => {
                    let message = "a modifier cannot do this, as it only says how stats are read";
                    self.error(stmt.span, "bad-modifier", message).hint(
                        "it may hold `+=`, `-=`, `*=` and `/=` on stats, `let`, `if`, and scopes \
                         with `where`",
                    );
                }
            }
            walk.way.truncate(before);
        }
        walk.way.truncate(outer);
    }

    fn innermost(&self, walk: &Walk<'a>) -> (KindId, Option<&'a Name>) {
        let holder = self.schema.modifiers[walk.modifier].kind;
        walk.open(holder).next().unwrap_or((holder, None))
    }

    fn enter_set(&mut self, walk: &mut Walk<'a>, set: &'a ast::Set) -> Option<()> {
        let (outer, _) = self.innermost(walk);
        let kind = match &set.source.kind {
            Ast::Name(name) if !self.has_field(outer, name) => {
                self.declared_kind(name, set.source.span)?
            }
            _ => {
                let before = walk.way.len();
                self.follow(walk, &set.source)?;
                match (&mut walk.way[before..], &set.name) {
                    ([.., Step::Enter(.., name)], _) => *name = set.name.as_ref(),
                    (_, Some(name)) => return self.unreachable(name.span).then_some(()),
                    _ => {}
                }
                return Some(());
            }
        };
        let hop = match &set.by {
            Some(link) => Hop::By(
                self.link_of(kind, link)
                    .filter(|&(_, target)| target == outer || self.unreachable(link.span))?
                    .0,
            ),
            None if set.every => Hop::Every,
            None if self.schema.descent(outer, kind).is_some() => Hop::Down,
            None => {
                self.wrong_nesting(kind, outer, true, set.source.span);
                return None;
            }
        };
        walk.way.push(Step::Enter(hop, kind, set.name.as_ref()));
        Some(())
    }

    /// Reports a way that a stat cannot follow back to the modifier, and gives false.
    fn unreachable(&mut self, span: Span) -> bool {
        self.error(
            span,
            "bad-modifier",
            "a modifier reaches entities only from the innermost one, along stored links",
        )
        .hint(
            "write `Kind`, `Kind by link`, `every Kind` or `link`, each with a `where` if need be",
        );
        false
    }

    fn link_of(&mut self, kind: KindId, name: &Name) -> Option<(FieldId, KindId)> {
        let link = self
            .stored_field(kind, &name.text)
            .and_then(|link| Some((link, self.schema[link].ty.kind()?)));
        if !self.has_field(kind, &name.text) {
            self.unknown_field(kind, name);
        } else if link.is_none() {
            self.unreachable(name.span);
        }
        link
    }

    /// Adds the steps of a path of links that starts at the innermost entity.
    fn follow(&mut self, walk: &mut Walk<'a>, path: &ast::Expr) -> Option<()> {
        let link = match &path.kind {
            Ast::It => return Some(()),
            Ast::Name(text) if self.innermost(walk).1.is_some_and(|name| name.text == *text) => {
                return Some(());
            }
            Ast::Name(text) => Name { text: text.clone(), span: path.span },
            Ast::Field(owner, link) => {
                with_stack(|| self.follow(walk, owner)).map(|()| link.clone())?
            }
            Ast::Error => return None,
            _ => return self.unreachable(path.span).then_some(()),
        };
        let (link, kind) = self.link_of(self.innermost(walk).0, &link)?;
        walk.way.push(Step::Enter(Hop::Along(link), kind, None));
        Some(())
    }

    fn trace_line(
        &mut self,
        walk: &mut Walk<'a>,
        target: &ast::Expr,
        op: AssignOp,
        percent: bool,
        amount: &'a ast::Expr,
        span: Span,
    ) -> Option<()> {
        // The amount is written outside the links of its target, so it cannot see what they lead to.
        let name = match &target.kind {
            Ast::Name(text) => Name { text: text.clone(), span: target.span },
            Ast::Field(owner, name) => {
                walk.way.push(Step::Amount);
                self.follow(walk, owner).map(|()| name.clone())?
            }
            _ => return self.unreachable(target.span).then_some(()),
        };
        let (kind, _) = self.innermost(walk);
        let stat = self.stat_named(walk, kind, &name)?;
        let term = match op {
            AssignOp::Add | AssignOp::Sub if percent => Term::Percentage,
            AssignOp::Add | AssignOp::Sub => Term::Addition,
            AssignOp::Mul | AssignOp::Div => Term::Factor,
            AssignOp::Set => {
                self.error(span, "bad-modifier", "a modifier cannot set a stat")
                    .hint("write `+=`, `-=`, `*=` or `/=`");
                return None;
            }
        };
        self.lines.steps += walk.way.len() + 1;
        if self.lines.steps > MOST_STEPS {
            self.error(
                walk.written.name.span,
                "limit",
                format!("the lines of modifiers have more than {MOST_STEPS} steps on their ways"),
            )
            .hint("move conditions and `let`s that many lines share into derived fields");
            return None;
        }
        let function = self.define_later(Definition::Line(self.lines.all.len()));
        self.lines.of_stat.entry(stat).or_default().push((self.lines.all.len(), function));
        let Walk { modifier, written, .. } = *walk;
        self.lines.changed.insert((modifier, stat));
        self.lines.all.push(
            Line { modifier, written, way: walk.way.clone(), kind, term, op, amount, span }.into(),
        );
        Some(())
    }

    fn stat_named(&mut self, walk: &Walk<'a>, kind: KindId, name: &Name) -> Option<FieldId> {
        let stat =
            self.stored_field(kind, &name.text).filter(|&field| self.schema[field].stat.is_some());
        let owner = walk
            .open(self.schema.modifiers[walk.modifier].kind)
            .find(|&(kind, _)| self.has_field(kind, &name.text));
        let (text, is_global) =
            (&name.text, matches!(self.declared(&name.text), Some(Thing::Global(_))));
        match (stat, owner) {
            (Some(_), _) => {}
            (_, Some((owner, _))) if owner != kind => {
                let (owner, kind) =
                    (self.schema[owner].name.clone(), self.schema[kind].name.clone());
                self.error(
                    name.span,
                    "bad-modifier",
                    format!("`{text}` belongs to `{owner}`, but this line is for each `{kind}`"),
                )
                .hint(format!(
                    "move it out of the scope, and use an aggregate: `{text} += count({kind})`"
                ));
            }
            (_, None) if !is_global => drop(self.unknown_field_in_path(kind, name)),
            _ => drop(
                self.error(
                    name.span,
                    "bad-modifier",
                    format!("`{text}` is no stat, so no modifier can change it"),
                )
                .hint(format!("declare it in a kind as `stat {text}: number`")),
            ),
        }
        stat
    }
}
