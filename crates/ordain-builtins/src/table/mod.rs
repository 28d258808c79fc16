//! The table of built-in functions. Each entry is a function's name, signature, manual text and
//! meaning; entries with one name are its overloads.

mod colour;
mod draws;
mod folds;
pub mod graphs;
mod lists;
mod numbers;
pub mod paper;
mod reference;
mod text;

pub use colour::{HEX_STEPS, hex_steps, rgb};
pub use draws::{DICE, DIE, MEAN, MIX, PICK, PICK_WEIGHTED, RANDOM};
pub use folds::Fold;
pub use lists::{
    CONTAINS, CONTAINS_HASHED, ELEMENT, FOUND, FOUND_OR_NONE, JOIN_LISTS, LENGTH, OF_LENGTH,
    OPTIONAL, POSITION, PRESENT, RANGE, TAKE, curve_points, curve_segment, element, hash_table,
    head,
};
pub use numbers::{AS_DECIMAL, AS_WHOLE, ROUND};
pub use reference::{reference, reference_section};

use crate::lanes::Kernels;
use crate::{Arith, Cause, Datum, Meter};

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    pub params: &'static [(&'static str, Shape)],
    /// How many trailing parameters form a group that a call may repeat. It is 0 unless the
    /// function is variadic.
    pub repeats: usize,
    pub result: Shape,
    pub doc: &'static str,
    /// An example formula and its value as JSON. The tests evaluate every example.
    pub example: (&'static str, &'static str),
    /// Whether the function takes a random key as a hidden first argument.
    pub draws: bool,
    /// Whether the function takes a hidden last argument: a bool that is true if the numbers in its
    /// items are exact, and so are compared without tolerance.
    pub compares_items: bool,
    /// Whether the function divides by its second argument, and so faults when that is 0.
    pub divides: bool,
    /// The fixed steps of work for each call, on top of the charge for the size of its values.
    pub cost: u32,
    /// The fault message for a numeric function's non-finite result, or `None` for the generic
    /// message.
    pub fault: Option<&'static str>,
    pub body: Body,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Number,
    Bool,
    Text,
    Loc,
    /// A type variable: any type, but the same one throughout a signature.
    Item,
    Items,
    /// A list of lists of items.
    Lists,
    /// A list of hex-map locations.
    Locs,
    /// A list of pairs of numbers.
    Points,
    /// A list of anything, with each element turned into text.
    Texts,
    /// A list or a set of entities.
    Set,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// An operator, folded over the arguments.
    Arith(Arith),
    /// A function from numbers to a number. A bool result is 1 or 0.
    Math(Math),
    /// A function of any values, charged for the size of its arguments and its result. Only the row
    /// evaluator runs it.
    General(General),
    /// A function of any values that, unlike `General`, is not charged for their size, as its time
    /// does not depend on that.
    Peek(General),
    Fold(Fold),
    If,
    Show,
}

pub type General = fn(&[Datum], &mut Meter) -> Result<Datum, Cause>;

/// The scalar and batch forms of a numeric function, generated from one definition.
#[derive(Clone, Copy, Debug)]
pub struct Math {
    pub scalar: fn(&[f64]) -> f64,
    pub batch: &'static Kernels,
}

impl Math {
    /// The most arguments that a numeric function has.
    pub const MOST_ARGS: usize = 5;

    #[inline]
    pub fn checked(self, args: &[f64]) -> Result<f64, Cause> {
        Some((self.scalar)(args)).filter(|result| result.is_finite()).ok_or(Cause::NotFinite)
    }
}

