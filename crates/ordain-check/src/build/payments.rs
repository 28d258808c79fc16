//! Rounds payments so that the receiver gets exactly what the payer loses.
//!
//! Each debit of a rounded field is rounded separately, while the credits to a shared field are
//! summed before rounding. That would create or destroy money, so an amount that is both debited
//! and credited is rounded beforehand, in the same way for both sides.

use std::collections::BTreeSet;
use std::rc::Rc;

use ordain_builtins::{Arith, Fold, table};
use ordain_syntax::with_stack;

use crate::build::{Builder, Locals};
use crate::tree::shape::Shape;
use crate::tree::{
    Aggregate, Assign, Expr, ExprKind, Local, Movement, Selection, Source, Stmt, StmtKind,
};
use crate::{FieldId, Map, Schema, Type};

/// A debit or credit is matched with at most this many others before it and after it, so that
/// checking a huge rule does not take quadratic time.
const MOST_NEIGHBOURS: usize = 64;
/// A read is compared with later stores only if its entity has at most this many nodes.
const LONGEST_PATH: u32 = 8;

/// A debit or credit of an amount, with its position in the declaration.
struct Found {
    movement: Movement,
    /// The number of the statement in source order, and the index of the call argument or spawned
    /// field. The index is 0 for an assignment.
    place: (usize, usize),
    /// The enclosing `if` arms, outermost first, as pairs of statement number and arm index.
    arms: Rc<[(usize, usize)]>,
}

impl Found {
    /// Whether `self` and `other` are in different arms of one `if`, so that no row runs both.
    fn excludes(&self, other: &Self) -> bool {
        let first_difference = self.arms.iter().zip(other.arms.iter()).find(|(a, b)| a != b);
        first_difference.is_some_and(|(a, b)| a.0 == b.0)
    }
}

/// The key by which debits and credits are grouped. Those with equal keys move the same amount.
#[derive(PartialEq, Eq, Hash)]
struct Amount {
    shape: Shape,
    /// The statement number of the scope that evaluates the amount, as one formula may have
    /// different values in different scopes. It is 0 if the amount is a variable.
    scope: usize,
    /// The innermost enclosing `if` arm, if the amount is a literal. An equal number in another arm
    /// is more likely a coincidence than the other side of a payment.
    arm: Option<(usize, usize)>,
}

/// Collects the debits and credits of one declaration, grouped by amount.
struct Survey<'s> {
    schema: &'s Schema,
    locals: &'s Locals,
    statements: usize,
    groups: Vec<(Option<Local>, Vec<Found>)>,
    by_amount: Map<Amount, usize>,
    /// For each field, its reads by the amounts of groups.
    readers: Map<FieldId, Vec<Reader>>,
    /// The groups whose amount has since been changed, so that a later use of it is another payment.
    ended: BTreeSet<usize>,
}

struct Reader {
    read: Expr,
    group: usize,
    scope: usize,
}

impl Assign {
    /// Returns the `e` of `x += e`, `x = x + e`, `x = e + x` or a matching subtraction, with `true`
    /// if `e` is subtracted. Returns `None` for any other assignment.
    fn amount(&self) -> Option<(&Expr, bool)> {
        let (op, amount) = match self.op {
            Some(op) => (op, self.for_all_keys.as_deref().unwrap_or(&self.value)),
            None => match self.value.as_sum()? {
                (op, [old, amount]) if self.is_target(old) => (op, amount),
                (Arith::Add, [amount, old]) if self.is_target(old) => (Arith::Add, amount),
                _ => return None,
            },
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
                let movement =
                    Movement { is_debit, places: self.schema[assign.field].constraint.places };
                self.add(amount, scope, Found { movement, place: (at, 0), arms: arms.clone() });
            }
            if let StmtKind::Assign(assign) = &stmt.kind {
                self.end_readers(assign, scope, arms);
            }
            if let StmtKind::Call(effect, args) = &stmt.kind {
                for &(param, movement) in effect.movements.iter().filter(|it| it.0 < args.len()) {
                    let found = Found { movement, place: (at, param), arms: arms.clone() };
                    self.add(&args[param], scope, found);
                }
            }
            if let StmtKind::Spawn(spawn, _) = &stmt.kind {
                for (place, (field, value)) in spawn.fields.iter().enumerate() {
                    let value = self.given_to(*field, value);
                    if value.local().is_none() || self.schema[*field].collection.is_some() {
                        continue;
                    }
                    let places = self.schema[*field].constraint.places;
                    let movement = Movement { is_debit: false, places };
                    self.add(
                        value,
                        scope,
                        Found { movement, place: (at, place), arms: arms.clone() },
                    );
                }
            }
            for (arm, inner) in stmt.blocks().into_iter().enumerate() {
                with_stack(|| match &stmt.kind {
                    _ if stores_all_keys(inner) => self.block(inner, scope, arms),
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
                    StmtKind::Assign(_)
                    | StmtKind::Let(..)
                    | StmtKind::Repeat { .. }
                    | StmtKind::Scope(_)
                    | StmtKind::Call(..)
                    | StmtKind::Spawn(..)
                    | StmtKind::Destroy(_)
                    | StmtKind::Log(_)
                    | StmtKind::Emit(..)
                    | StmtKind::Dispatch(..)
                    | StmtKind::Command(..) => self.block(inner, at, arms),
                });
            }
        }
    }

    /// Ends the groups whose amounts read what `assign` stores, in every row that has computed them.
    fn end_readers(&mut self, assign: &Assign, scope: usize, arms: &[(usize, usize)]) {
        let readers = self.readers.get(&assign.field).into_iter().flatten().rev();
        let ended = readers.take(MOST_NEIGHBOURS).filter(|reader| {
            let last = self.groups[reader.group].1.last();
            reader.scope == scope
                && assign.is_target(&reader.read)
                && last.is_some_and(|last| last.arms.starts_with(arms))
        });
        self.ended.extend(ended.map(|reader| reader.group));
    }

    /// Returns what a `spawn` gives to a field, given the `value` of one of its columns. For a keyed
    /// field, that is an element of the list, which has been checked or padded to the number of keys.
    fn given_to<'e>(&self, column: FieldId, value: &'e Expr) -> &'e Expr {
        let list = match &value.kind {
            ExprKind::Builtin(builtin, args) if std::ptr::eq(*builtin, &table::ELEMENT) => &args[0],
            _ => return value,
        };
        match &list.kind {
            _ if self.schema[column].keyed.is_none() => value,
            ExprKind::Builtin(builtin, args) if std::ptr::eq(*builtin, &table::OF_LENGTH) => {
                &args[0]
            }
            ExprKind::Let(bindings, _) if let [(_, given)] = &bindings[..] => given,
            _ => value,
        }
    }

    fn add(&mut self, mut amount: &Expr, scope: usize, mut found: Found) {
        if let ExprKind::Arith(Arith::Sub, pair) = &amount.kind
            && pair[0].number() == Some(0.0)
        {
            (amount, found.movement.is_debit) = (&pair[1], !found.movement.is_debit);
        }
        // A debit from a field that is not rounded has no rounding error, so it is ignored.
        let is_numeric = *amount.ty.element().unwrap_or(&amount.ty) == Type::Number;
        if !is_numeric || found.movement.is_debit && found.movement.places.is_none() {
            return;
        }
        let local = amount.local().map(|local| self.locals.original(local));
        let key = Amount {
            shape: self.locals.shape_of(amount),
            scope: if local.is_some() { 0 } else { scope },
            arm: amount.literal().and(found.arms.last().copied()),
        };
        let next = self.groups.len();
        let group = self.by_amount.entry(key).or_insert(next);
        if self.ended.contains(group) {
            *group = next;
        }
        let group = *group;
        if group == next {
            self.groups.push((local, Vec::new()));
            amount.walk(&mut |part| {
                if let ExprKind::Field(owner, field) = &part.kind
                    && owner.cost.size <= LONGEST_PATH
                {
                    let reader = Reader { read: part.clone(), group, scope };
                    self.readers.entry(*field).or_default().push(reader);
                }
            });
        }
        self.groups[group].1.push(found);
    }
}

