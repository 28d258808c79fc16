//! Making a world, running its rules and asking it questions.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::rc::Rc;

use ordain::{Diagnostic, Evaluator, Query, Record, Source, Value};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use crate::arguments::{bytes, choice, entries, flag, options, text, whole};
use crate::error::{Result, Thrown, refusal};
use crate::output;
use crate::rules::Rules;

/// The entities and globals of one game, at one tick.
#[wasm_bindgen]
pub struct World {
    /// A copy of the world's rules, which can be read while the world is running.
    rules: RefCell<Rules>,
    /// The engine's world. It is in a `RefCell` so that a host function which calls back into the
    /// running world gets a `busy` error.
    pub(crate) inner: Rc<RefCell<ordain::World>>,
}

#[wasm_bindgen]
impl World {
    /// Starts a new game and runs its `setup`, or loads the game in the option `save`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        rules: &Rules,
        #[wasm_bindgen(unchecked_optional_param_type = "t.WorldOptions", js_name = options)] given: JsValue,
    ) -> Result<World> {
        let [seed, evaluator, save, drop_unknown, empty] =
            options("the options", &given, ["seed", "evaluator", "save", "dropUnknown", "empty"])?;
        let mut builder = ordain::World::builder(&rules.inner).threads(1);
        if let Some(seed) = seed {
            builder = builder.seed(whole("`seed`", &seed)?);
        }
        if let Some(name) = evaluator {
            let at = choice("evaluator", &text("`evaluator`", &name)?, &["batch", "row"])?;
            builder = builder.evaluator([Evaluator::Batch, Evaluator::Row][at]);
        }
        if drop_unknown.map_or(Ok(false), |drops| flag("`dropUnknown`", &drops))? {
            builder = builder.drop_unknown();
        }
        let world = match (save, empty.map_or(Ok(false), |empty| flag("`empty`", &empty))?) {
            (Some(_), true) => {
                return Err(refusal("wrong-arguments", "give `save` or `empty`, not both"));
            }
            (Some(save), false) => builder.load(&bytes("`save`", &save)?),
            (None, true) => builder.empty(),
            (None, false) => builder.start(),
        };
        Ok(Self::of(rules, world?))
    }

    /// How many ticks have run.
    #[wasm_bindgen(getter)]
    pub fn ticks(&self) -> Result<f64> {
        Ok(self.read()?.ticks() as f64)
    }

    /// The seed of all random draws.
    #[wasm_bindgen(getter)]
    pub fn seed(&self) -> Result<u64> {
        Ok(self.read()?.seed())
    }

    /// Changes the seed of all later draws, so that a clone or a trial plays out another future.
    #[wasm_bindgen(js_name = setSeed)]
    pub fn set_seed(
        &self,
        #[wasm_bindgen(unchecked_param_type = "number | bigint")] seed: JsValue,
    ) -> Result<()> {
        let seed = whole("a seed", &seed)?;
        self.write()?.set_seed(seed);
        Ok(())
    }

    /// Switches the world to other rules, as if it were saved and then loaded.
    pub fn reload(
        &self,
        rules: &Rules,
        #[wasm_bindgen(unchecked_optional_param_type = "{ dropUnknown?: boolean }", js_name = options)]
        given: JsValue,
    ) -> Result<()> {
        let [drop_unknown] = options("the options", &given, ["dropUnknown"])?;
        let drop_unknown = drop_unknown.map_or(Ok(false), |it| flag("`dropUnknown`", &it))?;
        self.write()?.reload(&rules.inner, drop_unknown)?;
        self.rules.replace(rules.clone());
        Ok(())
    }

    /// Warnings from starting or loading the world, such as data that `dropUnknown` discarded.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Diagnostic[]")]
    pub fn warnings(&self) -> Result<JsValue> {
        Ok(output::diagnostics(self.read()?.warnings()))
    }

    /// Runs one tick, or `count` ticks. A fault does not stop a tick, but exceeding a limit throws.
    pub fn tick(
        &self,
        #[wasm_bindgen(unchecked_optional_param_type = "number")] count: JsValue,
    ) -> Result<()> {
        let count = if count.is_undefined() { 1 } else { whole("a count of ticks", &count)? };
        let mut world = self.write()?;
        Ok((0..count).try_for_each(|_| world.tick())?)
    }

    /// Runs the next phase of a tick, such as a rule, so that a host can spread a tick over frames.
    /// Until one `isLast` the world can be read, but changing or saving it throws `mid-tick`.
    #[wasm_bindgen(js_name = tickPhase, unchecked_return_type = "t.Phase")]
    pub fn tick_phase(&self) -> Result<JsValue> {
        Ok(self.result(&self.write()?.tick_phase()?))
    }

    /// Whether some phases of a tick have run, but not all. `tick` runs the rest.
    #[wasm_bindgen(getter, js_name = isMidTick)]
    pub fn is_mid_tick(&self) -> Result<bool> {
        Ok(self.read()?.is_mid_tick())
    }

    /// Whether a limit stopped a tick half-way. If so, `tick` and `save` throw `interrupted` until
    /// `acceptInterruptedTick` is called.
    #[wasm_bindgen(getter, js_name = isInterrupted)]
    pub fn is_interrupted(&self) -> Result<bool> {
        Ok(self.read()?.is_interrupted())
    }

    /// Accepts an interrupted tick as finished, so that the world can run and save again.
    #[wasm_bindgen(js_name = acceptInterruptedTick)]
    pub fn accept_interrupted_tick(&self) -> Result<()> {
        self.write()?.accept_interrupted_tick();
        Ok(())
    }

    /// Runs an `effect` of the rules.
    pub fn call(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] effect: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "readonly t.Value[]")] args: JsValue,
    ) -> Result<()> {
        let effect = self.rules().inner.effect(&text("an effect", &effect)?)?;
        let args = self.rules().values().arguments(&args)?;
        Ok(self.write()?.call(effect, &args)?)
    }

    /// Runs bare statements, such as `Nation { money += 100 }`, and returns their warnings.
    #[wasm_bindgen(unchecked_return_type = "t.Diagnostic[]")]
    pub fn apply(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] script: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
    ) -> Result<JsValue> {
        let source = Source::new("script", text("a script", &script)?);
        let (script, inputs) =
            self.compile(&inputs, |rules, inputs| rules.script_with(&source, inputs))?;
        let warnings = script.warnings(&*self.read()?);
        self.write()?.apply_with(&script, &inputs)?;
        Ok(output::diagnostics(&warnings))
    }

    /// Evaluates a formula, such as `sum(Pop, size)`, without changing the world. A fault throws.
    #[wasm_bindgen(js_name = evaluate, unchecked_return_type = "t.Value")]
    pub fn eval(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Types")] types: JsValue,
    ) -> Result<JsValue> {
        let (query, inputs) = self.query(&formula, &inputs, &types)?;
        Ok(self.rules().values().export(&self.read()?.eval(&query, &inputs)?))
    }

    /// Evaluates a formula with fresh random draws. Unlike `evaluate`, it changes the world's hash.
    #[wasm_bindgen(unchecked_return_type = "t.Value")]
    pub fn roll(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Types")] types: JsValue,
    ) -> Result<JsValue> {
        let (query, inputs) = self.query(&formula, &inputs, &types)?;
        Ok(self.rules().values().export(&self.write()?.roll(&query, &inputs)?))
    }

    /// Returns a formula's subexpressions with their values, including those inside the functions
    /// and derived fields that it uses.
    #[wasm_bindgen(unchecked_return_type = "t.Explanation")]
    pub fn explain(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Types")] types: JsValue,
    ) -> Result<JsValue> {
        let (query, inputs) = self.query(&formula, &inputs, &types)?;
        Ok(self.result(&self.read()?.explain(&query, &inputs)?))
    }

    /// Returns what a player should see of a formula: only the reasons why a condition fails, or a
    /// stat's lines by title. A fault throws.
    #[wasm_bindgen(unchecked_return_type = "t.Tooltip")]
    pub fn tooltip(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Types")] types: JsValue,
    ) -> Result<JsValue> {
        let (query, inputs) = self.query(&formula, &inputs, &types)?;
        Ok(self.result(&self.read()?.tooltip(&query, &inputs)?))
    }

    /// For a formula `map(set, …)`, returns the elements of the set, which identify the mapped
    /// values. For any other formula, returns undefined.
    ///
    /// @internal Used by the playground. It may change or be removed.
    #[wasm_bindgen(js_name = elementsOf, unchecked_return_type = "t.Value[] | undefined")]
    pub fn elements_of(
        &self,
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Types")] types: JsValue,
    ) -> Result<JsValue> {
        let (query, inputs) = self.query(&formula, &inputs, &types)?;
        let Some(set) = self.rules().inner.elements_of(&query) else {
            return Ok(JsValue::UNDEFINED);
        };
        Ok(self.rules().values().export(&self.read()?.eval(&set, &inputs)?))
    }

    /// Removes and returns the messages that rules have queued, in order. Queued messages are
    /// dropped if they exceed the memory limit.
    #[wasm_bindgen(js_name = takeMessages, unchecked_return_type = "t.Message[]")]
    pub fn take_messages(&self) -> Result<JsValue> {
        Ok(self.result(&self.write()?.take_messages()))
    }

    /// A warning for each statement that has faulted, as by a division by zero.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Fault[]")]
    pub fn faults(&self) -> Result<JsValue> {
        Ok(self.result(self.read()?.faults()))
    }

    /// Removes and returns the faults, so that their counts start again from zero.
    #[wasm_bindgen(js_name = takeFaults, unchecked_return_type = "t.Fault[]")]
    pub fn take_faults(&self) -> Result<JsValue> {
        Ok(self.result(&self.write()?.take_faults()))
    }

    /// A digest of the whole state, as 32 hex digits. It is the same on every platform.
    pub fn hash(&self) -> Result<String> {
        Ok(self.read()?.hash().to_string())
    }

    /// A hash of each column, by a name such as `Pop.size`. Peers whose hashes differ can compare
    /// these to find out where.
    #[wasm_bindgen(js_name = columnHashes, unchecked_return_type = "Record<string, string>")]
    pub fn column_hashes(&self) -> Result<JsValue> {
        Ok(self.rules().values().record(&Record::texts(self.read()?.column_hashes())))
    }

    /// Returns the whole state as bytes, which the option `save` or Ordain on any platform can
    /// load.
    pub fn save(&self) -> Result<Vec<u8>> {
        Ok(self.read()?.try_save()?)
    }

    /// Returns a cheap, independent copy of the world.
    #[wasm_bindgen(js_name = clone)]
    pub fn copy(&self) -> Result<World> {
        Ok(Self::of(&self.rules(), self.read()?.clone()))
    }
}

