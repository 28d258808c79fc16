//! Derives a schema from a save's own kinds and fields, so that it can be read without rules.

use ordain_check::{Collection, Content, Enum, EnumId, Field, Purpose, Schema, Type};
use ordain_syntax::Diagnostic;

use super::is_hidden_name;
use super::read::{Saved, SavedKind, Values, damaged};

pub(super) fn schema_of(saved: &Saved) -> Result<Schema, Diagnostic> {
    let mut schema = Schema::default();
    let globals = schema.add_kind("global".into());
    let add = |kind: &SavedKind| {
        if kind.name.is_empty() { globals } else { schema.add_kind(kind.name.into()) }
    };
    let kinds: Vec<_> = saved.kinds.iter().map(add).collect();
    for (SavedKind { fields, .. }, &kind) in saved.kinds.iter().zip(&kinds) {
        for field in fields {
            let ty = match field.values {
                Values::Numbers(_) => Type::Number,
                Values::Bools(_) => Type::Bool,
                Values::Texts(_) => Type::Text,
                Values::Members { names, .. } => {
                    let members = names.iter().map(Into::into).collect();
                    schema.enums.push(Enum::new(field.name.into(), members));
                    Type::Enum(EnumId(schema.enums.len() as u32 - 1))
                }
                Values::Links { target, .. } => {
                    let target = saved.place_of(target).filter(|&at| kinds[at] != globals);
                    let target = target.ok_or_else(|| damaged("a link in it leads nowhere"))?;
                    Type::Entity(kinds[target])
                }
            };
            let purpose =
                if is_hidden_name(field.name) { Purpose::Hidden } else { Purpose::Declared };
            let collection = field.lengths.map(|_| Collection::List);
            let ty = if collection.is_some() { Type::list(ty) } else { ty };
            let id = schema.add_field(Field {
                collection,
                ..Field::new(field.name.into(), kind, ty, purpose)
            });
            if field.is_label {
                schema[kind].key = vec![id];
            }
            if let (true, Values::Texts(names)) = (field.is_content, field.values) {
                let items =
                    Enum::new(schema[kind].name.clone(), names.iter().map(Into::into).collect());
                schema[kind].content = Some(Content { items, ..Content::default() }.into());
            }
        }
    }
    Ok(schema)
}
