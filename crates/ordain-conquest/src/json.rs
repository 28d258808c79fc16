//! Reads JSON and keeps the byte range of each value, so that every error can point to its source.

use std::fmt;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use ordain::{Diagnostic, Source};
use ordain_report::quoted;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::findings::Findings;
use crate::model::Place;

/// The version of the JSON format of states and saves.
pub const FORMAT: u32 = 1;

/// The text of one well-formed JSON value, which is parsed only on demand.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    file: &'a str,
}

pub struct Object<'a> {
    place: Place,
    /// Each key with its byte range and its value, in file order and without duplicate keys.
    pub entries: Vec<(String, Place, Node<'a>)>,
}

impl<'a> Node<'a> {
    pub fn root(source: &'a Source) -> Result<Self, Diagnostic> {
        let file = source.text();
        let root: &RawValue =
            serde_json::from_str(file).map_err(|error| ordain_kit::bad_json(source, 0, &error))?;
        Ok(Self { text: root.get(), file })
    }

    pub fn place(self) -> Place {
        let start = self.text.as_ptr().addr() - self.file.as_ptr().addr();
        start..start + self.text.len()
    }

    fn inner(self, value: &'a RawValue) -> Self {
        Self { text: value.get(), ..self }
    }

    pub fn unless_null(self) -> Option<Self> {
        (self.text != "null").then_some(self)
    }

    /// Parses the value as a `T`, or reports an error that says `what` was expected, such as "a
    /// list".
    pub fn parse<T: Deserialize<'a>>(self, what: &str, findings: &mut Findings) -> Option<T> {
        let parsed = serde_json::from_str(self.text).ok();
        if parsed.is_none() {
            let found = quoted(self.text.lines().next().unwrap_or_default());
            findings.error(
                &self.place(),
                "bad-json",
                format!("expected {what}, but found {found}"),
            );
        }
        parsed
    }

    pub fn name(self, findings: &mut Findings) -> Option<String> {
        self.parse("a name in quotes", findings)
    }

    pub fn whole(
        self,
        what: &str,
        range: RangeInclusive<u32>,
        findings: &mut Findings,
    ) -> Option<u32> {
        findings.whole(what, self.text, &self.place(), range)
    }

    pub fn list(self, findings: &mut Findings) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = self.parse("a list", findings)?;
        Some(items.into_iter().map(|item| self.inner(item)).collect())
    }

    pub fn object(self, findings: &mut Findings) -> Option<Object<'a>> {
        let (mut entries, mut seen) = (Vec::new(), HashMap::default());
        for (key, value) in self.parse::<Entries>("an object", findings)?.0 {
            let place = self.inner(key).place();
            let Some(name) = self.inner(key).name(findings) else { continue };
            match seen.insert(name.clone(), place.clone()) {
                Some(first) => {
                    let error = Diagnostic::error(
                        "duplicate-name",
                        format!("{} is given twice", quoted(&name)),
                    );
                    findings.repeated(&place, &first, error);
                }
                None => entries.push((name, place, self.inner(value))),
            }
        }
        let start = self.place().start;
        Some(Object { place: start..start + 1, entries })
    }
}

impl<'a> Object<'a> {
    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.entries.iter().find(|entry| entry.0 == name).map(|entry| entry.2)
    }

    pub fn needed(&self, name: &str, findings: &mut Findings) -> Option<Node<'a>> {
        let found = self.get(name);
        if found.is_none() {
            findings.error(&self.place, "bad-json", format!("this object needs `{name}`"));
        }
        found
    }

    /// Returns an error if the object states an unknown `format` version. Call this first, so that
    /// a newer file is not reported as having other mistakes.
    pub fn check_format(&self, source: &Source, code: &'static str) -> Result<(), Diagnostic> {
        match self.get("format").filter(|format| format.text.parse() != Ok(f64::from(FORMAT))) {
            None => Ok(()),
            Some(other) => {
                Err(Diagnostic::error(code, format!("this version reads only format {FORMAT}"))
                    .at(source, other.place())
                    .with_hint("load it with a newer Ordain"))
            }
        }
    }

    /// Warns about every key that is not in `known`.
    pub fn expect_only(&self, known: &[&str], findings: &mut Findings) {
        for (name, place, _) in self.entries.iter().filter(|entry| !known.contains(&&*entry.0)) {
            let warning =
                Diagnostic::warning("ignored", format!("{} has no meaning here", quoted(name)));
            findings.add_with(place, warning, |it| it.with_nearest(name, known.iter().copied()));
        }
    }
}

/// The raw keys and values of a JSON object. Unlike a hash map, it keeps their order, duplicate
/// keys and each key's position in the file.
#[derive(Default)]
struct Entries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Entries<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for Entries<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

/// Serialises pairs as an object, in their order.
pub fn as_object<K: Serialize, V: Serialize, S: Serializer>(
    pairs: &[(K, V)],
    out: S,
) -> Result<S::Ok, S::Error> {
    out.collect_map(pairs.iter().map(|(key, value)| (key, value)))
}
