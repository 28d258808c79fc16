//! What mods do to earlier declarations, and which declarations each package can use.

use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Decl, Name};

use super::Checker;
use super::record::space_of;
use crate::program::{Callable, Thing};
use crate::{Map, Override, lints};

/// The namespaces. The fields of a kind are one more, under its name.
pub(super) const THINGS: &str = " thing";
pub(super) const CALLABLES: &str = " callable";
pub(super) const MODIFIERS: &str = " modifier";
pub(super) const EVENTS: &str = " event";
const CAN_BE_DISABLED: [&str; 5] = ["rule", "event", "modifier", "effect", "test"];

/// The word that a declaration starts with, and its name.
pub(super) fn heading(decl: &Decl) -> Option<(&'static str, &Name)> {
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
        _ => return None,
    })
}

fn namespace(word: &str) -> EcoString {
    match word {
        "enum" | "global" | "const" | "kind" => THINGS.into(),
        "fn" | "effect" => CALLABLES.into(),
        _ => eco_format!(" {word}"),
    }
}

pub(super) fn span_of(decl: &Decl) -> Span {
    match decl {
        Decl::Extend(inner) | Decl::Override(inner) => span_of(inner),
        Decl::Disable { name, .. } | Decl::Broken(name) => name.span,
        Decl::Setup { span, .. } | Decl::Reaction(ast::Reaction { span, .. }) => *span,
        _ => heading(decl).map(|(_, name)| name.span).unwrap_or_default(),
    }
}

fn members(kind: &ast::Kind) -> impl Iterator<Item = &Name> {
    kind.fields.iter().map(|field| &field.name).chain(kind.derived.iter().map(|(name, _)| name))
}

#[derive(Default)]
struct Merged {
    /// None for a test that is disabled.
    decls: Vec<Option<Decl>>,
    places: Map<(&'static str, EcoString), usize>,
    overrides: Vec<Override>,
    /// The last replacement of each declaration.
    replaced: Map<EcoString, usize>,
}

impl Checker<'_> {
    pub(super) fn package_at(&self, span: Span) -> usize {
        self.packages.partition_point(|package| package.files.end <= span.file)
    }

    pub(super) fn enter_package(&mut self, span: Span) {
        self.package = self.package_at(span);
    }

    /// The package that declares a name, if this one does not depend on it.
    fn stranger(&self, namespace: &str, name: &str) -> Option<usize> {
        let own = self.packages.get(self.package).filter(|_| self.packages.len() > 1)?;
        self.names
            .homes
            .get(&(namespace.into(), name.into()))
            .copied()
            .filter(|home| !own.sees.contains(home))
    }

    pub(super) fn sees(&self, namespace: &str, name: &str) -> bool {
        self.stranger(namespace, name).is_none()
    }

    pub(super) fn declared(&self, name: &str) -> Option<Thing> {
        self.names.things.get(name).copied().filter(|_| self.sees(THINGS, name))
    }

    pub(super) fn callable(&self, name: &str) -> Option<Callable> {
        self.names.callables.get(name).copied().filter(|_| self.sees(CALLABLES, name))
    }

    /// Whether a name belongs to a package that this one does not depend on. If so, that is reported.
    pub(super) fn is_withheld(&mut self, namespace: &str, name: &str, span: Span) -> bool {
        let Some(home) = self.stranger(namespace, name) else { return false };
        let [home, own] = [home, self.package].map(|package| self.packages[package].name.clone());
        self.error(
            span,
            "missing-dependency",
            format!("`{name}` is declared by `{home}`, on which `{own}` does not depend"),
        )
        .hint(format!("add `{home}` to `depends` in its ordain.toml"));
        true
    }

