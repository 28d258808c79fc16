//! The globe dialect. It has Ordain's arithmetic, but conditions are numbers too, and names are
//! case-insensitive.

use ordain_builtins::{Arith, Body, Builtin, Compare, Shape, table};
use ordain_check::build::{self, Run};
use ordain_check::tree::{Expr, ExprKind, Function, Mark};
use ordain_check::{
    Checked, Conventions, FormulaChecker, HostInputs, Program, Type, check_formula_with,
};
use ordain_syntax::ast::{self, BinaryOp as Op, ExprKind as Ast};
use ordain_syntax::{Grammar, Reporter, Source, Span, parse_formula_with, with_stack};

use crate::calls::bad_call;

/// Aliases for built-in functions, as pairs of the dialect's name and Ordain's name.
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

pub(crate) const CONVENTIONS: Conventions =
    Conventions { is_decimal: false, ignores_case: true, any_to_number: None };

const GRAMMAR: Grammar = Grammar { is_plain_formula: true, accepted_signs: &["<>", "−", "–"] };

pub(crate) fn check(program: &Program, file: &Source, host: &HostInputs) -> Checked<Function> {
    let parse =
        |nesting, reporter: &mut Reporter| parse_formula_with(GRAMMAR, 0, nesting, reporter);
    check_formula_with(program, file, host, parse, |checker, tree| {
        Lowering { checker, host }.lower_number(tree)
    })
}

struct Lowering<'c, 'a> {
    checker: FormulaChecker<'c, 'a>,
    host: &'c HostInputs,
}

impl Lowering<'_, '_> {
    fn as_number(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Bool {
            self.checker.build().bool_to_number(value)
        } else {
            self.checker.coerce(value, &Type::Number)
        }
    }

    /// Converts a value to a bool. Any number other than 0 is true.
    fn as_truth(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Bool {
            return value;
        }
        let number = self.checker.coerce(value, &Type::Number);
        self.checker.build().is_nonzero(number)
    }

    fn lower_number(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.lower(expr);
        self.as_number(value)
    }

    fn lower_truth(&mut self, expr: &ast::Expr) -> Expr {
        let value = self.lower(expr);
        self.as_truth(value)
    }

    fn lower(&mut self, expr: &ast::Expr) -> Expr {
        let value = with_stack(|| self.lower_node(expr));
        let mark = if value.ty == Type::Bool { Mark::Truth } else { Mark::of_syntax(expr) };
        Expr { span: expr.span, ..value.marked(mark) }
    }

