//! A fast path for one call of a formula that is all numbers. It needs no scratch memory.
//!
//! As in the batch kernels, a fault propagates as a number that is not finite, and the row
//! evaluator then computes the real answer. So a false alarm costs only time.

use std::hint::select_unpredictable;

use ordain_builtins::lanes::taint;
use ordain_builtins::{Arith, Body, Compare, Datum, Math};
use ordain_check::Type;
use ordain_check::tree::{Expr, ExprKind, Function, Local};

/// The size limits of the fast path. Larger formulas gain little, and could overflow the stack.
const MOST_NODES: u32 = 2000;
const MOST_DEPTH: u32 = 100;
const MOST_BINDINGS: usize = 64;

pub struct Quick(Operand);

/// The inputs, and the variables as a linked list on the call stack, which ends with the random
/// key.
struct Env<'a> {
    inputs: &'a [f64],
    value: f64,
    outer: Option<&'a Env<'a>>,
}

/// A compiled subexpression, with bools as 1 or 0. Constants and linear functions of one input are
/// computed inline, which saves a call.
enum Operand {
    Constant(f64),
    Line(Line),
    Node(Box<dyn Fn(&Env) -> f64 + Send + Sync>),
}

/// A linear function of one input: `inputs[input] * scale + offset`.
#[derive(Clone, Copy)]
struct Line {
    input: usize,
    scale: f64,
    offset: f64,
}

impl Line {
    #[inline(always)]
    fn get(self, env: &Env) -> f64 {
        env.inputs.get(self.input).unwrap_or(&0.0) * self.scale + self.offset
    }
}

impl Operand {
    #[inline(always)]
    fn get(&self, env: &Env) -> f64 {
        match *self {
            Self::Constant(number) => number,
            Self::Line(line) => line.get(env),
            Self::Node(ref run) => run(env),
        }
    }

    /// Returns a constant or linear operand as a `Line`, so that a node which has only such
    /// operands need not match on their variants at run time.
    fn as_line(&self) -> Option<Line> {
        match *self {
            Self::Constant(offset) => Some(Line { input: usize::MAX, scale: 0.0, offset }),
            Self::Line(line) => Some(line),
            Self::Node(_) => None,
        }
    }
}

fn node(run: impl Fn(&Env) -> f64 + Send + Sync + 'static) -> Operand {
    Operand::Node(Box::new(run))
}

impl Quick {
    /// Compiles `body`, the function's body. Returns `None` if it is too large or not all numbers.
    pub fn new(function: &Function, body: &Expr) -> Option<Self> {
        let inputs = function.header.params.len();
        let mut builder = Builder { inputs, bound: vec![Local(inputs as u32)], bindings: 0 };
        (body.cost.size <= MOST_NODES && body.cost.depth <= MOST_DEPTH)
            .then(|| builder.operand(body))?
            .map(Self)
    }

    /// Evaluates the formula. A result that is not finite means that the row evaluator must be
    /// used.
    #[inline]
    pub fn run(&self, inputs: &[f64], key: f64) -> f64 {
        let result = self.0.get(&Env { inputs, value: key, outer: None });
        // An input that is not finite poisons the result. Adding zero also turns -0 into 0.
        result + (taint(inputs.iter().fold(0.0, |total, input| total + input)) + 0.0)
    }
}

struct Builder {
    inputs: usize,
    /// The variables in scope, outermost first.
    bound: Vec<Local>,
    bindings: usize,
}

