//! The fields of kinds, with their keys and parent links.

use std::sync::Arc;

use ordain_builtins::MOST_PLACES;
use ordain_syntax::ast::{self, TypeKind};

use super::{Declarer, Definition, Form, FunctionSource};
use crate::names::{Callable, Method, Unique};
use crate::{Field, FieldId, KindId, Purpose, Type};

/// The most ancestor kinds that a kind may have, which keeps every walk along parent links short.
const MOST_KIND_LEVELS: usize = 64;

impl<'a> Declarer<'a, '_> {
    pub fn add_members(&mut self, id: KindId, kind: &'a ast::Kind) {
        let mut declared = Unique::default();
        let mut is_free = |declarer: &mut Self, name: &ast::Name| {
            if name.text == "id" {
                declarer
                    .session
                    .error(name.span, "duplicate-name", "every entity already has an `id`")
                    .hint("choose another name");
            }
            name.text != "id" && declarer.symbols.is_new(declarer.session, &mut declared, name)
        };
        let is_content = self.symbols.schema.is_content(id);
        if is_content {
            self.add_name_field(id, kind);
        }
        for written in &kind.fields {
            if is_free(self, &written.name) {
                self.add_field(id, written);
            }
        }
        for (name, body) in &kind.derived {
            if is_free(self, name) {
                let index = self.add_function(FunctionSource {
                    form: Form::Derived(id),
                    name,
                    params: &[],
                    result: None,
                    body,
                });
                self.symbols.names_mut().derived[id.index()].insert(name.text.clone(), index);
            }
        }
        for (span, parts) in &kind.keys {
            let mut declared = Unique::default();
            let key = parts
                .iter()
                .filter_map(|part| {
                    self.symbols
                        .is_new(self.session, &mut declared, part)
                        .then(|| self.key_part(id, part))?
                })
                .collect();
            if parts.is_empty() {
                self.session
                    .error(*span, "bad-declaration", "a key needs at least one field")
                    .hint("for example `key(nation, good)`");
            }
            self.set_key(id, key, *span);
        }
        if is_content {
            self.refuse_changing_fields(id, kind);
        }
    }

    fn key_part(&mut self, kind: KindId, part: &ast::Name) -> Option<FieldId> {
        self.session.index.note_stored_field(&self.symbols.schema[kind], part);
        let field = self.symbols.schema[kind]
            .field(&part.text)
            .filter(|&field| self.symbols.schema[field].stat.is_none());
        let holds_many = |field: &Field| field.collection.is_some() || field.keyed.is_some();
        let declared =
            self.symbols.stored_field(kind, &part.text).map(|field| &self.symbols.schema[field]);
        if declared.is_some_and(|field| holds_many(field) || field.bounds != [None; 2]) {
            let message = format!("`{}` cannot be part of a key", part.text);
            self.session
                .error(part.span, "bad-declaration", message)
                .hint("each part of a key is one value, whose range is fixed");
            return None;
        }
        if field.is_none() && self.symbols.has_field(kind, &part.text) {
            self.session.error(
                part.span,
                "bad-declaration",
                format!("a key is made of stored fields, and `{}` is computed", part.text),
            );
        } else if field.is_none() {
            self.symbols.unknown_field(self.session, kind, part);
        }
        field
    }

    fn set_key(&mut self, kind: KindId, key: Vec<FieldId>, span: ordain_syntax::Span) {
        if self.symbols.schema[kind].key.is_empty() {
            self.symbols.schema_mut()[kind].key = key;
        } else if self.symbols.schema.is_content(kind) {
            self.session
                .error(span, "bad-declaration", "the key of every item is `name`")
                .hint("remove this key");
        } else {
            self.session
                .error(span, "bad-declaration", "a kind has at most one key")
                .hint("for a key of several fields, write `key(a, b)`");
        }
    }

    pub fn add_field(&mut self, kind: KindId, written: &'a ast::Field) -> FieldId {
        let (id, name) = (FieldId(self.symbols.schema.fields.len() as u32), &written.name);
        self.symbols.enter_package(name.span);
        let mut field = Field::new(name.text.clone(), kind, Type::Error, Purpose::Declared);
        if let Some(ty) = &written.ty {
            self.stored_type(id, &mut field, ty);
        }
        field.default =
            Field::new(name.text.clone(), kind, field.ty.clone(), field.purpose).default;
        field.was = written.was.iter().map(|name| name.text.clone()).collect();
        if written.is_stat && !field.ty.fits(&Type::Number) {
            self.session
                .error(name.span, "bad-declaration", "a stat is a number")
                .hint("write `number`, `int` or `decimal(N)`");
        }
        field.is_held = written.is_held;
        let holds_items =
            field.ty.held_kind().is_some_and(|target| self.symbols.schema.is_content(target));
        if written.is_held && !holds_items && field.ty != Type::Error {
            self.session
                .error(name.span, "bad-declaration", "a `held` field holds items of some content")
                .hint("drop `held`, or declare its type as `content`");
        }
        if !written.params.is_empty() {
            self.declare_situation(id, kind, written);
        }
        field.bounds = self.formula_bounds(id, written);
        self.out.fields.push((id, written));
        for mut column in self.columns(id, field, written) {
            let id = FieldId(self.symbols.schema.fields.len() as u32);
            if written.is_stat && column.ty.fits(&Type::Number) {
                column.stat = Some(self.define_later(Definition::Stat(id, name, &[])));
            }
            self.symbols.schema_mut().add_field(column);
        }
        id
    }

    /// Declares the function by which a stat is read with its parameters.
    fn declare_situation(&mut self, id: FieldId, kind: KindId, written: &'a ast::Field) {
        if let Some(by) = &written.by {
            self.session
                .error(by.span, "bad-declaration", "a stat has either keys or parameters")
                .hint("make the key one more parameter");
        }
        let default = self.define_later(Definition::Stat(id, &written.name, &written.params));
        let method = Method { callable: Callable::Fn(default), default, by_item: Arc::default() };
        self.symbols.names_mut().methods.insert((kind, written.name.text.clone()), method);
    }

    pub fn stored_type(&mut self, id: FieldId, field: &mut Field, ty: &ast::Type) {
        let kind = field.kind;
        match &ty.kind {
            TypeKind::Named(name) if name.text == "key" && kind != KindId::GLOBALS => {
                field.ty = Type::Text;
                self.set_key(kind, vec![id], ty.span);
            }
            TypeKind::Parent { kind: parent, optional } if kind != KindId::GLOBALS => {
                (field.ty, field.required) =
                    (self.symbols.named_type(self.session, parent), !optional);
                if field.ty == Type::Error {
                    return;
                }
                let (message, hint) = match field.ty.kind() {
                    _ if self.symbols.schema[kind].parent.is_some() => (
                        "a kind has at most one parent link",
                        "drop `parent` to make this a plain link",
                    ),
                    Some(parent)
                        if self.symbols.schema.is_content(parent)
                            || self.symbols.schema.is_content(kind) =>
                    {
                        ("an item is no parent, and has none", "drop `parent`")
                    }
                    Some(same) if same == kind && !optional => (
                        "a parent of the same kind must be optional, or there could be no first one",
                        "add `?` after the kind",
                    ),
                    Some(_) => return self.symbols.schema_mut()[kind].parent = Some(id),
                    None => ("a parent must be a kind", "drop `parent`"),
                };
                self.session.error(ty.span, "bad-declaration", message).hint(hint);
            }
            TypeKind::Decimal(places) => {
                if !(1..=MOST_PLACES).any(|allowed| f64::from(allowed) == *places) {
                    self.session
                        .error(
                            ty.span,
                            "bad-declaration",
                            format!("a decimal has 1 to {MOST_PLACES} places"),
                        )
                        .hint("use `int` or `number`");
                }
                (field.ty, field.constraint.places) = (Type::Number, Some(*places as u8));
            }
            TypeKind::List(element) => self.list_type(id, field, element),
            TypeKind::Set { element, is_mutual } => self.set_type(field, element, *is_mutual),
            TypeKind::Named(_) | TypeKind::Parent { .. } | TypeKind::Error => {
                field.ty = self.symbols.value_type(self.session, ty);
                if matches!(&ty.kind, TypeKind::Named(name) if name.text == "int")
                    && field.ty == Type::Number
                {
                    field.constraint.places = Some(0);
                }
                if field.ty == Type::Loc {
                    self.session
                        .error(ty.span, "bad-declaration", "a field cannot hold a loc")
                        .hint("use one field for `x` and one for `y`");
                    field.ty = Type::Error;
                }
            }
        }
    }

    /// Reports each kind that is its own ancestor through another kind, or has too many ancestors,
    /// and removes its parent link.
    pub fn break_parent_cycles(&mut self, kinds: &[(KindId, &ast::Kind)]) {
        for &(id, written) in kinds {
            let above = |&kind: &KindId| {
                self.symbols.schema.parent_kind(kind).filter(|&parent| parent != kind)
            };
            let ancestors: Vec<_> =
                std::iter::successors(above(&id), above).take(MOST_KIND_LEVELS + 1).collect();
            let (code, problem) = if ancestors.contains(&id) {
                ("cycle", "is its own ancestor through another kind".into())
            } else if ancestors.len() > MOST_KIND_LEVELS {
                ("limit", format!("has more than {MOST_KIND_LEVELS} kinds above it"))
            } else {
                continue;
            };
            self.session
                .error(written.name.span, code, format!("`{}` {problem}", written.name.text))
                .hint("make one of the parent links a plain link");
            self.symbols.schema_mut()[id].parent = None;
        }
    }
}
