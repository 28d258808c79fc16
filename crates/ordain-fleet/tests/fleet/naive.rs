//! A reference battle, written straight from the manual, that uses a full scan for every search.
//!
//! It shares nothing with the library but the order of its random draws.

use std::collections::{BTreeMap, VecDeque};

use ordain::Random;

const BOUND: i64 = 1_000_000_000;

/// A battle with more actions or ships than this is assumed to be endless.
const PATIENCE: usize = 1500;

pub struct Design {
    pub class: usize,
    pub ap: i64,
    pub lp: i64,
    pub manpower: i64,
    pub abilities: Vec<Ability>,
}

#[derive(Clone, Default)]
pub struct Ability {
    pub trigger: Option<&'static str>,
    /// The action's name, except that `mod` is named by its operator, `+` or `*`.
    pub name: &'static str,
    pub side: &'static str,
    pub count: &'static str,
    pub class: &'static str,
    /// The ship type that the action names: `all`, `itself`, or `t` and a type's index, as in `t2`.
    pub kind: String,
    pub ap: &'static str,
    pub lp: &'static str,
}

#[derive(Clone)]
struct Ship<'a> {
    label: String,
    kind: usize,
    /// The side that the ship started on, or `None` if it was created during the battle.
    origin: Option<usize>,
    side: usize,
    class: usize,
    ap: i64,
    lp: i64,
    entered: i64,
    abilities: Vec<&'a Ability>,
    acted: bool,
    shielded: bool,
    disabled: bool,
    recycled: bool,
    /// Whether the ship has been shuffled, and neither it nor a later ship of its class has
    /// influenced the battle since.
    hidden: bool,
}

impl Ship<'_> {
    fn alive(&self) -> bool {
        self.lp > 0 && !self.recycled
    }

    fn ready(&self) -> bool {
        let counts = |it: &&Ability| {
            it.trigger.is_none() && it.name != "evolve" && (it.name != "f" || self.ap > 0)
        };
        self.alive() && !self.acted && self.abilities.iter().any(counts)
    }
}

fn is_plain(ability: &&Ability) -> bool {
    ability.name == "f" && ability.trigger.is_none()
}

#[derive(Debug, Default, PartialEq)]
pub struct Ending {
    pub retreated: bool,
    pub attacker_score: i64,
    pub survivors: [BTreeMap<String, u64>; 2],
    pub lost: [BTreeMap<String, u64>; 2],
    pub shots: Vec<String>,
    /// For each side, the number of ships affected, keyed by the name of the action.
    pub affected: [BTreeMap<String, u64>; 2],
}

struct War<'a> {
    designs: &'a [Design],
    ships: Vec<Ship<'a>>,
    lines: [Vec<usize>; 2],
    labels: [usize; 2],
    phase: usize,
    random: Option<Random>,
    queue: VecDeque<(usize, &'a Ability)>,
    actions: usize,
    ending: Ending,
}

/// Fights a battle between two fleets, each a list of indices into `designs`. Without a seed
/// nothing is shuffled. Returns `None` if the battle seems endless.
pub fn fight(
    designs: &[Design],
    fleets: &[Vec<usize>; 2],
    first: usize,
    seed: Option<u64>,
) -> Option<Ending> {
    let mut random = seed.map(Random::new);
    // The library draws the first side even when it is given, so consume the same random number.
    random.iter_mut().for_each(|random| _ = random.below(2));
    let (ships, lines, queue, ending) = Default::default();
    let mut war =
        War { designs, ships, lines, labels: [0; 2], phase: 1, random, queue, actions: 0, ending };
    for (side, fleet) in fleets.iter().enumerate() {
        for class in 1..=4 {
            let mut kinds = fleet.clone();
            kinds.retain(|&kind| designs[kind].class == class);
            if let Some(random) =
                war.random.as_mut().filter(|_| kinds.windows(2).any(|w| w[0] != w[1]))
            {
                random.shuffle(&mut kinds);
            }
            kinds.into_iter().for_each(|kind| war.add(kind, side, class, Some(side)));
        }
    }
    war.phases(first)?;
    Some(war.end())
}

