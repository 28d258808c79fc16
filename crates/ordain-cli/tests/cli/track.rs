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
        series("map(N,x)[#1]", [10; 4]),
        series("map(N,x)[#2]", [20; 4]),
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
            .run(&format!("run g --track '{track}'"))
            .exits(1)
            .notes(&format!("cannot track {found}"));
    }
    game().run("run g --track 1..1000").exits(0);
}

/// Runs one tick with `--track`, and checks the series. `wanted` lists each one's name suffix,
/// first value and last value.
#[track_caller]
fn check_series(track: &str, wanted: &str) {
    let game = Sandbox::game(
        "enum Side { left, right }\nkind G { name: key; x: int }
        rule r { G where name == \"a\" { destroy }; G { x += 1 } }",
    );
    let game = game.with("g/data/G.csv", "name,x\na,10\nb,20\nc,30");
    let summary = &json_lines(&game.out(&format!("run g --json --track '{track}'")))[0];
    let series = summary["tracks"].as_array().unwrap().iter().map(|series| {
        let name = series["name"].as_str().unwrap().strip_prefix(track).unwrap();
        format!("{name} {} {}", series["first"], series["last"])
    });
    assert_eq!(series.collect::<Vec<_>>().join(", "), wanted);
}

#[test]
fn a_series_of_a_map_follows_its_element() {
    check_series("map(G, (x))", "[a] 10 10, [b] 20 21, [c] 30 31");
    check_series("map(G as g where x > 10 order by x desc, g.x)", "[c] 30 31, [b] 20 21");
    check_series("map([G[\"b\"], G[\"b\"]], it.x)", "[b] 20 21, [b (2)] 20 21");
    check_series("map(Side, tick)", "[left] 0 1, [right] 0 1");
    check_series("map(5..6, it)", "[0] 5 5, [1] 6 6");
    check_series("sort(map(G where x > 10, x))", "[0] 20 21, [1] 30 31");
}

#[test]
fn a_random_set_keeps_values_with_their_elements() {
    let game = Sandbox::game("kind N {}\nsetup { repeat 20 { spawn N {} } }");
    let out = game.out("run g --json --ticks 20 --track 'map(N where chance(2), id)'");
    let summary = &json_lines(&out)[0];
    assert_eq!(summary["tracks"].as_array().unwrap().len(), 20);
    for series in summary["tracks"].as_array().unwrap() {
        assert_eq!(series["least"], series["greatest"]);
        assert!(series["name"].as_str().unwrap().ends_with(&format!("[#{}]", series["last"])));
    }
}

#[test]
fn elements_that_come_and_go_fill_a_track_but_do_not_end_the_run() {
    let game = Sandbox::game("kind N {}\nrule r { N { destroy }; repeat 500 { spawn N {} } }");
    game.run("run g --ticks 2 --track map(N,1) --strict").exits(0);
    game.run("run g --ticks 4 --track map(N,1)").exits(0).notes("new from tick 3 on are left out");
}

#[test]
fn a_page_names_its_series_and_has_no_card_for_no_faults() {
    let game = game();
    game.out("run g --ticks 2 --track map(N,x) --report r.html");
    let page = game.read("r.html");
    assert!(page.contains(">#2<") && page.contains("<dt>Faults</dt><dd>0</dd>"));
    assert!(!page.contains("<h2>Faults</h2>"));
}
