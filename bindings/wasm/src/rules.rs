//! Compiling a game.

use std::sync::{Arc, OnceLock};

use ordain::{Mod, Record};
use wasm_bindgen::prelude::*;

use crate::arguments::{bytes, entries, limits, mismatch, options};
use crate::error::{Result, Thrown};
use crate::host;
use crate::output::{array, diagnostics, object};
use crate::values::Kinds;

/// A compiled game: its rules and its initial entities. It is immutable, and many worlds can share
/// it.
#[wasm_bindgen]
#[derive(Clone)]
pub struct Rules {
    pub(crate) inner: ordain::Rules,
    /// The table of kinds, shared with the host function closures. It is set after compiling,
    /// because those closures are created before the kinds are known.
    kinds: Arc<OnceLock<Kinds>>,
}

/// Returns every error and warning in a game. Unlike `new Rules`, it does not throw for them.
#[wasm_bindgen(unchecked_return_type = "t.Diagnostic[]")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "string | t.Files")] game: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "t.RulesOptions")] options: JsValue,
) -> Result<JsValue> {
    Ok(match Rules::build(&game, &options)? {
        Ok(rules) => rules.warnings(),
        Err(error) => diagnostics(error.diagnostics()),
    })
}

#[wasm_bindgen]
impl Rules {
    /// Compiles one text of declarations, or the files of a game. The error holds every mistake.
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "string | t.Files")] game: JsValue,
        #[wasm_bindgen(unchecked_optional_param_type = "t.RulesOptions")] options: JsValue,
    ) -> Result<Rules> {
        Self::build(&game, &options)?.map_err(Thrown::from)
    }

    /// The manifest's `name`; empty if there is no manifest.
    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.inner.name().into()
    }

    /// The manifest's `version`; empty if there is no manifest.
    #[wasm_bindgen(getter)]
    pub fn version(&self) -> String {
        self.inner.version().into()
    }

    /// The manifest's `ticks`: how long a run lasts unless told otherwise.
    #[wasm_bindgen(getter)]
    pub fn ticks(&self) -> Option<f64> {
        self.inner.ticks().map(|ticks| ticks as f64)
    }

    /// The compiler's warnings: code that is legal but probably wrong.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Diagnostic[]")]
    pub fn warnings(&self) -> JsValue {
        diagnostics(self.inner.warnings())
    }

    /// The kinds, as declared.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Kind[]")]
    pub fn kinds(&self) -> JsValue {
        array(self.inner.kind_names().map(|name| {
            object([
                ("name", name.into()),
                ("fields", array(self.inner.field_names(name))),
                ("stats", array(self.inner.stat_names(name))),
                ("derived", array(self.inner.derived_names(name))),
            ])
        }))
    }

    /// The names of the globals, as declared.
    #[wasm_bindgen(getter, unchecked_return_type = "string[]")]
    pub fn globals(&self) -> JsValue {
        array(self.inner.global_names())
    }

    /// The names of the actions, as declared.
    #[wasm_bindgen(getter, unchecked_return_type = "string[]")]
    pub fn actions(&self) -> JsValue {
        array(self.inner.actions())
    }

    /// Every name that the rules declare, fields included.
    #[wasm_bindgen(getter, unchecked_return_type = "string[]")]
    pub fn names(&self) -> JsValue {
        array(self.inner.names())
    }

    /// The game and its mods, in load order.
    #[wasm_bindgen(getter, unchecked_return_type = "{ name: string; version: string }[]")]
    pub fn packages(&self) -> JsValue {
        let all = self.inner.packages();
        array(
            all.map(|(name, version)| object([("name", name.into()), ("version", version.into())])),
        )
    }

    /// Describes all that the rules declare, with types, ranges and comments.
    #[wasm_bindgen(unchecked_return_type = "s.Schema")]
    pub fn schema(&self) -> JsValue {
        self.values().result(&self.inner.schema())
    }

    /// A digest of the rules, content, starting entities and limits, which peers compare on joining.
    /// Comments, layout and translations do not change it.
    pub fn digest(&self) -> String {
        self.inner.digest().to_string()
    }

    /// A digest of the game and of each mod, by name.
    #[wasm_bindgen(js_name = packageDigests, unchecked_return_type = "Record<string, string>")]
    pub fn package_digests(&self) -> JsValue {
        self.values().record(&Record::texts(self.inner.package_digests()))
    }

    /// Every declaration that a mod overrides, disables or extends, in load order.
    #[wasm_bindgen(getter, unchecked_return_type = "t.Override[]")]
    pub fn overrides(&self) -> JsValue {
        self.values().result(&self.inner.overrides())
    }

    /// The languages that the game and its mods have Fluent files for.
    #[wasm_bindgen(getter, unchecked_return_type = "string[]")]
    pub fn languages(&self) -> JsValue {
        array(self.inner.languages())
    }

    /// Runs each `test` of the rules. A test has passed if its `failures` are empty.
    #[wasm_bindgen(js_name = runTests, unchecked_return_type = "t.TestOutcome[]")]
    pub fn run_tests(&self) -> Result<JsValue> {
        let outcomes = self.inner.tests().map(|name| {
            let outcome = ordain::World::builder(&self.inner).threads(1).test(name)?;
            Ok(self.values().record(&Record::linked(&outcome).with("name", Record::of(name))))
        });
        Ok(array(outcomes.collect::<Result<Vec<_>>>()?))
    }

    /// The name of each `extern fn` that was not supplied. A run that calls one of them throws.
    #[wasm_bindgen(getter, js_name = missingFunctions, unchecked_return_type = "string[]")]
    pub fn missing_functions(&self) -> JsValue {
        array(self.inner.missing_functions())
    }
}

