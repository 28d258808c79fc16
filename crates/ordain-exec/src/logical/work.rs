//! The price of each kind of work, in steps. The checker prices the nodes of expressions.
//!
//! Both branches of an `if` count for every row, so the charge is known before the block starts,
//! whichever evaluator runs it.

use std::sync::Arc;

use ordain_builtins::{Limit, Meter};
use ordain_check::tree::Function;
use ordain_check::{KindId, Schema};

use super::{Action, Block, Operand, Scope, Source, Stmt};
use crate::frame::Layout;
use crate::settings::FEW_ROWS;

/// The price of starting a statement: `START_ONE` for a single row, `START_MANY` for a frame.
const START_ONE: u64 = 16;
const START_MANY: u64 = 600;

/// The price of copying a row, or one of its variables, from one frame to another.
const MOVE: u64 = 4;

const SCATTERED_STORE: u64 = 24;
const SPAWN_FIELD: u64 = 12;
const SPAWN: u64 = 140;
const KEY: u64 = 600;
const DESTROY: u64 = 60;
const MESSAGE: u64 = 600;
/// The price of a random access to an entity in its table.
pub const SCATTERED_READ: u64 = 8;
/// The price of checking one value for destroyed entities.
pub const FORGET: u64 = 4;
/// The price of recording an entity that a reaction may run for.
pub const NOTE_FOR_REACTION: u64 = 40;
/// The price of visiting one modifier that an entity holds. `STACK` is for one of its stacks.
pub const HELD_MODIFIER: u64 = 4;
pub const STACK: u64 = 64;
/// The price of testing whether a pending event is due. `OPTION` is for weighing one of its
/// options.
pub const PENDING_EVENT: u64 = 4;
pub const OPTION: u64 = 40;
/// The prices in a graph search of visiting an entity, of examining one successor (`EDGE`), and of
/// using the priority queue for a cheapest path (`QUEUED`).
pub const VISIT: u64 = 16;
pub const EDGE: u64 = 2;
pub const QUEUED: u64 = 32;
/// The price of copying one element of a set or a list, to detect a change later.
pub const COPIED_ELEMENT: u64 = 32;
/// The price of comparing a value with its bounds.
pub const BOUND: u64 = 4;
/// The price of one random draw in the lottery that picks the entities for an event.
pub const LOTTERY_DRAW: u64 = 80;
/// The price of an entity's turn in a `take`, and of trying one value of an action's parameter.
pub const TURN: u64 = 64;
pub const OFFER: u64 = 8;

/// The price of keeping an open offer for `take any`, and of listing an offer for the host. Each is
/// about a step for each byte, so that the work limit also bounds memory.
pub const CANDIDATE: u64 = 96;
pub const LISTED_OFFER: u64 = 256;

/// The price of looking for reasons in one part of a condition.
pub const REASON: u64 = 8;

/// The price of each tick that a test runs. Such a tick has its own budget, so this price only
/// limits the number of ticks.
pub const TEST_TICK: u64 = 2000;

#[derive(Clone, Copy, Default)]
pub struct Charge {
    /// The steps for each row of a frame.
    pub per_row: u64,
    /// The fixed steps for a frame, whatever its size.
    per_frame: u64,
    /// The steps for a row that runs alone in the row evaluator.
    alone: u64,
}

impl Charge {
    #[inline]
    pub fn for_rows(self, rows: usize) -> u64 {
        match rows {
            0 => 0,
            1 => self.alone + START_ONE,
            2..FEW_ROWS => rows as u64 * self.alone + self.per_frame + START_MANY,
            _ => (rows as u64)
                .saturating_mul(self.per_row + 1)
                .saturating_add(self.per_frame + START_MANY),
        }
    }
}

pub fn of_block(stmts: &[Arc<Stmt>], schema: &Schema, layout: Layout) -> Charge {
    let mut charge = Charge::default();
    for stmt in stmts {
        let (operands, own, inner) = parts(stmt, schema, layout);
        charge.per_row +=
            own + operands.iter().map(|operand| u64::from(operand.cost.steps)).sum::<u64>();
        charge.alone +=
            own + operands.iter().map(|operand| operand.row_steps() * 2 / 3).sum::<u64>();
        charge.alone += match stmt.action {
            Action::Scope(_) => START_MANY / 2,
            Action::Call(..) => 3 * START_ONE,
            Action::Assign(_)
            | Action::Let(..)
            | Action::If { .. }
            | Action::Repeat { .. }
            | Action::Spawn(..)
            | Action::Destroy(..)
            | Action::Message(..)
            | Action::Dispatch(..)
            | Action::Command(..) => START_ONE,
        };
        charge.per_frame += START_MANY;
        for block in inner {
            charge.per_row += block.charge.per_row;
            charge.per_frame += block.charge.per_frame + START_MANY;
            charge.alone += block.charge.alone;
        }
    }
    charge
}

