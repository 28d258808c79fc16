//! Upper bounds on the magnitude of values. A value that cannot overflow or fault needs no guard,
//! which saves instructions. Rounding is monotonic, so applying an operation to the bounds of its
//! arguments bounds its result.

use ordain_builtins::Arith;

use super::graph::{Class, Node, Pure, Val};

/// Returns a bound on the magnitude of `old op new`, where `old` is any finite number and `new` is
/// bounded by `value`. With no `op`, the store just assigns `new`.
pub fn of_store(op: Option<Arith>, value: f64) -> f64 {
    match op {
        None => value,
        Some(Arith::Add | Arith::Sub) => f64::MAX + value,
        Some(Arith::Mul) => f64::MAX * value,
        Some(_) => f64::INFINITY,
    }
}

pub fn of(op: &Pure, class: Class, nodes: &[Node], args: &[Val]) -> f64 {
    let arg = |at: usize| nodes[args[at].0].bound;
    let widest = |from: usize| (from..args.len()).map(arg).fold(0.0, |a, b| Arith::Max.apply(a, b));
    match op {
        Pure::Tested => 0.0,
        _ if widest(0) == f64::INFINITY => f64::INFINITY,
        Pure::Constant(bits) if class == Class::Number => Some(f64::from_bits(*bits).abs())
            .filter(|size| size.is_finite())
            .unwrap_or(f64::INFINITY),
        Pure::Constant(_)
        | Pure::Subject
        | Pure::SubjectHas(_)
        | Pure::Parent
        | Pure::Find(..)
        | Pure::Lookup(..)
        | Pure::Compare(_)
        | Pure::Logic => 0.0,
        Pure::SubjectId(_) | Pure::Linking(_) => u32::MAX.into(),
        Pure::Tick | Pure::Seed | Pure::Column(..) | Pure::Own(_) | Pure::Outer(_) => f64::MAX,
        Pure::Copy | Pure::Spread | Pure::Taint => arg(0),
        Pure::Select | Pure::Switch(_) => widest(1),
        // An enum index is always within the table, but a numeric index may be out of range.
        Pure::Table(_) if nodes[args[0].0].class == Class::Number => f64::INFINITY,
        Pure::Table(_) if class == Class::Word => 0.0,
        Pure::Table(entries) => entries
            .iter()
            .fold(0.0, |most, &bits| Arith::Max.apply(f64::from_bits(bits).abs(), most)),
        Pure::Arith(Arith::Add | Arith::Sub) => arg(0) + arg(1),
        Pure::Arith(Arith::Mul) => arg(0) * arg(1),
        Pure::Arith(Arith::Min | Arith::Max) => widest(0),
        Pure::Arith(Arith::Div) if nodes[args[1].0].is_constant() && arg(1) > 0.0 => {
            arg(0) / arg(1)
        }
        Pure::Math(math) => math.0.magnitude(&Vec::from_iter((0..args.len()).map(arg))),
        _ => f64::INFINITY,
    }
}
