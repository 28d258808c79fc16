//! What running a block is charged. Both branches of an `if` count for every row, so the charge is
//! known before the block starts, whichever evaluator runs it.

use ordain_check::{KindId, Schema};

use super::{Action, Block, Eval, Origin, Step};
use crate::frame::Layout;
use crate::options::FEW_ROWS;

/// Starting a statement, for a single row and for a frame.
const START_ONE: u64 = 16;
const START_MANY: u64 = 600;

/// Moving a row from one frame to another, and each variable with it.
const MOVE: u64 = 4;

const SCATTERED_STORE: u64 = 24;
const SPAWN_FIELD: u64 = 12;
const SPAWN: u64 = 140;
const KEY: u64 = 600;
const DESTROY: u64 = 60;
const MESSAGE: u64 = 600;

#[derive(Clone, Copy, Default)]
pub struct Charge {
    /// For each row of a frame.
    pub per_row: u64,
    /// For a frame, whatever its size.
    per_frame: u64,
    /// For a single row.
    alone: u64,
}

impl Charge {
    /// At least the charge for so many rows or fewer.
    pub fn up_to(self, rows: usize) -> u64 {
        self.for_rows(rows).max(self.for_rows(FEW_ROWS - 1))
    }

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

pub fn of(steps: &[Step], schema: &Schema, layout: Layout) -> Charge {
    let mut charge = Charge::default();
    for step in steps {
        let (evals, own, inner) = parts(step, schema, layout);
        charge.per_row +=
            own + evals.iter().map(|eval| u64::from(eval.expr.cost.steps)).sum::<u64>();
        charge.alone += own + evals.iter().map(|eval| eval.expr.row_steps() * 2 / 3).sum::<u64>();
        charge.alone += match step.action {
            Action::Scope(_) => START_MANY / 2,
            Action::Call(..) => 3 * START_ONE,
            _ => START_ONE,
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

/// The expressions that a statement computes for each row, its own steps, and its branches.
fn parts<'a>(
    step: &'a Step,
    schema: &Schema,
    layout: Layout,
) -> (Vec<&'a Eval>, u64, Vec<&'a Block>) {
    let moving = MOVE * (1 + step.uses.len() as u64);
    let (evals, own): (Vec<&Eval>, u64) = match &step.action {
        Action::Assign(assign) => {
            let is_own = assign.entity.expr.local().is_some_and(|local| layout.is_subject(local));
            let is_sum = assign.op.is_some() && assign.entity.expr.cost.is_plain;
            let store = if !schema.is_plain(assign.field) || schema[assign.field].is_watched {
                4 * SCATTERED_STORE
            } else if is_own {
                2
            } else if is_sum {
                SCATTERED_STORE / 4
            } else {
                SCATTERED_STORE
            };
            (vec![&assign.entity, &assign.value], store)
        }
        // A `let` may be kept for every row, and a step allocates under a byte.
        Action::Let(_, value) => (vec![value], if value.expr.ty.is_scalar() { 8 } else { 24 }),
        Action::If { arms, otherwise } => {
            let blocks = arms.iter().map(|(_, block)| block).chain([otherwise]).collect();
            return (
                arms.iter().map(|(condition, _)| &**condition).collect(),
                MOVE * arms.len() as u64,
                blocks,
            );
        }
        Action::Repeat { count, .. } => (vec![count], moving),
        Action::Scope(scope) => {
            let (source, own) = match &scope.from {
                Origin::Entities(_, probe) => (probe.iter().collect(), SCATTERED_STORE),
                Origin::Link(value) | Origin::List(value) => (vec![value], MOVE),
                // What is created is charged when it is.
                Origin::Ensure(spawn) => (spawn.values.iter().collect::<Vec<_>>(), SPAWN),
            };
            (source.into_iter().chain(&scope.limit).collect(), own + 2 * moving)
        }
        Action::Call(routine, args) => {
            let body = Vec::from_iter(routine.is_inlined().then_some(&routine.body));
            return (args.iter().collect(), 2 * MOVE * args.len() as u64, body);
        }
        Action::Spawn(spawn, _) => (spawn.values.iter().collect(), spawning(schema, spawn.kind)),
        Action::Destroy(kind, entity) => {
            (vec![entity], DESTROY + schema[*kind].fields.len() as u64)
        }
        Action::Tell(_, args) => (args.iter().collect(), MESSAGE),
        Action::Order(_, args) => {
            (args.iter().collect(), 3 * SPAWN + 4 * SPAWN_FIELD * args.len() as u64)
        }
    };
    (evals, own, Vec::new())
}

/// The steps of creating an entity, with its entries in the indexes.
pub fn spawning(schema: &Schema, kind: KindId) -> u64 {
    let links = u64::from(schema[kind].parent.is_some()) + 2 * u64::from(schema.is_tree(kind));
    let key = if schema[kind].key.is_empty() { 0 } else { KEY };
    SPAWN * (1 + links) + SPAWN_FIELD * schema[kind].fields.len() as u64 + key
}
