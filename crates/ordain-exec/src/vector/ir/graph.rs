//! The graph of a program before register allocation. Each operation appears once, and is computed
//! once for all rows, once per group or once per row, as its arguments require.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ecow::EcoString;
use ordain_builtins::{Arith, Builtin, Compare, Datum, NumericConstraint};
use ordain_check::tree::{Access, Local};
use ordain_check::{FieldId, KindId, Type};

use super::{Bulk, Fallback, bounds};
use crate::Map;
use crate::interp::tables::Entries;

/// The result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Val(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Number,
    Word,
}

impl Class {
    pub fn of(ty: &Type) -> Self {
        if *ty == Type::Number { Self::Number } else { Self::Word }
    }
}

/// How often a value is computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Once for all rows.
    Uniform,
    /// Once for each run of adjacent rows that have the same enclosing row and the same parent.
    Group,
    Row,
}

/// An operation that depends only on its arguments and on what the program does not write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    /// A constant, held as the bits of an `f64` or as a word.
    Constant(u64),
    Tick,
    Seed,
    /// `Subject` is the slot of each row's entity, `SubjectId` its id, and `Parent` its parent's
    /// slot.
    Subject,
    SubjectId(KindId),

    Parent,
    /// A field of the subject. The count of earlier stores into the field keeps reads from being
    /// merged across a store.
    Column(FieldId, u32),
    Own(Local),
    Outer(Local),
    Copy,
    /// Its argument, which is an entity in the rows that use it. It is removed before code is generated.
    Tested,
    /// Broadcasts each group's value to the rows of that group.
    Spread,
    Gather(FieldId),
    /// Reads a set, a list or a keyed field, given the entity and the member, index or key.
    Access(Access, FieldId),
    /// Tests whether the subject's set has a member that is the same for a whole group. The result is a mask.
    SubjectHas(FieldId),
    /// Counts the entities whose link points to the argument.
    Linking(FieldId),
    /// Tests whether a field is this text, or with the flag set whether it is not.
    TextTest(FieldId, EcoString, bool),
    Id(KindId),
    /// Finds an entity by key: a constant key for `Find`, and the arguments for `Lookup`. The `u32`
    /// is the result when no entity has the key.
    Find(KindId, Vec<Datum>, u32),
    Lookup(KindId, u32),
    /// `Arith` always propagates a poisoned argument. `Guarded` is for an operation that could lose
    /// the poison, such as `1 / inf`, and so needs an extra check.
    Arith(Arith),
    Guarded(Arith),
    /// `a op b`, where `a` varies by row and `b` by group. It also sums the results of each group
    /// into the machine's `totals`.
    Totalled(Arith),
    Math(MathOp),
    Compare(Compare),
    /// Indexes a table of constants by a number or a word.
    Table(Entries),
    /// Selects an arm by enum member. The arguments are the member and then the arms, which are
    /// numbers that do not vary by row. The slice maps each member to the index of its arm.
    Switch(Arc<[u32]>),
    /// `if condition then a else b`, with the arguments in that order.
    Select,
    /// `if condition then a else b`, where all three arguments are bools.
    Logic,
    /// The first argument, but poison in the rows where the second argument is poison.
    Taint,
}

