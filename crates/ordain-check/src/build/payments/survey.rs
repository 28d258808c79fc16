//! Finds the debits and credits of a declaration, and groups those that move the same amount.

use std::collections::BTreeSet;
use std::rc::Rc;

use ordain_builtins::table::paper;
use ordain_builtins::{Arith, table};
use ordain_syntax::{Span, with_stack};

use super::{FIRE_OFFSET, FiredPayments};
use crate::build::{Builder, Locals};
use crate::tree::shape::Shape;
use crate::tree::{
    Assign, Carrier, Command, Dispatch, Expr, ExprKind, Local, Movement, Source, Stmt, StmtKind,
};
use crate::{FieldId, KEPT_LET, Map, Schema, Type};

/// A debit or credit is matched with at most this many others before it and after it, so that
/// checking a huge rule does not take quadratic time.
const MOST_NEIGHBOURS: usize = 64;
/// A read is compared with later stores only if its entity has at most this many nodes.
const LONGEST_PATH: u32 = 8;

/// A sum or a product of more parts than this is taken as a whole.
const MOST_PARTS: usize = 16;

/// A debit or credit of an amount, with its position in the declaration.
pub struct Found {
    pub movement: Movement,
    /// The number of the statement in source order, and the index of the call argument or spawned
    /// field. For an assignment, the index is 0 for its whole amount, and counts from 1 for its terms.
    pub place: (usize, usize),
    /// Whether the amount is one term of a sum.
    is_term: bool,
    /// The enclosing `if` arms, outermost first, as pairs of statement number and arm index.
    arms: Rc<[(usize, usize)]>,
}

impl Found {
    /// Whether no row runs both `self` and `other`. That is so in different arms of one `if`. It is
    /// also so for two movements of one call's argument, or the effect would have paired them itself.
    fn excludes(&self, other: &Self) -> bool {
        let first_difference = self.arms.iter().zip(other.arms.iter()).find(|(a, b)| a != b);
        first_difference.is_some_and(|(a, b)| a.0 == b.0)
            || self.place == other.place && self.movement != other.movement
    }
}

/// The key by which debits and credits are grouped. Those with equal keys move the same amount.
#[derive(PartialEq, Eq, Hash)]
struct Amount {
    /// The shapes of its factors, sorted.
    factors: Vec<Shape>,
    /// The statement number of the scope that evaluates the amount, as one formula may have
    /// different values in different scopes. It is 0 if the amount is a variable.
    scope: usize,
    /// The innermost enclosing `if` arm, if the amount is a literal. An equal number in another arm
    /// is more likely a coincidence than the other side of a payment.
    arm: Option<(usize, usize)>,
}

/// Collects the debits and credits of one declaration, grouped by amount.
pub struct Survey<'s> {
    schema: &'s Schema,
    locals: &'s Locals,
    statements: usize,
    params: usize,
    /// What the options do with the parameters and `let`s, if the declaration is an event's statements.
    option_movements: &'s [(Carrier, Movement)],
    fired: &'s FiredPayments,
    /// The place that stands for each of those in `groups`.
    pub option_places: Vec<((Carrier, Movement), (usize, usize))>,
    pub groups: Vec<(Option<Carrier>, Vec<Found>)>,
    /// The number of terms of each statement whose amount is a sum.
    pub terms: Map<usize, usize>,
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

impl<'s> Survey<'s> {
    pub fn of(
        build: &'s Builder,
        body: &[Stmt],
        params: usize,
        option_movements: &'s [(Carrier, Movement)],
        fired: &'s FiredPayments,
    ) -> Self {
        let mut survey = Self {
            schema: build.schema,
            locals: build.locals,
            statements: 0,
            params,
            option_movements,
            fired,
            option_places: Vec::new(),
            terms: Map::default(),
            groups: Vec::new(),
            by_amount: Map::default(),
            readers: Map::default(),
            ended: BTreeSet::new(),
        };
        for param in 0..params {
            let amount =
                Expr::new(ExprKind::Local(Local(param as u32)), Type::Number, Span::default());
            survey.add_options(Carrier::Param(param), &amount, (0, 0), &[]);
        }
        survey.block(body, 0, &Rc::default());
        survey.keep_split_payments();
        survey
    }

