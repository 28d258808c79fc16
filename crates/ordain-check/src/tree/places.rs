//! The decimal places of an expression, where they are known.
//!
//! An expression with known places is *exact*: its value is the double that results from parsing a
//! decimal with that many places. Such values are compared and rounded as they are, and all others
//! with tolerance. The places of a list are those of its numbers.

use std::ptr;

use ordain_builtins::table::{self, paper};
use ordain_builtins::{Arith, Builtin, Datum, Fold, decimal};

use crate::tree::{Aggregate, Expr, ExprKind, Source};

/// Returns the decimal places that follow from a node and its children. It returns `None` for
/// fields and variables, whose places the checker sets itself.
pub(crate) fn of(kind: &ExprKind) -> Option<u8> {
    match kind {
        ExprKind::Literal(value) => of_value(value),
        ExprKind::Tick | ExprKind::Id(_) => Some(0),
        ExprKind::Arith(op, pair) => of_operator(*op, pair.each_ref()),
        ExprKind::If(parts) => most(&parts[1..]),
        ExprKind::Switch(switch) => most(&switch.arms),
        ExprKind::Let(_, body) => body.places,
        ExprKind::Call(function, _) => function.body.places,
        ExprKind::List(items) => most(&items.exprs),
        ExprKind::Builtin(builtin, args) => of_builtin(builtin, args),
        ExprKind::Aggregate(aggregate) => of_aggregate(aggregate),
        ExprKind::Local(_)
        | ExprKind::Seed
        | ExprKind::Field(..)
        | ExprKind::Member(..)
        | ExprKind::Lookup { .. }
        | ExprKind::Compare(..)
        | ExprKind::Not(_)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Extern(..)
        | ExprKind::HeldLines(..)
        | ExprKind::Lottery(..)
        | ExprKind::Access(..)
        | ExprKind::Reason(..)
        | ExprKind::Template(_) => None,
    }
}

/// Returns the maximum of the expressions' decimal places, or `None` if any is unknown.
pub(crate) fn most<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Option<u8> {
    exprs.into_iter().try_fold(0, |most, expr| Some(expr.places?.max(most)))
}

fn of_value(value: &Datum) -> Option<u8> {
    match value {
        Datum::Number(number) => decimal::places_of(*number),
        Datum::List(items) => {
            items.iter().try_fold(0, |most, item| Some(of_value(item)?.max(most)))
        }
        Datum::Word(_) | Datum::Text(_) | Datum::Object(_) => None,
    }
}

/// Returns the decimal places of an operator's unrounded result. That result is exact only for
/// whole operands, or when it is one of the operands.
pub(crate) fn of_operator(op: Arith, pair: [&Expr; 2]) -> Option<u8> {
    match op {
        Arith::Min | Arith::Max => most(pair),
        Arith::Add | Arith::Sub if pair.iter().any(|part| part.number() == Some(0.0)) => most(pair),
        Arith::Add | Arith::Sub | Arith::Mul | Arith::Rem => most(pair).filter(|&most| most == 0),
        Arith::Pow if pair[1].number() == Some(2.0) => most(pair).filter(|&most| most == 0),
        Arith::Div | Arith::Pow => None,
    }
}

fn of_builtin(builtin: &'static Builtin, args: &[Expr]) -> Option<u8> {
    let is_among = |all: &[&Builtin]| all.iter().any(|&known| ptr::eq(known, builtin));
    let of_scale = || {
        let scale = args.last()?.number()?;
        (0..=decimal::MOST_KNOWN_PLACES).find(|&places| decimal::scale_of(places) == scale)
    };
    let by_scale = [
        &paper::EXACT,
        &paper::EXACT_SUM,
        &paper::EXACT_DIFFERENCE,
        &paper::EXACT_REMAINDER,
        &paper::ROUNDED,
        &table::AS_DECIMAL,
        &table::RANGE,
    ];
    if is_among(&by_scale) {
        return of_scale();
    }
    match (builtin.name, args) {
        ("round", [_, places]) => {
            places.number().map(|places| (places as u8).min(decimal::MOST_KNOWN_PLACES))
        }
        ("floor" | "raw_floor" | "ceil" | "trunc" | "round" | "sign" | "int", _) => Some(0),
        ("die" | "dice" | "index" | "length", _) => Some(0),
        ("abs" | "positive" | "clamp" | "+", _) => most(args),
        (
            "[]" | "element" | "head" | "found" | "limit" | "remove" | "reverse" | "flatten"
            | "of length",
            [list, ..],
        ) => list.places,
        (_, [_key, list]) if is_among(&[&table::PICK]) => list.places,
        _ => None,
    }
}

fn of_aggregate(aggregate: &Aggregate) -> Option<u8> {
    match aggregate.fold {
        Fold::Count => Some(0),
        Fold::Sum | Fold::Product => most(&aggregate.terms).filter(|&most| most == 0),
        Fold::Min | Fold::Max | Fold::Map => most(aggregate.terms.iter().chain(&aggregate.default)),
        Fold::Find | Fold::Choose | Fold::Filter | Fold::Sort | Fold::SortDescending => {
            aggregate.selection.source.places()
        }
        Fold::Avg
        | Fold::Any
        | Fold::All
        | Fold::Pick
        | Fold::Draw
        | Fold::SortWith
        | Fold::HashTable
        | Fold::Reach
        | Fold::Walk
        | Fold::Path => None,
    }
}

impl Source {
    /// Returns the decimal places of the elements, if the source is a list whose places are known.
    pub(crate) fn places(&self) -> Option<u8> {
        if let Self::List(list) = self { list.places } else { None }
    }
}