/// Returns whether `block` is a part of what an assignment to all keys has been turned into.
fn stores_all_keys(block: &[Stmt]) -> bool {
    let last = |block: &[Stmt]| {
        let kind = block.last().map(|stmt| &stmt.kind);
        matches!(kind, Some(StmtKind::Assign(assign)) if assign.for_all_keys.is_some())
    };
    last(block)
        || matches!(block.last(), Some(Stmt { kind: StmtKind::Scope(keys), .. }) if last(&keys.body))
}

/// Returns the indexes of the nearby movements that can run for the same row as `group[at]`,
/// including `at` itself.
fn companions(group: &[Found], at: usize) -> impl Iterator<Item = usize> {
    let near = at.saturating_sub(MOST_NEIGHBOURS)..group.len().min(at + MOST_NEIGHBOURS + 1);
    near.filter(move |&other| !group[at].excludes(&group[other]))
}

/// Returns the indexes of the movements that can be the other side of `group[at]`: credits for a
/// debit, and debits for a credit.
fn counterparts(group: &[Found], at: usize) -> impl Iterator<Item = usize> {
    let is_debit = group[at].movement.is_debit;
    companions(group, at).filter(move |&other| group[other].movement.is_debit != is_debit)
}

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
    /// credits of its parameters, each with the parameter's index, as a caller may match them.
    pub(crate) fn round_payments(
        &mut self,
        body: &mut [Stmt],
        params: usize,
    ) -> Vec<(usize, Movement)> {
        let mut survey = Survey {
            schema: self.schema,
            locals: self.locals,
            statements: 0,
            groups: Vec::new(),
            by_amount: Map::default(),
            readers: Map::default(),
            ended: BTreeSet::new(),
        };
        survey.block(body, 0, &Rc::default());
        let (mut roundings, mut unpaired) = (Map::default(), Vec::new());
        for (local, group) in &survey.groups {
            let param = local.map(|local| local.0 as usize).filter(|&param| param < params);
            for payment in payments(group) {
                if let [alone] = payment[..] {
                    unpaired.extend(param.map(|param| (param, group[alone].movement)));
                } else if let Some(common) = common_places(group, &payment) {
                    let rounding =
                        |&at: &usize| Some((group[at].place, places_of(group, at, common)?));
                    roundings.extend(payment.iter().filter_map(rounding));
                }
            }
        }
        let mut at = 0;
        Stmt::walk_mut(body, &mut |stmt| {
            at += 1;
            match &mut stmt.kind {
                StmtKind::Assign(assign) if let Some(&places) = roundings.get(&(at, 0)) => {
                    self.round_amount(assign, places)
                }
                StmtKind::Call(_, args) => self.round_values(args.iter_mut(), at, &roundings),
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
                | StmtKind::Dispatch(..)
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

    fn round_amount(&mut self, assign: &mut Assign, places: u8) {
        assign.value = match assign.value.as_sum().filter(|_| assign.op.is_none()) {
            Some((op, [first, second])) => {
                let (old, amount) =
                    if assign.is_target(first) { (first, second) } else { (second, first) };
                let amount = self.rounded(amount.clone(), places);
                self.operate(op, old.clone(), amount, assign.value.span)
            }
            None => self.rounded(assign.value.clone(), places),
        };
    }
}
