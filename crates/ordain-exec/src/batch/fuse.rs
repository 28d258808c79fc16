//! Drops the nodes that nothing reads, and joins common pairs of operations into one kernel.

use ordain_builtins::Arith;

use super::graph::{Class, Level, Node, Op, Pure, Val, Write};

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
            (nodes[at].op, nodes[at].args) = (Op::Pure(op), args);
            absorbed.into_iter().for_each(|absorbed| readers[absorbed.0] = 0);
        }
    }
    total_while_combining(nodes);
    readers
}

/// Where rows give a value that is made group by group to their group's target, the loop that makes
/// it adds it up too. The machine keeps one set of totals.
fn total_while_combining(nodes: &mut [Node]) {
    let found = nodes.iter().find_map(|node| match node.op {
        Op::Write(Write::Share { by_group: true, .. }) => match nodes[node.args[1].0].op {
            Op::Pure(Pure::ByGroup(op)) => Some((node.args[1], op)),
            _ => None,
        },
        _ => None,
    });
    if let Some((terms, op)) = found {
        nodes[terms.0].op = Op::Pure(Pure::Totalled(op));
    }
}

/// The operation and arguments that stand for a node and some of its arguments, and those arguments.
fn joined<'a>(
    nodes: &[Node],
    node: &Node,
    absorbable: impl Fn(Val) -> Option<(&'a Pure, &'a [Val])>,
) -> Option<(Pure, Vec<Val>, Vec<Val>)> {
    let arith = |value| match absorbable(value)? {
        (&Pure::Arith(op), &[a, b]) => Some((op, a, b)),
        _ => None,
    };
    let is_basic = |op| matches!(op, Arith::Add | Arith::Sub | Arith::Mul);
    match (&node.op, &node.args[..]) {
        (&Op::Pure(Pure::Arith(second)), &[left, right]) => match (arith(left), arith(right)) {
            (Some((first, a, b)), Some((third, c, d)))
                if [first, second, third].into_iter().all(is_basic) =>
            {
                Some((Pure::Triple([first, second, third]), vec![a, b, c, d], vec![left, right]))
            }
            (Some((first, a, b)), _) => {
                Some((Pure::Pair { first, second, flipped: false }, vec![a, b, right], vec![left]))
            }
            (_, Some((first, a, b))) => {
                let flipped = matches!(second, Arith::Sub | Arith::Div);
                Some((Pure::Pair { first, second, flipped }, vec![a, b, left], vec![right]))
            }
            _ if is_basic(second) => [(left, right), (right, left)]
                .into_iter()
                .take(if second == Arith::Sub { 1 } else { 2 })
                .find_map(|(own, spread)| {
                    let (Pure::Spread, &[of_group]) = absorbable(spread)? else { return None };
                    (nodes[own.0].level == Level::Row)
                        .then(|| (Pure::ByGroup(second), vec![own, of_group], vec![spread]))
                }),
            _ => None,
        },
        (Op::Pure(Pure::Select), &[condition, a, b])
            if node.class == Class::Number && !nodes[condition.0].may_fault() =>
        {
            match absorbable(condition)? {
                (&Pure::Compare(op), &[x, y]) if nodes[x.0].class == Class::Number => {
                    Some(match arith(y) {
                        Some((Arith::Mul, p, q)) => {
                            (Pure::SelectIfScaled(op), vec![x, p, q, a, b], vec![condition, y])
                        }
                        _ => (Pure::SelectIf(op), vec![x, y, a, b], vec![condition]),
                    })
                }
                _ => None,
            }
        }
        _ => None,
    }
}
