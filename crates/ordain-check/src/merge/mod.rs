//! The first pass: applies what mods do to earlier declarations, so that later passes see one game.

mod disable;
mod extend;

use std::collections::BTreeSet;

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, AssignOp, Decl, ItemChange, ItemLine, Name};
use ordain_syntax::{Span, quoted};

use crate::names::Symbols;
use crate::names::homes::{CALLABLES, THINGS};
use crate::session::Session;
use crate::{Map, Override, lints};

const CAN_BE_DISABLED: [&str; 6] = ["rule", "event", "action", "modifier", "effect", "test"];
/// The keywords of declarations whose names never appear in saves. Mods that do not depend on each
/// other may therefore each declare the same such name.
const CAN_BE_PRIVATE: [&str; 5] = ["fn", "const", "effect", "rule", "test"];

/// Returns a declaration's keyword and name, or `None` if it declares no name of its own.
pub fn heading(decl: &Decl) -> Option<(&'static str, &Name)> {
    Some(match decl {
        Decl::Enum { name, .. } => ("enum", name),
        Decl::Global(field) => ("global", &field.name),
        Decl::Const { name, .. } => ("const", name),
        Decl::Kind(kind) => ("kind", &kind.name),
        Decl::Fn { name, .. } | Decl::Extern { name, .. } => ("fn", name),
        Decl::Effect { name, .. } => ("effect", name),
        Decl::Rule(rule) => ("rule", &rule.name),
        Decl::Modifier(modifier) => ("modifier", &modifier.name),
        Decl::Event(event) => ("event", &event.name),
        Decl::Test(test) => ("test", &test.name),
        Decl::Action(action) => ("action", &action.name),
        Decl::Setup { .. }
        | Decl::Migrate { .. }
        | Decl::Reaction(_)
        | Decl::Extend(_)
        | Decl::Override(..)
        | Decl::Disable { .. }
        | Decl::Item(_)
        | Decl::Broken(_) => return None,
    })
}

pub fn namespace(word: &str) -> EcoString {
    match word {
        "enum" | "global" | "const" | "kind" => THINGS.into(),
        "fn" | "effect" => CALLABLES.into(),
        _ => eco_format!(" {word}"),
    }
}

pub fn span_of(decl: &Decl) -> Span {
    match decl {
        Decl::Extend(inner) | Decl::Override(inner, _) => span_of(inner),
        Decl::Item(item) => item.content.span,
        Decl::Disable { name, .. } | Decl::Migrate { version: name, .. } | Decl::Broken(name) => {
            name.span
        }
        Decl::Setup { span, .. } | Decl::Reaction(ast::Reaction { span, .. }) => *span,
        Decl::Enum { .. }
        | Decl::Global(_)
        | Decl::Const { .. }
        | Decl::Fn { .. }
        | Decl::Extern { .. }
        | Decl::Kind(_)
        | Decl::Rule(_)
        | Decl::Effect { .. }
        | Decl::Modifier(_)
        | Decl::Event(_)
        | Decl::Action(_)
        | Decl::Test(_) => heading(decl).map(|(_, name)| name.span).unwrap_or_default(),
    }
}

fn members(kind: &ast::Kind) -> impl Iterator<Item = &Name> {
    kind.fields.iter().map(|field| &field.name).chain(kind.derived.iter().map(|(name, _)| name))
}

struct Merger<'s> {
    session: &'s mut Session,
    symbols: &'s mut Symbols,
    /// The merged declarations so far. A disabled test leaves `None`.
    decls: Vec<Option<Decl>>,
    /// Maps a declaration's keyword and the key of its name to its index in `decls`.
    places: Map<(&'static str, EcoString), usize>,
    overrides: Vec<Override>,
    /// Maps a declaration to the index in `overrides` of the last change that overrode or disabled
    /// it.
    replaced: Map<EcoString, usize>,
    supers: Vec<(Span, Replaced)>,
    /// The names of the declarations that could not be parsed.
    broken: BTreeSet<EcoString>,
}

