//! What mods do to earlier declarations.

use ecow::{EcoString, eco_format};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Decl, Name};

use super::Checker;
use super::record::space_of;
pub(super) use crate::homes::{CALLABLES, EVENTS, MODIFIERS, THINGS};
use crate::{Map, Override, lints};

const CAN_BE_DISABLED: [&str; 5] = ["rule", "event", "modifier", "effect", "test"];
/// No save holds these names, so mods that do not depend on each other may each have their own.
const CAN_BE_PRIVATE: [&str; 5] = ["fn", "const", "effect", "rule", "test"];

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

pub(super) fn namespace(word: &str) -> EcoString {
    match word {
        "enum" | "global" | "const" | "kind" => THINGS.into(),
        "fn" | "effect" => CALLABLES.into(),
        _ => eco_format!(" {word}"),
    }
}

pub(super) fn span_of(decl: &Decl) -> Span {
    match decl {
        Decl::Extend(inner) | Decl::Override(inner) => span_of(inner),
        Decl::Disable { name, .. } | Decl::Migrate { version: name, .. } | Decl::Broken(name) => {
            name.span
        }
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
    /// By the word that starts a declaration, and the key of its name.
    places: Map<(&'static str, EcoString), usize>,
    overrides: Vec<Override>,
    /// The last replacement of each declaration.
    replaced: Map<EcoString, usize>,
}

impl Checker<'_> {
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

    fn note_field_homes(&mut self, kind: &ast::Kind) {
        members(kind).for_each(|member| self.note_home(kind.name.text.clone(), member, false));
    }

    fn add_declaration(&mut self, merged: &mut Merged, decl: Decl) {
        if let Some((word, name)) = heading(&decl) {
            self.note_home(namespace(word), name, CAN_BE_PRIVATE.contains(&word));
            let key = self.key(&namespace(word), name);
            merged.places.entry((word, key)).or_insert(merged.decls.len());
        }
        if let Decl::Kind(kind) = &decl {
            self.note_field_homes(kind);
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

    fn merged_place(&self, merged: &Merged, word: &'static str, name: &Name) -> Option<usize> {
        merged.places.get(&(word, self.key(&namespace(word), name))).copied()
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
        (!self.is_withheld(&namespace(word), &name.text, name.span)).then_some(())?;
        let Some(place) = self.merged_place(merged, word, name) else {
            let known =
                merged.places.keys().filter(|(own, _)| *own == word).map(|(_, name)| name.as_str());
            let message =
                format!("this {verb} {word} `{}`, but no earlier package declares it", name.text);
            let other = CAN_BE_DISABLED
                .into_iter()
                .chain(["fn", "const", "global", "kind", "enum"])
                .find(|&other| self.merged_place(merged, other, name).is_some());
            let hint = other
                .map_or("a package is loaded after those in its `depends`".into(), |other| {
                    format!("it is declared with `{other}`")
                });
            self.error(name.span, "unknown-name", message).nearest(&name.text, known).or_hint(hint);
            return None;
        };
        let what = eco_format!("{word} `{}`", self.key(&namespace(word), name));
        self.note(merged, verb, what, name.span);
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
            self.note_field_homes(kind);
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
        self.note_field_homes(&more);
        kind.was.extend(more.was);
        kind.fields.extend(more.fields);
        kind.derived.extend(more.derived);
        kind.keys.extend(more.keys);
    }

    /// What is disabled stays declared and does nothing, so that whatever names it, saves too, still holds.
    fn disable(&mut self, merged: &mut Merged, what: Option<&Name>, name: &Name) {
        let exists = |word: &&'static str| self.merged_place(merged, word, name).is_some();
        let mut words: Vec<_> = match what {
            Some(what) => CAN_BE_DISABLED.into_iter().filter(|word| what.text == *word).collect(),
            None => CAN_BE_DISABLED.into_iter().filter(exists).collect(),
        };
        // What an unrelated mod happens to call by this name must not make it ambiguous.
        let is_usable = |word: &&str| self.sees(&namespace(word), &name.text);
        if words.iter().any(is_usable) {
            words.retain(is_usable);
        }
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
