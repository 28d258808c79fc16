//! Reads a `<continent>`, an `<objective>` or a `<requirement>`.

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::quoted;

use super::Reader;
use crate::limits::LARGEST_NUMBER;
use crate::model::{Component, Group, Level, Part, Place, Role};
use crate::xml::Element;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Ordinary,
    Mandatory,
    Blocker,
    Multiplier(f64),
}

/// The values of a component's `type` attribute.
const TYPES: [(&str, Kind); 3] = [
    ("mandatory", Kind::Mandatory),
    ("blocker", Kind::Blocker),
    ("multiplier", Kind::Multiplier(1.0)),
];

impl Reader<'_> {
    /// Reads a group. `number` is its index among the groups of its role, used for a default name.
    pub(super) fn group(&mut self, role: Role, number: usize, element: Element) -> Group {
        let (name, place) = match element.filled("name") {
            Some(name) => (name.text, name.place),
            None => (format!("{} {}", role.tag(), number + 1), element.place()),
        };
        let mut group = Group::new(role, name, place);
        let listed = self.components(&mut group, element);
        let usual = if role == Role::Requirement { 1 } else { listed.max(1) };
        group.required = self.count(element.text_of("required")).unwrap_or(usual);
        if role == Role::Continent {
            self.levels(&mut group, element, usual);
            let names = element.within("overrides", "override").map(Element::text);
            group.overrides = names.filter_map(|name| self.continent_named(&name)).collect();
        }
        // Unknown components are already reported. Lower `required` for them, so that the group is
        // not also reported as impossible to hold.
        let unknown = listed - group.components.len() as u32;
        let is_empty = listed == 0 && group.blockers.is_empty() && group.multipliers.is_empty();
        if is_empty {
            let message = format!("this `<{}>` has nothing in `<components>`", element.tag());
            self.findings.error(&element.place(), "missing-tag", message);
        }
        group.required = group.required.saturating_sub(unknown + u32::from(is_empty));
        group
    }

    /// Reads the group's components. Returns how many count towards holding it, including those
    /// with unknown names.
    fn components(&mut self, group: &mut Group, parent: Element) -> u32 {
        // A part may count and also multiply, so it repeats only within one of the group's lists.
        let (mut seen, mut unknown) = (HashMap::<_, (usize, Place)>::default(), 0);
        for element in parent.all("components").flat_map(Element::children) {
            let name = element.text();
            let part = match element.tag() {
                "territory" => self
                    .territory_named(&name)
                    .filter(|_| self.territories.get(&name.text).is_some())
                    .map(Part::Territory),
                "continent" => self
                    .continent_named(&name)
                    .filter(|_| self.continents.get(&name.text).is_some())
                    .map(Part::Continent),
                "component" => self.part_named(&name),
                _ => continue,
            };
            let kind = self.kind(group.role, element);
            let (is_blocker, is_mandatory) = (kind == Kind::Blocker, kind == Kind::Mandatory);
            let counts = is_mandatory || kind == Kind::Ordinary;
            let Some(part) = part else {
                unknown += u32::from(counts);
                continue;
            };
            if let Some((at, first)) = seen.get(&(part, counts, is_blocker)) {
                let message = format!("{} is listed twice, and counts once", quoted(&name.text));
                self.findings.repeated(
                    &name.place,
                    first,
                    Diagnostic::warning("redundant", message),
                );
                if is_mandatory {
                    group.components[*at].is_mandatory = true;
                }
                continue;
            }
            seen.insert((part, counts, is_blocker), (group.components.len(), name.place.clone()));
            let component = Component { part, is_mandatory, place: name.place };
            match kind {
                Kind::Ordinary | Kind::Mandatory => group.components.push(component),
                Kind::Blocker => group.blockers.push(component),
                Kind::Multiplier(factor) => group.multipliers.push((part, factor)),
            }
        }
        for blocker in group.blockers.iter().filter(|it| seen.contains_key(&(it.part, true, false)))
        {
            let warning = Diagnostic::warning(
                "redundant",
                "this blocker is also a component, which can so never count",
            );
            self.findings.repeated(&blocker.place, &seen[&(blocker.part, true, false)].1, warning);
        }
        group.components.len() as u32 + unknown
    }

    fn kind(&mut self, role: Role, component: Element) -> Kind {
        let stated = component.attribute("type");
        let kind = stated.as_ref().and_then(|text| text.one_of(&TYPES, self.findings));
        let (place, message) = match (stated.zip(kind), component.attribute("factor")) {
            (Some((text, Kind::Multiplier(_))), factor) => match factor {
                _ if role != Role::Continent => (
                    text.place,
                    "only a continent has a bonus to multiply, so this is an ordinary component",
                ),
                None => (text.place, "without a `factor`, this is an ordinary component"),
                Some(it) => {
                    return Kind::Multiplier(
                        it.number(LARGEST_NUMBER, self.findings).unwrap_or(1.0),
                    );
                }
            },
            (_, Some(factor)) => {
                (factor.place, "`factor` is ignored without `type=\"multiplier\"`")
            }
            (_, None) => return kind.unwrap_or(Kind::Ordinary),
        };
        self.findings.warning(&place, "ignored", message);
        kind.filter(|kind| !matches!(kind, Kind::Multiplier(_))).unwrap_or(Kind::Ordinary)
    }

    /// Reads a continent's bonus levels. A plain `<bonus>` becomes a single level.
    fn levels(&mut self, group: &mut Group, element: Element, all: u32) {
        for level in element.within("bonuses", "bonus") {
            let required = self.count(level.attribute("required")).unwrap_or(all);
            if required > all {
                let message =
                    format!("this level needs {required} components, but there are {all}");
                self.findings.warning(&level.place(), "never-holds", message);
            }
            group.levels.push(Level { required, bonus: self.bonus(Some(level.text())) });
        }
        let Some(lowest) = group.levels.iter().map(|level| level.required).min() else {
            let bonus = self.bonus(element.text_of("bonus"));
            return group.levels.push(Level { required: group.required, bonus });
        };
        if let Some(plain) = element.child("bonus") {
            let message = "a continent has either one `<bonus>` or `<bonuses>`, but this has both";
            self.findings.error(&plain.place(), "duplicate-tag", message);
        }
        if let Some(stated) = element.child("required").filter(|_| group.required != lowest) {
            let message = format!(
                "`<required>` is ignored: with `<bonuses>`, the lowest level holds it, with {lowest}"
            );
            self.findings.warning(&stated.place(), "ignored", message);
        }
        group.required = lowest;
    }
}
