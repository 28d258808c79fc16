//! Resolves written types and parameter lists.

use ecow::EcoString;
use ordain_syntax::ast::{self, TypeKind};

use super::homes::THINGS;
use super::{Names, Symbols, Thing, Unique, habits};
use crate::Type;
use crate::index::Wanted;
use crate::session::Session;

const TYPES: &str =
    "the types are number, int, decimal(N), bool, text, an enum, a kind, and [type] for a list";

fn built_in_type(name: &str) -> Option<Type> {
    Some(match name {
        "number" | "int" => Type::Number,
        "bool" => Type::Bool,
        "text" => Type::Text,
        "loc" => Type::Loc,
        _ => return None,
    })
}

impl Names {
    /// Resolves the name of a type for the host, which sees every package.
    pub fn type_named(&self, name: &str) -> Option<Type> {
        match self.things.get(name) {
            Some(&Thing::Kind(kind)) => Some(Type::Entity(kind)),
            Some(&Thing::Enum(id)) => Some(Type::Enum(id)),
            Some(Thing::Global(_) | Thing::Const(_) | Thing::Broken) | None => built_in_type(name),
        }
    }
}

impl Symbols {
    /// Resolves the type of a parameter, a result or a constant. Only a store to a field rounds, so
    /// `int` and `decimal` are plain numbers here.
    pub fn value_type(&self, session: &mut Session, ty: &ast::Type) -> Type {
        match &ty.kind {
            TypeKind::Named(name) => self.named_type(session, name),
            TypeKind::Decimal(_) => Type::Number,
            TypeKind::List(element) => Type::list(self.value_type(session, element)),
            TypeKind::Set { element, .. } => Type::list(self.named_type(session, element)),
            TypeKind::Parent { kind, .. } => {
                session
                    .error(
                        ty.span,
                        "bad-declaration",
                        "only a field of a kind can be a parent link",
                    )
                    .hint(format!("write `{}`", kind.text));
                self.named_type(session, kind)
            }
            TypeKind::Error => Type::Error,
        }
    }

    pub fn named_type(&self, session: &mut Session, name: &ast::Name) -> Type {
        session.index.note_thing(Wanted::Type, &name.text, name.span);
        match (self.declared(&name.text), name.text.as_str()) {
            (Some(Thing::Kind(kind)), _) => Type::Entity(kind),
            (Some(Thing::Enum(id)), _) => {
                session.usage.things.insert(name.text.clone());
                Type::Enum(id)
            }
            (_, other) if let Some(ty) = built_in_type(other) => ty,
            (_, "any") if self.has_any_type => Type::Any,
            (Some(Thing::Broken), _) => Type::Error,
            _ if self.is_withheld(session, THINGS, &name.text, name.span) => Type::Error,
            (_, other) => {
                let declared = self
                    .names
                    .things
                    .iter()
                    .filter(|(_, thing)| matches!(thing, Thing::Kind(_) | Thing::Enum(_)));
                session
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

    pub fn params(&self, session: &mut Session, params: &[ast::Param]) -> Vec<(EcoString, Type)> {
        let mut declared = Unique::default();
        let typed = params.iter().map(|param| {
            self.is_new(session, &mut declared, &param.name);
            (param.name.text.clone(), self.value_type(session, &param.ty))
        });
        typed.collect()
    }
}
