//! The exact chances of a battle.

use ordain::{Diagnostic, Error, FloatGuard};
use ordain_report::grouped;
use serde::Serialize;

use crate::dice::{WAYS, dice_for, losses};

/// Probabilities below this are dropped, because arithmetic on subnormal floats is slow.
const NEGLIGIBLE: f64 = 1e-300;

/// The outcome of an attack that is fought to the last army. It is summed exactly over every course
/// of the battle, not sampled.
///
/// ```
/// let odds = ordain_conquest::Odds::of(2, 1)?;
/// assert!((odds.win - 15.0 / 36.0).abs() < 1e-15);
/// # Ok::<(), ordain::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Odds {
    /// The chance that the territory is conquered.
    pub win: f64,
    /// The attacker's mean armies after a win, including the one that stays behind. It is `None` if
    /// the attacker cannot win.
    pub attackers_left: Option<f64>,
    /// The defender's mean armies after a failed attack. It is `None` if the attack cannot fail.
    pub defenders_left: Option<f64>,
}

impl Odds {
    /// The most armies on either side. It is limited because the cost grows with the product of the
    /// two sides.
    pub const MOST_ARMIES: u32 = 10_000;

    /// Computes the odds of an attack from a territory with `attackers` armies, one of which stays
    /// behind, on a territory with `defenders` armies.
    pub fn of(attackers: u32, defenders: u32) -> Result<Self, Error> {
        let _mode = FloatGuard::enter();
        if [attackers, defenders].iter().any(|side| !(1..=Self::MOST_ARMIES).contains(side)) {
            let message =
                format!("each side needs from 1 to {} armies", grouped(Self::MOST_ARMIES));
            return Err(Diagnostic::error("bad-number", message).into());
        }
        // `rows[k][d]` is the probability that the battle passes through `d` defenders with `k`
        // attackers fewer than the loop's current count, `standing`.
        let mut rows = [0; 3].map(|_| vec![0.0; defenders as usize + 1]);
        rows[0][defenders as usize] = 1.0;
        let (mut won, mut attackers_left) = (0.0, 0.0);
        for standing in (2..=attackers).rev() {
            for held in (1..=defenders as usize).rev() {
                let chance = std::mem::take(&mut rows[0][held]);
                if chance < NEGLIGIBLE {
                    continue;
                }
                let dice = dice_for(standing, held as u32);
                let (stake, share) = (dice.0.min(dice.1), chance / WAYS as f64);
                for (lost, ways) in losses(dice).into_iter().enumerate().take(stake + 1) {
                    rows[lost][held + lost - stake] += share * ways as f64;
                }
            }
            let chance = std::mem::take(&mut rows[0][0]);
            won += chance;
            attackers_left += chance * f64::from(standing);
            rows.rotate_left(1);
        }
        let lost: f64 = rows[0].iter().sum();
        let defenders_left: f64 =
            (0..).zip(&rows[0]).map(|(held, chance)| f64::from(held) * chance).sum();
        Ok(Self {
            win: won / (won + lost),
            attackers_left: (won > 0.0).then(|| attackers_left / won),
            defenders_left: (lost > 0.0).then(|| defenders_left / lost),
        })
    }
}