impl Rules {
    pub(crate) fn values(&self) -> &Kinds {
        self.kinds.get_or_init(|| Kinds::of(&self.inner))
    }

    /// Compiles a game. The outer error reports invalid arguments, and the inner error reports
    /// mistakes in the game itself.
    fn build(game: &JsValue, given: &JsValue) -> Result<std::result::Result<Self, ordain::Error>> {
        let [mods, functions, constants, bounds] =
            options("the options", given, ["mods", "functions", "constants", "limits"])?;
        let mut builder = ordain::Rules::builder();
        if let Some(text) = game.as_string() {
            builder = builder.files([("rules.ord", text)]);
        } else if game.is_object() {
            builder = builder.files(files(game)?);
        } else {
            return Err(mismatch("a game", "a string or an object of files", game));
        }
        for (folder, own) in entries("`mods`", &mods.unwrap_or_default())? {
            builder = builder.with_mod(Mod::files(folder, files(&own)?));
        }
        if let Some(bounds) = bounds {
            builder = builder.limits(limits(&bounds)?);
        }
        for (name, value) in
            Kinds::default().import_named("`constants`", &constants.unwrap_or_default())?
        {
            builder = builder.constant(name, value);
        }
        let kinds = Arc::<OnceLock<Kinds>>::default();
        for (name, callback) in host::callbacks(functions)? {
            let kinds = kinds.clone();
            builder = builder.function(name, move |call| {
                callback.in_world(kinds.get().ok_or("the rules are not ready")?, call)
            });
        }
        Ok(builder.build().map(|inner| {
            kinds.get_or_init(|| Kinds::of(&inner));
            Self { inner, kinds }
        }))
    }
}

fn files(folder: &JsValue) -> Result<Vec<(String, Vec<u8>)>> {
    let files = entries("the files", folder)?.into_iter().map(|(path, content)| {
        let what = format!("the file `{path}`");
        let found =
            content.as_string().map(String::into_bytes).or_else(|| bytes(&what, &content).ok());
        Ok((path, found.ok_or_else(|| mismatch(&what, "a string or a Uint8Array", &content))?))
    });
    files.collect()
}