    fn block(&mut self, block: &[Stmt], scope: usize, arms: &Rc<[(usize, usize)]>) {
        for stmt in block {
            self.statements += 1;
            let at = self.statements;
            self.statement(stmt, (at, scope), arms);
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

    /// Adds the movements of the statement with the number `at`, but not those of its blocks.
    fn statement(&mut self, stmt: &Stmt, (at, scope): (usize, usize), arms: &Rc<[(usize, usize)]>) {
        let found = |index, movement| Found {
            movement,
            place: (at, index),
            is_term: false,
            arms: arms.clone(),
        };
        match &stmt.kind {
            StmtKind::Assign(assign) => {
                let places = self.schema[assign.field].constraint.places;
                if let Some((amount, is_debit)) = assign.amount() {
                    self.add(amount, scope, found(0, Movement { is_debit, places }));
                    let terms = terms_of(amount).filter(|_| assign.for_all_keys.is_none());
                    self.terms.extend(terms.as_ref().map(|terms| (at, terms.len())));
                    for (index, (term, is_subtracted)) in (1..).zip(terms.into_iter().flatten()) {
                        let movement = Movement { is_debit: is_debit != is_subtracted, places };
                        self.add(term, scope, Found { is_term: true, ..found(index, movement) });
                    }
                }
                self.add_options(Carrier::EventLet(assign.field), &assign.value, (at, scope), arms);
                self.end_readers(assign, scope, arms);
            }
            StmtKind::Call(effect, args) => {
                for (param, movement) in movements_of_arguments(&effect.movements, args) {
                    self.add(&args[param], scope, found(param, movement));
                }
            }
            StmtKind::Command(Command::Fire(event), args) => {
                let args = &args[FIRE_OFFSET..];
                for (param, movement) in movements_of_arguments(self.fired.movements(*event), args)
                {
                    self.add(&args[param], scope, found(param, movement));
                }
            }
            StmtKind::Dispatch(dispatch, args) if !matches!(**dispatch, Dispatch::Pick(..)) => {
                let all = dispatch
                    .effects()
                    .flat_map(|effect| movements_of_arguments(&effect.movements, args));
                for (param, movement) in BTreeSet::from_iter(all) {
                    self.add(&args[param], scope, found(param, movement));
                }
            }
            StmtKind::Spawn(spawn, _) => {
                for (index, (field, value)) in spawn.fields.iter().enumerate() {
                    let value = self.given_to(*field, value);
                    if value.local().is_some() && self.schema[*field].collection.is_none() {
                        let places = self.schema[*field].constraint.places;
                        self.add(value, scope, found(index, Movement { is_debit: false, places }));
                    }
                }
            }
            StmtKind::Let(..)
            | StmtKind::If { .. }
            | StmtKind::Repeat { .. }
            | StmtKind::Scope(_)
            | StmtKind::Destroy(_)
            | StmtKind::Log(_)
            | StmtKind::Emit(..)
            | StmtKind::Dispatch(..)
            | StmtKind::Command(..) => {}
        }
    }

    /// Adds the movements that an event's options make of `amount`, which `carrier` brings to them.
    fn add_options(
        &mut self,
        carrier: Carrier,
        amount: &Expr,
        (at, scope): (usize, usize),
        arms: &[(usize, usize)],
    ) {
        for (index, &(own, movement)) in (1..).zip(self.option_movements) {
            if own == carrier {
                // Only one option is taken, so each counts as an arm.
                let (place, arms) =
                    ((at, index), arms.iter().copied().chain([(at, index)]).collect());
                self.add(amount, scope, Found { movement, place, is_term: false, arms });
                self.option_places.push(((carrier, movement), place));
            }
        }
    }

    /// Keeps the terms of a sum only if the sum as a whole has no counterpart, and each term is the
    /// whole amount of one. Any other sum is a single amount, which its store rounds once.
    fn keep_split_payments(&mut self) {
        let mut paired_terms = Map::<usize, usize>::default();
        let mut paired_wholes = BTreeSet::new();
        for (_, group) in &self.groups {
            for (at, found) in group.iter().enumerate() {
                if counterparts(group, at).all(|other| group[other].is_term) {
                    continue;
                } else if found.is_term {
                    *paired_terms.entry(found.place.0).or_default() += 1;
                } else {
                    paired_wholes.insert(found.place.0);
                }
            }
        }
        let is_split = |statement| {
            !paired_wholes.contains(&statement)
                && paired_terms.get(&statement) == self.terms.get(&statement)
        };
        for (_, group) in &mut self.groups {
            group.retain(|found| !found.is_term || is_split(found.place.0));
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
        if !is_numeric(amount) || found.movement.is_debit && found.movement.places.is_none() {
            return;
        }
        let local = amount.local().map(|local| self.locals.original(local));
        let mut factors =
            Vec::from_iter(factors_of(amount).into_iter().map(|it| self.locals.shape_of(it)));
        factors.sort();
        let key = Amount {
            factors,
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
            let carrier = match (local, &amount.kind) {
                (Some(Local(param)), _) if (param as usize) < self.params => {
                    Some(Carrier::Param(param as usize))
                }
                (_, &ExprKind::Field(_, field))
                    if self.schema[field].name.starts_with(KEPT_LET) =>
                {
                    Some(Carrier::EventLet(field))
                }
                _ => None,
            };
            self.groups.push((carrier, Vec::new()));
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

/// Whether `amount` is a number, or a list with one for each key.
pub fn is_numeric(amount: &Expr) -> bool {
    *amount.ty.element().unwrap_or(&amount.ty) == Type::Number
}

/// Returns the movements of an effect's parameters, each with the index of its argument.
fn movements_of_arguments(
    movements: &[(Carrier, Movement)],
    args: &[Expr],
) -> impl Iterator<Item = (usize, Movement)> {
    movements.iter().filter_map(|&(carrier, movement)| match carrier {
        Carrier::Param(param) => (param < args.len()).then_some((param, movement)),
        Carrier::EventLet(_) => None,
    })
}

/// Returns the terms of a sum from left to right, each with `true` if it is subtracted. Returns `None`
/// for anything else. A sum with a literal gives `None` too, as equal literals are often unrelated.
pub fn terms_of(amount: &Expr) -> Option<Vec<(&Expr, bool)>> {
    let (mut open, mut terms) = (vec![(amount, false)], Vec::new());
    while let Some((part, is_subtracted)) = open.pop() {
        match part.as_sum() {
            _ if part.literal().is_some() || open.len() + terms.len() >= MOST_PARTS => return None,
            Some((op, [a, b])) => {
                open.extend([(b, is_subtracted != (op == Arith::Sub)), (a, is_subtracted)])
            }
            None => terms.push((part, is_subtracted)),
        }
    }
    (terms.len() > 1).then_some(terms)
}

/// Returns the factors of a product, or else just `amount`.
fn factors_of(amount: &Expr) -> Vec<&Expr> {
    let (mut open, mut factors) = (vec![amount], Vec::new());
    while let Some(part) = open.pop() {
        match &part.args_of(&paper::EXACT).map_or(part, |args| &args[0]).kind {
            ExprKind::Arith(Arith::Mul, pair) if open.len() + factors.len() < MOST_PARTS => {
                open.extend(&pair[..])
            }
            _ => factors.push(part),
        }
    }
    factors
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
pub fn companions(group: &[Found], at: usize) -> impl Iterator<Item = usize> {
    let near = at.saturating_sub(MOST_NEIGHBOURS)..group.len().min(at + MOST_NEIGHBOURS + 1);
    near.filter(move |&other| !group[at].excludes(&group[other]))
}

/// Returns the indexes of the movements that can be the other side of `group[at]`: credits for a
/// debit, and debits for a credit.
pub fn counterparts(group: &[Found], at: usize) -> impl Iterator<Item = usize> {
    let is_debit = group[at].movement.is_debit;
    companions(group, at).filter(move |&other| group[other].movement.is_debit != is_debit)
}
