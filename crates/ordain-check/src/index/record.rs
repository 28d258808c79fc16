//! Fills an [`Index`] as names are resolved, if an editor has asked for one.

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Decl, ItemChange, MethodBody, Name};
use ordain_syntax::{Source, Span, quoted};

use super::{Declaration, Index, Sort, Space, Symbol, Wanted};
use crate::merge::{heading, span_of};
use crate::names::Symbols;
use crate::names::homes::{CALLABLES, RULES, TESTS, THINGS};
use crate::{Kind, KindId, Map, Program, Type};

/// Builds the editor's index during a check. `Recorder::default()` records nothing.
#[derive(Default)]
pub struct Recorder {
    index: Index,
    /// The game's source files. The list is empty if recording is off.
    sources: Vec<Source>,
    cursor: Option<Span>,
}

impl Recorder {
    /// Creates a recorder, and records the declarations as written, before mods change them.
    pub fn new(sources: &[Source], decls: &[Decl], cursor: Option<Span>) -> Self {
        let mut recorder = Self { index: Index::default(), sources: sources.to_vec(), cursor };
        decls.iter().for_each(|decl| recorder.declaration(decl, true));
        recorder
    }

    pub fn into_declarations(self) -> Vec<Declaration> {
        self.index.declarations
    }

    pub fn is_recording(&self) -> bool {
        !self.sources.is_empty()
    }

    fn text(&self, span: Span) -> &str {
        &self.sources[span.file as usize].text()[span.range()]
    }

    fn declaration(&mut self, decl: &Decl, is_new: bool) {
        let sort = match decl {
            Decl::Extend(inner) => return self.declaration(inner, false),
            Decl::Item(item) => return self.item(item),
            Decl::Override(inner, _) => return self.declaration(inner, true),
            Decl::Migrate { version, .. } => return self.add_heading(Sort::Migration, version),
            Decl::Enum { .. } => Sort::Enum,
            Decl::Global(_) => Sort::Global,
            Decl::Const { .. } => Sort::Const,
            Decl::Kind(_) => Sort::Kind,
            Decl::Fn { .. } | Decl::Extern { .. } => Sort::Function,
            Decl::Effect { .. } => Sort::Effect,
            Decl::Rule(_) => Sort::Rule,
            Decl::Modifier(_) => Sort::Modifier,
            Decl::Event(_) => Sort::Event,
            Decl::Action(_) => Sort::Action,
            Decl::Test(_) => Sort::Test,
            Decl::Setup { .. } | Decl::Reaction(_) | Decl::Disable { .. } | Decl::Broken(_) => {
                return;
            }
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
            let methods = kind.logic.iter().flat_map(methods);
            for (sort, field) in stored.chain(derived).chain(methods) {
                self.declare(Space::Fields(name.text.clone()), sort, field);
            }
            kind.logic.iter().for_each(|logic| self.item_modifiers(logic));
        }
    }

    fn item(&mut self, item: &ast::Item) {
        let space = Space::Members(item.content.text.clone());
        self.note_wanted(item.name.span, || Wanted::In(space.clone()));
        match item.change {
            ItemChange::Declare | ItemChange::Override => {
                self.declare(space, Sort::Item, &item.name)
            }
            ItemChange::Extend => self.add_heading(Sort::Item, &item.name),
            ItemChange::Disable => {}
        }
        methods(&item.logic).for_each(|(sort, name)| self.add_heading(sort, name));
        self.item_modifiers(&item.logic);
    }

    fn item_modifiers(&mut self, logic: &ast::Logic) {
        for ast::Modifier { name, subject, .. } in &logic.modifiers {
            let text = eco_format!("on {}", subject.kind.text);
            self.add_heading(Sort::Modifier, &Name { text, span: name.span });
        }
    }

    fn add_heading(&mut self, sort: Sort, Name { text, span }: &Name) {
        let (symbol, name, span) = (Symbol::Local(*span), text.clone(), *span);
        self.index.headings.push(Declaration { symbol, sort, name, span, ty: None });
    }

