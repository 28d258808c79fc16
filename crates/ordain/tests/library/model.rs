//! Compares a world with a plain list of structs under random changes.

use ordain::{Entity, Evaluator, Query, Rules, Value, World};

use crate::support::*;

const KINDS: [&str; 3] = ["Region", "Town", "Pop"];
const REGION: usize = 0;
const TOWN: usize = 1;
const POP: usize = 2;

/// The kind of each kind's parent, indexed by kind. Only a pop must have a parent.
const PARENT: [usize; 3] = [REGION, REGION, TOWN];
const LINK: [usize; 3] = [POP, TOWN, REGION];

const GAME: &str = "
    kind Region { up: parent Region?; link: Pop; n: int; key(n) }
    kind Town { up: parent Region?; link: Town; n: int }
    kind Pop { up: parent Town; link: Region; n: int; key(link, n) }";

const NUMBERS: usize = 30;

/// One entity of the model. The links `up` and `link` hold ids.
#[derive(Clone, Copy, Debug)]
struct Row {
    kind: usize,
    id: u64,
    up: Option<u64>,
    link: Option<u64>,
    n: u64,
}

#[derive(Clone, Default)]
struct Model {
    rows: Vec<Row>,
    last_ids: [u64; 3],
}

impl Model {
    /// Returns the rows of a kind that pass `test`, in canonical order.
    fn select(&self, kind: usize, test: impl Fn(&Row) -> bool) -> Vec<Row> {
        let mut rows = self.rows.clone();
        rows.retain(|row| row.kind == kind && test(row));
        rows.sort_by_key(|row| (row.up, row.id));
        rows
    }

    fn all(&self, kind: usize) -> Vec<Row> {
        self.select(kind, |_| true)
    }

    /// Returns whether `region` is `top` or one of its descendants.
    fn is_within(&self, region: Option<u64>, top: u64) -> bool {
        let up = |id| self.rows.iter().find(|row| row.kind == REGION && row.id == id)?.up;
        std::iter::successors(region, |&id| up(id)).any(|id| id == top)
    }

    /// Adds or replaces a row, and returns `true`. Returns `false` if the world would refuse the
    /// row, for a duplicate key, a parent cycle or a missing parent.
    fn put(&mut self, new: Row) -> bool {
        let is_other = |row: &Row| (row.kind, row.id) != (new.kind, new.id);
        let mut alike =
            self.rows.iter().filter(|row| row.kind == new.kind && row.n == new.n && is_other(row));
        let is_refused = match new.kind {
            REGION => alike.next().is_some() || self.is_within(new.up, new.id),
            POP => new.up.is_none() || new.link.is_some() && alike.any(|row| row.link == new.link),
            _ => false,
        };
        if !is_refused {
            self.rows.retain(is_other);
            self.rows.push(new);
            self.last_ids[new.kind] = self.last_ids[new.kind].max(new.id);
        }
        !is_refused
    }

    fn destroy(&mut self, Row { kind, id, .. }: Row) {
        self.rows.retain(|row| (row.kind, row.id) != (kind, id));
        if kind == TOWN {
            self.select(POP, |pop| pop.up == Some(id))
                .into_iter()
                .for_each(|pop| self.destroy(pop));
        }
        for row in &mut self.rows {
            row.up.take_if(|up| (PARENT[row.kind], *up) == (kind, id));
            row.link.take_if(|link| (LINK[row.kind], *link) == (kind, id));
        }
    }
}

