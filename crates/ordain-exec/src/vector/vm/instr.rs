//! The instruction set of a chain.

use ordain_builtins::Builtin;

use crate::vector::ir::graph::{Node, Val};

#[derive(Clone, Copy)]
pub struct Instr {
    pub opcode: Opcode,
    /// The operands `a` and `b`, as indices into the chain's operands of their class.
    pub lanes: [u32; 2],
    /// The constants `j` and `k`.
    pub constants: [f64; 2],
    /// The indices of the masks `p`, `q`, `r` and `s`.
    pub masks: [u32; 4],
    /// The integer operand `n`: a word to compare with, or the number of instructions to jump.
    pub whole: u32,
    /// All ones to negate a comparison or to swap the operands, and otherwise 0.
    pub flag: u64,
    /// Whether a comparison leaves its result in the accumulator, for a `Pick`, instead of in mask
    /// `p`.
    pub to_accumulator: bool,
    /// The `[low, high]` range that a store clamps its value to, if any.
    pub range: Option<[f64; 2]>,
    /// Whether a store is known never to fault for a live entity, so it can skip the test for
    /// poison.
    pub is_sound: bool,
    /// Whether a store that runs as a loop goes from the last strip to the first.
    pub is_backward: bool,
}

/// The operation of an instruction. `x` is the accumulator, `a` and `b` are operands, `j` and `k`
/// are constants, and `p` to `s` are masks. A dispatch costs as much as an operation, so common
/// sequences of operations have fused opcodes.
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
    /// `x = x op j`, except that `DivIntoConstant` is `x = j / x`.
    DivByConstant,
    DivIntoConstant,
    MinConstant,
    MaxConstant,
    /// `x = f(x)`, for the function that the opcode names.
    Abs,
    Floor,
    Ceil,
    Trunc,
    Round,
    Sqrt,
    /// Rounds `x` as an `int` field does, or as a `decimal` field does to a multiple of `1 / j`.
    Whole,
    Decimal,
    /// Replaces `x` with the least or the greatest number that is equal to it within tolerance.
    Below,
    Above,
    /// Moves `x` away from zero by the fraction `j` of its magnitude, but by at most `k`.
    Away,
    /// Rounds `x` to a multiple of `1 / j` if that multiple equals `x` within tolerance.
    Nearest,
    /// Rounds `x` to a multiple of `1 / j`. A large `x` is rounded to 15 significant digits
    /// instead, but never more coarsely than to `1 / k`.
    Exact,
    /// `x = f(x, a)`, or `x = f(a, x)` if the flag is set. `ExactSum` and `ExactDifference` round
    /// to a multiple of `1 / j`.
    IsNear,
    Difference,
    ExactSum,
    ExactDifference,
    /// Clamps `x` to the range from `j` to `k`.
    Clamp,
    /// Clamps a whole `x` in the same way, and poisons it if it is then too large for an `int`.
    ClampWhole,
    /// Replaces infinities in `x` with NaN, so that a later operation cannot lose the poison.
    PoisonToNan,
    /// `Taint` poisons `x` where `a` is poison, and `TaintRows` poisons it in the rows of `p`.
    Taint,
    TaintRows,
    /// Keeps `x` in the rows of `p`. In the other rows `Choose` loads `a`, and `ChooseConstant`
    /// `j`.
    Choose,
    ChooseConstant,
    /// Selects by the comparison result in the accumulator. In order, the four opcodes compute
    /// `x ? a : b`, `x ? a : j`, `x ? j : a` and `x ? j : k`.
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
    /// Compares words: `FindWord` is `p = a == n`, and `WordsEqual` is `p = a == b`.
    FindWord,
    WordsEqual,
    /// Sets `p` to the union of `q` and the rows in which `x` is poison.
    PoisonMask,
    /// `p = if q then r else s`
    Logic,
    /// Sets the word operand `a` to poison in the rows of `q`, to 1 in the other rows of `p`, and
    /// to 0 elsewhere.
    SaveCondition,

    /// Stores into column `a` in the rows of `p`. In order, the four opcodes compute
    /// `a = x * j + k`, `a = b * j + k`, `a += x * j` and `a += b * j`.
    Store,
    StoreLinear,
    StoreAdd,
    StoreAddScaled,
    /// Reports the rows of `p` that are also in `q` as faulted, and removes them from `p`.
    Check,
    /// Splits the rows of `p`: those in `r` go to mask `s`, and the others to mask `s + 1`. Rows
    /// that are in `q` fault and go to neither.
    Branch,
    /// Jumps forward `n` instructions if mask `p` is empty in this strip.
    Enter,
    /// Returns to the strip loop, which resumes at the next instruction. This bounds the stack
    /// depth where the handlers' calls are not compiled as tail calls.
    Rest,
    End,
}

impl Instr {
    /// Returns the instruction for a built-in function, if it has one, and how many leading
    /// arguments are operands; the rest become its constants. Every such instruction propagates
    /// poison.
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
