//! The handlers that apply each instruction to a strip of rows. A handler tail-calls the next one,
//! or returns the number of instructions that are left to run.

use std::hint::cold_path;

use ordain_builtins::decimal::{exact, exact_sum};
use ordain_builtins::lanes::{POISON, end_chunk};
use ordain_builtins::tolerance::{above, away, below, difference, is_near, nearest};
use ordain_builtins::{Compare, NumericConstraint, Vector, WHOLE_LIMIT, round_whole};
use ordain_simd::native::View;
use ordain_simd::strip::{Strip, VECTORS, WIDEST, Width, each, each_vector};
use ordain_simd::threaded::{Action, Handler, HandlerArgs, InstrSet};

use super::{Instr, Opcode};

pub struct Threaded {
    pub handler: Handler<Self>,
    pub instr: Instr,
}

/// The state that a chain's handlers share, apart from the number operands, which are passed to
/// them directly.
pub struct ChainState<'a> {
    pub words: &'a [View<'a, u32>],
    /// For each mask, a bit for each row of the current strip.
    pub rows: &'a mut [u64],
    /// If a store's mask equals this one, it may write the whole strip without blending, because
    /// the other lanes hold no live rows.
    pub whole: u64,
    /// The rows that faulted in the instruction that stopped the chain.
    pub faulted: u64,
    /// Below this lane, every row that is not running is a dead slot, which a store may overwrite.
    pub unmasked_store_limit: usize,
    /// Whether the rows include dead slots. Their stale enum members and links may produce poison
    /// even in a store that cannot fault for a live entity.
    pub has_gaps: bool,
    /// Whether the columns are too large for the caches.
    pub is_far: bool,
    /// Holds the accumulator when a handler returns, so that the chain can resume.
    pub accumulator: &'a mut [f64],
}

impl InstrSet for Threaded {
    type Instr = Self;
    type State<'a> = ChainState<'a>;
}

/// One instruction while it runs on a strip. The methods `x`, `a`, `b`, `j` and `k` return the
/// operands that have those names in [`Opcode`].
struct Context<'a, 'b, const N: usize, W: Width<N>> {
    width: W,
    x: Strip<W::Vector>,
    instr: &'b Instr,
    args: HandlerArgs<'a, 'b, Threaded>,
}

impl<const N: usize, W: Width<N>> Context<'_, '_, N, W> {
    #[inline(always)]
    fn x(&self) -> Strip<W::Vector> {
        self.x
    }

    #[inline(always)]
    fn a(&self) -> Strip<W::Vector> {
        self.numbers(0)
    }

    #[inline(always)]
    fn b(&self) -> Strip<W::Vector> {
        self.numbers(1)
    }

    #[inline(always)]
    fn j(&self) -> Strip<W::Vector> {
        [self.width.splat(self.instr.constants[0]); VECTORS]
    }

    #[inline(always)]
    fn k(&self) -> Strip<W::Vector> {
        [self.width.splat(self.instr.constants[1]); VECTORS]
    }

    #[inline(always)]
    fn numbers(&self, at: usize) -> Strip<W::Vector> {
        self.width.strip(self.args.numbers[self.instr.lanes[at] as usize].get(self.args.lane))
    }

    #[inline(always)]
    fn words(&self, at: usize) -> [u32; N] {
        self.args.state.words[self.instr.lanes[at] as usize].get(self.args.lane)
    }

    /// Returns the strip's bits of the first `COUNT` of the instruction's masks `p`, `q`, `r` and
    /// `s`.
    #[inline(always)]
    fn masks<const COUNT: usize>(&self) -> [u64; COUNT] {
        each(|at| self.args.state.rows[self.instr.masks[at] as usize])
    }

    #[inline(always)]
    fn set_p(&mut self, rows: u64) {
        self.args.state.rows[self.instr.masks[0] as usize] = rows;
    }

    #[inline(always)]
    fn save(&self) {
        let a = self.args.numbers[self.instr.lanes[0] as usize];
        a.set(self.args.lane, self.width.numbers(self.x));
    }

