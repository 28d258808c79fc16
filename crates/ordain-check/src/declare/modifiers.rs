//! The hidden kinds and fields that hold the state of modifiers.

use ecow::{EcoString, eco_format};
use ordain_syntax::ast::{self, Decl};

use super::{Declarer, Definition};
use crate::names::{Thing, Unique};
use crate::{Attachments, FieldId, KindId, Modifier, Purpose, Type};

/// At most this many modifiers of a kind cache their parameters on the holder, as the copies can
/// take memory in every entity.
const MOST_WITH_COPIES: usize = 16;

impl<'a> Declarer<'a, '_> {
    pub fn declare_modifiers(&mut self, decls: &'a [Decl]) {
        let mut declared = Unique::default();
        for decl in decls {
            let Decl::Modifier(written @ ast::Modifier { name, subject, .. }) = decl else {
                continue;
            };
            self.symbols.enter_package(name.span);
            match self.changing_kind(&subject.kind) {
                Some(kind) if self.symbols.is_new(self.session, &mut declared, name) => {
                    let modifier = self.modifier_state(written, kind);
                    self.symbols
                        .names_mut()
                        .modifiers
                        .insert(name.text.clone(), self.out.modifiers.len());
                    self.symbols.schema_mut().modifiers.push(modifier);
                    self.out.modifiers.push(written);
                }
                _ => self.symbols.name_thing(name, Thing::Broken),
            }
        }
    }

    fn modifier_state(&mut self, written: &'a ast::Modifier, kind: KindId) -> Modifier {
        let (name, title) =
            (written.name.text.clone(), eco_format!("modifier {}", written.name.text));
        if let Some(standing) = &written.standing {
            if written.stacks.is_some() || written.condition.is_some() || !written.params.is_empty()
            {
                self.session
                    .error(
                        standing.span,
                        "bad-declaration",
                        "a modifier `on every Kind` has no `while`, no stacks and no parameters",
                    )
                    .hint("give its condition with `where`, or drop `every`");
            }
            let standing = Some(self.define_later(Definition::Standing(written, kind)));
            let flag = self.add_flag(kind, eco_format!("has {title}"), Purpose::Cache);
            return Modifier {
                name,
                kind,
                flag,
                attachments: None,
                standing,
                constant_lines: Vec::new(),
            };
        }
        if let Some(condition) = &written.condition {
            if written.stacks.is_some() || !written.params.is_empty() {
                self.session
                    .error(
                        condition.span,
                        "bad-declaration",
                        "a modifier that attaches itself has no stacks and no parameters",
                    )
                    .hint("make its amounts formulas, or drop `while` and `attach` it");
            }
            return Modifier {
                name,
                kind,
                flag: self.add_flag(kind, title, Purpose::Hidden),
                attachments: None,
                standing: None,
                constant_lines: Vec::new(),
            };
        }
        let (records, params) = self.add_records(
            eco_format!("{title} on {}", self.symbols.schema[kind].name),
            kind,
            &written.params,
        );
        let copied = self.symbols.as_params(&params);
        let modifiers = self.symbols.schema.modifiers.iter().filter(|other| other.kind == kind);
        let mut copying = modifiers.filter_map(|other| other.attachments.as_ref()?.copies.first());
        let may_copy = written.stacks.is_none()
            && !copied.is_empty()
            && copied.iter().all(|(_, ty)| *ty == Type::Number)
            && copying.nth(MOST_WITH_COPIES - 1).is_none();
        let copied = if may_copy { copied } else { Vec::new() };
        let attachments = Attachments {
            kind: records,
            until: self.symbols.schema_mut().add_hidden(
                records,
                "until tick",
                Type::Number,
                Purpose::Hidden,
            ),
            source: self.symbols.schema_mut().add_hidden(
                records,
                "from source",
                Type::Text,
                Purpose::Hidden,
            ),
            copies: copied
                .into_iter()
                .map(|(param, ty)| {
                    self.symbols.schema_mut().add_sparse(
                        kind,
                        eco_format!("{param} of {title}"),
                        ty,
                        Purpose::Cache,
                    )
                })
                .collect(),
            params,
            most: 1,
        };
        Modifier {
            flag: self.add_flag(kind, eco_format!("has {title}"), Purpose::Cache),
            name,
            kind,
            attachments: Some(attachments),
            standing: None,
            constant_lines: Vec::new(),
        }
    }

    /// Adds the field that says whether an entity has the modifier that is being declared.
    fn add_flag(&mut self, kind: KindId, name: EcoString, purpose: Purpose) -> FieldId {
        let flag = self.symbols.schema_mut().add_sparse(kind, name, Type::Bool, purpose);
        let schema = self.symbols.schema_mut();
        schema[flag].flag_of = Some(schema.modifiers.len() as u32);
        flag
    }
}
