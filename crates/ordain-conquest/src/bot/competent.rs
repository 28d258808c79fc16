//! A greedy bot, which masses its armies where they gain the most and attacks at good odds.

use ordain::{Error, Random};

use super::appraisal::{Appraisal, card_worth};
use super::pockets::Pockets;
use crate::{Game, Move, Phase, Rolls, Spoils};

/// The bot estimates that an attack needs this many armies for each defender, plus about one.
const ADVANTAGE: f32 = 1.15;

/// The least worth that an attack on neutral armies must gain for each army that it costs. Neutral
/// armies are no threat, so they can be left alone.
const LEAST_NEUTRAL_GAIN: f32 = 0.25;

/// With this many times the armies that an attack needs, the bot attacks even a neutral territory
/// of little worth.
const PLENTY: f32 = 4.0;

/// With escalating spoils, the bot keeps a set of cards until it is worth this many armies, because
/// its value rises.
const LEAST_ESCALATING: u32 = 8;

/// If losing a territory would eliminate the bot, its garrison should exceed the strongest adjacent
/// enemy by this many armies, because that enemy will deploy before attacking.
const VITAL_MARGIN: u32 = 6;

/// An army of this size divides itself among pockets of enemy land. A smaller one stays whole.
const LARGE_ARMY: u32 = 40;

/// The competent bot. Its fields are scratch buffers, kept between turns to reuse their memory.
#[derive(Clone, Debug, Default)]
pub struct Competent {
    appraisal: Appraisal,
    /// A stack of the bot's territories that may have an attack to make. The most promising is on
    /// top.
    waiting: Vec<usize>,
    reached: Vec<usize>,
    pockets: Pockets,
}

#[derive(Clone, Copy)]
struct Target {
    to: usize,
    is_bombardment: bool,
    score: f32,
}

impl Competent {
    pub fn play_turn(&mut self, game: &mut Game, random: &mut Random) -> Result<(), Error> {
        let me = game.current();
        let mut has_plan = false;
        loop {
            let phase = game.phase();
            if phase == Phase::Over {
                return Ok(());
            }
            if let Some(cards) =
                (!has_plan || phase == Phase::Trade).then(|| best_trade(game)).flatten()
            {
                game.apply(me, Move::Trade { cards })?;
                has_plan = false;
                continue;
            }
            if !has_plan {
                self.appraisal.update(game, random);
                self.waiting.clear();
                self.waiting.extend(game.board.owned_by(me).filter(|&it| game.armies()[it] > 1));
                random.shuffle(&mut self.waiting);
                has_plan = true;
            }
            if let Some((from, to)) = game.conquest() {
                let armies =
                    self.divide(game, from, to).unwrap_or_else(|| self.advance(game, from, to));
                game.apply(me, Move::Advance { armies })?;
                self.waiting.push(to);
            } else if phase == Phase::Deploy {
                self.deploy(game)?;
            } else if let Some(attack) = self.attack(game) {
                game.apply(me, attack)?;
            } else {
                return game.apply(me, self.fortify(game).unwrap_or(Move::EndTurn));
            }
        }
    }

    /// Deploys the reserve. Some armies guard the territory that most endangers a bonus or
    /// requirement, and the rest go where they can gain the most.
    fn deploy(&mut self, game: &mut Game) -> Result<(), Error> {
        let (me, reserve) = (game.current(), game.reserve());
        let own = || game.board.owned_by(me);
        let shortfall = |it: usize| self.garrison(game, it).saturating_sub(game.armies()[it]);
        let exposed =
            best(own(), |it| shortfall(it).min(reserve) as f32 * self.appraisal.worth[it]);
        let most = |it| if game.board.is_vital(it) { reserve - 1 } else { reserve / 3 };
        let guard = exposed.map(|it| (it, shortfall(it).min(most(it)))).filter(|it| it.1 > 0);
        let rest = reserve - guard.map_or(0, |(_, armies)| armies);
        let promise = |it: usize| self.promise(game, it, game.armies()[it] + rest);
        let spearhead = best(own(), promise).or_else(|| own().next());
        let fronts = spearhead.map(|it| self.fronts(game, it, rest)).unwrap_or_default();
        for (territory, armies) in guard.into_iter().chain(fronts) {
            game.apply(me, Move::Deploy { territory, armies })?;
            self.waiting.push(territory);
        }
        Ok(())
    }

