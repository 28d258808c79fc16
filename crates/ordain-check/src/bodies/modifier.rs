//! The state of modifiers, and `attach`, `detach`, `has` and `while`.

use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::{Arith, Compare, Fold};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::Env;
use crate::build::{self, Builder};
use crate::index::Space;
use crate::names::Thing;
use crate::names::homes::MODIFIERS;
use crate::tree::{
    Among, Assign, Command, Effect, Entities, Expr, ExprKind, Function, Mark, Scope, Selection,
    Source, Stmt, StmtKind,
};
use crate::{Attachments, KindId, Modifier, Type, lints};

pub const OPEN_A_SCOPE: &str = "open a scope on one: `Kind { … }` or `link { … }`";

impl<'a> BodyChecker<'a> {
    pub fn define_standing(
        &mut self,
        index: usize,
        written: &ast::Modifier,
        kind: KindId,
    ) -> Function {
        let title = eco_format!("modifier `{}`", written.name.text);
        let about =
            self.about_entity(title, &written.name, kind, written.subject.name.as_ref(), &[]);
        self.function_about(
            index,
            &about,
            Env { undrawable: Some("a modifier"), ..about.env() },
            |checker| {
                let condition = written
                    .standing
                    .as_ref()
                    .map(|condition| checker.expect(condition, &Type::Bool));
                checker.through_entity(
                    kind,
                    condition.unwrap_or_else(|| build::invalid(written.name.span)),
                )
            },
        )
    }

    /// Builds the effect that tests a modifier's `while` condition for every entity and updates its
    /// flag. Returns `None` if the modifier has no `while`.
    pub fn condition(&mut self, modifier: usize, written: &ast::Modifier) -> Option<Arc<Effect>> {
        let (condition, Modifier { kind, flag, .. }) =
            (written.condition.as_ref()?, self.symbols.schema.modifiers[modifier].clone());
        let env = Env {
            title: eco_format!("modifier `{}`", written.name.text),
            undrawable: Some("a modifier"),
            ..Env::default()
        };
        Some(Arc::new(self.within(env, &written.name, |checker| {
            let (selection, span) =
                (checker.open_all(kind, written.subject.name.as_ref()), condition.span);
            let entity = selection.read(span);
            let wanted = checker.expect(condition, &Type::Bool);
            wanted.walk(&mut |part| {
                if let ExprKind::Call(function, _) = &part.kind
                    && let Mark::Stat(stat) = function.body.mark
                    && checker.lines.changed.contains(&(modifier, stat))
                {
                    lints::feedback(
                        &mut checker.session.lint_context(&checker.symbols.schema),
                        part.span,
                        stat,
                    );
                }
            });
            // Only the flags that change are stored, because each store also updates the cached
            // data that stats read.
            let held = checker.build().read(entity.clone(), flag, span);
            let filter = Some(checker.build().compare(Compare::Ne, wanted, held.clone(), span));
            let selection = Selection { filter, ..selection };
            let assign = Assign::new(entity, flag, None, checker.build().not(held, span));
            let body = vec![Stmt { kind: StmtKind::Assign(assign), span }];
            checker.effect_of(
                usize::MAX,
                &written.name,
                Vec::new(),
                vec![Scope::plain(selection, body, span)],
            )
        })))
    }

    pub fn open_all(&mut self, kind: KindId, name: Option<&Name>) -> Selection {
        self.open(
            name,
            Type::Entity(kind),
            Source::Entities(Entities { kind, among: Among::All, probe: None }),
            None,
        )
    }

    fn modifier_named(&mut self, name: &Name) -> Option<usize> {
        self.session.index.note_name(Space::Modifiers, &name.text, name.span);
        let found = self.symbols.names.modifiers.get(&name.text).copied();
        if found.is_none() && !matches!(self.symbols.declared(&name.text), Some(Thing::Broken)) {
            self.session
                .error(name.span, "unknown-modifier", format!("unknown modifier `{}`", name.text))
                .nearest(
                    &name.text,
                    self.symbols.names.modifiers.keys().map(|known| known.as_str()),
                )
                .or_hint(format!("declare it: `modifier {} on Kind {{ … }}`", name.text));
        }
        found.filter(|_| !self.symbols.is_withheld(self.session, MODIFIERS, &name.text, name.span))
    }

    /// Returns the nearest enclosing entity of `kind`, as the target of the modifier or event
    /// `name`. Reports an error with `hint` if there is none.
    pub fn enclosing(&mut self, kind: KindId, name: &Name, hint: &str) -> Option<Expr> {
        if kind == KindId::GLOBALS {
            return Some(build::globals(name.span));
        }
        let found = self
            .env
            .entities()
            .find(|(_, open)| *open == kind)
            .map(|(binding, _)| binding.read(name.span));
        if found.is_none() && !self.env.is_lost() {
            let kind = self.symbols.schema[kind].name.clone();
            self.session
                .error(
                    name.span,
                    "no-entity",
                    format!("`{}` is on `{kind}`, but no `{kind}` encloses this", name.text),
                )
                .hint(hint);
        }
        found
    }

    /// Resolves the modifier of an `attach` or `detach`, and returns its index and the target
    /// entity. A modifier with a `while` is an error, as it attaches itself.
    fn attachable(&mut self, name: &Name) -> Option<(usize, Expr)> {
        let index = self.modifier_named(name)?;
        if self.symbols.schema.modifiers[index].attachments.is_none() {
            self.session
                .error(
                    name.span,
                    "bad-call",
                    format!("`{}` attaches and detaches itself", name.text),
                )
                .hint("change what its `while` or its `where` tests");
            return None;
        }

        Some((
            index,
            self.enclosing(self.symbols.schema.modifiers[index].kind, name, OPEN_A_SCOPE)?,
        ))
    }

