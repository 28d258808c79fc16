//! Lowers an aggregate over a few known elements, such as an enum's members or a keyed field's
//! values, to straight-line code. Each key is then a constant, so its column is read in place.
//!
//! The results are those of [`ordain_builtins::Reducer`] to the bit, and so are the faults.

use ordain_builtins::{Arith, Compare, Fold, NONE, table};
use ordain_check::Type;
use ordain_check::tree::{Aggregate, Elements};

use super::graph::{Class, MathOp, Pure, Val};
use super::lower::Lower;

/// The values of one element in each row.
#[derive(Clone, Copy)]
struct Element {
    value: Val,
    passes: Val,
    term: Val,
    weight: Option<Val>,
}

/// The running totals of an [`ordain_builtins::Sum`]. Rows differ in how many terms have passed a
/// `where`, so each term turns the lanes by one place, and the next always goes to the first.
struct Total {
    lanes: [Val; 4],
    is_odd: Val,
}

impl Lower<'_> {
    /// `ty` is the type of the result. A search that finds nothing gives none if that is an entity, and
    /// otherwise faults.
    pub fn unroll(&mut self, aggregate: &Aggregate, ty: &Type) -> Val {
        let Some((elements, count)) = aggregate.selection.known_elements().zip(aggregate.unrolled)
        else {
            unreachable!("an unrolled aggregate has known elements")
        };
        let class = Class::of(&aggregate.selection.ty);
        let values: Vec<_> = match &elements {
            Elements::Constant(list) => {
                list.list().iter().map(|it| self.literal(it, class)).collect()
            }
            Elements::Items(items) => items.iter().map(|item| self.value(item)).collect(),
            Elements::Keys(owner, first) => {
                let owner = self.value(owner);
                (0..count).map(|key| self.field(owner, first.at_key(key), class)).collect()
            }
        };
        let result = match aggregate.fold {
            Fold::Any | Fold::All | Fold::Find => self.search(aggregate, &values, ty),
            Fold::Min | Fold::Max | Fold::Choose => self.extreme(aggregate, &values, ty),
            Fold::Sum | Fold::Avg => self.sum_or_average(aggregate, &values),
            Fold::Draw => self.draw(aggregate, &values, ty),
            _ => self.count_or_product(aggregate, &values),
        };
        // An element that faults fails the aggregate, even if no formula reads it. A keyed field faults
        // only if its owner is none, so testing one key is enough.
        self.tainted(result, if let Elements::Keys(..) = elements { &values[..1] } else { &values })
    }

    /// Lowers the formulas of the element at `index`.
    fn element(&mut self, aggregate: &Aggregate, values: &[Val], index: usize) -> Element {
        let (selection, value) = (&aggregate.selection, values[index]);
        let index = self.number(index as f64);
        self.bound.extend([(selection.element, value), (selection.index, index)]);
        let passes = selection.filter.as_ref().map(|filter| self.value(filter));
        let [term, weight] = [0, 1].map(|at| aggregate.terms.get(at).map(|term| self.value(term)));
        Element {
            value,
            passes: passes.unwrap_or_else(|| self.graph.word(1)),
            term: term.unwrap_or_else(|| self.number(1.0)),
            weight,
        }
    }

    fn count_or_product(&mut self, aggregate: &Aggregate, values: &[Val]) -> Val {
        let (op, neutral) =
            if aggregate.fold == Fold::Count { (Arith::Add, 0.0) } else { (Arith::Mul, 1.0) };
        let neutral = self.number(neutral);
        (0..values.len()).fold(neutral, |so_far, index| {
            let Element { passes, term, .. } = self.element(aggregate, values, index);
            let term = self.select(passes, term, neutral);
            self.arith(op, so_far, term)
        })
    }

    fn sum_or_average(&mut self, aggregate: &Aggregate, values: &[Val]) -> Val {
        let (zero, one, no) = (self.number(0.0), self.number(1.0), self.graph.word(0));
        let [mut terms, mut weights] = [(); 2].map(|()| Total { lanes: [zero; 4], is_odd: no });
        for index in 0..values.len() {
            let Element { passes, term, weight, .. } = self.element(aggregate, values, index);
            let term = weight.map_or(term, |weight| self.arith(Arith::Mul, term, weight));
            self.push(&mut terms, passes, term);
            if aggregate.fold == Fold::Avg {
                self.push(&mut weights, passes, weight.unwrap_or(one));
            }
        }
        let total = self.total(&terms);
        if aggregate.fold == Fold::Sum {
            return total;
        }
        let weight = self.total(&weights);
        let [no_total, no_weight] = [total, weight].map(|it| self.arith(Arith::Mul, it, zero));
        let is_empty = self.op(Pure::Compare(Compare::Eq), &[weight, zero], Class::Word);
        let quotient = self.arith(Arith::Div, total, weight);
        let average = self.select(is_empty, no_total, quotient);
        self.arith(Arith::Add, no_weight, average)
    }

    fn push(&mut self, total: &mut Total, passes: Val, term: Val) {
        let [next, b, c, d] = total.lanes;
        // Adding a term to 0 changes only the sign of a zero, which `total` drops.
        let is_first = next == self.number(0.0);
        let turned = [b, c, d, if is_first { term } else { self.arith(Arith::Add, next, term) }];
        total.lanes = std::array::from_fn(|at| self.select(passes, turned[at], total.lanes[at]));
        let [no, yes] = [0, 1].map(|word| self.graph.word(word));
        let is_even = self.logic(total.is_odd, no, yes);
        total.is_odd = self.logic(passes, is_even, total.is_odd);
    }

    fn total(&mut self, &Total { lanes: [a, b, c, d], is_odd }: &Total) -> Val {
        let [odd, even] = [[d, a, b, c], [a, b, c, d]].map(|[a, b, c, d]| {
            let [left, right] = [(a, b), (c, d)].map(|(x, y)| self.arith(Arith::Add, x, y));
            self.arith(Arith::Add, left, right)
        });
        let (total, zero) = (self.select(is_odd, odd, even), self.number(0.0));
        self.arith(Arith::Add, zero, total)
    }

    fn extreme(&mut self, aggregate: &Aggregate, values: &[Val], ty: &Type) -> Val {
        let [no, yes] = [0, 1].map(|word| self.graph.word(word));
        let mut chosen = self.nothing_found(ty);
        let (mut best, mut has_any) = (self.number(0.0), no);
        for index in 0..values.len() {
            let Element { value, passes, term, .. } = self.element(aggregate, values, index);
            if aggregate.fold == Fold::Choose {
                let is_greater = self.op(Pure::Compare(Compare::Gt), &[term, best], Class::Word);
                let is_best = self.logic(has_any, is_greater, yes);
                let wins = self.logic(passes, is_best, no);
                (best, chosen) =
                    (self.select(wins, term, best), self.pick(wins, value, chosen, ty));
            } else {
                let op = if aggregate.fold == Fold::Min { Arith::Min } else { Arith::Max };
                let of_both = self.arith(op, term, best);
                let new = self.select(has_any, of_both, term);
                best = self.select(passes, new, best);
            }
            has_any = self.logic(has_any, yes, passes);
        }
        match &aggregate.default {
            _ if aggregate.fold == Fold::Choose => self.tainted(chosen, &[best]),
            Some(default) => {
                let default = self.value(default);
                self.select(has_any, best, default)
            }
            None => best,
        }
    }

    /// Works from the last element to the first, so that one which decides the result hides the
    /// faults of those after it.
    fn search(&mut self, aggregate: &Aggregate, values: &[Val], ty: &Type) -> Val {
        let [no, yes] = [0, 1].map(|word| self.graph.word(word));
        let undecided = match aggregate.fold {
            Fold::Any => no,
            Fold::All => yes,
            _ => self.nothing_found(ty),
        };
        (0..values.len()).rfold(undecided, |later, index| {
            let Element { value, passes, term, .. } = self.element(aggregate, values, index);
            let (if_true, if_false) = match aggregate.fold {
                Fold::Any => (yes, later),
                Fold::All => (later, no),
                _ => (value, later),
            };
            let tested = self.pick(term, if_true, if_false, ty);
            self.pick(passes, tested, later, ty)
        })
    }

    /// Picks the last element whose earlier weights do not exceed a random part of all weights.
    fn draw(&mut self, aggregate: &Aggregate, values: &[Val], ty: &Type) -> Val {
        let (zero, no) = (self.number(0.0), self.graph.word(0));
        let (mut total, mut candidates) = (zero, Vec::new());
        for index in 0..values.len() {
            let Element { value, passes, term, .. } = self.element(aggregate, values, index);
            let is_positive = self.op(Pure::Compare(Compare::Gt), &[term, zero], Class::Word);
            let counts = self.logic(passes, is_positive, no);
            candidates.push((value, counts, total));
            let with_own = self.arith(Arith::Add, total, term);
            total = self.select(counts, with_own, total);
        }
        let key: Vec<_> = aggregate.draw_parts().map(|key| self.value(key)).collect();
        let unit = self.op(Pure::Math(MathOp(&table::RANDOM)), &key, Class::Number);
        let (mark, mut drawn) = (self.arith(Arith::Mul, unit, total), self.nothing_found(ty));
        for (value, counts, earlier) in candidates {
            let is_reached = self.op(Pure::Compare(Compare::Le), &[earlier, mark], Class::Word);
            let wins = self.logic(counts, is_reached, no);
            drawn = self.pick(wins, value, drawn, ty);
        }
        self.tainted(drawn, &[total])
    }

    /// Returns none for an entity, and for `Type::None`, which here is a member or none. Otherwise poison.
    pub fn nothing_found(&mut self, ty: &Type) -> Val {
        if ty.kind().is_some() || *ty == Type::None {
            return self.graph.word(NONE);
        }
        let (poison, word) = (self.number(f64::NAN), self.graph.word(0));
        if *ty == Type::Number { poison } else { self.tainted(word, &[poison]) }
    }

    fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        self.pick(condition, if_true, if_false, &Type::Number)
    }

    fn logic(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        self.pick(condition, if_true, if_false, &Type::Bool)
    }

    /// Chooses between two values of type `ty`. A constant condition needs no instruction.
    fn pick(&mut self, condition: Val, if_true: Val, if_false: Val, ty: &Type) -> Val {
        let op = if *ty == Type::Bool { Pure::Logic } else { Pure::Select };
        match self.graph.nodes[condition.0].word() {
            Some(0) => if_false,
            Some(_) => if_true,
            None => self.op(op, &[condition, if_true, if_false], Class::of(ty)),
        }
    }
}
