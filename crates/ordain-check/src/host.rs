//! What a host offers to a formula: named inputs, and the conventions of its dialect.

use ecow::EcoString;
use ordain_builtins::Builtin;
use ordain_syntax::wording::first_few;

use crate::{Map, Type};

/// How a dialect's formulas differ from those of the rules language, where the checker must know.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// Whether arithmetic comes out as on paper, and not as plain floating point has it.
    pub is_decimal: bool,
    /// Whether the names of inputs may be written in any letter case.
    pub ignores_case: bool,
    /// For a dialect with the type `any`: the function that takes such a value for a number.
    pub any_to_number: Option<&'static Builtin>,
}

impl Conventions {
    /// Whether values may tell their types only as they run.
    pub fn is_dynamic(self) -> bool {
        self.any_to_number.is_some()
    }
}

impl Default for Conventions {
    /// Those of the rules language.
    fn default() -> Self {
        Self { is_decimal: true, ignores_case: false, any_to_number: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct HostInputs {
    pub conventions: Conventions,
    /// The formula's parameters. A name with dots is one input.
    pub inputs: Vec<(EcoString, Type)>,
    /// Whether the random key is one more parameter, so that each row can have its own.
    pub is_keyed: bool,
    /// Whether the first input is an entity whose fields are in scope.
    pub has_subject: bool,
    /// For each input: what an untyped dialect may expect of it, to warn by.
    pub examples: Vec<Type>,
    aliases: Vec<EcoString>,
    names: Map<EcoString, HostName>,
}

#[derive(Clone, Debug)]
pub enum HostName {
    Input(usize),
    /// What comes before a dot in the name of an input.
    Prefix,
    /// With the hint that says where it is to be had.
    Withheld(EcoString),
}

impl HostInputs {
    pub fn new(conventions: Conventions, is_keyed: bool) -> Self {
        Self { conventions, is_keyed, ..Self::default() }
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

    pub fn get(&self, name: &str) -> Option<&HostName> {
        self.names.get(&self.key(name))
    }

    /// The last parts of the names that start with a prefix and a dot.
    pub fn fields_after(&self, prefix: &str) -> Vec<&str> {
        let is_prefix = |start: &str| start.to_lowercase() == prefix.to_lowercase();
        let splits = self.names().filter_map(|name| name.rsplit_once('.'));
        splits.filter(|(start, _)| is_prefix(start)).map(|(_, field)| field).collect()
    }

    /// The hint for a prefix that is used as if it were a value.
    pub fn hint_after(&self, prefix: &str) -> String {
        format!("after `{prefix}.` may come {}", first_few(self.fields_after(prefix)))
    }

    fn name(&mut self, name: &str, index: usize) {
        for (dot, _) in name.match_indices('.') {
            self.names.entry(self.key(&name[..dot])).or_insert(HostName::Prefix);
        }
        self.names.insert(self.key(name), HostName::Input(index));
    }

    fn key(&self, name: &str) -> EcoString {
        if self.conventions.ignores_case { name.to_lowercase().into() } else { name.into() }
    }
}
