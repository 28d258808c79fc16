//! Varied rules, used to compare each rule's run time with the steps of work that it is charged.

use super::{Answer, Game, Scale, parent_of, spawn_families};

/// The target range of nanoseconds per step of work. Within it, the default work limit stops any
/// rule in a matter of seconds.
pub const TARGET: &str = "0.3 to 3";

const NATIONS: usize = 1000;

/// A title, a rule that stores a value in each pop's `cash`, and a function that computes the
/// expected value from the pop's id and the number of pops per nation.
type Shape = (&'static str, &'static str, fn(usize, usize) -> f64);

const SHAPES: [Shape; 12] = [
    ("an addition", "Pop { cash += size }", |id, _| size(id)),
    ("a polynomial", "Pop { cash = ((size * 0.5 + 3) * size + 2) * size + 1 }", |id, _| {
        ((size(id) * 0.5 + 3.0) * size(id) + 2.0) * size(id) + 1.0
    }),
    ("a sine", "Pop { cash = 2 + sin(size) }", |id, _| 2.0 + size(id).sin()),
    ("a draw", "Pop { cash = floor(random(3, 4)) }", |_, _| 3.0),
    ("a rare `where`", "Pop where size == 97 { cash = 1 }", |id, _| f64::from(size(id) == 97.0)),
    ("a link", "Pop { cash = nation.id }", |id, _| parent_of(id, NATIONS) as f64),
    (
        "an aggregate",
        "Nation { let n = count(Pop where size > 0); Pop { cash = n } }",
        |_, family| family as f64,
    ),
    ("`one by one`", "Pop one by one { cash += size }", |id, _| size(id)),
    ("`order by`", "Nation { Pop order by size { cash += size } }", |id, _| size(id)),
    ("a list", "Pop { cash = sum(map(1..4, it * size)) }", |id, _| 10.0 * size(id)),
    (
        "text",
        "Pop { label = \"{size} people\"; if label == \"7 people\" { cash = 1 } }",
        |id, _| f64::from(size(id) == 7.0),
    ),
    (
        "`spawn` and `destroy`",
        "Pop { spawn Debt { pop = it; amount = size } }; Debt { pop.cash += amount; destroy }",
        |id, _| size(id),
    ),
];

fn size(id: usize) -> f64 {
    (1 + id % 97) as f64
}

pub fn games(scale: Scale) -> Vec<Game> {
    let pops = scale.of(100_000);
    let world = format!(
        "kind Nation {{}}
         kind Pop {{ nation: parent Nation; size: number; cash: number; label: text }}
         kind Debt {{ pop: Pop; amount: number }}
         setup {{\n{}\nPop {{ size = 1 + id % 97 }} }}",
        spawn_families("Nation", NATIONS, "Pop", pops)
    );
    let games = SHAPES.iter().map(|&(title, rule, cash)| {
        let total = (1..=pops).map(|id| id as f64 * cash(id, pops / NATIONS)).sum();
        Answer::about("sum(Pop, id * cash)", total)
            .of(title, format!("{world}\nrule work {{ {rule} }}"))
    });
    games.collect()
}
