//! The owners and armies of territories, and what ownership implies: held groups and open borders.

use ordain::{Error, Random};

use super::holding::{Holding, recount};
use crate::Map;
use crate::index::{Exit, Membership};
use crate::limits::MOST_ARMIES;
use crate::model::Part;
use crate::rules::Referee;

#[derive(Clone)]
pub struct Board {
    pub map: Map,
    pub armies: Vec<u32>,
    owners: Vec<Option<u8>>,
    /// For each seat, how many territories it has.
    counts: Vec<u32>,
    /// How much of each group each seat holds, at the index `seat * groups + group`.
    holdings: Vec<Holding>,
    referee: Referee,
    /// For each border condition, a bit mask of the seats that meet it, cached from the rules
    /// engine.
    meeting: Vec<u64>,
}

impl Board {
    pub fn new(
        map: &Map,
        seats: usize,
        owners: &[Option<usize>],
        armies: Vec<u32>,
    ) -> Result<Self, Error> {
        let shared = &*map.0;
        let mut board = Self {
            map: map.clone(),
            armies,
            owners: vec![None; owners.len()],
            counts: vec![0; seats],
            holdings: vec![Holding::default(); shared.model.groups.len() * seats],
            referee: Referee::new(&shared.program, seats)?,
            meeting: vec![0; shared.index.conditions.len()],
        };
        for (territory, &owner) in owners.iter().enumerate() {
            board.hand_over(territory, owner)?;
        }
        for condition in 0..board.meeting.len() {
            (0..seats).try_for_each(|seat| board.ask(condition, seat))?;
        }
        Ok(board)
    }

    pub fn owner(&self, territory: usize) -> Option<usize> {
        self.owners[territory].map(usize::from)
    }

    pub fn owned_by(&self, seat: usize) -> impl Iterator<Item = usize> {
        (0..self.owners.len()).filter(move |&territory| self.owner(territory) == Some(seat))
    }

    pub fn count(&self, seat: usize) -> u32 {
        self.counts[seat]
    }

    /// Changes a territory's owner. Only the border conditions that read this territory are
    /// evaluated again, and only for its old and new owner.
    pub fn set_owner(&mut self, territory: usize, owner: Option<usize>) -> Result<(), Error> {
        let before = self.owner(territory);
        self.hand_over(territory, owner)?;
        for at in 0..self.map.0.index.read_by[territory].len() {
            let condition = self.map.0.index.read_by[territory][at];
            before.into_iter().chain(owner).try_for_each(|seat| self.ask(condition, seat))?;
        }
        Ok(())
    }

    fn hand_over(&mut self, territory: usize, owner: Option<usize>) -> Result<(), Error> {
        let before = self.owner(territory);
        self.owners[territory] = owner.map(|seat| seat as u8);
        let (shared, groups) = (&*self.map.0, self.map.0.model.groups.len());
        for (seat, change) in [(before, -1), (owner, 1)] {
            let Some(seat) = seat else { continue };
            self.counts[seat] = self.counts[seat].wrapping_add_signed(change);
            recount(shared, &mut self.holdings[seat * groups..], territory, change);
        }
        if shared.program.has_transforms || !shared.index.read_by[territory].is_empty() {
            self.referee.set_owner(&shared.program, territory, owner)?;
        }
        Ok(())
    }

    fn ask(&mut self, condition: usize, seat: usize) -> Result<(), Error> {
        let is_met = self.referee.meets(&self.map.0.program, seat, condition)?;
        self.meeting[condition] =
            self.meeting[condition] & !(1 << seat) | u64::from(is_met) << seat;
        Ok(())
    }

    pub fn transformed(&self, turn: (u32, usize), random: &mut Random) -> Result<Vec<u32>, Error> {
        self.referee.transform(&self.map.0.program, turn, &self.armies, random)
    }

    /// Returns the territories that the open borders of `from` lead to, in file order. A territory
    /// may appear more than once.
    pub fn exits(&self, from: usize) -> impl Iterator<Item = usize> {
        let owner = self.owners[from].map_or(0, |seat| 1 << seat);
        let is_open = move |exit: &&Exit| {
            exit.condition.is_none_or(|it| self.meeting[it as usize] & owner != 0)
        };
        self.map.0.index.exits[from].iter().filter(is_open).map(|exit| exit.to)
    }