#[derive(Clone, Copy, Debug)]
pub struct MathOp(pub &'static Builtin);

impl PartialEq for MathOp {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for MathOp {}

impl Hash for MathOp {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

pub enum Op {
    Pure(Pure),
    /// Runs an operator or the row evaluator, only in the lanes whose first argument is 1.
    Fallback(Box<Fallback>),
    Write(Write),
}

impl Op {
    /// Returns the kernel's name in a displayed plan, or `None` for an operation that plans omit
    /// because it only moves values.
    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Pure(Pure::Spread) => "spread",
            Self::Pure(Pure::Gather(_) | Pure::Id(_)) => "gather",
            Self::Pure(Pure::Access(Access::Contains, _) | Pure::SubjectHas(_)) => "set test",
            Self::Pure(Pure::Access(Access::Count, _)) => "length",
            Self::Pure(Pure::Access(Access::Total(_), _)) => "total of items",
            Self::Pure(Pure::Access(Access::Element | Access::Key | Access::AllKeys, _)) => {
                "element"
            }
            Self::Pure(Pure::Linking(_)) => "count of links",
            Self::Pure(Pure::TextTest(..)) => "text test",
            Self::Pure(Pure::Lookup(..)) => "key look-up",
            Self::Pure(Pure::Totalled(_)) => "combine and sum",
            Self::Pure(Pure::Table(_)) => "table",
            Self::Pure(Pure::Switch(_)) => "switch",
            Self::Pure(Pure::Math(math)) => math.0.name,
            Self::Pure(Pure::Guarded(Arith::Pow)) => "power",
            Self::Pure(Pure::Guarded(_)) => "remainder",
            Self::Pure(Pure::Compare(_)) => "compare",
            Self::Pure(Pure::Select) => "select",
            Self::Fallback(fallback) => match fallback.bulk(true) {
                Some(Bulk::Aggregate { .. }) if fallback.skips_memo(true) => "aggregate",
                Some(Bulk::HeldLines(_)) => "held modifiers",
                Some(Bulk::Call(_)) => "call",
                Some(Bulk::Arms(_)) => "switch by arm",
                Some(Bulk::Aggregate { .. }) | None if fallback.is_remembered => {
                    "remembered aggregate"
                }
                Some(Bulk::Aggregate { .. }) | None => "row evaluator",
            },
            Self::Write(Write::Store { .. }) => "store",
            Self::Write(Write::ScatterAdd { .. } | Write::AddDeferred { .. }) => "scatter-add",
            Self::Pure(_) | Self::Write(_) => return None,
        })
    }
}

/// A statement of a pass. It works on the rows of `mask`, and its faults are counted under `site`.
/// Its node's arguments are its own operands, followed by the pass's `let`s that it reads.
#[derive(Clone, Copy, Debug)]
pub enum Write {
    /// Stores its argument into a field of the subject.
    Store {
        field: FieldId,
        /// The operator of a compound assignment. A store of a word has none, and ignores
        /// `constraint`.
        op: Option<Arith>,
        constraint: NumericConstraint,
        mask: usize,
        /// Whether the new value is a whole number before it is rounded.
        is_whole: bool,
        site: usize,
    },
    /// A `+=` or `-=` whose target several rows may share. Its arguments are the target and the
    /// term.
    ScatterAdd {
        mask: usize,
        site: usize,
        by_group: bool,
        /// Whether the target is known to be an entity, not none or poison, in every row.
        present: bool,
        may_fault: bool,
    },
    /// One member's copy of a `+=` or `-=` in an unrolled scope, whose target all members share. Its
    /// argument is the term, which is set aside under the site `total`.
    Defer {
        mask: usize,
        site: usize,
        total: usize,
        member: u32,
        may_fault: bool,
    },
    /// Adds the terms that were set aside under `total` to its argument, the target: each row's terms
    /// together, as if the scope had a row for each member.
    AddDeferred {
        total: usize,
        members: u32,
    },
    /// Checks the value of a `let`, and removes the rows in which it faults from the mask.
    Check {
        mask: usize,
        site: usize,
    },
    /// Splits the mask by a condition: mask `into` gets the rows where it holds, and mask
    /// `into + 1` the rows where it fails.
    Branch {
        mask: usize,
        site: usize,
        into: usize,
    },
    /// Copies a mask for the body of an inlined effect, so that a fault stops a row in the effect
    /// but not in its caller.
    Fork {
        mask: usize,
        into: usize,
    },
    /// Skips to the matching `Leave` if the mask is empty.
    Enter {
        mask: usize,
        leave: usize,
    },
    Leave,
}

impl Write {
    /// Returns the index of the mask that selects the statement's rows, if it has one.
    pub fn mask(&self) -> Option<usize> {
        match *self {
            Self::Store { mask, .. }
            | Self::ScatterAdd { mask, .. }
            | Self::Defer { mask, .. }
            | Self::Check { mask, .. }
            | Self::Branch { mask, .. }
            | Self::Fork { mask, .. }
            | Self::Enter { mask, .. } => Some(mask),
            Self::AddDeferred { .. } | Self::Leave => None,
        }
    }
}

pub struct Node {
    pub op: Op,
    pub args: Vec<Val>,
    pub class: Class,
    pub level: Level,
    /// An upper bound on the value's magnitude. It is infinite if the value can be poison.
    pub bound: f64,
}

