//! Finds the nodes that are read, and joins the making of shared terms with their adding up.

use ordain_builtins::Arith;

use super::graph::{Level, Node, Op, Pure, Val, Write};

/// How many live nodes and outputs read each node. A dead node has none, and a statement has one.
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

/// Where rows give their group's target a term that is made of a value of the group, the loop that
/// makes the terms adds them up too. The machine keeps one set of totals.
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

/// The operation of a node, if it is of a value of each row and one of each group, and those.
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
