//! Reads a `<territory>`.

use foldhash::HashMap;
use ordain::Diagnostic;
use ordain_report::quoted;

use super::Reader;
use crate::limits::LARGEST_NUMBER;
use crate::model::{Border, Territory};
use crate::xml::{Element, Text};

const YES_OR_NO: [(&str, bool); 4] =
    [("yes", true), ("no", false), ("true", true), ("false", false)];

impl Reader<'_> {
    pub(super) fn territory(&mut self, number: usize, element: Element) -> Territory {
        let neutral = element.child("neutral");
        let killer = neutral.and_then(|neutral| neutral.attribute("killer"));
        let coordinates = element.child("coordinates");
        let bombardments =
            element.within("bombardments", "bombardment").map(|it| (it.text(), None));
        let bombardments = self.links(number, "bombardment", bombardments);
        let borders =
            element.within("borders", "border").map(|it| (it.text(), it.attribute("condition")));
        Territory {
            borders: self.links(number, "border", borders),
            bombardments: bombardments.iter().map(|link| link.to).collect(),
            small: coordinates.and_then(|it| self.point(it, ["smallx", "smally"])),
            large: coordinates.and_then(|it| self.point(it, ["largex", "largey"])),
            neutral: self.count(neutral.map(Element::text)),
            is_killer: killer.and_then(|text| text.one_of(&YES_OR_NO, self.findings)) == Some(true),
            bonus: self.bonus(element.text_of("bonus")),
            transforms: self.transforms(element),
            ..self.bare_territory(number)
        }
    }

    /// Returns a territory that has only its name.
    pub(super) fn bare_territory(&self, number: usize) -> Territory {
        Territory {
            name: self.territories.name(number).into(),
            is_misnamed: !self.territories.is_unique(number),
            place: self.territories.place(number).clone(),
            ..Territory::default()
        }
    }

    /// Reads the borders or bombardments of the territory `from`, dropping any that repeat an
    /// earlier one. Each is given as the name of its target and its condition.
    pub(super) fn links(
        &mut self,
        from: usize,
        tag: &str,
        written: impl Iterator<Item = (Text, Option<Text>)>,
    ) -> Vec<Border> {
        let (mut links, mut seen) = (Vec::new(), HashMap::default());
        for (name, stated) in written {
            let to = self.territory_named(&name);
            let condition = stated.as_ref().and_then(|condition| self.part_named(condition));
            let Some(to) = to else { continue };
            // A link with a guessed target or an unknown condition already has an error, and gets
            // no warnings.
            let is_as_written =
                self.territories.name(to) == name.text && stated.is_some() == condition.is_some();
            if let Some(first) = seen.get(&(to, None)).or(seen.get(&(to, condition))) {
                if is_as_written {
                    let message = format!("there is already a {tag} to {}", quoted(&name.text));
                    self.findings.repeated(
                        &name.place,
                        first,
                        Diagnostic::warning("redundant", message),
                    );
                }
                continue;
            }
            if is_as_written {
                seen.insert((to, condition), name.place.clone());
                if to == from {
                    let message = format!("{} has a {tag} to itself", quoted(&name.text));
                    self.findings.warning(&name.place, "redundant", message);
                }
            }
            links.push(Border { to, condition, is_as_written, place: name.place });
        }
        links
    }

    fn point(&mut self, coordinates: Element, tags: [&str; 2]) -> Option<[f64; 2]> {
        let texts = tags.map(|tag| coordinates.filled(tag));
        if let [Some(lone), None] | [None, Some(lone)] = &texts {
            let [x, y] = tags;
            let message = format!("`<{x}>` and `<{y}>` go together, so this one is ignored");
            self.findings.warning(&lone.place, "ignored", message);
        }
        let [x, y] = texts.map(|text| text?.number(LARGEST_NUMBER, self.findings));
        Some([x?, y?])
    }
}
