//! Distinguishes the bounds of a field's range that are formulas from those that are constant.

use ordain_builtins::{Body, Builtin, table};
use ordain_syntax::ast::{self, ExprKind as Ast};
use ordain_syntax::with_stack;

use super::{Declarer, Definition};
use crate::FieldId;
use crate::names::Thing;

impl<'a> Declarer<'a, '_> {
    /// Declares a function for each bound of a field that is a formula.
    pub fn formula_bounds(
        &mut self,
        field: FieldId,
        written: &'a ast::Field,
    ) -> [Option<usize>; 2] {
        [(&written.low, false), (&written.high, true)].map(|(bound, is_upper)| {
            let formula = bound.as_ref().filter(|bound| !self.is_fixed(bound))?;
            Some(self.define_later(Definition::Bound(field, formula, is_upper)))
        })
    }

    /// Whether a bound has only literals, constants and built-in functions. This is decided from
    /// the syntax, because checking a formula may need the schema, which needs the constant bounds
    /// first.
    fn is_fixed(&self, bound: &ast::Expr) -> bool {
        let are_fixed = |parts: &[ast::Expr]| parts.iter().all(|part| self.is_fixed(part));
        with_stack(|| match &bound.kind {
            Ast::Number(_)
            | Ast::Dice { .. }
            | Ast::Bool(_)
            | Ast::Text(_)
            | Ast::None
            | Ast::Error => true,
            Ast::Name(name) => matches!(self.symbols.declared(name), Some(Thing::Const(_))),
            Ast::Negate(inner) | Ast::Not(inner) => self.is_fixed(inner),
            Ast::Chain(first, rest) => {
                self.is_fixed(first) && rest.iter().all(|(_, part)| self.is_fixed(part))
            }
            Ast::Call(name, args) => {
                let is_folded = |builtin: &Builtin| {
                    matches!(builtin.body, Body::Math(_) | Body::Arith(_) | Body::If)
                };
                table::all().any(|builtin| builtin.name == name.text && is_folded(builtin))
                    && are_fixed(args)
            }
            Ast::It
            | Ast::Template(_)
            | Ast::List(_)
            | Ast::Field(..)
            | Ast::Index(..)
            | Ast::Set(_)
            | Ast::Let(..)
            | Ast::Match(_)
            | Ast::Method(..)
            | Ast::Reason(_) => false,
        })
    }
}
