//! A running game.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use ordain::{Entity, Evaluator, Field, Query, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Given, Handle, Named, to_python, values};
use crate::guarded::Guarded;
use crate::host::released;
use crate::report::{Object, Result, bad_value, diagnostics, displayed, record, warn};
use crate::rules::Rules;
use crate::{columns, news, thread_count};

#[pyclass(frozen, module = "ordain._native")]
pub struct World(Guarded<ordain::World>);

#[derive(FromPyObject)]
pub enum Save<'py> {
    #[pyo3(annotation = "bytes")]
    Bytes(Bound<'py, pyo3::types::PyBytes>),
    #[pyo3(annotation = "a path")]
    File(PathBuf),
}

fn value(py: Python, world: &ordain::World, value: impl Into<Value>) -> Result<Object> {
    to_python(py, &value.into(), world.rules())
}

fn field_of(world: &ordain::World, entity: Entity, name: &str) -> Result<Field<Value>> {
    let kind = world.rules().kind_name(entity);
    Ok(world
        .rules()
        .field(kind.ok_or_else(|| bad_value("this entity is of another game"))?, name)?)
}

fn query(
    py: Python,
    world: &ordain::World,
    text: &str,
    inputs: Named,
) -> Result<(Query, Vec<Value>)> {
    let query = world.rules().query_with(&Source::new("query", text), &inputs.examples())?;
    warn(py, &query.warnings(world))?;
    Ok((query, inputs.into_values()))
}

impl From<ordain::World> for World {
    fn from(world: ordain::World) -> Self {
        Self(Guarded::new("world", world))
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
        Ok(Self::from(match save {
            None => released(py, || builder.start())?,
            Some(Save::File(path)) => released(py, || builder.load_file(path))?,
            Some(Save::Bytes(bytes)) => {
                let bytes = bytes.as_bytes();
                released(py, || builder.load(bytes))?
            }
        }))
    }

    fn copy(&self) -> Result<Self> {
        Ok(Self::from(self.0.read()?.clone()))
    }

    fn save(&self, py: Python) -> Result<Vec<u8>> {
        let world = &*self.0.read()?;
        Ok(py.detach(|| world.try_save())?)
    }

    fn export(&self, py: Python, folder: PathBuf) -> Result<()> {
        let world = &*self.0.read()?;
        released(py, || world.export(folder))
    }

    fn hash(&self, py: Python) -> Result<String> {
        let world = &*self.0.read()?;
        Ok(py.detach(|| world.hash().to_string()))
    }

    fn seed(&self) -> Result<u64> {
        Ok(self.0.read()?.seed())
    }

    fn set_seed(&self, seed: u64) -> Result<()> {
        self.0.write()?.set_seed(seed);
        Ok(())
    }

    fn ticks(&self) -> Result<u64> {
        Ok(self.0.read()?.ticks())
    }