/// A set to query for each entity of a kind: the outer kind, the set's source text, the kind of its
/// elements, and the model's test for membership.
type Question = (usize, &'static str, usize, fn(&Model, &Row, &Row) -> bool);

const QUERIES: [Question; 9] = [
    (TOWN, "Pop", POP, |_, town, pop| pop.up == Some(town.id)),
    (REGION, "Town", TOWN, |model, region, town| model.is_within(town.up, region.id)),
    (REGION, "Town by up", TOWN, |_, region, town| town.up == Some(region.id)),
    (REGION, "Pop by link", POP, |_, region, pop| pop.link == Some(region.id)),
    (TOWN, "Town by link", TOWN, |_, to, from| from.link == Some(to.id)),
    (POP, "Region by link", REGION, |_, pop, region| region.link == Some(pop.id)),
    (TOWN, "every Pop where n == outer.n", POP, |_, town, pop| pop.n == town.n),
    (POP, "every Town where n == outer.n", TOWN, |_, pop, town| town.n == pop.n),
    (TOWN, "every Region where n == outer.n", REGION, |_, town, region| region.n == town.n),
];

#[derive(Clone)]
struct Pair {
    world: World,
    model: Model,
}

impl Pair {
    fn entity(&self, kind: usize, id: Option<u64>) -> Option<Entity> {
        Some(self.world.entity(self.world.rules().kind(KINDS[kind]).unwrap(), id?).unwrap())
    }

    fn values(&self, row: Row) -> [(&'static str, Value); 3] {
        [
            ("up", self.entity(PARENT[row.kind], row.up).into()),
            ("link", self.entity(LINK[row.kind], row.link).into()),
            ("n", (row.n as f64).into()),
        ]
    }

    /// The row that would be spawned next, with random values.
    fn invent(&self, kind: usize, dice: &mut Dice) -> Row {
        let mut any = |kind| dice.pick(&self.model.all(kind)).filter(|_| dice.below(6) > 0);
        let [up, link] = [PARENT[kind], LINK[kind]].map(|kind| any(kind).map(|row| row.id));
        Row { kind, id: self.model.last_ids[kind] + 1, up, link, n: dice.below(NUMBERS) as u64 }
    }

    fn spawn(&mut self, new: Row) {
        let (rules, name, values) = (self.world.rules().clone(), KINDS[new.kind], self.values(new));
        let mut spawn = self.world.spawn(rules.kind(name).unwrap());
        for (field, value) in values {
            spawn = spawn.set(rules.field::<Value>(name, field).unwrap(), value);
        }
        assert_eq!(spawn.finish().ok().map(Entity::id), self.model.put(new).then_some(new.id));
    }

    fn set(&mut self, old: Row, from: Row, field: usize) {
        let new =
            [Row { up: from.up, ..old }, Row { link: from.link, ..old }, Row { n: from.n, ..old }];
        let (name, value) = self.values(from)[field].clone();
        let handle = self.world.rules().field::<Value>(KINDS[old.kind], name).unwrap();
        let stored = self.world.set(self.entity(old.kind, Some(old.id)).unwrap(), handle, value);
        assert_eq!(stored.is_ok(), self.model.put(new[field]), "{name} of {old:?}");
    }

    fn script(&mut self, dice: &mut Dice) {
        let (model, n) = (&mut self.model, dice.below(NUMBERS) as u64);
        let script = match dice.below(5) {
            0 => {
                model.select(POP, |pop| pop.n == n).into_iter().for_each(|pop| model.destroy(pop));
                format!("Pop where n == {n} {{ destroy }}")
            }
            1 => {
                let towns = model.select(TOWN, |town| town.n > n);
                for pop in model.rows.iter_mut().filter(|row| row.kind == POP) {
                    let town = towns.iter().find(|town| pop.up == Some(town.id));
                    pop.up = town.and_then(|town| town.link).or(pop.up);
                }
                format!("Town as t where n > {n} and link != none {{ Pop {{ up = t.link }} }}")
            }
            2 => {
                for town in model.select(TOWN, |town| town.n < n / 4) {
                    model.put(Row {
                        kind: POP,
                        id: model.last_ids[POP] + 1,
                        up: Some(town.id),
                        link: None,
                        n,
                    });
                }
                format!("Town where n < {} {{ spawn Pop {{ n = {n} }} }}", n / 4)
            }
            _ => {
                // All keys change at once, so an entity may take the key that another gives up.
                let kind = dice.below(KINDS.len());
                let rows = model.rows.iter_mut().filter(|row| row.kind == kind);
                rows.for_each(|row| row.n = (row.n + n) % NUMBERS as u64);
                format!("{} {{ n = (n + {n}) % {NUMBERS} }}", KINDS[kind])
            }
        };
        apply(&mut self.world, &script);
        assert!(self.world.faults().is_empty(), "{:?}", self.world.faults());
    }

    fn step(&mut self, dice: &mut Dice) {
        let kind = dice.pick(&[REGION, TOWN, TOWN, POP, POP, POP]).unwrap();
        let (new, old) = (self.invent(kind, dice), dice.pick(&self.model.all(kind)));
        match (dice.below(40), old) {
            (0..14, _) | (_, None) => self.spawn(new),
            (14..30, Some(old)) => self.set(old, new, dice.below(3)),
            (30..34, Some(old)) => {
                assert!(self.world.destroy(self.entity(kind, Some(old.id)).unwrap()));
                self.model.destroy(old);
            }
            (34, _) => self.world.compact(),
            (35, _) if dice.below(3) == 0 => {
                self.world = World::builder(self.world.rules()).load(&self.world.save()).unwrap();
            }
            _ => self.script(dice),
        }
    }

    fn compare(&self, formulas: &[Query], dice: &mut Dice, at: &str) {
        let (world, model) = (&self.world, &self.model);
        let rows = (0..KINDS.len()).flat_map(|kind| model.all(kind)).map(|row| {
            let values = self.values(row).map(|(_, value)| value).to_vec();
            (self.entity(row.kind, Some(row.id)).unwrap(), values)
        });
        assert_eq!(contents(world), rows.collect::<Vec<_>>(), "{at}");

        for ((outer, set, inner, test), formula) in QUERIES.iter().zip(formulas) {
            let expected = model.all(*outer).into_iter().map(|outer| {
                let rows = model.select(*inner, |row| test(model, &outer, row));
                rows.iter().map(|row| row.id as f64).collect::<Vec<_>>()
            });
            let expected = Value::from(expected.collect::<Vec<_>>());
            assert_eq!(world.eval(formula, &[]).unwrap(), expected, "{set}, {at}");
        }

        let find = |kind: usize, key: &[Value]| {
            world.find(world.rules().kind(KINDS[kind]).unwrap(), key).map(Entity::id)
        };
        for probe in model.all(POP).into_iter().chain([self.invent(POP, dice)]) {
            let [_, (_, link), (_, n)] = self.values(probe);
            let pops = model.select(POP, |pop| {
                pop.link.is_some() && (pop.link, pop.n) == (probe.link, probe.n)
            });
            assert_eq!(find(POP, &[link, n.clone()]), pops.first().map(|pop| pop.id), "{at}");
            let regions = model.select(REGION, |region| region.n == probe.n);
            assert_eq!(find(REGION, &[n]), regions.first().map(|region| region.id), "{at}");
        }
    }
}

#[test]
fn a_world_agrees_with_a_list_of_structs() {
    let rules = Rules::compile(GAME).unwrap();
    let formulas = QUERIES.map(|(outer, set, ..)| {
        rules.query(&format!("map({} as outer, map({set}, id))", KINDS[outer])).unwrap()
    });
    for seed in 0..16 {
        let evaluator = [Evaluator::Batch, Evaluator::Row][seed as usize % 2];
        let world = World::builder(&rules).evaluator(evaluator).start().unwrap();
        let (mut pair, mut dice) = (Pair { world, model: Model::default() }, Dice::new(seed));
        let mut aside = pair.clone();
        for step in 0..500 {
            pair.step(&mut dice);
            // Comparing builds indexes, so some runs rarely compare, to test a world without them.
            if seed < 12 || step % 25 == 0 {
                pair.compare(&formulas, &mut dice, &format!("seed {seed}, step {step}"));
            }
            match dice.below(60) {
                0 | 1 => aside = pair.clone(),
                2 => std::mem::swap(&mut pair, &mut aside),
                _ => {}
            }
        }
    }
}

#[test]
fn a_field_of_a_parent_is_not_taken_for_a_slip() {
    let rules = "kind N { money: int }\nkind U { n: parent N }\nrule r { U { money += 1 } }";
    let error = ordain::Rules::compile(rules).unwrap_err();
    assert_eq!(error.diagnostics()[0].hints(), ["it is a field of `N`: write `n.money`"]);
}
