//! Five more workloads, which show whether the speed of the first four holds for other kinds of
//! rule.

use std::hint::select_unpredictable;

use super::{Output, SHORT_SAMPLE, Workload};
use crate::columns::{Columns, rows};
use crate::contenders::rust;
use crate::realm::{FARMER, SOLDIER};

const MONEY: Output = Output::exact("Pop", "money");
const MILITANCY: Output = Output::exact("Pop", "militancy");

pub const BRANCHES: Workload = Workload {
    name: "branches",
    rules: r#"rule branches {
      Pop {
        if popType == "soldier" { militancy -= 0.1; money += 2 }
        else if literacy > 0.6 { money += size * 0.01 }
        else { militancy += 0.02 * (1 - literacy) }
      }
    }"#,
    rust: |realm| rust::over_columns(realm, branches),
    scripts: &[],
    outputs: &[MONEY, MILITANCY],
    ticks_per_sample: SHORT_SAMPLE,
    family: "five",
};

/// Returns `number` if `is_wanted`, or else 0, without branching. An `if` would compile to a
/// branch, which the random data would mispredict.
fn only(is_wanted: bool, number: f64) -> f64 {
    select_unpredictable(is_wanted, number, 0.0)
}

fn branches(Columns { pops, .. }: &mut Columns) {
    let inputs = pops.pop_type.iter().zip(&pops.size).zip(&pops.literacy);
    for (((&pop_type, &size), &literacy), (money, militancy)) in
        inputs.zip(pops.money.iter_mut().zip(&mut pops.militancy))
    {
        let (is_soldier, reads) = (pop_type == SOLDIER, literacy > 0.6);
        let (wage, anger) = (f64::from(size) * 0.01, 0.02 * (1.0 - literacy));
        *money += select_unpredictable(is_soldier, 2.0, only(reads, wage));
        *militancy += select_unpredictable(is_soldier, -0.1, only(!reads, anger));
    }
}

pub const FILTER: Workload = Workload {
    name: "filter",
    rules: "rule filter {
      Pop where literacy > 0.5 and militancy < 5 { money *= 1.01; literacy += (1 - literacy) * 0.001 }
    }",
    rust: |realm| rust::over_columns(realm, filter),
    outputs: &[MONEY, Output::exact("Pop", "literacy")],
    ..BRANCHES
};

fn filter(Columns { pops, .. }: &mut Columns) {
    for ((money, literacy), &militancy) in
        pops.money.iter_mut().zip(&mut pops.literacy).zip(&pops.militancy)
    {
        let is_chosen = (*literacy > 0.5) & (militancy < 5.0);
        *money *= select_unpredictable(is_chosen, 1.01, 1.0);
        *literacy += only(is_chosen, (1.0 - *literacy) * 0.001);
    }
}

pub const CENSUS: Workload = Workload {
    name: "census",
    rules: r#"rule census {
      Nation { prestige = count(Pop where militancy > 7); treasury = sum(Pop where popType == "farmer", money) }
    }"#,
    rust: |realm| rust::over_columns(realm, census),
    outputs: &[Output::exact("Nation", "prestige"), Output::sum("Nation", "treasury")],
    ..BRANCHES
};

fn census(Columns { nations, provinces, pops }: &mut Columns) {
    for (at, owned) in nations.provinces.iter().enumerate() {
        let (mut angry, mut savings) = (0, 0.0);
        for residents in &provinces.pops[rows(owned)] {
            angry += pops.militancy[rows(residents)]
                .iter()
                .filter(|&&militancy| militancy > 7.0)
                .count();
            for (&pop_type, money) in
                pops.pop_type[rows(residents)].iter().zip(&pops.money[rows(residents)])
            {
                // Use a bit mask, because here the compiler turns a select into a branch.
                static MASKS: [u64; 2] = [0, u64::MAX];
                savings += f64::from_bits(money.to_bits() & MASKS[usize::from(pop_type == FARMER)]);
            }
        }
        (nations.prestige[at], nations.treasury[at]) = (angry as i32, savings);
    }
}

pub const SHARES: Workload = Workload {
    name: "shares",
    rules: "rule shares {
      Province { let people = sum(Pop, size); Pop { money += 1000 * size / people } }
    }",
    rust: |realm| rust::over_columns(realm, shares),
    outputs: &[MONEY],
    ..BRANCHES
};

fn shares(Columns { provinces, pops, .. }: &mut Columns) {
    for residents in &provinces.pops {
        let sizes = &pops.size[rows(residents)];
        let people = f64::from(sizes.iter().sum::<i32>());
        for (money, &size) in pops.money[rows(residents)].iter_mut().zip(sizes) {
            *money += 1000.0 * f64::from(size) / people;
        }
    }
}

pub const CALLS: Workload = Workload {
    name: "calls",
    rules: "fn wage(p: Pop) = p.size * (0.01 + 0.02 * p.literacy)
    effect pay(p: Pop, amount: number) { p.money += amount; p.militancy -= amount * 0.0001 }
    rule calls { Pop { pay(it, wage(it) * (1 + province.fortLevel / 10)) } }",
    rust: |realm| rust::over_columns(realm, calls),
    ..BRANCHES
};

fn calls(Columns { provinces, pops, .. }: &mut Columns) {
    for (residents, &fort_level) in provinces.pops.iter().zip(&provinces.fort_level) {
        let (bonus, inputs) = (
            1.0 + f64::from(fort_level) / 10.0,
            pops.size[rows(residents)].iter().zip(&pops.literacy[rows(residents)]),
        );
        let outputs =
            pops.money[rows(residents)].iter_mut().zip(&mut pops.militancy[rows(residents)]);
        for ((&size, &literacy), (money, militancy)) in inputs.zip(outputs) {
            let amount = f64::from(size) * (0.01 + 0.02 * literacy) * bonus;
            *money += amount;
            *militancy -= amount * 0.0001;
        }
    }
}
