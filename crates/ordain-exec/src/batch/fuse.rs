//! Drops the nodes that nothing reads, and joins common pairs of operations into one kernel.

use ordain_builtins::Arith;

use super::graph::{Class, Node, Op, Pure, Val};

/// How many live nodes and outputs read each node, after fusing. A dead node has none.
pub fn fuse(nodes: &mut [Node], outputs: &[Val]) -> Vec<u32> {
    let mut readers = vec![0; nodes.len()];
    outputs.iter().for_each(|output| readers[output.0] += 1);
    for at in (0..nodes.len()).rev() {
        readers[at] += u32::from(matches!(nodes[at].op, Op::Write(_)));
        if readers[at] > 0 {
            nodes[at].args.iter().for_each(|arg| readers[arg.0] += 1);
        }
    }
    // A node with one reader is in that reader's statement, so no store comes between them.
    for at in 0..nodes.len() {
        let absorbable = |arg: Val| match &nodes[arg.0] {
            Node { op: Op::Pure(op), level, args, .. }
                if readers[arg.0] == 1 && *level == nodes[at].level =>
            {
                Some((op, &args[..]))
            }
            _ => None,
        };
        if let Some((op, args, absorbed)) =
            joined(nodes, &nodes[at], absorbable).filter(|_| readers[at] > 0)
        {
            (nodes[at].op, nodes[at].args, readers[absorbed.0]) = (Op::Pure(op), args, 0);
        }
    }
    readers
}

fn joined<'a>(
    nodes: &[Node],
    node: &Node,
    absorbable: impl Fn(Val) -> Option<(&'a Pure, &'a [Val])>,
) -> Option<(Pure, Vec<Val>, Val)> {
    match (&node.op, &node.args[..]) {
        (&Op::Pure(Pure::Arith(second)), &[left, right]) if is_quick(second) => {
            [(left, right, false), (right, left, true)].into_iter().find_map(
                |(inner, other, flipped)| {
                    let (&Pure::Arith(first), &[a, b]) = absorbable(inner)? else { return None };
                    let flipped = flipped && matches!(second, Arith::Sub | Arith::Div);
                    is_quick(first)
                        .then(|| (Pure::Pair { first, second, flipped }, vec![a, b, other], inner))
                },
            )
        }
        (Op::Pure(Pure::Select), &[condition, a, b]) if node.class == Class::Number => {
            match absorbable(condition)? {
                (&Pure::Compare(op), &[x, y]) if nodes[x.0].class == Class::Number => {
                    Some((Pure::SelectIf(op), vec![x, y, a, b], condition))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

fn is_quick(op: Arith) -> bool {
    !matches!(op, Arith::Rem | Arith::Pow)
}
