//! Groups the nodes of a graph into chains, and orders the chains and kernels for execution.
//!
//! A node that needs its own kernel is hoisted before the chain that is being built, unless it
//! depends on that chain, in which case it ends the chain.

use std::collections::BTreeSet;

use ordain_builtins::{Arith, Compare};
use ordain_check::FieldId;

use crate::vector::ir::graph::{Class, Level, Node, Op, Pure, Val, Write};
use crate::vector::vm::Instr;

/// The approximate limit on a chain's nodes. Kernels hoisted before a chain hold their registers
/// until it ends, so a longer chain would need too many.
const LONGEST_CHAIN: usize = 128;
/// The most columns that a chain stores into. A chain walks all its columns at once, and the
/// processor prefetches only so many.
const MOST_STORED: usize = 6;

pub enum Task {
    Kernel(Val),
    Chain(Vec<Val>),
}

/// Whether a node can be among the instructions of a chain.
fn is_chained(nodes: &[Node], node: &Node) -> bool {
    let first = || &nodes[node.args[0].0];
    match node.op {
        Op::Pure(Pure::Arith(_) | Pure::Logic) => true,
        Op::Pure(Pure::Guarded(op)) => !matches!(op, Arith::Rem | Arith::Pow),
        Op::Pure(Pure::Math(math)) => Instr::of_function(math.0, &node.args, nodes).is_some(),
        Op::Pure(Pure::Select | Pure::Taint | Pure::Copy) => node.class == Class::Number,
        Op::Pure(Pure::Compare(op)) => {
            first().class == Class::Number || matches!(op, Compare::Eq | Compare::Ne)
        }
        Op::Write(Write::Store { .. }) => first().class == Class::Number,
        // The totals show more quickly whether any row has faulted.
        Op::Write(Write::Check { .. }) => !matches!(first().op, Op::Pure(Pure::Totalled(_))),
        Op::Write(Write::Branch { .. } | Write::Fork { .. }) => true,
        _ => false,
    }
}

/// Returns whether a node can always be hoisted before the current chain, and is cheap enough to
/// run even if no row takes its branch.
fn goes_first(node: &Node) -> bool {
    match node.op {
        _ if node.level == Level::Uniform => true,
        Op::Pure(Pure::Math(_) | Pure::Lookup(..) | Pure::Guarded(Arith::Rem | Arith::Pow)) => {
            false
        }
        Op::Pure(Pure::Spread | Pure::Column(..) | Pure::Own(_)) => true,
        Op::Pure(Pure::Subject | Pure::SubjectId(_)) => true,
        Op::Pure(_) => node.level == Level::Group,
        _ => false,
    }
}

/// The number of nodes from an `Enter` to its `Leave`, if they can all be in one chain.
fn short_branch(nodes: &[Node], from_enter: &[Val]) -> Option<usize> {
    let mut depth = 0;
    for (at, node) in from_enter.iter().map(|it| &nodes[it.0]).enumerate().take(LONGEST_CHAIN) {
        match node.op {
            Op::Write(Write::Enter { .. }) => depth += 1,
            Op::Write(Write::Leave) if depth == 1 => return Some(at + 1),
            Op::Write(Write::Leave) => depth -= 1,
            _ if is_chained(nodes, node) || goes_first(node) => {}
            _ => break,
        }
    }
    None
}

#[derive(Default)]
struct Schedule {
    tasks: Vec<Task>,
    /// The chains that are being built: one of group-level nodes, which runs first, and one of
    /// row-level nodes.
    of_groups: Vec<Val>,
    of_rows: Vec<Val>,
    stored: BTreeSet<FieldId>,
}

impl Schedule {
    fn close_groups(&mut self) {
        let chain = std::mem::take(&mut self.of_groups);
        self.tasks.extend((!chain.is_empty()).then_some(Task::Chain(chain)));
    }

    fn close(&mut self) {
        self.close_groups();
        let chain = std::mem::take(&mut self.of_rows);
        self.tasks.extend((!chain.is_empty()).then_some(Task::Chain(chain)));
        self.stored.clear();
    }

    fn waits_for_chain(&self, nodes: &[Node], node: &Node) -> bool {
        matches!(node.op, Op::Write(_))
            || node.args.iter().any(|arg| match nodes[arg.0].op {
                Op::Pure(Pure::Column(field, _)) => self.stored.contains(&field),
                _ => self.of_rows.binary_search(arg).is_ok(),
            })
    }
}

/// Returns the chains and kernels for the live nodes, in execution order. Constants and columns
/// need no task.
pub fn schedule(nodes: &[Node], live: &[Val]) -> Vec<Task> {
    let (mut schedule, mut branch_end) = (Schedule::default(), 0);
    for (at, &value) in live.iter().enumerate() {
        let node = &nodes[value.0];
        if at >= branch_end {
            if schedule.of_rows.len() + schedule.of_groups.len() >= LONGEST_CHAIN
                || schedule.stored.len() >= MOST_STORED
            {
                schedule.close();
            }
            if let Op::Write(Write::Enter { .. }) = node.op {
                branch_end = at + short_branch(nodes, &live[at..]).unwrap_or(0);
            }
        }
        let is_chained = match node.op {
            Op::Pure(Pure::Constant(_) | Pure::Column(..)) => continue,
            Op::Write(Write::Enter { .. } | Write::Leave) => at < branch_end,
            _ => is_chained(nodes, node),
        };
        match (node.level, is_chained) {
            (Level::Uniform, true) => schedule.tasks.push(Task::Chain(vec![value])),
            (Level::Uniform, false) => schedule.tasks.push(Task::Kernel(value)),
            (Level::Group, true) => schedule.of_groups.push(value),
            (Level::Row, true) => {
                if let Op::Write(Write::Store { field, .. }) = node.op {
                    schedule.stored.insert(field);
                }
                schedule.of_rows.push(value);
            }
            (_, false) => {
                match schedule.waits_for_chain(nodes, node) {
                    true => schedule.close(),
                    false => schedule.close_groups(),
                }
                schedule.tasks.push(Task::Kernel(value));
            }
        }
    }
    schedule.close();
    schedule.tasks
}
