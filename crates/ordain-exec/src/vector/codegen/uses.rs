//! Finds the readers of each value, which decide where the value has to be kept.

use super::schedule::Task;
use crate::Map;
use crate::vector::ir::graph::{Class, Level, Node, Op, Pure, Val, Write};

#[derive(Clone, Copy, Default)]
pub struct Use {
    pub readers: u32,
    pub last_reader: Option<Val>,
    /// Whether the value is read outside the chain that computes it.
    pub leaves_chain: bool,
    /// Whether a statement runs between the value and a reader, or a fault snapshot reads the
    /// value. Either way, it cannot be deferred to its reader.
    pub must_wait: bool,
    /// Whether some reader cannot read masks, so that a bool must also be saved as words.
    pub as_words: bool,
}

pub struct Uses {
    values: Vec<Use>,
    /// The last statement that works on each mask.
    masks: Map<usize, Val>,
}

impl Uses {
    pub fn new(nodes: &[Node], tasks: &[Task], outputs: &[Val]) -> Self {
        // `made_at` holds, for each value, the index of its task and the number of earlier
        // statements.
        let (mut made_at, mut statements) = (vec![(usize::MAX, 0); nodes.len()], 0);
        let (mut uses, mut masks) = (vec![Use::default(); nodes.len()], Map::default());
        outputs.iter().for_each(|output| uses[output.0].leaves_chain = true);
        for (at, task) in tasks.iter().enumerate() {
            let (values, is_chain) = match task {
                Task::Chain(members) => (&members[..], true),
                Task::Kernel(value) => (std::slice::from_ref(value), false),
            };
            for value in values {
                let node = &nodes[value.0];
                for (place, arg) in node.args.iter().enumerate() {
                    let is_for_fault = matches!(node.op, Op::Write(_)) && place > 0;
                    let reads_masks = is_chain && (is_for_fault || reads_condition(node, place));
                    let used = &mut uses[arg.0];
                    (used.readers, used.last_reader) = (used.readers + 1, Some(*value));
                    used.leaves_chain |= made_at[arg.0].0 != at;
                    used.must_wait |= is_for_fault || made_at[arg.0].1 != statements;
                    used.as_words |= !reads_masks || nodes[arg.0].level == Level::Uniform;
                }
                made_at[value.0] = (at, statements);
                if let Op::Write(write) = node.op {
                    statements += 1;
                    masks.extend(write.mask().map(|mask| (mask, *value)));
                }
            }
        }
        Self { values: uses, masks }
    }

    pub fn of(&self, value: Val) -> Use {
        self.values[value.0]
    }

    pub fn last_of_mask(&self, mask: usize) -> Option<Val> {
        self.masks.get(&mask).copied()
    }
}

/// Returns whether a chained node reads its word argument at index `place` as masks.
fn reads_condition(node: &Node, place: usize) -> bool {
    match node.op {
        Op::Pure(Pure::Select) => place == 0,
        Op::Pure(Pure::Taint) => node.class == Class::Number,
        Op::Pure(Pure::Logic) | Op::Write(Write::Check { .. } | Write::Branch { .. }) => true,
        _ => false,
    }
}
