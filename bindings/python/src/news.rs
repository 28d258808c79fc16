//! What a world tells its host: messages, faults, choices, offers and changes.

use ordain::{Choice, ChoiceOption, Diff, Fault, Message, Preview, Rules, Taken, Value};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::{each_to_python, to_python};
use crate::host::released;
use crate::report::{Object, Result, class, diagnostic, displayed, record};

pub fn messages(py: Python, all: Vec<Message>, rules: &Rules) -> Result<Vec<Object>> {
    all.into_iter().filter_map(|it| message(py, it, rules).transpose()).collect()
}

fn message(py: Python, message: Message, rules: &Rules) -> Result<Option<Object>> {
    Ok(Some(match message {
        Message::Log { tick, text, .. } => record(py, "Log", (tick, text))?,
        Message::Emit { tick, name, args, .. } => {
            record(py, "Emit", (tick, name, each_to_python(py, &args, rules)?))?
        }
        Message::Event { tick, name, entity, title, option, .. } => {
            record(py, "Event", (tick, name, to_python(py, &entity.into(), rules)?, title, option))?
        }
        _ => return Ok(None),
    }))
}

pub fn faults(py: Python, all: &[Fault]) -> Result<Vec<Object>> {
    let fault = |it: &Fault| {
        let place = diagnostic(py, &it.diagnostic())?;
        record(py, "Fault", (it.rule(), it.cause(), it.count(), it.entity(), it.tick(), place))
    };
    all.iter().map(fault).collect()
}

pub fn choice(py: Python, choice: Choice, rules: &Rules) -> Result<Object> {
    let option = |it: ChoiceOption| {
        let condition = it.condition.map(|it| displayed(py, &it)).transpose()?;
        record(py, "Option", (it.name, it.text, it.is_open, condition))
    };
    let options = choice.options.into_iter().map(option).collect::<Result<Vec<_>>>()?;
    let entity = to_python(py, &choice.entity.into(), rules)?;
    record(py, "Choice", (choice.event, choice.id, entity, choice.title, options))
}

fn changes(py: Python, diff: &Diff) -> Result<Vec<Object>> {
    diff.changes().iter().map(|it| displayed(py, it)).collect()
}

/// Makes an instance of the record class `name` from an object, whose keys name its fields.
pub fn by_name(py: Python, name: &str, object: impl Into<Value>, rules: &Rules) -> Result<Object> {
    let parts = to_python(py, &object.into(), rules)?.into_bound(py);
    let parts = parts.cast::<PyDict>().map_err(PyErr::from)?;
    Ok(class(py, name)?.call((), Some(parts))?.unbind())
}

/// `taken` is what would come of the action, if the preview is of one.
pub fn preview(
    py: Python,
    preview: Preview,
    taken: Option<&Taken>,
    rules: &Rules,
) -> Result<Object> {
    let Preview { diff, messages: said, faults: faulted, .. } = preview;
    let (said, faulted) = (messages(py, said, rules)?, faults(py, &faulted)?);
    let taken = taken.map(|it| by_name(py, "Taken", it, rules)).transpose()?;
    record(py, "Preview", (changes(py, &diff)?, said, faulted, diff.to_string(), taken))
}

#[pyfunction]
pub fn diff(py: Python, earlier: &[u8], later: &[u8]) -> Result<Vec<Object>> {
    changes(py, &released(py, || Diff::of_saves(earlier, later))?)
}
