//! The fields of kinds: their types, keys, defaults and ranges.

use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Datum, Fit, MOST_PLACES, format_number};
use ordain_syntax::ast::{self, TypeKind};

use super::declare::Declared;
use super::define::{Definition, FunctionSource, Purpose};
use super::mods::THINGS;
use super::{Checker, habits};
use crate::index::Wanted;
use crate::program::Thing;
use crate::{Dialect, Field, FieldId, KindId, Type};

/// Kinds nest no deeper, which keeps every walk along parent links short.
const MOST_KIND_LEVELS: usize = 64;

const TYPES: &str =
    "the types are number, int, decimal(N), bool, text, an enum, a kind, and [type] for a list";

impl<'a> Checker<'a> {
    /// The type of a parameter, a result or a constant. Only a store rounds, so `int` is a number here.
    pub(super) fn value_type(&mut self, ty: &ast::Type) -> Type {
        match &ty.kind {
            TypeKind::Named(name) => self.named_type(name),
            TypeKind::Decimal(_) => Type::Number,
            TypeKind::List(element) => Type::list(self.value_type(element)),
            TypeKind::Parent { kind, .. } => {
                self.error(
                    ty.span,
                    "bad-declaration",
                    "only a field of a kind can be a parent link",
                )
                .hint(format!("write `{}`", kind.text));
                self.named_type(kind)
            }
            TypeKind::Error => Type::Error,
        }
    }

    fn named_type(&mut self, name: &ast::Name) -> Type {
        self.note_thing(Wanted::Type, &name.text, name.span);
        match (self.declared(&name.text), name.text.as_str()) {
            (Some(Thing::Kind(kind)), _) => Type::Entity(kind),
            (Some(Thing::Enum(id)), _) => {
                self.used_things.insert(name.text.clone());
                Type::Enum(id)
            }
            (_, "number" | "int") => Type::Number,
            (_, "bool") => Type::Bool,
            (_, "text") => Type::Text,
            (_, "loc") => Type::Loc,
            (_, "any") if self.dialect() == Dialect::SilverTree => Type::Any,
            (Some(Thing::Broken), _) => Type::Error,
            _ if self.is_withheld(THINGS, &name.text, name.span) => Type::Error,
            (_, other) => {
                let declared = self
                    .names
                    .things
                    .iter()
                    .filter(|(_, thing)| matches!(thing, Thing::Kind(_) | Thing::Enum(_)));
                self.reporter
                    .error(name.span, "unknown-type", format!("unknown type `{other}`"))
                    .nearest(
                        other,
                        declared
                            .map(|(name, _)| name.as_str())
                            .chain(["number", "int", "bool", "text", "key"])
                            .filter(|_| habits::for_type(other).is_none()),
                    )
                    .or_hint(habits::for_type(other).unwrap_or(TYPES));
                Type::Error
            }
        }
    }

    pub(super) fn params(&mut self, params: &[ast::Param]) -> Vec<(EcoString, Type)> {
        let mut declared = Declared::default();
        let typed = params.iter().map(|param| {
            self.is_new(&mut declared, &param.name);
            (param.name.text.clone(), self.value_type(&param.ty))
        });
        typed.collect()
    }

