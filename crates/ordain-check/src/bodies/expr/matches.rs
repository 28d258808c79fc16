//! Checks `match`. It becomes a switch over enum members, and a chain of `if`s over other values.

use ordain_builtins::{Compare, Datum, NONE};
use ordain_syntax::ast::{self, BinaryOp as Op, ExprKind as Ast};
use ordain_syntax::wording::first_few;
use ordain_syntax::{Span, quoted};

use crate::bodies::BodyChecker;
use crate::tree::{Expr, Switch};
use crate::{Enum, Map, Type, build};

/// The values of a `match`'s arms, with the `else` arm last, and their common type.
struct Arms {
    values: Vec<Expr>,
    ty: Type,
}

impl BodyChecker<'_> {
    /// Checks a `match`. `wanted` is the type that its result must have, if that is known.
    pub fn match_expr(&mut self, written: &ast::Match, wanted: Option<&Type>, span: Span) -> Expr {
        let subject = self.expr(&written.subject);
        let arms = self.arms(written, wanted);
        if self.symbols.schema.members(&subject.ty).is_some() {
            return self.match_members(written, subject, arms, span);
        }
        if matches!(subject.ty, Type::Number | Type::Text | Type::Bool) {
            return self.match_values(written, subject, arms, span);
        }
        if subject.ty != Type::Error {
            let message = format!(
                "`match` needs a member, a number or text, but this is {}",
                subject.ty.describe(&self.symbols.schema)
            );
            self.session
                .error(subject.span, "type-mismatch", message)
                .hint("match one of its fields, or write `if(condition, a, b)`");
        }
        build::invalid(span)
    }

    fn arms(&mut self, written: &ast::Match, wanted: Option<&Type>) -> Arms {
        let values = written.arms.iter().map(|arm| &arm.value).chain(&written.otherwise);
        if let Some(ty) = wanted {
            return Arms {
                values: values.map(|value| self.expect(value, ty)).collect(),
                ty: ty.clone(),
            };
        }
        let values: Vec<_> = values.map(|value| self.expr(value)).collect();
        let ty = self.common_type(&values);
        Arms { values: values.into_iter().map(|value| self.coerce(value, &ty)).collect(), ty }
    }

    fn match_members(
        &mut self,
        written: &ast::Match,
        subject: Expr,
        arms: Arms,
        span: Span,
    ) -> Expr {
        let errors = self.session.reporter.errors();
        let mut first_arms = Map::default();
        for (arm, pattern) in (0..)
            .zip(&written.arms)
            .flat_map(|(at, arm)| arm.patterns.iter().map(move |pattern| (at, pattern)))
        {
            if let Some(member) = self.pattern(pattern, &subject.ty) {
                self.note_pattern(&mut first_arms, member, arm, pattern.span);
            }
        }
        let schema = self.symbols.schema.clone();
        let Some(members) = schema.members(&subject.ty) else { return build::invalid(span) };
        let otherwise = written.otherwise.as_ref().map(|_| written.arms.len() as u32);
        let arm_of =
            |member| first_arms.get(&Datum::Word(member)).map(|&(arm, _)| arm).or(otherwise);
        let all = 0..members.members.len() as u32;
        let Some(arms_of_members) = all.clone().map(arm_of).collect() else {
            // Missing arms are reported only if no pattern had an error, as an invalid pattern was
            // probably meant for the missing member.
            if self.session.reporter.errors() == errors && !written.is_broken {
                self.report_missing(
                    members,
                    all.filter(|&member| arm_of(member).is_none()),
                    Span { end: subject.span.end, ..span },
                );
            }
            return build::invalid(span);
        };
        let switch = Switch {
            subject,
            arm_of: arms_of_members,
            arm_of_none: arm_of(NONE),
            arms: arms.values,
        };
        self.build().switch(switch, arms.ty, span)
    }

    fn report_missing(&mut self, members: &Enum, missing: impl Iterator<Item = u32>, span: Span) {
        let name = |member: u32| {
            let name = quoted(&members.members[member as usize]);
            members
                .added_by
                .get(&member)
                .map_or(name.clone(), |package| format!("{name} (added by `{package}`)"))
        };
        let names: Vec<_> = missing.map(name).collect();
        let message = format!(
            "this `match` has no arm for {} of `{}`",
            first_few(names.iter().map(String::as_str)),
            members.name
        );
        self.session
            .error(span, "incomplete-match", message)
            .hint("add an arm for each, or end with `else => …`");
    }

    fn match_values(
        &mut self,
        written: &ast::Match,
        subject: Expr,
        arms: Arms,
        span: Span,
    ) -> Expr {
        let subject = self.build().cancelled(subject);
        let local = self.env.locals.fresh();
        let read = subject.read_from(local);
        let mut first_arms = Map::default();
        let mut conditions = Vec::new();
        for (at, arm) in (0..).zip(&written.arms) {
            let tests = arm
                .patterns
                .iter()
                .filter_map(|pattern| self.test_of(&read, pattern, at, &mut first_arms))
                .collect();
            conditions.push(self.build().junction(false, tests, span));
        }
        let covers_bools = subject.ty == Type::Bool && first_arms.len() == 2;
        if written.otherwise.is_none() && !covers_bools {
            if !written.is_broken {
                let message = format!(
                    "a `match` over {} needs an `else`",
                    subject.ty.describe(&self.symbols.schema)
                );
                self.session
                    .error(Span { end: subject.span.end, ..span }, "incomplete-match", message)
                    .hint("end it with `else => …`");
            }
            return build::invalid(span);
        }
        let Arms { mut values, ty } = arms;
        let last = values.pop().unwrap_or_else(|| build::invalid(span));
        let cases: Vec<_> = conditions.into_iter().zip(values).collect();
        let chain = cases.into_iter().rfold(last, |rest, (condition, value)| {
            self.build().choice(condition, value, rest, ty.clone(), span)
        });
        self.build().after(vec![(local, subject)], chain, span)
    }

    /// Builds the test of `subject` against one pattern, which is a value or a range of numbers.
    /// Returns `None` if the pattern has an error.
    fn test_of(
        &mut self,
        subject: &Expr,
        pattern: &ast::Expr,
        arm: u32,
        first_arms: &mut Map<Datum, (u32, Span)>,
    ) -> Option<Expr> {
        let span = pattern.span;
        let literal = |value| build::literal(value, subject.ty.clone(), span);
        if let Ast::Chain(low, rest) = &pattern.kind
            && let [(Op::Range, high)] = &rest[..]
            && subject.ty == Type::Number
        {
            let [low, high] = [&**low, high].map(|end| self.pattern(end, &Type::Number));
            let ends = vec![(Compare::Ge, literal(low?)), (Compare::Le, literal(high?))];
            return Some(self.build().comparisons(true, subject.clone(), ends, span));
        }
        let value = self.pattern(pattern, &subject.ty)?;
        self.note_pattern(first_arms, value.clone(), arm, span);
        Some(self.build().judge(Compare::Eq, subject.clone(), literal(value), span))
    }

    fn pattern(&mut self, pattern: &ast::Expr, ty: &Type) -> Option<Datum> {
        // A fixed value is checked without the names around it, so it would call this one unknown.
        if let Ast::Name(name) = &pattern.kind
            && self.symbols.declared(name).is_none()
        {
            let hint = if name == "_" {
                "write `else` for all other values".into()
            } else if *ty == Type::Text || self.symbols.schema.members(ty).is_some() {
                format!("write `\"{name}\"` for that name, or compare with `if`")
            } else {
                "compare with `if`".into()
            };
            let message = "a pattern must be a fixed value";
            self.session.error(pattern.span, "not-constant", message).hint(hint);
            return None;
        }
        self.fixed_value(pattern, ty, "a pattern")
    }

    /// Records which arm matches `value`, and reports an error if an earlier pattern has that
    /// value.
    fn note_pattern(
        &mut self,
        first_arms: &mut Map<Datum, (u32, Span)>,
        value: Datum,
        arm: u32,
        span: Span,
    ) {
        let (_, first) = *first_arms.entry(value).or_insert((arm, span));
        if first != span {
            self.session
                .error(span, "duplicate-name", "an earlier pattern has this value")
                .related(first, "it is here")
                .hint("remove one of them");
        }
    }
}
