//! Evaluates the values that must be known at compile time: defaults, ranges, stack counts and
//! periods.

use std::collections::BTreeSet;

use ordain_builtins::{Datum, NONE, NumericConstraint, format_number};
use ordain_syntax::Span;
use ordain_syntax::ast;

use super::BodyChecker;
use crate::declare::Declarations;
use crate::tree::Expr;
use crate::{Field, FieldId, Type};

/// The most stacks that a modifier may declare. Each `attach` scans all the stacks of its entity.
const MOST_STACKS: f64 = 10_000.0;

impl BodyChecker<'_> {
    /// Fills in the schema's defaults, ranges and stack counts. These may refer to constants, which
    /// were not yet checked when the schema was built.
    pub fn complete_schema(&mut self, declarations: &Declarations) {
        for &(field, written) in &declarations.fields {
            self.default_and_range(field, written);
        }
        self.stack_counts(&declarations.modifiers);
        declarations.contents.iter().for_each(|blocks| self.item_values(blocks));
    }

    /// Evaluates `value` at compile time. Returns `None` if it has an error or is not constant.
    /// `what` names the value in error messages.
    pub fn fixed_value(
        &mut self,
        value: &ast::Expr,
        ty: &Type,
        what: &'static str,
    ) -> Option<Datum> {
        self.fixed(what, value.span, |checker| checker.expect(value, ty))
            .filter(|_| *ty != Type::Error)
    }

    /// Evaluates at compile time what `check` builds from the text at `span`.
    pub fn fixed(
        &mut self,
        what: &'static str,
        span: Span,
        check: impl FnOnce(&mut Self) -> Expr,
    ) -> Option<Datum> {
        let errors = self.session.reporter.errors();
        let checked = self.detached(what, check);
        let is_sound = self.session.reporter.errors() == errors && checked.ty != Type::Error;
        if is_sound && checked.constant().is_none() {
            let mut report =
                self.session.error(span, "not-constant", format!("{what} must be a fixed value"));
            report.hint("use literals, constants and arithmetic that does not fault");
            if what == "a default" {
                report.hint(
                    "set anything else in `setup`; a derived field has no type: `name = formula`",
                );
            }
        }
        checked.constant().filter(|_| is_sound)
    }

    pub fn period(&mut self, period: &ast::Expr) -> u64 {
        match self.fixed_value(period, &Type::Number, "a period").map(|ticks| ticks.number()) {
            Some(ticks) if ticks >= 1.0 && ticks.floor() == ticks => return ticks as u64,
            Some(_) => drop(
                self.session
                    .error(
                        period.span,
                        "bad-declaration",
                        "a period is a whole number of ticks, from 1",
                    )
                    .hint("for example `every 12`"),
            ),
            None => {}
        }
        1
    }

    /// Evaluates each modifier's stack limit, and stores it in the schema.
    fn stack_counts(&mut self, modifiers: &[&ast::Modifier]) {
        for (at, stacks) in modifiers
            .iter()
            .enumerate()
            .filter_map(|(at, written)| Some((at, written.stacks.as_ref()?)))
        {
            self.symbols.enter_package(stacks.span);
            let Some(most) = self
                .fixed_value(stacks, &Type::Number, "a count of stacks")
                .map(|most| most.number())
            else {
                continue;
            };
            if !(1.0..=MOST_STACKS).contains(&most) || most.floor() != most {
                self.session.error(
                    stacks.span,
                    "bad-declaration",
                    format!("a modifier has 1 to {MOST_STACKS} stacks"),
                );
            } else if let Some(attachments) =
                &mut self.symbols.schema_mut().modifiers[at].attachments
            {
                attachments.most = most as u32;
            }
        }
    }

    pub fn default_and_range(&mut self, id: FieldId, written: &ast::Field) {
        let Field { mut ty, mut constraint, mut default, bounds, keyed, .. } =
            self.symbols.schema[id].clone();
        self.symbols.enter_package(written.name.span);
        if let Some(value) = &written.default {
            if written.ty.is_none() {
                ty = self.type_of_default(value);
            }
            let member = match (&value.kind, &ty) {
                (ast::ExprKind::Name(name), Type::Enum(members)) => {
                    let member = self.symbols.schema[*members].member(name);
                    member.inspect(|_| self.note_member(&ty, name, value.span))
                }
                _ => None,
            };
            let given = member.map(Datum::Word).or_else(|| match keyed {
                Some(_) => self.fixed("a default", value.span, |it| it.one_or_many(value, &ty)),
                None => self.fixed_value(value, &ty, "a default"),
            });
            default = given.unwrap_or(default);
            if let (Some(keyed), Datum::List(values)) = (&keyed, &default) {
                let mut all = vec![self.symbols.schema[id].default.clone(); keyed.count as usize];
                let keys = self.keys_of_list(keyed, values.len(), value.span).unwrap_or_default();
                keys.into_iter()
                    .zip(values.iter())
                    .for_each(|(key, own)| all[key as usize] = own.clone());
                default = all.into_iter().collect();
            }
        }
        let ends = [(&written.low, &mut constraint.low), (&written.high, &mut constraint.high)];
        for ((end, bound), formula) in ends.into_iter().zip(bounds) {
            let Some(end) = end else { continue };
            let has_range = if formula.is_some() { &ty } else { ty.element().unwrap_or(&ty) };
            if !has_range.fits(&Type::Number) {
                self.session
                    .error(
                        end.span,
                        "bad-declaration",
                        if ty == Type::list(Type::Number) {
                            "the range of a list must be fixed"
                        } else {
                            "only a number has a range"
                        },
                    )
                    .hint("remove it");
                break;
            }
            if formula.is_some() {
                continue;
            }
            let Some(number) =
                self.fixed_value(end, &Type::Number, "a range").map(|end| end.number())
            else {
                continue;
            };
            // `stored` is NaN for a bound too large for the field's precision. No value can reach
            // such a bound, so it is accepted.
            let stored = NumericConstraint {
                places: self.symbols.schema[id].constraint.places,
                ..NumericConstraint::ANY
            }
            .apply(number);
            if stored != number && !stored.is_nan() {
                self.session
                    .error(
                        end.span,
                        "bad-declaration",
                        "this end of the range has more places than the field keeps",
                    )
                    .hint(format!("write {}", format_number(stored)));
            }
            *bound = number;
        }
        let values = if let Datum::List(values) = &mut default {
            values.make_mut()
        } else {
            std::slice::from_mut(&mut default)
        };
        for value in values {
            if let Datum::Number(number) = value {
                *number = self.constrained_default(constraint, *number, written);
            }
        }
        let schema = self.symbols.schema_mut();
        if schema[id].is_set() {
            let members: BTreeSet<_> =
                default.list().iter().map(Datum::word).filter(|&member| member != NONE).collect();
            default = members.into_iter().map(Datum::Word).collect();
        }
        for (key, column) in schema.columns_of(id).enumerate() {
            let own = default.list().get(key).filter(|_| keyed.is_some()).unwrap_or(&default);
            let field = &mut schema[column];
            (field.ty, field.constraint, field.default) = (ty.clone(), constraint, own.clone());
        }
    }

    fn type_of_default(&mut self, value: &ast::Expr) -> Type {
        let ty = self.detached("a default", |checker| checker.expr(value)).ty;
        if matches!(ty, Type::Number | Type::Bool | Type::Text | Type::Enum(_) | Type::Error) {
            return ty;
        }
        self.session
            .error(value.span, "bad-declaration", "this global needs a type")
            .hint("write `global name: type`");
        Type::Error
    }

    fn constrained_default(
        &mut self,
        constraint: NumericConstraint,
        default: f64,
        written: &ast::Field,
    ) -> f64 {
        let span = written.default.as_ref().map_or(written.name.span, |default| default.span);
        if constraint.low > constraint.high {
            self.session
                .error(
                    written.low.as_ref().map_or(span, |low| low.span),
                    "bad-declaration",
                    "this range is empty",
                )
                .hint("write the lower end first");
        } else if written.default.is_some() && constraint.clamp(default) != default {
            self.session
                .error(span, "bad-declaration", "the default is outside the range")
                .hint("change one of them");
        } else if let Err(cause) = constraint.checked(default) {
            self.session
                .error(span, "bad-declaration", cause.to_string())
                .hint("use `number`, or fewer places");
        }
        constraint.checked(default).unwrap_or(0.0)
    }
}