    #[inline(never)]
    pub fn attach(
        &mut self,
        name: &Name,
        args: &[ast::Expr],
        ticks: Option<&ast::Expr>,
        span: Span,
    ) -> Option<StmtKind> {
        let ticks = ticks.map(|ticks| self.expect_count(ticks));
        let Some((modifier, entity)) = self.attachable(name) else {
            self.skip_call(args, span);
            return None;
        };
        let params = self
            .symbols
            .as_params(&self.symbols.schema.modifiers[modifier].attachments.as_ref()?.params);
        let order = Command::Attach { modifier, is_timed: ticks.is_some() };
        let values = [entity]
            .into_iter()
            .chain(ticks)
            .chain(self.arguments(name, &params, false, args, span));
        Some(StmtKind::Command(order, values.collect()))
    }

    #[inline(never)]
    pub fn detach(&mut self, name: &Name) -> Option<StmtKind> {
        self.attachable(name)
            .map(|(modifier, entity)| StmtKind::Command(Command::Detach(modifier), vec![entity]))
    }

    /// Checks a call of `has`, `stacks` or `ticks_left`. Each takes a modifier, and perhaps an entity.
    pub fn modifier_query(&mut self, function: &str, args: &[ast::Expr], span: Span) -> Expr {
        let ([ast::Expr { kind: ast::ExprKind::Name(text), span: at }, entity @ ..], ..3) =
            (args, args.len())
        else {
            self.session
                .error(
                    span,
                    "wrong-arguments",
                    format!("`{function}` takes the name of a modifier"),
                )
                .hint(format!("write `{function}(name)` or `{function}(name, entity)`"));
            return build::invalid(span);
        };
        let name = Name { text: text.clone(), span: *at };
        let Some(modifier) = self.modifier_named(&name) else { return build::invalid(span) };
        let kind = self.symbols.schema.modifiers[modifier].kind;
        let entity = match entity {
            [entity] => Some(self.expect(entity, &Type::Entity(kind))),
            _ => self.enclosing(kind, &name, &format!("say whose: `{function}({text}, link)`")),
        };
        let Some(entity) = entity else { return build::invalid(span) };
        if function == "has" {
            return self.holds(modifier, entity, span);
        }
        let local = self.env.locals.fresh();
        let holder = entity.read_from(local);
        let value = if function == "stacks" {
            self.stack_count(modifier, holder, span)
        } else {
            self.ticks_left(modifier, holder, span)
        };
        self.build().after(vec![(local, entity)], value, span)
    }

    fn stack_count(&mut self, modifier: usize, holder: Expr, span: Span) -> Expr {
        let holds = self.holds(modifier, holder.clone(), span);
        let count = self.over_stacks(modifier, holder, Fold::Count);
        self.build().choice(
            holds,
            count.unwrap_or(build::number(1.0, span)),
            build::number(0.0, span),
            Type::Number,
            span,
        )
    }

    /// The result is optional, as a modifier that lasts has no number of ticks left.
    fn ticks_left(&mut self, modifier: usize, holder: Expr, span: Span) -> Expr {
        let ty = Type::Maybe(Type::Number.into());
        let maybe = |build: &mut Builder, ticks: Option<Expr>| {
            build.node(ExprKind::list(ticks.into_iter().collect()), ty.clone(), span)
        };
        let holds = self.holds(modifier, holder.clone(), span);
        let mut held = maybe(&mut self.build(), None);
        let [first, last] =
            [Fold::Min, Fold::Max].map(|fold| self.over_stacks(modifier, holder.clone(), fold));
        if let (Some(first), Some(last)) = (first, last) {
            let mut build = self.build();
            let now = build.node(ExprKind::Tick, Type::Number, span);
            let left = Expr { places: Some(0), ..build.arith(Arith::Sub, last, now, span) };
            // A stack that never ends has 0 for its last tick.
            let (ends, left) = (build.is_nonzero(first), maybe(&mut build, Some(left)));
            held = build.choice(ends, left, held, ty.clone(), span);
        }
        let absent = maybe(&mut self.build(), Some(build::number(0.0, span)));
        self.build().choice(holds, held, absent, ty.clone(), span)
    }

    /// Builds an aggregate of the ticks at which a holder's stacks end. Returns `None` if the
    /// modifier attaches itself.
    fn over_stacks(&mut self, modifier: usize, holder: Expr, fold: Fold) -> Option<Expr> {
        let (Attachments { kind, until, .. }, span) =
            (self.symbols.schema.modifiers[modifier].attachments.clone()?, holder.span);
        let source =
            Source::Entities(Entities { kind, among: self.stacks_of(holder, kind), probe: None });
        let selection = self.scoped(|checker| checker.open(None, Type::Entity(kind), source, None));
        let until = self.build().read(selection.read(span), until, span);
        let terms = if fold == Fold::Count { Vec::new() } else { vec![until] };
        Some(self.aggregate(fold, selection, terms, None, span))
    }

    /// The entities of the hidden kind `stacks` that belong to `holder` itself.
    pub fn stacks_of(&self, holder: Expr, stacks: KindId) -> Among {
        let schema = &self.symbols.schema;
        match schema[stacks]
            .parent
            .filter(|_| holder.ty.kind().is_some_and(|kind| schema.is_tree(kind)))
        {
            Some(link) => Among::Linked(holder, link),
            None => Among::Descendants(holder, vec![stacks]),
        }
    }

    pub fn holds(&mut self, modifier: usize, entity: Expr, span: Span) -> Expr {
        let Modifier { flag, standing, .. } = self.symbols.schema.modifiers[modifier];
        match standing {
            Some(condition) => self.call_on(condition, entity, span),
            None => self.build().read(entity, flag, span),
        }
    }
}
