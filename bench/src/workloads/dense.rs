//! Arithmetic on every pop.

use super::{Output, SHORT_SAMPLE, Workload};
use crate::columns::Pops;
use crate::contenders::rust;

pub const WORKLOAD: Workload = Workload {
    name: "dense",
    rules: include_str!("dense.ord"),
    rust: |realm| rust::over_columns(realm, |world| tick(&mut world.pops)),
    scripts: &[("lua", include_str!("dense.lua")), ("rhai", include_str!("dense.rhai"))],
    outputs: &[Output::exact("Pop", "money"), Output::exact("Pop", "militancy")],
    ticks_per_sample: SHORT_SAMPLE,
    family: "four",
};

pub fn tick(pops: &mut Pops) {
    let inputs = pops.size.iter().zip(&pops.literacy);
    let outputs = pops.money.iter_mut().zip(&mut pops.militancy);
    for ((&size, &literacy), (money, militancy)) in inputs.zip(outputs) {
        let (size, upkeep) = (f64::from(size), *money * 0.01);
        // The `if` compiles to one instruction, whereas `f64::min` must also handle NaN.
        *money += size * 0.02 * (1.0 + literacy) - if upkeep < 5.0 { upkeep } else { 5.0 };
        let change = if *money < size * 0.1 { 0.05 } else { -0.02 };
        *militancy = (*militancy + change).clamp(0.0, 10.0);
    }
}
