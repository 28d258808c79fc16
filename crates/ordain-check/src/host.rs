//! What a host offers to a formula: named inputs, and the conventions of its dialect.

use ecow::EcoString;
use ordain_builtins::Builtin;
use ordain_syntax::wording::first_few;

use crate::{Map, Type};

/// The differences between a dialect and the rules language that affect checking.
#[derive(Clone, Copy, Debug)]
pub struct Conventions {
    /// Whether arithmetic gives decimal results (`0.1 + 0.2 == 0.3`) rather than plain binary
    /// floating-point ones.
    pub is_decimal: bool,
    /// Whether the names of inputs may be written in any letter case.
    pub ignores_case: bool,
    /// The built-in that converts an `any` to a number. It is `None` if the dialect has no type
    /// `any`.
    pub any_to_number: Option<&'static Builtin>,
}

impl Conventions {
    /// Whether the dialect is dynamically typed, so that some types are known only at run time.
    pub fn is_dynamic(self) -> bool {
        self.any_to_number.is_some()
    }
}

impl Default for Conventions {
    /// Returns the conventions of the rules language.
    fn default() -> Self {
        Self { is_decimal: true, ignores_case: false, any_to_number: None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct HostInputs {
    pub conventions: Conventions,
    /// The formula's parameters. A dotted name such as `unit.level` is a single input.
    pub inputs: Vec<(EcoString, Type)>,
    /// Whether the formula takes the random key as an extra parameter, so that each row can have
    /// its own key.
    pub is_keyed: bool,
    /// Whether the first input is an entity whose fields are in scope.
    pub has_subject: bool,
    /// For each input, the type that its values are expected to have. A dynamically typed dialect
    /// uses these types only for warnings.
    pub examples: Vec<Type>,
    aliases: Vec<EcoString>,
    names: Map<EcoString, HostName>,
}

#[derive(Clone, Debug)]
pub enum HostName {
    Input(usize),
    /// The part before a dot in an input's name, such as `unit` in `unit.level`.
    Prefix,
    /// A name that the host knows but does not offer to this formula. The text is the error's hint.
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

    /// Adds `alias` as another name for `input`. Returns `false` if there is no such input.
    pub fn alias(&mut self, alias: &str, input: &str) -> bool {
        let Some(&HostName::Input(index)) = self.get(input) else { return false };
        self.name(alias, index);
        self.aliases.push(alias.into());
        true
    }

    pub fn withhold(&mut self, name: &str, hint: &str) {
        self.names.insert(self.key(name), HostName::Withheld(hint.into()));
    }

    /// Returns every name that a formula can use, in the host's letter case.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.inputs.iter().map(|(name, _)| name).chain(&self.aliases).map(EcoString::as_str)
    }

    pub fn get(&self, name: &str) -> Option<&HostName> {
        self.names.get(&self.key(name))
    }

    /// Returns the `field` of each input or alias that is named `prefix.field`.
    pub fn fields_after(&self, prefix: &str) -> Vec<&str> {
        let is_prefix = |start: &str| start.to_lowercase() == prefix.to_lowercase();
        let splits = self.names().filter_map(|name| name.rsplit_once('.'));
        splits.filter(|(start, _)| is_prefix(start)).map(|(_, field)| field).collect()
    }

    /// Returns the error hint for a formula that uses `prefix` alone, as if it were a value.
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