/// The game with the changes of all mods applied.
pub struct Merged {
    pub decls: Vec<Decl>,
    pub overrides: Vec<Override>,
    /// What each replacement that calls `super` has replaced, with the span of the replacement's name.
    pub supers: Vec<(Span, Replaced)>,
}

pub enum Replaced {
    Decl(Box<Decl>),
    /// A derived field: the name of its kind, its own name and its formula.
    Derived(EcoString, Name, ast::Expr),
}

/// Applies every `extend`, `override` and `disable`, package by package.
pub fn merge(session: &mut Session, symbols: &mut Symbols, decls: Vec<Decl>) -> Merged {
    let mut merger = Merger {
        session,
        symbols,
        decls: Vec::new(),
        places: Map::default(),
        overrides: Vec::new(),
        replaced: Map::default(),
        supers: Vec::new(),
        broken: BTreeSet::new(),
    };
    let mut decls = decls.into_iter().peekable();
    while let Some(first) = decls.peek() {
        let package = merger.symbols.package_at(span_of(first));
        let is_own = |decl: &Decl| merger.symbols.package_at(span_of(decl)) == package;
        let own = std::iter::from_fn(|| decls.next_if(is_own)).collect();
        merger.add_package(package, own);
    }
    Merged {
        decls: merger.decls.into_iter().flatten().collect(),
        overrides: merger.overrides,
        supers: merger.supers,
    }
}

