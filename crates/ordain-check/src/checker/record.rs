//! Fills an [`Index`] as names are resolved, if an editor has asked for one.

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_syntax::ast::{self, Decl, Name};
use ordain_syntax::{Reporter, Span, quoted, with_stack};

use super::Checker;
use super::define::Lazy;
use super::env::{Env, Role};
use super::mods::{heading, span_of};
use crate::homes::{CALLABLES, RULES, TESTS, THINGS};
use crate::index::{Declaration, Index, Sort, Space, Symbol, Wanted};
use crate::program::Thing;
use crate::tree::{Expr, ExprKind};
use crate::{EnumId, KindId, Map, Type};

pub(super) struct Recorder {
    index: Index,
    cursor: Option<Span>,
}

impl Recorder {
    /// Notes the declarations as written, before mods change them.
    pub fn new(decls: &[Decl], cursor: Option<Span>) -> Self {
        let mut recorder = Self { index: Index::default(), cursor };
        decls.iter().for_each(|decl| recorder.declaration(decl, true));
        recorder
    }

    fn declaration(&mut self, decl: &Decl, is_new: bool) {
        let sort = match decl {
            Decl::Extend(inner) => return self.declaration(inner, false),
            Decl::Override(inner) => return self.declaration(inner, true),
            Decl::Migrate { version: Name { text, span }, .. } => {
                // Nothing refers to a migration, so it is in the outline alone.
                let (symbol, name, span) = (Symbol::Local(*span), text.clone(), *span);
                let sort = Sort::Migration;
                return self.index.declarations.push(Declaration {
                    symbol,
                    sort,
                    name,
                    span,
                    ty: None,
                });
            }
            Decl::Enum { .. } => Sort::Enum,
            Decl::Global(_) => Sort::Global,
            Decl::Const { .. } => Sort::Const,
            Decl::Kind(_) => Sort::Kind,
            Decl::Fn { .. } | Decl::Extern { .. } => Sort::Function,
            Decl::Effect { .. } => Sort::Effect,
            Decl::Rule(_) => Sort::Rule,
            Decl::Modifier(_) => Sort::Modifier,
            Decl::Event(_) => Sort::Event,
            _ => Sort::Test,
        };
        let Some((word, name)) = heading(decl) else { return };
        if is_new {
            self.declare(space_of(word), sort, name);
        }
        if let Decl::Enum { members, .. } = decl {
            let space = Space::Members(name.text.clone());
            members
                .iter()
                .for_each(|member| self.declare(space.clone(), Sort::Member, &member.name));
        } else if let Decl::Kind(kind) = decl {
            let stored = kind.fields.iter().map(|field| (Sort::Field, &field.name));
            let derived = kind.derived.iter().map(|(field, _)| (Sort::Derived, field));
            for (sort, field) in stored.chain(derived) {
                self.declare(Space::Fields(name.text.clone()), sort, field);
            }
        }
    }

    fn declare(&mut self, space: Space, sort: Sort, name: &Name) {
        self.add(Symbol::Named(space, name.text.clone()), sort, name, None);
    }

    fn add(&mut self, symbol: Symbol, sort: Sort, Name { text, span }: &Name, ty: Option<Type>) {
        self.index.uses.push((*span, symbol.clone()));
        let (name, span) = (text.clone(), *span);
        self.index.declarations.push(Declaration { symbol, sort, name, span, ty });
    }
}

/// The namespace of the declarations that start with a word.
pub(super) fn space_of(word: &str) -> Space {
    match word {
        "fn" | "effect" => Space::Callables,
        "rule" => Space::Rules,
        "modifier" => Space::Modifiers,
        "event" => Space::Events,
        "test" => Space::Tests,
        _ => Space::Things,
    }
}

/// Drops the statements of all declarations but the one at the cursor, which cannot depend on them.
pub(super) fn keep_only_near(cursor: Span, decls: &mut [Decl]) {
    let is_earlier = |span: Span| span.file == cursor.file && span.start <= cursor.start;
    let own = decls.iter().rposition(|decl| is_earlier(span_of(decl)));
    for (_, decl) in decls.iter_mut().enumerate().filter(|(at, _)| Some(*at) != own) {
        match decl {
            Decl::Setup { body, .. }
            | Decl::Migrate { body, .. }
            | Decl::Effect { body, .. }
            | Decl::Rule(ast::Rule { body, .. })
            | Decl::Test(ast::Test { body, .. })
            | Decl::Modifier(ast::Modifier { body, .. })
            | Decl::Reaction(ast::Reaction { body, .. }) => body.clear(),
            Decl::Event(event) => (event.body, event.options) = Default::default(),
            _ => {}
        }
    }
}

