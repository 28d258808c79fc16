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
    /// Names the next type. If an earlier one has that name, this gives it.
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

    /// The error for a name that is not here.
    pub fn unknown(&self, name: &str, findings: &mut Findings) -> Diagnostic {
        let error = Diagnostic::error("unknown-ship", format!("there is no ship {}", quoted(name)));
        findings.suggest(error, name, self.all())
    }
}

/// Neither letter case nor the kind of space between words tells names apart.
fn key(name: &str) -> String {
    // By way of capitals, so that `ß` meets `SS`.
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_uppercase().to_lowercase()
}
