//! The third pass: splits each modifier's body into *lines*. A line changes one stat, and has a
//! *way*: the scopes, `let`s and conditions that lead to it. No formula is checked here, so that
//! one line can read a stat which another changes.

mod hops;
mod lines;

pub use lines::{Domain, Hop, Line, Lines, Segment, retain_needed, uses_situation};

use ordain_syntax::ast::{self, AssignOp, ExprKind as Ast, Name, StmtKind};
use ordain_syntax::wording::counted;
use ordain_syntax::{Span, with_stack};

use crate::declare::{Declarations, Definition, Items};
use crate::names::{Symbols, Thing};
use crate::session::Session;
use crate::tree::Term;
use crate::{FieldId, KindId, Map};

/// The most segments that all modifier lines may have in total. Each line is checked with its own
/// copy of the scopes, `let`s and conditions around it, so this limit bounds the work.
const MOST_SEGMENTS: usize = 500_000;

struct Walk<'a> {
    holder: KindId,
    items: Option<Items>,
    modifier: usize,
    written: &'a ast::Modifier,
    way: Vec<Segment<'a>>,
}

impl<'a> Walk<'a> {
    /// Returns the enum and the member that `name` stands for, if its innermost binding is a scope
    /// over an enum.
    fn member_named(&self, name: &str) -> Option<(Domain, u32)> {
        let binds = |segment: &&Segment| match segment {
            Segment::Let(own, _) | Segment::Enter(_, _, Some(own)) | Segment::Member(own, ..) => {
                own.text == name
            }
            Segment::Super(..) => true,
            Segment::If(..)
            | Segment::Enter(_, _, None)
            | Segment::Key(..)
            | Segment::Amount
            | Segment::Situation => false,
        };
        if let Segment::Member(_, members, member) = *self.way.iter().rfind(binds)? {
            Some((members, member))
        } else {
            None
        }
    }

    /// Returns the kinds and names of the entities in scope, from the innermost out to the
    /// modifier's holder.
    fn open(&self, holder: KindId) -> impl Iterator<Item = (KindId, Option<&'a Name>)> {
        let entered = self.way.iter().rev().filter_map(|step| {
            if let Segment::Enter(_, kind, name) = *step { Some((kind, name)) } else { None }
        });
        entered.chain([(holder, self.current().subject.name.as_ref())])
    }

    /// The modifier whose lines are being traced: the written one, or one that it has replaced.
    fn current(&self) -> &'a ast::Modifier {
        let replaced = self.way.iter().rev().find_map(|segment| {
            if let Segment::Super(replaced, _) = *segment { Some(replaced) } else { None }
        });
        replaced.unwrap_or(self.written)
    }
}

struct Tracer<'a, 's> {
    session: &'s mut Session,
    symbols: &'s mut Symbols,
    lines: Lines<'a>,
    replaced: &'s Map<Span, &'a ast::Modifier>,
    /// The parameters of each stat that has some.
    situations: Map<FieldId, &'a [ast::Param]>,
    /// The function index of the first line. Later lines have consecutive indexes.
    first_function: usize,
    /// The number of segments in all lines so far, which `MOST_SEGMENTS` limits.
    segments: usize,
}

pub fn trace<'a>(
    session: &mut Session,
    symbols: &mut Symbols,
    declarations: &Declarations<'a>,
) -> Lines<'a> {
    let first_function = declarations.functions.len();
    let stats = declarations.fields.iter().filter(|(_, written)| !written.params.is_empty());
    let situations = stats.map(|&(field, written)| (field, &written.params[..])).collect();
    let declared = declarations
        .modifiers
        .iter()
        .zip(&symbols.schema.modifiers)
        .map(|(&written, state)| (written, state.kind, None));
    let of_items =
        declarations.item_modifiers.iter().map(|own| (own.written, own.holder, Some(own.items)));
    let all: Vec<_> = declared.chain(of_items).collect();
    let mut tracer = Tracer {
        session,
        symbols,
        lines: Lines::default(),
        replaced: &declarations.replaced_modifiers,
        situations,
        first_function,
        segments: 0,
    };
    for (modifier, (written, holder, items)) in all.into_iter().enumerate() {
        let is_conditional = |condition: &&ast::Expr| !matches!(condition.kind, Ast::Bool(true));
        let condition = written
            .standing
            .as_ref()
            .filter(is_conditional)
            .map(|condition| Segment::If(condition, true));
        let way = condition.into_iter().chain([Segment::Situation]).collect();
        tracer.trace(&mut Walk { modifier, holder, items, written, way }, &written.body);
    }
    tracer.lines
}

