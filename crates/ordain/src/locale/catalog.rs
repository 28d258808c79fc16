//! The messages of each language, as they are kept once they have been read.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use super::language::{ENGLISH, Language};
use super::number::{Number, Options};
use crate::Source;

/// By the tags of their languages.
#[derive(Default)]
pub struct Catalogs(pub BTreeMap<String, Catalog>);

pub struct Catalog {
    pub language: Language,
    /// Messages and terms by name. The name of a term starts with `-`.
    pub entries: BTreeMap<String, Entry>,
}

/// The patterns of a message or a term by attribute. The value has the empty name.
pub type Entry = BTreeMap<String, Pattern>;

pub struct Pattern {
    pub parts: Vec<Expr>,
    pub source: Source,
    /// The messages and terms that the parts use, and where.
    pub references: Vec<(Address, Range<usize>)>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Address {
    pub name: String,
    /// Empty for the value.
    pub attribute: String,
}

pub enum Expr {
    Literal(Value),
    Variable(String),
    Message(Address),
    /// A term sees only these variables.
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
    /// Those that are in a language or near it, the best first.
    pub fn near(&self, language: &Language) -> Vec<&Catalog> {
        language.choose(self.0.values(), |catalog| &catalog.language)
    }

    /// Finds a pattern for a reader of a language, in English if need be.
    pub fn find(&self, language: &Language, address: &Address) -> Option<(&Catalog, &Pattern)> {
        let search =
            |language: &Language| self.near(language).into_iter().find_map(|it| it.get(address));
        search(language).or_else(|| search(&Language::new(ENGLISH)))
    }

    /// Finds what a pattern of `from` refers to.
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
