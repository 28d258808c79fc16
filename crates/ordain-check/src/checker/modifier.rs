//! The state of modifiers, and `attach`, `detach`, `has` and `while`.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_builtins::Compare;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Decl, Name};

use super::Checker;
use super::declare::Declared;
use super::env::Env;
use super::mods::MODIFIERS;
use crate::index::Space;
use crate::program::Thing;
use crate::tree::{
    Among, Assign, Command, Effect, Entities, Expr, ExprKind, Mark, Scope, Selection, Source, Stmt,
    StmtKind,
};
use crate::{Attachments, FieldId, KindId, Modifier, Purpose, Type, lints};

/// Each `attach` looks at all the stacks of its entity.
const MOST_STACKS: f64 = 10_000.0;

/// So many modifiers of a kind have copies of their parameters, which take memory in every entity.
const MOST_WITH_COPIES: usize = 16;

impl<'a> Checker<'a> {
    /// Gives those that have a place in the schema, in its order.
    pub(super) fn declare_modifiers(&mut self, decls: &'a [Decl]) -> Vec<&'a ast::Modifier> {
        let (mut declared, mut modifiers) = (Declared::default(), Vec::new());
        for decl in decls {
            let Decl::Modifier(written @ ast::Modifier { name, subject, .. }) = decl else {
                continue;
            };
            self.enter_package(name.span);
            match self.declared_kind(&subject.kind.text, subject.kind.span) {
                Some(kind) if self.is_new(&mut declared, name) => {
                    let modifier = self.modifier_state(written, kind);
                    Arc::make_mut(&mut self.names)
                        .modifiers
                        .insert(name.text.clone(), modifiers.len());
                    Arc::make_mut(&mut self.schema).modifiers.push(modifier);
                    modifiers.push(written);
                }
                _ => self.name_thing(name, Thing::Broken),
            }
        }
        modifiers
    }

    fn modifier_state(&mut self, written: &ast::Modifier, kind: KindId) -> Modifier {
        let (name, title) =
            (written.name.text.clone(), eco_format!("modifier {}", written.name.text));
        if let Some(condition) = &written.condition {
            if written.stacks.is_some() || !written.params.is_empty() {
                self.error(
                    condition.span,
                    "bad-declaration",
                    "a modifier that attaches itself has no stacks and no parameters",
                )
                .hint("make its amounts formulas, or drop `while` and `attach` it");
            }
            return Modifier {
                name,
                kind,
                flag: self.add_flag(kind, title, Purpose::Hidden),
                attachments: None,
                constant_lines: Vec::new(),
            };
        }
        let (records, params) = self.add_records(
            eco_format!("{title} on {}", self.schema[kind].name),
            kind,
            &written.params,
        );
        let copied = self.as_params(&params);
        let modifiers = self.schema.modifiers.iter().filter(|other| other.kind == kind);
        let mut copying = modifiers.filter_map(|other| other.attachments.as_ref()?.copies.first());
        let may_copy = written.stacks.is_none()
            && !copied.is_empty()
            && copied.iter().all(|(_, ty)| *ty == Type::Number)
            && copying.nth(MOST_WITH_COPIES - 1).is_none();
        let copied = if may_copy { copied } else { Vec::new() };
        let attachments = Attachments {
            kind: records,
            until: self.add_hidden(records, "until tick", Type::Number, Purpose::Hidden),
            source: self.add_hidden(records, "from source", Type::Text, Purpose::Hidden),
            copies: copied
                .into_iter()
                .map(|(param, ty)| {
                    self.add_sparse(kind, eco_format!("{param} of {title}"), ty, Purpose::Cache)
                })
                .collect(),
            params,
            most: 1,
        };
        Modifier {
            flag: self.add_flag(kind, eco_format!("has {title}"), Purpose::Cache),
            name,
            kind,
            attachments: Some(attachments),
            constant_lines: Vec::new(),
        }
    }

    /// The field that says whether an entity has the modifier that is being declared.
    fn add_flag(&mut self, kind: KindId, name: EcoString, purpose: Purpose) -> FieldId {
        let flag = self.add_sparse(kind, name, Type::Bool, purpose);
        let schema = Arc::make_mut(&mut self.schema);
        schema[flag].flag_of = Some(schema.modifiers.len() as u32);
        flag
    }

    /// The counts of stacks, which may be constants.
    pub(super) fn settle_stacks(&mut self, modifiers: &[&ast::Modifier]) {
        for (at, stacks) in modifiers
            .iter()
            .enumerate()
            .filter_map(|(at, written)| Some((at, written.stacks.as_ref()?)))
        {
            self.enter_package(stacks.span);
            let Some(most) = self
                .fixed_value(stacks, &Type::Number, "a count of stacks")
                .map(|most| most.number())
            else {
                continue;
            };
            if !(1.0..=MOST_STACKS).contains(&most) || most.floor() != most {
                self.error(
                    stacks.span,
                    "bad-declaration",
                    format!("a modifier has 1 to {MOST_STACKS} stacks"),
                );
            } else if let Some(attachments) =
                &mut Arc::make_mut(&mut self.schema).modifiers[at].attachments
            {
                attachments.most = most as u32;
            }
        }
    }

    /// What tests the `while` of a modifier for every entity, if it has one.
    pub(super) fn condition(
        &mut self,
        modifier: usize,
        written: &ast::Modifier,
    ) -> Option<Arc<Effect>> {
        let (condition, Modifier { kind, flag, .. }) =
            (written.condition.as_ref()?, self.schema.modifiers[modifier].clone());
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
                    lints::feedback(&mut checker.lint_context(), part.span, stat);
                }
            });
            // Only the flags that change are stored, as each store updates what stats read.
            let held = checker.read(entity.clone(), flag, span);
            let filter = Some(checker.compare(Compare::Ne, wanted, held.clone(), span));
            let selection = Selection { filter, ..selection };
            let assign = Assign::new(entity, flag, None, checker.not(held, span));
            let body = vec![Stmt { kind: StmtKind::Assign(assign), span }];
            checker.effect_of(
                usize::MAX,
                &written.name,
                Vec::new(),
                vec![Scope::plain(selection, body, span)],
            )
        })))
    }

    pub(super) fn open_all(&mut self, kind: KindId, name: Option<&Name>) -> Selection {
        self.open(
            name,
            Type::Entity(kind),
            Source::Entities(Entities { kind, among: Among::All, probe: None }),
            None,
        )
    }

    fn modifier_named(&mut self, name: &Name) -> Option<usize> {
        self.note_name(Space::Modifiers, &name.text, name.span);
        let found = self.names.modifiers.get(&name.text).copied();
        if found.is_none() && !matches!(self.declared(&name.text), Some(Thing::Broken)) {
            self.reporter
                .error(name.span, "unknown-modifier", format!("unknown modifier `{}`", name.text))
                .nearest(&name.text, self.names.modifiers.keys().map(|known| known.as_str()))
                .or_hint(format!("declare it: `modifier {} on Kind {{ … }}`", name.text));
        }
        found.filter(|_| !self.is_withheld(MODIFIERS, &name.text, name.span))
    }

    /// The nearest enclosing entity of the kind that a modifier or an event is on.
    pub(super) fn enclosing(&mut self, kind: KindId, name: &Name, hint: &str) -> Option<Expr> {
        let found = self
            .env
            .entities()
            .find(|(_, open)| *open == kind)
            .map(|(binding, _)| binding.read(name.span));
        if found.is_none() && !self.env.is_lost() {
            let kind = self.schema[kind].name.clone();
            self.error(
                name.span,
                "no-entity",
                format!("`{}` is on `{kind}`, but no `{kind}` encloses this", name.text),
            )
            .hint(hint);
        }
        found
    }

    /// A modifier that rules may attach, and the entity to attach it to.
    fn attachable(&mut self, name: &Name) -> Option<(usize, Expr)> {
        let index = self.modifier_named(name)?;
        if self.schema.modifiers[index].attachments.is_none() {
            self.error(
                name.span,
                "bad-call",
                format!("`{}` attaches and detaches itself", name.text),
            )
            .hint("change what its `while` tests");
            return None;
        }
        let hint = "open a scope on one: `Kind { … }` or `link { … }`";
        Some((index, self.enclosing(self.schema.modifiers[index].kind, name, hint)?))
    }

    pub(super) fn attach(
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
        let params = self.as_params(&self.schema.modifiers[modifier].attachments.as_ref()?.params);
        let order = Command::Attach { modifier, is_timed: ticks.is_some() };
        let values = [entity]
            .into_iter()
            .chain(ticks)
            .chain(self.arguments(name, &params, false, args, span));
        Some(StmtKind::Command(order, values.collect()))
    }

    pub(super) fn detach(&mut self, name: &Name) -> Option<StmtKind> {
        self.attachable(name)
            .map(|(modifier, entity)| StmtKind::Command(Command::Detach(modifier), vec![entity]))
    }

    /// `has(modifier)` or `has(modifier, entity)`.
    pub(super) fn has(&mut self, args: &[ast::Expr], span: Span) -> Expr {
        let [ast::Expr { kind: ast::ExprKind::Name(text), span: at }, entity @ ..] = args else {
            return self.misused_has(span);
        };
        let name = Name { text: text.clone(), span: *at };
        let Some(modifier) = self.modifier_named(&name) else { return Self::invalid(span) };
        let kind = self.schema.modifiers[modifier].kind;
        let entity = match entity {
            [] => self.enclosing(kind, &name, &format!("say whose: `has({text}, link)`")),
            [entity] => Some(self.expect(entity, &Type::Entity(kind))),
            _ => return self.misused_has(span),
        };
        entity.map_or(Self::invalid(span), |entity| self.holds(modifier, entity, span))
    }

    fn misused_has(&mut self, span: Span) -> Expr {
        self.error(span, "wrong-arguments", "`has` takes the name of a modifier")
            .hint("write `has(name)` or `has(name, entity)`");
        Self::invalid(span)
    }

    pub(super) fn holds(&mut self, modifier: usize, entity: Expr, span: Span) -> Expr {
        self.read(entity, self.schema.modifiers[modifier].flag, span)
    }
}