impl Builtin {
    pub const fn new(
        name: &'static str,
        params: &'static [(&'static str, Shape)],
        result: Shape,
        body: Body,
    ) -> Self {
        Self {
            name,
            params,
            repeats: 0,
            result,
            doc: "",
            example: ("", ""),
            draws: false,
            compares_items: false,
            divides: false,
            cost: 2,
            fault: None,
            body,
        }
    }

    pub const fn doc(self, doc: &'static str, formula: &'static str, value: &'static str) -> Self {
        Self { doc, example: (formula, value), ..self }
    }

    pub const fn cost(self, cost: u32) -> Self {
        Self { cost, ..self }
    }

    pub const fn repeats(self, repeats: usize) -> Self {
        Self { repeats, ..self }
    }

    pub const fn fault(self, why: &'static str) -> Self {
        Self { fault: Some(why), ..self }
    }

    pub const fn drawing(self) -> Self {
        Self { draws: true, ..self }
    }

    pub const fn comparing_items(self) -> Self {
        Self { compares_items: true, ..self }
    }

    pub const fn divides(self) -> Self {
        Self { divides: true, ..self }
    }

    /// Returns the cause of a numeric function's non-finite result for these arguments.
    #[cold]
    pub fn cause(&self, args: &[f64]) -> Cause {
        match self.fault {
            Some(why) => Cause::BadArgument(why),
            None if self.divides && args[1] == 0.0 => Cause::DivisionByZero,
            None => Cause::NotFinite,
        }
    }

    /// Returns the name if this is one of Ordain's own numeric functions, and otherwise `None`. It
    /// compares addresses, as a dialect may reuse a name with another meaning.
    pub fn own_name(&self) -> Option<&'static str> {
        numbers::ALL
            .iter()
            .chain([&AS_WHOLE, &AS_DECIMAL, &ROUND])
            .chain(paper::STEPS)
            .any(|own| std::ptr::eq(own, self))
            .then_some(self.name)
    }

    /// Returns a bound on the magnitude of the result, given one for each argument. It is infinite if
    /// the function may fault.
    pub fn magnitude(&self, args: &[f64]) -> f64 {
        match (self.own_name(), args) {
            (Some("is near"), _) => 1.0,
            (Some("abs"), [a]) => *a,
            // These functions change a number by at most 1, and adding 1 never overflows.
            (Some("floor" | "ceil" | "trunc" | "below" | "above" | "away"), [a, ..]) => a + 1.0,
            (Some("nearest" | "exact" | "rounded"), [a, ..]) | (Some("round"), [a]) => a + 1.0,
            (Some("difference" | "exact sum" | "exact difference"), [a, b, ..]) => a + b + 1.0,
            _ => f64::INFINITY,
        }
    }

    /// Returns the name and type of the parameter that receives the argument at `index`.
    pub fn param(&self, index: usize) -> (&'static str, Shape) {
        let fixed = self.params.len() - self.repeats;
        self.params[if index < fixed { index } else { fixed + (index - fixed) % self.repeats }]
    }

    pub fn takes(&self, args: usize) -> bool {
        match args.checked_sub(self.params.len()) {
            Some(extra) => extra == 0 || (self.repeats > 0 && extra % self.repeats == 0),
            None => false,
        }
    }

    /// Returns the signature as the manual shows it, such as `clamp(x, low, high)`.
    pub fn signature(&self) -> String {
        let params: Vec<_> = self.params.iter().map(|(name, _)| *name).collect();
        format!("{}({}{})", self.name, params.join(", "), if self.repeats > 0 { ", …" } else { "" })
    }

    /// Calls the function on evaluated arguments. It fails for operators, folds, `if` and `text`,
    /// which the checker turns into other nodes.
    pub fn call(&self, args: &[Datum], meter: &mut Meter) -> Result<Datum, Cause> {
        match self.body {
            Body::Peek(peek) => peek(args, meter),
            Body::General(general) => {
                args.iter().try_for_each(|arg| meter.scan(arg).map(drop))?;
                let result = general(args, meter)?;
                Ok(meter.admit(result)?)
            }
            Body::Math(math) => {
                math.checked(&args.iter().map(Datum::number).collect::<Vec<_>>()).map(Datum::Number)
            }
            Body::Arith(_) | Body::Fold(_) | Body::If | Body::Show => {
                Err(Cause::BadArgument("not a plain function"))
            }
        }
    }
}

/// The sections of the manual, with their functions.
static SECTIONS: [(&str, &[Builtin]); 7] = [
    ("Numbers", &numbers::ALL),
    ("Random draws", &draws::ALL),
    ("Over a list or a set", &folds::ALL),
    ("Lists", &lists::ALL),
    ("Graphs", &graphs::ALL),
    ("Text", &text::ALL),
    ("Colours and hexes", &colour::ALL),
];

/// Returns every function that rules can call by name.
pub fn all() -> impl Iterator<Item = &'static Builtin> {
    SECTIONS.iter().flat_map(|(_, section)| *section)
}

/// Returns the first overload of the function `name`. Panics if there is no such function.
pub fn named(name: &str) -> &'static Builtin {
    all()
        .find(|builtin| builtin.name == name)
        .unwrap_or_else(|| unreachable!("no built-in is named {name}"))
}

/// Builds the scalar and batch forms of a numeric function from a closure over its arguments.
#[macro_export]
macro_rules! math {
    (|$($arg:ident),+| $body:expr) => {{
        const ARGS: usize = [$(stringify!($arg)),+].len();
        struct Function;
        impl $crate::lanes::Meaning<ARGS> for Function {
            #[inline(always)]
            fn of([$($arg),+]: [f64; ARGS]) -> f64 {
                $body
            }
        }
        $crate::Body::Math($crate::Math {
            scalar: |args| {
                let meaning = <Function as $crate::lanes::Meaning<ARGS>>::of;
                args.first_chunk().map_or(f64::NAN, |args| meaning(*args))
            },
            batch: &const { $crate::lanes::Kernels::of::<ARGS, Function>() },
        })


    }};
}

/// Builds a `Builtin` whose parameters and result are all numbers, from a name and a closure.
#[macro_export]
macro_rules! numeric {
    ($name:literal, |$($arg:ident),+| $body:expr) => {
        $crate::Builtin::new(
            $name,
            &[$((stringify!($arg), $crate::Shape::Number)),+],
            $crate::Shape::Number,
            $crate::math!(|$($arg),+| $body),
        )
    };
}