impl<'a> Tracer<'a, '_> {
    fn trace(&mut self, walk: &mut Walk<'a>, block: &'a [ast::Stmt]) {
        let outer = walk.way.len();
        for stmt in block {
            self.symbols.enter_package(stmt.span);
            let before = walk.way.len();
            match &stmt.kind {
                StmtKind::Let { name, value } => {
                    walk.way.push(Segment::Let(name, value));
                    continue;
                }
                StmtKind::Assign { target, op, value, percent } => {
                    self.trace_line(walk, target, *op, *percent, value, stmt.span);
                }
                StmtKind::If { arms, otherwise } => {
                    for (condition, body) in arms {
                        walk.way.push(Segment::If(condition, true));
                        with_stack(|| self.trace(walk, body));
                        walk.way.pop();
                        walk.way.push(Segment::If(condition, false));
                    }
                    with_stack(|| self.trace(walk, otherwise));
                }
                StmtKind::Scope { set, ensure: false, body }
                    if set.order.is_none() && set.limit.is_none() && set.one_by_one.is_none() =>
                {
                    if let Some(members) = self.enum_of(walk, set) {
                        self.trace_members(walk, set, members, body);
                    } else if self.enter_set(walk, set).is_some() {
                        walk.way
                            .extend(set.filter.as_ref().map(|filter| Segment::If(filter, true)));
                        with_stack(|| self.trace(walk, body));
                    }
                }
                StmtKind::Call { owner: None, name, args }
                    if name.text == "super"
                        && let Some(replaced) = self.replaced.get(&walk.current().name.span) =>
                {
                    self.trace_replaced(walk, replaced, args, stmt.span);
                }
                StmtKind::Scope { .. }
                | StmtKind::Repeat { .. }
                | StmtKind::Call { .. }
                | StmtKind::Spawn { .. }
                | StmtKind::Destroy
                | StmtKind::Log(_)
                | StmtKind::Emit { .. }
                | StmtKind::Attach { .. }
                | StmtKind::Detach(_)
                | StmtKind::Fire { .. }
                | StmtKind::Transfer { .. }
                | StmtKind::Take { .. }
                | StmtKind::TakeOne { .. }
                | StmtKind::Advance(_)
                | StmtKind::Expect(_) => {
                    let message = "a modifier cannot do this, as it only says how stats are read";
                    self.session.error(stmt.span, "bad-modifier", message).hint(
                        "it may hold `+=`, `-=`, `*=` and `/=` on stats, `let`, `if`, and scopes \
                         with `where`",
                    );
                }
            }
            walk.way.truncate(before);
        }
        walk.way.truncate(outer);
    }

    fn trace_replaced(
        &mut self,
        walk: &mut Walk<'a>,
        replaced: &'a ast::Modifier,
        args: &'a [ast::Expr],
        span: Span,
    ) {
        if args.len() != replaced.params.len() {
            let wanted = counted(replaced.params.len(), "argument");
            let message = format!("`super` takes {wanted}, not {}", args.len());
            self.session.error(span, "wrong-arguments", message);
        } else if walk.open(walk.holder).count() > 1 {
            self.session
                .error(span, "bad-modifier", "the replaced lines start from the modifier's holder")
                .hint("move `super` out of the scope");
        } else if self.count_segments(walk).is_some() {
            walk.way.extend([Segment::Super(replaced, args), Segment::Situation]);
            with_stack(|| self.trace(walk, &replaced.body));
        }
    }

    /// Returns the enum that a scope ranges over, or `None` if it ranges over something else.
    fn enum_of(&self, walk: &Walk<'a>, set: &ast::Set) -> Option<Domain> {
        let Ast::Name(name) = &set.source.kind else { return None };
        let members = match self.symbols.declared(name)? {
            Thing::Enum(id) => Domain::Enum(id),
            Thing::Kind(kind) if self.symbols.schema.is_content(kind) => Domain::Content(kind),
            _ => return None,
        };
        (set.every && !self.symbols.has_field(self.innermost(walk).0, name)).then_some(members)
    }

    /// Unrolls a scope over an enum, collecting the lines of its body once for each member.
    fn trace_members(
        &mut self,
        walk: &mut Walk<'a>,
        set: &'a ast::Set,
        members: Domain,
        body: &'a [ast::Stmt],
    ) {
        let Some(name) = &set.name else {
            let message =
                "in a modifier, a scope over an enum or content needs a name for its member";
            self.session
                .error(set.source.span, "bad-modifier", message)
                .hint("write `every Enum as name { … }`");
            return;
        };
        let schema = self.symbols.schema.clone();
        let (before, errors) = (walk.way.len(), self.session.reporter.errors());
        let all: Vec<_> = match members {
            Domain::Enum(id) => {
                self.session.usage.things.insert(schema[id].name.clone());
                (0..schema[id].members.len() as u32).collect()
            }
            Domain::Content(kind) => {
                schema[kind].content.iter().flat_map(|content| content.enabled()).collect()
            }
        };
        for member in all {
            walk.way.push(Segment::Member(name, members, member));
            walk.way.extend(set.filter.as_ref().map(|filter| Segment::If(filter, true)));
            if self.count_segments(walk).is_some() {
                with_stack(|| self.trace(walk, body));
            }
            walk.way.truncate(before);
            if self.session.reporter.errors() > errors {
                return;
            }
        }
    }

    fn trace_line(
        &mut self,
        walk: &mut Walk<'a>,
        target: &'a ast::Expr,
        op: AssignOp,
        percent: bool,
        amount: &'a ast::Expr,
        span: Span,
    ) -> Option<()> {
        let (target, key) = match &target.kind {
            Ast::Index(stat, key) if let [key] = &key[..] => (&**stat, Some(key)),
            _ => (target, None),
        };
        let outside = walk.way.len();
        // Remember where the target's links start. The amount and the key are evaluated before
        // them, so they cannot see the entities that the links lead to.
        let name = match &target.kind {
            Ast::Name(text) => Name { text: text.clone(), span: target.span },
            Ast::Field(owner, name) => {
                walk.way.push(Segment::Amount);
                self.follow(walk, owner).map(|()| name.clone())?
            }
            _ => return self.unreachable(target.span),
        };
        let (kind, _) = self.innermost(walk);
        let stat = self.stat_named(walk, kind, &name)?;
        let term = match op {
            AssignOp::Add | AssignOp::Sub if percent => Term::Percentage,
            AssignOp::Add | AssignOp::Sub => Term::Addition,
            AssignOp::Mul | AssignOp::Div => Term::Factor,
            AssignOp::Set => {
                self.session
                    .error(span, "bad-modifier", "a modifier cannot set a stat")
                    .hint("write `+=`, `-=`, `*=` or `/=`");
                return None;
            }
        };
        for (column, test) in self.columns(walk, stat, key)? {
            self.count_segments(walk)?;
            let mut way = walk.way.clone();
            way.splice(outside..outside, test);
            let Walk { modifier, holder, items, written, .. } = *walk;
            let (at, situation) =
                (self.lines.all.len(), self.situations.get(&stat).copied().unwrap_or_default());
            let mut define = |definition| {
                self.lines.functions.push(definition);
                self.first_function + self.lines.functions.len() - 1
            };
            let function = define(Definition::Line(at));
            let reaches_others = way.iter().any(|segment| matches!(segment, Segment::Enter(..)));
            let first_holder = (written.unique.is_some() && reaches_others)
                .then(|| define(Definition::FirstHolder(at)));
            let is_situational = uses_situation(written, &way, amount, situation);
            self.lines.of_stat.entry(column).or_default().push(at);
            self.lines.changed.insert((modifier, column));
            self.lines.all.push(Line {
                modifier,
                holder,
                items,
                stat: column,
                situation,
                is_situational,
                function,
                first_holder,
                written,
                way,
                kind,
                term,
                op,
                amount,
                span,
            });
        }
        Some(())
    }

    /// Returns the columns of a stat that a line may change. If the key is computed, each column
    /// comes with a segment that tests for its key.
    fn columns(
        &mut self,
        walk: &Walk<'a>,
        stat: FieldId,
        key: Option<&'a ast::Expr>,
    ) -> Option<Vec<(FieldId, Option<Segment<'a>>)>> {
        let schema = &self.symbols.schema;
        let Some(key) = key else {
            return Some(schema.columns_of(stat).map(|column| (column, None)).collect());
        };
        let Some(keyed) = &schema[stat].keyed else {
            let message = format!("`{}` is no keyed stat", schema[stat].name);
            self.session.error(key.span, "bad-modifier", message).hint("remove the brackets");
            return None;
        };
        let fixed = match &key.kind {
            Ast::Text(text) => {
                schema.members(&keyed.domain).and_then(|members| members.member(text))
            }
            Ast::Name(name) => walk
                .member_named(name)
                .filter(|&(domain, _)| keyed.domain == domain.ty())
                .map(|(_, member)| member),
            _ => None,
        };
        Some(match fixed {
            Some(member) => vec![(stat.at_key(member), None)],
            None => (0..keyed.count)
                .map(|member| (stat.at_key(member), Some(Segment::Key(key, stat, member))))
                .collect(),
        })
    }

    /// Adds the segments of `walk` to the running count. Reports an error and returns `None` once
    /// the count exceeds `MOST_SEGMENTS`.
    fn count_segments(&mut self, walk: &Walk<'a>) -> Option<()> {
        // The first segment, which every way has, stands for the line itself.
        self.segments += walk.way.len();
        if self.segments > MOST_SEGMENTS {
            self.session
                .error(
                    walk.written.name.span,
                    "limit",
                    format!(
                        "the lines of modifiers have more than {MOST_SEGMENTS} steps on their ways"
                    ),
                )
                .hint("move conditions and `let`s that many lines share into derived fields");
            return None;
        }
        Some(())
    }

    fn stat_named(&mut self, walk: &Walk<'a>, kind: KindId, name: &Name) -> Option<FieldId> {
        let stat = self
            .symbols
            .stored_field(kind, &name.text)
            .filter(|&field| self.symbols.schema[field].stat.is_some());
        let owner =
            walk.open(walk.holder).find(|&(kind, _)| self.symbols.has_field(kind, &name.text));
        let (text, is_global) =
            (&name.text, matches!(self.symbols.declared(&name.text), Some(Thing::Global(_))));
        match (stat, owner) {
            (Some(_), _) => {}
            (_, Some((owner, _))) if owner != kind => {
                let (owner, kind) = (
                    self.symbols.schema[owner].name.clone(),
                    self.symbols.schema[kind].name.clone(),
                );
                self.session
                    .error(
                        name.span,
                        "bad-modifier",
                        format!(
                            "`{text}` belongs to `{owner}`, but this line is for each `{kind}`"
                        ),
                    )
                    .hint(format!(
                        "move it out of the scope, and use an aggregate: `{text} += count({kind})`"
                    ));
            }
            (_, None) if !is_global => self.symbols.unknown_field_in_path(self.session, kind, name),
            _ => drop(
                self.session
                    .error(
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
