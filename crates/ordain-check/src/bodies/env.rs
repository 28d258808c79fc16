//! What is in scope inside one declaration.

use ecow::EcoString;
use ordain_builtins::{Datum, random, table};
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::BodyChecker;
use crate::build::{self, Locals};
use crate::tree::shape::Shape;
use crate::tree::{Expr, ExprKind, Local};
use crate::{FieldId, KindId, Map, Type};

#[derive(Default)]
pub struct Env {
    /// Keys its random draws, so it must not change when other declarations do.
    pub title: EcoString,
    pub bindings: Vec<Binding>,
    /// The places in `bindings` of the open scopes, aggregates and repeats, outermost first.
    pub open: Vec<usize>,
    /// The places in `bindings` of each name, outermost first.
    pub by_name: crate::Map<EcoString, Vec<usize>>,
    pub locals: Locals,
    pub draws: u32,
    /// The parameter through which a caller passes the random key.
    pub key: Option<Local>,
    /// What this is, if it may not draw.
    pub undrawable: Option<&'static str>,
    /// Whether this is a test.
    pub is_test: bool,
    /// The place of a name that stands for the base of a stat, if it is one.
    pub base_at: Option<Span>,
    /// The shape of the stat whose assignment is being checked. It stands for its base there too.
    pub assigned: Option<Shape>,
    /// For each variable that an open set of entities is read through, the entity that it must be bound to.
    pub anchors: Map<Local, Expr>,
    /// The deepest block so far, through calls, and the depth of the current one.
    pub deepest: u32,
    pub depth: u32,
}

pub struct Binding {
    pub name: Option<Name>,
    pub local: Local,
    pub ty: Type,
    /// Its decimal places, if it is known to be exact.
    pub places: Option<u8>,
    pub role: Role,
    pub used: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Let,
    Param,
    /// The entity of a scope or aggregate, with the link that leads from it to the enclosing one.
    Entity(Option<(FieldId, Local)>),
    /// An element of a list, with its index, and whether `it` means it.
    Element {
        index: Local,
        is_it: bool,
    },
    /// The counter of a `repeat`.
    Counter,
}

impl Binding {
    pub fn read(&self, span: Span) -> Expr {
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

    /// Binds a name to a value, whose places it keeps.
    pub fn bind_value(&mut self, name: &Name, value: &Expr, role: Role) -> Local {
        let local = self.bind(Some(name), value.ty.clone(), role);
        self.set_places(value.places);
        self.locals.note_alias(local, value);
        local
    }

    /// Sets the places of what was bound last.
    pub fn set_places(&mut self, places: Option<u8>) {
        if let Some(binding) = self.bindings.last_mut() {
            binding.places = places;
        }
    }

    /// As `bind`, for a local that has been set aside.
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

    /// Whether a scope of unknown kind is open, so that any name might be a field of it.
    pub fn is_lost(&self) -> bool {
        self.opened().any(|binding| binding.ty == Type::Error)
    }

    /// Whether the scope or aggregate that binds `element` is at the top of a rule or a formula.
    pub fn runs_once(&self, element: Local) -> bool {
        self.key.is_none() && self.opened().all(|binding| binding.local == element)
    }

    /// How much is bound now, for `leave_scope`.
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
    /// Runs `check`, then forgets what it bound.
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

    /// The key of the next draw, or call that draws: its ordinal mixed with every enclosing entity,
    /// list index and repetition.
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
