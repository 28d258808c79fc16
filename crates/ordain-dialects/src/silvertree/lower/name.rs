//! Resolves names, through the scopes that `where`, `.` and list functions introduce.

use std::cell::Cell;

use ecow::{EcoString, eco_format};
use foldhash::HashMap as Map;
use ordain_builtins::Datum;
use ordain_builtins::table::ELEMENT;
use ordain_check::tree::{Expr, ExprKind, Local, Mark};
use ordain_check::{HostName, Type, build};
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::{Lowered, Lowering, element_of, read};
use crate::silvertree::ast::{self, ExprKind as Ast, Op};
use crate::silvertree::{FUNCTIONS, values};

pub enum Scope<'s> {
    Inputs,
    /// The bindings of a `where`, by name. Each has its expression and a flag that is set on use.
    Where(&'s Map<&'s str, (&'s ast::Expr, &'s Cell<bool>)>, &'s Scope<'s>),
    /// The object on the left of a `.`. Only its fields are visible, and outer names are hidden.
    Object(Local, &'s Type, &'s Scope<'s>),
    /// The current element of a list. If it is an object, its fields hide all outer names.
    /// Otherwise it only binds `self`.
    Element(Local, &'s Type, &'s Scope<'s>),
    /// The current element of a list, under the name that the formula gives it. It hides no other.
    Named(&'s str, Local, &'s Type, &'s Scope<'s>),
    /// The two-element list that holds `a` and `b`, the values that a `sort` is comparing.
    Pair(Local, &'s Type, &'s Scope<'s>),
}

impl Scope<'_> {
    fn outer(&self) -> Option<&Self> {
        match self {
            Self::Inputs => None,
            Self::Where(_, outer)
            | Self::Object(.., outer)
            | Self::Element(.., outer)
            | Self::Named(.., outer)
            | Self::Pair(.., outer) => Some(outer),
        }
    }

    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |scope| scope.outer())
    }

    fn binds(&self, name: &str) -> bool {
        match self {
            Self::Where(bindings, _) => bindings.contains_key(name),
            Self::Named(own, ..) => *own == name,
            Self::Pair(..) => matches!(name, "a" | "b"),
            _ => false,
        }
    }
}

fn is_object(expected: &Type) -> bool {
    matches!(expected, Type::Record(_) | Type::Loc)
}

fn is_known(expected: &Type) -> bool {
    is_object(expected)
        || matches!(expected, Type::Number | Type::Bool | Type::Text | Type::List(_))
}

impl Lowering<'_, '_> {
    fn quietly<T>(&mut self, is_quiet: bool, lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.is_quiet;
        self.is_quiet |= is_quiet;
        let lowered = lower(self);
        self.is_quiet = before;
        lowered
    }

    pub fn bind(
        &mut self,
        body: &ast::Expr,
        bindings: &[(Name, ast::Expr)],
        outer: &Scope,
    ) -> Lowered {
        self.budget = self.budget.saturating_sub(bindings.len());
        let used = vec![Cell::new(false); bindings.len()];
        let by_name = bindings
            .iter()
            .zip(&used)
            .map(|((name, value), used)| (name.text.as_str(), (value, used)));
        let (value, expected) = self.expr(body, &Scope::Where(&by_name.collect(), outer));
        // Unused bindings never run, but they are lowered anyway so that their mistakes are
        // reported.
        for ((_, value), _) in bindings.iter().zip(&used).filter(|(_, used)| !used.get()) {
            self.expr(value, outer);
        }
        (self.enclosed(value), expected)
    }

    /// Wraps a value in an empty `let`, so that it keeps its own span in explanations and errors
    /// when the caller gives the result another span. Literals are not wrapped.
    fn enclosed(&mut self, value: Expr) -> Expr {
        let span = value.span;
        if value.mark == Mark::Literal {
            value
        } else {
            self.checker.build().after(Vec::new(), value, span)
        }
    }