    /// Keeps the accumulator in the lanes of `rows`, and replaces it with `other` in the rest.
    #[inline(always)]
    fn keep(&mut self, rows: u64, other: Strip<W::Vector>) {
        self.x = each_vector(
            #[inline(always)]
            |at| self.width.holding(rows, at).pick(self.x[at], other[at]),
        );
    }

    /// Returns whether the accumulator may hold poison. For speed it tests only the sum of the
    /// vectors, so very large finite numbers can give a false positive.
    #[inline(always)]
    fn may_hold_poison(&self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.x;
        is_poison(((a + b) + (c + d)) + ((e + f) + (g + h))).bits() != 0
    }

    #[inline(always)]
    fn may_store_poison(&self) -> bool {
        (self.args.state.has_gaps || !self.instr.is_sound) && self.may_hold_poison()
    }

    #[inline(always)]
    fn poisoned(&self) -> u64 {
        self.width.mask(each_vector(
            #[inline(always)]
            |at| is_poison(self.x[at]),
        ))
    }

    #[inline(always)]
    fn clamp<const CLAMPS: bool>(&mut self) {
        if CLAMPS && let Some([low, high]) = self.instr.range {
            let (low, high) = (self.width.splat(low), self.width.splat(high));
            self.x = each_vector(
                #[inline(always)]
                |at| self.x[at].greatest(low).least(high),
            );
        }
    }

    /// Stores the accumulator into column `a` in the rows of mask `p`. Returns the rows that fault,
    /// which keep their old values.
    #[inline(always)]
    fn store<const CLAMPS: bool>(&mut self) -> u64 {
        let ([chosen], mut faulted) = (self.masks(), 0);
        let mut is_whole = chosen == self.args.state.whole;
        if self.may_store_poison() {
            cold_path();
            (faulted, is_whole) = (chosen & self.poisoned(), false);
        }
        self.clamp::<CLAMPS>();
        if !is_whole {
            if N < WIDEST {
                // Makes the compiler reload `a`. Narrow instruction sets have too few registers to
                // keep it, and a reload is quicker than a spill.
                end_chunk();
            }
            self.keep(chosen & !faulted, self.a());
        }
        self.save();
        faulted
    }

    #[inline(always)]
    fn go_on(self) -> usize {
        let instrs = &self.args.instrs[1..];
        self.width.dispatch(&instrs[0].handler, self.x, HandlerArgs { instrs, ..self.args })
    }

    #[inline(always)]
    fn rest(self) -> usize {
        self.args.state.accumulator[..N].copy_from_slice(&self.width.numbers(self.x));
        self.args.instrs.len() - 1
    }

    #[inline(always)]
    fn go_on_unless(self, faulted: u64) -> usize {
        if faulted == 0 {
            return self.go_on();
        }
        cold_path();
        self.args.state.faulted = faulted;
        self.rest()
    }
}

/// Returns 0 in each lane that is finite, and NaN in each lane that is poison.
#[inline(always)]
#[expect(clippy::eq_op, reason = "poison less itself is not 0")]
fn taint<V: Vector>(numbers: V) -> V {
    numbers - numbers
}

#[inline(always)]
fn is_poison<V: Vector>(numbers: V) -> V {
    taint(numbers).holds(Compare::Ne, taint(numbers))
}

/// Builds a `Handler` from a closure-like body over a `Context`. The body's value is the handler's
/// result.
macro_rules! handler {
    (|$cx:ident| $body:expr) => {{
        struct This;
        impl Action<Threaded> for This {
            #[inline(always)]
            fn run<const N: usize, W: Width<N>>(
                width: W,
                x: Strip<W::Vector>,
                args: HandlerArgs<Threaded>,
            ) -> usize {
                // Only `End` has no instruction after it.
                let [Threaded { instr, .. }, _, ..] = args.instrs else { return 0 };
                #[allow(unused_mut)]
                let mut $cx = Context { width, x, instr, args };
                $body
            }
        }
        Handler::of::<This>()
    }};
}

