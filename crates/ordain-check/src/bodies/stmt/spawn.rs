//! `spawn` and `ensure`.

use ordain_builtins::table;
use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use crate::bodies::BodyChecker;
use crate::bodies::env::Role;
use crate::index::Wanted;
use crate::tree::{Expr, ExprKind, Selection, Source, Spawn, StmtKind};
use crate::{Field, FieldId, KindId, Type, build, lints};

impl BodyChecker<'_> {
    #[inline(never)]
    pub fn spawn(
        &mut self,
        kind: &Name,
        name: Option<&Name>,
        written: &[(Name, ast::Expr)],
        span: Span,
    ) -> Option<StmtKind> {
        let kind = self.symbols.declared_kind(self.session, &kind.text, kind.span);
        let values = written.iter().map(|(name, value)| {
            let field = kind.and_then(|kind| self.symbols.schema[kind].written_field(&name.text));
            match field.map(|field| self.symbols.schema[field].clone()) {
                Some(Field { ty, keyed: Some(_), .. }) => self.one_or_many(value, &ty),
                Some(Field { ty, .. }) => self.expect(value, &ty),
                None => self.expr(value),
            }
        });
        let values: Vec<_> = values.collect();
        let local = name.map(|name| {
            self.env.bind(Some(name), kind.map_or(Type::Error, Type::Entity), Role::Let)
        });
        let kind = kind.filter(|&kind| !self.is_unchangeable(kind, "spawned", span))?;
        let errors = self.session.reporter.errors();
        let mut fields: Vec<(FieldId, Expr)> = Vec::new();
        for ((name, _), value) in written.iter().zip(values) {
            self.session.index.note_stored_field(&self.symbols.schema[kind], name);
            match self.symbols.stored_field(kind, &name.text) {
                Some(field) if fields.iter().any(|(given, _)| *given == field) => {
                    self.session
                        .error(
                            name.span,
                            "duplicate-name",
                            format!("`{}` is given twice", name.text),
                        )
                        .hint("keep one of them");
                }
                Some(field) => fields.extend(self.by_column(field, value)),
                None if self.symbols.has_field(kind, &name.text) => {
                    self.session
                        .error(
                            name.span,
                            "not-assignable",
                            format!("cannot assign to `{}`, which is computed", name.text),
                        )
                        .hint("leave it out");
                }
                None => self.symbols.unknown_field(self.session, kind, name),
            }
        }
        // Missing fields are reported only if there was no error, as a misspelled field may be the
        // missing one.
        if self.session.reporter.errors() == errors {
            self.add_parent(kind, &mut fields, span);
            lints::missing_key(
                &mut self.session.lint_context(&self.symbols.schema),
                kind,
                &fields,
                span,
            );
        }
        Some(StmtKind::Spawn(self.spawning(kind, fields), local))
    }

    /// Splits the value that a `spawn` gives a field into one value for each of the field's
    /// columns. A keyed field takes a list, or one value for all keys.
    fn by_column(&mut self, field: FieldId, value: Expr) -> Vec<(FieldId, Expr)> {
        let Some(keyed) = self.symbols.schema[field].keyed.clone() else {
            return vec![(field, value)];
        };
        let span = value.span;
        let default = |checker: &mut Self, column: FieldId| {
            let Field { default, ty, .. } = &checker.symbols.schema[column];
            build::literal(default.clone(), ty.clone(), span)
        };
        let Some(value) = self.for_each_key(&keyed, value, default) else { return Vec::new() };
        if !matches!(value.kind, ExprKind::List(_)) {
            let copies = value.cost.own_size as usize * keyed.count as usize;
            self.session.memory.count_nodes(&mut self.session.reporter, copies, span);
        }
        let keys = 0..if self.session.memory.is_exhausted() { 0 } else { keyed.count };
        let column = |key: u32| {
            let own = match (&value.kind, value.ty.element()) {
                (ExprKind::List(items), _) => items.exprs[key as usize].clone(),
                (_, Some(element)) => {
                    let args = vec![value.clone(), build::number(key.into(), span)];
                    self.build().builtin(&table::ELEMENT, args, element.clone(), span)
                }
                (_, None) => value.clone(),
            };
            (field.at_key(key), own)
        };
        keys.map(column).collect()
    }

    #[inline(never)]
    pub fn open_ensure(&mut self, set: &ast::Set) -> Selection {
        let span = set.source.span;
        let mut ty = Type::Error;
        let mut source = Source::Link(build::invalid(span));
        if let ast::ExprKind::Index(owner, key) = &set.source.kind
            && let ast::ExprKind::Name(name) = &owner.kind
        {
            let kind = self.symbols.declared_kind(self.session, name, owner.span);
            ty = kind.map_or(Type::Error, Type::Entity);
            let kind = kind.filter(|&kind| !self.is_unchangeable(kind, "spawned", span));
            if let Some((kind, key)) =
                kind.and_then(|kind| Some((kind, self.written_key(kind, key, span)?)))
            {
                let mut fields = self.symbols.schema[kind]
                    .key
                    .clone()
                    .into_iter()
                    .zip(self.key_parts(kind, key))
                    .collect();
                self.add_parent(kind, &mut fields, span);
                source = Source::Ensure(self.spawning(kind, fields));
            }
        } else if !matches!(set.source.kind, ast::ExprKind::Error) {
            self.session.index.note_wanted(span, || Wanted::Kind);
            self.session
                .error(span, "bad-scope", "`ensure` needs a kind and its key")
                .hint("write `ensure Kind[key] { … }`");
        }
        let selection = self.open(set.name.as_ref(), ty, source, None);
        self.filtered(selection, set)
    }

    /// Adds the parent link to `fields` if it is missing. It defaults to the nearest enclosing
    /// entity of the parent's kind.
    fn add_parent(&mut self, kind: KindId, fields: &mut Vec<(FieldId, Expr)>, span: Span) {
        let Some(link) = self.symbols.schema[kind]
            .parent
            .filter(|link| fields.iter().all(|(given, _)| given != link))
        else {
            return;
        };
        let field = &self.symbols.schema[link];
        if let Some((parent, _)) = self.env.entities().find(|(binding, _)| binding.ty == field.ty) {
            fields.push((link, parent.read(span)));
        } else if field.required && field.ty != Type::Error && !self.env.is_lost() {
            let (name, parent) =
                (&self.symbols.schema[kind].name, field.ty.name(&self.symbols.schema));
            self.session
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

    /// Records `value` if `field` is its kind's key. A key that the rules store must not be
    /// reported as unknown, even if the data files lack it.
    pub fn note_stored_key(&mut self, field: FieldId, value: &Expr) {
        let kind = self.symbols.schema[field].kind;
        if self.symbols.schema.label(kind) == Some(field) {
            self.session
                .usage
                .spawned_keys
                .push((kind, value.literal().map(|key| key.text().into())));
        }
    }
}
