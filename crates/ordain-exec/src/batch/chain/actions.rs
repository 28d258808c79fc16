//! What each step does to a strip. Each hands over to the next, or returns the number of steps that
//! are left.

use std::hint::cold_path;

use ordain_builtins::decimal::{exact, exact_sum};
use ordain_builtins::lanes::{POISON, WIDEST, end_chunk};
use ordain_builtins::native::View;
use ordain_builtins::relay::{Action, Baton, Leg, Relay};
use ordain_builtins::strip::{Strip, VECTORS, Width, each, each_vector};
use ordain_builtins::tolerance::{above, away, below, difference, is_near, nearest};
use ordain_builtins::{Compare, Fit, Vector, round_whole};

use super::{Code, Step};

pub struct Ready {
    pub leg: Leg<Self>,
    pub step: Step,
}

/// What the steps share, beside the numbers.
pub struct State<'a> {
    pub words: &'a [View<'a, u32>],
    /// Of each mask.
    pub rows: &'a mut [u64],
    /// A store for just these rows may as well be for all.
    pub whole: u64,
    /// The rows that have faulted in the step that has returned.
    pub faulted: u64,
    pub chosen: usize,
    /// The lanes in which such a store does no harm.
    pub harmless: usize,
    /// The links of a gap may lead nowhere.
    pub has_gaps: bool,
    /// Whether the columns are too large for the caches.
    pub is_far: bool,
    /// Kept here by a step that returns.
    pub in_hand: &'a mut [f64],
}

impl Relay for Ready {
    type Step = Self;
    type State<'a> = State<'a>;
}

/// A step as it runs. Its methods are named as in [`Code`].
struct Turn<'a, 'b, const N: usize, W: Width<N>> {
    width: W,
    x: Strip<W::Vector>,
    step: &'b Step,
    baton: Baton<'a, 'b, Ready>,
}

impl<const N: usize, W: Width<N>> Turn<'_, '_, N, W> {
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
        [self.width.splat(self.step.constants[0]); VECTORS]
    }

    #[inline(always)]
    fn k(&self) -> Strip<W::Vector> {
        [self.width.splat(self.step.constants[1]); VECTORS]
    }

    #[inline(always)]
    fn numbers(&self, at: usize) -> Strip<W::Vector> {
        self.width.strip(self.baton.numbers[self.step.lanes[at] as usize].get(self.baton.lane))
    }

    #[inline(always)]
    fn words(&self, at: usize) -> [u32; N] {
        self.baton.state.words[self.step.lanes[at] as usize].get(self.baton.lane)
    }

    /// The rows of the first so many of `p`, `q`, `r` and `s`.
    #[inline(always)]
    fn masks<const COUNT: usize>(&self) -> [u64; COUNT] {
        each(|at| self.baton.state.rows[self.step.masks[at] as usize])
    }

    #[inline(always)]
    fn set_p(&mut self, rows: u64) {
        self.baton.state.rows[self.step.masks[0] as usize] = rows;
    }

    #[inline(always)]
    fn save(&self) {
        let a = self.baton.numbers[self.step.lanes[0] as usize];
        a.set(self.baton.lane, self.width.numbers(self.x));
    }

    /// Keeps `x` in these rows, and takes another number in the rest.
    #[inline(always)]
    fn keep(&mut self, rows: u64, other: Strip<W::Vector>) {
        self.x = each_vector(
            #[inline(always)]
            |at| self.width.holding(rows, at).pick(self.x[at], other[at]),
        );
    }

    /// It is also true of some numbers that are nearly too large, as testing their sum is quicker.
    #[inline(always)]
    fn may_hold_poison(&self) -> bool {
        let [a, b, c, d, e, f, g, h] = self.x;
        is_poison(((a + b) + (c + d)) + ((e + f) + (g + h))).bits() != 0
    }

    #[inline(always)]
    fn may_store_poison(&self) -> bool {
        (self.baton.state.has_gaps || !self.step.is_sound) && self.may_hold_poison()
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
        if CLAMPS && let Some([low, high]) = self.step.range {
            let (low, high) = (self.width.splat(low), self.width.splat(high));
            self.x = each_vector(
                #[inline(always)]
                |at| self.x[at].greatest(low).least(high),
            );
        }
    }

    /// Stores `x` into `a`, and gives the rows that fault.
    #[inline(always)]
    fn store<const CLAMPS: bool>(&mut self) -> u64 {
        let ([chosen], mut faulted) = (self.masks(), 0);
        let mut is_whole = chosen == self.baton.state.whole;
        if self.may_store_poison() {
            cold_path();
            (faulted, is_whole) = (chosen & self.poisoned(), false);
        }
        self.clamp::<CLAMPS>();
        if !is_whole {
            if N < WIDEST {
                // Reading `a` again is quicker than keeping it, for which there are too few registers.
                end_chunk();
            }
            self.keep(chosen & !faulted, self.a());
        }
        self.save();
        faulted
    }

    #[inline(always)]
    fn go_on(self) -> usize {
        let steps = &self.baton.steps[1..];
        self.width.hand_over(&steps[0].leg, self.x, Baton { steps, ..self.baton })
    }

    #[inline(always)]
    fn rest(self) -> usize {
        self.baton.state.in_hand[..N].copy_from_slice(&self.width.numbers(self.x));
        self.baton.steps.len() - 1
    }

    #[inline(always)]
    fn go_on_unless(self, faulted: u64) -> usize {
        if faulted == 0 {
            return self.go_on();
        }
        cold_path();
        self.baton.state.faulted = faulted;
        self.rest()
    }
}

