//! The parsed Fluent messages of each language.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::language::{ENGLISH, Language};
use super::number::{Number, Options};
use crate::Source;

/// The catalog of each language, by language tag.
#[derive(Default)]
pub struct Catalogs(pub BTreeMap<String, Catalog>);

pub struct Catalog {
    pub language: Language,
    /// Messages and terms by name. The name of a term starts with `-`.
    pub entries: BTreeMap<String, Entry>,
}

/// The patterns of a message or a term, by attribute name. The main value has the empty name.
pub type Entry = BTreeMap<String, Pattern>;

pub struct Pattern {
    pub parts: Vec<Expr>,
    pub source: Source,
    /// The messages and terms that `parts` refers to, each with the byte range of the reference.
    pub references: Vec<(Address, Range<usize>)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub name: String,
    /// The name of the attribute, or empty for the main value.
    pub attribute: String,
}

pub enum Expr {
    Literal(Value),
    Variable(String),
    Message(Address),
    /// A reference to a term, with its named arguments. These are the only variables that it sees.
    Term(Address, Vec<(String, Expr)>),
    /// A call of `NUMBER`.
    Format(Box<Expr>, Options),
    Select(Box<Expr>, Vec<Variant>),
}

pub struct Variant {
    pub key: Value,
    pub is_default: bool,
    pub parts: Vec<Expr>,
}

#[derive(Clone)]
pub enum Value {
    Text(String),
    Number(Number),
}

impl Catalogs {
    /// Returns the catalogs in this language or a closely related one, best match first.
    pub fn near(&self, language: &Language) -> Vec<&Catalog> {
        language.choose(self.0.values(), |catalog| &catalog.language)
    }

    /// Finds the pattern at `address` for a reader of `language`, falling back to English.
    pub fn find(&self, language: &Language, address: &Address) -> Option<(&Catalog, &Pattern)> {
        let search =
            |language: &Language| self.near(language).into_iter().find_map(|it| it.get(address));
        search(language).or_else(|| search(&Language::new(ENGLISH)))
    }

    /// Finds the target of a reference in the catalog `from`, looking in that catalog first.
    pub fn resolve<'a>(
        &'a self,
        from: &'a Catalog,
        address: &Address,
    ) -> Option<(&'a Catalog, &'a Pattern)> {
        from.get(address).or_else(|| self.find(&from.language, address))
    }
}

impl Catalog {
    fn get(&self, address: &Address) -> Option<(&Self, &Pattern)> {
        Some((self, self.entries.get(&address.name)?.get(&address.attribute)?))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let dot = if self.attribute.is_empty() { "" } else { "." };
        write!(f, "{}{dot}{}", self.name, self.attribute)
    }
}
