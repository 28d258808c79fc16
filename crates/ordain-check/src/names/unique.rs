//! Reports names that are declared twice.

use std::collections::hash_map::Entry;

use ecow::EcoString;
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::Symbols;
use crate::Map;
use crate::session::Session;

/// The span of each name declared so far in one namespace, for detecting duplicates.
#[derive(Default)]
pub struct Unique(Map<EcoString, Span>);

impl Symbols {
    /// Adds `name` to `declared`. If it was already there, reports a duplicate and returns `false`.
    pub fn is_new(&self, session: &mut Session, declared: &mut Unique, name: &Name) -> bool {
        self.is_new_key(session, declared, name.text.clone(), name)
    }

    /// Adds `name` to `declared`, or reports a duplicate and returns `false`. Unlike `is_new`, it
    /// lets unrelated mods each have a private declaration of the name.
    pub fn is_new_in(
        &self,
        session: &mut Session,
        namespace: &str,
        declared: &mut Unique,
        name: &Name,
    ) -> bool {
        self.is_new_key(session, declared, self.key(namespace, name), name)
    }

    fn is_new_key(
        &self,
        session: &mut Session,
        declared: &mut Unique,
        key: EcoString,
        name: &Name,
    ) -> bool {
        match declared.0.entry(key) {
            Entry::Vacant(entry) => {
                entry.insert(name.span);
                true
            }
            Entry::Occupied(first) => {
                self.declared_twice(session, name, *first.get());
                false
            }
        }
    }
}
