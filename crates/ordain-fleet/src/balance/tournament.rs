//! Runs the tournament whose results make up a `Balance`.

use ordain::{Diagnostic, Error, FloatGuard, Random, Threads};
use ordain_report::{grouped, quoted};

use super::{Balance, Duel};
use crate::ability::Kind;
use crate::battle::Faults;
use crate::limits::MOST_RIVALS;
use crate::odds::Sums;
use crate::{Battle, Catalogue, Fleet, Side};

/// The default manpower of a fleet. It buys hundreds of ships of most types, yet battles stay quick
/// even if each ship affects all the others.
const USUAL_MANPOWER: u64 = 1000;

/// How many times each side moves first in a duel that involves chance. In a deterministic duel,
/// each side moves first only once.
const ROUNDS_WITH_CHANCE: u64 = 10;

/// Pits every type of a catalogue against every other.
///
/// ```
/// # use ordain_fleet::{Catalogue, Tournament};
/// let ships = "name,class,ap,lp,manpower,abilities\nfighter,1,1,1,1,f\nhulk,1,0,1,1,";
/// let ships = Catalogue::read(&ordain::Source::new("ships.csv", ships))?;
/// let balance = Tournament::new(&ships).manpower(100).run()?;
/// let standings = balance.standings();
/// assert!(standings[0].name == "fighter" && standings[0].dominates());
/// assert!(standings[1].is_useless());
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Tournament<'a> {
    catalogue: &'a Catalogue,
    manpower: u64,
    seed: u64,
    threads: usize,
}

#[derive(Default)]
struct Played {
    duels: Vec<Duel>,
    faults: Faults,
}

impl<'a> Tournament<'a> {
    /// Creates a tournament with a manpower of 1,000, or the highest cost of a type if that is
    /// more.
    pub fn new(catalogue: &'a Catalogue) -> Self {
        let costs = catalogue.ships().iter().map(|ship| ship.manpower().into());
        Self { catalogue, manpower: costs.fold(USUAL_MANPOWER, u64::max), seed: 0, threads: 0 }
    }

    /// Sets the most manpower that a fleet may have. Types that cost more, or cost 0, are left out.
    pub fn manpower(self, manpower: u64) -> Self {
        Self { manpower, ..self }
    }

    /// Sets the random seed, which is 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets the number of threads, which changes no result. The default, 0, is rayon's global pool.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Fights every duel. Fails if a battle exceeds a limit, or if too few or too many types take
    /// part.
    pub fn run(&self) -> Result<Balance, Error> {
        let _mode = FloatGuard::enter();
        let (rivals, mut warnings) = self.rivals()?;
        let count = rivals.len();
        let pairs: Vec<_> = (0..count).flat_map(|a| (a + 1..count).map(move |b| (a, b))).collect();
        let play = |number: u64, played: &mut Played| {
            let (a, b) = pairs[number as usize];
            self.duel([rivals[a], rivals[b]], played)
        };
        let merge = |all: &mut Played, later: Played| {
            all.duels.extend(later.duels);
            all.faults.merge(later.faults);
        };
        let played =
            Threads::new(self.threads).sum(0..pairs.len() as u64, Played::default, play, merge)?;
        let mut duels = vec![None; count * count];
        for ((a, b), duel) in pairs.into_iter().zip(played.duels) {
            (duels[a * count + b], duels[b * count + a]) = (Some(duel), Some(reversed(duel)));
        }
        warnings.extend(played.faults.warnings(&self.catalogue.0));
        let Self { manpower, seed, .. } = *self;
        Ok(Balance { catalogue: self.catalogue.clone(), manpower, seed, rivals, duels, warnings })
    }

    fn cost(&self, kind: Kind) -> u64 {
        self.catalogue.0.ship(kind).manpower().into()
    }

    /// Returns the types that take part, and a warning for each type that is left out.
    fn rivals(&self) -> Result<(Vec<Kind>, Vec<Diagnostic>), Error> {
        let yard = &self.catalogue.0;
        let (rivals, others): (Vec<_>, Vec<_>) =
            yard.kinds().partition(|&kind| (1..=self.manpower).contains(&self.cost(kind)));
        let manpower = grouped(self.manpower);
        if !(2..=MOST_RIVALS).contains(&rivals.len()) {
            let message = format!(
                "a balance needs 2 to {MOST_RIVALS} types that cost from 1 to {manpower} manpower, \
                 but the catalogue has {}",
                rivals.len()
            );
            return Err(Diagnostic::error("limit", message).into());
        }
        let left_out = |kind| {
            let cost =
                if self.cost(kind) == 0 { "no".into() } else { format!("more than {manpower}") };
            let message =
                format!("{} is left out, as it costs {cost} manpower", quoted(yard.names.of(kind)));
            yard.locate_ship(kind, Diagnostic::warning("left-out", message))
        };
        Ok((rivals, others.into_iter().map(left_out).collect()))
    }

    fn duel(&self, kinds: [Kind; 2], played: &mut Played) -> Result<(), Error> {
        let costs = kinds.map(|kind| self.cost(kind));
        let budget = even_budget(self.manpower, costs);
        let [own, enemy] = [0, 1].map(|at| Fleet {
            catalogue: self.catalogue.clone(),
            // The cap is far above the limit on ships, and keeps the sum of two counts from
            // overflowing.
            groups: vec![(kinds[at], (budget / costs[at]).min(u64::MAX / 2))],
        });
        let in_context = |error: Error| {
            let hint =
                format!("this is the duel of {own} with {enemy}; less manpower makes it smaller");
            Error::from(Vec::from_iter(
                error.diagnostics().iter().map(|it| it.clone().with_hint(&hint)),
            ))
        };
        let random = Random::new(self.seed).fork(kinds[0].into()).fork(kinds[1].into());
        let (mut sums, mut drew, mut has_harmed) = (Sums::default(), false, [false; 2]);
        while sums.runs < 2 * if drew { ROUNDS_WITH_CHANCE } else { 1 } {
            let battle = Battle::new(&own, &enemy).first(Side::BOTH[sums.runs as usize % 2]);
            let sample = battle.sample(random.fork(sums.runs)).map_err(in_context)?;
            drew |= sample.drew;
            has_harmed = [0, 1].map(|side| has_harmed[side] | sample.has_harmed[side]);
            sums.add(sample);
        }
        let [wins, losses] = sums.wins;
        played.duels.push(Duel {
            ships: own.size(),
            enemy_ships: enemy.size(),
            wins,
            draws: sums.runs - wins - losses,
            losses,
            margin: sums.attacker_score as f64 / sums.runs as f64 / budget as f64,
            has_harmed,
        });
        played.faults.merge(sums.faults);
        Ok(())
    }
}

/// Returns the largest budget up to `most` that is a multiple of both ship costs, or failing that,
/// a multiple of the higher cost.
fn even_budget(most: u64, [a, b]: [u64; 2]) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    let common = a / divisor * b;
    most - most % if common <= most { common } else { a.max(b) }
}

fn reversed(duel: Duel) -> Duel {
    let Duel { ships, enemy_ships, wins, draws, losses, margin, has_harmed: [own, enemy] } = duel;
    // The margin is `0.0 - margin` because `-margin` would turn a tie into -0.
    Duel {
        ships: enemy_ships,
        enemy_ships: ships,
        wins: losses,
        draws,
        losses: wins,
        margin: 0.0 - margin,
        has_harmed: [enemy, own],
    }
}
