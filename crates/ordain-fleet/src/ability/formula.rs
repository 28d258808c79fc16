//! Numeric fields of an action that are written as a `{formula}`.

use std::fmt;
use std::ops::Range;
use std::sync::LazyLock;

use ordain::{Context, Diagnostic, Dialect, Error, Formula, Limits, Random, Source};

use super::Factor;
use super::fields::Field;
use crate::limits::FORMULA_WORK;

const INPUTS: [&str; 6] = ["ap", "lp", "target.ap", "target.lp", "own_ships", "enemy_ships"];

/// The indices of `target.ap` and `target.lp` in `INPUTS`.
const OF_TARGET: Range<usize> = 2..4;

static CONTEXT: LazyLock<Context> = LazyLock::new(|| {
    let context = Context::new(Dialect::Ordain).limits(Limits::defaults().work(FORMULA_WORK));
    INPUTS.into_iter().fold(context, Context::number)
});

/// A count, AP or LP field.
pub enum Amount<T> {
    Fixed(T),
    Computed(Box<Computed>),
}

impl<T: Copy> Amount<T> {
    pub fn fixed(&self) -> Option<T> {
        match self {
            Self::Fixed(value) => Some(*value),
            Self::Computed(_) => None,
        }
    }
}

impl<T: fmt::Display> fmt::Display for Amount<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(value) => value.fmt(f),
            Self::Computed(formula) => f.write_str(&formula.text),
        }
    }
}

/// Converts the `f64` result of a formula to the type of the field that holds the formula.
pub trait Number: Copy {
    fn from_result(value: f64) -> Self;
}

impl Number for i64 {
    fn from_result(value: f64) -> Self {
        value.floor() as i64
    }
}

impl Number for Factor {
    fn from_result(value: f64) -> Self {
        Self::shown_as(value)
    }
}

pub struct Inputs {
    /// The AP and LP of the acting ship.
    pub actor: [i32; 2],
    pub target: Option<[i32; 2]>,
    /// The number of living ships on the actor's side, and then on the enemy's.
    pub ships: [u32; 2],
}

pub struct Computed {
    formula: Formula,
    needs_target: bool,
    /// The source text of the formula, including its braces.
    text: String,
    /// The byte offset of `text` in the ability string.
    start: usize,
}

/// A diagnostic, and the bytes of the ability string that it is about.
type Note = (Range<usize>, Diagnostic);

impl Computed {
    /// Compiles a field that starts with `{`. Returns the formula if it is valid, and any
    /// diagnostics.
    pub fn compile(field: Field) -> (Option<Self>, Vec<Note>) {
        let Some(inside) = field.text[1..].strip_suffix('}') else {
            let error = Diagnostic::error("bad-ability", "a formula must end its field with `}`")
                .with_hint("put the whole formula in braces, as in `{ap * 2}`");
            return (None, vec![(field.span(), error)]);
        };
        let compiled = CONTEXT.compile(Source::new("formula", inside)).and_then(|formula| {
            // Compiling accepts any result type, so a trial run checks that the result is a number.
            match formula.roll(&[1.0; INPUTS.len()], &mut Random::new(0)) {
                Err(error) if error.code() == "type-mismatch" => Err(error),
                _ => Ok(formula),
            }
        });
        let notes = compiled.as_ref().map_or_else(Error::diagnostics, Formula::warnings);
        let notes = notes.iter().map(|note| (span_of(note, field.span()), note.clone())).collect();
        let computed = compiled.ok().map(|formula| Self {
            needs_target: OF_TARGET.into_iter().any(|input| formula.reads(input)),
            formula,
            text: field.text.into(),
            start: field.start,
        });
        (computed, notes)
    }

    /// Evaluates the formula. Returns `None` if it reads the target and the action has no target.
    pub fn evaluate(&self, inputs: &Inputs, random: &mut Random) -> Option<Result<f64, Error>> {
        let [target_ap, target_lp] = inputs.target.or((!self.needs_target).then_some([0; 2]))?;
        let ([ap, lp], [own, enemy]) = (inputs.actor, inputs.ships.map(|ships| ships as i32));
        let values = [ap, lp, target_ap, target_lp, own, enemy].map(f64::from);
        Some(if self.formula.draws() {
            self.formula.roll(&values, random)
        } else {
            self.formula.call(&values)
        })
    }

    /// Returns the most evaluator steps that one evaluation of the formula can take.
    pub fn steps(&self) -> u64 {
        self.formula.steps().unwrap_or(FORMULA_WORK)
    }

    pub fn start(&self) -> usize {
        self.start
    }

    /// Returns the byte range of the ability string that caused `fault`, and the fault's message.
    pub fn place(&self, fault: Error) -> (Range<usize>, String) {
        let whole = self.start..self.start + self.text.len();
        let first = fault.diagnostics().first();
        first.map_or((whole.clone(), String::new()), |it| (span_of(it, whole), it.message().into()))
    }
}

fn span_of(diagnostic: &Diagnostic, field: Range<usize>) -> Range<usize> {
    let inside = field.start + 1;
    diagnostic.range().map_or(field, |bytes| inside + bytes.start..inside + bytes.end)
}