/// 0 for a finite number, and NaN for poison.
#[inline(always)]
#[expect(clippy::eq_op, reason = "poison less itself is not 0")]
fn taint<V: Vector>(numbers: V) -> V {
    numbers - numbers
}

#[inline(always)]
fn is_poison<V: Vector>(numbers: V) -> V {
    taint(numbers).holds(Compare::Ne, taint(numbers))
}

/// The leg for a function of a turn, which gives what the leg returns.
macro_rules! leg {
    (|$turn:ident| $body:expr) => {{
        struct This;
        impl Action<Ready> for This {
            #[inline(always)]
            fn run<const N: usize, W: Width<N>>(
                width: W,
                x: Strip<W::Vector>,
                baton: Baton<Ready>,
            ) -> usize {
                // Only `End` has no step after it.
                let [Ready { step, .. }, _, ..] = baton.steps else { return 0 };
                #[allow(unused_mut)]
                let mut $turn = Turn { width, x, step, baton };
                $body
            }
        }
        Leg::of::<This>()
    }};
}

/// The same for one that always goes on.
macro_rules! act {
    (|$turn:ident| $body:expr) => {
        leg!(|$turn| {
            $body;
            $turn.go_on()
        })
    };
}

/// A strip, from a function of one vector of each of these.
macro_rules! strip {
    ($turn:ident, |$($name:ident),+| $vector:expr) => {{
        let [$($name),+] = [$($turn.$name()),+];
        each_vector(#[inline(always)] |at| {
            $(let $name = $name[at];)+
            $vector
        })
    }};
}

macro_rules! compute {
    ($($function:tt)+) => { act!(|turn| turn.x = strip!(turn, $($function)+)) };
}

macro_rules! compare {
    ($step:ident, $left:ident, $op:ident, $right:ident) => {
        match $step.stays_in_hand {
            true => compute!(|$left, $right| $left.holds(Compare::$op, $right)),
            false => act!(|turn| {
                let holding = strip!(turn, |$left, $right| $left.holds(Compare::$op, $right));
                turn.set_p(turn.width.mask(holding) ^ turn.step.flag)
            }),
        }
    };
}

macro_rules! store {
    ($step:ident, $($function:tt)+) => {
        if $step.range.is_some() { store!(@true, $($function)+) } else { store!(@false, $($function)+) }
    };
    (@$clamps:literal, $($function:tt)+) => {
        leg!(|turn| {
            turn.x = strip!(turn, $($function)+);
            let faulted = turn.store::<$clamps>();
            turn.go_on_unless(faulted)
        })
    };
}

