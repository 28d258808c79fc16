//! The names of a catalogue's types.

use std::collections::BTreeMap;

use ordain::Diagnostic;
use ordain_kit::Findings;
use ordain_report::quoted;

use crate::ability::Kind;

#[derive(Default)]
pub struct Names {
    spelled: Vec<String>,
    kinds: BTreeMap<String, Kind>,
}

impl Names {
    /// Adds the name of the next ship type. If an earlier type has the same name, returns that
    /// type.
    pub fn add(&mut self, name: &str) -> Option<Kind> {
        let kind = self.spelled.len() as Kind;
        self.spelled.push(name.into());
        let holder = *self.kinds.entry(key(name)).or_insert(kind);
        (holder != kind).then_some(holder)
    }

    pub fn find(&self, name: &str) -> Option<Kind> {
        self.kinds.get(&key(name)).copied().filter(|_| !name.is_empty())
    }

    pub fn of(&self, kind: Kind) -> &str {
        &self.spelled[usize::from(kind)]
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.spelled.iter().map(String::as_str)
    }

    /// Returns the error for an unknown ship name, with a suggestion if a known name is similar.
    pub fn unknown(&self, name: &str, findings: &mut Findings) -> Diagnostic {
        let error = Diagnostic::error("unknown-ship", format!("there is no ship {}", quoted(name)));
        findings.suggest(error, name, self.all())
    }
}

/// Returns the lookup key of a name, which ignores letter case and differences in whitespace.
fn key(name: &str) -> String {
    // Converting to upper case first makes `ß` match `SS`.
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase().to_lowercase()
}