impl Checker<'_> {
    /// Notes that `name` is looked up in a space, whether or not it is there.
    pub(super) fn note_name(&mut self, space: Space, name: &str, span: Span) {
        self.note_wanted(span, |_| Wanted::In(space.clone()));
        self.note_use(name, span, |_| Symbol::Named(space, name.into()));
    }

    /// As `note_name`, for a thing where only some will do.
    pub(super) fn note_thing(&mut self, wanted: Wanted, name: &str, span: Span) {
        self.note_wanted(span, |_| wanted);
        self.note_name(Space::Things, name, span);
    }

    pub(super) fn note_field(&mut self, kind: KindId, name: &str, span: Span) {
        if self.recorder.is_some() {
            self.note_name(Space::Fields(self.schema[kind].name.clone()), name, span);
        }
    }

    pub(super) fn note_stored_field(&mut self, kind: KindId, name: &Name) {
        self.note_wanted(name.span, |checker| Wanted::Stored(checker.schema[kind].name.clone()));
        self.note_field(kind, &name.text, name.span);
    }

    pub(super) fn note_variable(&mut self, place: usize, name: &str, span: Span) {
        self.note_use(name, span, |checker| {
            let declared = checker.env.bindings[place].name.as_ref();
            Symbol::Local(declared.map_or(span, |declared| declared.span))
        });
    }

    /// Notes all that a bare name could be.
    pub(super) fn note_scope(&mut self, span: Span) {
        self.note_wanted(span, |Checker { env, schema, .. }| {
            let named = env.bindings.iter().rev().filter_map(|binding| binding.name.as_ref());
            Wanted::Value {
                variables: named.map(|name| name.span).collect(),
                kinds: env.entities().map(|(_, kind)| schema[kind].name.clone()).collect(),
            }
        });
    }

    /// Where a constant stands for a member, it is the constant's own text that names it.
    pub(super) fn note_member(&mut self, id: EnumId, name: &str, span: Span) {
        if self.recorder.is_none() {
            return;
        }
        self.note_name(Space::Members(self.schema[id].name.clone()), name, span);
        let written = self.reporter.text(self.unbracketed(span));
        if let Some(Thing::Const(index)) = self.declared(written)
            && let Lazy::Done(constant) = &self.functions[index]
            && constant.body.span != span
        {
            self.note_members_in(id, Some(name), &constant.clone().body);
        }
    }

    fn note_members_in(&mut self, id: EnumId, only: Option<&str>, value: &Expr) {
        with_stack(|| match &value.kind {
            ExprKind::List(items) => {
                items.exprs.iter().for_each(|item| self.note_members_in(id, only, item))
            }
            ExprKind::Literal(Datum::Text(text)) if only.is_none_or(|name| text == name) => {
                self.note_member(id, text, value.span)
            }
            _ => {}
        })
    }

    /// Notes the members among arguments that are not yet all written.
    pub(super) fn note_arguments(&mut self, args: &[Expr], types: impl Iterator<Item = Type>) {
        for (arg, ty) in args.iter().zip(types) {
            if let Type::Enum(id) = ty {
                self.note_members_in(id, None, arg);
            }
        }
    }

    /// Notes the variables from this place on, which are about to be forgotten.
    pub(super) fn note_bindings(&mut self, first: usize) {
        let Some(recorder) = &mut self.recorder else { return };
        for binding in &self.env.bindings[first..] {
            let Some(name) = &binding.name else { continue };
            let sort = if binding.role == Role::Param { Sort::Parameter } else { Sort::Variable };
            recorder.add(Symbol::Local(name.span), sort, name, Some(binding.ty.clone()));
            // `old` is declared by the head of its reaction, which does not name it.
            if self.reporter.text(name.span) != name.text {
                recorder.index.uses.pop();
            }
        }
    }

    pub(super) fn note_wanted(&mut self, span: Span, wanted: impl FnOnce(&Self) -> Wanted) {
        let Some(Recorder { cursor: Some(at), index: Index { wanted: None, .. } }) = self.recorder
        else {
            return;
        };
        if span.file == at.file && (span.start..span.end).contains(&at.start) {
            let wanted = Some(wanted(self));
            self.recorder.iter_mut().for_each(|recorder| recorder.index.wanted = wanted.clone());
        }
    }

    /// Leaves out what the checker guessed or computed, as that is not written there.
    fn note_use(&mut self, name: &str, span: Span, symbol: impl FnOnce(&Self) -> Symbol) {
        if self.recorder.is_none() {
            return;
        }
        let span = self.unbracketed(span);
        let written = self.reporter.text(span);
        if written == name || written == quoted(name) {
            let symbol = symbol(self);
            if let Some(recorder) = &mut self.recorder {
                recorder.index.uses.push((span, symbol));
            }
        }
    }

    /// The span of `(x)` includes its brackets.
    fn unbracketed(&self, span: Span) -> Span {
        let written = self.reporter.text(span);
        let rest = written.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
        let inner = rest.trim_end_matches(|c: char| c == ')' || c.is_whitespace());
        let start = span.end - rest.len() as u32;
        Span { start, end: start + inner.len() as u32, ..span }
    }

    /// A modifier is checked line by line, which passes over whatever no line needs. So its body is
    /// read once more as a plain block, for its names alone.
    fn note_modifiers(&mut self, decls: &[Decl], muted: Reporter) {
        let reporter = std::mem::replace(&mut self.reporter, muted);
        let unused_lets = std::mem::take(&mut self.unused_lets);
        for decl in decls {
            let Decl::Modifier(written) = decl else { continue };
            self.within(Env::default(), &written.name, |checker| {
                let ast::Subject { kind, name } = &written.subject;
                let kind = checker.declared_kind(&kind.text, kind.span);
                let ty = kind.map_or(Type::Error, Type::Entity);
                checker.env.bind(name.as_ref(), ty, Role::Entity(None));
                checker.bind_params(&written.params);
                // A line that is half typed was taken for the name of a kind.
                let earlier = checker.recorder.as_mut().and_then(|own| own.index.wanted.take());
                checker.block(&written.body);
                if let Some(Recorder { index, .. }) = &mut checker.recorder {
                    index.wanted = index.wanted.take().or(earlier);
                }
            });
        }
        (self.reporter, self.unused_lets) = (reporter, unused_lets);
    }

    /// Tells the symbol that is named at `span` from what another mod calls by the same name.
    fn make_private(&self, symbol: &mut Symbol, span: Span) {
        let Symbol::Named(space, name) = symbol else { return };
        let namespace = match space {
            Space::Things => THINGS,
            Space::Callables => CALLABLES,
            Space::Rules => RULES,
            Space::Tests => TESTS,
            Space::Modifiers | Space::Events | Space::Fields(_) | Space::Members(_) => return,
        };
        *name = self.key(namespace, &Name { text: name.clone(), span });
    }

    /// `muted` takes the mistakes that have been reported already.
    pub(super) fn take_index(&mut self, decls: &[Decl], muted: Reporter) -> Index {
        self.note_modifiers(decls, muted);
        let mut index = self.recorder.take().map(|recorder| recorder.index).unwrap_or_default();
        let done = self.functions.iter().filter_map(|function| match function {
            Lazy::Done(function) => Some((function.header.span, &function.body.ty)),
            _ => None,
        });
        let externs = self.externs.iter().map(|function| (function.span, &function.result));
        let results: Map<_, _> = done.chain(externs).collect();
        let kinds: Map<EcoString, _> =
            self.schema.kind_ids().map(|kind| (self.schema[kind].name.clone(), kind)).collect();
        for Declaration { symbol, sort, name, span, ty } in &mut index.declarations {
            let kind = match (sort, symbol) {
                (Sort::Const | Sort::Function | Sort::Derived, _) => {
                    *ty = results.get(span).map(|&ty| ty.clone());
                    continue;
                }
                (Sort::Global, _) => Some(KindId::GLOBALS),
                (_, Symbol::Named(Space::Fields(kind), _)) => kinds.get(kind).copied(),
                _ => continue,
            };
            let field = kind.and_then(|kind| self.schema[kind].field(name));
            *ty = field.map(|field| self.schema[field].ty.clone());
        }
        let declared = index.declarations.iter_mut().map(|own| (own.span, &mut own.symbol));
        for (span, symbol) in declared.chain(index.uses.iter_mut().map(|(span, own)| (*span, own)))
        {
            self.make_private(symbol, span);
        }
        // The parts of an event and the lines of a modifier share names, and each notes them.
        index.uses.sort_by_key(|(span, _)| *span);
        index.uses.dedup_by_key(|(span, _)| *span);
        Index { schema: self.schema.clone(), ..index }
    }
}
