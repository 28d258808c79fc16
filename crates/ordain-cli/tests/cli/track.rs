use serde_json::json;

use crate::sandbox::{Sandbox, json_lines};

fn game() -> Sandbox {
    Sandbox::game("global year: int = 5\nkind N { x: int }\nrule r { spawn N { x = tick * 10 } }")
}

#[test]
fn samples_come_before_the_first_tick_and_after_each() {
    let line = "run g --ticks 2 --json --track -abs(tick-1) --track tick>0 --track map(N,x)";
    let series = |name, [first, last, least, greatest]: [i32; 4]| json!({"name": name, "first": first, "last": last, "least": least, "greatest": greatest});
    let wanted = json!([
        series("-abs(tick-1)", [-1, -1, -1, 0]),
        series("tick>0", [0, 1, 0, 1]),
        series("map(N,x)[0]", [10; 4]),
        series("map(N,x)[1]", [20; 4]),
    ]);
    assert_eq!(json_lines(&game().out(line))[0]["tracks"], wanted);
}

#[test]
fn beside_prints_the_figures_go_to_standard_error() {
    let outcome = game().run("run g --track tick --print 7").exits(0).prints("7\n");
    outcome.notes("  tick        0      1       0          1\n");
}

#[test]
fn the_page_has_charts_facts_and_one_fault_for_all_gaps() {
    let game = game();
    let line = "run g --ticks 4 --hash --report r.html --track 1/(tick%2) --track 'if(\"<b>\" == \"\", 1, 2)'";
    let outcome = game.run(line).exits(0).notes("warning[fault]").notes("3 samples left out");
    let page = game.read("r.html");
    assert_eq!(page.matches("card chart").count(), 2);
    assert!(page.contains(outcome.out.trim()) && page.contains("3 samples left out"));
    assert!(page.contains("&lt;b&gt;&quot;") && !page.contains("<b>\""));
    game.run(&format!("{line} --strict")).exits(1);
}

#[test]
fn a_report_without_tracks_charts_globals_and_counts() {
    let game = game();
    game.out("run g --report r.html");
    let page = game.read("r.html");
    assert!(page.contains("<h2>year</h2>") && page.contains("<h2>count(N)</h2>"));
}

#[test]
fn what_cannot_be_charted_is_an_error() {
    for (track, found) in [
        ("\"a\"", "text"),
        ("[[1]]", "a list that holds a list"),
        ("map(N,it)", "a list that holds an entity"),
        ("1..1001", "a list of 1001 values"),
    ] {
        game()
            .run(&format!("run g --track {track}"))
            .exits(1)
            .notes(&format!("cannot track {found}"));
    }
    game().run("run g --track 1..1000").exits(0);
}
