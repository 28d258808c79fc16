//! The kinds and fields in which the engine keeps modifiers and events.

use std::sync::Arc;

use ecow::EcoString;
use ordain_syntax::ast;

use super::Checker;
use crate::{Field, FieldId, KindId, Purpose, Type};

impl Checker<'_> {
    /// A field of the engine's own.
    pub(super) fn add_hidden(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: Purpose,
    ) -> FieldId {
        Arc::make_mut(&mut self.schema).add_field(Field::new(name.into(), kind, ty, purpose))
    }

    /// A hidden field that most entities leave at its default.
    pub(super) fn add_sparse(
        &mut self,
        kind: KindId,
        name: impl Into<EcoString>,
        ty: Type,
        purpose: Purpose,
    ) -> FieldId {
        let field = Field { is_sparse: true, ..Field::new(name.into(), kind, ty, purpose) };
        Arc::make_mut(&mut self.schema).add_field(field)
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
            let link = self.add_hidden(kind, "of entity", Type::Entity(owner), Purpose::Hidden);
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
                self.add_hidden(kind, name, ty, Purpose::Hidden)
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
}
