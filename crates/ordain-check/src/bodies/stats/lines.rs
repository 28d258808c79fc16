//! Builds the function for one line of a modifier, that is, for one change to a stat.
//!
//! A modifier is written as a path from its holder (the entity that has it) to the stat. The
//! function follows that path backwards from the stat's entity to the holder. It then tests the
//! conditions and computes the amount in source order.

use ecow::{EcoString, eco_format};
use ordain_builtins::{Arith, Compare, Datum};
use ordain_syntax::ast::{self, AssignOp, Name};
use ordain_syntax::{Span, with_stack};

use super::paths::{Stop, Total};
use crate::bodies::BodyChecker;
use crate::bodies::env::{Env, Role};
use crate::bodies::methods::this_at;
use crate::declare::Items;
use crate::index::Sort;
use crate::modifiers::{Line, Segment, retain_needed};
use crate::tree::{Expr, ExprKind, Function, Header, Local, Mark};
use crate::{FieldId, KindId, Type, build};

pub type Params = Vec<(EcoString, Type)>;

/// What the function for one holder computes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Amount,
    /// The holder's id, if the line applies.
    HolderId,
}

/// What stays the same along a line's path.
struct Walk<'w> {
    line: &'w Line<'w>,
    situation: &'w [Expr],
    holder: Stop,
    total: Total,
    /// The mark of the amount, or `None` if the holder's id is wanted instead.
    mark: Option<Mark>,
}

