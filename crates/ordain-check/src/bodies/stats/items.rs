//! Adds up the lines that a stat gets from the items in `held` fields.
//!
//! The total is an aggregate over the items that are held, so its cost does not depend on how many
//! there are in the game. The constant amounts of all items form one table.

use std::collections::BTreeMap;
use std::sync::Arc;

use ordain_builtins::{Compare, Datum, NONE, table};
use ordain_syntax::Span;

use super::paths::{Stop, Total};
use super::terms::{FEW_NODES, constant_amount};
use crate::bodies::BodyChecker;
use crate::modifiers::Line;
use crate::tree::{
    Access, Among, Entities, Expr, ExprKind, Function, Local, Origin, Selection, Source, Switch,
    Term,
};
use crate::{Collection, FieldId, KindId, Type, build};

/// The lines of one content that change a stat in the same way, and reach it along the same path.
#[derive(Default)]
pub struct ItemLines<'l> {
    /// The lines that every item has.
    common: Vec<(&'l Line<'l>, Arc<Function>)>,
    /// For each item, its own lines with constant amounts.
    constant: BTreeMap<u32, Vec<(&'l Line<'l>, Arc<Function>)>>,
    computed: BTreeMap<u32, Vec<(&'l Line<'l>, Arc<Function>)>>,
}

/// What the function of a line is given, apart from the item.
struct Given<'g> {
    /// If an item counts only once for its holder, the columns that have been counted already.
    counted: Option<&'g [FieldId]>,
    stops: &'g [Stop],
    situation: &'g [Expr],
    term: Term,
    span: Span,
}

impl<'l> ItemLines<'l> {
    pub fn add(&mut self, line: &'l Line<'l>, item: Option<u32>, function: Arc<Function>) {
        let lines = match item {
            None => &mut self.common,
            Some(item) if constant_amount(line, &function).is_some() => {
                self.constant.entry(item).or_default()
            }
            Some(item) => self.computed.entry(item).or_default(),
        };
        lines.push((line, function));
    }
}

