//! Builds the model from XML elements or from a `.map` file. It continues after each mistake, so
//! one run reports them all.

mod formula;
mod group;
mod listed;
mod territory;
mod transform;

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::quoted;

use crate::findings::Findings;
use crate::limits::{LARGEST_NUMBER, LONGEST_NAME, MOST_ARMIES};
use crate::model::{Model, Part, Place, Role, Tier, USUAL_ARMIES};
use crate::names::{Names, unknown};
use crate::xml::{Element, Text};

pub use listed::listed;

const USUAL_LEAST_INCOME: u32 = 3;

struct Reader<'a> {
    findings: &'a mut Findings,
    territories: Names,
    continents: Names,
}

/// Reads the `<map>` element, and returns the model and the names of its territories.
pub fn model(map: Element, findings: &mut Findings) -> (Model, Names) {
    let territories = declare(map, "territory", findings);
    let continents = declare(map, "continent", findings);
    if territories.len() == 0 {
        findings.error(&map.place(), "missing-tag", "this map has no `<territory>`");
    }
    let mut reader = Reader { findings, territories, continents };
    let least_income = map.text_of("minreinforcement");
    let least_income =
        least_income.and_then(|text| text.whole(0..=LARGEST_NUMBER, reader.findings));
    let mut model = Model {
        title: map.filled("title").map(|title| title.text),
        least_income: least_income.unwrap_or(USUAL_LEAST_INCOME),
        tiers: map
            .within("reinforcements", "reinforcement")
            .flat_map(|it| reader.tier(it))
            .collect(),
        transforms: reader.transforms(map),
        territories: (0..)
            .zip(map.all("territory"))
            .map(|(at, it)| reader.territory(at, it))
            .collect(),
        ..Model::default()
    };
    for role in [Role::Continent, Role::Objective, Role::Requirement] {
        model
            .groups
            .extend((0..).zip(map.all(role.tag())).map(|(at, it)| reader.group(role, at, it)));
    }
    if let Some(positions) = map.child("positions") {
        model.most_positions = reader.count(positions.attribute("max"));
        model.positions = reader.positions(positions);
    }
    (model, reader.territories)
}

fn declare(map: Element, tag: &'static str, findings: &mut Findings) -> Names {
    let mut names = Names::new(tag);
    for element in map.all(tag) {
        let name = element.needed("name", findings);
        let (name, place) = name.map_or((String::new(), element.place()), |it| (it.text, it.place));
        declare_name(&mut names, &name, &place, findings);
    }
    names
}

fn declare_name(names: &mut Names, name: &str, place: &Place, findings: &mut Findings) {
    if name.chars().count() > LONGEST_NAME {
        findings.error(place, "limit", format!("this name has over {LONGEST_NAME} characters"));
    }
    names.declare(name, place, findings);
}

impl Reader<'_> {
    /// Parses a whole number of at least 1. Returns `None` if the text is absent or is reported as
    /// invalid.
    fn count(&mut self, text: Option<Text>) -> Option<u32> {
        text?.whole(1..=LARGEST_NUMBER, self.findings)
    }

    fn bonus(&mut self, text: Option<Text>) -> i32 {
        let largest = LARGEST_NUMBER as i32;
        text.and_then(|text| text.whole(-largest..=largest, self.findings)).unwrap_or(0)
    }

    fn territory_named(&mut self, name: &Text) -> Option<usize> {
        resolve(
            name,
            ["territory", "continent"],
            [&self.territories, &self.continents],
            self.findings,
        )
    }

    fn continent_named(&mut self, name: &Text) -> Option<usize> {
        resolve(
            name,
            ["continent", "territory"],
            [&self.continents, &self.territories],
            self.findings,
        )
    }

    /// Resolves a name to a territory or, failing that, to a continent.
    fn part_named(&mut self, name: &Text) -> Option<Part> {
        let Self { findings, territories, continents } = self;
        match (territories.get(&name.text), continents.get(&name.text)) {
            (Some(territory), Some(_)) => {
                let message = format!(
                    "{} is both a territory and a continent; here it means the territory",
                    quoted(&name.text)
                );
                findings.warning(&name.place, "ambiguous-name", message);
                Some(Part::Territory(territory))
            }
            (Some(territory), None) => Some(Part::Territory(territory)),
            (None, Some(continent)) => Some(Part::Continent(continent)),
            (None, None) => {
                let guesses = [territories, continents].map(|names| {
                    names.guess(&name.text, findings).map(|guess| names.name(guess).to_owned())
                });
                let guesses = guesses.iter().flatten().map(String::as_str);
                let guess = ordain::hints::nearest(&name.text, guesses.clone()).or(guesses.min());
                findings.add(&name.place, unknown("territory or continent", &name.text, guess));
                None
            }
        }
    }

    fn tier(&mut self, tier: Element) -> Option<Tier> {
        let [lower, upper, divisor] = ["lower", "upper", "divisor"]
            .map(|tag| tier.needed(tag, self.findings)?.whole(1..=MOST_ARMIES, self.findings));
        let (lower, upper, place) = (lower?, upper?, tier.place());
        if lower > upper {
            let message =
                format!("this tier's `<lower>`, {lower}, is above its `<upper>`, {upper}");
            self.findings.error(&place, "bad-range", message);
        }
        Some(Tier { lower, upper, divisor: divisor?, place })
    }

    fn positions(&mut self, positions: Element) -> Vec<Vec<(usize, u32)>> {
        let mut named = HashMap::default();
        let mut all = Vec::new();
        for position in positions.all("position") {
            if position.child("territory").is_none() {
                let message = "this `<position>` needs a `<territory>`";
                self.findings.error(&position.place(), "missing-tag", message);
            }
            let mut starts = Vec::new();
            for element in position.all("territory") {
                let (name, armies) = (element.text(), self.count(element.attribute("start")));
                let Some(territory) = self.territory_named(&name) else { continue };
                if let Some(first) = named.insert(territory, name.place.clone()) {
                    let message = format!("{} is already in a position", quoted(&name.text));
                    let error = Diagnostic::error("duplicate-name", message);
                    self.findings.repeated(&name.place, &first, error);
                }
                starts.push((territory, armies.unwrap_or(USUAL_ARMIES)));
            }
            all.push(starts);
        }
        all
    }
}

/// Resolves `name` in `names`. If it is only in `others`, the error says which kind of thing it
/// names.
fn resolve(
    name: &Text,
    [noun, other_noun]: [&str; 2],
    [names, others]: [&Names; 2],
    findings: &mut Findings,
) -> Option<usize> {
    if names.get(&name.text).is_none() && others.get(&name.text).is_some() {
        let hint = format!("{} is a {other_noun}", quoted(&name.text));
        findings.add(&name.place, unknown(noun, &name.text, None).with_hint(hint));
        return None;
    }
    names.resolve(&name.text, &name.place, findings)
}
