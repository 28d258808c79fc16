use crate::sandbox::{Sandbox, json_lines};

#[test]
fn the_game_checks_and_runs_without_a_warning_whatever_its_name() {
    let odd: &[&str] = if cfg!(unix) { &["a\"b\\c", "x\u{7f}\ny"] } else { &[] };
    for name in ["plain", "Königreich #1"].iter().chain(odd) {
        let sandbox = Sandbox::empty();
        let made = json_lines(&sandbox.out(&format!("new 'deep/{name}' --json")));
        assert_eq!(made[0]["name"], *name);
        let summary = sandbox.out(&format!("run 'deep/{name}' --strict --json --ticks 500"));
        assert_eq!(json_lines(&summary)[0]["name"], *name);
    }
}

#[test]
fn only_an_empty_folder_is_taken() {
    let sandbox = Sandbox::empty();
    sandbox.run("new .").exits(0);
    let sandbox = sandbox.with("rules.ord", "# mine");
    sandbox.run("new .").exits(1).notes("is not empty");
    sandbox.run("new rules.ord").exits(1).notes("cannot make a game");
    assert_eq!(sandbox.read("rules.ord"), "# mine");
}
