//! Formulas that need no world.

use std::fmt;
use std::sync::Arc;

use ordain_check::HostInputs;
use ordain_check::tree::Function;
use ordain_exec::{Keys, Numeric, Setting, Unknown};
use ordain_simd::FloatMode;
use ordain_syntax::{Deep, Span};

use crate::context::Ground;
use crate::{Context, Diagnostic, Dialect, Error, Explanation, Input, Random, Source, Value};

/// A formula that is checked once and evaluated many times, with no world.
///
/// ```
/// let damage = ordain::Formula::compile("max(strength * 2 - armor, 1)", &["strength", "armor"])?;
/// assert_eq!(damage.call(&[15.0, 4.0])?, 26.0);
/// # Ok::<(), ordain::Error>(())
/// ```
///
/// A [`Context`] compiles the other dialects, and offers nested inputs and the host's functions.
/// Cloning is cheap, and threads can share one.
#[derive(Clone)]
pub struct Formula(Arc<Deep<Compiled>>);

struct Compiled {
    numeric: Numeric,
    inputs: usize,
    draws: bool,
    code: ordain_exec::Formula,
    ground: Arc<Ground>,
    host: Arc<HostInputs>,
    warnings: Vec<Diagnostic>,
}

/// What [`Formula::eval`] gives.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The value. Silver Tree's null is [`Value::None`], and so is a `set` or a list of them.
    pub value: Value,
    /// What Silver Tree's `set` yields, in order, for the host to apply.
    pub assignments: Vec<(String, Value)>,
    /// The unknown names that were read, other than those among [`Formula::warnings`].
    pub warnings: Vec<Diagnostic>,
}

/// The rows in which a formula over slices has faulted.
#[derive(Clone, Debug, Default)]
pub struct RowFaults {
    rows: Vec<usize>,
    first: Option<Diagnostic>,
}

impl RowFaults {
    /// The rows, in order. Their results were left as they were.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Why the first of them faulted.
    pub fn first(&self) -> Option<&Diagnostic> {
        self.first.as_ref()
    }
}

impl Formula {
    /// Checks a formula of the Ordain dialect whose inputs are these numbers.
    pub fn compile(source: impl Into<Source>, inputs: &[&str]) -> Result<Self, Error> {
        inputs.iter().fold(Context::new(Dialect::Ordain), Context::number).compile(source)
    }

    pub(crate) fn new(
        ground: Arc<Ground>,
        host: Arc<HostInputs>,
        function: Function,
        warnings: Vec<Diagnostic>,
    ) -> Self {
        let (inputs, draws) = (host.inputs.len(), function.body.cost.draws);
        let code = ordain_exec::Formula::new(&ground.engine, function);
        Self(Arc::new(Deep::from(Compiled {
            numeric: Numeric::new(&code, host.conventions.any_to_number),
            inputs,
            draws,
            code,
            ground,
            host,
            warnings,
        })))
    }

    /// What is legal but probably wrong, such as a name that a Silver Tree context does not offer.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Whether it uses the input at this place among those of its context. One that it does not
    /// use need not be computed.
    pub fn reads(&self, input: usize) -> bool {
        self.0.code.reads.binary_search(&input).is_ok()
    }

    /// Whether it draws random numbers.
    pub fn draws(&self) -> bool {
        self.0.draws
    }

