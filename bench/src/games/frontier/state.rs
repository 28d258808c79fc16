//! What a civilisation learns and adopts, what it pays, and how it stands with the others.

use super::any;
use super::content::Perk::FreeUnits;
use super::world::Frontier;
use crate::games::draws::Key;
use crate::games::rust::tell;

#[derive(Clone, Copy)]
enum Overture {
    DeclareWar(usize),
    MakePeace(usize),
    Befriend(usize),
    Renounce(usize),
    Wait,
}

impl Frontier {
    pub fn research(&mut self, us: usize, key: Key) {
        let civ = &mut self.civs[us];
        let techs = self.content.techs.iter().enumerate();
        let open = techs.filter(|&(at, tech)| !civ.known.has(at) && civ.known.has_all(tech.needs));
        civ.studying = any(key, open.map(|(at, tech)| (at, 1000.0 / f64::from(tech.cost))));
    }

    pub fn adopt(&mut self, us: usize, key: Key) {
        let civ = &mut self.civs[us];
        let (held, cost) = (civ.policies, 25 * (1 + civ.policies.count()).pow(2));
        if civ.heritage < cost {
            return;
        }
        let policies = self.content.policies.iter().enumerate();
        let open = policies.filter(|&(at, policy)| !held.has(at) && held.has_all(policy.needs));
        if let Some(policy) = any(key, open.map(|(at, _)| (at, 1.0))) {
            civ.heritage -= cost;
            civ.policies.put(policy, true);
            civ.perks.add(&self.content.policies[policy].national, 1);
        }
    }

    /// Returns the might of each civilisation, in hundredths.
    pub fn mights(&self) -> Vec<f64> {
        let might = |&unit: &usize| {
            let unit = &self.units[unit];
            self.content.unit_types[unit.design].strength * unit.hp
        };
        self.civs.iter().map(|civ| civ.units.iter().map(might).sum::<i32>().into()).collect()
    }

    fn overture(&self, us: usize, mights: &[f64], key: Key) -> Option<Overture> {
        let civ = &self.civs[us];
        let lead = |other: usize| mights[us] / (100.0 + mights[other]);
        let strangers = || {
            let others = self.living.members().filter(|&other| other != us);
            others.filter(|&other| !civ.enemies.has(other) && !civ.friends.has(other))
        };
        let wars = strangers().filter(|_| self.tick >= civ.truce_ends).filter_map(|other| {
            let (ours, theirs) = civ.capital.zip(self.civs[other].capital)?;
            let gap = f64::from(self.map.gap(self.cities[ours].tile, self.cities[theirs].tile));
            let urge = civ.zeal * 40.0 * (lead(other) - 1.0).clamp(0.0, 1.0);
            Some((Overture::DeclareWar(other), urge / gap / f64::from(1 + 4 * civ.enemies.count())))
        });
        let peaces = civ.enemies.members().filter(|&other| {
            self.tick >= self.civs[other].campaign_ends
                && (mights[other] < 1.5 * mights[us] || self.civs[other].zeal < 1.0)
                && mights[us] < 1.5 * mights[other]
        });
        let friendships = strangers().filter(|&other| {
            civ.friends.is_empty() && self.civs[other].friends.is_empty() && civ.treasury >= 50
        });
        let offers = wars
            .chain(peaces.map(|other| (Overture::MakePeace(other), 10.0)))
            .chain(
                friendships.map(|it| (Overture::Befriend(it), 0.2 / civ.zeal / self.civs[it].zeal)),
            )
            .chain(
                civ.friends.members().map(|it| (Overture::Renounce(it), civ.zeal * lead(it) / 2.0)),
            )
            .chain([(Overture::Wait, 30.0)]);
        any(key, offers)
    }

    pub fn diplomacy(&mut self, us: usize, mights: &[f64], key: Key) {
        match self.overture(us, mights, key) {
            Some(Overture::DeclareWar(other)) => {
                for (one, foe) in [(us, other), (other, us)] {
                    let civ = &mut self.civs[one];
                    civ.enemies.put(foe, true);
                    civ.campaign_ends = civ.campaign_ends.max(self.tick + 25);
                }
                let (us, other) = (&self.civs[us].name, &self.civs[other].name);
                tell(&mut self.messages, format_args!("{us} declares war on {other}"));
            }
            Some(Overture::MakePeace(other)) => {
                for (one, foe) in [(us, other), (other, us)] {
                    self.civs[one].enemies.put(foe, false);
                    self.civs[one].truce_ends = self.tick + 15;
                }
                let (us, other) = (&self.civs[us].name, &self.civs[other].name);
                tell(&mut self.messages, format_args!("{us} makes peace with {other}"));
            }
            Some(Overture::Befriend(other)) => {
                self.pay(us, other, 50);
                self.set_friendship(us, other, true);
            }
            Some(Overture::Renounce(other)) => self.set_friendship(us, other, false),
            Some(Overture::Wait) | None => {}
        }
    }

    pub fn pay(&mut self, from: usize, to: usize, gold: i32) {
        self.civs[from].treasury -= gold;
        self.civs[to].treasury += gold;
    }

    pub fn set_friendship(&mut self, a: usize, b: usize, are_friends: bool) {
        self.civs[a].friends.put(b, are_friends);
        self.civs[b].friends.put(a, are_friends);
    }

    pub fn government(&mut self) {
        if self.winner.is_some() {
            return;
        }
        for us in self.living.members() {
            let (mut gold, mut culture, mut science) = (0, 0, 0);
            for &at in &self.civs[us].cities {
                let (city, is_capital) = (&self.cities[at], self.civs[us].capital == Some(at));
                gold += self.gold(city, is_capital);
                culture += self.culture(city);
                science += self.science(city, is_capital);
            }
            let civ = &mut self.civs[us];
            let free = 2 + civ.perks[FreeUnits] as usize + 2 * civ.cities.len();
            civ.treasury += gold - civ.units.len().saturating_sub(free) as i32;
            civ.heritage += culture;
            civ.progress += science;
            let techs = &self.content.techs;
            if let Some(tech) = civ.studying.take_if(|&mut tech| civ.progress >= techs[tech].cost) {
                civ.progress -= techs[tech].cost;
                civ.known.put(tech, true);
                civ.perks.add(&techs[tech].national, 1);
            }
            if civ.treasury < 0 {
                civ.treasury = 0;
                let strength =
                    |&unit: &usize| self.content.unit_types[self.units[unit].design].strength;
                let soldiers = civ.units.iter().copied().filter(|unit| strength(unit) > 0);
                if let Some(weakest) = soldiers.min_by_key(strength) {
                    self.destroy_unit(weakest);
                }
            }
        }
    }
}
