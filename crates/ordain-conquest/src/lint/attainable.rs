//! Finds the territories and groups that some player could hold in some game.

use foldhash::HashMap;

use crate::model::{Model, Part};

pub struct Attainable {
    pub territories: Vec<bool>,
    pub groups: Vec<bool>,
}

impl Attainable {
    /// Returns what players can ever hold: whatever can be dealt, and whatever can be reached from
    /// there over borders whose conditions can be met.
    pub fn in_play(model: &Model) -> Self {
        let unclaimed =
            (0..model.territories.len()).filter(|&it| model.territories[it].neutral.is_none());
        let starts = model.positions.iter().flatten().map(|&(territory, _)| territory);
        let mut gated: HashMap<Part, Vec<(usize, usize)>> = HashMap::default();
        for (from, territory) in model.territories.iter().enumerate() {
            for border in &territory.borders {
                if let Some(condition) = border.condition {
                    gated.entry(condition).or_default().push((from, border.to));
                }
            }
        }
        Self::spread(model, unclaimed.chain(starts).collect(), |so_far, part, waiting| {
            if let Part::Territory(from) = part {
                let borders = model.territories[from].borders.iter();
                let open =
                    borders.filter(|border| border.condition.is_none_or(|key| so_far.has(key)));
                waiting.extend(open.map(|border| Part::Territory(border.to)));
            }
            let opened = gated.get(&part).into_iter().flatten();
            let opened = opened.filter(|&&(from, _)| so_far.territories[from]);
            waiting.extend(opened.map(|&(_, to)| Part::Territory(to)));
        })
    }

    /// Returns what a player can still hold after the killer neutral territories have reset to
    /// neutral.
    pub fn after_killers(&self, model: &Model) -> Self {
        let stays = |&it: &usize| self.territories[it] && !model.territories[it].is_killer;
        Self::spread(model, (0..model.territories.len()).filter(stays).collect(), |_, _, _| {})
    }

    pub fn has(&self, part: Part) -> bool {
        match part {
            Part::Territory(territory) => self.territories[territory],
            Part::Continent(continent) => self.groups[continent],
        }
    }

    /// Returns everything that is attainable from the territories `starts`. `leads_to` is called
    /// once for each attained part, and pushes the parts that it makes reachable.
    fn spread(
        model: &Model,
        starts: Vec<usize>,
        leads_to: impl Fn(&Self, Part, &mut Vec<Part>),
    ) -> Self {
        let mut parents: HashMap<Part, Vec<(usize, bool)>> = HashMap::default();
        // For each group, how many components it still needs, and how many mandatory ones.
        let mut lacks = Vec::new();
        let mut waiting: Vec<_> = starts.into_iter().map(Part::Territory).collect();
        for (number, group) in model.groups.iter().enumerate() {
            for component in &group.components {
                parents.entry(component.part).or_default().push((number, component.is_mandatory));
            }
            let mandatory = group.components.iter().filter(|it| it.is_mandatory).count();
            lacks.push((group.required, mandatory));
            waiting.extend((lacks[number] == (0, 0)).then_some(Part::Continent(number)));
        }
        let territories = vec![false; model.territories.len()];
        let mut so_far = Self { territories, groups: vec![false; model.groups.len()] };
        while let Some(part) = waiting.pop() {
            let flag = match part {
                Part::Territory(territory) => &mut so_far.territories[territory],
                Part::Continent(group) => &mut so_far.groups[group],
            };
            if std::mem::replace(flag, true) {
                continue;
            }
            leads_to(&so_far, part, &mut waiting);
            for &(group, is_mandatory) in parents.get(&part).into_iter().flatten() {
                let (count, mandatory) = lacks[group];
                lacks[group] = (count.saturating_sub(1), mandatory - usize::from(is_mandatory));
                waiting.extend((lacks[group] == (0, 0)).then_some(Part::Continent(group)));
            }
        }
        so_far
    }
}
