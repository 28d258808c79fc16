//! The part of the schema that describes content: kinds whose entities, the *items*, are fixed by
//! the rules. An item's slot is its index among the items, in every world.

use std::collections::{BTreeMap, BTreeSet};

use ecow::EcoString;
use ordain_builtins::{Arith, Cause, Datum};
use ordain_syntax::Span;

use crate::{Enum, Field, FieldId, KindId, Schema};

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub items: Enum,
    pub disabled: BTreeSet<u32>,
    /// The values that the items' blocks give, by item and column.
    pub values: BTreeMap<(u32, FieldId), ItemValue>,
    /// The changes that blocks make after the last block that gives a value, in load order. They
    /// are kept apart because the value may come from a table, which is read after the check.
    pub adjustments: BTreeMap<(u32, FieldId), Vec<Adjustment>>,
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

/// A line such as `cost += 10` in an item's block.
#[derive(Clone, Debug)]
pub struct Adjustment {
    pub op: Arith,
    /// A number, or the list of elements to add or remove.
    pub operand: Datum,
    pub is_percent: bool,
    pub package: usize,
    pub span: Span,
}

impl Adjustment {
    fn apply(&self, field: &Field, value: Datum) -> Result<Datum, Cause> {
        if field.collection.is_none() {
            let (old, mut operand) = (value.number(), self.operand.number());
            if self.is_percent {
                operand = old * operand / 100.0;
            }
            return field.constraint.checked(self.op.checked(old, operand)?).map(Datum::Number);
        }
        let mut elements = value.list().to_vec();
        for element in self.operand.list() {
            if self.op == Arith::Add {
                elements.push(element.clone());
            } else if field.is_set() {
                elements.retain(|own| own != element);
            } else if let Some(first) = elements.iter().position(|own| own.is_near(element)) {
                elements.remove(first);
            }
        }
        Ok(elements.into_iter().collect())
    }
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
    /// The changes that apply to a value which the package `package` gives to a column of an item.
    pub fn adjustments_from(
        &self,
        package: usize,
        (item, column): (u32, FieldId),
    ) -> impl Iterator<Item = &Adjustment> {
        let all = self.adjustments.get(&(item, column)).into_iter().flatten();
        all.filter(move |adjustment| adjustment.package >= package)
    }

    /// Applies those changes to `value`. On a fault, returns the line that has caused it.
    pub fn adjusted(
        &self,
        field: &Field,
        package: usize,
        cell: (u32, FieldId),
        value: Datum,
    ) -> Result<Datum, (Span, Cause)> {
        self.adjustments_from(package, cell).try_fold(value, |value, adjustment| {
            adjustment.apply(field, value).map_err(|cause| (adjustment.span, cause))
        })
    }

    /// Returns the value of a column of an item if no table gives it.
    pub fn value(&self, field: &Field, cell: (u32, FieldId)) -> Result<Datum, (Span, Cause)> {
        let given = self.values.get(&cell).map_or(&field.default, |given| &given.value);
        self.adjusted(field, 0, cell, given.clone())
    }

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
