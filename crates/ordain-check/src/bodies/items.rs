//! The values that blocks give to items, and items as they are named in formulas.

use std::collections::BTreeMap;

use ordain_builtins::{Datum, format_number};
use ordain_syntax::Span;
use ordain_syntax::ast::{self, ItemChange, Name};

use super::BodyChecker;
use super::env::Binding;
use crate::declare::ItemBlocks;
use crate::names::Unique;
use crate::tree::{Expr, Switch};
use crate::{Field, FieldId, ItemValue, KindId, Type, build};

impl BodyChecker<'_> {
    /// Evaluates the `field = value` lines of every item's blocks into the schema.
    pub fn item_values(&mut self, all: &ItemBlocks) {
        let mut values = BTreeMap::new();
        for item in 0..all.by_item.len() {
            for block in all.in_force(item) {
                let mut given = Unique::default();
                for (name, value) in &block.values {
                    self.symbols.enter_package(name.span);
                    self.symbols.is_new(self.session, &mut given, name);
                    let (package, is_declared) =
                        (self.symbols.package, block.change != ItemChange::Extend);
                    for (column, value) in
                        self.item_value(all.kind, name, value).unwrap_or_default()
                    {
                        values.insert(
                            (item as u32, column),
                            ItemValue { value, package, span: name.span, is_declared },
                        );
                    }
                }
            }
        }
        if let Some(content) = &mut self.symbols.schema_mut()[all.kind].content {
            content.values = values;
        }
    }

    /// Returns the value for each column of a field, or `None` after an error.
    fn item_value(
        &mut self,
        kind: KindId,
        name: &Name,
        written: &ast::Expr,
    ) -> Option<Vec<(FieldId, Datum)>> {
        self.session.index.note_stored_field(&self.symbols.schema[kind], name);
        let Some(id) = self.symbols.stored_field(kind, &name.text).filter(|_| name.text != "name")
        else {
            if self.symbols.has_field(kind, &name.text) {
                let message = format!("an item's block cannot set `{}`", name.text);
                self.session.error(name.span, "not-assignable", message).hint("leave it out");
            } else {
                self.symbols.unknown_field(self.session, kind, name);
            }
            return None;
        };
        let Field { ty, keyed, constraint, collection, .. } = self.symbols.schema[id].clone();
        let is_many = keyed.is_some() || collection.is_some();
        let element = ty.element().unwrap_or(&ty).clone();
        let mut value = self.fixed("the value of an item's field", written.span, |checker| {
            if is_many {
                checker.one_or_many(written, &element)
            } else {
                checker.expect(written, &ty)
            }
        })?;
        if collection.is_some() && !matches!(value, Datum::List(_)) {
            value = [value].into_iter().collect();
        }
        let parts = if let Datum::List(values) = &mut value {
            values.make_mut()
        } else {
            std::slice::from_mut(&mut value)
        };
        for part in parts {
            let Datum::Number(number) = part else { continue };
            let problem = match constraint.checked(*number) {
                Ok(_) if constraint.clamp(*number) != *number => {
                    format!("{} is outside the range of `{}`", format_number(*number), name.text)
                }
                Ok(stored) => {
                    *number = stored;
                    continue;
                }
                Err(cause) => cause.to_string(),
            };
            self.session
                .error(written.span, "bad-declaration", problem)
                .hint("change the value, or the field");
            return None;
        }
        let columns = self.symbols.schema.columns_of(id);
        match (keyed, &value) {
            (Some(keyed), Datum::List(values)) => self
                .has_each_key(&keyed, values.len(), written.span)
                .then(|| columns.zip(values.iter().cloned()).collect()),
            _ => Some(columns.map(|column| (column, value.clone())).collect()),
        }
    }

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
