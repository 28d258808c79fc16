//! Checks on random catalogues and fleets that the library agrees with the reference in `naive`.
//!
//! Set `ORDAIN_CASES=100000` to run more cases.

use std::collections::BTreeSet;

use ordain::{Random, Source};
use ordain_fleet::{Battle, Catalogue, Fleet, Outcome, Side};

use crate::naive::{self, Ability, Design, Ending};
use crate::support::HEADER;

#[rustfmt::skip]
const ACTIONS: [&str; 20] = [
    "f", "create", "+", "*", "reconst", "blast", "disable", "destroy", "kill", "obliterate", "jam",
    "shield", "shuffle", "evolve", "clone", "steal", "sd", "retreat", "repair", "recycle",
];
const TRIGGERS: [&str; 7] = ["jam", "rec", "plus", "multiply", "blast", "hit", "destruction"];
const FORMULAS: [&str; 5] =
    ["{ap}", "{lp / 2}", "{-target.ap}", "{min(target.lp, 3)}", "{own_ships - enemy_ships}"];

struct Dice(Random);

impl Dice {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())]
    }

    fn one_in(&mut self, times: usize) -> bool {
        self.0.below(times) == 0
    }

    fn number(&mut self, usual: &[&'static str]) -> &'static str {
        if self.one_in(12) { self.pick(&FORMULAS) } else { self.pick(usual) }
    }

    fn ability(&mut self, types: usize) -> Ability {
        let name = match self.0.below(8) {
            0 | 1 => "f",
            2 => self.pick(&["reconst", "+", "jam"]),
            _ => self.pick(&ACTIONS),
        };
        let name = if name == "retreat" && !self.one_in(4) { "f" } else { name };
        let named = format!("t{}", self.0.below(types));
        let mut ability = Ability {
            trigger: (name != "evolve" && self.one_in(3)).then(|| self.pick(&TRIGGERS)),
            name,
            side: self.pick(&["self", "enemy", "both"]),
            count: self.number(&["0", "1", "1", "1", "2", "3", "70", "all"]),
            class: self.pick(&["1", "2", "3", "4", "all", "all", "this", "this"]),
            kind: self.pick(&["all", "all", "all", "itself", &named, &named]).into(),
            ..Ability::default()
        };
        const ADDED: [&str; 8] = ["0", "0", "1", "2", "-1", "-3", "-1100", "999999999"];
        const FACTORS: [&str; 8] = ["1", "1", "2", "0", "0.5", "1.29", "-1", "40000"];
        match name {
            "+" => (ability.ap, ability.lp) = (self.number(&ADDED), self.number(&ADDED)),
            "*" => (ability.ap, ability.lp) = (self.number(&FACTORS), self.number(&FACTORS)),
            "reconst" => ability.lp = self.number(&["0", "1", "1", "2", "4", "1101", "5001"]),
            "shuffle" => ability.count = "",
            "create" | "evolve" => {
                (ability.kind, ability.count) = (named, self.number(&["0", "1", "1", "2"]));
                ability.class = self.pick(&["1", "2", "3", "4", "this"]);
            }
            _ => {}
        }
        ability
    }

    fn designs(&mut self) -> Vec<Design> {
        let (types, classes) = (2 + self.0.below(5), 1 + self.0.below(4));
        // Often make types that only fire, to exercise the fast path for runs of plain shots.
        let plain_one_in = self.pick(&[1, 2, 2, 9, 9, 9]);
        let design = |_| Design {
            class: 1 + self.0.below(classes),
            ap: self.pick(&[0, 1, 1, 2, 5]),
            lp: self.pick(&[1, 1, 2, 3, 9]),
            manpower: self.pick(&[0, 1, 2, 7]),
            abilities: match self.one_in(plain_one_in) {
                true => vec![Ability { name: "f", ..Ability::default() }],
                false => (0..self.0.below(5)).map(|_| self.ability(types)).collect(),
            },
        };
        (0..types).map(design).collect()
    }

    /// Returns a random fleet. Some are large enough to span several 64-bit words of a search
    /// index.
    fn fleet(&mut self, types: usize) -> Vec<usize> {
        let most = self.pick(&[2, 4, 4, 10, 90]);
        let groups = 0..1 + self.0.below(5);
        groups.flat_map(|_| vec![self.0.below(types); self.0.below(most + 1)]).collect()
    }
}

/// Writes an ability in the catalogue's syntax. Its message contains its name, so that the report
/// shows how many ships each action affected.
fn written(ability: &Ability) -> String {
    let Ability { trigger, name, side, count, class, kind, ap, lp } = ability;
    let action = match *name {
        "+" | "*" => format!("mod,{side},{count},{class},{kind},{name},{ap},{lp}"),
        "reconst" => format!("reconst,{side},{count},{class},{kind},{lp}"),
        "shuffle" => format!("shuffle,{side},{class}"),
        "evolve" => format!("evolve,{kind},1,1,{count}"),
        "f" | "clone" | "steal" | "sd" | "retreat" | "repair" | "recycle" => name.to_string(),
        _ => format!("{name},{side},{count},{class},{kind}"),
    };
    trigger.map_or(String::new(), |it| format!("trigger_{it}@")) + &format!("{action},did {name}")
}

fn table(designs: &[Design]) -> String {
    let row = |(at, design): (usize, &Design)| {
        let Design { class, ap, lp, manpower, abilities } = design;
        let abilities: Vec<_> = abilities.iter().map(written).collect();
        format!("t{at},{class},{ap},{lp},{manpower},\"{}\"\n", abilities.join("|"))
    };
    HEADER.to_owned() + &designs.iter().enumerate().map(row).collect::<String>()
}

fn ending(outcome: &Outcome) -> Ending {
    let owned = |(name, count): (&str, u64)| (name.to_owned(), count);
    let mut ending = Ending {
        retreated: outcome.retreated(),
        attacker_score: outcome.score(Side::Attacker),
        survivors: Side::BOTH.map(|side| outcome.survivors(side).map(owned).collect()),
        lost: Side::BOTH.map(|side| outcome.lost(side).map(owned).collect()),
        shots: outcome.shots().map(|shot| shot.to_string()).collect(),
        affected: Default::default(),
    };
    let mut side = 0;
    for line in outcome.report().lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["The", "defender", "brings", ..] => side = 1,
            ["did", name, n, "ships"] => {
                _ = ending.affected[side].insert(name.into(), n.parse().unwrap())
            }
            _ => {}
        }
    }
    ending
}

