//! The inputs and functions that a host offers to formulas.

use std::fmt;
use std::sync::{Arc, OnceLock};

use ordain_check::{HostInputs, Type, check_signatures};
use ordain_exec::{Engine, HostFunction, Options};
use ordain_simd::FloatMode;
use ordain_syntax::with_large_stack;
use ordain_world::State;

use crate::{Diagnostic, Dialect, Error, Formula, Limits, Source, Value, example, host};

/// A dialect, and the inputs and functions that its formulas may use. A game typically has one
/// context for each purpose that designers write formulas for, such as damage, light or prices.
///
/// ```
/// use ordain::{Context, Dialect};
///
/// let light = Context::new(Dialect::SilverTree).number("hour").number("minute");
/// let sun = light.compile("if(hour >= 6 and hour <= 18, rgb(100, 100, 100), strength)")?;
/// assert_eq!(sun.call(&[12.0, 30.0])?, 999_999.0);
/// assert_eq!(sun.warnings()[0].message(), "unknown name `strength` reads as 0");
/// # Ok::<(), ordain::Error>(())
/// ```
///
/// Errors in setting up a context are deferred until [`compile`](Self::compile).
#[derive(Clone)]
#[must_use]
pub struct Context {
    dialect: Dialect,
    host: Arc<HostInputs>,
    functions: Vec<(Source, HostFunction)>,
    limits: Limits,
    mistakes: Vec<Diagnostic>,
    ground: OnceLock<Result<Arc<Ground>, Error>>,
}

/// The engine and empty world in which a context's formulas run. They come from a game that
/// declares only the host's functions.
pub(crate) struct Ground {
    pub engine: Engine,
    pub state: State,
    pub options: Options,
}

impl Context {
    /// Creates a context with no inputs or functions.
    pub fn new(dialect: Dialect) -> Self {
        let (functions, limits, mistakes, ground) = Default::default();
        let host = HostInputs::new(ordain_dialects::conventions(dialect), true).into();
        Self { dialect, host, functions, limits, mistakes, ground }
    }

    /// Adds a numeric input. Its name may contain dots, as in `target.armor`.
    pub fn number(mut self, name: impl AsRef<str>) -> Self {
        Arc::make_mut(&mut self.host).add(name.as_ref(), Type::Number, Type::Number);
        self
    }

    /// Adds an input with the shape of `example`: text, a list, an object, or a nesting of them.
    ///
    /// In the Ordain and globe dialects the input has the example's type. In Silver Tree it may
    /// hold any value, and the example only serves to find misspelled fields at compile time.
    pub fn input(mut self, name: impl AsRef<str>, example: &Value) -> Self {
        let name = name.as_ref();
        let is_dynamic = self.host.conventions.is_dynamic();
        match example::type_of(None, is_dynamic, name, example) {
            Ok(shape) => {
                let ty = if is_dynamic { Type::Any } else { shape.clone() };
                Arc::make_mut(&mut self.host).add(name, ty, shape);
            }
            Err(mistake) => self.mistakes.push(mistake),
        }
        self
    }

    /// Adds an [`input`](Self::input) for each field of an object, in order.
    pub fn inputs(mut self, example: &Value) -> Self {
        let Value::Object(parts) = example else {
            self.mistakes.push(Diagnostic::error(
                "type-mismatch",
                "the example of the inputs must be an object",
            ));
            return self;
        };
        parts.iter().fold(self, |context, (name, part)| context.input(name, part))
    }

    /// Adds `alias` as a second name for an input that has already been added.
    pub fn alias(mut self, alias: impl AsRef<str>, input: impl AsRef<str>) -> Self {
        let (alias, input) = (alias.as_ref(), input.as_ref());
        if !Arc::make_mut(&mut self.host).alias(alias, input) {
            let mistake = Diagnostic::error(
                "unknown-name",
                format!("`{alias}` is to stand for `{input}`, which is no input"),
            );
            self.mistakes.push(mistake.with_nearest(input, self.host.names()));
        }
        self
    }

    /// Marks `name` as unavailable in this context, typically because only other contexts offer it.
    /// A formula that uses the name gets `hint` in its diagnostic.
    pub fn withhold(mut self, name: impl AsRef<str>, hint: impl AsRef<str>) -> Self {
        Arc::make_mut(&mut self.host).withhold(name.as_ref(), hint.as_ref());
        self
    }

    /// Adds a host function, whose signature is written as for an `extern fn`. In Silver Tree the
    /// signature may also use the type `any`. If the function returns an error, the formula faults.
    ///
    /// The function must return the same result for the same arguments, because it may be called
    /// again to locate a fault or to build an explanation.
    ///
    /// ```
    /// let context = ordain::Context::new(ordain::Dialect::Ordain).function("height(x: number): number", |args| {
    ///     let x = args[0].as_number().ok_or("expected a number")?;
    ///     Ok([0.0, 12.5, 40.0].get(x as usize).copied().ok_or("off the map")?.into())
    /// });
    /// assert_eq!(context.compile("height(2) - height(1)")?.call(&[])?, 27.5);
    /// # Ok::<(), ordain::Error>(())
    /// ```
    pub fn function(
        mut self,
        signature: impl AsRef<str>,
        function: impl Fn(&[Value]) -> Result<Value, Box<dyn std::error::Error>> + Send + Sync + 'static,
    ) -> Self {
        let signature = signature.as_ref().replace(['\n', '\r', ';'], " ");
        let function: HostFunction = Arc::new(move |_, _, _, args| {
            let _mode = FloatMode::leave();
            function(args).map_err(|error| host::one_line(&*error))
        });
        self.functions.push((Source::new("signature", format!("extern fn {signature}")), function));
        Self { ground: OnceLock::new(), ..self }
    }

    /// Sets the limits for this context's formulas. The work limit applies to each evaluation.
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ground: OnceLock::new(), ..self }
    }

    /// Checks and compiles a formula, given as text or a [`Source`]. The error lists its mistakes.
    pub fn compile(&self, source: impl Into<Source>) -> Result<Formula, Error> {
        let source = source.into();
        let _mode = FloatMode::enter();
        with_large_stack(|| self.check(&source))
    }

    fn check(&self, source: &Source) -> Result<Formula, Error> {
        if !self.mistakes.is_empty() {
            return Err(self.mistakes.clone().into());
        }
        let ground = self.ground.get_or_init(|| self.ground()).clone()?;
        let checked = ordain_dialects::check_formula(
            self.dialect,
            &ground.engine.program,
            source,
            &self.host,
        );
        match checked.tree {
            Some(function) => {
                Ok(Formula::new(ground, self.host.clone(), function, checked.diagnostics))
            }
            None => Err(checked.diagnostics.into()),
        }
    }

    fn ground(&self) -> Result<Arc<Ground>, Error> {
        let (signatures, hosts): (Vec<_>, Vec<_>) = self
            .functions
            .iter()
            .map(|(signature, function)| (signature.clone(), Some(function.clone())))
            .unzip();
        let checked = check_signatures(&signatures, self.host.conventions, self.limits.0);
        let errors = checked.diagnostics.into_iter().filter(Diagnostic::is_error);
        let program = checked.tree.ok_or_else(|| errors.collect::<Vec<_>>())?;
        let state = State::new(program.schema.clone(), 0, program.limits.memory);
        let options = Options { threads: Some(1), ..Options::default() };
        Ok(Arc::new(Ground { engine: Engine::new(program, hosts), state, options }))
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.host.names().collect();
        f.debug_struct("Context")
            .field("dialect", &self.dialect)
            .field("names", &names)
            .finish_non_exhaustive()
    }
}
