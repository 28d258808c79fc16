//! Expressions.

mod aggregate;
mod call;
mod coerce;
mod collections;
mod graphs;
mod inputs;
mod join;
mod matches;
mod name;
mod operator;
mod reason;
mod selection;
mod unknown;

use ordain_builtins::{Arith, Compare, Datum, NONE, table};
use ordain_syntax::ast::{self, ExprKind as Ast, Name};
use ordain_syntax::wording::counted;
use ordain_syntax::{Span, with_stack};

use crate::bodies::BodyChecker;
use crate::bodies::env::Role;
use crate::build::{self, Builder};
use crate::index::{Space, Wanted};
use crate::names::Thing;
use crate::tree::{Access, Expr, ExprKind, Local, Mark};
use crate::{KindId, Type};

impl BodyChecker<'_> {
    /// Checks an expression whose value is needed. An optional result, as of `find` in a list, is
    /// unwrapped, and faults at run time if it is empty.
    pub fn expr(&mut self, expr: &ast::Expr) -> Expr {
        let expr = self.maybe(expr);
        self.found(expr)
    }

    /// Checks an expression, and leaves an optional result (`Type::Maybe`) wrapped.
    pub fn maybe(&mut self, expr: &ast::Expr) -> Expr {
        if self.session.memory.is_exhausted() {
            return build::invalid(expr.span);
        }
        // One declaration may hold text of several packages, as mods extend it.
        self.symbols.enter_package(expr.span);
        let before = self.session.memory.bytes();
        let checked = self.deeper(|checker| checker.any_expr(expr));
        self.session.memory.count_expr(&mut self.session.reporter, &checked, before, expr.span);
        checked.marked(Mark::of_syntax(expr))
    }

    pub fn deeper<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.definitions.levels += 1;
        let checked = with_stack(|| check(self));
        self.definitions.levels -= 1;
        checked
    }

    pub fn exprs(&mut self, exprs: &[ast::Expr]) -> Vec<Expr> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn any_expr(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.expr_or_keyed(expr);
        if matches!(expr.kind, Ast::Name(_) | Ast::Field(..)) {
            self.all_keys(value)
        } else {
            value
        }
    }

    /// Checks an expression, but leaves a keyed field as its stored values, without modifiers, as
    /// [`Self::field_of`] returns them.
    fn expr_or_keyed(&mut self, expr: &ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Ast::Number(number) => build::number(*number, span),
            Ast::Dice { count, faces } => {
                self.dice(build::number(*count, span), build::number(*faces, span), span)
            }
            Ast::Bool(truth) => build::literal((*truth).into(), Type::Bool, span),
            Ast::Text(text) => build::literal(Datum::Text(text.clone()), Type::Text, span),
            Ast::Template(parts) => {
                let parts = parts.iter().map(|part| self.maybe(part)).collect();
                self.build().template(parts, span)
            }
            Ast::None => build::literal(Datum::Word(NONE), Type::None, span),
            Ast::It => self.it(span),
            Ast::Name(_) if matches!(self.thing(expr), Some(Thing::Kind(_))) => {
                self.set_value(expr)
            }
            Ast::Name(name) => self.name(name, span),
            Ast::List(items) => {
                let items = self.exprs(items);
                let element = self.common_type(&items);
                let items = items.into_iter().map(|item| self.coerce(item, &element)).collect();
                self.build().node(ExprKind::list(items), Type::list(element), span)
            }
            Ast::Negate(inner) => {
                let inner = self.expect(inner, &Type::Number);
                self.build().arith(Arith::Sub, build::number(0.0, span), inner, span)
            }
            Ast::Not(inner) => {
                let inner = self.expect(inner, &Type::Bool);
                self.build().not(inner, span)
            }
            Ast::Chain(first, rest) => self.chain(first, rest, span),
            Ast::Field(owner, name) => self.dotted(owner, name, span),
            Ast::Index(owner, key) => self.indexed(owner, key, span),
            Ast::Call(name, args) => self.call(name, args, span),
            Ast::Method(owner, name, args) => {
                let owner = self.expr(owner);
                let callee = self.method_of(owner, name);
                self.call_of(callee, name, args, span)
            }
            Ast::Reason(pair) => {
                let condition = self.expect(&pair[0], &Type::Bool);
                let reason = self.reason(&pair[1]);
                self.build().reason(condition, reason, span)
            }
            Ast::Set(_) => self.set_value(expr),
            Ast::Let(bindings, body) => {
                self.function_body(bindings, span, |checker| checker.maybe(body))
            }
            Ast::Match(written) => self.match_expr(written, None, span),
            Ast::Error => build::invalid(span),
        }
    }

    /// Checks the `let` bindings of a function body, and then calls `body` to check its result with
    /// them in scope.
    pub fn function_body(
        &mut self,
        bindings: &[(Name, ast::Expr)],
        span: Span,
        body: impl FnOnce(&mut Self) -> Expr,
    ) -> Expr {
        self.scoped(|checker| {
            let bindings =
                bindings.iter().map(|(name, value)| checker.binding(name, value)).collect();
            let body = body(checker);
            checker.build().after(bindings, body, span)
        })
    }

    /// Checks a `let`, whose name is in scope from here on.
    pub fn binding(&mut self, name: &Name, value: &ast::Expr) -> (Local, Expr) {
        let value = self.maybe(value);
        let value = self.build().named(value);
        let local = self.env.bind_value(name, &value, Role::Let);
        let source = self.keyed_source(&value, &|_| true);
        self.env.keyed_sources.extend(source.map(|keyed| (local, keyed)));
        if !value.ty.is_optional_member() {
            return (local, value);
        }
        // The variable holds the member or none, which unlike a list fits in a lane.
        let span = value.span;
        match value.args_of(&table::OPTIONAL) {
            Some([member]) => (local, member.clone()),
            _ => {
                (local, self.build().builtin(&table::FOUND_OR_NONE, vec![value], Type::None, span))
            }
        }
    }

    fn it(&mut self, span: Span) -> Expr {
        if let Some(binding) = self.env.it() {
            return binding.read(span);
        }
        self.session
            .error(
                span,
                "no-entity",
                "`it` means the innermost entity or element, but there is none here",
            )
            .hint("use it inside a scope, such as `Nation { … }`, or inside an aggregate");
        build::invalid(span)
    }

    fn dotted(&mut self, owner: &ast::Expr, name: &ast::Name, span: Span) -> Expr {
        if let Some(input) = self.dotted_input(owner, name, span) {
            return input;
        }
        match self.thing(owner) {
            Some(Thing::Enum(id)) => {
                self.session.index.note_name(
                    Space::Things,
                    &self.symbols.schema[id].name.clone(),
                    owner.span,
                );
                self.session.usage.things.insert(self.symbols.schema[id].name.clone());
                return Expr { span, ..self.member(id, &name.text, name.span) };
            }
            Some(Thing::Kind(kind)) => {
                let hint = self.field_of_kind_hint(kind, &name.text);
                let kind = self.symbols.schema[kind].name.clone();
                self.session.index.note_name(Space::Things, &kind, owner.span);
                self.session
                    .error(span, "type-mismatch", format!("`{kind}` is a kind, not one entity"))
                    .hint(hint);
                return build::invalid(span);
            }
            _ => {}
        }
        let owner = self.expr(owner);
        self.field_named(owner, name, span)
    }

    pub fn field_named(&mut self, owner: Expr, name: &ast::Name, span: Span) -> Expr {
        if let Type::Entity(kind) = owner.ty {
            self.session.index.note_field(&self.symbols.schema[kind], &name.text, name.span);
        }
        match owner.ty {
            Type::Entity(kind) => {
                if self.symbols.has_field(kind, &name.text) {
                    self.field_of(owner, kind, &name.text, span)
                } else {
                    self.symbols.unknown_field_in_path(self.session, kind, name);
                    build::invalid(name.span)
                }
            }
            Type::Record(_) => self.part_of(owner.marked(Mark::Hidden), &name.text, span),
            Type::Loc => self.coordinate(owner, name, span),
            Type::Error | Type::Nothing => owner,
            Type::Number
            | Type::Bool
            | Type::Text
            | Type::Mixed
            | Type::Any
            | Type::Enum(_)
            | Type::List(_)
            | Type::Maybe(_)
            | Type::None => {
                let message = format!(
                    "{} has no field `{}`",
                    owner.ty.describe(&self.symbols.schema),
                    name.text
                );
                let written = self.session.reporter.text(owner.span).to_owned();
                let mut report = self.session.error(name.span, "unknown-field", message);
                if let ExprKind::Access(Access::AllKeys, ..) = owner.kind {
                    report.hint(format!(
                        "to read it for one key, write `{}[\"{}\"]`",
                        written, name.text
                    ));
                } else if matches!(owner.ty, Type::List(_)) {
                    report.hint(format!("write `map(list, {0})` or `sum(list, {0})`", name.text));
                }
                build::invalid(span)
            }
        }
    }

    /// Reads a field of an object.
    pub fn part_of(&mut self, object: Expr, name: &str, span: Span) -> Expr {
        if let Some((_, Type::Mixed)) = object.ty.part(name) {
            let message = format!(
                "`{name}` has no one type, as it is missing or null in some objects, or its values \
                 differ"
            );
            self.session
                .error(span, "type-mismatch", message)
                .hint("give it a value of the same type everywhere");
            return build::invalid(span);
        }
        if let Some((at, ty)) = object.ty.part(name).map(|(at, ty)| (at, ty.clone())) {
            return self.build().builtin(
                &table::ELEMENT,
                vec![object, build::number(at as f64, span)],
                ty,
                span,
            );
        }
        let parts = if let Type::Record(parts) = &object.ty { &parts[..] } else { &[] };
        self.session
            .error(span, "unknown-field", format!("this object has no field `{name}`"))
            .nearest(name, parts.iter().map(|(part, _)| part.as_str()));
        build::invalid(span)
    }

    fn coordinate(&mut self, place: Expr, name: &ast::Name, span: Span) -> Expr {
        let part = |build: &mut Builder, place, index| {
            build.builtin(
                &table::ELEMENT,
                vec![place, build::number(index, span)],
                Type::Number,
                span,
            )
        };
        self.session.index.note_wanted(name.span, || Wanted::Coordinate);
        match name.text.as_str() {
            "x" => part(&mut self.build(), place, 0.0),
            "y" => part(&mut self.build(), place, 1.0),
            "valid" => self.build().shared(place, |build, place| {
                let (x, y) = (part(build, place.clone(), 0.0), part(build, place, 1.0));
                let least = build.arith(Arith::Min, x, y, span);
                build.compare(Compare::Ge, least, build::number(0.0, span), span)
            }),
            other => {
                self.session
                    .error(name.span, "unknown-field", format!("a loc has no field `{other}`"))
                    .hint("its fields are x, y and valid");
                build::invalid(span)
            }
        }
    }

    fn indexed(&mut self, owner: &ast::Expr, key: &[ast::Expr], span: Span) -> Expr {
        if let Some(Thing::Kind(kind)) = self.thing(owner) {
            self.session.index.note_name(
                Space::Things,
                &self.symbols.schema[kind].name.clone(),
                owner.span,
            );
            return match self.written_key(kind, key, span) {
                Some(key) => self.lookup(kind, key, NONE, span),
                None => build::literal(Datum::Word(NONE), Type::Entity(kind), span),
            };
        }
        let list = if matches!(owner.kind, Ast::Name(_) | Ast::Field(..)) {
            let list = self.deeper(|checker| checker.expr_or_keyed(owner)).marked(Mark::Value);
            self.found(list)
        } else {
            self.expr(owner)
        };
        if let (ExprKind::Access(Access::AllKeys, field, entity), [key]) = (&list.kind, key)
            && list.ty != Type::Error
        {
            return self.at_key(entity[0].clone(), *field, key, span);
        }
        let mut key = self.exprs(key);
        if matches!(list.ty, Type::Error | Type::Nothing) {
            return list;
        }
        let Type::List(element) = &list.ty else {
            return self.mismatch(&list, &Type::list(Type::Nothing));
        };
        let element = Type::clone(element);
        let (Some(index), true) = (key.pop(), key.is_empty()) else {
            self.session
                .error(span, "wrong-arguments", "a list takes one index")
                .hint("for a list of lists, write `xs[0][1]`");
            return build::invalid(span);
        };
        let index = self.coerce(index, &Type::Number);
        let index = self.build().as_count(index);
        if let ExprKind::Field(entity, field) = list.kind {
            return self.build().access(Access::Element, field, vec![*entity, index], span);
        }
        self.build().builtin(&table::ELEMENT, vec![list, index], element, span)
    }

    /// Checks the key parts in `Kind[…]`. Reports an error and returns `None` if the kind has no
    /// key, or its key has a different number of parts.
    pub fn written_key(
        &mut self,
        kind: KindId,
        key: &[ast::Expr],
        span: Span,
    ) -> Option<Vec<Expr>> {
        let key = self.exprs(key);
        let (schema, name) = (&self.symbols.schema, &self.symbols.schema[kind].name);
        let parts: Vec<_> =
            schema[kind].key.iter().map(|&field| schema[field].name.as_str()).collect();
        if parts.is_empty() {
            self.session
                .error(span, "no-key", format!("`{name}` has no key to look it up by"))
                .hint(format!("give it a `key` field, or write `find(every {name}, id == 1)`"));
        } else if parts.len() != key.len() {
            self.session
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
        let schema = self.symbols.schema.clone();
        self.note_arguments(&key, schema[kind].key.iter().map(|&field| schema[field].ty.clone()));
        None
    }
}
