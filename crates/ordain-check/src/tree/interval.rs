//! The least and the greatest value that a number can have, by the ranges of the fields that it reads.

use ordain_builtins::table::paper;
use ordain_builtins::{Arith, Fold};
use ordain_syntax::with_stack;

use crate::tree::{Expr, ExprKind, Local, Mark};
use crate::{Field, Map, Schema};

#[derive(Clone, Copy)]
struct Interval {
    low: f64,
    high: f64,
}

impl Interval {
    const ANY: Self = Self { low: f64::NEG_INFINITY, high: f64::INFINITY };

    fn of_field(field: &Field) -> Self {
        let range = Self { low: field.constraint.low, high: field.constraint.high };
        if field.bounds == [None; 2] { range } else { Self::ANY }
    }

    fn hull(self, other: Self) -> Self {
        let (low, high) =
            (Arith::Min.apply(self.low, other.low), Arith::Max.apply(self.high, other.high));
        Self { low, high }
    }

    fn apply(self, op: Arith, other: Self) -> Self {
        let has_pole = op == Arith::Div && other.low <= 0.0 && other.high >= 0.0;
        if has_pole || matches!(op, Arith::Rem | Arith::Pow) {
            return Self::ANY;
        }
        // The other operators are monotonic in each operand, so the extremes lie at the corners.
        let corners = [self.low, self.high].into_iter().flat_map(|a| {
            [other.low, other.high].map(|b| match op.apply(a, b) {
                _ if op == Arith::Mul && (a == 0.0 || b == 0.0) => Self { low: 0.0, high: 0.0 },
                value if value.is_nan() => Self::ANY,
                value => Self { low: value, high: value },
            })
        });
        corners.reduce(Self::hull).unwrap_or(Self::ANY)
    }
}

impl Expr {
    /// Returns a lower bound on the expression's positive values, apart from rounding errors.
    pub(crate) fn least_positive(&self, schema: &Schema) -> f64 {
        match &self.kind {
            _ if self.number().is_some_and(|number| number <= 0.0) => f64::INFINITY,
            ExprKind::If(parts) => {
                let [a, b] = [1, 2].map(|at| with_stack(|| parts[at].least_positive(schema)));
                Arith::Min.apply(a, b)
            }
            _ => self.interval(schema, &mut Map::default()).low,
        }
    }

    fn interval(&self, schema: &Schema, known: &mut Map<Local, Interval>) -> Interval {
        let mut of = |part: &Expr| with_stack(|| part.interval(schema, known));
        if let Some((op, [a, b])) = self.as_sum() {
            return of(a).apply(op, of(b));
        }
        match &self.kind {
            _ if let Some(number) = self.number() => Interval { low: number, high: number },
            _ if let Some([exact, _]) = self.args_of(&paper::EXACT) => of(exact),
            // The base of a stat may lie outside its range.
            &ExprKind::Field(_, field) if schema[field].stat.is_none() => {
                Interval::of_field(&schema[field])
            }
            ExprKind::Call(function, _) if let Mark::Stat(stat) = function.body.mark => {
                Interval::of_field(&schema[stat])
            }
            ExprKind::Call(function, args) if function.is_inlined() => {
                let mut params = (0..).map(Local).zip(args.iter().map(of)).collect();
                with_stack(|| function.body.interval(schema, &mut params))
            }
            ExprKind::Arith(op, pair) => of(&pair[0]).apply(*op, of(&pair[1])),
            ExprKind::If(parts) => of(&parts[1]).hull(of(&parts[2])),
            ExprKind::Switch(switch) if switch.is_small() => {
                switch.arms.iter().map(of).reduce(Interval::hull).unwrap_or(Interval::ANY)
            }
            ExprKind::Builtin(builtin, args)
                if let ("clamp", [_, low, high]) = (builtin.name, &args[..]) =>
            {
                of(low).hull(of(high))
            }
            ExprKind::Aggregate(aggregate) if aggregate.fold == Fold::Count => {
                Interval { low: 0.0, ..Interval::ANY }
            }
            ExprKind::Let(bindings, body) => {
                for (local, value) in bindings {
                    let interval = with_stack(|| value.interval(schema, known));
                    known.insert(*local, interval);
                }
                with_stack(|| body.interval(schema, known))
            }
            ExprKind::Local(local) => known.get(local).copied().unwrap_or(Interval::ANY),
            _ => Interval::ANY,
        }
    }
}
