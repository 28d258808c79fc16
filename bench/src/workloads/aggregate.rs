//! A sum and a weighted mean over the pops of each province.

use super::{Output, SHORT_SAMPLE, Workload};
use crate::columns::{Columns, rows};
use crate::contenders::rust::{self, LANES};

pub const WORKLOAD: Workload = Workload {
    name: "aggregate",
    rules: "rule aggregate {
      Province { population = sum(Pop, size); unrest = avg(Pop, militancy, size) }
    }",
    rust: |realm| rust::over_columns(realm, tick),
    scripts: &[("lua", include_str!("aggregate.lua")), ("rhai", include_str!("aggregate.rhai"))],
    outputs: &[Output::exact("Province", "population"), Output::sum("Province", "unrest")],
    ticks_per_sample: SHORT_SAMPLE,
    family: "four",
};

fn tick(Columns { provinces, pops, .. }: &mut Columns) {
    let outputs = provinces.population.iter_mut().zip(&mut provinces.unrest);
    for (residents, (population, unrest)) in provinces.pops.iter().zip(outputs) {
        let (sizes, last_sizes) = pops.size[rows(residents)].as_chunks::<LANES>();
        let (militancy, last_militancy) = pops.militancy[rows(residents)].as_chunks::<LANES>();
        let (mut people, mut anger) = ([0.0; LANES], [0.0; LANES]);
        for (sizes, militancy) in sizes.iter().zip(militancy) {
            for lane in 0..LANES {
                people[lane] += f64::from(sizes[lane]);
                anger[lane] += f64::from(sizes[lane]) * militancy[lane];
            }
        }
        let (mut people, mut anger): (f64, f64) = (people.iter().sum(), anger.iter().sum());
        for (&size, militancy) in last_sizes.iter().zip(last_militancy) {
            people += f64::from(size);
            anger += f64::from(size) * militancy;
        }
        *population = people;
        *unrest = if people > 0.0 { anger / people } else { 0.0 };
    }
}