/// As `store`, for one strip after another until one needs care. It returns how many it has done.
macro_rules! store_on {
    ($step:ident, $($function:tt)+) => {
        if $step.range.is_some() { store_on!(@true, $($function)+) } else { store_on!(@false, $($function)+) }
    };
    (@$clamps:literal, $($function:tt)+) => {
        leg!(|turn| {
            let (strips, is_backward) = (turn.baton.state.harmless / N, turn.step.is_backward);
            for done in 0..strips {
                turn.baton.lane = N * if is_backward { strips - 1 - done } else { done };
                if is_backward && turn.baton.state.is_far {
                    // The processor would look for more of the column in the wrong direction.
                    turn.baton.numbers[turn.step.lanes[0] as usize].prefetch::<N>(N * (strips + done));
                }
                turn.x = strip!(turn, $($function)+);
                if turn.may_store_poison() {
                    return done;
                }
                turn.clamp::<$clamps>();
                turn.save();
            }
            strips
        })
    };
}

/// A loop that stands for a chain of just this step, where the way from strip to strip would cost
/// as much as the work.
pub fn loop_of(step: &Step) -> Option<Leg<Ready>> {
    Some(match step.code {
        _ if step.masks[0] != 0 => return None,
        Code::StoreLinear => store_on!(step, |b, j, k| b * j + k),
        Code::StoreAddScaled => store_on!(step, |a, b, j| a + b * j),
        _ => return None,
    })
}

impl From<Step> for Ready {
    fn from(step: Step) -> Self {
        Self { leg: leg_of(&step), step }
    }
}

