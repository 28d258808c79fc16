//! The tables of content, which are the same in every world that runs under one set of rules.

use ordain_builtins::Datum;

use crate::{Column, Shared, State};

impl State {
    /// Gives each content its items, with their defaults and the values from their blocks.
    pub(crate) fn add_items(&mut self) {
        let schema = self.schema.clone();
        for kind in schema.kind_ids() {
            let Some(content) = &schema[kind].content else { continue };
            let names = &content.items.members;
            let table = &mut self.tables[kind.index()];
            table.ids = Shared::new((1..=names.len() as u32).collect());
            (table.live, table.last_id) = (names.len(), names.len() as u32);
            for &field in &schema[kind].fields {
                let column = &mut self.columns[field.index()];
                *column = Column::filled(&schema[field], names.len());
                if schema.label(kind) == Some(field) {
                    (0..)
                        .zip(names)
                        .for_each(|(item, name)| column.set(item, &Datum::Text(name.clone())));
                }
            }
            for &(item, field) in content.values.keys().chain(content.adjustments.keys()) {
                // The checker has reported any fault.
                if let Ok(value) = content.value(&schema[field], (item, field)) {
                    self.columns[field.index()].set(item, &value);
                }
            }
        }
        self.normalise_sets();
    }

    /// Returns a world with no entities, whose items have the values that they have in this one.
    pub fn with_content_only(&self) -> Self {
        let mut empty = Self::new(self.schema.clone(), 0, self.most_bytes);
        for (at, field) in self.schema.fields.iter().enumerate() {
            if self.schema.is_content(field.kind) {
                empty.columns[at] = self.columns[at].clone();
            }
        }
        empty.count_bytes();
        empty
    }
}
