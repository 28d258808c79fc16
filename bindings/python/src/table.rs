//! Writes the cells of a data frame as a data file.

use ordain::Value;
use ordain::table::{Element, ListCell, Writer};
use pyo3::prelude::*;

use crate::convert::Given;
use crate::report::{Result, bad_value};

#[pyfunction]
pub fn write_table(name: &str, header: Vec<String>, rows: Vec<Vec<Given>>) -> Result<Vec<u8>> {
    let refusal = |why: std::io::Error| bad_value(format!("in the frame `{name}`: {why}"));
    let titles: Vec<_> = header.iter().map(String::as_str).collect();
    let mut writer = Writer::new(Vec::new(), &titles).map_err(refusal)?;
    for (at, row) in rows.iter().enumerate() {
        for (title, Given(cell)) in titles.iter().zip(row) {
            let written = match cell {
                Value::Number(number) => writer.number(*number),
                Value::Bool(truth) => writer.bool(*truth),
                Value::Text(text) => writer.text(text),
                Value::List(elements) => list(elements).and_then(|cell| writer.list(&cell)),
                _ => writer.empty(),
            };
            written.map_err(|why| {
                bad_value(format!("in `{title}` of `{name}`, at position {at}: {why}"))
            })?;
        }
        writer.end_row().map_err(refusal)?;
    }
    writer.finish().map_err(refusal)
}

fn list(elements: &[Value]) -> std::io::Result<ListCell> {
    let mut cell = ListCell::default();
    for element in elements {
        cell.push(match element {
            Value::None => Element::None,
            Value::Number(number) => Element::Number(*number),
            Value::Bool(truth) => Element::Text(if *truth { "true" } else { "false" }),
            Value::Text(text) => Element::Text(text),
            _ => return Err(std::io::Error::other("a list in a cell cannot hold lists")),
        })?;
    }
    Ok(cell)
}