/// Returns the expressions that a statement computes for each row, its own steps per row, and the
/// nested blocks that are charged with it.
fn parts<'a>(
    stmt: &'a Stmt,
    schema: &Schema,
    layout: Layout,
) -> (Vec<&'a Operand>, u64, Vec<&'a Arc<Block>>) {
    let moving = MOVE * (1 + stmt.uses.len() as u64);
    let (operands, own): (Vec<&Operand>, u64) = match &stmt.action {
        Action::Assign(assign) => {
            let is_own = assign.entity.local().is_some_and(|local| layout.is_subject(local));
            let is_sum = assign.op.is_some() && assign.entity.cost.is_plain;
            let store = if !schema.is_plain(assign.field) || schema[assign.field].is_watched {
                4 * SCATTERED_STORE
            } else if is_own {
                2
            } else if is_sum {
                SCATTERED_STORE / 4
            } else {
                SCATTERED_STORE
            };
            (assign.operands().collect(), store)
        }
        // A `let` may store a value for every row. It costs a step per byte, so that the work limit
        // also bounds memory.
        Action::Let(_, value) => (vec![value], if value.ty.is_scalar() { 8 } else { 24 }),
        Action::If { arms, otherwise } => {
            let blocks = arms.iter().map(|(_, block)| block).chain([otherwise]).collect();
            return (
                arms.iter().map(|(condition, _)| condition).collect(),
                MOVE * arms.len() as u64,
                blocks,
            );
        }
        Action::Repeat { count, .. } => (vec![count], moving),
        Action::Scope(scope) => {
            let (source, own) = match &scope.source {
                Source::Entities(_, probe) => (probe.iter().collect(), SCATTERED_STORE),
                Source::Link(value) | Source::List(value) => (vec![value], MOVE),
                // An entity that `ensure` has to create is charged for when it is created.
                Source::Ensure(spawn) => (spawn.values.iter().collect::<Vec<_>>(), SPAWN),
            };
            (source.into_iter().chain(&scope.limit).collect(), own + 2 * moving)
        }
        Action::Call(_, routine, args) => {
            let body = Vec::from_iter(routine.is_inlined().then_some(&routine.body));
            return (args.iter().collect(), 2 * MOVE * args.len() as u64, body);
        }
        Action::Spawn(spawn, _) => (spawn.values.iter().collect(), spawning(schema, spawn.kind)),
        Action::Destroy(kind, entity) => (
            vec![entity],
            DESTROY + (schema[*kind].fields.len() + schema[*kind].incoming.len() / 8) as u64,
        ),
        Action::Dispatch(_, args) => (args.iter().collect(), 2 * MOVE * args.len() as u64),
        Action::Message(_, args) => (args.iter().collect(), MESSAGE),
        Action::Command(command, args) if !command.fields().is_empty() => {
            (args.iter().collect(), SCATTERED_STORE * command.fields().len() as u64)
        }
        Action::Command(_, args) => {
            (args.iter().collect(), 3 * SPAWN + 4 * SPAWN_FIELD * args.len() as u64)
        }
    };
    (operands, own, Vec::new())
}

/// The steps of creating an entity, with its entries in the indexes.
pub fn spawning(schema: &Schema, kind: KindId) -> u64 {
    let links = u64::from(schema[kind].parent.is_some()) + 2 * u64::from(schema.is_tree(kind));
    let key = if schema[kind].key.is_empty() { 0 } else { KEY };
    SPAWN * (1 + links) + SPAWN_FIELD * schema[kind].fields.len() as u64 + key
}

/// The steps of testing one candidate of a scope.
pub fn of_candidate(scope: &Scope) -> u64 {
    2 + scope.filter.as_ref().map_or(0, |filter| u64::from(filter.cost.steps))
}

/// The steps of listing and testing one element of a scope over a list or a whole kind.
pub fn of_element(scope: &Scope) -> u64 {
    match scope.source {
        Source::List(_) => {
            Meter::ELEMENT + scope.filter.as_ref().map_or(0, |filter| u64::from(filter.cost.steps))
        }
        Source::Entities(..) | Source::Link(_) | Source::Ensure(_) => of_candidate(scope),
    }
}

/// Returns the steps of looking up and running one line of a modifier.
pub fn of_line(line: &Function) -> u64 {
    MOVE + line.body.row_steps() / 2
}

/// Charges for selecting and sorting the first `kept` of `rows` rows.
pub fn charge_order(meter: &mut Meter, rows: usize, kept: usize) -> Result<(), Limit> {
    if kept < rows {
        meter.charge_each(rows, 2)?;
    }
    meter.charge_sort(kept.min(rows))
}

/// The steps of undoing an action. The rest of its cost follows the changes, which have been charged.
pub const UNDOING: u64 = START_MANY;
