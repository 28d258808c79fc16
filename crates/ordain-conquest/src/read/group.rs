//! Reads a `<continent>`, an `<objective>` or a `<requirement>`.

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::quoted;

use super::Reader;
use crate::model::{Component, Group, Level, Part, Role};
use crate::xml::Element;

/// The values of a component's `type` attribute, each with whether it makes the component
/// mandatory.
const TYPES: [(&str, bool); 3] = [("mandatory", true), ("blocker", false), ("multiplier", false)];

impl Reader<'_> {
    /// Reads a group. `number` is its index among the groups of its role, used for a default name.
    pub(super) fn group(&mut self, role: Role, number: usize, element: Element) -> Group {
        let (name, place) = match element.filled("name") {
            Some(name) => (name.text, name.place),
            None => (format!("{} {}", role.tag(), number + 1), element.place()),
        };
        let (components, listed) = self.components(element);
        let usual = if role == Role::Requirement { 1 } else { listed.max(1) };
        let required = self.count(element.text_of("required")).unwrap_or(usual);
        let (levels, overrides) = (Vec::new(), Vec::new());
        let mut group = Group { role, name, place, components, required, levels, overrides };
        if role == Role::Continent {
            self.levels(&mut group, element, usual);
            let names = element.within("overrides", "override").map(Element::text);
            group.overrides = names.filter_map(|name| self.continent_named(&name)).collect();
        }
        // Unknown components are already reported. Lower `required` for them, so that the group is
        // not also reported as impossible to hold.
        let unknown = listed - group.components.len() as u32;
        group.required = group.required.saturating_sub(unknown + u32::from(listed == 0));
        group
    }

    /// Returns the group's components, and their count including those with unknown names.
    fn components(&mut self, group: Element) -> (Vec<Component>, u32) {
        let (mut components, mut seen) = (Vec::<Component>::new(), HashMap::<_, usize>::default());
        let mut listed = 0;
        for element in group.all("components").flat_map(Element::children) {
            let name = element.text();
            let (part, is_known) = match element.tag() {
                "territory" => (
                    self.territory_named(&name).map(Part::Territory),
                    self.territories.get(&name.text).is_some(),
                ),
                "continent" => (
                    self.continent_named(&name).map(Part::Continent),
                    self.continents.get(&name.text).is_some(),
                ),
                _ => continue,
            };
            let is_mandatory = self.is_mandatory(element);
            match part.filter(|_| is_known).map(|part| (part, seen.get(&part).copied())) {
                Some((_, Some(first))) => {
                    let message =
                        format!("{} is listed twice, and counts once", quoted(&name.text));
                    let warning = Diagnostic::warning("redundant", message);
                    self.findings.repeated(&name.place, &components[first].place, warning);
                    components[first].is_mandatory |= is_mandatory;
                    continue;
                }
                Some((part, None)) => {
                    seen.insert(part, components.len());
                    components.push(Component { part, is_mandatory, place: name.place });
                }
                None => {}
            }
            listed += 1;
        }
        if listed == 0 {
            let message = format!("this `<{}>` has nothing in `<components>`", group.tag());
            self.findings.error(&group.place(), "missing-tag", message);
        }
        (components, listed)
    }

    fn is_mandatory(&mut self, component: Element) -> bool {
        let Some(kind) = component.attribute("type") else { return false };
        let is_mandatory = kind.one_of(&TYPES, self.findings);
        if is_mandatory == Some(false) {
            let message = format!(
                "the type {} has no known meaning, so this counts as an ordinary component",
                quoted(&kind.text)
            );
            self.findings.warning(&kind.place, "ignored", message);
        }
        is_mandatory == Some(true)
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
