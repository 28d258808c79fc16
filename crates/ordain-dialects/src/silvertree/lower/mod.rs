//! Lowers a Silver Tree syntax tree to the checker's typed tree.
//!
//! An expression that is certainly an integer gets the type `Number`, so that it can be vectorised.
//! Values of unknown type get `any`. Type errors are faults at run time, and so do not stop a
//! well-formed formula from compiling.

mod branch;
mod call;
mod name;

use std::collections::BTreeSet;

use ordain_builtins::table::ELEMENT;
use ordain_builtins::{Arith, Builtin, Compare, Datum};
use ordain_check::build::{self, Run};
use ordain_check::tree::{Expr, ExprKind, Local, Mark};
use ordain_check::{FormulaChecker, HostInputs, Type};
use ordain_syntax::{Span, with_stack};

use self::name::Scope;
use crate::silvertree::ast::{self, ExprKind as Ast, Op};
use crate::silvertree::values;

/// The most nodes by which a formula may grow when each `where` binding is inlined at every use.
const MOST_GROWTH: usize = 200_000;

struct Lowering<'c, 'a> {
    checker: FormulaChecker<'c, 'a>,
    host: &'c HostInputs,
    /// How many more syntax nodes may be lowered before the formula is rejected as too large.
    budget: usize,
    /// Set while lowering a branch that may never run. Unknown names in it are reported at run time
    /// instead of now.
    is_quiet: bool,
    /// The spans of the names already reported. A name may be lowered many times, but is reported
    /// once.
    reported: BTreeSet<Span>,
}

/// A lowered expression, and the type that the host's example inputs suggest it will have. That
/// expected type affects only warnings.
type Lowered = (Expr, Type);

pub fn lower<'c>(checker: FormulaChecker<'c, '_>, host: &'c HostInputs, tree: &ast::Expr) -> Expr {
    let budget = MOST_GROWTH + 2 * tree.span.range().len();
    let mut lowering =
        Lowering { checker, host, budget, is_quiet: false, reported: BTreeSet::new() };
    let (value, _) = lowering.expr(tree, &Scope::Inputs);
    if lowering.budget == 0 {
        let message =
            format!("with each `where` written out, this grows by more than {MOST_GROWTH} parts");
        lowering
            .checker
            .reporter()
            .error(tree.span, "limit", message)
            .hint("a binding is evaluated anew at each use");
    }
    lowering.any(value)
}

impl Lowering<'_, '_> {
    fn expr(&mut self, expr: &ast::Expr, scope: &Scope) -> Lowered {
        self.budget = self.budget.saturating_sub(1);
        if self.budget == 0 {
            return (build::invalid(expr.span), Type::Any);
        }
        let (value, expected) = with_stack(|| self.node(expr, scope));
        let mark = match &expr.kind {
            Ast::Integer(_) | Ast::Text(_) => Mark::Literal,
            Ast::Negate(inner) if matches!(inner.kind, Ast::Integer(_)) => Mark::Literal,
            Ast::List(items)
                if items.iter().all(|item| matches!(item.kind, Ast::Integer(_) | Ast::Text(_))) =>
            {
                Mark::Literal
            }
            _ if value.ty == Type::Bool => Mark::Truth,
            _ => Mark::Value,
        };
        (Expr { span: expr.span, ..value.marked(mark) }, expected)
    }

    fn node(&mut self, expr: &ast::Expr, scope: &Scope) -> Lowered {
        let span = expr.span;
        let value = match &expr.kind {
            Ast::Integer(integer) => build::number((*integer).into(), span),
            Ast::Text(text) => build::literal(Datum::Text(text.clone()), Type::Text, span),
            Ast::Template(parts) => {
                let parts = parts.iter().map(|part| {
                    let (part, _) = self.expr(part, scope);
                    match self.any(part) {
                        part if matches!(part.ty, Type::Number | Type::Text) => part,
                        part => self.convert(&values::AS_TEXT, part, Type::Text),
                    }
                });
                let parts = parts.collect();
                self.checker.build().template(parts, span)
            }
            Ast::Name(name) => return self.name(name, span, scope),
            Ast::List(items) => {
                let (items, expected): (Vec<_>, Vec<_>) =
                    items.iter().map(|item| self.expr(item, scope)).unzip();
                let items = items.into_iter().map(|item| self.any(item)).collect();
                let list =
                    self.checker.build().node(ExprKind::list(items), Type::list(Type::Any), span);
                return (
                    list,
                    Type::list(expected.into_iter().reduce(either).unwrap_or(Type::Any)),
                );
            }
            Ast::Call(name, args) => return self.call(name, args, span, scope),
            Ast::Negate(inner) => {
                let (inner, _) = self.expr(inner, scope);
                self.binary(Op::Sub, build::number(0.0, span), inner, span)
            }
            Ast::Not(inner) => {
                let (inner, _) = self.expr(inner, scope);
                let inner = self.truth(inner);
                self.checker.build().not(inner, span)
            }
            Ast::Chain(first, rest) if matches!(rest[..], [(Op::Dot | Op::Index, _), ..]) => {
                return self.dots(first, rest, scope);
            }
            Ast::Chain(first, rest) => {
                let (mut run, (mut left, mut expected)) = (Run::default(), self.expr(first, scope));
                for (op, right) in rest {
                    let (value, more) = self.expr(right, scope);
                    left = self.binary(*op, left, value, first.span.to(right.span));
                    left = self.checker.build().lengthen(&mut run, left);
                    expected = if *op == Op::Add { either(expected, more) } else { Type::Number };
                }
                return (self.checker.build().end_run(run, left, span), expected);
            }
            Ast::Where(body, bindings) => return self.bind(body, bindings, scope),
        };
        let expected = if value.ty == Type::Text { Type::Text } else { Type::Number };
        (value, expected)
    }

