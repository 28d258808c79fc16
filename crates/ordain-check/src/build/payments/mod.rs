//! Rounds payments so that the receiver gets exactly what the payer loses.
//!
//! Each debit of a rounded field is rounded separately, while the credits to a shared field are
//! summed before rounding. That would create or destroy money, so an amount that is both debited
//! and credited is rounded beforehand, in the same way for both sides.

mod survey;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use ordain_builtins::{Arith, Fold};

use self::survey::{Found, Survey, companions, counterparts, is_numeric, terms_of};
use crate::build::Builder;
use crate::tree::{
    Aggregate, Assign, Carrier, Command, Dispatch, Expr, ExprKind, Movement, Selection, Source,
    Stmt, StmtKind,
};
use crate::{Map, Program, Type};

/// The payments between an event's statements and its options, which share its parameters and `let`s.
#[derive(Default)]
pub struct EventPayments {
    /// The debits and credits of the options that have no counterpart in their own option.
    pub option_movements: Vec<(Carrier, Movement)>,
    /// The decimal places for those that have one among the statements.
    pub places: BTreeMap<(Carrier, Movement), u8>,
}

/// The payments between events and whatever fires them. An event may call the effect that fires it, so
/// neither can be checked first. The game is instead checked again with what the last check has found.
#[derive(Default)]
pub struct FiredPayments {
    /// For each event, the debits and credits that its own statements and options leave unmatched.
    known: Vec<Vec<(Carrier, Movement)>>,
    /// The events that are fired with an amount which may have a fraction.
    given_fractions: BTreeSet<usize>,
}

impl FiredPayments {
    pub fn of(program: &Program) -> Self {
        let known = program.events.iter().map(|event| event.body.movements.clone());
        Self { known: known.collect(), given_fractions: BTreeSet::new() }
    }

    /// Returns what to check the game with again, if `program` shows a movement that this check has missed.
    /// Earlier movements are kept, or the checks of two events that fire each other would never settle.
    pub fn widened_by(&self, program: &Program) -> Option<Self> {
        let mut wider = Self::of(program);
        for (found, known) in wider.known.iter_mut().zip(&self.known) {
            found.extend(known);
            found.sort();
            found.dedup();
        }
        let has_grown = |&event: &usize| self.movements(event) != wider.movements(event);
        self.given_fractions.iter().any(has_grown).then_some(wider)
    }

    fn movements(&self, event: usize) -> &[(Carrier, Movement)] {
        self.known.get(event).map_or(&[], Vec::as_slice)
    }
}

/// In the arguments of `fire`, an event's parameters come this much later than in its signature.
const FIRE_OFFSET: usize = 2;

/// Splits a group into payments: the connected components of the graph that joins each debit to its
/// matching credits. Each payment is a list of indexes into `group`.
fn payments(group: &[Found]) -> Vec<Vec<usize>> {
    let (mut is_seen, mut payments) = (vec![false; group.len()], Vec::new());
    for first in 0..group.len() {
        let (mut open, mut payment) = (vec![first], Vec::new());
        while let Some(at) = open.pop() {
            if !std::mem::replace(&mut is_seen[at], true) {
                payment.push(at);
                open.extend(counterparts(group, at));
            }
        }
        if !payment.is_empty() {
            payments.push(payment);
        }
    }
    payments
}

/// Returns the decimal places that a payment keeps in every branch, or `None` if none of its fields
/// is rounded. Among payers (or receivers) that run together, the most precise field counts,
/// because the others may only be counters that track the amount.
fn common_places(group: &[Found], payment: &[usize]) -> Option<u8> {
    let finest = |&at: &usize| {
        let beside = companions(group, at).map(|other| group[other].movement);
        let alike = beside.filter(|other| other.is_debit == group[at].movement.is_debit);
        alike.filter_map(|other| other.places).max()
    };
    payment.iter().filter_map(finest).min()
}

/// Returns the decimal places to which the amount of `group[at]` is rounded, or `None` to leave it
/// unrounded. `common` is the precision of the whole payment.
fn places_of(group: &[Found], at: usize, common: u8) -> Option<u8> {
    match group[at].movement.places.filter(|&own| own < common) {
        None => Some(common),
        // This field is coarser than the payment. If it has an equally coarse counterpart, the two
        // form their own payment. Otherwise it is only a counter, and its amount is left alone.
        own => own.filter(|_| counterparts(group, at).any(|it| group[it].movement.places == own)),
    }
}

