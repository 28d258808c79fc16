//! Resolves names, and suggests corrections for unknown ones.

use foldhash::{HashMap, HashSet};
use ordain::Diagnostic;
use ordain_report::quoted;

use crate::findings::Findings;
use crate::model::Place;

/// The names of one kind of thing, numbered in the order in which they were added.
#[derive(Clone)]
pub struct Names {
    noun: &'static str,
    names: Vec<(String, Place)>,
    exact: HashMap<String, usize>,
    folded: HashMap<String, usize>,
    repeated: HashSet<usize>,
}

impl Names {
    pub fn new(noun: &'static str) -> Self {
        Self {
            noun,
            names: Vec::new(),
            exact: HashMap::default(),
            folded: HashMap::default(),
            repeated: HashSet::default(),
        }
    }

    /// Assigns `name` the next index, and reports it if it duplicates or resembles an earlier name.
    /// An empty name is not reported, as the caller has done that.
    pub fn declare(&mut self, name: &str, place: &Place, findings: &mut Findings) {
        let number = self.names.len();
        self.names.push((name.into(), place.clone()));
        if name.is_empty() {
            return;
        }
        let same = *self.exact.entry(name.into()).or_insert(number);
        let alike = *self.folded.entry(fold(name)).or_insert(number);
        if same != number {
            self.repeated.insert(same);
            let message = format!("there is already a {} named {}", self.noun, quoted(name));
            let error = Diagnostic::error("duplicate-name", message);
            findings.repeated(place, &self.names[same].1, error);
        } else if alike != number {
            let (other, first) = &self.names[alike];
            let how = difference(name, other);
            let message = format!("{} and {} differ only in {how}", quoted(name), quoted(other));
            findings.repeated(place, first, Diagnostic::warning("similar-name", message));
        }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.exact.get(name).copied()
    }

    pub fn is_unique(&self, number: usize) -> bool {
        self.get(self.name(number)) == Some(number) && !self.repeated.contains(&number)
    }

    pub fn name(&self, number: usize) -> &str {
        &self.names[number].0
    }

    pub fn place(&self, number: usize) -> &Place {
        &self.names[number].1
    }

    /// Returns the index of `name`. An unknown name is reported, and resolves to the closest known
    /// name if there is one, so that one typo does not cause a cascade of errors.
    pub fn resolve(&self, name: &str, place: &Place, findings: &mut Findings) -> Option<usize> {
        self.get(name).or_else(|| {
            let guess = self.guess(name, findings);
            findings.add(place, unknown(self.noun, name, guess.map(|guess| self.name(guess))));
            guess
        })
    }

    /// Returns the first name that differs from `name` at most in letter case and spaces.
    pub fn alike(&self, name: &str) -> Option<usize> {
        self.folded.get(&fold(name)).copied()
    }

    pub fn guess(&self, name: &str, findings: &mut Findings) -> Option<usize> {
        self.alike(name).or_else(|| {
            self.get(findings.nearest(name, self.names.iter().map(|(name, _)| name.as_str()))?)
        })
    }
}

pub fn unknown(noun: &str, name: &str, guess: Option<&str>) -> Diagnostic {
    let message = match name {
        "" => format!("expected the name of a {noun}, but this is empty"),
        _ => format!("there is no {noun} named {}", quoted(name)),
    };
    let error = Diagnostic::error("unknown-name", message);
    match guess {
        Some(guess) if fold(guess) == fold(name) => error.with_hint(format!(
            "did you mean `{guess}`? They differ only in {}",
            difference(name, guess)
        )),
        _ => error.with_nearest(name, guess),
    }
}

fn without_spaces(name: &str) -> String {
    name.replace(|c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'), "")
}

fn fold(name: &str) -> String {
    without_spaces(name).to_lowercase()
}

/// Describes the difference between two names that are equal apart from letter case and spaces.
pub fn difference(a: &str, b: &str) -> &'static str {
    if a.to_lowercase() == b.to_lowercase() {
        "letter case"
    } else if without_spaces(a) == without_spaces(b) {
        "spaces"
    } else {
        "letter case and spaces"
    }
}
