//! `ordain globe`.

use serde_json::json;

use crate::manual::run_examples;
use crate::sandbox::{Sandbox, json_lines};

const DOUBLING: &str = "map = { grid = 'flat', rows = ['##'] }
pop = [{ name = 'size', update = 'size * 2' }, { name = 'dominance' }]
start = [{ x = 0, y = 0, size = 1 }]
";

fn examples() -> Sandbox {
    Sandbox::empty()
        .with("islands.toml", include_bytes!("../../../../examples/globe/islands.toml"))
        .with("earth_720x360.png", include_bytes!("../../../../examples/globe/earth_720x360.png"))
}

fn model(text: &str) -> Sandbox {
    Sandbox::empty().with("m.toml", text)
}

#[test]
fn the_manual_does_what_it_shows() {
    let page = include_str!("../../../../docs/globe.md").replace("\r\n", "\n");
    let (_, rest) = page.split_once("```toml\n").unwrap();
    let sandbox = examples().with("rift.toml", rest.split_once("```").unwrap().0);
    assert!(sandbox.out("globe run rift.toml --strict").starts_with("Rift after turn 50: "));
    assert_eq!(run_examples(&page, &sandbox), 2);
}

#[test]
fn check_places_every_mistake() {
    let clean = model(DOUBLING).run("globe check m.toml").exits(0);
    clean.prints("m (2 hexes, 3 properties): no problems found\n");
    let sandbox = model(&DOUBLING.replace("size * 2", "sise * 2").replace("x = 0", "x = 2"));
    let found = json_lines(&sandbox.run("globe check m.toml --json").exits(1).out);
    let places: Vec<_> =
        found.iter().map(|it| json!([it["file"], it["line"], it["column"]])).collect();
    assert_eq!(places, [json!(["m.toml", 2, 35]), json!(["m.toml", 3, 16])]);
    sandbox.run("globe run m.toml").exits(1).prints("").notes("--> m.toml:2:35");
    sandbox.run("globe check none.toml").exits(1).notes("cannot read `none.toml`");
}

#[test]
fn until_stops_after_the_first_turn_that_meets_it() {
    let sandbox = model(DOUBLING);
    let run =
        |options| json_lines(&sandbox.out(&format!("globe run m.toml --json {options}"))).remove(0);
    assert_eq!(
        run("--turns 2"),
        json!({"turn": 2, "pops": 1, "identities": 1, "size": 4, "faults": 0})
    );
    for (options, turn, was_met) in [
        ("--until size>5", 3, true),
        ("--until 1", 1, true),
        ("--until size>5 --turns 2", 2, false),
    ] {
        let result = run(options);
        assert_eq!((&result["turn"], &result["until"]), (&json!(turn), &json!(was_met)));
    }
}

#[test]
fn mistakes_in_options_come_together_and_before_the_run() {
    let sandbox = model(DOUBLING);
    let line = "globe run m.toml --until otherpop.size --colour-by sise --png no/a.png --save s";
    sandbox
        .run(line)
        .exits(1)
        .notes("--> --until:1:1")
        .notes("--> --colour-by:1:1")
        .notes("no folder `no`");
    assert!(!sandbox.path("s").exists());
    sandbox.run("globe run m.toml --turns -1").exits(2);
    sandbox.run("globe explain m.toml --pop 1 sise").exits(1).notes("did you mean `size`?");
    sandbox.run("globe explain m.toml --pop 2 size").exits(1).notes("pop 2 does not exist");
}

#[test]
fn a_save_resumes_to_the_same_hash() {
    let sandbox = examples();
    let straight = sandbox.out("globe run islands.toml --seed 3 --turns 90 --threads 1 --hash");
    sandbox.out("globe run islands.toml --seed 3 --turns 50 --save half");
    sandbox
        .run("globe run islands.toml --load half --turns 40 --threads 2 --hash")
        .prints(&straight);
    assert_ne!(sandbox.out("globe run islands.toml --turns 90 --hash"), straight);
}

#[test]
fn a_run_writes_its_files() {
    let sandbox = model(DOUBLING);
    sandbox.out(
        "globe run m.toml --turns 3 --export out --png a.png --report a.html --colour-by size",
    );
    let pops = sandbox.read("out/Pop.csv");
    assert!(pops.lines().eq(["id,identity,hex,x,y,size,dominance", "1,1,0,0,0,8,0"]), "{pops}");
    assert_eq!(
        ["Hex", "Identity"].map(|kind| sandbox.read(&format!("out/{kind}.csv")).lines().count()),
        [3, 2]
    );
    assert!(
        sandbox.read("a.png").contains("PNG\r\n") && sandbox.read("a.html").contains("<canvas")
    );
}

#[test]
fn faults_are_warnings_and_the_limit_is_an_error() {
    let faulty = model(&DOUBLING.replace("size * 2", "size / 0"));
    faulty.run("globe run m.toml --turns 3").exits(0).notes("faulted 3 times");
    faulty.run("globe run m.toml --turns 3 --strict").exits(1);
    let rules =
        "rules = { migrate_potential = 1, migrate_percentage = 50, split = 1 }\nlimits.pops = 99";
    model(&[DOUBLING, rules].concat()).run("globe run m.toml").exits(1).notes("the limit is 99");
}
