//! Cost cases in which many modifiers are declared but each entity has only a few.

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

/// The total that an entity's three modifiers add to its stat, whichever three it has.
pub const BONUS: usize = 1 + 2 + 3;

/// Returns source that declares modifiers on a kind and attaches three to each entity, adding 1, 2
/// and 3. Adjacent entities get different modifiers. `line` makes a modifier's body from its
/// amount.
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

/// Returns a game in which every unit reads a stat. The modifiers are attached to `holder`, which
/// is `"Unit"` or `"Nation"`.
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

/// Compares the memory of a game that declares many unattached modifiers with one that declares
/// none. The host spawns the units and the rule reads only the stat's base, so that the work limit
/// cannot stop the game before it is measured.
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
