//! Voyages, draws, faults, limits and conditions.

use std::collections::BTreeSet;

use ordain::Source;
use ordain_globe::{Globe, Sheet};

use crate::{advanced, model, pops, run, table};

/// Returns a model with one pop, at column `x` of the middle row, that moves whole to its best hex.
fn sailor(rows: &[&str], x: usize, reach: f64, potential: &str) -> String {
    format!(
        "map = {{ grid = 'flat', rows = {rows:?} }}
         pop = [{{ name = 'size', default = 1 }}, {{ name = 'dominance' }}, {{ name = 'capdistance' }},
                {{ name = 'SeaMigrate', default = {reach} }}]
         rules = {{ migrate_potential = '{potential}', migrate_percentage = '100' }}
         start = [{{ x = {x}, y = {} }}]",
        rows.len() / 2
    )
}

/// Returns each hex that the pop reaches in one turn under some seed, with its `capdistance` there.
fn landings(text: &str) -> Vec<(u32, u32)> {
    let model = model(text);
    let landing = |seed| {
        let globe = advanced(Globe::new(&model, seed).unwrap(), 1);
        (pops(&globe, "hex")[0] as u32, pops(&globe, "capdistance")[0] as u32)
    };
    (0..200).map(landing).collect::<BTreeSet<_>>().into_iter().collect()
}

#[test]
fn a_voyage_reaches_as_far_as_seamigrate_and_stops_at_the_first_land() {
    assert_eq!(landings(&sailor(&["#.#"], 0, 1.9, "1")), [(0, 0)]);
    assert_eq!(landings(&sailor(&["#.#"], 0, 2.0, "1")), [(2, 2)]);
    assert_eq!(landings(&sailor(&["#..#"], 0, 2.9, "1")), [(0, 0)]);
    assert_eq!(landings(&sailor(&["#..##.#"], 0, 1e18, "1")), [(3, 3)]);
    assert_eq!(landings(&sailor(&["#...."], 0, 1e18, "1")), [(0, 0)]);
}

#[test]
fn a_voyage_goes_any_way_but_never_back() {
    assert_eq!(landings(&sailor(&["#.#..#"], 2, 5.0, "1")), [(0, 2), (5, 3)]);
    let lagoon = ["#####", "#..##", "#.#.#", "#..##", "#####"];
    let landings = landings(&sailor(&lagoon, 2, 9.0, "1"));
    assert_eq!(landings.len(), 12);
    assert!(landings.iter().all(|&(_, steps)| steps == 2));
}

#[test]
fn a_voyage_is_one_candidate_among_the_neighbours() {
    assert_eq!(landings(&sailor(&["##.#"], 1, 2.0, "1")), [(0, 1)]);
    assert_eq!(landings(&sailor(&["#.##"], 2, 2.0, "1")), [(0, 2)]);
    assert_eq!(landings(&sailor(&["##.#"], 1, 2.0, "1 + special.isoverseas")), [(3, 2)]);
    assert_eq!(landings(&sailor(&["#.##"], 2, 2.0, "not special.IsSeaMigration")), [(3, 1)]);
}

/// Returns a model with a pop for each of `sizes`, all in one hex, and the extra pop `properties`.
fn crowd(sizes: &[f64], properties: &str) -> String {
    let starts = sizes.iter().map(|size| format!("{{ x = 0, y = 0, size = {size:?} }}"));
    format!(
        "map = {{ grid = 'flat', rows = ['##'] }}
         pop = [{{ name = 'size' }}, {{ name = 'dominance' }}, {properties}]
         start = [{}]\n",
        starts.collect::<Vec<_>>().join(", ")
    )
}

#[test]
fn draws_differ_by_pop_formula_turn_and_seed_and_by_nothing_else() {
    let both = "{ name = 'a', update = 'random()' }, { name = 'b', update = 'random()' }";
    let text = crowd(&[1.0, 1.0], both);
    let reseeded = advanced(Globe::new(&model(&text), 1).unwrap(), 1);
    let globes = [run(&text, 1), run(&text, 2), reseeded];
    let draws = globes.iter().flat_map(|globe| [pops(globe, "a"), pops(globe, "b")].concat());
    assert_eq!(draws.map(f64::to_bits).collect::<BTreeSet<_>>().len(), 12);

    // Neither the death of the first pop in turn 1 nor the removal of `a` may change `b`'s draws.
    let fewer = crowd(&[-1.0, 1.0], "{ name = 'b', update = 'random()' }");
    assert_eq!(pops(&run(&fewer, 2), "b"), pops(&globes[1], "b")[1..]);
}

#[test]
fn each_candidate_hex_has_a_draw_of_its_own() {
    assert_eq!(landings(&sailor(&["###"], 1, 0.0, "random()")), [(0, 1), (2, 1)]);
}

#[test]
fn every_identity_of_a_crowd_finds_its_kin() {
    let rules =
        "[rules]\nmigrate_potential = 'not special.IsSameIdentity'\nmigrate_percentage = '50'";
    assert_eq!(pops(&run(&(crowd(&[2.0; 9], "") + rules), 3), "size"), [1.0; 18]);
}

