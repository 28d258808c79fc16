//! `transfer`.

use ordain_builtins::{Datum, NumericConstraint};
use ordain_syntax::ast;

use super::assign::{Keys, Place};
use crate::bodies::BodyChecker;
use crate::tree::{Command, Expr, StmtKind};
use crate::{FieldId, Type, build};

impl BodyChecker<'_> {
    #[inline(never)]
    pub fn transfer(&mut self, amount: &ast::Expr, places: [&ast::Expr; 2]) -> Option<StmtKind> {
        let mut amount = self.expect(amount, &Type::Number);
        let [from, to] = places.map(|place| self.account(place));
        let ((from, from_args), (to, to_args)) = (from?, to?);
        let mut sides = [(from, to, places[0].span), (to, from, places[1].span)].into_iter();
        if let Some((field, other, span)) = sides
            .find(|&(field, other, span)| field != other && self.is_bounded_by(field, other, span))
        {
            let [field, other] =
                [field, other].map(|side| self.symbols.schema[side].written_name());
            let message = format!(
                "the range of `{field}` reads `{other}`, so a transfer between them could lose some of the amount"
            );
            self.session
                .error(span, "not-assignable", message)
                .hint("work out the amount with `min`, and use `-=` and `+=`");
            return None;
        }
        let places = [from, to].map(|field| self.symbols.schema[field].constraint.places);
        if let Some(coarser) = places.into_iter().flatten().min() {
            amount = self.build().rounded(amount, coarser);
        }
        let args = std::iter::once(amount).chain(from_args).chain(to_args);
        Some(StmtKind::Command(Command::Transfer([from, to]), args.collect()))
    }

    /// Checks the source or destination of a transfer. Returns its field, and the expressions for
    /// its entity, key, lower bound and upper bound.
    fn account(&mut self, written: &ast::Expr) -> Option<(FieldId, [Expr; 4])> {
        let Place { entity, field, keys, .. } = self.place(written)?;
        let (schema, span) = (self.symbols.schema.clone(), written.span);
        let (message, hint) = match keys {
            Keys::All(_) => ("a transfer moves the value of one key", "write the key in brackets"),
            _ if !schema[field].ty.fits(&Type::Number) => {
                ("a transfer is between fields that hold numbers", "use `=`, `+=` and `-=`")
            }
            _ if schema.is_in_key(field) => ("a transfer cannot change a key", "use `=`"),
            Keys::Resolved | Keys::Computed(_) => {
                let key = if let Keys::Computed(key) = keys {
                    key
                } else {
                    build::literal(Datum::Word(0), Type::Bool, span)
                };
                let NumericConstraint { low, high, .. } = schema[field].constraint;
                // A stat's formula bounds clamp the value that is read. They do not apply to the
                // base, which is what a transfer changes.
                let [lower, upper] = if schema[field].stat.is_some() {
                    [None, None]
                } else {
                    self.bounds_of(&entity, field)
                };
                let [low, high] = [(lower, low), (upper, high)]
                    .map(|(formula, fixed)| formula.unwrap_or(build::number(fixed, span)));
                return Some((field, [entity, key, low, high]));
            }
        };
        self.session.error(span, "type-mismatch", message).hint(hint);
        None
    }
}
