//! Many modifiers are declared, and each entity has a few.

use super::{Answer, Case, Game, Measure, Scale, checksum, lines, parent_of, spawn_families};
use crate::table::count;

pub const OWN: Case = Case {
    name: "own-modifiers",
    measure: Measure::Tick,
    target: "2x",
    games: |scale| [scale.of(5000), HELD].map(|declared| units("Unit", declared, scale)),
};

pub const INHERITED: Case = Case {
    name: "nation-modifiers",
    measure: Measure::Tick,
    target: "2x",
    games: |scale| [scale.of(5000), HELD].map(|declared| units("Nation", declared, scale)),
};

pub const PARENTS_STAT: Case =
    Case { name: "parent-stat", measure: Measure::Tick, target: "1x", games: parents_stat };

pub const UNATTACHED: Case =
    Case { name: "unattached", measure: Measure::Memory, target: "1.2x", games: unattached };

const NATIONS: usize = 200;
const UNITS: usize = 20_000;

/// How many modifiers an entity has.
const HELD: usize = 3;

/// What they add together, whichever they are.
pub const BONUS: usize = 1 + 2 + 3;

/// Declares modifiers on a kind, and gives each of its entities one that adds 1, one that adds 2
/// and one that adds 3. Neighbours get different ones. `line` makes a modifier's body from its amount.
pub fn held(kind: &str, declared: usize, line: impl Fn(usize) -> String) -> String {
    let modifiers =
        lines(declared, |at| format!("modifier m{at} on {kind} {{ {} }}", line(at % HELD + 1)));
    let choices = declared / HELD;
    let fields = lines(HELD, |slot| format!("choice{slot}: int"));
    let choosing =
        lines(HELD, |slot| format!("choice{slot} = floor(id * {} / 3) % {choices}", 22 + slot));
    let attaching = lines(choices * HELD, |at| {
        format!("{kind} where choice{} == {} {{ attach m{at} }}", at % HELD, at / HELD)
    });
    format!(
        "extend kind {kind} {{\n{fields}}}
         {modifiers}
         setup {{\n{kind} {{\n{choosing}}}\n{attaching}}}"
    )
}

/// Units read a stat, whose modifiers are held by them or by their nations.
fn units(holder: &str, declared: usize, scale: Scale) -> Game {
    let units = scale.of(UNITS);
    let modifiers = held(holder, declared, |amount| match holder {
        "Unit" => format!("attack += {amount}"),
        _ => format!("Unit {{ attack += {amount} }}"),
    });
    let rules = format!(
        "kind Nation {{}}
         kind Unit {{ nation: parent Nation; stat attack: number; dealt: number }}
         setup {{\n{}\nUnit {{ attack = id % 7 }} }}
         {modifiers}
         rule fight {{ Unit {{ dealt += attack }} }}",
        spawn_families("Nation", NATIONS, "Unit", units)
    );
    Answer::exactly("sum(Unit, id * dealt)", checksum(units, |id| id % 7 + BONUS))
        .of(format!("{HELD} of {} modifiers", count(declared)), rules)
}

fn parents_stat(scale: Scale) -> [Game; 2] {
    let (units, declared) = (scale.of(UNITS), scale.of(1000));
    let world = format!(
        "kind Nation {{ stat tax: number }}
         kind Unit {{ nation: parent Nation; paid: number }}
         setup {{\n{}\nNation {{ tax = id % 7 }} }}
         {}",
        spawn_families("Nation", NATIONS, "Unit", units),
        held("Nation", declared, |amount| format!("tax += {amount}"))
    );
    let paid = checksum(units, |id| parent_of(id, NATIONS) % 7 + BONUS);
    let answer = Answer::exactly("sum(Unit, id * paid)", paid);
    [
        (format!("`nation.tax`, {} modifiers", count(declared)), "Unit { paid += nation.tax }"),
        ("with a `let`".to_owned(), "Nation { let rate = tax; Unit { paid += rate } }"),
    ]
    .map(|(title, rule)| answer.of(title, format!("{world}\nrule pay {{ {rule} }}")))
}

/// The host makes the rows and the rule reads only the base, so that the limit on work cannot stop
/// the game before its memory is known.
fn unattached(scale: Scale) -> [Game; 2] {
    let units = scale.of(200_000);
    let answer = Answer::exactly("sum(Unit, id * dealt)", checksum(units, |id| 10 + id % 7));
    [scale.of(1000), 0].map(|declared| {
        let rules = format!(
            "kind Unit {{ stat attack: number = 10; dealt: number }}
             {}
             rule fight {{ Unit {{ dealt += base(attack) + id % 7 }} }}",
            lines(declared, |at| format!("modifier m{at} on Unit {{ attack += {} }}", at + 1)),
        );
        let game = answer.of(format!("{} modifiers", count(declared)), rules);
        Game { from_host: Some(("Unit", units)), ..game }
    })
}
