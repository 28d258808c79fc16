//! Types as they are written, and lists of parameters.

use ecow::EcoString;
use ordain_syntax::ast::{self, TypeKind};

use super::declare::Declared;
use super::mods::THINGS;
use super::{Checker, habits};
use crate::index::Wanted;
use crate::program::Thing;
use crate::{Dialect, Type};

const TYPES: &str =
    "the types are number, int, decimal(N), bool, text, an enum, a kind, and [type] for a list";

impl Checker<'_> {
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

    pub(super) fn named_type(&mut self, name: &ast::Name) -> Type {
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
}
