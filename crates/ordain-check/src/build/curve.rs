//! Expands a call of `curve` with constant points into arithmetic that can be vectorised.

use ordain_builtins::{Arith, Compare, Datum, table};
use ordain_syntax::Span;

use crate::Type;
use crate::build::{self, Builder};
use crate::tree::{Expr, ExprKind};

/// A curve with more points than this is not expanded, and runs in the row evaluator.
const MOST_POINTS: usize = 32;

impl Builder<'_> {
    /// Builds `curve(x, list)`, with a result that is bit-identical to the built-in function's.
    /// `written` is the span of the list of points.
    pub fn curve(&mut self, x: Expr, list: &Datum, written: Span, span: Span) -> Expr {
        let points = match table::curve_points(list) {
            Ok(points) => points,
            Err(why) => {
                self.reporter
                    .error(written, "wrong-arguments", why)
                    .hint("for example `[[0, 0], [10, 5], [20, 6]]`");
                return build::invalid(span);
            }
        };
        if points.len() > MOST_POINTS {
            let points =
                build::literal(list.clone(), Type::list(Type::list(Type::Number)), written);
            return self.builtin(table::named("curve"), vec![x, points], Type::Number, span);
        }
        // Segment 0 is flat, and covers every `x` to the left of the first point.
        let flat = [points[0][0], points[0][1], 1.0, 0.0];
        let sloping = (0..points.len()).map(|index| table::curve_segment(&points, index));
        let segments: Vec<_> = std::iter::once(flat).chain(sloping).collect();
        let [at, index] = [self.fresh(), self.fresh()];
        let read = |local| Expr::new(ExprKind::Local(local), Type::Number, span);
        let passed = points.iter().map(|point| {
            let is_passed =
                self.compare(Compare::Ge, read(at), build::number(point[0], span), span);
            self.bool_to_number(is_passed)
        });
        let passed = passed.collect();
        let passed = self.reduced(Arith::Add, passed, span);
        let [left, height, run, rise] = [0, 1, 2, 3].map(|part| {
            let column = segments.iter().map(|segment| Datum::Number(segment[part])).collect();
            let column = build::literal(column, Type::list(Type::Number), span);
            self.builtin(&table::ELEMENT, vec![column, read(index)], Type::Number, span)
        });
        let offset = self.arith(Arith::Sub, read(at), left, span);
        let scaled = self.arith(Arith::Mul, offset, rise, span);
        let climb = self.arith(Arith::Div, scaled, run, span);
        let value = self.arith(Arith::Add, height, climb, span);
        self.after(vec![(at, x), (index, passed)], value, span)
    }
}