impl<'a> War<'a> {
    fn add(&mut self, kind: usize, side: usize, class: usize, origin: Option<usize>) {
        let Design { ap, lp, ref abilities, .. } = self.designs[kind];
        self.labels[side] += 1;
        self.ships.push(Ship {
            label: format!("{}{}", ["A", "B"][side], self.labels[side]),
            kind,
            origin,
            side,
            class,
            ap,
            lp,
            entered: lp,
            abilities: abilities.iter().collect(),
            acted: false,
            shielded: false,
            disabled: false,
            recycled: false,
            hidden: false,
        });
        self.join(self.ships.len() - 1);
    }

    fn join(&mut self, id: usize) {
        let Ship { side, class, .. } = self.ships[id];
        let place = self.all(side, |ship| ship.class <= class).len();
        self.lines[side].insert(place, id);
    }

    fn all(&self, side: usize, test: impl Fn(&Ship) -> bool) -> Vec<usize> {
        self.lines[side].iter().copied().filter(|&id| test(&self.ships[id])).collect()
    }

    fn front(&self, side: usize) -> usize {
        let exposed = self.all(side, |ship| ship.alive() && !ship.shielded);
        let classes = || exposed.iter().map(|&id| self.ships[id].class);
        classes()
            .filter(|&class| class >= self.phase)
            .min()
            .or(classes().max())
            .unwrap_or(self.phase)
    }

    fn target_on(&self, side: usize) -> Option<usize> {
        let front = self.front(side);
        self.all(side, |ship| ship.alive() && !ship.shielded && ship.class == front)
            .first()
            .copied()
    }

    fn phases(&mut self, first: usize) -> Option<()> {
        for phase in 1..=4 {
            self.phase = phase;
            let (mut side, mut passes) = (first, 0);
            while passes < 2 {
                let highest = phase.max(self.front(side));
                let actor =
                    self.all(side, |ship| ship.ready() && ship.class <= highest).first().copied();
                passes = if actor.is_some() { 0 } else { passes + 1 };
                if !actor.map_or(Some(false), |actor| self.go(actor))? {
                    side = 1 - side;
                }
                if self.ending.retreated {
                    return Some(());
                }
            }
        }
        Some(())
    }

    /// Plays a ship's turn. Returns whether its side moves again, or `None` if the battle seems
    /// endless.
    fn go(&mut self, actor: usize) -> Option<bool> {
        self.change(actor, "", |ship| ship.acted = true);
        let (mut again, mut cloned) = (false, false);
        for as_clone in [false, true] {
            if as_clone && !cloned {
                break;
            }
            for ability in self.ships[actor].abilities.clone() {
                if ability.trigger.is_some()
                    || ability.name == "evolve"
                    || (as_clone && ability.name == "clone")
                {
                    continue;
                }
                let took_any = self.run(actor, ability)? > 0;
                again |= took_any && ability.name == "jam";
                cloned |= took_any && ability.name == "clone";
                while let Some((ship, triggered)) = self.queue.pop_front() {
                    self.run(ship, triggered)?;
                }
            }
        }
        Some(again)
    }

    fn run(&mut self, actor: usize, ability: &'a Ability) -> Option<usize> {
        self.actions += 1;
        if self.actions > PATIENCE || self.ships.len() > PATIENCE {
            return None;
        }
        let side = self.ships[actor].side;
        let affected = self.effect(actor, ability).unwrap_or(0);
        if affected > 0 {
            *self.ending.affected[side].entry(ability.name.into()).or_default() += affected as u64;
        }
        Some(affected)
    }

    /// Evaluates a numeric field in hundredths, which is exact for every decimal that the test
    /// generates. Returns `None` if a formula reads a missing target.
    fn number(&self, actor: usize, text: &str) -> Option<i64> {
        let ship = &self.ships[actor];
        let target = self.target_on(1 - ship.side).map(|id| &self.ships[id]);
        let living = |side| self.all(side, |ship| ship.alive()).len() as i64;
        Some(match text {
            "" => 0,
            "all" => 100 * BOUND,
            "{ap}" => 100 * ship.ap,
            "{lp / 2}" => 50 * ship.lp,
            "{-target.ap}" => -100 * target?.ap,
            "{min(target.lp, 3)}" => 100 * target?.lp.min(3),
            "{own_ships - enemy_ships}" => 100 * (living(ship.side) - living(1 - ship.side)),
            _ => (text.parse::<f64>().unwrap() * 100.0).round() as i64,
        })
    }

