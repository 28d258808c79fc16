//! Checks an action, and builds the functions that list its offers.

use std::sync::Arc;

use ecow::eco_format;
use ordain_builtins::{Compare, Datum, Fold, NONE};
use ordain_syntax::Mentions;
use ordain_syntax::ast::{self, Name};

use super::BodyChecker;
use super::about::About;
use super::definitions::Lazy;
use super::env::{Env, Role};
use crate::names::ActionName;
use crate::tree::{
    Action, ActionPart, Effect, Expr, ExprKind, Function, Local, Parameter, Reason, Selection,
};
use crate::{KindId, Type, build};

const UNDRAWABLE: Option<&str> =
    Some("the range, the condition, a requirement or the title of an action");

/// The `let`s before an action's first other statement, which its later parts may use.
fn leading_lets(block: &[ast::Stmt]) -> impl Iterator<Item = (&Name, &ast::Expr)> {
    block.iter().map_while(|stmt| {
        if let ast::StmtKind::Let { name, value } = &stmt.kind { Some((name, value)) } else { None }
    })
}

/// Returns those of `lets` that the `parts` written after them use, directly or through each other.
fn needed_lets<'w>(
    lets: &[(&'w Name, &'w ast::Expr)],
    parts: &[&'w ast::Expr],
) -> Vec<(&'w Name, &'w ast::Expr)> {
    let (mut mentions, mut parts) = (Mentions::default(), parts.iter().rev().peekable());
    let mut needed = Vec::new();
    for &(name, value) in lets.iter().rev() {
        mentions.exprs(std::iter::from_fn(|| parts.next_if(|part| part.span > name.span).copied()));
        if mentions.remove(&name.text) {
            mentions.expr(value);
            needed.push((name, value));
        }
    }
    needed.reverse();
    needed
}

/// Returns the `let`s that the parts of `block`, which is the action or one of its extensions, see.
fn lets_for<'w>(action: &'w ast::Action, block: &'w ast::Action) -> Vec<(&'w Name, &'w ast::Expr)> {
    let own = leading_lets(&block.body).filter(|_| !std::ptr::eq(action, block));
    leading_lets(&action.body).chain(own).collect()
}

