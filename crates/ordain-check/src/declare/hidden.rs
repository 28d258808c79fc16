//! The kinds and fields in which the engine keeps modifiers and events.

use ecow::EcoString;
use ordain_syntax::ast;

use super::Declarer;
use crate::{Collection, Field, FieldId, KindId, Purpose, Type};

impl Declarer<'_, '_> {
    /// Adds a hidden kind with a field for each parameter, and returns the kind and those fields.
    /// Unless `owner` is the globals, it is the parent kind, so a record is destroyed with its
    /// owner.
    pub fn add_records(
        &mut self,
        name: EcoString,
        owner: KindId,
        written: &[ast::Param],
    ) -> (KindId, Vec<FieldId>) {
        let kind = self.symbols.add_kind(name);
        if owner != KindId::GLOBALS {
            let link = self.symbols.schema_mut().add_hidden(
                kind,
                "of entity",
                Type::Entity(owner),
                Purpose::Hidden,
            );
            let schema = self.symbols.schema_mut();
            (schema[kind].parent, schema[link].required) = (Some(link), true);
        }
        let params = self.symbols.params(self.session, written).into_iter().zip(written).map(
            |((name, mut ty), written)| {
                if matches!(ty.element().unwrap_or(&ty), Type::List(_) | Type::Loc) {
                    let message = format!(
                        "this parameter is kept in the world, so it cannot be {}",
                        ty.describe(&self.symbols.schema)
                    );
                    self.session
                        .error(written.ty.span, "bad-declaration", message)
                        .hint("pass an entity that has the values");
                    ty = Type::Error;
                }
                let collection = ty.element().map(|_| Collection::List);
                let field = Field { collection, ..Field::new(name, kind, ty, Purpose::Hidden) };
                self.symbols.schema_mut().add_field(field)
            },
        );
        (kind, params.collect())
    }
}
