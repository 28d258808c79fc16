//! Nested scopes, which choose 30% of nations, 50% of their provinces and 1 in 12 of those pops.

use super::{Output, SHORT_SAMPLE, Workload};
use crate::columns::{Columns, rows};
use crate::contenders::rust;
use crate::realm::SOLDIER;

pub const WORKLOAD: Workload = Workload {
    name: "scoped",
    rules: r#"rule scoped {
      Nation where literacy > 70 {
        prestige += 5
        Province where fortLevel < 2 {
          Pop where popType == "soldier" { militancy -= 1; size += 10 }
        }
      }
    }"#,
    rust: |realm| rust::over_columns(realm, tick),
    scripts: &[("lua", include_str!("scoped.lua")), ("rhai", include_str!("scoped.rhai"))],
    outputs: &[
        Output::exact("Nation", "prestige"),
        Output::exact("Pop", "militancy"),
        Output::exact("Pop", "size"),
    ],
    ticks_per_sample: SHORT_SAMPLE,
    family: "four",
};

fn tick(Columns { nations, provinces, pops }: &mut Columns) {
    let nations = nations.literacy.iter().zip(&mut nations.prestige).zip(&nations.provinces);
    for ((_, prestige), owned) in nations.filter(|((literacy, _), _)| **literacy > 70.0) {
        *prestige += 5;
        let owned = provinces.fort_level[rows(owned)].iter().zip(&provinces.pops[rows(owned)]);
        for (_, residents) in owned.filter(|(fort_level, _)| **fort_level < 2) {
            let militancy = &mut pops.militancy[rows(residents)];
            let outputs = militancy.iter_mut().zip(&mut pops.size[rows(residents)]);
            for (&pop_type, (militancy, size)) in pops.pop_type[rows(residents)].iter().zip(outputs)
            {
                // Soldiers are rare enough that a branch beats writing to every row.
                if pop_type == SOLDIER {
                    *militancy -= 1.0;
                    *size += 10;
                }
            }
        }
    }
}