    /// Applies every `extend`, `override` and `disable`, package by package.
    pub(super) fn merge(&mut self, decls: Vec<Decl>) -> (Vec<Decl>, Vec<Override>) {
        let (mut merged, mut decls) = (Merged::default(), decls.into_iter().peekable());
        while let Some(first) = decls.peek() {
            self.enter_package(span_of(first));
            let mut changes = Vec::new();
            while let Some(decl) =
                decls.next_if(|decl| self.package_at(span_of(decl)) == self.package)
            {
                match decl {
                    Decl::Extend(_) | Decl::Override(_) | Decl::Disable { .. } => {
                        changes.push(decl)
                    }
                    _ => self.add_declaration(&mut merged, decl),
                }
            }
            for change in changes {
                match change {
                    Decl::Extend(more) => self.extend(&mut merged, *more),
                    Decl::Override(new) => self.replace(&mut merged, *new),
                    Decl::Disable { what, name } => self.disable(&mut merged, what.as_ref(), &name),
                    _ => {}
                }
            }
        }
        (merged.decls.into_iter().flatten().collect(), merged.overrides)
    }

    fn settle_in(&mut self, namespace: EcoString, name: &Name) {
        if self.packages.len() > 1 {
            Arc::make_mut(&mut self.names)
                .homes
                .entry((namespace, name.text.clone()))
                .or_insert(self.package);
        }
    }

    fn add_declaration(&mut self, merged: &mut Merged, decl: Decl) {
        if let Some((word, name)) = heading(&decl) {
            merged.places.entry((word, name.text.clone())).or_insert(merged.decls.len());
            self.settle_in(namespace(word), name);
        }
        if let Decl::Kind(kind) = &decl {
            members(kind).for_each(|member| self.settle_in(kind.name.text.clone(), member));
            for name in &kind.overrides {
                self.error(
                    name.span,
                    "bad-declaration",
                    "only a field in `extend kind` can override",
                )
                .hint("drop `override`");
            }
        }
        merged.decls.push(Some(decl));
    }

    /// The place of the declaration that a change is for, which is noted. None after an error.
    fn target(
        &mut self,
        merged: &mut Merged,
        verb: &'static str,
        word: &'static str,
        name: &Name,
    ) -> Option<usize> {
        self.note_name(space_of(word), &name.text, name.span);
        let Some(&place) = merged.places.get(&(word, name.text.clone())) else {
            let known =
                merged.places.keys().filter(|(own, _)| *own == word).map(|(_, name)| name.as_str());
            let message =
                format!("this {verb} {word} `{}`, but no earlier package declares it", name.text);
            let other = CAN_BE_DISABLED
                .into_iter()
                .chain(["fn", "const", "global", "kind", "enum"])
                .find(|&other| merged.places.contains_key(&(other, name.text.clone())));
            let hint = other
                .map_or("a package is loaded after those in its `depends`".into(), |other| {
                    format!("it is declared with `{other}`")
                });
            self.error(name.span, "unknown-name", message).nearest(&name.text, known).or_hint(hint);
            return None;
        };
        (!self.is_withheld(&namespace(word), &name.text, name.span)).then_some(())?;
        self.note(merged, verb, eco_format!("{word} `{}`", name.text), name.span);
        Some(place)
    }

    fn note(&mut self, merged: &mut Merged, verb: &'static str, what: EcoString, span: Span) {
        let change = Override { package: self.package, verb, what, span };
        if verb != "extends"
            && let Some(earlier) =
                merged.replaced.insert(change.what.clone(), merged.overrides.len())
            && !(verb == "disables" && merged.overrides[earlier].verb == verb)
        {
            let earlier = &merged.overrides[earlier];
            let names = [earlier, &change].map(|change| self.packages[change.package].name.clone());
            lints::conflict(&mut self.lint_context(), [earlier, &change], names);
        }
        merged.overrides.push(change);
    }

    fn replace(&mut self, merged: &mut Merged, new: Decl) {
        let Some(place) =
            heading(&new).and_then(|(word, name)| self.target(merged, "overrides", word, name))
        else {
            return;
        };
        if let Decl::Kind(kind) = &new {
            members(kind).for_each(|member| self.settle_in(kind.name.text.clone(), member));
        }
        merged.decls[place] = Some(new);
    }