    fn effect(&mut self, actor: usize, ability: &'a Ability) -> Option<usize> {
        let me = self.ships[actor].clone();
        let target = self.target_on(1 - me.side);
        if let Some(target) = target.filter(|_| !["f", "shuffle"].contains(&ability.name)) {
            self.reveal(target);
        }
        match ability.name {
            "f" => {
                let target = target.filter(|_| me.ap > 0)?;
                self.ending.shots.push(format!("{}>{}", me.label, self.ships[target].label));
                self.change(target, "hit", |ship| ship.lp -= me.ap);
            }
            "clone" => {
                let model = self.ships[target.filter(|_| me.alive())?].clone();
                let Ship { ap, lp, entered, abilities, .. } = model;
                self.ships[actor] = Ship { ap, lp, entered, abilities, ..me };
                self.reveal(actor);
            }
            "steal" => {
                let target = target?;
                self.lines[1 - me.side].retain(|&id| id != target);
                self.ships[target].side = me.side;
                self.join(target);
            }
            "recycle" => self.ships[target?].recycled = true,
            "repair" => {
                self.change(self.target_on(me.side)?, "", |it| it.lp = it.lp.max(it.entered))
            }
            "sd" if me.alive() => self.change(actor, "", |ship| ship.lp = -1100),
            "sd" => return None,
            "retreat" => self.ending.retreated = true,
            _ => return self.on_sides(actor, ability, target),
        }
        Some(1)
    }

    fn on_sides(
        &mut self,
        actor: usize,
        ability: &'a Ability,
        target: Option<usize>,
    ) -> Option<usize> {
        let count = self.number(actor, ability.count)?.div_euclid(100).max(0) as usize;
        let amounts = [self.number(actor, ability.ap)?, self.number(actor, ability.lp)?];
        let own = self.ships[actor].side;
        let sides = [(own, Some(actor), "enemy"), (1 - own, target, "self")];
        let mut affected = 0;
        for (side, this, _) in sides.into_iter().filter(|side| side.2 != ability.side) {
            let classes: Vec<usize> = match ability.class {
                "all" => vec![1, 2, 3, 4],
                "this" => this.iter().map(|&id| self.ships[id].class).collect(),
                class => vec![class.parse().unwrap()],
            };
            match ability.name {
                "create" => {
                    let count = count.min(PATIENCE);
                    for class in classes {
                        (0..count).for_each(|_| {
                            self.add(ability.kind[1..].parse().unwrap(), side, class, None)
                        });
                        affected += count;
                    }
                    self.actions += count;
                }
                "shuffle" => {
                    classes.into_iter().for_each(|class| affected += self.shuffle(side, class))
                }
                _ => {
                    let mut taken = self.all(side, |ship| classes.contains(&ship.class));
                    taken
                        .retain(|&id| self.matches(actor, id, ability, amounts[1].div_euclid(100)));
                    taken.truncate(count);
                    affected += taken.len();
                    taken.into_iter().for_each(|id| self.apply(id, ability.name, amounts));
                }
            }
        }
        Some(affected)
    }

    fn shuffle(&mut self, side: usize, class: usize) -> usize {
        let waiting = self.all(side, |ship| ship.class == class && ship.alive() && !ship.acted);
        let Some(random) = &mut self.random else { return 0 };
        let line = &mut self.lines[side];
        let places = (0..line.len()).filter(|&place| waiting.contains(&line[place]));
        let (mut dealt, mut rest): (Vec<_>, Vec<_>) =
            places.partition(|&place| self.ships[line[place]].hidden);
        let before = rest.partition_point(|place| dealt.iter().all(|other| place < other));
        rest[..before].reverse();
        for place in rest {
            dealt.insert(dealt.partition_point(|&other| other < place), place);
            if dealt.len() > 1 {
                line.swap(place, dealt[random.below(dealt.len())]);
            }
        }
        waiting.iter().for_each(|&id| self.ships[id].hidden = true);
        waiting.len()
    }

