//! Reads JSON and remembers where each value stands, so that every mistake has a place.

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

/// The version of states and of saves.
pub const FORMAT: u32 = 1;

/// One well-formed value, which is parsed further when it is asked for.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    file: &'a str,
}

pub struct Object<'a> {
    place: Place,
    /// Each name with its place and its value, once and in order.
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

    /// `what` is the kind of value that is needed.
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

    /// Refuses a `format` that this version does not know, before anything else in it seems wrong.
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

    /// Warns of every other name.
    pub fn expect_only(&self, known: &[&str], findings: &mut Findings) {
        for (name, place, _) in self.entries.iter().filter(|entry| !known.contains(&&*entry.0)) {
            let warning =
                Diagnostic::warning("ignored", format!("{} has no meaning here", quoted(name)));
            findings.add_with(place, warning, |it| it.with_nearest(name, known.iter().copied()));
        }
    }
}

/// Unlike a map, it keeps the order, the repeats and the places of names.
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