    fn declare(&mut self, space: Space, sort: Sort, name: &Name) {
        self.add(Symbol::Named(space, name.text.clone()), sort, name, None);
    }

    fn add(&mut self, symbol: Symbol, sort: Sort, Name { text, span }: &Name, ty: Option<Type>) {
        self.index.uses.push((*span, symbol.clone()));
        let (name, span) = (text.clone(), *span);
        self.index.declarations.push(Declaration { symbol, sort, name, span, ty });
    }

    /// Records the declaration of a variable or a parameter.
    pub fn declare_local(&mut self, sort: Sort, name: &Name, ty: &Type) {
        self.add(Symbol::Local(name.span), sort, name, Some(ty.clone()));
        // `old` and `this` are declared implicitly, so their spans are no occurrences of them.
        if self.text(name.span) != name.text {
            self.index.uses.pop();
        }
    }

    /// Records that `name` is looked up in `space`, whether or not the lookup succeeds.
    pub fn note_name(&mut self, space: Space, name: &str, span: Span) {
        self.note_wanted(span, || Wanted::In(space.clone()));
        self.note_use(name, span, || Symbol::Named(space, name.into()));
    }

    /// Records a lookup of `name` in `Space::Things`. `wanted` narrows the completions, for example
    /// to kinds.
    pub fn note_thing(&mut self, wanted: Wanted, name: &str, span: Span) {
        self.note_wanted(span, || wanted);
        self.note_name(Space::Things, name, span);
    }

    pub fn note_field(&mut self, kind: &Kind, name: &str, span: Span) {
        if self.is_recording() {
            self.note_name(Space::Fields(kind.name.clone()), name, span);
        }
    }

    pub fn note_stored_field(&mut self, kind: &Kind, name: &Name) {
        self.note_wanted(name.span, || Wanted::Stored(kind.name.clone()));
        self.note_field(kind, &name.text, name.span);
    }

    /// Records what sort of name is expected at `span`, if the cursor is inside it. The first
    /// record wins.
    pub fn note_wanted(&mut self, span: Span, wanted: impl FnOnce() -> Wanted) {
        if self.has_cursor(span) && self.index.wanted.is_none() {
            self.index.wanted = Some(wanted());
        }
    }

    /// Records that the expression at `span` is a key of type `domain`.
    pub fn note_key(&mut self, domain: &Type, span: Span) {
        if self.cursor.is_some_and(|at| (at.file, at.start) == (span.file, span.start)) {
            self.index.wanted_key = Some(domain.clone());
        }
    }

    fn has_cursor(&self, span: Span) -> bool {
        let is_inside =
            |at: Span| span.file == at.file && (span.start..span.end).contains(&at.start);
        self.cursor.is_some_and(is_inside)
    }

    /// Removes and returns what is expected at the cursor, so that a later `note_wanted` can set
    /// it.
    pub fn take_wanted(&mut self) -> Option<Wanted> {
        self.index.wanted.take()
    }

    /// Restores the result of `take_wanted`, unless another expectation has been recorded since.
    pub fn default_wanted(&mut self, wanted: Option<Wanted>) {
        self.index.wanted = self.index.wanted.take().or(wanted);
    }

    /// Records a use of a symbol, but only if the source at `span` spells `name`. That leaves out
    /// names that the checker inferred or computed.
    pub fn note_use(&mut self, name: &str, span: Span, symbol: impl FnOnce() -> Symbol) {
        if !self.is_recording() {
            return;
        }
        let span = self.unbracketed(span);
        let written = self.text(span);
        if written == name || written == quoted(name) {
            self.index.uses.push((span, symbol()));
        }
    }

    /// Returns `span` without surrounding parentheses and whitespace, which the span of `(x)`
    /// includes.
    pub fn unbracketed(&self, span: Span) -> Span {
        let written = self.text(span);
        let rest = written.trim_start_matches(|c: char| c == '(' || c.is_whitespace());
        let inner = rest.trim_end_matches(|c: char| c == ')' || c.is_whitespace());
        let start = span.end - rest.len() as u32;
        Span { start, end: start + inner.len() as u32, ..span }
    }

