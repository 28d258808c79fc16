//! The syntax tree of a Silver Tree formula.

use ecow::EcoString;
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum ExprKind {
    Integer(i32),
    Text(EcoString),
    /// A string with embedded `{formulas}`. The literal pieces between them are `Text` nodes.
    Template(Vec<Expr>),
    Name(EcoString),
    List(Vec<Expr>),
    Call(Name, Vec<Expr>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// A left-associative sequence of binary operators that have the same precedence.
    Chain(Box<Expr>, Vec<(Op, Expr)>),
    Where(Box<Expr>, Vec<(Name, Expr)>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    In,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
    Dice,
    Dot,
    /// `left[right]`, where the span of `right` includes the brackets.
    Index,
}