    fn tick(&self, py: Python) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.tick())
    }

    fn is_interrupted(&self) -> Result<bool> {
        Ok(self.0.read()?.is_interrupted())
    }

    fn accept_interrupted_tick(&self) -> Result<()> {
        self.0.write()?.accept_interrupted_tick();
        Ok(())
    }

    fn call(&self, py: Python, effect: &str, args: Vec<Given>) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.call(world.rules().effect(effect)?, &values(args)))
    }

    fn apply(&self, py: Python, statements: &str, inputs: Named) -> Result<()> {
        let world = &mut *self.0.write()?;
        let script =
            world.rules().script_with(&Source::new("script", statements), &inputs.examples())?;
        warn(py, &script.warnings(world))?;
        released(py, || world.apply_with(&script, &inputs.into_values()))
    }

    fn eval(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, inputs)?;
        value(py, world, released(py, || world.eval(&query, &inputs))?)
    }

    fn roll(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let world = &mut *self.0.write()?;
        let (query, inputs) = query(py, world, text, inputs)?;
        let rolled = released(py, || world.roll(&query, &inputs))?;
        value(py, world, rolled)
    }

    fn explain(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, inputs)?;
        displayed(py, &released(py, || world.explain(&query, &inputs))?)
    }

    fn tooltip(&self, py: Python, text: &str, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, inputs)?;
        let tooltip = released(py, || world.tooltip(&query, &inputs))?;
        record(py, "Tree", (value(py, world, &tooltip)?, tooltip.to_string()))
    }

    fn offers(&self, py: Python, entity: Option<Handle>) -> Result<Vec<Object>> {
        let world = &*self.0.read()?;
        let offers = released(py, || world.offers(entity.map(|it| it.0)))?;
        offers.iter().map(|it| news::by_name(py, "Offer", it, world.rules())).collect()
    }

    fn offer(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Option<Object>> {
        let world = &*self.0.read()?;
        let offer = released(py, || world.offer(entity.map(|it| it.0), action, &values(args)))?;
        offer.map(|it| news::by_name(py, "Offer", &it, world.rules())).transpose()
    }

    fn take(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Object> {
        let world = &mut *self.0.write()?;
        let taken = released(py, || world.take(entity.map(|it| it.0), action, &values(args)))?;
        news::by_name(py, "Taken", &taken, world.rules())
    }

    fn preview_action(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Object> {
        let world = &*self.0.read()?;
        let (taken, preview) =
            released(py, || world.preview_action(entity.map(|it| it.0), action, &values(args)))?;
        news::preview(py, preview, Some(&taken), world.rules())
    }

    fn take_messages(&self, py: Python) -> Result<Vec<Object>> {
        let world = &mut *self.0.write()?;
        news::messages(py, world.take_messages(), world.rules())
    }

    fn faults(&self, py: Python, skip: usize) -> Result<Vec<Object>> {
        let world = &*self.0.read()?;
        news::faults(py, world.faults().get(skip..).unwrap_or_default())
    }

    fn forget_news(&self) -> Result<()> {
        let world = &mut *self.0.write()?;
        drop((world.take_faults(), world.take_messages()));
        Ok(())
    }

    /// Returns a `Preview` of the differences between this world and `after`, a copy on which
    /// Python has already run the action.
    fn preview(&self, py: Python, after: &Self) -> Result<Object> {
        let world = &*self.0.read()?;
        let after = &*after.0.read()?;
        let act = |clone: &mut ordain::World| {
            clone.clone_from(after);
            Ok(())
        };
        news::preview(py, released(py, || world.preview(act))?, None, world.rules())
    }

    fn claim(&self, entity: Option<Handle>, is_claimed: bool) -> Result<()> {
        Ok(self.0.write()?.claim(entity.map(|it| it.0), is_claimed)?)
    }

    fn choices(&self, py: Python) -> Result<Vec<Object>> {
        let world = &*self.0.read()?;
        let choices = released(py, || Ok(world.choices()))?;
        choices.into_iter().map(|it| news::choice(py, it, world.rules())).collect()
    }

    fn choose(&self, py: Python, event: &str, id: u64, option: &str) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.choose(event, id, option))
    }

    fn set_language(&self, language: &str) -> Result<()> {
        Ok(self.0.write()?.set_language(language)?)
    }

    fn reload(&self, py: Python, rules: &Rules, drop_unknown: bool) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.reload(&rules.0, drop_unknown))
    }

    fn warnings(&self, py: Python) -> Result<Vec<Object>> {
        diagnostics(py, self.0.read()?.warnings())
    }

    fn get_global(&self, py: Python, name: &str) -> Result<Object> {
        let world = &*self.0.read()?;
        value(py, world, released(py, || world.global(world.rules().global::<Value>(name)?))?)
    }

    fn set_global(&self, py: Python, name: &str, value: Given) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.set_global(world.rules().global::<Value>(name)?, value.0))
    }

    fn get(&self, py: Python, entity: Handle, field: &str) -> Result<Object> {
        let world = &*self.0.read()?;
        let field = field_of(world, entity.0, field)?;
        value(py, world, released(py, || world.get(entity.0, field))?)
    }

    fn set(&self, py: Python, entity: Handle, field: &str, value: Given) -> Result<()> {
        let world = &mut *self.0.write()?;
        let field = field_of(world, entity.0, field)?;
        released(py, || world.set(entity.0, field, value.0))
    }

    fn spawn(&self, py: Python, kind: &str, fields: Named) -> Result<Object> {
        let world = &mut *self.0.write()?;
        let rules = world.rules().clone();
        let entity = released(py, || {
            let mut spawn = world.spawn(rules.kind(kind)?);
            for (name, value) in fields.0 {
                spawn = spawn.set(rules.field::<Value>(kind, &name)?, value);
            }
            spawn.finish()
        })?;
        value(py, world, entity)
    }

    fn spawn_many(&self, py: Python, kind: &str, count: usize) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.spawn_many(world.rules().kind(kind)?, count))
    }

    fn destroy(&self, py: Python, entity: Handle) -> Result<bool> {
        let world = &mut *self.0.write()?;
        released(py, || world.try_destroy(entity.0))
    }

    fn contains(&self, entity: Handle) -> Result<bool> {
        Ok(self.0.read()?.contains(entity.0))
    }

    fn key(&self, py: Python, entity: Handle) -> Result<Object> {
        let world = &*self.0.read()?;
        value(py, world, world.key(entity.0))
    }

    fn find(&self, py: Python, kind: &str, key: Vec<Given>) -> Result<Object> {
        let world = &*self.0.read()?;
        value(py, world, world.find(world.rules().kind(kind)?, &values(key)))
    }

    fn entity(&self, py: Python, kind: &str, id: u64) -> Result<Object> {
        let world = &*self.0.read()?;
        value(py, world, world.entity(world.rules().kind(kind)?, id))
    }

    fn entities(&self, py: Python, kind: &str) -> Result<Object> {
        let world = &*self.0.read()?;
        value(py, world, world.entities(world.rules().kind(kind)?).collect::<Vec<_>>())
    }

    fn count(&self, kind: &str) -> Result<usize> {
        let world = &*self.0.read()?;
        Ok(world.count(world.rules().kind(kind)?))
    }

    fn column(
        &self,
        py: Python,
        kind: &str,
        field: &str,
        keys: bool,
        base: bool,
    ) -> Result<Object> {
        let world = &*self.0.read()?;
        columns::read(py, world, kind, field, keys, base)
    }

    fn fill_numbers(
        &self,
        py: Python,
        kind: &str,
        field: &str,
        numbers: PyReadonlyArray1<f64>,
    ) -> Result<()> {
        let world = &mut *self.0.write()?;
        // Copy the array, because another thread may write to it once the GIL is released.
        let numbers = numbers.as_array().to_vec();
        released(py, || match world.rules().field(kind, field) {
            Ok(field) => world.fill(field, &numbers),
            // The typed lookup's error names a Rust type. Retry with dynamic values, which produces
            // an error that suits Python users.
            Err(_) => {
                let values: Vec<_> = numbers.into_iter().map(Value::from).collect();
                world.fill(world.rules().field(kind, field)?, &values)
            }
        })
    }

    fn fill(&self, py: Python, kind: &str, field: &str, given: Vec<Given>) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || world.fill(world.rules().field(kind, field)?, &values(given)))
    }
}