impl Builder {
    fn all<const N: usize>(&mut self, parts: &[Expr; N]) -> Option<[Operand; N]> {
        parts.iter().map(|part| self.operand(part)).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    fn operand(&mut self, expr: &Expr) -> Option<Operand> {
        if !matches!(expr.ty, Type::Number | Type::Bool) {
            return None;
        }
        Some(match &expr.kind {
            ExprKind::Literal(Datum::Word(truth)) => Operand::Constant((*truth).into()),
            ExprKind::Literal(number) => Operand::Constant(number.number()),
            &ExprKind::Local(Local(input))
                if (input as usize) < self.inputs && expr.ty == Type::Number =>
            {
                Operand::Line(Line { input: input as usize, scale: 1.0, offset: 0.0 })
            }
            ExprKind::Local(local) => {
                let steps = self.bound.iter().rev().position(|bound| bound == local)?;
                node(move |env| (0..steps).fold(env, |env, _| env.outer.unwrap_or(env)).value)
            }
            ExprKind::Arith(op, pair) => self.arith(*op, pair)?,
            ExprKind::Compare(op, pair) => {
                select(*op, self.all(pair)?, [1.0, 0.0].map(Operand::Constant))
            }
            ExprKind::Not(inner) => self.choice(inner, [0.0, 1.0].map(Operand::Constant))?,
            ExprKind::And(pair) => {
                let second = self.operand(&pair[1])?;
                self.choice(&pair[0], [second, Operand::Constant(0.0)])?
            }
            ExprKind::Or(pair) => {
                let second = self.operand(&pair[1])?;
                self.choice(&pair[0], [Operand::Constant(1.0), second])?
            }
            ExprKind::If(parts) => {
                let branches = [self.operand(&parts[1])?, self.operand(&parts[2])?];
                self.choice(&parts[0], branches)?
            }
            ExprKind::Let(bindings, body) => self.bind(bindings, body)?,
            ExprKind::Builtin(builtin, args) if let Body::Math(math) = builtin.body => {
                let args = args.iter().map(|arg| self.operand(arg)).collect::<Option<Vec<_>>>()?;
                node(move |env| {
                    let (mut numbers, mut poison) = ([0.0; Math::MOST_ARGS], 0.0);
                    for (number, arg) in numbers.iter_mut().zip(&args) {
                        *number = arg.get(env);
                        poison += taint(*number);
                    }
                    if poison == 0.0 { (math.scalar)(&numbers) } else { poison }
                })
            }
            ExprKind::Tick
            | ExprKind::Seed
            | ExprKind::Field(..)
            | ExprKind::Id(_)
            | ExprKind::Member(..)
            | ExprKind::Lookup { .. }
            | ExprKind::Builtin(..)
            | ExprKind::Call(..)
            | ExprKind::Extern(..)
            | ExprKind::List(_)
            | ExprKind::Template(_)
            | ExprKind::Aggregate(_)
            | ExprKind::HeldLines(..)
            | ExprKind::Lottery(..)
            | ExprKind::Access(..)
            | ExprKind::Reason(..)
            | ExprKind::Switch(_) => return None,
        })
    }

    fn choice(&mut self, condition: &Expr, branches: [Operand; 2]) -> Option<Operand> {
        Some(match &condition.kind {
            ExprKind::Compare(op, pair) => select(*op, self.all(pair)?, branches),
            _ => select(Compare::Ne, [self.operand(condition)?, Operand::Constant(0.0)], branches),
        })
    }

    fn bind(&mut self, bindings: &[(Local, Expr)], body: &Expr) -> Option<Operand> {
        let [(local, value), later @ ..] = bindings else { return self.operand(body) };
        self.bindings += 1;
        let value = self.operand(value).filter(|_| self.bindings <= MOST_BINDINGS)?;
        self.bound.push(*local);
        let body = self.bind(later, body)?;
        self.bound.pop();
        Some(node(move |env| {
            let value = value.get(env);
            body.get(&Env { inputs: env.inputs, value, outer: Some(env) }) + taint(value)
        }))
    }

    fn arith(&mut self, op: Arith, pair: &[Expr; 2]) -> Option<Operand> {
        use Arith::{Add, Div, Mul, Sub};
        // Fuse `(a first b) op c` into one node, unless `a first b` folds into a `Line`.
        if let (Add | Sub | Mul, ExprKind::Arith(first @ (Add | Sub | Mul | Div), inner)) =
            (op, &pair[0].kind)
        {
            let (first, [a, b], c) = (*first, self.all(inner)?, self.operand(&pair[1])?);
            return Some(match line(first, &a, &b) {
                Some(left) => binary(op, left, c),
                None => crate::specialise!(first in Arith::{Add, Sub, Mul, Div} as FIRST => {
                    crate::specialise!(op in Arith::{Add, Sub, Mul} as OP => {
                        node(move |env| OP.apply(apply(FIRST, a.get(env), b.get(env)), c.get(env)))
                    }, else return None)
                }, else return None),
            });
        }
        self.all(pair).map(|[a, b]| binary(op, a, b))
    }
}

#[inline(always)]
fn apply(op: Arith, a: f64, b: f64) -> f64 {
    match op {
        Arith::Add | Arith::Sub | Arith::Mul => op.apply(a, b),
        _ if (a - b).is_finite() => op.apply(a, b),
        _ => f64::NAN,
    }
}

fn binary(op: Arith, a: Operand, b: Operand) -> Operand {
    line(op, &a, &b).unwrap_or_else(|| {
        crate::specialise!(op in Arith::{Add, Sub, Mul, Div, Rem, Pow, Min, Max} as OP => {
            match (a.as_line(), &b) {
                (Some(a), &Operand::Constant(b)) => node(move |env| apply(OP, a.get(env), b)),
                (Some(a), &Operand::Line(b)) => node(move |env| apply(OP, a.get(env), b.get(env))),
                _ => node(move |env| apply(OP, a.get(env), b.get(env))),
            }
        })
    })
}

/// Folds `a op b` into a `Line`, if that rounds exactly as the separate operations would.
fn line(op: Arith, a: &Operand, b: &Operand) -> Option<Operand> {
    let (input, scale, by, is_flipped) = match (a, b) {
        (&Operand::Line(Line { input, scale, offset: 0.0 }), &Operand::Constant(by)) => {
            (input, scale, by, false)
        }
        (&Operand::Constant(by), &Operand::Line(Line { input, scale, offset: 0.0 })) => {
            (input, scale, by, true)
        }
        _ => return None,
    };
    let is_power_of_two = by.to_bits() << 12 == 0 && by.is_normal() && by.recip().is_normal();
    let (scale, offset) = match (op, is_flipped) {
        (Arith::Add, _) => (scale, by),
        (Arith::Sub, false) => (scale, -by),
        (Arith::Sub, true) => (-scale, by),
        (Arith::Mul, _) if scale.abs() == 1.0 => (scale * by, 0.0),
        (Arith::Div, false) if scale.abs() == 1.0 && is_power_of_two => (scale / by, 0.0),
        _ => return None,
    };
    Some(Operand::Line(Line { input, scale, offset }))
}

fn select(op: Compare, [a, b]: [Operand; 2], [yes, no]: [Operand; 2]) -> Operand {
    if let (Some(a), &Operand::Constant(b), Some(yes), Some(no)) =
        (a.as_line(), &b, yes.as_line(), no.as_line())
    {
        return crate::specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => node(move |env| {
            let a = a.get(env);
            select_unpredictable(OP.holds(&a, &b), &yes, &no).get(env) + taint(a)
        }));
    }
    crate::specialise!(op in Compare::{Eq, Ne, Lt, Le, Gt, Ge} as OP => node(move |env| {
        let (a, b) = (a.get(env), b.get(env));
        if (a - b).is_finite() { if OP.holds(&a, &b) { &yes } else { &no }.get(env) } else { f64::NAN }
    }))
}
