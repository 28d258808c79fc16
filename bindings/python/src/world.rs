//! A running game.

use std::path::PathBuf;

use numpy::PyReadonlyArray1;
use ordain::{Diff, Entity, Evaluator, Field, Query, Record, Source, Value};
use pyo3::prelude::*;

use crate::convert::{Given, Handle, Named, to_python, values};
use crate::guarded::Guarded;
use crate::handles::{ChangeFeed, Checkpoint};
use crate::host::released;
use crate::keys::{self, Cell};
use crate::records::{convert, result};
use crate::report::{Object, Result, bad_value, diagnostics, warn};
use crate::rules::Rules;
use crate::{columns, thread_count};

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

/// The names of the types of a query's inputs, in their order, unless the values are to give them.
type Types = Option<Vec<String>>;

fn query(
    py: Python,
    world: &ordain::World,
    text: &str,
    types: Types,
    inputs: Named,
) -> Result<(Query, Vec<Value>)> {
    let source = Source::new("query", text);
    let query = match &types {
        Some(types) => {
            let typed = inputs.0.iter().zip(types).map(|((name, _), ty)| (&name[..], &ty[..]));
            world.rules().query_typed(&source, &Vec::from_iter(typed))?
        }
        None => world.rules().query_with(&source, &inputs.examples())?,
    };
    warn(py, &query.warnings(world))?;
    Ok((query, inputs.into_values()))
}

fn builder(rules: &Rules, threads: usize, evaluator: &str) -> Result<ordain::WorldBuilder> {
    let evaluator = match evaluator {
        "batch" => Evaluator::Batch,
        "portable" => Evaluator::Portable,
        "row" => Evaluator::Row,
        _ => return Err(bad_value("the evaluator is 'batch', 'portable' or 'row'")),
    };
    Ok(ordain::World::builder(&rules.0).threads(thread_count(threads)).evaluator(evaluator))
}

/// Stores a column in which links may be given by their keys.
fn fill(
    world: &mut ordain::World,
    kind: &str,
    field: &str,
    mut values: Vec<Value>,
) -> std::result::Result<(), ordain::Error> {
    let field = world.rules().field(kind, field)?;
    keys::keys_to_links(world, field, &mut values)?;
    world.fill(field, &values)
}

impl World {
    /// Runs a call that only reads the world, with the GIL released, and converts its result.
    fn ask<T: serde::Serialize + Send>(
        &self,
        py: Python,
        call: impl FnOnce(&ordain::World) -> std::result::Result<T, ordain::Error> + Send,
    ) -> Result<Object> {
        let world = &*self.0.read()?;
        result(py, &released(py, || call(world))?, world.rules())
    }

    /// Like `ask`, for a call that changes the world.
    fn tell<T: serde::Serialize + Send>(
        &self,
        py: Python,
        call: impl FnOnce(&mut ordain::World) -> std::result::Result<T, ordain::Error> + Send,
    ) -> Result<Object> {
        let world = &mut *self.0.write()?;
        result(py, &released(py, || call(world))?, world.rules())
    }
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
        let builder = builder(rules, threads, evaluator)?;
        let builder = seed.into_iter().fold(builder, ordain::WorldBuilder::seed);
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

    #[staticmethod]
    fn empty(
        py: Python,
        rules: &Rules,
        seed: u64,
        threads: usize,
        evaluator: &str,
    ) -> Result<Self> {
        let builder = builder(rules, threads, evaluator)?.seed(seed);
        Ok(released(py, || builder.empty())?.into())
    }

    /// Makes the world of one run of a sweep. A cell of a table is stored before `setup`, and any
    /// other as soon as the world is ready.
    #[staticmethod]
    fn varied(
        py: Python,
        rules: &Rules,
        save: Option<&[u8]>,
        seed: u64,
        mut cells: Vec<Cell>,
    ) -> Result<Self> {
        let builder = ordain::World::builder(&rules.0).threads(1).seed(seed);
        released(py, || {
            let mut world = match save {
                Some(save) => builder.load(save)?,
                None => builder.start_with(|tables| {
                    cells = keys::set_cells(tables, std::mem::take(&mut cells))?;
                    Ok(())
                })?,
            };
            match keys::set_cells(&mut world, cells)?.first() {
                Some((kind, key, ..)) => Err(keys::missing(&world, kind, key)),
                None => Ok(world.into()),
            }
        })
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

    fn tick_phase(&self, py: Python) -> Result<Object> {
        let world = &mut *self.0.write()?;
        convert(py, &released(py, || Ok(Record::of(&world.tick_phase()?)))?, &())
    }

    fn is_mid_tick(&self) -> Result<bool> {
        Ok(self.0.read()?.is_mid_tick())
    }

    fn changes(&self, py: Python, since: &ChangeFeed) -> Result<Object> {
        let feed = &mut *since.0.write()?;
        self.tell(py, |world| world.changes(feed))
    }

    fn checkpoint(&self, py: Python) -> Result<Checkpoint> {
        let world = &mut *self.0.write()?;
        released(py, || world.checkpoint()).map(Checkpoint::new)
    }

    /// Returns how many statements have faulted in the world as it then is.
    fn roll_back(&self, py: Python, checkpoint: &Checkpoint) -> Result<Object> {
        let checkpoint = checkpoint.get()?;
        self.tell(py, |world| world.roll_back(&checkpoint).map(|()| world.faults().len()))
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

    fn eval(&self, py: Python, text: &str, types: Types, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, types, inputs)?;
        value(py, world, released(py, || world.eval(&query, &inputs))?)
    }

    fn roll(&self, py: Python, text: &str, types: Types, inputs: Named) -> Result<Object> {
        let world = &mut *self.0.write()?;
        let (query, inputs) = query(py, world, text, types, inputs)?;
        let rolled = released(py, || world.roll(&query, &inputs))?;
        value(py, world, rolled)
    }

    fn explain(&self, py: Python, text: &str, types: Types, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, types, inputs)?;
        result(py, &released(py, || world.explain(&query, &inputs))?, &())
    }

