//! What is in scope inside one declaration.

use std::rc::Rc;
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Datum, random, table};
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::BodyChecker;
use super::event_lets::EventLets;
use crate::build::{self, Locals};
use crate::tree::shape::Shape;
use crate::tree::{Expr, ExprKind, Local};
use crate::{FieldId, Keyed, KindId, Map, Type};

#[derive(Default)]
pub struct Env {
    /// The declaration's title. It seeds the declaration's random draws, so it must not change when
    /// other declarations do.
    pub title: EcoString,
    /// The span of the declaration's name.
    pub declared: Span,
    /// Set in the parts of an event whose title or options may read its `let`s.
    pub event_lets: Option<Rc<EventLets>>,
    pub bindings: Vec<Binding>,
    /// The indexes in `bindings` of the open scopes, aggregates and repeats, outermost first.
    pub open: Vec<usize>,
    /// For each name, the indexes in `bindings` that bind it, outermost first.
    pub by_name: crate::Map<EcoString, Vec<usize>>,
    pub locals: Locals,
    pub draws: u32,
    /// The parameter through which a caller passes the random key.
    pub key: Option<Local>,
    /// If random draws are forbidden here, what the error calls this context, such as "a constant".
    pub undrawable: Option<&'static str>,
    /// Whether the declaration is a test.
    pub is_test: bool,
    pub is_action: bool,
    pub is_event: bool,
    /// For each `let` that holds all the values of a keyed field, that field.
    pub keyed_sources: Map<Local, Arc<Keyed>>,
    /// The span of the assignment target or `base(…)` argument that is being checked. A stat at
    /// this span means its base value, without modifiers.
    pub base_at: Option<Span>,
    /// The target of the assignment that is being checked, if it is a stat. A read of the same stat
    /// on the right-hand side also means its base value.
    pub assigned: Option<Shape>,
    /// While an aggregate over a set field is being checked, maps the variable that stands for the
    /// set's owner to the owner's expression. `anchored` later emits the binding.
    pub anchors: Map<Local, Expr>,
    /// The greatest nesting depth of blocks so far, including those of called effects. `depth` is
    /// that of the current block.
    pub deepest: u32,
    pub depth: u32,
}

pub struct Binding {
    pub name: Option<Name>,
    pub local: Local,
    pub ty: Type,
    /// The decimal places of the variable's value, if that is known to be exact.
    pub places: Option<u8>,
    pub role: Role,
    pub used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Let,
    Param,
    /// The entity of a scope or aggregate. If one of its links is known to point to an enclosing
    /// entity, the pair holds that link and the enclosing entity's variable.
    Entity(Option<(FieldId, Local)>),
    /// An element of a list. `index` holds its position, and `is_it` says whether the keyword `it`
    /// refers to the element.
    Element {
        index: Local,
        is_it: bool,
    },
    /// The counter of a `repeat`.
    Counter,
}

impl Binding {
    pub fn read(&self, span: Span) -> Expr {
        if self.role == Role::Let && self.ty.is_optional_member() {
            // The variable holds a member or none. Its type is not the enum, which never has none.
            let member = Expr::new(ExprKind::Local(self.local), Type::None, span);
            let kind = ExprKind::Builtin(&table::OPTIONAL, vec![member]);
            return Expr::new(kind, self.ty.clone(), span);
        }
        Expr {
            places: self.places,
            ..Expr::new(ExprKind::Local(self.local), self.ty.clone(), span)
        }
    }
}

impl Env {
    pub fn bind(&mut self, name: Option<&Name>, ty: Type, role: Role) -> Local {
        let local = self.locals.fresh();
        self.bind_as(local, name, ty, role)
    }

    /// Binds `name` to a new variable with the type and decimal places of `value`.
    pub fn bind_value(&mut self, name: &Name, value: &Expr, role: Role) -> Local {
        let local = self.bind(Some(name), value.ty.clone(), role);
        self.set_places(value.places);
        self.locals.note_alias(local, value);
        local
    }

    /// Sets the decimal places of the most recent binding.
    pub fn set_places(&mut self, places: Option<u8>) {
        if let Some(binding) = self.bindings.last_mut() {
            binding.places = places;
        }
    }

    /// Adds a binding for `local`, which the caller has already allocated.
    pub fn bind_as(&mut self, local: Local, name: Option<&Name>, ty: Type, role: Role) -> Local {
        let place = self.bindings.len();
        if !matches!(role, Role::Let | Role::Param) {
            self.open.push(place);
        }
        if let Some(name) = name {
            self.by_name.entry(name.text.clone()).or_default().push(place);
        }
        self.bindings.push(Binding {
            name: name.cloned(),
            local,
            ty,
            places: None,
            role,
            used: false,
        });
        local
    }

