//! The fields that hold many values: lists, sets and keyed fields.

use std::collections::BTreeMap;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Name, TypeKind};

use super::Declarer;
use crate::{Collection, Enum, Field, FieldId, Keyed, KindId, Type};

/// The most columns that keyed fields may bring the schema to. Each key has a column, which takes
/// time and memory even in a kind with no entities.
const MOST_COLUMNS: usize = 200_000;

impl Declarer<'_, '_> {
    pub fn list_type(&mut self, id: FieldId, field: &mut Field, element: &ast::Type) {
        let refusal = match &element.kind {
            TypeKind::List(_) | TypeKind::Set { .. } => {
                Some("a list in a field cannot hold lists or sets")
            }
            TypeKind::Parent { .. } => Some("a list cannot hold parent links"),
            TypeKind::Named(name) if name.text == "key" => Some("a list cannot hold keys"),
            TypeKind::Named(_) | TypeKind::Decimal(_) | TypeKind::Error => None,
        };
        if let Some(message) = refusal {
            self.session
                .error(element.span, "bad-declaration", message)
                .hint("make a kind for the elements, with a link to their owner");
            return;
        }
        self.stored_type(id, field, element);
        field.ty = Type::list(field.ty.clone());
        field.collection = Some(Collection::List);
    }

    pub fn set_type(&mut self, field: &mut Field, element: &Name, is_mutual: bool) {
        let ty = self.symbols.named_type(self.session, element);
        let schema = &self.symbols.schema;
        if ty == Type::Error {
            return;
        }
        if !matches!(ty, Type::Entity(_) | Type::Enum(_)) {
            let message = format!(
                "a set holds entities, items or members of an enum, not {}",
                ty.describe(schema)
            );
            self.session
                .error(element.span, "bad-declaration", message)
                .hint(format!("write `[{}]` for a list", element.text));
            return;
        }
        if is_mutual && ty != Type::Entity(field.kind) {
            let message = "a mutual set holds entities of its own kind";
            let mut report = self.session.error(element.span, "bad-declaration", message);
            if field.kind != KindId::GLOBALS {
                report.hint(format!(
                    "write `mutual set {}`, or drop `mutual`",
                    schema[field.kind].name
                ));
            }
            report.or_hint("drop `mutual`");
        }
        field.ty = Type::list(ty);
        field.collection = Some(if is_mutual { Collection::MutualSet } else { Collection::Set });
    }

    /// Returns the columns of a field: one for each key if it is keyed, and otherwise the field
    /// itself. `first` is the id that the first column will get.
    pub fn columns(&mut self, first: FieldId, field: Field, written: &ast::Field) -> Vec<Field> {
        let Some(by) = &written.by else { return vec![field] };
        let domain = self.symbols.named_type(self.session, by);
        let schema = &self.symbols.schema;
        let is_structural =
            schema[field.kind].parent == Some(first) || schema[field.kind].key == [first];
        let (message, hint) = match schema.members(&domain) {
            _ if domain == Type::Error => return vec![Field { ty: Type::Error, ..field }],
            None => (
                "a field can be keyed only by an enum or by content",
                "make a kind with a link to each of the two",
            ),
            Some(_) if is_structural => ("a key or a parent link is one value", "drop `by`"),
            Some(_) if field.collection.is_some() => {
                ("a keyed field cannot hold lists or sets", "make a kind with a row for each key")
            }
            Some(keys) if keys.members.is_empty() => {
                ("there are no keys for this field", "declare at least one")
            }
            Some(keys) if schema.fields.len() + keys.members.len() > MOST_COLUMNS => (
                "the keyed fields have too many keys in all",
                "make a kind with a row for each key that is used",
            ),
            Some(keys) => return keyed_columns(first, &field, &domain, keys),
        };
        self.session.error(by.span, "bad-declaration", message).hint(hint);
        vec![if is_structural {
            field
        } else {
            Field { ty: Type::Error, collection: None, ..field }
        }]
    }
}

/// Returns a column for each key, with a name such as `stock.grain`. Its former names, for older
/// saves, combine every name that the field and the key have had.
fn keyed_columns(first: FieldId, field: &Field, domain: &Type, keys: &Enum) -> Vec<Field> {
    let count = keys.members.len() as u32;
    let keyed = Arc::new(Keyed { name: field.name.clone(), domain: domain.clone(), first, count });
    let mut key_names: Vec<_> = keys.members.iter().map(|key| vec![key]).collect();
    let renamings: BTreeMap<_, _> = keys.by_earlier_name.iter().collect();
    for (earlier, &key) in renamings {
        key_names[key as usize].push(earlier);
    }
    let column = |keys: Vec<&EcoString>| {
        let fields = std::iter::once(&field.name).chain(&field.was);
        let mut names =
            fields.flat_map(|field| keys.iter().map(move |key| eco_format!("{field}.{key}")));
        let name = names.next().unwrap_or_default();
        Field { name, was: names.collect(), keyed: Some(keyed.clone()), ..field.clone() }
    };
    key_names.into_iter().map(column).collect()
}
