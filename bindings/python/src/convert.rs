//! Values to and from Python.

use ordain::{Entity, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PyMapping, PyRange, PySet, PyString,
    PyTuple,
};

use crate::report::{Object, Result, bad_value, class, record};

/// The deepest nesting allowed in a value from Python. It is more than the engine accepts, and
/// stops the recursion on a list that contains itself.
const MOST_DEPTH: u32 = 64;

/// Looks up the name of an entity's kind, which a Python `Entity` needs.
pub trait Kinds {
    fn name_of(&self, entity: Entity) -> Option<&str>;
}

impl Kinds for ordain::Rules {
    fn name_of(&self, entity: Entity) -> Option<&str> {
        self.kind_name(entity)
    }
}

impl Kinds for ordain::Call<'_> {
    fn name_of(&self, entity: Entity) -> Option<&str> {
        self.kind_name(entity)
    }
}

/// Used for formulas, which have no world and so no kinds.
impl Kinds for () {
    fn name_of(&self, _: Entity) -> Option<&str> {
        None
    }
}

pub fn to_python(py: Python, value: &Value, kinds: &impl Kinds) -> Result<Object> {
    Ok(match value {
        Value::Number(number) => number.into_py_any(py)?,
        Value::Bool(truth) => truth.into_py_any(py)?,
        Value::Text(text) => text.into_py_any(py)?,
        Value::Entity(it) => record(py, "Entity", (kinds.name_of(*it), it.id(), it.to_bits()))?,
        Value::List(items) => each_to_python(py, items, kinds)?.into_py_any(py)?,
        Value::Object(parts) => {
            let dict = PyDict::new(py);
            for (name, part) in parts {
                dict.set_item(name, to_python(py, part, kinds)?)?;
            }
            dict.into_py_any(py)?
        }
        _ => py.None(),
    })
}

pub fn each_to_python(py: Python, values: &[Value], kinds: &impl Kinds) -> Result<Vec<Object>> {
    values.iter().map(|value| to_python(py, value, kinds)).collect()
}

/// A Python argument converted to an engine value of any type.
pub struct Given(pub Value);

/// A Python argument that must be an `Entity`.
pub struct Handle(pub Entity);

/// A Python mapping argument, converted to pairs of name and value in the mapping's order.
pub struct Named(pub Vec<(String, Value)>);

impl Named {
    pub fn examples(&self) -> Vec<(&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value)).collect()
    }

    pub fn into_values(self) -> Vec<Value> {
        self.0.into_iter().map(|(_, value)| value).collect()
    }
}

pub fn values(given: Vec<Given>) -> Vec<Value> {
    given.into_iter().map(|it| it.0).collect()
}

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        from_python(&object, 0).map(Self)
    }
}

impl FromPyObject<'_, '_> for Handle {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        entity(&object)?.map(Self).ok_or_else(|| unexpected(&object, "an Entity"))
    }
}

impl FromPyObject<'_, '_> for Named {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        let mapping = object.cast::<PyMapping>()?;
        named(&mapping, 0).map(Self)
    }
}

fn entity(object: &Bound<PyAny>) -> PyResult<Option<Entity>> {
    if !object.is_instance(&class(object.py(), "Entity")?)? {
        return Ok(None);
    }
    Ok(Some(Entity::from_bits(object.getattr("_bits")?.extract()?)))
}

fn named(mapping: &Bound<PyMapping>, depth: u32) -> PyResult<Vec<(String, Value)>> {
    let part = |item: Bound<PyAny>| {
        let (name, part): (String, Bound<PyAny>) = item.extract()?;
        Ok((name, from_python(&part, depth + 1)?))
    };
    mapping.items()?.iter().map(part).collect()
}

fn from_python(object: &Bound<PyAny>, depth: u32) -> PyResult<Value> {
    if depth > MOST_DEPTH {
        return Err(bad_value(format!("a value nests more than {MOST_DEPTH} levels deep")).into());
    }
    let is_list = || {
        object.is_instance_of::<PyList>()
            || object.is_instance_of::<PyTuple>()
            || object.is_instance_of::<PyRange>()
    };
    Ok(if object.is_none() {
        Value::None
    } else if object.is_instance_of::<PyBool>() {
        object.is_truthy()?.into()
    } else if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        object.extract::<f64>()?.into()
    } else if object.is_instance_of::<PyString>() {
        object.extract::<String>()?.into()
    } else if is_list() {
        let items = object.try_iter()?.map(|item| from_python(&item?, depth + 1));
        Value::List(items.collect::<PyResult<_>>()?)
    } else if object.is_instance_of::<PySet>() || object.is_instance_of::<PyFrozenSet>() {
        // The order of a set differs between processes, and must not reach a list in the world.
        from_python(&object.py().import("builtins")?.call_method1("sorted", (object,))?, depth)?
    } else if let Some(entity) = entity(object)? {
        entity.into()
    } else if let Ok(mapping) = object.cast::<PyMapping>() {
        Value::Object(named(mapping, depth)?)
    } else if object.hasattr("tolist")? {
        // NumPy arrays and scalars, and pandas series, convert through `tolist`.
        from_python(&object.call_method0("tolist")?, depth + 1)?
    } else {
        return Err(unexpected(object, "a number, bool, str, Entity, list, dict or None"));
    })
}

fn unexpected(object: &Bound<PyAny>, wanted: &str) -> PyErr {
    match object.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("expected {wanted}, not {found}")),
        Err(error) => error,
    }
}
