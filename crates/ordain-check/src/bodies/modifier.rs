//! The state of modifiers, and `attach`, `detach`, `has` and `while`.

use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::Compare;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::env::Env;
use crate::index::Space;
use crate::names::Thing;
use crate::names::homes::MODIFIERS;
use crate::tree::{
    Among, Assign, Command, Effect, Entities, Expr, ExprKind, Mark, Scope, Selection, Source, Stmt,
    StmtKind,
};
use crate::{KindId, Modifier, Type, build, lints};

impl<'a> BodyChecker<'a> {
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
                .hint("change what its `while` tests");
            return None;
        }
        let hint = "open a scope on one: `Kind { … }` or `link { … }`";
        Some((index, self.enclosing(self.symbols.schema.modifiers[index].kind, name, hint)?))
    }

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

    pub fn detach(&mut self, name: &Name) -> Option<StmtKind> {
        self.attachable(name)
            .map(|(modifier, entity)| StmtKind::Command(Command::Detach(modifier), vec![entity]))
    }

    /// Checks a call `has(modifier)` or `has(modifier, entity)`.
    pub fn has(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        let [ast::Expr { kind: ast::ExprKind::Name(text), span: at }, entity @ ..] = args else {
            return self.misused_has(span);
        };
        let name = Name { text: text.clone(), span: *at };
        let Some(modifier) = self.modifier_named(&name) else { return build::invalid(span) };
        let kind = self.symbols.schema.modifiers[modifier].kind;
        let entity = match entity {
            [] => self.enclosing(kind, &name, &format!("say whose: `has({text}, link)`")),
            [entity] => Some(self.expect(entity, &Type::Entity(kind))),
            _ => return self.misused_has(span),
        };
        entity.map_or(build::invalid(span), |entity| self.holds(modifier, entity, span))
    }

    fn misused_has(&mut self, span: Span) -> Expr {
        self.session
            .error(span, "wrong-arguments", "`has` takes the name of a modifier")
            .hint("write `has(name)` or `has(name, entity)`");
        build::invalid(span)
    }

    pub fn holds(&mut self, modifier: usize, entity: Expr, span: Span) -> Expr {
        let flag = self.symbols.schema.modifiers[modifier].flag;
        self.build().read(entity, flag, span)
    }
}
