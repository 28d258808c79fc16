//! The part of the schema that describes content: kinds whose entities, the *items*, are fixed by
//! the rules. An item's slot is its index among the items, in every world.

use std::collections::{BTreeMap, BTreeSet};

use ecow::EcoString;
use ordain_builtins::Datum;
use ordain_syntax::Span;

use crate::{Enum, FieldId, KindId, Schema};

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub items: Enum,
    pub disabled: BTreeSet<u32>,
    /// The values that the items' blocks give, by item and column.
    pub values: BTreeMap<(u32, FieldId), ItemValue>,
    /// For each item that has been replaced by an `override`, the last package that did so. The
    /// tables of earlier packages say nothing of that item.
    pub replaced_by: BTreeMap<u32, usize>,
    /// For each item, the function that computes its `title`.
    pub titles: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub struct ItemValue {
    pub value: Datum,
    pub package: usize,
    pub span: Span,
    /// Whether it is in the item's own block, as opposed to an `extend`.
    pub is_declared: bool,
}

/// Tells the checker which items the packages' tables have. The values are read after the check.
pub trait ItemTables {
    /// Returns the name in each row of a package's table for some content, which has these fields.
    fn item_names(&self, package: usize, content: &str, fields: &[&str]) -> Vec<EcoString>;
}

/// A game with no tables.
impl ItemTables for () {
    fn item_names(&self, _: usize, _: &str, _: &[&str]) -> Vec<EcoString> {
        Vec::new()
    }
}

impl Content {
    /// The items that scopes and offers range over.
    pub fn enabled(&self) -> impl Iterator<Item = u32> {
        (0..self.items.members.len() as u32).filter(|item| !self.disabled.contains(item))
    }
}

impl Schema {
    #[inline]
    pub fn is_content(&self, kind: KindId) -> bool {
        self[kind].content.is_some()
    }

    /// Whether saves and the hash cover a field. Of content, they cover only the items' names.
    pub fn is_saved(&self, field: FieldId) -> bool {
        let kind = self[field].kind;
        self[field].purpose != crate::Purpose::Cache
            && (!self.is_content(kind) || self.label(kind) == Some(field))
    }

    /// The `held` columns of a kind that hold items of some content.
    pub fn held_columns(&self, holder: KindId, content: KindId) -> impl Iterator<Item = FieldId> {
        let holds = move |&field: &FieldId| {
            self[field].is_held && self[field].ty.held_kind() == Some(content)
        };
        self[holder].fields.iter().copied().filter(holds)
    }
}