    fn reveal(&mut self, id: usize) {
        let Ship { side, class, .. } = self.ships[id];
        let line = self.all(side, |ship| ship.class == class);
        let passed = line.split_inclusive(|&other| other == id).next().unwrap();
        passed.iter().for_each(|&other| self.ships[other].hidden = false);
    }

    fn matches(&self, actor: usize, id: usize, ability: &Ability, lp: i64) -> bool {
        let ship = &self.ships[id];
        let is_of_type = match ability.kind.as_str() {
            "all" => true,
            "itself" => id == actor,
            name => {
                name == format!("t{}", ship.kind) && !(id == actor && "+*".contains(ability.name))
            }
        };
        is_of_type
            && match ability.name {
                "reconst" => !ship.recycled && ship.lp <= 0 && ship.lp + lp > 0,
                "blast" => ship.alive() && ship.lp < ship.entered,
                "jam" => ship.ready(),
                "shield" => ship.alive() && !ship.shielded,
                "disable" => ship.alive() && !ship.abilities.iter().all(is_plain),
                _ => ship.alive(),
            }
    }

    fn apply(&mut self, id: usize, name: &str, hundredths: [i64; 2]) {
        self.reveal(id);
        let [ap, lp] = hundredths.map(|amount| amount.div_euclid(100));
        let times = |value: i64, at: usize| {
            let product = (i128::from(value) * i128::from(hundredths[at])).div_euclid(100);
            product.clamp((-BOUND).into(), BOUND.into()) as i64
        };
        match name {
            "+" => self.change(id, "plus", |it| (it.ap, it.lp) = (it.ap + ap, it.lp + lp)),
            "*" => self
                .change(id, "multiply", |it| (it.ap, it.lp) = (times(it.ap, 0), times(it.lp, 1))),
            "reconst" => self.change(id, "rec", |ship| ship.lp += lp),
            "blast" => self.change(id, "blast", |ship| ship.lp = 0),
            "destroy" => self.change(id, "", |ship| ship.lp = 0),
            "kill" | "obliterate" => self.change(id, "", |ship| ship.lp = -5000),
            "jam" => self.change(id, "jam", |ship| ship.acted = true),
            "shield" => self.ships[id].shielded = true,
            "disable" => {
                self.ships[id].abilities.retain(is_plain);
                self.ships[id].disabled = true;
            }
            _ => unreachable!("{name}"),
        }
    }

    fn change(&mut self, id: usize, trigger: &str, change: impl FnOnce(&mut Ship)) {
        self.reveal(id);
        let ship = &mut self.ships[id];
        let was_alive = ship.alive();
        change(ship);
        (ship.ap, ship.lp) = (ship.ap.clamp(0, BOUND), ship.lp.clamp(-BOUND, BOUND));
        for event in [trigger, if was_alive && !ship.alive() { "destruction" } else { "" }] {
            let triggered = ship.abilities.iter().filter(|it| it.trigger == Some(event));
            self.queue.extend(triggered.map(|&ability| (id, ability)));
        }
    }

    fn end(mut self) -> Ending {
        let mut ending = std::mem::take(&mut self.ending);
        for (id, ship) in self.ships.iter().enumerate() {
            let (Some(origin), design) = (ship.origin, &self.designs[ship.kind]) else { continue };
            let name = format!("t{}", ship.kind);
            if !ship.alive() || ship.side != origin {
                *ending.lost[origin].entry(name.clone()).or_default() += 1;
                ending.attacker_score +=
                    if ship.recycled { 0 } else { [-1, 1][origin] * design.manpower };
            }
            if ship.alive() {
                let evolve =
                    design.abilities.iter().find(|it| it.name == "evolve" && !ship.disabled);
                let evolved =
                    evolve.and_then(|it| Some((it.kind.clone(), self.number(id, it.count)? / 100)));
                if evolved.is_some() {
                    *ending.affected[ship.side].entry("evolve".into()).or_default() += 1;
                }
                let (name, count) = evolved.unwrap_or((name, 1));
                if count > 0 {
                    *ending.survivors[ship.side].entry(name).or_default() += count as u64;
                }
            }
        }
        ending
    }
}