impl BodyChecker<'_> {
    /// `visible` is the number of parameters that are in scope.
    fn about_action<'w>(
        &mut self,
        written: &'w ast::Action,
        kind: KindId,
        visible: usize,
    ) -> About<'w> {
        let alias = written.subject.as_ref().and_then(|subject| subject.name.as_ref());
        let title = eco_format!("action `{}`", written.name.text);
        let about =
            self.about_entity(title, &written.name, kind, alias, &written.params[..visible]);
        About { is_action: true, ..about }
    }

    /// Builds the function that lists the values of a parameter. For a parameter that has no range,
    /// its body is `none`.
    pub fn define_range(
        &mut self,
        index: usize,
        written: &ast::Action,
        kind: KindId,
        param: usize,
    ) -> Function {
        let about = self.about_action(written, kind, param);
        self.function_about(
            index,
            &about,
            Env { undrawable: UNDRAWABLE, ..about.env() },
            |checker| {
                let (ty, span) = (
                    checker.symbols.value_type(checker.session, &written.params[param].ty),
                    written.params[param].ty.span,
                );
                let Some(range) = &written.ranges[param] else {
                    let schema = &checker.symbols.schema;
                    let values: Datum = if let Some(content) =
                        ty.kind().and_then(|kind| schema[kind].content.as_ref())
                    {
                        content.enabled().map(Datum::Word).collect()
                    } else if let Some(count) = schema
                        .members(&ty)
                        .map(|all| all.members.len())
                        .or((ty == Type::Bool).then_some(2))
                    {
                        (0..count as u32).map(Datum::Word).collect()
                    } else {
                        return build::literal(Datum::Word(NONE), Type::None, span);
                    };
                    return build::literal(values, Type::list(ty), span);
                };
                let list = checker.expect(range, &Type::list(ty));
                checker.scoped(|checker| {
                    let selection = checker.open_list(list.clone(), None, false);
                    let Some(is_enabled) = checker.is_enabled(selection.read(span)) else {
                        return list;
                    };
                    checker.aggregate(
                        Fold::Filter,
                        Selection { filter: Some(is_enabled), ..selection },
                        Vec::new(),
                        None,
                        range.span,
                    )
                })
            },
        )
    }

    /// Checks the `where`, and then the requirements with the `let`s between them.
    fn open_conditions(&mut self, written: &ast::Action) -> Vec<Expr> {
        let mut conditions =
            Vec::from_iter(written.filter.as_ref().map(|filter| self.expect(filter, &Type::Bool)));
        for block in std::iter::once(written).chain(&written.extensions) {
            let requirements: Vec<_> = block.requirements.iter().collect();
            let lets = needed_lets(&lets_for(written, block), &requirements);
            conditions.extend(self.scoped(|checker| checker.requirements(&lets, &requirements)));
        }
        conditions
    }

    /// A `let` is computed only if the requirements that are written before it hold.
    fn requirements(
        &mut self,
        mut lets: &[(&Name, &ast::Expr)],
        requirements: &[&ast::Expr],
    ) -> Vec<Expr> {
        let mut steps = Vec::new();
        for written in requirements {
            let (before, after) =
                lets.split_at(lets.partition_point(|(name, _)| name.span < written.span));
            lets = after;
            let bindings = self.bind_lets(before);
            let condition = self.expect(written, &Type::Bool);
            let words: Vec<_> =
                self.session.reporter.text(written.span).split_whitespace().collect();
            let words = words.join(" ");
            let text = build::literal(words.as_str().into(), Type::Text, written.span);
            let reason =
                Reason { is_fallback: true, ..self.worded_reason(text, &words, Vec::new()) };
            steps.push((bindings, condition, reason, written.span));
        }
        let mut conditions = Vec::new();
        for (mut bindings, mut condition, reason, span) in steps.into_iter().rev() {
            if conditions.is_empty() {
                // The reasons of a `let` then count as the requirement's own.
                condition = self.build().after(std::mem::take(&mut bindings), condition, span);
            }
            conditions.insert(0, self.build().reason(condition, reason, span));
            if !bindings.is_empty() {
                let all = self.build().junction(true, conditions, span);
                conditions = vec![self.build().after(bindings, all, span)];
            }
        }
        conditions
    }

    fn bind_lets(&mut self, lets: &[(&Name, &ast::Expr)]) -> Vec<(Local, Expr)> {
        let bindings = lets.iter().map(|(name, value)| {
            let value = self.maybe(value);
            let value = self.build().named(value);
            (self.env.bind_value(name, &value, Role::Param), value)
        });
        bindings.collect()
    }

    pub fn define_can(&mut self, index: usize, written: &ast::Action, kind: KindId) -> Function {
        let about = self.about_action(written, kind, written.params.len());
        self.function_about(
            index,
            &about,
            Env { undrawable: UNDRAWABLE, ..about.env() },
            |checker| {
                let conditions = checker.open_conditions(written);
                checker.with_ranges(written, &about, conditions)
            },
        )
    }

    /// Joins `conditions`, which start with the `where`, to the tests that each argument is in its range.
    fn with_ranges(
        &mut self,
        written: &ast::Action,
        about: &About,
        mut conditions: Vec<Expr>,
    ) -> Expr {
        let (ranges, span) =
            (self.symbols.names.actions[&written.name.text].ranges.clone(), written.name.span);
        let args: Vec<_> = (0..)
            .zip(about.signature())
            .map(|(local, (_, ty))| Expr::new(ExprKind::Local(Local(local)), ty, span))
            .collect();
        let mut in_ranges = Vec::new();
        for (param, range) in ranges.into_iter().enumerate() {
            let Some(range) =
                self.function(range, span).filter(|range| range.body.ty != Type::None)
            else {
                continue;
            };
            let (value, ty) = (args[param + 1].clone(), range.body.ty.clone());
            if value.ty.kind().is_some() {
                let none = build::literal(Datum::Word(NONE), value.ty.clone(), span);
                in_ranges.push(self.build().compare(Compare::Ne, value.clone(), none, span));
            }
            if written.ranges[param].is_none() {
                in_ranges.extend(self.is_enabled(value));
                continue;
            }
            let list = self.build().node(ExprKind::Call(range, args[..=param].to_vec()), ty, span);
            in_ranges.push(self.contains(value, list, span));
        }
        // The ranges are computed after the leading parts of the `where` that read no parameter,
        // as they are when offers are listed.

        let leading =
            written.filter.as_ref().and(conditions.first()).into_iter().flat_map(Expr::conjuncts);
        let leading: Vec<_> =
            leading.take_while(|part| params_read(part, about).is_empty()).cloned().collect();
        conditions.splice(
            ..0,
            leading.into_iter().filter(|_| !in_ranges.is_empty()).chain(in_ranges.clone()),
        );
        // The parts may be in several files, so their spans cannot be joined.
        Expr { span, ..self.build().junction(true, conditions, span) }
    }

    /// Builds a function of the action from each of the expressions that `check` returns.
    fn action_parts(
        &mut self,
        about: &About,
        undrawable: Option<&'static str>,
        check: impl FnOnce(&mut Self) -> Vec<Expr>,
    ) -> Vec<ActionPart> {
        self.within(Env { undrawable, ..about.env() }, about.name, |checker| {
            about.bind(&mut checker.env, Local(0));
            let bodies = check(checker);
            let header = checker.header(about.name, about.signature());
            let parts = bodies.into_iter().map(|body| ActionPart {
                reads: params_read(&body, about),
                function: checker.add_function(header.clone(), body),
            });
            parts.collect()
        })
    }

    /// Builds the function for the `title` or the `weight`, with the `let`s that it uses.
    fn action_value(
        &mut self,
        about: &About,
        written: &ast::Action,
        value: &ast::Expr,
        ty: Type,
    ) -> Option<ActionPart> {
        let lets = needed_lets(&lets_for(written, written), &[value]);
        let about = About {
            title: eco_format!(
                "the {} of {}",
                if ty == Type::Text { "title" } else { "weight" },
                about.title
            ),
            ..about.clone()
        };
        self.action_parts(&about, UNDRAWABLE.filter(|_| ty == Type::Text), |checker| {
            let (bindings, value) = (checker.bind_lets(&lets), checker.expect(value, &ty));
            let span = value.span;
            vec![checker.build().after(bindings, value, span)]
        })
        .pop()
    }

    pub fn define_action(&mut self, written: &ast::Action) -> Action {
        let ActionName { kind, can, ranges, .. } =
            self.symbols.names.actions[&written.name.text].clone();
        let (about, span) =
            (self.about_action(written, kind, written.params.len()), written.name.span);
        self.within(Env::default(), &written.name, |checker| {
            let split = |all: Vec<Expr>| all.iter().flat_map(Expr::conjuncts).cloned().collect();
            let params = about.params.iter().zip(ranges).map(|((name, ty), range)| {
                let range =
                    checker.function(range, span).filter(|range| range.body.ty != Type::None);
                let range = range.map(|function| ActionPart {
                    reads: params_read(&function.body, &about),
                    function,
                });
                Parameter { name: name.text.clone(), ty: ty.clone(), range }
            });
            let params = params.collect();
            let mut requirements = Vec::new();
            for block in std::iter::once(written).chain(&written.extensions) {
                for requirement in &block.requirements {
                    let lets = needed_lets(&lets_for(written, block), &[requirement]);
                    requirements.extend(checker.action_parts(&about, UNDRAWABLE, |checker| {
                        checker.requirements(&lets, &[requirement])
                    }));
                }
            }
            let can = checker.function(can, span).unwrap_or_else(|| {
                checker.add_function(
                    checker.header(&written.name, about.signature()),
                    build::invalid(span),
                )
            });
            let can = ActionPart { reads: params_read(&can.body, &about), function: can };
            let filter = |checker: &mut Self| {
                Vec::from_iter(
                    written.filter.as_ref().map(|filter| checker.expect(filter, &Type::Bool)),
                )
            };
            let mut is_offered = checker.action_parts(&about, UNDRAWABLE, |checker| {
                let filter = filter(checker);
                vec![checker.with_ranges(written, &about, filter)]
            });
            Action {
                name: written.name.text.clone(),
                kind,
                params,
                conditions: checker
                    .action_parts(&about, UNDRAWABLE, |checker| split(filter(checker))),
                requirements,
                open_if: checker.action_parts(&about, UNDRAWABLE, |checker| {
                    split(checker.open_conditions(written))
                }),
                can,
                is_offered: is_offered.remove(0),
                title: written
                    .title
                    .as_ref()
                    .and_then(|title| checker.action_value(&about, written, title, Type::Text)),
                weight: written
                    .weight
                    .as_ref()
                    .and_then(|weight| checker.action_value(&about, written, weight, Type::Number)),
                body: checker.action_body(&about, written),
            }
        })
    }

    fn action_body(&mut self, about: &About, written: &ast::Action) -> Arc<Effect> {
        let known = self.session.usage.unused_lets.len();
        let mut body = self.effect_about(about, None, &written.body);
        let requirements = std::iter::once(written)
            .chain(&written.extensions)
            .flat_map(|block| &block.requirements);
        let mentions = Mentions::of(requirements.chain(&written.title).chain(&written.weight));
        let mut unused = self.session.usage.unused_lets.split_off(known);
        unused.retain(|(name, _)| !mentions.contains(name));
        self.session.usage.unused_lets.extend(unused);
        body.index = self.definitions.effects.len();
        let body = Arc::new(body);
        self.definitions.effects.push(Lazy::Done(body.clone()));
        body
    }
}

/// The indexes of the action's parameters that an expression reads.
fn params_read(expr: &Expr, about: &About) -> Vec<usize> {
    let locals = expr.free().into_keys().filter_map(|local| (local.0 as usize).checked_sub(1));
    locals.filter(|&param| param < about.params.len()).collect()
}