impl Node {
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Pure(Pure::Constant(_)))
    }

    /// Returns the node's value if it is a constant number that is not poison.
    pub fn number(&self) -> Option<f64> {
        self.bits(Class::Number).map(f64::from_bits)
    }

    pub fn word(&self) -> Option<u32> {
        self.bits(Class::Word).map(|bits| bits as u32)
    }

    fn bits(&self, class: Class) -> Option<u64> {
        match self.op {
            Op::Pure(Pure::Constant(bits)) if self.class == class && !self.may_fault() => {
                Some(bits)
            }
            _ => None,
        }
    }

    pub fn may_fault(&self) -> bool {
        self.bound == f64::INFINITY
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    known: Map<(Pure, Vec<Val>, bool), Val>,
    /// The keys of `known` in insertion order, so that `forget_since` can remove the latest ones.
    learnt: Vec<(Pure, Vec<Val>, bool)>,
}

impl Graph {
    pub fn level(&self, value: Val) -> Level {
        self.nodes[value.0].level
    }

    pub fn class(&self, value: Val) -> Class {
        self.nodes[value.0].class
    }

    pub fn may_fault(&self, value: Val) -> bool {
        self.nodes[value.0].may_fault()
    }

    pub fn pure_op(&self, value: Val) -> Option<&Pure> {
        if let Op::Pure(pure) = &self.nodes[value.0].op { Some(pure) } else { None }
    }

    /// Adds a pure node, or reuses an equal one. Its level is the finest of `least` and the levels
    /// of its arguments.
    pub fn pure(&mut self, op: Pure, args: &[Val], class: Class, least: Level) -> Val {
        let key = (op.clone(), args.to_vec(), class == Class::Number);
        if let Some(&known) = self.known.get(&key).filter(|&&known| self.level(known) >= least) {
            return known;
        }
        let value = self.add(Op::Pure(op), args, class, least);
        self.known.insert(key.clone(), value);
        self.learnt.push(key);
        value
    }

    pub fn add(&mut self, op: Op, args: &[Val], class: Class, least: Level) -> Val {
        let level = args.iter().map(|&arg| self.level(arg)).fold(least, Level::max);
        let args_given = args;
        let spreads = level == Level::Row
            && !matches!(op, Op::Pure(Pure::Spread | Pure::Switch(_) | Pure::SubjectHas(_)));
        let args = args.iter().map(|&arg| if spreads { self.spread(arg) } else { arg }).collect();
        let bound = if let Op::Pure(op) = &op {
            bounds::of(op, class, &self.nodes, args_given)
        } else {
            f64::INFINITY
        };
        self.nodes.push(Node { op, args, class, level, bound });
        Val(self.nodes.len() - 1)
    }

    /// Adds a statement node. Unlike `add`, it does not spread group-level arguments to rows.
    pub fn write(&mut self, write: Write, args: Vec<Val>) {
        self.nodes.push(Node {
            op: Op::Write(write),
            args,
            class: Class::Word,
            level: Level::Row,
            bound: 0.0,
        });
    }

    /// Broadcasts a group-level value to its rows. Uniform and row-level values are returned as is.
    pub fn spread(&mut self, value: Val) -> Val {
        if self.level(value) == Level::Group {
            self.pure(Pure::Spread, &[value], self.class(value), Level::Row)
        } else {
            value
        }
    }

    /// Returns the value with a separate lane for each row, broadcasting it if it is uniform or per
    /// group.
    pub fn in_rows(&mut self, value: Val) -> Val {
        if self.level(value) == Level::Uniform {
            self.pure(Pure::Copy, &[value], self.class(value), Level::Row)
        } else {
            self.spread(value)
        }
    }

    pub fn word(&mut self, word: u32) -> Val {
        self.pure(Pure::Constant(word.into()), &[], Class::Word, Level::Uniform)
    }

    /// Returns a checkpoint of the cache of reusable nodes, to pass to `forget_since`.
    pub fn mark(&self) -> usize {
        self.learnt.len()
    }

    /// Stops reusing the non-uniform nodes added since `mark`, as they are in a branch that may be
    /// skipped at run time.
    pub fn forget_since(&mut self, mark: usize) {
        for key in self.learnt.split_off(mark) {
            if self.known.get(&key).is_some_and(|&value| self.level(value) != Level::Uniform) {
                self.known.remove(&key);
            }
        }
    }
}
