//! Reads a JSON list of objects as the rows of a table.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use foldhash::HashMap;
use ordain_syntax::wording::quote;
use ordain_syntax::{Diagnostic, Source, is_space};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::capped::Capped;
use crate::list::NONE;
use crate::names::Names;
use crate::table::Cells;
use crate::{Table, bad_json, comments, header};

/// The key of an inner object is copied for each of its members, so it is cut to this many bytes.
const LONGEST_NAME: usize = 256;

/// An object's keys and values as they are written, in order and with any repeats.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_map(Members(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// A value, with its key as written and the position of that key in the header.
struct Entry<'a> {
    position: usize,
    key: &'a str,
    value: &'a str,
}

/// A cell's text, and where the source has its value.
#[derive(Clone)]
pub struct Value<'a> {
    pub text: Cow<'a, str>,
    pub place: Range<usize>,
    pub number: Option<f64>,
}

struct Json<'a> {
    source: &'a Source,
    names: &'a [&'a str],
    known: Names<'a>,

    /// The distinct keys, each with the place of its first use.
    header: Vec<(Cow<'a, str>, Range<usize>)>,
    positions: HashMap<Cow<'a, str>, usize>,
}

/// Fills an empty table from its source. `names` lists the columns that may appear.
pub fn read(table: &mut Table, names: &[&str], errors: &mut Vec<Diagnostic>) {
    let source = &table.source.clone();
    let known = Names::ignoring_case_and_gaps(names);
    let mut json = Json { source, names, known, header: Vec::new(), positions: HashMap::default() };
    let items = match json.items() {
        Ok(items) => items,
        Err(error) => return errors.push(error),
    };
    let (mut rows, mut found) = (Vec::new(), Vec::new());
    let mut mistakes = Capped::new(&mut found);
    for item in items.into_iter().map(RawValue::get).filter(|item| !item.starts_with("\"#")) {
        match json.entries(item) {
            Ok(entries) => rows.push((json.place(item), entries)),
            Err(error) => mistakes.push(|| error),
        }
    }
    let mut indexes = Vec::new();
    for (position, name) in header::columns(source, &json.header, names, errors).iter().enumerate()
    {
        indexes.push(name.map(|_| table.columns.len()));
        table.columns.extend(name.map(|name| Cells::new(names[name], position)));
    }
    let mut doubts = Vec::new();
    let mut warnings = Capped::new(&mut doubts);
    for (place, entries) in rows {
        let mut values = vec![None; table.columns.len()];
        for Entry { position, key, value } in &entries {
            let Some(index) = indexes[*position] else { continue };
            match json.value(value) {
                Ok(_) if values[index].is_some() => mistakes.push(|| json.repeated(key)),
                Ok(value) => values[index] = Some(value),
                Err(error) => mistakes.push(|| error),
            }
        }
        let filled: Vec<_> = values.iter().flatten().filter(|it| !it.text.is_empty()).collect();
        match filled[..] {
            // Only `{}` is a row of defaults. Blank rows and comments come from converted sheets.
            [] if !entries.is_empty() => continue,
            [only] if only.text.starts_with("# ") => continue,
            [first, ..] if first.text.starts_with(comments::MARK) => {
                warnings.push(|| comments::may_be_comment(source, first.place.clone()));
            }
            _ => {}
        }
        table.push_values(place, values);
    }
    mistakes.finish(source.name(), "the shape of the rows");
    warnings.finish(source.name(), "the rows that start with `#`");
    errors.append(&mut found);
    table.warnings = doubts;
}

impl<'a> Json<'a> {
    /// Returns where a slice of the source's text lies in it.
    fn place(&self, part: &str) -> Range<usize> {
        let start = part.as_ptr().addr() - self.source.text().as_ptr().addr();
        start..start + part.len()
    }