impl BodyChecker<'_> {
    /// Builds the total of `lines`, which all have the path of `first`, for the stat of `entity`.
    pub fn total_of_items(
        &mut self,
        first: &Line,
        content: KindId,
        lines: &ItemLines,
        entity: Local,
        situation: &[Expr],
    ) -> Expr {
        let (stops, span) = (self.stops_of(first, entity), first.span);
        let columns: Vec<_> = self.symbols.schema.held_columns(first.holder, content).collect();
        let totals = columns.iter().enumerate().flat_map(|(at, &column)| {
            let counted = first.written.unique.map(|_| &columns[..at]);
            let given = Given { counted, stops: &stops, situation, term: first.term, span };
            self.totals_of_column(column, content, lines, &given)
        });
        let totals = totals.collect();
        let total = self.build().reduced(first.term.op(), totals, span);
        self.back_to_entity(first, &stops, first.term.into(), total)
    }

    fn totals_of_column(
        &mut self,
        column: FieldId,
        content: KindId,
        lines: &ItemLines,
        given: &Given,
    ) -> Vec<Expr> {
        let Given { term, span, .. } = *given;
        let (holder, is_set) = (given.stops[0].read(span), self.symbols.schema[column].is_set());
        let mut totals = Vec::new();
        let computed = lines.computed.values().flatten();
        let nodes =
            computed.map(|(_, function)| function.body.cost.size).fold(0, u32::saturating_add);
        if is_set && nodes <= FEW_NODES {
            for (&item, own) in &lines.computed {
                let item = build::literal(Datum::Word(item), Type::Entity(content), span);
                let is_held = self.build().access(
                    Access::Contains,
                    column,
                    vec![holder.clone(), item.clone()],
                    span,
                );
                let tests = [is_held].into_iter().chain(self.is_uncounted(&item, given)).collect();
                let is_held = self.build().junction(true, tests, span);
                let amount = self.call_lines(own, &item, given);
                totals.push(self.build().choice(
                    is_held,
                    amount,
                    term.neutral(span),
                    Type::Number,
                    span,
                ));
            }
        } else if !lines.computed.is_empty() {
            totals.push(self.over_held(column, content, given, |checker, item| {
                let arms = lines
                    .computed
                    .iter()
                    .map(|(&at, own)| (at, checker.call_lines(own, item, given)))
                    .collect();
                let amount = checker.switch_by_item(item, arms, term);
                let items =
                    0..checker.symbols.schema.members(&item.ty).map_or(0, |all| all.members.len())
                        as u32;
                (
                    Some(checker.test_by_item(
                        item.clone(),
                        items.map(|at| lines.computed.contains_key(&at)),
                    )),
                    amount,
                )
            }));
        }
        if !(lines.common.is_empty() && lines.constant.is_empty()) {
            totals.push(self.over_held(column, content, given, |checker, item| {
                let mut amounts = Vec::from_iter(
                    (!lines.common.is_empty())
                        .then(|| checker.call_lines(&lines.common, item, given)),
                );
                if !lines.constant.is_empty() {
                    let arms = lines
                        .constant
                        .iter()
                        .map(|(&at, own)| (at, checker.folded_lines(own, item, given)))
                        .collect();
                    amounts.push(checker.switch_by_item(item, arms, term));
                }
                (
                    checker.is_enabled(item.clone()),
                    checker.build().reduced(term.op(), amounts, span),
                )
            }));
        }
        totals
    }

    /// Builds the total over the items in one column of the holder. `of_item` returns which items
    /// count, unless all do, and the amount of one.
    fn over_held(
        &mut self,
        column: FieldId,
        content: KindId,
        given: &Given,
        of_item: impl FnOnce(&mut Self, &Expr) -> (Option<Expr>, Expr),
    ) -> Expr {
        let Given { term, span, .. } = *given;
        let (holder, ty) = (given.stops[0].read(span), Type::Entity(content));
        let (index, element) = (self.env.locals.fresh(), self.env.locals.fresh());
        let item = Expr::new(ExprKind::Local(element), ty.clone(), span);
        let (filter, mut amount) = of_item(self, &item);
        let mut is_new = Vec::from_iter(self.is_uncounted(&item, given));
        let is_list = self.symbols.schema[column].collection == Some(Collection::List);
        if is_list && given.counted.is_some() {
            let (mut build, own) =
                (self.build(), Expr::new(ExprKind::Local(index), Type::Number, span));
            let args = vec![build.read(holder.clone(), column, span), item.clone()];
            let first = build.tolerant_call(&table::POSITION, args, Type::Number, span);
            is_new.push(build.compare(Compare::Eq, first, own, span));
        }
        amount = self.if_present(is_new, amount, term.into());
        let source = if self.symbols.schema[column].is_set() {
            Source::Entities(Entities {
                kind: content,
                among: Among::Members(holder, column),
                probe: None,
            })
        } else {
            let none = build::literal(Datum::Word(NONE), ty.clone(), span);
            let test = filter
                .clone()
                .unwrap_or_else(|| self.build().compare(Compare::Ne, item, none, span));
            let value = self.build().read(holder, column, span);
            if value.ty == ty {
                let amount = self.if_present(vec![test], amount, term.into());
                return self.build().after(vec![(element, value)], amount, span);
            }
            let selection =
                Selection { element, ty, index, source: Source::List(value), filter: Some(test) };
            return self.aggregate(Total::from(term).fold, selection, vec![amount], None, span);
        };
        self.aggregate(
            Total::from(term).fold,
            Selection { element, ty, index, source, filter },
            vec![amount],
            None,
            span,
        )
    }

    /// Builds the test that an item is in none of the columns that have been counted, if there are any.
    fn is_uncounted(&mut self, item: &Expr, given: &Given) -> Option<Expr> {
        let counted = given.counted.filter(|counted| !counted.is_empty())?;
        let is_counted = self.is_in_columns(&given.stops[0].read(item.span), item, counted);
        Some(self.build().not(is_counted, item.span))
    }

    fn switch_by_item(&mut self, item: &Expr, own: Vec<(u32, Expr)>, term: Term) -> Expr {
        let mut arm_of =
            vec![0; self.symbols.schema.members(&item.ty).map_or(0, |all| all.members.len())];
        let mut arms = vec![term.neutral(item.span)];
        for (at, arm) in own {
            arm_of[at as usize] = arms.len() as u32;
            arms.push(arm);
        }
        self.build().switch(
            Switch { subject: item.clone(), arm_of, arm_of_none: Some(0), arms },
            Type::Number,
            item.span,
        )
    }

    fn call_lines(&mut self, lines: &[(&Line, Arc<Function>)], item: &Expr, given: &Given) -> Expr {
        let span = given.span;
        let calls = lines.iter().map(|(line, function)| {
            let (read, mut stops) =
                (function.body.free(), given.stops.iter().rev().map(|stop| stop.read(span)));
            let situation = given.situation.iter().filter(|_| line.is_situational).cloned();
            let mut args: Vec<_> = stops.next().into_iter().chain(situation).collect();
            args.extend(stops);
            // A total is remembered by its arguments. So that all the entities which one holder
            // reaches can share it, the line is not given those that it does not read.
            let holder = given.stops[0].read(span).local();
            for (local, arg) in (0..).map(Local).zip(&mut args) {
                if arg.ty.kind().is_some() && arg.local() != holder && !read.contains_key(&local) {
                    *arg = build::literal(Datum::Word(NONE), arg.ty.clone(), span);
                }
            }
            args.push(item.clone());
            self.build().node(ExprKind::Call(function.clone(), args), Type::Number, span)
        });
        let calls = calls.collect();
        self.build().reduced(given.term.op(), calls, span)
    }

    /// Builds the total of constant lines as a literal, which an explanation replaces by the calls.
    fn folded_lines(
        &mut self,
        lines: &[(&Line, Arc<Function>)],
        item: &Expr,
        given: &Given,
    ) -> Expr {
        let amounts = lines.iter().filter_map(|(line, function)| constant_amount(line, function));
        let total = self.build().reduced(
            given.term.op(),
            amounts.map(|amount| build::number(amount, given.span)).collect(),
            given.span,
        );
        let calls = self.call_lines(lines, item, given);
        if total.literal().is_none() {
            return calls;
        }
        Expr { origin: Some(Arc::new(Origin { kind: calls.kind, depth: 1 })), ..total }
    }

    /// Builds the test that `holder` has `item` in one of its `held` fields.
    pub fn holds_item(&mut self, holder: &Expr, item: &Expr, content: KindId) -> Expr {
        let columns: Vec<_> = holder
            .ty
            .kind()
            .into_iter()
            .flat_map(|kind| self.symbols.schema.held_columns(kind, content))
            .collect();
        self.is_in_columns(holder, item, &columns)
    }

    fn is_in_columns(&mut self, holder: &Expr, item: &Expr, columns: &[FieldId]) -> Expr {
        let tests = columns.iter().map(|&column| {
            let value = self.build().read(holder.clone(), column, item.span);
            if value.ty == item.ty {
                self.build().compare(Compare::Eq, value, item.clone(), item.span)
            } else {
                self.contains(item.clone(), value, item.span)
            }
        });
        let tests = tests.collect();
        self.build().junction(false, tests, item.span)
    }
}
