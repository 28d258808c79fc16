//! What a bare name means: a variable, else a field of the innermost entity that has it, else a
//! declaration.

use ecow::EcoString;
use ordain_builtins::{Datum, table};
use ordain_syntax::{Span, ast};

use super::env::{Binding, Role};
use super::mods::THINGS;
use super::{Checker, habits};
use crate::index::Space;
use crate::program::Thing;
use crate::tree::{Expr, ExprKind};
use crate::{EnumId, FieldId, KindId, Type};

/// A constant of at most this many nodes is copied to where it is used, so its text can name members.
const LARGEST_COPIED_CONSTANT: u32 = 256;

impl Checker<'_> {
    /// The declaration that `expr` names, if it is a bare name that nothing hides.
    pub(super) fn thing(&self, expr: &ast::Expr) -> Option<Thing> {
        let ast::ExprKind::Name(name) = &expr.kind else { return None };
        let thing = self.declared(name)?;
        let hidden = self.variable(name).is_some()
            || self.owner_of(name).is_some()
            || self.offered(name).is_some();
        (!hidden).then_some(thing)
    }

    pub(super) fn variable(&self, name: &str) -> Option<usize> {
        self.env.by_name.get(name)?.last().copied()
    }

    /// The innermost open entity or object that has a field of this name.
    pub(super) fn owner_of(&self, name: &str) -> Option<&Binding> {
        self.env.opened().find(|open| {
            open.ty.part(name).is_some()
                || open.ty.kind().is_some_and(|kind| self.has_field(kind, name))
        })
    }

    pub(super) fn has_field(&self, kind: KindId, name: &str) -> bool {
        let is_declared = self.schema[kind].field(name).is_some()
            || self.names.derived[kind.index()].contains_key(name);
        name == "id" || (is_declared && self.sees(&self.schema[kind].name, name))
    }

    /// A stored field that this package can use.
    pub(super) fn stored_field(&self, kind: KindId, name: &str) -> Option<FieldId> {
        self.schema[kind].field(name).filter(|_| self.has_field(kind, name))
    }

    pub(super) fn name(&mut self, name: &EcoString, span: Span) -> Expr {
        self.note_scope(span);
        if let Some(place) = self.variable(name) {
            self.note_variable(place, name, span);
            self.env.bindings[place].used = true;
            return if self.is_ambiguous(place, name, span) {
                Self::invalid(span)
            } else {
                self.env.bindings[place].read(span)
            };
        }
        if let Some(owner) = self.owner_of(name).map(|binding| binding.read(span)) {
            return match owner.ty {
                Type::Entity(kind) => {
                    self.note_field(kind, name, span);
                    self.field_of(owner, kind, name, span)
                }
                _ => self.part_of(owner, name, span),
            };
        }
        if let Some(input) = self.input(name, span) {
            return input;
        }
        self.note_name(Space::Things, name, span);
        match self.declared(name) {
            Some(Thing::Global(field)) => self.read(Self::globals(span), field, span),
            Some(Thing::Const(index)) => self.constant(index, name, span),
            Some(Thing::Enum(id)) => self.members(id, span),
            Some(Thing::Kind(_) | Thing::Broken) => Self::invalid(span),
            None if name == "tick" => self.node(ExprKind::Tick, Type::Number, span),
            None if self.env.is_lost() => Self::invalid(span),
            None => self.unknown_name(name, span),
        }
    }

    /// Reports a variable that is also a field of an entity opened after it.
    pub(super) fn is_ambiguous(&mut self, place: usize, name: &str, span: Span) -> bool {
        let variable = &self.env.bindings[place];
        let later = self
            .env
            .open
            .iter()
            .filter(|&&open| open > place)
            .map(|&open| &self.env.bindings[open]);
        let clash = later.rev().find_map(|binding| {
            let kind = binding.ty.kind().filter(|&kind| self.has_field(kind, name))?;
            // `Nation as nation { Unit { nation } }` means the same either way.
            let leads_back = self.schema[kind].field(name).map(|link| (link, variable.local));
            (leads_back.is_none() || binding.role != Role::Entity(leads_back)).then_some(kind)
        });
        let (Some(kind), Some(declared)) = (clash, &variable.name) else { return false };
        let message =
            format!("`{name}` is both a variable and a field of `{}`", self.schema[kind].name);
        self.reporter
            .error(span, "ambiguous-name", message)
            .related(declared.span, "the variable is named here")
            .hint(format!("rename the variable, or write `it.{name}` for the field"));
        true
    }

    /// Reads a field that the kind is known to have.
    pub(super) fn field_of(&mut self, entity: Expr, kind: KindId, name: &str, span: Span) -> Expr {
        let index =
            match (self.schema[kind].field(name), self.names.derived[kind.index()].get(name)) {
                (Some(field), _) => {
                    match self.schema[field].stat.filter(|_| !self.means_base(&entity, field, span))
                    {
                        Some(stat) => stat,
                        None => return self.read(entity, field, span),
                    }
                }
                (_, Some(&derived)) => derived,
                _ => return self.node(ExprKind::Id(Box::new(entity)), Type::Number, span),
            };
        let Some(function) = self.function(index, span) else { return Self::invalid(span) };
        let ty = function.body.ty.clone();
        self.node(ExprKind::Call(function, vec![entity]), ty, span)
    }

    fn constant(&mut self, index: usize, name: &EcoString, span: Span) -> Expr {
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
        self.used_things.insert(name.clone());
        let Some(function) = self.function(index, span) else { return Self::invalid(span) };
        let body = &function.body;
        let copy =
            (body.cost.size <= LARGEST_COPIED_CONSTANT).then(|| copied(body, span)).flatten();
        let (ty, whole) = (body.ty.clone(), || body.constant().map(ExprKind::Literal));
        copy.unwrap_or_else(|| {
            self.node(
                whole().unwrap_or_else(|| ExprKind::Call(function.clone(), Vec::new())),
                ty,
                span,
            )
        })
    }

    /// An enum's name is the list of its members.
    fn members(&mut self, id: EnumId, span: Span) -> Expr {
        self.used_things.insert(self.schema[id].name.clone());
        let members = (0..self.schema[id].members.len() as u32).map(Datum::Word).collect();
        Self::literal(members, Type::list(Type::Enum(id)), span)
    }

    pub(super) fn unknown_field(&mut self, kind: KindId, name: &ast::Name) -> Expr {
        if self.is_withheld(&self.schema[kind].name.clone(), &name.text, name.span) {
            return Self::invalid(name.span);
        }
        let (schema, names) = (&self.schema, &self.names);
        let fields = || {
            schema
                .field_names(kind)
                .chain(names.derived[kind.index()].keys().map(EcoString::as_str))
        };
        let elsewhere = self.home_of(&name.text, Some(kind));
        let mut report = self.reporter.error(
            name.span,
            "unknown-field",
            format!("`{}` has no field `{}`", schema[kind].name, name.text),
        );
        report.nearest(&name.text, fields().chain(["id"]));
        if let Some(hint) = elsewhere {
            report.hint(hint);
        }
        Self::invalid(name.span)
    }

    pub(super) fn unknown_name(&mut self, name: &str, span: Span) -> Expr {
        let spaces: Vec<_> = self
            .env
            .entities()
            .map(|(_, kind)| self.schema[kind].name.clone())
            .chain([THINGS.into()])
            .collect();
        if spaces.iter().any(|space| self.is_withheld(space, name, span)) {
            return Self::invalid(span);
        }
        let innermost = self.env.entities().next().map(|(_, kind)| kind);
        let advice = self.home_of(name, innermost).or_else(|| self.other_meaning(name));
        let (schema, names, env) = (&self.schema, &self.names, &self.env);
        let inputs = self.offered_names().map(|name| name as &str);
        let variables =
            env.bindings.iter().filter_map(|binding| Some(binding.name.as_ref()?.text.as_str()));
        let fields = env.entities().flat_map(|(_, kind)| {
            schema
                .field_names(kind)
                .chain(names.derived[kind.index()].keys().map(EcoString::as_str))
        });
        // A name that means something elsewhere is hardly a slip for one of the language's own.
        let words = ["tick", "true", "false", "none"].into_iter().filter(|_| advice.is_none());
        let declared = names.things.keys().map(EcoString::as_str).chain(words);
        let message = match innermost {
            Some(kind) => format!(
                "unknown name `{name}`: it is no field of `{}`, variable or global",
                schema[kind].name
            ),
            None => format!("unknown name `{name}`"),
        };
        let mut report = self.reporter.error(span, "unknown-name", message);
        report.nearest(name, variables.chain(fields).chain(inputs).chain(declared));
        if let Some(advice) = advice {
            report.hint(advice);
        }
        Self::invalid(span)
    }

    /// How to reach a field of this name from an entity of `from`, if another kind has one.
    fn home_of(&self, name: &str, from: Option<KindId>) -> Option<String> {
        let schema = &self.schema;
        let mut links =
            from.iter().flat_map(|&kind| schema.declared_fields(kind)).map(|field| &schema[field]);
        if let Some(link) =
            links.find(|link| link.ty.kind().is_some_and(|kind| self.has_field(kind, name)))
        {
            return Some(format!(
                "it is a field of `{}`: write `{}.{name}`",
                link.ty.name(schema),
                link.name
            ));
        }
        let kind = &schema[schema.declared_kinds().find(|&kind| self.has_field(kind, name))?].name;
        Some(format!(
            "it is a field of `{kind}`: open a scope `{kind} {{ … }}`, or aggregate, as in `sum({kind}, {name})`"
        ))
    }

    fn other_meaning(&self, name: &str) -> Option<String> {
        if self.schema.enums.iter().any(|members| members.member(name).is_some()) {
            Some(format!("a member of an enum is written in quotes: `\"{name}\"`"))
        } else if self.names.modifiers.contains_key(name) {
            Some(format!("to test for the modifier, write `has({name})`"))
        } else if self.names.callables.contains_key(name)
            || table::all().any(|builtin| builtin.name == name)
        {
            Some(format!("to call it, write `{name}(…)`"))
        } else {
            habits::for_name(name).map(String::from)
        }
    }
}