impl BodyChecker<'_> {
    /// Builds the function of a line. It takes the stat's entity, and then the stat's parameters if
    /// the line uses them. The line of an item is called for one holder, so it also takes the other
    /// stops, backwards, and then the item.
    pub fn define_line(&mut self, index: usize, line: usize) -> Function {
        let line = &self.lines.all[line];
        self.function_of_line(index, line, |checker, params, situation| {
            let Some(items) = line.items else {
                let first = checker.first_holder(line, situation, None);
                let first = first.map(|first| (checker.env.locals.fresh(), first));
                let stops = checker.stops_of(line, Local(0));
                let is_first = first
                    .as_ref()
                    .map(|(local, id)| checker.has_id(stops[0], id.read_from(*local)));
                let body = checker.for_holder(line, &stops, situation, Goal::Amount);
                let body =
                    checker.if_present(is_first.into_iter().collect(), body, line.term.into());
                let body = checker.back_to_entity(line, &stops, line.term.into(), body);
                return match first {
                    Some(first) => checker.build().after(vec![first], body, line.span),
                    None => body,
                };
            };
            let mut stops = vec![Stop { kind: line.kind, index: Local(0), local: Local(0) }];
            for kind in line.kinds_backwards().skip(1) {
                let local = checker.add_param(params, Type::Entity(kind));
                stops.insert(0, Stop { kind, index: local, local });
            }
            let item = checker.add_item_param(params, items.content, line.span);
            let first = checker.first_holder(line, situation, Some((item, &stops)));
            let is_first = first.map(|id| checker.has_id(stops[0], id));

            let body = checker.for_holder(line, &stops, situation, Goal::Amount);
            checker.if_present(is_first.into_iter().collect(), body, line.term.into())
        })
    }

    /// `build` may add parameters, and is given reads of those that are the stat's.
    pub(super) fn function_of_line(
        &mut self,
        index: usize,
        line: &Line,
        build: impl FnOnce(&mut Self, &mut Params, &[Expr]) -> Expr,
    ) -> Function {
        let name = &self.name_of_modifier(line.written, line.items);
        let env = Env {
            title: eco_format!("modifier `{}`", name.text),
            undrawable: Some("a modifier"),
            ..Env::default()
        };
        self.definitions.open_lines += 1;
        let function = self.within(env, name, |checker| {
            let mut params = Vec::new();
            checker.add_param(&mut params, Type::Entity(line.kind));
            let situation = checker
                .add_situation(&mut params, line.situation.iter().filter(|_| line.is_situational));
            let body = build(checker, &mut params, &situation);
            Function {
                index,
                header: Header { line: Some(line.span), ..checker.header(name, params) },
                body,
            }
        });
        self.definitions.open_lines -= 1;
        function
    }

    /// The modifier of an item has no name, so it goes by that of the item, or else of the content.
    pub fn name_of_modifier(&self, written: &ast::Modifier, items: Option<Items>) -> Name {
        let Some(Items { content, only }) = items else { return written.name.clone() };
        let kind = &self.symbols.schema[content];
        let item = only
            .zip(kind.content.as_ref())
            .map(|(item, content)| &content.items.members[item as usize]);
        Name { text: item.unwrap_or(&kind.name).clone(), span: written.name.span }
    }

    pub fn add_param(&mut self, params: &mut Params, ty: Type) -> Local {
        params.push(("it".into(), ty));
        self.env.locals.fresh()
    }

    /// Adds the parameters of a stat to those of a function, and returns reads of them.
    pub fn add_situation<'p>(
        &mut self,
        params: &mut Params,
        written: impl Iterator<Item = &'p ast::Param>,
    ) -> Vec<Expr> {
        let package = self.symbols.package;
        let reads = written.map(|param| {
            self.symbols.enter_package(param.name.span);
            let ty = self.symbols.value_type(self.session, &param.ty);
            if self.session.index.is_recording() {
                self.session.index.declare_local(Sort::Parameter, &param.name, &ty);
            }
            params.push((param.name.text.clone(), ty.clone()));
            Expr::new(ExprKind::Local(self.env.locals.fresh()), ty, param.name.span)
        });
        let reads = reads.collect();
        self.symbols.package = package;
        reads
    }

    /// Adds the item to the parameters of a function, opens it as `this`, and returns a read of it.
    pub fn add_item_param(&mut self, params: &mut Params, content: KindId, span: Span) -> Expr {
        let (ty, this) = (Type::Entity(content), this_at(span));
        let local = self.add_param(params, ty.clone());
        self.env.bind_as(local, Some(&this), ty.clone(), Role::Entity(None));
        Expr::new(ExprKind::Local(local), ty, span)
    }

    /// Builds a line's value for one possible holder, `stops[0]`. It is neutral unless that entity
    /// has the modifier. The caller tests whether it holds an item.
    pub(super) fn for_holder(
        &mut self,
        line: &Line,
        stops: &[Stop],
        situation: &[Expr],
        goal: Goal,
    ) -> Expr {
        let (holder, span) = (stops[0], line.span);
        let total = if goal == Goal::Amount { line.term.into() } else { Total::LOWEST_ID };
        let item =
            self.env.bindings.first().filter(|_| line.items.is_some()).map(|this| this.local);
        let attachments = self
            .symbols
            .schema
            .modifiers
            .get(line.modifier)
            .and_then(|modifier| modifier.attachments.clone());
        let stacks = attachments
            .as_ref()
            .filter(|all| line.written.stacks.is_some() || all.copies.len() < all.params.len());
        let stack = stacks.map(|stacks| self.new_stop(stacks.kind));
        self.env.bind_as(
            holder.local,
            line.written.subject.name.as_ref(),
            Type::Entity(holder.kind),
            Role::Entity(None),
        );
        let fields = attachments
            .as_ref()
            .map_or(&[][..], |all| if stack.is_some() { &all.params } else { &all.copies });
        let params =
            self.bind_modifier_params(line.written, fields, &stack.unwrap_or(holder).read(span));
        let mark = Mark::Line {
            modifier: line.modifier as u32,
            term: line.term,
            holder: holder.local,
            stack: stack.map(|stack| stack.local).or(item),
        };
        let walk =
            Walk { line, situation, holder, total, mark: (goal == Goal::Amount).then_some(mark) };
        // An unused `let` may read the stat that the line changes, which would be reported as recursion.
        let mut segments = line.way.clone();
        retain_needed(&mut segments, std::slice::from_ref(line.amount));
        let mut amount = self.forward(&walk, &segments, &stops[1..]);
        if !params.is_empty() {
            amount = self.build().node(ExprKind::Let(params, Box::new(amount)), Type::Number, span);
        }
        if let Some(stack) = stack {
            let among = self.stacks_of(holder.read(span), stack.kind);
            amount = self.over(stack, among, total, amount, span);
        }
        if line.items.is_some() || line.written.standing.is_some() {
            return amount;
        }
        let holds = self.holds(line.modifier, holder.read(span), span);
        self.if_present(vec![holds], amount, total)
    }

    /// Binds the parameters of a modifier to the `fields` of `owner` that hold them.
    pub fn bind_modifier_params(
        &mut self,
        written: &ast::Modifier,
        fields: &[FieldId],
        owner: &Expr,
    ) -> Vec<(Local, Expr)> {
        let params = fields.iter().zip(&written.params).map(|(&field, param)| {
            let value = self.build().read(owner.clone(), field, owner.span);
            (self.env.bind(Some(&param.name), value.ty.clone(), Role::Param), value)
        });
        params.collect()
    }

    fn forward(&mut self, walk: &Walk, segments: &[Segment], stops: &[Stop]) -> Expr {
        let (line, span) = (walk.line, walk.line.span);
        let neutral = || build::number(walk.total.neutral, span);
        with_stack(|| match *segments {
            [Segment::Let(name, value), ref rest @ ..] => {
                let value = self.maybe(value);
                let local = self.env.bind_value(name, &value, Role::Param);
                let body = self.forward(walk, rest, stops);
                self.build().node(
                    ExprKind::Let(vec![(local, value)], Box::new(body)),
                    Type::Number,
                    span,
                )
            }
            [Segment::If(condition, wanted), ref rest @ ..] => {
                let condition = self.expect(condition, &Type::Bool);
                let (body, neutral) = (self.forward(walk, rest, stops), neutral());
                let (a, b) = if wanted { (body, neutral) } else { (neutral, body) };
                self.build().choice(condition, a, b, Type::Number, span)
            }
            [Segment::Super(replaced, args), ref rest @ ..] => {
                let (subject, kind) = (&replaced.subject, walk.holder.kind);
                let about =
                    self.about_entity("".into(), &replaced.name, kind, None, &replaced.params);
                let args =
                    args.iter().zip(&about.params).map(|(arg, (_, ty))| self.expect(arg, ty));
                let args: Vec<_> = args.collect();
                self.leave_scope((0, 0));
                let (alias, ty) = (subject.name.as_ref(), Type::Entity(kind));
                self.env.bind_as(walk.holder.local, alias, ty, Role::Entity(None));
                let bindings =
                    about.params.iter().zip(args).map(|((name, _), arg)| {
                        (self.env.bind_value(name, &arg, Role::Param), arg)
                    });
                let (bindings, body) = (bindings.collect(), self.forward(walk, rest, stops));
                self.build().after(bindings, body, span)
            }
            [Segment::Situation, ref rest @ ..] => {
                for (param, read) in line.situation.iter().zip(walk.situation) {
                    // The modifier's own names are nearer than the parameters of the stat.
                    if let (None, Some(local)) = (self.variable(&param.name.text), read.local()) {
                        self.env.bind_as(local, Some(&param.name), read.ty.clone(), Role::Param);
                    }
                }
                self.forward(walk, rest, stops)
            }
            [Segment::Member(name, domain, member), ref rest @ ..] => {
                let value = build::literal(Datum::Word(member), domain.ty(), name.span);
                let role = if value.ty.kind().is_some() { Role::Entity(None) } else { Role::Param };
                let local = self.env.bind_value(name, &value, role);
                let body = self.forward(walk, rest, stops);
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
                let body = self.forward(walk, rest, stops);
                self.build().choice(is_own, body, neutral(), Type::Number, span)
            }
            [Segment::Enter(_, kind, name), ref rest @ ..] => {
                self.env.bind_as(stops[0].local, name, Type::Entity(kind), Role::Entity(None));
                self.forward(walk, rest, &stops[1..])
            }
            [] | [Segment::Amount, ..] => {
                let Some(mark) = walk.mark else { return self.id_of(walk.holder, span) };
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
}
