//! Lowers calls to the dialect's built-in functions and to the host's functions.

use std::sync::Arc;

use ordain_builtins::table::ELEMENT;
use ordain_builtins::{Arith, Body, Builtin, Datum, Fold, Shape};
use ordain_check::tree::{Aggregate, Expr, ExprKind, Extern, Selection, Source};
use ordain_check::{OpenElement, Type, build};
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::name::Scope;
use super::{Lowered, Lowering, element_of, read};
use crate::calls::bad_call;
use crate::silvertree::ast::{self, ExprKind as Ast, Op};
use crate::silvertree::{FUNCTIONS, scan, values};

/// Returns the text of a name or a dotted path such as `object.name`, or `None` for anything else.
fn path(expr: &ast::Expr) -> Option<String> {
    let name = |expr: &ast::Expr| {
        if let Ast::Name(name) = &expr.kind { Some(name.to_string()) } else { None }
    };
    let Ast::Chain(first, rest) = &expr.kind else { return name(expr) };
    let rest = rest.iter().map(|(op, part)| name(part).filter(|_| *op == Op::Dot));
    Some([name(first)].into_iter().chain(rest).collect::<Option<Vec<_>>>()?.join("."))
}

impl Lowering<'_, '_> {
    pub fn call(
        &mut self,
        name: &Name,
        written: &[ast::Expr],
        span: Span,
        scope: &Scope,
    ) -> Lowered {
        if let Some(host) =
            self.checker.externs().iter().find(|host| host.name == name.text).cloned()
        {
            return self.host_call(name, &host, written, span, scope);
        }
        if written.is_empty() && matches!(name.text.as_str(), "min" | "max") {
            return (build::number(0.0, span), Type::Number);
        }
        let overloads: Vec<_> =
            FUNCTIONS.iter().filter(|builtin| builtin.name == name.text).collect();
        let Some(&builtin) = overloads.iter().find(|builtin| builtin.takes(written.len())) else {
            if self.reported.insert(name.span) {
                let known = FUNCTIONS.iter().map(|builtin| builtin.name);
                bad_call(&mut self.checker, name, &overloads, written.len(), known, span);
            }
            return (build::invalid(span), Type::Any);
        };
        if let Body::Fold(fold) = builtin.body {
            return self.fold(builtin, fold, written, span, scope);
        }
        match builtin.name {
            "if" => return self.conditional(written, span, scope),
            "switch" => return self.switch(written, span, scope),
            _ => {}
        }
        let args = written.iter().enumerate().map(|(at, arg)| {
            match path(arg).filter(|_| at == 0 && builtin.name == "set") {
                Some(target) => {
                    (build::literal(target.as_str().into(), Type::Text, arg.span), Type::Text)
                }
                None => self.expr(arg, scope),
            }
        });
        let (args, expected): (Vec<_>, Vec<_>) = args.unzip();
        let args = args
            .into_iter()
            .enumerate()
            .map(|(at, arg)| self.shaped(arg, builtin.param(at).1))
            .collect();
        let value = self.apply(builtin, args, span);
        let first = expected.into_iter().next().unwrap_or(Type::Any);
        let expected = match builtin.name {
            "head" | "element" => element_of(first),
            "remove" => Type::list(element_of(first)),
            "loc" => Type::Loc,
            _ => value.ty.clone(),
        };
        (value, expected)
    }

    fn shaped(&mut self, value: Expr, shape: Shape) -> Expr {
        match shape {
            Shape::Number => self.integer(value),
            Shape::Bool => self.truth(value),
            Shape::Items => self.list(value),
            _ => self.any(value),
        }
    }

    fn apply(&mut self, builtin: &'static Builtin, args: Vec<Expr>, span: Span) -> Expr {
        let are_integers = args.iter().all(|arg| arg.ty == Type::Number);
        let ty = match (builtin.name, builtin.result) {
            (name @ ("min" | "max"), _) if are_integers && args.len() > 1 => {
                return self.checker.build().reduced(
                    if name == "min" { Arith::Min } else { Arith::Max },
                    args,
                    span,
                );
            }
            (_, Shape::Number) => Type::Number,
            (_, Shape::Items) => Type::list(Type::Any),
            _ => Type::Any,
        };
        self.checker.build().builtin(builtin, args, ty, span)
    }

