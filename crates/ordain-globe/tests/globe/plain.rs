//! Compares the kit, on random maps, with a simple reference implementation of the manual that
//! handles one pop at a time.

use ordain::Random;

use crate::{pops, run};

const WIDTH: usize = 7;
const HEIGHT: usize = 6;
const TURNS: u64 = 25;

/// Together these formulas read every object. `mark` depends on the order of merges, to test it.
const PROPERTIES_AND_RULES: &str = r#"
hex = [{ name = "x" }, { name = "food", initial = "3 + x", update = "(food * 5 + turn) % 11", every = 3 }]
[[pop]]
name = "size"
update = "size * 1.5 - hextotal.size / 4 + hex.food - 6"
[[pop]]
name = "dominance"
update = "floor(size + idtotal.size + hexavg.mark) % 4"
merge = "dominance - 1"
[[pop]]
name = "mark"
merge = "(mark * 3 + otherpop.mark + floor(size + hextotal.size + idavg.size)) % 17"
[[pop]]
name = "capdistance"
[rules]
migrate_potential = "floor(otherhex.food + otherhextotal.size + otherhexavg.mark) % 4 - special.IsSameIdentity"
migrate_percentage = "(otherhex.food + mark) % 7 * 25 - 25"
join = "(mark + otherpop.mark * 2) % 3 - 1"
split = "(mark + capdistance + floor(idavg.capdistance)) % 5 - 3"
"#;

#[derive(Clone, Copy)]
struct Pop {
    id: usize,
    identity: usize,
    hex: usize,
    size: f64,
    dominance: f64,
    mark: f64,
}

struct Plain {
    is_land: Vec<bool>,
    food: Vec<f64>,
    pops: Vec<Pop>,
    last_id: usize,
    /// The capital hex of each identity, indexed by the identity's id minus 1.
    capitals: Vec<usize>,
}

/// Returns whether two hexes are adjacent. x is doubled, so that odd rows' offsets are integers.
fn touch(a: usize, b: usize) -> bool {
    let across = |hex: usize| 2 * (hex % WIDTH) + hex / WIDTH % 2;
    matches!((across(a).abs_diff(across(b)), (a / WIDTH).abs_diff(b / WIDTH)), (2, 0) | (1, 1))
}

fn steps(from: usize, to: usize) -> f64 {
    let (mut reached, mut steps) = (vec![from], 0.0);
    while !reached.contains(&to) {
        let is_reached = |&hex: &usize| reached.iter().any(|&at| at == hex || touch(at, hex));
        (reached, steps) = ((0..WIDTH * HEIGHT).filter(is_reached).collect(), steps + 1.0);
    }
    steps
}

fn total(group: &[Pop], value: impl Fn(&Pop) -> f64) -> f64 {
    group.iter().fold(0.0, |sum, pop| sum + value(pop))
}

fn people(group: &[Pop]) -> f64 {
    total(group, |pop| pop.size)
}

fn average(group: &[Pop], value: impl Fn(&Pop) -> f64) -> f64 {
    let weight = people(group);
    if weight == 0.0 { 0.0 } else { total(group, |pop| value(pop) * pop.size) / weight }
}

fn in_hex(pops: &[Pop], hex: usize) -> Vec<Pop> {
    pops.iter().copied().filter(|pop| pop.hex == hex).collect()
}

fn kin(pops: &[Pop], of: &Pop) -> Vec<Pop> {
    pops.iter().copied().filter(|pop| pop.identity == of.identity).collect()
}

impl Plain {
    fn capdistance(&self, pop: &Pop) -> f64 {
        steps(self.capitals[pop.identity - 1], pop.hex)
    }

    fn update(&mut self) {
        let start = self.pops.clone();
        for pop in &mut self.pops {
            let here = in_hex(&start, pop.hex);
            pop.size = pop.size * 1.5 - people(&here) / 4.0 + self.food[pop.hex] - 6.0;
            let sum = pop.size + people(&kin(&start, pop)) + average(&here, |it| it.mark);
            pop.dominance = sum.floor() % 4.0;
        }
        self.pops.retain(|pop| pop.size >= 0.0);
    }

    fn migrate(&mut self) {
        let start = self.pops.clone();
        for (row, pop) in start.iter().enumerate() {
            let (mut best, mut to) = (0.0, 0);
            for hex in (0..WIDTH * HEIGHT).filter(|&hex| self.is_land[hex] && touch(hex, pop.hex)) {
                let there = in_hex(&start, hex);
                let sum = self.food[hex] + people(&there) + average(&there, |it| it.mark);
                let score = sum.floor() % 4.0 - kin(&there, pop).len() as f64;
                if score > best {
                    (best, to) = (score, hex);
                }
            }
            let percentage = (self.food[to] + pop.mark) % 7.0 * 25.0 - 25.0;
            if best <= 0.0 || percentage <= 0.0 || pop.size <= 0.0 {
                continue;
            }
            if percentage >= 100.0 {
                self.pops[row].hex = to;
            } else {
                let size = pop.size * percentage / 100.0;
                self.pops[row].size -= size;
                self.last_id += 1;
                self.pops.push(Pop { id: self.last_id, hex: to, size, ..*pop });
            }
        }
        self.merge(&start, |a, b| a.identity == b.identity);
    }

