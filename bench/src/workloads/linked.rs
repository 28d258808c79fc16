//! Every pop reads from its nation and adds to it, through two links.

use super::{Output, SHORT_SAMPLE, Workload};
use crate::columns::{Columns, rows};
use crate::contenders::rust::{self, LANES};

pub const WORKLOAD: Workload = Workload {
    name: "linked",
    rules: "rule linked {
      Pop {
        let tax = money * province.nation.taxRate
        money -= tax
        province.nation.treasury += tax
      }
    }",
    rust: |realm| rust::over_columns(realm, tick),
    scripts: &[("lua", include_str!("linked.lua")), ("rhai", include_str!("linked.rhai"))],
    outputs: &[Output::exact("Pop", "money"), Output::sum("Nation", "treasury")],
    ticks_per_sample: SHORT_SAMPLE,
    family: "four",
};

fn tick(Columns { nations, provinces, pops }: &mut Columns) {
    let nations = nations.tax_rate.iter().zip(&mut nations.treasury).zip(&nations.provinces);
    for ((&rate, treasury), owned) in nations {
        let levy = |money: &mut f64| {
            let tax = *money * rate;
            *money -= tax;
            tax
        };
        let (mut lanes, mut rest) = ([0.0; LANES], 0.0);
        for residents in &provinces.pops[rows(owned)] {
            let (chunks, last) = pops.money[rows(residents)].as_chunks_mut::<LANES>();
            for chunk in chunks {
                lanes.iter_mut().zip(chunk).for_each(|(lane, money)| *lane += levy(money));
            }
            last.iter_mut().for_each(|money| rest += levy(money));
        }
        *treasury += lanes.iter().sum::<f64>() + rest;
    }
}