    fn tooltip(&self, py: Python, text: &str, types: Types, inputs: Named) -> Result<Object> {
        let world = &*self.0.read()?;
        let (query, inputs) = query(py, world, text, types, inputs)?;
        result(py, &released(py, || world.tooltip(&query, &inputs))?, world.rules())
    }

    fn offers(&self, py: Python, entity: Option<Handle>) -> Result<Object> {
        self.ask(py, |world| world.offers(entity.map(|it| it.0)))
    }

    fn offer(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Object> {
        self.ask(py, |world| world.offer(entity.map(|it| it.0), action, &values(args)))
    }

    fn can(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Object> {
        self.ask(py, |world| world.can(entity.map(|it| it.0), action, &values(args)))
    }

    fn take(
        &self,
        py: Python,
        entity: Option<Handle>,
        action: &str,
        args: Vec<Given>,
    ) -> Result<Object> {
        self.tell(py, |world| world.take(entity.map(|it| it.0), action, &values(args)))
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
        convert(py, &Record::of(&preview).with("taken", Record::of(&taken)), world.rules())
    }

    fn take_messages(&self, py: Python) -> Result<Object> {
        self.tell(py, |world| Ok(world.take_messages()))
    }

    fn faults(&self, py: Python, skip: usize) -> Result<Object> {
        result(py, self.0.read()?.faults().get(skip..).unwrap_or_default(), &())
    }

    fn take_faults(&self, py: Python) -> Result<Object> {
        self.tell(py, |world| Ok(world.take_faults()))
    }

    fn column_hashes(&self, py: Python) -> Result<Object> {
        let world = &*self.0.read()?;
        convert(py, &Record::texts(py.detach(|| world.column_hashes())), &())
    }

    fn diff(&self, py: Python, later: &[u8]) -> Result<Object> {
        self.ask(py, |world| Ok(Diff::of_saves(&world.try_save()?, later)?.changes().to_vec()))
    }

    fn trace(&self, py: Python, entity: Option<Handle>, field: &str) -> Result<Object> {
        let Some(Handle(entity)) = entity else {
            return self
                .tell(py, |world| world.trace_global(world.rules().global::<Value>(field)?));
        };
        let field = field_of(&*self.0.read()?, entity, field)?;
        self.tell(py, |world| world.trace(entity, field))
    }

    fn take_writes(&self, py: Python) -> Result<Object> {
        self.tell(py, |world| Ok(world.take_writes()))
    }

    fn stop_tracing(&self) -> Result<()> {
        self.0.write()?.stop_tracing();
        Ok(())
    }

    fn to_csv(&self, py: Python, kind: &str) -> Result<Object> {
        self.ask(py, |world| {
            let mut csv = Vec::new();
            world.write_table(world.rules().kind(kind)?, &mut csv)?;
            Ok(String::from_utf8_lossy(&csv).into_owned())
        })
    }

    fn translate(&self, py: Python, name: &str) -> Result<Object> {
        self.ask(py, |world| Ok(world.translate(name)))
    }

    /// Returns the copy that a preview acts on, which has no messages or faults yet.
    fn trial(&self, py: Python) -> Result<Self> {
        let (world, mut trial) = (&*self.0.read()?, None);
        released(py, || {
            world.preview(|copy| {
                trial = Some(copy.clone());
                Ok(())
            })
        })?;
        Ok(trial.expect("a preview runs its action").into())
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
        result(py, &released(py, || world.preview(act))?, world.rules())
    }

    fn claim(&self, entity: Option<Handle>, is_claimed: bool) -> Result<()> {
        Ok(self.0.write()?.claim(entity.map(|it| it.0), is_claimed)?)
    }

    fn choices(&self, py: Python) -> Result<Object> {
        self.ask(py, |world| Ok(world.choices()))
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

    fn warnings(&self, py: Python) -> Result<Object> {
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
            Err(_) => fill(world, kind, field, numbers.into_iter().map(Value::from).collect()),
        })
    }

    fn fill(&self, py: Python, kind: &str, field: &str, given: Vec<Given>) -> Result<()> {
        let world = &mut *self.0.write()?;
        released(py, || fill(world, kind, field, values(given)))
    }
}
