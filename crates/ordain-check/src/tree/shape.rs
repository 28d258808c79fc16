//! Structural equality of expressions.

use std::fmt::Write;

use ordain_builtins::Datum;
use ordain_builtins::table::paper;

use crate::Map;
use crate::tree::{Among, Expr, ExprKind, Local, Source};

/// A key for comparing expressions. Two have the same shape if they differ only in their source
/// positions and in the variables that they bind. In the same world they then have the same value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Shape {
    text: String,
    /// The literals are shared and not printed, as a constant may be long and be used many times.
    literals: Vec<Datum>,
}

impl Expr {
    pub(crate) fn shape(&self) -> Shape {
        self.shape_with(|local| local)
    }

    /// Returns the expression's shape, with each free variable mapped through `original`.
    pub(crate) fn shape_with(&self, original: impl Fn(Local) -> Local) -> Shape {
        let (mut text, mut bound) = (String::new(), Map::<Local, usize>::default());
        let mut literals = Vec::new();
        let root = self.args_of(&paper::EXACT).map_or(self, |args| &args[0]);
        root.walk(&mut |node| {
            let mut bind = |local| {
                bound.insert(local, bound.len());
            };
            let mut children = 0;
            node.kind.each_child(&mut |_| children += 1);
            let payload = match &node.kind {
                ExprKind::Let(bindings, _) => {
                    bindings.iter().for_each(|&(local, _)| bind(local));
                    String::new()
                }
                ExprKind::Aggregate(aggregate) => {
                    let selection = &aggregate.selection;
                    [selection.index, selection.element].into_iter().for_each(bind);
                    let way = match &selection.source {
                        Source::Entities(entities) => match &entities.among {
                            Among::Linked(_, link) => format!("by {link:?}"),
                            Among::Members(_, set) => format!("in {set:?}"),
                            among => format!("{:?}", std::mem::discriminant(among)),
                        },
                        Source::Link(_) | Source::List(_) | Source::Ensure(_) => String::new(),
                    };
                    let filters = selection.filter.is_some();
                    let (fold, kept) = (aggregate.fold, aggregate.kept);
                    format!("{fold:?} {kept:?} {:?} {way} {filters}", selection.ty)
                }
                ExprKind::Local(local) => match bound.get(local) {
                    Some(ordinal) => format!("bound {ordinal}"),
                    None => format!("{:?}", original(*local)),
                },
                ExprKind::Literal(value) => {
                    literals.push(value.clone());
                    String::new()
                }
                ExprKind::Field(_, field) => format!("{field:?}"),
                ExprKind::Access(access, field, _) => format!("{access:?} {field:?}"),
                ExprKind::Switch(switch) => format!("{:?} {:?}", switch.arm_of, switch.arm_of_none),
                ExprKind::Member(_, name) => name.to_string(),
                ExprKind::HeldLines(index, _) => format!("{:p}", *index),
                ExprKind::Lookup { kind, .. } | ExprKind::Lottery(kind, _) => format!("{kind:?}"),
                ExprKind::Arith(op, _) => format!("{op:?}"),
                ExprKind::Compare(op, _) => format!("{op:?}"),
                ExprKind::Builtin(builtin, _) => format!("{:p}", *builtin),
                ExprKind::Call(function, _) => function.index.to_string(),
                ExprKind::Extern(function, _) => function.index.to_string(),
                ExprKind::Tick
                | ExprKind::Seed
                | ExprKind::Id(_)
                | ExprKind::Not(_)
                | ExprKind::Reason(..)
                | ExprKind::And(_)
                | ExprKind::Or(_)
                | ExprKind::If(_)
                | ExprKind::List(_)
                | ExprKind::Template(_) => String::new(),
            };
            let _ = write!(text, "{:?} {children} {payload};", std::mem::discriminant(&node.kind));
        });
        Shape { text, literals }
    }
}