fn leg_of(step: &Step) -> Leg<Ready> {
    match step.code {
        Code::Constant => compute!(|j| j),
        Code::Load => compute!(|a| a),
        Code::LoadLinear if step.constants[1] == 0.0 => compute!(|a, j| a * j),
        Code::LoadLinear if step.constants[0] == 1.0 => compute!(|a, k| a + k),
        Code::LoadLinear => compute!(|a, j, k| a * j + k),
        Code::Linear if step.constants[1] == 0.0 => compute!(|x, j| x * j),
        Code::Linear if step.constants[0] == 1.0 => compute!(|x, k| x + k),
        Code::Linear => compute!(|x, j, k| x * j + k),
        Code::AddScaled => compute!(|x, a, j| x + a * j),
        Code::MulLinear if step.constants[0] == 1.0 => compute!(|x, a, k| x * (a + k)),
        Code::MulLinear => compute!(|x, a, j, k| x * (a * j + k)),
        Code::Add => compute!(|x, a| x + a),
        Code::Sub => compute!(|x, a| x - a),
        Code::Mul => compute!(|x, a| x * a),
        Code::Div => compute!(|x, a| x / a),
        Code::Min => compute!(|x, a| a.least(x)),
        Code::Max => compute!(|x, a| a.greatest(x)),
        Code::SubFrom => compute!(|x, a| a - x),
        Code::DivInto => compute!(|x, a| a / x),
        Code::DivByConstant => compute!(|x, j| x / j),
        Code::DivIntoConstant => compute!(|x, j| j / x),
        Code::MinConstant => compute!(|x, j| j.least(x)),
        Code::MaxConstant => compute!(|x, j| j.greatest(x)),
        Code::Abs => compute!(|x| x.abs()),
        Code::Floor => compute!(|x| x.floor()),
        Code::Ceil => compute!(|x| x.ceil()),
        Code::Trunc => compute!(|x| x.trunc()),
        Code::Round => compute!(|x| round_whole(x)),
        Code::Sqrt => compute!(|x| x.sqrt()),
        Code::Whole => compute!(|x| Fit::whole(x)),
        Code::Decimal => compute!(|x, j| Fit::decimal(x, j)),
        Code::Below => compute!(|x| below(x)),
        Code::Above => compute!(|x| above(x)),
        Code::Away => compute!(|x, j, k| away(x, j, k)),
        Code::Nearest => compute!(|x, j| nearest(x, j)),
        Code::Exact => compute!(|x, j, k| exact(x, x.abs(), j, k)),
        Code::IsNear if step.flag == 0 => compute!(|x, a| is_near(x, a)),
        Code::IsNear => compute!(|x, a| is_near(a, x)),
        Code::Difference if step.flag == 0 => compute!(|x, a| difference(x, a)),
        Code::Difference => compute!(|x, a| difference(a, x)),
        Code::ExactSum => compute!(|x, a, j| exact_sum(x, a, j)),
        Code::ExactDifference if step.flag == 0 => {
            compute!(|x, a, j| exact_sum(x, x.splat(0.0) - a, j))
        }
        Code::ExactDifference => compute!(|x, a, j| exact_sum(a, x.splat(0.0) - x, j)),
        Code::Clamp => compute!(|x, j, k| x.greatest(j).least(k) + taint(x)),
        Code::Sharpen => compute!(|x| x + taint(x)),
        Code::Taint => compute!(|x, a| x + taint(a)),
        Code::TaintRows => act!(|turn| if let [p @ (1..)] = turn.masks() {
            turn.keep(!p, [turn.width.splat(f64::NAN); VECTORS])
        }),
        Code::Choose => act!(|turn| turn.keep(turn.masks::<1>()[0] ^ turn.step.flag, turn.a())),
        Code::ChooseConstant => {
            act!(|turn| turn.keep(turn.masks::<1>()[0] ^ turn.step.flag, turn.j()))
        }
        Code::Pick => compute!(|x, a, b| x.pick(a, b)),
        Code::PickOrConstant => compute!(|x, a, j| x.pick(a, j)),
        Code::PickConstantOr => compute!(|x, a, j| x.pick(j, a)),
        Code::PickConstants => compute!(|x, j, k| x.pick(j, k)),
        Code::Save => act!(|turn| turn.save()),

        Code::Less => compare!(step, x, Lt, a),
        Code::Greater => compare!(step, x, Gt, a),
        Code::Equal => compare!(step, x, Eq, a),
        Code::LessConstant => compare!(step, x, Lt, j),
        Code::GreaterConstant => compare!(step, x, Gt, j),
        Code::EqualConstant => compare!(step, x, Eq, j),
        Code::FindLess => compare!(step, a, Lt, j),
        Code::FindGreater => compare!(step, a, Gt, j),
        Code::FindEqual => compare!(step, a, Eq, j),
        Code::FindWord => act!(|turn| {
            let equal = turn.width.words_equal(turn.words(0), [turn.step.whole; N]);
            turn.set_p(equal ^ turn.step.flag)
        }),
        Code::WordsEqual => act!(|turn| {
            turn.set_p(turn.width.words_equal(turn.words(0), turn.words(1)) ^ turn.step.flag)
        }),
        Code::Doubt => act!(|turn| {
            let [_, mut poisoned] = turn.masks();
            if turn.may_hold_poison() {
                cold_path();
                poisoned |= turn.poisoned();
            }
            turn.set_p(poisoned)
        }),
        Code::Logic => act!(|turn| {
            let [_, q, r, s] = turn.masks();
            turn.set_p(q & r | !q & s)
        }),
        Code::SaveCondition => act!(|turn| {
            let ([p, q], a) = (turn.masks(), turn.baton.state.words[turn.step.lanes[0] as usize]);
            let word = |bit: u64| if q & bit == 0 { u32::from(p & bit != 0) } else { POISON };
            a.set::<N>(turn.baton.lane, each(|at| word(1 << at)))
        }),

        Code::Store if step.constants[0] == 1.0 => store!(step, |x, k| x + k),
        Code::Store => store!(step, |x, j, k| x * j + k),
        Code::StoreLinear if step.constants[0] == 1.0 => store!(step, |b, k| b + k),
        Code::StoreLinear => store!(step, |b, j, k| b * j + k),
        Code::StoreAdd if step.constants[0] == 1.0 => store!(step, |x, a| a + x),
        Code::StoreAdd => store!(step, |x, a, j| a + x * j),
        Code::StoreAddScaled => store!(step, |a, b, j| a + b * j),
        Code::Check => leg!(|turn| {
            let [p, q] = turn.masks();
            turn.set_p(p & !q);
            turn.go_on_unless(p & q)
        }),
        Code::Branch => leg!(|turn| {
            let ([p, q, r], into) = (turn.masks(), turn.step.masks[3] as usize);
            let state = &mut *turn.baton.state;
            state.rows[into..into + 2].copy_from_slice(&[p & !q & r, p & !q & !r]);
            state.chosen += (p & !q & r & turn.step.flag).count_ones() as usize;
            turn.go_on_unless(p & q)
        }),
        Code::Enter => leg!(|turn| match turn.masks() {
            [0] => turn.baton.steps.len() - turn.step.whole as usize,
            _ => turn.go_on(),
        }),
        Code::Rest | Code::End => leg!(|turn| turn.rest()),
    }
}
