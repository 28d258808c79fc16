//! Coerces a value to the expected type, or reports the mismatch.

use std::sync::Arc;

use ordain_builtins::{Builtin, Datum, NONE, table};
use ordain_syntax::wording::first_few;
use ordain_syntax::{Span, ast, with_stack};

use crate::bodies::BodyChecker;
use crate::tree::{Access, Expr, ExprKind, Mark};
use crate::{EnumId, KeyMention, KindId, Type, build};

/// For a built-in that returns an element of one of its arguments, returns that argument's index
/// and the type that it needs for the result to be `wanted`. Returns `None` for other built-ins.
fn taken_from(builtin: &Builtin, wanted: &Type) -> Option<(usize, Type)> {
    if let Type::Maybe(inner) = wanted
        && std::ptr::eq(builtin, &table::PICK)
    {
        Some((1, Type::List(inner.clone())))
    } else if std::ptr::eq(builtin, &table::FOUND) {
        Some((0, Type::Maybe(wanted.clone().into())))
    } else if std::ptr::eq(builtin, &table::ELEMENT) {
        Some((0, Type::list(wanted.clone())))
    } else {
        None
    }
}

impl BodyChecker<'_> {
    /// Checks an expression, and coerces it to the type `wanted`.
    pub fn expect(&mut self, expr: &ast::Expr, wanted: &Type) -> Expr {
        self.expect_keys(expr, wanted, NONE)
    }

    /// Checks an expression that is used as a count of repetitions, rows or ticks.
    pub fn expect_count(&mut self, expr: &ast::Expr) -> Expr {
        let count = self.expect(expr, &Type::Number);
        self.build().as_count(count)
    }

    /// Checks `expr` against `wanted`. A text key that matches no entity evaluates to `missing`.
    /// `wanted` is passed down to branches and list items, as `none` and a text key have no common
    /// type until the entity's kind is known.
    pub fn expect_keys(&mut self, expr: &ast::Expr, wanted: &Type, missing: u32) -> Expr {
        let mut part = |part, wanted| with_stack(|| self.expect_keys(part, wanted, missing));
        match (&expr.kind, wanted) {
            (ast::ExprKind::Call(name, args), Type::Entity(_))
                if name.text == "if" && args.len() == 3 =>
            {
                let condition = part(&args[0], &Type::Bool);
                let (a, b) = (part(&args[1], wanted), part(&args[2], wanted));
                self.build().choice(condition, a, b, wanted.clone(), expr.span).marked(Mark::Value)
            }
            (ast::ExprKind::List(items), Type::List(element)) if element.kind().is_some() => {
                let items = items.iter().map(|item| part(item, element)).collect();
                self.build().node(ExprKind::list(items), wanted.clone(), expr.span)
            }
            // Text in an arm may be an enum member or an entity's key, and only the wanted type
            // tells which.
            (ast::ExprKind::Match(written), Type::Entity(_) | Type::Enum(_) | Type::List(_)) => {
                self.deeper(|checker| checker.match_expr(written, Some(wanted), expr.span))
                    .marked(Mark::Value)
            }
            (ast::ExprKind::Let(bindings, body), _) => self
                .function_body(bindings, expr.span, |checker| {
                    checker.expect_keys(body, wanted, missing)
                })
                .marked(Mark::Value),
            _ => {
                let expr = self.expr(expr);
                self.coerce_keys(expr, wanted, missing)
            }
        }
    }

    pub fn coerce(&mut self, expr: Expr, wanted: &Type) -> Expr {
        self.coerce_keys(expr, wanted, NONE)
    }

    /// Coerces `expr` to `wanted`. A text key that matches no entity evaluates to `missing`.
    pub fn coerce_keys(&mut self, expr: Expr, wanted: &Type, missing: u32) -> Expr {
        let mark = expr.mark;
        self.fitted(expr, wanted, missing).marked(mark)
    }

    fn fitted(&mut self, expr: Expr, wanted: &Type, missing: u32) -> Expr {
        let span = expr.span;
        if expr.ty == *wanted || expr.ty == Type::Error || *wanted == Type::Error {
            return expr;
        }
        if expr.ty.fits(wanted) {
            return Expr {
                places: expr.places,
                ..self.build().node(expr.kind, wanted.clone(), span)
            };
        }
        if !self.can_coerce(&expr, wanted) {
            return self.mismatch(&expr, wanted);
        }
        let mut part = |part, wanted| with_stack(|| self.coerce_keys(part, wanted, missing));
        match (expr.kind, wanted) {
            (ExprKind::If(parts), _) => {
                let [condition, a, b] = *parts;
                let (a, b) = (part(a, wanted), part(b, wanted));
                self.build().choice(condition, a, b, wanted.clone(), span)
            }
            (ExprKind::List(items), Type::List(element)) => {
                let items = items.exprs.into_iter().map(|item| part(item, element)).collect();
                self.build().node(ExprKind::list(items), wanted.clone(), span)
            }
            (ExprKind::Builtin(builtin, mut args), _) => {
                let Some((at, list)) = taken_from(builtin, wanted) else {
                    return build::invalid(span);
                };
                let written = std::mem::replace(&mut args[at], build::invalid(span));
                args[at] = with_stack(|| self.coerce_keys(written, &list, missing));
                self.build().builtin(builtin, args, wanted.clone(), span)
            }
            (ExprKind::Switch(switch), _) => {
                let mut switch = Arc::unwrap_or_clone(switch);
                switch.arms = switch.arms.into_iter().map(|arm| part(arm, wanted)).collect();
                self.build().switch(switch, wanted.clone(), span)
            }
            (ExprKind::Let(bindings, body), _) => {
                let body = part(*body, wanted);
                self.build().after(bindings, body, span)
            }
            (ExprKind::Literal(text), Type::Enum(id)) => self.member(*id, text.text(), span),
            (ExprKind::Literal(text), Type::Entity(kind)) => {
                self.lookup(*kind, vec![build::literal(text, Type::Text, span)], missing, span)
            }
            _ => build::invalid(span),
        }
    }

    /// Whether `expr` can be coerced to `wanted`. A text literal can become an enum member or an
    /// entity's key, even inside a list, an `if` or a `pick`.
    pub fn can_coerce(&self, expr: &Expr, wanted: &Type) -> bool {
        expr.ty.fits(wanted)
            || with_stack(|| match (&expr.kind, wanted) {
                (ExprKind::If(parts), _) => {
                    parts[1..].iter().all(|part| self.can_coerce(part, wanted))
                }
                (ExprKind::List(items), Type::List(element)) => {
                    items.exprs.iter().all(|item| self.can_coerce(item, element))
                }
                (ExprKind::Builtin(builtin, args), _) => {
                    taken_from(builtin, wanted).is_some_and(|(at, list)| {
                        args.get(at).is_some_and(|arg| self.can_coerce(arg, &list))
                    })
                }
                (ExprKind::Switch(switch), _) => {
                    switch.arms.iter().all(|arm| self.can_coerce(arm, wanted))
                }
                (ExprKind::Let(_, body), _) => self.can_coerce(body, wanted),
                (ExprKind::Literal(Datum::Text(_)), Type::Enum(_)) => true,
                (ExprKind::Literal(Datum::Text(_)), Type::Entity(kind)) => self
                    .symbols
                    .schema
                    .label(*kind)
                    .is_some_and(|label| self.symbols.schema[label].ty != Type::Number),
                _ => false,
            })
    }

    /// Returns a type to which all `values` can be coerced. If there is none, it returns the type
    /// of one of them, and the caller's coercion reports the mismatch.
    pub fn common_type<'e>(&self, values: impl IntoIterator<Item = &'e Expr>) -> Type {
        let mut values = values.into_iter();
        let Some(mut widest) = values.next() else { return Type::Nothing };
        for value in values {
            if widest.ty != value.ty
                && widest.ty != Type::Error
                && self.can_coerce(widest, &value.ty)
            {
                widest = value;
            }
        }
        widest.ty.clone()
    }

    /// Unwraps an optional value (`Type::Maybe`), which faults at run time if it is empty. A value
    /// of any other type is returned unchanged.
    pub fn found(&mut self, expr: Expr) -> Expr {
        let Type::Maybe(inner) = &expr.ty else { return expr };
        let (ty, span) = (Type::clone(inner), expr.span);
        let member = expr.args_of(&table::OPTIONAL).map(<[_]>::to_vec);
        let found = self.build().builtin(&table::FOUND, vec![expr], ty.clone(), span);
        match member {
            Some(member) => {
                self.build().builtin(&table::PRESENT, member, ty, span).explained_as(found)
            }
            None => found,
        }
    }

    pub fn member(&mut self, id: EnumId, name: &str, span: Span) -> Expr {
        self.note_member(&Type::Enum(id), name, span);
        let members = &self.symbols.schema[id];
        if let Some(member) = members.member(name) {
            return build::literal(Datum::Word(member), Type::Enum(id), span);
        }
        self.session
            .error(span, "unknown-member", format!("`{}` has no member `{name}`", members.name))
            .nearest(name, members.member_names())
            .or_hint(format!("its members are {}", first_few(members.member_names())));
        build::invalid(span)
    }

    /// Builds the lookup `Kind[key]`, which evaluates to `missing` if no entity has the key. `key`
    /// must have the right number of parts.
    pub fn lookup(&mut self, kind: KindId, key: Vec<Expr>, missing: u32, span: Span) -> Expr {
        let key = self.key_parts(kind, key);
        if let [part] = &key[..]
            && let Some(Datum::Text(text)) = part.literal()
        {
            if self.symbols.schema.is_content(kind) {
                return Expr { span, ..self.item(kind, text, part.span) };
            }
            self.session.usage.key_mentions.push(KeyMention {
                kind,
                key: text.clone(),
                span: part.span,
            });
        }
        self.build().node(ExprKind::Lookup { kind, key, missing }, Type::Entity(kind), span)
    }

    /// If `value` reads a key field, as in `nationId == "France"`, records the text literals in
    /// `other` so that they can be checked against the data.
    pub fn mention_keys(&mut self, value: &Expr, other: &Expr) {
        let ExprKind::Field(_, field) = value.kind else { return };
        let kind = self.symbols.schema[field].kind;
        if self.symbols.schema.label(kind) != Some(field) {
            return;
        }
        let keys = if let ExprKind::List(items) = &other.kind {
            &items.exprs
        } else {
            std::slice::from_ref(other)
        };
        for written in keys {
            if let Some(Datum::Text(key)) = written.literal().filter(|_| value.ty == Type::Text) {
                if self.symbols.schema.is_content(kind) {
                    self.item(kind, key, written.span);
                    continue;
                }
                self.session.usage.key_mentions.push(KeyMention {
                    kind,
                    key: key.clone(),
                    span: written.span,
                });
            }
        }
    }

    pub fn key_parts(&mut self, kind: KindId, key: Vec<Expr>) -> Vec<Expr> {
        let schema = self.symbols.schema.clone();
        key.into_iter()
            .zip(&schema[kind].key)
            .map(|(part, &field)| {
                let part = self.coerce(part, &schema[field].ty);
                match schema[field].constraint.places {
                    Some(places) => self.build().nearest(part, places),
                    None => part,
                }
            })
            .collect()
    }

    pub fn mismatch(&mut self, found: &Expr, wanted: &Type) -> Expr {
        let schema = &self.symbols.schema;
        let message =
            format!("expected {}, found {}", wanted.describe(schema), found.ty.describe(schema));
        let hint = match (&found.ty, wanted) {
            (Type::Number, Type::Bool) => {
                "a number is not a condition; compare it, as in `x > 0`".into()
            }
            (Type::Entity(_), Type::Bool) => "to test a link, write `link != none`".into(),
            (Type::Bool, Type::Number) => "write `if(condition, 1, 0)`".into(),
            (Type::Text, Type::Number) if found.literal().is_some() => {
                "a number is written without quotes".into()
            }
            (Type::Text, Type::Number) => "convert it with `number(x)`".into(),
            (Type::Text, Type::Enum(_)) => {
                "only text that is written out stands for a member".into()
            }
            (Type::Text, Type::Entity(kind)) if schema.label(*kind).is_some() => {
                format!("look it up by its key: `{}[name]`", schema[*kind].name)
            }
            (Type::Text, Type::Entity(kind)) => {
                format!("`{}` has no `key` field for text to name", schema[*kind].name)
            }
            (Type::Text | Type::Number | Type::Enum(_) | Type::Entity(_), Type::List(_)) => {
                "a list of one element is written `[x]`".into()
            }
            (Type::None, _) => "only a link can be none".into(),
            (_, Type::Text) => "put it in text: `\"{x}\"`".into(),
            (Type::List(_), Type::Number)
                if let ExprKind::Access(Access::AllKeys, first, _) = found.kind
                    && let Some(keyed) = &schema[first].keyed =>
            {
                let (name, keys) = (&keyed.name, keyed.domain.name(schema));
                format!(
                    "read one key as `{name}[key]`, all as `map({keys} as key, … {name}[key] …)`, \
                     or their total as `sum({name})`"
                )
            }
            (Type::List(_), Type::Number) => "reduce it with `count`, `sum`, `min` or `max`".into(),
            (Type::List(_), Type::Entity(_)) => {
                "take one of them with `find`, `choose` or `pick`".into()
            }
            _ => String::new(),
        };
        let mut report = self.session.error(found.span, "type-mismatch", message);
        if !hint.is_empty() {
            report.hint(hint);
        }
        build::invalid(found.span)
    }
}
