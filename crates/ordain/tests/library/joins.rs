//! An index finds what testing every entity finds, and a change cuts every field whose bound it moves.
//! Both evaluators share these shortcuts, so comparing the two cannot test them.

use ordain::World;

use crate::support::*;

const GAME: &str = r#"
    content Perk {}
    Perk "drill" { modifier on Lord { Land { levy += 50% } } }
    Perk "ships" { modifier on Lord { Land by patron { levy += 30 } } }
    kind Lord { liege: parent Lord?; rival: Lord; friends: set Lord; held perks: set Perk; rank: int }
    kind Land {
      holder: parent Lord?; patron: Lord; rich: bool
      stat levy: int = 100
      men: int in 0..levy
      carts: int in 0..sum(Farm, size) + sum(Farm by market, size)
      knights: int in 0..if(patron == none or patron.rival == none, 9, patron.rival.rank)
    }
    kind Farm { land: parent Land; market: Land; size: int = 3 }
    modifier plague on Lord { Land { levy -= 40 } }
    setup {
      repeat 30 { spawn Lord {} }
      repeat 90 { spawn Land { holder = pick(every Lord); patron = pick(every Lord) } }
      repeat 120 { spawn Farm { land = pick(every Land); market = pick(every Land) } }
    }"#;

const CHANGES: [&str; 12] = [
    "Lord as l where chance(6) { liege = pick(every Lord where id < l.id) }",
    "Lord where chance(6) { rival = pick(every Lord); friends += pick(every Lord) }",
    "Lord where chance(6) { perks = Perk where chance(2) }",
    "Lord where chance(6) { rank = 1d9 }",
    "Lord where chance(9) one by one { attach plague }",
    "Lord where chance(3) { detach plague }",
    "Land where chance(9) { holder = pick(every Lord); rich = chance(2) }",
    "Land where chance(9) { patron = if(chance(4), none, pick(every Lord)) }",
    "Farm where chance(9) { size = 1d4 }",
    "Farm where chance(9) { land = pick(every Land); market = pick(every Land) }",
    "Lord where chance(20) { destroy }",
    "repeat 2 { spawn Lord { liege = pick(every Lord) } }",
];

/// Makes each change several times. `check` runs after each, and `prepare` before.
fn churn(prepare: &str, check: impl Fn(&World, &str)) {
    let (_, mut world) = start(GAME);
    for change in CHANGES.iter().cycle().take(8 * CHANGES.len()) {
        apply(&mut world, prepare);
        apply(&mut world, change);
        check(&world, change);
    }
}

#[test]
fn a_change_cuts_every_field_whose_bound_it_moves() {
    let are_bounded = "all(Land, men <= levy and carts <= sum(Farm, size) + sum(Farm by market, size) \
        and knights <= if(patron == none or patron.rival == none, 9, patron.rival.rank))";
    churn("Land { men = 999; carts = 999; knights = 999 }", |world, change| {
        assert_eq!(eval(world, are_bounded), true.into(), "{change}");
    });
}

#[test]
fn a_join_finds_what_a_scan_finds() {
    let conditions = [
        "rich and patron == l.rival",
        "patron in l.friends",
        "holder in l.friends",
        "patron in few",
        "rich and holder in few",
        "holder != none and holder.rival == l",
        "patron != none and patron.liege == l",
        "patron != none and patron.rival != none and patron.rival.liege == l",
    ];
    let found = |world: &World, condition: &str| {
        let lands = format!("map(every Land where {condition}, id)");
        eval(world, &format!("map(Lord as l, map([[l.rival, l, l.liege, l]] as few, {lands}))"))
    };
    churn("", |world, change| {
        for condition in conditions {
            let scanned = found(world, &format!("if({condition}, 1, 0) > 0"));
            assert_eq!(found(world, condition), scanned, "{condition} after {change}");
        }
        let are_counted = "all(Lord as l, count(Land by patron) == count(every Land where patron == l) \
            and count(Land by holder) == sum(Land by holder, 1))";
        assert_eq!(eval(world, are_counted), true.into(), "{change}");
    });
}

#[test]
fn an_index_stays_right_when_many_of_one_bucket_move() {
    let (_, mut world) = start(
        "kind Town {}
        kind Folk { town: parent Town; host: Town }
        setup { repeat 3 { spawn Town {} }; repeat 3000 { spawn Folk { town = pick(every Town); host = find(every Town) } } }",
    );
    let is_right = "all(Town as t, map(Folk by host, id) == map(every Folk where if(host == t, 1, 0) > 0, id) \
        and count(Folk by host) == sum(Folk by host, 1))";
    for round in 0..12 {
        assert_eq!(eval(&world, is_right), true.into(), "round {round}");
        apply(&mut world, "repeat 3 { Folk where chance(3) { town = pick(every Town) } }");
        apply(&mut world, "Folk where chance(40) one by one { host = pick(every Town) }");
    }
}

#[test]
fn a_bound_with_very_many_routes_is_checked_and_kept() {
    let links: String = (0..8).map(|at| format!("l{at}: Unit; ")).collect();
    let level = |depth: u32| {
        let calls = (0..8).map(|at| format!("if(u.l{at} == none, 0, f{}(u.l{at}))", depth - 1));
        format!("fn f{depth}(u: Unit) = u.size + {}\n", calls.collect::<Vec<_>>().join(" + "))
    };
    let (_, mut world) = start(&format!(
        "kind Unit {{ {links}size: int = 5; hp: int in 0..f6(it) }}
        fn f0(u: Unit) = u.size\n{}
        setup {{ spawn Unit as a {{}}; spawn Unit as b {{ l7 = a }}; spawn Unit {{ l6 = b; hp = 99 }} }}",
        (1..=6).map(level).collect::<String>()
    ));
    apply(&mut world, "Unit where id == 1 { size = 1 }");
    shows(&world, "map(Unit, hp)", "0, 0, 11");
}