    /// Divides `armies` for deployment. What the `spearhead` does not need for all the land that it
    /// can reach goes to face other pockets.
    fn fronts(&mut self, game: &Game, spearhead: usize, armies: u32) -> Vec<(usize, u32)> {
        if armies < LARGE_ARMY {
            return vec![(spearhead, armies)];
        }
        self.pockets.clear(game);
        let (mut fronts, mut left, mut next) = (Vec::new(), armies, Some(spearhead));
        while let Some(front) = next.filter(|_| left > 0) {
            let lacking = self.pockets.claim(game, front).saturating_sub(game.armies()[front] - 1);
            fronts.push((front, lacking.min(left)));
            left -= lacking.min(left);
            let own = game.board.owned_by(game.current());
            next = best(own.filter(|&it| self.pockets.faces_any(game, it)), |it| {
                game.armies()[it] as f32
            });
        }
        fronts[0].1 += left;
        fronts.retain(|&(_, armies)| armies > 0);
        fronts
    }

    /// Returns how many of a large army advance, if it would leave behind enemy land that it could
    /// not reach again. Each side gets its share by what its conquest takes.
    fn divide(&mut self, game: &Game, from: usize, to: usize) -> Option<u32> {
        let all = game.movable(from, to);
        if all < LARGE_ARMY || is_killer(game, from) || game.board.is_vital(from) {
            return None;
        }
        self.pockets.clear(game);
        let [ahead, behind] = [to, from].map(|it| u64::from(self.pockets.claim(game, it)));
        (behind > 0).then(|| (u64::from(all) * ahead / (ahead + behind)) as u32)
    }

    /// Scores the attacks that `armies` armies on the territory `from` could make, now or soon.
    fn promise(&self, game: &Game, from: usize, armies: u32) -> f32 {
        let force = armies as f32 - 1.0;
        let scores = self.targets(game, from).map(|target| {
            let readiness = (force / needed(game.armies()[target.to])).min(2.0);
            target.score * readiness * readiness.min(1.0)
        });
        let (top, total) = scores.fold((0.0, 0.0), |(top, total), it| (it.max(top), total + it));
        top + 0.2 * total
    }

    fn targets<'a>(&'a self, game: &'a Game, from: usize) -> impl Iterator<Item = Target> + 'a {
        let (board, me) = (&game.board, Some(game.current()));
        let attacks =
            board.exits(from).filter(move |&to| board.owner(to) != me).map(|to| (to, false));
        let afar = board.map.0.model.territories[from].bombardments.iter().copied();
        let afar = afar.filter(move |&to| board.owner(to).is_some() && board.owner(to) != me);
        attacks.chain(afar.map(|to| (to, true))).map(|(to, is_bombardment)| {
            let share = if is_bombardment { 0.4 } else { 1.0 };
            let score = share * self.appraisal.worth[to] / (board.armies[to] as f32 + 2.0);
            Target { to, is_bombardment, score }
        })
    }

    fn attack(&mut self, game: &Game) -> Option<Move> {
        while let Some(&from) = self.waiting.last() {
            let armies = game.armies()[from];
            let sound =
                self.targets(game, from).filter(|it| armies > 1 && self.is_sound(game, from, it));
            if let Some(Target { to, is_bombardment, .. }) = best(sound, |target| target.score) {
                // Stop at about a quarter of the armies, to break off a battle that goes badly.
                let rolls = Rolls::DownTo((armies / 4).max(2).min(armies - 1));
                return Some(match is_bombardment {
                    true => Move::Bombard { from, to, rolls },
                    false => Move::Attack { from, to, rolls },
                });
            }
            self.waiting.pop();
        }
        None
    }

    fn is_sound(&self, game: &Game, from: usize, target: &Target) -> bool {
        let (force, defenders) = (game.armies()[from] as f32 - 1.0, game.armies()[target.to]);
        let cost = needed(defenders);
        if force < cost.min(defenders as f32 + 1.0) {
            return false;
        }
        if !target.is_bombardment && game.board.is_fatal(target.to, game.current()) {
            return false;
        }
        let wants_card = !game.has_conquered() && !target.is_bombardment;
        let gain =
            self.appraisal.worth[target.to] + if wants_card { card_worth(game) } else { 0.0 };
        if game.board.owner(target.to).is_none() && gain < LEAST_NEUTRAL_GAIN * cost {
            return force >= PLENTY * cost;
        }
        // Armies that guard a bonus do not attack, unless the target is what threatens that bonus.
        let garrison = self.garrison_without(game, from, target.to) as f32;
        force - garrison >= cost || (gain >= cost && !game.board.is_vital(from))
    }