impl Builder<'_> {
    /// Rounds the amounts of the payments in a declaration's body. Returns the unmatched debits and
    /// credits of the amounts that come from outside, as they may be matched there.
    pub(crate) fn round_payments(
        &mut self,
        body: &mut [Stmt],
        params: usize,
        event: &mut EventPayments,
        fired: &mut FiredPayments,
    ) -> Vec<(Carrier, Movement)> {
        let survey = Survey::of(self, body, params, &event.option_movements, fired);
        let (mut roundings, mut unpaired) = (Map::default(), Vec::new());
        for (carrier, group) in &survey.groups {
            for payment in payments(group) {
                if let [alone] = payment[..] {
                    let outside = carrier.map(|carrier| (carrier, group[alone].movement));
                    let places = outside.and_then(|outside| event.places.get(&outside));
                    roundings.extend(places.map(|&places| (group[alone].place, places)));
                    unpaired.extend(outside);
                } else if let Some(common) = common_places(group, &payment) {
                    let rounding =
                        |&at: &usize| Some((group[at].place, places_of(group, at, common)?));
                    roundings.extend(payment.iter().filter_map(rounding));
                }
            }
        }
        for (movement, place) in survey.option_places {
            event.places.extend(roundings.get(&place).map(|&places| (movement, places)));
        }
        let (terms, mut at) = (survey.terms, 0);
        Stmt::walk_mut(body, &mut |stmt| {
            at += 1;
            match &mut stmt.kind {
                StmtKind::Assign(assign) if let Some(&places) = roundings.get(&(at, 0)) => self
                    .change_amount(assign, |build, amount| {
                        build.each_rounded(amount.clone(), places)
                    }),
                StmtKind::Assign(assign) if let Some(&count) = terms.get(&at) => {
                    let places = Vec::from_iter((1..=count).map(|term| roundings.get(&(at, term))));
                    if places.iter().any(Option::is_some) {
                        self.change_amount(assign, |build, sum| build.terms_rounded(sum, &places))
                    }
                }
                StmtKind::Dispatch(dispatch, args)
                    if let Dispatch::Take { action, .. } = &**dispatch =>
                {
                    let is_paid = |&param: &usize| roundings.contains_key(&(at, param));
                    let rounded = Vec::from_iter((0..args.len()).filter(is_paid));
                    let exact = Vec::from_iter(rounded.iter().map(|&param| args[param].clone()));
                    self.round_values(args.iter_mut(), at, &roundings);
                    let key = args.len() - 1;
                    args.splice(key..key, exact);
                    *dispatch = Arc::new(Dispatch::Take { action: action.clone(), rounded });
                }
                StmtKind::Command(Command::Fire(event), args) => {
                    let may_round = |arg: &Expr| is_numeric(arg) && arg.places != Some(0);
                    if args[FIRE_OFFSET + 1..].iter().any(may_round) {
                        fired.given_fractions.insert(*event);
                    }
                    self.round_values(args[FIRE_OFFSET..].iter_mut(), at, &roundings)
                }
                StmtKind::Call(_, args) | StmtKind::Dispatch(_, args) => {
                    self.round_values(args.iter_mut(), at, &roundings)
                }
                StmtKind::Spawn(spawn, _) => {
                    let values = spawn.fields.iter_mut().map(|(_, value)| value);
                    self.round_values(values, at, &roundings)
                }
                StmtKind::Assign(_)
                | StmtKind::Let(..)
                | StmtKind::If { .. }
                | StmtKind::Repeat { .. }
                | StmtKind::Scope(_)
                | StmtKind::Destroy(_)
                | StmtKind::Log(_)
                | StmtKind::Emit(..)
                | StmtKind::Command(..) => {}
            }
        });
        unpaired.sort();
        unpaired.dedup();
        unpaired
    }

    fn round_values<'e>(
        &mut self,
        values: impl Iterator<Item = &'e mut Expr>,
        statement: usize,
        roundings: &Map<(usize, usize), u8>,
    ) {
        for (place, value) in values.enumerate() {
            if let Some(&places) = roundings.get(&(statement, place)) {
                *value = self.each_rounded(value.clone(), places);
            }
        }
    }

    /// Rounds a number, or each number of a list.
    fn each_rounded(&mut self, value: Expr, places: u8) -> Expr {
        if value.ty == Type::Number {
            return self.rounded(value, places);
        }
        let (ty, span, [index, element]) =
            (value.ty.clone(), value.span, [self.fresh(), self.fresh()]);
        let selection = Selection {
            element,
            ty: Type::Number,
            index,
            source: Source::List(value),
            filter: None,
        };
        let term = self.rounded(selection.read(span), places);
        let map = Aggregate::new(Fold::Map, selection, vec![term], None);
        self.node(ExprKind::Aggregate(map.into()), ty, span)
    }

    /// Rounds each term of a sum to its `places`, if it has any.
    fn terms_rounded(&mut self, sum: &Expr, places: &[Option<&u8>]) -> Expr {
        let mut total = None;
        for ((term, is_subtracted), places) in terms_of(sum).into_iter().flatten().zip(places) {
            let term = places.map_or_else(|| term.clone(), |&it| self.rounded(term.clone(), it));
            let op = if is_subtracted { Arith::Sub } else { Arith::Add };
            total = Some(match total {
                Some(total) => self.operate(op, total, term, sum.span),
                None => term,
            });
        }
        total.unwrap_or_else(|| sum.clone())
    }

    fn change_amount(
        &mut self,
        assign: &mut Assign,
        change: impl FnOnce(&mut Self, &Expr) -> Expr,
    ) {
        assign.value = match assign.value.as_sum().filter(|_| assign.op.is_none()) {
            Some((op, [first, second])) => {
                let (old, amount) =
                    if assign.is_target(first) { (first, second) } else { (second, first) };
                let amount = change(self, amount);
                self.operate(op, old.clone(), amount, assign.value.span)
            }
            None => change(self, &assign.value),
        };
    }
}
