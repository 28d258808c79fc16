//! Applies `extend` to enums, kinds, actions and events.

use ecow::eco_format;
use ordain_syntax::Mentions;
use ordain_syntax::ast::{self, Decl, Name};

use super::{Merger, Replaced, heading, members};

impl Merger<'_> {
    /// Reports an extension of an action or an event that has more than it may add.
    fn refuse_extension(&mut self, name: &Name, word: &str, allowed: &str) {
        self.session.error(name.span, "bad-declaration", format!("`extend {word}` adds only {allowed}, and repeats no head"))
            .hint(format!("to change anything else, write `override {word}`, in which `super(…)` runs the earlier statements"));
    }

    pub(super) fn extend(&mut self, more: Decl) {
        let Some(place) =
            heading(&more).and_then(|(word, name)| self.target("extends", word, name))
        else {
            return;
        };
        match (self.decls[place].take(), more) {
            (Some(Decl::Enum { name, mut members }), Decl::Enum { members: more, .. }) => {
                members.extend(more);
                self.decls[place] = Some(Decl::Enum { name, members });
            }
            (Some(Decl::Kind(mut kind)), Decl::Kind(more)) => {
                self.extend_kind(&mut kind, more);
                self.decls[place] = Some(Decl::Kind(kind));
            }
            (Some(Decl::Action(mut action)), Decl::Action(more)) => {
                let has_head =
                    !more.params.is_empty() || more.subject.is_some() || more.filter.is_some();
                let has_statements =
                    more.body.iter().any(|stmt| !matches!(stmt.kind, ast::StmtKind::Let { .. }));
                if has_head || has_statements || more.title.is_some() || more.weight.is_some() {
                    self.refuse_extension(&more.name, "action", "requirements");
                }
                action.extensions.push(more);
                self.decls[place] = Some(Decl::Action(action));
            }
            (Some(Decl::Event(mut event)), Decl::Event(more)) => {
                let has_head =
                    !more.params.is_empty() || more.subject.is_some() || more.once.is_some();
                if has_head
                    || !more.body.is_empty()
                    || [&more.filter, &more.mean, &more.title].iter().any(|part| part.is_some())
                {
                    self.refuse_extension(&more.name, "event", "options");
                }
                event.options.extend(more.options);
                self.decls[place] = Some(Decl::Event(event));
            }
            (other, _) => self.decls[place] = other,
        }
    }

    fn extend_kind(&mut self, kind: &mut ast::Kind, mut more: ast::Kind) {
        for name in &more.overrides {
            let replacement = more.derived.iter().find(|(derived, _)| derived.text == name.text);
            let calls_super =
                replacement.is_some_and(|(_, body)| Mentions::of([body]).calls_super());
            if members(kind).all(|member| member.text != name.text) {
                let message =
                    format!("`{}` has no field `{}` to override", kind.name.text, name.text);
                self.session
                    .error(name.span, "unknown-field", message)
                    .nearest(&name.text, members(kind).map(|member| member.text.as_str()));
            } else if !self.symbols.is_withheld(
                self.session,
                &kind.name.text,
                &name.text,
                name.span,
            ) {
                self.note(
                    if calls_super { "extends" } else { "overrides" },
                    eco_format!("field `{}.{}`", kind.name.text, name.text),
                    name.span,
                );
            }
            // An overridden stored field keeps its position among the kind's columns.
            let [old, new] = [&*kind, &more]
                .map(|kind| kind.fields.iter().position(|field| field.name.text == name.text));
            match (old, new) {
                (Some(old), Some(new)) => kind.fields[old] = more.fields.remove(new),
                _ => kind.fields.retain(|field| field.name.text != name.text),
            }
            for (old, body) in kind.derived.extract_if(.., |(derived, _)| derived.text == name.text)
            {
                self.supers
                    .extend(calls_super.then(|| {
                        (name.span, Replaced::Derived(kind.name.text.clone(), old, body))
                    }));
            }
        }
        self.note_field_homes(&more);
        kind.was.extend(more.was);
        kind.fields.extend(more.fields);
        kind.derived.extend(more.derived);
        kind.keys.extend(more.keys);
        if kind.logic.is_empty() && !more.logic.is_empty() {
            self.session
                .error(
                    more.name.span,
                    "bad-declaration",
                    format!("`{}` is a kind, not content", more.name.text),
                )
                .hint("write `extend kind`");
        } else {
            kind.logic.extend(more.logic);
        }
    }
}