    /// Merges the pairs of pops in each hex that `should` accepts. Totals are computed from
    /// `start`.
    fn merge(&mut self, start: &[Pop], should: impl Fn(&Pop, &Pop) -> bool) {
        let mut ranked = self.pops.clone();
        ranked.sort_by(|a, b| b.dominance.partial_cmp(&a.dominance).unwrap());
        for (rank, a) in ranked.iter().enumerate() {
            for b in ranked[rank + 1..].iter().filter(|b| a.hex == b.hex && should(a, b)) {
                let row = |of: &Pop| self.pops.iter().position(|pop| pop.id == of.id);
                let (Some(first), Some(second)) = (row(a), row(b)) else { continue };
                let (other, pop) = (self.pops[second], &mut self.pops[first]);
                let sum = pop.size
                    + people(&in_hex(start, pop.hex))
                    + average(&kin(start, pop), |it| it.size);
                pop.mark = (pop.mark * 3.0 + other.mark + sum.floor()) % 17.0;
                pop.size += other.size;
                pop.dominance -= 1.0;
                self.pops.remove(second);
            }
        }
    }

    fn split(&mut self) {
        let start = self.pops.clone();
        let would = |pop: &Pop| {
            let spread = average(&kin(&start, pop), |it| self.capdistance(it));
            (pop.mark + self.capdistance(pop) + spread.floor()) % 5.0 > 3.0
        };
        let leaving: Vec<_> = start.iter().filter(|pop| would(pop)).map(|pop| pop.id).collect();
        for pop in self.pops.iter_mut().filter(|pop| leaving.contains(&pop.id)) {
            let kin = kin(&start, pop);
            if kin[0].id != pop.id || !kin.iter().all(|it| leaving.contains(&it.id)) {
                self.capitals.push(pop.hex);
                pop.identity = self.capitals.len();
            }
        }
    }

    fn turn(&mut self, turn: u64) {
        self.update();
        self.migrate();
        self.merge(&self.pops.clone(), |a, b| (a.mark + b.mark * 2.0) % 3.0 > 1.0);
        self.split();
        if turn.is_multiple_of(3) {
            self.food.iter_mut().for_each(|food| *food = (*food * 5.0 + turn as f64) % 11.0);
        }
    }
}

#[test]
fn random_maps_end_as_the_plain_reading_says() {
    let mut founded = 0;
    for seed in 0..12 {
        let mut random = Random::new(seed);
        let is_land: Vec<_> = (0..WIDTH * HEIGHT).map(|_| random.below(4) > 0).collect();
        let land: Vec<_> = (0..is_land.len()).filter(|&hex| is_land[hex]).collect();
        let start = |id| {
            let [hex, size, mark] = [land.len(), 60, 17].map(|count| random.below(count));
            let (hex, size, mark) = (land[hex], size as f64, mark as f64);
            Pop { id, identity: id, hex, size, dominance: 0.0, mark }
        };
        let starts: Vec<_> = (1..=8).map(start).collect();
        let row = |row: &[bool]| row.iter().map(|&land| if land { '#' } else { '.' }).collect();
        let rows: Vec<String> = is_land.chunks(WIDTH).map(row).collect();
        let mut text = format!("map = {{ grid = 'flat', rows = {rows:?} }}{PROPERTIES_AND_RULES}");
        for Pop { hex, size, mark, .. } in &starts {
            let (x, y) = (hex % WIDTH, hex / WIDTH);
            text += &format!("[[start]]\nx = {x}\ny = {y}\nsize = {size}\nmark = {mark}\n");
        }
        let mut plain = Plain {
            is_land,
            food: (0..WIDTH * HEIGHT).map(|hex| (3 + hex % WIDTH) as f64).collect(),
            capitals: starts.iter().map(|pop| pop.hex).collect(),
            last_id: starts.len(),
            pops: starts,
        };
        let mut globe = run(&text, 0);
        for turn in 1..=TURNS {
            plain.turn(turn);
            globe.step().unwrap();
            let names = ["id", "identity", "hex", "size", "dominance", "mark", "capdistance"];
            let expected = plain.pops.iter().map(|pop| {
                let [id, identity, hex] = [pop.id, pop.identity, pop.hex].map(|n| n as f64);
                [id, identity, hex, pop.size, pop.dominance, pop.mark, plain.capdistance(pop)]
            });
            let expected: Vec<_> = expected.collect();
            for (at, name) in names.into_iter().enumerate() {
                let column: Vec<_> = expected.iter().map(|row| row[at]).collect();
                assert_eq!(pops(&globe, name), column, "{name} in turn {turn} of\n{text}");
            }
        }
        founded += plain.capitals.len();
    }
    assert!(founded > 500, "the runs were too quiet to show anything: {founded}");
}
