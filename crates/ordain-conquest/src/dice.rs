//! The dice of a battle.

use ordain::Random;

/// The number of outcomes of five dice, 6^5. It is a multiple of the number for fewer dice, so it
/// serves as the common denominator of all chances.
pub const WAYS: usize = 7776;

/// The number of outcomes, out of [`WAYS`], in which the attacker loses 0, 1 or 2 armies. The
/// indexes are the attacker's dice minus one, the defender's dice minus one, and the armies lost.
static LOSSES: [[[usize; 3]; 2]; 3] = count_losses();

/// The fewest consecutive throws that are sampled in bulk. Fewer are as quick to throw one by one.
const BULK: u32 = 64;

/// Returns how many dice the attacker and the defender throw, given the armies on their
/// territories.
pub fn dice_for(attackers: u32, defenders: u32) -> (usize, usize) {
    (attackers.saturating_sub(1).min(3) as usize, defenders.min(2) as usize)
}

pub fn losses((attack, defence): (usize, usize)) -> [usize; 3] {
    LOSSES[attack - 1][defence - 1]
}

/// The dice of one throw, highest first. A die that is not thrown is 0.
#[derive(Clone, Copy)]
pub struct Throw {
    pub attack: [u8; 3],
    pub defence: [u8; 3],
}

impl Throw {
    /// Decodes `way`, an index below [`WAYS`], into a throw with the given numbers of dice.
    pub const fn numbered(way: usize, (attack, defence): (usize, usize)) -> Self {
        Self { attack: faces(way, attack), defence: faces(way / 216, defence) }
    }

    /// Returns the armies that the attacker and the defender lose in this throw.
    pub const fn losses(self) -> (u32, u32) {
        let (mut lost, mut die) = ((0, 0), 0);
        while self.attack[die] > 0 && self.defence[die] > 0 {
            if self.attack[die] > self.defence[die] {
                lost.1 += 1
            } else {
                lost.0 += 1
            }
            die += 1;
        }
        lost
    }
}

const fn faces(mut way: usize, count: usize) -> [u8; 3] {
    let (mut faces, mut thrown) = ([0; 3], 0);
    while thrown < count {
        let mut at = thrown;
        faces[at] = (way % 6) as u8 + 1;
        while at > 0 && faces[at] > faces[at - 1] {
            faces.swap(at, at - 1);
            at -= 1;
        }
        way /= 6;
        thrown += 1;
    }
    faces
}

const fn count_losses() -> [[[usize; 3]; 2]; 3] {
    let (mut table, mut case) = ([[[0; 3]; 2]; 3], 0);
    while case < 6 * WAYS {
        let (attack, defence) = (case % 3, case / 3 % 2);
        let (lost, _) = Throw::numbered(case / 6, (attack + 1, defence + 1)).losses();
        table[attack][defence][lost as usize] += 1;
        case += 1;
    }
    table
}

/// Throws dice until the defenders are gone or the attackers are down to `keep` (at least 1).
/// Returns the remaining attackers and defenders.
pub fn fight(mut attackers: u32, mut defenders: u32, keep: u32, random: &mut Random) -> (u32, u32) {
    while attackers > keep && defenders > 0 {
        let dice = dice_for(attackers, defenders);
        let [none, one, two] = losses(dice);
        let stake = dice.0.min(dice.1) as u32;
        // Transforms can produce a billion armies, too many to fight throw by throw. The next
        // `sure` throws are three dice against two whatever their outcomes, so they can be sampled
        // in bulk.
        let sure = match dice {
            (3, 2) => (attackers - keep.max(3)).min(defenders) / 2,
            _ => 0,
        };
        let (throws, lost) = if sure >= BULK {
            let costly = binomial(sure, (one + two) as f64 / WAYS as f64, random);
            (sure, costly + binomial(costly, two as f64 / (one + two) as f64, random))
        } else {
            let way = random.below(WAYS);
            (1, u32::from(way >= none) + u32::from(way >= none + one))
        };
        attackers -= lost;
        defenders -= throws * stake - lost;
    }
    (attackers, defenders)
}

/// Samples the binomial distribution: how many of `trials` uniform draws fall below `chance`. Each
/// step samples the median draw from a beta distribution, which decides half of the draws.
fn binomial(mut trials: u32, mut chance: f64, random: &mut Random) -> u32 {
    let mut hits = 0;
    while trials > 16 {
        let rank = trials / 2 + 1;
        let (below, above) = (gamma(rank, random), gamma(trials + 1 - rank, random));
        let median = below / (below + above);
        if median < chance {
            (hits, trials, chance) =
                (hits + rank, trials - rank, (chance - median) / (1.0 - median));
        } else {
            (trials, chance) = (rank - 1, chance / median);
        }
    }
    hits + (0..trials).filter(|_| random.unit() < chance).count() as u32
}

/// Samples the gamma distribution, by Marsaglia and Tsang's method.
fn gamma(shape: u32, random: &mut Random) -> f64 {
    let scale = f64::from(shape) - 1.0 / 3.0;
    loop {
        let radius = (-2.0 * libm::log(1.0 - random.unit())).sqrt();
        let normal = radius * libm::cos(std::f64::consts::TAU * random.unit());
        let root = 1.0 + normal / (9.0 * scale).sqrt();
        let cube = root * root * root;
        let bound = normal * normal / 2.0 + scale * (1.0 - cube + libm::log(cube));
        if root > 0.0 && libm::log(1.0 - random.unit()) < bound {
            return scale * cube;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Odds;

    #[test]
    fn three_dice_against_two_have_the_known_chances() {
        assert_eq!(losses((3, 2)), [2890, 2611, 2275]);
        assert_eq!(losses((1, 1)), [15 * 216, 21 * 216, 0]);
    }

    #[test]
    fn battles_small_and_large_end_as_the_exact_odds_say() {
        let (mut random, battles) = (Random::new(3), 20_000);
        for (attackers, defenders) in [(3, 2), (11, 10), (850, 1000)] {
            let odds = Odds::of(attackers, defenders).unwrap();
            let ends = (0..battles).map(|_| fight(attackers, defenders, 1, &mut random));
            let left: Vec<_> = ends.filter(|end| end.1 == 0).map(|end| f64::from(end.0)).collect();
            let mean = left.iter().sum::<f64>() / left.len() as f64;
            assert!((left.len() as f64 / f64::from(battles) - odds.win).abs() < 0.012);
            assert!((mean / odds.attackers_left.unwrap() - 1.0).abs() < 0.03, "{mean} {odds:?}");
        }
    }

    #[test]
    fn a_billion_armies_stop_where_they_are_told() {
        let (attackers, _) = fight(1_000_000_000, 1_000_000_000, 500_000_000, &mut Random::new(0));
        assert!((499_999_999..=500_000_000).contains(&attackers));
    }
}