impl Merger<'_> {
    /// Merges one package. Its changes are applied after its new declarations, so that it can
    /// change its own declarations from any file.
    fn add_package(&mut self, package: usize, decls: Vec<Decl>) {
        self.symbols.package = package;
        let is_change = |decl: &Decl| {
            matches!(decl, Decl::Extend(_) | Decl::Override(..) | Decl::Disable { .. })
        };
        let (changes, additions): (Vec<_>, Vec<_>) = decls.into_iter().partition(is_change);
        for decl in additions.into_iter().chain(changes) {
            match decl {
                Decl::Extend(more) => self.extend(*more),
                Decl::Override(new, calls_super) => self.replace(*new, calls_super),
                Decl::Item(item) => self.add_item(item),
                Decl::Disable { what, name } => self.disable(what.as_ref(), &name),
                Decl::Enum { .. }
                | Decl::Global(_)
                | Decl::Const { .. }
                | Decl::Fn { .. }
                | Decl::Extern { .. }
                | Decl::Kind(_)
                | Decl::Setup { .. }
                | Decl::Migrate { .. }
                | Decl::Rule(_)
                | Decl::Effect { .. }
                | Decl::Modifier(_)
                | Decl::Reaction(_)
                | Decl::Event(_)
                | Decl::Action(_)
                | Decl::Test(_)
                | Decl::Broken(_) => self.add_declaration(decl),
            }
        }
    }

    /// Tables have items too, so a block is only noted here, and applied when the schema is built.
    fn add_item(&mut self, item: ast::Item) {
        let what = eco_format!("item `{} {}`", item.content.text, quoted(&item.name.text));
        match item.change {
            ItemChange::Declare => {}
            ItemChange::Override => self.note("overrides", what, item.name.span),
            ItemChange::Disable => self.note("disables", what, item.name.span),
            ItemChange::Extend => {
                self.note("extends", what.clone(), item.name.span);
                let methods = item
                    .logic
                    .methods
                    .iter()
                    .filter(|method| !method.calls_super)
                    .map(|method| &method.name);
                item.values.iter().for_each(|line| self.note_item_line(&what, line));
                for method in methods {
                    self.note("overrides", eco_format!("`{}` of {what}", method.text), method.span);
                }
            }
        }
        self.decls.push(Some(Decl::Item(item)));
    }

    fn note_item_line(&mut self, item: &str, ItemLine { field, key, op, .. }: &ItemLine) {
        let key = key.as_ref().map(|key| eco_format!("[{}]", self.session.reporter.text(key.span)));
        let what = eco_format!("`{}{}` of {item}", field.text, key.unwrap_or_default());
        if *op == AssignOp::Set {
            return self.note("overrides", what, field.span);
        }
        // A change loses nothing, but a later `=` would lose it.
        self.replaced.insert(what.clone(), self.overrides.len());
        self.note("extends", what, field.span);
    }

    fn note_field_homes(&mut self, kind: &ast::Kind) {
        members(kind)
            .for_each(|member| self.symbols.note_home(kind.name.text.clone(), member, false));
    }

    fn add_declaration(&mut self, decl: Decl) {
        if let Some((word, name)) = heading(&decl) {
            self.symbols.note_home(namespace(word), name, CAN_BE_PRIVATE.contains(&word));
            let key = self.symbols.key(&namespace(word), name);
            self.places.entry((word, key)).or_insert(self.decls.len());
        }
        if let Decl::Broken(name) = &decl {
            self.broken.insert(name.text.clone());
        }
        if let Decl::Kind(kind) = &decl {
            self.note_field_homes(kind);
            for name in &kind.overrides {
                self.session
                    .error(
                        name.span,
                        "bad-declaration",
                        "only a field in `extend kind` can override",
                    )
                    .hint("drop `override`");
            }
        }
        self.decls.push(Some(decl));
    }

    fn merged_place(&self, word: &'static str, name: &Name) -> Option<usize> {
        self.places.get(&(word, self.symbols.key(&namespace(word), name))).copied()
    }

    /// Finds the declaration that a change applies to, records the change, and returns the
    /// declaration's index in `decls`. Returns `None` after reporting an error.
    fn target(&mut self, verb: &'static str, word: &'static str, name: &Name) -> Option<usize> {
        self.session.index.note_name(crate::index::space_of(word), &name.text, name.span);
        if self.symbols.is_withheld(self.session, &namespace(word), &name.text, name.span) {
            return None;
        }
        let Some(place) = self.merged_place(word, name) else {
            if self.broken.contains(&name.text) {
                return None;
            }
            let known =
                self.places.keys().filter(|(own, _)| *own == word).map(|(_, name)| name.as_str());
            let message =
                format!("this {verb} {word} `{}`, but no earlier package declares it", name.text);
            let other = CAN_BE_DISABLED
                .into_iter()
                .chain(["fn", "const", "global", "kind", "enum"])
                .find(|&other| self.merged_place(other, name).is_some());
            let hint = other
                .map_or("a package is loaded after those in its `depends`".into(), |other| {
                    format!("it is declared with `{other}`")
                });
            self.session
                .error(name.span, "unknown-name", message)
                .nearest(&name.text, known)
                .or_hint(hint);
            return None;
        };
        let what = eco_format!("{word} `{}`", self.symbols.key(&namespace(word), name));
        self.note(verb, what, name.span);
        Some(place)
    }

    fn note(&mut self, verb: &'static str, what: EcoString, span: Span) {
        let change = Override { package: self.symbols.package, verb, what, span };
        if verb != "extends"
            && let Some(earlier) = self.replaced.insert(change.what.clone(), self.overrides.len())
            && !(verb == "disables" && self.overrides[earlier].verb == verb)
        {
            let earlier = &self.overrides[earlier];
            let names =
                [earlier, &change].map(|change| self.symbols.packages[change.package].name.clone());
            lints::conflict(
                &mut self.session.lint_context(&self.symbols.schema),
                [earlier, &change],
                names,
            );
        }
        self.overrides.push(change);
    }

    fn replace(&mut self, new: Decl, calls_super: bool) {
        // What a replacement calls as `super` is not lost, so the two do not conflict.
        let verb = if calls_super { "extends" } else { "overrides" };
        let Some(place) = heading(&new).and_then(|(word, name)| self.target(verb, word, name))
        else {
            return;
        };
        if let Decl::Kind(kind) = &new {
            self.note_field_homes(kind);
        }
        let span = span_of(&new);
        if let Some(old) = self.decls[place].replace(new).filter(|_| calls_super) {
            self.supers.push((span, Replaced::Decl(old.into())));
        }
    }
}