    /// The open scopes and aggregates, innermost first.
    pub fn opened(&self) -> impl Iterator<Item = &Binding> {
        self.open.iter().rev().map(|&place| &self.bindings[place])
    }

    /// The open entities, innermost first.
    pub fn entities(&self) -> impl Iterator<Item = (&Binding, KindId)> {
        self.opened().filter_map(|binding| Some((binding, binding.ty.kind()?)))
    }

    /// Whether an error left an open scope with an unknown kind. Any name might be a field of that
    /// kind, so unknown names are not reported.
    pub fn is_lost(&self) -> bool {
        self.opened().any(|binding| binding.ty == Type::Error)
    }

    /// Whether the scope or aggregate that binds `element` is at the top level of a rule or
    /// formula, and so runs once rather than for many enclosing rows.
    pub fn runs_once(&self, element: Local) -> bool {
        self.key.is_none() && self.opened().all(|binding| binding.local == element)
    }

    /// Returns the innermost entity around the aggregate that binds `element`, if no two rows have
    /// the same one. That is known only in a rule, as all callers of a function may pass it one entity.
    pub fn distinct_entity(&self, element: Local) -> Option<Local> {
        let mut around = self.opened().filter(|binding| binding.local != element).peekable();
        let is_rule = self.key.is_none() && self.undrawable.is_none();
        let innermost = around.peek().filter(|_| is_rule)?.local;
        while let Some(binding) = around.next() {
            match (binding.role, around.peek()) {
                (Role::Entity(Some((_, owner))), Some(outer)) if owner == outer.local => {}
                (Role::Entity(_), None) => {}
                _ => return None,
            }
        }
        Some(innermost)
    }

    /// Returns the current lengths of `bindings` and `open`, for `leave_scope` to restore.
    pub fn depth_of_scope(&self) -> (usize, usize) {
        (self.bindings.len(), self.open.len())
    }

    pub fn it(&self) -> Option<&Binding> {
        self.opened().find(|binding| {
            matches!(binding.role, Role::Entity(_) | Role::Element { is_it: true, .. })
        })
    }
}

impl BodyChecker<'_> {
    /// Runs `check`, and then removes the bindings that it added.
    pub fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.env.depth_of_scope();
        let result = check(self);
        self.leave_scope(depth);
        result
    }

    pub fn leave_scope(&mut self, (bindings, open): (usize, usize)) {
        self.note_bindings(bindings);
        self.env.open.truncate(open);
        for binding in self.env.bindings.drain(bindings..) {
            let Some(name) = binding.name else { continue };
            self.env.by_name.entry(name.text.clone()).or_default().pop();
            if binding.role == Role::Let && !binding.used {
                self.session.usage.unused_lets.push((name.text, name.span));
            }
        }
    }

    /// Builds the random key for the next draw, or call that draws. The key mixes the draw's
    /// ordinal in the declaration with every enclosing entity id, list index and `repeat` counter.
    pub fn draw_key(&mut self, span: Span) -> Expr {
        if let Some(what) = self.env.undrawable {
            self.session
                .error(span, "random-not-allowed", format!("{what} cannot draw random numbers"))
                .hint("draw in a rule or in `setup`, and store the result in a field");
            return build::invalid(span);
        }
        self.session.memory.count_nodes(&mut self.session.reporter, 3 * self.env.open.len(), span);
        if self.session.memory.is_exhausted() {
            return build::invalid(span);
        }
        let number = |kind| Expr::new(kind, Type::Number, span);
        let site =
            number(ExprKind::Literal(Datum::Number(random::site(&self.env.title, self.env.draws))));
        self.env.draws += 1;
        let salts =
            self.env.open.iter().map(|&place| &self.env.bindings[place]).map(
                |binding| match binding.role {
                    Role::Entity(_) => number(ExprKind::Id(Box::new(binding.read(span)))),
                    Role::Element { index, .. } => number(ExprKind::Local(index)),
                    _ => binding.read(span),
                },
            );
        let root = number(self.env.key.map_or(ExprKind::Seed, ExprKind::Local));
        std::iter::once(site)
            .chain(salts)
            .fold(root, |key, salt| number(ExprKind::Builtin(&table::MIX, vec![key, salt])))
    }
}