    fn advance(&self, game: &Game, from: usize, to: usize) -> u32 {
        let (all, is_killer) = (game.movable(from, to), |it| is_killer(game, it));
        let (behind, ahead) = (self.promise(game, from, all + 1), self.promise(game, to, all + 1));
        if is_killer(from) && !is_killer(to) {
            all
        } else if game.board.is_vital(from) {
            all.saturating_sub(self.garrison(game, from).saturating_sub(1))
        } else if ahead >= behind * 0.7 {
            all - self.garrison(game, from).saturating_sub(1).min(all / 2)
        } else {
            self.garrison(game, to).saturating_sub(1).min(all / 2)
        }
    }

    /// Returns a move that brings the largest idle army to the front, if there is a useful one.
    fn fortify(&mut self, game: &Game) -> Option<Move> {
        let idle = |it: usize| match game.armies()[it] - 1 {
            0 => 0,
            spare if is_killer(game, it) => spare,
            _ if self.targets(game, it).any(|target| !target.is_bombardment) => 0,
            spare => spare.saturating_sub(self.garrison(game, it)),
        };
        let from = best(game.board.owned_by(game.current()), |it| idle(it) as f32)?;
        let spare = idle(from);
        game.board.chain(from, &mut self.reached);
        let to =
            best(self.reached[1..].iter().copied().filter(|&it| !is_killer(game, it)), |it| {
                let shortfall =
                    self.garrison(game, it).saturating_sub(game.armies()[it]).min(spare);
                self.promise(game, it, game.armies()[it] + spare)
                    + 0.05 * shortfall as f32 * self.appraisal.worth[it]
            })?;
        let armies = spare.min(game.movable(from, to));
        (armies > 0).then_some(Move::Fortify { from, to, armies })
    }

    /// Returns how many armies a territory needs to defend the bonus or requirement that it is part
    /// of.
    fn garrison(&self, game: &Game, territory: usize) -> u32 {
        self.garrison_without(game, territory, territory)
    }

    fn garrison_without(&self, game: &Game, territory: usize, ignored: usize) -> u32 {
        let (board, me) = (&game.board, game.current());
        let index = &board.map.0.index;
        if !index.groups_of[territory].iter().any(|it| it.counts() && board.holds(it.group, me)) {
            return 0;
        }
        let assailants = index.assailants[territory].iter().filter(|&&it| it != ignored);
        let enemies = assailants.filter(|&&it| board.owner(it).is_some_and(|seat| seat != me));
        let strongest = enemies.map(|&it| board.armies[it]).max();
        match board.is_vital(territory) {
            true => strongest.unwrap_or(0) + VITAL_MARGIN,
            false => strongest.map_or(0, |armies| armies + 2),
        }
    }
}

fn is_killer(game: &Game, territory: usize) -> bool {
    game.map().0.model.territories[territory].is_killer
}

fn needed(defenders: u32) -> f32 {
    defenders as f32 * ADVANTAGE + 0.8
}

/// Returns the first item with the highest score, or `None` if no score is above 0.
fn best<T: Copy>(items: impl Iterator<Item = T>, score: impl Fn(T) -> f32) -> Option<T> {
    let better = |so_far: (Option<T>, f32), item| match score(item) {
        score if score > so_far.1 => (Some(item), score),
        _ => so_far,
    };
    items.fold((None, 0.0), better).0
}

/// Returns the indexes in the hand of the set that yields the most armies, including those for
/// owned territories. Returns `None` if no trade is possible or it is better to wait.
fn best_trade(game: &Game) -> Option<[usize; 3]> {
    let (me, hand) = (game.current(), game.hand(game.current()));
    let least = match game.spoils {
        _ if game.phase() == Phase::Trade => 0,
        _ if !game.may_trade() => return None,
        Spoils::Flat if hand.len() == 3 => 6,
        Spoils::Escalating => LEAST_ESCALATING,
        _ => 0,
    };
    let owned = |cards: [usize; 3]| {
        cards.iter().filter(|&&it| game.owner(hand[it].territory) == Some(me)).count()
    };
    let sets = game.sets().filter(|&(_, armies)| armies >= least);
    sets.max_by_key(|&(cards, armies)| armies as usize + 2 * owned(cards)).map(|(cards, _)| cards)
}
