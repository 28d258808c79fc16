//! Builds the model from what a `.map` file lists.

use ordain::Diagnostic;
use ordain_report::quoted;

use super::{Reader, USUAL_LEAST_INCOME, declare_name};
use crate::findings::Findings;
use crate::limits::LARGEST_NUMBER;
use crate::listing::Listing;
use crate::model::{Component, Group, Level, Model, Part, Role, Territory};
use crate::names::{Names, difference};
use crate::xml::{Text, write};

/// Returns the model and the names of its territories.
pub fn listed(listing: Listing, findings: &mut Findings) -> (Model, Names) {
    let territories = declare("territory", listing.territories.iter().map(|it| &it.name), findings);
    let continents = declare("continent", listing.continents.iter().map(|it| &it.name), findings);
    let mut reader = Reader { findings, territories, continents };
    let mut model = Model {
        title: listing.title,
        remarks: Some(listing.remarks),
        least_income: USUAL_LEAST_INCOME,
        ..Model::default()
    };
    for continent in listing.continents {
        let mut group = Group::new(Role::Continent, continent.name.text, continent.name.place);
        group.levels.push(Level { required: 0, bonus: reader.bonus(continent.bonus) });
        model.groups.push(group);
    }
    let mut are_all_placed = true;
    for (number, it) in listing.territories.into_iter().enumerate() {
        let home = it.continent.map(|name| respelled(name, &reader.continents, reader.findings));
        match home.and_then(|name| Some((reader.continent_named(&name)?, name.place))) {
            Some((home, place)) => {
                let part = Part::Territory(number);
                model.groups[home].components.push(Component { part, is_mandatory: false, place });
            }
            None => are_all_placed = false,
        }
        let neighbours = it.neighbours.into_iter();
        let neighbours: Vec<_> = neighbours
            .map(|name| (respelled(name, &reader.territories, reader.findings), None))
            .collect();
        let borders = reader.links(number, "border", neighbours.into_iter());
        let at = it.at.map(|at| at.map(|text| text.number(LARGEST_NUMBER, reader.findings)));
        let at = at.and_then(|[x, y]| Some([x?, y?]));
        let bare = reader.bare_territory(number);
        model.territories.push(Territory { borders, small: at, large: at, ..bare });
    }
    for (number, group) in model.groups.iter_mut().enumerate() {
        group.required = group.components.len() as u32;
        group.levels[0].required = group.required;
        // A continent may be empty only because of a mistake that is already reported.
        if group.required == 0 && are_all_placed && reader.continents.is_unique(number) {
            let message = format!("no territory is in the continent {}", quoted(&group.name));
            let error = Diagnostic::error("missing-tag", message)
                .with_hint("give it a territory, or remove it");
            reader.findings.add(&group.place, error);
        }
    }
    (model, reader.territories)
}

fn declare<'a>(
    noun: &'static str,
    all: impl Iterator<Item = &'a Text>,
    findings: &mut Findings,
) -> Names {
    let mut names = Names::new(noun);
    for Text { text, place, .. } in all {
        if text.is_empty() {
            findings.error(place, "missing-tag", format!("this {noun} has no name"));
        } else if !text.chars().all(write::is_writable) {
            findings.error(place, "bad-value", "this name holds a control character");
        }
        declare_name(&mut names, text, place, findings);
    }
    names
}

/// Returns `name` as it is declared, with a warning if that differs in letter case or spaces. Maps
/// that people share have such slips, so they are no error here.
fn respelled(name: Text, names: &Names, findings: &mut Findings) -> Text {
    let alike = names.alike(&name.text).filter(|_| names.get(&name.text).is_none());
    let Some(declared) = alike.map(|number| names.name(number)) else { return name };
    let message = format!(
        "{} is read as {}, as they differ only in {}",
        quoted(&name.text),
        quoted(declared),
        difference(&name.text, declared)
    );
    findings.add(&name.place, Diagnostic::warning("similar-name", message));
    Text { text: declared.into(), ..name }
}