/// Builds a `Handler` that runs the body and then always continues with the next instruction.
macro_rules! act {
    (|$cx:ident| $body:expr) => {
        handler!(|$cx| {
            $body;
            $cx.go_on()
        })
    };
}

/// Computes a strip by evaluating `$vector` on each SIMD vector of the named operands.
macro_rules! strip {
    ($cx:ident, |$($name:ident),+| $vector:expr) => {{
        let [$($name),+] = [$($cx.$name()),+];
        each_vector(#[inline(always)] |at| {
            $(let $name = $name[at];)+
            $vector
        })
    }};
}

macro_rules! compute {
    ($($function:tt)+) => { act!(|cx| cx.x = strip!(cx, $($function)+)) };
}

macro_rules! compare {
    ($instr:ident, $left:ident, $op:ident, $right:ident) => {
        match $instr.to_accumulator {
            true => compute!(|$left, $right| $left.holds(Compare::$op, $right)),
            false => act!(|cx| {
                let holding = strip!(cx, |$left, $right| $left.holds(Compare::$op, $right));
                cx.set_p(cx.width.mask(holding) ^ cx.instr.flag)
            }),
        }
    };
}

macro_rules! store {
    ($instr:ident, $($function:tt)+) => {
        if $instr.range.is_some() { store!(@true, $($function)+) } else { store!(@false, $($function)+) }
    };
    (@$clamps:literal, $($function:tt)+) => {
        handler!(|cx| {
            cx.x = strip!(cx, $($function)+);
            let faulted = cx.store::<$clamps>();
            cx.go_on_unless(faulted)
        })
    };
}

/// Like `store!`, but the handler loops over whole strips, with no mask, until one may hold poison.
/// It returns the number of strips that it stored.
macro_rules! store_on {
    ($instr:ident, $($function:tt)+) => {
        if $instr.range.is_some() { store_on!(@true, $($function)+) } else { store_on!(@false, $($function)+) }
    };
    (@$clamps:literal, $($function:tt)+) => {
        handler!(|cx| {
            let (strips, is_backward) = (cx.args.state.unmasked_store_limit / N, cx.instr.is_backward);
            for done in 0..strips {
                cx.args.lane = N * if is_backward { strips - 1 - done } else { done };
                if is_backward && cx.args.state.is_far {
                    // The hardware prefetcher would follow the loop backwards, so prefetch the next
                    // batch's part of the column explicitly.
                    cx.args.numbers[cx.instr.lanes[0] as usize].prefetch::<N>(N * (strips + done));
                }
                cx.x = strip!(cx, $($function)+);
                if cx.may_store_poison() {
                    return done;
                }
                cx.clamp::<$clamps>();
                cx.save();
            }
            strips
        })
    };
}

/// Returns a looping handler for a chain that has only this instruction, if one exists. For such a
/// simple store, dispatching each strip would cost as much as the work itself.
pub fn loop_of(instr: &Instr) -> Option<Handler<Threaded>> {
    Some(match instr.opcode {
        _ if instr.masks[0] != 0 => return None,
        Opcode::StoreLinear => store_on!(instr, |b, j, k| b * j + k),
        Opcode::StoreAddScaled => store_on!(instr, |a, b, j| a + b * j),
        _ => return None,
    })
}

impl From<Instr> for Threaded {
    fn from(instr: Instr) -> Self {
        Self { handler: handler_of(&instr), instr }
    }
}