    fn extend(&mut self, merged: &mut Merged, more: Decl) {
        let Some(place) =
            heading(&more).and_then(|(word, name)| self.target(merged, "extends", word, name))
        else {
            return;
        };
        match (merged.decls[place].take(), more) {
            (Some(Decl::Enum { name, mut members }), Decl::Enum { members: more, .. }) => {
                members.extend(more);
                merged.decls[place] = Some(Decl::Enum { name, members });
            }
            (Some(Decl::Kind(mut kind)), Decl::Kind(more)) => {
                self.extend_kind(merged, &mut kind, more);
                merged.decls[place] = Some(Decl::Kind(kind));
            }
            (other, _) => merged.decls[place] = other,
        }
    }

    fn extend_kind(&mut self, merged: &mut Merged, kind: &mut ast::Kind, mut more: ast::Kind) {
        for name in &more.overrides {
            if members(kind).all(|member| member.text != name.text) {
                let message =
                    format!("`{}` has no field `{}` to override", kind.name.text, name.text);
                self.error(name.span, "unknown-field", message)
                    .nearest(&name.text, members(kind).map(|member| member.text.as_str()));
            } else if !self.is_withheld(&kind.name.text, &name.text, name.span) {
                self.note(
                    merged,
                    "overrides",
                    eco_format!("field `{}.{}`", kind.name.text, name.text),
                    name.span,
                );
            }
            // A stored field keeps its place among the columns.
            let [old, new] = [&*kind, &more]
                .map(|kind| kind.fields.iter().position(|field| field.name.text == name.text));
            match (old, new) {
                (Some(old), Some(new)) => kind.fields[old] = more.fields.remove(new),
                _ => kind.fields.retain(|field| field.name.text != name.text),
            }
            kind.derived.retain(|(derived, _)| derived.text != name.text);
        }
        members(&more).for_each(|member| self.settle_in(kind.name.text.clone(), member));
        kind.fields.extend(more.fields);
        kind.derived.extend(more.derived);
        kind.keys.extend(more.keys);
    }

    /// What is disabled stays declared and does nothing, so that whatever names it, saves too, still holds.
    fn disable(&mut self, merged: &mut Merged, what: Option<&Name>, name: &Name) {
        let exists = |word: &&'static str| merged.places.contains_key(&(word, name.text.clone()));
        let words: Vec<_> = match what {
            Some(what) => CAN_BE_DISABLED.into_iter().filter(|word| what.text == *word).collect(),
            None => CAN_BE_DISABLED.into_iter().filter(exists).collect(),
        };
        let word = match (&words[..], what) {
            ([word], _) => word,
            ([], None) if !["fn", "const", "global", "kind", "enum"].iter().any(exists) => "rule",
            ([], _) => {
                let message =
                    "only a rule, an event, a modifier, an effect or a test can be disabled";
                self.error(what.unwrap_or(name).span, "bad-declaration", message)
                    .hint("to change anything else, `override` it");
                return;
            }
            ([word, ..], _) => {
                let message = format!("several declarations are named `{}`", name.text);
                self.error(name.span, "ambiguous-name", message)
                    .hint(format!("say which: `disable {word} {}`", name.text));
                return;
            }
        };
        let Some(place) = self.target(merged, "disables", word, name) else { return };
        let never = || ast::Expr { kind: ast::ExprKind::Bool(false), span: name.span };
        match &mut merged.decls[place] {
            Some(Decl::Rule(ast::Rule { body, .. }) | Decl::Effect { body, .. }) => body.clear(),
            Some(Decl::Modifier(modifier)) => {
                modifier.body.clear();
                modifier.condition = modifier
                    .condition
                    .take()
                    .map(|condition| ast::Expr { span: condition.span, ..never() });
            }
            Some(Decl::Event(event)) => {
                (event.filter, event.mean) =
                    (Some(ast::Expr { span: event.name.span, ..never() }), None);
            }
            test => *test = None,
        }
    }
}
