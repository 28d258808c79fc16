//! Works out whether several rows of a statement can reach the same entity.

use std::collections::BTreeSet;

use crate::tree::{Among, Expr, ExprKind, Local, Scope, Source};
use crate::{FieldId, Map, Schema};

/// Some of the scopes around a statement, by their elements.
pub type Scopes = BTreeSet<Local>;

#[derive(Default)]
pub struct Sharing {
    /// The scopes that make one row into several, since the last `one by one`.
    pub spread: Scopes,
    /// For an entity in a variable: the scopes whose row is known once that entity is.
    pins: Map<Local, Scopes>,
    /// For a scope's entity: the link from it back to the enclosing entity.
    back_links: Map<Local, (FieldId, Local)>,
}

impl Sharing {
    /// Whether two rows may give the same entity.
    pub fn is_shared(&self, entity: &Expr) -> bool {
        !self.spread.is_subset(&self.pinned_by(entity))
    }

    pub fn pinned_by(&self, entity: &Expr) -> Scopes {
        let of = |local| self.pins.get(&local).cloned().unwrap_or_default();
        match &entity.kind {
            ExprKind::Local(local) => of(*local),
            ExprKind::Id(owner) => self.pinned_by(owner),
            ExprKind::Lookup { key, .. } => {
                key.iter().flat_map(|part| self.pinned_by(part)).collect()
            }
            ExprKind::Field(owner, field) => {
                match owner.local().and_then(|owner| self.back_links.get(&owner)) {
                    Some((link, anchor)) if link == field => of(*anchor),
                    _ => Scopes::new(),
                }
            }
            _ => Scopes::new(),
        }
    }

    pub fn bind(&mut self, local: Local, pins: Scopes) {
        self.pins.insert(local, pins);
    }

    /// Enters a scope, as far as its `where` sees it.
    pub fn open(&mut self, scope: &Scope, schema: &Schema) {
        let element = scope.selection.element;
        let mut pins = Scopes::from([element]);
        let mut spreads = true;
        match &scope.selection.source {
            Source::Link(entity) => (pins, spreads) = (self.pinned_by(entity), false),
            Source::Ensure(spawn) => {
                let key = spawn.fields.iter().take(schema[spawn.kind].key.len());
                (pins, spreads) = (key.flat_map(|(_, part)| self.pinned_by(part)).collect(), false);
            }
            Source::List(_) => {}
            Source::Entities(entities) => {
                let back = match &entities.among {
                    Among::Linked(anchor, link) => Some((anchor, Some(*link))),
                    Among::Descendants(anchor, path)
                        if !anchor.ty.kind().is_some_and(|kind| schema.is_tree(kind)) =>
                    {
                        Some((anchor, schema[entities.kind].parent.filter(|_| path.len() == 1)))
                    }
                    _ => None,
                };
                if let Some((anchor, link)) = back {
                    pins.extend(self.pinned_by(anchor));
                    self.back_links.extend(link.zip(anchor.local()).map(|back| (element, back)));
                }
                // `every Pop where home == n` reaches each pop from one `n` only.
                if let Some(probe) = &entities.probe {
                    pins.extend(self.pinned_by(&probe.value));
                    spreads = probe.field.is_some_and(|field| schema[entities.kind].key != [field]);
                }
            }
        }
        self.bind(element, pins);
        self.spread.extend(spreads.then_some(element));
    }

    /// Goes on into the scope's body.
    pub fn enter_body(&mut self, scope: &Scope) {
        if scope.one_by_one {
            self.spread.clear();
        } else if scope.limit.as_ref().and_then(Expr::number).is_some_and(|limit| limit < 2.0) {
            self.spread.remove(&scope.selection.element);
        }
    }
}