    pub fn name(&mut self, name: &str, span: Span, scope: &Scope) -> Lowered {
        for within in scope.chain() {
            match *within {
                Scope::Where(bindings, outer) if let Some((value, used)) = bindings.get(name) => {
                    used.set(true);
                    let (value, expected) = self.expr(value, outer);
                    return (self.enclosed(value), expected);
                }
                Scope::Pair(pair, expected, _) if within.binds(name) => {
                    let args = vec![read(pair, span), build::number((name == "b").into(), span)];
                    return (
                        self.checker.build().builtin(&ELEMENT, args, Type::Any, span),
                        expected.clone(),
                    );
                }
                Scope::Named(own, element, expected, _) if own == name => {
                    return (read(element, span), expected.clone());
                }
                Scope::Object(object, expected, outer) => {
                    return self.member(object, expected, name, span, outer);
                }
                Scope::Element(element, expected, outer) => {
                    let (field, of_field) = self.member(element, expected, name, span, outer);
                    let (other, of_other) = match name {
                        "self" => (read(element, span), expected.clone()),
                        _ => self.quietly(is_object(expected) || !is_known(expected), |this| {
                            ordain_syntax::with_stack(|| this.name(name, span, outer))
                        }),
                    };
                    let test = self.convert(&values::IS_OBJECT, read(element, span), Type::Bool);
                    let expected = if is_object(expected) {
                        of_field
                    } else if is_known(expected) {
                        of_other
                    } else {
                        Type::Any
                    };
                    return (self.choice(test, field, Expr { span, ..other }, span), expected);
                }
                _ => {}
            }
        }
        self.input(name, span, scope)
    }

    fn input(&mut self, name: &str, span: Span, scope: &Scope) -> Lowered {
        let advice = match self.host.get(name) {
            Some(&HostName::Input(index)) => {
                let expected = self.host.examples[index].clone();
                return match self.checker.read_input(index, span) {
                    number if number.ty == Type::Number => {
                        (self.convert(&values::GIVEN, number, Type::Number), expected)
                    }
                    value => (value, expected),
                };
            }
            Some(HostName::Withheld(hint)) => Some(hint.to_string()),
            Some(HostName::Prefix) => Some(self.host.hint_after(name)),
            None if matches!(name, "true" | "false") => {
                Some("write 1 for true and 0 for false".into())
            }
            None => FUNCTIONS
                .iter()
                .any(|builtin| builtin.name == name)
                .then(|| format!("to call it, write `{name}(…)`")),
        };
        if self.is_quiet {
            let nothing = Box::new(build::literal(Datum::NULL, Type::Any, span));
            return (
                self.checker.build().node(ExprKind::Member(nothing, name.into()), Type::Any, span),
                Type::Any,
            );
        }
        let bound = scope.chain().flat_map(|scope| match scope {
            Scope::Where(bindings, _) => Some(bindings.keys().copied()),
            _ => None,
        });
        let elements = scope.chain().filter_map(|scope| {
            if let Scope::Named(name, ..) = scope { Some(*name) } else { None }
        });
        let known =
            self.host.names().map(|name| name as &str).chain(bound.flatten()).chain(elements);
        self.warn(name, "0", span, known, advice);
        (build::number(0.0, span), Type::Number)
    }

