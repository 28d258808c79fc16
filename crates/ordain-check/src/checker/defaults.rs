//! The defaults and ranges of stored fields.

use std::sync::Arc;

use ordain_builtins::{Datum, NumericConstraint, format_number};
use ordain_syntax::ast;

use super::Checker;
use crate::{Field, FieldId, Type};

impl Checker<'_> {
    pub(super) fn default_and_range(&mut self, id: FieldId, written: &ast::Field) {
        let Field { mut ty, mut constraint, mut default, .. } = self.schema[id].clone();
        self.enter_package(written.name.span);
        if let Some(value) = &written.default {
            if written.ty.is_none() {
                ty = self.type_of_default(value);
            }
            let member = match (&value.kind, &ty) {
                (ast::ExprKind::Name(name), Type::Enum(members)) => {
                    let member = self.schema[*members].member(name);
                    member.inspect(|_| self.note_member(*members, name, value.span))
                }
                _ => None,
            };
            default = member
                .map(Datum::Word)
                .or_else(|| self.fixed_value(value, &ty, "a default"))
                .unwrap_or(default);
        }
        for (end, bound) in
            [(&written.low, &mut constraint.low), (&written.high, &mut constraint.high)]
        {
            let Some(end) = end else { continue };
            if !ty.fits(&Type::Number) {
                self.error(end.span, "bad-declaration", "only a number has a range")
                    .hint("remove it");
                break;
            }
            let Some(number) =
                self.fixed_value(end, &Type::Number, "a range").map(|end| end.number())
            else {
                continue;
            };
            // An end that is too large for the precision is never reached, which does no harm.
            let stored = NumericConstraint {
                places: self.schema[id].constraint.places,
                ..NumericConstraint::ANY
            }
            .apply(number);
            if stored != number && !stored.is_nan() {
                self.error(
                    end.span,
                    "bad-declaration",
                    "this end of the range has more places than the field keeps",
                )
                .hint(format!("write {}", format_number(stored)));
            }
            *bound = number;
        }
        if let Datum::Number(number) = &mut default {
            *number = self.constrained_default(constraint, *number, written);
        }
        let field = &mut Arc::make_mut(&mut self.schema)[id];
        (field.ty, field.constraint, field.default) = (ty, constraint, default);
    }

    fn type_of_default(&mut self, value: &ast::Expr) -> Type {
        match self.detached("a default", |checker| checker.expr(value)).ty {
            ty @ (Type::Number | Type::Bool | Type::Text | Type::Enum(_) | Type::Error) => ty,
            _ => {
                self.error(value.span, "bad-declaration", "this global needs a type")
                    .hint("write `global name: type`");
                Type::Error
            }
        }
    }

    fn constrained_default(
        &mut self,
        constraint: NumericConstraint,
        default: f64,
        written: &ast::Field,
    ) -> f64 {
        let span = written.default.as_ref().map_or(written.name.span, |default| default.span);
        if constraint.low > constraint.high {
            self.error(
                written.low.as_ref().map_or(span, |low| low.span),
                "bad-declaration",
                "this range is empty",
            )
            .hint("write the lower end first");
        } else if written.default.is_some() && constraint.clamp(default) != default {
            self.error(span, "bad-declaration", "the default is outside the range")
                .hint("change one of them");
        } else if let Err(cause) = constraint.checked(default) {
            self.error(span, "bad-declaration", cause.to_string())
                .hint("use `number`, or fewer places");
        }
        constraint.checked(default).unwrap_or(0.0)
    }
}
