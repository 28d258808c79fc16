//! Prints a page of made-up data in every shape that a chart must handle, to look at after a
//! change: `cargo run -p ordain-report --example gallery > gallery.html`.

#![allow(clippy::disallowed_methods, reason = "made-up curves need not be exact")]

use fastrand::Rng;
use ordain_report::{ColourScale, HeatCell, HeatMap, LineChart, Page, Table};

fn over(title: &str, points: u32) -> LineChart {
    LineChart::new(title, "tick", (0..points).map(f64::from).collect())
}

fn single(title: &str, points: u32, y: impl FnMut(u32) -> Option<f64>) -> LineChart {
    over(title, points).series(title, (0..points).map(y).collect())
}

/// A random walk that tends to grow.
fn walk(random: &mut Rng, start: f64, points: u32) -> Vec<Option<f64>> {
    let (mut value, mut trend) = (start, 0.0);
    let mut step = || {
        trend = trend * 0.9 + (random.f64() - 0.46) / f64::from(points);
        value *= 1.0 + trend * 1.5;
        Some(value)
    };
    (0..points).map(|_| step()).collect()
}

fn main() {
    let random = &mut Rng::with_seed(7);
    let mut prices = over("Prices", 361);
    for name in ["grain", "timber", "iron", "cloth", "wine", "salt", "spices", "tools"] {
        let start = 10.0 + random.f64() * 40.0;
        prices = prices.series(name, walk(random, start, 361));
    }
    let mut provinces = over("Population by province", 361);
    for number in 1..=300 {
        let start = 2e4 / (0.1 + random.f64());
        provinces = provinces.series(format!("province {number}"), walk(random, start, 361));
    }
    let spiky = single("100,000 points with a spike and a gap", 100_000, |t| match t {
        31_337 => Some(95.0),
        60_000..68_000 => None,
        _ => Some(30.0 + 12.0 * (f64::from(t) / 7e3).sin() + random.f64() * 4.0),
    });
    let markup =
        "</script><b title=\"x\">a_long_name_without_any_spaces_that_has_to_wrap_somewhere";
    let names = ["archer", "knight", "pikeman", "catapult", markup];
    let mut duels = HeatMap::new("Duels won", names, ColourScale::diverging(0.0, 100.0));
    for (row, name) in names.into_iter().enumerate() {
        let cell = |column| match random.u8(0..=100) {
            _ if column == row => HeatCell::blank(),
            won => HeatCell::new(won.into(), won.to_string()).tip(name),
        };
        duels = duels.row(name, (0..names.len()).map(cell));
    }
    let page = Page::new("Gallery")
        .subtitle("Made-up data in every shape that a chart must handle")
        .fact("Ticks", "360")
        .fact("Entities", "104,300")
        .fact("Seed", "7")
        .fact("Faults", "2")
        .fact("Hash", "9f3c51e07ab2d648")
        .chart(over("population", 361).series("population", walk(random, 1.2e6, 361)))
        .chart(single("balance", 361, |t| Some((f64::from(t) / 33.0).sin() * f64::from(t * 50))))
        .chart(single("at_war", 361, |t| Some(f64::from(t % 140 > 90))))
        .chart(prices)
        .chart(provinces)
        .chart(spiky)
        .chart(single("One point", 1, |_| Some(42.0)))
        .chart(single("Constant", 12, |_| Some(-250.0)))
        .chart(single("Tiny, with gaps", 40, |t| {
            (t % 9 != 3 && t % 9 != 5).then_some(f64::from(t) * 1e-9)
        }))
        .chart(single("Huge", 30, |t| Some(1e300 * 2_f64.powi(t as i32))))
        .chart(single("Almost constant", 30, |t| Some(1e9 + f64::from(t % 7))))
        .chart(over(markup, 3).series(markup, vec![Some(1.0), Some(3.0)]).series("absent", vec![]))
        .chart(over("Nothing", 3))
        .heat_map(duels)
        .table(
            Table::new("Final values", ["Expression", "Value"])
                .row(["population", "1,204,511"])
                .row(["balance", "-17932.25"])
                .row(["at_war", "false"]),
        )
        .table(
            Table::new("Faults", ["Tick", "Where", "Fault"])
                .row(["12", "rules/trade.ord:14:9", "division by zero in `demand / supply`"])
                .row(["340", "rules/war.ord:3:1", markup]),
        );
    print!("{}", page.render());
}
