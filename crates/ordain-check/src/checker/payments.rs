//! What one pays is what the other gets.
//!
//! Each debit of a rounded field is rounded by itself, while the credits to a shared field are added
//! up first. That would make or lose money, so an amount that is both taken and given is rounded
//! beforehand, alike for both.

use std::rc::Rc;

use ordain_builtins::Arith;
use ordain_syntax::with_stack;

use super::Checker;
use crate::shape::Shape;
use crate::tree::{Assign, Expr, Local, Movement, Source, Stmt, StmtKind};
use crate::{Map, Schema};

/// A movement is matched with this many on each side of it at most, so that a huge rule is not quadratic.
const MOST_NEIGHBOURS: usize = 64;

/// A movement of an amount, where it stands.
struct Found {
    movement: Movement,
    /// The statement, counted in the order of the text, and which argument it is if that is a call.
    place: (usize, usize),
    /// The arms of `if`s that it is in, each after its statement.
    arms: Rc<[(usize, usize)]>,
}

impl Found {
    /// Whether the two are in different arms of one `if`, so that no row runs both.
    fn excludes(&self, other: &Self) -> bool {
        let first_difference = self.arms.iter().zip(other.arms.iter()).find(|(a, b)| a != b);
        first_difference.is_some_and(|(a, b)| a.0 == b.0)
    }
}

/// The movements of one declaration, by their amounts.
struct Survey<'s> {
    schema: &'s Schema,
    statements: usize,
    groups: Vec<(Option<Local>, Vec<Found>)>,
    /// An amount that is no variable is also known by the scope whose rows compute it.
    by_amount: Map<(Shape, usize), usize>,
}

impl Assign {
    /// The amount of `x += e` or `x = x + e`, and whether it is subtracted.
    fn amount(&self) -> Option<(&Expr, bool)> {
        let (op, amount) = match self.op {
            Some(op) => (op, &self.value),
            None => {
                let (op, [old, amount]) = self.value.as_sum()?;
                self.is_target(old).then_some((op, amount))?
            }
        };
        matches!(op, Arith::Add | Arith::Sub).then_some((amount, op == Arith::Sub))
    }
}

impl Survey<'_> {
    fn block(&mut self, block: &[Stmt], scope: usize, arms: &Rc<[(usize, usize)]>) {
        for stmt in block {
            self.statements += 1;
            let at = self.statements;
            if let StmtKind::Assign(assign) = &stmt.kind
                && let Some((amount, is_debit)) = assign.amount()
            {
                let movement = Movement { is_debit, places: self.schema[assign.field].fit.places };
                self.add(amount, scope, Found { movement, place: (at, 0), arms: arms.clone() });
            }
            if let StmtKind::Call(effect, args) = &stmt.kind {
                for &(param, movement) in effect.movements.iter().filter(|it| it.0 < args.len()) {
                    let found = Found { movement, place: (at, param), arms: arms.clone() };
                    self.add(&args[param], scope, found);
                }
            }
            for (arm, inner) in stmt.blocks().into_iter().enumerate() {
                with_stack(|| match &stmt.kind {
                    StmtKind::If { .. } => {
                        self.block(inner, scope, &arms.iter().copied().chain([(at, arm)]).collect())
                    }
                    StmtKind::Scope(opened)
                        if matches!(
                            opened.selection.source,
                            Source::Link(_) | Source::Ensure(_)
                        ) =>
                    {
                        self.block(inner, scope, arms)
                    }
                    _ => self.block(inner, at, arms),
                });
            }
        }
    }

    fn add(&mut self, amount: &Expr, scope: usize, found: Found) {
        // Taking from a field that is not rounded loses nothing.
        if found.movement.is_debit && found.movement.places.is_none() {
            return;
        }
        let (local, next) = (amount.local(), self.groups.len());
        let key = (amount.shape(), if local.is_some() { 0 } else { scope });
        let group = *self.by_amount.entry(key).or_insert(next);
        if group == next {
            self.groups.push((local, Vec::new()));
        }
        self.groups[group].1.push(found);
    }
}

/// Whether a movement has a counterpart that the same row may run.
fn is_paired(group: &[Found], at: usize) -> bool {
    let own = &group[at];
    let mut near = group.iter().skip(at.saturating_sub(MOST_NEIGHBOURS)).take(2 * MOST_NEIGHBOURS);
    near.any(|other| other.movement.is_debit != own.movement.is_debit && !own.excludes(other))
}

/// The places that every payer can give. Of several receivers the finest counts, as the others may
/// be mere counters.
fn common_places(paired: &[&Found]) -> Option<u8> {
    let places = |is_debit| {
        let side = paired.iter().filter(move |found| found.movement.is_debit == is_debit);
        side.filter_map(|found| found.movement.places)
    };
    places(true).chain(places(false).max()).min()
}

impl Checker<'_> {
    /// Rounds the payments of a declaration. It gives the movements of its parameters that have no
    /// counterpart in it, as a caller may have one.
    pub(super) fn round_payments(
        &mut self,
        body: &mut [Stmt],
        params: usize,
    ) -> Vec<(usize, Movement)> {
        let mut survey = Survey {
            schema: &self.schema,
            statements: 0,
            groups: Vec::new(),
            by_amount: Map::default(),
        };
        survey.block(body, 0, &Rc::default());
        let (mut roundings, mut unpaired) = (Map::default(), Vec::new());
        for (local, group) in &survey.groups {
            let (paired, alone): (Vec<_>, Vec<_>) =
                (0..group.len()).partition(|&at| is_paired(group, at));
            let paired: Vec<_> = paired.into_iter().map(|at| &group[at]).collect();
            if let Some(places) = common_places(&paired) {
                roundings.extend(paired.iter().map(|found| (found.place, places)));
            }
            if let Some(param) = local.map(|local| local.0 as usize).filter(|&param| param < params)
            {
                unpaired.extend(alone.into_iter().map(|at| (param, group[at].movement)));
            }
        }
        let mut at = 0;
        Stmt::walk_mut(body, &mut |stmt| {
            at += 1;
            match &mut stmt.kind {
                StmtKind::Assign(assign) if let Some(&places) = roundings.get(&(at, 0)) => {
                    self.round_amount(assign, places)
                }
                StmtKind::Call(_, args) => {
                    for (param, arg) in args.iter_mut().enumerate() {
                        if let Some(&places) = roundings.get(&(at, param)) {
                            *arg = self.rounded(arg.clone(), places);
                        }
                    }
                }
                _ => {}
            }
        });
        unpaired.sort();
        unpaired.dedup();
        unpaired
    }

    fn round_amount(&mut self, assign: &mut Assign, places: u8) {
        assign.value = match assign.value.as_sum().filter(|_| assign.op.is_none()) {
            Some((op, [old, amount])) => {
                let amount = self.rounded(amount.clone(), places);
                self.operate(op, old.clone(), amount, assign.value.span)
            }
            None => self.rounded(assign.value.clone(), places),
        };
    }
}
