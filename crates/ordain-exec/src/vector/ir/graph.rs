//! A program before it has registers: each operation once, at the level at which it varies.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use ordain_builtins::{Arith, Builtin, Compare, Datum, NumericConstraint};
use ordain_check::tree::{Access, Local};
use ordain_check::{FieldId, KindId, Type};

use super::{Bulk, Fallback, bounds};
use crate::Map;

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
    /// Once for neighbouring rows with the same enclosing row and the same parent.
    Group,
    Row,
}

/// An operation that depends only on its arguments and on what the program does not write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pure {
    /// The bits of a number, or a word.
    Constant(u64),
    Tick,
    Seed,
    /// The slots of the rows, their ids, and the slots of their parents.
    Subject,
    SubjectId(KindId),
    Parent,
    /// A field of the subject, after so many stores into it.
    Column(FieldId, u32),
    Own(Local),
    Outer(Local),
    Copy,
    /// From the level of groups to that of rows.
    Spread,
    Gather(FieldId),
    /// Reads a set, a list or a keyed field, given the entity and the member, index or key.
    Access(Access, FieldId),
    Id(KindId),
    /// By a key that is written out, or by the arguments; then the word for nobody.
    Find(KindId, Vec<Datum>, u32),
    Lookup(KindId, u32),
    /// Where the operation cannot lose the poison of an argument, and where it could.
    Arith(Arith),
    Guarded(Arith),
    /// `a op b` for a value of each row and one of each group. It leaves each group's total with the machine.
    Totalled(Arith),
    Math(MathOp),
    Compare(Compare),
    /// The constant at the place that a number or a word gives. Each is the bits of a number, or a word.
    Table(Arc<[u64]>),
    /// Of a member of an enum, and then of numbers that do not vary by row. It holds the place of
    /// the number for each member.
    Switch(Arc<[u32]>),
    /// Of a condition and two values.
    Select,
    /// The same, of three bools.
    Logic,
    /// The first argument, poisoned where the second is.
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
    /// How a plan names its kernel. None for what only moves values about.
    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Pure(Pure::Spread) => "spread",
            Self::Pure(Pure::Gather(_) | Pure::Id(_)) => "gather",
            Self::Pure(Pure::Access(Access::Contains, _)) => "set test",
            Self::Pure(Pure::Access(Access::Count, _)) => "length",
            Self::Pure(Pure::Access(Access::Element | Access::Key | Access::AllKeys, _)) => {
                "element"
            }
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
                Some(Bulk::Aggregate { .. }) => "aggregate",
                Some(Bulk::HeldLines(_)) => "held modifiers",
                None if fallback.is_remembered => "remembered aggregate",
                None => "row evaluator",
            },
            Self::Write(Write::Store { .. }) => "store",
            Self::Write(Write::ScatterAdd { .. }) => "scatter-add",
            Self::Pure(_) | Self::Write(_) => return None,
        })
    }
}

/// The statements of a pass. Each works on the rows of a mask, and a `site` counts its faults.
/// After their own arguments come the `let`s of the pass that the statement reads.
#[derive(Clone, Copy, Debug)]
pub enum Write {
    /// Of a value.
    Store {
        field: FieldId,
        /// A word has no operator, and takes no notice of the fit.
        op: Option<Arith>,
        constraint: NumericConstraint,
        mask: usize,
        site: usize,
    },
    /// Of a target and a term: a `+=` or `-=` whose target other rows may have too.
    ScatterAdd {
        mask: usize,
        site: usize,
        by_group: bool,
        /// Whether the target is an entity in every row.
        present: bool,
        may_fault: bool,
    },
    /// Of the value of a `let`: rows in which it faults leave the mask.
    Check {
        mask: usize,
        site: usize,
    },
    /// Of a condition: fills the masks `into` and `into + 1` with the rows where it holds and fails.
    Branch {
        mask: usize,
        site: usize,
        into: usize,
    },
    /// Copies a mask for the body of an effect, which a fault ends without ending its caller.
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
    /// The mask of the rows that it works on.
    pub fn mask(&self) -> Option<usize> {
        match *self {
            Self::Store { mask, .. }
            | Self::ScatterAdd { mask, .. }
            | Self::Check { mask, .. }
            | Self::Branch { mask, .. }
            | Self::Fork { mask, .. }
            | Self::Enter { mask, .. } => Some(mask),
            Self::Leave => None,
        }
    }
}

pub struct Node {
    pub op: Op,
    pub args: Vec<Val>,
    pub class: Class,
    pub level: Level,
    /// The most that its size can be; infinite if it can be poison.
    pub bound: f64,
}

impl Node {
    pub fn is_constant(&self) -> bool {
        matches!(self.op, Op::Pure(Pure::Constant(_)))
    }

    /// Its value, if it is a constant number that is no poison.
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
    /// The keys of `known`, in the order in which they came.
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

    /// A node at the level of its arguments, or at `least` if that is finer.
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
        let spreads =
            level == Level::Row && !matches!(op, Op::Pure(Pure::Spread | Pure::Switch(_)));
        let args = args.iter().map(|&arg| if spreads { self.spread(arg) } else { arg }).collect();
        let bound = if let Op::Pure(op) = &op {
            bounds::of(op, class, &self.nodes, args_given)
        } else {
            f64::INFINITY
        };
        self.nodes.push(Node { op, args, class, level, bound });
        Val(self.nodes.len() - 1)
    }

    /// A statement of a pass. Its arguments are taken at the levels that they have.
    pub fn write(&mut self, write: Write, args: Vec<Val>) {
        self.nodes.push(Node {
            op: Op::Write(write),
            args,
            class: Class::Word,
            level: Level::Row,
            bound: 0.0,
        });
    }

    /// The value in a form that can be read row by row.
    pub fn spread(&mut self, value: Val) -> Val {
        if self.level(value) == Level::Group {
            self.pure(Pure::Spread, &[value], self.class(value), Level::Row)
        } else {
            value
        }
    }

    /// The value with a lane of its own for each row.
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

    /// What is known now, for `forget_since`.
    pub fn mark(&self) -> usize {
        self.learnt.len()
    }

    /// Stops reusing what was computed in a branch, which may be skipped.
    pub fn forget_since(&mut self, mark: usize) {
        for key in self.learnt.split_off(mark) {
            if self.known.get(&key).is_some_and(|&value| self.level(value) != Level::Uniform) {
                self.known.remove(&key);
            }
        }
    }
}