    /// Like [`exits`](Self::exits), but without duplicates.
    pub fn neighbours(&self, from: usize) -> Vec<usize> {
        let mut seen = foldhash::HashSet::default();
        self.exits(from).filter(|&to| seen.insert(to)).collect()
    }

    /// Fills `reached` with `from` and then, nearest first, the territories that open borders lead
    /// to without leaving its owner's land.
    pub fn chain(&self, from: usize, reached: &mut Vec<usize>) {
        let mut seen = vec![false; self.owners.len()];
        seen[from] = true;
        reached.clear();
        reached.push(from);
        let mut done = 0;
        while let Some(&territory) = reached.get(done) {
            for to in self.exits(territory) {
                if self.owners[to] == self.owners[from] && !std::mem::replace(&mut seen[to], true) {
                    reached.push(to);
                }
            }
            done += 1;
        }
    }

    pub fn add_armies(&mut self, territory: usize, change: i64) {
        let armies = i64::from(self.armies[territory]) + change;
        self.armies[territory] = armies.clamp(1, MOST_ARMIES.into()) as u32;
    }

    fn holding(&self, group: usize, seat: usize) -> Holding {
        self.holdings[seat * self.map.0.model.groups.len() + group]
    }

    pub fn holds(&self, group: usize, seat: usize) -> bool {
        self.holding(group, seat).is_held
    }

    pub fn components_held(&self, group: usize, seat: usize) -> u32 {
        self.holding(group, seat).components
    }

    pub fn failed_requirement(&self, seat: usize) -> Option<usize> {
        self.map.0.index.requirements.clone().find(|&it| !self.holds(it, seat))
    }

    /// Returns whether losing `territory` would make its owner fail a requirement.
    pub fn is_vital(&self, territory: usize) -> bool {
        self.owner(territory).is_some_and(|seat| self.would_fail(seat, territory, -1))
    }

    /// Returns whether `seat` would fail a requirement by taking `territory`, as it is a blocker or
    /// completes one.
    pub fn is_fatal(&self, territory: usize, seat: usize) -> bool {
        self.would_fail(seat, territory, 1)
    }

    fn would_fail(&self, seat: usize, territory: usize, change: i32) -> bool {
        let (shared, groups) = (&*self.map.0, self.map.0.model.groups.len());
        let flips = |it: &Membership| {
            self.holding(it.group, seat).with(it, change).is_stale(shared, it.group)
        };
        if shared.index.requirements.is_empty()
            || !shared.index.groups_of[territory].iter().any(flips)
        {
            return false;
        }
        let mut after = self.holdings[seat * groups..][..groups].to_vec();
        recount(shared, &mut after, territory, change);
        shared.index.requirements.clone().any(|it| self.holds(it, seat) && !after[it].is_held)
    }

    fn has(&self, part: Part, seat: usize) -> bool {
        match part {
            Part::Territory(territory) => self.owner(territory) == Some(seat),
            Part::Continent(continent) => self.holds(continent, seat),
        }
    }

    /// Returns the bonus that a continent pays `seat`, which is 0 unless it is held and not
    /// overridden.
    pub fn bonus(&self, continent: usize, seat: usize) -> i64 {
        let (shared, holding) = (&self.map.0, self.holding(continent, seat));
        let is_overridden =
            || shared.index.overriders[continent].iter().any(|&it| self.holds(it, seat));
        if !holding.is_held || is_overridden() {
            return 0;
        }
        let (group, most) = (&shared.model.groups[continent], f64::from(MOST_ARMIES));
        let held = group.multipliers.iter().filter(|&&(part, _)| self.has(part, seat));
        let plain = group.bonus_with(holding.components);
        match held.map(|&(_, factor)| factor).reduce(|a, b| (a * b).clamp(-most, most)) {
            None => plain,
            // The margin makes 100 × 0.29 the 29 that it is on paper.
            Some(factor) => (plain as f64 * factor * (1.0 + 1e-12)).clamp(-most, most) as i64,
        }
    }

    /// Returns a player's income before continent bonuses.
    pub fn base_income(&self, seat: usize) -> u32 {
        let (model, count) = (&self.map.0.model, self.counts[seat]);
        let tiers = model.tiers.iter();
        let shares =
            tiers.map(|tier| (count.min(tier.upper) + 1).saturating_sub(tier.lower) / tier.divisor);
        shares.reduce(u32::saturating_add).unwrap_or(count / 3).max(model.least_income)
    }
}