    fn binary(&mut self, op: Op, a: Expr, b: Expr, span: Span) -> Expr {
        let [is_a, is_b] = [&a, &b].map(|side| matches!(side.ty, Type::Number | Type::Bool));
        match op {
            Op::Add if !is_a && !is_b => {
                return self.checker.build().builtin(&values::PLUS, vec![a, b], Type::Any, span);
            }
            Op::Eq | Op::Ne if !is_a || !is_b => {
                let sides = vec![self.any(a), self.any(b)];
                let equal = self.checker.build().builtin(&values::EQUAL, sides, Type::Bool, span);
                return if op == Op::Eq { equal } else { self.checker.build().not(equal, span) };
            }
            Op::In => {
                let sides = vec![self.any(a), self.list(b)];
                return self.checker.build().builtin(&values::IS_IN, sides, Type::Bool, span);
            }
            Op::Index => {
                let sides = vec![self.list(a), self.integer(b)];
                return self.checker.build().builtin(&ELEMENT, sides, Type::Any, span);
            }
            // `and` and `or` do not short-circuit in this dialect, so they become `min` and `max`.
            Op::And | Op::Or => {
                let [a, b] = [a, b].map(|side| {
                    let side = self.truth(side);
                    self.any(side)
                });
                let both = self.checker.build().arith(
                    if op == Op::And { Arith::Min } else { Arith::Max },
                    a,
                    b,
                    span,
                );
                return self.checker.build().is_nonzero(both);
            }
            _ => {}
        }
        let (a, b) = (self.integer(a), self.integer(b));
        let checker = &mut self.checker;
        let exact = match op {
            Op::Add => checker.build().arith(Arith::Add, a, b, span),
            Op::Sub => checker.build().arith(Arith::Sub, a, b, span),
            Op::Mul => checker.build().arith(Arith::Mul, a, b, span),
            Op::Div => checker.build().arith(Arith::Div, a, b, span),
            Op::Dice => checker.dice(a, b, span),
            Op::Rem => {
                return checker.build().builtin(&values::REMAINDER, vec![a, b], Type::Number, span);
            }
            Op::Pow => {
                return checker.build().builtin(&values::POWER, vec![a, b], Type::Number, span);
            }
            Op::Lt => return checker.build().compare(Compare::Lt, a, b, span),
            Op::Le => return checker.build().compare(Compare::Le, a, b, span),
            Op::Gt => return checker.build().compare(Compare::Gt, a, b, span),
            Op::Ge => return checker.build().compare(Compare::Ge, a, b, span),
            Op::Ne => return checker.build().compare(Compare::Ne, a, b, span),
            Op::Eq | Op::And | Op::Or | Op::In | Op::Dot | Op::Index => {
                return checker.build().compare(Compare::Eq, a, b, span);
            }
        };
        checker.build().builtin(&values::WHOLE, vec![exact], Type::Number, span)
    }

    fn convert(&mut self, conversion: &'static Builtin, value: Expr, ty: Type) -> Expr {
        let span = value.span;
        self.checker.build().builtin(conversion, vec![value], ty, span)
    }

    /// Makes a value usable as an `any`. A bool becomes 0 or 1, and other values need no
    /// conversion.
    fn any(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Bool { self.checker.build().bool_to_number(value) } else { value }
    }

    fn integer(&mut self, value: Expr) -> Expr {
        match self.any(value) {
            value if value.ty == Type::Number => value,
            value => self.convert(&values::AS_INTEGER, value, Type::Number),
        }
    }

    fn truth(&mut self, value: Expr) -> Expr {
        if value.ty == Type::Bool {
            value
        } else if value.ty == Type::Number {
            self.checker.build().is_nonzero(value)
        } else {
            self.convert(&values::AS_TRUTH, value, Type::Bool)
        }
    }

    fn list(&mut self, value: Expr) -> Expr {
        match self.any(value) {
            value if matches!(value.ty, Type::List(_)) => value,
            value => self.convert(&values::AS_LIST, value, Type::list(Type::Any)),
        }
    }

    /// Builds an `if`. If its branches differ in type, the result has the type `any`.
    fn choice(&mut self, condition: Expr, a: Expr, b: Expr, span: Span) -> Expr {
        let (condition, a, b) = (self.truth(condition), self.any(a), self.any(b));
        let ty = if a.ty == b.ty { a.ty.clone() } else { Type::Any };
        self.checker.build().choice(condition, a, b, ty, span)
    }
}

fn read(local: Local, span: Span) -> Expr {
    Expr::new(ExprKind::Local(local), Type::Any, span)
}

fn either(a: Type, b: Type) -> Type {
    if a == b { a } else { Type::Any }
}

/// Returns the expected type of a list's elements. An object counts as a list of just that object.
fn element_of(list: Type) -> Type {
    if let Type::List(element) = &list {
        Type::clone(element)
    } else if matches!(list, Type::Record(_) | Type::Loc) {
        list
    } else {
        Type::Any
    }
}
