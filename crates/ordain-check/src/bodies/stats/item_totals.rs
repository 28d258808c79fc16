//! The totals that the world keeps for the items in a `held` set or list.
//!
//! Many techs say "workers are happier", each by its own amount. Those amounts make one total, and the
//! condition is tested once.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use ordain_builtins::{Compare, Datum};
use ordain_syntax::ast::Name;

use super::items::{CheckedLines, Given};
use super::paths::Total;
use crate::bodies::BodyChecker;
use crate::bodies::env::Env;
use crate::modifiers::Line;
use crate::tree::shape::Shape;
use crate::tree::{Access, Expr, ExprKind, Function, Local, Mark, Origin, Term};
use crate::{Field, FieldId, ItemTotal, KindId, Type, build};

/// The most totals that the world keeps for one set, without and with a condition. Storing an item is
/// charged at a fixed price, which must cover adding it to each of them.
const MOST_TOTALS: [usize; 2] = [96, 32];
/// The lines of fewer items than this are as quickly tested one by one.
const FEWEST_ITEMS: usize = 3;
/// The most steps that the conditions of one stat may take, as an entity pays for them even if it holds
/// nothing. The second is for lines that reach other entities, whose holders are few and hold much.
const MOST_STEPS: [u32; 2] = [150, 600];
/// The steps of reading and testing a total.
const READING: u32 = 12;

/// Lines with equal conditions apply to the same entities.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Condition {
    steps: Vec<Step>,
    is_situational: bool,
    /// Bonuses and penalties are kept apart, so that a total is neutral only if none of its items is held.
    is_bonus: bool,
}

/// A node on the way from the top of a line's function to its amount.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Let(Local, Shape),
    If(Shape, bool),
}

/// For each item, its lines that have one condition, and their amounts.
type Group<'l> = BTreeMap<u32, (CheckedLines<'l>, Vec<Expr>)>;

fn first_line<'g>(group: &'g Group) -> Option<&'g Function> {
    Some(&group.values().next()?.0.first()?.1)
}

pub(super) fn has_room_for_total(column: &Field, is_conditional: bool) -> bool {
    let alike = column.item_totals.iter().filter(|total| total.is_conditional == is_conditional);
    alike.count() < MOST_TOTALS[usize::from(is_conditional)]
}

/// Returns the condition and the amount of a line whose amount is constant, and whose condition does not
/// read the item.
fn conditional_amount(line: &Line, function: &Function) -> Option<(Condition, f64)> {
    let (item, neutral) =
        (Local(function.header.params.len() as u32 - 1), Total::from(line.term).neutral);
    if line.first_holder.is_some() || function.body.free().contains_key(&item) {
        return None;
    }
    let (mut part, mut steps) = (&function.body, Vec::new());
    loop {
        part = match (&part.kind, part.mark) {
            (ExprKind::Let(_, amount), Mark::Line { .. }) => {
                let amount = amount.number().filter(|&it| it != neutral)?;
                let (is_situational, is_bonus) = (line.is_situational, amount > neutral);
                let can_cancel = line.term == Term::Factor && amount < 0.0;
                let condition = Condition { steps, is_situational, is_bonus };
                return (!can_cancel).then_some((condition, amount));
            }
            (ExprKind::Let(bindings, body), _) => {
                steps.extend(bindings.iter().map(|(local, it)| Step::Let(*local, it.shape())));
                body
            }
            (ExprKind::If(parts), _) => {
                let holds = parts[2].number() == Some(neutral);
                if !holds && parts[1].number() != Some(neutral) {
                    return None;
                }
                steps.push(Step::If(parts[0].shape(), holds));
                &parts[if holds { 1 } else { 2 }]
            }
            _ => return None,
        };
    }
}

