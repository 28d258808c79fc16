//! Warns of one-way borders whose opposite direction seems to have been forgotten.

use foldhash::HashSet;
use ordain::Diagnostic;
use ordain_report::quoted;

use crate::findings::Findings;
use crate::model::Model;

/// If a territory has at least this many one-way borders out of it, like an airfield, they are
/// taken as intended.
const HUB: usize = 3;

/// If a map has at least this many one-way borders and they are most of its links, they are all
/// taken as intended.
const THEME: usize = 10;

pub fn check(model: &Model, findings: &mut Findings) {
    let territories = || model.territories.iter().enumerate();
    let mut links = HashSet::default();
    for (from, territory) in territories() {
        let targets = territory.borders.iter().map(|border| border.to);
        links.extend(targets.chain(territory.bombardments.iter().copied()).map(|to| (from, to)));
    }
    // Conditional borders are exempt: a condition is deliberate, and applies to one direction
    // anyway.
    let one_way = |from: usize| {
        let (borders, links) = (model.territories[from].borders.iter(), &links);
        borders.filter(move |it| it.condition.is_none() && !links.contains(&(it.to, from)))
    };
    let count: usize = territories().map(|(from, _)| one_way(from).count()).sum();
    if count >= THEME && count * 2 > links.len() {
        return;
    }
    for (from, territory) in territories().filter(|&(from, _)| one_way(from).count() < HUB) {
        for border in one_way(from) {
            let other = &model.territories[border.to];
            if !border.is_as_written || territory.is_misnamed || other.is_misnamed {
                continue;
            }
            let (here, there) = (quoted(&territory.name), quoted(&other.name));
            let message = format!("the border from {here} to {there} is one-way");
            let [fix, allow] = match model.remarks {
                None => {
                    [format!("add `<border>{}</border>` to {there}", territory.name), "put".into()]
                }
                Some(_) => [
                    format!("add {here} to the neighbours of {there}"),
                    "convert the map to XML and put".into(),
                ],
            };
            let warning = Diagnostic::warning("one-way", message)
                .with_related(&findings.source, other.place.clone(), "this has no border back")
                .with_hint(fix)
                .with_hint(format!("if it is meant, {allow} `<!-- allow(one-way) -->` after it"));
            findings.add(&border.place, warning);
        }
    }
}