    pub(super) fn add_members(
        &mut self,
        id: KindId,
        kind: &'a ast::Kind,
        stored: &mut Vec<(FieldId, &'a ast::Field)>,
    ) {
        let mut declared = Declared::default();
        let mut is_free = |checker: &mut Self, name: &ast::Name| {
            if name.text == "id" {
                checker
                    .error(name.span, "duplicate-name", "every entity already has an `id`")
                    .hint("choose another name");
            }
            name.text != "id" && checker.is_new(&mut declared, name)
        };
        for written in &kind.fields {
            if is_free(self, &written.name) {
                stored.push((self.add_field(id, written), written));
            }
        }
        for (name, body) in &kind.derived {
            if is_free(self, name) {
                let index = self.add_function(FunctionSource {
                    purpose: Purpose::Derived(id),
                    name,
                    params: &[],
                    result: None,
                    body,
                });
                Arc::make_mut(&mut self.names).derived[id.index()].insert(name.text.clone(), index);
            }
        }
        for (span, parts) in &kind.keys {
            let mut declared = Declared::default();
            let key = parts
                .iter()
                .filter_map(|part| {
                    self.is_new(&mut declared, part).then(|| self.key_part(id, part))?
                })
                .collect();
            if parts.is_empty() {
                self.error(*span, "bad-declaration", "a key needs at least one field")
                    .hint("for example `key(nation, good)`");
            }
            self.set_key(id, key, *span);
        }
    }

    fn key_part(&mut self, kind: KindId, part: &ast::Name) -> Option<FieldId> {
        self.note_stored_field(kind, part);
        let field =
            self.schema[kind].field(&part.text).filter(|&field| self.schema[field].stat.is_none());
        if field.is_none() && self.has_field(kind, &part.text) {
            self.error(
                part.span,
                "bad-declaration",
                format!("a key is made of stored fields, and `{}` is computed", part.text),
            );
        } else if field.is_none() {
            self.unknown_field(kind, part);
        }
        field
    }

    fn set_key(&mut self, kind: KindId, key: Vec<FieldId>, span: ordain_syntax::Span) {
        if self.schema[kind].key.is_empty() {
            Arc::make_mut(&mut self.schema)[kind].key = key;
        } else {
            self.error(span, "bad-declaration", "a kind has at most one key")
                .hint("for a key of several fields, write `key(a, b)`");
        }
    }

    pub(super) fn add_field(&mut self, kind: KindId, written: &'a ast::Field) -> FieldId {
        let (id, name) = (FieldId(self.schema.fields.len() as u32), &written.name);
        self.enter_package(name.span);
        let mut field = Field::new(name.text.clone(), kind, Type::Error, crate::Purpose::Declared);
        if let Some(ty) = &written.ty {
            self.stored_type(id, &mut field, ty);
        }
        field.default =
            Field::new(name.text.clone(), kind, field.ty.clone(), field.purpose).default;
        field.was = written.was.iter().map(|name| name.text.clone()).collect();
        if written.is_stat && !field.ty.fits(&Type::Number) {
            self.error(name.span, "bad-declaration", "a stat is a number")
                .hint("write `number`, `int` or `decimal(N)`");
        } else if written.is_stat {
            field.stat = Some(self.define_later(Definition::Stat(id, name)));
        }
        Arc::make_mut(&mut self.schema).add_field(field)
    }

    /// A field of the engine's own.
    pub(super) fn add_hidden(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: crate::Purpose,
    ) -> FieldId {
        Arc::make_mut(&mut self.schema).add_field(Field::new(name.into(), kind, ty, purpose))
    }

    /// A hidden kind whose entities go with those of `owner`, unless that is the globals, and which has
    /// a field for each parameter.
    pub(super) fn add_records(
        &mut self,
        name: EcoString,
        owner: KindId,
        written: &[ast::Param],
    ) -> (KindId, Vec<FieldId>) {
        let kind = self.add_kind(name);
        if owner != KindId::GLOBALS {
            let link =
                self.add_hidden(kind, "of entity", Type::Entity(owner), crate::Purpose::Hidden);
            let schema = Arc::make_mut(&mut self.schema);
            (schema[kind].parent, schema[link].required) = (Some(link), true);
        }
        let params =
            self.params(written).into_iter().zip(written).map(|((name, mut ty), written)| {
                if matches!(ty, Type::List(_) | Type::Loc) {
                    let message = format!(
                        "this parameter is kept in the world, so it cannot be {}",
                        ty.describe(&self.schema)
                    );
                    self.error(written.ty.span, "bad-declaration", message)
                        .hint("pass an entity that has the values");
                    ty = Type::Error;
                }
                self.add_hidden(kind, name, ty, crate::Purpose::Hidden)
            });
        (kind, params.collect())
    }

    /// The names and types of fields that hold parameters.
    pub(super) fn as_params(&self, fields: &[FieldId]) -> Vec<(EcoString, Type)> {
        fields
            .iter()
            .map(|&field| (self.schema[field].name.clone(), self.schema[field].ty.clone()))
            .collect()
    }

    fn stored_type(&mut self, id: FieldId, field: &mut Field, ty: &ast::Type) {
        let kind = field.kind;
        match &ty.kind {
            TypeKind::Named(name) if name.text == "key" && kind != KindId::GLOBALS => {
                field.ty = Type::Text;
                self.set_key(kind, vec![id], ty.span);
            }
            TypeKind::Parent { kind: parent, optional } if kind != KindId::GLOBALS => {
                (field.ty, field.required) = (self.named_type(parent), !optional);
                let (message, hint) = match field.ty {
                    Type::Error => return,
                    _ if self.schema[kind].parent.is_some() => (
                        "a kind has at most one parent link",
                        "drop `parent` to make this a plain link",
                    ),
                    Type::Entity(same) if same == kind && !optional => (
                        "a parent of the same kind must be optional, or there could be no first one",
                        "add `?` after the kind",
                    ),
                    Type::Entity(_) => {
                        return Arc::make_mut(&mut self.schema)[kind].parent = Some(id);
                    }
                    _ => ("a parent must be a kind", "drop `parent`"),
                };
                self.error(ty.span, "bad-declaration", message).hint(hint);
            }
            TypeKind::Decimal(places) => {
                if !(1..=MOST_PLACES).any(|allowed| f64::from(allowed) == *places) {
                    self.error(
                        ty.span,
                        "bad-declaration",
                        format!("a decimal has 1 to {MOST_PLACES} places"),
                    )
                    .hint("use `int` or `number`");
                }
                (field.ty, field.fit.places) = (Type::Number, Some(*places as u8));
            }
            other => {
                field.ty = self.value_type(ty);
                if matches!(other, TypeKind::Named(name) if name.text == "int")
                    && field.ty == Type::Number
                {
                    field.fit.places = Some(0);
                }
                if matches!(field.ty, Type::List(_) | Type::Loc) {
                    self.error(ty.span, "bad-declaration", format!("a field cannot hold {}", field.ty.describe(&self.schema.clone())))
                        .hint("make a kind for the elements, with a link to their owner; or use one field for each");
                    field.ty = Type::Error;
                }
            }
        }
    }

    /// Reports kinds that are their own ancestors through others, and cuts the link.
    pub(super) fn break_parent_cycles(&mut self, kinds: &[(KindId, &ast::Kind)]) {
        for &(id, written) in kinds {
            let above =
                |&kind: &KindId| self.schema.parent_kind(kind).filter(|&parent| parent != kind);
            let ancestors: Vec<_> =
                std::iter::successors(above(&id), above).take(MOST_KIND_LEVELS).collect();
            let problem = match ancestors.contains(&id) {
                true => "is its own ancestor through another kind".into(),
                false if ancestors.len() == MOST_KIND_LEVELS => {
                    format!("has {MOST_KIND_LEVELS} or more levels of ancestors")
                }
                false => continue,
            };
            self.error(written.name.span, "cycle", format!("`{}` {problem}", written.name.text))
                .hint("make one of the parent links a plain link");
            Arc::make_mut(&mut self.schema)[id].parent = None;
        }
    }

    pub(super) fn default_and_range(&mut self, id: FieldId, written: &ast::Field) {
        let Field { mut ty, mut fit, mut default, .. } = self.schema[id].clone();
        self.enter_package(written.name.span);
        if let Some(value) = &written.default {
            if written.ty.is_none() {
                ty = self.type_of_default(value);
            }
            let member = match (&value.kind, &ty) {
                (ast::ExprKind::Name(name), Type::Enum(members)) => {
                    let member = self.schema[*members].member(name);
                    member.inspect(|_| self.note_member(*members, name, value.span))
                }
                _ => None,
            };
            default = member
                .map(Datum::Word)
                .or_else(|| self.fixed_value(value, &ty, "a default"))
                .unwrap_or(default);
        }
        for (end, bound) in [(&written.low, &mut fit.low), (&written.high, &mut fit.high)] {
            let Some(end) = end else { continue };
            if !ty.fits(&Type::Number) {
                self.error(end.span, "bad-declaration", "only a number has a range")
                    .hint("remove it");
                break;
            }
            let Some(number) =
                self.fixed_value(end, &Type::Number, "a range").map(|end| end.number())
            else {
                continue;
            };
            // An end that is too large for the precision is never reached, which does no harm.
            let stored = Fit { places: self.schema[id].fit.places, ..Fit::ANY }.apply(number);
            if stored != number && !stored.is_nan() {
                self.error(
                    end.span,
                    "bad-declaration",
                    "this end of the range has more places than the field keeps",
                )
                .hint(format!("write {}", format_number(stored)));
            }
            *bound = number;
        }
        if let Datum::Number(number) = &mut default {
            *number = self.fitted_default(fit, *number, written);
        }
        let field = &mut Arc::make_mut(&mut self.schema)[id];
        (field.ty, field.fit, field.default) = (ty, fit, default);
    }

    fn type_of_default(&mut self, value: &ast::Expr) -> Type {
        match self.detached("a default", |checker| checker.expr(value)).ty {
            ty @ (Type::Number | Type::Bool | Type::Text | Type::Enum(_) | Type::Error) => ty,
            _ => {
                self.error(value.span, "bad-declaration", "this global needs a type")
                    .hint("write `global name: type`");
                Type::Error
            }
        }
    }

    fn fitted_default(&mut self, fit: Fit, default: f64, written: &ast::Field) -> f64 {
        let span = written.default.as_ref().map_or(written.name.span, |default| default.span);
        if fit.low > fit.high {
            self.error(
                written.low.as_ref().map_or(span, |low| low.span),
                "bad-declaration",
                "this range is empty",
            )
            .hint("write the lower end first");
        } else if written.default.is_some() && fit.clamp(default) != default {
            self.error(span, "bad-declaration", "the default is outside the range")
                .hint("change one of them");
        } else if let Err(cause) = fit.checked(default) {
            self.error(span, "bad-declaration", cause.to_string())
                .hint("use `number`, or fewer places");
        }
        fit.checked(default).unwrap_or(0.0)
    }
}
