//! What a host offers to a formula: a dialect, and named inputs.

use std::collections::BTreeSet;

use ecow::EcoString;
use ordain_builtins::table;

use crate::{Map, Type};

/// The language that a formula is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// The expressions of the rules language: typed, on real numbers.
    #[default]
    Ordain,
    /// Silver Tree's formulas: untyped, on 32-bit integers, with objects, `where` and `set`.
    SilverTree,
    /// The globe kit's formulas: every value is a number, and names ignore letter case.
    Globe,
}

impl Dialect {
    /// The names of its built-in functions, in order.
    pub fn functions(self) -> impl Iterator<Item = &'static str> {
        let names: BTreeSet<_> = match self {
            Self::Ordain => table::all().map(|builtin| builtin.name).collect(),
            Self::SilverTree => table::silvertree::ALL.iter().map(|builtin| builtin.name).collect(),
            Self::Globe => crate::checker::globe_functions().collect(),
        };
        names.into_iter()
    }
}

#[derive(Clone, Debug, Default)]
pub struct HostInputs {
    pub dialect: Dialect,
    /// The formula's parameters. A name with dots is one input.
    pub inputs: Vec<(EcoString, Type)>,
    /// Whether the random key is one more parameter, so that each row can have its own.
    pub is_keyed: bool,
    /// Whether the first input is an entity whose fields are in scope.
    pub has_subject: bool,
    /// For each input: what an untyped dialect may expect of it, to warn by.
    pub(crate) examples: Vec<Type>,
    aliases: Vec<EcoString>,
    names: Map<EcoString, HostName>,
}

#[derive(Clone, Debug)]
pub(crate) enum HostName {
    Input(usize),
    /// What comes before a dot in the name of an input.
    Prefix,
    /// With the hint that says where it is to be had.
    Withheld(EcoString),
}

impl HostInputs {
    pub fn new(dialect: Dialect, is_keyed: bool) -> Self {
        Self { dialect, is_keyed, ..Self::default() }
    }

    pub fn add(&mut self, name: &str, ty: Type, example: Type) {
        self.name(name, self.inputs.len());
        self.inputs.push((name.into(), ty));
        self.examples.push(example);
    }

    /// Gives false if there is no such input.
    pub fn alias(&mut self, alias: &str, input: &str) -> bool {
        let Some(&HostName::Input(index)) = self.get(input) else { return false };
        self.name(alias, index);
        self.aliases.push(alias.into());
        true
    }

    pub fn withhold(&mut self, name: &str, hint: &str) {
        self.names.insert(self.key(name), HostName::Withheld(hint.into()));
    }

    /// Every name that a formula can use, as the host spells it.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|(name, _)| name).chain(&self.aliases).map(EcoString::as_str)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&HostName> {
        self.names.get(&self.key(name))
    }

    fn name(&mut self, name: &str, index: usize) {
        for (dot, _) in name.match_indices('.') {
            self.names.entry(self.key(&name[..dot])).or_insert(HostName::Prefix);
        }
        self.names.insert(self.key(name), HostName::Input(index));
    }

    fn key(&self, name: &str) -> EcoString {
        if self.dialect == Dialect::Globe { name.to_lowercase().into() } else { name.into() }
    }
}