    fn fold(
        &mut self,
        builtin: &Builtin,
        fold: Fold,
        args: &[ast::Expr],
        span: Span,
        scope: &Scope,
    ) -> Lowered {
        let name = match args {
            [_, name, _] => match self.element_name(name) {
                None => return (build::invalid(span), Type::Any),
                name => name,
            },
            _ => None,
        };
        let (list, expected) = self.expr(&args[0], scope);
        let (list, expected) = (self.list(list), element_of(expected));
        let open = self.checker.open_element(Type::Any);
        let OpenElement { element, index, .. } = open;
        let (term, of_term) = match (args[1..].last(), fold) {
            (Some(term), Fold::SortWith) => {
                self.expr(term, &Scope::Pair(element, &expected, scope))
            }
            (Some(term), _) if let Some(name) = name => {
                self.expr(term, &Scope::Named(name, element, &expected, scope))
            }
            (Some(term), _) => self.expr(term, &Scope::Element(element, &expected, scope)),
            (None, _) => {
                let [a, b] = [0.0, 1.0].map(|at| {
                    self.checker.build().builtin(
                        &ELEMENT,
                        vec![read(element, span), build::number(at, span)],
                        Type::Any,
                        span,
                    )
                });
                (self.binary(Op::Lt, a, b, span), Type::Number)
            }
        };
        self.checker.close_element(&open);
        let term =
            self.shaped(term, builtin.params[1..].last().map_or(Shape::Bool, |(_, shape)| *shape));
        let selection =
            Selection { element, ty: Type::Any, index, source: Source::List(list), filter: None };
        // The aggregate's result is never memoised, because `any` values of different types cannot
        // be compared as cache keys.
        let aggregate =
            ExprKind::Aggregate(Arc::new(Aggregate::new(fold, selection, vec![term], None)));
        let otherwise = match fold {
            Fold::Choose => Datum::Number(0.0),
            Fold::Find => Datum::NULL,
            _ => {
                let list = self.checker.build().node(aggregate, Type::list(Type::Any), span);
                return (list, Type::list(if fold == Fold::Map { of_term } else { expected }));
            }
        };
        let found = self.checker.build().node(aggregate, Type::Maybe(Type::Any.into()), span);
        let args = vec![found, build::literal(otherwise, Type::Any, span)];
        (self.checker.build().builtin(&values::FOUND_OR, args, Type::Any, span), expected)
    }

    /// Returns the name that a list function gives its element, or reports that `arg` is not one.
    fn element_name<'e>(&mut self, arg: &'e ast::Expr) -> Option<&'e str> {
        if let Ast::Text(name) = &arg.kind
            && scan::is_name(name)
        {
            return Some(name);
        }
        if self.reported.insert(arg.span) {
            let example = if let Ast::Name(name) = &arg.kind { name.as_str() } else { "n" };
            self.checker
                .reporter()
                .error(arg.span, "wrong-arguments", "expected a name for the element, in quotes")
                .hint(format!("write `'{example}'`"));
        }
        None
    }

    /// Lowers a call to a host function. Arguments are converted for number and bool parameters,
    /// and passed unchanged for all others.
    fn host_call(
        &mut self,
        name: &Name,
        host: &Extern,
        written: &[ast::Expr],
        span: Span,
        scope: &Scope,
    ) -> Lowered {
        if !self.checker.has_arity(name, host, written.len(), span) {
            return (build::invalid(span), Type::Any);
        }
        let (mut params, mut args) = (Vec::new(), Vec::new());
        for (arg, (param, ty)) in written.iter().zip(&host.params) {
            let (shape, ty) = if *ty == Type::Number {
                (Shape::Number, Type::Number)
            } else if *ty == Type::Bool {
                (Shape::Bool, Type::Bool)
            } else {
                (Shape::Item, Type::Any)
            };
            let (arg, _) = self.expr(arg, scope);
            args.push(self.shaped(arg, shape));
            params.push((param.clone(), ty));
        }
        let result = if host.result.is_scalar() { host.result.clone() } else { Type::Any };
        let function = Extern { params, result: result.clone(), name: host.name.clone(), ..*host };
        let value =
            self.checker.build().node(ExprKind::Extern(function.into(), args), result, span);
        let value = if value.ty == Type::Number {
            self.convert(&values::GIVEN, value, Type::Number)
        } else {
            value
        };
        (value, host.result.clone())
    }
}