#[test]
fn pops_that_their_kin_absorbed_join_nobody_whether_or_not_a_merge_reads_totals() {
    let outcome = |merge: &str| {
        let text = format!(
            "map = {{ grid = 'flat', rows = ['####', '####', '####'] }}
             pop = [{{ name = 'size', default = 100, merge = '{merge}' }},
                    {{ name = 'dominance', update = 'plusminus(2)' }}]
             start = [{{ x = 0, y = 0 }}]
             [rules]
             migrate_potential = 'random()'
             migrate_percentage = '50'
             join = 'chance(4)'
             split = 'chance(10)'"
        );
        run(&text, 40)
    };
    let plain = outcome("size + otherpop.size");
    assert!(plain.census().pops > 12 && (plain.census().size - 100.0).abs() < 1e-9);
    assert_eq!(outcome("size + otherpop.size + 0 * hextotal.size").hash(), plain.hash());
}

#[test]
fn a_fault_is_placed_in_the_file_and_counted() {
    let globe =
        run(&crowd(&[1.0, 0.0, 0.0], "{ name = 'a', default = 7, update = '1 / size' }"), 2);
    assert_eq!((pops(&globe, "a"), globe.census().faults), (vec![1.0, 7.0, 7.0], 4));
    let [fault] = &globe.faults()[..] else { panic!("{:?}", globe.faults()) };
    assert_eq!((fault.file(), fault.line(), fault.is_error()), (Some("m.toml"), Some(2), false));
    let hints =
        ["first in turn 1, for pop 2; the old value was kept", "the update of `a` faulted 4 times"];
    assert!(fault.hints().ends_with(&hints.map(String::from)), "{fault}");
}

#[test]
fn a_total_that_overflows_is_a_fault() {
    let reader = "{ name = 'a', default = 7, update = 'min(hextotal.size, 1)' }";
    let text = crowd(&[1e308, 1e308], reader) + "rules = { join = '1' }";
    let globe = run(&text, 1);
    assert_eq!((pops(&globe, "a"), pops(&globe, "size")), (vec![7.0], vec![1e308]));
    assert_eq!(globe.census().faults, 3);
    assert!(globe.faults().iter().map(|fault| fault.code()).eq(["fault"; 2]));
}

#[test]
fn a_census_that_overflows_stops_at_the_largest_number_and_says_so() {
    let globe = run(&crowd(&[1e308, 1e308], ""), 1);
    assert_eq!(globe.census().size, f64::MAX);
    assert!(globe.faults()[0].message().contains("add up to too large a number"));
}

#[test]
fn pops_that_multiply_stop_at_the_limit_and_leave_the_turn_undone() {
    let rules = "rules = { migrate_potential = '1', migrate_percentage = '50', split = '1' }\n";
    let mut globe = run(&(crowd(&[1.0], "") + rules + "limits = { pops = 8 }"), 3);
    let hash = globe.hash();
    let error = globe.step().unwrap_err();
    assert_eq!(error.diagnostics()[0].message(), "turn 4 leaves 16 pops, and the limit is 8");
    assert!(error.code() == "limit" && error.to_string().contains("make `split` rarer"));
    assert_eq!((globe.hash(), globe.census().pops), (hash, 8));
}

#[test]
fn a_crowd_stops_before_its_pairs_take_for_ever() {
    let text =
        |pops| crowd(&vec![1.0; pops], "") + "rules = { join = '1' }\nlimits = { pops = 99 }";
    assert_eq!(pops(&run(&text(100), 1), "size"), [100.0]);
    let error = run(&text(101), 0).step().unwrap_err();
    let message = "turn 1 has 5050 pairs of pops to join, and the limit is 4950";
    assert_eq!(error.diagnostics()[0].message(), message);
}

#[test]
fn a_condition_holds_if_it_is_not_0_for_some_pop() {
    let mut globe = run(&crowd(&[1.0, 3.0], ""), 2);
    let hash = globe.hash();
    let cases = [
        ("size > 2", true),
        ("size > 3", false),
        ("-size", true),
        ("hextotal.size = 4 and turn = 2 and hex.terrain", true),
        ("1 / (turn - 2)", false),
    ];
    for (formula, holds) in cases {
        let condition = globe.model().condition(&Source::new("c", formula)).unwrap();
        assert_eq!(globe.holds(&condition).unwrap(), holds, "{formula}");
    }
    assert_eq!((globe.hash(), globe.census().faults), (hash, 2));
    let foreign = model(&crowd(&[], "")).condition(&Source::new("c", "1")).unwrap();
    assert_eq!(globe.holds(&foreign).unwrap_err().code(), "wrong-rules");
}

#[test]
fn the_tables_hold_the_whole_state() {
    let text = "map = { grid = 'flat', rows = ['.##'] }
        hex = [{ name = 'x' }, { name = 'Food', initial = 'x / 4' }]
        pop = [{ name = 'size', default = 8 }, { name = 'dominance', default = -1 }]
        rules = { migrate_potential = '1', migrate_percentage = '25', split = 'hex.x = 2' }
        start = [{ x = 1, y = 0 }]";
    let globe = run(text, 1);
    let pops = "id,identity,hex,x,y,size,dominance\n1,1,1,1,0,6,-1\n2,2,2,2,0,2,-1\n";
    assert_eq!(table(&globe, Sheet::Pop), pops);
    let hexes = "hex,y,terrain,x,Food\n0,0,0,0,0\n1,0,1,1,0.25\n2,0,1,2,0.5\n";
    assert_eq!(table(&globe, Sheet::Hex), hexes);
    let identities = "id,capital,x,y,founded,parent,pops,size\n1,1,1,0,0,,1,6\n2,2,2,0,1,1,1,2\n";
    assert_eq!(table(&globe, Sheet::Identity), identities);
}
