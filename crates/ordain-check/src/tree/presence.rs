//! Recognises the tests that an entity is not none. The checker writes such a test as a `let` of the
//! entity's id that nothing reads.

use crate::tree::{Expr, ExprKind, Local};

impl Expr {
    /// If `binding` of a `let` with this body only tests an entity, returns that entity's variable.
    pub fn entity_tested_by(&self, (unread, id): &(Local, Expr)) -> Option<Local> {
        let ExprKind::Id(entity) = &id.kind else { return None };
        entity.local().filter(|_| !self.free().contains_key(unread))
    }

    /// If this tests an entity and then starts by reading a field of it, which faults in the same
    /// way, returns it without the test.
    pub fn without_needless_test(&self) -> Option<&Self> {
        let ExprKind::Let(bindings, body) = &self.kind else { return None };
        let ([binding], true) = (&bindings[..], self.cost.is_plain) else { return None };
        let entity = body.first_read()?;
        (body.entity_tested_by(binding) == Some(entity)).then_some(body)
    }

    /// Returns the variable of an entity, if the first thing computed is one of its fields.
    fn first_read(&self) -> Option<Local> {
        let mut first = self;
        loop {
            first = match &first.kind {
                ExprKind::Field(entity, _) if entity.local().is_some() => return entity.local(),
                ExprKind::Field(inner, _) | ExprKind::Not(inner) => inner,
                ExprKind::If(parts) => &parts[0],
                ExprKind::And(pair) | ExprKind::Or(pair) => &pair[0],
                ExprKind::Arith(_, pair) | ExprKind::Compare(_, pair) => {
                    &pair[usize::from(pair[0].literal().is_some())]
                }
                _ => return None,
            };
        }
    }
}
