//! Searches, joins, aggregates and transfers that can be written in a costly way and in a cheap one.

use super::{
    Answer, Case, Game, Measure, Scale, checksum, parent_of, spawn, spawn_families, two_ways,
};

pub const TOP_ONE: Case =
    Case { name: "top-one", measure: Measure::Tick, target: "2x", games: top_one };

pub const JOIN: Case =
    Case { name: "join-order", measure: Measure::Tick, target: "1x", games: join };

pub const PICK_OTHER: Case =
    Case { name: "pick-other", measure: Measure::Tick, target: "linear", games: pick_other };

pub const PICK_WEIGHTED: Case =
    Case { name: "pick-weighted", measure: Measure::Tick, target: "2x", games: pick_weighted };

pub const IN_TURN: Case =
    Case { name: "one-by-one", measure: Measure::Tick, target: "1x", games: in_turn };

pub const IN_TURN_AFTER_SETUP: Case =
    Case { name: "one-by-one-first", measure: Measure::FirstTick, ..IN_TURN };

pub const TRANSFER: Case =
    Case { name: "transfer", measure: Measure::Tick, target: "none", games: transfer };

fn top_one(scale: Scale) -> [Game; 2] {
    let pops = scale.of(1_000_000);
    let world = format!(
        "kind Pop {{ size: int; wins: int }}
         setup {{\n{}\nPop {{ size = id * 7919 % 1000003 }} }}",
        spawn("Pop", pops)
    );
    let largest = (1..=pops).max_by_key(|id| id * 7919 % 1_000_003).unwrap_or_default();
    let ways = [
        ("`order by size desc limit 1`", "Pop order by size desc limit 1 { wins += 1 }"),
        ("`choose`", "let largest = choose(Pop, size); largest { wins += 1 }"),
    ];
    two_ways(Answer::exactly("sum(Pop, id * wins)", largest), &world, ways)
}

fn join(scale: Scale) -> [Game; 2] {
    let nations = scale.of(950);
    let world = format!(
        "kind Nation {{ foes: int }}
         kind Pair {{ a: Nation; b: Nation; war: bool }}
         setup {{
           repeat {nations} {{ spawn Nation {{}} }}
           Nation as x {{
             every Nation as y {{ spawn Pair {{ a = x; b = y; war = (x.id + 3 * y.id) % 40 == 0 }} }}
           }}
         }}"
    );
    let foes = |b: usize| (1..=nations).filter(|a| (a + 3 * b).is_multiple_of(40)).count();
    let ways = [
        ("`war and b == n`", "Nation as n { foes = count(every Pair where war and b == n) }"),
        ("`b == n and war`", "Nation as n { foes = count(every Pair where b == n and war) }"),
    ];
    two_ways(Answer::exactly("sum(Nation, id * foes)", checksum(nations, foes)), &world, ways)
}

/// Every person picks a random other person. The baseline picks from one shared set that excludes
/// the last person, and substitutes the last person for anyone who picks themselves.
fn pick_other(scale: Scale) -> [Game; 2] {
    let people = scale.of(10_000);
    let world = format!(
        "kind Person {{ friend: Person }}
         global last: Person
         setup {{\n{}\nlast = choose(Person, id) }}",
        spawn("Person", people)
    );
    let ways = [
        ("`pick` of `it != p`", "Person as p { friend = pick(every Person where it != p) }"),
        (
            "`pick` of one set",
            "Person as p {
               let other = pick(every Person where it != last)
               friend = if(other == p, last, other)
             }",
        ),
    ];
    let answer = Answer::exactly("count(Person where friend != none and friend != it)", people);
    two_ways(answer, &world, ways)
}

fn pick_weighted(scale: Scale) -> [Game; 2] {
    let nations = scale.of(2000);
    let world = format!(
        "kind Nation {{ goal: Province }}
         kind Province {{ nation: parent Nation; census: int }}
         setup {{\n{}\nProvince {{ census = id % 101 }} }}",
        spawn_families("Nation", nations, "Province", 100 * nations)
    );
    let ways = [
        ("`pick` with weights", "Nation { goal = pick(Province, census) }"),
        ("`choose`", "Nation { goal = choose(Province, census) }"),
    ];
    let answer =
        Answer::exactly("count(Nation where goal.nation == it and goal.census > 0)", nations);
    two_ways(answer, &world, ways)
}

fn in_turn(scale: Scale) -> [Game; 2] {
    const NATIONS: usize = 20;
    let pops = scale.of(20_000);
    let world = format!(
        "kind Nation {{ population = sum(Pop, size) }}
         kind Pop {{ nation: parent Nation; size: int; cash: number }}
         setup {{\n{}\nPop {{ size = 1 + id % 97 }} }}",
        spawn_families("Nation", NATIONS, "Pop", pops)
    );
    let size = |id: usize| (1 + id % 97) as f64;
    let mut populations = [0.0; NATIONS + 1];
    (1..=pops).for_each(|id| populations[parent_of(id, NATIONS)] += size(id));
    let cash = (1..=pops).map(|id| id as f64 * size(id) / populations[parent_of(id, NATIONS)]);
    let ways = [
        ("`size / population`", "Nation { Pop one by one { cash += size / population } }"),
        (
            "with a `let`",
            "Nation { let heads = population; Pop one by one { cash += size / heads } }",
        ),
    ];
    two_ways(Answer::about("sum(Pop, id * cash)", cash.sum()), &world, ways)
}

/// Every pop pays a tax. The two ways agree while no range stops a payment.
fn transfer(scale: Scale) -> [Game; 2] {
    let pops = scale.of(20_000);
    let world = format!(
        "kind Nation {{ treasury: decimal(2) in 0.. }}
         kind Pop {{ nation: parent Nation; cash: decimal(2) = 1000000 in 0..; tax: number = 0.254 }}
         setup {{\n{}\n}}",
        spawn_families("Nation", 20, "Pop", pops)
    );
    let ways = [
        ("`transfer`", "Nation { Pop { transfer tax from cash to treasury } }"),
        ("`-=` and `+=`", "Nation { Pop { cash -= tax; treasury += tax } }"),
    ];
    two_ways(Answer::exactly("4 * sum(Nation, treasury)", pops), &world, ways)
}
