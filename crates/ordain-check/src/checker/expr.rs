//! Expressions.

use ordain_builtins::{Arith, Compare, Datum, NONE, table};
use ordain_syntax::ast::{self, ExprKind as Ast};
use ordain_syntax::{Span, with_stack};

use super::{Checker, counted};
use crate::index::{Space, Wanted};
use crate::program::Thing;
use crate::tree::{Expr, ExprKind, Mark};
use crate::{KindId, Type};

impl Checker<'_> {
    /// Checks an expression whose value is going to be used.
    pub(super) fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let expr = self.maybe(expr);
        self.found(expr)
    }

    /// Checks an expression that may be a search which found nothing.
    pub(super) fn maybe(&mut self, expr: &ast::Expr) -> Expr {
        let check = |checker: &mut Self| checker.deeper(|checker| checker.any_expr(expr));
        self.within_memory(expr.span, check).marked(Self::mark_of(expr))
    }

    pub(super) fn deeper<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.levels += 1;
        let checked = with_stack(|| check(self));
        self.levels -= 1;
        checked
    }

    pub(super) fn mark_of(expr: &ast::Expr) -> Mark {
        let is_literal = |expr: &ast::Expr| {
            matches!(expr.kind, Ast::Number(_) | Ast::Bool(_) | Ast::Text(_) | Ast::None)
        };
        let is_literal = match &expr.kind {
            Ast::Negate(inner) => is_literal(inner),
            Ast::List(items) => items.iter().all(is_literal),
            _ => is_literal(expr),
        };
        if is_literal { Mark::Literal } else { Mark::Value }
    }

    pub(super) fn exprs(&mut self, exprs: &[ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn any_expr(&mut self, expr: &ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Ast::Number(number) => Self::number(*number, span),
            Ast::Dice { count, faces } => {
                self.dice(Self::number(*count, span), Self::number(*faces, span), span)
            }
            Ast::Bool(truth) => Self::literal((*truth).into(), Type::Bool, span),
            Ast::Text(text) => Self::literal(Datum::Text(text.clone()), Type::Text, span),
            Ast::Template(parts) => {
                let parts = parts.iter().map(|part| self.maybe(part)).collect();
                self.template(parts, span)
            }
            Ast::None => Self::literal(Datum::Word(NONE), Type::None, span),
            Ast::It => self.it(span),
            Ast::Name(_) if matches!(self.thing(expr), Some(Thing::Kind(_))) => {
                self.set_value(expr)
            }
            Ast::Name(name) => self.name(name, span),
            Ast::List(items) => {
                let items = self.exprs(items);
                let element = self.common_type(&items);
                let items = items.into_iter().map(|item| self.coerce(item, &element)).collect();
                self.node(ExprKind::list(items), Type::list(element), span)
            }
            Ast::Negate(inner) => {
                let inner = self.expect(inner, &Type::Number);
                self.arith(Arith::Sub, Self::number(0.0, span), inner, span)
            }
            Ast::Not(inner) => {
                let inner = self.expect(inner, &Type::Bool);
                self.not(inner, span)
            }
            Ast::Chain(first, rest) => self.chain(first, rest, span),
            Ast::Field(owner, name) => self.dotted(owner, name, span),
            Ast::Index(owner, key) => self.indexed(owner, key, span),
            Ast::Call(name, args) => self.call(name, args, span),
            Ast::Set(_) => self.set_value(expr),
            Ast::Error => Self::invalid(span),
        }
    }

    fn it(&mut self, span: Span) -> Expr {
        if let Some(binding) = self.env.it() {
            return binding.read(span);
        }
        self.error(
            span,
            "no-entity",
            "`it` means the innermost entity or element, but there is none here",
        )
        .hint("use it inside a scope, such as `Nation { … }`, or inside an aggregate");
        Self::invalid(span)
    }

    fn dotted(&mut self, owner: &ast::Expr, name: &ast::Name, span: Span) -> Expr {
        if let Some(input) = self.dotted_input(owner, name, span) {
            return input;
        }
        match self.thing(owner) {
            Some(Thing::Enum(id)) => {
                self.note_name(Space::Things, &self.schema[id].name.clone(), owner.span);
                self.used_things.insert(self.schema[id].name.clone());
                return Expr { span, ..self.member(id, &name.text, name.span) };
            }
            Some(Thing::Kind(kind)) => {
                let hint = self.field_of_kind_hint(kind, &name.text);
                let kind = self.schema[kind].name.clone();
                self.note_name(Space::Things, &kind, owner.span);
                self.error(span, "type-mismatch", format!("`{kind}` is a kind, not one entity"))
                    .hint(hint);
                return Self::invalid(span);
            }
            _ => {}
        }
        let owner = self.expr(owner);
        self.field_named(owner, name, span)
    }

    pub(super) fn field_named(&mut self, owner: Expr, name: &ast::Name, span: Span) -> Expr {
        if let Type::Entity(kind) = owner.ty {
            self.note_field(kind, &name.text, name.span);
        }
        match owner.ty {
            Type::Entity(kind) => match self.has_field(kind, &name.text) {
                true => self.field_of(owner, kind, &name.text, span),
                false => self.unknown_field_in_path(kind, name),
            },
            Type::Record(_) => self.part_of(owner.marked(Mark::Hidden), &name.text, span),
            Type::Loc => self.coordinate(owner, name, span),
            Type::Error | Type::Nothing => owner,
            _ => {
                let message =
                    format!("{} has no field `{}`", owner.ty.describe(&self.schema), name.text);
                let mut report = self.error(name.span, "unknown-field", message);
                if matches!(owner.ty, Type::List(_)) {
                    report.hint(format!("write `map(list, {0})` or `sum(list, {0})`", name.text));
                }
                Self::invalid(span)
            }
        }
    }

    /// Reads a field of an object.
    pub(super) fn part_of(&mut self, object: Expr, name: &str, span: Span) -> Expr {
        if let Some((_, Type::Mixed)) = object.ty.part(name) {
            let message = format!(
                "`{name}` has no one type, as it is missing or null in some objects, or its values \
                 differ"
            );
            self.error(span, "type-mismatch", message)
                .hint("give it a value of the same type everywhere");
            return Self::invalid(span);
        }
        if let Some((at, ty)) = object.ty.part(name).map(|(at, ty)| (at, ty.clone())) {
            return self.builtin(
                &table::ELEMENT,
                vec![object, Self::number(at as f64, span)],
                ty,
                span,
            );
        }
        let parts = if let Type::Record(parts) = &object.ty { &parts[..] } else { &[] };
        self.error(span, "unknown-field", format!("this object has no field `{name}`"))
            .nearest(name, parts.iter().map(|(part, _)| part.as_str()));
        Self::invalid(span)
    }

    fn coordinate(&mut self, place: Expr, name: &ast::Name, span: Span) -> Expr {
        let part = |checker: &mut Self, place, index| {
            checker.builtin(
                &table::ELEMENT,
                vec![place, Self::number(index, span)],
                Type::Number,
                span,
            )
        };
        self.note_wanted(name.span, |_| Wanted::Coordinate);
        match name.text.as_str() {
            "x" => part(self, place, 0.0),
            "y" => part(self, place, 1.0),
            "valid" => self.shared(place, |checker, place| {
                let (x, y) = (part(checker, place.clone(), 0.0), part(checker, place, 1.0));
                let least = checker.arith(Arith::Min, x, y, span);
                checker.compare(Compare::Ge, least, Self::number(0.0, span), span)
            }),
            other => {
                self.error(name.span, "unknown-field", format!("a loc has no field `{other}`"))
                    .hint("its fields are x, y and valid");
                Self::invalid(span)
            }
        }
    }

    fn indexed(&mut self, owner: &ast::Expr, key: &[ast::Expr], span: Span) -> Expr {
        if let Some(Thing::Kind(kind)) = self.thing(owner) {
            self.note_name(Space::Things, &self.schema[kind].name.clone(), owner.span);
            return match self.written_key(kind, key, span) {
                Some(key) => self.lookup(kind, key, NONE, span),
                None => Self::literal(Datum::Word(NONE), Type::Entity(kind), span),
            };
        }
        let (list, mut key) = (self.expr(owner), self.exprs(key));
        let element = match &list.ty {
            Type::List(element) => Type::clone(element),
            Type::Error | Type::Nothing => return list,
            _ => return self.mismatch(&list, &Type::list(Type::Nothing)),
        };
        let (Some(index), true) = (key.pop(), key.is_empty()) else {
            self.error(span, "wrong-arguments", "a list takes one index")
                .hint("for a list of lists, write `xs[0][1]`");
            return Self::invalid(span);
        };
        let index = self.coerce(index, &Type::Number);
        let index = self.as_count(index);
        self.builtin(&table::ELEMENT, vec![list, index], element, span)
    }

    /// The parts of `Kind[…]`, if they are as many as its key has.
    pub(super) fn written_key(
        &mut self,
        kind: KindId,
        key: &[ast::Expr],
        span: Span,
    ) -> Option<Vec<Expr>> {
        let key = self.exprs(key);
        let (schema, name) = (&self.schema, &self.schema[kind].name);
        let parts: Vec<_> =
            schema[kind].key.iter().map(|&field| schema[field].name.as_str()).collect();
        if parts.is_empty() {
            self.reporter
                .error(span, "no-key", format!("`{name}` has no key to look it up by"))
                .hint(format!("give it a `key` field, or write `find(every {name}, id == 1)`"));
        } else if parts.len() != key.len() {
            self.reporter
                .error(
                    span,
                    "wrong-arguments",
                    format!(
                        "the key of `{name}` has {}, not {}",
                        counted(parts.len(), "part"),
                        key.len()
                    ),
                )
                .hint(format!("write `{name}[{}]`", parts.join(", ")));
        } else {
            return Some(key);
        }
        let schema = self.schema.clone();
        self.note_arguments(&key, schema[kind].key.iter().map(|&field| schema[field].ty.clone()));
        None
    }
}