impl World {
    pub(crate) fn of(rules: &Rules, world: ordain::World) -> Self {
        Self { rules: rules.clone().into(), inner: Rc::new(world.into()) }
    }

    pub(crate) fn rules(&self) -> Rules {
        self.rules.borrow().clone()
    }

    pub(crate) fn result(&self, result: &(impl Serialize + ?Sized)) -> JsValue {
        self.rules().values().result(result)
    }

    pub(crate) fn read(&self) -> Result<Ref<'_, ordain::World>> {
        self.inner.try_borrow().map_err(|_| busy())
    }

    pub(crate) fn write(&self) -> Result<RefMut<'_, ordain::World>> {
        self.inner.try_borrow_mut().map_err(|_| busy())
    }

    fn query(
        &self,
        formula: &JsValue,
        inputs: &JsValue,
        types: &JsValue,
    ) -> Result<(Query, Vec<Value>)> {
        let source = Source::new("formula", text("a formula", formula)?);
        if types.is_undefined() {
            return self.compile(inputs, |rules, inputs| rules.query_with(&source, inputs));
        }
        let types = entries("the types", types)?.into_iter();
        let types = types.map(|(name, ty)| Ok((name, text("a type", &ty)?)));
        let types = types.collect::<Result<BTreeMap<_, _>>>()?;
        self.compile(inputs, |rules, inputs| {
            let typed = inputs.iter().map(|&(name, _)| match types.get(name) {
                Some(ty) => Ok((name, ty.as_str())),
                None => Err(Diagnostic::error(
                    "wrong-arguments",
                    format!("the input `{name}` has no type"),
                )),
            });
            rules.query_typed(&source, &typed.collect::<std::result::Result<Vec<_>, _>>()?)
        })
    }

    /// Compiles a query or script with `check`, using the input values as examples of their types.
    /// Returns the compiled code and the input values in order.
    fn compile<T>(
        &self,
        inputs: &JsValue,
        check: impl FnOnce(&ordain::Rules, &[(&str, &Value)]) -> std::result::Result<T, ordain::Error>,
    ) -> Result<(T, Vec<Value>)> {
        let inputs = self.rules().values().import_named("the inputs", inputs)?;
        let examples: Vec<_> = inputs.iter().map(|(name, value)| (name.as_str(), value)).collect();
        let code = check(&self.rules().inner, &examples)?;
        Ok((code, inputs.into_iter().map(|(_, value)| value).collect()))
    }
}

fn busy() -> Thrown {
    refusal(
        "busy",
        "a host function cannot use the world that calls it; read fields with its `get`",
    )
}
