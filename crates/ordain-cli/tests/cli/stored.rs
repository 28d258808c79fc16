//! Tests that saves from earlier releases still load. The fixtures must never be regenerated.

use crate::sandbox::Sandbox;

fn fixtures() -> Sandbox {
    Sandbox::empty()
        .with("march/ordain.toml", include_bytes!("fixtures/march/ordain.toml"))
        .with("march/rules.ord", include_bytes!("fixtures/march/rules.ord"))
        .with("march/data/Nation.csv", include_bytes!("fixtures/march/data/Nation.csv"))
        .with("march.sav", include_bytes!("fixtures/march.sav"))
        .with("islands.toml", include_bytes!("fixtures/islands.toml"))
        .with("islands.sav", include_bytes!("fixtures/islands.sav"))
}

#[test]
fn a_save_of_format_1_opens_whole_and_goes_on() {
    let folder = fixtures();
    let print = |options: &str, value: &str| {
        folder.run(&format!("run march --load march.sav {options} --print '{value}'")).exits(0)
    };
    print("--ticks 0", "[tick, year]").prints("[2,1202]\n");
    print("--ticks 0", "motto").prints("\"Ever, \\\"onward\\\"\"\n");
    print("--ticks 0", "map(Unit, [id, attack])")
        .prints("[[1,14.3],[5,14.3],[2,13],[4,13],[6,13]]\n");
    print("--ticks 0", "map(Nation, \"{money} {ally}\")")
        .prints("[\"150.5 Brythe\",\"55 none\"]\n");
    print("--ticks 6 --choose raid.pay", "[map(Unit, attack), map(Nation, money)]")
        .prints("[[13.2,13.2,12,12,12],[152.75,62.25]]\n");
}

#[test]
fn a_save_of_a_globe_opens() {
    fixtures().run("globe run islands.toml --load islands.sav --turns 0 --json").exits(0).prints(
        "{\"turn\":30,\"pops\":23,\"identities\":2,\"size\":8497.876270059336,\"faults\":0}\n",
    );
}