    /// Completes the index with the declarations' types, which are known only once their bodies are
    /// checked.
    pub fn finish(self, symbols: &Symbols, program: &Program) -> Index {
        let (mut index, schema) = (self.index, &program.schema);
        let done =
            program.functions.iter().map(|function| (function.header.span, &function.body.ty));
        let externs = program.externs.iter().map(|function| (function.span, &function.result));
        let results: Map<_, _> = done.chain(externs).collect();
        let kinds: Map<EcoString, _> =
            schema.kind_ids().map(|kind| (schema[kind].name.clone(), kind)).collect();
        for Declaration { symbol, sort, name, span, ty } in &mut index.declarations {
            let kind = match (sort, symbol) {
                (Sort::Const | Sort::Function | Sort::Derived, _) => {
                    *ty = results.get(span).map(|&ty| ty.clone());
                    continue;
                }
                (Sort::Action, _) => {
                    let action = symbols.names.actions.get(name);
                    *ty = action
                        .map(|own| own.kind)
                        .filter(|&on| on != KindId::GLOBALS)
                        .map(Type::Entity);
                    continue;
                }
                (Sort::Effect, _) => continue,
                (Sort::Global, _) => Some(KindId::GLOBALS),
                (_, Symbol::Named(Space::Fields(kind), _)) => kinds.get(kind).copied(),
                _ => continue,
            };
            let field = kind.and_then(|kind| schema[kind].written_field(name));
            *ty = field.map(|field| schema[field].ty.clone());
        }
        let declared = index.declarations.iter_mut().map(|own| (own.span, &mut own.symbol));
        for (span, symbol) in declared.chain(index.uses.iter_mut().map(|(span, own)| (*span, own)))
        {
            make_private(symbols, symbol, span);
        }
        // Remove duplicates: an event's parts, like a modifier's lines, share some source text, and
        // each records the names in it.
        index.uses.sort_by_key(|(span, _)| *span);
        index.uses.dedup_by_key(|(span, _)| *span);
        Index { schema: schema.clone(), ..index }
    }
}

fn methods(logic: &ast::Logic) -> impl Iterator<Item = (Sort, &Name)> {
    logic.methods.iter().map(|method| match method.body {
        MethodBody::Formula(..) => (Sort::Function, &method.name),
        MethodBody::Statements(_) => (Sort::Effect, &method.name),
    })
}

/// Renames a symbol to the key that it resolves to at `span`, so that private declarations with the
/// same name in different mods stay distinct.
fn make_private(symbols: &Symbols, symbol: &mut Symbol, span: Span) {
    let Symbol::Named(space, name) = symbol else { return };
    let namespace = match space {
        Space::Things => THINGS,
        Space::Callables => CALLABLES,
        Space::Rules => RULES,
        Space::Tests => TESTS,
        Space::Modifiers
        | Space::Events
        | Space::Actions
        | Space::Fields(_)
        | Space::Members(_) => return,
    };
    *name = symbols.key(namespace, &Name { text: name.clone(), span });
}

/// Returns the namespace of the declarations that start with the keyword `word`.
pub fn space_of(word: &str) -> Space {
    match word {
        "fn" | "effect" => Space::Callables,
        "rule" => Space::Rules,
        "modifier" => Space::Modifiers,
        "event" => Space::Events,
        "action" => Space::Actions,
        "test" => Space::Tests,
        _ => Space::Things,
    }
}

/// Clears the statements of every declaration but the one at the cursor. That one cannot depend on
/// them, so checking them would waste time.
pub fn keep_only_near(cursor: Span, decls: &mut [Decl]) {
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
            Decl::Enum { .. }
            | Decl::Global(_)
            | Decl::Const { .. }
            | Decl::Fn { .. }
            | Decl::Extern { .. }
            | Decl::Kind(_)
            | Decl::Extend(_)
            | Decl::Override(..)
            | Decl::Item(_)
            | Decl::Action(_)
            | Decl::Disable { .. }
            | Decl::Broken(_) => {}
        }
    }
}
