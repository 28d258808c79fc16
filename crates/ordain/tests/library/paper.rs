//! Compares random formulas over decimals with exact integer arithmetic.

use ordain::{Evaluator, Formula, Rules, Value, World};

use crate::support::*;

const ROWS: usize = 40;
const FIELDS: [(&str, &str, u32); 5] = [
    ("i", "int", 0),
    ("a", "decimal(1)", 1),
    ("b", "decimal(2)", 2),
    ("c", "decimal(2)", 2),
    ("d", "decimal(9)", 9),
];

/// An exact decimal number with the value `units / 10^places`.
#[derive(Clone, Copy)]
struct Decimal {
    units: i128,
    places: u32,
}

impl Decimal {
    /// Returns `None` if the number has more than 15 digits, or more than the 22 places for which a
    /// power of ten is an exact `f64`.
    fn new(mut units: i128, mut places: u32) -> Option<Self> {
        while places > 0 && units % 10 == 0 {
            (units, places) = (units / 10, places - 1);
        }
        (units.abs() < 10_i128.pow(15) && places <= 22).then_some(Self { units, places })
    }

    fn random(dice: &mut Dice, most_places: u32) -> Self {
        let digits = [10, 100, 1000, 100_000, 1_000_000][dice.below(5)];
        let units = dice.below(digits) as i128 * [1, 1, 1, -1][dice.below(4)];
        Self::new(units, dice.below(most_places.min(4) as usize + 1) as u32).unwrap()
    }

    fn double(self) -> f64 {
        format!("{}e-{}", self.units, self.places).parse().unwrap()
    }

    fn at(self, places: u32) -> i128 {
        self.units * 10_i128.pow(places - self.places)
    }

    fn apply(self, op: char, other: Self) -> Option<Self> {
        let places = self.places.max(other.places);
        let (a, b) = (self.at(places), other.at(places));
        // The operands must also fit in 15 digits once they are scaled to the same decimal places.
        let fits = op == '*' || a.abs().max(b.abs()) < 10_i128.pow(15);
        match op {
            _ if !fits => None,
            '+' => Self::new(a + b, places),
            '-' => Self::new(a - b, places),
            '*' => Self::new(self.units * other.units, self.places + other.places),
            _ => Self::new((a.checked_rem(b)? + b) % b, places),
        }
    }

    /// Rounds to `places` decimal places, with halves going away from zero.
    fn rounded(self, places: u32) -> f64 {
        let unit = 10_i128.pow(self.places.saturating_sub(places));
        let units = (2 * self.units.abs() + unit) / (2 * unit) * self.units.signum();
        Self { units, places: places.min(self.places) }.double()
    }
}

/// Returns a random formula, its decimal places as the checker counts them, and its value in each
/// row. A value is `None` where the result need not be exact.
fn formula(
    dice: &mut Dice,
    rows: &[[Decimal; 5]],
    depth: u32,
) -> (String, u32, Vec<Option<Decimal>>) {
    if depth == 0 || dice.below(5) == 0 {
        let at = dice.below(FIELDS.len() + 2);
        if let Some(&(name, _, places)) = FIELDS.get(at) {
            return (name.into(), places, rows.iter().map(|row| Some(row[at])).collect());
        }
        let literal = Decimal::random(dice, 3);
        return (
            format!("({})", literal.double()),
            literal.places,
            vec![Some(literal); rows.len()],
        );
    }
    let ((a, a_places, left), (b, b_places, right)) =
        (formula(dice, rows, depth - 1), formula(dice, rows, depth - 1));
    let op = dice.pick(&['+', '+', '-', '-', '*', '*', '%']).unwrap();
    let places = if op == '*' { a_places + b_places } else { a_places.max(b_places) };
    let values =
        left.into_iter().zip(right).map(|(a, b)| a?.apply(op, b?).filter(|_| places <= 22));
    (format!("({a} {op} {b})"), places, values.collect())
}

#[test]
fn formulas_over_decimals_are_exact() {
    let fields: String = FIELDS.iter().map(|(name, ty, _)| format!("{name}: {ty}; ")).collect();
    let rules = Rules::compile(format!(
        "kind R {{ {fields} exact: number; down: number; cents: decimal(2); whole: int }}"
    ))
    .unwrap();
    let field = |name| rules.field::<f64>("R", name).unwrap();
    let mut compared = 0;
    for seed in 0..400 {
        let mut dice = Dice::new(seed);
        let rows: Vec<_> = (0..ROWS)
            .map(|_| FIELDS.map(|(.., places)| Decimal::random(&mut dice, places)))
            .collect();
        let evaluator = [Evaluator::Batch, Evaluator::Row, Evaluator::Portable][seed as usize % 3];
        let mut world = World::builder(&rules).evaluator(evaluator).start().unwrap();
        world.spawn_many(rules.kind("R").unwrap(), ROWS).unwrap();
        for (at, (name, ..)) in FIELDS.into_iter().enumerate() {
            world
                .fill(field(name), &Vec::from_iter(rows.iter().map(|row| row[at].double())))
                .unwrap();
        }
        let (text, _, wanted) = formula(&mut dice, &rows, 3);
        apply(
            &mut world,
            &format!(
                "R {{ exact = {text}; down = floor({text}); cents = {text}; whole = {text} }}"
            ),
        );
        let columns =
            ["exact", "down", "cents", "whole"].map(|name| world.column(field(name)).unwrap());
        for (row, value) in wanted.into_iter().enumerate() {
            let Some(value) = value.filter(|value| value.double().abs() < 1e13) else { continue };
            let down = value.units.div_euclid(10_i128.pow(value.places)) as f64;
            let wanted = [value.double(), down, value.rounded(2), value.rounded(0)];
            let inputs = rows[row].map(Decimal::double);
            assert_eq!(
                columns.each_ref().map(|column| column[row]),
                wanted,
                "{text} of {inputs:?}"
            );
            compared += 1;
        }
    }
    assert!(compared > 400 * ROWS / 2, "only {compared} were compared");
}

#[test]
fn every_comparison_of_two_numbers_tells_the_same_story() {
    let (_, mut world) = start("kind R { a: number; b: number }");
    let rules = world.rules().clone();
    let pairs: Vec<_> = [1.0, 0.3, -7.7, 1e-9, 123_456.789, 4e12]
        .into_iter()
        .flat_map(|b: f64| {
            (-200..200).map(move |ulps| (f64::from_bits(b.to_bits().wrapping_add_signed(ulps)), b))
        })
        .collect();
    world.spawn_many(rules.kind("R").unwrap(), pairs.len()).unwrap();
    let (a, b): (Vec<_>, Vec<_>) = pairs.iter().copied().unzip();
    world.fill(rules.field("R", "a").unwrap(), &a).unwrap();
    world.fill(rules.field("R", "b").unwrap(), &b).unwrap();
    let consistent = "(a < b xor a == b xor a > b) and (a <= b) != (a > b) and (a >= b) != (a < b) \
                      and (a == b) == (b == a) and (a < b) == (b > a) and (a - b == 0) == (a == b)";
    shows(&world, &format!("count(R where not ({consistent}))"), "0");
    let single = Formula::compile("if(a == b, 1, 0)", &["a", "b"]).unwrap();
    let equal: f64 = pairs.iter().map(|&(a, b)| single.call(&[a, b]).unwrap()).sum();
    assert_eq!(eval(&world, "count(R where a == b)"), Value::from(equal));
    assert!((300.0..800.0).contains(&equal), "{equal}");
}
