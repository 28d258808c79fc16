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
/// Use a [`Context`] for other dialects, nested inputs and host functions. Cloning a formula is
/// cheap, and threads can share one.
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

/// The result of [`Formula::eval`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// The formula's value. It is [`Value::None`] for Silver Tree's null, for a `set`, and for a
    /// list that holds only `set`s.
    pub value: Value,
    /// The names and values that Silver Tree's `set` assigns, in order, for the host to apply.
    pub assignments: Vec<(String, Value)>,
    /// The unknown names that this evaluation read, other than those in [`Formula::warnings`].
    pub warnings: Vec<Diagnostic>,
}

/// The rows that faulted when a formula was evaluated for many rows at once.
#[derive(Clone, Debug, Default)]
pub struct RowFaults {
    rows: Vec<usize>,
    first: Option<Diagnostic>,
}

impl RowFaults {
    /// Returns the indexes of the faulted rows, in order. Their results were left unchanged.
    pub fn rows(&self) -> &[usize] {
        &self.rows
    }

    /// Returns the fault of the first faulted row, or `None` if no row faulted.
    pub fn first(&self) -> Option<&Diagnostic> {
        self.first.as_ref()
    }
}

impl Formula {
    /// Checks and compiles a formula of the Ordain dialect. `inputs` names its numeric inputs.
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

    /// Returns warnings about what is legal but probably wrong, such as a name that a Silver Tree
    /// context does not offer.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Returns whether the formula uses the input with this index in its context. The host need not
    /// compute an unused input.
    pub fn reads(&self, input: usize) -> bool {
        self.0.code.reads.binary_search(&input).is_ok()
    }

    /// Returns whether the formula draws random numbers.
    pub fn draws(&self) -> bool {
        self.0.draws
    }

    /// Returns the steps of [work](crate::Limits::work) in one evaluation, for a host that keeps
    /// its own budget. Returns `None` if the cost depends on lists, text or host functions.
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

    /// Evaluates the formula, given one number for each input in order. A condition returns 1 or 0.
    /// A fault, such as a division by zero, is an error. So is a formula that draws random numbers,
    /// which needs [`roll`](Self::roll).
    ///
    /// The call allocates nothing, unless the formula makes lists, text or objects.
    #[inline]
    pub fn call(&self, inputs: &[f64]) -> Result<f64, Error> {
        if self.0.draws { Err(self.needs_random("roll")) } else { self.number(inputs, 0.0) }
    }

    /// Like [`call`](Self::call), but allows random draws. Each call advances `random` by exactly
    /// one draw, whatever the formula.
    #[inline]
    pub fn roll(&self, inputs: &[f64], random: &mut Random) -> Result<f64, Error> {
        self.number(inputs, random.next_key())
    }

    #[inline]
    fn number(&self, inputs: &[f64], key: f64) -> Result<f64, Error> {
        // The fast path only reads the floating-point mode, which is cheaper than a guard.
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

    /// Like [`call`](Self::call), but evaluates many rows at once, in batches on this thread.
    ///
    /// Each input is a slice with one value for each row, or a single value for all rows. An input
    /// that the formula does not [read](Self::reads) may be empty. A row that faults leaves its
    /// element of `results` unchanged.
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

    /// Like [`call_each`](Self::call_each), but allows random draws. Each row draws as
    /// [`roll`](Self::roll) would from `random.fork(salt)`, with the row's own salt. If the salts
    /// are ids, no row's draws depend on which other rows there are.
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

    /// Like [`call_each`](Self::call_each), but with the random draws that calling
    /// [`roll`](Self::roll) for each row in turn would make.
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

    /// Evaluates the formula with inputs and a result of any type. Pass the inputs by name in an
    /// [`Object`](crate::Object) or a [`Value::Object`], or in order in a slice. Each call advances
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

    /// Returns the formula's parts with their values, for inputs as [`eval`](Self::eval) takes
    /// them. It shows the draws that the next evaluation will make, without advancing `random`. A
    /// fault is reported in the explanation, not as an error.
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
        Setting { engine, state, options, translator: None, key }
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
