//! A running game.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use ordain::{Entity, Evaluator, Field, Query, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Given, Handle, Named, to_python, values};
use crate::host::released;
use crate::report::{Object, Result, bad_value, diagnostics, displayed, warn};
use crate::rules::Rules;
use crate::{columns, news, thread_count};

#[pyclass(module = "ordain._native")]
pub struct World(ordain::World);

#[derive(FromPyObject)]
pub enum Save<'py> {
    #[pyo3(annotation = "bytes")]
    Bytes(Bound<'py, pyo3::types::PyBytes>),
    #[pyo3(annotation = "a path")]
    File(PathBuf),
}

impl World {
    fn value(&self, py: Python, value: impl Into<Value>) -> Result<Object> {
        to_python(py, &value.into(), self.0.rules())
    }

    fn field(&self, entity: Entity, name: &str) -> Result<Field<Value>> {
        let rules = self.0.rules();
        let kind = rules.kind_name(entity);
        Ok(rules.field(kind.ok_or_else(|| bad_value("this entity is of another game"))?, name)?)
    }

    fn query(&self, py: Python, text: &str, inputs: Named) -> Result<(Query, Vec<Value>)> {
        let query = self.0.rules().query_with(&Source::new("query", text), &inputs.examples())?;
        warn(py, &query.warnings(&self.0))?;
        Ok((query, inputs.into_values()))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python,
        rules: &Rules,
        save: Option<Save>,
        seed: Option<u64>,
        threads: usize,
        evaluator: &str,
        drop_unknown: bool,
    ) -> Result<Self> {
        let evaluator = match evaluator {
            "batch" => Evaluator::Batch,
            "portable" => Evaluator::Portable,
            "row" => Evaluator::Row,
            _ => return Err(bad_value("the evaluator is 'batch', 'portable' or 'row'")),
        };
        let builder = ordain::World::builder(&rules.0).threads(thread_count(threads));
        let builder = seed.into_iter().fold(builder.evaluator(evaluator), |it, seed| it.seed(seed));
        let builder = if drop_unknown { builder.drop_unknown() } else { builder };
        Ok(Self(match save {
            None => released(py, || builder.start())?,
            Some(Save::File(path)) => released(py, || builder.load_file(path))?,
            Some(Save::Bytes(bytes)) => {
                let bytes = bytes.as_bytes();
                released(py, || builder.load(bytes))?
            }
        }))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }

    fn save(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.0.save())
    }

    fn export(&self, py: Python, folder: PathBuf) -> Result<()> {
        released(py, || self.0.export(folder))
    }

    fn hash(&self, py: Python) -> String {
        py.detach(|| self.0.hash().to_string())
    }

    fn seed(&self) -> u64 {
        self.0.seed()
    }

    fn set_seed(&mut self, seed: u64) {
        self.0.set_seed(seed);
    }

    fn ticks(&self) -> u64 {
        self.0.ticks()
    }

    fn tick(&mut self, py: Python) -> Result<()> {
        released(py, || self.0.tick())
    }

    fn call(&mut self, py: Python, effect: &str, args: Vec<Given>) -> Result<()> {
        released(py, || self.0.call(self.0.rules().effect(effect)?, &values(args)))
    }

    fn apply(&mut self, py: Python, statements: &str, inputs: Named) -> Result<()> {
        let script =
            self.0.rules().script_with(&Source::new("script", statements), &inputs.examples())?;
        warn(py, &script.warnings(&self.0))?;
        released(py, || self.0.apply_with(&script, &inputs.into_values()))
    }

    fn eval(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let (query, inputs) = self.query(py, text, inputs)?;
        self.value(py, released(py, || self.0.eval(&query, &inputs))?)
    }

    fn roll(&mut self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let (query, inputs) = self.query(py, text, inputs)?;
        let value = released(py, || self.0.roll(&query, &inputs))?;
        self.value(py, value)
    }

    fn explain(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let (query, inputs) = self.query(py, text, inputs)?;
        displayed(py, &released(py, || self.0.explain(&query, &inputs))?)
    }

    fn take_messages(&mut self, py: Python) -> Result<Vec<Object>> {
        news::messages(py, self.0.take_messages(), self.0.rules())
    }

    fn faults(&self, py: Python, skip: usize) -> Result<Vec<Object>> {
        news::faults(py, self.0.faults().get(skip..).unwrap_or_default())
    }

    fn forget_news(&mut self) {
        drop((self.0.take_faults(), self.0.take_messages()));
    }

    /// `after` is a copy that Python has acted on.
    fn preview(&self, py: Python, after: &Self) -> Result<Object> {
        let act = |clone: &mut ordain::World| {
            clone.clone_from(&after.0);
            Ok(())
        };
        news::preview(py, released(py, || self.0.preview(act))?, self.0.rules())
    }

    fn claim(&mut self, entity: Option<Handle>, is_claimed: bool) -> Result<()> {
        Ok(self.0.claim(entity.map(|it| it.0), is_claimed)?)
    }

    fn choices(&self, py: Python) -> Result<Vec<Object>> {
        let choices = released(py, || Ok(self.0.choices()))?;
        choices.into_iter().map(|it| news::choice(py, it, self.0.rules())).collect()
    }

    fn choose(&mut self, py: Python, event: &str, id: u64, option: &str) -> Result<()> {
        released(py, || self.0.choose(event, id, option))
    }

    fn set_language(&mut self, language: &str) -> Result<()> {
        Ok(self.0.set_language(language)?)
    }

    fn reload(&mut self, py: Python, rules: &Rules, drop_unknown: bool) -> Result<()> {
        released(py, || self.0.reload(&rules.0, drop_unknown))
    }

    fn warnings(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, self.0.warnings())
    }

    fn get_global(&self, py: Python, name: &str) -> Result<Object> {
        self.value(py, released(py, || self.0.global(self.0.rules().global::<Value>(name)?))?)
    }

    fn set_global(&mut self, py: Python, name: &str, value: Given) -> Result<()> {
        released(py, || self.0.set_global(self.0.rules().global::<Value>(name)?, value.0))
    }

    fn get(&self, py: Python, entity: Handle, field: &str) -> Result<Object> {
        let field = self.field(entity.0, field)?;
        self.value(py, released(py, || self.0.get(entity.0, field))?)
    }

    fn set(&mut self, py: Python, entity: Handle, field: &str, value: Given) -> Result<()> {
        let field = self.field(entity.0, field)?;
        released(py, || self.0.set(entity.0, field, value.0))
    }

    fn spawn(&mut self, py: Python, kind: &str, fields: Named) -> Result<Object> {
        let rules = self.0.rules().clone();
        let entity = released(py, || {
            let mut spawn = self.0.spawn(rules.kind(kind)?);
            for (name, value) in fields.0 {
                spawn = spawn.set(rules.field::<Value>(kind, &name)?, value);
            }
            spawn.finish()
        })?;
        self.value(py, entity)
    }

    fn spawn_many(&mut self, py: Python, kind: &str, count: usize) -> Result<()> {
        released(py, || self.0.spawn_many(self.0.rules().kind(kind)?, count))
    }

    fn destroy(&mut self, py: Python, entity: Handle) -> Result<bool> {
        released(py, || Ok(self.0.destroy(entity.0)))
    }

    fn contains(&self, entity: Handle) -> bool {
        self.0.contains(entity.0)
    }

    fn key(&self, py: Python, entity: Handle) -> Result<Object> {
        self.value(py, self.0.key(entity.0))
    }

    fn find(&self, py: Python, kind: &str, key: Vec<Given>) -> Result<Object> {
        self.value(py, self.0.find(self.0.rules().kind(kind)?, &values(key)))
    }

    fn entity(&self, py: Python, kind: &str, id: u64) -> Result<Object> {
        self.value(py, self.0.entity(self.0.rules().kind(kind)?, id))
    }

    fn entities(&self, py: Python, kind: &str) -> Result<Object> {
        self.value(py, self.0.entities(self.0.rules().kind(kind)?).collect::<Vec<_>>())
    }

    fn count(&self, kind: &str) -> Result<usize> {
        Ok(self.0.count(self.0.rules().kind(kind)?))
    }

    fn column(
        &self,
        py: Python,
        kind: &str,
        field: &str,
        keys: bool,
        base: bool,
    ) -> Result<Object> {
        columns::read(py, &self.0, kind, field, keys, base)
    }

    fn fill_numbers(
        &mut self,
        py: Python,
        kind: &str,
        field: &str,
        numbers: PyReadonlyArray1<f64>,
    ) -> Result<()> {
        // Another thread may write to the array once the GIL is released.
        let numbers = numbers.as_array().to_vec();
        released(py, || self.0.fill(self.0.rules().field(kind, field)?, &numbers))
    }

    fn fill(&mut self, py: Python, kind: &str, field: &str, given: Vec<Given>) -> Result<()> {
        released(py, || self.0.fill(self.0.rules().field(kind, field)?, &values(given)))
    }
}
