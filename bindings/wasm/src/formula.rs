//! Formulas, which need no world.

use std::cell::RefCell;

use ordain::{Context, Dialect, Random, Value};
use wasm_bindgen::prelude::*;

use crate::arguments::{choice, limits, options, text, whole};
use crate::error::Result;
use crate::host;
use crate::output::diagnostics;
use crate::values::Kinds;

/// A checked formula with named inputs, and its own stream of random draws.
#[wasm_bindgen]
pub struct Formula {
    inner: ordain::Formula,
    random: RefCell<Random>,
}

#[wasm_bindgen]
impl Formula {
    /// Checks a formula. Each input gets the type of its example.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "string")] formula: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] examples: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.FormulaOptions", js_name = options)]
        given: JsValue,
    ) -> Result<Formula> {
        let [dialect, functions, seed, bounds] =
            options("the options", &given, ["dialect", "functions", "seed", "limits"])?;
        let dialect = dialect.map_or(Ok(0), |name| {
            choice("dialect", &text("`dialect`", &name)?, &["ordain", "silvertree", "globe"])
        })?;
        let dialect = [Dialect::Ordain, Dialect::SilverTree, Dialect::Globe][dialect];
        let mut context = Context::new(dialect).inputs(&inputs(&examples)?);
        for (signature, callback) in host::callbacks(functions)? {
            context = context.function(signature, move |args| callback.alone(args));
        }
        if let Some(bounds) = bounds {
            context = context.limits(limits(&bounds)?);
        }
        let random = Random::new(seed.map_or(Ok(0), |seed| whole("`seed`", &seed))?).into();
        Ok(Self { inner: context.compile(text("a formula", &formula)?.as_str())?, random })
    }

    /// The compiler's warnings: code that is legal but probably wrong.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Diagnostic[]")]
    pub fn warnings(&self) -> JsValue {
        diagnostics(self.inner.warnings())
    }

    /// Evaluates the formula. A fault, such as a division by zero, throws.
    #[wasm_bindgen(unchecked_return_type = "t.Value")]
    pub fn evaluate(
        &self,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
    ) -> Result<JsValue> {
        Ok(Kinds::default().export(&self.outcome(&inputs)?.value))
    }

    /// Evaluates the formula, and returns its value with the assignments and warnings that a Silver
    /// Tree formula can produce.
    #[wasm_bindgen(unchecked_return_type = "t.Outcome")]
    pub fn run(
        &self,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named")] inputs: JsValue,
    ) -> Result<JsValue> {
        Ok(Kinds::default().result(&self.outcome(&inputs)?))
    }

    /// Returns the formula's subexpressions with their values. It shows the random draws that the
    /// next evaluation will make.
    #[wasm_bindgen(unchecked_return_type = "t.Explanation")]
    pub fn explain(
        &self,
        #[wasm_bindgen(unchecked_optional_param_type = "t.Named", js_name = inputs)] given: JsValue,
    ) -> Result<JsValue> {
        let random = self.random.borrow().clone();
        Ok(Kinds::default().result(&self.inner.explain(&inputs(&given)?, &random)?))
    }

    fn outcome(&self, given: &JsValue) -> Result<ordain::Outcome> {
        // Work on a copy of the generator instead of holding a borrow, because a host function may
        // evaluate this formula again.
        let mut random = self.random.borrow().clone();
        let outcome = self.inner.eval(&inputs(given)?, &mut random);
        self.random.replace(random);
        Ok(outcome?)
    }
}

fn inputs(given: &JsValue) -> Result<Value> {
    Kinds::default().import_named("the inputs", given).map(Value::Object)
}