    /// The steps of [work](crate::Limits::work) in one evaluation, for a host that keeps a budget of
    /// its own. There is none if that depends on lists, text or the host's functions.
    ///
    /// ```
    /// let steps = |text| ordain::Formula::compile(text, &["x"]).map(|formula| formula.steps());
    /// assert!(steps("x + 1")?.is_some_and(|steps| steps < 10));
    /// assert!(steps("sin(x)")? > steps("x + 1")?);
    /// assert_eq!(steps("sum(map([1, 2], it * x))")?, None);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn steps(&self) -> Option<u64> {
        let cost = self.0.code.function.body.cost;
        cost.is_plain.then_some(cost.steps.into())
    }

    /// Its value for a number for each input, in order. A condition gives 1 or 0. A fault, such as
    /// a division by zero, is an error, and so is a formula that [draws](Self::roll).
    ///
    /// It allocates nothing, unless the formula makes lists, text or objects.
    #[inline]
    pub fn call(&self, inputs: &[f64]) -> Result<f64, Error> {
        if self.0.draws { Err(self.needs_random("roll")) } else { self.number(inputs, 0.0) }
    }

    /// As [`call`](Self::call), with draws. Any formula advances `random` by one draw.
    #[inline]
    pub fn roll(&self, inputs: &[f64], random: &mut Random) -> Result<f64, Error> {
        self.number(inputs, random.next_key())
    }

    #[inline]
    fn number(&self, inputs: &[f64], key: f64) -> Result<f64, Error> {
        // The usual case only tests the mode, which is cheaper than a guard.
        if FloatMode::is_default()
            && let Some(number) = self.quick(inputs, key)
        {
            return Ok(number);
        }
        self.number_in_full(inputs, key)
    }

    #[inline]
    fn quick(&self, inputs: &[f64], key: f64) -> Option<f64> {
        let number = self.0.numeric.quick(inputs, key);
        (number.is_finite() && inputs.len() == self.0.inputs).then_some(number)
    }

    #[inline(never)]
    fn number_in_full(&self, inputs: &[f64], key: f64) -> Result<f64, Error> {
        FloatMode::compute(|| match self.quick(inputs, key) {
            Some(number) => Ok(number),
            None => Ok(self.0.numeric.call(&self.0.code, self.setting(key), inputs)?),
        })
    }

    /// [`call`](Self::call) for each of many rows at once, on the batch path and on this thread.
    ///
    /// Each input is a slice with a value for each result, or with one value for all. One that the
    /// formula does not [read](Self::reads) may be empty. A row that faults keeps its result.
    ///
    /// ```
    /// let share = ordain::Formula::compile("food / mouths", &["food", "mouths"])?;
    /// let mut shares = [-1.0; 3];
    /// let faults = share.call_each(&[&[12.0], &[4.0, 0.0, 8.0]], &mut shares)?;
    /// assert_eq!((shares, faults.rows()), ([3.0, -1.0, 1.5], &[1][..]));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn call_each(&self, inputs: &[&[f64]], results: &mut [f64]) -> Result<RowFaults, Error> {
        if self.0.draws {
            Err(self.needs_random("roll_each"))
        } else {
            self.each(inputs, &|_| 0.0, results)
        }
    }

    /// As [`call_each`](Self::call_each), with draws. A row draws as [`roll`](Self::roll) does from
    /// `random.fork(salt)`, so with ids for salts no draw depends on which other rows there are.
    pub fn roll_each(
        &self,
        inputs: &[&[f64]],
        random: &Random,
        salts: &[u64],
        results: &mut [f64],
    ) -> Result<RowFaults, Error> {
        if salts.len() != results.len() {
            let message = format!("there are {} results, but {} salts", results.len(), salts.len());
            return Err(Error::new("wrong-arguments", message));
        }
        let random = random.clone();
        self.each(inputs, &move |row: usize| random.fork(salts[row]).key(), results)
    }

    /// As [`call_each`](Self::call_each), with the draws that [`roll`](Self::roll) would have for
    /// one row after another.
    ///
    /// ```
    /// let damage = ordain::Formula::compile("3d6 + random() * bonus", &["bonus"])?;
    /// let (mut together, mut singly) = (ordain::Random::new(7), ordain::Random::new(7));
    /// let mut hits = [0.0; 100];
    /// damage.sample(&[&[2.0]], &mut together, &mut hits)?;
    /// for hit in hits {
    ///     assert_eq!(hit, damage.roll(&[2.0], &mut singly)?);
    /// }
    /// assert_eq!(together, singly);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn sample(
        &self,
        inputs: &[&[f64]],
        random: &mut Random,
        results: &mut [f64],
    ) -> Result<RowFaults, Error> {
        let first = random.clone();
        let faults = self.each(inputs, &move |row| first.after(row).key(), results)?;
        *random = random.after(results.len());
        Ok(faults)
    }

    fn each(
        &self,
        inputs: &[&[f64]],
        keys: &dyn Keys,
        results: &mut [f64],
    ) -> Result<RowFaults, Error> {
        let _mode = FloatMode::enter();
        let (rows, first) =
            self.0.numeric.call_each(&self.0.code, self.setting(0.0), inputs, keys, results)?;
        Ok(RowFaults { rows, first })
    }

    /// Its value, of any type, for inputs of any type: an [`Object`](crate::Object) or a
    /// [`Value::Object`] that has them by name, or a slice that has them in order. It advances
    /// `random` by one draw.
    ///
    /// ```
    /// use ordain::{Context, Dialect, Random, Value};
    ///
    /// let inputs = Value::Object(vec![("scores".into(), vec![3, 9, 4].into())]);
    /// let best = Context::new(Dialect::SilverTree).inputs(&inputs).compile("set(best, max(scores))")?;
    /// assert_eq!(best.eval(&inputs, &mut Random::new(0))?.assignments, [("best".into(), 9.into())]);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn eval<'a>(
        &self,
        inputs: impl Into<Input<'a>>,
        random: &mut Random,
    ) -> Result<Outcome, Error> {
        let _mode = FloatMode::enter();
        let found = self.0.code.evaluate(self.setting(random.next_key()), inputs.into())?;
        let is_new =
            |span: &Span| self.0.warnings.iter().all(|known| known.range() != Some(span.range()));
        let warnings = found.unknown.into_iter().filter(|(span, _)| is_new(span));
        let warnings = warnings.map(|(span, unknown)| self.warning(span, unknown)).collect();
        Ok(Outcome { value: found.value, assignments: found.assignments, warnings })
    }

    /// Its parts with their values, for inputs as [`eval`](Self::eval) takes them. It has the draws
    /// that the next evaluation will have, and uses none up. A fault is part of the explanation.
    ///
    /// ```
    /// let bonus = ordain::Formula::compile("if(level > 3, level * 2, 1)", &["level"])?;
    /// let lines = [
    ///     "if(level > 3, level * 2, 1) → 1",
    ///     "├─ ✗ level > 3 → false",
    ///     "│  └─ level → 2",
    ///     "├─ level * 2  (not taken)",
    ///     "└─ 1  (taken)",
    /// ];
    /// assert_eq!(bonus.explain(&[2.0], &ordain::Random::new(0))?.to_string(), lines.join("\n"));
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn explain<'a>(
        &self,
        inputs: impl Into<Input<'a>>,
        random: &Random,
    ) -> Result<Explanation, Error> {
        let _mode = FloatMode::enter();
        Ok(self.0.code.explain(self.setting(random.key()), inputs.into())?)
    }

    fn setting(&self, key: f64) -> Setting<'_> {
        let Ground { engine, state, options } = &*self.0.ground;
        Setting { engine, state, options, key }
    }

    fn source(&self) -> &Source {
        &self.0.code.function.header.file
    }

    #[cold]
    fn needs_random(&self, method: &str) -> Error {
        Diagnostic::error(
            "random-not-allowed",
            "this formula draws random numbers, but is given no source of them",
        )
        .at(self.source(), self.0.code.function.body.span.range())
        .with_hint(format!("the host must evaluate it with `{method}`"))
        .into()
    }

    fn warning(
        &self,
        span: Span,
        Unknown { name, is_null, is_field, nearest }: Unknown,
    ) -> Diagnostic {
        let message =
            format!("unknown name `{name}` reads as {}", if is_null { "null" } else { "0" });
        let known = self.0.host.names().filter(|_| !is_field).chain(nearest.as_deref());
        Diagnostic::warning("unknown-name", message)
            .at(self.source(), span.range())
            .with_nearest(&name, known)
    }
}

impl fmt::Debug for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Formula").field(&self.source().text()).finish()
    }
}