    fn lower_node(&mut self, expr: &ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Ast::Number(_) | Ast::Dice { .. } | Ast::Error => self.checker.expr(expr),
            Ast::Name(name) => {
                self.checker.input(name, span).unwrap_or_else(|| self.unknown_property(name, span))
            }
            Ast::Field(owner, name) => {
                self.checker.dotted_input(owner, name, span).unwrap_or_else(|| {
                    let object = self.lower(owner).marked(Mark::Hidden);
                    let parts = if let Type::Record(parts) = &object.ty {
                        parts.to_vec()
                    } else {
                        Vec::new()
                    };
                    let spelled = parts
                        .iter()
                        .find(|(part, _)| part.to_lowercase() == name.text.to_lowercase());
                    let text = spelled.map_or(&name.text, |(part, _)| part).clone();
                    self.checker.field(object, &ast::Name { text, span: name.span }, span)
                })
            }
            Ast::Negate(inner) => {
                let inner = self.lower_number(inner);
                self.checker.build().arith(Arith::Sub, build::number(0.0, span), inner, span)
            }
            Ast::Not(inner) => {
                let inner = self.lower_truth(inner);
                self.checker.build().not(inner, span)
            }
            Ast::Chain(first, rest) => {
                let (mut run, mut left) = (Run::default(), self.lower(first));
                for (op, right) in rest {
                    let value = self.lower(right);
                    left = self.lower_binary(*op, left, value, first.span.to(right.span));
                    left = self.checker.build().lengthen(&mut run, left);
                }
                self.checker.build().end_run(run, left, span)
            }
            Ast::Call(name, args) => self.lower_call(name, args, span),
            _ => self.no_number(span),
        }
    }

    fn no_number(&mut self, span: Span) -> Expr {
        self.checker
            .reporter()
            .error(span, "type-mismatch", "the globe dialect has only numbers")
            .hint("text, lists and ranges belong to the Ordain language");
        build::invalid(span)
    }

    fn unknown_property(&mut self, name: &str, span: Span) -> Expr {
        let ends_so = |known: &&str| {
            known.rsplit_once('.').is_some_and(|(_, last)| last.eq_ignore_ascii_case(name))
        };
        let known = self.host.names().flat_map(|known| known.split('.').next());
        let home = self.host.names().find(ends_so);
        let mut report =
            self.checker.reporter().error(span, "unknown-name", format!("unknown name `{name}`"));
        if let Some(home) = home {
            report.hint(format!("did you mean `{home}`?"));
        } else if function_names().any(|function| function.eq_ignore_ascii_case(name)) {
            report.hint(format!("to call it, write `{name}(…)`"));
        } else {
            report.nearest(name, known);
        }
        build::invalid(span)
    }

    fn lower_binary(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        if let Op::And | Op::Or | Op::Xor = op {
            let (a, b) = (self.as_truth(a), self.as_truth(b));
            return self.checker.build().logic(op, a, b, span);
        }
        let (a, b) = (self.as_number(a), self.as_number(b));
        match op {
            Op::Eq => self.checker.build().compare(Compare::Eq, a, b, span),
            Op::Ne => self.checker.build().compare(Compare::Ne, a, b, span),
            Op::Lt => self.checker.build().compare(Compare::Lt, a, b, span),
            Op::Le => self.checker.build().compare(Compare::Le, a, b, span),
            Op::Gt => self.checker.build().compare(Compare::Gt, a, b, span),
            Op::Ge => self.checker.build().compare(Compare::Ge, a, b, span),
            Op::Add => self.checker.build().arith(Arith::Add, a, b, span),
            Op::Sub => self.checker.build().arith(Arith::Sub, a, b, span),
            Op::Mul => self.checker.build().arith(Arith::Mul, a, b, span),
            Op::Div => self.checker.build().arith(Arith::Div, a, b, span),
            Op::Rem => self.checker.build().arith(Arith::Rem, a, b, span),
            Op::Pow => self.checker.build().arith(Arith::Pow, a, b, span),
            _ => self.no_number(span),
        }
    }

    fn lower_call(&mut self, name: &ast::Name, written: &[ast::Expr], span: Span) -> Expr {
        let args: Vec<_> = written.iter().map(|arg| self.lower(arg)).collect();
        let lower = name.text.to_lowercase();
        if let Some(host) =
            self.checker.externs().iter().find(|host| host.name.to_lowercase() == lower).cloned()
        {
            if !self.checker.has_arity(name, &host, args.len(), span) {
                return build::invalid(span);
            }
            let args = args
                .into_iter()
                .zip(&host.params)
                .map(|(arg, (_, ty))| self.as_scalar(arg, ty))
                .collect();
            return self.checker.build().node(
                ExprKind::Extern(host.clone(), args),
                host.result.clone(),
                span,
            );
        }
        let ours =
            RENAMED.iter().find(|(theirs, _)| *theirs == lower).map_or(&*lower, |(_, ours)| ours);
        let overloads: Vec<_> = functions().filter(|builtin| builtin.name == ours).collect();
        let Some(&builtin) = overloads.iter().find(|builtin| builtin.takes(args.len())) else {
            bad_call(&mut self.checker, name, &overloads, args.len(), function_names(), span);
            return build::invalid(span);
        };
        let type_of = |shape| if shape == Shape::Bool { Type::Bool } else { Type::Number };
        let args = args
            .into_iter()
            .enumerate()
            .map(|(at, arg)| self.as_scalar(arg, &type_of(builtin.param(at).1)));
        let args = args.collect();
        self.checker.call(builtin, args, type_of(builtin.result), span)
    }

    fn as_scalar(&mut self, value: Expr, ty: &Type) -> Expr {
        let value = if *ty == Type::Bool { self.as_truth(value) } else { self.as_number(value) };
        self.checker.coerce(value, ty)
    }
}
