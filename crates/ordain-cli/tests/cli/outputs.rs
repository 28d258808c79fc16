//! No command writes over one of its own inputs or other outputs.

use crate::sandbox::Sandbox;

fn folder() -> Sandbox {
    let model = "map = { grid = 'globe', resolution = 0, terrain = 'e.png' }
                 pop = [{ name = 'size' }, { name = 'dominance' }]";
    let folder = Sandbox::game("kind T { n: int }")
        .with("g/data/T.csv", "n\n1")
        .with("m/ordain.toml", "name = 'm'\nversion = '1'")
        .with("script", "T { n += 1 }")
        .with("model.toml", model)
        .with("e.png", include_bytes!("../../../../examples/globe/earth_720x360.png"))
        .with("ships.csv", include_str!("../../../../examples/fleet/ships.csv"))
        .with("map.xml", include_str!("../../../../examples/conquest/isles.xml"));
    folder.out("run g --save s");
    folder
}

#[test]
fn an_input_is_never_replaced() {
    let folder = folder();
    for (line, input) in [
        ("run g --save g/rules.ord", "g/rules.ord"),
        ("run g --report ./m/../g/ordain.toml", "g/ordain.toml"),
        ("run g --mod m --save m/ordain.toml", "m/ordain.toml"),
        ("run g --export g/data", "g/data/T.csv"),
        ("run g --apply script --save script", "script"),
        ("preview g script --save script", "script"),
        ("run g --load s --report s", "s"),
        ("globe run model.toml --png e.png", "e.png"),
        ("globe run model.toml --save model.toml", "model.toml"),
        ("fleet balance ships.csv --report ships.csv", "ships.csv"),
        ("conquest draw map.xml -o map.xml", "map.xml"),
        ("conquest simulate map.xml --report map.xml", "map.xml"),
    ] {
        let before = folder.read(input);
        folder.run(line).exits(1).notes("is an input of this command");
        assert!(folder.read(input) == before, "{line}");
    }
    folder.feed("repl g", ":save g/rules.ord").exits(1).notes("is an input of this command");
    assert_eq!(folder.out("run g --load s --save s --print tick"), "2\n");
}

#[test]
fn two_outputs_never_share_a_file() {
    let folder = folder();
    for line in [
        "run g --save x --report ./x",
        "run g --export x --save x/T.csv",
        "run g --export x --save x",
        "globe run model.toml --png x --report x",
        "globe run model.toml --export x --save x/Pop.csv",
    ] {
        folder.run(line).exits(1).notes("go there");
        assert!(!folder.path("x").exists(), "{line}");
    }
}

#[test]
fn a_tick_that_a_limit_stops_is_neither_saved_nor_exported() {
    let game = Sandbox::game("kind T {}\nglobal n: int\nrule r { n += 1; repeat 5000 { n += 0 } }");
    game.run("run g --limit work=1000 --save s --export out").exits(1).notes("error[limit]");
    assert!(!game.path("s").exists() && !game.path("out").exists());
}