    fn warn<'n>(
        &mut self,
        name: &str,
        value: &str,
        span: Span,
        known: impl Iterator<Item = &'n str>,
        advice: Option<String>,
    ) {
        if !self.is_quiet && self.reported.insert(span) {
            let message = format!("unknown name `{name}` reads as {value}");
            let mut report = self.checker.reporter().warning(span, "unknown-name", message);
            report.nearest(name, known);
            advice.map(|advice| report.hint(advice));
        }
    }

    fn member(
        &mut self,
        object: Local,
        expected: &Type,
        name: &str,
        span: Span,
        outer: &Scope,
    ) -> Lowered {
        let is_outer =
            outer.chain().any(|scope| scope.binds(name)) || self.host.get(name).is_some();
        let advice =
            is_outer.then(|| "here an object is the only scope, so outer names are unknown".into());
        let of_field = match (expected, expected.part(name)) {
            (_, Some((_, field))) => field.clone(),
            _ if name == "self" => expected.clone(),
            (Type::Loc, _) if matches!(name, "x" | "y" | "valid") => Type::Number,
            (Type::Loc, _) => {
                self.warn(name, "null", span, ["x", "y", "valid"].into_iter(), advice);
                Type::Any
            }
            (Type::Record(parts), _) => {
                self.warn(name, "0", span, parts.iter().map(|(part, _)| part.as_str()), advice);
                Type::Any
            }
            _ => Type::Any,
        };
        let field = self.checker.build().node(
            ExprKind::Member(Box::new(read(object, span)), name.into()),
            Type::Any,
            span,
        );
        (field, of_field)
    }

    pub fn dots(&mut self, first: &ast::Expr, rest: &[(Op, ast::Expr)], scope: &Scope) -> Lowered {
        let (mut left, used) = match self.dotted_input(first, rest, scope) {
            Some((name, used)) => {
                (self.name(&name, first.span.to(rest[used - 1].1.span), scope), used)
            }
            None => (self.part_of_path(first, scope), 0),
        };
        for (op, right) in &rest[used..] {
            let span = first.span.to(right.span);
            left = if *op == Op::Index {
                let (index, _) = self.expr(right, scope);
                (self.binary(Op::Index, left.0, index, span), element_of(left.1))
            } else {
                self.dot(left, right, span, scope)
            };
        }
        left
    }

    /// Resolves the start of a path such as `a.b.c` when the host has no object `a`, but has inputs
    /// with dotted names. Returns the dotted name and the number of dots in it.
    fn dotted_input(
        &self,
        first: &ast::Expr,
        rest: &[(Op, ast::Expr)],
        scope: &Scope,
    ) -> Option<(EcoString, usize)> {
        let Ast::Name(root) = &first.kind else { return None };
        if scope.chain().any(|scope| scope.binds(root) || matches!(scope, Scope::Object(..))) {
            return None;
        }
        let (mut path, mut used) = (root.clone(), 0);
        while let (
            Some(HostName::Prefix),
            Some((Op::Dot, ast::Expr { kind: Ast::Name(next), .. })),
        ) = (self.host.get(&path), rest.get(used))
        {
            (path, used) = (eco_format!("{path}.{next}"), used + 1);
        }
        (used > 0).then_some((path, used))
    }

    /// Lowers one part of a dotted path. A plain name is marked as hidden, because it needs no line
    /// of its own in an explanation.
    fn part_of_path(&mut self, part: &ast::Expr, scope: &Scope) -> Lowered {
        let (value, expected) = self.expr(part, scope);
        (
            if matches!(part.kind, Ast::Name(_)) { value.marked(Mark::Hidden) } else { value },
            expected,
        )
    }

    /// Lowers `left.right`. `right` is an index if `left` is a list, and is evaluated in the scope
    /// of `left` if that is an object. This may be known only at run time, so `right` is lowered
    /// both ways.
    fn dot(
        &mut self,
        (left, expected): Lowered,
        right: &ast::Expr,
        span: Span,
        scope: &Scope,
    ) -> Lowered {
        let (left, local) = (self.any(left), self.checker.build().fresh());
        let is_list = matches!(expected, Type::List(_));
        let (index, _) = self.quietly(!is_list, |this| this.part_of_path(right, scope));
        let args = vec![read(local, span), self.integer(index)];
        let mut value = self.checker.build().builtin(&ELEMENT, args, Type::Any, span);
        let mut of_value = element_of(expected.clone());
        if !matches!(left.ty, Type::List(_)) {
            let inner = Scope::Object(local, &expected, scope);
            let (field, of_field) = self.quietly(is_list, |this| this.part_of_path(right, &inner));
            let object = (
                self.checker.build().fresh(),
                self.convert(&values::AS_OBJECT, read(local, span), Type::Any),
            );
            let field = self.checker.build().after(vec![object], field, span);
            let test = self.convert(&values::IS_LIST, read(local, span), Type::Bool);
            value = self.choice(test, value, field, span);
            of_value = if is_list { of_value } else { of_field };
        }
        (self.checker.build().after(vec![(local, left)], value, span), of_value)
    }
}
