//! The instruction set of a chain.

use ordain_builtins::Builtin;

use crate::vector::ir::graph::{Node, Val};

#[derive(Clone, Copy)]
pub struct Instr {
    pub opcode: Opcode,
    /// `a` and `b`: places among the chain's operands of their class.
    pub lanes: [u32; 2],
    /// `j` and `k`
    pub constants: [f64; 2],
    /// `p`, `q`, `r` and `s`
    pub masks: [u32; 4],
    /// `n`: a word, or a number of instructions.
    pub whole: u32,
    /// All bits, to negate a comparison or to swap the operands.
    pub flag: u64,
    /// Whether a comparison leaves its result in the accumulator, for a `Pick`, and not in `p`.
    pub to_accumulator: bool,
    /// What a store clamps to.
    pub range: Option<[f64; 2]>,
    /// Whether a store is known to fault in no entity.
    pub is_sound: bool,
    /// Whether a store that becomes a loop starts with its last rows.
    pub is_backward: bool,
}

/// What an instruction does, where `x` is the accumulator. The jump from one to the next costs as much as
/// an operation, so common groups of operations are instructions too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    /// `x = j`
    Constant,
    /// `x = a`
    Load,
    /// `x = a * j + k`
    LoadLinear,
    /// `x = x * j + k`
    Linear,
    /// `x = x + a * j`
    AddScaled,
    /// `x = x * (a * j + k)`
    MulLinear,
    /// `x = x op a`. `Min` and `Max` keep an `x` that is NaN.
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
    /// `x = a op x`
    SubFrom,
    DivInto,
    /// The same, with `j` for `a`.
    DivByConstant,
    DivIntoConstant,
    MinConstant,
    MaxConstant,
    /// Functions of `x`.
    Abs,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    /// Rounds `x` for an `int`, or for a `decimal` of scale `j`.
    Whole,
    Decimal,
    /// The ends of what counts as equal to `x`.
    Below,
    Above,
    /// Moves `x` away from zero by the share `j` of itself, and by `k` at most.
    Away,
    /// Rounds `x` to the scale `j`, if it then counts as the same.
    Nearest,
    /// Rounds `x` to the scale `j`, or to 15 digits if that keeps the scale `k`.
    Exact,
    /// Functions of `x` and `a`, or with the flag of `a` and `x`. The exact ones have the scale `j`.
    IsNear,
    Difference,
    ExactSum,
    ExactDifference,
    /// Holds `x` between `j` and `k`.
    Clamp,
    /// Makes NaN of any poison in `x`.
    PoisonToNan,
    /// Poisons `x` where `a` is poison, or in the rows of `p`.
    Taint,
    TaintRows,
    /// Keeps `x` in the rows of `p`, and takes `a` or `j` in the others.
    Choose,
    ChooseConstant,
    /// By a comparison that is in the accumulator: `a` or else `b`, `a` or `j`, `j` or `a`, and `j` or `k`.
    Pick,
    PickOrConstant,
    PickConstantOr,
    PickConstants,
    /// `a = x`
    Save,

    /// `p = x op a`
    Less,
    Greater,
    Equal,
    /// `p = x op j`
    LessConstant,
    GreaterConstant,
    EqualConstant,
    /// `p = a op j`
    FindLess,
    FindGreater,
    FindEqual,
    /// `p = a == n` and `p = a == b`, of words.
    FindWord,
    WordsEqual,
    /// `p = q`, and the rows in which `x` is poison.
    PoisonMask,
    /// `p = if q then r else s`
    Logic,
    /// Makes the word `a` 1 in the rows of `p`, poison in those of `q`, and 0 in the others.
    SaveCondition,

    /// In the rows of `p`: `a = x * j + k`, `a = b * j + k`, `a += x * j` and `a += b * j`.
    Store,
    StoreLinear,
    StoreAdd,
    StoreAddScaled,
    /// The rows of `p` fault if they are in `q`, and leave `p`.
    Check,
    /// Shares the rows of `p` between `s` and the mask after it, by whether they are in `r`. Those
    /// in `q` fault.
    Branch,
    /// Goes on `n` instructions further if `p` has no row.
    Enter,
    /// Returns, to be started again at the next instruction.
    Rest,
    End,
}

impl Instr {
    /// The instruction for a built-in function, if there is one, and the number of its leading arguments
    /// that are not among its constants. Each such instruction hands poison on.
    pub fn of_function(builtin: &Builtin, args: &[Val], nodes: &[Node]) -> Option<(Self, usize)> {
        let constant = |at: usize| nodes[args.get(at)?.0].number();
        let (code, values, j, k) = match (builtin.own_name()?, args.len()) {
            ("abs", 1) => (Opcode::Abs, 1, 0.0, 0.0),
            ("floor" | "raw_floor", 1) => (Opcode::Floor, 1, 0.0, 0.0),
            ("ceil", 1) => (Opcode::Ceil, 1, 0.0, 0.0),
            ("trunc", 1) => (Opcode::Trunc, 1, 0.0, 0.0),
            ("round", 1) => (Opcode::Round, 1, 0.0, 0.0),
            ("sqrt", 1) => (Opcode::Sqrt, 1, 0.0, 0.0),
            ("int", 1) => (Opcode::Whole, 1, 0.0, 0.0),
            ("decimal", 2) => (Opcode::Decimal, 1, constant(1)?, 0.0),
            ("below", 1) => (Opcode::Below, 1, 0.0, 0.0),
            ("above", 1) => (Opcode::Above, 1, 0.0, 0.0),
            ("away", 3) => (Opcode::Away, 1, constant(1)?, constant(2)?),
            ("nearest", 2) => (Opcode::Nearest, 1, constant(1)?, 0.0),
            ("exact", 2) => (Opcode::Exact, 1, constant(1)?, 1.0),
            ("rounded", 2) => (Opcode::Exact, 1, constant(1)?, constant(1)?),
            ("is near", 2) => (Opcode::IsNear, 2, 0.0, 0.0),
            ("difference", 2) => (Opcode::Difference, 2, 0.0, 0.0),
            ("exact sum", 3) => (Opcode::ExactSum, 2, constant(2)?, 0.0),
            ("exact difference", 3) => (Opcode::ExactDifference, 2, constant(2)?, 0.0),
            _ => return None,
        };
        Some((Self::new(code).with(j, k), values))
    }

    pub fn new(opcode: Opcode) -> Self {
        let (lanes, constants, masks, whole, flag, range) = Default::default();
        let (to_accumulator, is_sound, is_backward) = Default::default();
        Self {
            opcode,
            lanes,
            constants,
            masks,
            whole,
            flag,
            to_accumulator,
            range,
            is_sound,
            is_backward,
        }
    }

    pub fn with(self, j: f64, k: f64) -> Self {
        Self { constants: [j, k], ..self }
    }

    pub fn masks<const N: usize>(mut self, masks: [usize; N]) -> Self {
        self.masks.iter_mut().zip(masks).for_each(|(place, mask)| *place = mask as u32);
        self
    }

    pub fn flagged(self, is_set: bool) -> Self {
        Self { flag: if is_set { u64::MAX } else { 0 }, ..self }
    }
}
