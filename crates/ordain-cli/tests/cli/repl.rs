use crate::sandbox::Sandbox;

const GAME: &str = r#"kind N { name: key; x: int; twice = x * 2 }
setup { spawn N { name = "a" } }
effect bump(by: number) { N { x += by } }
rule r { N { x += 1 }; log "at {tick}" }"#;

#[test]
fn takes_formulas_and_statements() {
    let entries = "N {\n  x = 5\n}\nbump(2)\n:tick 2\nN[\"a\"].twice\n:let n = N[\"a\"]\nn.x\n:explain n.twice > 1\n:quit\n1";
    let outcome = Sandbox::game(GAME).feed("repl g", entries).exits(0).notes("[tick 2] at 2");
    assert!(outcome.out.starts_with("18\n\"a\"\n9\n✓ n.twice > 1 → true\n"), "{}", outcome.out);
    assert!(outcome.out.ends_with("x → 9\n"), "{}", outcome.out);
}

#[test]
fn goes_on_after_a_mistake() {
    let entries = "1 +\nN { y = 1 }\n:tock\n:load nothing\nN { x /= 0 }\n7";
    let outcome = Sandbox::game(GAME).feed("repl g", entries).exits(1).prints("7\n");
    outcome
        .notes("expected a value")
        .notes("unknown name `y`")
        .notes("`:tick`")
        .notes("cannot read")
        .notes("warning[fault]");
}

#[test]
fn a_save_loads_back() {
    Sandbox::game(GAME)
        .feed("repl g", ":tick\n:save s\n:tick 3\n:load s\ntick")
        .exits(0)
        .prints("1\n");
}

#[test]
fn without_a_game_assignments_are_applied() {
    let outcome =
        Sandbox::empty().feed("repl --dialect silvertree --let a=3", "set(a, a * 2)\na / 4\n:tick");
    outcome.exits(1).prints("{\"value\":null,\"set\":{\"a\":6}}\n1\n").notes("no game is loaded");
}
