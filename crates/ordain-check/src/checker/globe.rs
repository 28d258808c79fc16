//! The globe dialect: Ordain's numbers, where a condition is a number too and names ignore letter case.

use ordain_builtins::{Arith, Body, Builtin, Compare, Shape, table};
use ordain_syntax::ast::{self, BinaryOp as Op, ExprKind as Ast};
use ordain_syntax::{Span, with_stack};

use super::operator::Run;
use super::{Checker, counted};
use crate::Type;
use crate::tree::{Expr, ExprKind, Mark};

/// The dialect's own names for Ordain's functions.
const RENAMED: [(&str, &str); 2] = [("absolute", "abs"), ("range", "clamp")];

fn functions() -> impl Iterator<Item = &'static Builtin> {
    let is_scalar = |shape| matches!(shape, Shape::Number | Shape::Bool);
    table::all().filter(move |builtin| {
        matches!(builtin.body, Body::If)
            || (is_scalar(builtin.result)
                && builtin.params.iter().all(|(_, shape)| is_scalar(*shape)))
    })
}

pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    functions().map(|builtin| builtin.name).chain(RENAMED.map(|(name, _)| name))
}

impl Checker<'_> {
    pub(super) fn globe_number(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.globe(expr);
        self.as_number(value)
    }

    fn globe_truth(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.globe(expr);
        self.as_truth(value)
    }

    /// 1 or 0 for a bool.
    pub(super) fn as_number(&mut self, value: Expr) -> Expr {
        let span = value.span;
        match value.ty {
            Type::Bool => self.choice(
                value,
                Self::number(1.0, span),
                Self::number(0.0, span),
                Type::Number,
                span,
            ),
            _ => self.coerce(value, &Type::Number),
        }
    }

    /// Any number but 0 is true.
    pub(super) fn as_truth(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Bool {
            return value;
        }
        let (span, number) = (value.span, self.coerce(value, &Type::Number));
        self.compare(Compare::Ne, number, Self::number(0.0, span), span)
    }

    fn globe(&mut self, expr: &ast::Expr) -> Expr {
        let value = with_stack(|| self.globe_node(expr));
        let mark = if value.ty == Type::Bool { Mark::Truth } else { Self::mark_of(expr) };
        Expr { span: expr.span, ..value.marked(mark) }
    }

    fn globe_node(&mut self, expr: &ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Ast::Number(_) | Ast::Dice { .. } | Ast::Error => self.maybe(expr),
            Ast::Name(name) => {
                self.input(name, span).unwrap_or_else(|| self.unknown_property(name, span))
            }
            Ast::Field(owner, name) => self.dotted_input(owner, name, span).unwrap_or_else(|| {
                let object = self.globe(owner).marked(Mark::Hidden);
                let parts =
                    if let Type::Record(parts) = &object.ty { parts.to_vec() } else { Vec::new() };
                let spelled =
                    parts.iter().find(|(part, _)| part.to_lowercase() == name.text.to_lowercase());
                let text = spelled.map_or(&name.text, |(part, _)| part).clone();
                self.field_named(object, &ast::Name { text, span: name.span }, span)
            }),
            Ast::Negate(inner) => {
                let inner = self.globe_number(inner);
                self.arith(Arith::Sub, Self::number(0.0, span), inner, span)
            }
            Ast::Not(inner) => {
                let inner = self.globe_truth(inner);
                self.not(inner, span)
            }
            Ast::Chain(first, rest) => {
                let (mut run, mut left) = (Run::default(), self.globe(first));
                for (op, right) in rest {
                    let value = self.globe(right);
                    left = self.globe_binary(*op, left, value, first.span.to(right.span));
                    left = self.lengthen(&mut run, left);
                }
                self.end_run(run, left, span)
            }
            Ast::Call(name, args) => self.globe_call(name, args, span),
            _ => self.no_number(span),
        }
    }

    fn no_number(&mut self, span: Span) -> Expr {
        self.error(span, "type-mismatch", "the globe dialect has only numbers")
            .hint("text, lists and ranges belong to the Ordain language");
        Self::invalid(span)
    }

    fn unknown_property(&mut self, name: &str, span: Span) -> Expr {
        let ends_so = |known: &&str| {
            known.rsplit_once('.').is_some_and(|(_, last)| last.eq_ignore_ascii_case(name))
        };
        let known = self.offered_names().flat_map(|known| known.split('.').next());
        let home = self.offered_names().find(ends_so);
        let mut report = self.error(span, "unknown-name", format!("unknown name `{name}`"));
        if let Some(home) = home {
            report.hint(format!("did you mean `{home}`?"));
        } else if function_names().any(|function| function.eq_ignore_ascii_case(name)) {
            report.hint(format!("to call it, write `{name}(…)`"));
        } else {
            report.nearest(name, known);
        }
        Self::invalid(span)
    }

    fn globe_binary(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        if let Op::And | Op::Or | Op::Xor = op {
            let (a, b) = (self.as_truth(a), self.as_truth(b));
            return self.logic(op, a, b, span);
        }
        let (a, b) = (self.as_number(a), self.as_number(b));
        match op {
            Op::Eq => self.compare(Compare::Eq, a, b, span),
            Op::Ne => self.compare(Compare::Ne, a, b, span),
            Op::Lt => self.compare(Compare::Lt, a, b, span),
            Op::Le => self.compare(Compare::Le, a, b, span),
            Op::Gt => self.compare(Compare::Gt, a, b, span),
            Op::Ge => self.compare(Compare::Ge, a, b, span),
            Op::Add => self.arith(Arith::Add, a, b, span),
            Op::Sub => self.arith(Arith::Sub, a, b, span),
            Op::Mul => self.arith(Arith::Mul, a, b, span),
            Op::Div => self.arith(Arith::Div, a, b, span),
            Op::Rem => self.arith(Arith::Rem, a, b, span),
            Op::Pow => self.arith(Arith::Pow, a, b, span),
            _ => self.no_number(span),
        }
    }

    fn globe_call(&mut self, name: &ast::Name, written: &[ast::Expr], span: Span) -> Expr {
        let args: Vec<_> = written.iter().map(|arg| self.globe(arg)).collect();
        let lower = name.text.to_lowercase();
        if let Some(host) =
            self.externs.iter().find(|host| host.name.to_lowercase() == lower).cloned()
        {
            if !self.has_arity(name, &host.params, args.len(), span) {
                return Self::invalid(span);
            }
            let args = args
                .into_iter()
                .zip(&host.params)
                .map(|(arg, (_, ty))| self.as_scalar(arg, ty))
                .collect();
            return self.node(ExprKind::Extern(host.clone(), args), host.result.clone(), span);
        }
        let ours =
            RENAMED.iter().find(|(theirs, _)| *theirs == lower).map_or(&*lower, |(_, ours)| ours);
        let overloads: Vec<_> = functions().filter(|builtin| builtin.name == ours).collect();
        let Some(&builtin) = overloads.iter().find(|builtin| builtin.takes(args.len())) else {
            self.bad_call(name, &overloads, args.len(), function_names(), span);
            return Self::invalid(span);
        };
        let type_of = |shape| if shape == Shape::Bool { Type::Bool } else { Type::Number };
        let args = args
            .into_iter()
            .enumerate()
            .map(|(at, arg)| self.as_scalar(arg, &type_of(builtin.param(at).1)));
        let args = args.collect();
        self.apply(builtin, args, type_of(builtin.result), span)
    }

    fn as_scalar(&mut self, value: Expr, ty: &Type) -> Expr {
        let value = if *ty == Type::Bool { self.as_truth(value) } else { self.as_number(value) };
        self.coerce(value, ty)
    }

    /// Reports a call, in another dialect, that none of its `overloads` takes.
    pub(super) fn bad_call(
        &mut self,
        name: &ast::Name,
        overloads: &[&Builtin],
        given: usize,
        known: impl Iterator<Item = &'static str>,
        span: Span,
    ) {
        let written = &name.text;
        if overloads.is_empty() {
            let known = self
                .externs
                .iter()
                .map(|host| host.name.as_str())
                .chain(known.map(|name| name as &str));
            self.reporter
                .error(name.span, "unknown-function", format!("unknown function `{written}`"))
                .nearest(written, known);
            return;
        }
        let form = |builtin: &&Builtin| {
            format!("`{written}{}`", &builtin.signature()[builtin.name.len()..])
        };
        let forms: Vec<_> = overloads.iter().map(form).collect();
        self.error(
            span,
            "wrong-arguments",
            format!("`{written}` cannot take {}", counted(given, "argument")),
        )
        .hint(format!("write {}", forms.join(" or ")));
    }
}
