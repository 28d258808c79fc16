//! Checks what a scope or aggregate iterates over, and binds its element.

use ordain_syntax::Span;
use ordain_syntax::ast::{self, Name};

use crate::bodies::BodyChecker;
use crate::bodies::env::Role;
use crate::index::Space;
use crate::names::Thing;
use crate::tree::{Among, Entities, Expr, Selection, Source};
use crate::{FieldId, KindId, Type, build};

/// The methods named `open_…` bind the element, so they are called inside [`BodyChecker::scoped`].
impl BodyChecker<'_> {
    /// Whether `expr` is a set: the name of a kind, or an expression with clauses such as `where`.
    pub fn is_set(&self, expr: &ast::Expr) -> bool {
        matches!(expr.kind, ast::ExprKind::Set(_))
            || matches!(self.thing(expr), Some(Thing::Kind(_)))
    }

    /// Opens the first argument of an aggregate. `list` is its value, if that has been checked already.
    pub fn open_set(&mut self, set: &ast::Expr, list: Option<Expr>) -> Selection {
        match (&set.kind, list) {
            (_, Some(list)) => self
                .open_members(&list, None, false)
                .unwrap_or_else(|| self.open_list(list, None, true)),
            (ast::ExprKind::Set(clauses), _)
                if clauses.order.is_some()
                    || clauses.limit.is_some()
                    || clauses.one_by_one.is_some() =>
            {
                let list = self.set_value(set);
                self.open_list(list, clauses.name.as_ref(), true)
            }
            _ => self.open_unordered(set),
        }
    }

    /// Opens a set, leaving its `order by` and `limit` to the caller.
    pub fn open_unordered(&mut self, set: &ast::Expr) -> Selection {
        match (&set.kind, self.thing(set)) {
            (ast::ExprKind::Set(clauses), _) => self.open_clauses(clauses, false),
            (_, Some(Thing::Kind(kind))) => self.open_kind(kind, None, false, set.span),
            _ => self.open_unknown(None),
        }
    }

    /// Opens the source of a set or a scope, and checks its `where`.
    #[inline(never)]
    pub fn open_clauses(&mut self, set: &ast::Set, is_scope: bool) -> Selection {
        let selection = match self.thing(&set.source).or_else(|| self.misspelled_kind(&set.source))
        {
            Some(Thing::Kind(kind)) => self.open_kind(kind, Some(set), is_scope, set.source.span),
            _ => self.open_value(set, is_scope),
        };
        self.filtered(selection, set)
    }

    pub fn filtered(&mut self, mut selection: Selection, set: &ast::Set) -> Selection {
        if let Some(by) = set.by.as_ref().filter(|_| {
            let is_kind = matches!(&selection.source, Source::Entities(set) if !matches!(set.among, Among::Members(..)));
!is_kind && selection.ty != Type::Error
        }) {
            self.session
                .error(by.span, "bad-scope", "`by` can only follow the name of a kind")
                .hint("write `Kind by link`");
        }
        if let Some(filter) = &set.filter {
            let conditions = selection
                .filter
                .take()
                .into_iter()
                .chain([self.expect(filter, &Type::Bool)])
                .collect();
            selection.filter = Some(self.build().junction(true, conditions, filter.span));
        }
        self.add_probe(&mut selection, None);
        selection
    }

    /// If `source` is an unknown name that resembles a kind's, reports it and returns that kind, so
    /// that checking can continue.
    fn misspelled_kind(&mut self, source: &ast::Expr) -> Option<Thing> {
        let ast::ExprKind::Name(name) = &source.kind else { return None };
        let known = self.variable(name).is_some()
            || self.symbols.declared(name).is_some()
            || self.offered(name).is_some()
            || self.is_event_let(name)
            || self.owner_of(name).is_some();
        let kind = (!known && !self.env.is_lost()).then(|| self.kind_near(name))??;
        self.symbols.unknown_kind(self.session, name, source.span);
        Some(Thing::Kind(kind))
    }

    fn kind_near(&self, name: &str) -> Option<KindId> {
        /// Each search reads the name of every kind, so it is skipped after this many errors.
        const MOST_ERRORS: usize = 500;
        let kinds = self
            .symbols
            .schema
            .declared_kinds()
            .map(|kind| self.symbols.schema[kind].name.as_str());
        self.symbols.schema.kind_named(
            (self.session.reporter.errors() < MOST_ERRORS)
                .then(|| ordain_syntax::nearest(name, kinds))??,
        )
    }

    /// Binds an element of unknown type, to recover from an error. If `written` resembles a kind's
    /// name, the element gets that kind, so that later errors are still found.
    pub fn open_unknown(&mut self, written: Option<&ast::Expr>) -> Selection {
        let guess = match written.map(|expr| &expr.kind) {
            Some(ast::ExprKind::Name(name)) => self.kind_near(name),
            _ => None,
        };
        self.open(
            None,
            guess.map_or(Type::Error, Type::Entity),
            Source::Link(build::invalid(Span::default())),
            None,
        )
    }

    pub fn open(
        &mut self,
        name: Option<&Name>,
        ty: Type,
        source: Source,
        link: Option<FieldId>,
    ) -> Selection {
        let anchor = if let Source::Entities(entities) = &source {
            entities.among.anchor().and_then(Expr::local)
        } else {
            None
        };
        let index = self.env.locals.fresh();
        let element = self.env.bind(name, ty.clone(), Role::Entity(link.zip(anchor)));
        Selection { element, ty, index, source, filter: None }
    }

    fn open_value(&mut self, set: &ast::Set, is_scope: bool) -> Selection {
        let value = self.expr(&set.source);
        if let Type::List(element) = &value.ty {
            if is_scope && !set.every {
                self.session
                    .error(value.span, "bad-scope", "a scope over a list starts with `every`")
                    .hint("write `every list as name { … }`");
            }
            // In `Nation { every 1..3 as n { … } }`, `it` is still the nation.
            let is_it = !is_scope
                || set.name.is_none()
                || element.kind().is_some()
                || self.env.it().is_none();
            let members = self.open_members(&value, set.name.as_ref(), is_scope);
            members.unwrap_or_else(|| self.open_list(value, set.name.as_ref(), is_it))
        } else if !is_scope {
            self.open_list(value, set.name.as_ref(), true)
        } else if matches!(value.ty, Type::Entity(_) | Type::Error) {
            self.open(set.name.as_ref(), value.ty.clone(), Source::Link(value), None)
        } else {
            let message = format!(
                "a scope needs a kind, a link or a list, but this is {}",
                value.ty.describe(&self.symbols.schema)
            );
            self.session
                .error(value.span, "bad-scope", message)
                .hint("to run statements on a condition, write `if condition { … }`");
            self.open(set.name.as_ref(), Type::Error, Source::Link(value), None)
        }
    }

    pub fn open_list(&mut self, list: Expr, name: Option<&Name>, is_it: bool) -> Selection {
        let (ty, list) = self.element_type(list);
        let index = self.env.locals.fresh();
        let element = self.env.bind(name, ty.clone(), Role::Element { index, is_it });
        self.env.set_places(list.places);
        Selection { element, ty, index, source: Source::List(list), filter: None }
    }

    pub fn element_type(&mut self, list: Expr) -> (Type, Expr) {
        let list = self.found(list);
        if let Type::List(element) = &list.ty {
            return (Type::clone(element), list);
        }
        if matches!(list.ty, Type::Error | Type::Nothing) {
            return (list.ty.clone(), list);
        }
        let message = format!(
            "expected a list or a set of entities, found {}",
            list.ty.describe(&self.symbols.schema)
        );
        self.session
            .error(list.span, "type-mismatch", message)
            .hint("for example `[1, 2, 3]`, `Kind` or `Kind where condition`");
        (Type::Error, list)
    }

    fn open_kind(
        &mut self,
        kind: KindId,
        set: Option<&ast::Set>,
        is_scope: bool,
        span: Span,
    ) -> Selection {
        self.session.index.note_name(Space::Things, &self.symbols.schema[kind].name.clone(), span);
        // Items are above no entity and below none.
        let enclosing = self
            .innermost_entity()
            .filter(|_| !self.symbols.schema.is_content(kind))
            .map(|(binding, outer)| (binding.read(span), outer));
        let among = match (set.and_then(|set| set.by.as_ref()), enclosing) {
            (Some(link), _) => self.linked(kind, link),
            (None, Some((anchor, outer))) if !set.is_some_and(|set| set.every) => {
                match self.symbols.schema.descent(outer, kind) {
                    Some(path) => Among::Descendants(anchor, path),
                    None => self.misplaced_kind(kind, outer, is_scope, span),
                }
            }
            _ => Among::All,
        };
        let link = match &among {
            Among::Linked(_, link) => Some(*link),
            Among::Descendants(anchor, path)
                if path.len() == 1
                    && !anchor
                        .ty
                        .kind()
                        .is_some_and(|outer| self.symbols.schema.is_tree(outer)) =>
            {
                self.symbols.schema[kind].parent
            }
            _ => None,
        };
        let source = Source::Entities(Entities { kind, among, probe: None });
        let selection =
            self.open(set.and_then(|set| set.name.as_ref()), Type::Entity(kind), source, link);
        Selection { filter: self.is_enabled(selection.read(span)), ..selection }
    }

    fn linked(&mut self, kind: KindId, link: &Name) -> Among {
        self.session.index.note_stored_field(&self.symbols.schema[kind], link);
        let Some(field) = self.symbols.stored_field(kind, &link.text) else {
            if self.symbols.has_field(kind, &link.text) {
                self.session
                    .error(
                        link.span,
                        "bad-scope",
                        format!("`by` needs a stored link, and `{}` is computed", link.text),
                    )
                    .hint(format!("write `every Kind where {} == name`", link.text));
            } else {
                self.symbols.unknown_field(self.session, kind, link);
            }
            return Among::All;
        };
        let declared = &self.symbols.schema[field];
        let ty = if declared.keyed.is_some() {
            Type::list(declared.ty.clone())
        } else {
            declared.ty.clone()
        };
        let anchor = self
            .env
            .entities()
            .find(|(binding, _)| binding.ty == ty)
            .map(|(binding, _)| binding.read(link.span));
        match anchor {
            Some(anchor) => return Among::Linked(anchor, field),
            None if ty == Type::Error || self.env.is_lost() => {}
            None if ty.kind().is_none() => {
                self.session
                    .error(
                        link.span,
                        "bad-scope",
                        format!(
                            "`by` needs a link, but `{}` is {}",
                            link.text,
                            ty.describe(&self.symbols.schema.clone())
                        ),
                    )
                    .hint(format!("to sort, write `order by {}`", link.text));
            }
            None => {
                let target = ty.name(&self.symbols.schema);
                self.session
                    .error(
                        link.span,
                        "wrong-nesting",
                        format!(
                            "`{}` points to `{target}`, but no `{target}` encloses this",
                            link.text
                        ),
                    )
                    .hint(format!(
                        "nest it in a scope over `{target}`, or write `where {} == name`",
                        link.text
                    ));
            }
        }
        Among::All
    }
}
