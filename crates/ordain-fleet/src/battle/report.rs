//! The battle report.

use std::collections::BTreeMap;
use std::fmt;

use ordain::printable;
use ordain_report::plural;

use super::{Outcome, Side};
use crate::catalogue::Shipyard;

/// A battle in words: what each side brought and did, what it has left, and who won.
///
/// Its `Display` escapes control characters, so it is safe to print in a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Section {
    heading: String,
    lines: Vec<String>,
}

impl Report {
    pub(super) fn of(outcome: &Outcome) -> Self {
        let yard = &outcome.fleets[0].catalogue.0;
        let deeds = Side::BOTH.map(|side| Section {
            heading: format!(
                "The {side} brings {}{}",
                listed(outcome.fleets[side as usize].ships()),
                if side == outcome.first { ", and begins" } else { "" }
            ),
            lines: [
                messages(outcome, yard, side),
                shots(outcome, yard, side),
                evolutions(outcome, yard, side),
            ]
            .concat(),
        });
        let ending = if outcome.retreated { "The battle ends in a retreat. " } else { "" };
        let heading = match outcome.winner() {
            Some(side) => {
                format!("{ending}The {side} wins, with a score of {}", outcome.score(side))
            }
            None => format!("{ending}It is a draw, with a score of 0"),
        };
        let fates = Side::BOTH.into_iter().flat_map(|side| {
            [
                format!("the {side} loses {}", listed(outcome.lost(side))),
                format!("the {side} is left with {}", listed(outcome.survivors(side))),
            ]
        });
        let result = Section { heading, lines: fates.collect() };
        Self { sections: deeds.into_iter().chain([result]).collect() }
    }

    /// Returns the report's headings and entries, in order. Text from the catalogue is not escaped,
    /// and may contain line breaks.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        let all =
            self.sections.iter().flat_map(|part| [&part.heading].into_iter().chain(&part.lines));
        all.map(String::as_str)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, section) in self.sections.iter().enumerate() {
            write!(f, "{}{}", if at == 0 { "" } else { "\n\n" }, printable(&section.heading))?;
            for line in section.lines.iter().flat_map(|entry| entry.lines()) {
                write!(f, "\n  {}", printable(line))?;
            }
        }
        Ok(())
    }
}

fn listed<'a>(ships: impl Iterator<Item = (&'a str, u64)>) -> String {
    let groups: Vec<_> = ships.map(|(name, count)| format!("{count} {name}")).collect();
    if groups.is_empty() { "nothing".into() } else { groups.join(", ") }
}

/// Returns the messages of a side's actions in order of first use. Identical messages are merged,
/// and their counts are added up.
fn messages(outcome: &Outcome, yard: &Shipyard, side: Side) -> Vec<String> {
    let (mut order, mut sums) = (Vec::new(), BTreeMap::new());
    for &action in &outcome.log.order[side as usize] {
        let uses = outcome.log.uses[action as usize][side as usize];
        let messages = &yard.action(action).messages;
        let amount = if messages.uncounted { uses.successes } else { uses.ships };
        let lines = [
            (&messages.always, false, uses.runs),
            (&messages.on_effect, !messages.uncounted, amount),
        ];
        for (text, counts_ships, amount) in lines {
            if let Some(text) = text.as_deref().filter(|_| amount > 0) {
                *sums.entry((text, counts_ships)).or_insert_with(|| {
                    order.push((text, counts_ships));
                    0
                }) += amount;
            }
        }
    }
    let line = |key: (&str, bool)| match (key, sums[&key]) {
        // SpaceTrace prints "ships" even for one ship, so the report does too.
        ((text, true), ships) => format!("{text} {ships} ships"),
        ((text, false), 1) => text.into(),
        ((text, false), times) => format!("{text} ({times} times)"),
    };
    order.into_iter().map(line).collect()
}

fn shots(outcome: &Outcome, yard: &Shipyard, side: Side) -> Vec<String> {
    let gunnery = outcome.log.gunnery.iter().map(|sides| sides[side as usize]);
    let fired = yard.names.all().zip(gunnery).filter(|(_, gunnery)| gunnery.shots > 0);
    fired
        .map(|(name, it)| {
            format!(
                "{name} fires {} {}, destroying {}",
                it.shots,
                plural(it.shots, "shot"),
                it.kills
            )
        })
        .collect()
}

fn evolutions(outcome: &Outcome, yard: &Shipyard, side: Side) -> Vec<String> {
    let evolved = outcome.tally.evolved[side as usize].iter();
    evolved
        .map(|(way, (before, after))| {
            let [from, into] = [way.from, way.into].map(|kind| yard.names.of(kind));
            format!("{before} {from} evolved into {after} {into} ({}/{})", way.ap, way.lp)
        })
        .collect()
}