fn handler_of(instr: &Instr) -> Handler<Threaded> {
    match instr.opcode {
        Opcode::Constant => compute!(|j| j),
        Opcode::Load => compute!(|a| a),
        Opcode::LoadLinear if instr.constants[1] == 0.0 => compute!(|a, j| a * j),
        Opcode::LoadLinear if instr.constants[0] == 1.0 => compute!(|a, k| a + k),
        Opcode::LoadLinear => compute!(|a, j, k| a * j + k),
        Opcode::Linear if instr.constants[1] == 0.0 => compute!(|x, j| x * j),
        Opcode::Linear if instr.constants[0] == 1.0 => compute!(|x, k| x + k),
        Opcode::Linear => compute!(|x, j, k| x * j + k),
        Opcode::AddScaled => compute!(|x, a, j| x + a * j),
        Opcode::MulLinear if instr.constants[0] == 1.0 => compute!(|x, a, k| x * (a + k)),
        Opcode::MulLinear => compute!(|x, a, j, k| x * (a * j + k)),
        Opcode::Add => compute!(|x, a| x + a),
        Opcode::Sub => compute!(|x, a| x - a),
        Opcode::Mul => compute!(|x, a| x * a),
        Opcode::Div => compute!(|x, a| x / a),
        Opcode::Min => compute!(|x, a| a.least(x)),
        Opcode::Max => compute!(|x, a| a.greatest(x)),
        Opcode::SubFrom => compute!(|x, a| a - x),
        Opcode::DivInto => compute!(|x, a| a / x),
        Opcode::DivByConstant => compute!(|x, j| x / j),
        Opcode::DivIntoConstant => compute!(|x, j| j / x),
        Opcode::MinConstant => compute!(|x, j| j.least(x)),
        Opcode::MaxConstant => compute!(|x, j| j.greatest(x)),
        Opcode::Abs => compute!(|x| x.abs()),
        Opcode::Floor => compute!(|x| x.floor()),
        Opcode::Ceil => compute!(|x| x.ceil()),
        Opcode::Trunc => compute!(|x| x.trunc()),
        Opcode::Round => compute!(|x| round_whole(x)),
        Opcode::Sqrt => compute!(|x| x.sqrt()),
        Opcode::Whole => compute!(|x| NumericConstraint::whole(x)),
        Opcode::Decimal => compute!(|x, j| NumericConstraint::decimal(x, j)),
        Opcode::Below => compute!(|x| below(x)),
        Opcode::Above => compute!(|x| above(x)),
        Opcode::Away => compute!(|x, j, k| away(x, j, k)),
        Opcode::Nearest => compute!(|x, j| nearest(x, j)),
        Opcode::Exact => compute!(|x, j, k| exact(x, x.abs(), j, k)),
        Opcode::IsNear if instr.flag == 0 => compute!(|x, a| is_near(x, a)),
        Opcode::IsNear => compute!(|x, a| is_near(a, x)),
        Opcode::Difference if instr.flag == 0 => compute!(|x, a| difference(x, a)),
        Opcode::Difference => compute!(|x, a| difference(a, x)),
        Opcode::ExactSum => compute!(|x, a, j| exact_sum(x, a, j)),
        Opcode::ExactDifference if instr.flag == 0 => {
            compute!(|x, a, j| exact_sum(x, x.splat(0.0) - a, j))
        }
        Opcode::ExactDifference => compute!(|x, a, j| exact_sum(a, x.splat(0.0) - x, j)),
        Opcode::Clamp => compute!(|x, j, k| x.greatest(j).least(k) + taint(x)),
        Opcode::ClampWhole => act!(|cx| {
            // A sum of magnitudes below the limit shows that no lane is too large or poison.
            let [a, b, c, d, e, f, g, h] = strip!(cx, |x| x.abs());
            let sum = ((a + b) + (c + d)) + ((e + f) + (g + h));
            let is_small = sum.holds(Compare::Lt, sum.splat(WHOLE_LIMIT));
            cx.x = if is_small.bits() == u32::MAX >> (32 - N / VECTORS) {
                strip!(cx, |x, j, k| x.greatest(j).least(k))
            } else {
                cold_path();
                strip!(cx, |x, j, k| NumericConstraint::whole(x.greatest(j).least(k) + taint(x)))
            }
        }),
        Opcode::PoisonToNan => compute!(|x| x + taint(x)),
        Opcode::Taint => compute!(|x, a| x + taint(a)),
        Opcode::TaintRows => act!(|cx| if let [p @ (1..)] = cx.masks() {
            cx.keep(!p, [cx.width.splat(f64::NAN); VECTORS])
        }),
        Opcode::Choose => act!(|cx| cx.keep(cx.masks::<1>()[0] ^ cx.instr.flag, cx.a())),
        Opcode::ChooseConstant => {
            act!(|cx| cx.keep(cx.masks::<1>()[0] ^ cx.instr.flag, cx.j()))
        }
        Opcode::Pick => compute!(|x, a, b| x.pick(a, b)),
        Opcode::PickOrConstant => compute!(|x, a, j| x.pick(a, j)),
        Opcode::PickConstantOr => compute!(|x, a, j| x.pick(j, a)),
        Opcode::PickConstants => compute!(|x, j, k| x.pick(j, k)),
        Opcode::Save => act!(|cx| cx.save()),

        Opcode::Less => compare!(instr, x, Lt, a),
        Opcode::Greater => compare!(instr, x, Gt, a),
        Opcode::Equal => compare!(instr, x, Eq, a),
        Opcode::LessConstant => compare!(instr, x, Lt, j),
        Opcode::GreaterConstant => compare!(instr, x, Gt, j),
        Opcode::EqualConstant => compare!(instr, x, Eq, j),
        Opcode::FindLess => compare!(instr, a, Lt, j),
        Opcode::FindGreater => compare!(instr, a, Gt, j),
        Opcode::FindEqual => compare!(instr, a, Eq, j),
        Opcode::FindWord => act!(|cx| {
            let equal = cx.width.words_equal(cx.words(0), [cx.instr.whole; N]);
            cx.set_p(equal ^ cx.instr.flag)
        }),
        Opcode::WordsEqual => {
            act!(|cx| { cx.set_p(cx.width.words_equal(cx.words(0), cx.words(1)) ^ cx.instr.flag) })
        }
        Opcode::PoisonMask => act!(|cx| {
            let [_, mut poisoned] = cx.masks();
            if cx.may_hold_poison() {
                cold_path();
                poisoned |= cx.poisoned();
            }
            cx.set_p(poisoned)
        }),
        Opcode::Logic => act!(|cx| {
            let [_, q, r, s] = cx.masks();
            cx.set_p(q & r | !q & s)
        }),
        Opcode::SaveCondition => act!(|cx| {
            let ([p, q], a) = (cx.masks(), cx.args.state.words[cx.instr.lanes[0] as usize]);
            let word = |bit: u64| if q & bit == 0 { u32::from(p & bit != 0) } else { POISON };
            a.set::<N>(cx.args.lane, each(|at| word(1 << at)))
        }),

        Opcode::Store if instr.constants[0] == 1.0 => store!(instr, |x, k| x + k),
        Opcode::Store => store!(instr, |x, j, k| x * j + k),
        Opcode::StoreLinear if instr.constants[0] == 1.0 => store!(instr, |b, k| b + k),
        Opcode::StoreLinear => store!(instr, |b, j, k| b * j + k),
        Opcode::StoreAdd if instr.constants[0] == 1.0 => store!(instr, |x, a| a + x),
        Opcode::StoreAdd => store!(instr, |x, a, j| a + x * j),
        Opcode::StoreAddScaled => store!(instr, |a, b, j| a + b * j),
        Opcode::Check => handler!(|cx| {
            let [p, q] = cx.masks();
            cx.set_p(p & !q);
            cx.go_on_unless(p & q)
        }),
        Opcode::Branch => handler!(|cx| {
            let ([p, q, r], into) = (cx.masks(), cx.instr.masks[3] as usize);
            let state = &mut *cx.args.state;
            state.rows[into..into + 2].copy_from_slice(&[p & !q & r, p & !q & !r]);
            cx.go_on_unless(p & q)
        }),
        Opcode::Enter => handler!(|cx| match cx.masks() {
            [0] => cx.args.instrs.len() - cx.instr.whole as usize,
            _ => cx.go_on(),
        }),
        Opcode::Rest => handler!(|cx| cx.rest()),
        Opcode::End => handler!(|_cx| 0),
    }
}