    fn parse<T: Deserialize<'a>>(&self, part: &'a str) -> Result<T, Diagnostic> {
        serde_json::from_str(part).map_err(|it| bad_json(self.source, self.place(part).start, &it))
    }

    fn error(&self, part: &str, code: &'static str, message: &str) -> Diagnostic {
        Diagnostic::error(code, message).at(self.source, self.place(part))
    }

    fn repeated(&self, key: &str) -> Diagnostic {
        let message = format!("this object has {} more than once", quote(key.trim_matches('"')));
        self.error(key, "bad-table", &message).with_hint("remove or rename one of the two")
    }

    fn items(&self) -> Result<Vec<&'a RawValue>, Diagnostic> {
        if self.source.text().trim().is_empty() {
            return Ok(Vec::new());
        }
        if self.source.text().trim_start().starts_with('[') {
            return self.parse(self.source.text());
        }
        self.parse::<&RawValue>(self.source.text())?;
        Err(self
            .error(self.source.text().trim_start(), "bad-table", "a table in JSON must be a list")
            .with_hint(r#"write an object for each row, as in [{"name": "grain", "price": 2}]"#))
    }

    fn string(&self, written: &'a str) -> Result<Cow<'a, str>, Diagnostic> {
        if !written.contains('\\') {
            return Ok(written[1..written.len() - 1].trim_matches(is_space).into());
        }
        let text: String = self.parse(written)?;
        if text.contains('\0') {
            return Err(self.error(written, "bad-cell", "a cell cannot hold the character NUL"));
        }
        Ok(text.trim_matches(is_space).replace("\r\n", "\n").into())
    }

    /// Returns the values of a row. Those of an inner object get keys such as `stock.grain`.
    fn entries(&mut self, item: &'a str) -> Result<Vec<Entry<'a>>, Diagnostic> {
        if !item.starts_with('{') {
            let error = self.error(item, "bad-table", "a row in JSON must be an object");
            return Err(error.with_hint(r#"name each value, as in {"name": "grain", "price": 2}"#));
        }
        let mut entries = Vec::new();
        for (key, value) in self.parse::<Members>(item)?.0 {
            let name = self.string(key.get())?;
            if !value.get().starts_with('{') {
                entries.extend(self.entry(name, key.get(), value.get()));
                continue;
            }
            for (key, value) in self.parse::<Members>(value.get())?.0 {
                let name = format!(
                    "{}.{}",
                    &name[..name.floor_char_boundary(LONGEST_NAME)],
                    self.string(key.get())?
                );
                entries.extend(self.entry(name.into(), key.get(), value.get()));
            }
        }
        Ok(entries)
    }

    fn entry(&mut self, name: Cow<'a, str>, key: &'a str, value: &'a str) -> Option<Entry<'a>> {
        // A `null` may stand for a whole inner object, whose own key is no column.
        if matches!(value, "null" | "\"\"") && self.known.find(&name).is_none() {
            return None;
        }
        let place = self.place(key);
        // Rows may spell one column's name in different ways.
        let spelling =
            self.known.find(&name).map_or_else(|| name.clone(), |known| self.names[known].into());
        let position = *self.positions.entry(spelling).or_insert_with(|| {
            // A header skips a cell with no name, which here would lose the values under it.
            self.header.push((if name.is_empty() { key.into() } else { name }, place));
            self.header.len() - 1
        });
        Some(Entry { position, key, value })
    }

    fn value(&self, written: &'a str) -> Result<Value<'a>, Diagnostic> {
        let text = match written.as_bytes()[0] {
            b'"' => self.string(written)?,
            b'[' => self.list(written)?,
            b'{' => return Err(self.too_deep(written)),
            b'n' => written[..0].into(),
            _ => written.into(),
        };
        let place = self.place(if let Cow::Borrowed(text) = text { text } else { written });
        Ok(Value { text, place, number: written.parse().ok().filter(|it: &f64| it.is_finite()) })
    }

    /// Returns a list as the text of a cell. Most lists are that as they stand, which lets errors
    /// point at their elements.
    fn list(&self, written: &'a str) -> Result<Cow<'a, str>, Diagnostic> {
        let elements: Vec<_> =
            self.parse::<Vec<&RawValue>>(written)?.into_iter().map(RawValue::get).collect();
        if let Some(inner) = elements.iter().find(|it| it.starts_with(['[', '{'])) {
            return Err(self.too_deep(inner));
        }
        if !written.contains('\\') && !elements.contains(&"null") {
            return Ok(written.into());
        }
        let elements = elements.into_iter().map(|element| match element.as_bytes()[0] {
            b'"' => Ok(format!("\"{}\"", self.parse::<String>(element)?.replace('"', "\"\""))),
            b'n' => Ok(NONE.into()),
            _ => Ok(element.into()),
        });
        Ok(format!("[{}]", elements.collect::<Result<Vec<_>, Diagnostic>>()?.join("; ")).into())
    }

    fn too_deep(&self, written: &str) -> Diagnostic {
        self.error(written, "bad-cell", "this is nested too deeply for a cell")
            .with_hint("a cell holds one value, or a list of single values")
    }
}
