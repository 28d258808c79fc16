//! Passes over the graph: removing marks, liveness analysis, and fusing the computation of a scatter-add's terms
//! with their summation.

use ordain_builtins::Arith;

use super::graph::{Level, Node, Op, Pure, Val, Write};

/// Makes the readers of each [`Pure::Tested`] read its argument. Their bounds already show what it proves.
pub fn skip_marks(nodes: &mut [Node]) {
    for at in 0..nodes.len() {
        let (earlier, later) = nodes.split_at_mut(at);
        for arg in &mut later[0].args {
            if let Node { op: Op::Pure(Pure::Tested), args, .. } = &earlier[arg.0] {
                *arg = args[0];
            }
        }
    }
}

/// Returns how many live nodes and outputs read each node. A dead node counts 0, and a statement 1.
pub fn readers(nodes: &[Node], outputs: &[Val]) -> Vec<u32> {
    let mut readers = vec![0; nodes.len()];
    outputs.iter().for_each(|output| readers[output.0] += 1);
    for at in (0..nodes.len()).rev() {
        readers[at] += u32::from(matches!(nodes[at].op, Op::Write(_)));
        if readers[at] > 0 {
            nodes[at].args.iter().for_each(|arg| readers[arg.0] += 1);
        }
    }
    readers
}

/// Finds a scatter-add with one target per group whose term is `row value op group value`, and
/// makes one kernel both compute and sum its terms. Only the first such scatter-add is rewritten,
/// as the machine keeps one set of totals.
pub fn total_while_combining(nodes: &mut [Node]) {
    let found = nodes.iter().find_map(|node| match node.op {
        Op::Write(Write::ScatterAdd { by_group: true, .. }) => {
            Some((node.args[1], by_group(nodes, &nodes[node.args[1].0])?))
        }
        _ => None,
    });
    if let Some((terms, (op, args))) = found {
        (nodes[terms.0].op, nodes[terms.0].args) = (Op::Pure(Pure::Totalled(op)), args.into());
    }
}

/// Returns the operator and `[row value, group value]` if `node` adds, subtracts or multiplies a
/// per-row value and a per-group value.
fn by_group(nodes: &[Node], node: &Node) -> Option<(Arith, [Val; 2])> {
    let (&Op::Pure(Pure::Arith(op @ (Arith::Add | Arith::Sub | Arith::Mul))), &[left, right]) =
        (&node.op, &node.args[..])
    else {
        return None;
    };
    let mut orders = [(left, right), (right, left)].into_iter();
    let commutes = op != Arith::Sub;
    orders.by_ref().take(1 + usize::from(commutes)).find_map(|(own, spread)| {
        match &nodes[spread.0] {
            Node { op: Op::Pure(Pure::Spread), args, .. } if nodes[own.0].level == Level::Row => {
                Some((op, [own, args[0]]))
            }
            _ => None,
        }
    })
}