#[test]
fn the_fast_battle_is_the_naive_one() {
    let cases = std::env::var("ORDAIN_CASES").map_or(3000, |cases| cases.parse().unwrap());
    let (mut compared, mut seen) = (0, BTreeSet::new());
    for case in 0..cases {
        let mut dice = Dice(Random::new(case));
        let designs = dice.designs();
        let kinds = [dice.fleet(designs.len()), dice.fleet(designs.len())];
        let (first, shuffles) = (dice.0.below(2), dice.one_in(2));
        let Some(expected) = naive::fight(&designs, &kinds, first, shuffles.then_some(case)) else {
            continue;
        };
        let table = table(&designs);
        let ships = Catalogue::read(&Source::new("ships.csv", &table)).unwrap();
        let [attacker, defender] = kinds.map(|kinds| {
            Fleet::new(&ships, kinds.iter().map(|&kind| (ships.ships()[kind].name(), 1))).unwrap()
        });
        let battle = Battle::new(&attacker, &defender).first(Side::BOTH[first]).seed(case);
        let found = ending(&battle.shuffle(shuffles).trace(true).fight().unwrap());
        assert_eq!(found, expected, "case {case}\n{table}{attacker}\n{defender}");
        compared += 1;
        seen.extend(found.affected.into_iter().flat_map(|counts| counts.into_keys()));
    }
    assert!(compared > cases * 9 / 10, "only {compared} battles ended");
    assert_eq!(seen.len(), ACTIONS.len(), "only {seen:?} affected a ship");
}
