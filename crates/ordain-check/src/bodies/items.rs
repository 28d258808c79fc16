//! Items as they are named in formulas.

use ordain_builtins::Datum;
use ordain_syntax::Span;

use super::BodyChecker;
use super::env::Binding;
use crate::tree::{Expr, Switch};
use crate::{KindId, Type, build};

impl BodyChecker<'_> {
    /// Returns the item of this name as a literal.
    pub fn item(&mut self, content: KindId, name: &str, span: Span) -> Expr {
        let (schema, ty) = (self.symbols.schema.clone(), Type::Entity(content));
        self.note_member(&ty, name, span);
        let item = schema
            .members(&ty)
            .and_then(|items| self.symbols.item_named(self.session, items, name, span));
        item.map_or(build::invalid(span), |item| build::literal(Datum::Word(item), ty, span))
    }

    /// Builds the test that an item is not disabled. Returns `None` unless it is of content that has
    /// such items.
    pub fn is_enabled(&mut self, item: Expr) -> Option<Expr> {
        let content = self.symbols.schema[item.ty.kind()?]
            .content
            .as_ref()
            .filter(|content| !content.disabled.is_empty())?;
        let flags = (0..content.items.members.len() as u32)
            .map(|item| !content.disabled.contains(&item))
            .collect::<Vec<_>>();
        Some(self.test_by_item(item, flags))
    }

    /// Builds a look-up of an item in a table of conditions. It does not hold for none.
    pub fn test_by_item(&mut self, item: Expr, flags: impl IntoIterator<Item = bool>) -> Expr {
        let span = item.span;
        let arms = [false, true].map(|truth| build::literal(truth.into(), Type::Bool, span)).into();
        let switch = Switch {
            subject: item,
            arm_of: flags.into_iter().map(u32::from).collect(),
            arm_of_none: Some(0),
            arms,
        };
        self.build().switch(switch, Type::Bool, span)
    }

    /// Reports an error and returns `true` if `kind` is content, to which nothing can be `done`.
    pub fn is_unchangeable(&mut self, kind: KindId, done: &str, span: Span) -> bool {
        let is_content = self.symbols.schema.is_content(kind);
        if is_content {
            let message = format!(
                "`{}` is content, so its items cannot be {done}",
                self.symbols.schema[kind].name
            );
            self.session
                .error(span, "not-assignable", message)
                .hint("keep what changes in a kind, for example in a field `by` this content");
        }
        is_content
    }

    /// The innermost open entity that is not an item.
    pub fn innermost_entity(&self) -> Option<(&Binding, KindId)> {
        self.env.entities().find(|&(_, kind)| !self.symbols.schema.is_content(kind))
    }
}
