//! Reads the names of properties, and compiles the formulas that use them.

use ordain::{Diagnostic, Error};

use super::reader::{Reader, Section};
use crate::grid::axes;
use crate::objects::{Role, Vocabulary, is_reserved};
use crate::rule::{Rule, Text};

/// The limit on hex properties, and on pop properties. It is far more than a model needs, yet low
/// enough that every name that a formula may use can be declared up front.
const MOST_PROPERTIES: usize = 250;

/// The names of the hex and pop properties, in order, and the vocabulary of each kind of formula.
pub(crate) struct Names {
    pub hex: Vec<String>,
    pub pop: Vec<String>,
    vocabularies: [Vocabulary; 5],
}

/// Returns the index of `name` in `names`, ignoring letter case.
pub(crate) fn position(names: &[String], name: &str) -> Option<usize> {
    let name = name.to_lowercase();
    names.iter().position(|other| other.to_lowercase() == name)
}

impl Names {
    pub fn new(hex: Vec<String>, pop: Vec<String>) -> Self {
        let [hex_names, pop_names] =
            [&hex, &pop].map(|names| names.iter().map(String::as_str).collect::<Vec<_>>());
        let roles = [Role::Hex, Role::Update, Role::Merge, Role::Join, Role::Migrate];
        Self {
            vocabularies: roles.map(|role| Vocabulary::new(role, &hex_names, &pop_names)),
            hex,
            pop,
        }
    }

    pub fn compile(
        &self,
        role: Role,
        name: String,
        fallback: &'static str,
        text: &Text,
    ) -> Result<Rule, Error> {
        Rule::compile(name, fallback, text, &self.vocabularies[role as usize]).map_err(|error| {
            let placed = |found: &Diagnostic| match self.advice(role, found, text) {
                Some(hint) => text.locate(found).with_hint(hint),
                None => text.locate(found),
            };
            error.diagnostics().iter().map(placed).collect::<Vec<_>>().into()
        })
    }

    /// Returns a hint for an unknown name in a formula, if the name is a property of the other
    /// owner (hex or pop) or a built-in property that the model has not declared.
    fn advice(&self, role: Role, found: &Diagnostic, text: &Text) -> Option<String> {
        let range =
            found.range().filter(|_| matches!(found.code(), "unknown-name" | "unknown-field"))?;
        let name = text.formula.get(range)?.rsplit('.').next()?.to_lowercase();
        let declare = |table| {
            format!("declare it to have it filled in: `[[{table}]]`, then `name = \"{name}\"`")
        };
        match (position(&self.hex, &name), position(&self.pop, &name), &*name) {
            (Some(_), None, _) if role == Role::Join => {
                Some(format!("`{name}` belongs to hexes; for `join`, copy it into a pop property"))
            }
            (Some(_), None, _) if role != Role::Hex => {
                let is_said =
                    found.hints().concat().to_lowercase().contains(&format!("`hex.{name}`"));
                (!is_said).then(|| format!("`{name}` belongs to hexes: `hex.{name}`"))
            }
            (None, Some(_), _) if role == Role::Hex => {
                Some(format!("`{name}` belongs to pops, which the formulas of a hex cannot read"))
            }
            (None, Some(_), _) => Some(format!("`{name}` belongs to pops")),
            (None, None, "capdistance") => Some(declare("pop")),
            (None, None, "shore" | "latitude" | "longitude" | "x" | "y") => Some(declare("hex")),
            _ => None,
        }
    }
}

impl Reader<'_> {
    /// Adds each section's `name` to `names`. Returns each name's index there, or `None` where an
    /// error was reported. A name that `names` starts with, such as `terrain`, may be declared
    /// once.
    pub(super) fn declare(
        &mut self,
        sections: &[Section],
        names: &mut Vec<String>,
        is_taken: impl Fn(&str) -> bool,
    ) -> Vec<Option<usize>> {
        let mut places = Vec::new();
        for section in sections {
            let place = self.require(section, "name", "\"food\"").and_then(|item| {
                let name = self.text("name", item)?;
                let (known, lower) = (position(names, name), name.to_lowercase());
                let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_')
                    && name.starts_with(|c: char| !c.is_numeric());
                let (problem, hint) = if !is_word {
                    ("cannot be a name", "use letters, digits and `_`, and start with a letter")
                } else if known.is_some() && places.contains(&known) {
                    ("is declared twice", "rename or remove one; names ignore letter case")
                } else if is_reserved(&lower) || is_taken(&lower) {
                    ("already has a meaning", "choose another name")
                } else if known.is_none() && names.len() == MOST_PROPERTIES {
                    let message =
                        format!("`{name}` passes the limit of {MOST_PROPERTIES} properties");
                    self.passes_limit(
                        item.span(),
                        message,
                        "hexes and pops may each have that many",
                    );
                    return None;
                } else {
                    names.extend(known.is_none().then(|| name.into()));
                    return known.or(Some(names.len() - 1));
                };
                self.error(item.span(), format!("`{name}` {problem}"), hint);
                None
            });
            places.push(place);
        }
        places
    }

    /// Compiles a formula and reports its diagnostics. Returns `None` if it is absent or invalid.
    pub(super) fn rule(
        &mut self,
        names: &Names,
        role: Role,
        (name, fallback): (String, &'static str),
        text: Option<Text>,
    ) -> Option<Rule> {
        let compiled = names.compile(role, name, fallback, &text?);
        match &compiled {
            Ok(rule) => self.found.extend(rule.warnings()),
            Err(error) => self.found.extend(error.diagnostics().iter().cloned()),
        }
        compiled.ok()
    }
}

/// Returns whether `name` would clash with a built-in column of `Pop.csv` or key of `[[start]]`.
pub(super) fn is_taken_for_pops(name: &str, is_globe: Option<bool>) -> bool {
    matches!(name, "id" | "identity")
        || is_globe.is_some_and(|is_globe| axes(is_globe).contains(&name))
}