impl BodyChecker<'_> {
    /// Removes from `lines`, which are listed by item, those with constant amounts and a condition that
    /// several items share. Returns a total for each such condition.
    pub(super) fn totals_by_condition(
        &mut self,
        column: FieldId,
        content: KindId,
        lines: &mut BTreeMap<u32, CheckedLines>,
        given: &Given,
    ) -> Vec<Expr> {
        let mut groups = BTreeMap::<_, Group>::new();
        for (&item, own) in lines.iter() {
            for (line, function) in own {
                if let Some((condition, amount)) = conditional_amount(line, function) {
                    let (own, amounts) =
                        groups.entry(condition).or_default().entry(item).or_default();
                    own.push((line, function.clone()));
                    amounts.push(build::number(amount, given.span));
                }
            }
        }
        let mut groups = Vec::from_iter(groups.into_values().filter(|it| it.len() >= FEWEST_ITEMS));
        // The order of the terms must not depend on shapes, which have addresses in them.
        groups.sort_by_key(|group| (Reverse(group.len()), first_line(group).map(|it| it.index)));
        let (mut totals, mut steps) = (Vec::new(), 0_u32);
        for group in groups {
            steps = steps
                .saturating_add(first_line(&group).map_or(0, |it| it.body.cost.steps))
                .saturating_add(READING);
            if steps > MOST_STEPS[usize::from(given.stops.len() > 1)]
                || !has_room_for_total(&self.symbols.schema[column], true)
            {
                break;
            }
            for (item, (taken, _)) in &group {
                let is_left = |index| taken.iter().all(|(_, function)| function.index != index);
                lines.entry(*item).or_default().retain(|(_, function)| is_left(function.index));
            }
            totals.extend(self.conditional_total(column, content, &group, given));
        }
        lines.retain(|_, own| !own.is_empty());
        totals
    }

    /// Builds the total of lines that have one condition.
    fn conditional_total(
        &mut self,
        column: FieldId,
        content: KindId,
        group: &Group,
        given: &Given,
    ) -> Option<Expr> {
        let Given { term, span, .. } = *given;
        let (&first, (of_first, _)) = group.first_key_value()?;
        let aggregate = self.over_held(column, content, given, |checker, item| {
            let arms =
                group.iter().map(|(&at, (own, _))| (at, checker.call_lines(own, item, given)));
            let arms = arms.collect();
            // Leaving out the other items would change the order of an inexact sum.
            let is_exact =
                group.values().flat_map(|it| &it.1).all(|amount| amount.places.is_some());
            let filter = is_exact.then(|| checker.is_key_of(item, group));
            (filter, checker.switch_by_item(item, arms, term))
        });
        let total = self.kept_total(column, content, given, true, |checker, item| {
            let arms = group.iter().map(|(&at, (_, amounts))| {
                (at, checker.build().reduced(term.op(), amounts.clone(), span))
            });
            let arms = arms.collect();
            checker.switch_by_item(item, arms, term)
        });
        // Any one line tells whether the condition holds. It may fault, so it runs only if an item is held.
        let first = build::literal(Datum::Word(first), Type::Entity(content), span);
        let tests = [total.clone(), self.call_lines(&of_first[..1], &first, given)].map(|amount| {
            let pair = Box::new([amount, term.neutral(span)]);
            self.build().node(ExprKind::Compare(Compare::Ne, pair), Type::Bool, span)
        });
        let total = self.if_present(tests.into(), total, term.into());
        Some(self.explained_by(total, aggregate))
    }

    /// Has the world keep the total of `amount_of` each item in a column, and builds a read of it.
    pub(super) fn kept_total(
        &mut self,
        column: FieldId,
        content: KindId,
        given: &Given,
        is_conditional: bool,
        amount_of: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) -> Expr {
        let Given { term, span, .. } = *given;
        let name = Name { text: self.symbols.schema[content].name.clone(), span };
        let env = Env { title: self.env.title.clone(), ..Env::default() };
        let (amount, scale) = self.within(env, &name, |checker| {
            let (mut params, ty) = (Vec::new(), Type::Entity(content));
            let item =
                Expr::new(ExprKind::Local(checker.add_param(&mut params, ty.clone())), ty, span);
            let mut amount = amount_of(checker, &item);
            let scale = checker.build().scale_of_total(&amount).filter(|_| term != Term::Factor);
            if let Some(scale) = scale {
                amount = checker.build().term_in_units(amount, scale);
            }
            (checker.add_function(checker.header(&name, params), amount), scale)
        });

        let totals = &mut self.symbols.schema_mut()[column].item_totals;
        let access = Access::Total(totals.len() as u32);
        totals.push(ItemTotal { amount: amount.index, op: term.op(), is_conditional });
        let mut total = self.build().access(access, column, vec![given.stops[0].read(span)], span);
        total.places = amount.body.places.filter(|&places| places == 0);
        match scale {
            Some(scale) => self.build().total_from_units(total, scale),
            None => total,
        }
    }

    /// Makes an explanation run `aggregate` in place of `total`. It adds the same terms in the same order.
    pub(super) fn explained_by(&mut self, mut total: Expr, aggregate: Expr) -> Expr {
        let span = total.span;
        total.origin = Some(Arc::new(Origin { kind: aggregate.kind, depth: 1 }));
        // Arithmetic inspects the `origin` of its operands, so an empty `Let` hides this one.
        self.build().after(Vec::new(), total, span)
    }
}
