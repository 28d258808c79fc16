//! Reports names that are declared twice.

use std::collections::hash_map::Entry;

use ecow::EcoString;
use ordain_syntax::Span;
use ordain_syntax::ast::Name;

use super::Symbols;
use crate::Map;
use crate::session::Session;

/// Where each name of one namespace was declared.
#[derive(Default)]
pub struct Unique(Map<EcoString, Span>);

impl Symbols {
    /// Whether the name is new among those `declared`. A second declaration is reported.
    pub fn is_new(&self, session: &mut Session, declared: &mut Unique, name: &Name) -> bool {
        self.is_new_key(session, declared, name.text.clone(), name)
    }

    /// As `is_new`, in a namespace where a name may be private to a mod.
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
