//! Resolves a bare name. It is tried as a variable, then as a field of the innermost entity that
//! has one of that name, then as an input from the host, and last as a declaration.

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_syntax::{Span, ast};

use crate::bodies::BodyChecker;
use crate::bodies::env::{Binding, Role};
use crate::index::Space;
use crate::names::Thing;
use crate::tree::{Access, Expr, ExprKind};
use crate::{EnumId, FieldId, KindId, Type, build};

/// A constant of at most this many nodes is inlined at each use, so that its text literals can be
/// coerced to enum members there.
const LARGEST_COPIED_CONSTANT: u32 = 256;

impl BodyChecker<'_> {
    /// Returns the declaration that `expr` names, if `expr` is a bare name that nothing shadows.
    pub fn thing(&self, expr: &ast::Expr) -> Option<Thing> {
        let ast::ExprKind::Name(name) = &expr.kind else { return None };
        let thing = self.symbols.declared(name)?;
        let hidden = self.variable(name).is_some()
            || self.owner_of(name).is_some()
            || self.offered(name).is_some();
        (!hidden).then_some(thing)
    }

    pub fn variable(&self, name: &str) -> Option<usize> {
        self.env.by_name.get(name)?.last().copied()
    }

    /// The innermost open entity or object that has a field of this name.
    pub fn owner_of(&self, name: &str) -> Option<&Binding> {
        self.env.opened().find(|open| {
            open.ty.part(name).is_some()
                || open.ty.kind().is_some_and(|kind| self.symbols.has_field(kind, name))
        })
    }

    pub fn name(&mut self, name: &EcoString, span: Span) -> Expr {
        self.note_scope(span);
        if let Some(place) = self.variable(name) {
            self.note_variable(place, name, span);
            self.env.bindings[place].used = true;
            return if self.is_ambiguous(place, name, span) {
                build::invalid(span)
            } else {
                self.env.bindings[place].read(span)
            };
        }
        if let Some(owner) = self.owner_of(name).map(|binding| binding.read(span)) {
            let Type::Entity(kind) = owner.ty else { return self.part_of(owner, name, span) };
            if self.env.bindings.first().map(|subject| subject.local) == owner.local() {
                self.note_hidden_event_let(name, span);
            }
            self.session.index.note_field(&self.symbols.schema[kind], name, span);
            return self.field_of(owner, kind, name, span);
        }
        if let Some(input) = self.input(name, span) {
            return input;
        }
        if self.symbols.declared(name).is_some() || name == "tick" {
            self.note_hidden_event_let(name, span);
        } else if let Some(kept) = self.event_let(name, span) {
            return kept;
        }
        self.session.index.note_name(Space::Things, name, span);
        match self.symbols.declared(name) {
            Some(Thing::Global(field)) => self.whole_field(build::globals(span), field, span),
            Some(Thing::Const(index)) => self.constant(index, name, span),
            Some(Thing::Enum(id)) => self.members(id, span),
            Some(Thing::Kind(_) | Thing::Broken) => build::invalid(span),
            None if name == "tick" => self.build().node(ExprKind::Tick, Type::Number, span),
            None if self.env.is_lost() => build::invalid(span),
            None => self.unknown_name(name, span),
        }
    }

    /// Returns the innermost entity that was opened after the variable `bindings[place]` and also
    /// has a field called `name`, which makes the name ambiguous.
    pub fn clash(&self, place: usize, name: &str) -> Option<(&Binding, KindId)> {
        let variable = &self.env.bindings[place];
        let later = self
            .env
            .open
            .iter()
            .filter(|&&open| open > place)
            .map(|&open| &self.env.bindings[open]);
        later.rev().find_map(|binding| {
            let kind = binding.ty.kind().filter(|&kind| self.symbols.has_field(kind, name))?;
            // There is no clash if the field links back to the variable's entity, as in
            // `Nation as nation { Unit { nation } }`.
            let leads_back =
                self.symbols.schema[kind].field(name).map(|link| (link, variable.local));
            (leads_back.is_none() || binding.role != Role::Entity(leads_back))
                .then_some((binding, kind))
        })
    }

    /// Reports an error and returns true if the variable `name` is also a field of an entity that
    /// was opened after it.
    pub fn is_ambiguous(&mut self, place: usize, name: &str, span: Span) -> bool {
        let declared = &self.env.bindings[place].name;
        let (Some((owner, kind)), Some(declared)) = (self.clash(place, name), declared) else {
            return false;
        };
        let hint = match self.name_of(owner) {
            Some(owner) => format!("rename the variable, or write `{owner}.{name}` for the field"),
            None => "rename the variable".into(),
        };
        let message = format!(
            "`{name}` is both a variable and a field of `{}`",
            self.symbols.schema[kind].name
        );
        self.session
            .error(span, "ambiguous-name", message)
            .related(declared.span, "the variable is named here")
            .hint(hint);
        true
    }

    /// Reads a field that the kind is known to have. A keyed field is read as its stored values, for
    /// the caller to pick a key from or to pass to [`Self::all_keys`].
    pub fn field_of(&mut self, entity: Expr, kind: KindId, name: &str, span: Span) -> Expr {
        if let Some(field) = self.symbols.schema[kind].written_field(name) {
            return self.whole_field(entity, field, span);
        }
        match self.symbols.names.derived[kind.index()].get(name) {
            Some(&derived) => self.call_on(derived, entity, span),
            None => self.build().node(ExprKind::Id(Box::new(entity)), Type::Number, span),
        }
    }

    fn whole_field(&mut self, entity: Expr, field: FieldId, span: Span) -> Expr {
        if self.symbols.schema[field].keyed.is_some() {
            return self.build().access(Access::AllKeys, field, vec![entity], span);
        }
        self.column_of(entity, field, span)
    }

    /// Reads one column, with its modifiers if it is a stat.
    pub fn column_of(&mut self, entity: Expr, field: FieldId, span: Span) -> Expr {
        let Some(stat) = self.symbols.schema[field].stat else {
            return self.build().read(entity, field, span);
        };
        let base = self.build().read(entity.clone(), field, span);
        if self.means_base(&base) { base } else { self.call_on(stat, entity, span) }
    }

    /// Calls the function of a stat or of a derived field.
    pub fn call_on(&mut self, function: usize, entity: Expr, span: Span) -> Expr {
        let Some(function) = self.function(function, span) else { return build::invalid(span) };
        let ty = function.body.ty.clone();
        self.build().node(ExprKind::Call(function, vec![entity]), ty, span)
    }

    pub fn constant(&mut self, index: usize, name: &EcoString, span: Span) -> Expr {
        fn copied(expr: &Expr, span: Span) -> Option<Expr> {
            let kind = match &expr.kind {
                ExprKind::Literal(value) => ExprKind::Literal(value.clone()),
                ExprKind::List(items) => ExprKind::list(
                    items.exprs.iter().map(|item| copied(item, span)).collect::<Option<_>>()?,
                ),
                _ => return None,
            };
            Some(Expr::new(kind, expr.ty.clone(), span))
        }
        self.session.usage.things.insert(name.clone());
        let Some(function) = self.function(index, span) else { return build::invalid(span) };
        let body = &function.body;
        let copy =
            (body.cost.size <= LARGEST_COPIED_CONSTANT).then(|| copied(body, span)).flatten();
        if let Some(copy) = &copy {
            let before = self.session.memory.bytes();
            self.session.memory.count_expr(&mut self.session.reporter, copy, before, span);
        }
        let (ty, whole) = (body.ty.clone(), || body.constant().map(ExprKind::Literal));
        copy.unwrap_or_else(|| {
            self.build().node(
                whole().unwrap_or_else(|| ExprKind::Call(function.clone(), Vec::new())),
                ty,
                span,
            )
        })
    }

    /// Returns the list of an enum's members, which is the value of the enum's name.
    fn members(&mut self, id: EnumId, span: Span) -> Expr {
        self.session.usage.things.insert(self.symbols.schema[id].name.clone());
        let members = (0..self.symbols.schema[id].members.len() as u32).map(Datum::Word).collect();
        build::literal(members, Type::list(Type::Enum(id)), span)
    }
}
