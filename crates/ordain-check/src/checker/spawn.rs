//! `spawn` and `ensure`.

use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use super::Checker;
use super::env::Role;
use crate::index::Wanted;
use crate::program::Thing;
use crate::tree::{Expr, Selection, Source, Spawn, StmtKind};
use crate::{FieldId, KindId, Type, lints};

impl Checker<'_> {
    pub(super) fn spawn(
        &mut self,
        kind: &Name,
        name: Option<&Name>,
        written: &[(Name, ast::Expr)],
        span: Span,
    ) -> Option<StmtKind> {
        let kind = self.declared_kind(&kind.text, kind.span);
        let values = written.iter().map(|(name, value)| {
            self.value_for(kind.and_then(|kind| self.schema[kind].field(&name.text)), value)
        });
        let values: Vec<_> = values.collect();
        let local = name.map(|name| {
            self.env.bind(Some(name), kind.map_or(Type::Error, Type::Entity), Role::Let)
        });
        let kind = kind?;
        let errors = self.reporter.errors();
        let mut fields: Vec<(FieldId, Expr)> = Vec::new();
        for ((name, _), value) in written.iter().zip(values) {
            self.note_stored_field(kind, name);
            match self.stored_field(kind, &name.text) {
                Some(field) if fields.iter().any(|(given, _)| *given == field) => {
                    self.error(
                        name.span,
                        "duplicate-name",
                        format!("`{}` is given twice", name.text),
                    )
                    .hint("keep one of them");
                }
                Some(field) => fields.push((field, value)),
                None if self.has_field(kind, &name.text) => {
                    self.error(
                        name.span,
                        "not-assignable",
                        format!("cannot assign to `{}`, which is computed", name.text),
                    )
                    .hint("leave it out");
                }
                None => drop(self.unknown_field(kind, name)),
            }
        }
        // A misspelled field may be the very one that seems to be missing.
        if self.reporter.errors() == errors {
            self.add_parent(kind, &mut fields, span);
            lints::missing_key(&mut self.lint_context(), kind, &fields, span);
        }
        Some(StmtKind::Spawn(self.spawning(kind, fields), local))
    }

    pub(super) fn open_ensure(&mut self, set: &ast::Set) -> Selection {
        let span = set.source.span;
        let mut ty = Type::Error;
        let mut source = Source::Link(Self::invalid(span));
        if let ast::ExprKind::Index(owner, key) = &set.source.kind
            && let ast::ExprKind::Name(name) = &owner.kind
        {
            let kind = self.declared_kind(name, owner.span);
            ty = kind.map_or(Type::Error, Type::Entity);
            if let Some((kind, key)) =
                kind.and_then(|kind| Some((kind, self.written_key(kind, key, span)?)))
            {
                let mut fields = self.schema[kind]
                    .key
                    .clone()
                    .into_iter()
                    .zip(self.key_parts(kind, key))
                    .collect();
                self.add_parent(kind, &mut fields, span);
                source = Source::Ensure(self.spawning(kind, fields));
            }
        } else if !matches!(set.source.kind, ast::ExprKind::Error) {
            self.note_wanted(span, |_| Wanted::Kind);
            self.error(span, "bad-scope", "`ensure` needs a kind and its key")
                .hint("write `ensure Kind[key] { … }`");
        }
        let selection = self.open(set.name.as_ref(), ty, source, None);
        self.filtered(selection, set)
    }

    pub(super) fn declared_kind(&mut self, name: &str, span: Span) -> Option<KindId> {
        self.note_thing(Wanted::Kind, name, span);
        match self.declared(name) {
            Some(Thing::Kind(kind)) => return Some(kind),
            Some(Thing::Broken) => {}
            _ => self.unknown_kind(name, span),
        }
        None
    }

    /// The parent defaults to the nearest enclosing entity of its kind.
    fn add_parent(&mut self, kind: KindId, fields: &mut Vec<(FieldId, Expr)>, span: Span) {
        let Some(link) =
            self.schema[kind].parent.filter(|link| fields.iter().all(|(given, _)| given != link))
        else {
            return;
        };
        let field = &self.schema[link];
        if let Some((parent, _)) = self.env.entities().find(|(binding, _)| binding.ty == field.ty) {
            fields.push((link, parent.read(span)));
        } else if field.required && field.ty != Type::Error && !self.env.is_lost() {
            let (name, parent) = (&self.schema[kind].name, field.ty.name(&self.schema));
            self.reporter
                .error(
                    span,
                    "missing-parent",
                    format!("a new `{name}` needs a parent, and no `{parent}` encloses this"),
                )
                .hint(format!(
                    "give it `{} = …`, or create it inside a scope over `{parent}`",
                    field.name
                ));
        }
    }

    fn spawning(&mut self, kind: KindId, fields: Vec<(FieldId, Expr)>) -> Spawn {
        fields.iter().for_each(|(field, value)| self.note_stored_key(*field, value));
        Spawn { kind, fields }
    }

    /// A key that the rules store is not unknown, although the data lacks it.
    pub(super) fn note_stored_key(&mut self, field: FieldId, value: &Expr) {
        let kind = self.schema[field].kind;
        if self.schema.label(kind) == Some(field) {
            self.spawned_keys.push((kind, value.literal().map(|key| key.text().into())));
        }
    }
}
