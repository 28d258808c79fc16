//! Adds up the lines that a stat gets from the items in `held` fields.
//!
//! The total is an aggregate over the items that are held, so its cost does not depend on how many
//! there are in the game. The constant amounts of all items form one table. The world keeps the
//! total of the amounts that depend on the item alone, so that a stat reads it like a field.

use std::collections::BTreeMap;
use std::sync::Arc;

use ordain_builtins::{Compare, Datum, NONE, table};
use ordain_syntax::Span;

use super::item_totals::has_room_for_total;
use super::paths::{Stop, Total};
use super::terms::{FEW_NODES, constant_amount};
use crate::bodies::BodyChecker;
use crate::modifiers::Line;
use crate::tree::{
    Access, Among, Entities, Expr, ExprKind, Footprint, Function, Local, Origin, Selection, Source,
    Switch, Term,
};
use crate::{Collection, FieldId, KindId, Schema, Type, build};

/// Lines with their functions.
pub type CheckedLines<'l> = Vec<(&'l Line<'l>, Arc<Function>)>;

/// The lines of one content that change a stat in the same way, and reach it along the same path.
#[derive(Default)]
pub struct ItemLines<'l> {
    /// The lines that every item has.
    common: CheckedLines<'l>,
    /// For each item, its own lines with constant amounts.
    constant: BTreeMap<u32, CheckedLines<'l>>,
    computed: BTreeMap<u32, CheckedLines<'l>>,
}

/// What the function of a line is given, apart from the item.
#[derive(Clone, Copy)]
pub(super) struct Given<'g> {
    /// If an item counts only once for its holder, the columns that have been counted already.
    counted: Option<&'g [FieldId]>,
    pub stops: &'g [Stop],
    /// Whether the holder is passed even to a line that does not read it, as an explanation needs.
    shows_holder: bool,
    situation: &'g [Expr],
    pub term: Term,
    pub span: Span,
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
            let given = Given {
                counted,
                stops: &stops,
                shows_holder: true,
                situation,
                term: first.term,
                span,
            };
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
        let is_list = self.symbols.schema[column].collection == Some(Collection::List);
        let may_keep = is_set && given.counted.is_none_or(<[_]>::is_empty)
            || is_list && given.counted.is_none();
        let (mut totals, mut computed) = (Vec::new(), lines.computed.clone());
        // An entity's own set holds few of many items, so visiting those is quicker than any condition.
        if may_keep && (given.stops.len() > 1 || is_list || are_few(&computed)) {
            totals = self.totals_by_condition(column, content, &mut computed, given);
        }
        if is_set && are_few(&computed) {
            for (&item, own) in &computed {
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
        } else if !computed.is_empty() {
            totals.push(self.over_held(column, content, given, |checker, item| {
                let arms = computed
                    .iter()
                    .map(|(&at, own)| (at, checker.call_lines(own, item, given)))
                    .collect();
                let amount = checker.switch_by_item(item, arms, term);
                (Some(checker.is_key_of(item, &computed)), amount)
            }));
        }
        if lines.common.is_empty() && lines.constant.is_empty() {
            return totals;
        }
        let schema = &self.symbols.schema;
        let is_kept = may_keep
            && has_room_for_total(&schema[column], false)
            && lines.common.iter().all(|(_, function)| depends_on_item_alone(schema, function));
        totals.push(if is_kept {
            self.total_of_constants(column, content, lines, given)
        } else {
            self.over_held(column, content, given, |checker, item| {
                (checker.is_enabled(item.clone()), checker.amount_of_item(lines, item, given))
            })
        });
        totals
    }

    /// Builds the total of an item's common and constant lines.
    fn amount_of_item(&mut self, lines: &ItemLines, item: &Expr, given: &Given) -> Expr {
        let mut amounts = Vec::new();
        if !lines.common.is_empty() {
            amounts.push(self.call_lines(&lines.common, item, given));
        }
        if !lines.constant.is_empty() {
            let arms = lines.constant.iter();
            let arms = arms.map(|(&at, own)| (at, self.folded_lines(own, item, given))).collect();
            amounts.push(self.switch_by_item(item, arms, given.term));
        }
        self.build().reduced(given.term.op(), amounts, given.span)
    }

    /// Builds a read of the total that the world keeps of the items' common and constant lines.
    fn total_of_constants(
        &mut self,
        column: FieldId,
        content: KindId,
        lines: &ItemLines,
        given: &Given,
    ) -> Expr {
        let amount_of = |checker: &mut Self, item: &Expr, given: &Given| {
            let (is_enabled, amount) =
                (checker.is_enabled(item.clone()), checker.amount_of_item(lines, item, given));
            checker.if_present(Vec::from_iter(is_enabled), amount, given.term.into())
        };
        let aggregate = self.over_held(column, content, given, |checker, item| {
            (None, amount_of(checker, item, given))
        });
        let total = self.kept_total(column, content, given, false, |checker, item| {
            amount_of(checker, item, &Given { shows_holder: false, ..*given })
        });
        self.explained_by(total, aggregate)
    }

    /// Builds the total over the items in one column of the holder. `of_item` returns which items
    /// count, unless all do, and the amount of one.
    pub(super) fn over_held(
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

    /// Builds the test that `item` has an entry in `by_item`.
    pub(super) fn is_key_of<T>(&mut self, item: &Expr, by_item: &BTreeMap<u32, T>) -> Expr {
        let count = self.symbols.schema.members(&item.ty).map_or(0, |all| all.members.len());
        self.test_by_item(item.clone(), (0..count as u32).map(|at| by_item.contains_key(&at)))
    }

    pub(super) fn switch_by_item(
        &mut self,
        item: &Expr,
        own: Vec<(u32, Expr)>,
        term: Term,
    ) -> Expr {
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

    pub(super) fn call_lines(
        &mut self,
        lines: &[(&Line, Arc<Function>)],
        item: &Expr,
        given: &Given,
    ) -> Expr {
        let span = given.span;
        let calls = lines.iter().map(|(line, function)| {
            let (read, mut stops) =
                (function.body.free(), given.stops.iter().rev().map(|stop| stop.read(span)));
            let situation = given.situation.iter().filter(|_| line.is_situational).cloned();
            let mut args: Vec<_> = stops.next().into_iter().chain(situation).collect();
            args.extend(stops);
            // A total is remembered by its arguments. So that all the entities which one holder
            // reaches can share it, the line is not given those that it does not read.
            let holder = given.stops[0].read(span).local().filter(|_| given.shows_holder);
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

fn are_few(lines: &BTreeMap<u32, CheckedLines>) -> bool {
    let sizes = lines.values().flatten().map(|(_, function)| function.body.cost.size);
    sizes.fold(0, u32::saturating_add) <= FEW_NODES
}

/// Returns whether the function of a line reads only its item, which is its last parameter, and
/// other content.
fn depends_on_item_alone(schema: &Schema, line: &Function) -> bool {
    let item = Local(line.header.params.len() as u32 - 1);
    let Footprint { other_reads, kinds_read, reads_clock, .. } =
        Footprint::of_expr(schema, &line.body);
    let mut kinds = other_reads.into_iter().map(|field| schema[field].kind).chain(kinds_read);
    line.body.cost.is_plain
        && line.is_inlined()
        && !reads_clock
        && line.body.free().into_keys().all(|local| local == item)
        && kinds.all(|kind| schema.is_content(kind))
}
